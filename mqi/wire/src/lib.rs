//! How a client finds a queue manager and what the two send each other. `docs/protocol.md` has
//! the bytes. Nothing here knows what a queue is.

mod address;
mod channel_table;
mod codec;
mod home;
mod poller;
mod protocol;

pub use address::{Address, DEFAULT_PORT, addresses, local_address};
pub use channel_table::{ClientChannel, Reconnect, TABLE_FILE, Table};
pub use codec::{Codec, FRAME_BYTES_MAX, FrameError, Greeting, from_bytes, from_untrusted_bytes, to_bytes};
pub use home::{Home, SocketPath};
pub use poller::Poller;
pub use protocol::{
    CLEAR_PREAMBLE, COMMANDS_MAX, ClientHello, Connect, Credentials, Request, Response, VERSION, Welcome,
    agreed_heartbeat, silence_max,
};
