//! What the two ends of a message channel remember, so that each message crosses once.

use serde::{Deserialize, Serialize};

use crate::{Descriptor, Name, Text};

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
    /// No count that goes up by one comes near this, so none that is below it overflows.
    pub const COUNT_MAX: u64 = 1 << 62;

    pub fn is_possible(&self) -> bool {
        self.count < Self::COUNT_MAX
    }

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
    /// Since it was started or last moved a message, so that a restart gives it no more.
    pub retries_used: u32,
    /// From a backup or by salvage, with no session since. It may have had sessions that it has forgotten.
    pub is_restored: bool,
}

/// One receiver definition serves many senders, each with its own progress.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct SenderKey {
    pub channel: Name,
    pub qmgr: Name,
    pub store: StoreId,
}

/// How a message has come to a receiver.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Passage {
    /// The channels that it has crossed, this one included.
    pub hops: u8,
    /// The sender had it from a partner that has no user there, so no MCAUSER may give it more reach.
    pub is_relayed: bool,
}

/// The ApplOriginData of a message on a transmission queue, which counts the channels that it has crossed.
pub fn hops_field(hops: u8) -> Text<4> {
    if hops == 0 { Text::BLANK } else { Text::new(&hops.to_string()) }
}

pub fn hops_of(outer: &Descriptor) -> u8 {
    outer.origin_data.to_text().parse().unwrap_or(0)
}
