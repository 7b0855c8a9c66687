//! How a client finds a queue manager and what the two send each other. `docs/protocol.md` has
//! the bytes. Nothing here knows what a queue is.

mod codec;
mod home;
mod poller;
mod protocol;

pub use codec::{Codec, FRAME_BYTES_MAX, FrameError, Greeting, from_bytes, to_bytes};
pub use home::{Home, SocketPath};
pub use poller::Poller;
pub use protocol::{Connect, Request, Response, VERSION};
