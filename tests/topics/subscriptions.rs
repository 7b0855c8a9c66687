//! The life of a subscription.

use super::*;

fn resumed(name: &str, options: Options) -> Subscribe {
    Subscribe { name: name.into(), ..Subscribe::new("", options) }
}

#[test]
fn u10_one_that_is_not_durable_lasts_as_long_as_its_handle() {
    let (qmgr, connection) =
        connected("DEF QM(SMALL) MAXDEPTH(7) DEFTYPE(PERMDYN); DEF TOPIC(T) TOPICSTR('t') MNDURMDL(SMALL)");
    let mut subscription = connection.subscribe(Subscribe::managed("t")).unwrap();
    assert_eq!(subscription.queue().unwrap().inquire(&[15]).unwrap(), [AttributeValue::Integer(7)]);
    publish(&connection, "t", text("before")).unwrap();
    assert_eq!(reason(subscription.close(CloseOptions::KEEP_SUB)), 2045);
    subscription.close(CloseOptions::empty()).unwrap();
    publish(&connection, "t", text("after")).unwrap();
    assert_eq!(subscription.queue().unwrap().get_many(in_syncpoint(), 9).unwrap().len(), 1);
    drop(subscription);
    assert_eq!(managed_queues(&qmgr), 1);
    connection.commit().unwrap();
    assert_eq!(managed_queues(&qmgr), 0);

    let _cut_short = connection.subscribe(Subscribe::managed("t")).unwrap();
    publish(&connection, "t", text("stored")).unwrap();
    qmgr.kill();
    qmgr.start();
    assert_eq!((managed_queues(&qmgr), qmgr.shown("PUBSUB", "SUBCOUNT").unwrap()), (0, "0".into()));
    // A commit is served only if the start has begun to write what it swept away.
    put_all(&qmgr.connect(), "SYSTEM.DEFAULT.LOCAL.QUEUE", &["stored"]);
}

#[test]
fn u10_a_subscription_needs_a_destination_that_will_last() {
    let (qmgr, connection) = connected(
        "DEF TOPIC(N) TOPICSTR('no') DURSUB(NO); DEF TOPIC(M) TOPICSTR('missing') MNDURMDL(NONE) MDURMDL(SYSTEM.DEFAULT.MODEL.QUEUE)",
    );
    let [temporary, commands] = ["SYSTEM.DEFAULT.MODEL.QUEUE", "SYSTEM.ADMIN.COMMAND.QUEUE"]
        .map(|name| connection.open(name, OUTPUT).unwrap());
    let requests = [
        (durable("no/#", "S"), 2436),
        (Subscribe::managed("missing"), 2522),
        (durable("missing", "S"), 2522),
        (to_queue("t", &temporary, Options::empty()).durable("S"), 2522),
        (to_queue("t", &commands, Options::empty()), 2522),
        (Subscribe::new("t", Options::CREATE), 2019),
        (Subscribe::new("t", Options::MANAGED), 2046),
        (Subscribe { level: 10, ..Subscribe::managed("t") }, 2424),
        (Subscribe::managed(""), 2425),
    ];
    requests.into_iter().for_each(|(request, code)| assert_eq!(reason(connection.subscribe(request)), code));
    assert_eq!(managed_queues(&qmgr), 0);
}

#[test]
fn u11_a_durable_one_collects_publications_until_it_is_removed() {
    let (qmgr, connection) = connected("");
    assert_eq!(reason(connection.subscribe(managed("t", Options::DURABLE))), 2440);
    assert_eq!(reason(connection.subscribe(resumed("Ann's", Options::RESUME))), 2428);
    let subscription = connection.subscribe(durable("t/#", "Ann's").selector("n > 0")).unwrap();
    assert_eq!(
        reason(connection.subscribe(Subscribe { name: "Ann's".into(), ..managed("t", Options::DURABLE) })),
        2432
    );
    assert_eq!(reason(qmgr.connect().subscribe(resumed("Ann's", Options::RESUME))), 2429);
    assert_contains(qmgr.try_mqsc("DELETE SUB('Ann''s')").out, "subscription in use");
    drop(subscription);
    let send = |connection: &Connection, number| {
        publish(connection, "t/x", text("news").property("n", number).unwrap()).unwrap()
    };
    send(&connection, 1);
    qmgr.kill();
    qmgr.start();

    let connection = qmgr.connect();
    [0, 2].into_iter().for_each(|number| _ = send(&connection, number));
    let mut subscription = connection.subscribe(resumed("Ann's", Options::RESUME)).unwrap();
    assert_eq!(
        (subscription.topic(), subscription.settings().selector.as_str(), received(&subscription).len()),
        ("t/#", "n > 0", 2)
    );
    subscription.close(CloseOptions::REMOVE_SUB).unwrap();
    drop((subscription, connection.subscribe(durable("t/#", "other")).unwrap()));
    send(&connection, 3);
    assert_eq!(managed_queues(&qmgr), 1);
    qmgr.mqsc("DELETE SUB('other')");
    qmgr.kill();
    qmgr.start();
    assert_eq!((managed_queues(&qmgr), qmgr.shown("PUBSUB", "SUBCOUNT").unwrap()), (0, "0".into()));
}

#[test]
fn u12_an_alteration_changes_only_what_may_change() {
    let (_qmgr, connection) = connected("DEF QL(OLD); DEF QL(NEW)");
    let [old, new] = ["OLD", "NEW"].map(|name| connection.open(name, INPUT).unwrap());
    connection
        .subscribe(to_queue("t", &old, Options::empty()).durable("S").selector("JMSPriority = 0"))
        .unwrap();
    let altering = Subscribe {
        destination: Some(new.opened().handle),
        priority: 4,
        ..resumed("S", Options::ALTER | Options::DURABLE)
    };
    for (request, code) in [
        (Subscribe { options: Options::ALTER, ..altering.clone() }, 2509),
        (altering.clone().selector("n = 1"), 2524),
        (Subscribe { topic: "u".into(), ..altering.clone() }, 2510),
        (Subscribe { options: altering.options | Options::MANAGED, ..altering.clone() }, 2533),
        (Subscribe { level: 2, ..altering.clone() }, 2512),
    ] {
        assert_eq!(reason(connection.subscribe(request)), code);
    }
    connection.subscribe(altering).unwrap();
    publish(&connection, "t", text("")).unwrap();
    assert_eq!((drain(&old).len(), new.get(now()).unwrap().message.descriptor.priority), (0, 4));
}

#[test]
fn a_subscription_expires_even_while_it_is_open() {
    let (qmgr, connection) = connected(
        "DEF SUB(BRIEF) TOPICSTR('t') DESTCLAS(MANAGED) EXPIRY(1); DEF SUB(LONG) TOPICSTR('u') DESTCLAS(MANAGED) EXPIRY(90000)",
    );
    let subscription = connection.subscribe(Subscribe { expiry: 1, ..durable("t", "OPEN") }).unwrap();
    qmgr.wait_for("PUBSUB", "SUBCOUNT", "1");
    assert_eq!(reason(subscription.request_publications()), 2428);
    drop(subscription);
    assert_eq!(managed_queues(&qmgr), 1);
}
