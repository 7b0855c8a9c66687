//! What an operator sees of a channel that is down or in doubt, and does about it.

use weir_harness::Proxy;

use super::*;

#[test]
fn c5_c34_the_defaults_are_ibms_but_for_those_that_lose_messages() {
    let qmgr = site().qmgr(
        "QM",
        "DEF CHL(S) CHLTYPE(SDR) CONNAME(FAR) XMITQ(X); DEF CHL(R) CHLTYPE(RCVR); DEF QL(Q) MAXDEPTH(0)",
    );
    let shown = qmgr.mqsc("DISPLAY CHL(S) ALL; DISPLAY CHL(R) MRRTY MRTMR; DISPLAY QMGR DEADQ");
    "BATCHSZ(50) BATCHINT(0) BATCHLIM(5000) DISCINT(6000) HBINT(300) SHORTRTY(10) SHORTTMR(60) LONGRTY(999999999) \
     LONGTMR(1200) NPMSPEED(FAST) MAXMSGL(4194304) CONVERT(NO) USEDLQ(YES) MRRTY(999999999) MRTMR(1000) \
     DEADQ(SYSTEM.DEAD.LETTER.QUEUE)"
        .split(' ')
        .for_each(|setting| assert_contains(&shown, setting));
    assert_eq!((reason(put1(&qmgr.connect(), "Q", text(""))), qmgr.depth(DLQ)), (2053, 0));
}

#[test]
fn c3_c21_c22_c23_t31_t32_a_channel_that_is_down_inhibits_its_queue_and_keeps_its_count_of_retries() {
    let (a, b) = pair();
    let xmitq = || a.mqsc("DISPLAY QL(B) GET TRIGGER");
    let assert_off = || assert!(xmitq().contains("GET(DISABLED)") && xmitq().contains("NOTRIGGER"));
    let assert_on = || assert!(xmitq().contains("GET(ENABLED)") && !xmitq().contains("NOTRIGGER"));
    // Nothing listens at the first address, which was the test's own a moment ago.
    let (host, _) = b.listener();
    let closed = std::net::TcpListener::bind((host, 0)).unwrap().local_addr().unwrap().port();
    b.mqsc("STOP CHANNEL(A.B)");
    a.mqsc(&format!(
        "ALTER CHL(A.B) CHLTYPE(SDR) SHORTRTY(5) SHORTTMR(9999) CONNAME('{host}({closed}),{}')
         ALTER QL(B) TRIGGER INITQ(SYSTEM.CHANNEL.INITQ); ALTER QMGR SCHINIT(MANUAL)",
        b.address()
    ));
    put_all(&a.connect(), "R", &["1"]);
    a.wait_for(CHANNEL, "STATUS", "RETRYING");
    assert_off();
    a.stop();
    a.start();
    a.wait_for(CHANNEL, "SHORTRTS", "3");
    a.mqsc("STOP CHANNEL(A.B); ALTER QL(B) GET(ENABLED) TRIGGER; START CHINIT");
    a.wait_for("QL(SYSTEM.CHANNEL.INITQ)", "IPPROCS", "1");
    a.wait_for("QL(SYSTEM.CHANNEL.INITQ)", "CURDEPTH", "0");
    assert_eq!(a.shown(CHANNEL, "STATUS").unwrap(), "STOPPED");
    a.mqsc("START CHANNEL(A.B)");
    a.wait_for(CHANNEL, "STATUS", "RETRYING");
    assert_eq!(a.shown(CHANNEL, "SHORTRTS").unwrap(), "4");
    b.mqsc("START CHANNEL(A.B)");
    a.mqsc("START CHANNEL(A.B)");
    assert_eq!(receive(&b, "Q", 1), ["1"]);
    assert_on();
    a.mqsc("STOP CHANNEL(A.B)");
    assert_off();
}

#[test]
fn t30_trigdata_or_a_process_names_the_channel_to_start() {
    for naming in ["TRIGDATA(SECOND)", "PROCESS(P)"] {
        let (a, b) = pair();
        b.mqsc("DEF CHL(SECOND) CHLTYPE(RCVR)");
        a.mqsc(&format!(
            "DEF CHL(SECOND) CHLTYPE(SDR) LIKE(A.B); DEF PROCESS(P) USERDATA(SECOND)
             ALTER QL(B) TRIGGER INITQ(SYSTEM.CHANNEL.INITQ) {naming}"
        ));
        put_all(&a.connect(), "R", &["1"]);
        b.wait_for("CHSTATUS(SECOND)", "MSGS", "1");
    }
}

#[test]
fn c12_c24_c25_each_stop_leaves_the_batches_in_doubt_listed_for_resolve() {
    for (mode, resolution, left) in
        [("FORCE", "LSTSEQNO(3)", 2), ("TERMINATE", "ACTION(COMMIT)", 0), ("FORCE", "ACTION(BACKOUT)", 5)]
    {
        let (a, b) = pair();
        b.mqsc("ALTER QL(Q) PUT(DISABLED)");
        put_all(&a.connect(), "R", &["1", "2", "3", "4", "5"]);
        a.mqsc("ALTER CHL(A.B) CHLTYPE(SDR) BATCHSZ(2); START CHANNEL(A.B)");
        wait_for_error(&a, "the partner is paused");
        assert_contains(a.try_mqsc("RESOLVE CHANNEL(A.B) ACTION(COMMIT)").out, "AMQ9514E");
        a.mqsc(&format!("STOP CHANNEL(A.B) MODE({mode})"));
        a.kill();
        a.start();
        let shown: String =
            a.mqsc(&format!("DISPLAY {CHANNEL} STATUS DOUBTSEQ")).split_whitespace().collect();
        assert!(shown.contains("STATUS(STOPPED)") && shown.contains("DOUBTSEQ(1-2,3-4,5-5)"), "{shown}");
        assert_contains(a.try_mqsc("RESOLVE CHANNEL(A.B) LSTSEQNO(6)").out, "from 0 to 5");
        a.mqsc(&format!("RESOLVE CHANNEL(A.B) {resolution}"));
        assert_eq!((a.depth("B"), a.shown(CHANNEL, "INDOUBT").unwrap()), (left, "NO".into()));
    }
}

#[test]
fn c2_c25_c27_c28_a_receiver_is_adopted_by_its_own_sender_and_no_other() {
    let (a, b) = pair();
    let proxy = Proxy::to(b.listener());
    a.define_channel(&b, proxy.address);
    let c = a.site.qmgr("C", "DEF QL(B) USAGE(XMITQ)");
    c.mqsc(&format!("DEF CHL(A.B) CHLTYPE(SDR) XMITQ(B) CONNAME('{}'); START CHANNEL(A.B)", b.address()));
    a.mqsc("START CHANNEL(A.B)");
    let partners = |name: &str| {
        b.try_mqsc(&format!("DISPLAY {CHANNEL}")).out.matches(&format!("RQMNAME({name})")).count()
    };
    wait_until("both are there", || (partners("A"), partners("C")) == (1, 1));
    proxy.stall();
    a.mqsc("STOP CHANNEL(A.B) MODE(FORCE); START CHANNEL(A.B)");
    put_all(&a.connect(), "R", &["adopted"]);
    assert_eq!((receive(&b, "Q", 1), partners("A"), partners("C")), (vec!["adopted".into()], 1, 1));
    assert_eq!(c.shown(CHANNEL, "LASTERR"), None);
    b.mqsc("STOP CHANNEL(A.B) QMNAME(C)");
    wait_for_error(&c, "the partner has stopped");
    assert_eq!(b.shown(CHANNEL, "STATUS").unwrap(), "RUNNING");
}

#[test]
fn c26_a_ping_echoes_its_data_and_needs_a_channel_that_is_not_running() {
    let (a, b) = pair();
    a.mqsc("PING CHANNEL(A.B) DATALEN(32768); START CHANNEL(A.B)");
    a.wait_for(CHANNEL, "STATUS", "RUNNING");
    assert_contains(a.try_mqsc("PING CHANNEL(A.B)").out, "AMQ9514E");
    assert_contains(b.try_mqsc("PING CHANNEL(A.B)").out, "WEIR0008E");
}

#[test]
fn e3_conversion_compression_and_a_wait_for_the_queue_show_in_status_and_events() {
    let (a, b) = pair();
    b.mqsc("ALTER QMGR CCSID(819); ALTER CHL(A.B) CHLTYPE(RCVR) COMPMSG(ANY)");
    a.mqsc(
        "ALTER QMGR CHLEV(EXCEPTION); ALTER CHL(A.B) CHLTYPE(SDR) CONVERT(YES) COMPMSG(ZLIBFAST) MONCHL(LOW)",
    );
    let connection = a.connect();
    put_all(&connection, "R", &["€", &"é".repeat(9000)]);
    let reader = connection.open("B", INPUT).unwrap();
    a.mqsc("START CHANNEL(A.B)");
    wait_for_error(&a, "2042");
    drop(reader);
    let got = b.connect().open("Q", INPUT).unwrap().get(waiting()).unwrap().message;
    assert_eq!((got.descriptor.ccsid, &got.body[..]), (819, &[0xe9; 9000][..]));
    a.wait_for(CHANNEL, "BATCHES", "1");
    let number =
        |keyword| a.shown(CHANNEL, keyword).unwrap().split(',').next().unwrap().parse::<u32>().unwrap();
    assert!(number("BYTSSENT") < 2000 && number("COMPRATE") > 90 && number("BATCHTIM") >= number("NETTIME"));
    assert_eq!((a.shown(CHANNEL, "COMPMSG").unwrap(), a.depth(DLQ)), ("ZLIBFAST".into(), 1));
    assert_eq!(channel_events(&a), [2296, 2295, 2284]);
}

#[test]
fn explain_names_what_is_in_the_way() {
    let (a, b) = pair();
    let explain = |qmgr: &Qmgr, words: &[&str], code, part: &str| {
        let output = qmgr.site.run(&[&["weir", "explain", words[0], &qmgr.name], &words[1..]].concat());
        assert_contains(&output.out, part);
        assert_eq!(output.code, code, "{}", output.out);
    };
    let channel = ["channel", "A.B"];
    a.mqsc("DEF QA(ALIAS) TARGET(R); DEF QR(FAR) RQMNAME(NOWHERE)");
    explain(&a, &["route", "Q", "--at", "FAR"], 10, "alias of \"NOWHERE\"\nNO  A put fails");
    explain(&a, &["channel", "NONE"], 10, "no message channel");
    b.mqsc("STOP CHANNEL(A.B); ALTER QL(Q) MAXDEPTH(0)");
    explain(&a, &channel, 10, "needs START CHANNEL('A.B')\nNO  A call to the partner fails");
    b.mqsc("START CHANNEL(A.B)");
    explain(&b, &channel, 10, "Its last error was: A at");
    a.mqsc("ALTER QL(B) TRIGGER INITQ(SYSTEM.CHANNEL.INITQ)");
    explain(&a, &channel, 0, "inactive until B triggers it");
    put_all(&a.connect(), "R", &["1"]);
    wait_for_error(&a, "paused");
    explain(&a, &channel, 10, "MAXDEPTH(0)");
    explain(&b, &["route", "Q"], 10, "MAXDEPTH(0)");
    b.mqsc("ALTER QL(Q) MAXDEPTH(1)");
    a.wait_for(CHANNEL, "MSGS", "1");
    explain(&b, &channel, 0, "running with A, and has moved 1");
    let steps = "ok  ALIAS is an alias of R\nok  R is a remote queue, for Q at B\nok  B is the transmission queue\n\
        ok  A message is taken, for Q at B\nok  Channel A.B sends it to";
    explain(&a, &["route", "ALIAS"], 0, steps);
}

#[test]
fn a_channel_runs_over_ipv6() {
    let (a, b) = pair();
    let port = std::net::TcpListener::bind("[::1]:0").unwrap().local_addr().unwrap().port();
    b.mqsc(&format!("DEF LISTENER(SIX) TRPTYPE(TCP) IPADDR('::1') PORT({port}); START LISTENER(SIX)"));
    a.mqsc(&format!(
        "ALTER CHL(A.B) CHLTYPE(SDR) CONNAME('::1({port})') LOCLADDR('::1'); START CHANNEL(A.B)"
    ));
    put_all(&a.connect(), "R", &["six"]);
    assert_eq!(
        (receive(&b, "Q", 1), b.shown(CHANNEL, "CONNAME").unwrap()),
        (vec!["six".into()], "::1".into())
    );
}
