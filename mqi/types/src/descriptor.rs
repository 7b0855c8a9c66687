//! The message descriptor, MQMD.

use jiff::Timestamp;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_bytes::ByteArray;
use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout};

use crate::{Id, MessageFlags, Report, Text};

/// An MQMD of version 2. Its layout is the C structure's, which is also how it is sent and stored.
#[derive(Clone, Copy, Debug, PartialEq, FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub struct Descriptor {
    pub structure_id: Text<4>,
    pub version: i32,
    pub report: i32,
    pub message_type: i32,
    /// Tenths of a second left to live, or `UNLIMITED`.
    pub expiry: i32,
    pub feedback: i32,
    pub encoding: i32,
    pub ccsid: i32,
    pub format: Text<8>,
    pub priority: i32,
    pub persistence: i32,
    pub message_id: Id,
    pub correlation_id: Id,
    pub backout_count: i32,
    pub reply_to_queue: Text<48>,
    pub reply_to_qmgr: Text<48>,
    pub user: Text<12>,
    pub accounting_token: [u8; 32],
    pub identity_data: Text<32>,
    pub put: PutStamp,
    pub origin_data: Text<4>,
    pub group_id: Id,
    pub sequence_number: i32,
    pub offset: i32,
    pub flags: i32,
    pub original_length: i32,
}

const _: () = assert!(size_of::<Descriptor>() == 364);
const _: () = assert!(cfg!(target_endian = "little"), "structures are sent and stored little-endian");

impl Descriptor {
    pub const UNLIMITED: i32 = -1;
    pub const PRIORITY_AS_QUEUE: i32 = -1;
    pub const CCSID_AS_QMGR: i32 = 0;
    pub const NATIVE_ENCODING: i32 = 546;
    pub const VERSION_1_BYTES: usize = 324;

    pub const DEFAULT: Self = Self {
        structure_id: Text::new("MD"),
        version: 2,
        report: 0,
        message_type: message_type::DATAGRAM,
        expiry: Self::UNLIMITED,
        feedback: 0,
        encoding: Self::NATIVE_ENCODING,
        ccsid: Self::CCSID_AS_QMGR,
        format: Text::BLANK,
        priority: Self::PRIORITY_AS_QUEUE,
        persistence: persistence::AS_QUEUE,
        message_id: Id::NONE,
        correlation_id: Id::NONE,
        backout_count: 0,
        reply_to_queue: Text::BLANK,
        reply_to_qmgr: Text::BLANK,
        user: Text::BLANK,
        accounting_token: [0; 32],
        identity_data: Text::BLANK,
        put: PutStamp::NONE,
        origin_data: Text::BLANK,
        group_id: Id::NONE,
        sequence_number: 1,
        offset: 0,
        flags: 0,
        original_length: -1,
    };

    pub fn is_persistent(&self) -> bool {
        self.persistence == persistence::PERSISTENT
    }

    pub fn reports(&self) -> Report {
        Report::from_bits_retain(self.report)
    }

    pub fn message_flags(&self) -> MessageFlags {
        MessageFlags::from_bits_retain(self.flags)
    }

    /// The group and segment fields, which version 1 lacks.
    pub fn version_2_bytes(&self) -> &[u8] {
        &self.as_bytes()[Self::VERSION_1_BYTES..]
    }

    pub fn uses_version_2(&self) -> bool {
        self.version_2_bytes() != Self::DEFAULT.version_2_bytes()
    }
}

impl Default for Descriptor {
    fn default() -> Self {
        Self::DEFAULT
    }
}

impl Serialize for Descriptor {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(self.as_bytes())
    }
}

impl<'de> Deserialize<'de> for Descriptor {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(zerocopy::transmute!(ByteArray::<364>::deserialize(deserializer)?.into_array()))
    }
}

/// Who put a message, and when in UTC.
#[derive(Clone, Copy, Debug, PartialEq, FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub struct PutStamp {
    pub application_type: i32,
    pub application: Text<28>,
    /// YYYYMMDD
    pub date: Text<8>,
    /// HHMMSSTH
    pub time: Text<8>,
}

impl PutStamp {
    pub const NONE: Self =
        Self { application_type: 0, application: Text::BLANK, date: Text::BLANK, time: Text::BLANK };

    pub fn new(application_type: i32, application: &str, at: Timestamp) -> Self {
        let date = Text::new(&at.strftime("%Y%m%d").to_string());
        let time = Text::new(&at.strftime("%H%M%S%2f").to_string());
        Self { application_type, application: Text::new(application), date, time }
    }
}

pub mod message_type {
    pub const REQUEST: i32 = 1;
    pub const REPLY: i32 = 2;
    pub const REPORT: i32 = 4;
    pub const DATAGRAM: i32 = 8;
}

pub mod persistence {
    pub const NOT_PERSISTENT: i32 = 0;
    pub const PERSISTENT: i32 = 1;
    pub const AS_QUEUE: i32 = 2;
}

pub mod application_type {
    pub const UNIX: i32 = 6;
    pub const QMGR: i32 = 7;
    pub const USER: i32 = 25;
    pub const QMGR_PUBLISH: i32 = 26;
}

pub mod feedback {
    pub const EXPIRATION: i32 = 258;
    pub const COA: i32 = 259;
    pub const COD: i32 = 260;
    pub const APPL_CANNOT_BE_STARTED: i32 = 265;
    pub const TM_ERROR: i32 = 266;
    pub const APPL_TYPE_ERROR: i32 = 267;
    pub const XMIT_Q_MSG_ERROR: i32 = 271;
    pub const MAX_ACTIVITIES: i32 = 282;
}

pub mod format {
    use crate::Text;

    pub const STRING: Text<8> = Text::new("MQSTR");
    pub const TRANSMISSION: Text<8> = Text::new("MQXMIT");
    pub const DEAD_LETTER: Text<8> = Text::new("MQDEAD");
    pub const TRIGGER: Text<8> = Text::new("MQTRIG");
    pub const EXTENSION: Text<8> = Text::new("MQHMDE");
    pub const RFH2: Text<8> = Text::new("MQHRF2");
}
