//! What the two ends of a message channel remember, so that each message crosses once.

use serde::{Deserialize, Serialize};

use crate::Name;

/// Chosen at random when a queue manager is created, so a namesake is never taken for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct StoreId(pub u128);

/// How far a channel has got.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Progress {
    /// Messages committed by the receiver. It never wraps and is never reset.
    pub count: u64,
    /// The session that sent the latest of them.
    pub epoch: u64,
    /// `count` plus this gives the sequence number that administrators see and reset.
    pub sequence_offset: i64,
}

impl Progress {
    /// The sequence number of the last message, or 0 before the first.
    pub fn sequence_number(&self, wrap: u32) -> u32 {
        match (self.count as i64).wrapping_add(self.sequence_offset) {
            ..=0 => 0,
            number => ((number - 1) % i64::from(wrap)) as u32 + 1,
        }
    }

    pub fn after(self, messages: u64) -> Self {
        Self { count: self.count + messages, ..self }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SenderState {
    pub partner: Option<StoreId>,
    /// What the receiver is known to have. Its epoch is the one that sent the messages in doubt.
    pub confirmed: Progress,
    /// Set by RESET CHANNEL: take the partner's word, and go on from this sequence number.
    pub reset_to: Option<u32>,
}

/// One receiver definition serves many senders, each with its own progress.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct SenderKey {
    pub channel: Name,
    pub qmgr: Name,
    pub store: StoreId,
}
