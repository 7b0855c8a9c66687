//! Choosing dead letters by their fields.

use std::borrow::Cow;

use weir_client::Descriptor;
use weir_client::glob::{self, Wild};
use weir_client::headers::DeadLetterHeader;

use crate::Letter;
use crate::symbols::{self, REASON_PREFIXES};

const TEXT_BYTES_MAX: usize = 48;

/// By its keyword in a rule.
#[derive(Clone, Copy, Debug, PartialEq, strum::EnumString)]
#[strum(serialize_all = "UPPERCASE")]
pub enum Field {
    ApplIdat,
    ApplName,
    ApplType,
    DestQ,
    DestQm,
    Feedback,
    Format,
    MsgType,
    Persist,
    Reason,
    ReplyQ,
    ReplyQm,
    UserId,
}

#[derive(Clone, Debug)]
pub struct Pattern {
    field: Field,
    /// A number is matched as its digits.
    wanted: Vec<Wild<char>>,
}

impl Field {
    /// How the names of its values start, if it is a number.
    fn prefixes(self) -> Option<&'static [&'static str]> {
        match self {
            Self::ApplType => Some(&["MQAT_"]),
            Self::MsgType => Some(&["MQMT_"]),
            Self::Persist => Some(&["MQPER_"]),
            Self::Reason | Self::Feedback => Some(REASON_PREFIXES),
            _ => None,
        }
    }

    fn of<'a>(self, descriptor: &'a Descriptor, header: &'a DeadLetterHeader) -> Cow<'a, str> {
        let digits = |number: i32| number.to_string().into();
        match self {
            Self::ApplIdat => descriptor.identity_data.to_text(),
            Self::ApplName => descriptor.put.application.to_text(),
            Self::ApplType => digits(descriptor.put.application_type),
            Self::DestQ => header.queue.to_text(),
            Self::DestQm => header.qmgr.to_text(),
            Self::Feedback => digits(descriptor.feedback),
            Self::Format => header.format.to_text(),
            Self::MsgType => digits(descriptor.message_type),
            Self::Persist => digits(descriptor.persistence),
            Self::Reason => digits(header.reason),
            Self::ReplyQ => descriptor.reply_to_queue.to_text(),
            Self::ReplyQm => descriptor.reply_to_qmgr.to_text(),
            Self::UserId => descriptor.user.to_text(),
        }
    }
}

impl Pattern {
    /// The error says what the field takes.
    pub fn new(field: Field, text: &str) -> Result<Self, String> {
        let text = match field.prefixes().filter(|_| text.trim() != "*") {
            None if text.len() > TEXT_BYTES_MAX => {
                return Err(format!("takes at most {TEXT_BYTES_MAX} characters"));
            }
            None => text.trim_end().into(),
            Some(prefixes) => symbols::number(text.trim(), prefixes)
                .ok_or_else(|| {
                    format!("takes *, a number, or a name that starts with {}", prefixes.join(" or "))
                })?
                .to_string(),
        };
        Ok(Self { field, wanted: glob::parse(&text, '*', '?', None).expect("nothing is escaped") })
    }

    /// A message with no MQDLH matches nothing.
    pub fn matches(&self, letter: &Letter) -> bool {
        let value = letter.header.as_ref().map(|header| self.field.of(&letter.message.descriptor, header));
        value.is_some_and(|value| glob::matches(&self.wanted, value.chars()))
    }
}
