//! `runmqdlq` and its rules table.

use std::io::Write;
use std::process::Stdio;

use super::*;

#[test]
fn d1_x13_control_data_names_the_queue_and_the_command_line_overrides_it() {
    let (qmgr, connection) = connected("DEF QL(OTHER)");
    let run =
        |words: &[&str], control| qmgr.site.run_with(words, format!("{control} WAIT(NO)\nACTION(DISCARD)"));
    bury(&connection, "Q", 2053, text(""));
    assert_contains(run(&["runmqdlq"], "INPUTQ(OTHER) INPUTQM(QM)").ok(), "started to process INPUTQ(OTHER)");
    assert_contains(run(&["runmqdlq", "OTHER", "QM"], "INPUTQ(NO) INPUTQM(NO)").ok(), "INPUTQ(OTHER)");
    assert_eq!((run(&["runmqdlq"], "INPUTQM(NO)").code, qmgr.depth(DLQ)), (20, 1));
    assert_contains(run(&["runmqdlq"], "INPUTQ(' ') INPUTQM(QM)").ok(), "AMQ8709I");
    assert_eq!(qmgr.depth(DLQ), 0);
}

#[test]
fn d2_d3_a_table_may_be_written_and_saved_in_many_ways() {
    let (qmgr, connection) = connected("DEF QL('Mixed.case')");
    let table = "* A comment, which does not continue +\nwait(no)\n\n  Action (Fwd),, rea+\n    son( mqrc_q_full ) +\n* between\n\
        header(no), fwdq('Mixed.-\ncase') replyq(' ')\n";
    let utf_16 = "\u{feff}".encode_utf16().chain(table.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    for bytes in [table.into(), format!("\u{feff}{}", table.replace('\n', " \r\n")).into_bytes(), utf_16] {
        bury(&connection, "Q", 2053, text("moved"));
        qmgr.site.run_with(&["runmqdlq", DLQ, "QM"], bytes).ok();
        assert_eq!(contents(&connection, "Mixed.case"), ["moved"]);
    }
}

#[test]
fn d1_d2_d5_d8_every_bad_entry_is_named_by_its_line_and_nothing_is_done() {
    let (qmgr, connection) = connected("");
    bury(&connection, "Q", 2053, text(""));
    let entries = [
        ("WAIT(SOON)", "WAIT(SOON) takes YES, NO or a number"),
        ("ACTION(DISCARD) action(IGNORE)", "ACTION(IGNORE) repeats a keyword"),
        ("DESTQ() ACTION(DISCARD)", "DESTQ() has no value"),
        ("DESTQ(A)", "the rule has no ACTION"),
        ("ACTION(FWD)", "ACTION(FWD) needs a FWDQ"),
        ("ACTION(FWD) FWDQ(&DESTQM)", "FWDQ(&DESTQM) takes one of &DESTQ, &REPLYQ"),
        ("ACTION(DISCARD) FWDQ(A)", "FWDQ(A) is only for ACTION(FWD)"),
        ("REASON(MQRC_NO_SUCH) ACTION(RETRY)", "REASON(MQRC_NO_SUCH) takes *, a number"),
        ("ACTION(RETRY) RETRY(0)", "RETRY(0) takes a number from 1"),
        ("RETRYINT(5)", "RETRYINT(5) is out of place"),
        ("DESTQ('A) ACTION(RETRY)", "KEYWORD(value) or"),
        ("ACTION(RETRY) +\nCOLOUR(RED)", "COLOUR(RED) is not a keyword"),
        ("ACTION(DISCARD)\nACTION(DISCARD) +", "it is continued"),
    ];
    let run = |table: &str| qmgr.site.run_with(&["runmqdlq", DLQ, "QM"], table);
    let (output, mut line) = (run(&entries.map(|(entry, _)| entry).join("\n")), 0);
    for (entry, fault) in entries {
        line += entry.lines().count();
        assert_contains(&output.out, &format!("line {line}: {fault}"));
    }
    assert_contains(run("WAIT(NO)\n* no more").out, "line 2: the table ends without a rule");
    assert_contains(run(&"ACTION(DISCARD)\n".repeat(100_000)).out, "at most 1 MiB");
    assert_eq!((output.code, qmgr.depth(DLQ)), (20, 1));
}

#[test]
fn d4_d6_each_pattern_tests_its_own_field() {
    let (qmgr, connection) = connected("");
    let descriptor = Descriptor {
        message_type: message_type::REPORT,
        feedback: feedback::COA,
        format: format::STRING,
        reply_to_queue: Text::new("REPLIES"),
        reply_to_qmgr: Text::new("FAR"),
        user: Text::new("ann"),
        identity_data: Text::new("it's me"),
        put: PutStamp::new(application_type::UNIX, "shop", jiff::Timestamp::UNIX_EPOCH),
        ..Descriptor::DEFAULT
    };
    let addressed = Addressed {
        queue: Name::literal("APP.A"),
        qmgr: Name::literal("THERE"),
        message: Message::described(descriptor, ""),
    };
    let dead = addressed
        .to_dead_letter(265, PutStamp::new(application_type::QMGR, "burier", jiff::Timestamp::UNIX_EPOCH));
    for (keyword, wrong, right) in [
        ("APPLIDAT", "' '", "'it''s *'"),
        ("APPLNAME", "burier", "shop"),
        ("APPLTYPE", "MQAT_QMGR", "MQAT_UNIX"),
        ("DESTQ", "app.a", "APP.?"),
        ("DESTQM", "THERE?", "T*E"),
        ("FEEDBACK", "MQFB_COD", "259"),
        ("FORMAT", "MQDEAD", "MQSTR"),
        ("MSGTYPE", "MQMT_REQUEST", "MQMT_REPORT"),
        ("PERSIST", "MQPER_NOT_PERSISTENT", "*"),
        ("REASON", "26", "MQFB_APPL_CANNOT_BE_STARTED"),
        ("REPLYQ", "FAR", "REPLIES"),
        ("REPLYQM", "REPLIES", "FAR"),
        ("USERID", "an", "ann"),
    ] {
        connection.put1(DLQ, "", &mut dead.clone().persistent(true), PutOptions::SET_ALL_CONTEXT).unwrap();
        let rules = format!("{keyword}({wrong}) ACTION(IGNORE)\n{keyword}({right}) ACTION(DISCARD)");
        assert_contains(handle(&qmgr, &rules), "by the rule on line 3, is discarded");
    }
}

#[test]
fn d5_d6_d8_each_action_goes_where_it_says_with_all_the_context() {
    let (qmgr, connection) = connected("DEF QL(Q); DEF QL(REPLIES); DEF QL(FAR) USAGE(XMITQ)");
    let take = |queue| connection.open(queue, INPUT).unwrap().get(now()).unwrap().message;
    let request = || {
        text("data")
            .with(|it| (it.reply_to_queue, it.reply_to_qmgr) = (Text::new("REPLIES"), Text::new("FAR")))
    };
    let after = |rule: &str, queue| {
        bury(&connection, "Q", 2053, request());
        let look = GetRequest::new(GetOptions::BROWSE_FIRST);
        let before = connection.open(DLQ, OpenOptions::BROWSE).unwrap().get(look).unwrap().message.descriptor;
        handle(&qmgr, rule);
        let arrived = take(queue);
        let (to, message) = Addressed::from_transmission(&arrived)
            .map_or((String::new(), arrived), |it| (it.queue.to_string(), it.message));
        let context = |it: &Descriptor| (it.message_id, it.user, it.put);
        assert_eq!(context(&message.descriptor), context(&before), "{rule}");
        format!("{to} {} {}", message.descriptor.format, message.body.len())
    };
    assert_eq!(after("ACTION(RETRY) HEADER(YES)", "Q"), " MQSTR 4");
    assert_eq!(after("ACTION(FWD) FWDQ(&REPLYQ)", "REPLIES"), " MQDEAD 176");
    assert_eq!(after("ACTION(FWD) FWDQ(&DESTQ) FWDQM(&DESTQM) HEADER(NO)", "Q"), " MQSTR 4");
    assert_eq!(after("ACTION(FWD) FWDQ(&DESTQ) FWDQM(&REPLYQM) HEADER(NO)", "FAR"), "Q MQSTR 4");
    assert_eq!(after("ACTION(FWD) FWDQ(DEADQ) FWDQM(FAR)", "FAR"), "DEADQ MQDEAD 176");
}

#[test]
fn d7_d8_a_rule_has_its_attempts_and_then_the_next_is_tried() {
    let (qmgr, connection) = connected("DEF QL(FULL) MAXDEPTH(0); DEF QL(PARKED)");
    let [first, second, third] =
        ["FULL", "GONE", "KEPT"].map(|queue| bury(&connection, queue, 2053, text(queue)));
    put_all(&connection, DLQ, &["no header"]);
    let report = handle(
        &qmgr,
        &format!(
            "DESTQ(KEPT) ACTION(IGNORE)\nACTION(RETRY) RETRY(3)\nDESTQ(FULL) ACTION(FWD) FWDQ(PARKED) HEADER(NO)\nACTION(FWD) FWDQ({DLQ})"
        ),
    );
    let lines_of = |id: &str| report.lines().filter(|line| line.contains(id)).collect::<Vec<_>>();
    assert_eq!(
        [&first, &second, &third, "has no valid MQDLH"].map(|part| lines_of(part).len()),
        [4, 5, 1, 1],
        "{report}"
    );
    assert_contains(lines_of(&first)[2], "attempt 3 of 3");
    assert_contains(lines_of(&second)[3], "leads back to SYSTEM.DEAD");
    assert_eq!((contents(&connection, "PARKED"), qmgr.depth(DLQ)), (vec!["FULL".into()], 3));
}

#[test]
fn d1_d7_d8_a_waiting_handler_retries_and_misses_no_late_arrival() {
    let (qmgr, connection) = connected("DEF QL(Q) PUT(DISABLED); DEF QL(OPEN)");
    let mut handler = qmgr
        .site
        .command(&["runmqdlq", DLQ, "QM"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    handler.stdin.take().unwrap().write_all(b"RETRYINT(1)\nACTION(RETRY) RETRY(999)").unwrap();
    let arrival = |queue| body(&connection.open(queue, INPUT).unwrap().get(waiting()).unwrap());
    bury(&connection, "Q", 2051, text("patient"));
    for priority in [0, 9] {
        bury(&connection, "OPEN", 2053, text("prompt").priority(priority));
        assert_eq!(arrival("OPEN"), "prompt");
    }
    qmgr.mqsc("ALTER QL(Q) PUT(ENABLED)");
    assert_eq!(arrival("Q"), "patient");
    drop(connection);
    qmgr.site.run(&["endmqm", "-w", "QM"]).ok();
    let output = handler.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(0));
    assert_contains(String::from_utf8_lossy(&output.stdout), "attempt 1 of 999");
}
