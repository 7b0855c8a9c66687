//! The options of each call, with the MQI's bit values. A bit that is not named here is refused.

use bitflags::bitflags;
use serde::{Deserialize, Serialize};

bitflags! {
    /// MQOO_ values.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
    pub struct OpenOptions: u32 {
        const INPUT_AS_Q_DEF = 0x1;
        const INPUT_SHARED = 0x2;
        const INPUT_EXCLUSIVE = 0x4;
        const BROWSE = 0x8;
        const OUTPUT = 0x10;
        const INQUIRE = 0x20;
        const SET = 0x40;
        const SAVE_ALL_CONTEXT = 0x80;
        const PASS_IDENTITY_CONTEXT = 0x100;
        const PASS_ALL_CONTEXT = 0x200;
        const SET_IDENTITY_CONTEXT = 0x400;
        const SET_ALL_CONTEXT = 0x800;
        const ALTERNATE_USER_AUTHORITY = 0x1000;
        const FAIL_IF_QUIESCING = 0x2000;
        const BIND_ON_OPEN = 0x4000;
        const BIND_NOT_FIXED = 0x8000;
        const RESOLVE_NAMES = 0x10000;
        const CO_OP = 0x20000;
        const RESOLVE_LOCAL_Q = 0x40000;
        const NO_READ_AHEAD = 0x80000;
        const READ_AHEAD = 0x100000;
        const NO_MULTICAST = 0x200000;
        const BIND_ON_GROUP = 0x400000;
    }

    /// MQCO_ values.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
    pub struct CloseOptions: u32 {
        const DELETE = 0x1;
        const DELETE_PURGE = 0x2;
        const KEEP_SUB = 0x4;
        const REMOVE_SUB = 0x8;
        const QUIESCE = 0x20;
    }

    /// MQPMO_ values.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
    pub struct PutOptions: u32 {
        const SYNCPOINT = 0x2;
        const NO_SYNCPOINT = 0x4;
        const DEFAULT_CONTEXT = 0x20;
        const NEW_MSG_ID = 0x40;
        const NEW_CORREL_ID = 0x80;
        const PASS_IDENTITY_CONTEXT = 0x100;
        const PASS_ALL_CONTEXT = 0x200;
        const SET_IDENTITY_CONTEXT = 0x400;
        const SET_ALL_CONTEXT = 0x800;
        const ALTERNATE_USER_AUTHORITY = 0x1000;
        const FAIL_IF_QUIESCING = 0x2000;
        const NO_CONTEXT = 0x4000;
        const LOGICAL_ORDER = 0x8000;
        const ASYNC_RESPONSE = 0x10000;
        const SYNC_RESPONSE = 0x20000;
        const RESOLVE_LOCAL_Q = 0x40000;
        const WARN_IF_NO_SUBS_MATCHED = 0x80000;
        const RETAIN = 0x200000;
        const SCOPE_QMGR = 0x4000000;
        const SUPPRESS_REPLYTO = 0x8000000;
        const NOT_OWN_SUBS = 0x10000000;
    }

    /// MQGMO_ values.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
    pub struct GetOptions: u32 {
        const SYNCPOINT = 0x2;
        const NO_SYNCPOINT = 0x4;
        const BROWSE_FIRST = 0x10;
        const BROWSE_NEXT = 0x20;
        const ACCEPT_TRUNCATED_MSG = 0x40;
        const MSG_UNDER_CURSOR = 0x100;
        const LOCK = 0x200;
        const UNLOCK = 0x400;
        const BROWSE_MSG_UNDER_CURSOR = 0x800;
        const SYNCPOINT_IF_PERSISTENT = 0x1000;
        const FAIL_IF_QUIESCING = 0x2000;
        const LOGICAL_ORDER = 0x8000;
        const COMPLETE_MSG = 0x10000;
        const ALL_MSGS_AVAILABLE = 0x20000;
        const ALL_SEGMENTS_AVAILABLE = 0x40000;
        const MARK_BROWSE_HANDLE = 0x100000;
        const MARK_BROWSE_CO_OP = 0x200000;
        const UNMARK_BROWSE_CO_OP = 0x400000;
        const UNMARK_BROWSE_HANDLE = 0x800000;
        const UNMARKED_BROWSE_MSG = 0x1000000;
        const PROPERTIES_FORCE_MQRFH2 = 0x2000000;
        const NO_PROPERTIES = 0x4000000;
        const PROPERTIES_IN_HANDLE = 0x8000000;
        const PROPERTIES_COMPATIBILITY = 0x10000000;
    }

    /// MQSO_ values.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
    pub struct SubscribeOptions: u32 {
        const ALTER = 0x1;
        const CREATE = 0x2;
        const RESUME = 0x4;
        const DURABLE = 0x8;
        const GROUP_SUB = 0x10;
        const MANAGED = 0x20;
        const SET_IDENTITY_CONTEXT = 0x40;
        const NO_MULTICAST = 0x80;
        const FIXED_USERID = 0x100;
        const ANY_USERID = 0x200;
        const PUBLICATIONS_ON_REQUEST = 0x800;
        const NEW_PUBLICATIONS_ONLY = 0x1000;
        const FAIL_IF_QUIESCING = 0x2000;
        const ALTERNATE_USER_AUTHORITY = 0x40000;
        const WILDCARD_CHAR = 0x100000;
        const WILDCARD_TOPIC = 0x200000;
        const SET_CORREL_ID = 0x400000;
        const SCOPE_QMGR = 0x4000000;
        const NO_READ_AHEAD = 0x8000000;
        const READ_AHEAD = 0x10000000;
    }

    /// MQMF_ values, for the descriptor's `flags` field.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
    pub struct MessageFlags: i32 {
        const SEGMENTATION_ALLOWED = 0x1;
        const SEGMENT = 0x2;
        const LAST_SEGMENT = 0x4;
        const MSG_IN_GROUP = 0x8;
        const LAST_MSG_IN_GROUP = 0x10;
    }

    /// MQRO_ values, for the descriptor's `report` field.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
    pub struct Report: i32 {
        const PAN = 0x1;
        const NAN = 0x2;
        const PASS_CORREL_ID = 0x40;
        const PASS_MSG_ID = 0x80;
        const COA = 0x100;
        const COA_WITH_DATA = 0x300;
        const COA_WITH_FULL_DATA = 0x700;
        const COD = 0x800;
        const COD_WITH_DATA = 0x1800;
        const COD_WITH_FULL_DATA = 0x3800;
        const PASS_DISCARD_AND_EXPIRY = 0x4000;
        const EXPIRATION = 0x200000;
        const EXPIRATION_WITH_DATA = 0x600000;
        const EXPIRATION_WITH_FULL_DATA = 0xe00000;
        const EXCEPTION = 0x1000000;
        const EXCEPTION_WITH_DATA = 0x3000000;
        const EXCEPTION_WITH_FULL_DATA = 0x7000000;
        const DISCARD_MSG = 0x8000000;
    }
}

impl OpenOptions {
    pub const ANY_INPUT: Self = Self::INPUT_AS_Q_DEF.union(Self::INPUT_SHARED).union(Self::INPUT_EXCLUSIVE);
}

impl GetOptions {
    pub const ANY_BROWSE: Self =
        Self::BROWSE_FIRST.union(Self::BROWSE_NEXT).union(Self::BROWSE_MSG_UNDER_CURSOR);
}

impl Report {
    /// The reports that are sent to the reply-to queue, and so need one.
    pub const ANY_REQUEST: Self = Self::COA
        .union(Self::COD)
        .union(Self::EXPIRATION)
        .union(Self::EXCEPTION)
        .union(Self::PAN)
        .union(Self::NAN);
}
