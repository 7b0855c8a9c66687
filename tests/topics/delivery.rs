//! What each subscriber gets, and what happens when one cannot.

use weir_client::headers::DeadLetterHeader;

use super::*;

#[test]
fn u4_attributes_come_from_the_nearest_object_that_has_them() {
    let (qmgr, connection) = connected(
        "DEF TOPIC(A) TOPICSTR('a') DEFPRTY(3) DEFPSIST(NO) CAPEXPRY(9000); DEF TOPIC(B) TOPICSTR('a/x/b') DEFPRTY(7)
         DEF TOPIC(SHUT) TOPICSTR('a/shut') PUB(DISABLED) SUB(DISABLED)",
    );
    let defaults = |topic| {
        let mut message = text("");
        connection.publish(topic, &mut message, PutOptions::empty()).unwrap();
        (message.descriptor.priority, message.descriptor.is_persistent(), message.descriptor.expiry)
    };
    assert_eq!(
        ["other", "a/x", "a/x/b/c"].map(defaults),
        [(0, true, -1), (3, false, 9000), (7, false, 9000)]
    );
    assert_eq!(reason(publish(&connection, "a/shut/x", text(""))), 2051);
    assert_eq!(reason(connection.subscribe(Subscribe::managed("a/shut/#"))), 2503);

    qmgr.mqsc("DELETE TOPIC(SYSTEM.BASE.TOPIC); DELETE TOPIC(B)");
    assert_eq!(["other", "a/x/b/c"].map(defaults), [(0, true, -1), (3, false, 9000)]);
    let shown = ["DURSUB", "PMSGDLV", "NPMSGDLV", "USEDLQ"]
        .map(|keyword| qmgr.shown("TPSTATUS('a')", keyword).unwrap());
    assert_eq!(shown, ["YES", "ALLDUR", "ALLAVAIL", "YES"]);
    connection.subscribe(durable("other", "S")).unwrap();
    qmgr.mqsc("ALTER QMGR PSMODE(DISABLED)");
    assert_eq!(
        (
            reason(publish(&connection, "other", text(""))),
            reason(connection.subscribe(Subscribe::managed("a")))
        ),
        (2531, 2531)
    );
}

#[test]
fn u5_u6_a_publication_reaches_all_who_must_have_it_or_nobody() {
    let (qmgr, connection) = connected("DEF TOPIC(T) TOPICSTR('t') USEDLQ(NO); DEF QL(FULL) MAXDEPTH(0)");
    let (healthy, full) =
        (connection.subscribe(Subscribe::managed("t")).unwrap(), connection.open("FULL", OUTPUT).unwrap());
    let outcomes = || {
        ["ALL", "ALLDUR", "ALLAVAIL"].map(|rule| {
            qmgr.mqsc(&format!("ALTER TOPIC(T) PMSGDLV({rule})"));
            let failure = publish(&connection, "t", text("")).map_or_else(|error| error.reason.0, |_| 0);
            assert_eq!(received(&healthy).len(), usize::from(failure == 0));
            failure
        })
    };
    let _passing = connection.subscribe(to_queue("t", &full, Options::empty())).unwrap();
    assert_eq!(outcomes(), [2502, 0, 0]);
    assert_eq!(qmgr.shown("QMSTATUS", "DISCARDS").unwrap(), "2");
    qmgr.mqsc("DEF SUB(LASTING) TOPICSTR('t') DEST(FULL)");
    assert_eq!(outcomes(), [2502, 2502, 0]);
    qmgr.mqsc("ALTER TOPIC(T) PMSGDLV(ALL)");
    publish(&connection, "t", text("").persistent(false)).unwrap();
    received(&healthy);

    qmgr.mqsc("ALTER TOPIC(T) USEDLQ(YES)");
    publish(&connection, "t", text("news")).unwrap();
    let dead = connection.open("SYSTEM.DEAD.LETTER.QUEUE", INPUT).unwrap().get_many(now(), 9).unwrap();
    let (header, data) = DeadLetterHeader::split(&dead[1].message).unwrap();
    assert_eq!((dead.len(), header.reason, header.queue, data), (2, 2053, Text::new("FULL"), &b"news"[..]));
    let warned =
        |topic| connection.publish(topic, &mut text(""), PutOptions::WARN_IF_NO_SUBS_MATCHED).unwrap();
    assert_eq!(
        [warned("t"), warned("none"), publish(&connection, "none", text("")).unwrap()],
        [None, Some(Reason(2550)), None]
    );
}

#[test]
fn m9_u5_copies_count_against_a_queues_depth_and_the_unit_of_work() {
    let (qmgr, connection) = connected(
        "ALTER QMGR MAXUMSGS(3) DEADQ(' '); DEF QL(Q) MAXDEPTH(5); DEF SUB(A) TOPICSTR('t') DEST(Q); DEF SUB(B) TOPICSTR('t') DEST(Q)",
    );
    let in_unit = || connection.publish("t", &mut text(""), PutOptions::SYNCPOINT);
    in_unit().unwrap();
    assert_eq!(reason(in_unit()), 2024);
    assert!(drain(&qmgr.connect().open("Q", INPUT).unwrap()).is_empty());
    publish(&connection, "t", text("")).unwrap();
    assert_eq!((reason(publish(&connection, "t", text(""))), qmgr.depth("Q")), (2502, 4));
    connection.backout().unwrap();
    assert_eq!(qmgr.depth("Q"), 2);
}

#[test]
fn u7_each_copy_has_its_own_id_and_its_subscriptions_marks() {
    let (qmgr, connection) = connected(
        "DEF QL(Q); DEF SUB(BARE) TOPICSTR('t/#') DEST(Q) DESTCORL(00) PSPROP(NONE) PUBPRTY(2) PUBAPPID('till') SUBUSER('mqm')",
    );
    let subscription =
        connection.subscribe(Subscribe { user_data: "mine".into(), ..Subscribe::managed("t/+") }).unwrap();
    let mut original =
        text("news").priority(6).correlation_id(Id::from_bytes(b"own").unwrap()).property("n", 1).unwrap();
    original.descriptor.reply_to_queue = Text::new("REPLIES");
    connection.publish("t/x", &mut original, PutOptions::SUPPRESS_REPLYTO).unwrap();
    let marked = subscription.get(now()).unwrap().message;
    let bare = connection.open("Q", INPUT).unwrap().get(now().with_properties()).unwrap().message;
    let [own, one, other] = [&original, &marked, &bare].map(|message| message.descriptor);
    assert!(
        own.message_id != one.message_id
            && own.message_id != other.message_id
            && one.message_id != other.message_id
    );
    assert_eq!(
        (one.correlation_id, one.priority, one.reply_to_queue),
        (subscription.settings().correlation_id, 6, Text::BLANK)
    );
    assert_eq!(qmgr.shown("SUB(*) SUBTYPE(API)", "SUBID").unwrap(), one.correlation_id.to_string());
    let shown =
        ["n", "MQTopicString", "MQSubUserData"].map(|name| marked.properties.get(name).unwrap().to_string());
    assert_eq!((shown, marked.body), (["1", "t/x", "mine"].map(String::from), "news".into()));
    assert_eq!((other.correlation_id, other.priority, bare.properties.len()), (own.correlation_id, 2, 1));
    assert_eq!(
        (other.user, other.identity_data, other.put.application_type),
        (Text::new("mqm"), Text::new("till"), 26)
    );
}

#[test]
fn u12_some_things_cannot_be_published() {
    let (_qmgr, connection) = connected("");
    assert_eq!(reason(publish(&connection, "$SYS/MQ/INFO", text(""))), 2598);
    assert_eq!(reason(publish(&connection, "t", text("x").with(|md| md.flags = 1))), 2443);
    assert_eq!(
        reason(connection.publish("t", &mut text("").with(|md| md.flags = 8), PutOptions::RETAIN)),
        2417
    );
    assert_eq!(reason(publish(&connection, "t", Message::new(vec![0; 5 << 20]))), 2031);
}

#[test]
fn an_alias_of_a_topic_publishes_puts_events_and_streams() {
    let (qmgr, connection) = connected(
        "DEF TOPIC(T) TOPICSTR('t'); DEF QA(A) TARGET(T) TARGTYPE(TOPIC) DEFPRTY(5); DEF QA(BAD) TARGET(NONE) TARGTYPE(TOPIC)
         DEF QL(Q) STREAMQ(A); DEF SUB(LOOP) TOPICSTR('t') DEST(Q); DEF SUB(DIRECT) TOPICSTR('u') DEST(A)",
    );
    let subscription = connection.subscribe(Subscribe::managed("t")).unwrap();
    assert_eq!((reason(connection.open("A", INPUT)), reason(connection.open("BAD", OUTPUT))), (2045, 2082));
    put_all(&connection, "Q", &["streamed"]);
    assert_eq!((received(&subscription), qmgr.depth("Q")), (vec!["streamed".into()], 2));
    publish(&connection, "u", text("never published again")).unwrap();
    assert_eq!(qmgr.depth("SYSTEM.DEAD.LETTER.QUEUE"), 1);

    qmgr.mqsc("DELETE SUB(LOOP)");
    connection.open("A", OUTPUT).unwrap().put(&mut text("")).unwrap();
    assert_eq!(subscription.get(now()).unwrap().message.descriptor.priority, 5);
    qmgr.mqsc("DELETE QL(SYSTEM.ADMIN.QMGR.EVENT) PURGE; DEF QA(SYSTEM.ADMIN.QMGR.EVENT) TARGET(T) TARGTYPE(TOPIC); ALTER QMGR LOCALEV(ENABLED)");
    put1(&connection, "MISSING", text("")).unwrap_err();
    assert_eq!(pcf::Pcf::decode(&subscription.get(waiting()).unwrap().message).unwrap().reason, 2085);
}

#[test]
fn a_publication_crosses_a_channel_and_is_published_again_at_the_far_end() {
    let site = site();
    let (a, b) = (
        site.qmgr("A", ""),
        site.qmgr("B", "DEF QL(Q); DEF TOPIC(T) TOPICSTR('far'); DEF QA(AGAIN) TARGET(T) TARGTYPE(TOPIC)"),
    );
    let (channel, far) = (a.define_channel(&b, b.listen()), b.connect());
    a.mqsc(&format!(
        "DEF SUB(ONE) TOPICSTR('t') DEST(Q) DESTQMGR(B); DEF SUB(TWO) TOPICSTR('t') DEST(AGAIN) DESTQMGR(B); START CHANNEL({channel})"
    ));
    let subscription = far.subscribe(Subscribe::managed("far")).unwrap();
    publish(&a.connect(), "t", text("news")).unwrap();
    let copies =
        [far.open("Q", INPUT).unwrap().get(waiting().with_properties()), subscription.get(waiting())]
            .map(Result::unwrap);
    let seen =
        copies.map(|got| format!("{} {}", got.message.properties.get("MQTopicString").unwrap(), body(&got)));
    assert_eq!(seen, ["t news", "far news"]);
}
