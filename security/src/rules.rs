//! CHLAUTH: which rule applies to a caller.

use std::net::IpAddr;
use std::sync::Arc;

use weir_objects::authority::generality;
use weir_objects::{Attr, Kind, Object};
use weir_tls::DistinguishedName;
use wildmatch::WildMatch;

use crate::address_pattern::{address_matches, widths};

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
    let subjects = [Attr::SSLPEER, Attr::SSLCERTI, Attr::CLNTUSER, Attr::QMNAME, Attr::ADDRESS];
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

    let mut judgement = first_binding(lists.map(|rule| (generality(rule.name()), &**rule)).collect());
    for rule in [&mut judgement.rule, &mut judgement.warning] {
        rule.take_if(|rule| {
            !rule.shown(Attr::USERLIST).iter().any(|listed| stands_for(listed, user, is_administrator))
        });
    }
    judgement
}

/// Whether an entry of a USERLIST means this user.
pub(crate) fn stands_for(listed: &str, user: &str, is_administrator: bool) -> bool {
    listed == user || listed == ADMINISTRATORS && is_administrator
}

/// Only one mapping applies: that of the most specific profile, then by type, then the most specific pattern.
pub fn judge<'a>(rules: &'a [Arc<Object>], claimant: Claimant) -> Judgement<'a> {
    let applies = |rule: &&Arc<Object>| {
        WildMatch::new(rule.name()).matches(claimant.channel)
            && is_about(rule, claimant)
            && is_from(rule, claimant)
    };
    first_binding(rules.iter().filter(applies).map(|rule| (rank(rule), &**rule)).collect())
}

fn is_about(rule: &Object, claimant: Claimant) -> bool {
    match (rule.kind(), claimant.claim, claimant.certificate) {
        (Kind::SslPeerMap, _, Some((subject, issuer))) => {
            subject.matches(rule.text(Attr::SSLPEER)) && issuer.matches(rule.text(Attr::SSLCERTI))
        }
        (Kind::QmgrMap, Claim::Qmgr(name), _) => WildMatch::new(rule.text(Attr::QMNAME)).matches(name),
        (Kind::UserMap, Claim::User(name), _) => rule.text(Attr::CLNTUSER) == name,
        (kind, ..) => kind == Kind::AddressMap,
    }
}

/// The least comes first.
fn rank(rule: &Object) -> impl Ord + use<> {
    let text = |attr| rule.shown(attr).concat();
    let precedence = [Kind::SslPeerMap, Kind::UserMap, Kind::QmgrMap, Kind::AddressMap]
        .iter()
        .position(|&kind| kind == rule.kind());
    let names = [Attr::SSLPEER, Attr::SSLCERTI]
        .map(|attr| text(attr).parse::<DistinguishedName>().unwrap_or_default().generality());
    // Addresses, then host names, then anywhere.
    let address = match (text(Attr::ADDRESS).as_str(), widths(&text(Attr::ADDRESS))) {
        (_, Some(widths)) => (0, widths, Vec::new()),
        ("" | "*", _) => (2, Vec::new(), Vec::new()),
        (host, _) => (1, Vec::new(), generality(host)),
    };
    (generality(rule.name()), precedence, names, generality(&text(Attr::QMNAME)), address)
}

/// Where the address has no name, a rule that holds a host name blocks but does not admit.
fn is_from(rule: &Object, claimant: Claimant) -> bool {
    let pattern = rule.text(Attr::ADDRESS);
    address_matches(pattern, claimant.address).unwrap_or_else(|| match claimant.host {
        Some(host) => WildMatch::new_case_insensitive(pattern).matches(host),
        None => rule.is(Attr::USERSRC, "NOACCESS"),
    })
}

/// A rule that only warns gives way to the next.
fn first_binding<Rank: Ord>(mut ranked: Vec<(Rank, &Object)>) -> Judgement<'_> {
    ranked.sort_by(|(one, _), (other, _)| one.cmp(other));
    let only_warns = |rule: &&Object| {
        rule.is(Attr::WARN, "YES") && (rule.kind() == Kind::BlockUser || rule.is(Attr::USERSRC, "NOACCESS"))
    };
    let mut rules = ranked.into_iter().map(|(_, rule)| rule).peekable();
    Judgement {
        warning: rules.peek().copied().filter(only_warns),
        rule: rules.find(|rule| !only_warns(rule)),
    }
}
