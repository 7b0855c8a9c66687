//! Message channels: moving messages from a transmission queue to another queue manager, once and
//! in order. `docs/protocol.md` draws the exchange.
//!
//! The decisions (`terms`, `resync`, `retry`) are plain functions. `sender` and `receiver` run one
//! session over any byte stream and any `ChannelSession`, and take their time from tokio, so a
//! test can join them in memory on a paused clock.

mod compression;
mod error;
mod frame;
mod handshake;
mod link;
mod parcel;
mod receiver;
mod resync;
mod retry;
mod sender;
mod session;
mod status;
mod terms;
#[cfg(test)]
mod tests;
mod window;

pub use error::ChannelError;
pub use frame::Wish;
pub use handshake::{Agreed, Caller, ping, request};
pub use receiver::Parting;
pub use retry::Retries;
pub use sender::Sender;
pub use session::{ChannelSession, Synced};
pub use status::{State, Status, StatusCell};
