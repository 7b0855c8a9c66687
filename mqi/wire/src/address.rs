//! The addresses in a channel's definition.

use std::fmt;
use std::ops::RangeInclusive;

pub const DEFAULT_PORT: u16 = 1414;

#[derive(Clone, Debug, PartialEq)]
pub struct Address {
    pub host: String,
    pub port: u16,
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}({})", self.host, self.port)
    }
}

/// CONNAME: a list of `host(port)`, tried in order.
pub fn addresses(conname: &str) -> Result<Vec<Address>, String> {
    let parse = |entry: &str| {
        let (host, port) = match entry.trim().split_once('(') {
            Some((host, port)) => (host.trim(), port.strip_suffix(')')?.trim().parse().ok()?),
            None => (entry.trim(), DEFAULT_PORT),
        };
        // One colon is a port in another product's notation; an IPv6 address has more.
        (!host.is_empty() && host.matches(':').count() != 1).then(|| Address { host: host.into(), port })
    };
    let list: Option<_> = conname.split(',').map(parse).collect();
    list.ok_or_else(|| format!("CONNAME is {conname:?}, and must be a list of host(port)"))
}

/// LOCLADDR: `host`, `host(port)` or `host(low,high)`, where the host may be blank.
pub fn local_address(locladdr: &str) -> Result<(&str, RangeInclusive<u16>), String> {
    let Some((host, ports)) = locladdr.split_once('(') else { return Ok((locladdr.trim(), 0..=0)) };
    let range = ports.strip_suffix(')').and_then(|ports| {
        let (low, high) = ports.split_once(',').unwrap_or((ports, ports));
        Some(low.trim().parse().ok()?..=high.trim().parse().ok()?)
    });
    range
        .map(|range| (host.trim(), range))
        .ok_or_else(|| format!("LOCLADDR is {locladdr:?}, and must be one host(low,high)"))
}
