//! Invitations: a token that works once makes two ends trust each other's keys.
//!
//! The token holds the host's key, so the guest cannot be misled, and a secret, which the guest gives
//! inside TLS. The host keeps only the secret's hash.

use std::fmt;
use std::str::FromStr;

use aws_lc_rs::digest::{SHA256, digest};
use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use weir_tls::files::update_json;
use weir_tls::{Certificate, Guest, Invitation, KeyFolders, KeyId, TrustList, read_certified_key};
use weir_types::Name;

use crate::{Result, SecurityError, refuse};

const PREFIX: &str = "weir1-";

pub type Secret = [u8; 16];

#[derive(Serialize, Deserialize)]
pub struct Token {
    pub host: Name,
    pub host_key: KeyId,
    /// A list of `host(port)`.
    pub addresses: String,
    pub guest: Guest,
    pub secret: Secret,
}

impl fmt::Display for Token {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{PREFIX}{}", BASE64_URL_SAFE_NO_PAD.encode(weir_wire::to_bytes(self)))
    }
}

impl FromStr for Token {
    type Err = SecurityError;

    fn from_str(text: &str) -> Result<Self> {
        // Mail and chat programs fold long lines.
        let text: String = text.split_whitespace().collect();
        let bytes = text.strip_prefix(PREFIX).and_then(|rest| BASE64_URL_SAFE_NO_PAD.decode(rest).ok());
        match bytes.map(|bytes| weir_wire::from_bytes(&bytes)) {
            Some(Ok(token)) => Ok(token),
            _ => refuse(format!(
                "that is not a whole token, which starts with {PREFIX} and comes from `weir invite`"
            )),
        }
    }
}

pub fn invite(folders: &KeyFolders, host: Name, addresses: String, invitation: Invitation) -> Result<Token> {
    let own = read_certified_key(&folders.own_file())?;
    let host_key = Certificate::parse(&own.cert[0]).or_else(|error| refuse(error.to_string()))?.key;
    let token = Token { host, host_key, addresses, guest: invitation.guest.clone(), secret: rand::random() };
    change(folders, |trust| {
        check_is_free(trust, &invitation.guest, None)?;
        trust.invitations.insert(hash(&token.secret), invitation);
        Ok(token)
    })
}

/// At the host. The invitation is used up in the same write that trusts the key.
pub fn redeem(folders: &KeyFolders, secret: &Secret, key: KeyId) -> Result<Guest> {
    change(folders, |trust| match trust.invitations.remove(&hash(secret)) {
        Some(Invitation { guest, .. }) => bind(trust, key, guest.clone()).map(|()| guest),
        None => refuse("the invitation is used or expired: `weir invite` makes another"),
    })
}

/// At the guest. `ask` gives the host the secret, and the host is trusted only if it takes it.
pub fn accept(folders: &KeyFolders, token: &Token, ask: impl FnOnce() -> Result<()>) -> Result<()> {
    change(folders, |trust| bind(trust, token.host_key.clone(), Guest::Qmgr(token.host)).and_then(|()| ask()))
}

/// Ends the trust in every key with this name, and withdraws its invitations. Returns how many there were.
pub fn remove(folders: &KeyFolders, is_meant: impl Fn(&str, &Guest) -> bool) -> Result<usize> {
    change(folders, |trust| {
        let before = trust.keys.len() + trust.invitations.len();
        trust.keys.retain(|key, guest| !is_meant(key, guest));
        trust.invitations.retain(|_, invitation| !is_meant("", &invitation.guest));
        Ok(before - trust.keys.len() - trust.invitations.len())
    })
}

fn change<T>(folders: &KeyFolders, change: impl FnOnce(&mut TrustList) -> Result<T>) -> Result<T> {
    update_json(&folders.trust_file(), |trust: &mut TrustList| {
        trust.invitations.retain(|_, invitation| invitation.expires > Timestamp::now());
        change(trust)
    })
}

fn bind(trust: &mut TrustList, key: KeyId, guest: Guest) -> Result<()> {
    check_is_free(trust, &guest, Some(&key))?;
    match trust.keys.insert(key, guest.clone()) {
        Some(other) if other != guest => {
            refuse(format!("that key is trusted as {other}: `weir trust remove` ends that"))
        }
        _ => Ok(()),
    }
}

/// A user may have several machines, and a queue manager has one key.
fn check_is_free(trust: &TrustList, guest: &Guest, key: Option<&KeyId>) -> Result<()> {
    if matches!(guest, Guest::Qmgr(_))
        && trust.keys.iter().any(|(own, known)| known == guest && Some(own) != key)
    {
        return refuse(format!("a key is already trusted as {guest}: `weir trust remove` ends that"));
    }
    Ok(())
}

fn hash(secret: &Secret) -> String {
    hex::encode(digest(&SHA256, secret))
}
