//! The control commands and the message tools.

use std::io::{Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::UnixStream;
use std::process::Stdio;

use weir_client::*;
use weir_harness::wait_until;

use crate::*;

#[test]
fn the_life_of_a_queue_manager_has_ibms_exit_codes() {
    let site = site();
    let code = |line: &str| site.run(&line.split(' ').collect::<Vec<_>>()).code;
    let status = || site.run(&["dspmq", "-m", "a/../b"]).ok();
    let shown = |state| format!("{:58}STATUS({state})\n", "QMNAME(a/../b)");
    assert_eq!(
        ["strmqm X", "endmqm X", "dltmqm X", "dspmq -m X", "crtmqm bad!", "runmqsc X"].map(code),
        [16, 16, 16, 72, 72, 20]
    );
    assert_eq!(
        ["crtmqm -q -lc -lf 4096 -lp 3 -h 9 -u DLQ a/../b", "crtmqm a/../b", "endmqm a/../b"].map(code),
        [0, 8, 40]
    );
    assert_eq!(status(), shown("Ended immediately"));
    assert_eq!(reason(Connector::new("a/../b").home(site.home()).connect()), 2059);
    assert_eq!(reason(Connector::new("X").home(site.home()).connect()), 2058);
    assert_contains(site.run(&["runmqsc"]).out, "AMQ8146E");

    assert_eq!(["strmqm", "strmqm a/../b", "weir run a/../b", "dltmqm a/../b"].map(code), [0, 5, 1, 5]);
    assert_eq!(status(), shown("Running"));
    assert_contains(
        site.run_with(&["runmqsc"], "dis qmgr maxhands deadq").ok(),
        "DEADQ(DLQ)\n   MAXHANDS(9)",
    );
    for (flag, state) in [("-w", "Ended normally"), ("-i", "Ended immediately"), ("-p", "Ended unexpectedly")]
    {
        site.run(&["endmqm", flag, "a/../b"]).ok();
        assert_eq!(status(), shown(state));
        site.run(&["strmqm"]).ok();
    }
    assert_eq!(["weir stop a/../b", "dltmqm a/../b"].map(code), [0, 0]);
    assert_eq!(site.run(&["weir", "list"]).ok(), "");
}

#[test]
fn m13_m14_a_quiesce_waits_for_applications() {
    let (qmgr, connection) = connected("DEF QL(Q)");
    let queue = connection.open("Q", ANY_USE).unwrap();
    qmgr.site.run(&["endmqm", "QM"]).ok();
    assert_eq!(reason(queue.get(GetRequest::new(GetOptions::FAIL_IF_QUIESCING).wait(PATIENCE))), 2161);
    assert_eq!(reason(qmgr.connector().connect()), 2161);
    assert_contains(qmgr.site.run(&["dspmq"]).ok(), "STATUS(Quiescing)");
    queue.put(&mut text("still served")).unwrap();
    connection.disconnect().unwrap();
    wait_until("it has ended", || qmgr.site.run(&["dspmq"]).ok().contains("Ended normally"));
}

#[test]
fn data_and_keys_are_private() {
    let qmgr = site().qmgr("QM", "");
    for folder in [qmgr.folder(), qmgr.site.home().path().join("authority")] {
        assert_eq!(folder.metadata().unwrap().permissions().mode() & 0o777, 0o700);
    }
}

#[test]
fn garbage_on_the_socket_ends_only_that_connection() {
    let (qmgr, connection) = connected("DEF QL(Q)");
    for (bytes, cause) in
        [(&b"\xff\xff\xff\x7f"[..], "over the limit"), (b"\x02\0\0\0\x09\0", "version 9 of the protocol")]
    {
        let mut stream = UnixStream::connect(qmgr.site.home().socket(connection.qmgr()).unwrap()).unwrap();
        stream.write_all(bytes).unwrap();
        let mut answer = Vec::new();
        stream.read_to_end(&mut answer).unwrap();
        assert_contains(String::from_utf8_lossy(&answer), cause);
    }
    put_all(&connection, "Q", &["unharmed"]);
}

#[test]
fn put_get_and_browse_move_lines_and_files() {
    let qmgr = site().qmgr("QM", "DEF QL(Q) MAXDEPTH(4)");
    let weir = |words: &[&str]| qmgr.site.run(&[&["weir"], words].concat());
    let refused = qmgr.site.run_with(&["weir", "put", "QM", "Q"], "\u{feff}a\r\n\r\nb\nc\nd\ne\n");
    assert_eq!(refused.code, 1);
    assert_contains(
        refused.err,
        "stopped after 4 messages were put: Q holds its MAXDEPTH(4) (2053 MQRC_Q_FULL)",
    );
    assert_eq!(weir(&["browse", "QM", "Q"]).ok(), "a\nb\nc\nd\n");
    assert_eq!(weir(&["get", "QM", "Q", "--count", "3"]).ok(), "a\nb\nc\n");

    std::fs::write(qmgr.site.file("body"), "two\r\nlines").unwrap();
    weir(&["put", "QM", "Q", "--correlation-id", "file", "--file", qmgr.site.file("body").to_str().unwrap()])
        .ok();
    assert_eq!(weir(&["get", "QM", "Q", "--correlation-id", "file", "--raw"]).ok(), "two\r\nlines");

    let full_disk = std::fs::File::options().write(true).open("/dev/full").unwrap();
    let unwritten =
        qmgr.site.command(&["weir", "get", "QM", "Q"]).stdout(full_disk).stderr(Stdio::null()).status();
    assert!(!unwritten.unwrap().success());
    let short = weir(&["get", "QM", "Q", "--count", "2", "--wait", "0.2"]);
    assert_eq!((short.code, short.out.as_str()), (1, "d\n"));
}

#[test]
fn the_samples_print_what_ibms_do() {
    let qmgr = site().qmgr("QM", "DEF QL(Q)");
    let put = qmgr.site.run_with(&["amqsput", "Q", "QM"], "one\ntwo\n\nignored\n");
    assert_eq!(put.ok(), "Sample AMQSPUT0 start\ntarget queue is Q\nSample AMQSPUT0 end\n");
    put1(&qmgr.connect(), "Q", Message::new(vec![b'x'; 70_000])).unwrap();
    let got = qmgr.site.run(&["amqsget", "Q", "QM"]).ok();
    assert_eq!(
        got,
        "Sample AMQSGET0 start\nmessage <one>\nmessage <two>\nMQGET ended with reason code 2080\nSample AMQSGET0 end\n"
    );
    assert_eq!(qmgr.depth("Q"), 1);
    assert_contains(qmgr.site.run(&["amqsput", "MISSING", "QM"]).out, "MQOPEN ended with reason code 2085");
    assert_eq!(
        [&["amqsput"][..], &["amqsput", "Q", "X"]].map(|words| qmgr.site.run(words).code),
        [99, 2058 % 256]
    );
}

#[test]
fn a_closed_pipe_is_not_an_error_to_report() {
    let qmgr = site().qmgr("QM", "");
    for words in [&["dmpmqcfg", "-m", "QM"][..], &["runmqsc", "QM"], &["weir", "mqsc", "QM", "DISPLAY QMGR"]]
    {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = qmgr.site.command(words).stdout(writer).output().unwrap();
        assert_eq!(String::from_utf8_lossy(&output.stderr), "", "{words:?}");
    }
}
