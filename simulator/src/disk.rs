//! A store in memory. It holds records in their stored encoding, and holds the engine to what RocksDB
//! needs of it: an entry, a body or a staging mark is written once and removed once.

use std::collections::{BTreeMap, BTreeSet};
use std::io;

use bytes::Bytes;
use parking_lot::Mutex;
use weir_engine::{Batch, BodyId, Content, Position, QueueId, Record, Store, Write};
use weir_objects::Key;
use weir_types::Name;
use weir_types::sequence::SenderKey;
use weir_wire::{from_bytes, to_bytes};

#[derive(Default)]
pub struct Disk(Mutex<Stored>);

#[derive(Clone, Default)]
struct Stored {
    records: BTreeMap<Place, Bytes>,
    bodies: BTreeMap<BodyId, Bytes>,
    staged: BTreeSet<BodyId>,
}

/// In the order that recovery needs.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Place {
    Object(Key),
    Entry(QueueId, Position),
    BackoutCount(QueueId, Position),
    Sender(Name),
    Receiver(SenderKey),
    Intent(Name),
}

impl Place {
    fn of(record: &Record) -> Self {
        match *record {
            Record::Object(ref object, _) | Record::Subscription(ref object, _) => Self::Object(object.key()),
            Record::Entry(queue, position, _) => Self::Entry(queue, position),
            Record::BackoutCount(queue, position, _) => Self::BackoutCount(queue, position),
            Record::Sender(channel, _) => Self::Sender(channel),
            Record::Receiver(sender, _) => Self::Receiver(sender),
            Record::Intent(channel, _) => Self::Intent(channel),
        }
    }
}

impl Clone for Disk {
    fn clone(&self) -> Self {
        Self(self.0.lock().clone().into())
    }
}

impl Disk {
    pub fn records(&self) -> Vec<Bytes> {
        self.0.lock().records.values().cloned().collect()
    }

    pub fn bodies(&self) -> Vec<(BodyId, Bytes)> {
        self.0.lock().bodies.clone().into_iter().collect()
    }

    pub fn holds_messages(&self) -> bool {
        let Stored { records, bodies, staged } = &*self.0.lock();
        let is_a_messages = |place: &Place| matches!(place, Place::Entry(..) | Place::BackoutCount(..));
        records.keys().any(is_a_messages) || !bodies.is_empty() || !staged.is_empty()
    }
}

impl Stored {
    /// Returns whether the write keeps the rules.
    fn apply(&mut self, write: &Write) -> bool {
        match *write {
            Write::Put(ref record) => {
                let old = self.records.insert(Place::of(record), to_bytes(record));
                old.is_none() || !matches!(record, Record::Entry(..))
            }
            Write::RemoveObject(ref key) => {
                self.records.remove(&Place::Object(key.clone()));
                true
            }
            Write::RemoveEntry { queue, position, has_backout_count } => {
                if has_backout_count {
                    self.records.remove(&Place::BackoutCount(queue, position));
                }
                self.records.remove(&Place::Entry(queue, position)).is_some()
            }
            Write::Body { id, ref content, staged } => {
                self.bodies.insert(id, to_bytes(content)).is_none() && (!staged || self.staged.insert(id))
            }
            Write::Stage(id) => self.staged.insert(id),
            Write::Unstage(id) => self.staged.remove(&id),
            Write::RemoveBody { id, .. } => self.bodies.remove(&id).is_some(),
        }
    }
}

impl Store for Disk {
    fn write(&self, batch: &Batch) -> io::Result<()> {
        let mut stored = self.0.lock();
        match batch.writes.iter().position(|write| !stored.apply(write)) {
            Some(index) => Err(io::Error::other(format!("write {index} repeats a put, or removes nothing"))),
            None => Ok(()),
        }
    }

    fn read(&self, body: BodyId) -> io::Result<Option<Content>> {
        self.0.lock().bodies.get(&body).map(|bytes| from_bytes(bytes).map_err(io::Error::other)).transpose()
    }

    fn recover(&self, each: &mut dyn FnMut(Record) -> io::Result<()>) -> io::Result<()> {
        let Stored { records, bodies, staged } = &mut *self.0.lock();
        records.values().try_for_each(|bytes| each(from_bytes(bytes).map_err(io::Error::other)?))?;
        std::mem::take(staged).iter().for_each(|body| drop(bodies.remove(body)));
        Ok(())
    }
}
