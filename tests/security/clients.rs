//! Client connections: how they are found, and the limits of their channels.

use std::fs;
use std::net::TcpListener;
use std::thread;

use rustix::process::{Pid, Signal, kill_process};
use weir_client::*;

use super::*;

const OPEN: &str = "SET CHLAUTH('APP') TYPE(ADDRESSMAP) ADDRESS('*') MCAUSER('app')";

/// A port of this test's own, that hangs up on whoever calls.
fn dead_end() -> u16 {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    thread::spawn(move || listener.incoming().for_each(drop));
    port
}

#[test]
fn the_samples_and_the_monitor_connect_by_mqserver() {
    let qmgr = served("DEFINE QLOCAL(INITQ); SET AUTHREC OBJTYPE(QMGR) PRINCIPAL('app') AUTHADD(INQ)");
    let server = format!("APP/TCP/127.0.0.1({}), {}", dead_end(), qmgr.address());
    let site = qmgr.site.with_variables(&[("MQSERVER", &server), ("MQSAMP_USER_ID", "app")]);
    site.run_with(&["amqsputc", "Q", "QM"], format!("{PASSWORD}\none\ntwo\n")).ok();
    assert_contains(site.run_with(&["amqsbcgc", "Q"], PASSWORD).ok(), "UserIdentifier : 'app");
    let getter = thread::spawn({
        let site = site.clone();
        move || site.run_with(&["amqsgetc", "Q", "*ANY"], PASSWORD).out
    });
    qmgr.wait_for("QSTATUS(Q) TYPE(HANDLE)", "HSTATE", "ACTIVE");
    assert_eq!(
        ["MCAUSER", "SECPROT", "RAPPLTAG"].map(|keyword| qmgr.shown("CHSTATUS(APP)", keyword).unwrap()),
        ["app", "TLSV13", "amqsgetc"]
    );
    qmgr.mqsc("STOP CHANNEL(APP)");
    assert_contains(
        getter.join().unwrap(),
        "message <one>\nmessage <two>\nMQGET ended with reason code 2009",
    );
    assert_eq!(outcome(&qmgr, &as_app(&qmgr)), Err(2537));
    qmgr.mqsc("START CHANNEL(APP)");
    assert_contains(site.run_with(&["amqsputc", "Q", "OTHER"], PASSWORD).out, "reason code 2058");
    assert_contains(
        site.run_with(&["runmqtmc", "-u", "app", "-q", "INITQ"], PASSWORD).err,
        "user \"app\" lacks GET on QUEUE INITQ",
    );
    assert_eq!(
        reason(
            Connector::new("QM")
                .channel(ClientChannel::new("APP", &format!("127.0.0.1({})", dead_end())))
                .connect()
        ),
        2538
    );
}

#[test]
fn clntconn_channels_make_a_table_that_clients_read() {
    let qmgr = served(OPEN);
    qmgr.mqsc(&format!(
        "DEFINE CHANNEL(ABSENT) CHLTYPE(CLNTCONN) CONNAME('127.0.0.1({})') QMNAME(GROUP)
         DEFINE CHANNEL(APP) CHLTYPE(CLNTCONN) CONNAME('{}') QMNAME(GROUP) CLNTWGHT(5)",
        dead_end(),
        qmgr.address()
    ));
    let (table, elsewhere) = (fs::read_to_string(qmgr.folder().join("@ipcc/AMQCLCHL.TAB")).unwrap(), site());
    let put = |variables: &[(&str, &str)], name| {
        elsewhere.with_variables(variables).run(&["weir", "put", name, "Q", "hello"])
    };
    let (folder, file) = (qmgr.folder().join("@ipcc"), elsewhere.file("from windows.json"));
    put(&[("MQCHLLIB", folder.to_str().unwrap())], "*GROUP").ok();
    fs::write(&file, format!("\u{feff}{}", table.replace('\n', "\r\n").replace("GROUP", "QM"))).unwrap();
    let url = format!("file://{}", file.display()).replace(' ', "%20");
    put(&[("MQCCDTURL", &url)], "QM").ok();
    put(&[("MQCHLLIB", file.parent().unwrap().to_str().unwrap()), ("MQCHLTAB", "from windows.json")], "QM")
        .ok();
    assert_eq!(qmgr.depth("Q"), 3);
    assert_contains(put(&[("MQCCDTURL", &url)], "OTHER").err, "has no channel for queue manager \"OTHER\"");
    fs::write(&file, table.replace("\"port\": ", "\"port\": -")).unwrap();
    assert_contains(put(&[("MQCCDTURL", &url)], "QM").err, "in channel 1, /port is not a number");
    fs::write(&file, b"AMQR\0\x01").unwrap();
    assert_contains(put(&[("MQCCDTURL", &url)], "QM").err, "it is not JSON");
}

#[test]
fn a_channel_limits_its_instances_and_its_messages() {
    let qmgr =
        served(&format!("{OPEN}; ALTER CHANNEL(APP) CHLTYPE(SVRCONN) MAXINSTC(1) MAXINST(2) MAXMSGL(10)"));
    let client = qmgr.client("APP");
    let first = client.connect().unwrap();
    assert_eq!(qmgr.shown("CHSTATUS(APP)", "SECPROT").unwrap(), "NONE");
    assert_contains(client.connect().err().unwrap().cause, "MAXINSTC(1)");
    qmgr.mqsc("ALTER CHANNEL(APP) CHLTYPE(SVRCONN) MAXINSTC(5)");
    let _second = client.connect().unwrap();
    assert_eq!(reason(client.connect()), 2537);

    let queue = first.open("Q", ANY_USE).unwrap();
    assert_eq!(reason(queue.put(&mut text("eleven long"))), 2010, "M7");
    put_all(&qmgr.connect(), "Q", &["eleven long"]);
    assert_eq!(reason(queue.get(GetRequest::new(GetOptions::ACCEPT_TRUNCATED_MSG))), 2010);
    assert_eq!(qmgr.depth("Q"), 1);
    assert_eq!(
        body(&queue.get(GetRequest::new(GetOptions::ACCEPT_TRUNCATED_MSG).bytes_max(6)).unwrap()),
        "eleven"
    );
}

#[test]
fn heartbeats_keep_a_wait_alive_and_their_absence_ends_it() {
    let qmgr = served("ALTER CHANNEL(APP) CHLTYPE(SVRCONN) HBINT(1)");
    let channel = ClientChannel { heartbeat_seconds: 1, ..ClientChannel::new("APP", &qmgr.address()) };
    let queue = as_app(&qmgr).channel(channel).connect().unwrap().open("Q", INPUT).unwrap();
    assert_eq!(reason(queue.get(now().wait(std::time::Duration::from_secs(3)))), 2033);
    let process = Pid::from_raw(qmgr.process_id() as i32).unwrap();
    kill_process(process, Signal::STOP).unwrap();
    let ended = queue.get(waiting());
    kill_process(process, Signal::CONT).unwrap();
    assert_contains(ended.err().unwrap().to_string(), "nothing came for 2 seconds (2009");
}

#[test]
fn an_idle_client_is_disconnected_after_discint() {
    let qmgr = served("ALTER CHANNEL(APP) CHLTYPE(SVRCONN) DISCINT(1)");
    let connection = as_app(&qmgr).connect().unwrap();
    wait_until("it has gone", || qmgr.shown("CHSTATUS(APP)", "STATUS").is_none());
    assert_eq!(reason(connection.commit()), 2009);
}

#[test]
fn a_waiting_get_is_interrupted_and_the_connection_goes_on() {
    let qmgr = served("");
    for connector in [qmgr.connector(), as_app(&qmgr)] {
        let connection = connector.connect().unwrap();
        let (queue, interrupter) =
            (connection.open("Q", ANY_USE).unwrap(), connection.interrupter().unwrap());
        thread::scope(|scope| {
            let getter = scope.spawn(|| reason(queue.get(waiting())));
            qmgr.wait_for("QSTATUS(Q) TYPE(HANDLE)", "HSTATE", "ACTIVE");
            interrupter.interrupt();
            assert_eq!(getter.join().unwrap(), 2549);
        });
        let long = "0123456789".repeat(300_000);
        queue.put(&mut text(&long)).unwrap();
        assert!(body(&queue.get(waiting()).unwrap()) == long);
    }
}

#[test]
fn runmqsc_edits_a_table_with_no_queue_manager_and_keeps_what_it_does_not_know() {
    let (qmgr, elsewhere) = (served(OPEN), site());
    let file = elsewhere.file("table.json");
    let elsewhere = elsewhere.with_variables(&[("MQCCDTURL", file.to_str().unwrap())]);
    let edit = |script: &str| elsewhere.run_with(&["runmqsc", "-n"], script);
    let defined = edit(
        "DEFINE CHANNEL(APP) CHLTYPE(CLNTCONN) CONNAME('127.0.0.1(1)') QMNAME(QM) DESCR(LOST)
                        DEFINE CHANNEL(SPARE) CHLTYPE(CLNTCONN) LIKE(APP)",
    );
    assert_contains(defined.ok(), "DESCR: the table does not keep it");
    let table = fs::read_to_string(&file).unwrap();
    fs::write(&file, table.replacen("\"general\": {", "\"general\": {\"description\": \"theirs\",", 1))
        .unwrap();

    let altered = format!("ALTER CHANNEL(APP) CHLTYPE(CLNTCONN) CONNAME('{}') MAXMSGL(5000)", qmgr.address());
    let shown = edit(&format!("{altered}\nDELETE CHANNEL(SPARE)\nDISPLAY CHANNEL(*) QMNAME")).ok();
    assert_eq!((shown.matches("AMQ8414I").count(), shown.contains("QMNAME(QM)")), (1, true));
    assert_contains(fs::read_to_string(&file).unwrap(), "theirs");
    elsewhere.run(&["weir", "put", "QM", "Q", "hello"]).ok();
    assert_eq!(qmgr.depth("Q"), 1);
    let (before, alter) = (fs::read(&file).unwrap(), "ALTER CHANNEL(APP) CHLTYPE(CLNTCONN)");
    for (command, cause) in [
        ("DEFINE QLOCAL(Q)", "only CLNTCONN"),
        ("DELETE CHANNEL(SYSTEM.DEF.CLNTCONN)", "AMQ8147E"),
        (&format!("{alter} CONNAME('one(1414),two(99999)')"), "CONNAME:"),
        (&format!("{alter} SCYEXIT('guard(it)')"), "runs no exits"),
    ] {
        assert_contains(edit(command).out, cause);
    }
    assert_eq!(fs::read(&file).unwrap(), before);
}
