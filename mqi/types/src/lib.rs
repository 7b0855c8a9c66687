//! The vocabulary of the MQI: names, the message descriptor, options, headers and reason codes.
//! Nothing here does I/O.

mod call;
pub mod convert;
mod descriptor;
mod field;
mod get;
pub mod glob;
pub mod headers;
mod message;
mod name;
mod options;
pub mod pcf;
pub mod properties;
mod put;
mod reason;
pub mod sequence;
mod session;
mod subscribe;

pub use call::{Answer, AttributeValue, Call, Handle, Opened, Target};
pub use descriptor::{Descriptor, PutStamp, application_type, feedback, format, message_type, persistence};
pub use field::{Id, Text};
pub use get::{GetRequest, Got, Reader, Selection};
pub use message::Message;
pub use name::{Name, NameError};
pub use options::{
    CloseOptions, GetOptions, MessageFlags, OpenOptions, PutOptions, Report, SubscribeOptions,
};
pub use properties::{Properties, PropertyValue};
pub use put::{AsyncFault, AsyncStatus, Put, PutRequest, PutTarget};
pub use reason::{MqError, MqResult, Reason};
pub use session::Session;
pub use subscribe::{Subscribe, Subscribed, Topic};

/// The longest message that any queue manager accepts.
pub const MESSAGE_BYTES_MAX: usize = 100 * 1024 * 1024;
