//! Building the engine from what the store holds.

use std::io;
use std::sync::Arc;

use jiff::tz::TimeZone;
use weir_objects::{Kind, Object};
use weir_types::Name;
use weir_types::sequence::StoreId;

use crate::bodies::Bodies;
use crate::catalog::QmgrSettings;
use crate::clock::Clock;
use crate::entry::{Entry, Held, Ids};
use crate::queue::Queue;
use crate::statistics::Statistics;
use crate::topics::{RETAINED, holding_queue};
use crate::{BodyId, ConnectionId, Directory, Engine, Now, QueueId, Record, Room, Store};

pub struct Setup {
    pub name: Name,
    pub store_id: StoreId,
    pub now: Now,
    pub zone: TimeZone,
    /// Random at each start: message ids and dynamic queue names count up from it.
    pub seed: u64,
    /// Message contents beyond this are kept on disk alone.
    pub memory_budget_bytes: usize,
    pub directory: Arc<dyn Directory>,
}

impl Engine {
    pub fn recover(setup: Setup, store: &dyn Store) -> io::Result<Self> {
        let mut engine = Self {
            name: setup.name,
            store_id: setup.store_id,
            clock: Clock::new(setup.now, setup.zone),
            journal: Default::default(),
            bodies: Bodies::new(setup.memory_budget_bytes),
            ids: Ids::new(setup.name, setup.seed),
            objects: Default::default(),
            limits: QmgrSettings::of(&Object::new(Kind::Qmgr, setup.name.as_str())),
            grants: Default::default(),
            directory: setup.directory,
            queues: [(RETAINED, Queue::new(holding_queue(), setup.now.monotonic_micros))]
                .into_iter()
                .collect(),
            topics: Default::default(),
            queue_ids: Default::default(),
            next_queue_id: QueueId(1),
            initiated: Default::default(),
            connections: Default::default(),
            // So that a STOP CONN meant for an earlier run finds nothing.
            next_connection_id: ConnectionId(setup.seed << 32 | 1),
            waits: Default::default(),
            committing: Default::default(),
            timers: Default::default(),
            senders: Default::default(),
            changed_senders: Vec::new(),
            receivers: Default::default(),
            intents: Default::default(),
            room_waits: Default::default(),
            arriving: Default::default(),
            quiescing: false,
            room: Room::AMPLE,
            dead_lettering_trigger: false,
            publishing: false,
            statistics: Statistics::new(setup.now),
            discards: 0,
            log: Vec::new(),
        };
        store.recover(&mut |record| engine.restore(record))?;
        engine.sweep_managed_queues();
        Ok(engine)
    }

    fn restore(&mut self, record: Record) -> io::Result<()> {
        let is_taken = matches!(&record, Record::Object(_, Some(id)) if self.queues.contains_key(id));
        if is_taken || !record.is_sound() {
            return Err(io::Error::other("the store is damaged: it holds a record that cannot be right"));
        }
        match record {
            Record::Object(object, id) => {
                self.next_queue_id = self.next_queue_id.max(QueueId(id.map_or(0, |id| id.0 + 1)));
                self.install(Arc::clone(&object), id);
            }
            Record::Entry(queue, position, record) => {
                let owner = self.queues.get_mut(&queue).ok_or_else(|| orphan("a message", queue))?;
                owner.depth_by_priority[usize::from(position.priority())] += 1;
                owner.held += 1;
                let arrived = self.clock.to_monotonic(record.arrived_unix_micros);
                let mut entry = Entry::new(&record, arrived, &self.ids);
                entry.is_stored = true;
                record.tail.into_iter().for_each(|tail| self.bodies.restore_share(tail.body));
                self.ids.next_body = self.ids.next_body.max(BodyId(position.body().0 + 1));
                self.release(Held { queue, position, entry });
            }
            Record::BackoutCount(queue, position, count) => {
                let entry = self.queues.get_mut(&queue).and_then(|owner| owner.ready.get_mut(position));
                entry.ok_or_else(|| orphan("a backout count", queue))?.backout_count = count;
            }
            Record::Subscription(object, subscriber) => {
                self.restore_subscription(object, subscriber).map_err(io::Error::other)?
            }
            Record::Sender(channel, record) => self.restore_sender(channel, record)?,
            Record::Receiver(key, record) => drop(self.receivers.insert(key, record)),
            Record::Intent(channel, intent) => drop(self.intents.insert(channel, intent)),
        }
        Ok(())
    }
}

pub(crate) fn orphan(what: &str, queue: QueueId) -> io::Error {
    io::Error::other(format!(
        "the store is damaged: it holds {what} that has no place on queue number {}",
        queue.0
    ))
}
