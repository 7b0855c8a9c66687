//! The queue manager's rules: queues, handles, units of work, name resolution, triggering and topics.
//!
//! The engine has no sockets, files, threads or clock. It is handed the time, changes its state,
//! and leaves behind writes to make (`take_batch`) and connections to wake (`take_wakeups`).
//! A commit takes effect for others only when `synced` says that its batch is on disk.

mod arrivals;
mod attributes;
mod authority;
mod bodies;
mod catalog;
mod channel;
mod clock;
mod close;
mod connection;
mod context;
mod delivery;
mod entry;
mod events;
mod expiry;
mod fetch;
mod get;
mod grants;
mod grouping;
mod handle;
mod journal;
mod open;
mod ordered;
mod performance;
mod poison;
mod put;
mod queue;
mod ready;
mod records;
mod recovery;
mod report;
mod resolve;
mod room;
mod search;
mod soundness;
mod statistics;
mod status;
mod stopping;
mod syncpoint;
mod topics;
mod trigger;
mod view;
mod waiting;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use foldhash::HashMap;
use weir_objects::{Key, Object};
use weir_types::Name;
use weir_types::sequence::{Passage, SenderKey, StoreId};

pub use authority::{ADMINISTRATORS, Account, Directory};
pub use clock::Now;
pub use connection::{Caller, ConnectionId, Outcome};
pub use entry::{BodyId, Position};
pub use events::{EventQueue, Issuer, Refused, Via};
pub use expiry::Departing;
pub use fetch::{Fetch, Fetched};
pub use journal::{Batch, Ticket};
pub use queue::QueueId;
pub use records::{
    ChannelIntent, Content, EntryRecord, Origin, ReceiverRecord, Record, Retained, SenderRecord, Store,
    Subscriber, Tail, Write,
};
pub use recovery::Setup;
pub use room::Room;
pub use statistics::STATISTICS_QUEUE;
pub use topics::{MANAGED_PREFIX, RETAINED};
pub use trigger::{ProgramNote, TriggerExplanation};
pub use waiting::Served;

pub const COMMAND_QUEUE: Name = Name::literal("SYSTEM.ADMIN.COMMAND.QUEUE");

pub struct Engine {
    name: Name,
    store_id: StoreId,
    clock: clock::Clock,
    journal: journal::Journal,
    bodies: bodies::Bodies,
    ids: entry::Ids,

    objects: BTreeMap<Key, Arc<Object>>,
    limits: catalog::QmgrSettings,
    grants: grants::Grants,
    directory: Arc<dyn Directory>,
    queues: HashMap<QueueId, queue::Queue>,
    queue_ids: HashMap<Name, QueueId>,
    next_queue_id: QueueId,
    /// Each initiation queue's name, with a queue that names it.
    initiated: BTreeSet<(Name, QueueId)>,
    topics: topics::Topics,

    connections: HashMap<ConnectionId, connection::Connection>,
    next_connection_id: ConnectionId,
    waits: waiting::Waits,
    committing: BTreeMap<Ticket, Vec<syncpoint::Unit>>,
    timers: expiry::Timers,

    senders: BTreeMap<Name, channel::Sender>,
    changed_senders: Vec<Name>,
    receivers: BTreeMap<SenderKey, ReceiverRecord>,
    intents: BTreeMap<Name, ChannelIntent>,
    /// Receivers that are paused, and where each is trying to put.
    room_waits: BTreeMap<ConnectionId, resolve::Route>,
    /// Set while a receiver puts a message.
    arriving: Passage,

    quiescing: bool,
    room: Room,
    /// Set while a trigger message is dead-lettered, so that this cannot feed itself.
    dead_lettering_trigger: bool,
    /// Set while an event is put, for the same reason.
    publishing: bool,
    statistics: statistics::Statistics,
    discards: u64,
    log: Vec<String>,
}

impl Engine {
    pub fn name(&self) -> Name {
        self.name
    }

    pub fn store_id(&self) -> StoreId {
        self.store_id
    }

    pub fn set_time(&mut self, now: Now) {
        self.clock.now = now;
    }

    /// What went wrong where no caller could be told.
    pub fn take_log(&mut self) -> Vec<String> {
        std::mem::take(&mut self.log)
    }

    fn queue(&self, id: QueueId) -> &queue::Queue {
        &self.queues[&id]
    }

    fn queue_mut(&mut self, id: QueueId) -> &mut queue::Queue {
        self.queues.get_mut(&id).expect("the queue was found under the same lock")
    }

    fn queue_named(&self, name: Name) -> Option<(QueueId, &queue::Queue)> {
        self.queue_ids.get(&name).map(|&id| (id, self.queue(id)))
    }

    fn connection_mut(&mut self, id: ConnectionId) -> &mut connection::Connection {
        self.connections.get_mut(&id).expect("a connection lasts until its owner ends it")
    }
}
