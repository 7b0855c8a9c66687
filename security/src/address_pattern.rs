//! The patterns in a rule's ADDRESS and ADDRLIST.

use std::net::{IpAddr, Ipv4Addr};

pub fn is_address_pattern(pattern: &str) -> bool {
    address_matches(pattern, Ipv4Addr::UNSPECIFIED.into()).is_some()
}

pub fn is_host_pattern(pattern: &str) -> bool {
    !is_address_pattern(pattern)
        && pattern.contains(|character: char| character.is_ascii_alphabetic())
        && pattern.chars().all(|character| character.is_ascii_alphanumeric() || "*.-_".contains(character))
}

/// Each part is a number, a range or `*`, and one `*` may stand for several parts.
/// `None` if the pattern is not an address.
pub(crate) fn address_matches(pattern: &str, address: IpAddr) -> Option<bool> {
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
