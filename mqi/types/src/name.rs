//! Names of queue managers and their objects.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::Text;

/// At most 48 of `A-Z a-z 0-9 . / _ %`, with case kept. It may be blank, which MQ uses for "none".
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Name(Text<48>);

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum NameError {
    #[error("a name has at most 48 characters, and this one has {0}")]
    TooLong(usize),
    #[error("a name is made of letters, digits and . / _ %, and cannot hold {0:?}")]
    Character(char),
}

impl Name {
    pub const BLANK: Self = Self(Text::BLANK);

    /// For names written in the source: an invalid one panics, at compile time in a constant.
    pub const fn literal(text: &str) -> Self {
        assert!(text.len() <= 48);
        let mut index = 0;
        while index < text.len() {
            assert!(Self::allows(text.as_bytes()[index] as char));
            index += 1;
        }
        Self(Text::new(text))
    }

    pub const fn allows(character: char) -> bool {
        character.is_ascii_alphanumeric() || matches!(character, '.' | '/' | '_' | '%')
    }

    pub fn as_str(&self) -> &str {
        str::from_utf8(self.0.0.trim_ascii_end()).expect("a name is ASCII")
    }

    pub fn is_blank(&self) -> bool {
        self.0.0[0] == b' '
    }

    pub fn or(self, other: Self) -> Self {
        if self.is_blank() { other } else { self }
    }

    pub fn field(self) -> Text<48> {
        self.0
    }
}

impl FromStr for Name {
    type Err = NameError;

    fn from_str(text: &str) -> Result<Self, NameError> {
        let text = text.trim_end_matches(' ');
        match text.chars().find(|&character| !Self::allows(character)) {
            Some(character) => Err(NameError::Character(character)),
            None if text.len() > 48 => Err(NameError::TooLong(text.len())),
            None => Ok(Self(Text::new(text))),
        }
    }
}

impl TryFrom<&Text<48>> for Name {
    type Error = NameError;

    fn try_from(field: &Text<48>) -> Result<Self, NameError> {
        field.to_text().parse()
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl fmt::Debug for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_str().fmt(f)
    }
}

impl Serialize for Name {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}

impl<'de> Deserialize<'de> for Name {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        <&str>::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
    }
}
