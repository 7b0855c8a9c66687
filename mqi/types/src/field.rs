//! The fixed-width fields that MQ structures are made of.

use std::borrow::Cow;
use std::fmt;

use serde::{Deserialize, Serialize};
use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout};

/// Blank-padded text. A NUL ends it, as C programs expect.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(transparent)]
pub struct Text<const N: usize>(pub [u8; N]);

impl<const N: usize> Text<N> {
    pub const BLANK: Self = Self([b' '; N]);

    /// Keeps as many whole characters as fit.
    pub const fn new(text: &str) -> Self {
        let (kept, _) = text.as_bytes().split_at(text.floor_char_boundary(N));
        let mut field = [b' '; N];
        field.split_at_mut(kept.len()).0.copy_from_slice(kept);
        Self(field)
    }

    pub fn trimmed(&self) -> &[u8] {
        let end = self.0.iter().position(|&byte| byte == 0).unwrap_or(N);
        self.0[..end].trim_ascii_end()
    }

    pub fn is_blank(&self) -> bool {
        *self == Self::BLANK || self.trimmed().is_empty()
    }

    pub fn to_text(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(self.trimmed())
    }
}

impl<const N: usize> Default for Text<N> {
    fn default() -> Self {
        Self::BLANK
    }
}

impl<const N: usize> fmt::Display for Text<N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.to_text())
    }
}

impl<const N: usize> fmt::Debug for Text<N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.to_text().fmt(f)
    }
}

/// A message, correlation or group identifier.
#[derive(
    Clone,
    Copy,
    Default,
    PartialEq,
    Eq,
    Hash,
    FromBytes,
    IntoBytes,
    Immutable,
    KnownLayout,
    Serialize,
    Deserialize,
)]
#[repr(transparent)]
pub struct Id(#[serde(with = "serde_bytes")] pub [u8; 24]);

impl Id {
    /// On a put this asks for a new identifier, and on a get it matches any.
    pub const NONE: Self = Self([0; 24]);

    /// Pads with zeros, and gives nothing for more than 24 bytes.
    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let mut id = Self::NONE;
        id.0.get_mut(..bytes.len())?.copy_from_slice(bytes);
        Some(id)
    }

    pub fn is_none(&self) -> bool {
        *self == Self::NONE
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&hex::encode_upper(self.0))
    }
}

impl fmt::Debug for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
