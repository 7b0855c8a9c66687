//! Property names. A full name is an MQRFH2 folder, any groups, and an element, joined by dots.
//! A name with no dot is short for one in `usr`, unless it is one of JMS's or the queue manager's.

use std::borrow::Cow;

use crate::{MqResult, Reason};

pub const LENGTH_MAX: usize = 4095;

pub const TOPIC_STRING: &str = "mqps.Top";
pub const SUBSCRIPTION_USER_DATA: &str = "mqps.Sud";
pub const IS_RETAINED: &str = "mqps.Ret";

/// The words of a selector, which therefore name no property.
pub const KEYWORDS: [&str; 11] =
    ["NULL", "TRUE", "FALSE", "NOT", "AND", "OR", "BETWEEN", "LIKE", "IN", "IS", "ESCAPE"];

const SYNONYMS: [(&str, &str); 19] = [
    ("JMSCorrelationID", "jms.Cid"),
    ("JMSDeliveryMode", "jms.Dlv"),
    ("JMSDestination", "jms.Dst"),
    ("JMSExpiration", "jms.Exp"),
    ("JMSPriority", "jms.Pri"),
    ("JMSReplyTo", "jms.Rto"),
    ("JMSTimestamp", "jms.Tms"),
    ("JMSType", "mcd.Type"),
    ("JMSXGroupID", "jms.Gid"),
    ("JMSXGroupSeq", "jms.Seq"),
    ("MQIsRetained", IS_RETAINED),
    ("MQPubFormat", "mqpse.Pfmt"),
    ("MQPubLevel", "mqps.Pbl"),
    ("MQPubOptions", "mqps.Pub"),
    ("MQPubSeqNum", "mqpse.Seq"),
    ("MQPubStrIntData", "mqpse.Sid"),
    ("MQPubTime", "mqpse.Pts"),
    ("MQSubUserData", SUBSCRIPTION_USER_DATA),
    ("MQTopicString", TOPIC_STRING),
];
const SETTABLE_JMS: [&str; 5] = ["JMSCorrelationID", "JMSReplyTo", "JMSType", "JMSXGroupID", "JMSXGroupSeq"];

pub fn full(name: &str) -> Cow<'_, str> {
    if name.contains('.') {
        return name.into();
    }
    let synonym = SYNONYMS.iter().find(|(short, _)| *short == name);
    synonym.map_or_else(|| format!("usr.{name}").into(), |&(_, full)| full.into())
}

/// The name as MQINQMP returns it.
pub fn short(name: &str) -> &str {
    let synonym = SYNONYMS.iter().find(|(_, full)| *full == name).map(|&(short, _)| short);
    synonym.or(name.strip_prefix("usr.").filter(|rest| full(rest) == name)).unwrap_or(name)
}

/// Whether a full name is the one that `pattern` names or, if that ends in `%`, starts as it does.
pub fn matches(pattern: &str, name: &str) -> bool {
    match pattern.strip_suffix('%') {
        Some(prefix) => name.starts_with(prefix) || short(name).starts_with(prefix),
        None => full(pattern) == name,
    }
}

pub(super) fn folder(name: &str) -> &str {
    name.split('.').next().unwrap_or_default()
}

/// What every full name must be, so that it can be written in an MQRFH2.
pub fn check(name: &str) -> MqResult<()> {
    if name.len() > LENGTH_MAX {
        let cause = format!("a property's name has at most {LENGTH_MAX} bytes");
        return Err(Reason::PROPERTY_NAME_LENGTH_ERR.because(cause));
    }
    let is_part = |part: &str| {
        part.starts_with(|first: char| first.is_alphabetic() || "_$".contains(first))
            && part.chars().all(|character| character.is_alphanumeric() || "_$-".contains(character))
    };
    if name.contains('.') && name.split('.').all(is_part) {
        return Ok(());
    }
    Err(Reason::PROPERTY_NAME_ERROR.because(format!(
        "{:?} is not a property's name: each part between dots is a letter, _ or $, and then those, digits and -",
        short(name)
    )))
}

/// What a name must be for an application to set it.
pub fn check_settable(name: &str) -> MqResult<()> {
    check(&full(name))?;
    let own = name.strip_prefix("usr.").unwrap_or(name);
    let folder = name.split_once('.').map_or("", |(folder, _)| folder).to_ascii_lowercase();
    let fault = if own.starts_with("JMS") && !SETTABLE_JMS.contains(&name) {
        "names that start with JMS are reserved"
    } else if KEYWORDS.iter().any(|keyword| keyword.eq_ignore_ascii_case(own)) {
        "it is a keyword of selectors"
    } else if ["root", "body", "properties", "psc", "pscr"].contains(&folder.as_str()) {
        "its folder is reserved"
    } else if folder.starts_with("mq") && folder != "mq_usr" && name.matches('.').count() > 1 {
        "a folder that starts with mq has no groups"
    } else {
        return Ok(());
    };
    Err(Reason::PROPERTY_NAME_ERROR.because(format!("{name:?} cannot be set: {fault}")))
}
