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
        const SET_IDENTITY_CONTEXT = 0x400;
        const SET_ALL_CONTEXT = 0x800;
        const FAIL_IF_QUIESCING = 0x2000;
        const RESOLVE_LOCAL_Q = 0x40000;
    }

    /// MQCO_ values.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
    pub struct CloseOptions: u32 {
        const DELETE = 0x1;
        const DELETE_PURGE = 0x2;
    }

    /// MQPMO_ values.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
    pub struct PutOptions: u32 {
        const SYNCPOINT = 0x2;
        const NO_SYNCPOINT = 0x4;
        const DEFAULT_CONTEXT = 0x20;
        const NEW_MSG_ID = 0x40;
        const NEW_CORREL_ID = 0x80;
        const SET_IDENTITY_CONTEXT = 0x400;
        const SET_ALL_CONTEXT = 0x800;
        const FAIL_IF_QUIESCING = 0x2000;
        const NO_CONTEXT = 0x4000;
        const ASYNC_RESPONSE = 0x10000;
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
        const BROWSE_MSG_UNDER_CURSOR = 0x800;
        const SYNCPOINT_IF_PERSISTENT = 0x1000;
        const FAIL_IF_QUIESCING = 0x2000;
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
