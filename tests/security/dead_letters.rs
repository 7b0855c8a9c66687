//! Dead letters and triggers give nobody authority that they lack.

use std::io::Write;
use std::process::Stdio;

use weir_client::*;

use super::authority::mqsc_as_app;
use super::*;
use crate::dead_letters::{DLQ, bury, dlq, handle};

fn allow(queue: &str, authorities: &str) -> String {
    format!("SET AUTHREC PROFILE({queue}) OBJTYPE(QUEUE) PRINCIPAL('app') AUTHADD({authorities})\n")
}

#[test]
fn neither_tool_delivers_what_the_origin_may_not_and_the_origin_is_kept() {
    let qmgr = served(&format!(
        "DEFINE QLOCAL(SECRET); DEFINE QLOCAL(PARKED)\n{}{}",
        allow(DLQ, "PUT"),
        allow("PARKED", "PUT")
    ));
    let request = text("").persistent(true).with(|it| it.reply_to_queue = Text::new("SECRET"));
    bury(&as_app(&qmgr).connect().unwrap(), "SECRET", 2053, request);
    let refusal = "origin may not put there: user \"app\" lacks PUT on QUEUE SECRET";
    assert_eq!(handle(&qmgr, "ACTION(RETRY)\nACTION(FWD) FWDQ(&REPLYQ)").matches(refusal).count(), 2);
    assert_contains(dlq(&qmgr, "move --all --to SECRET").out, refusal);

    handle(&qmgr, "ACTION(FWD) FWDQ(PARKED)");
    qmgr.kill();
    qmgr.start();
    let report = dlq(&qmgr, "retry --all --queue PARKED").out;
    assert_eq!(qmgr.depth("SECRET"), 0);
    qmgr.mqsc(fix_in(&report));
    dlq(&qmgr, "retry --all --queue PARKED").ok();
    assert_eq!(qmgr.depth("SECRET"), 1);
}

#[test]
fn a_partners_dead_letter_does_not_reach_the_command_queue() {
    let site = site();
    let (a, b) = (site.qmgr("A", ""), site.qmgr("B", ""));
    a.mqsc(&format!("START CHANNEL({})", a.define_channel(&b, b.listen())));
    for queue in ["SYSTEM.ADMIN.COMMAND.QUEUE", "LATE"] {
        a.connect().put1(queue, "B", &mut text(""), PutOptions::empty()).unwrap();
    }
    wait_until("both are dead letters", || dlq(&b, "list").ok().contains("\n2 on "));
    b.mqsc("DEFINE QLOCAL(LATE)");
    assert_contains(dlq(&b, "retry --all").out, "queue manager A may not put to SYSTEM.ADMIN.COMMAND.QUEUE");
    assert_eq!([DLQ, "LATE"].map(|queue| b.depth(queue)), [1, 1]);
}

#[test]
fn d6_putaut_ctx_also_asks_the_user_in_the_descriptor() {
    let qmgr = served("DEFINE QLOCAL(SECRET)");
    let connection = qmgr.connect();
    for queue in ["Q", "SECRET"] {
        let message = text("").with(|it| it.user = Text::new("app"));
        let addressed = headers::Addressed { queue: Name::literal(queue), qmgr: Name::BLANK, message };
        connection
            .put1(DLQ, "", &mut addressed.to_dead_letter(2053, PutStamp::NONE), PutOptions::SET_ALL_CONTEXT)
            .unwrap();
    }
    assert_contains(handle(&qmgr, "ACTION(RETRY) PUTAUT(CTX)"), "\"app\" lacks PUT on QUEUE SECRET");
    assert_eq!(["Q", "SECRET"].map(|queue| qmgr.depth(queue)), [1, 0]);
    handle(&qmgr, "ACTION(RETRY) PUTAUT(DEF)");
    assert_eq!(qmgr.depth("SECRET"), 1);
}

#[test]
fn nobody_borrows_an_administrators_origin() {
    let qmgr = served(&format!(
        "{}SET AUTHREC OBJTYPE(QMGR) PRINCIPAL('app') AUTHADD(ALTUSR)",
        allow("Q", "PASSALL")
    ));
    put_all(&qmgr.connect(), "Q", &["an administrator's"]);
    let connection = as_app(&qmgr).connect().unwrap();
    let queue = connection.open("Q", INPUT | OpenOptions::SAVE_ALL_CONTEXT).unwrap();
    queue.get(in_syncpoint()).unwrap();
    let request = PutRequest::forwarding(queue.opened().handle, PutOptions::PASS_ALL_CONTEXT);
    let put = connection.call(Call::Put(
        PutTarget::queue_at(queue.name(), Name::BLANK),
        text("mine").into(),
        request,
    ));
    assert_contains(put.unwrap_err().cause, "who is an administrator");
}

#[test]
fn a_message_that_the_monitor_dead_letters_keeps_its_origin() {
    const INITQ: &str = "SYSTEM.DEFAULT.INITIATION.QUEUE";
    let qmgr =
        served(&format!("DEFINE QLOCAL(SECRET); ALTER QMGR TRIGMON(ENABLED)\n{}", allow(INITQ, "PUT")));
    put_all(&as_app(&qmgr).connect().unwrap(), INITQ, &["no trigger"]);
    wait_until("it is dead-lettered", || qmgr.log().contains("It is dead-lettered"));
    assert_contains(dlq(&qmgr, "move --all --to SECRET").out, "\"app\" lacks PUT");
}

#[test]
fn only_an_administrator_changes_what_runs_programs() {
    let qmgr = served(&format!(
        "DEFINE NAMELIST(SERVED); DEFINE NAMELIST(PLAIN); ALTER QMGR TRIGNL(SERVED)\n{}\
         SET AUTHREC OBJTYPE(QMGR) PRINCIPAL('app') AUTHADD(CHG)
         SET AUTHREC PROFILE('**') OBJTYPE(NAMELIST) PRINCIPAL('app') AUTHADD(CHG)",
        allow("Q", "CHG")
    ));
    for change in [
        "QMGR TRIGMON(ENABLED)",
        "QMGR TRIGNL(PLAIN)",
        "QMGR TRIGMAX(99)",
        "NAMELIST(SERVED) NAMES(Q)",
        "QLOCAL(Q) PROCESS(ANY)",
    ] {
        assert_contains(mqsc_as_app(&qmgr, &format!("ALTER {change}")).out, "decides which programs");
    }
    mqsc_as_app(
        &qmgr,
        "ALTER QMGR TRIGINT(5); ALTER NAMELIST(PLAIN) NAMES(Q); ALTER QLOCAL(Q) TRIGREARM(YES)",
    )
    .ok();
}

#[test]
fn a_monitor_and_a_handler_need_not_be_administrators() {
    let qmgr = served(&format!(
        "DEFINE QLOCAL(INIT); DEFINE PROCESS(P) APPLICID('false'); ALTER QLOCAL(Q) TRIGGER INITQ(INIT) PROCESS(P)
         SET AUTHREC OBJTYPE(QMGR) PRINCIPAL('app') AUTHADD(INQ)
         SET AUTHREC PROFILE(P) OBJTYPE(PROCESS) PRINCIPAL('app') AUTHADD(INQ)\n{}",
        [allow("INIT", "GET"), allow("Q", "INQ, PASSALL"), allow(DLQ, "PUT, SETALL, GET, BROWSE")].concat()
    ));
    let site = qmgr.site.with_variables(&[("MQSERVER", &format!("APP/TCP/{}", qmgr.address()))]);
    bury(&as_app(&qmgr).connect().unwrap(), "Q", 2053, text(""));
    site.run_with(
        &["runmqdlq", "-c", "-u", "app", " ", "QM"],
        format!("{PASSWORD}\nWAIT(NO)\nACTION(RETRY)"),
    )
    .ok();
    assert_eq!(qmgr.depth("Q"), 1);

    let mut monitor = site.command(&["runmqtmc", "-m", "QM", "-q", "INIT", "-u", "app"]);
    let mut monitor = monitor.stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
    writeln!(monitor.stdin.take().unwrap(), "{PASSWORD}").unwrap();
    let explained = || qmgr.site.run(&["weir", "explain", "trigger", "QM", "Q"]).out;
    wait_until("its failure is shown", || explained().contains("exit status: 1"));
    assert_contains(dlq(&qmgr, "list").ok(), "the triggered program failed");
    monitor.kill().and_then(|()| monitor.wait()).unwrap();
}
