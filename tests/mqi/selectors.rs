//! Selectors on queues. The language has tests of its own, in its crate.

use std::collections::BTreeMap;

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use super::*;

fn select(connection: &Connection, selector: &str) -> MqResult<Object> {
    connection.open_target(Target::selection(Name::literal("Q"), selector), ANY_USE)
}

fn numbered(number: i32) -> Message {
    text(&number.to_string()).property("n", number).unwrap()
}

#[test]
fn u13_u14_a_selector_is_checked_at_the_open_and_sees_properties_and_the_descriptor() {
    let (_qmgr, connection) = connected("DEF QL(Q) PROPCTL(NONE)");
    assert_eq!(
        ["n =", "1 = 2", &" n".repeat(6000)].map(|text| reason(select(&connection, text))),
        [2459, 2504, 2519]
    );
    assert_eq!(reason(connection.open_target(Target::selection(Name::literal("Q"), "n = 1"), OUTPUT)), 2516);
    let reply = text("reply").correlation_id(Id::from_bytes(&[0xab]).unwrap());
    for message in [numbered(1), text("n = 2"), numbered(2).priority(4), numbered(3), reply] {
        put1(&connection, "Q", message).unwrap();
    }
    let browsed = |selector| all(&select(&connection, selector).unwrap(), GetOptions::BROWSE_NEXT);
    assert_eq!(browsed("n != 3"), ["2", "1"]);
    assert_eq!(browsed("n is null or Root.MQMD.Priority > 3"), ["2", "n = 2", "reply"]);
    assert_eq!(browsed("JMSCorrelationID = 'ID:AB'"), ["reply"]);
    let by_id = select(&connection, "JMSCorrelationID = 'ID:AB'").unwrap();
    assert_eq!(reason(by_id.get(now().correlation_id(Id::from_bytes(b"other").unwrap()))), 2033);
}

#[test]
fn m22_a_waiting_selector_is_served_first_and_judges_a_message_again_when_it_returns() {
    let (qmgr, connection) = connected("DEF QL(Q) PROPCTL(NONE)");
    let any = start_waiting(&qmgr, INPUT, now());
    let chooser = start_waiting_on(&qmgr, select(&qmgr.connect(), "n = 2").unwrap(), now());
    let queue = connection.open("Q", ANY_USE).unwrap();
    [2, 1, 3].into_iter().for_each(|number| _ = queue.put(&mut numbered(number)).unwrap());
    assert_eq!([chooser, any].map(|waiter| body(&waiter.recv().unwrap().unwrap())), ["2", "1"]);

    let retrier = start_waiting_on(&qmgr, select(&qmgr.connect(), "JMSRedelivered").unwrap(), now());
    queue.get(in_syncpoint()).unwrap();
    connection.backout().unwrap();
    assert_eq!(body(&retrier.recv().unwrap().unwrap()), "3");
}

#[test]
fn a_selector_reaches_past_a_long_run_of_messages_that_are_only_on_disk() {
    let (qmgr, connection) = connected("DEF QL(Q) MAXDEPTH(99999) PROPCTL(NONE)");
    let queue = connection.open("Q", OUTPUT).unwrap();
    for number in 0..9000 {
        queue.put_with(&mut numbered(number), PutOptions::SYNCPOINT | PutOptions::ASYNC_RESPONSE).unwrap();
    }
    connection.commit().unwrap();
    let rare = |connection: &Connection| {
        let found = ["n IN (5, 8999)", "n > 8998"]
            .map(|text| all(&select(connection, text).unwrap(), GetOptions::BROWSE_NEXT));
        assert_eq!(found, [&["5", "8999"][..], &["8999"]]);
    };
    rare(&connection);
    qmgr.kill();
    qmgr.start();
    rare(&qmgr.connect());
}

/// Against a model, with priorities, backouts and a unit's own puts, and with nothing kept in memory.
#[test]
fn selectors_always_get_the_first_match() {
    for memory in ["0", "64"] {
        let qmgr = site().with_variables(&[("WEIR_MEMORY_MIB", memory)]).qmgr("QM", "DEF QL(Q) DEFPSIST(NO)");
        let (connection, mut random) = (qmgr.connect(), StdRng::seed_from_u64(7));
        let handles = [0, 1, 2].map(|rest| select(&connection, &format!("n - n / 3 * 3 = {rest}")).unwrap());
        let (mut committed, mut current) = (BTreeMap::new(), BTreeMap::new());
        for number in 0..1500 {
            let rest = random.random_range(0..3);
            match random.random_range(0..20) {
                0 => connection.commit().map(|()| committed.clone_from(&current)).unwrap(),
                1 => connection.backout().map(|()| current.clone_from(&committed)).unwrap(),
                2..12 => {
                    handles[0].put_with(&mut numbered(number).priority(rest), PutOptions::SYNCPOINT).unwrap();
                    current.insert((-rest, number), number);
                }
                _ => {
                    let first = current.iter().find(|(_, number)| *number % 3 == rest).map(|(key, _)| *key);
                    let got =
                        handles[rest as usize].get(in_syncpoint().with_properties()).map(|got| body(&got));
                    let expected =
                        first.and_then(|key| current.remove(&key)).map(|number| number.to_string());
                    assert_eq!(got.map_err(|error| error.reason.0), expected.ok_or(2033), "step {number}");
                }
            }
        }
    }
}
