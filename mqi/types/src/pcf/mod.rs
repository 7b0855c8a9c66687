//! Programmable command format: the structures of commands, replies, events and statistics.

mod decode;
mod encode;
pub mod selector;

use serde::{Deserialize, Serialize};

use crate::{Message, Text};

pub use decode::PcfError;

pub const ADMIN_FORMAT: Text<8> = Text::new("MQADMIN");
pub const EVENT_FORMAT: Text<8> = Text::new("MQEVENT");

/// MQCFT_ values for the header.
pub mod kind {
    pub const COMMAND: i32 = 1;
    pub const RESPONSE: i32 = 2;
    pub const EVENT: i32 = 7;
    pub const COMMAND_XR: i32 = 16;
    pub const STATISTICS: i32 = 21;
}

/// MQCFT_ values for a field.
pub(crate) mod structure {
    pub const INTEGER: i32 = 3;
    pub const STRING: i32 = 4;
    pub const INTEGER_LIST: i32 = 5;
    pub const STRING_LIST: i32 = 6;
    pub const BYTE_STRING: i32 = 9;
    pub const INTEGER_FILTER: i32 = 13;
    pub const STRING_FILTER: i32 = 14;
    pub const BYTE_STRING_FILTER: i32 = 15;
    pub const GROUP: i32 = 20;
    pub const INTEGER64: i32 = 23;
    pub const INTEGER64_LIST: i32 = 25;
}

pub(crate) const HEADER_BYTES: i32 = 36;

/// An MQCFH and what follows it.
#[derive(Clone, Debug, PartialEq)]
pub struct Pcf {
    pub kind: i32,
    pub command: i32,
    pub sequence_number: i32,
    pub is_last: bool,
    pub completion: i32,
    pub reason: i32,
    pub fields: Vec<Field>,
}

pub type Field = (i32, Data);

/// Text is decoded without its padding, and encoded as it is given.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Data {
    Integer(i32),
    Integer64(i64),
    Integers(Vec<i32>),
    Integers64(Vec<i64>),
    Text(String),
    Texts(Vec<String>),
    Bytes(Vec<u8>),
    /// An MQCFOP_ operator, and an integer, text or bytes to compare with.
    Filter(i32, Box<Data>),
    Group(Vec<Field>),
}

impl Data {
    /// Blank-padded to a fixed length, as PCF gives names.
    pub fn padded(text: &str, length: usize) -> Self {
        Self::Text(format!("{text}{:1$}", "", length.saturating_sub(text.len())))
    }

    pub fn name(name: crate::Name) -> Self {
        Self::padded(name.as_str(), 48)
    }

    /// A count that stops at the largest value that PCF's integer holds.
    pub fn count(count: impl TryInto<i32>) -> Self {
        Self::Integer(count.try_into().unwrap_or(i32::MAX))
    }
}

impl Pcf {
    pub fn new(kind: i32, command: i32, fields: Vec<Field>) -> Self {
        Self { kind, command, sequence_number: 1, is_last: true, completion: 0, reason: 0, fields }
    }

    pub fn field(&self, selector: i32) -> Option<&Data> {
        self.fields.iter().find(|(own, _)| *own == selector).map(|(_, data)| data)
    }

    /// In UTF-8 and the native encoding.
    pub fn to_message(&self) -> Message {
        let format = if self.kind == kind::EVENT { EVENT_FORMAT } else { ADMIN_FORMAT };
        Message::new(self.encode()).with(|descriptor| (descriptor.format, descriptor.ccsid) = (format, 1208))
    }
}
