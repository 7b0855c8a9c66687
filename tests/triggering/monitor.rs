//! The monitor as a program of its own.

use std::process::{Child, Stdio};

use super::*;

fn start_monitor(qmgr: &Qmgr) -> Child {
    start(qmgr, &["runmqtrm", "-m", "QM", "-q", "INIT"])
}

fn start(qmgr: &Qmgr, words: &[&str]) -> Child {
    let mut command = qmgr.site.command(words);
    command.env("WEIR", env!("CARGO_BIN_EXE_weir")).current_dir(qmgr.site.file(""));
    let monitor = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    qmgr.wait_for("QLOCAL(INIT)", "IPPROCS", "1");
    monitor
}

#[test]
fn t24_t25_t27_x12_the_monitor_passes_the_mqtmc2_as_one_argument_of_plain_data() {
    let (qmgr, connection) = connected(
        r#"DEF QL(INIT); DEF PROCESS(P) APPLICID('printf "[%s]"') ENVRDATA('one two >out && mv out done') USERDATA('u')
           DEF QL(Q) TRIGGER INITQ(INIT) PROCESS(P) TRIGDATA('''";$(touch hacked)`touch hacked`')"#,
    );
    let monitor = start_monitor(&qmgr);
    put_all(&connection, "Q", &[""]);
    weir_harness::wait_until("the program has run", || qmgr.site.file("done").exists());
    let fields = ["Q", "P", HOSTILE, "printf \"[%s]\"", "one two >out && mv out done", "u", "QM"];
    let [queue, process, data, program, environment, user, name] = fields;
    let tmc2 = format!(
        "TMC    2{queue:48}{process:48}{data:64}    {program:256}{environment:128}{user:128}{name:48}"
    );
    assert_eq!(tmc2.len(), 732);
    assert_eq!(read(&qmgr, "done"), format!("[{tmc2}][one][two]"));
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
fn t28_t29_x12_the_monitor_dead_letters_what_it_cannot_act_on() {
    let (qmgr, connection) = connected(
        "DEF QL(INIT); DEF PROCESS(P) APPLICID('false'); DEF QL(Q) TRIGGER TRIGTYPE(EVERY) INITQ(INIT) PROCESS(P)",
    );
    let monitor = start_monitor(&qmgr);
    put_all(&connection, "Q", &["stays"]);
    assert_eq!(next_dead_letter(&connection), 265);
    put_all(&connection, "INIT", &["not an MQTM"]);
    assert_eq!(next_dead_letter(&connection), 266);
    put1(&connection, "INIT", forged("P", "touch hacked; true")).unwrap();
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

#[test]
fn t26_runmqtrm_waits_for_each_command_unless_it_ends_in_an_ampersand() {
    let (qmgr, connection) = connected(
        "DEF QL(INIT); DEF QL(GATE); DEF QL(Q) TRIGGER TRIGTYPE(EVERY) INITQ(INIT) PROCESS(P)
         DEF PROCESS(P) APPLICID('held() { \"$WEIR\" get QM GATE -n 1 -w 30; }; held')",
    );
    let monitor = start_monitor(&qmgr);
    put_all(&connection, "Q", &["a", "b"]);
    qmgr.wait_for("QLOCAL(GATE)", "IPPROCS", "1");
    assert_eq!(qmgr.depth("INIT"), 1);
    wait_until("it is shown", || explain(&qmgr).out.contains("Process P is running"));
    put_all(&connection, "GATE", &["its own output", "again"]);
    wait_until("both have ended", || explain(&qmgr).out.matches("exit status: 0").count() == 2);

    qmgr.mqsc("ALTER PROCESS(P) ENVRDATA('&')");
    put_all(&connection, "Q", &["c", "d"]);
    qmgr.wait_for("QLOCAL(GATE)", "IPPROCS", "2");
    qmgr.stop();
    assert_contains(
        String::from_utf8_lossy(&monitor.wait_with_output().unwrap().stdout),
        "\nits own output\n",
    );
}

#[test]
fn one_monitor_serves_a_namelist_side_by_side() {
    let (qmgr, connection) = connected(
        "DEF QL(INIT); DEF QL(OTHER.INIT); DEF NAMELIST(ALL) NAMES(MISSING, OTHER.INIT, INIT); DEF QL(GATE)
         DEF PROCESS(P) APPLICID('echo \"for $WEIR_QUEUE\" >&2; \"$WEIR\" get QM GATE -n 1 -w 30; :')
         DEF QL(Q) TRIGGER INITQ(INIT) PROCESS(P); DEF QL(R) LIKE(Q) INITQ(OTHER.INIT)",
    );
    let monitor = start(&qmgr, &["weir", "trigger-monitor", "QM", "--namelist", "ALL", "--parallel", "2"]);
    ["Q", "R"].into_iter().for_each(|queue| put_all(&connection, queue, &[""]));
    qmgr.wait_for("QLOCAL(GATE)", "IPPROCS", "2");
    qmgr.stop();
    let output = String::from_utf8(monitor.wait_with_output().unwrap().stdout).unwrap();
    for part in ["MISSING is not served", ": for Q\n", ": for R\n", "Process P for R, pid "] {
        assert_contains(&output, part);
    }
}

#[test]
fn get_exec_commits_each_message_that_its_command_takes() {
    let (qmgr, connection) = connected("DEF QL(Q)");
    let get = |command| qmgr.site.run(&["weir", "get", "QM", "Q", "--exec", command]);
    put_all(&connection, "Q", &[HOSTILE, "bad", "last"]);
    let output = get("grep -v bad");
    assert_eq!((output.code, output.out), (1, format!("{HOSTILE}\n")));
    assert_contains(output.err, "exit status: 1, so message");
    assert_eq!(get("echo $WEIR_BACKOUT_COUNT $(cat)").ok(), "1 bad\n0 last\n");

    put_all(&connection, "Q", &[&"more than a pipe holds ".repeat(100_000)]);
    get("true").ok();
    assert_eq!(qmgr.depth("Q"), 0);
}
