//! Topics and subscriptions in MQSC, PCF, dumps and the command line.

use weir_client::pcf::Data;

use super::*;
use crate::command_server::{Agent, integer, string};
use crate::dumps::dump;

#[test]
fn a_definition_is_refused_if_it_could_not_work() {
    let qmgr = site()
        .qmgr("QM", "DEF QL(Q); DEF TOPIC(T) TOPICSTR('t'); DEF SUB(S) TOPICOBJ(T) TOPICSTR('x') DEST(Q)");
    for (command, cause) in [
        ("DEF SUB(S) TOPICSTR('t') DEST(Q)", "already exists"),
        ("DEF SUB(N) DEST(Q)", "Topic string error"),
        ("DEF SUB(N) TOPICSTR('t')", "needs DEST"),
        ("DEF SUB(N) TOPICSTR('t') DEST(NONE)", "no QUEUE NONE"),
        ("DEF SUB(N) TOPICOBJ(NONE) DEST(Q)", "no TOPIC NONE"),
        ("DEF SUB(N) TOPICSTR('t') DEST(Q) SELECTOR('a = ')", "At byte 4 of the selector"),
        ("ALTER SUB(S) SELECTOR('a = 1')", "SELECTOR cannot be changed"),
        ("DEF SUB(S) TOPICSTR('u') DEST(Q) REPLACE", "cannot be changed"),
        ("DEF TOPIC(U) TOPICSTR('t')", "Topic T has it"),
        ("ALTER TOPIC(T) TOPICSTR('u')", "delete it first"),
    ] {
        let output = qmgr.try_mqsc(command);
        assert_contains(&output.out, cause);
        assert_eq!(output.code, 10, "{command}");
    }
    assert_eq!(
        ["SUB(S)", "SUB(S) DISTYPE(DEFINED)"].map(|subject| qmgr.shown(subject, "TOPICSTR").unwrap()),
        ["t/x", "x"]
    );
    let id = qmgr.shown("SUB(S)", "SUBID").unwrap();
    qmgr.mqsc(&format!("ALTER SUB SUBID({id}) USERDATA('new'); DELETE TOPIC(T); DEF TOPIC(U) TOPICSTR('t')"));
    assert_eq!(qmgr.shown(&format!("SUB SUBID({id})"), "USERDATA").unwrap(), "new");
    qmgr.mqsc(&format!("DELETE SUB SUBID({id}); DELETE SUB(S) IGNSTATE(YES)"));
    assert_eq!(qmgr.shown("SUB(S)", "SUBID"), None);
}

#[test]
fn status_has_true_figures_in_mqsc_and_pcf() {
    let (qmgr, connection) =
        connected("DEF TOPIC(T) TOPICSTR('a') DEFPRTY(4); DEF SUB(ALL) TOPICSTR('a/#') DESTCLAS(MANAGED)");
    let _open = connection.subscribe(durable("a/b", "ONE")).unwrap();
    let topic = connection.open_target(Target::Topic("a/b".into()), OUTPUT).unwrap();
    (0..3).for_each(|_| _ = topic.put_with(&mut text(""), PutOptions::RETAIN).unwrap());
    publish(&connection, "a", text("")).unwrap();
    let shown = |subject, keywords: &[&str]| {
        keywords.iter().map(|keyword| qmgr.shown(subject, keyword).unwrap()).collect::<Vec<_>>()
    };
    let figures = ["ADMIN", "DEFPRTY", "RETAINED", "PUBCOUNT", "SUBCOUNT"];
    assert_eq!(shown("TPSTATUS('a')", &figures), ["T", "4", "NO", "0", "1"]);
    assert_eq!(shown("TPSTATUS('a/+')", &figures), ["", "4", "YES", "1", "2"]);
    assert_eq!(shown("TPSTATUS('a/#') TYPE(PUB)", &["TOPICSTR", "NUMPUBS"]), ["a/b", "3"]);
    assert_eq!(qmgr.mqsc("DISPLAY TPSTATUS('a/b') TYPE(SUB)").matches("SUBID(").count(), 2);
    assert_eq!(
        shown("SBSTATUS(ALL)", &["NUMMSGS", "ACTCONN", "SUBTYPE"]),
        ["4", "0000000000000000", "ADMIN"]
    );
    assert_eq!(qmgr.shown("SBSTATUS(ONE)", "ACTCONN"), qmgr.shown("TPSTATUS('a/b') TYPE(PUB)", "ACTCONN"));

    let agent = Agent::new(&qmgr);
    let status = agent.run(182, &[string(3152, "ONE")]).remove(0);
    assert_eq!(status.field(1290), Some(&Data::Integer(3)));
    assert_eq!(agent.run(183, &[string(2094, "a/#"), integer(1302, 1296)]).len(), 3);
    let clear = [string(2094, "a/b"), integer(1305, 1)];
    assert_eq!([agent.reasons(184, &clear)[0], agent.reasons(184, &clear)[0]], [0, 3077]);
    assert_eq!(agent.reasons(183, &[string(2094, "none")])[0], 3308);
    assert_eq!(agent.reasons(176, &[string(3152, "NONE*")])[0], 2428);
    assert_eq!(agent.reasons(179, &[(7016, status.field(7016).unwrap().clone())])[0], 2429);
    assert_eq!(agent.run(185, &[])[0].field(204), Some(&Data::Integer(2)));
}

#[test]
fn dumps_and_apply_leave_the_subscriptions_of_applications_alone() {
    let script = "DEF TOPIC(T) TOPICSTR('t')\nDEF SUB(ADMIN) TOPICOBJ(T) TOPICSTR('#') DESTCLAS(MANAGED)\n";
    let (qmgr, connection) = connected("");
    std::fs::write(qmgr.site.file("script"), script).unwrap();
    let apply = || {
        qmgr.site.run(&["weir", "apply", "QM", qmgr.site.file("script").to_str().unwrap(), "--prune"]).ok()
    };
    assert_contains(apply(), "SUB(ADMIN)");
    connection.subscribe(durable("t", "OWN")).unwrap();
    publish(&connection, "t", text("kept")).unwrap();
    assert!(!apply().contains("SUB("));

    let dumped = dump(&qmgr, &[]);
    assert!(!dumped.contains("OWN") && !dumped.contains("QLOCAL('SYSTEM.MANAGED"), "{dumped}");
    let copy = site().qmgr("QM", &dumped);
    qmgr.mqsc(&dump(&qmgr, &["-x", "sub"]));
    publish(&copy.connect(), "t/x", text("copied")).unwrap();
    let resume = |qmgr: &Qmgr, name| received(&qmgr.connect().subscribe(durable("", name)).unwrap());
    assert_eq!(
        [resume(&qmgr, "OWN"), resume(&qmgr, "ADMIN"), resume(&copy, "ADMIN")],
        [["kept"], ["kept"], ["copied"]]
    );
}

#[test]
fn the_command_line_publishes_subscribes_and_selects() {
    let qmgr = site().qmgr("QM", "DEF QL(Q)");
    let weir = |words: &str| qmgr.site.run(&words.split(' ').collect::<Vec<_>>());
    weir("weir publish QM prices/tea 3.50 --retain --property stock=12").ok();
    assert_eq!(weir("weir subscribe QM prices/# -t -n1").ok(), "prices/tea\t3.50\n");
    assert_eq!(weir("weir subscribe QM prices/+ --durable D --selector stock<10 -w0").ok(), "");
    qmgr.site.run_with(&["weir", "publish", "QM", "prices/jam", "--property", "stock=2"], "a\nb\n").ok();
    assert_contains(weir("weir subscribe QM other --durable D -w0").err, "is to \"prices/+\"");
    assert_eq!(weir("weir subscribe QM prices/+ --durable D --selector stock<10 -w0").ok(), "a\nb\n");
    assert_eq!(managed_queues(&qmgr), 1);

    weir("weir put QM Q agent --property code=007 --property rate=1.5 --property n='7'").ok();
    weir("weir put QM Q other").ok();
    let shown = weir("weir browse QM Q -v -s code='007'").ok();
    assert!(
        shown.ends_with(
            "Property code String(\"007\")\nProperty rate Float64(1.5)\nProperty n String(\"7\")\nagent\n"
        ),
        "{shown}"
    );
    assert_contains(weir("amqsbcg Q QM 1").ok(), "  code : '007'\n  rate : 1.5\n");
    qmgr.mqsc("ALTER QL(Q) PROPCTL(NONE); DEF QL(MOVED)");
    weir("dmpmqmsg -m QM -I Q -o MOVED").ok();
    assert_eq!(weir("weir get QM MOVED -s rate>1").ok(), "agent\n");
}
