//! Work whose cost should not depend on how much the queue manager holds. Each call is answered
//! before the next, and its message is not persistent, so no sync hides the cost.

use std::thread;
use std::time::Duration;

use weir_client::{
    Connection, GetOptions, GetRequest, Id, Message, Name, Object, OpenOptions, PutOptions, Target,
};
use weir_harness::{PATIENCE, Qmgr, Site};

use crate::features::rate;

const CALLS: u64 = 30_000;
const BODY: &[u8] = &[b'x'; 256];

fn id(number: u64) -> Id {
    Id::from_bytes(&(number + 1).to_be_bytes()).unwrap()
}

fn message(number: u64) -> Message {
    Message::new(BODY).persistent(false).correlation_id(id(number)).property("n", number as i64).unwrap()
}

/// The queue Q, holding `depth` persistent messages that are numbered from 0.
fn filled(site: &Site, script: &str, depth: u64) -> (Qmgr, Connection, Object) {
    let qmgr = site.qmgr("QM", &format!("DEFINE QLOCAL(Q) MAXDEPTH(999999999)\n{script}"));
    let connection = qmgr.connect();
    let queue = connection.open("Q", OpenOptions::OUTPUT | OpenOptions::INPUT_SHARED).unwrap();
    for number in 0..depth {
        queue
            .put_with(
                &mut message(number).persistent(true),
                PutOptions::SYNCPOINT | PutOptions::ASYNC_RESPONSE,
            )
            .unwrap();
        if (number + 1) % 1000 == 0 {
            connection.commit().unwrap();
        }
    }
    assert_eq!(u64::from(qmgr.depth("Q")), depth);
    // The store goes on compacting for a while, on a core that the timed calls need.
    thread::sleep(Duration::from_micros(3 * depth));
    (qmgr, connection, queue)
}

fn get_by_id(queue: &Object, request: GetRequest, number: u64) {
    let got = queue.get(request.correlation_id(id(number)).with_properties()).unwrap();
    assert_eq!(got.message.properties.get("n"), Some(&(number as i64).into()));
}

/// As a requester gets its reply from behind a backlog. The first get, which builds the index, is not timed.
pub fn newest_by_id(site: &Site, depth: u64) -> f64 {
    let (_qmgr, _connection, queue) = filled(site, "", depth);
    let pair = |number| {
        queue.put(&mut message(number)).unwrap();
        get_by_id(&queue, GetRequest::default(), number);
    };
    pair(depth);
    rate(CALLS, || (depth..depth + CALLS).for_each(pair))
}

/// Most of a deep queue is only on disk. It is browsed, so that the depth stays as it is.
pub fn any_by_id(site: &Site, depth: u64) -> f64 {
    let (_qmgr, connection, _) = filled(site, "", depth);
    let queue = connection.open("Q", OpenOptions::BROWSE).unwrap();
    let browse =
        |_| get_by_id(&queue, GetRequest::new(GetOptions::BROWSE_FIRST), rand::random_range(0..depth));
    browse(0);
    rate(CALLS, || (0..CALLS).for_each(browse))
}

/// Each topic has an object and a subscription, whose copies go to Q.
pub fn publish(site: &Site, topics: u64, depth: u64) -> f64 {
    let define = |number| {
        format!(
            "DEFINE TOPIC(T{number}) TOPICSTR('shop/{}/{number}')\nDEFINE SUB(S{number}) TOPICOBJ(T{number}) DEST(Q)\n",
            number % 100
        )
    };
    let (qmgr, connection, _queue) = filled(site, &(0..topics).map(define).collect::<String>(), depth);
    let rate = rate(CALLS, || {
        for number in (0..CALLS).map(|_| rand::random_range(0..topics)) {
            let topic = format!("shop/{}/{number}", number % 100);
            connection.publish(topic.as_str(), &mut message(number), PutOptions::empty()).unwrap();
        }
    });
    assert_eq!(u64::from(qmgr.depth("Q")), depth + CALLS);
    rate
}

/// Puts that a waiting selector must each judge, and reject. Its first pass over the queue is not timed.
pub fn beside_selector(site: &Site, depth: u64) -> f64 {
    let ((qmgr, _connection, queue), last) = (filled(site, "", depth), depth + CALLS);
    let target = Target::selection(Name::literal("Q"), &format!("n >= {last}"));
    let chooser = qmgr.connect().open_target(target, OpenOptions::INPUT_SHARED).unwrap();
    chooser.get(GetRequest::default()).unwrap_err();
    thread::scope(|scope| {
        let waiter = scope.spawn(|| chooser.get(GetRequest::default().wait(PATIENCE)).unwrap());
        qmgr.wait_for("QSTATUS(Q) TYPE(HANDLE) WHERE(HSTATE EQ ACTIVE)", "HSTATE", "ACTIVE");
        rate(CALLS, || {
            (depth..=last).for_each(|number| _ = queue.put(&mut message(number)).unwrap());
            assert_eq!(waiter.join().unwrap().message.descriptor.correlation_id, id(last));
        })
    })
}
