//! Live status, services, runmqlsr, and the rest of an administrator's day.

use std::fs;
use std::io::{Read, Write};
use std::net::TcpStream;

use weir_harness::wait_until;

use crate::*;

#[test]
fn queue_status_has_true_figures() {
    let (qmgr, connection) = connected("DEF QL(Q)");
    let queue = connection.open("Q", ANY_USE).unwrap();
    put_all(&connection, "Q", &["a", "b", "c"]);
    queue.get(in_syncpoint()).unwrap();
    let shown = |keywords: [&str; 4]| keywords.map(|keyword| qmgr.shown("QSTATUS(Q)", keyword).unwrap());
    assert_eq!(shown(["CURDEPTH", "UNCOM", "IPPROCS", "OPPROCS"]), ["2", "1", "1", "1"]);
    assert_eq!(shown(["MONQ", "MSGAGE", "LPUTDATE", "QTIME"]), ["OFF", "", "", ","]);
    qmgr.mqsc("ALTER QMGR MONQ(LOW)");
    qmgr.wait_for("QSTATUS(Q)", "MSGAGE", "1");
    let [level, date, time, queue_time] = shown(["MONQ", "LGETDATE", "LPUTTIME", "QTIME"]);
    assert_eq!((level.as_str(), date.len(), time.len()), ("LOW", 10, 8));
    assert!(queue_time.split(", ").all(|micros| micros.parse::<u64>().unwrap() > 0));
    let handle = ["PID", "INPUT", "BROWSE", "SET"]
        .map(|keyword| qmgr.shown("QSTATUS(Q) TYPE(HANDLE)", keyword).unwrap());
    assert_eq!(handle, [&std::process::id().to_string(), "SHARED", "YES", "NO"]);
}

#[test]
fn stop_conn_backs_out_one_application() {
    let (qmgr, connection) = connected("DEF QL(Q)");
    put_all(&connection, "Q", &["held"]);
    let queue = connection.open("Q", INPUT).unwrap();
    queue.get(in_syncpoint()).unwrap();
    let id = qmgr.shown("CONN(*) WHERE(UOWSTATE EQ ACTIVE)", "CONN").unwrap();
    assert_eq!(qmgr.shown(&format!("CONN({id}) TYPE(HANDLE)"), "OBJNAME").unwrap(), "Q");
    let holders = qmgr.mqsc("DISPLAY CONN(*) TYPE(*) WHERE(OBJNAME EQ Q) ALL");
    assert_eq!(
        [&format!("PID({})", std::process::id()), "OBJNAME("].map(|part| holders.matches(part).count()),
        [1, 1]
    );
    qmgr.site.run(&["amqsstop", "-m", "QM", "-p", &std::process::id().to_string()]).ok();
    assert_eq!(body(&qmgr.connect().open("Q", INPUT).unwrap().get(waiting()).unwrap()), "held");
    assert_eq!(reason(connection.commit()), 2009);
    assert_eq!(qmgr.try_mqsc(&format!("STOP CONN({id})")).code, 10);
}

#[test]
fn a_stream_queue_gets_a_copy() {
    let (qmgr, connection) = connected("DEF QL(Q) STREAMQ(COPY); DEF QL(COPY) MAXDEPTH(1)");
    put_all(&connection, "Q", &["copied", "not copied"]);
    qmgr.mqsc("ALTER QL(Q) STRMQOS(MUSTDUP)");
    assert_eq!(reason(put1(&connection, "Q", text("refused"))), 2053);
    let [original, copy] =
        ["Q", "COPY"].map(|queue| connection.open(queue, INPUT).unwrap().get(now()).unwrap().message);
    assert_eq!((copy, qmgr.depth("Q")), (original, 1));
}

#[test]
fn a_service_runs_with_its_inserts_and_follows_the_queue_manager() {
    let qmgr = site().qmgr(
        "QM",
        r#"DEF SERVICE(S) SERVTYPE(SERVER) CONTROL(QMGR) STARTCMD('/bin/sh') STDOUT('+MQ_Q_MGR_DATA_PATH+s.out') +
           STARTARG('-c ''echo "$0 $1 $SITE"; exec sleep 60'' +QMNAME+ "+SITE+ x"') STOPCMD('/bin/sh') STOPARG('-c "kill +MQ_SERVER_PID+"')
           DEF SERVICE(BROKEN) STARTCMD('/missing')"#,
    );
    fs::write(qmgr.folder().join("service.env"), "SITE=north\r\n").unwrap();
    let has_started = |times| {
        wait_until("the service has run", || {
            fs::read_to_string(qmgr.folder().join("s.out")).unwrap() == "QM north x north\n".repeat(times)
        })
    };
    let process = || Path::new("/proc").join(qmgr.shown("SVSTATUS(S)", "PID").unwrap());
    qmgr.mqsc("START SERVICE(S)");
    has_started(1);
    let first = process();
    for refused in ["START SERVICE(S)", "DELETE SERVICE(S)", "START SERVICE(BROKEN)", "STOP SERVICE(BROKEN)"]
    {
        assert_eq!(qmgr.try_mqsc(refused).code, 10, "{refused}");
    }
    assert!(first.exists());
    qmgr.stop();
    assert!(!first.exists());
    qmgr.start();
    has_started(2);
    let orphan = process();
    qmgr.kill();
    qmgr.start();
    has_started(3);
    assert_eq!(fs::read(orphan.join("cmdline")).unwrap_or_default(), b"");
    qmgr.mqsc("STOP SERVICE(S); STOP SERVICE(S) IGNSTATE(YES); DELETE SERVICE(S)");
}

#[test]
fn runmqlsr_keeps_its_port_open_across_restarts_until_it_ends() {
    let qmgr = site().qmgr("QM", "");
    let (address, port) = qmgr.listen();
    qmgr.mqsc("STOP LISTENER(L); DELETE LISTENER(L)");
    let is_open = || TcpStream::connect((address, port)).is_ok();
    let mut listener = qmgr
        .site
        .command(&["runmqlsr", "-t", "tcp", "-m", "QM", "-i", &address.to_string(), "-p", &port.to_string()])
        .spawn()
        .unwrap();
    wait_until("the port is open", is_open);
    qmgr.stop();
    qmgr.start();
    assert!(is_open());
    qmgr.site.run(&["endmqlsr", "-m", "QM"]).ok();
    listener.wait().unwrap();
    wait_until("the port is closed", || !is_open());
}

#[test]
fn crtmqm_can_name_scripts_to_run_at_every_start() {
    let site = site();
    fs::create_dir(site.file("config")).unwrap();
    fs::write(site.file("config/10.mqsc"), "DEF QL(A) REPLACE\nNONSENSE\n").unwrap();
    fs::write(site.file("config/20.mqsc"), "ALTER QL(A) MAXDEPTH(1)").unwrap();
    site.run(&["crtmqm", "-ic", site.file("config").to_str().unwrap(), "QM"]).ok();
    let qmgr = Qmgr { site, name: "QM".into() };
    for _ in 0..2 {
        qmgr.start();
        assert_eq!(qmgr.shown("QL(A)", "MAXDEPTH").unwrap(), "1");
        qmgr.mqsc("DELETE QL(A); ALTER QL(SYSTEM.DEFAULT.LOCAL.QUEUE) DEFPRTY(4)");
        qmgr.stop();
    }
    assert_contains(qmgr.log(), "AMQ8940E");
    qmgr.site.run(&["strmqm", "-c", "QM"]).ok();
    qmgr.start();
    assert_eq!(qmgr.shown("QL(A)", "DEFPRTY").unwrap(), "0");
    assert_eq!(qmgr.site.run(&["dspmqver", "-b", "-f", "2"]).ok(), "9.4.0.0\n");
}

#[test]
fn a_setting_with_no_effect_warns() {
    let qmgr = site().qmgr("QM", "");
    assert_contains(
        qmgr.mqsc("DEF QL(Q) CLUSTER(C)"),
        "WEIR0001W: A setting is stored, but has no effect. CLUSTER: Weir has no clusters.",
    );
    assert!(!qmgr.mqsc("ALTER QL(Q) CLUSTER(' ') MAXDEPTH(1)").contains("WEIR"));
}

#[test]
fn at_a_terminal_there_are_tables_completion_and_history() {
    use rustix::pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt};
    let qmgr = site().qmgr("QM", "DEF QL(ORDERS.NORTH)");
    let converse = |typed: &str| {
        let master = openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC).unwrap();
        grantpt(&master).and_then(|()| unlockpt(&master)).unwrap();
        let path = ptsname(&master, Vec::new()).unwrap().into_string().unwrap();
        let terminal = || fs::File::options().read(true).write(true).open(&path).unwrap();
        let mut shell = qmgr
            .site
            .command(&["weir", "mqsc", "QM"])
            .env("TERM", "xterm")
            .stdin(terminal())
            .stdout(terminal())
            .spawn()
            .unwrap();
        let (mut master, mut screen) = (fs::File::from(master), String::new());
        let mut type_after = |awaited: &str, keys: &str| {
            let mut chunk = [0; 4096];
            while !screen.split_once(awaited).is_some_and(|(_, rest)| rest.contains("QM> ")) {
                let length = master.read(&mut chunk).unwrap();
                screen += &String::from_utf8_lossy(&chunk[..length]);
            }
            master.write_all(keys.as_bytes()).unwrap();
        };
        type_after("", typed);
        type_after("QUEUE ", "end\r");
        assert!(shell.wait().unwrap().success());
        screen
    };
    let table = "QUEUE         TYPE    MAXDEPTH\r\nORDERS.NORTH  QLOCAL  5000\r\n";
    assert_contains(converse("displ\t qloc\t(ord\t) maxd\t\r"), table);
    assert_contains(converse("\x1b[A\x1b[A\r"), table);
}

#[test]
fn the_forms_that_monitoring_scripts_use_are_accepted() {
    let (qmgr, connection) =
        connected("DEF QL(Q); ALTER QMGR SCHINIT(MANUAL); DEF CHL(C) CHLTYPE(RCVR); STOP CHL(C)");
    let _writer = connection.open("Q", OUTPUT).unwrap();
    qmgr.mqsc(
        "DIS QS(Q) CURFSIZE WHERE(UNCOM NE YES); DIS QS(Q) TYPE(HANDLE) OPENTYPE(OUTPUT) TID; DIS QMSTATUS TYPE(QMGR) LOG INSTNAME
         DIS CHS(*) MCASTAT RVERSION WHERE(SUBSTATE NE SEND); DIS CONN(*) EXTCONN WHERE(APPLTYPE NE SYSTEM)
         DIS LISTENER(*) TRPTYPE(ALL); DIS TOPIC(*) TYPE(ALL); DIS SUB(*) SUBTYPE(USER) DURABLE(ALL) SUMMARY
         DEF LISTENER(W) TRPTYPE(NETBIOS) LOCLNAME(' ') ADAPTER(0) COMMANDS(0) NTBNAMES(0) SESSIONS(0)",
    );
    assert!(!qmgr.try_mqsc("DIS QS(Q) TYPE(HANDLE) OPENTYPE(INPUT) PID").out.contains("PID("));
    qmgr.kill();
    qmgr.start();
    assert_eq!(qmgr.shown("QMSTATUS", "CHINIT").unwrap(), "STOPPED");
    qmgr.mqsc("START CHINIT");
    qmgr.wait_for("QMSTATUS", "CHINIT", "RUNNING");
}

#[test]
fn a_command_that_is_still_waiting_does_not_spoil_a_stop() {
    let qmgr = site().qmgr("QM", "DEF SERVICE(S) SERVTYPE(SERVER) STARTCMD('sleep') STARTARG(8) STOPCMD('touch') STOPARG('asked'); START SERVICE(S)");
    std::thread::scope(|scope| {
        scope.spawn(|| qmgr.try_mqsc("STOP SERVICE(S)"));
        wait_until("the command waits", || qmgr.folder().join("asked").exists());
        qmgr.stop();
    });
    assert_contains(qmgr.site.run(&["dspmq"]).ok(), "Ended immediately");
}

#[test]
fn a_suspension_from_a_cluster_is_shown_and_outlasts_a_restart() {
    let (qmgr, _) = connected(
        "DEFINE NAMELIST(BOTH) NAMES(NORTH, SOUTH); ALTER QMGR REPOS(NORTH)
         DEFINE CHANNEL(TO.QM) CHLTYPE(CLUSRCVR) CLUSNL(BOTH) CONNAME('127.0.0.1(1)')",
    );
    let shown = |keyword| {
        ["NORTH", "SOUTH"].map(|it| qmgr.shown(&format!("CLUSQMGR(*) CLUSTER({it})"), keyword).unwrap())
    };
    assert_eq!([shown("QMTYPE"), shown("SUSPEND")], [["REPOS", "NORMAL"], ["NO", "NO"]]);
    assert_contains(qmgr.mqsc("SUSPEND QMGR CLUSNL(BOTH) MODE(QUIESCE)"), "AMQ8557I");
    assert_contains(qmgr.mqsc("RESUME QMGR CLUSTER(NORTH)"), "AMQ8556I");
    qmgr.kill();
    qmgr.start();
    assert_eq!(shown("SUSPEND"), ["NO", "YES"]);
    qmgr.mqsc(&qmgr.site.run(&["dmpmqcfg", "-m", "QM", "-a"]).ok());
    for (faulty, cause) in
        [("", "needs CLUSTER"), ("CLUSTER(A) CLUSNL(BOTH)", "not both"), ("CLUSNL(NONE)", "no namelist")]
    {
        assert_contains(qmgr.try_mqsc(&format!("SUSPEND QMGR {faulty}")).out, cause);
    }
}
