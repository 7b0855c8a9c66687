//! A message on a dead-letter queue.

use weir_client::convert::Form;
use weir_client::headers::DeadLetterHeader;
use weir_client::{Descriptor, Got, Message};

pub struct Letter {
    /// Its body may be cut short after the header.
    pub message: Message,
    /// `None` unless it starts with an MQDLH, in this machine's byte order.
    pub header: Option<DeadLetterHeader>,
    /// Of the data after any header.
    pub length: usize,
    pub token: u128,
}

impl From<Got> for Letter {
    fn from(Got { message, length, token, .. }: Got) -> Self {
        let is_native = !Form::of(&message.descriptor).is_big_endian();
        let header = DeadLetterHeader::split(&message).filter(|_| is_native).map(|(header, _)| header);
        let length = length as usize - header.as_ref().map_or(0, size_of_val);
        Self { message, header, length, token }
    }
}

impl Letter {
    /// The message as it was before it was dead-lettered.
    pub fn original(&self) -> Message {
        let Some(header) = &self.header else { return self.message.clone() };
        let descriptor = Descriptor {
            format: header.format,
            encoding: header.encoding,
            ccsid: Form::of(&self.message.descriptor).with_ccsid(header.ccsid).ccsid,
            ..self.message.descriptor
        };
        Message { descriptor, body: self.message.body.slice(size_of_val(header)..), ..self.message.clone() }
    }
}
