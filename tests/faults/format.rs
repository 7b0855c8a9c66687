//! `format-1` is a store as the first format has it, with every kind of record. Every release must open it whole,
//! so it is never made again: a later format gets a sample of its own.

use std::fs;

use weir_client::*;

use super::*;
use crate::project::root;

const LIFETIME_TENTHS: i32 = 999_999_999;

/// For a table, for a blob file, with properties, and in a group.
fn messages() -> [Message; 4] {
    let grouped = |md: &mut Descriptor| {
        (md.flags, md.group_id) = (MessageFlags::LAST_MSG_IN_GROUP.bits(), Id::from_bytes(b"group").unwrap());
    };
    [
        text("small").priority(9).correlation_id(Id::from_bytes(b"correlation").unwrap()),
        text(&"large ".repeat(1000)).priority(5),
        text("described").priority(4).property("colour", "red").unwrap().property("size", 7).unwrap(),
        text("grouped").priority(3).with(grouped),
    ]
}

/// Any user may resume it, as the sample was made by one and is read by another.
fn durable() -> Subscribe {
    let request = Subscribe::managed("prices/tea").durable("MANAGED");
    Subscribe { options: request.options | SubscribeOptions::ANY_USERID, ..request }
}

/// Leaves A stopped, with records in tables, in a blob file and in its log.
fn fill(site: &Site) -> Qmgr {
    let a = site.qmgr(
        "A",
        "ALTER QMGR DESCR('the sample') STRSTPEV(DISABLED) CHLEV(DISABLED)
         DEF QL(Q) MAXDEPTH(77); DEF QL(KEPT) NPMCLASS(HIGH); DEF QL(MORTAL); DEF QL(ARRIVED); DEF QL(COPIES)
         DEF QR(R) RNAME(Q) RQMNAME(B); DEF QA(ALIAS) TARGET(Q); DEF QM(MODEL) DEFTYPE(PERMDYN)
         DEF PROCESS(P) APPLICID(program); DEF NAMELIST(N) NAMES(ONE, TWO); DEF TOPIC(T) TOPICSTR('prices')
         DEF SERVICE(S) STARTCMD(program); DEF AUTHINFO(I) AUTHTYPE(IDPWOS) FAILDLAY(3)
         DEF CHL(APP) CHLTYPE(SVRCONN); SET CHLAUTH(APP) TYPE(BLOCKUSER) USERLIST('blocked')
         SET AUTHREC PROFILE(Q) OBJTYPE(QUEUE) GROUP('staff') AUTHADD(PUT)
         DEF SUB(COPIER) TOPICSTR('prices/#') DEST(COPIES)",
    );
    let b = site.qmgr("B", "DEF QL(Q) MAXDEPTH(1); DEF QR(R) RNAME(ARRIVED) RQMNAME(A)");
    a.define_channel(&b, b.listen());
    b.define_channel(&a, a.listen());
    let connection = a.connect();
    put_all(&connection, "Q", &["removed"]);
    drain(&connection.open("Q", INPUT).unwrap());
    messages().into_iter().for_each(|message| put1(&connection, "Q", message).unwrap());
    put1(&connection, "KEPT", text("not persistent").persistent(false)).unwrap();
    drop(connection.subscribe(durable()).unwrap());
    connection.publish("prices/tea", &mut text("3.50"), PutOptions::RETAIN).unwrap();
    put_all(&b.connect(), "R", &["from a partner"]);
    b.mqsc("START CHANNEL(B.A)");
    b.wait_for("CHSTATUS(B.A)", "MSGS", "1");
    put_all(&connection, "R", &["confirmed", "in doubt"]);
    a.mqsc("START CHANNEL(A.B)");
    a.wait_for("CHSTATUS(A.B)", "LSTSEQNO", "1");
    a.mqsc("STOP CHANNEL(A.B) MODE(FORCE); ALTER LISTENER(L) TRPTYPE(TCP) CONTROL(MANUAL)");
    b.stop();
    a.stop();
    a.start();
    let connection = a.connect();
    connection.open("Q", INPUT).unwrap().get(in_syncpoint()).unwrap();
    connection.backout().unwrap();
    put1(&connection, "MORTAL", text("").with(|md| md.expiry = LIFETIME_TENTHS)).unwrap();
    put_all(&connection, "COPIES", &[&jiff::Timestamp::now().to_string()]);
    a.stop();
    // With no memory for it, an uncommitted body is staged.
    site.with_variables(&[("WEIR_MEMORY_MIB", "0")]).run(&["weir", "start", "A"]).ok();
    let connection = a.connect();
    connection.put1("Q", "", &mut text("staged"), PutOptions::SYNCPOINT).unwrap();
    a.mqsc("DEF QL(LAST)");
    a.kill();
    a
}

fn assert_is_whole(store: &Path) {
    let a = Qmgr { site: site(), name: "A".into() };
    a.site.run(&["weir", "create", "A"]).ok();
    copy_folder(store, &a.folder().join("store"));
    assert_contains(weir("check", &a).ok(), "and 12 messages");
    a.start();
    let shown = [
        ("QMGR", "DESCR", "the sample"),
        ("QL(Q)", "MAXDEPTH", "77"),
        ("QL(LAST)", "CURDEPTH", "0"),
        ("QR(R)", "RQMNAME", "B"),
        ("QA(ALIAS)", "TARGET", "Q"),
        ("QM(MODEL)", "DEFTYPE", "PERMDYN"),
        ("PROCESS(P)", "APPLICID", "PROGRAM"),
        ("NAMELIST(N)", "NAMCOUNT", "2"),
        ("TOPIC(T)", "TOPICSTR", "prices"),
        ("SERVICE(S)", "STARTCMD", "PROGRAM"),
        ("LISTENER(L)", "CONTROL", "MANUAL"),
        ("AUTHINFO(I)", "FAILDLAY", "3"),
        ("CHLAUTH(APP)", "USERLIST", "blocked"),
        ("AUTHREC PROFILE(Q) GROUP('staff')", "AUTHLIST", "PUT"),
        ("SUB(COPIER)", "DEST", "COPIES"),
        ("CHSTATUS(A.B)", "STATUS", "STOPPED"),
        ("CHSTATUS(A.B) SAVED", "DOUBTSEQ", "2-2"),
        ("CHSTATUS(B.A) SAVED", "LSTSEQNO", "1"),
    ];
    for (subject, keyword, value) in shown {
        assert_eq!(a.shown(subject, keyword).as_deref(), Some(value), "{subject}");
    }
    let connection = a.connect();
    let held = |queue| drain(&connection.open(queue, INPUT).unwrap());
    let queue = connection.open("Q", INPUT).unwrap();
    let got: Vec<_> = queue.messages(now().with_properties()).map(|got| got.unwrap().message).collect();
    let telling = |Message { descriptor: md, body, properties }| {
        (body, properties, md.priority, md.correlation_id, md.group_id)
    };
    assert_eq!(got.iter().map(|message| message.descriptor.backout_count).collect::<Vec<_>>(), [1, 0, 0, 0]);
    assert_eq!(got.into_iter().map(telling).collect::<Vec<_>>(), messages().map(telling));
    assert_eq!([held("KEPT"), held("ARRIVED")], [["not persistent"], ["from a partner"]]);
    for request in [durable(), Subscribe::managed("prices/#")] {
        assert_eq!(drain(connection.subscribe(request).unwrap().queue().unwrap()), ["3.50"]);
    }
    let [copy, made] = &held("COPIES")[..] else { panic!("COPIES has changed") };
    assert!(copy.ends_with("3.50"));
    let age = jiff::Timestamp::now().duration_since(made.parse().unwrap()).as_secs();
    let left = take_all(&connection.open("MORTAL", INPUT).unwrap())
        .pop()
        .map_or(0, |got| got.message.descriptor.expiry);
    assert!((i64::from(LIFETIME_TENTHS) / 10 - age).max(0).abs_diff(i64::from(left) / 10) < 600);
    a.mqsc("RESOLVE CHANNEL(A.B) ACTION(BACKOUT); ALTER QL(B) GET(ENABLED)");
    assert!(held("B").pop().unwrap().ends_with("in doubt"));
}

#[test]
fn a_store_of_the_first_format_opens_whole() {
    assert_is_whole(&root().join("tests/faults/format-1"));
}

/// With WEIR_TEST_SAMPLE, it also leaves the store in that folder.
#[test]
fn a_sample_of_this_format_opens_whole() {
    let a = fill(&site());
    let store = a.folder().join("store");
    // These are made again, and some name the machine's folders.
    for file in walkdir::WalkDir::new(&store).into_iter().map(Result::unwrap) {
        if ["reserve", "LOCK", "LOG", "OPTIONS"]
            .iter()
            .any(|name| file.file_name().to_string_lossy().starts_with(name))
        {
            fs::remove_file(file.path()).unwrap();
        }
    }
    assert_is_whole(&store);
    if let Some(folder) = std::env::var_os("WEIR_TEST_SAMPLE") {
        assert!(!root().join(&folder).exists(), "a sample is never made again");
        copy_folder(&store, &root().join(folder));
    }
}
