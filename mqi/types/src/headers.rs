//! The structures that MQ itself puts in a message's data: MQXQH, MQMDE, MQDLH and MQTM.

use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout};

use crate::convert::{Form, UTF_8};
use crate::{Descriptor, Message, Name, PutStamp, Text, format};

/// A message and the place it is going to.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Addressed {
    pub queue: Name,
    pub qmgr: Name,
    pub message: Message,
}

#[derive(FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
struct TransmissionHeader {
    structure_id: Text<4>,
    version: i32,
    queue: Text<48>,
    qmgr: Text<48>,
    descriptor: [u8; Descriptor::VERSION_1_BYTES],
}

#[derive(FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
struct DescriptorExtension {
    structure_id: Text<4>,
    version: i32,
    length: i32,
    encoding: i32,
    ccsid: i32,
    format: Text<8>,
    flags: i32,
    version_2_fields: [u8; 40],
}

pub const TRANSMISSION_HEADER_BYTES: usize = size_of::<TransmissionHeader>();
const TRANSMISSION_ID: Text<4> = Text::new("XQH");
const EXTENSION_ID: Text<4> = Text::new("MDE");
const _: () = assert!(size_of::<TransmissionHeader>() == 428 && size_of::<DescriptorExtension>() == 72);

/// What a get with an MQMD of version 1 adds to the data, if the message uses the rest.
pub const EXTENSION_BYTES: usize = size_of::<DescriptorExtension>();

/// An MQMDE if one is needed, and the version 1 descriptor to go before it.
fn extension_of(original: &Descriptor) -> (Descriptor, Option<DescriptorExtension>) {
    let mut short = Descriptor { version: 1, ..*original };
    let extension = original.uses_version_2().then(|| {
        (short.format, short.encoding) = (format::EXTENSION, Descriptor::NATIVE_ENCODING);
        short.ccsid = UTF_8;
        short.as_mut_bytes()[Descriptor::VERSION_1_BYTES..]
            .copy_from_slice(Descriptor::DEFAULT.version_2_bytes());
        DescriptorExtension {
            structure_id: EXTENSION_ID,
            version: 2,
            length: EXTENSION_BYTES as i32,
            encoding: original.encoding,
            ccsid: original.ccsid,
            format: original.format,
            flags: 0,
            version_2_fields: *original.as_bytes().last_chunk().expect("an MQMD is longer"),
        }
    });
    (short, extension)
}

impl Message {
    /// Moves the group and segment fields, if they are used, into an MQMDE before the data.
    pub fn with_extension(self) -> Self {
        let (descriptor, Some(extension)) = extension_of(&self.descriptor) else { return self };
        Self { descriptor, body: [extension.as_bytes(), &self.body].concat().into(), ..self }
    }

    /// The inverse. An MQMDE stays in the data if it is not native, or the descriptor uses those fields.
    pub fn absorb_extension(&mut self) {
        let descriptor = &mut self.descriptor;
        if descriptor.format == format::EXTENSION
            && !descriptor.uses_version_2()
            && let Ok((extension, _)) = DescriptorExtension::read_from_prefix(&self.body)
            && (extension.structure_id, extension.version) == (EXTENSION_ID, 2)
        {
            descriptor.as_mut_bytes()[Descriptor::VERSION_1_BYTES..]
                .copy_from_slice(&extension.version_2_fields);
            (descriptor.encoding, descriptor.format) = (extension.encoding, extension.format);
            descriptor.ccsid = Form::of(descriptor).with_ccsid(extension.ccsid).ccsid;
            self.body = self.body.slice(EXTENSION_BYTES..);
        }
    }
}

impl Addressed {
    /// The data of a message on a transmission queue: an MQXQH, an MQMDE if needed, then the body.
    pub fn to_transmission_data(&self) -> Vec<u8> {
        let (embedded, extension) = extension_of(&self.message.descriptor);
        let header = TransmissionHeader {
            structure_id: TRANSMISSION_ID,
            version: 1,
            queue: self.queue.field(),
            qmgr: self.qmgr.field(),
            descriptor: *embedded.as_bytes().first_chunk().expect("an MQMD is longer"),
        };
        [header.as_bytes(), extension.as_ref().map_or(&[], IntoBytes::as_bytes), &self.message.body].concat()
    }

    /// Unwraps a message from a transmission queue, unless it has no valid MQXQH.
    pub fn from_transmission(outer: &Message) -> Option<Self> {
        let (header, rest) = TransmissionHeader::read_from_prefix(&outer.body).ok()?;
        if outer.descriptor.format != format::TRANSMISSION || header.structure_id != TRANSMISSION_ID {
            return None;
        }
        let mut descriptor = Descriptor::DEFAULT;
        descriptor.as_mut_bytes()[..Descriptor::VERSION_1_BYTES].copy_from_slice(&header.descriptor);
        descriptor.version = 2;
        // The outer descriptor is the one that has been counting down.
        descriptor.expiry = outer.descriptor.expiry;
        let mut message =
            Message { descriptor, body: outer.body.slice_ref(rest), properties: outer.properties.clone() };
        message.absorb_extension();
        Some(Self {
            queue: Name::try_from(&header.queue).ok()?,
            qmgr: Name::try_from(&header.qmgr).ok()?,
            message,
        })
    }

    /// The message as it goes on a dead-letter queue. `reason` is a reason or a feedback code.
    pub fn to_dead_letter(&self, reason: i32, by: PutStamp) -> Message {
        let original = &self.message.descriptor;
        let header = DeadLetterHeader {
            structure_id: DEAD_LETTER_ID,
            version: 1,
            reason,
            queue: self.queue.field(),
            qmgr: self.qmgr.field(),
            encoding: original.encoding,
            ccsid: original.ccsid,
            format: original.format,
            put: by,
        };
        let descriptor = Descriptor {
            format: format::DEAD_LETTER,
            encoding: Descriptor::NATIVE_ENCODING,
            ccsid: Descriptor::CCSID_AS_QMGR,
            ..*original
        };
        let body = [header.as_bytes(), &self.message.body].concat().into();
        Message { descriptor, body, properties: self.message.properties.clone() }
    }
}

/// MQDLH
#[derive(Debug, FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub struct DeadLetterHeader {
    structure_id: Text<4>,
    version: i32,
    pub reason: i32,
    pub queue: Text<48>,
    pub qmgr: Text<48>,
    pub encoding: i32,
    pub ccsid: i32,
    pub format: Text<8>,
    pub put: PutStamp,
}

const DEAD_LETTER_ID: Text<4> = Text::new("DLH");
const _: () = assert!(size_of::<DeadLetterHeader>() == 172);

impl DeadLetterHeader {
    /// The header of a dead letter, and the data after it.
    pub fn split(message: &Message) -> Option<(Self, &[u8])> {
        Self::read_from_prefix(&message.body).ok().filter(|(header, _)| {
            message.descriptor.format == format::DEAD_LETTER && header.structure_id == DEAD_LETTER_ID
        })
    }
}

/// The fields of an MQTM after its identifier and version.
#[derive(Clone, Debug, PartialEq, FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub struct Trigger {
    pub queue: Text<48>,
    pub process: Text<48>,
    pub trigger_data: Text<64>,
    pub application_type: i32,
    pub application: Text<256>,
    pub environment_data: Text<128>,
    pub user_data: Text<128>,
}

const TRIGGER_PREFIX: &[u8] = b"TM  \x01\0\0\0";
const _: () = assert!(TRIGGER_PREFIX.len() + size_of::<Trigger>() == 684);

impl Trigger {
    pub fn to_message(&self) -> Message {
        Message::new([TRIGGER_PREFIX, self.as_bytes()].concat())
            .persistent(false)
            .with(|descriptor| descriptor.format = format::TRIGGER)
    }

    pub fn from_message(message: &Message) -> Option<Self> {
        Self::read_from_bytes(message.body.strip_prefix(TRIGGER_PREFIX)?).ok()
    }

    /// The MQTMC2: 732 characters, fit to be a program's argument.
    pub fn to_characters(&self, qmgr: Name) -> Vec<u8> {
        let without_type = Self { application_type: i32::from_ne_bytes(*b"    "), ..self.clone() };
        let fields = [b"TMC    2", without_type.as_bytes(), qmgr.field().as_bytes()].concat();
        fields.into_iter().map(|byte| if byte == 0 { b' ' } else { byte }).collect()
    }
}
