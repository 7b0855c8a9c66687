//! What the engine keeps, and the store that it keeps it in. These types are the stored format:
//! variants are numbered by position, so new ones go at the end.

use std::collections::VecDeque;
use std::io;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use weir_objects::{Key, Object};
use weir_types::properties::Shape;
use weir_types::sequence::{Progress, SenderKey, SenderState};
use weir_types::{Id, Message, Name};

use crate::grouping::GroupPlace;
use crate::{Batch, BodyId, Position, QueueId};

pub trait Store: Send + Sync {
    /// Atomic, and on disk when it returns. After an error nothing more may be written.
    fn write(&self, batch: &Batch) -> io::Result<()>;

    /// `None` if the message has been removed since it was found.
    fn read(&self, body: BodyId) -> io::Result<Option<Content>>;

    /// Gives every record but the bodies: objects before entries, and entries before senders.
    /// Staged bodies are swept away.
    fn recover(&self, each: &mut dyn FnMut(Record) -> io::Result<()>) -> io::Result<()>;
}

pub enum Write {
    Put(Record),
    RemoveObject(Key),
    RemoveEntry {
        queue: QueueId,
        position: Position,
        has_backout_count: bool,
    },
    /// A staged body is not yet, or will never be, a committed persistent message's.
    Body {
        id: BodyId,
        content: Arc<Content>,
        staged: bool,
    },
    Stage(BodyId),
    Unstage(BodyId),
    RemoveBody {
        id: BodyId,
        length: u32,
    },
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Record {
    Object(Arc<Object>, Option<QueueId>),
    Entry(QueueId, Position, EntryRecord),
    /// Follows its entry, which is written only once.
    BackoutCount(QueueId, Position, u32),
    Sender(Name, SenderRecord),
    Receiver(SenderKey, ReceiverRecord),
    Intent(Name, ChannelIntent),
    /// Is kept, and removed, as an object.
    Subscription(Arc<Object>, Subscriber),
}

/// A message as it is kept.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Content {
    pub origin: Origin,
    pub message: Message,
}

/// Who really put a message. No application can set it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Origin {
    Qmgr,
    User(Arc<str>),
    /// A queue manager, by the name in its certificate.
    Partner(Name),
    /// Forwarded by that queue manager for a partner of its own, to a receiver with this user. It may do
    /// only what both a partner and the user may.
    Relayed(Name, Arc<str>),
}

/// What start-up needs to order and select a message without reading its body.
#[derive(Debug, Serialize, Deserialize)]
pub struct EntryRecord {
    pub message_id: Id,
    pub correlation_id: Id,
    pub group: Option<GroupPlace<Id>>,
    pub shape: Option<Shape>,
    pub tail: Option<Tail>,
    pub retained: Option<Arc<Retained>>,
    /// Of its data, the tail included.
    pub length: u32,
    pub arrived_unix_micros: i64,
    /// Tenths of a second from its arrival, or 0 for ever.
    pub lifetime: u32,
    pub reports_expiry: bool,
    pub reports_delivery: bool,
    /// False for a message that NPMCLASS(HIGH) kept over a restart.
    pub persistent: bool,
}

/// The end of a message's data, which is kept once for all the entries that have it.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Tail {
    pub body: BodyId,
    pub length: u32,
}

/// What it takes to make a copy of a retained publication without reading it.
#[derive(Debug, Serialize, Deserialize)]
pub struct Retained {
    pub topic: String,
    pub head: Arc<Content>,
}

/// What a subscription has besides its attributes.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Subscriber {
    /// Its copies are put with this authority.
    pub owner: Origin,
    /// The whole topic string, as it was when the subscription was made.
    pub topic: String,
    pub created_unix_micros: i64,
    pub is_grouped: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct SenderRecord {
    pub state: SenderState,
    /// In the order they were sent, with `None` for a non-persistent message.
    pub in_doubt: Vec<Option<(QueueId, Position)>>,
    /// The count of messages at the end of each batch in doubt.
    pub batch_ends: VecDeque<u64>,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct ReceiverRecord {
    /// Only this session may commit.
    pub epoch: u64,
    pub progress: Progress,
}

/// What an administrator last asked of a channel, which outlasts a restart.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum ChannelIntent {
    #[default]
    Inactive,
    Started,
    Stopped,
}
