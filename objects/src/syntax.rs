//! The values that attributes take: reading them from words, checking them, and showing them.

use serde::{Deserialize, Serialize};
use weir_types::Name;

use crate::words::{Words, YES_NO};

const LIST_ITEMS_MAX: usize = 256;

/// Variants are stored by position: add new ones at the end.
#[derive(Clone, Debug, PartialEq, PartialOrd, Serialize, Deserialize)]
pub enum Value {
    /// Also a choice, by its PCF number.
    Number(i64),
    Text(String),
    Numbers(Vec<i64>),
    Texts(Vec<String>),
    Bytes(Vec<u8>),
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl From<Name> for Value {
    fn from(name: Name) -> Self {
        name.as_str().into()
    }
}

macro_rules! number_from {
    ($($type:ty)*) => {$(
        impl From<$type> for Value {
            fn from(number: $type) -> Self {
                Self::Number(i64::try_from(number).unwrap_or(i64::MAX))
            }
        }
    )*};
}
number_from!(bool i32 u32 i64 u64 usize);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Syntax {
    /// A number in `min..=max`, or one of `words`. A pure choice has an empty range.
    Number {
        min: i64,
        max: i64,
        words: Words,
    },
    /// Written bare, as SHARE or NOSHARE.
    Flag,
    /// At most this many bytes.
    Text(usize),
    /// Text that is never shown.
    Secret(usize),
    Name,
    Names,
    Texts(usize),
    Choices(Words),
    Numbers,
    /// This many bytes, written in hexadecimal.
    Hex(usize),
}

pub(crate) const COUNT: Syntax = number(0, i64::MAX);

pub(crate) const fn number(min: i64, max: i64) -> Syntax {
    number_or(min, max, &[])
}

pub(crate) const fn number_or(min: i64, max: i64, words: Words) -> Syntax {
    Syntax::Number { min, max, words }
}

pub(crate) const fn choice(words: Words) -> Syntax {
    number_or(1, 0, words)
}

impl Syntax {
    pub fn words(self) -> Words {
        match self {
            Self::Number { words, .. } | Self::Choices(words) => words,
            Self::Flag => YES_NO,
            _ => &[],
        }
    }

    pub fn is_list(self) -> bool {
        matches!(self, Self::Names | Self::Texts(_) | Self::Choices(_) | Self::Numbers)
    }

    pub fn is_text(self) -> bool {
        matches!(self, Self::Text(_) | Self::Secret(_) | Self::Name | Self::Names | Self::Texts(_))
    }

    pub fn number_of(self, word: &str) -> Option<i64> {
        self.words().iter().find(|(known, _)| known.eq_ignore_ascii_case(word)).map(|&(_, number)| number)
    }

    pub fn word_of(self, number: i64) -> Option<&'static str> {
        self.words().iter().find(|&&(_, known)| known == number).map(|&(word, _)| word)
    }

    /// The error says what is allowed.
    pub fn parse(self, items: &[&str]) -> Result<Value, String> {
        let number = |item: &&str| {
            let is_range =
                matches!(self, Self::Number { min, max, .. } if min <= max) || self == Self::Numbers;
            let written = item.trim().parse().ok().filter(|_| is_range);
            self.number_of(item.trim()).or(written).ok_or_else(|| self.expectation())
        };
        let texts = items.iter().map(|item| item.trim_end_matches(' ').to_owned());
        let value = match (self, items) {
            (Self::Names | Self::Texts(_), _) => {
                Value::Texts(texts.filter(|text| !text.is_empty()).collect())
            }
            (Self::Choices(_) | Self::Numbers, _) => {
                Value::Numbers(items.iter().map(number).collect::<Result<_, _>>()?)
            }
            (Self::Number { .. } | Self::Flag, [item]) => Value::Number(number(item)?),
            (Self::Hex(length), [item]) => {
                let mut bytes = hex::decode(item.trim()).map_err(|_| self.expectation())?;
                bytes.resize(length.max(bytes.len()), 0);
                Value::Bytes(bytes)
            }
            (_, [_]) => Value::Text(texts.collect()),
            _ => return Err("takes one value; put quotes round text that holds a blank or a comma".into()),
        };
        self.check(&value).map(|()| value)
    }

    pub fn check(self, value: &Value) -> Result<(), String> {
        let is_name =
            |text: &String| text.parse::<Name>().map(drop).map_err(|error| format!("takes a name: {error}"));
        let fits = |text: &String, length| text.len() <= length && !text.contains(['\0', '\n', '\r']);
        let valid = match (self, value) {
            (Self::Number { min, max, .. }, &Value::Number(n)) => {
                (min..=max).contains(&n) || self.word_of(n).is_some()
            }
            (Self::Flag, &Value::Number(n)) => self.word_of(n).is_some(),
            (Self::Text(length) | Self::Secret(length), Value::Text(text)) => fits(text, length),
            (Self::Name, Value::Text(text)) => return is_name(text),
            (Self::Names, Value::Texts(texts)) if texts.len() <= LIST_ITEMS_MAX => {
                return texts.iter().try_for_each(is_name);
            }
            (Self::Texts(length), Value::Texts(texts)) => {
                texts.len() <= LIST_ITEMS_MAX && texts.iter().all(|text| fits(text, length))
            }
            (Self::Choices(_), Value::Numbers(numbers)) => {
                (1..=LIST_ITEMS_MAX).contains(&numbers.len())
                    && numbers.iter().all(|&n| self.word_of(n).is_some())
            }
            (Self::Numbers, Value::Numbers(_)) => true,
            (Self::Hex(length), Value::Bytes(bytes)) => bytes.len() == length,
            _ => false,
        };
        if valid { Ok(()) } else { Err(self.expectation()) }
    }

    fn expectation(self) -> String {
        format!("takes {}", self.describe())
    }

    pub fn describe(self) -> String {
        let words = self.words().iter().map(|(word, _)| *word).collect::<Vec<_>>().join(", ");
        match self {
            Self::Number { min, max, .. } if min > max => format!("one of {words}"),
            Self::Number { min, max, words: [] } => format!("a number from {min} to {max}"),
            Self::Number { min, max, .. } => format!("a number from {min} to {max}, or {words}"),
            Self::Flag => "no value".into(),
            Self::Text(length) | Self::Secret(length) => format!("a line of at most {length} bytes"),
            Self::Name => "a name".into(),
            Self::Names => format!("up to {LIST_ITEMS_MAX} names"),
            Self::Texts(length) => format!("up to {LIST_ITEMS_MAX} texts of at most {length} bytes"),
            Self::Choices(_) => format!("a list of {words}"),
            Self::Numbers => "a list of numbers".into(),
            Self::Hex(length) => format!("up to {length} bytes in hexadecimal"),
        }
    }

    /// The inverse of `parse`: one item, or one for each member of a list.
    pub fn show(self, value: &Value) -> Vec<String> {
        let number = |&n: &i64| self.word_of(n).map_or_else(|| n.to_string(), str::to_owned);
        match value {
            Value::Number(n) => vec![number(n)],
            Value::Numbers(numbers) => numbers.iter().map(number).collect(),
            Value::Text(text) => vec![text.clone()],
            Value::Texts(texts) => texts.clone(),
            Value::Bytes(bytes) => vec![hex::encode_upper(bytes)],
        }
    }
}
