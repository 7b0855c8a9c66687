//! A message: its descriptor and its data.

use bytes::Bytes;
use serde::{Deserialize, Serialize};

use crate::{Descriptor, Id, format, persistence};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Message {
    pub descriptor: Descriptor,
    pub body: Bytes,
}

impl Message {
    /// A datagram with the queue's default persistence and priority.
    pub fn new(body: impl Into<Bytes>) -> Self {
        Self { descriptor: Descriptor::DEFAULT, body: body.into() }
    }

    /// As `new`, marked as MQSTR.
    pub fn text(body: impl Into<Bytes>) -> Self {
        Self::new(body).with(|descriptor| descriptor.format = format::STRING)
    }

    pub fn persistent(self, persistent: bool) -> Self {
        let value = if persistent { persistence::PERSISTENT } else { persistence::NOT_PERSISTENT };
        self.with(|descriptor| descriptor.persistence = value)
    }

    pub fn priority(self, priority: i32) -> Self {
        self.with(|descriptor| descriptor.priority = priority)
    }

    pub fn correlation_id(self, id: Id) -> Self {
        self.with(|descriptor| descriptor.correlation_id = id)
    }

    pub fn with(mut self, change: impl FnOnce(&mut Descriptor)) -> Self {
        change(&mut self.descriptor);
        self
    }
}
