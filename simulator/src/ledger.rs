//! The model: what applications have asked and been told, and what must follow from that. It never
//! looks at a queue manager.
//!
//! A unit of work whose commit was not answered has an unknown fate, until one of its puts is got or one
//! of its gets is made again. All else that it did must then agree.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::time::Duration;

use tokio::time::Instant;
use weir_types::Name;

use crate::definitions::{ORDERED, SCRATCH};

/// Each channel may round a message's remaining life down.
const EXPIRY_SLACK: Duration = Duration::from_millis(500);

pub type Serial = usize;
pub type UnitId = usize;
/// A queue manager's index, and one of its queues.
pub type Place = (usize, Name);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fate {
    Open,
    Unknown,
    Committed,
    BackedOut,
}

/// What may cost some of the messages that were put before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Excuse {
    Restart,
    /// A client was killed, or a channel's session ended.
    LostContact,
    FullDisk,
    Purge,
}

#[derive(Clone, Copy, Debug)]
pub struct Posting {
    pub unit: UnitId,
    /// Its queue manager, and its number there.
    pub producer: (usize, usize),
    pub connection: u64,
    pub destination: Place,
    pub priority: i32,
    pub is_persistent: bool,
    /// It asks for a report of its expiry, which stands in for it.
    pub lifetime: Option<Duration>,
}

#[derive(Debug)]
struct Sent {
    posting: Posting,
    at: Instant,
    /// `None` until the put is answered.
    is_accepted: Option<bool>,
    /// The latest. Those before it were backed out.
    receipt: Option<Receipt>,
}

#[derive(Clone, Copy, Debug)]
struct Receipt {
    unit: UnitId,
    turn: u64,
    is_at_destination: bool,
}

#[derive(Default)]
pub struct Ledger {
    units: Vec<Fate>,
    sent: Vec<Sent>,
    receipts: u64,
    /// How many messages had been put at the last of each.
    excuses: BTreeMap<Excuse, Serial>,
}

impl Ledger {
    pub fn begin(&mut self) -> UnitId {
        self.units.push(Fate::Open);
        self.units.len() - 1
    }

    /// Its application asks for a commit, which makes it `Unknown`, or backs out, or goes.
    pub fn close(&mut self, unit: UnitId, fate: Fate) {
        if self.units[unit] == Fate::Open {
            self.units[unit] = fate;
        }
    }

    pub fn conclude(&mut self, unit: UnitId, fate: Fate) {
        let known = std::mem::replace(&mut self.units[unit], fate);
        assert!(
            [Fate::Unknown, fate].contains(&known),
            "atomicity: unit {unit} is both {known:?} and {fate:?}"
        );
    }

    pub fn excuse(&mut self, excuse: Excuse) {
        self.excuses.insert(excuse, self.sent.len());
    }

    fn has_met(&self, serial: Serial, excuses: &[Excuse]) -> bool {
        excuses.iter().any(|excuse| self.excuses.get(excuse).is_some_and(|&before| serial < before))
    }

    pub fn put(&mut self, posting: Posting) -> Serial {
        self.sent.push(Sent { posting, at: Instant::now(), is_accepted: None, receipt: None });
        self.sent.len() - 1
    }

    pub fn answered(&mut self, serial: Serial, is_accepted: bool) {
        let sent = &mut self.sent[serial];
        assert!(is_accepted || sent.receipt.is_none(), "exactly once: message {serial} was refused, and got");
        sent.is_accepted = Some(is_accepted);
    }

    pub fn got(&mut self, serial: Serial, unit: UnitId, is_at_destination: bool) {
        self.receipts += 1;
        let sent = &mut self.sent[serial];
        assert!(sent.is_accepted != Some(false), "exactly once: message {serial} was refused, and got");
        let (putter, earlier) = (
            sent.posting.unit,
            sent.receipt.replace(Receipt { unit, turn: self.receipts, is_at_destination }),
        );
        if let Some(Receipt { unit: getter, .. }) = earlier {
            let fate = self.units[getter];
            assert!(
                matches!(fate, Fate::Unknown | Fate::BackedOut),
                "exactly once: message {serial} was got again, though unit {getter} got it and is {fate:?}"
            );
            self.conclude(getter, Fate::BackedOut);
        }
        if putter != unit {
            self.conclude(putter, Fate::Committed);
        }
    }

    pub fn receipts(&self) -> u64 {
        self.receipts
    }

    pub fn destination(&self, serial: Serial) -> Place {
        self.sent[serial].posting.destination
    }

    /// Only a restart consults the wall clock.
    pub fn check_expiry(&self, serial: Serial) {
        let Sent { posting, at, .. } = &self.sent[serial];
        let is_due =
            |lifetime| at.elapsed() + EXPIRY_SLACK >= lifetime || self.has_met(serial, &[Excuse::Restart]);
        assert!(posting.lifetime.is_some_and(is_due), "expiry: message {serial} expired before its time");
    }

    /// How many messages of such priorities a queue may have, if no channel feeds it, nothing on it expires,
    /// and no get is under way. As in CURDEPTH, uncommitted puts count, and uncommitted gets do not.
    pub fn depth(&self, place: Place, counts: impl Fn(i32) -> bool) -> RangeInclusive<i64> {
        let (mut least, mut most) = (0, 0);
        for (serial, Sent { posting, is_accepted, receipt, .. }) in self.sent.iter().enumerate() {
            if posting.destination != place || !counts(posting.priority) || *is_accepted == Some(false) {
                continue;
            }
            let (put, got) =
                (self.units[posting.unit], receipt.map_or(Fate::BackedOut, |it| self.units[it.unit]));
            let may_be_there = put != Fate::BackedOut && matches!(got, Fate::BackedOut | Fate::Unknown);
            let was_put = put == Fate::Committed || put == Fate::Open && is_accepted.is_some();
            most += i64::from(may_be_there);
            least += i64::from(was_put && got == Fate::BackedOut && !self.may_be_lost(serial));
        }
        least..=most
    }

    fn may_be_lost(&self, serial: Serial) -> bool {
        let Posting { is_persistent, lifetime, destination: (_, queue), .. } = self.sent[serial].posting;
        !is_persistent && self.has_met(serial, &[Excuse::Restart, Excuse::LostContact, Excuse::FullDisk])
            || lifetime.is_some() && self.has_met(serial, &[Excuse::FullDisk])
            || queue == SCRATCH && self.has_met(serial, &[Excuse::Purge])
    }

    /// Once every queue is empty.
    pub fn reckon(&mut self) {
        while let Some(unit) = self.silently_committed() {
            self.conclude(unit, Fate::Committed);
        }
        for (serial, receipt) in self.owed() {
            let is_consumed = receipt.is_some_and(|it| self.units[it.unit] == Fate::Committed);
            assert!(is_consumed, "exactly once: message {serial} was lost: {:?}", self.sent[serial]);
        }
        // A non-persistent message may overtake on a channel, or after its producer has reconnected.
        self.check_order(|it| it.is_persistent.then_some((it.producer, 0)));
        self.check_order(|it| (it.producer.0 == it.destination.0).then_some((it.producer, it.connection)));
    }

    /// A message that had to go somewhere shows that its last get was committed.
    fn silently_committed(&self) -> Option<UnitId> {
        self.owed()
            .filter_map(|(_, receipt)| Some(receipt?.unit))
            .find(|&unit| self.units[unit] == Fate::Unknown)
    }

    /// The messages that must have been consumed.
    fn owed(&self) -> impl Iterator<Item = (Serial, Option<Receipt>)> {
        let is_owed = |(serial, sent): &(Serial, &Sent)| {
            self.units[sent.posting.unit] == Fate::Committed
                && sent.is_accepted != Some(false)
                && !self.may_be_lost(*serial)
        };
        self.sent.iter().enumerate().filter(is_owed).map(|(serial, sent)| (serial, sent.receipt))
    }

    /// A unit may get its own puts ahead of a commit that is being synced, and a crash may undo an expiry.
    fn check_order<S: Ord>(&self, source: impl Fn(&Posting) -> Option<S>) {
        let mut latest = BTreeMap::new();
        for (serial, Sent { posting, receipt, .. }) in self.sent.iter().enumerate() {
            let is_in_line = |it: &Receipt| {
                it.is_at_destination && it.unit != posting.unit && self.units[it.unit] == Fate::Committed
            };
            if posting.destination.1 == ORDERED
                && posting.lifetime.is_none()
                && let Some((receipt, source)) = receipt.filter(is_in_line).zip(source(posting))
                && let Some((turn, earlier)) =
                    latest.insert((source, posting.destination, posting.priority), (receipt.turn, serial))
            {
                assert!(turn < receipt.turn, "order: message {serial} was consumed before message {earlier}");
            }
        }
    }
}
