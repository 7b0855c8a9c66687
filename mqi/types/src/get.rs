//! What a get asks for, and what it brings.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::{GetOptions, Id, Message, Reason};

/// Which messages a get may return. Every part that is set must match.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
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
    /// The messages after the first may never be handed over. Any that would come to harm by that comes only
    /// by itself: outside syncpoint, a persistent one.
    pub reads_ahead: bool,
    /// The get is made again if its answer is lost, so a non-persistent message too stays until it is confirmed.
    pub is_repeatable: bool,
    pub reader: Reader,
    /// The caller's MQMD is of version 1, so group and segment fields come as an MQMDE in the data.
    pub has_short_descriptor: bool,
}

/// What the caller can take of a message's properties. With the options and the queue's PROPCTL,
/// this decides their form.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Reader {
    /// It has no message handle, so they come in an MQRFH2 or not at all.
    DataOnly,
    /// They come in `Message::properties`.
    WithProperties,
    /// It passes messages on as they were put, whatever PROPCTL says.
    Forwarder,
}

impl GetRequest {
    /// The most messages that a get reads ahead.
    pub const READ_AHEAD_MAX: u32 = 128;

    pub fn new(options: GetOptions) -> Self {
        Self {
            options,
            selection: Selection::default(),
            wait: Duration::ZERO,
            bytes_max: u32::MAX,
            count_max: 1,
            commits_first: false,
            reads_ahead: false,
            is_repeatable: false,
            reader: Reader::DataOnly,
            has_short_descriptor: false,
        }
    }

    pub fn wait(self, wait: Duration) -> Self {
        Self { wait, ..self }
    }

    /// As an MQGET with a message handle.
    pub fn with_properties(self) -> Self {
        Self { reader: Reader::WithProperties, ..self }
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
    /// The queue manager made it. Unlike the descriptor's context, no authority lets this be set.
    pub is_from_qmgr: bool,
    pub warning: Option<Reason>,
}
