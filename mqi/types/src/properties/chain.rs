//! The chain of headers at the front of a message's data, as far as its last MQRFH2. Each header
//! is described by the one before it, and the first by the descriptor.

use std::borrow::Cow;

use super::Properties;
use super::folder::{self, Folders};
use crate::convert::{Form, UTF_8};
use crate::{Descriptor, MqError, MqResult, Reason, Text, format};

const RFH2_FIXED_BYTES: usize = 36;
const RFH2_DESCRIPTION: usize = 12;
const RFH2_ID: &[u8] = b"RFH ";
const RFH2_ID_IN_EBCDIC: &[u8] = b"\xD9\xC6\xC8\x40";
const UTF_16: [i32; 3] = [1200, 13488, 17584];

/// The queue manager's own headers, which stay ahead of any MQRFH2: the format and identifier of
/// each, its length, and where it describes what follows.
const LEADING: [(Text<8>, &[u8], usize, usize); 3] = [
    (format::TRANSMISSION, b"XQH ", 428, 128),
    (format::EXTENSION, b"MDE ", 72, 12),
    (format::DEAD_LETTER, b"DLH ", 172, 108),
];

/// Encoding, CCSID and format, which every header has together and in this order.
#[derive(Clone, Copy)]
pub(super) struct Description {
    encoding: i32,
    ccsid: i32,
    format: Text<8>,
}

impl Description {
    fn of(descriptor: &Descriptor) -> Self {
        Self { encoding: descriptor.encoding, ccsid: descriptor.ccsid, format: descriptor.format }
    }

    pub fn put_in(self, descriptor: &mut Descriptor) {
        (descriptor.encoding, descriptor.ccsid, descriptor.format) = (self.encoding, self.ccsid, self.format);
    }

    fn form(self) -> Form {
        Form { ccsid: self.ccsid, encoding: self.encoding }
    }

    fn is_big_endian(self) -> bool {
        self.form().is_big_endian()
    }

    fn integer(self, bytes: &[u8], at: usize) -> Option<i32> {
        let bytes = *bytes.get(at..)?.first_chunk()?;
        Some(if self.is_big_endian() { i32::from_be_bytes(bytes) } else { i32::from_le_bytes(bytes) })
    }

    fn bytes(self, integer: i32) -> [u8; 4] {
        if self.is_big_endian() { integer.to_be_bytes() } else { integer.to_le_bytes() }
    }

    /// What a header of this description says, at `at`, of what follows it.
    fn next(self, header: &[u8], at: usize) -> Option<Self> {
        Some(Self {
            encoding: self.integer(header, at)?,
            ccsid: self.form().with_ccsid(self.integer(header, at + 4)?).ccsid,
            format: Text(*header.get(at + 8..)?.first_chunk()?),
        })
    }

    fn set_next(self, header: &mut [u8], at: usize, next: Self) {
        let fields = [&self.bytes(next.encoding)[..], &self.bytes(next.ccsid), &next.format.0].concat();
        header[at..at + fields.len()].copy_from_slice(&fields);
    }
}

struct Header {
    own: Description,
    bytes: Vec<u8>,
    /// Where it describes what follows.
    describes_at: usize,
}

pub(super) struct Chain {
    leading: Vec<Header>,
    /// The MQRFH2s that have something besides properties, without their properties.
    others: Vec<Header>,
    pub folders: Folders,
    pub has_property_folders: bool,
    /// How much of the message the chain takes.
    pub length: usize,
    data: Description,
}

impl Chain {
    pub fn is_possible(descriptor: &Descriptor) -> bool {
        descriptor.format == format::RFH2 || LEADING.iter().any(|(format, ..)| *format == descriptor.format)
    }

    /// Only the leading headers, with all that follows them taken for data.
    pub fn leading(descriptor: &Descriptor, body: &[u8]) -> Self {
        let (mut leading, mut length, mut data) = (Vec::new(), 0, Description::of(descriptor));
        while let Some(&(_, id, size, describes_at)) = LEADING.iter().find(|(own, ..)| *own == data.format)
            && let Some(bytes) = body[length..].get(..size).filter(|bytes| bytes.starts_with(id))
            && let Some(next) = data.next(bytes, describes_at)
        {
            leading.push(Header { own: data, bytes: bytes.into(), describes_at });
            (length, data) = (length + size, next);
        }
        Self {
            leading,
            others: Vec::new(),
            folders: Folders::default(),
            has_property_folders: false,
            length,
            data,
        }
    }

    /// An MQRFH2 in EBCDIC is taken for data.
    pub fn read(descriptor: &Descriptor, body: &[u8]) -> MqResult<Self> {
        let mut chain = Self::leading(descriptor, body);
        while chain.data.format == format::RFH2 && !body[chain.length..].starts_with(RFH2_ID_IN_EBCDIC) {
            chain.read_rfh2(&body[chain.length..])?;
        }
        Ok(chain)
    }

    fn read_rfh2(&mut self, rest: &[u8]) -> MqResult<()> {
        let own = self.data;
        if !rest.starts_with(RFH2_ID) || own.integer(rest, 4) != Some(2) {
            return Err(malformed("it does not start with RFH and version 2, in the encoding given for it"));
        }
        let length = |bytes, at| usize::try_from(own.integer(bytes, at)?).ok();
        let header = length(rest, 8).and_then(|length| rest.get(..length));
        let (fixed, mut folders) = header
            .and_then(|header| header.split_at_checked(RFH2_FIXED_BYTES))
            .ok_or_else(|| malformed("its StrucLength is under 36, or beyond the message's end"))?;
        self.length += fixed.len() + folders.len();
        self.data = own.next(fixed, RFH2_DESCRIPTION).expect("the fixed part is whole");
        let (mut kept, mut has_properties) = (fixed.to_vec(), false);
        while !folders.is_empty() {
            let (pair, after) = length(folders, 0)
                .and_then(|length| folders.split_at_checked(4 + length))
                .ok_or_else(|| malformed("a NameValueLength runs past its StrucLength"))?;
            if self.folders.read(&folder_text(own, fixed, &pair[4..])?)? {
                has_properties = true;
            } else {
                kept.extend_from_slice(pair);
            }
            folders = after;
        }
        self.has_property_folders |= has_properties;
        if kept.len() > RFH2_FIXED_BYTES || !has_properties {
            let length = own.bytes(kept.len() as i32);
            kept[8..12].copy_from_slice(&length);
            self.others.push(Header { own, bytes: kept, describes_at: RFH2_DESCRIPTION });
        }
        Ok(())
    }

    /// The length of the chain without its properties.
    pub fn bare_length(&self) -> usize {
        self.leading.iter().chain(&self.others).map(|header| header.bytes.len()).sum()
    }

    /// The chain with `properties` in place of its own, and what the descriptor must say of it.
    pub fn write(self, properties: &Properties) -> (Description, Vec<u8>) {
        let added = (!properties.is_empty()).then(|| Header {
            own: Description { encoding: Descriptor::NATIVE_ENCODING, ccsid: UTF_8, format: format::RFH2 },
            bytes: rfh2(properties),
            describes_at: RFH2_DESCRIPTION,
        });
        let mut headers: Vec<_> = self.leading.into_iter().chain(added).chain(self.others).collect();
        let mut next = self.data;
        for header in headers.iter_mut().rev() {
            header.own.set_next(&mut header.bytes, header.describes_at, next);
            next = header.own;
        }
        (next, headers.into_iter().flat_map(|header| header.bytes).collect())
    }
}

/// In the native encoding, with nothing said yet of what follows it.
pub(super) fn rfh2(properties: &Properties) -> Vec<u8> {
    let mut bytes = [RFH2_ID, &2i32.to_le_bytes(), &[0; 24], &UTF_8.to_le_bytes()].concat();
    for folder in folder::write(properties) {
        let padded = folder.len().next_multiple_of(4);
        bytes.extend((padded as i32).to_le_bytes());
        bytes.extend(folder.bytes().chain(std::iter::repeat(b' ')).take(padded));
    }
    let length = bytes.len() as i32;
    bytes[8..12].copy_from_slice(&length.to_le_bytes());
    bytes
}

fn folder_text<'a>(own: Description, fixed: &[u8], bytes: &'a [u8]) -> MqResult<Cow<'a, str>> {
    match own.integer(fixed, 32) {
        Some(UTF_8) => {
            str::from_utf8(bytes).map(Cow::from).map_err(|_| malformed("a folder is not valid UTF-8"))
        }
        Some(ccsid) if UTF_16.contains(&ccsid) => {
            let unit = if own.is_big_endian() { u16::from_be_bytes } else { u16::from_le_bytes };
            let (units, odd) = bytes.as_chunks();
            let text = String::from_utf16(&units.iter().copied().map(unit).collect::<Vec<_>>());
            text.ok()
                .filter(|_| odd.is_empty())
                .map(Cow::from)
                .ok_or_else(|| malformed("a folder is not valid UTF-16"))
        }
        _ => Err(malformed("its NameValueCCSID is not UTF-8 or UTF-16")),
    }
}

fn malformed(why: &str) -> MqError {
    Reason::RFH_ERROR.because(format!("the MQRFH2 is malformed: {why}"))
}
