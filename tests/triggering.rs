//! Trigger conditions, and the trigger monitor.

use std::fs;
use std::process::{Child, Stdio};

use weir_client::headers::{DeadLetterHeader, Trigger};
use weir_client::*;

use crate::*;

struct Rig {
    qmgr: Qmgr,
    connection: Connection,
    monitor: Option<Object>,
}

impl Rig {
    /// Q is triggered with `attributes`, and its initiation queue is open.
    fn new(attributes: &str) -> Self {
        let (qmgr, connection) = connected(&format!(
            "DEF QL(INIT) DEFPRTY(3); DEF PROCESS(P) APPLICID('true') USERDATA('u') ENVRDATA('e')
             DEF QL(Q) TRIGGER INITQ(INIT) PROCESS(P) TRIGDATA('t') {attributes}"
        ));
        let monitor = Some(qmgr.connect().open("INIT", INPUT).unwrap());
        Self { qmgr, connection, monitor }
    }

    /// Takes the trigger messages that are available.
    fn triggers(&self) -> usize {
        drain(self.monitor.as_ref().unwrap()).len()
    }

    fn put(&self, priority: i32) -> usize {
        put1(&self.connection, "Q", text("").priority(priority)).unwrap();
        self.triggers()
    }

    fn after(&self, script: &str) -> usize {
        self.qmgr.mqsc(script);
        self.triggers()
    }
}

#[test]
fn first_fires_for_the_first_qualifying_message() {
    let rig = Rig::new("TRIGMPRI(5)");
    assert_eq!([4, 5, 5, 4].map(|priority| rig.put(priority)), [0, 1, 0, 0]);
    rig.after("ALTER QMGR TRIGINT(0)");
    assert_eq!([5, 4].map(|priority| rig.put(priority)), [1, 0]);
    assert_eq!(Rig::new("TRIGMPRI(5) MSGDLVSQ(FIFO)").put(9), 0);
}

#[test]
fn depth_fires_at_its_count_and_switches_itself_off() {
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
fn every_ignores_readers_and_first_fires_again_when_the_last_one_leaves() {
    for (kind, at_puts, at_close) in [("EVERY", 1, 0), ("FIRST", 0, 1)] {
        let rig = Rig::new(&format!("TRIGTYPE({kind})"));
        let readers = [(); 2].map(|()| rig.qmgr.connect().open("Q", INPUT).unwrap());
        assert_eq!([rig.put(0), rig.put(0)], [at_puts; 2]);
        drop(rig.connection.open("Q", OpenOptions::BROWSE));
        assert_eq!(readers.map(|reader| (drop(reader), rig.triggers()).1), [0, at_close]);
    }
}

#[test]
fn a_reader_that_dies_or_backs_out_late_leaves_a_trigger() {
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
fn each_condition_holds_a_trigger_back_and_lets_it_go() {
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
fn a_trigger_waits_for_its_unit_of_work() {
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

fn next_dead_letter(connection: &Connection) -> i32 {
    let dead = connection.open("SYSTEM.DEAD.LETTER.QUEUE", INPUT).unwrap().get(waiting()).unwrap().message;
    DeadLetterHeader::split(&dead).unwrap().0.reason
}

#[test]
fn a_trigger_that_does_not_fit_is_dead_lettered_but_not_in_a_loop() {
    let rig = Rig::new("");
    rig.after("ALTER QL(INIT) MAXDEPTH(0); ALTER QL(SYSTEM.DEAD.LETTER.QUEUE) TRIGGER TRIGTYPE(EVERY) INITQ(INIT) PROCESS(P)");
    rig.put(0);
    assert_eq!(rig.qmgr.depth("SYSTEM.DEAD.LETTER.QUEUE"), 1);
    assert_eq!(next_dead_letter(&rig.connection), 2053);
    assert_contains(rig.qmgr.log(), "Dropped the trigger message for SYSTEM.DEAD.LETTER.QUEUE");
}

fn start_monitor(qmgr: &Qmgr) -> Child {
    let mut command = qmgr.site.command(&["runmqtrm", "-m", "QM", "-q", "INIT"]);
    let monitor =
        command.current_dir(qmgr.site.file("")).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    qmgr.wait_for("QLOCAL(INIT)", "IPPROCS", "1");
    monitor
}

#[test]
fn the_monitor_passes_the_mqtmc2_as_one_argument_of_plain_data() {
    let (qmgr, connection) = connected(
        r#"DEF QL(INIT); DEF PROCESS(P) APPLICID('printf "[%s]"') ENVRDATA('one two >out && mv out done') USERDATA('u')
           DEF QL(Q) TRIGGER INITQ(INIT) PROCESS(P) TRIGDATA('''";$(touch hacked)`touch hacked`')"#,
    );
    let monitor = start_monitor(&qmgr);
    put_all(&connection, "Q", &[""]);
    weir_harness::wait_until("the program has run", || qmgr.site.file("done").exists());
    let fields = [
        "Q",
        "P",
        "'\";$(touch hacked)`touch hacked`",
        "printf \"[%s]\"",
        "one two >out && mv out done",
        "u",
        "QM",
    ];
    let [queue, process, data, program, environment, user, name] = fields;
    let tmc2 = format!(
        "TMC    2{queue:48}{process:48}{data:64}    {program:256}{environment:128}{user:128}{name:48}"
    );
    assert_eq!(tmc2.len(), 732);
    assert_eq!(fs::read_to_string(qmgr.site.file("done")).unwrap(), format!("[{tmc2}][one][two]"));
    assert!(!qmgr.site.file("hacked").exists());
    assert_eq!(qmgr.shown("QLOCAL(SYSTEM.DEAD.LETTER.QUEUE)", "OPPROCS").unwrap(), "1");

    drop(connection);
    qmgr.site.run(&["endmqm", "-w", "QM"]).ok();
    let output = monitor.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(0));
    for line in
        ["Waiting for a trigger message", "printf \"[%s]\" 'TMC    2Q ", "End of application trigger."]
    {
        assert_contains(String::from_utf8_lossy(&output.stdout), line);
    }
}

#[test]
fn the_monitor_dead_letters_what_it_cannot_act_on() {
    let (qmgr, connection) = connected(
        "DEF QL(INIT); DEF PROCESS(P) APPLICID('false'); DEF QL(Q) TRIGGER TRIGTYPE(EVERY) INITQ(INIT) PROCESS(P)",
    );
    let monitor = start_monitor(&qmgr);
    put_all(&connection, "Q", &["stays"]);
    assert_eq!(next_dead_letter(&connection), 265);
    put_all(&connection, "INIT", &["not an MQTM"]);
    assert_eq!(next_dead_letter(&connection), 266);
    let forged = Trigger {
        queue: Text::new("Q"),
        process: Text::new("P"),
        trigger_data: Text::BLANK,
        application_type: 6,
        application: Text::new("touch hacked; true"),
        environment_data: Text::BLANK,
        user_data: Text::BLANK,
    };
    put1(&connection, "INIT", forged.to_message()).unwrap();
    assert_eq!(next_dead_letter(&connection), 266);
    qmgr.mqsc("ALTER PROCESS(P) APPLTYPE(CICS)");
    put_all(&connection, "Q", &["stays too"]);
    assert_eq!(next_dead_letter(&connection), 267);
    assert!(!qmgr.site.file("hacked").exists());
    assert_eq!(qmgr.depth("Q"), 2);

    qmgr.kill();
    assert_eq!(monitor.wait_with_output().unwrap().status.code(), Some(10));
    assert_eq!(qmgr.site.run(&["runmqtrm", "-m", "QM"]).code, 20);
}
