//! The workloads. Each thread has its own connection, and a run counts only if every message arrives once.

use std::ops::Range;
use std::sync::mpsc;
use std::thread;
use std::time::Instant;

use weir_client::{GetOptions, GetRequest, MqResult, OpenOptions, PutOptions};
use weir_harness::{PATIENCE, Qmgr, Site};

use crate::administration;
use crate::numbered::Numbered;
use crate::scale;

pub struct Workload {
    pub name: &'static str,
    pub title: &'static str,
    /// Returns messages per second, or whatever its title says.
    pub run: fn(&Site) -> f64,
}

const fn workload(name: &'static str, title: &'static str, run: fn(&Site) -> f64) -> Workload {
    Workload { name, title, run }
}

pub const ALL: &[Workload] = &[
    workload("W1", "one producer, each persistent put synced", |site| lone_puts(&warm(site, "QM"))),
    workload("W1-cold", "the same, just after a start", |site| lone_puts(&cold(site, "QM"))),
    workload("W2", "16 producers and 16 consumers, one message per commit", |site| {
        crowd(site, Commit::WithNextGet)
    }),
    workload("W2-apart", "the same, with each commit and get a call of its own", |site| {
        crowd(site, Commit::Apart)
    }),
    workload("W3", "one producer and one consumer, 100 messages per commit", |site| {
        batches(site, 300_000, BODY_BYTES, 100)
    }),
    workload("W3-64B", "the same with 64-byte messages", |site| batches(site, 500_000, 64, 100)),
    workload("W3-1MB", "the same with 1 MB messages, 4 per commit", |site| batches(site, 600, 1_000_000, 4)),
    workload("W4", "one producer and one consumer, non-persistent, pipelined", pipeline),
    workload("W5p", "request and reply, persistent (round trips)", |site| round_trips(site, 5_000, true)),
    workload("W5n", "request and reply, non-persistent (round trips)", |site| {
        round_trips(site, 50_000, false)
    }),
    workload("W6", "a persistent backlog crosses a TLS channel", backlog),
    workload("id-1k", "a put and its get by CorrelId, behind 1,000 (pairs)", |site| {
        scale::newest_by_id(site, 1_000)
    }),
    workload("id-1M", "the same behind 1,000,000", |site| scale::newest_by_id(site, 1_000_000)),
    workload("any-id-1k", "a browse by CorrelId of any one of 1,000", |site| scale::any_by_id(site, 1_000)),
    workload("any-id-1M", "the same of any one of 1,000,000", |site| scale::any_by_id(site, 1_000_000)),
    workload("publish-few", "a publish to one of 100 topics, with 1,000 stored", |site| {
        scale::publish(site, 100, 1_000)
    }),
    workload("publish-1k", "the same to one of 100,000 topics", |site| scale::publish(site, 100_000, 1_000)),
    workload("publish-1M", "the same, with 1,000,000 stored", |site| {
        scale::publish(site, 100_000, 1_000_000)
    }),
    workload("selector-1k", "puts that a waiting selector rejects, behind 1,000", |site| {
        scale::beside_selector(site, 1_000)
    }),
    workload("selector-1M", "the same behind 1,000,000", |site| scale::beside_selector(site, 1_000_000)),
    workload("trigger", "a commit starts a program (starts, one at a time)", crate::triggering::starts),
    workload("define", "a script of 10,000 definitions (commands)", |site| {
        administration::define(site, 10_000)
    }),
    workload("display", "DISPLAY over 10,000 queues (queues)", |site| administration::display(site, 10_000)),
    workload("display-10x", "DISPLAY over 100,000 queues (queues)", |site| {
        administration::display(site, 100_000)
    }),
    workload("beside", "non-persistent put and get during that DISPLAY (pairs)", |site| {
        administration::messaging_beside_display(site, 100_000)
    }),
];

const BODY_BYTES: usize = 2048;
const QUEUES: &str = "DEFINE QLOCAL(Q) MAXDEPTH(999999999); DEFINE QLOCAL(REPLIES)";
const IN_BATCH: PutOptions = PutOptions::SYNCPOINT.union(PutOptions::ASYNC_RESPONSE);

fn cold(site: &Site, name: &str) -> Qmgr {
    site.qmgr(name, QUEUES)
}

/// Has moved enough for RocksDB to be recycling its logs, as it does for the rest of its run.
fn warm(site: &Site, name: &str) -> Qmgr {
    let (qmgr, messages) = (cold(site, name), Numbered::new(40_000, BODY_BYTES, true));
    move_in_batches(&qmgr, &messages, 100);
    qmgr
}

pub fn rate(count: u64, work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    count as f64 / start.elapsed().as_secs_f64()
}

/// With a batch of 1, each put is outside syncpoint and waits for its sync.
fn produce(qmgr: &Qmgr, queue: &str, messages: &Numbered, numbers: Range<u64>, batch: u64) -> MqResult<()> {
    let connection = qmgr.connect();
    let queue = connection.open(queue, OpenOptions::OUTPUT)?;
    for number in numbers {
        queue.put_with(
            &mut messages.message(number),
            if batch == 1 { PutOptions::NO_SYNCPOINT } else { IN_BATCH },
        )?;
        if batch > 1 && (number + 1) % batch == 0 {
            connection.commit()?;
        }
    }
    connection.disconnect()
}

/// Either way a commit is confirmed before the consumer's next.
#[derive(Clone, Copy, PartialEq)]
enum Commit {
    Apart,
    WithNextGet,
}

fn consume(qmgr: &Qmgr, messages: &Numbered, mut count: u64, batch: u64, commit: Commit) -> MqResult<()> {
    let connection = qmgr.connect();
    let queue = connection.open("Q", OpenOptions::INPUT_SHARED)?;
    let request = GetRequest {
        commits_first: commit == Commit::WithNextGet,
        ..GetRequest::new(GetOptions::SYNCPOINT).wait(PATIENCE)
    };
    while count > 0 {
        let got = queue.get_many(request.clone(), batch.min(count) as u32)?;
        got.iter().for_each(|got| messages.arrive(got));
        count -= got.len() as u64;
        if commit == Commit::Apart || count == 0 {
            connection.commit()?;
        }
    }
    Ok(())
}

fn drain(qmgr: &Qmgr, messages: &Numbered) {
    consume(qmgr, messages, messages.count(), 1000, Commit::Apart).unwrap();
    messages.assert_all_arrived();
}

fn move_in_batches(qmgr: &Qmgr, messages: &Numbered, batch: u64) {
    thread::scope(|scope| {
        scope.spawn(|| produce(qmgr, "Q", messages, 0..messages.count(), batch).unwrap());
        consume(qmgr, messages, messages.count(), batch, Commit::Apart).unwrap();
    });
    messages.assert_all_arrived();
}

fn lone_puts(qmgr: &Qmgr) -> f64 {
    let messages = Numbered::new(10_000, BODY_BYTES, true);
    let rate = rate(messages.count(), || produce(qmgr, "Q", &messages, 0..messages.count(), 1).unwrap());
    drain(qmgr, &messages);
    rate
}

fn crowd(site: &Site, commit: Commit) -> f64 {
    const EACH: u64 = 5_000;
    let (qmgr, messages) = (&warm(site, "QM"), &Numbered::new(16 * EACH, BODY_BYTES, true));
    rate(messages.count(), || {
        thread::scope(|scope| {
            for first in (0..messages.count()).step_by(EACH as usize) {
                scope.spawn(move || produce(qmgr, "Q", messages, first..first + EACH, 1).unwrap());
                scope.spawn(move || consume(qmgr, messages, EACH, 1, commit).unwrap());
            }
        });
        messages.assert_all_arrived();
    })
}

fn batches(site: &Site, count: u64, body_bytes: usize, batch: u64) -> f64 {
    let (qmgr, messages) = (warm(site, "QM"), Numbered::new(count, body_bytes, true));
    rate(count, || move_in_batches(&qmgr, &messages, batch))
}

/// The producer takes a credit for each 500 messages, so the depth stays at or under 4,000.
fn pipeline(site: &Site) -> f64 {
    const PER_CREDIT: u64 = 500;
    let (qmgr, messages) = (&cold(site, "QM"), &Numbered::new(1_000_000, BODY_BYTES, false));
    let (spend, refund) = mpsc::sync_channel(8);
    let producer = move || {
        let connection = qmgr.connect();
        let queue = connection.open("Q", OpenOptions::OUTPUT)?;
        for number in 0..messages.count() {
            if number % PER_CREDIT == 0 {
                spend.send(()).expect("the consumer is there");
            }
            queue.put_with(&mut messages.message(number), PutOptions::ASYNC_RESPONSE)?;
        }
        connection.disconnect()
    };
    rate(messages.count(), || {
        thread::scope(|scope| {
            scope.spawn(|| producer().unwrap());
            let (connection, mut refunded) = (qmgr.connect(), 0);
            let queue = connection.open("Q", OpenOptions::INPUT_SHARED).unwrap();
            while messages.arrivals() < messages.count() {
                let got = queue.get_many(GetRequest::default().wait(PATIENCE), 100).unwrap();
                got.iter().for_each(|got| messages.arrive(got));
                while refunded < messages.arrivals() / PER_CREDIT {
                    refund.recv().expect("each message was paid for");
                    refunded += 1;
                }
            }
        });
    })
}

/// When persistent, a round trip has three commits: the request, its service, and the reply's removal.
fn round_trips(site: &Site, count: u64, persistent: bool) -> f64 {
    let (qmgr, messages) = (warm(site, "QM"), Numbered::new(count, BODY_BYTES, persistent));
    let serve = || -> MqResult<()> {
        let connection = qmgr.connect();
        let (requests, replies) = (
            connection.open("Q", OpenOptions::INPUT_SHARED)?,
            connection.open("REPLIES", OpenOptions::OUTPUT)?,
        );
        for _ in 0..count {
            let mut request =
                requests.get(GetRequest::new(GetOptions::SYNCPOINT_IF_PERSISTENT).wait(PATIENCE))?.message;
            request.descriptor.correlation_id = std::mem::take(&mut request.descriptor.message_id);
            replies.put_with(&mut request, if persistent { IN_BATCH } else { PutOptions::NO_SYNCPOINT })?;
            if persistent {
                connection.commit()?;
            }
        }
        Ok(())
    };
    let ask =
        || -> MqResult<()> {
            let connection = qmgr.connect();
            let (requests, replies) = (
                connection.open("Q", OpenOptions::OUTPUT)?,
                connection.open("REPLIES", OpenOptions::INPUT_SHARED)?,
            );
            for number in 0..count {
                let mut request = messages.message(number);
                requests.put(&mut request)?;
                messages.arrive(&replies.get(
                    GetRequest::default().wait(PATIENCE).correlation_id(request.descriptor.message_id),
                )?);
            }
            Ok(())
        };
    rate(count, || {
        thread::scope(|scope| {
            scope.spawn(|| serve().unwrap());
            ask().unwrap();
        });
        messages.assert_all_arrived();
    })
}

/// Timed from START CHANNEL until the last message can be got at the far end.
fn backlog(site: &Site) -> f64 {
    let (from, to, messages) =
        (warm(site, "FROM"), warm(site, "TO"), Numbered::new(200_000, BODY_BYTES, true));
    let channel = from.define_channel(&to, to.listen());
    from.mqsc("DEFINE QREMOTE(FAR) RNAME(Q) RQMNAME(TO)");
    produce(&from, "FAR", &messages, 0..messages.count(), 1000).unwrap();
    from.connect().put1("REPLIES", "TO", &mut messages.message(0), PutOptions::empty()).unwrap();
    let last = to.connect().open("REPLIES", OpenOptions::BROWSE).unwrap();
    let rate = rate(messages.count(), || {
        from.mqsc(&format!("START CHANNEL({channel})"));
        last.get(GetRequest::new(GetOptions::BROWSE_FIRST).wait(PATIENCE)).unwrap();
    });
    drain(&to, &messages);
    rate
}
