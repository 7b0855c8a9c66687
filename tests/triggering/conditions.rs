//! When a queue triggers.

use std::time::Duration;

use super::*;

#[test]
fn t1_t2_t8_t18_first_fires_for_the_first_qualifying_message() {
    let rig = Rig::new("TRIGMPRI(5)");
    assert_eq!([4, 5, 5, 4].map(|priority| rig.put(priority)), [0, 1, 0, 0]);
    rig.after("ALTER QMGR TRIGINT(0)");
    assert_eq!([5, 4].map(|priority| rig.put(priority)), [1, 0]);
    assert_eq!(Rig::new("TRIGMPRI(5) MSGDLVSQ(FIFO)").put(9), 0);
}

#[test]
fn t2_t3_t10_t12_t17_depth_fires_at_its_count_and_switches_itself_off() {
    let rig = Rig::new("TRIGTYPE(DEPTH) TRIGDPTH(3)");
    assert_eq!([0; 4].map(|priority| rig.put(priority)), [0, 0, 1, 0]);
    assert_contains(rig.qmgr.mqsc("DISPLAY QL(Q) TRIGGER"), "NOTRIGGER");
    let reader = rig.connection.open("Q", INPUT | OpenOptions::SET).unwrap();
    reader.set(vec![(24, AttributeValue::Integer(1))]).unwrap();
    assert_eq!((rig.triggers(), rig.put(0)), (0, 0));
    drop(reader);
    assert_eq!(rig.triggers(), 1);
    assert_eq!(rig.after("ALTER QL(Q) TRIGGER"), 1);
}

#[test]
fn t3_t10_t11_every_ignores_readers_and_first_fires_again_when_the_last_one_leaves() {
    for (kind, at_puts, at_close) in [("EVERY", 1, 0), ("FIRST", 0, 1)] {
        let rig = Rig::new(&format!("TRIGTYPE({kind})"));
        let readers = [(); 2].map(|()| rig.qmgr.connect().open("Q", INPUT).unwrap());
        assert_eq!([rig.put(0), rig.put(0)], [at_puts; 2]);
        drop(rig.connection.open("Q", OpenOptions::BROWSE));
        assert_eq!(readers.map(|reader| (drop(reader), rig.triggers()).1), [0, at_close]);
    }
}

#[test]
fn t11_a_reader_that_dies_or_backs_out_late_leaves_a_trigger() {
    let rig = Rig::new("");
    rig.put(0);
    let mut reader = rig
        .qmgr
        .site
        .command(&["weir", "get", "QM", "Q", "--wait", "inf", "--correlation-id", "x"])
        .spawn()
        .unwrap();
    rig.qmgr.wait_for("QLOCAL(Q)", "IPPROCS", "1");
    reader.kill().and_then(|()| reader.wait()).unwrap();
    rig.monitor.as_ref().unwrap().get(waiting()).unwrap();

    rig.connection.open("Q", INPUT).unwrap().get(in_syncpoint()).unwrap();
    assert_eq!(rig.triggers(), 0);
    rig.connection.backout().unwrap();
    assert_eq!(rig.triggers(), 1);
}

#[test]
fn t4_t5_t6_t7_t12_t14_t15_t16_each_condition_holds_a_trigger_back_and_lets_it_go() {
    let mut rig = Rig::new("TRIGTYPE(EVERY)");
    for (broken, mended, triggers_when_mended) in [
        ("QL(Q) NOTRIGGER", "QL(Q) TRIGGER", 1),
        ("QL(Q) TRIGTYPE(NONE)", "QL(Q) TRIGTYPE(EVERY)", 1),
        ("QL(Q) TRIGMPRI(1)", "QL(Q) TRIGMPRI(0)", 1),
        ("QL(Q) GET(DISABLED)", "QL(Q) GET(ENABLED)", 1),
        ("QL(INIT) PUT(DISABLED)", "QL(INIT) PUT(ENABLED)", 1),
        ("QL(Q) PROCESS(MISSING)", "QL(Q) PROCESS(P)", 0),
        ("QL(Q) INITQ(MISSING)", "QL(Q) INITQ(INIT)", 0),
    ] {
        assert_eq!((rig.after(&format!("ALTER {broken}")), rig.put(0)), (0, 0), "{broken}");
        assert_eq!(rig.after(&format!("ALTER {mended}")), triggers_when_mended, "{mended}");
    }
    rig.monitor = None;
    put_all(&rig.connection, "Q", &["unheard"]);
    assert_eq!(rig.qmgr.depth("INIT"), 0);
    rig.monitor = rig.connection.open("INIT", INPUT).ok();
    let _second = rig.connection.open("INIT", INPUT).unwrap();
    assert_eq!(rig.triggers(), 1);
}

#[test]
fn t19_t20_t22_t23_a_trigger_waits_for_its_unit_of_work() {
    for (kind, after_backout) in [("FIRST", 1), ("EVERY", 0)] {
        let rig = Rig::new(&format!("TRIGTYPE({kind})"));
        let put = || rig.connection.put1("Q", "", &mut text(""), PutOptions::SYNCPOINT).unwrap();
        put();
        assert_eq!(rig.triggers(), 0);
        rig.connection.backout().unwrap();
        assert_eq!(rig.triggers(), after_backout);

        put();
        rig.qmgr.mqsc("ALTER QL(Q) TRIGDATA('later')");
        rig.connection.commit().unwrap();
        let message = rig.monitor.as_ref().unwrap().get(now()).unwrap().message;
        let expected = [
            b"TM  \x01\0\0\0",
            format!("{:48}{:48}{:64}\x06\0\0\0{:256}{:128}{:128}", "Q", "P", "t", "true", "e", "u")
                .as_bytes(),
        ]
        .concat();
        assert_eq!(message.body, expected);
        let md = message.descriptor;
        assert_eq!(
            (md.format, md.is_persistent(), md.priority, md.put.application_type),
            (format::TRIGGER, false, 3, 7)
        );
        assert_eq!(
            [md.reply_to_qmgr.to_text(), md.put.application.to_text(), md.user.to_text()],
            ["QM", "QM", ""]
        );
    }
}

#[test]
fn t21_a_trigger_that_does_not_fit_is_dead_lettered_but_not_in_a_loop() {
    let rig = Rig::new("");
    rig.after("ALTER QL(INIT) MAXDEPTH(0); ALTER QL(SYSTEM.DEAD.LETTER.QUEUE) TRIGGER TRIGTYPE(EVERY) INITQ(INIT) PROCESS(P)");
    rig.put(0);
    assert_eq!(rig.qmgr.depth("SYSTEM.DEAD.LETTER.QUEUE"), 1);
    assert_eq!(next_dead_letter(&rig.connection), 2053);
    assert_contains(rig.qmgr.log(), "Dropped the trigger message for SYSTEM.DEAD.LETTER.QUEUE");
}

#[test]
fn t5_t6_a_transmission_queue_needs_no_process_and_is_no_initiation_queue() {
    let rig = Rig::new("USAGE(XMITQ)");
    rig.after("ALTER QL(Q) PROCESS(' ')");
    rig.connection.put1("ANY", "Q", &mut text(""), PutOptions::empty()).unwrap();
    assert_eq!(rig.triggers(), 1);

    rig.after("DEF QL(X) USAGE(XMITQ); DEF QL(R) TRIGGER INITQ(X) PROCESS(P)");
    let _monitor = rig.connection.open("X", INPUT).unwrap();
    put_all(&rig.connection, "R", &[""]);
    assert_eq!(rig.qmgr.depth("X"), 0);
}

#[test]
fn t9_depth_fires_for_a_put_beyond_its_count() {
    let rig = Rig::new("TRIGTYPE(DEPTH) TRIGDPTH(2)");
    rig.after("ALTER QL(Q) PROCESS(LATE)");
    assert_eq!([0; 3].map(|priority| rig.put(priority)), [0; 3]);
    assert_eq!((rig.after("DEF PROCESS(LATE)"), rig.put(0)), (0, 1));
}

#[test]
fn t13_a_change_triggers_with_no_monitor() {
    let mut rig = Rig::new("TRIGTYPE(EVERY)");
    rig.after("ALTER QL(Q) NOTRIGGER");
    rig.monitor = None;
    put_all(&rig.connection, "Q", &["a", "b"]);
    rig.qmgr.mqsc("ALTER QL(Q) TRIGGER");
    assert_eq!(rig.qmgr.depth("INIT"), 1);
}

#[test]
fn t2_t20_uncommitted_puts_count_and_their_trigger_counts_towards_maxumsgs() {
    let rig = Rig::new("");
    rig.after("ALTER QMGR MAXUMSGS(2)");
    let put = || rig.connection.put1("Q", "", &mut text(""), PutOptions::SYNCPOINT);
    put().unwrap();
    assert_eq!(reason(put()), 2024);
    put_all(&rig.qmgr.connect(), "Q", &["not the first"]);
    assert_eq!(rig.triggers(), 0);
}

#[test]
fn trigrearm_arms_a_depth_trigger_again_at_a_close_and_after_a_crash() {
    let mut rig = Rig::new("TRIGTYPE(DEPTH) TRIGDPTH(2) TRIGREARM(YES)");
    for _ in 0..2 {
        assert_eq!([0; 4].map(|priority| rig.put(priority)), [0, 1, 0, 0]);
        assert_eq!((drain(&rig.connection.open("Q", INPUT).unwrap()).len(), rig.triggers()), (4, 0));
    }
    assert_eq!([0; 2].map(|priority| rig.put(priority)), [0, 1]);
    rig.qmgr.kill();
    rig.qmgr.start();
    rig.connection = rig.qmgr.connect();
    rig.monitor = rig.connection.open("INIT", INPUT).ok();
    assert_eq!(rig.triggers(), 1);

    rig.after("ALTER QL(Q) NOTRIGGER");
    drop(rig.connection.open("Q", INPUT));
    assert_eq!(rig.put(0), 0, "an operator's NOTRIGGER stays");
}

#[test]
fn trigage_triggers_a_batch_that_stays_short() {
    let rig = Rig::new("TRIGTYPE(DEPTH) TRIGDPTH(100) TRIGREARM(YES) TRIGMPRI(1) TRIGAGE(999999999)");
    let monitor = rig.monitor.as_ref().unwrap();
    assert_eq!(rig.put(1), 0);
    rig.qmgr.mqsc("ALTER QL(Q) TRIGAGE(20)");
    monitor.get(waiting()).unwrap();
    assert_eq!(drain(&rig.connection.open("Q", INPUT).unwrap()).len(), 1);

    put1(&rig.connection, "Q", text("does not count").priority(0)).unwrap();
    rig.connection.put1("Q", "", &mut text("").priority(1), PutOptions::SYNCPOINT).unwrap();
    assert_eq!(reason(monitor.get(now().wait(Duration::from_millis(100)))), 2033);
    rig.connection.commit().unwrap();
    monitor.get(waiting()).unwrap();
}

#[test]
fn explain_names_the_one_condition_that_fails() {
    let mut rig = Rig::new("");
    assert_eq!(unmet(&rig.qmgr), [""; 0]);
    for (broken, mended, cause) in [
        ("QL(Q) NOTRIGGER", "QL(Q) TRIGGER", "Q has NOTRIGGER"),
        ("QL(Q) TRIGTYPE(NONE)", "QL(Q) TRIGTYPE(FIRST)", "TRIGTYPE(NONE)"),
        ("QL(Q) GET(DISABLED)", "QL(Q) GET(ENABLED)", "It has GET(DISABLED)"),
        ("QL(Q) PROCESS(NO)", "QL(Q) PROCESS(P)", "PROCESS(NO) is not defined"),
        ("QL(Q) INITQ(NO)", "QL(Q) INITQ(INIT)", "INITQ(NO) is not defined"),
        ("QL(INIT) PUT(DISABLED)", "QL(INIT) PUT(ENABLED)", "INIT has PUT(DISABLED)"),
        ("QL(Q) TRIGTYPE(DEPTH) TRIGDPTH(5)", "QL(Q) TRIGTYPE(FIRST)", "short of TRIGDPTH(5)"),
        ("QL(Q) MSGDLVSQ(FIFO) TRIGMPRI(1)", "QL(Q) MSGDLVSQ(PRIORITY) TRIGMPRI(0)", "MSGDLVSQ(FIFO)"),
    ] {
        rig.after(&format!("ALTER {broken}"));
        assert_only_unmet(&rig.qmgr, cause);
        assert_eq!(rig.put(0), 0, "{broken}");
        rig.after(&format!("CLEAR QL(Q); ALTER {mended}"));
    }
    let reader = rig.connection.open("Q", INPUT);
    assert_only_unmet(&rig.qmgr, "IPPROCS(1)");
    drop(reader);
    rig.monitor = None;
    put_all(&rig.connection, "Q", &["waiting"]);
    assert_only_unmet(&rig.qmgr, "No monitor has INIT open");
    rig.monitor = rig.connection.open("INIT", INPUT).ok();
    assert_eq!((rig.triggers(), rig.put(0)), (1, 0));
    assert_only_unmet(&rig.qmgr, "FIRST triggers for the first alone");
    assert_contains(rig.qmgr.site.run(&["weir", "explain", "trigger", "QM", "NO"]).err, "no queue \"NO\"");
}

fn unmet(qmgr: &Qmgr) -> Vec<String> {
    let output = explain(qmgr);
    let unmet: Vec<_> = output.out.lines().filter(|line| line.starts_with("NO ")).map(String::from).collect();
    assert_eq!(output.code, if unmet.is_empty() { 0 } else { 10 });
    unmet
}

#[track_caller]
fn assert_only_unmet(qmgr: &Qmgr, cause: &str) {
    let unmet = unmet(qmgr);
    assert!(unmet.len() == 1 && unmet[0].contains(cause), "{cause:?} is not all of {unmet:#?}");
}
