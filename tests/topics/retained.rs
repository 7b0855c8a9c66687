//! Retained publications.

use super::*;

fn newcomer(connection: &Connection, topic: &str) -> Vec<String> {
    received(&connection.subscribe(Subscribe::managed(topic)).unwrap())
}

#[test]
fn u8_a_topic_keeps_its_latest_retained_publication_for_newcomers() {
    let (qmgr, connection) = connected("DEF QL(Q)");
    let early = connection.subscribe(Subscribe::managed("t")).unwrap();
    ["old", "kept"].into_iter().for_each(|body| retain(&connection, "t", text(body)));
    publish(&connection, "t", text("ordinary")).unwrap();
    connection.publish("t", &mut text("undone"), PutOptions::RETAIN | PutOptions::SYNCPOINT).unwrap();
    assert_eq!(newcomer(&qmgr.connect(), "t"), ["kept"]);
    connection.backout().unwrap();
    let late = connection.subscribe(Subscribe::managed("t")).unwrap();
    let flags =
        [&early, &late].map(|one| one.get(now()).unwrap().message.properties.get("MQIsRetained").cloned());
    assert_eq!(flags, [None, Some(true.into())]);
    assert!(
        received(&connection.subscribe(managed("t", Options::NEW_PUBLICATIONS_ONLY)).unwrap()).is_empty()
    );
    qmgr.mqsc("DEF SUB(S) TOPICSTR('t') DEST(Q)");
    assert_eq!(drain(&connection.open("Q", INPUT).unwrap()), ["kept"]);

    qmgr.mqsc("CLEAR TOPICSTR('t') CLTRTYPE(RETAINED)");
    assert!(newcomer(&connection, "t").is_empty());
    assert_contains(qmgr.try_mqsc("CLEAR TOPICSTR('t') CLTRTYPE(RETAINED)").out, "no retained publication");
}

#[test]
fn u8_only_a_persistent_one_outlasts_a_restart_and_none_outlasts_its_expiry() {
    let (qmgr, connection) = connected("");
    for (topic, persistent) in
        [("a", true), ("b", false), ("c", true), ("c", false), ("d", false), ("d", true), ("e", true)]
    {
        retain(&connection, topic, text(topic).persistent(persistent));
    }
    retain(&connection, "brief", text("brief").with(|md| md.expiry = 1));
    wait_until("it expires", || newcomer(&connection, "brief").is_empty());
    qmgr.mqsc("CLEAR TOPICSTR('e') CLTRTYPE(RETAINED)");
    for _ in 0..2 {
        qmgr.kill();
        qmgr.start();
        assert_eq!(newcomer(&qmgr.connect(), "#"), ["a", "d"]);
    }
}

#[test]
fn u9_publications_on_request_come_only_when_asked_for() {
    let (_qmgr, connection) = connected("");
    let subscription = connection.subscribe(managed("t/#", Options::PUBLICATIONS_ON_REQUEST)).unwrap();
    assert_eq!(reason(subscription.request_publications()), 2437);
    ["t/a", "t/b", "u"].into_iter().for_each(|topic| retain(&connection, topic, text(topic)));
    assert!(received(&subscription).is_empty());
    assert_eq!(subscription.request_publications(), Ok(2));
    assert_eq!(received(&subscription), ["t/a", "t/b"]);
}

#[test]
fn u9_a_subscription_that_cannot_be_sent_what_is_retained_is_not_made() {
    let (qmgr, connection) = connected("DEF TOPIC(T) TOPICSTR('t') USEDLQ(NO); DEF QL(Q) MAXDEPTH(1)");
    ["t/a", "t/b"].into_iter().for_each(|topic| retain(&connection, topic, text(topic)));
    let queue = connection.open("Q", INPUT).unwrap();
    let request = to_queue("t/#", &queue, Options::empty()).durable("S");
    assert_eq!((reason(connection.subscribe(request.clone())), qmgr.depth("Q")), (2526, 0));
    assert_eq!(qmgr.shown("SUB(S)", "SUBID"), None);
    qmgr.mqsc("ALTER TOPIC(T) USEDLQ(YES)");
    connection.subscribe(request).unwrap();
    assert_eq!(["Q", "SYSTEM.DEAD.LETTER.QUEUE"].map(|queue| qmgr.depth(queue)), [1, 1]);
}

#[test]
fn a_publication_leaves_room_for_the_queue_managers_properties() {
    let (_qmgr, connection) = connected("ALTER QMGR MAXMSGL(4194304)");
    let most =
        (0..9997).try_fold(text(""), |message, number| message.property(&format!("p{number}"), 1)).unwrap();
    assert_eq!(reason(publish(&connection, "t", most.clone().property("more", 1).unwrap())), 2478);
    assert_eq!(
        reason(connection.publish("long", &mut Message::new(vec![0; 4 << 20]), PutOptions::RETAIN)),
        2031
    );
    let subscribe =
        || connection.subscribe(Subscribe { user_data: "mine".into(), ..Subscribe::managed("#") }).unwrap();
    let early = subscribe();
    retain(&connection, "t", most);
    let counts =
        [early, subscribe()].map(|one| one.get(now().with_properties()).unwrap().message.properties.len());
    assert_eq!(counts, [9999, 10_000]);
}
