//! Names and MQCHARV strings in the caller's structures.

use weir_client::convert::{self, Form};
use weir_client::{MqResult, Name, Text};

use crate::abi::*;
use crate::outcome::fail;
use crate::pointer::{Plain, Pointer};

pub fn name(field: &Text<48>, reason: i32) -> MqResult<Name> {
    Name::try_from(field).map_err(|error| fail(reason, format!("{field:?} is not a name: {error}")))
}

/// Each method takes the structure that the string's offset counts from.
impl MQCHARV {
    pub fn text<S: Plain>(&self, structure: Pointer<S>, reason: i32) -> MqResult<String> {
        let buffer = self
            .VSPtr
            .or_offset(structure, self.VSOffset)
            .buffer_or_string(self.VSLength, (reason, reason))?;
        let text = convert::decode(buffer.bytes(), Form::NATIVE.with_ccsid(self.VSCCSID));
        text.map(Into::into).map_err(|error| fail(reason, error.cause))
    }

    /// Gives the whole length even if the text is cut. Says whether it was all there, or was not wanted.
    pub fn set_text<S: Plain>(&mut self, structure: Pointer<S>, text: &str) -> bool {
        let wanted = Form::NATIVE.with_ccsid(self.VSCCSID);
        let bytes = convert::encode(text, wanted).unwrap_or_else(|_| {
            self.VSCCSID = convert::UTF_8;
            text.as_bytes().into()
        });
        self.VSLength = bytes.len() as i32;
        match self.VSPtr.or_offset(structure, self.VSOffset).buffer(self.VSBufSize, (MQRC_NONE, MQRC_NONE)) {
            Ok(buffer) if buffer.length > 0 => buffer.write(&bytes),
            _ => true,
        }
    }
}
