//! The patterns in a rule's ADDRESS and ADDRLIST.

use std::net::IpAddr;
use std::ops::RangeInclusive;

pub fn is_address_pattern(pattern: &str) -> bool {
    ranges(pattern).is_some()
}

pub fn is_host_pattern(pattern: &str) -> bool {
    !is_address_pattern(pattern)
        && pattern.contains(|character: char| character.is_ascii_alphabetic())
        && pattern.chars().all(|character| character.is_ascii_alphanumeric() || "*.-_".contains(character))
}

/// `None` if the pattern is not an address.
pub(crate) fn address_matches(pattern: &str, address: IpAddr) -> Option<bool> {
    let (ranges, actual) = (ranges(pattern)?, parts(address));
    Some(
        ranges.is_empty()
            || actual.len() == ranges.len()
                && ranges.iter().zip(&actual).all(|(range, part)| range.contains(part)),
    )
}

/// How many values each part allows. Of two patterns that match one address, the lesser is the more specific.
pub(crate) fn widths(pattern: &str) -> Option<Vec<usize>> {
    ranges(pattern)
        .filter(|ranges| !ranges.is_empty())
        .map(|ranges| ranges.iter().map(ExactSizeIterator::len).collect())
}

fn parts(address: IpAddr) -> Vec<u16> {
    match address.to_canonical() {
        IpAddr::V4(address) => address.octets().map(u16::from).into(),
        IpAddr::V6(address) => address.segments().into(),
    }
}

/// Each part is a number, a range or `*`, and one `*` may stand for several parts. Any address at all has none.
fn ranges(pattern: &str) -> Option<Vec<RangeInclusive<u16>>> {
    if matches!(pattern, "" | "*") {
        return Some(Vec::new());
    }
    if let Ok(exact) = pattern.parse() {
        return Some(parts(exact).into_iter().map(|part| part..=part).collect());
    }
    let (separator, radix, length, highest) =
        if pattern.contains(':') { (':', 16, 8, u16::MAX) } else { ('.', 10, 4, 255) };
    let range = |part: &str| {
        let (low, high) = part.split_once('-').unwrap_or((part, part));
        let range = match part {
            "*" => 0..=highest,
            "" if separator == ':' => 0..=0,
            _ => u16::from_str_radix(low, radix).ok()?..=u16::from_str_radix(high, radix).ok()?,
        };
        Some(range).filter(|range| !range.is_empty() && *range.end() <= highest)
    };
    let mut parts: Vec<&str> = pattern.split(separator).collect();
    while parts.len() < length {
        let elastic = parts
            .iter()
            .position(|part| part.is_empty())
            .or_else(|| parts.iter().position(|part| *part == "*"))?;
        parts.insert(elastic, parts[elastic]);
    }
    parts.into_iter().map(range).collect::<Option<Vec<_>>>().filter(|ranges| ranges.len() == length)
}
