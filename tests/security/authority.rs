//! Authority over objects, for calls and for commands.

use std::os::unix::process::CommandExt;
use std::{env, fs};

use weir_client::pcf::{self, Data, Pcf, selector};
use weir_client::*;

use super::*;

fn grant(qmgr: &Qmgr, words: &str) -> i32 {
    qmgr.site.run(&[vec!["setmqaut", "-m", "QM"], words.split(' ').collect()].concat()).code
}

fn held(qmgr: &Qmgr, queue: &str) -> String {
    let report = qmgr.site.run(&["dspmqaut", "-m", "QM", "-t", "q", "-n", queue, "-p", "app"]).ok();
    report.lines().skip(1).map(str::trim).collect::<Vec<_>>().join(" ")
}

pub fn mqsc_as_app(qmgr: &Qmgr, script: &str) -> weir_harness::Output {
    let site = qmgr.site.with_variables(&[("MQSERVER", &format!("APP/TCP/{}", qmgr.address()))]);
    site.run_with(&["runmqsc", "-c", "-u", "app", "QM"], format!("{PASSWORD}\n{script}"))
}

#[test]
fn s15_to_s17_the_most_specific_profile_of_each_entity_counts() {
    let names = ["A", "A.B", "A.BC", "A.B.C", "A.X.Z", "AB"];
    let qmgr = served(&names.map(|name| format!("DEFINE QLOCAL({name})\n")).concat());
    for words in [
        "-n A.** -p app +inq",
        "-n A.* -p app +browse",
        "-n A.? -p app +get",
        "-n A.**.C -p app +none",
        "-n **.Z -g staff +put",
    ] {
        assert_eq!(grant(&qmgr, &format!("-t queue {words}")), 0);
    }
    assert_eq!(names.map(|name| held(&qmgr, name)), ["inq", "get", "browse", "", "put inq", ""]);
    assert_eq!(grant(&qmgr, "-t q -n A.B -p app -all +put +alladm -dlt"), 0);
    assert_eq!(held(&qmgr, "A.B"), "put chg dsp clr");
    assert_contains(
        qmgr.mqsc("DISPLAY ENTAUTH PRINCIPAL('app') OBJTYPE(QUEUE) OBJNAME(A.X.Z)"),
        "AUTHLIST(INQ,PUT)",
    );
    assert_eq!(
        qmgr.mqsc("DISPLAY AUTHREC PROFILE(A.X.Z) PRINCIPAL('app') MATCH(MEMBERSHIP)")
            .matches("AMQ8864I")
            .count(),
        2
    );
    assert_eq!(grant(&qmgr, "-t q -n A.B -p app -remove"), 0);
    qmgr.stop();
    assert_eq!(grant(&qmgr, "-t q -n A -p app +put"), 40);
    qmgr.start();
    assert_eq!(held(&qmgr, "A.B"), "get");

    let faults = [
        "-t q -n NO -p app +put",
        "-t q -p app +put",
        "-n A -p app +put",
        "-t x -n A -p app +put",
        "-t q -n A +put",
        "-t q -n A -p app",
    ];
    assert_eq!(faults.map(|words| grant(&qmgr, words)), [133, 146, 147, 148, 149, 150], "X18");
    assert_eq!(
        ["-t q -n A -p app +connect", "-t q -n A** -p app +put", "-t qmgr -n A -p app +inq"]
            .map(|words| grant(&qmgr, words)),
        [151, 36, 145]
    );
}

#[test]
fn s13_and_s14_authority_is_over_the_object_named_and_is_checked_at_the_open() {
    let qmgr = served(
        "DEFINE QLOCAL(SECRET); DEFINE QALIAS(DOOR) TARGET(SECRET); DEFINE QLOCAL(FAR) USAGE(XMITQ)
         DEFINE QREMOTE(AWAY) RNAME(X) RQMNAME(FAR); DEFINE PROCESS(P)
         SET AUTHREC PROFILE(DOOR) OBJTYPE(QUEUE) GROUP('staff') AUTHADD(PUT)
         SET AUTHREC PROFILE(AWAY) OBJTYPE(QUEUE) GROUP('staff') AUTHADD(PUT)",
    );
    let app = as_app(&qmgr).connect().unwrap();
    let door = app.open("DOOR", OUTPUT).unwrap();
    put_all(&app, "AWAY", &["allowed"]);
    assert_eq!(
        reason(app.put1("X", "FAR", &mut text("by the transmission queue"), PutOptions::empty())),
        2035
    );
    assert_eq!(reason(put1(&app, "SECRET", text("direct"))), 2035);
    for options in [
        INPUT,
        OpenOptions::BROWSE,
        OpenOptions::INQUIRE,
        OpenOptions::SET,
        OUTPUT | OpenOptions::SET_IDENTITY_CONTEXT,
    ] {
        assert_eq!(reason(app.open("DOOR", options)), 2035, "{options:?}");
    }
    assert_eq!(reason(app.put1("Q", "", &mut text("forged"), PutOptions::SET_ALL_CONTEXT)), 2035);
    for target in [Target::Qmgr, Target::Process("P".parse().unwrap())] {
        assert_eq!(reason(app.open_target(target, OpenOptions::INQUIRE)), 2035);
    }
    qmgr.mqsc("DELETE AUTHREC PROFILE(DOOR) OBJTYPE(QUEUE) GROUP('staff')");
    door.put(&mut text("through an open handle")).unwrap();
    assert_eq!(reason(app.open("DOOR", OUTPUT)), 2035);

    let asks_for_a_report = text("").with(|descriptor| {
        (descriptor.report, descriptor.reply_to_queue) = (Report::COA.bits(), Text::new("SECRET"))
    });
    put1(&app, "Q", asks_for_a_report).unwrap();
    assert_eq!(["SECRET", "FAR", "SYSTEM.DEAD.LETTER.QUEUE"].map(|queue| qmgr.depth(queue)), [1; 3]);
}

#[test]
fn an_alternate_user_needs_altusr_and_is_never_an_administrator() {
    let qmgr = served(
        "DEFINE QLOCAL(HERS); SET AUTHREC PROFILE(HERS) OBJTYPE(QUEUE) PRINCIPAL('other') AUTHADD(PUT)",
    );
    let app = as_app(&qmgr).connect().unwrap();
    let open_as = |user: &str| {
        let mut target = Target::queue("HERS".parse().unwrap());
        if let Target::Queue { alternate_user, .. } = &mut target {
            *alternate_user = Some(user.into());
        }
        app.open_target(target, OUTPUT)
    };
    assert_eq!(reason(open_as("other")), 2035);
    qmgr.mqsc("SET AUTHREC OBJTYPE(QMGR) PRINCIPAL('app') AUTHADD(ALTUSR)");
    let mut message = text("for her");
    open_as("other").unwrap().put(&mut message).unwrap();
    assert_eq!(message.descriptor.user.to_text(), "other");
    assert_eq!(["app", "mqm"].map(|user| reason(open_as(user))), [2035; 2]);
}

#[test]
fn a_dynamic_queue_is_its_creators() {
    let qmgr = served(
        "DEFINE QMODEL(M.TEMP); DEFINE QMODEL(M.PERM) DEFTYPE(PERMDYN)
         SET AUTHREC PROFILE('M.*') OBJTYPE(QUEUE) PRINCIPAL('app') AUTHADD(PUT)
         SET AUTHREC OBJTYPE(QMGR) PRINCIPAL('other') AUTHADD(CONNECT)",
    );
    qmgr.add_user("other", PASSWORD, &[]);
    let (app, other) = (
        as_app(&qmgr).connect().unwrap(),
        qmgr.client("APP").credentials("other", PASSWORD).connect().unwrap(),
    );
    let made = ["M.TEMP", "M.PERM"].map(|model| app.open(model, OUTPUT).unwrap());
    let names = made.each_ref().map(|queue| queue.name().to_string());
    for name in &names {
        app.open(name, OpenOptions::BROWSE).unwrap();
        assert_eq!(reason(other.open(name, OpenOptions::BROWSE)), 2035);
    }
    qmgr.mqsc(&format!("SET AUTHREC PROFILE({}) OBJTYPE(QUEUE) PRINCIPAL('other') AUTHADD(PUT)", names[1]));
    assert_eq!(reason(other.open(&names[1], OUTPUT).unwrap().close(CloseOptions::DELETE_PURGE)), 2035);
    app.open(&names[1], OUTPUT).unwrap().close(CloseOptions::DELETE).unwrap();
    assert!(!qmgr.mqsc("DISPLAY AUTHREC").contains("AMQ."));
}

#[test]
fn each_command_needs_its_authority() {
    let qmgr = served("DEFINE QLOCAL(OTHER); DEFINE CHANNEL(R) CHLTYPE(RCVR)");
    for command in [
        "DISPLAY QMGR",
        "DISPLAY QLOCAL(Q)",
        "DISPLAY QSTATUS(SYSTEM.DEAD.LETTER.QUEUE)",
        "ALTER QLOCAL(Q) MAXDEPTH(9)",
        "ALTER QLOCAL(Q) STREAMQ(OTHER)",
        "CLEAR QLOCAL(Q)",
        "DEFINE QLOCAL(NEW)",
        "DEFINE QLOCAL(OTHER) REPLACE",
        "STOP CHANNEL(R)",
        "RESET CHANNEL(R)",
        "ALTER CHANNEL(R) CHLTYPE(RCVR) MRRTY(1)",
        "REFRESH SECURITY",
        "DELETE QLOCAL(Q)",
    ] {
        let refused = mqsc_as_app(&qmgr, command).out;
        assert_contains(&refused, "AMQ8135E");
        qmgr.mqsc(fix_in(&refused));
        mqsc_as_app(&qmgr, command).ok();
    }
    let listed = mqsc_as_app(&qmgr, "DISPLAY QLOCAL(*)").ok();
    assert!(listed.contains("QUEUE(NEW)") && listed.matches("AMQ8409I").count() == 2, "{listed}");

    for kind in ["PROCESS", "SERVICE", "CHANNEL", "AUTHINFO"] {
        qmgr.mqsc(&format!("SET AUTHREC PROFILE('**') OBJTYPE({kind}) PRINCIPAL('app') AUTHADD(ALL, CRT)"));
    }
    qmgr.mqsc("DEFINE CHANNEL(BOSS) CHLTYPE(RCVR) MCAUSER('mqm')");
    for command in [
        "DEFINE PROCESS(P) APPLICID('id')",
        "DEFINE SERVICE(S) STARTCMD('id')",
        "ALTER CHANNEL(R) CHLTYPE(RCVR) MCAUSER('mqm')",
        "DEFINE CHANNEL(MINE) CHLTYPE(RCVR) LIKE(BOSS)",
        "ALTER QMGR CHLAUTH(DISABLED)",
        "SET AUTHREC OBJTYPE(QMGR) PRINCIPAL('app') AUTHADD(ALL)",
        "SET CHLAUTH(APP) TYPE(BLOCKUSER) USERLIST('nobody')",
        "ALTER AUTHINFO(SYSTEM.DEFAULT.AUTHINFO.IDPWOS) AUTHTYPE(IDPWOS) CHCKCLNT(NONE)",
    ] {
        assert_contains(mqsc_as_app(&qmgr, command).out, "is for administrators");
    }
}

pub fn escape(command: &str) -> Message {
    let fields =
        vec![(selector::ESCAPE_TYPE, Data::Integer(1)), (selector::ESCAPE_TEXT, Data::Text(command.into()))];
    Pcf::new(pcf::kind::COMMAND, 38, fields).to_message()
}

#[test]
fn a_command_message_has_its_origins_authority_whatever_it_claims() {
    let qmgr = served(
        "DEFINE QLOCAL(SECRET); SET AUTHREC PROFILE(SYSTEM.ADMIN.COMMAND.QUEUE) OBJTYPE(QUEUE) PRINCIPAL('app') AUTHADD(PUT, SETALL)",
    );
    let app = as_app(&qmgr).connect().unwrap();
    for reply_to in ["SECRET", "Q"] {
        let mut forged = escape("DEFINE QLOCAL(EVIL)").with(|descriptor| {
            (descriptor.user, descriptor.reply_to_queue) = (Text::new("mqm"), Text::new(reply_to))
        });
        app.put1("SYSTEM.ADMIN.COMMAND.QUEUE", "", &mut forged, PutOptions::SET_ALL_CONTEXT).unwrap();
    }
    let reply = app.open("Q", INPUT).unwrap().get(waiting()).unwrap();
    assert_eq!(Pcf::decode(&reply.message).unwrap().reason, 2035);
    assert_eq!(
        (
            qmgr.shown("QLOCAL(EVIL)", "CURDEPTH"),
            qmgr.depth("SECRET"),
            qmgr.depth("SYSTEM.DEAD.LETTER.QUEUE")
        ),
        (None, 0, 1)
    );
}

#[test]
fn a_second_local_user_connects_with_a_grant_and_reads_no_file() {
    const NOBODY: u32 = 65534;
    if !rustix::process::geteuid().is_root() {
        return eprintln!("Only root can act as a second user.");
    }
    // The build folder may be closed to other users.
    let lobby = tempfile::Builder::new()
        .permissions(std::os::unix::fs::PermissionsExt::from_mode(0o755))
        .tempdir()
        .unwrap();
    let program = lobby.path().join("weir");
    assert!(
        std::process::Command::new("cp")
            .arg(env!("CARGO_BIN_EXE_weir"))
            .arg(&program)
            .status()
            .unwrap()
            .success()
    );
    let qmgr = Site::new(&program, lobby.path()).qmgr("QM", "DEFINE QLOCAL(Q)");
    let nobody = qmgr.site.adjusted(|mut command| {
        command.uid(NOBODY).gid(NOBODY).current_dir(env::temp_dir());
        command
    });
    let put = || nobody.run(&["weir", "put", "QM", "Q", "hello"]);
    for lack in ["lacks CONNECT", "lacks PUT"] {
        let refused = put().err;
        assert_contains(&refused, lack);
        qmgr.mqsc(fix_in(&refused));
    }
    put().ok();
    assert_contains(qmgr.site.run(&["weir", "get", "QM", "Q", "-v"]).ok(), "Put by \"nobody\"");
    assert_eq!(nobody.run(&["weir", "mqsc", "QM", "DELETE QLOCAL(Q)"]).code, 10);
    assert_contains(
        nobody.run_with(&["weir", "user", "add", "QM", "me", "--group", "mqm"], "password").err,
        "only the user who runs QM",
    );

    qmgr.add_user("nobody", PASSWORD, &["mqm"]);
    assert_contains(put().err, "whose groups need its password");
    nobody.run_with(&["weir", "mqsc", "QM", "--login", "nobody", "DELETE QLOCAL(Q)"], PASSWORD).ok();

    let mut find = std::process::Command::new("find");
    let readable = find
        .arg(qmgr.site.home().path())
        .args(["-type", "f", "-readable"])
        .uid(NOBODY)
        .gid(NOBODY)
        .current_dir("/")
        .output()
        .unwrap()
        .stdout;
    let certificate = qmgr.site.home().authority_file();
    assert_eq!(String::from_utf8(readable).unwrap().trim_end(), certificate.to_str().unwrap());
    assert!(!fs::read_to_string(certificate).unwrap().contains("KEY"));
}
