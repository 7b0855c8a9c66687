//! The compact entry that stands for a message in memory.

use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use weir_types::properties::Shape;
use weir_types::{Descriptor, Id, Message, Name, Report};

use crate::clock::Micros;
use crate::grouping::GroupPlace;
use crate::{EntryRecord, QueueId, Retained, Tail};

pub(crate) const PRIORITY_MAX: u8 = 9;
const MICROS_PER_TENTH: i64 = 100_000;

/// Unique among a queue manager's messages, and rising in the order they were put.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct BodyId(pub u64);

/// A message's place on its queue, fixed when it is put: by priority, then by age.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Position(pub u64);

impl Position {
    pub(crate) const FIRST: Self = Self(0);
    pub(crate) const LAST: Self = Self(u64::MAX);
    const BODY_BITS: u32 = 56;

    pub(crate) fn new(priority: u8, body: BodyId) -> Self {
        Self(u64::from(PRIORITY_MAX - priority) << Self::BODY_BITS | body.0)
    }

    pub(crate) fn has_priority(self) -> bool {
        self.0 >> Self::BODY_BITS <= PRIORITY_MAX.into()
    }

    pub(crate) fn priority(self) -> u8 {
        PRIORITY_MAX - (self.0 >> Self::BODY_BITS) as u8
    }

    pub fn body(self) -> BodyId {
        BodyId(self.0 & ((1 << Self::BODY_BITS) - 1))
    }

    pub(crate) fn next(self) -> Self {
        Self(self.0 + 1)
    }
}

/// A keyed hash of an id, or 0 for none. The key is secret, so two ids are taken to be equal when
/// their hashes are: the odds of a mistake are 1 in 2^64 for each pair.
pub(crate) type IdHash = u64;

pub(crate) struct Entry {
    pub message_id: IdHash,
    pub correlation_id: IdHash,
    extra: Option<Box<Extra>>,
    pub arrived: Micros,
    lifetime: u32,
    pub length: u32,
    pub backout_count: u32,
    pub persistent: bool,
    /// Whether the put has been committed.
    pub committed: bool,
    /// Whether the store has its record.
    pub is_stored: bool,
    pub reports_expiry: bool,
}

/// What most messages do without.
struct Extra {
    group: Option<GroupPlace<IdHash>>,
    shape: Option<Shape>,
    tail: Option<Tail>,
    retained: Option<Arc<Retained>>,
    reports_delivery: bool,
}

/// An entry that is off its queue: in a unit of work, in doubt, or waiting for a sync.
pub(crate) struct Held {
    pub queue: QueueId,
    pub position: Position,
    pub entry: Entry,
}

impl Entry {
    pub fn new(record: &EntryRecord, arrived: Micros, ids: &Ids) -> Self {
        let EntryRecord { group, shape, tail, ref retained, reports_delivery, .. } = *record;
        let is_plain =
            group.is_none() && shape.is_none() && tail.is_none() && retained.is_none() && !reports_delivery;
        Self {
            message_id: ids.hash(&record.message_id),
            correlation_id: ids.hash(&record.correlation_id),
            extra: (!is_plain).then(|| {
                Box::new(Extra {
                    group: group.map(|place| place.hashed(ids)),
                    shape,
                    tail,
                    retained: retained.clone(),
                    reports_delivery,
                })
            }),
            arrived,
            lifetime: record.lifetime,
            length: record.length,
            backout_count: 0,
            persistent: record.persistent,
            is_stored: false,
            committed: false,
            reports_expiry: record.reports_expiry,
        }
    }

    /// Message, correlation and group id.
    pub fn hashes(&self) -> [IdHash; 3] {
        [self.message_id, self.correlation_id, self.group().map_or(0, |group| group.id)]
    }

    pub fn group(&self) -> Option<&GroupPlace<IdHash>> {
        self.extra.as_ref()?.group.as_ref()
    }

    /// `None` if the message has no properties.
    pub fn shape(&self) -> Option<&Shape> {
        self.extra.as_ref()?.shape.as_ref()
    }

    pub fn tail(&self) -> Option<Tail> {
        self.extra.as_ref()?.tail
    }

    pub fn retained(&self) -> Option<&Arc<Retained>> {
        self.extra.as_ref()?.retained.as_ref()
    }

    /// Whether a get of it leaves no trace if it is undone. One that has been backed out stays out of
    /// it too, so that a client's crashes count against a message that it never saw only once.
    pub fn may_be_lent(&self) -> bool {
        self.committed
            && self.backout_count == 0
            && self.extra.as_ref().is_none_or(|extra| extra.group.is_none() && !extra.reports_delivery)
    }

    pub fn is_alive(&self, now: Micros) -> bool {
        self.expires().is_none_or(|due| due > now)
    }

    pub fn expires(&self) -> Option<Micros> {
        (self.lifetime != 0).then(|| self.arrived + i64::from(self.lifetime) * MICROS_PER_TENTH)
    }

    /// The descriptor's Expiry on a get.
    pub fn tenths_left(&self, now: Micros) -> i32 {
        self.expires().map_or(Descriptor::UNLIMITED, |due| ((due - now) / MICROS_PER_TENTH).max(1) as i32)
    }
}

impl EntryRecord {
    pub(crate) fn of(
        message: &Message,
        arrived_unix_micros: i64,
        (shape, tail, retained): (Option<Shape>, Option<Tail>, Option<Arc<Retained>>),
    ) -> Self {
        let descriptor = &message.descriptor;
        let length = message.body.len() + tail.map_or(0, |tail| tail.length as usize);
        Self {
            message_id: descriptor.message_id,
            correlation_id: descriptor.correlation_id,
            group: GroupPlace::of(descriptor, length),
            shape,
            tail,
            retained,
            length: length as u32,
            arrived_unix_micros,
            lifetime: descriptor.expiry.max(0) as u32,
            persistent: descriptor.is_persistent(),
            reports_expiry: descriptor.reports().contains(Report::EXPIRATION),
            reports_delivery: descriptor.reports().contains(Report::COD),
        }
    }
}

/// Makes and hashes identifiers.
pub(crate) struct Ids {
    prefix: [u8; 16],
    unique: u64,
    pub next_body: BodyId,
    hasher: RandomState,
}

impl Ids {
    pub fn new(qmgr: Name, seed: u64) -> Self {
        let mut prefix = *b"AMQ             ";
        prefix[4..].copy_from_slice(&qmgr.field().0[..12]);
        Self { prefix, unique: seed, next_body: BodyId(1), hasher: RandomState::new() }
    }

    pub fn unique(&mut self) -> u64 {
        self.unique = self.unique.wrapping_add(1);
        self.unique
    }

    pub fn new_id(&mut self) -> Id {
        let mut id = Id::NONE;
        id.0[..16].copy_from_slice(&self.prefix);
        id.0[16..].copy_from_slice(&self.unique().to_be_bytes());
        id
    }

    pub fn new_body(&mut self) -> BodyId {
        let body = self.next_body;
        self.next_body.0 += 1;
        body
    }

    pub fn hash(&self, id: &Id) -> IdHash {
        if id.is_none() { 0 } else { self.hasher.hash_one(id).max(1) }
    }
}
