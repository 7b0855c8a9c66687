//! Requesters, the servers and senders that answer them, and channels that are defined automatically.

use super::*;

/// R on A leads to Q on B, over a channel that B asks for.
fn requesting() -> (Qmgr, Qmgr) {
    let site = site();
    let a = site.qmgr("A", "DEF QR(R) RNAME(Q) RQMNAME(B); DEF QL(B) USAGE(XMITQ)");
    let b = site.qmgr("B", "DEF QL(Q)");
    a.listen();
    a.mqsc("DEF CHL(A.B) CHLTYPE(SVR) XMITQ(B)");
    b.mqsc(&format!("DEF CHL(A.B) CHLTYPE(RQSTR) CONNAME('{}')", a.address()));
    (a, b)
}

#[test]
fn c1_c2_c25_a_server_answers_on_the_requesters_connection_which_comes_back_by_itself() {
    let (a, b) = requesting();
    a.mqsc("ALTER QL(B) TRIGGER INITQ(SYSTEM.CHANNEL.INITQ); START CHANNEL(A.B)");
    put_all(&a.connect(), "R", &["asked for"]);
    assert_eq!(a.shown(CHANNEL, "STATUS"), None);
    b.mqsc("START CHANNEL(A.B)");
    assert_eq!(receive(&b, "Q", 1), ["asked for"]);
    assert_eq!(reason(a.connect().open("B", INPUT)), 2042);
    let stop_and_start = || {
        a.mqsc("STOP CHANNEL(A.B)");
        wait_for_error(&b, "it is stopped at A");
        a.mqsc("START CHANNEL(A.B)");
    };
    let restart = |end: &Qmgr| {
        end.kill();
        end.start();
    };
    for upset in [&stop_and_start as &dyn Fn(), &|| restart(&a), &|| restart(&b)] {
        upset();
        put_all(&a.connect(), "R", &["again"]);
        assert_eq!(receive(&b, "Q", 1), ["again"]);
    }
    b.mqsc("STOP CHANNEL(A.B)");
    a.mqsc("ALTER CHL(A.B) CHLTYPE(SVR) DISCINT(1)");
    b.mqsc("START CHANNEL(A.B)");
    wait_until("both ends are inactive", || {
        [&a, &b].iter().all(|end| end.shown(CHANNEL, "STATUS").is_none())
    });
}

#[test]
fn c1_c2_a_sender_calls_back_to_its_own_conname_and_a_server_with_one_can_call() {
    let site = site();
    let (b, c) = (site.qmgr("B", "DEF QL(Q)"), site.qmgr("C", "DEF QL(Q)"));
    let a = site.qmgr("A", "DEF QR(R) RNAME(Q) RQMNAME(B)");
    a.listen();
    a.define_channel(&b, b.listen());
    b.mqsc("DELETE CHL(A.B)");
    for requester in [&b, &c] {
        put_all(&a.connect(), "R", &["called back"]);
        requester
            .mqsc(&format!("DEF CHL(A.B) CHLTYPE(RQSTR) CONNAME('{}'); START CHANNEL(A.B)", a.address()));
        assert_eq!((receive(&b, "Q", 1), c.depth("Q")), (vec!["called back".into()], 0));
        a.mqsc("STOP CHANNEL(A.B) STATUS(INACTIVE)");
    }
    a.mqsc(&format!(
        "DELETE CHL(A.B); DEF CHL(A.B) CHLTYPE(SVR) XMITQ(B) CONNAME('{}'); START CHANNEL(A.B)",
        b.address()
    ));
    put_all(&a.connect(), "R", &["from a server"]);
    assert_eq!(receive(&b, "Q", 1), ["from a server"]);
}

#[test]
fn a_server_gives_its_messages_only_to_a_peer_that_it_names() {
    let (a, b) = requesting();
    let c = a.site.qmgr("C", &format!("DEF QL(Q); DEF CHL(A.B) CHLTYPE(RQSTR) CONNAME('{}')", a.address()));
    c.mqsc("DEF QR(B) RQMNAME(C)");
    let is_refused = |requester: &Qmgr, why: &str| {
        requester.mqsc("START CHANNEL(A.B)");
        wait_for_error(requester, why);
        requester.mqsc("STOP CHANNEL(A.B)");
        assert_eq!((a.depth("B"), requester.depth("Q")), (1, 0));
    };
    let is_served = |requester: &Qmgr| {
        requester.mqsc("START CHANNEL(A.B)");
        assert_eq!(receive(requester, "Q", 1), ["secret"]);
        a.wait_for(CHANNEL, "INDOUBT", "NO");
        requester.mqsc("STOP CHANNEL(A.B)");
        wait_until("the server has ended", || a.shown(CHANNEL, "STATUS").is_none());
        put_all(&a.connect(), "R", &["secret"]);
    };
    put_all(&a.connect(), "R", &["secret"]);
    a.mqsc("SET CHLAUTH('*') TYPE(QMGRMAP) QMNAME(C) USERSRC(CHANNEL)");
    is_refused(&c, "CHLTYPE(SVR) SSLPEER('CN=C')");
    a.mqsc("SET CHLAUTH(A.B) TYPE(QMGRMAP) QMNAME(C) USERSRC(CHANNEL)");
    is_served(&c);
    a.mqsc("SET CHLAUTH(A.B) TYPE(QMGRMAP) QMNAME(C) ACTION(REMOVE); ALTER CHL(A.B) CHLTYPE(SVR) SSLPEER('CN=C')");
    is_served(&c);
    is_refused(&b, "does not match the SSLPEER");
    a.mqsc("SET CHLAUTH(A.B) TYPE(ADDRESSMAP) ADDRESS('*') USERSRC(NOACCESS)");
    is_refused(&c, "it is blocked at A");
}

#[test]
fn c8_e5_a_channel_is_defined_only_for_a_caller_that_is_proved_and_admitted() {
    let (a, b) = pair();
    let is_defined = |name: &str| b.shown(&format!("CHANNEL({name})"), "CHLTYPE").is_some();
    b.mqsc("DELETE CHANNEL(A.B); ALTER CHL(SYSTEM.AUTO.RECEIVER) CHLTYPE(RCVR) BATCHSZ(7)");
    assert_contains(a.try_mqsc("PING CHANNEL(A.B)").out, "has no RCVR channel");
    b.mqsc("ALTER QMGR CHAD(ENABLED) CHADEV(ENABLED) CHADEXIT('guard(check)')");
    assert_contains(a.try_mqsc("PING CHANNEL(A.B)").out, "has no RCVR channel");
    b.mqsc("ALTER QMGR CHADEXIT(' '); SET CHLAUTH('A.*') TYPE(QMGRMAP) QMNAME(A) USERSRC(NOACCESS)");
    a.mqsc("START CHANNEL(A.B)");
    wait_for_error(&a, "it is blocked at B");
    assert!(!is_defined("A.B"));
    b.mqsc("SET CHLAUTH('A.*') TYPE(QMGRMAP) QMNAME(A) ACTION(REMOVE)");
    put_all(&a.connect(), "R", &["first"]);
    assert_eq!(
        (receive(&b, "Q", 1), b.shown("CHL(A.B)", "BATCHSZ").unwrap()),
        (vec!["first".into()], "7".into())
    );
    assert_eq!(channel_events(&b), [2234, 2233]);

    b.add_user("app", "secret", &[]);
    b.mqsc("SET AUTHREC OBJTYPE(QMGR) PRINCIPAL('app') AUTHADD(CONNECT)");
    assert!(b.client("APP").connect().is_err() && !is_defined("APP"));
    assert!(b.client("APP").credentials("app", "secret").connect().is_ok() && is_defined("APP"));
}
