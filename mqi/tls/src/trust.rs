//! Whether a certificate is trusted, and on whose word.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use jiff::Timestamp;
use rustls::CertificateError;
use rustls::pki_types::{CertificateDer, UnixTime};
use serde::{Deserialize, Serialize};
use webpki::{CertRevocationList, EndEntityCert, KeyUsage, RevocationOptionsBuilder, UnknownStatusPolicy};
use weir_types::Name;

use crate::{Certificate, DistinguishedName, KeyId, Keys};

/// The one name that an invited key may act under.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Guest {
    Qmgr(Name),
    User(String),
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct TrustList {
    pub keys: BTreeMap<KeyId, Guest>,
    /// By the hash of their secrets.
    pub invitations: BTreeMap<String, Invitation>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Invitation {
    pub guest: Guest,
    pub expires: Timestamp,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Voucher {
    /// The home's authority, which names one of its queue managers.
    Home(Name),
    Invitation(Guest),
    /// One of the user's own authorities, which vouches for the subject alone.
    Pki,
}

/// The other end of a connection, once its certificate is verified.
#[derive(Clone, Debug)]
pub struct Peer {
    pub voucher: Voucher,
    pub subject: DistinguishedName,
    pub issuer: DistinguishedName,
    /// To verify it again when trust changes.
    pub chain: Arc<[CertificateDer<'static>]>,
    pub role: Role,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Caller,
    Responder,
}

impl Guest {
    /// The subject and the issuer that SSLPEER and SSLCERTI see.
    pub fn names(&self) -> [DistinguishedName; 2] {
        [self.name(), "Weir invitation"].map(DistinguishedName::of_common_name)
    }

    pub fn name(&self) -> &str {
        match self {
            Self::Qmgr(name) => name.as_str(),
            Self::User(name) => name,
        }
    }
}

impl fmt::Display for Guest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Qmgr(name) => write!(f, "queue manager {name}"),
            Self::User(name) => write!(f, "user {name}"),
        }
    }
}

impl Peer {
    /// The queue manager that it is proved to be.
    pub fn qmgr(&self) -> Option<Name> {
        match self.voucher {
            Voucher::Home(name) | Voucher::Invitation(Guest::Qmgr(name)) => Some(name),
            _ => None,
        }
    }

    /// The user that it is proved to be.
    pub fn user(&self) -> Option<&str> {
        if let Voucher::Invitation(Guest::User(name)) = &self.voucher { Some(name) } else { None }
    }
}

impl Keys {
    /// `chain` starts with the peer's own certificate.
    pub fn identify(&self, chain: &[CertificateDer], role: Role) -> Result<Peer, CertificateError> {
        let leaf = chain.first().ok_or(CertificateError::BadEncoding)?;
        let certificate = Certificate::parse(leaf)?;
        let (voucher, subject, issuer) = match self.trust.keys.get(&certificate.key) {
            Some(Guest::User(_)) if role == Role::Responder => return Err(CertificateError::InvalidPurpose),
            // A guest writes its own certificate, so nothing in it is believed but the key.
            Some(guest) => {
                let [subject, issuer] = guest.names();
                (Voucher::Invitation(guest.clone()), subject, issuer)
            }
            None => (
                self.authority_for(chain, &certificate, role)?,
                certificate.subject.clone(),
                certificate.issuer.clone(),
            ),
        };
        certificate.check_dates(Timestamp::now())?;
        Ok(Peer {
            voucher,
            subject,
            issuer,
            role,
            chain: chain.iter().map(|one| one.clone().into_owned()).collect(),
        })
    }

    fn authority_for(
        &self,
        chain: &[CertificateDer],
        leaf: &Certificate,
        role: Role,
    ) -> Result<Voucher, CertificateError> {
        if verify(chain, &self.home_authority, &[], role).is_ok() {
            let name = leaf.subject.common_name().and_then(|name| name.parse().ok());
            return name.map(Voucher::Home).ok_or(CertificateError::BadEncoding);
        }
        let pki = self.pki.as_ref().map_err(|_| CertificateError::UnknownIssuer)?;
        // Many sites have no authority, and exchange self-signed certificates.
        if !(leaf.is_self_issued && pki.authorities.contains(&chain[0])) {
            verify(chain, &pki.authorities, &pki.revoked, role).map_err(|error| match error {
                webpki::Error::CertRevoked => CertificateError::Revoked,
                webpki::Error::RequiredEkuNotFoundContext(_) => CertificateError::InvalidPurpose,
                webpki::Error::CertExpired { .. } => CertificateError::Expired,
                webpki::Error::CertNotValidYet { .. } => CertificateError::NotValidYet,
                webpki::Error::UnknownIssuer
                | webpki::Error::CaUsedAsEndEntity
                | webpki::Error::InvalidSignatureForPublicKey => CertificateError::UnknownIssuer,
                error => CertificateError::Other(rustls::OtherError(Arc::new(error))),
            })?;
        }
        Ok(Voucher::Pki)
    }

    /// Whether a peer that was let in has since been removed or revoked. Mere expiry ends no connection.
    pub fn has_disowned(&self, peer: &Peer) -> bool {
        match self.identify(&peer.chain, peer.role) {
            Ok(now) => now.voucher != peer.voucher,
            Err(CertificateError::Expired) => false,
            Err(_) => peer.voucher != Voucher::Pki || self.pki.is_ok(),
        }
    }
}

/// As on IBM MQ, the host's name plays no part: SSLPEER says who is expected.
fn verify(
    chain: &[CertificateDer],
    authorities: &[CertificateDer],
    revoked: &[CertRevocationList],
    role: Role,
) -> Result<(), webpki::Error> {
    let anchors: Vec<_> =
        authorities.iter().map(webpki::anchor_from_trusted_cert).collect::<Result<_, _>>()?;
    let lists: Vec<_> = revoked.iter().collect();
    // An authority that has given no list has revoked nothing.
    let revocation = RevocationOptionsBuilder::new(&lists)
        .ok()
        .map(|options| options.with_status_policy(UnknownStatusPolicy::Allow).build());
    let usage = if role == Role::Caller { KeyUsage::client_auth() } else { KeyUsage::server_auth() };
    let leaf = EndEntityCert::try_from(&chain[0])?;
    leaf.verify_for_usage(
        webpki::ALL_VERIFICATION_ALGS,
        &anchors,
        &chain[1..],
        UnixTime::now(),
        usage,
        revocation,
        None,
    )
    .map(drop)
}
