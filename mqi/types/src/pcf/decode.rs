//! Bytes to PCF. A count is believed only as far as there are bytes to back it.

use nom::number::Endianness;

use super::structure::*;
use super::{Data, Field, HEADER_BYTES, Pcf};
use crate::Message;
use crate::convert::{self, Form};

const GROUP_DEPTH_MAX: usize = 8;
const INTEGER_ORDER_MASK: i32 = 0xf;
const BIG_ENDIAN: i32 = 1;
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{cause} (reason {reason})")]
pub struct PcfError {
    /// An MQRCCF_ value.
    pub reason: i32,
    /// The field at fault, if one is.
    pub selector: Option<i32>,
    pub cause: String,
}

impl PcfError {
    pub fn new(reason: i32, cause: impl Into<String>) -> Self {
        Self { reason, selector: None, cause: cause.into() }
    }

    pub fn unless(holds: bool, reason: i32, cause: &str) -> Result<(), Self> {
        if holds { Ok(()) } else { Err(Self::new(reason, cause)) }
    }

    pub fn at(self, selector: i32) -> Self {
        Self { selector: Some(selector), ..self }
    }
}

#[derive(Clone, Copy)]
struct Reader<'a> {
    rest: &'a [u8],
    order: Endianness,
    ccsid: i32,
}

impl Pcf {
    /// Follows the descriptor's Encoding and CCSID.
    pub fn decode(message: &Message) -> Result<Self, PcfError> {
        let mut reader = Reader::of(message);
        let short = || PcfError::new(3016, "the message is shorter than an MQCFH");
        let header: Vec<i32> = reader.list(9, Reader::integer).ok_or_else(short)?;
        let [kind, length, version, command, sequence_number, control, completion, reason, count] =
            header[..]
        else {
            return Err(short());
        };
        PcfError::unless(length == HEADER_BYTES, 3002, "the MQCFH's StrucLength is not 36")?;
        PcfError::unless((1..=3).contains(&version), 3003, "the MQCFH's Version is not 1, 2 or 3")?;
        PcfError::unless((0..=1).contains(&control), 3005, "the MQCFH's Control is not 0 or 1")?;
        PcfError::unless(count >= 0, 3006, "the MQCFH's ParameterCount is negative")?;
        let fields = reader.fields(count, 0)?;
        PcfError::unless(reader.rest.is_empty(), 3016, "the message is longer than its ParameterCount says")?;
        Ok(Self { kind, command, sequence_number, is_last: control == 1, completion, reason, fields })
    }

    /// The header's Command, for the reply to a message that cannot be decoded.
    pub fn command_of(message: &Message) -> i32 {
        Reader::of(message).list(4, Reader::integer).map_or(0, |header| header[3])
    }
}

impl<'a> Reader<'a> {
    fn of(message: &'a Message) -> Self {
        let is_big = message.descriptor.encoding & INTEGER_ORDER_MASK == BIG_ENDIAN;
        Self {
            rest: &message.body,
            order: if is_big { Endianness::Big } else { Endianness::Little },
            ccsid: message.descriptor.ccsid,
        }
    }

    fn parse<T>(&mut self, parser: impl Fn(&'a [u8]) -> nom::IResult<&'a [u8], T, ()>) -> Option<T> {
        let (rest, value) = parser(self.rest).ok()?;
        self.rest = rest;
        Some(value)
    }

    fn integer(&mut self) -> Option<i32> {
        self.parse(nom::number::complete::i32(self.order))
    }

    fn integer64(&mut self) -> Option<i64> {
        self.parse(nom::number::complete::i64(self.order))
    }

    fn take(&mut self, length: i32) -> Option<&'a [u8]> {
        self.rest.split_off(..usize::try_from(length).ok()?)
    }

    fn list<T>(&mut self, count: i32, item: fn(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        (0..usize::try_from(count).ok()?).map(|_| item(self)).collect()
    }

    fn fields(&mut self, count: i32, depth: usize) -> Result<Vec<Field>, PcfError> {
        (0..count).map(|_| self.field(depth)).collect()
    }

    fn field(&mut self, depth: usize) -> Result<Field, PcfError> {
        let missing = || PcfError::new(3016, "the message is shorter than its ParameterCount says");
        let [structure, length, selector] = self.list(3, Self::integer).ok_or_else(missing)?[..] else {
            return Err(missing());
        };
        let length_reason = match structure {
            INTEGER | INTEGER64 => 3009,
            STRING => 3010,
            INTEGER_LIST | INTEGER64_LIST => 3028,
            STRING_LIST => 3024,
            BYTE_STRING => 3255,
            INTEGER_FILTER => 3241,
            STRING_FILTER => 3245,
            BYTE_STRING_FILTER => 3264,
            GROUP if depth < GROUP_DEPTH_MAX => 3258,
            _ => {
                return Err(PcfError::new(
                    3013,
                    format!("{structure} is not a type of structure that can stand here"),
                )
                .at(selector));
            }
        };
        let bad_length = || {
            PcfError::new(length_reason, "a structure's lengths do not agree with each other or the message")
                .at(selector)
        };
        let mut inner = Self { rest: self.take(length.saturating_sub(12)).ok_or_else(bad_length)?, ..*self };
        let data = match structure {
            GROUP => Data::Group(self.fields(inner.integer().ok_or_else(bad_length)?, depth + 1)?),
            _ => inner.data(structure).ok_or_else(bad_length)?.map_err(|error| error.at(selector))?,
        };
        Ok((selector, data))
    }

    /// `None` if the structure is too short for what it says it holds.
    fn data(&mut self, structure: i32) -> Option<Result<Data, PcfError>> {
        let first = self.integer()?;
        let filter = |operand: Data| Data::Filter(first, Box::new(operand));
        Some(Ok(match structure {
            INTEGER => Data::Integer(first),
            INTEGER64 => Data::Integer64(self.integer64()?),
            INTEGER_LIST => Data::Integers(self.list(first, Self::integer)?),
            INTEGER64_LIST => Data::Integers64(self.list(first, Self::integer64)?),
            BYTE_STRING => Data::Bytes(self.take(first)?.into()),
            STRING => {
                let length = self.integer()?;
                return Some(self.text(first, length)?.map(Data::Text));
            }
            STRING_LIST => {
                let (count, length) = (self.integer()?, self.integer()?);
                let count = if length == 0 { count.min(0) } else { count };
                let texts: Vec<_> = (0..usize::try_from(count).ok()?)
                    .map(|_| self.text(first, length))
                    .collect::<Option<_>>()?;
                return Some(texts.into_iter().collect::<Result<_, _>>().map(Data::Texts));
            }
            INTEGER_FILTER => filter(self.data(INTEGER)?.ok()?),
            STRING_FILTER => return Some(self.data(STRING)?.map(filter)),
            _ => filter(self.data(BYTE_STRING)?.ok()?),
        }))
    }

    fn text(&mut self, ccsid: i32, length: i32) -> Option<Result<String, PcfError>> {
        let ccsid = if ccsid <= 0 { self.ccsid } else { ccsid };
        let encoding = if self.order == Endianness::Big { BIG_ENDIAN } else { Form::NATIVE.encoding };
        let bytes = self.take(length)?;
        // What follows a NUL is whatever was in the caller's buffer. In UTF-16 a zero byte is not one.
        let decoded = convert::decode(bytes, Form { ccsid, encoding }).or_else(|_| {
            convert::decode(
                bytes.split(|&byte| byte == 0).next().unwrap_or_default(),
                Form { ccsid, encoding },
            )
        });
        let trimmed =
            decoded.map(|text| text.split('\0').next().unwrap_or_default().trim_end_matches(' ').to_owned());
        Some(trimmed.map_err(|error| PcfError::new(3049, error.cause)))
    }
}
