//! Messages and uses that the standard workloads lack. Unless it says otherwise, each is of persistent
//! messages that are all put and then all got, 100 to a commit, so `plain` is what to hold it against.

use weir_client::{
    Connection, GetOptions, GetRequest, Message, MessageFlags, Name, Object, OpenOptions, PutOptions,
    Subscribe, Target,
};
use weir_harness::Site;
use weir_workloads::{BODY_BYTES, Workload};

use crate::features::{paced, rate};
use crate::race::RUN_TIME;
use crate::weir::{Running, Way};

const BATCH: u64 = 100;
const COUNT: u64 = 100_000;
const SUBSCRIBERS: u64 = 100;
const PUT: PutOptions = PutOptions::SYNCPOINT.union(PutOptions::ASYNC_RESPONSE);

fn message() -> Message {
    static BODY: [u8; 700] = [b'x'; 700];
    Message::text(&BODY[..]).persistent(true)
}

fn in_batches(connection: &Connection, count: u64, mut each: impl FnMut(u64)) {
    for number in 0..count {
        each(number);
        if (number + 1) % BATCH == 0 || number + 1 == count {
            connection.commit().unwrap();
        }
    }
}

fn drain(connection: &Connection, queue: &Object, options: GetOptions, mut left: u64) {
    let request = GetRequest::new(options | GetOptions::SYNCPOINT).with_properties().after_commit();
    while left > 0 {
        left -= queue.get_many(request.clone(), left.min(BATCH) as u32).unwrap().len() as u64;
    }
    connection.commit().unwrap();
}

/// Each selector takes an equal share.
fn through(
    site: &Site,
    shape: fn(u64) -> Message,
    (put, get): (PutOptions, GetOptions),
    selectors: &[&str],
) -> f64 {
    let running = Running::start(site, "QM", Way::Local);
    let connection = running.qmgr.connect();
    let output = connection.open("Q", OpenOptions::OUTPUT).unwrap();
    let rate = rate(COUNT, || {
        in_batches(&connection, COUNT, |number| _ = output.put_with(&mut shape(number), PUT | put).unwrap());
        for selector in selectors {
            let target = Target::selection(Name::literal("Q"), selector);
            let input = connection.open_target(target, OpenOptions::INPUT_SHARED).unwrap();
            drain(&connection, &input, get, COUNT / selectors.len() as u64);
        }
    });
    assert_eq!(running.qmgr.depth("Q"), 0);
    rate
}

pub fn plain(site: &Site) -> f64 {
    through(site, |_| message(), Default::default(), &[""])
}

pub fn priorities(site: &Site) -> f64 {
    through(site, |_| message().priority(rand::random_range(0..10)), Default::default(), &[""])
}

fn with_properties(number: u64) -> Message {
    let first = message().property("n", (number % 4) as i64).unwrap();
    ["region", "customer", "product", "currency", "channel", "trace", "tenant", "version", "source"]
        .into_iter()
        .fold(first, |message, name| message.property(name, "a short text").unwrap())
}

pub fn properties(site: &Site) -> f64 {
    through(site, with_properties, Default::default(), &[""])
}

pub fn selectors(site: &Site) -> f64 {
    let selectors =
        ["n = 0 AND region LIKE 'a s%'", "n BETWEEN 1 AND 1", "n + 1 = 3", "tenant IN ('a short text')"];
    through(site, with_properties, Default::default(), &selectors)
}

pub fn groups(site: &Site) -> f64 {
    let member = |number| {
        let flag =
            if number % 10 == 9 { MessageFlags::LAST_MSG_IN_GROUP } else { MessageFlags::MSG_IN_GROUP };
        message().with(|descriptor| descriptor.flags = flag.bits())
    };
    through(
        site,
        member,
        (PutOptions::LOGICAL_ORDER, GetOptions::LOGICAL_ORDER | GetOptions::ALL_MSGS_AVAILABLE),
        &[""],
    )
}

/// Counts copies.
pub fn fan_out(site: &Site, body_bytes: usize, count: u64) -> f64 {
    let running = Running::start(site, "QM", Way::Local);
    let connection = running.qmgr.connect();
    let subscribe =
        |number| connection.subscribe(Subscribe::managed("prices/#").durable(&format!("S{number}"))).unwrap();
    let subscriptions: Vec<_> = (0..SUBSCRIBERS).map(subscribe).collect();
    let publication = Message::new(vec![0; body_bytes]).persistent(true);
    rate(count * SUBSCRIBERS, || {
        for _ in 0..count {
            connection.publish("prices/fruit", &mut publication.clone(), PutOptions::ASYNC_RESPONSE).unwrap();
        }
        connection.flush().unwrap();
        subscriptions
            .iter()
            .for_each(|it| drain(&connection, it.queue().unwrap(), GetOptions::empty(), count));
    })
}

/// A temporary queue is made, takes one message, gives it back, and goes.
pub fn reply_queues(site: &Site) -> f64 {
    let running = Running::start(site, "QM", Way::Local);
    let connection = running.qmgr.connect();
    paced(|| {
        let replies = connection.open("SYSTEM.DEFAULT.MODEL.QUEUE", OpenOptions::INPUT_EXCLUSIVE).unwrap();
        connection.put1(replies.name().as_str(), "", &mut message(), PutOptions::empty()).unwrap();
        replies.get(GetRequest::default()).unwrap();
    })
}

pub fn connections(site: &Site, way: Way) -> f64 {
    let running = Running::start(site, "QM", way);
    paced(|| running.connector().connect().and_then(Connection::disconnect).unwrap())
}

/// W3, while another queue has a backlog past the memory budget and 100 consumers that each sit on a message.
pub fn beside_slow_consumers(site: &Site) -> f64 {
    let running = Running::start(site, "QM", Way::Tcp);
    let connection = running.qmgr.connect();
    running.qmgr.mqsc("DEFINE QLOCAL(SLOW) MAXDEPTH(999999999)");
    let output = connection.open("SLOW", OpenOptions::OUTPUT).unwrap();
    in_batches(&connection, 2 * COUNT, |_| _ = output.put_with(&mut message(), PUT).unwrap());
    let hold = |_| {
        let input = running.qmgr.connect().open("SLOW", OpenOptions::INPUT_SHARED).unwrap();
        input.get(GetRequest::new(GetOptions::SYNCPOINT)).map(|_| input).unwrap()
    };
    let _consumers: Vec<_> = (0..100).map(hold).collect();
    Workload::W3.rate(&running, BODY_BYTES, RUN_TIME).unwrap()
}
