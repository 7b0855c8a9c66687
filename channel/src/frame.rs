//! What the two ends say to each other.

use bytes::Bytes;
use serde::{Deserialize, Serialize};
use weir_types::Name;
use weir_types::sequence::{Progress, StoreId};

use crate::compression::Compression;
use crate::parcel::Parcel;
use crate::terms::Terms;

pub const VERSION: u32 = 1;

/// The content of the caller's greeting.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Hello {
    pub channel: Name,
    /// What it calls itself, which the other end holds against its certificate.
    pub qmgr: Name,
    pub store: StoreId,
    pub terms: Terms,
    /// The most wanted first.
    pub compressions: Vec<Compression>,
    pub wish: Wish,
}

/// What a caller has come for.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Wish {
    Send,
    /// Only to check that the channel could start.
    Ping,
    /// It is a requester.
    Receive,
}

/// From the receiver, once `epoch` is synced and older sessions are shut out.
#[derive(Debug, Serialize, Deserialize)]
pub struct Welcome {
    pub qmgr: Name,
    pub store: StoreId,
    pub terms: Terms,
    /// What CONVERT(YES) converts to.
    pub ccsid: i32,
    pub committed: Progress,
    pub epoch: u64,
}

#[derive(Debug, Serialize, Deserialize)]
#[expect(clippy::large_enum_variant, reason = "a message is the common case")]
pub enum Frame {
    /// Either end gives up, with its reason, or with none for a normal end. First, so that it
    /// reads the same in every version.
    Close(Option<String>),
    Heartbeat,
    /// A server's answer to a requester, after which all goes as if the server had called.
    Hello(Hello),
    /// A sender's answer to a requester.
    CallingBack,
    Welcome(Welcome),
    /// The receiver sends it back, for PING CHANNEL and BATCHHB.
    Echo(Bytes),
    /// From the sender, once its doubt is settled.
    Begin(Progress),
    /// Unless it is fast, it is sent only once the sender has durably listed it as in doubt.
    Message {
        parcel: Parcel,
        ends_batch: bool,
    },
    /// From the receiver: `count` messages, ever, are committed and synced, and `fast` more have been put.
    Committed {
        count: u64,
        fast: u32,
    },
    /// Why the receiver cannot put the next message yet.
    Paused(String),
    /// The sender is about to close because DISCINT has passed.
    Idle,
}
