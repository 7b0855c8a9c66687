//! What the two ends say to each other.

use serde::{Deserialize, Serialize};
use weir_types::Name;
use weir_types::headers::Addressed;
use weir_types::sequence::{Progress, StoreId};

use crate::terms::Terms;

pub const VERSION: u32 = 1;

/// The content of the sender's greeting.
#[derive(Debug, Serialize, Deserialize)]
pub struct Hello {
    pub channel: Name,
    /// What it calls itself, which the receiver holds against its certificate.
    pub qmgr: Name,
    pub store: StoreId,
    pub terms: Terms,
    /// Only check that the channel could start.
    pub is_ping: bool,
}

#[derive(Debug, Serialize, Deserialize)]
#[expect(clippy::large_enum_variant, reason = "a message is the common case")]
pub enum Frame {
    /// Either end gives up, with its reason, or with none for a normal end. First, so that it
    /// reads the same in every version.
    Close(Option<String>),
    Heartbeat,
    /// From the receiver, once `epoch` is synced and older sessions are shut out.
    Welcome {
        qmgr: Name,
        store: StoreId,
        terms: Terms,
        committed: Progress,
        epoch: u64,
    },
    /// From the sender, once its doubt is settled.
    Begin(Progress),
    /// Sent only once the sender has durably listed it as in doubt.
    Message {
        addressed: Addressed,
        ends_batch: bool,
    },
    /// From the receiver: this many messages, ever, are committed and synced.
    Committed(u64),
}
