//! The ten types of property, and their text in an MQRFH2.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum PropertyValue {
    Null,
    Boolean(bool),
    Bytes(#[serde(with = "serde_bytes")] Vec<u8>),
    Int8(i8),
    Int16(i16),
    Int32(i32),
    Int64(i64),
    Float32(f32),
    Float64(f64),
    String(String),
}

macro_rules! value_from {
    ($($type:ty => $variant:ident),*) => {$(
        impl From<$type> for PropertyValue {
            fn from(value: $type) -> Self {
                Self::$variant(value.into())
            }
        }
    )*};
}
value_from!(bool => Boolean, Vec<u8> => Bytes, &[u8] => Bytes, i8 => Int8, i16 => Int16, i32 => Int32);
value_from!(i64 => Int64, f32 => Float32, f64 => Float64, String => String, &str => String);

impl PropertyValue {
    /// The MQTYPE_ value.
    pub fn type_code(&self) -> i32 {
        match self {
            Self::Null => 2,
            Self::Boolean(_) => 4,
            Self::Bytes(_) => 8,
            Self::Int8(_) => 16,
            Self::Int16(_) => 32,
            Self::Int32(_) => 64,
            Self::Int64(_) => 128,
            Self::Float32(_) => 256,
            Self::Float64(_) => 512,
            Self::String(_) => 1024,
        }
    }

    /// An element's `dt` attribute, which a string and a null do without.
    pub(super) fn data_type(&self) -> Option<&'static str> {
        Some(match self {
            Self::Null | Self::String(_) => return None,
            Self::Boolean(_) => "boolean",
            Self::Bytes(_) => "bin.hex",
            Self::Int8(_) => "i1",
            Self::Int16(_) => "i2",
            Self::Int32(_) => "i4",
            Self::Int64(_) => "i8",
            Self::Float32(_) => "r4",
            Self::Float64(_) => "r8",
        })
    }

    /// `None` if the text is not of that `dt`, or there is no such `dt`.
    pub(super) fn parse(data_type: &str, text: &str) -> Option<Self> {
        let word = text.trim();
        Some(match data_type.to_ascii_lowercase().as_str() {
            "string" => text.into(),
            "boolean" if word == "1" || word.eq_ignore_ascii_case("true") => true.into(),
            "boolean" if word == "0" || word.eq_ignore_ascii_case("false") => false.into(),
            "bin.hex" => hex::decode(word).ok()?.into(),
            "i1" => Self::Int8(word.parse().ok()?),
            "i2" => Self::Int16(word.parse().ok()?),
            "i4" => Self::Int32(word.parse().ok()?),
            "i8" | "int" => Self::Int64(word.parse().ok()?),
            "r4" => Self::Float32(word.parse().ok()?),
            "r8" => Self::Float64(word.parse().ok()?),
            _ => return None,
        })
    }
}

/// As an MQRFH2 has it, before escaping.
impl fmt::Display for PropertyValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Null => Ok(()),
            Self::Boolean(value) => u8::from(*value).fmt(f),
            Self::Bytes(bytes) => hex::encode_upper(bytes).fmt(f),
            Self::Int8(number) => number.fmt(f),
            Self::Int16(number) => number.fmt(f),
            Self::Int32(number) => number.fmt(f),
            Self::Int64(number) => number.fmt(f),
            Self::Float32(number) => write!(f, "{number:?}"),
            Self::Float64(number) => write!(f, "{number:?}"),
            Self::String(text) => text.fmt(f),
        }
    }
}
