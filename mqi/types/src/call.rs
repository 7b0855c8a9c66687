//! The MQI's verbs as data: what a session is asked, and what it answers.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::{CloseOptions, Descriptor, GetOptions, Id, Message, Name, OpenOptions, PutOptions, Reason};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[expect(
    clippy::large_enum_variant,
    reason = "a put is the common case, and a box would cost it an allocation"
)]
pub enum Call {
    Open(Target, OpenOptions),
    Close(Handle, CloseOptions),
    /// With ASYNC_RESPONSE no answer is sent. A failure fails the unit of work, or else `Flush`.
    Put(PutTarget, Message, PutOptions),
    Get(Handle, GetRequest),
    /// The caller holds what an answer marked `unconfirmed` brought, so it can be removed.
    Confirm,
    Commit,
    Backout,
    /// Waits for the asynchronous puts made outside syncpoint, and reports the first that failed.
    Flush,
    Inquire(Handle, Vec<i32>),
    Set(Handle, Vec<(i32, AttributeValue)>),
    Disconnect,
}

impl Call {
    pub fn is_answered(&self) -> bool {
        !matches!(self, Self::Put(_, _, options) if options.contains(PutOptions::ASYNC_RESPONSE))
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[expect(clippy::large_enum_variant, reason = "as for Call")]
pub enum Answer {
    Done,
    Opened(Opened),
    /// The descriptor as the queue manager completed it, and any warning.
    Put(Descriptor, Option<Reason>),
    Got {
        messages: Vec<Got>,
        unconfirmed: bool,
    },
    Attributes(Vec<AttributeValue>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Handle(pub u32);

/// What to open: the MQOD.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Target {
    Queue {
        name: Name,
        /// Blank for the local queue manager.
        qmgr: Name,
        /// The name for a queue made from a model. A final `*` is replaced to make it unique.
        /// `None` stands for `AMQ.*`.
        dynamic_name: Option<String>,
        /// Opens it with this user's authority, for which the caller needs ALTUSR.
        alternate_user: Option<String>,
    },
    Process(Name),
    Qmgr,
}

impl Target {
    pub fn queue(name: Name) -> Self {
        Self::queue_at(name, Name::BLANK)
    }

    pub fn queue_at(name: Name, qmgr: Name) -> Self {
        Self::Queue { name, qmgr, dynamic_name: None, alternate_user: None }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum PutTarget {
    Handle(Handle),
    /// MQPUT1
    Queue {
        name: Name,
        qmgr: Name,
        /// As for an open.
        alternate_user: Option<String>,
    },
}

impl PutTarget {
    pub fn queue_at(name: Name, qmgr: Name) -> Self {
        Self::Queue { name, qmgr, alternate_user: None }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Opened {
    pub handle: Handle,
    /// The name that was opened, or that of the new queue if it was a model's.
    pub name: Name,
    pub resolved_queue: Name,
    pub resolved_qmgr: Name,
}

/// Which messages a get may return. Every part that is set must match.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Selection {
    pub message_id: Id,
    pub correlation_id: Id,
    pub group_id: Id,
    pub sequence_number: Option<i32>,
    pub offset: Option<i32>,
    pub token: Option<u128>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct GetRequest {
    pub options: GetOptions,
    pub selection: Selection,
    /// How long to wait for the first message. `Duration::MAX` has no end.
    pub wait: Duration,
    /// The size of the caller's buffer for each message.
    pub bytes_max: u32,
    /// Messages after the first are returned only if they are there already.
    pub count_max: u32,
    /// Commits the unit of work first, which saves a consumer a round trip. The commit has
    /// succeeded unless the error is BACKED_OUT or CONNECTION_BROKEN.
    pub commits_first: bool,
}

impl GetRequest {
    pub fn new(options: GetOptions) -> Self {
        Self {
            options,
            selection: Selection::default(),
            wait: Duration::ZERO,
            bytes_max: u32::MAX,
            count_max: 1,
            commits_first: false,
        }
    }

    pub fn wait(self, wait: Duration) -> Self {
        Self { wait, ..self }
    }

    pub fn after_commit(self) -> Self {
        Self { commits_first: true, ..self }
    }

    pub fn message_id(mut self, id: Id) -> Self {
        self.selection.message_id = id;
        self
    }

    pub fn correlation_id(mut self, id: Id) -> Self {
        self.selection.correlation_id = id;
        self
    }

    pub fn bytes_max(self, bytes_max: u32) -> Self {
        Self { bytes_max, ..self }
    }
}

impl Default for GetRequest {
    fn default() -> Self {
        Self::new(GetOptions::empty())
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Got {
    pub message: Message,
    /// The length of the whole body, even if it was cut to `bytes_max`.
    pub length: u32,
    pub token: u128,
    pub warning: Option<Reason>,
}

/// An attribute as MQINQ and MQSET see it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum AttributeValue {
    Integer(i32),
    Text(String),
}
