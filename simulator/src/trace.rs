//! What has happened in a run.

use std::fmt::{self, Arguments};
use std::hash::{DefaultHasher, Hash, Hasher};

use strum::{EnumCount, IntoEnumIterator};
use tokio::time::Instant;

#[derive(Clone, Copy, Debug, Hash, strum::Display, EnumCount, strum::EnumIter)]
#[strum(serialize_all = "kebab-case")]
pub enum Event {
    Put,
    Get,
    Commit,
    Backout,
    Refusal,
    /// Got as a dead letter, a poison message or a report of its expiry.
    Diversion,
    Trigger,
    Command,
    ChannelSession,
    StartInDoubt,
    Resolve,
    Crash,
    Stop,
    ClientKill,
    LinkCut,
    LinkStall,
    ClockJump,
    FullDisk,
    Audit,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Summary {
    counts: [u64; Event::COUNT],
    /// Of each event, its moment and its subject.
    pub digest: u64,
}

pub struct Trace {
    start: Instant,
    is_printed: bool,
    pub summary: Summary,
}

impl Trace {
    pub fn new(is_printed: bool) -> Self {
        Self { start: Instant::now(), is_printed, summary: Summary::default() }
    }

    pub fn note(&mut self, event: Event, subject: usize, detail: Arguments) {
        let (moment, mut hasher) = (self.start.elapsed(), DefaultHasher::new());
        (self.summary.digest, moment, event, subject).hash(&mut hasher);
        self.summary.digest = hasher.finish();
        self.summary.counts[event as usize] += 1;
        if self.is_printed {
            println!("{:>6} ms {event} {subject} {detail}", moment.as_millis());
        }
    }
}

impl Summary {
    pub fn add(&mut self, other: &Self) {
        self.counts.iter_mut().zip(other.counts).for_each(|(sum, count)| *sum += count);
        self.digest ^= other.digest;
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Event::iter().zip(self.counts).try_for_each(|(event, count)| writeln!(f, "{count:>12} {event}"))?;
        write!(f, "digest {:016x}", self.digest)
    }
}
