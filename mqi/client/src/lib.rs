//! The Rust client of the Weir queue manager. This is the blocking form, and [`asynchronous`] the other.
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

pub mod asynchronous;
mod channels;
mod connection;
mod connector;
mod dial;
mod handles;
mod link;
mod object;
mod read_ahead;
mod reconnection;
mod session;
mod socket;
mod subscription;
mod transport;
mod unit_of_work;

pub use channels::{read_table, table_path};
pub use connection::Connection;
pub use connector::{Binding, Connector};
pub use object::Object;
pub use session::ClientSession;
pub use socket::Interrupter;
pub use subscription::Subscription;
pub use transport::Transport;
pub use unit_of_work::UnitOfWork;
pub use weir_types::*;
pub use weir_wire::{ClientChannel, Home, Reconnect, Table};
