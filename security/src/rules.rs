//! CHLAUTH: which rule applies to a caller.

use std::cmp::Reverse;
use std::net::IpAddr;
use std::sync::Arc;

use weir_objects::{Attr, Kind, Object};
use weir_tls::DistinguishedName;
use wildmatch::WildMatch;

use crate::address_pattern::address_matches;
use crate::is_address_pattern;

const ADMINISTRATORS: &str = "*MQADMIN";

#[derive(Clone, Copy)]
pub struct Claimant<'a> {
    pub channel: &'a str,
    pub address: IpAddr,
    /// The name that the address has, if that name leads back to it.
    pub host: Option<&'a str>,
    /// Its certificate's subject and issuer.
    pub certificate: Option<(&'a DistinguishedName, &'a DistinguishedName)>,
    pub claim: Claim<'a>,
}

#[derive(Clone, Copy)]
pub enum Claim<'a> {
    Qmgr(&'a str),
    User(&'a str),
}

/// The rule that applies, and one with WARN(YES) that would have blocked in its place.
#[derive(Default)]
pub struct Judgement<'a> {
    pub rule: Option<&'a Object>,
    pub warning: Option<&'a Object>,
}

pub fn describe(rule: &Object) -> String {
    let subjects = [Attr::SSLPEER, Attr::CLNTUSER, Attr::QMNAME, Attr::ADDRESS];
    let set = subjects.iter().filter(|&&attr| !rule.is_default(attr));
    let subjects: String = set.map(|&attr| format!(" {attr}('{}')", rule.text(attr))).collect();
    format!("the rule CHLAUTH('{}') TYPE({}){subjects}", rule.name(), rule.kind())
}

/// Only the list of the most specific profile applies.
pub fn blocking_user_rule<'a>(
    rules: &'a [Arc<Object>],
    channel: &str,
    user: &str,
    is_administrator: bool,
) -> Judgement<'a> {
    let lists = rules
        .iter()
        .filter(|rule| rule.kind() == Kind::BlockUser && WildMatch::new(rule.name()).matches(channel));
    let is_meant = |listed: &String| listed == user || listed == ADMINISTRATORS && is_administrator;
    let mut judgement = first_binding(lists.map(|rule| (specificity(rule.name()), &**rule)).collect());
    for rule in [&mut judgement.rule, &mut judgement.warning] {
        rule.take_if(|rule| !rule.shown(Attr::USERLIST).iter().any(is_meant));
    }
    judgement
}

/// Only one mapping applies: that of the most specific profile, then by type, then the most specific pattern.
pub fn judge<'a>(rules: &'a [Arc<Object>], claimant: Claimant) -> Judgement<'a> {
    let rank = |rule: &'a Object| {
        let (precedence, pattern, matches) = match (rule.kind(), claimant.claim) {
            (Kind::SslPeerMap, _) => {
                let (subject, issuer) = claimant.certificate?;
                (
                    3,
                    Attr::SSLPEER,
                    subject.matches(rule.text(Attr::SSLPEER)) && issuer.matches(rule.text(Attr::SSLCERTI)),
                )
            }
            (Kind::QmgrMap, Claim::Qmgr(name)) => {
                (2, Attr::QMNAME, WildMatch::new(rule.text(Attr::QMNAME)).matches(name))
            }
            (Kind::UserMap, Claim::User(name)) => (2, Attr::CLNTUSER, rule.text(Attr::CLNTUSER) == name),
            (Kind::AddressMap, _) => (1, Attr::ADDRESS, true),
            _ => return None,
        };
        let address = rule.text(Attr::ADDRESS);
        let closeness = (!matches!(address, "" | "*"), is_address_pattern(address), specificity(address));
        let subject = (pattern != Attr::ADDRESS)
            .then(|| (specificity(rule.text(pattern)), rule.shown(Attr::SSLCERTI).concat().len()));
        (matches && WildMatch::new(rule.name()).matches(claimant.channel) && is_from(rule, claimant))
            .then_some(((specificity(rule.name()), precedence, subject, closeness), rule))
    };
    first_binding(rules.iter().filter_map(|rule| rank(rule)).collect())
}

/// Where the address has no name, a rule that holds a host name blocks but does not admit.
fn is_from(rule: &Object, claimant: Claimant) -> bool {
    let pattern = rule.text(Attr::ADDRESS);
    address_matches(pattern, claimant.address).unwrap_or_else(|| match claimant.host {
        Some(host) => WildMatch::new_case_insensitive(pattern).matches(host),
        None => rule.is(Attr::USERSRC, "NOACCESS"),
    })
}

fn specificity(pattern: &str) -> (bool, usize) {
    (!pattern.contains('*'), pattern.chars().filter(|&character| character != '*').count())
}

/// A rule that only warns gives way to the next.
fn first_binding<Rank: Ord + Copy>(mut ranked: Vec<(Rank, &Object)>) -> Judgement<'_> {
    ranked.sort_by_key(|&(rank, _)| Reverse(rank));
    let only_warns = |rule: &&Object| {
        rule.is(Attr::WARN, "YES") && (rule.kind() == Kind::BlockUser || rule.is(Attr::USERSRC, "NOACCESS"))
    };
    let mut rules = ranked.into_iter().map(|(_, rule)| rule).peekable();
    Judgement {
        warning: rules.peek().copied().filter(only_warns),
        rule: rules.find(|rule| !only_warns(rule)),
    }
}
