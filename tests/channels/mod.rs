//! Message channels.

mod operating;
mod requesters;
mod routing;

use std::io::{Read, Write};
use std::net::TcpStream;

use weir_client::headers::DeadLetterHeader;
use weir_client::*;
use weir_harness::wait_until;

use crate::faults::copy_folder;
use crate::*;

pub const CHANNEL: &str = "CHSTATUS(A.B)";
const DLQ: &str = "SYSTEM.DEAD.LETTER.QUEUE";

/// The channel A.B is defined, and R on A leads to Q on B.
pub fn pair() -> (Qmgr, Qmgr) {
    let site = site();
    let (a, b) =
        (site.qmgr("A", "DEF QR(R) RNAME(Q) RQMNAME(B)"), site.qmgr("B", "DEF QL(Q) MAXDEPTH(999999999)"));
    a.define_channel(&b, b.listen());
    (a, b)
}

#[track_caller]
fn receive(qmgr: &Qmgr, queue: &str, count: usize) -> Vec<String> {
    let queue = qmgr.connect().open(queue, INPUT).unwrap();
    (0..count).map(|_| body(&queue.get(waiting()).unwrap())).collect()
}

#[track_caller]
pub fn wait_for_error(qmgr: &Qmgr, part: &str) {
    wait_until(part, || qmgr.try_mqsc(&format!("DISPLAY {CHANNEL} LASTERR")).out.contains(part));
}

fn channel_events(qmgr: &Qmgr) -> Vec<i64> {
    crate::events::reasons(qmgr, "CHANNEL.EVENT")
}

#[test]
fn c4_c6_c7_c14_c16_c34_a_message_crosses_unchanged_on_agreed_terms() {
    let (a, b) = pair();
    a.mqsc(
        "ALTER CHL(A.B) CHLTYPE(SDR) BATCHSZ(20) HBINT(10) SEQWRAP(100) MONCHL(LOW) LOCLADDR('127.0.0.9')",
    );
    b.mqsc("ALTER CHL(A.B) CHLTYPE(RCVR) BATCHSZ(10) HBINT(30) MAXMSGL(9000) NPMSPEED(NORMAL)");
    let mut message = text("order").priority(6).with(|md| (md.sequence_number, md.expiry) = (3, 9000));
    a.connect().put1("R", "", &mut message, PutOptions::NEW_CORREL_ID).unwrap();
    a.site.run_with(&["weir", "put", "A", "R"], "filler\n".repeat(104)).ok();
    assert_contains(a.try_mqsc(&format!("DISPLAY {CHANNEL}")).out, "AMQ8420I");
    a.mqsc("START CHANNEL(A.B)");
    wait_for_error(&a, "SEQWRAP is 999999999 at one end and 100 at the other");
    b.mqsc("ALTER CHL(A.B) CHLTYPE(RCVR) SEQWRAP(100)");

    let mut got = b.connect().open("Q", INPUT).unwrap().get(waiting()).unwrap().message;
    assert!((8000..9000).contains(&got.descriptor.expiry));
    got.descriptor.expiry = 9000;
    assert_eq!(got, message);
    for (end, partner) in [(&a, "B"), (&b, "A")] {
        end.wait_for(CHANNEL, "MSGS", "105");
        let keywords = [
            "STATUS", "SECPROT", "RQMNAME", "BATCHSZ", "HBINT", "MAXMSGL", "NPMSPEED", "BATCHES", "LSTSEQNO",
            "INDOUBT",
        ];
        let expected = ["RUNNING", "TLSV13", partner, "10", "30", "9000", "NORMAL", "11", "5", "NO"];
        assert_eq!(keywords.map(|keyword| end.shown(CHANNEL, keyword).unwrap()), expected);
    }
    assert_eq!(
        [a.shown(CHANNEL, "XBATCHSZ"), b.shown(CHANNEL, "XBATCHSZ"), b.shown(CHANNEL, "CONNAME")]
            .map(Option::unwrap),
        ["9, 10", ",", "127.0.0.9"]
    );
    assert_contains(a.try_mqsc("START CHANNEL(A.B)").out, "AMQ9514E");
    assert_contains(a.try_mqsc("DELETE CHANNEL(A.B)").out, "AMQ9514E");
    a.mqsc("START CHANNEL(A.B) IGNSTATE(YES); STOP CHANNEL(A.B); RESET CHANNEL(A.B) SEQNUM(40); START CHANNEL(A.B)");
    put_all(&a.connect(), "R", &["fortieth"]);
    b.wait_for(CHANNEL, "LSTSEQNO", "40");
}

#[test]
fn c9_a_batch_ends_at_batchlim_or_after_batchint() {
    let (a, b) = pair();
    a.mqsc("ALTER CHL(A.B) CHLTYPE(SDR) BATCHLIM(2) BATCHINT(600000); START CHANNEL(A.B)");
    a.wait_for(CHANNEL, "STATUS", "RUNNING");
    put_all(&a.connect(), "R", &["waits"]);
    a.wait_for("QLOCAL(B)", "CURDEPTH", "0");
    assert_eq!((a.shown(CHANNEL, "BATCHES").unwrap().as_str(), b.depth("Q")), ("0", 0));
    put_all(&a.connect(), "R", &[&"x".repeat(2048)]);
    b.wait_for(CHANNEL, "MSGS", "2");
    assert_eq!(b.shown(CHANNEL, "BATCHES").unwrap(), "1");
    a.mqsc("STOP CHANNEL(A.B); ALTER CHL(A.B) CHLTYPE(SDR) BATCHINT(30); START CHANNEL(A.B)");
    put_all(&a.connect(), "R", &["alone"]);
    assert_eq!(receive(&b, "Q", 3)[2], "alone");
}

#[test]
fn c3_c10_c11_c29_a_full_queue_pauses_the_channel_and_loses_nothing() {
    let (a, b) = pair();
    // Only the room that a get makes can end a pause this long.
    b.mqsc("ALTER QL(Q) MAXDEPTH(3); ALTER CHL(A.B) CHLTYPE(RCVR) MRTMR(999999999)");
    let numbers: Vec<String> = (0..40).map(|number| number.to_string()).collect();
    a.site.run_with(&["weir", "put", "A", "R"], numbers.join("\n")).ok();
    a.mqsc("START CHANNEL(A.B)");
    b.wait_for(CHANNEL, "STATUS", "PAUSED");
    a.wait_for(CHANNEL, "CURMSGS", "37");
    a.kill();
    a.start();
    assert_eq!(receive(&b, "Q", 40), numbers);
    assert_eq!((b.depth("Q"), b.depth(DLQ)), (0, 0));
}

#[test]
fn c30_c32_c33_what_cannot_be_delivered_is_dead_lettered_with_its_reason() {
    let (a, b) = pair();
    b.mqsc(
        "ALTER CHL(A.B) CHLTYPE(RCVR) MRRTY(2) MAXMSGL(1000); DEF QL(FULL) MAXDEPTH(0); DEF QL(SMALL) MAXMSGL(1)
         DEF QL(INIT); ALTER QL(Q) INITQ(INIT); DEF QA(SNEAK) TARGET(SYSTEM.ADMIN.COMMAND.QUEUE)",
    );
    let cases = [
        ("MISSING", 2085),
        ("FULL", 2053),
        ("SMALL", 2030),
        ("INIT", 2035),
        ("SNEAK", 2035),
        ("SYSTEM.CHANNEL.INITQ", 2035),
    ];
    let connection = a.connect();
    for (queue, _) in cases {
        connection.put1(queue, "B", &mut text("lost?"), PutOptions::empty()).unwrap();
    }
    put_all(&connection, "R", &[&"x".repeat(600), "after"]);
    a.mqsc("START CHANNEL(A.B)");
    assert_eq!(receive(&b, "Q", 1), ["after"]);
    let dead_letters = b.connect().open(DLQ, INPUT).unwrap();
    for (queue, reason) in cases {
        let dead = dead_letters.get(now()).unwrap().message;
        let (header, data) = DeadLetterHeader::split(&dead).unwrap();
        assert_eq!((&*header.queue.to_text(), &*header.qmgr.to_text(), header.reason), (queue, "B", reason));
        assert_eq!((header.format, header.ccsid, data), (format::STRING, 1208, &b"lost?"[..]));
    }
    let too_big = connection.open(DLQ, INPUT).unwrap().get(now()).unwrap().message;
    assert_eq!(DeadLetterHeader::split(&too_big).unwrap().0.reason, 2218);
}

#[test]
fn c30_m44_m47_an_exception_report_returns_to_the_sender_with_its_origins_authority() {
    let (a, b) = pair();
    b.define_channel(&a, a.listen());
    a.mqsc("DEF QL(BACK); START CHANNEL(A.B)");
    b.mqsc("START CHANNEL(B.A)");
    for (reply_to, at) in [("SYSTEM.ADMIN.COMMAND.QUEUE", "B"), ("BACK", "A")] {
        let report = (Report::EXCEPTION_WITH_FULL_DATA | Report::DISCARD_MSG).bits();
        let mut message = text("returned").with(|md| {
            (md.report, md.reply_to_queue, md.reply_to_qmgr) = (report, Text::new(reply_to), Text::new(at))
        });
        a.connect().put1("MISSING", "B", &mut message, PutOptions::empty()).unwrap();
    }
    let report = a.connect().open("BACK", INPUT).unwrap().get(waiting()).unwrap();
    assert_eq!((body(&report).as_str(), report.message.descriptor.feedback), ("returned", 2085));
    let dead = b.connect().open(DLQ, INPUT).unwrap().get(now()).unwrap().message;
    assert_eq!((DeadLetterHeader::split(&dead).unwrap().0.reason, b.depth(DLQ)), (2035, 0));
    assert_eq!(b.shown("QMSTATUS", "DISCARDS").unwrap(), "2");
}

#[test]
fn c31_c32_with_no_dead_letter_queue_a_persistent_message_blocks_the_channel() {
    let (a, b) = pair();
    b.mqsc("ALTER QMGR DEADQ(' ')");
    let connection = a.connect();
    connection.put1("NEVER", "B", &mut text("dropped").persistent(false), PutOptions::empty()).unwrap();
    connection.put1("LATER", "B", &mut text("kept"), PutOptions::empty()).unwrap();
    put_all(&connection, "R", &["behind"]);
    a.mqsc("START CHANNEL(A.B)");
    wait_for_error(&a, "can be neither delivered nor dead-lettered");
    assert_eq!(b.depth("Q"), 0);
    b.mqsc("DEF QL(LATER)");
    assert_eq!([receive(&b, "Q", 1), receive(&b, "LATER", 1)], [["behind"], ["kept"]]);
}

#[test]
fn messages_hop_through_a_queue_manager_alias() {
    let (a, b) = pair();
    let c = a.site.qmgr("C", "DEF QL(Q)");
    b.define_channel(&c, c.listen());
    a.mqsc("ALTER QMGR DEFXMITQ(B); START CHANNEL(A.B)");
    b.mqsc("DEF QR(FAR) RQMNAME(C); START CHANNEL(B.C)");
    a.site.run(&["weir", "put", "A", "Q", "--at", "FAR", "hopped"]).ok();
    assert_eq!(receive(&c, "Q", 1), ["hopped"]);
}

#[test]
fn c4_c21_c22_c25_c26_retries_run_out_and_a_stop_outlasts_a_restart() {
    let (a, b) = pair();
    b.mqsc("STOP CHANNEL(A.B)");
    a.mqsc("ALTER CHL(A.B) CHLTYPE(SDR) SHORTRTY(2) LONGRTY(1) LONGTMR(0); START CHANNEL(A.B)");
    a.wait_for(CHANNEL, "STATUS", "STOPPED");
    wait_for_error(&a, "it is stopped at B");
    assert_eq!(a.log().matches("tries again").count(), 3);
    for end in [&a, &b] {
        end.stop();
        end.start();
        assert_eq!(end.shown(CHANNEL, "STATUS").unwrap(), "STOPPED");
        assert_contains(end.try_mqsc("STOP CHANNEL(A.B)").out, "AMQ9533W");
    }
    assert_contains(a.try_mqsc("PING CHANNEL(A.B)").out, "it is stopped at B");
    b.mqsc("START CHANNEL(A.B)");
    a.mqsc("PING CHANNEL(A.B); START CHANNEL(A.B)");
    a.stop();
    a.start();
    put_all(&a.connect(), "R", &["resumed"]);
    assert_eq!(receive(&b, "Q", 1), ["resumed"]);
}

#[test]
fn c18_t32_a_triggered_channel_starts_for_a_message_and_ends_when_idle() {
    let (a, b) = pair();
    a.mqsc("ALTER CHL(A.B) CHLTYPE(SDR) DISCINT(1); ALTER QL(B) TRIGGER INITQ(SYSTEM.CHANNEL.INITQ)");
    for body in ["one", "two"] {
        put_all(&a.connect(), "R", &[body]);
        assert_eq!(receive(&b, "Q", 1), [body]);
        wait_until("both ends are inactive", || {
            [&a, &b].iter().all(|end| end.shown(CHANNEL, "STATUS").is_none())
        });
    }
}

#[test]
fn strangers_and_garbage_are_refused_and_logged() {
    let (a, b) = pair();
    let (address, port) = b.listener();
    let stranger = site().qmgr("A", "");
    stranger.define_channel(&b, (address, port));
    stranger.site.run(&["weir", "put", "A", "Q", "--at", "B", "from a stranger"]).ok();
    assert_contains(stranger.try_mqsc("PING CHANNEL(A.B)").out, "its certificate is not trusted here");
    // Even one that trusts us is not trusted in return.
    let trust = |qmgr: &Qmgr, other: &Qmgr| {
        let authority = other.site.home().authority_file();
        qmgr.site
            .run(&["weir", "cert", "import", &qmgr.name, "--authority", authority.to_str().unwrap()])
            .ok();
    };
    trust(&stranger, &b);
    stranger.mqsc("ALTER CHANNEL(A.B) CHLTYPE(SDR) SSLCIPH(ANY)");
    stranger.mqsc("START CHANNEL(A.B)");
    wait_until("the stranger is logged", || b.log().contains("its certificate is not trusted"));
    stranger.mqsc("STOP CHANNEL(A.B)");

    let mut garbage = TcpStream::connect((address, port)).unwrap();
    garbage.write_all(b"GET / HTTP/1.1\r\n\r\n").unwrap();
    let _closed = garbage.read_to_end(&mut Vec::new());
    wait_until("the garbage is logged", || b.log().contains("it does not speak TLS"));
    a.mqsc("START CHANNEL(A.B)");
    put_all(&a.connect(), "R", &["from a friend"]);
    assert_eq!(receive(&b, "Q", 1), ["from a friend"]);
    assert_eq!((b.depth("Q"), stranger.depth("B")), (0, 1));

    trust(&b, &stranger);
    a.mqsc("STOP CHANNEL(A.B)");
    assert_contains(stranger.try_mqsc("PING CHANNEL(A.B)").out, "counts only where SSLCIPH is set");
    b.mqsc("ALTER CHANNEL(A.B) CHLTYPE(RCVR) SSLCIPH(ANY)");
    stranger.mqsc("START CHANNEL(A.B)");
    assert_eq!(receive(&b, "Q", 1), ["from a stranger"]);
}

#[test]
fn a_protection_is_applied_or_the_channel_refuses_to_run() {
    let (a, b) = pair();
    let receiver = |attributes: &str| format!("DEF CHL(A.B) CHLTYPE(RCVR) REPLACE {attributes}");
    for (script, refusal) in [
        (receiver("SCYEXIT('guard(check)')"), Some("Weir runs no exits")),
        (receiver("SSLCIPH(TLS_RSA_WITH_AES_128_CBC_SHA256)"), Some("use ANY_TLS12_OR_HIGHER")),
        (receiver("SSLCIPH(ECDHE_RSA_AES_128_GCM_SHA256)"), Some("needs another kind of key")),
        (receiver("SSLCIPH(ECDHE_ECDSA_AES_128_GCM_SHA256)"), None),
        (receiver("; ALTER QMGR SSLKEYR('/etc/mq/qm')"), None),
        (receiver("SSLCIPH(ANY)"), Some("runmqakm -cert -export")),
        ("ALTER QMGR SSLKEYR(' ')".into(), None),
        (receiver("; ALTER QMGR CERTLABL('own')"), None),
        (receiver("SSLCIPH(ANY)"), Some("no certificate labelled")),
        ("ALTER QMGR CERTLABL(' ')".into(), None),
        (receiver("SSLPEER('CN=C')"), Some("does not match the SSLPEER")),
        (receiver("SSLPEER('CN=a*') SSLCIPH(ANY_TLS13)"), None),
        ("SET CHLAUTH('*') TYPE(ADDRESSMAP) ADDRESS('*') USERSRC(NOACCESS)".into(), Some("CHLAUTH('*')")),
        (
            "SET CHLAUTH('A.*') TYPE(QMGRMAP) QMNAME(A) ADDRESS('10.*') USERSRC(CHANNEL)".into(),
            Some("CHLAUTH('*')"),
        ),
        ("SET CHLAUTH('A.*') TYPE(QMGRMAP) QMNAME(A) ADDRESS('127.0-255.*') USERSRC(CHANNEL)".into(), None),
        (
            "SET CHLAUTH('A.*') TYPE(SSLPEERMAP) SSLPEER('CN=A') USERSRC(NOACCESS)".into(),
            Some("TYPE(SSLPEERMAP)"),
        ),
        ("SET CHLAUTH('*') TYPE(BLOCKADDR) ADDRLIST('10.*', '127.*')".into(), Some("WEIR0010E")),
        ("ALTER QMGR CHLAUTH(DISABLED)".into(), None),
    ] {
        b.mqsc(&script);
        assert_contains(a.try_mqsc("PING CHANNEL(A.B)").out, refusal.unwrap_or("AMQ8020I"));
    }
}

#[test]
fn c15_an_end_that_has_gone_back_in_time_stops_the_channel() {
    for (restored_is_sender, explanation) in
        [(true, "already has sequence numbers 2 to 3"), (false, "sequence numbers 2 to 3")]
    {
        let (a, b) = pair();
        let (restored, backup) = (if restored_is_sender { &a } else { &b }, a.site.file("backup"));
        let send = |bodies: &[&str]| {
            put_all(&a.connect(), "R", bodies);
            a.mqsc("START CHANNEL(A.B)");
            a.wait_for(CHANNEL, "MSGS", &bodies.len().to_string());
            a.mqsc("STOP CHANNEL(A.B)");
        };
        send(&["1"]);
        restored.stop();
        copy_folder(&restored.folder(), &backup);
        restored.start();
        send(&["2", "3"]);
        restored.stop();
        copy_folder(&backup, &restored.folder());
        restored.start();
        a.mqsc("START CHANNEL(A.B)");
        wait_for_error(&a, explanation);
        a.wait_for(CHANNEL, "STATUS", "STOPPED");
        a.mqsc("RESET CHANNEL(A.B)");
        send(&["4"]);
    }
}

#[test]
fn c12_c15_a_recreated_partner_is_followed_unless_messages_are_in_doubt() {
    let (a, b) = pair();
    let recreate = || {
        b.kill();
        b.site.run(&["weir", "delete", "B"]).ok();
        let b = b.site.qmgr("B", "DEF QL(Q) MAXDEPTH(1)");
        a.define_channel(&b, b.listen());
    };
    a.mqsc("START CHANNEL(A.B)");
    put_all(&a.connect(), "R", &["to the first"]);
    a.wait_for(CHANNEL, "MSGS", "1");
    recreate();
    let mut stuck = text("stuck");
    put_all(&a.connect(), "R", &["to the second"]);
    a.wait_for(CHANNEL, "MSGS", "2");
    a.connect().put1("R", "", &mut stuck, PutOptions::empty()).unwrap();
    b.wait_for(CHANNEL, "STATUS", "PAUSED");

    recreate();
    a.wait_for(CHANNEL, "STATUS", "STOPPED");
    wait_for_error(&a, &stuck.descriptor.message_id.to_string());
    assert_eq!(a.shown(CHANNEL, "INDOUBT").unwrap(), "YES");
    assert_contains(a.try_mqsc("DELETE CHANNEL(A.B)").out, "AMQ9507E");
    assert_contains(a.try_mqsc("DELETE QL(B) PURGE").out, "AMQ8148E");
    a.mqsc("RESOLVE CHANNEL(A.B) ACTION(BACKOUT); START CHANNEL(A.B)");
    assert_eq!(receive(&b, "Q", 1), ["stuck"]);
}

#[test]
fn a_paused_receiver_ends_with_its_sender_and_doubt_is_not_overtaken() {
    let (a, b) = pair();
    b.mqsc("ALTER QL(Q) MAXDEPTH(2); DEF CHL(SECOND) CHLTYPE(RCVR)");
    put_all(&a.connect(), "R", &["1", "2", "3"]);
    a.mqsc("START CHANNEL(A.B)");
    a.wait_for(CHANNEL, "LSTSEQNO", "2");
    a.mqsc("STOP CHANNEL(A.B) MODE(FORCE)");
    wait_until("the receiver has ended", || b.shown(CHANNEL, "STATUS").is_none());
    b.mqsc("ALTER QL(Q) MAXDEPTH(9); STOP CHANNEL(A.B)");
    assert_eq!(b.shown(CHANNEL, "LSTSEQNO").unwrap(), "2");

    put_all(&a.connect(), "R", &["4"]);
    a.mqsc("DEF CHL(SECOND) CHLTYPE(SDR) LIKE(A.B); START CHANNEL(SECOND)");
    wait_until("it waits", || a.try_mqsc("DIS CHS(SECOND)").out.contains("channel A.B has earlier messages"));
    a.mqsc("RESOLVE CHANNEL(A.B) ACTION(BACKOUT); RESET CHANNEL(A.B) SEQNUM(7)");
    assert_eq!(receive(&b, "Q", 4), ["1", "2", "3", "4"]);
    assert_eq!((b.depth("Q"), a.shown("CHL(A.B)", "RESETSEQ").unwrap()), (0, "7".into()));
}

#[test]
fn expiry_counts_down_during_a_pause() {
    let (a, b) = pair();
    b.mqsc("ALTER QL(Q) PUT(DISABLED); ALTER CHL(A.B) CHLTYPE(RCVR) MRTMR(300) MRRTY(1)");
    a.mqsc("START CHANNEL(A.B)");
    a.wait_for(CHANNEL, "STATUS", "RUNNING");
    put1(&a.connect(), "R", text("").with(|md| md.expiry = 9000)).unwrap();
    assert!(b.connect().open(DLQ, INPUT).unwrap().get(waiting()).unwrap().message.descriptor.expiry <= 8997);
}

#[test]
fn a_sender_never_dead_letters_onto_its_own_queue() {
    let (a, _b) = pair();
    a.mqsc("ALTER QMGR DEADQ(R); ALTER CHL(A.B) CHLTYPE(SDR) MAXMSGL(1000); START CHANNEL(A.B)");
    put_all(&a.connect(), "R", &[&"x".repeat(900)]);
    wait_for_error(&a, "leads back to the queue");
    a.mqsc("STOP CHANNEL(A.B) STATUS(INACTIVE)");
    assert_eq!(a.connect().open("B", INPUT).unwrap().get(now()).unwrap().length, 428 + 900);
}

#[test]
fn a_start_enables_gets_and_an_end_switches_a_depth_trigger_back_on() {
    let (a, b) = pair();
    a.mqsc(
        "ALTER CHL(A.B) CHLTYPE(SDR) DISCINT(1)
         ALTER QL(B) GET(DISABLED) NOTRIGGER TRIGTYPE(DEPTH) TRIGDPTH(2) INITQ(SYSTEM.CHANNEL.INITQ); START CHANNEL(A.B)",
    );
    for _ in 0..2 {
        wait_until("it has ended", || a.shown(CHANNEL, "STATUS").is_none());
        put_all(&a.connect(), "R", &["1", "2"]);
        assert_eq!(receive(&b, "Q", 2), ["1", "2"]);
    }
}

#[test]
fn c19_c20_heartbeats_keep_an_idle_link_and_find_a_frozen_one() {
    use rustix::process::{Pid, Signal, kill_process};
    let (a, b) = pair();
    b.mqsc("ALTER CHL(A.B) CHLTYPE(RCVR) HBINT(1)");
    a.mqsc("ALTER CHL(A.B) CHLTYPE(SDR) HBINT(1); START CHANNEL(A.B)");
    a.wait_for(CHANNEL, "BUFSRCVD", "3");
    assert_eq!(a.shown(CHANNEL, "LASTERR"), None);
    let receiver = Pid::from_raw(b.shown("LSSTATUS(L)", "PID").unwrap().parse().unwrap()).unwrap();
    kill_process(receiver, Signal::STOP).unwrap();
    put_all(&a.connect(), "R", &["once"]);
    wait_for_error(&a, "nothing came from the partner for 2 seconds");
    kill_process(receiver, Signal::CONT).unwrap();
    put_all(&a.connect(), "R", &["next"]);
    assert_eq!(receive(&b, "Q", 2), ["once", "next"]);
}
