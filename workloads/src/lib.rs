//! The standard workloads, written once for Weir and for any other broker. Each thread has its own
//! connection, and a run counts only if every message arrives once.

mod numbered;
mod runs;
mod weir;

use std::time::Duration;

pub use numbered::Numbered;
pub use runs::{batches, consume, latencies, produce};
pub use weir::Weir;

pub type Result<T = ()> = anyhow::Result<T>;

pub const BODY_BYTES: usize = 2048;
/// A pilot run that lasts this long gives a rate to size the real one by.
const PILOT_TIME: Duration = Duration::from_millis(250);

#[derive(Clone, Copy, PartialEq)]
pub enum Queue {
    Requests,
    Replies,
}

pub trait Broker: Sync {
    fn connect(&self, persistent: bool) -> Result<Box<dyn Client>>;
}

pub trait Client {
    /// Returns once the broker has confirmed it.
    fn put(&mut self, queue: Queue, body: Vec<u8>) -> Result {
        self.send(queue, body).and_then(|()| self.confirm())
    }

    /// Waits for nothing.
    fn send(&mut self, queue: Queue, body: Vec<u8>) -> Result;

    /// Returns once the broker has confirmed all that was sent.
    fn confirm(&mut self) -> Result;

    /// Acknowledges what was last taken, and then waits for 1 to `count_max` more. That many are sure to come.
    fn take(&mut self, queue: Queue, count_max: u64, each: &mut dyn FnMut(&[u8])) -> Result;

    /// Returns once the broker has confirmed the removal of what was last taken.
    fn acknowledge(&mut self) -> Result;

    /// Sends a reply, which is to be safe before the request that was taken is removed.
    fn reply(&mut self, body: Vec<u8>) -> Result {
        self.put(Queue::Replies, body)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, strum::Display, strum::EnumString, strum::VariantArray)]
#[strum(ascii_case_insensitive)]
pub enum Workload {
    W1,
    W2,
    W3,
    W4,
    W5p,
    W5n,
}

impl Workload {
    pub fn title(self) -> &'static str {
        match self {
            Self::W1 => "one producer, each persistent put synced",
            Self::W2 => "16 producers and 16 consumers, one message per commit",
            Self::W3 => "one producer and one consumer, 100 messages per commit",
            Self::W4 => "one producer and one consumer, non-persistent, pipelined",
            Self::W5p => "request and reply, persistent (round trips)",
            Self::W5n => "request and reply, non-persistent (round trips)",
        }
    }

    pub fn is_persistent(self) -> bool {
        !matches!(self, Self::W4 | Self::W5n)
    }

    /// Messages or round trips a second, over about `time`.
    pub fn rate(self, broker: &dyn Broker, body_bytes: usize, time: Duration) -> Result<f64> {
        paced(time, |count| {
            Ok(count as f64 / self.run(broker, &Numbered::new(count, body_bytes))?.as_secs_f64())
        })
    }

    pub fn run(self, broker: &dyn Broker, messages: &Numbered) -> Result<Duration> {
        let took = match self {
            Self::W1 => runs::lone_puts(broker, messages),
            Self::W2 => runs::crowd(broker, messages),
            Self::W3 => runs::batches(broker, messages, 0..messages.count()),
            Self::W4 => runs::pipeline(broker, messages),
            Self::W5p | Self::W5n => runs::round_trips(broker, messages, self.is_persistent()),
        }?;
        messages.check().map(|()| took)
    }
}

/// `run` gives the rate for a count. Shorter runs first find the count that takes `time`, and warm the broker.
pub fn paced(time: Duration, run: impl Fn(u64) -> Result<f64>) -> Result<f64> {
    let mut count = 4;
    let pace = loop {
        match run(count)? {
            pace if count as f64 / pace >= PILOT_TIME.min(time).as_secs_f64() => break pace,
            _ => count *= 4,
        }
    };
    run(((pace * time.as_secs_f64()) as u64).max(1))
}
