//! Reason codes, and the error that carries one beside its cause in words.

use std::borrow::Cow;
use std::fmt;

use serde::{Deserialize, Serialize};

pub type MqResult<T> = Result<T, MqError>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[error("{cause} ({reason})")]
pub struct MqError {
    pub reason: Reason,
    pub cause: Cow<'static, str>,
}

/// An MQRC_ value. Unknown numbers are kept, since a newer peer may send them.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Reason(pub i32);

impl Reason {
    pub fn because(self, cause: impl Into<Cow<'static, str>>) -> MqError {
        MqError { reason: self, cause: cause.into() }
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.name() {
            Some(name) => write!(f, "{} MQRC_{name}", self.0),
            None => write!(f, "{}", self.0),
        }
    }
}

impl fmt::Debug for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

macro_rules! reasons {
    ($($name:ident = $code:literal,)*) => {
        impl Reason {
            $(pub const $name: Self = Self($code);)*

            /// The name without its MQRC_ prefix.
            pub fn name(self) -> Option<&'static str> {
                match self.0 {
                    $($code => Some(stringify!($name)),)*
                    _ => None,
                }
            }
        }
    };
}

reasons! {
    ALIAS_BASE_Q_TYPE_ERROR = 2001,
    BACKED_OUT = 2003,
    CONNECTION_BROKEN = 2009,
    DATA_LENGTH_ERROR = 2010,
    DYNAMIC_Q_NAME_ERROR = 2011,
    ENVIRONMENT_ERROR = 2012,
    EXPIRY_ERROR = 2013,
    FEEDBACK_ERROR = 2014,
    GET_INHIBITED = 2016,
    HANDLE_NOT_AVAILABLE = 2017,
    HOBJ_ERROR = 2019,
    INHIBIT_VALUE_ERROR = 2020,
    SYNCPOINT_LIMIT_REACHED = 2024,
    MAX_CONNS_LIMIT_REACHED = 2025,
    MD_ERROR = 2026,
    MISSING_REPLY_TO_Q = 2027,
    MSG_TYPE_ERROR = 2029,
    MSG_TOO_BIG_FOR_Q = 2030,
    MSG_TOO_BIG_FOR_Q_MGR = 2031,
    NO_MSG_AVAILABLE = 2033,
    NO_MSG_UNDER_CURSOR = 2034,
    NOT_AUTHORIZED = 2035,
    NOT_OPEN_FOR_BROWSE = 2036,
    NOT_OPEN_FOR_INPUT = 2037,
    NOT_OPEN_FOR_INQUIRE = 2038,
    NOT_OPEN_FOR_OUTPUT = 2039,
    NOT_OPEN_FOR_SET = 2040,
    OBJECT_CHANGED = 2041,
    OBJECT_IN_USE = 2042,
    OPTION_NOT_VALID_FOR_TYPE = 2045,
    OPTIONS_ERROR = 2046,
    PERSISTENCE_ERROR = 2047,
    PRIORITY_EXCEEDS_MAXIMUM = 2049,
    PRIORITY_ERROR = 2050,
    PUT_INHIBITED = 2051,
    Q_DELETED = 2052,
    Q_FULL = 2053,
    Q_NOT_EMPTY = 2055,
    Q_TYPE_ERROR = 2057,
    Q_MGR_NAME_ERROR = 2058,
    Q_MGR_NOT_AVAILABLE = 2059,
    SECURITY_ERROR = 2063,
    SELECTOR_ERROR = 2067,
    TRIGGER_CONTROL_ERROR = 2075,
    TRIGGER_DEPTH_ERROR = 2076,
    TRIGGER_MSG_PRIORITY_ERR = 2077,
    TRIGGER_TYPE_ERROR = 2078,
    TRUNCATED_MSG_ACCEPTED = 2079,
    TRUNCATED_MSG_FAILED = 2080,
    UNKNOWN_ALIAS_BASE_Q = 2082,
    UNKNOWN_OBJECT_NAME = 2085,
    UNKNOWN_REMOTE_Q_MGR = 2087,
    XMIT_Q_TYPE_ERROR = 2091,
    XMIT_Q_USAGE_ERROR = 2092,
    NOT_OPEN_FOR_SET_ALL = 2095,
    NOT_OPEN_FOR_SET_IDENT = 2096,
    OBJECT_ALREADY_EXISTS = 2100,
    RESOURCE_PROBLEM = 2102,
    FORMAT_ERROR = 2110,
    SOURCE_CCSID_ERROR = 2111,
    SOURCE_INTEGER_ENC_ERROR = 2112,
    TARGET_CCSID_ERROR = 2115,
    TARGET_INTEGER_ENC_ERROR = 2116,
    NOT_CONVERTED = 2119,
    CONVERTED_MSG_TOO_BIG = 2120,
    Q_MGR_QUIESCING = 2161,
    Q_MGR_STOPPING = 2162,
    REMOTE_Q_NAME_ERROR = 2184,
    CONVERTED_STRING_TOO_BIG = 2190,
    STORAGE_MEDIUM_FULL = 2192,
    UNEXPECTED_ERROR = 2195,
    UNKNOWN_XMIT_Q = 2196,
    UNKNOWN_DEF_XMIT_Q = 2197,
    DEF_XMIT_Q_TYPE_ERROR = 2198,
    DEF_XMIT_Q_USAGE_ERROR = 2199,
    MSG_TOO_BIG_FOR_CHANNEL = 2218,
    Q_MGR_ACTIVE = 2222,
    Q_MGR_NOT_ACTIVE = 2223,
    Q_DEPTH_HIGH = 2224,
    Q_DEPTH_LOW = 2225,
    Q_SERVICE_INTERVAL_HIGH = 2226,
    Q_SERVICE_INTERVAL_OK = 2227,
    XQH_ERROR = 2260,
    CD_ERROR = 2277,
    CHANNEL_STOPPED_BY_USER = 2279,
    CHANNEL_STARTED = 2282,
    CHANNEL_STOPPED = 2283,
    FUNCTION_NOT_SUPPORTED = 2298,
    BACKOUT_THRESHOLD_REACHED = 2362,
    CONFIG_CREATE_OBJECT = 2367,
    CONFIG_CHANGE_OBJECT = 2368,
    CONFIG_DELETE_OBJECT = 2369,
    CONFIG_REFRESH_OBJECT = 2370,
    CHANNEL_SSL_ERROR = 2371,
    KEY_REPOSITORY_ERROR = 2381,
    SSL_INITIALIZATION_ERROR = 2393,
    SSL_PEER_NAME_MISMATCH = 2398,
    UNSUPPORTED_CIPHER_SUITE = 2400,
    SSL_CERTIFICATE_REVOKED = 2401,
    COMMAND_MQSC = 2412,
    COMMAND_PCF = 2413,
    CHANNEL_NOT_AVAILABLE = 2537,
    HOST_NOT_AVAILABLE = 2538,
    CHANNEL_CONFIG_ERROR = 2539,
    UNKNOWN_CHANNEL_NAME = 2540,
    RECONNECTING = 2544,
    RECONNECTED = 2545,
    RECONNECT_QMID_MISMATCH = 2546,
    RECONNECT_FAILED = 2548,
    CALL_INTERRUPTED = 2549,
    CHANNEL_BLOCKED = 2577,
    CHANNEL_BLOCKED_WARNING = 2578,
    CCDT_URL_ERROR = 2600,
}
