//! Frames: a little-endian 32-bit length, then one value in postcard's encoding.

use std::io;

use bytes::{Buf, BufMut, Bytes, BytesMut};
use postcard::de_flavors::{Flavor, Slice};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tokio_util::codec::{Decoder, Encoder};

use crate::COMMANDS_MAX;

/// Room for the longest message, its headers, and the smaller messages of a batch before it.
pub const FRAME_BYTES_MAX: usize = weir_types::MESSAGE_BYTES_MAX + (8 << 20);
/// Of a value's bytes that are not text or data. Each may take 32 bytes of memory, as an item of a list.
const STRUCTURE_BYTES_MAX: usize = 1 << 20;
const GREETING_BYTES_MAX: usize = 4096;
const READ_AHEAD_BYTES: usize = 256 << 10;
const KEPT_BUFFER_BYTES_MAX: usize = 8 << 20;

#[derive(Debug, thiserror::Error)]
pub enum FrameError {
    #[error("{0}")]
    Io(#[from] io::Error),
    #[error("a frame of {length} bytes is over the limit of {limit}")]
    TooLong { length: usize, limit: usize },
    #[error("a frame has over {STRUCTURE_BYTES_MAX} bytes besides its texts and data")]
    TooManyFields,
    #[error("a request has over {COMMANDS_MAX} commands")]
    TooManyCommands,
    #[error("a frame is malformed: {0}")]
    Malformed(#[from] postcard::Error),
    #[error("the peer speaks version {theirs} of the protocol, and this end speaks version {ours}")]
    Version { theirs: u32, ours: u32 },
}

/// The first frame of any connection. Its form never changes, so a version is always refused by name.
#[derive(Debug, Serialize, Deserialize)]
pub struct Greeting {
    version: u32,
    content: Bytes,
}

impl Greeting {
    pub fn new(version: u32, content: &impl Serialize) -> Self {
        Self { version, content: to_bytes(content) }
    }

    pub fn content<T: DeserializeOwned>(&self, ours: u32) -> Result<T, FrameError> {
        if self.version != ours {
            return Err(FrameError::Version { theirs: self.version, ours });
        }
        from_bytes(&self.content)
    }
}

pub fn to_bytes(value: &impl Serialize) -> Bytes {
    postcard::to_stdvec(value).expect("every frame type has a postcard form").into()
}

pub fn from_bytes<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, FrameError> {
    Ok(postcard::from_bytes(bytes)?)
}

/// For bytes from someone who may not take much of this process's memory.
pub fn from_untrusted_bytes<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, FrameError> {
    if bytes.len() <= STRUCTURE_BYTES_MAX {
        return from_bytes(bytes);
    }
    let mut reader = postcard::Deserializer::from_flavor(Metered { bytes: Slice::new(bytes), count: 0 });
    let value = T::deserialize(&mut reader);
    if reader.finalize()? > STRUCTURE_BYTES_MAX { Err(FrameError::TooManyFields) } else { Ok(value?) }
}

/// Counts the bytes that are read one by one, as all are but those of texts and data.
struct Metered<'a> {
    bytes: Slice<'a>,
    count: usize,
}

impl<'a> Flavor<'a> for Metered<'a> {
    type Remainder = usize;
    type Source = &'a [u8];

    fn pop(&mut self) -> postcard::Result<u8> {
        self.count += 1;
        if self.count > STRUCTURE_BYTES_MAX {
            Err(postcard::Error::DeserializeUnexpectedEnd)
        } else {
            self.bytes.pop()
        }
    }

    fn try_take_n(&mut self, length: usize) -> postcard::Result<&'a [u8]> {
        self.bytes.try_take_n(length)
    }

    fn finalize(self) -> postcard::Result<usize> {
        Ok(self.count)
    }
}

/// Decodes frames of type `In`, and encodes any.
pub struct Codec<In> {
    limit: usize,
    read: fn(&[u8]) -> Result<In, FrameError>,
}

impl Codec<Greeting> {
    pub fn greeting() -> Self {
        Self { limit: GREETING_BYTES_MAX, ..Self::default() }
    }
}

impl<In: DeserializeOwned> Codec<In> {
    /// A queue manager's answer may hold the properties of thousands of messages.
    pub fn answers() -> Self {
        Self { read: from_bytes, ..Self::default() }
    }
}

impl<In: DeserializeOwned> Default for Codec<In> {
    fn default() -> Self {
        Self { limit: FRAME_BYTES_MAX, read: from_untrusted_bytes }
    }
}

impl<In: DeserializeOwned> Decoder for Codec<In> {
    type Item = In;
    type Error = FrameError;

    fn decode(&mut self, buffer: &mut BytesMut) -> Result<Option<In>, FrameError> {
        let Some((length, rest)) = buffer.split_first_chunk() else { return Ok(None) };
        let length = u32::from_le_bytes(*length) as usize;
        if length > self.limit {
            return Err(FrameError::TooLong { length, limit: self.limit });
        }
        let Some(frame) = rest.get(..length) else {
            // Room follows the bytes that have come, never the length that is merely claimed.
            buffer.reserve(READ_AHEAD_BYTES.min(self.limit));
            return Ok(None);
        };
        let value = (self.read)(frame)?;
        buffer.advance(4 + length);
        if length > KEPT_BUFFER_BYTES_MAX {
            *buffer = BytesMut::from(&buffer[..]);
        }
        Ok(Some(value))
    }
}

impl<In, Out: Serialize> Encoder<&Out> for Codec<In> {
    type Error = FrameError;

    fn encode(&mut self, value: &Out, buffer: &mut BytesMut) -> Result<(), FrameError> {
        if buffer.is_empty() && buffer.try_reclaim(KEPT_BUFFER_BYTES_MAX) {
            *buffer = BytesMut::new();
        }
        let start = buffer.len();
        buffer.put_u32_le(0);
        postcard::to_io(value, buffer.writer())?;
        let length = buffer.len() - start - 4;
        if length > FRAME_BYTES_MAX {
            buffer.truncate(start);
            return Err(FrameError::TooLong { length, limit: FRAME_BYTES_MAX });
        }
        buffer[start..start + 4].copy_from_slice(&(length as u32).to_le_bytes());
        Ok(())
    }
}
