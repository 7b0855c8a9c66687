//! The frames of an application's connection.

use std::fmt;
use std::time::Duration;

use bytes::Bytes;
use serde::{Deserialize, Serialize};
use weir_types::sequence::StoreId;
use weir_types::{Answer, Call, MqResult, Name};

pub const VERSION: u32 = 1;
/// In one request, whose replies are all held until its sync.
pub const COMMANDS_MAX: usize = 1000;
/// Starts a TCP connection that does not start with TLS.
pub const CLEAR_PREAMBLE: &[u8; 4] = b"WEIR";

/// The content of the client's `Greeting`, answered by a `MqResult<Welcome>`.
#[derive(Debug, Serialize, Deserialize)]
pub struct Connect {
    pub application: String,
    pub credentials: Option<Credentials>,
    /// `None` on the Unix socket.
    pub client: Option<ClientHello>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Credentials {
    pub user: String,
    pub password: String,
}

impl fmt::Debug for Credentials {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Credentials").field("user", &self.user).finish_non_exhaustive()
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub struct ClientHello {
    pub channel: Name,
    /// Blank if any will do.
    pub qmgr: Name,
    /// Whom the client says it is.
    pub user: String,
    pub heartbeat_seconds: u32,
    /// 0 leaves it to the channel.
    pub message_bytes_max: u32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Welcome {
    pub qmgr: Name,
    pub store: StoreId,
    /// As DISPLAY CONN shows it.
    pub connection: u64,
    /// What MQCCSI_Q_MGR stands for.
    pub ccsid: i32,
    pub heartbeat_seconds: u32,
    pub message_bytes_max: u32,
}

/// The longer of two HBINTs, where 0 is never.
pub fn agreed_heartbeat(ours: u32, theirs: u32) -> u32 {
    if ours.min(theirs) == 0 { 0 } else { ours.max(theirs) }
}

/// How long an end that is owed heartbeats waits before it gives up.
pub fn silence_max(heartbeat_seconds: u32) -> Duration {
    match u64::from(heartbeat_seconds) {
        0 => Duration::MAX,
        seconds => Duration::from_secs(seconds + seconds.min(60)),
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Request<C = Call> {
    /// A sender may lend its call.
    Call(C),
    /// Encoded administration commands. They run in order and share a sync.
    Commands(Vec<Bytes>),
    /// Ends the wait of the get before it, if that is still waiting. It has no answer of its own.
    Interrupt,
}

#[derive(Debug, Serialize, Deserialize)]

pub enum Response {
    Call(MqResult<Answer>),
    /// An encoded reply to a command. A long one comes in parts.
    Command {
        part: Bytes,
        is_last: bool,
    },
    /// The request is still being worked on.
    Heartbeat,
}
