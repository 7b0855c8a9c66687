//! The selectors of events and statistics, with the names that `weir events` shows.

macro_rules! selectors {
    ($($name:ident = $number:literal,)*) => {
        $(pub const $name: i32 = $number;)*

        pub fn name(selector: i32) -> Option<&'static str> {
            match selector {
                $($number => Some(stringify!($name)),)*
                _ => None,
            }
        }
    };
}

selectors! {
    APPL_TYPE = 1,
    DEFINITION_TYPE = 7,
    Q_TYPE = 20,
    TIME_SINCE_RESET = 35,
    HIGH_Q_DEPTH = 36,
    MSG_ENQ_COUNT = 37,
    MSG_DEQ_COUNT = 38,
    AVG_Q_TIME = 703,
    BACKOUTS = 704,
    BROWSES = 705,
    BROWSES_FAILED = 708,
    CLOSES = 709,
    COMMITS = 710,
    COMMITS_FAILED = 711,
    CONNS = 712,
    CONNS_MAX = 713,
    FULL_BATCHES = 720,
    GETS = 722,
    GETS_FAILED = 725,
    INCOMPLETE_BATCHES = 726,
    INQS = 727,
    MSGS = 728,
    OBJECT_COUNT = 732,
    OPENS = 733,
    PUT1S = 734,
    PUTS = 735,
    PUT_RETRIES = 738,
    Q_MAX_DEPTH = 739,
    Q_MIN_DEPTH = 740,
    SETS = 744,
    BROWSE_BYTES = 745,
    BYTES = 746,
    GET_BYTES = 747,
    PUT_BYTES = 748,
    PUTS_FAILED = 754,
    PUT1S_FAILED = 755,
    MSGS_EXPIRED = 758,
    MSGS_NOT_QUEUED = 759,
    MSGS_PURGED = 760,
    EVENT_ORIGIN = 1011,
    PARAMETER_ID = 1012,
    OBJECT_TYPE = 1016,
    ESCAPE_TYPE = 1017,
    REASON_QUALIFIER = 1020,
    COMMAND = 1021,
    CHANNEL_TYPE = 1511,
    BASE_OBJECT_NAME = 2002,
    Q_MGR_NAME = 2015,
    Q_NAME = 2016,
    REMOTE_Q_MGR_NAME = 2017,
    END_DATE = 2707,
    END_TIME = 2708,
    START_DATE = 2711,
    START_TIME = 2712,
    ESCAPE_TEXT = 3014,
    OBJECT_Q_MGR_NAME = 3023,
    APPL_NAME = 3024,
    AUX_ERROR_DATA = 3026,
    EVENT_USER_ID = 3045,
    EVENT_Q_MGR = 3047,
    COMMAND_MQSC = 3075,
    CHANNEL_NAME = 3501,
    CONNECTION_NAME = 3506,
    COMMAND_CONTEXT = 8001,
    COMMAND_DATA = 8002,
    Q_STATISTICS_DATA = 8011,
    CHL_STATISTICS_DATA = 8012,
}
