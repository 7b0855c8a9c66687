//! What a put asks for, and what comes of it.

use serde::{Deserialize, Serialize};

use crate::{Descriptor, Handle, MqError, Name, PutOptions, Reason, Topic};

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
    /// MQPUT1
    Topic(Topic),
}

impl PutTarget {
    pub fn queue_at(name: Name, qmgr: Name) -> Self {
        Self::Queue { name, qmgr, alternate_user: None }
    }
}

/// MQPMO
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct PutRequest {
    pub options: PutOptions,
    /// For the PASS options: the handle whose last get gives the context.
    pub context: Option<Handle>,
    /// The message takes the origin of that get's message, and goes only where that origin may put.
    /// Unless the origin is its own, the caller needs what it would to act as that user.
    pub keeps_origin: bool,
    /// PubLevel: a publication goes to the highest SUBLEVEL that is not above it.
    pub level: u8,
}

impl PutRequest {
    /// For passing on, under syncpoint, the message that `source` has just got.
    pub fn forwarding(source: Handle, context: PutOptions) -> Self {
        Self { context: Some(source), keeps_origin: true, ..(context | PutOptions::SYNCPOINT).into() }
    }
}

impl From<PutOptions> for PutRequest {
    fn from(options: PutOptions) -> Self {
        Self { options, context: None, keeps_origin: false, level: 9 }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Put {
    /// As the queue manager completed it.
    pub descriptor: Box<Descriptor>,
    pub warning: Option<Reason>,
    /// For MQPUT1 to a queue: the queue and queue manager that the name resolved to.
    pub resolved: Option<Box<(Name, Name)>>,
}

/// MQSTS: what has become of a connection's asynchronous puts since it last asked.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct AsyncStatus {
    pub successes: u32,
    pub warnings: u32,
    pub failures: u32,
    /// The first failure or, if there was none, the first warning.
    pub first: Option<Box<AsyncFault>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct AsyncFault {
    pub error: MqError,
    /// The queue or topic object, and the queue manager, as they were named.
    pub named: (Name, Name),
    /// Blank if the name did not resolve.
    pub resolved: (Name, Name),
    /// The whole topic string, for a publication.
    pub topic: Option<String>,
    /// The bits of the handle's `OpenOptions`, or 0 for MQPUT1.
    pub open_options: u32,
}
