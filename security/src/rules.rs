//! CHLAUTH, as it applies to a queue manager that calls a receiver.

use std::net::IpAddr;
use std::sync::Arc;

use weir_objects::{Attr, Kind, Object};
use wildmatch::WildMatch;

use crate::{Peer, distinguished_name};

pub enum Verdict<'a> {
    Admitted,
    Blocked(&'a Object),
    /// The rule would block, but has WARN(YES).
    Warned(&'a Object),
    /// The rule gives the channel a user's authority.
    Mapped(&'a Object),
}

/// Checked before anything is read from the caller.
pub fn blocking_address_rule(rules: &[Arc<Object>], address: IpAddr) -> Option<&Object> {
    let lists = |rule: &Object| {
        rule.shown(Attr::ADDRLIST).iter().any(|pattern| address_matches(pattern, address) == Some(true))
    };
    rules
        .iter()
        .map(Arc::as_ref)
        .find(|rule| rule.kind() == Kind::BlockAddr && rule.is(Attr::WARN, "NO") && lists(rule))
}

/// Only one rule applies: that of the most specific profile, then by type, then the most specific pattern.
pub fn judge<'a>(rules: &'a [Arc<Object>], channel: &str, peer: &Peer, address: IpAddr) -> Verdict<'a> {
    let literal_length =
        |pattern: &str| (!pattern.contains('*'), pattern.chars().filter(|&c| c != '*').count());
    let rank = |rule: &'a Object| {
        let (precedence, pattern) = match rule.kind() {
            Kind::SslPeerMap => {
                let matches = peer.subject_matches(rule.text(Attr::SSLPEER))
                    && distinguished_name::matches(rule.text(Attr::SSLCERTI), &peer.issuer);
                matches.then_some((3, Attr::SSLPEER))?
            }
            Kind::QmgrMap => WildMatch::new(rule.text(Attr::QMNAME))
                .matches(peer.qmgr.as_str())
                .then_some((2, Attr::QMNAME))?,
            Kind::AddressMap => (1, Attr::ADDRESS),
            _ => return None,
        };
        // A host name is never looked up, so a rule that holds one can block but cannot admit.
        let is_from =
            address_matches(rule.text(Attr::ADDRESS), address).unwrap_or(!rule.is(Attr::USERSRC, "CHANNEL"));
        let specificity = [rule.text(pattern), rule.text(Attr::ADDRESS)].map(literal_length);
        (is_from && WildMatch::new(rule.name()).matches(channel))
            .then_some(((literal_length(rule.name()), precedence, specificity), rule))
    };
    let mut matching: Vec<_> = rules.iter().filter_map(|rule| rank(rule)).collect();
    matching.sort_by_key(|&(rank, _)| std::cmp::Reverse(rank));
    let only_warns = |rule: &Object| rule.is(Attr::USERSRC, "NOACCESS") && rule.is(Attr::WARN, "YES");
    match (matching.iter().find(|(_, rule)| !only_warns(rule)), matching.first()) {
        (Some((_, rule)), _) if rule.is(Attr::USERSRC, "NOACCESS") => Verdict::Blocked(rule),
        (Some((_, rule)), _) if rule.is(Attr::USERSRC, "MAP") => Verdict::Mapped(rule),
        (_, Some((_, rule))) if only_warns(rule) => Verdict::Warned(rule),
        _ => Verdict::Admitted,
    }
}

pub fn is_address_pattern(pattern: &str) -> bool {
    address_matches(pattern, std::net::Ipv4Addr::UNSPECIFIED.into()).is_some()
}

/// Each part is a number, a range or `*`, and one `*` may stand for several parts.
/// `None` if the pattern is not an address.
fn address_matches(pattern: &str, address: IpAddr) -> Option<bool> {
    if matches!(pattern, "" | "*") {
        return Some(true);
    }
    if let Ok(exact) = pattern.parse::<IpAddr>() {
        return Some(exact.to_canonical() == address.to_canonical());
    }
    let (separator, radix, length) = if pattern.contains(':') { (':', 16, 8) } else { ('.', 10, 4) };
    let range = |part: &str| {
        let (low, high) = if part == "*" {
            return Some(0..=u16::MAX);
        } else {
            part.split_once('-').unwrap_or((part, part))
        };
        Some(u16::from_str_radix(low, radix).ok()?..=u16::from_str_radix(high, radix).ok()?)
    };
    let mut parts: Vec<&str> = pattern.split(separator).collect();
    while parts.len() < length {
        let elastic = parts
            .iter()
            .position(|part| part.is_empty())
            .or_else(|| parts.iter().position(|part| *part == "*"))?;
        parts.insert(elastic, parts[elastic]);
    }
    let ranges: Vec<_> =
        parts.iter().map(|part| range(if part.is_empty() { "0" } else { part })).collect::<Option<_>>()?;
    let actual: Vec<u16> = match address.to_canonical() {
        IpAddr::V4(address) => address.octets().map(u16::from).into(),
        IpAddr::V6(address) => address.segments().into(),
    };
    Some(actual.len() == ranges.len() && ranges.iter().zip(&actual).all(|(range, part)| range.contains(part)))
}
