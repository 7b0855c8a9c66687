//! The queue manager's own monitor.

use std::path::Path;

use super::*;

const DEFAULT: &str = "SYSTEM.DEFAULT.INITIATION.QUEUE";

/// Q is triggered with `attributes`, and runs `program` in the test's own folder.
fn monitored(attributes: &str, program: &str) -> (Qmgr, Connection) {
    let qmgr = site().qmgr("QM", "");
    fs::write(qmgr.site.file("program"), program).unwrap();
    qmgr.mqsc(&format!(
        "DEF PROCESS(P) APPLICID('cd \"$WEIR_HOME/..\" && exec sh program'); DEF QL(GATE)
         DEF QL(Q) TRIGGER INITQ({DEFAULT}) PROCESS(P) {attributes}
         ALTER QMGR TRIGMON(ENABLED)"
    ));
    qmgr.wait_for(&format!("QLOCAL({DEFAULT})"), "IPPROCS", "1");
    let connection = qmgr.connect();
    (qmgr, connection)
}

fn programs_log(qmgr: &Qmgr) -> String {
    fs::read_to_string(qmgr.folder().join("errors/TRIGGERS.LOG")).unwrap_or_default()
}

#[track_caller]
fn wait_for_log(qmgr: &Qmgr, part: &str, count: usize) {
    wait_until(&format!("{part:?} is logged"), || programs_log(qmgr).matches(part).count() >= count);
}

#[test]
fn one_line_of_shell_is_a_worker_that_needs_nothing_kept_alive() {
    let (qmgr, connection) = monitored("", r#"weir get "$WEIR_QMGR" "$WEIR_QUEUE" --exec 'cat >>handled'"#);
    put_all(&connection, "Q", &["a"]);
    wait_for_log(&qmgr, "exit status: 0", 1);
    qmgr.mqsc("ALTER QMGR TRIGMON(DISABLED)");
    qmgr.wait_for(&format!("QLOCAL({DEFAULT})"), "IPPROCS", "0");
    put_all(&connection, "Q", &["b"]);
    assert_eq!(read(&qmgr, "handled"), "a");
    qmgr.mqsc("ALTER QL(Q) GET(DISABLED); ALTER QMGR TRIGMON(ENABLED)");
    qmgr.kill();
    qmgr.start();
    qmgr.mqsc("ALTER QL(Q) GET(ENABLED)");
    wait_for_log(&qmgr, "exit status: 0", 2);
    assert_eq!(read(&qmgr, "handled"), "ab");
    qmgr.site.run(&["endmqm", "-w", "QM"]).ok();
}

#[test]
fn trigdata_reaches_the_program_as_text_and_a_hand_made_trigger_starts_nothing() {
    let attributes = format!("TRIGDATA('{}')", HOSTILE.replace('\'', "''"));
    let (qmgr, connection) =
        monitored(&attributes, r#"printf '%s|%.64s' "$WEIR_TRIGGER_DATA" "${1#*P    }" >seen"#);
    put_all(&connection, "Q", &[""]);
    wait_for_log(&qmgr, "exit status: 0", 1);
    assert_contains(read(&qmgr, "seen"), &format!("{HOSTILE}|"));

    let other = r#"touch "$WEIR_HOME/../hacked"; :"#;
    qmgr.mqsc(&format!("DEF PROCESS(OTHER) APPLICID('{other}')"));
    for process in ["P", "OTHER"] {
        put1(&connection, DEFAULT, forged(process, other)).unwrap();
        assert_eq!(next_dead_letter(&connection), 266);
    }
    assert_eq!(programs_log(&qmgr).matches("Starting").count(), 1);
    assert!(!qmgr.site.file("hacked").exists());
}

#[test]
fn programs_run_side_by_side_up_to_trigmax_and_are_logged_and_reaped() {
    let program =
        "echo $$ >>pids; echo out; printf 'err\\033' >&2; weir get QM GATE -n 1 -w 30 >/dev/null; exit 3";
    let (qmgr, connection) = monitored("TRIGTYPE(EVERY)", program);
    qmgr.mqsc("DEF QL(INIT); DEF NAMELIST(ALL) NAMES(INIT); ALTER QL(Q) INITQ(INIT); ALTER QMGR TRIGMAX(2) TRIGNL(ALL)");
    qmgr.wait_for("QLOCAL(INIT)", "IPPROCS", "1");
    put_all(&connection, "Q", &["a", "b", "c"]);
    qmgr.wait_for("QLOCAL(GATE)", "IPPROCS", "2");
    assert_eq!(qmgr.depth("INIT"), 1);
    put_all(&connection, "GATE", &[""; 3]);
    wait_for_log(&qmgr, "exit status: 3. Its last line was \"err\\u{1b}\"", 3);
    assert_eq!([": out\n", ": err?\n"].map(|line| programs_log(&qmgr).matches(line).count()), [3, 3]);
    assert!(read(&qmgr, "pids").split_whitespace().all(|id| !Path::new("/proc").join(id).exists()));
    assert_contains(qmgr.log(), "It keeps failing, so the next start waits 250ms");
    assert_contains(explain(&qmgr).out, "The last programs:\n    20");
}

#[test]
fn the_monitor_follows_its_namelist_and_keeps_track_of_what_is_running() {
    let (qmgr, connection) = monitored("", "weir get QM Q; weir get QM GATE -n 1 -w 30");
    put_all(&connection, "Q", &[""]);
    qmgr.wait_for("QLOCAL(GATE)", "IPPROCS", "1");
    qmgr.mqsc("DEF QL(A); DEF NAMELIST(ALL) NAMES(A, LATE); ALTER QMGR TRIGNL(ALL)");
    qmgr.wait_for("QLOCAL(A)", "IPPROCS", "1");
    assert_contains(qmgr.log(), "leaves out LATE");
    qmgr.mqsc("DEF QL(LATE); DEF QL(R) LIKE(Q) INITQ(LATE)");
    put_all(&connection, "R", &[""]);
    qmgr.wait_for("QLOCAL(GATE)", "IPPROCS", "2");
    qmgr.mqsc("ALTER QMGR TRIGMON(DISABLED)");
    put_all(&connection, "GATE", &["", ""]);
    wait_for_log(&qmgr, "exit status: 0", 2);
}

#[test]
fn a_program_that_never_drains_its_queue_is_backed_off_from_until_it_is_mended() {
    let (qmgr, connection) = monitored("", "weir get QM Q --correlation-id other");
    put_all(&connection, "Q", &["unwanted"]);
    wait_for_log(&qmgr, "It does not drain its queue, so the next start waits 500ms", 1);
    qmgr.mqsc("ALTER PROCESS(P) APPLICID('weir get QM Q; :')");
    qmgr.wait_for("QLOCAL(Q)", "CURDEPTH", "0");
}

#[test]
fn a_bad_message_leaves_its_queue_and_the_worker_goes_on() {
    let (qmgr, connection) =
        monitored("BOTHRESH(1) BOQNAME(GATE)", "weir get QM Q --exec 'grep good >>handled'");
    put_all(&connection, "Q", &["bad", "good"]);
    wait_until("the good one is handled", || read(&qmgr, "handled") == "good\n");
    assert_eq!(body(&connection.open("GATE", INPUT).unwrap().get(waiting()).unwrap()), "bad");
}

#[test]
fn trigrearm_arms_a_depth_trigger_when_its_program_ends_without_opening_the_queue() {
    let program = "test -e ran || exec touch ran; weir get QM Q";
    let (qmgr, connection) = monitored("TRIGTYPE(DEPTH) TRIGDPTH(2) TRIGREARM(YES)", program);
    put_all(&connection, "Q", &["a", "b"]);
    wait_for_log(&qmgr, "exit status: 0", 2);
    assert_eq!((qmgr.depth("Q"), programs_log(&qmgr).matches("Starting").count()), (0, 2));
    assert_contains(explain(&qmgr).out, "ok  Its depth trigger is armed");
}

#[test]
fn a_triggered_dead_letter_queue_does_not_feed_itself() {
    let (qmgr, connection) = monitored("TRIGTYPE(EVERY)", "exit 1");
    qmgr.mqsc("ALTER QMGR DEADQ(Q)");
    put_all(&connection, "Q", &[""]);
    wait_for_log(&qmgr, "Q would then feed itself", 1);
    assert_eq!(qmgr.depth("Q"), 1);
}

#[test]
fn weirs_own_attributes_are_in_a_dump_only_when_they_are_set() {
    let (qmgr, _) = connected("DEF QL(Q)");
    let own = ["TRIGMON(ENABLED)", "TRIGNL('L')", "TRIGMAX(2)", "TRIGREARM(YES)", "TRIGAGE(5)"];
    let dump = || qmgr.site.run(&["dmpmqcfg", "-m", "QM", "-a"]).ok();
    assert!(own.iter().all(|setting| !dump().contains(setting.split('(').next().unwrap())));
    qmgr.mqsc(&format!("ALTER QMGR {}; ALTER QL(Q) {}", own[..3].join(" "), own[3..].join(" ")));
    own.iter().for_each(|setting| assert_contains(dump(), setting));
}

#[test]
fn a_hand_made_trigger_chooses_neither_the_trigdata_nor_the_initiation_queue() {
    let (qmgr, connection) = monitored("", "");
    let put_copy = || put1(&connection, DEFAULT, forged("P", "true")).unwrap();
    for change in ["TRIGDATA('other')", "TRIGDATA(' ') INITQ(GATE)"] {
        qmgr.mqsc(&format!("ALTER PROCESS(P) APPLICID('true'); ALTER QL(Q) {change}"));
        put_copy();
        assert_eq!(next_dead_letter(&connection), 266);
    }
    qmgr.mqsc(&format!("ALTER QL(Q) INITQ({DEFAULT})"));
    put_copy();
    wait_for_log(&qmgr, "exit status: 0", 1);
}

#[test]
fn a_trigger_that_waits_runs_its_process_as_it_is_by_then() {
    let (qmgr, connection) = monitored("TRIGTYPE(EVERY)", "weir get QM GATE -n 1 -w 30");
    qmgr.mqsc("ALTER QMGR TRIGMAX(1)");
    for (change, outcome) in [
        ("ALTER PROCESS(P) APPLICID('echo mended; :')", ": mended"),
        ("DELETE PROCESS(P)", "cannot be inquired"),
    ] {
        qmgr.mqsc("ALTER PROCESS(P) APPLICID('weir get QM GATE -n 1 -w 30; :')");
        put_all(&connection, "Q", &["holds the only place", "waits"]);
        qmgr.wait_for("QLOCAL(GATE)", "IPPROCS", "1");
        qmgr.mqsc(change);
        put_all(&connection, "GATE", &[""]);
        wait_for_log(&qmgr, outcome, 1);
    }
}
