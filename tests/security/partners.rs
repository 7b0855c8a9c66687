//! What a queue manager that is trusted may do.

use weir_client::headers::{Addressed, DeadLetterHeader};
use weir_client::*;

use super::authority::escape;
use super::*;

const COMMANDS: &str = "SYSTEM.ADMIN.COMMAND.QUEUE";

fn linked(script_of_b: &str) -> (Qmgr, Qmgr) {
    let site = site();
    let (a, b) = (site.qmgr("A", ""), site.qmgr("B", "DEFINE QLOCAL(Q); DEFINE QLOCAL(SECRET)"));
    a.define_channel(&b, b.listen());
    b.mqsc(script_of_b);
    a.mqsc("START CHANNEL(A.B)");
    (a, b)
}

fn send(from: &Qmgr, (queue, qmgr): (&str, &str), mut message: Message) {
    from.connect().put1(queue, qmgr, &mut message, PutOptions::SET_ALL_CONTEXT).unwrap();
}

/// Waits for this many dead letters, each of which must have been refused with 2035, and gives their queues.
fn refused(qmgr: &Qmgr, count: usize) -> Vec<String> {
    let queue = qmgr.connect().open("SYSTEM.DEAD.LETTER.QUEUE", INPUT).unwrap();
    let header = |_| DeadLetterHeader::split(&queue.get(waiting()).unwrap().message).unwrap().0;
    (0..count)
        .map(header)
        .inspect(|header| assert_eq!(header.reason, 2035))
        .map(|header| header.queue.to_string())
        .collect()
}

#[test]
fn a_sender_reaches_no_queue_that_makes_a_queue_manager_act() {
    let (a, b) = linked(&format!(
        "DEFINE QALIAS(SIDE.DOOR) TARGET({COMMANDS}); DEFINE QLOCAL(INITQ); ALTER QLOCAL(Q) INITQ(INITQ); DEFINE QLOCAL(C) USAGE(XMITQ)"
    ));
    let command = escape("DEFINE QLOCAL(EVIL)").with(|descriptor| descriptor.user = Text::new("mqm"));
    for queue in [COMMANDS, "SIDE.DOOR", "INITQ"] {
        send(&a, (queue, "B"), command.clone());
    }
    let reported = command.clone().with(|descriptor| {
        descriptor.report = Report::COA_WITH_FULL_DATA.bits();
        (descriptor.reply_to_queue, descriptor.reply_to_qmgr) = (Text::new(COMMANDS), Text::new("B"));
    });
    send(&a, ("Q", "B"), reported);
    a.mqsc("DEFINE QREMOTE(C) RQMNAME(C) XMITQ(B)");
    send(&a, (COMMANDS, "C"), command.clone());
    let wrapped =
        Addressed { queue: COMMANDS.parse().unwrap(), qmgr: "C".parse().unwrap(), message: command };
    send(
        &a,
        ("C", "B"),
        Message::new(wrapped.to_transmission_data())
            .with(|descriptor| descriptor.format = format::TRANSMISSION),
    );
    assert_eq!(refused(&b, 6), [COMMANDS, "SIDE.DOOR", "INITQ", COMMANDS, COMMANDS, "C"]);
    assert_eq!((b.shown("QLOCAL(EVIL)", "CURDEPTH"), b.depth("INITQ"), b.depth("C")), (None, 0, 0));
    assert_contains(b.log(), "give its receiver an MCAUSER");
}

#[test]
fn s11_a_receiver_puts_with_its_mcausers_authority() {
    let (a, b) = linked(
        "SET CHLAUTH(A.B) TYPE(QMGRMAP) QMNAME(A) MCAUSER('from.a')
         SET AUTHREC PROFILE(Q) OBJTYPE(QUEUE) PRINCIPAL('from.a') AUTHADD(PUT, SETALL)",
    );
    ["Q", "SECRET"].into_iter().for_each(|queue| send(&a, (queue, "B"), text("hello")));
    assert_eq!((refused(&b, 1), b.depth("Q")), (vec!["SECRET".into()], 1));
    assert_eq!(b.shown("CHSTATUS(A.B)", "MCAUSER").unwrap(), "from.a");
}

#[test]
fn s12_putaut_ctx_checks_each_messages_user_and_lends_the_partner_nothing() {
    let (a, b) = linked(
        "ALTER CHANNEL(A.B) CHLTYPE(RCVR) PUTAUT(CTX); SET AUTHREC PROFILE(Q) OBJTYPE(QUEUE) PRINCIPAL('app') AUTHADD(PUT)",
    );
    for (user, queue) in [("app", "Q"), ("other", "Q"), ("mqm", COMMANDS)] {
        send(&a, (queue, "B"), text("hello").with(|descriptor| descriptor.user = Text::new(user)));
    }
    assert_eq!((refused(&b, 2), b.depth("Q")), (vec!["Q".into(), COMMANDS.into()], 1));
}

/// The scripts are those of the manual.
#[test]
fn one_queue_manager_administers_another_and_gets_its_events() {
    let manual = std::fs::read_to_string(crate::project::root().join("docs/security.md")).unwrap();
    let recipe = |on: &str| {
        manual
            .split_once(&format!("* On {on}\n"))
            .unwrap()
            .1
            .split(['`'])
            .next()
            .unwrap()
            .split("\n\n")
            .next()
            .unwrap()
    };
    let site = site();
    let (hub, edge) = (site.qmgr("HUB", ""), site.qmgr("EDGE", "DEFINE QLOCAL(Q)"));
    hub.define_channel(&edge, edge.listen());
    edge.define_channel(&hub, hub.listen());
    hub.mqsc(&recipe("HUB").replace("edge.example.org(1414)", &edge.address()));
    edge.mqsc(recipe("EDGE"));
    hub.mqsc("START CHANNEL(HUB.EDGE); START CHANNEL(HUB.EDGE.ADMIN)");
    edge.mqsc("START CHANNEL(EDGE.HUB)");
    let script =
        "DEFINE QLOCAL(FROM.AFAR) +\n MAXDEPTH(7)\nDISPLAY QLOCAL(FROM.*) MAXDEPTH\nDELETE QLOCAL(NO.SUCH)";
    let report = site.run_with(&["runmqsc", "-w", "30", "-m", "HUB", "EDGE.ADMIN"], script);
    for part in ["AMQ8006I", "QUEUE(FROM.AFAR)", "AMQ8147E", "One valid MQSC command could not be processed."]
    {
        assert_contains(&report.out, part);
    }
    assert_eq!((report.code, edge.shown("QLOCAL(FROM.AFAR)", "MAXDEPTH").unwrap()), (10, "7".into()));
    assert_eq!(crate::dumps::dump(&hub, &["-a", "-r", "EDGE.ADMIN"]), crate::dumps::dump(&edge, &["-a"]));
    hub.connect().open("EDGE.EVENTS", INPUT).unwrap().get(waiting()).unwrap();

    // Neither a report nor a partner of HUB's gains that channel's authority.
    let reported = escape("DELETE QLOCAL(Q) PURGE").with(|descriptor| {
        descriptor.report = Report::COA_WITH_FULL_DATA.bits();
        (descriptor.reply_to_queue, descriptor.reply_to_qmgr) = (Text::new(COMMANDS), Text::new("EDGE"));
    });
    send(&hub, ("Q", "EDGE.ADMIN"), reported);
    wait_until("the report is refused", || edge.log().contains("a report is never run as a command"));
    edge.mqsc("DEFINE QREMOTE(EDGE.ADMIN) RQMNAME(EDGE.ADMIN) XMITQ(HUB)");
    send(&edge, ("Q", "EDGE.ADMIN"), text("round the houses"));
    assert_eq!((refused(&hub, 1), edge.depth("Q")), (vec!["Q".into()], 1));

    hub.mqsc("STOP CHANNEL(HUB.EDGE.ADMIN)");
    let late = site.run_with(&["runmqsc", "-w", "1", "-m", "HUB", "EDGE.ADMIN"], "DELETE QLOCAL(Q)");
    assert!(late.code == 20 && late.out.contains("AMQ8416E"), "{late:?}");
}
