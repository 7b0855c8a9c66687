//! Messages and reports that cross more than one channel.

use super::*;

#[test]
fn n10_n11_n12_c34_a_report_finds_its_way_back_over_two_hops_and_a_reply_to_alias() {
    let (a, b) = pair();
    let c = a.site.qmgr("C", "DEF QL(Q); DEF QR(FAR) RQMNAME(C); ALTER QMGR DEFXMITQ(B)");
    for (from, to, address) in [(&b, &c, c.listen()), (&c, &b, b.listener()), (&b, &a, a.listen())] {
        from.mqsc(&format!("START CHANNEL({})", from.define_channel(to, address)));
    }
    a.mqsc(
        "ALTER QMGR DEFXMITQ(B); DEF QL(REPORTS); DEF QR(BACK) RNAME(REPORTS) RQMNAME(HOME); DEF QR(HOME) RQMNAME(A)
         START CHANNEL(A.B)",
    );
    b.mqsc("DEF QR(FAR) RQMNAME(FAR) XMITQ(C); DEF QR(HOME) RQMNAME(HOME) XMITQ(A)");
    let mut sent =
        text("far").with(|md| (md.report, md.reply_to_queue) = (Report::COA.bits(), Text::new("BACK")));
    a.connect().put1("Q", "FAR", &mut sent, PutOptions::empty()).unwrap();
    assert_eq!(c.connect().open("Q", INPUT).unwrap().get(waiting()).unwrap().message, sent);
    let report = a.connect().open("REPORTS", INPUT).unwrap().get(waiting()).unwrap().message.descriptor;
    assert_eq!((report.feedback, report.correlation_id), (259, sent.descriptor.message_id));
}

#[test]
fn a_message_that_circles_ends_on_a_dead_letter_queue() {
    let (a, b) = pair();
    b.define_channel(&a, a.listen());
    a.mqsc("ALTER QMGR DEFXMITQ(B); START CHANNEL(A.B)");
    b.mqsc("ALTER QMGR DEFXMITQ(A); START CHANNEL(B.A)");
    for persistent in [true, false] {
        a.connect()
            .put1("Q", "NOWHERE", &mut text("round").persistent(persistent), PutOptions::empty())
            .unwrap();
        let dead = a.connect().open(DLQ, INPUT).unwrap().get(waiting()).unwrap().message;
        let (header, data) = DeadLetterHeader::split(&dead).unwrap();
        assert_eq!((header.reason, &*header.qmgr.to_text(), data), (282, "NOWHERE", &b"round"[..]));
    }
    b.wait_for(CHANNEL, "MSGS", "32");
}

#[test]
fn a_senders_report_has_only_the_authority_of_whoever_put_the_message() {
    let (a, _b) = pair();
    a.listen();
    a.add_user("app", "secret", &[]);
    a.mqsc(
        "DEF CHL(APP) CHLTYPE(SVRCONN); DEF QL(PAYROLL); DEF QL(OWN); ALTER CHL(A.B) CHLTYPE(SDR) MAXMSGL(430)
         SET AUTHREC OBJTYPE(QMGR) PRINCIPAL('app') AUTHADD(CONNECT)
         SET AUTHREC PROFILE(R) OBJTYPE(QUEUE) PRINCIPAL('app') AUTHADD(PUT)
         SET AUTHREC PROFILE(OWN) OBJTYPE(QUEUE) PRINCIPAL('app') AUTHADD(PUT); START CHANNEL(A.B)",
    );
    let connection = a.client("APP").credentials("app", "secret").connect().unwrap();
    for reply_to in ["PAYROLL", "OWN"] {
        let asks = |md: &mut Descriptor| {
            (md.report, md.reply_to_queue) = (Report::EXCEPTION_WITH_FULL_DATA.bits(), Text::new(reply_to));
        };
        put1(&connection, "R", text("a raise").with(asks)).unwrap();
    }
    assert_eq!((receive(&a, "OWN", 1), a.depth("PAYROLL")), (vec!["a raise".into()], 0));
}

#[test]
fn a_forwarded_message_gains_nothing_from_the_next_receivers_user() {
    let (a, b) = pair();
    let c =
        a.site.qmgr("C", "DEF QL(Q); DEF QL(CLOSED); DEF QL(SYSTEM.OWN); DEF QA(SNEAK) TARGET(SYSTEM.OWN)");
    b.define_channel(&c, c.listen());
    c.add_user("hub", "secret", &[]);
    for queue in ["Q", "SNEAK"] {
        c.mqsc(&format!("SET AUTHREC PROFILE({queue}) OBJTYPE(QUEUE) PRINCIPAL('hub') AUTHADD(PUT, SETALL)"));
    }
    c.mqsc("ALTER CHL(B.C) CHLTYPE(RCVR) MCAUSER('hub')");
    a.mqsc("ALTER QMGR DEFXMITQ(B); START CHANNEL(A.B)");
    b.mqsc("START CHANNEL(B.C)");
    let put = |from: &Qmgr, queue, mut message: Message| {
        from.connect().put1(queue, "C", &mut message, PutOptions::empty()).unwrap();
    };
    put(&a, "SNEAK", text("straight"));
    for reply_to in ["SNEAK", "CLOSED"] {
        let report = (Report::COA.bits(), Text::new(reply_to), Text::new("C"));
        put(&a, "Q", text("reported").with(|md| (md.report, md.reply_to_queue, md.reply_to_qmgr) = report));
    }
    assert_eq!((receive(&c, "Q", 2).len(), c.depth(DLQ), c.depth("CLOSED")), (2, 3, 0));
    put(&b, "SNEAK", text("its own"));
    assert_eq!(receive(&c, "SYSTEM.OWN", 1), ["its own"]);
}
