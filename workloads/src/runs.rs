//! What each workload's threads do.

use std::ops::Range;
use std::sync::{Barrier, OnceLock, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use crate::{Broker, Client, Numbered, Queue, Result};

const CROWD: u64 = 16;
const BATCH: u64 = 100;
/// Large messages go in smaller batches, and fewer of them wait.
const BATCH_BYTES_MAX: u64 = 4 << 20;
/// The pipeline's producer takes a credit for each five batches, so the depth stays at or under 4,000.
const BATCHES_PER_CREDIT: u64 = 5;
const CREDITS: usize = 8;

type Role<'a> = Box<dyn FnOnce(&mut dyn Client) -> Result + Send + 'a>;

/// Runs each role on a connection of its own, timed from when all have connected.
fn timed(broker: &dyn Broker, persistent: bool, roles: Vec<Role>) -> Result<Duration> {
    let all_connected = &Barrier::new(roles.len());
    let play = |role: Role| -> Result<Range<Instant>> {
        let client = broker.connect(persistent);
        all_connected.wait();
        let (mut client, start) = (client?, Instant::now());
        role(&mut *client).map(|()| start..Instant::now())
    };
    let spans = thread::scope(|scope| {
        let threads: Vec<_> = roles.into_iter().map(|role| scope.spawn(move || play(role))).collect();
        threads.into_iter().map(|thread| thread.join().expect("no role panics")).collect::<Result<Vec<_>>>()
    })?;
    Ok(spans
        .iter()
        .flat_map(|last| spans.iter().map(|first| last.end - first.start))
        .max()
        .unwrap_or_default())
}

fn batch_of(messages: &Numbered) -> u64 {
    (BATCH_BYTES_MAX / messages.body_bytes() as u64).clamp(1, BATCH)
}

pub fn produce(client: &mut dyn Client, messages: &Numbered, numbers: Range<u64>) -> Result {
    let batch = batch_of(messages);
    numbers.clone().step_by(batch as usize).try_for_each(|first| {
        (first..numbers.end.min(first + batch))
            .try_for_each(|number| client.send(Queue::Requests, messages.body(number)))?;
        client.confirm()
    })
}

pub fn consume(client: &mut dyn Client, messages: &Numbered, count: u64) -> Result {
    take(client, count, batch_of(messages), |body| _ = messages.arrive(body))
}

fn take(client: &mut dyn Client, mut left: u64, batch: u64, mut each: impl FnMut(&[u8])) -> Result {
    while left > 0 {
        client.take(Queue::Requests, batch.min(left), &mut |body| {
            left -= 1;
            each(body);
        })?;
    }
    client.acknowledge()
}

pub(crate) fn lone_puts(broker: &dyn Broker, messages: &Numbered) -> Result<Duration> {
    let producer = |client: &mut dyn Client| {
        (0..messages.count()).try_for_each(|number| client.put(Queue::Requests, messages.body(number)))
    };
    let took = timed(broker, true, vec![Box::new(producer)])?;
    consume(&mut *broker.connect(true)?, messages, messages.count()).map(|()| took)
}

pub(crate) fn crowd(broker: &dyn Broker, messages: &Numbered) -> Result<Duration> {
    crowd_with(broker, messages, &|_| (), &|_| ())
}

/// W2 held at `rate` messages a second. Gives how long each took from when it was due to be put, in order.
pub fn latencies(broker: &dyn Broker, messages: &Numbered, rate: f64) -> Result<Vec<Duration>> {
    let (start, taken): (_, Vec<OnceLock<Duration>>) =
        (OnceLock::new(), (0..messages.count()).map(|_| OnceLock::new()).collect());
    let due = |number| *start.get_or_init(Instant::now) + Duration::from_secs_f64(number as f64 / rate);
    let before_put = |number| thread::sleep(due(number).saturating_duration_since(Instant::now()));
    let after_take = |number| _ = taken[number as usize].set(due(number).elapsed());
    crowd_with(broker, messages, &before_put, &after_take).and_then(|_| messages.check())?;
    let mut latencies: Vec<_> = taken.into_iter().filter_map(OnceLock::into_inner).collect();
    latencies.sort();
    Ok(latencies)
}

fn crowd_with(
    broker: &dyn Broker,
    messages: &Numbered,
    before_put: &(dyn Fn(u64) + Sync),
    after_take: &(dyn Fn(u64) + Sync),
) -> Result<Duration> {
    let pair = |first: u64| -> [Role; 2] {
        let numbers = (first..messages.count()).step_by(CROWD as usize);
        let share = numbers.clone().count() as u64;
        [
            Box::new(move |client| {
                numbers
                    .inspect(|&number| before_put(number))
                    .try_for_each(|number| client.put(Queue::Requests, messages.body(number)))
            }),
            Box::new(move |client| {
                take(client, share, 1, |body| messages.arrive(body).into_iter().for_each(after_take))
            }),
        ]
    };
    timed(broker, true, (0..CROWD).flat_map(pair).collect())
}

/// W3, putting those numbers and getting as many.
pub fn batches(broker: &dyn Broker, messages: &Numbered, numbers: Range<u64>) -> Result<Duration> {
    let count = numbers.end - numbers.start;
    timed(
        broker,
        true,
        vec![
            Box::new(|client| produce(client, messages, numbers)),
            Box::new(|client| consume(client, messages, count)),
        ],
    )
}

pub(crate) fn pipeline(broker: &dyn Broker, messages: &Numbered) -> Result<Duration> {
    let ((spend, refund), batch) = (mpsc::sync_channel(CREDITS), batch_of(messages));
    let per_credit = batch * BATCHES_PER_CREDIT;
    let producer = move |client: &mut dyn Client| {
        for number in 0..messages.count() {
            if number % per_credit == 0 {
                spend.send(())?;
            }
            client.send(Queue::Requests, messages.body(number))?;
        }
        client.confirm()
    };
    let consumer = move |client: &mut dyn Client| {
        let mut arrivals = 0;
        take(client, messages.count(), batch, |body| {
            messages.arrive(body);
            arrivals += 1;
            if arrivals % per_credit == 0 {
                _ = refund.recv();
            }
        })
    };
    timed(broker, false, vec![Box::new(producer), Box::new(consumer)])
}

/// When persistent, a round trip has three commits: the request, its service, and the reply's removal.
pub(crate) fn round_trips(broker: &dyn Broker, messages: &Numbered, persistent: bool) -> Result<Duration> {
    let server = |client: &mut dyn Client| {
        for _ in 0..messages.count() {
            let mut request = Vec::new();
            client.take(Queue::Requests, 1, &mut |body| request = body.into())?;
            client.reply(request)?;
        }
        client.acknowledge()
    };
    let asker = |client: &mut dyn Client| {
        (0..messages.count()).try_for_each(|number| {
            client.put(Queue::Requests, messages.body(number))?;
            client.take(Queue::Replies, 1, &mut |body| _ = messages.arrive(body))?;
            client.acknowledge()
        })
    };
    timed(broker, persistent, vec![Box::new(server), Box::new(asker)])
}
