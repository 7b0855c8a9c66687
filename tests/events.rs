//! Events and statistics.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::{Value, json};
use weir_client::pcf::{Data, Pcf};
use weir_client::*;
use weir_harness::wait_until;

use crate::channels::{CHANNEL, pair};
use crate::command_server::{integer, string};
use crate::*;

/// Takes what is on SYSTEM.ADMIN.`queue`.
fn take(qmgr: &Qmgr, queue: &str) -> Vec<Value> {
    let lines = qmgr
        .site
        .run(&["weir", "events", &qmgr.name, &format!("SYSTEM.ADMIN.{queue}"), "--remove", "--json"])
        .ok();
    lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

pub fn reasons(qmgr: &Qmgr, queue: &str) -> Vec<i64> {
    take(qmgr, queue).iter().map(|event| event["reason"].as_i64().unwrap()).collect()
}

#[test]
fn queue_manager_events_follow_their_switches() {
    let (qmgr, connection) = connected(
        "DEF QL(SHUT) PUT(DISABLED) GET(DISABLED); DEF QA(A) TARGET(MISSING); DEF QR(R) RNAME(X) RQMNAME(FAR)",
    );
    let fail = || {
        ["SHUT", "MISSING", "A", "R"]
            .iter()
            .for_each(|queue| drop(put1(&connection, queue, text("")).unwrap_err()));
        connection.open("SHUT", INPUT).unwrap().get(now()).unwrap_err();
    };
    fail();
    assert_eq!(reasons(&qmgr, "QMGR.EVENT"), [2222]);
    qmgr.mqsc("ALTER QMGR INHIBTEV(ENABLED) LOCALEV(ENABLED) REMOTEEV(ENABLED)");
    fail();
    assert_contains(
        qmgr.site.run(&["weir", "events", "QM"]).ok(),
        r#"Z UNKNOWN_OBJECT_NAME q_mgr_name="QM" q_name="MISSING""#,
    );
    assert_eq!(reasons(&qmgr, "QMGR.EVENT"), [2051, 2085, 2082, 2087, 2016]);

    qmgr.mqsc("ALTER QL(SYSTEM.ADMIN.QMGR.EVENT) DEFPSIST(YES)");
    qmgr.stop();
    qmgr.start();
    assert_eq!(reasons(&qmgr, "QMGR.EVENT"), [2223, 2222]);
}

#[test]
fn depth_events_take_turns() {
    let (qmgr, connection) = connected(
        "ALTER QMGR PERFMEV(ENABLED); DEF QL(Q) MAXDEPTH(4) QDEPTHHI(75) QDEPTHLO(25) QDPHIEV(ENABLED)",
    );
    let queue = connection.open("Q", ANY_USE).unwrap();
    let put = || drop(queue.put_with(&mut text(""), PutOptions::SYNCPOINT));
    (0..3).for_each(|_| put());
    let message = qmgr.connect().open("SYSTEM.ADMIN.PERFM.EVENT", INPUT).unwrap().get(now()).unwrap().message;
    let event = Pcf::decode(&message).unwrap();
    assert_eq!(
        (&*message.descriptor.format.to_text(), event.kind, event.command, event.completion, event.reason),
        ("MQEVENT", 7, 45, 1, 2224)
    );
    assert_eq!(
        [&event.fields[..2], &event.fields[3..]].concat(),
        [string(2015, "QM"), string(2002, "Q"), integer(36, 3), integer(37, 3), integer(38, 0)]
    );

    (0..3).for_each(|_| put());
    assert_eq!(reasons(&qmgr, "PERFM.EVENT"), [2053]);
    connection.commit().unwrap();
    drain(&queue);
    let low = take(&qmgr, "PERFM.EVENT");
    assert_eq!(
        (low.len(), &low[0]["event"], &low[0]["msg_deq_count"]),
        (1, &json!("Q_DEPTH_LOW"), &json!(3))
    );
    assert_eq!(
        ["QDPHIEV", "QDPLOEV", "QDPMAXEV"].map(|switch| qmgr.shown("QL(Q)", switch).unwrap()),
        ["ENABLED", "DISABLED", "ENABLED"]
    );
}

#[test]
fn service_interval_events_take_turns() {
    let (qmgr, connection) = connected("ALTER QMGR PERFMEV(ENABLED); DEF QL(Q) QSVCIEV(HIGH) QSVCINT(0)");
    let queue = connection.open("Q", INPUT).unwrap();
    put_all(&connection, "Q", &["first"]);
    assert!(reasons(&qmgr, "PERFM.EVENT").is_empty());
    put_all(&connection, "Q", &["second", "third"]);
    queue.get(now()).unwrap();
    assert_eq!(reasons(&qmgr, "PERFM.EVENT"), [2226]);
    qmgr.mqsc("ALTER QL(Q) QSVCINT(600000)");
    drain(&queue);
    assert_eq!(
        (reasons(&qmgr, "PERFM.EVENT"), qmgr.shown("QL(Q)", "QSVCIEV").unwrap()),
        (vec![2227], "HIGH".into())
    );
}

#[test]
fn changes_and_commands_are_told_without_their_secrets() {
    let qmgr = site().qmgr("QM", "ALTER QMGR CONFIGEV(ENABLED) CMDEV(NODISPLAY)");
    let _own_events = [take(&qmgr, "CONFIG.EVENT"), take(&qmgr, "COMMAND.EVENT")];
    qmgr.try_mqsc("DEF QL(Q); DEF QL(Q); DIS QL(Q); ALTER QL(Q) MAXDEPTH(1); DELETE QL(Q); ALTER QMGR KEYRPWD('hunter2')");
    assert!(!qmgr.site.run(&["weir", "events", "QM"]).ok().contains("hunter2"));
    let changes = take(&qmgr, "CONFIG.EVENT");
    let summary: Vec<_> = changes[..4]
        .iter()
        .map(|event| json!([event["reason"], event["queue"], event["maxdepth"]]))
        .collect();
    assert_eq!(json!(summary), json!([[2367, "Q", 5000], [2368, "Q", 5000], [2368, "Q", 1], [2369, "Q", 1]]));
    let commands: Vec<_> = take(&qmgr, "COMMAND.EVENT")
        .iter()
        .map(|event| event["command_data"][0]["command_mqsc"].clone())
        .collect();
    assert_eq!(
        json!(commands),
        json!([
            "DEFINE QLOCAL('Q')",
            "ALTER QLOCAL('Q') MAXDEPTH(1)",
            "DELETE QLOCAL('Q')",
            "ALTER QMGR KEYRPWD('********')"
        ])
    );
    qmgr.mqsc("REFRESH QMGR TYPE(CONFIGEV) OBJECT(PROCESS) NAME(*)");
    assert_eq!(reasons(&qmgr, "CONFIG.EVENT"), [2370]);
}

#[test]
fn inclint_refreshes_only_what_was_altered_within_it() {
    // The second zone's clock is 12 hours ahead, so what was defined in the first seems that old.
    let qmgr = site().with_variables(&[("TZ", "AAA6")]).qmgr("QM", "DEFINE NAMELIST(N.OLD)");
    qmgr.stop();
    qmgr.site.with_variables(&[("TZ", "BBB-6")]).run(&["weir", "start", "QM"]).ok();
    qmgr.mqsc("DEFINE NAMELIST(N.NEW); ALTER QMGR CONFIGEV(ENABLED)");
    reasons(&qmgr, "CONFIG.EVENT");
    for (minutes, count) in [(700, 1), (740, 2), (0, 2)] {
        qmgr.mqsc(&format!("REFRESH QMGR TYPE(CONFIGEV) OBJECT(NAMELIST) NAME(N.*) INCLINT({minutes})"));
        assert_eq!(reasons(&qmgr, "CONFIG.EVENT"), vec![2370; count]);
    }
}

#[test]
fn e3_e4_channels_tell_of_their_starts_stops_and_traffic() {
    let (a, b) = pair();
    a.mqsc("ALTER QMGR CHLEV(ENABLED) STATCHL(LOW); START CHANNEL(A.B)");
    b.mqsc("ALTER QMGR CHLEV(EXCEPTION)");
    put_all(&a.connect(), "R", &["12345"]);
    a.wait_for(CHANNEL, "MSGS", "1");
    a.mqsc("STOP CHANNEL(A.B); RESET QMGR TYPE(STATISTICS)");
    assert_eq!(reasons(&a, "CHANNEL.EVENT"), [2282, 2283, 2279]);
    let counts = &take(&a, "STATISTICS.QUEUE")[0]["chl_statistics_data"][0];
    assert_eq!(
        json!([
            counts["channel_name"],
            counts["msgs"],
            counts["bytes"],
            counts["incomplete_batches"],
            counts["remote_q_mgr_name"]
        ]),
        json!(["A.B", 1, 5, 1, "B"])
    );
    assert_eq!(a.shown(&format!("{CHANNEL} SAVED"), "LSTSEQNO").unwrap(), "1");

    b.mqsc("SET CHLAUTH(A.B) TYPE(QMGRMAP) QMNAME(A) USERSRC(NOACCESS)");
    a.try_mqsc("PING CHANNEL(A.B)");
    assert_eq!(reasons(&b, "CHANNEL.EVENT"), [2577]);
}

#[test]
fn statistics_come_at_their_interval() {
    let (qmgr, connection) = connected("ALTER QMGR STATMQI(ON); DEF QL(Q) STATQ(ON); DEF QL(UNCOUNTED)");
    let queue = connection.open("Q", ANY_USE).unwrap();
    queue.put(&mut text("123")).unwrap();
    queue.put(&mut text("12345").persistent(false)).unwrap();
    put_all(&connection, "UNCOUNTED", &["1"]);
    drain(&queue);
    qmgr.mqsc("ALTER QMGR STATINT(1)");
    let statistics = connection.open("SYSTEM.ADMIN.STATISTICS.QUEUE", INPUT).unwrap();
    let [calls, queues] = [(); 2].map(|()| Pcf::decode(&statistics.get(waiting()).unwrap().message).unwrap());
    assert_eq!((calls.kind, calls.command, calls.field(734)), (21, 164, Some(&Data::Integers(vec![0, 1]))));
    assert!(matches!(calls.field(733), Some(Data::Integers(opens)) if opens[1] >= 2));
    assert_eq!((queues.command, queues.field(732)), (165, Some(&Data::Integer(1))));
    let Some(Data::Group(group)) = queues.field(8011) else { panic!("{queues:?}") };
    for field in [
        string(2016, "Q"),
        (735, Data::Integers(vec![1, 1])),
        (747, Data::Integers64(vec![5, 3])),
        integer(739, 2),
        integer(740, 0),
        integer(7, 1),
        integer(725, 1),
    ] {
        assert!(group.contains(&field), "{field:?} is not in {group:?}");
    }
}

#[test]
fn the_sample_starts_a_program_on_a_depth_event() {
    let sample = crate::project::root().join("samples/depth-event");
    let (qmgr, connection) = connected(&std::fs::read_to_string(sample.join("alarm.mqsc")).unwrap());
    let path = format!(
        "{}:{}",
        Path::new(env!("CARGO_BIN_EXE_weir")).parent().unwrap().display(),
        std::env::var("PATH").unwrap()
    );
    let mut monitor = qmgr.site.command(&["runmqtrm", "-m", "QM", "-q", "ALARM.INITQ"]);
    let mut monitor = monitor.current_dir(sample).env("PATH", path).stdout(Stdio::piped()).spawn().unwrap();
    put_all(&connection, "WORK", &[""; 8]);
    wait_until("the event is taken", || qmgr.depth("SYSTEM.ADMIN.PERFM.EVENT") == 0);
    let printed = BufReader::new(monitor.stdout.take().unwrap())
        .lines()
        .map_while(Result::ok)
        .find(|line| line.starts_with('{'));
    assert_contains(printed.unwrap(), r#""event":"Q_DEPTH_HIGH""#);
    monitor.kill().and_then(|()| monitor.wait()).unwrap();
}
