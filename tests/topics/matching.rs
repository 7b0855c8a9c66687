//! Which subscriptions a publication reaches.

use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use super::*;

/// What each pattern gets of `topics`, which must be the same live as when they are retained.
#[track_caller]
fn heard(connection: &Connection, patterns: &[&str], options: Options, topics: &[&str]) -> Vec<String> {
    let subscribe = |options| {
        patterns.iter().map(move |pattern| connection.subscribe(managed(pattern, options)).unwrap())
    };
    let sorted = |subscription| {
        let mut bodies = received(&subscription);
        bodies.sort();
        bodies.join(" ")
    };
    let early: Vec<_> = subscribe(options).collect();
    topics.iter().for_each(|topic| retain(connection, topic, text(topic).persistent(false)));
    let (live, later): (Vec<_>, Vec<_>) =
        (early.into_iter().map(sorted).collect(), subscribe(options).map(sorted).collect());
    assert_eq!(live, later);
    live
}

#[test]
fn u1_wildcards_are_whole_levels_and_plain_text_in_a_publication() {
    let (_qmgr, connection) = connected("");
    let patterns = ["A/#", "#/Results", "A/+", "+", "A/#/Results/#", "A/B+", "A#"];
    let topics = ["A", "A/#", "A/B+", "A/B/Results", "A#", "Results"];
    assert_eq!(
        heard(&connection, &patterns, Options::empty(), &topics),
        [
            "A A/# A/B+ A/B/Results",
            "A/B/Results Results",
            "A/# A/B+",
            "A A# Results",
            "A/B/Results",
            "A/B+",
            "A#"
        ]
    );
}

#[test]
fn u2_character_wildcards_cross_levels_and_can_be_escaped() {
    let (_qmgr, connection) = connected("");
    let patterns = ["A/B*", "?/C", "*C", "A/%*", "A/#", "5%%"];
    let topics = ["A/B", "A/BB/C", "A/C", "A/*", "A/#", "5%"];
    assert_eq!(
        heard(&connection, &patterns, Options::WILDCARD_CHAR, &topics),
        ["A/B A/BB/C", "A/C", "A/BB/C A/C", "A/*", "A/#", "5%"]
    );
    assert_eq!(reason(connection.subscribe(managed("5%x", Options::WILDCARD_CHAR))), 2425);
}

#[test]
fn u3_a_topic_is_its_objects_string_and_then_its_own() {
    let (_qmgr, connection) =
        connected("DEF TOPIC(T) TOPICSTR('news'); DEF TOPIC(P) TOPICSTR('news/private') WILDCARD(BLOCK)");
    let patterns = ["#", "news/+/x", "news/private/#", "news/private/x", "news//x", "+/news"];
    let topics = ["News", "/news", "news//x", "news/private/x"];
    assert_eq!(
        heard(&connection, &patterns, Options::empty(), &topics),
        ["/news News news//x", "news//x", "news/private/x", "news/private/x", "news//x", "/news"]
    );
    let open = |object, string: &str| {
        let topic = Topic { object: Name::literal(object), ..string.into() };
        connection
            .open_target(Target::Topic(topic), OUTPUT)
            .map(|topic| topic.opened().topic.clone().unwrap())
    };
    assert_eq!(
        [open("T", ""), open("T", "a"), open("T", "/a")].map(Result::unwrap),
        ["news", "news/a", "news//a"]
    );
    let faults =
        [open("", ""), open("SYSTEM.BASE.TOPIC", ""), open("T", &"a".repeat(10240)), open("NONE", "a")];
    assert_eq!(faults.map(reason), [2425, 2425, 2425, 2085]);
    assert_eq!(reason(connection.open_target(Target::Topic("news".into()), INPUT)), 2045);
}

/// The tree serves live publications and a plain comparison serves retained ones, so each checks the other.
#[test]
fn the_tree_matches_what_a_plain_comparison_does() {
    let (qmgr, connection) = connected("");
    let (mut random, nodes) = (StdRng::seed_from_u64(1), qmgr.shown("PUBSUB", "TPCOUNT"));
    let mut strings = |levels: &[&str]| {
        let mut string = || {
            (0..random.random_range(1..6))
                .map(|_| *levels.choose(&mut random).unwrap())
                .collect::<Vec<_>>()
                .join("/")
        };
        (0..100)
            .map(|_| string())
            .filter(|string| !string.is_empty())
            .collect::<std::collections::BTreeSet<_>>()
    };
    let [patterns, topics] = [strings(&["a", "b", "", "+", "#", "#"]), strings(&["a", "b", "", "#"])];
    let [patterns, topics] =
        [&patterns, &topics].map(|set| set.iter().map(String::as_str).collect::<Vec<_>>());
    let lengths: Vec<_> =
        heard(&connection, &patterns, Options::empty(), &topics).iter().map(String::len).collect();
    assert!(lengths.contains(&0) && lengths.iter().any(|&length| length > 100), "{lengths:?}");
    qmgr.mqsc("CLEAR TOPICSTR('*') CLTRTYPE(RETAINED)");
    assert_eq!(qmgr.shown("PUBSUB", "TPCOUNT"), nodes);
}

#[test]
fn the_deepest_topic_meets_the_most_wildcards() {
    let (qmgr, connection) = connected("DEF TOPIC(T) TOPICSTR('t')");
    let (topic, pattern) = ("/".repeat(255), format!("{}+", "#//".repeat(127)));
    assert_eq!(heard(&connection, &[&pattern, &topic], Options::empty(), &[&topic]), [&topic[..]; 2]);
    assert_eq!(reason(connection.subscribe(Subscribe::managed(&*format!("#//{pattern}")))), 2425);
    assert_eq!(reason(publish(&connection, &format!("{topic}/"), text(""))), 2425);
    for definition in [
        format!("TOPIC(DEEP) TOPICSTR('{topic}/')"),
        format!("SUB(S) TOPICOBJ(T) TOPICSTR('{topic}') DESTCLAS(MANAGED)"),
    ] {
        assert_contains(qmgr.try_mqsc(&format!("DEFINE {definition}")).out, "at most 256 levels");
    }
}

#[test]
fn a_run_of_wildcards_matches_as_its_shortest_form_does() {
    let (_qmgr, connection) = connected("");
    let patterns = ["a/#/#/#", "#/#/c", "a/#/+/#/+/#", "#/+/#/b/#/#"];
    assert_eq!(
        heard(&connection, &patterns, Options::empty(), &["a", "a/b", "a/b/c", "b", "c"]),
        ["a a/b a/b/c", "a/b/c c", "a/b/c", "a/b a/b/c"]
    );
}

#[test]
fn a_line_break_never_changes_what_a_subscriptions_selector_means() {
    let (_qmgr, connection) = connected("");
    let subscribe = |selector| connection.subscribe(Subscribe::managed("t").selector(selector));
    assert_eq!(reason(subscribe("a = 'it''s\nso'")), 2519);
    let subscription = subscribe("a = 'it''s'\r\nOR a = 'so'").unwrap();
    publish(&connection, "t", text("heard").property("a", "so").unwrap()).unwrap();
    assert_eq!(body(&subscription.get(now().with_properties()).unwrap()), "heard");
}

#[test]
fn u13_u14_a_subscriptions_selector_is_checked_when_it_is_made() {
    let (_qmgr, connection) = connected("");
    let subscribe = |selector| connection.subscribe(durable("t/#", "S").selector(selector));
    assert_eq!(["n >", "1 > 2"].map(|selector| reason(subscribe(selector))), [2551, 2504]);
    let subscription = subscribe("n > 1 AND MQTopicString <> 't/quiet'").unwrap();
    for (topic, number) in [("t", 1), ("t", 2), ("t/quiet", 3)] {
        publish(&connection, topic, text(&number.to_string()).property("n", number).unwrap()).unwrap();
    }
    assert_eq!(body(&subscription.get(now()).unwrap()), "2");
    assert!(received(&subscription).is_empty());
    drop(subscription);
    assert_eq!(reason(subscribe("n >")), 2459);
}

#[test]
fn levels_groups_and_ones_own_subscriptions_narrow_it_further() {
    let (qmgr, connection) = connected("DEF QL(Q)");
    let at = |level| connection.subscribe(Subscribe { level, ..Subscribe::managed("t") }).unwrap();
    let subscriptions = [at(0), at(1), at(5)];
    for level in [9, 4, 0] {
        let request = PutRequest { level, ..PutOptions::empty().into() };
        connection
            .call(Call::Put(PutTarget::Topic("t".into()), text(&level.to_string()).into(), request))
            .unwrap();
    }
    assert_eq!(subscriptions.each_ref().map(received), [["0"], ["4"], ["9"]]);

    let [mine, theirs] =
        [&connection, &qmgr.connect()].map(|owner| owner.subscribe(Subscribe::managed("own")).unwrap());
    connection.publish("own", &mut text("x"), PutOptions::NOT_OWN_SUBS).unwrap();
    assert_eq!((received(&mine).len(), received(&theirs).len()), (0, 1));

    let queue = connection.open("Q", INPUT).unwrap();
    let _group = ["g/#", "g/a"].map(|topic| {
        let request = Subscribe {
            user_data: topic.into(),
            ..to_queue(topic, &queue, Options::GROUP_SUB | Options::SET_CORREL_ID)
        };
        connection.subscribe(request).unwrap()
    });
    publish(&connection, "g/a", text("")).unwrap();
    let [only] = queue.get_many(now().with_properties(), 9).unwrap().try_into().unwrap();
    assert_eq!(only.message.properties.get("MQSubUserData"), Some(&"g/a".into()));
}
