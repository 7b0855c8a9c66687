//! The blocking Rust client of the Weir queue manager.
//!
//! ```no_run
//! use weir_client::{Connection, GetRequest, Message, OpenOptions};
//!
//! let connection = Connection::connect("QM1")?;
//! let queue = connection.open("ORDERS", OpenOptions::OUTPUT | OpenOptions::INPUT_SHARED)?;
//! queue.put(&mut Message::text("one order"))?;
//! let got = queue.get(GetRequest::default())?;
//! assert_eq!(got.message.body, "one order");
//! # Ok::<(), weir_client::MqError>(())
//! ```

mod connection;
mod object;
mod socket;

pub use connection::Connection;
pub use object::Object;
pub use socket::SocketSession;
pub use weir_types::*;
pub use weir_wire::Home;
