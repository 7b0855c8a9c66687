//! Conversion between character sets and byte orders: of text, of PCF, and of a chain of MQ's headers.
//!
//! Nothing is ever replaced by a substitute. What cannot be converted is left as it was, and whatever
//! describes it still does.

mod code_page;
mod layout;
mod pcf;
mod structure;
#[cfg(test)]
mod tests;

use std::borrow::Cow;

pub use code_page::{decode, encode, text};

use crate::{Descriptor, Got, Message, MqError, MqResult, Reason, Text};
use layout::Content;

pub const UTF_8: i32 = 1208;
const INTEGER_ORDER_MASK: i32 = 0xf;
const BIG_ENDIAN: i32 = 1;
const LITTLE_ENDIAN: i32 = 2;

/// How data is written: a CCSID for its text, and an MQENC_ value for its numbers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Form {
    pub ccsid: i32,
    pub encoding: i32,
}

impl Form {
    pub const NATIVE: Self = Self { ccsid: UTF_8, encoding: Descriptor::NATIVE_ENCODING };

    pub fn of(descriptor: &Descriptor) -> Self {
        Self { encoding: descriptor.encoding, ..Self::NATIVE }.with_ccsid(descriptor.ccsid)
    }

    /// The MQCCSI_ values, none of which is above zero, all mean "as before".
    pub fn with_ccsid(self, ccsid: i32) -> Self {
        if ccsid > 0 { Self { ccsid, ..self } } else { self }
    }

    pub fn is_big_endian(self) -> bool {
        self.encoding & INTEGER_ORDER_MASK == BIG_ENDIAN
    }

    fn check_byte_order(self, reason: Reason) -> MqResult<()> {
        match self.encoding & INTEGER_ORDER_MASK {
            BIG_ENDIAN | LITTLE_ENDIAN => Ok(()),
            _ => Err(reason.because(format!("encoding {} gives no byte order", self.encoding))),
        }
    }
}

/// MQGMO_CONVERT, for a buffer of `bytes_max`. A failure becomes the message's warning, and is returned
/// for its cause.
pub fn got(got: &mut Got, to: Form, bytes_max: usize) -> Option<MqError> {
    if got.warning == Some(Reason::TRUNCATED_MSG_FAILED) {
        return None;
    }
    let mut converted = got.message.clone();
    let is_cut = got.message.body.len() < got.length as usize;
    let mut failure = convert(&mut converted, to, is_cut).err();
    if is_cut {
        converted.body.truncate(bytes_max);
        got.message = converted;
    } else if converted.body.len() <= bytes_max {
        (got.length, got.message) = (converted.body.len() as u32, converted);
    } else {
        let cause = format!("once converted, the message needs {} bytes", converted.body.len());
        failure = Some(Reason::CONVERTED_MSG_TOO_BIG.because(cause));
    }
    got.warning = got.warning.or(failure.as_ref().map(|failure| failure.reason));
    failure
}

/// After an error the message is still whole and rightly described, and its first headers may be converted.
pub fn message(message: &mut Message, to: Form) -> MqResult<()> {
    convert(message, to, false)
}

fn convert(message: &mut Message, to: Form, is_cut: bool) -> MqResult<()> {
    let mut chain = Chain {
        rest: Cow::Borrowed(&message.body),
        from: Form::of(&message.descriptor),
        format: message.descriptor.format,
        to,
        headers: Vec::new(),
        described_at: None,
        is_changed: false,
    };
    let result = chain.convert(is_cut);
    let Chain { headers, rest, is_changed, described_at, .. } = chain;
    // A header that cannot say what form its data is in must keep the same form as that data.
    if is_changed && (result.is_ok() || described_at.is_some()) {
        message.body = match rest {
            Cow::Owned(data) if headers.is_empty() => data.into(),
            rest => [&headers, &rest[..]].concat().into(),
        };
        (message.descriptor.ccsid, message.descriptor.encoding) = (to.ccsid, to.encoding);
    }
    result
}

/// A walk along a message's headers to its data.
struct Chain<'a> {
    rest: Cow<'a, [u8]>,
    /// Of `rest`, as is `format`.
    from: Form,
    format: Text<8>,
    to: Form,
    /// Those already converted.
    headers: Vec<u8>,
    /// Where the last of them says what form `rest` is in.
    described_at: Option<usize>,
    is_changed: bool,
}

impl Chain<'_> {
    fn convert(&mut self, is_cut: bool) -> MqResult<()> {
        while let Cow::Borrowed(rest @ [_, ..]) = self.rest {
            let (from, to) = (self.from, self.to);
            let data = match layout::content(self.format) {
                Some(Content::Header(layout)) => match structure::header(layout, rest, from, to) {
                    Ok(header) => {
                        self.note_converted();
                        self.described_at = header.described_at.map(|at| self.headers.len() + at);
                        self.headers.extend(header.converted);
                        (self.from, self.format) = (header.next_form, header.next_format);
                        self.rest = Cow::Borrowed(header.rest);
                        continue;
                    }
                    Err(_) if from == to => return Ok(()),
                    Err(error) => return Err(error),
                },
                _ if from == to => return Ok(()),
                Some(Content::Text) if is_cut => code_page::cut_text(rest, from, to)?.into_owned(),
                Some(Content::Text) => text(rest, from, to)?.into_owned(),
                Some(Content::Pcf) => pcf::convert(rest, from, to)?,
                None => {
                    let cause = format!("data of format {:?} cannot be converted", self.format);
                    return Err(Reason::FORMAT_ERROR.because(cause));
                }
            };
            self.note_converted();
            self.rest = Cow::Owned(data);
        }
        Ok(())
    }

    /// Makes the header before the part just converted say so.
    fn note_converted(&mut self) {
        if self.from == self.to {
            return;
        }
        self.is_changed = true;
        if let Some(at) = self.described_at {
            structure::overwrite(&mut self.headers[at..], self.to.encoding, self.to);
            structure::overwrite(&mut self.headers[at + 4..], self.to.ccsid, self.to);
        }
    }
}
