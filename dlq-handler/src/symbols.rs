//! The MQI's names for numbers, and what the reasons for dead letters mean.

use std::sync::LazyLock;

static NUMBERS: LazyLock<Vec<(String, i32)>> = LazyLock::new(|| {
    let number = |constant: weir_abi::Constant| Some((constant.name, constant.value.parse().ok()?));
    weir_abi::constants().into_iter().filter_map(number).collect()
});

pub const REASON_PREFIXES: &[&str] = &["MQRC_", "MQFB_", "MQRCCF_"];

fn with_prefix(prefixes: &[&str]) -> impl Iterator<Item = &'static (String, i32)> {
    NUMBERS.iter().filter(|(name, _)| prefixes.iter().any(|prefix| name.starts_with(prefix)))
}

/// A number, or the name of one that starts with one of `prefixes`.
pub fn number(text: &str, prefixes: &[&str]) -> Option<i32> {
    let named = || with_prefix(prefixes).find(|(name, _)| name.eq_ignore_ascii_case(text));
    text.parse().ok().or_else(|| named().map(|&(_, number)| number))
}

/// Empty for a code that has none.
pub fn reason_name(reason: i32) -> &'static str {
    with_prefix(REASON_PREFIXES).find(|(_, number)| *number == reason).map_or("", |(name, _)| name)
}

pub fn reason_in_words(reason: i32) -> String {
    let name = reason_name(reason);
    match name.split_once('_').map_or("", |(_, rest)| rest) {
        "" => "an application's own reason",
        "Q_FULL" => "the queue was full",
        "PUT_INHIBITED" => "the queue allowed no puts",
        "NOT_AUTHORIZED" => "its sender may not put there",
        "UNKNOWN_OBJECT_NAME" => "there was no such queue",
        "UNKNOWN_ALIAS_BASE_Q" => "the alias led to no queue",
        "UNKNOWN_REMOTE_Q_MGR" => "there was no way to that queue manager",
        "UNKNOWN_XMIT_Q" => "there was no such transmission queue",
        "MSG_TOO_BIG_FOR_Q" => "it was too long for the queue",
        "MSG_TOO_BIG_FOR_Q_MGR" => "it was too long for the queue manager",
        "MSG_TOO_BIG_FOR_CHANNEL" => "it was too long for the channel",
        "BACKOUT_THRESHOLD_REACHED" => "it was backed out more often than BOTHRESH allows",
        "APPL_CANNOT_BE_STARTED" => "the triggered program failed",
        "TM_ERROR" => "it was not a valid trigger message",
        "APPL_TYPE_ERROR" => "the process does not have APPLTYPE(UNIX)",
        "XMIT_Q_MSG_ERROR" => "it had no valid MQXQH",
        other => return other.to_lowercase().replace('_', " "),
    }
    .into()
}
