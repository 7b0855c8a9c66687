//! The vocabulary of the MQI: names, the message descriptor, options, headers and reason codes.
//! Nothing here does I/O.

mod call;
pub mod convert;
mod descriptor;
mod field;
pub mod headers;
mod message;
mod name;
mod options;
pub mod pcf;
mod reason;
pub mod sequence;
mod session;

pub use call::{Answer, AttributeValue, Call, GetRequest, Got, Handle, Opened, PutTarget, Selection, Target};
pub use descriptor::{Descriptor, PutStamp, application_type, feedback, format, message_type, persistence};
pub use field::{Id, Text};
pub use message::Message;
pub use name::{Name, NameError};
pub use options::{CloseOptions, GetOptions, OpenOptions, PutOptions, Report};
pub use reason::{MqError, MqResult, Reason};
pub use session::Session;

/// The longest message that any queue manager accepts.
pub const MESSAGE_BYTES_MAX: usize = 100 * 1024 * 1024;
