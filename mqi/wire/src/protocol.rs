//! The frames of an application's connection.

use bytes::Bytes;
use serde::{Deserialize, Serialize};
use weir_types::{Answer, Call, MqResult};

pub const VERSION: u32 = 1;

/// The content of the client's `Greeting`, answered by `Response::Call`.
#[derive(Debug, Serialize, Deserialize)]
pub struct Connect {
    pub application: String,
}

#[derive(Debug, Serialize, Deserialize)]
#[expect(clippy::large_enum_variant, reason = "a call is the common case")]
pub enum Request {
    Call(Call),
    /// Encoded administration commands. They run in order and share a sync.
    Commands(Vec<Bytes>),
}

#[derive(Debug, Serialize, Deserialize)]
#[expect(clippy::large_enum_variant, reason = "a call is the common case")]
pub enum Response {
    Call(MqResult<Answer>),
    /// An encoded reply to a command. A long one comes in parts.
    Command {
        part: Bytes,
        is_last: bool,
    },
}
