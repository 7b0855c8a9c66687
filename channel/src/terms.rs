//! The attributes that both ends must agree on.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use weir_objects::{Attr, Object};

use crate::ChannelError;
use crate::compression::Compression;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Terms {
    pub batch_size: u32,
    pub heartbeat_seconds: u32,
    pub message_bytes_max: u32,
    pub sequence_wrap: u32,
    /// NPMSPEED(FAST): a non-persistent message moves outside its batch, and is dropped if it cannot be kept.
    pub is_fast: bool,
    /// The receiver chooses it from the sender's list.
    pub compression: Compression,
}

impl Terms {
    /// A batch must fit in a unit of work, and MAXMSGL(0) stands for the queue manager's.
    pub(crate) fn of(channel: &Object, qmgr: &Object) -> Self {
        let message_bytes_max = Some(channel.number(Attr::MAXMSGL)).filter(|&bytes| bytes > 0);
        Self {
            batch_size: channel.number(Attr::BATCHSZ).min(qmgr.number(Attr::MAXUMSGS)) as u32,
            heartbeat_seconds: channel.number(Attr::HBINT) as u32,
            message_bytes_max: message_bytes_max.unwrap_or(qmgr.number(Attr::MAXMSGL)) as u32,
            sequence_wrap: channel.number(Attr::SEQWRAP) as u32,
            is_fast: channel.is(Attr::NPMSPEED, "FAST"),
            compression: Compression::None,
        }
    }

    pub(crate) fn agree(self, other: Self) -> Result<Self, ChannelError> {
        if self.sequence_wrap != other.sequence_wrap {
            let (ours, theirs) = (self.sequence_wrap, other.sequence_wrap);
            return Err(ChannelError::Definition(format!(
                "SEQWRAP is {ours} at one end and {theirs} at the other"
            )));
        }

        Ok(Self {
            batch_size: self.batch_size.min(other.batch_size).max(1),
            heartbeat_seconds: weir_wire::agreed_heartbeat(self.heartbeat_seconds, other.heartbeat_seconds),
            message_bytes_max: self.message_bytes_max.min(other.message_bytes_max),
            sequence_wrap: self.sequence_wrap,
            is_fast: self.is_fast && other.is_fast,
            compression: Compression::None,
        })
    }

    pub(crate) fn heartbeat_interval(&self) -> Duration {
        match self.heartbeat_seconds {
            0 => Duration::MAX,
            seconds => Duration::from_secs(seconds.into()),
        }
    }
}

pub(crate) fn millis(definition: &Object, attr: Attr) -> Duration {
    Duration::from_millis(definition.number(attr) as u64)
}
