//! Passwords and CHLAUTH.

use std::fs;

use weir_client::{ClientChannel, OpenOptions};

use super::*;

fn owner() -> String {
    weir_security::users::name_of(rustix::process::geteuid().as_raw())
}

#[test]
fn a_new_queue_manager_lets_in_nobody_who_has_not_proved_who_they_are() {
    let qmgr = site().qmgr(
        "QM",
        "DEFINE CHANNEL(APP) CHLTYPE(SVRCONN); DEFINE CHANNEL(FIXED) CHLTYPE(SVRCONN) MCAUSER('app')",
    );
    qmgr.listen();
    qmgr.add_user("app", PASSWORD, &[]);
    qmgr.mqsc("DEFINE CHANNEL(SYSTEM.ADMIN.SVRCONN) CHLTYPE(SVRCONN) MCAUSER('app'); SET AUTHREC OBJTYPE(QMGR) PRINCIPAL('app') AUTHADD(CONNECT)");
    // This client asserts the queue manager's owner, since that is who runs the test.
    let channels = ["APP", "FIXED", "SYSTEM.ADMIN.SVRCONN", "SYSTEM.DEF.SVRCONN", "NO.SUCH"];
    let strangers = channels.map(|channel| qmgr.client(channel));

    let guessers = ["app", "mqm", &owner()].map(|user| qmgr.client("APP").credentials(user, "a wrong guess"));
    let errors: Vec<_> =
        strangers.iter().chain(&guessers).map(|client| client.connect().err().unwrap()).collect();
    assert!(errors.iter().all(|error| *error == errors[0] && error.reason.0 == 2035), "{errors:?}");
    assert_eq!(qmgr.shown("CHSTATUS(*)", "STATUS"), None);

    let log = qmgr.log();
    assert_eq!(log.matches("was refused").count(), errors.len(), "{log}");
    for cause in [
        "has not proved it",
        "the password is wrong for user \"app\"",
        "there is no entry for user \"mqm\"",
        "CHLAUTH('SYSTEM.*')",
    ] {
        assert_contains(&log, cause);
    }
    assert_eq!(outcome(&qmgr, &as_app(&qmgr)).unwrap(), "app");
    assert_eq!(outcome(&qmgr, &qmgr.client("NO.SUCH").credentials("app", PASSWORD)), Err(2540));
    assert_eq!(
        outcome(&qmgr, &qmgr.client("SYSTEM.DEF.SVRCONN").credentials("app", PASSWORD)),
        Err(2035),
        "S1"
    );
}

#[test]
fn s2_to_s10_each_setting_decides_the_user_as_the_rules_say() {
    let qmgr = served("SET AUTHREC OBJTYPE(QMGR) PRINCIPAL('fixed', 'mapped') AUTHADD(CONNECT)");
    qmgr.add_user("boss", PASSWORD, &["mqm"]);
    let (stranger, app, boss) =
        (qmgr.client("APP"), as_app(&qmgr), qmgr.client("APP").credentials("boss", PASSWORD));
    let (wrong, owner) = (qmgr.client("APP").credentials("app", "wrong"), owner());
    let authinfo =
        |settings| format!("ALTER AUTHINFO(SYSTEM.DEFAULT.AUTHINFO.IDPWOS) AUTHTYPE(IDPWOS) {settings}");
    let rule = |rest: &str| format!("SET CHLAUTH({rest} ACTION(REPLACE)");
    // For the stranger, app, boss and the wrong password. A blank is a refusal.
    for (script, expected) in [
        (String::new(), ["", "app", "", ""]),
        ("ALTER CHANNEL(APP) CHLTYPE(SVRCONN) MCAUSER('fixed')".into(), ["", "app", "", ""]),
        (rule("'APP') TYPE(BLOCKUSER) USERLIST('nobody')"), ["", "app", "boss", ""]),
        (authinfo("ADOPTCTX(NO)"), ["", "fixed", "fixed", ""]),
        (authinfo("ADOPTCTX(YES)"), ["", "app", "boss", ""]),
        (rule("'A*') TYPE(ADDRESSMAP) ADDRESS('127.*') USERSRC(CHANNEL)"), ["fixed", "app", "boss", ""]),
        (
            rule("'A*') TYPE(ADDRESSMAP) ADDRESS('127.*') USERSRC(CHANNEL) CHCKCLNT(REQUIRED)"),
            ["", "app", "boss", ""],
        ),
        (rule("'A*') TYPE(USERMAP) CLNTUSER('app') MCAUSER('mapped')"), ["", "mapped", "boss", ""]),
        (
            rule("'APP') TYPE(ADDRESSMAP) ADDRESS('*') USERSRC(NOACCESS) WARN(YES)"),
            ["", "mapped", "boss", ""],
        ),
        (rule("'APP') TYPE(ADDRESSMAP) ADDRESS('*') USERSRC(NOACCESS)"), [""; 4]),
        (rule("'APP') TYPE(ADDRESSMAP) ADDRESS('*') MCAUSER('mqm')"), ["", "mqm", "mqm", ""]),
        (rule("'APP') TYPE(ADDRESSMAP) ADDRESS('*') MCAUSER('mapped')"), ["mapped", "mapped", "mapped", ""]),
        (authinfo("CHCKCLNT(REQUIRED)"), ["", "mapped", "mapped", ""]),
        ("ALTER QMGR CHLAUTH(DISABLED)".into(), ["", "app", "boss", ""]),
        (authinfo("CHCKCLNT(REQDADM)"), ["fixed", "app", "boss", ""]),
        ("ALTER CHANNEL(APP) CHLTYPE(SVRCONN) MCAUSER(' ')".into(), ["", "app", "boss", ""]),
        ("ALTER QMGR CONNAUTH(' ')".into(), [owner.as_str(); 4]),
        ("ALTER QMGR CONNAUTH(SYSTEM.DEFAULT.AUTHINFO.IDPWLDAP)".into(), [""; 4]),
    ] {
        qmgr.mqsc(&script);
        let actual = [&stranger, &app, &boss, &wrong].map(|client| outcome(&qmgr, client));
        assert_eq!(
            actual,
            expected.map(|user| if user.is_empty() { Err(2035) } else { Ok(user.into()) }),
            "after {script}"
        );
        for (user, flags, expected) in
            [(owner.as_str(), &["--no-password"][..], expected[0]), ("app", &[], expected[1])]
        {
            let explained = qmgr.site.run(
                &[&["weir", "explain", "access", "QM", "--channel", "APP", "--user", user], flags].concat(),
            );
            assert_eq!(
                explained.code,
                if expected.is_empty() { 10 } else { 0 },
                "after {script}: {}",
                explained.out
            );
        }
    }
    assert_contains(qmgr.log(), "would be blocked by the rule CHLAUTH('APP')");
}

#[test]
fn s10_a_wrong_password_is_answered_only_after_faildlay() {
    let qmgr = served("ALTER AUTHINFO(SYSTEM.DEFAULT.AUTHINFO.IDPWOS) AUTHTYPE(IDPWOS) FAILDLAY(60)");
    let guesser = qmgr.client("APP").credentials("app", "wrong");
    let guess = std::thread::spawn(move || reason(guesser.connect()));
    wait_until("it is logged", || qmgr.log().contains("the password is wrong"));
    qmgr.stop();
    assert_eq!(guess.join().unwrap(), 2538, "the queue manager ended without having answered");
}

#[test]
fn an_open_door_is_logged_at_every_start() {
    let qmgr =
        served("SET CHLAUTH('APP') TYPE(ADDRESSMAP) ADDRESS('*') MCAUSER('app'); ALTER QMGR CONNAUTH(' ')");
    qmgr.stop();
    qmgr.start();
    assert_contains(qmgr.log(), "With a blank CONNAUTH, a client is believed");
    assert_contains(qmgr.log(), "proves nothing can get in as user \"app\", by the rule CHLAUTH('APP')");
}

#[test]
fn each_refusal_gives_the_mqsc_that_ends_it_and_raises_its_event() {
    let qmgr = served(
        "SET CHLAUTH('*') TYPE(ADDRESSMAP) ADDRESS('*') USERSRC(NOACCESS); ALTER QMGR AUTHOREV(ENABLED) CHLEV(ENABLED)",
    );
    qmgr.add_user("new", PASSWORD, &[]);
    let client = qmgr.client("APP").credentials("new", PASSWORD);
    let mut fixes = 0;
    while let Err(error) = client.connect().and_then(|connection| put1(&connection, "Q", text("at last"))) {
        assert_contains(qmgr.log(), fix_in(&error.cause));
        qmgr.mqsc(fix_in(&error.cause));
        fixes += 1;
        assert!(fixes <= 3, "{error}");
    }
    assert_eq!((fixes, qmgr.depth("Q")), (3, 1));
    assert_eq!(outcome(&qmgr, &qmgr.client("APP").credentials("new", "not hers")), Err(2035));
    let events = events(&qmgr);
    assert_eq!(
        (events.matches("CHANNEL_BLOCKED").count(), events.matches("NOT_AUTHORIZED").count()),
        (1, 3),
        "{events}"
    );

    let explained = qmgr.site.run(&[
        "weir",
        "explain",
        "access",
        "QM",
        "--channel",
        "APP",
        "--user",
        "new",
        "--queue",
        "Q",
    ]);
    assert_contains(&explained.out, "ok  It may put to Q\nNO  It may not get from Q: user \"new\" lacks GET");
    let dump = crate::dumps::dump(&qmgr, &["-a"]);
    let users = fs::read_to_string(qmgr.folder().join("users.json")).unwrap();
    for text in [qmgr.log(), events, dump, users, format!("{client:?}")] {
        assert!(
            !text.contains(PASSWORD) && !text.contains("not hers") && !text.contains("PRIVATE"),
            "{text}"
        );
    }
}

#[test]
fn s6_runcheck_shows_the_rule_that_would_apply() {
    let qmgr = served(
        "SET CHLAUTH('APP') TYPE(ADDRESSMAP) ADDRESS('10.1.*') MCAUSER('near')
         SET CHLAUTH('APP') TYPE(ADDRESSMAP) ADDRESS('10.*') USERSRC(NOACCESS)
         SET CHLAUTH('APP') TYPE(SSLPEERMAP) SSLPEER('O=Acme') MCAUSER('acme')
         SET CHLAUTH('APP') TYPE(QMGRMAP) QMNAME('B*') MCAUSER('partner')",
    );
    for (caller, expected) in [
        ("ADDRESS('10.1.2.3') CLNTUSER('app')", "MCAUSER(near)"),
        ("ADDRESS('10.2.2.3') CLNTUSER('app')", "USERSRC(NOACCESS)"),
        ("ADDRESS('10.2.2.3') CLNTUSER('app') SSLPEER('CN=x,O=ACME')", "MCAUSER(acme)"),
        ("ADDRESS('10.2.2.3') QMNAME(B2)", "MCAUSER(partner)"),
        ("ADDRESS('192.0.2.1') CLNTUSER('app')", "AMQ9783I"),
        ("ADDRESS('192.0.2.1') CLNTUSER('mqm')", "USERLIST(*MQADMIN)"),
        ("CLNTUSER('app')", "needs an IP address"),
    ] {
        assert_contains(
            qmgr.try_mqsc(&format!("DISPLAY CHLAUTH(APP) MATCH(RUNCHECK) {caller}")).out,
            expected,
        );
    }
}

#[test]
fn s4_a_narrow_rule_beats_a_wide_one_however_long_its_pattern() {
    let qmgr = served("");
    for (wide, narrow, caller) in [
        (
            "'A1') TYPE(ADDRESSMAP) ADDRESS('10.0.0.1-50')",
            "'A1') TYPE(ADDRESSMAP) ADDRESS('10.0.0.1')",
            "A1)",
        ),
        ("'A2') TYPE(ADDRESSMAP) ADDRESS('10.0-255.0.1')", "'A2') TYPE(ADDRESSMAP) ADDRESS('10.0.*')", "A2)"),
        (
            "'A3') TYPE(SSLPEERMAP) SSLPEER('O=Example,C=GB')",
            "'A3') TYPE(SSLPEERMAP) SSLPEER('CN=b')",
            "A3) SSLPEER('CN=b,O=Example,C=GB')",
        ),
        ("'*.SVRCONN') TYPE(ADDRESSMAP) ADDRESS('*')", "'B.*') TYPE(ADDRESSMAP) ADDRESS('*')", "B.SVRCONN)"),
    ] {
        qmgr.mqsc(&format!("SET CHLAUTH({wide} USERSRC(CHANNEL); SET CHLAUTH({narrow} USERSRC(NOACCESS)"));
        assert_contains(
            qmgr.mqsc(&format!(
                "DISPLAY CHLAUTH({caller} MATCH(RUNCHECK) ADDRESS('10.0.0.1') CLNTUSER('app')"
            )),
            "NOACCESS",
        );
    }
    for pattern in ["300.1.1.1", "10.9-2.*", "1.2.3.4.5"] {
        assert_contains(
            qmgr.try_mqsc(&format!("SET CHLAUTH('*') TYPE(BLOCKADDR) ADDRLIST('{pattern}')")).out,
            "could never match",
        );
    }
}

#[test]
fn a_suggested_rule_opens_no_more_than_it_must() {
    let qmgr = served(
        "ALTER CHANNEL(APP) CHLTYPE(SVRCONN) MCAUSER('app'); SET CHLAUTH('*') TYPE(ADDRESSMAP) ADDRESS('*') USERSRC(NOACCESS)",
    );
    assert_eq!(outcome(&qmgr, &qmgr.client("APP")), Err(2035));
    qmgr.mqsc(fix_in(&qmgr.log()));
    assert_eq!(outcome(&qmgr, &qmgr.client("APP")), Err(2035));
    assert_contains(
        qmgr.mqsc("SET CHLAUTH(APP) TYPE(ADDRESSMAP) ADDRESS('*') USERSRC(CHANNEL)"),
        "proves nothing can get in",
    );
    qmgr.mqsc("SET CHLAUTH('*') TYPE(BLOCKUSER) USERLIST('app')");
    assert_contains(fix_in(&as_app(&qmgr).connect().err().unwrap().cause), "USERLIST('*MQADMIN')");
}

#[test]
fn a_queue_managers_key_is_no_clients() {
    let qmgr = served("ALTER CHANNEL(APP) CHLTYPE(SVRCONN) MCAUSER('app') SSLCIPH(ANY)");
    qmgr.site
        .run(&["weir", "cert", "import", "@client", qmgr.folder().join("ssl/own.pem").to_str().unwrap()])
        .ok();
    let channel = ClientChannel { cipher: "ANY".into(), ..ClientChannel::new("APP", &qmgr.address()) };
    assert_contains(
        qmgr.connector().channel(channel).connect().err().unwrap().cause,
        "only to run message channels",
    );
}

#[test]
fn a_syntax_error_shows_no_password() {
    let qmgr = site().qmgr("QM", "");
    for command in [
        "DEFINE AUTHINFO(L) AUTHTYPE(IDPWLDAP) ldappwd('SEKRET') NOSUCH",
        "DEFINE CHANNEL(C) CHLTYPE(SDR) PASSWORD('SEKRET, and too long')",
    ] {
        let report = qmgr.site.run(&["weir", "mqsc", "QM", command]);
        assert!(report.code == 10 && !format!("{report:?}").contains("SEKRET"), "{report:?}");
    }
}

#[test]
fn a_host_name_in_a_rule_must_lead_back_to_the_address() {
    let qmgr = served(
        "SET CHLAUTH('APP') TYPE(ADDRESSMAP) ADDRESS('*') USERSRC(NOACCESS)
         SET CHLAUTH('APP') TYPE(ADDRESSMAP) ADDRESS('localhost*') USERSRC(CHANNEL)",
    );
    assert_eq!(outcome(&qmgr, &as_app(&qmgr)).unwrap(), "app");
    assert_contains(
        qmgr.mqsc("DISPLAY CHLAUTH(APP) MATCH(RUNCHECK) ADDRESS('127.0.0.1') CLNTUSER('app')"),
        "USERSRC(CHANNEL)",
    );
    qmgr.mqsc("ALTER QMGR REVDNS(DISABLED)");
    assert_eq!(outcome(&qmgr, &as_app(&qmgr)), Err(2035));
}

#[test]
fn a_local_password_is_checked_and_adopted() {
    let qmgr = served("");
    assert_eq!(outcome(&qmgr, &qmgr.connector().credentials("app", PASSWORD)).unwrap(), "app");
    assert_eq!(outcome(&qmgr, &qmgr.connector().credentials("app", "wrong")), Err(2035));
    qmgr.mqsc("ALTER AUTHINFO(SYSTEM.DEFAULT.AUTHINFO.IDPWOS) AUTHTYPE(IDPWOS) CHCKLOCL(REQUIRED)");
    assert_eq!(reason(qmgr.connector().connect()), 2035);
    qmgr.add_user("boss", PASSWORD, &["mqm"]);
    let script = format!("{PASSWORD}\r\nALTER QMGR CONNAUTH(' ')");
    qmgr.site.run_with(&["runmqsc", "-u", "boss", "QM"], script).ok();
    qmgr.connect();
}

#[test]
fn users_are_changed_and_removed_at_once() {
    let qmgr = served("");
    let (weir, file) =
        (|words: &[&str]| qmgr.site.run(&[&["weir", "user"], words].concat()), qmgr.site.file("password"));
    let queue = as_app(&qmgr).connect().unwrap().open("Q", OpenOptions::OUTPUT).unwrap();
    fs::write(&file, "\u{feff}from Windows\r\n").unwrap();
    weir(&["passwd", "QM", "app", "--password-file", file.to_str().unwrap()]).ok();
    assert_eq!(outcome(&qmgr, &as_app(&qmgr)), Err(2035));
    assert_eq!(outcome(&qmgr, &qmgr.client("APP").credentials("app", "from Windows")).unwrap(), "app");
    assert_contains(weir(&["list", "QM"]).ok(), "app   yes       staff");
    assert_contains(weir(&["add", "QM", "empty"]).err, "a password has 1 to 256 bytes");
    assert_contains(weir(&["add", "QM", "app", "--no-password"]).err, "already a user");
    weir(&["remove", "QM", "app"]).ok();
    wait_until("its connection ends", || {
        queue.put(&mut text("late")).is_err_and(|error| error.reason.0 == 2009)
    });
    assert_contains(qmgr.mqsc("SET AUTHREC OBJTYPE(QMGR) PRINCIPAL('app') AUTHADD(INQ)"), "WEIR0027W");
}

#[test]
fn the_developer_preset_confines_app_and_lets_admin_administer() {
    let site = site();
    let port = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let created = site.run(&["weir", "create", "QM1", "--dev", "--port", &port.to_string()]).ok();
    let password = |user: &str| {
        created.split_once(&format!("password of {user} is ")).unwrap().1.lines().next().unwrap()
    };
    let qmgr = Qmgr { site: site.clone(), name: "QM1".into() };
    qmgr.start();
    assert_eq!(qmgr.address(), format!("127.0.0.1({port})"));
    let client =
        |channel| qmgr.connector().channel(ClientChannel::new(channel, &format!("localhost({port})")));
    let app = client("DEV.APP.SVRCONN").credentials("app", password("app")).connect().unwrap();
    put_all(&app, "DEV.QUEUE.1", &["hello"]);
    assert_eq!(reason(app.open("SYSTEM.DEFAULT.LOCAL.QUEUE", OUTPUT)), 2035);
    assert_eq!(outcome(&qmgr, &client("DEV.APP.SVRCONN")), Err(2035));
    assert_eq!(outcome(&qmgr, &client("DEV.ADMIN.SVRCONN").credentials("app", password("app"))), Err(2035));
    let server = format!("DEV.ADMIN.SVRCONN/TCP/localhost({port})");
    site.run_with(
        &["weir", "mqsc", "QM1", "--server", &server, "--login", "admin", "DEFINE PROCESS(P)"],
        password("admin"),
    )
    .ok();
}
