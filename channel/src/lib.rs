//! Message channels: moving messages from a transmission queue to another queue manager, once and
//! in order. `docs/protocol.md` draws the exchange.
//!
//! The decisions (`terms`, `resync`, `retry`) are plain functions. `sender` and `receiver` run one
//! session over any byte stream and any `ChannelSession`, and take their time from tokio, so a
//! test can join them in memory on a paused clock.

mod error;
mod frame;
mod link;
mod receiver;
mod resync;
mod retry;
mod sender;
mod session;
mod status;
mod terms;

pub use error::ChannelError;
pub use receiver::Caller;
pub use retry::Retries;
pub use sender::{Sender, ping};
pub use session::{ChannelSession, Synced};
pub use status::{State, Status, StatusCell};
