//! The MQSC language, and runmqsc's report.

use crate::*;

#[test]
fn the_report_is_laid_out_as_ibms() {
    let qmgr = site().qmgr("QM", "");
    let script = "* a comment\ndef ql(a) +\n  descr('A description of thirty-two bytes')\ndef ql(a)\ndis ql(a) maxdepth descr share usage\nend\nignored";
    let output = qmgr.site.run_with(&["runmqsc", "QM"], script);
    let expected = [
        "Starting MQSC for queue manager QM.",
        "",
        "",
        "       : * a comment",
        "     1 : def ql(a) +",
        "       :   descr('A description of thirty-two bytes')",
        "AMQ8006I: Weir queue created.",
        "     2 : def ql(a)",
        "AMQ8150E: Weir object already exists. A is defined. REPLACE defines it afresh.",
        "     3 : dis ql(a) maxdepth descr share usage",
        "AMQ8409I: Display Queue details.",
        "   QUEUE(A)                                TYPE(QLOCAL)",
        "   DESCR(A description of thirty-two bytes)",
        "   MAXDEPTH(5000)                          SHARE",
        "   USAGE(NORMAL)                        ",
        "     4 : end",
        "3 MQSC commands read.",
        "No commands have a syntax error.",
        "One valid MQSC command could not be processed.",
    ];
    assert!(output.out.starts_with("5724-H72"));
    assert_eq!((output.out.lines().skip(1).collect::<Vec<_>>(), output.code), (expected.to_vec(), 10));
}

#[test]
fn every_way_of_writing_a_command_means_the_same() {
    let qmgr = site().qmgr("QM", "");
    let plain = "DEFINE QLOCAL(Q) DESCR('it''s; ok') MAXDEPTH(7) NOSHARE\n";
    let utf16: Vec<u8> = format!("\u{feff}{plain}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let spellings = [
        plain.as_bytes(),
        &utf16,
        b"* comment\rDEF QL(Q) DESCR('it''s; ok') +\rMAXDEPTH(7) NOSHARE\r",
        b"\xef\xbb\xbfdef ql(q) descr('it''s; ok') maxdepth(7) noshare  \r\n\r\n",
        b"\tDEF\tQL ( 'Q' ) ,, DESCR ('it''s; ok'),MAXDEPTH( 7 )\tNOSHARE",
        b"DEFINE QLO+\n   CAL(Q) DESCR('it''s;-\n ok') +  \n* comment \xe9 +\n\n   * indented\n MAXDEPTH(7) +\n NOSHARE\n",
        b"DEFINE QL(Q) DESCR('it''s; ok') MAXDEPTH(7) NOSHARE +\n;\nQUIT\nDELETE QL(Q)",
    ];
    for spelling in spellings {
        assert_contains(qmgr.site.run_with(&["runmqsc", "QM"], spelling).ok(), "One MQSC command read.");
        let shown = qmgr.mqsc("DISPLAY Q(Q) DESCR MAXDEPTH SHARE; DELETE QL(Q)");
        assert_contains(shown, "DESCR(it's; ok)                         MAXDEPTH(7)\n   NOSHARE");
    }
}

#[test]
fn a_bad_command_says_where_and_why_and_the_script_goes_on() {
    let qmgr = site().qmgr("QM", "");
    for (command, complaint) in [
        (
            "DEFINE QL(X) +\n  MAXDEPHT(5)",
            "Line 2, column 3: MAXDEPHT is not a keyword of DEFINE QLOCAL. Did you mean MAXDEPTH?",
        ),
        ("DEFI QL(X)", "Line 1, column 1: DEFI is not a command. Did you mean DEFINE?"),
        ("DEFINE QLOCL(X)", "column 8: Weir has no DEFINE QLOCL. Did you mean QLOCAL?"),
        ("DEFINE QL(X) USAGE(XMIT)", "column 20: USAGE takes one of NORMAL, XMITQ. Did you mean XMITQ?"),
        ("DEFINE QL(X) DEFPRTY(10)", "column 22: DEFPRTY takes a number from 0 to 9."),
        ("DEFINE QL(X) SHARE NOSHARE", "column 20: NOSHARE repeats or contradicts"),
        ("DEFINE QL(X) DESCR()", "DESCR needs a value"),
        ("DEFINE QL(X) DESCR('open", "column 20: This quote is never closed"),
        ("DEFINE QL(X) DESCR(‘a’)", "column 20: The curly quote ‘"),
        ("DEFINE\u{a0}QL(X)", "column 7: A no-break space"),
        ("DEFINE QL(X) CURDEPTH(1)", "CURDEPTH is not a keyword"),
        ("DEFINE QL(X) RNAME(R)", "RNAME is not a keyword"),
        ("DEFINE QL('')", "needs a name"),
        ("DEFINE QL(X*)", "cannot hold '*'"),
        ("DEFINE QL(${X})", "placeholder"),
        ("DEFINE CHL(X) TRPTYPE(TCP)", "needs CHLTYPE"),
        ("DEFINE CHL(A23456789012345678901) CHLTYPE(RCVR)", "at most 20 bytes"),
        ("DISPLAY QL(*) MAXDEPTH(5)", "WHERE(MAXDEPTH EQ value)"),
        ("# comment", "starts with *"),
    ] {
        let output = qmgr.try_mqsc(&format!("{command}\nDEFINE QL(NEXT) REPLACE"));
        assert_eq!(output.code, 10, "{command}");
        for part in ["AMQ8405I", complaint, "AMQ8006I", "One command has a syntax error."] {
            assert_contains(&output.out, part);
        }
    }
    assert_contains(qmgr.try_mqsc("DEFINE QL(X) +").out, "asks to be continued");
    assert_contains(qmgr.try_mqsc("DISPLAY QL(X*)").out, "AMQ8147E");
}

#[test]
fn an_enormous_line_is_refused_and_not_echoed() {
    let qmgr = site().qmgr("QM", "");
    let output = qmgr
        .site
        .run_with(&["runmqsc", "QM"], format!("DEFINE QL({})\nDEFINE QL(NEXT)", "X".repeat(100_000_000)));
    assert!(output.out.len() < 2000);
    assert_contains(&output.out, "at most 65536 bytes");
    assert_contains(&output.out, "AMQ8006I");
}

#[test]
fn verifying_runs_nothing() {
    let qmgr = site().qmgr("QM", "");
    let output = qmgr.site.run_with(&["runmqsc", "-v", "QM"], "DEF QL(A)\nDEF QL(B) BAD\n");
    assert!(
        output.code == 10 && output.out.ends_with("2 MQSC commands read.\nOne command has a syntax error.\n")
    );
    assert_eq!(qmgr.shown("QLOCAL(A)", "TYPE"), None);
}

#[test]
fn define_copies_a_live_template_or_its_like() {
    let (qmgr, connection) = connected(
        "ALTER QL(SYSTEM.DEFAULT.LOCAL.QUEUE) MAXDEPTH(9); DEF QL(A) DESCR('a'); DEF QL(B) LIKE(A) DEFPRTY(2)",
    );
    let shown = |queue| {
        ["MAXDEPTH", "DESCR", "DEFPRTY", "CURDEPTH"].map(|keyword| qmgr.shown(queue, keyword).unwrap())
    };
    put_all(&connection, "B", &["kept"]);
    qmgr.mqsc("ALTER QL(B) MAXDEPTH(3)");
    assert_eq!(shown("QL(B)"), ["3", "a", "2", "1"]);
    qmgr.mqsc("DEFINE QL(B) REPLACE");
    qmgr.kill();
    qmgr.start();
    assert_eq!(shown("QL(B)"), ["9", "", "0", "1"]);
}

#[test]
fn the_defaults_are_the_safe_ones() {
    let qmgr = site().qmgr("QM", "DEF QL(L); DEF QR(R); DEF QA(A); DEF CHL(C) CHLTYPE(RCVR)");
    for (subject, keyword, value) in [
        ("QL(L)", "DEFPSIST", "YES"),
        ("QR(R)", "DEFPSIST", "YES"),
        ("QA(A)", "DEFPSIST", "YES"),
        ("QL(SYSTEM.ADMIN.COMMAND.QUEUE)", "DEFPSIST", "NO"),
        ("CHL(C)", "MRRTY", "999999999"),
        ("QMGR", "DEADQ", "SYSTEM.DEAD.LETTER.QUEUE"),
    ] {
        assert_eq!(qmgr.shown(subject, keyword).unwrap(), value, "{subject}");
    }
    assert_eq!(qmgr.mqsc("DISPLAY QMGR EVENT").matches("EV(").count(), 12);
    assert_eq!(qmgr.mqsc("DISPLAY Q(SYSTEM.*)").matches("AMQ8409I").count(), 55);
}

#[test]
fn commands_that_cannot_be_done_give_ibms_ids() {
    let (qmgr, connection) = connected("DEF QL(OPEN); DEF QL(FULL); DEF CHL(C) CHLTYPE(RCVR)");
    qmgr.listen();
    let _open = connection.open("OPEN", OUTPUT).unwrap();
    put_all(&connection, "FULL", &["a", "b"]);
    for (command, id) in [
        ("DEF QA(FULL) REPLACE", "AMQ8151E"),
        ("DEF QL(X) LIKE(MISSING)", "AMQ8147E"),
        ("ALTER QL(MISSING) MAXDEPTH(1)", "AMQ8147E"),
        ("DELETE QL(MISSING)", "AMQ8147E"),
        ("DELETE QL(OPEN)", "AMQ8148E"),
        ("CLEAR QL(OPEN)", "AMQ8148E"),
        ("DELETE QL(FULL)", "AMQ8143E"),
        ("START CHANNEL(MISSING)", "AMQ8227E"),
        ("DEF CHL(S) CHLTYPE(SDR) XMITQ(X)", "needs CONNAME"),
        ("ALTER CHL(C) CHLTYPE(SDR)", "is a RCVR"),
        ("SET CHLAUTH('*') TYPE(BLOCKADDR) ADDRLIST('a.example')", "could never match"),
        ("START LISTENER(L)", "AMQ8730W"),
        ("DELETE LISTENER(L)", "AMQ8148E"),
        ("STOP LISTENER(SYSTEM.DEFAULT.LISTENER.TCP)", "AMQ8731W"),
    ] {
        let output = qmgr.try_mqsc(command);
        assert_eq!(output.code, 10, "{command}");
        assert_contains(output.out, id);
    }
    assert_eq!(qmgr.depth("FULL"), 2);
    qmgr.mqsc(
        "DELETE QL(MISSING) IGNSTATE(YES); START LISTENER(L) IGNSTATE(YES); STOP LISTENER(L); START LISTENER(L)
         STOP LISTENER(L); STOP LISTENER(L) IGNSTATE(YES); DELETE LISTENER(L); CLEAR QL(FULL); DELETE QL(FULL); DEF QL(FULL)",
    );
    qmgr.kill();
    qmgr.start();
    assert_eq!((qmgr.depth("FULL"), qmgr.shown("LISTENER(L)", "PORT")), (0, None));
}

#[test]
fn display_selects_by_name_type_and_filter() {
    let (qmgr, connection) =
        connected("DEF QL(A1) DESCR('red'); DEF QL(A2) NOSHARE; DEF QA(A3); DEF NL(N) NAMES(X, Y)");
    put_all(&connection, "A2", &[""]);
    let found = |command| {
        let report = qmgr.try_mqsc(command).out;
        report
            .split("   ")
            .filter_map(|item| item.strip_prefix("QUEUE(").or(item.strip_prefix("NAMELIST(")))
            .collect::<String>()
    };
    for (command, names) in [
        ("DIS Q(A*)", "A1)A2)A3)"),
        ("DIS Q(A*) TYPE(QALIAS)", "A3)"),
        ("DIS QL(A*) WHERE(CURDEPTH GT 0)", "A2)"),
        ("DIS Q(A*) WHERE(DESCR LK 'r*')", "A1)"),
        ("DIS Q(A*) WHERE(SHARE EQ NO)", "A2)"),
        ("DIS Q(A*) WHERE(USAGE NE XMITQ)", "A1)A2)"),
        ("DIS NL(*) WHERE(NAMES CT Y)", "N)"),
    ] {
        assert_eq!(found(command), names, "{command}");
    }
}
