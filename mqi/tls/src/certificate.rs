//! What Weir reads of a certificate.

use aws_lc_rs::digest::{SHA256, digest};
use jiff::Timestamp;
use rustls::CertificateError;
use rustls::pki_types::CertificateDer;

use crate::DistinguishedName;

/// The SHA-256 of a public key, in hexadecimal. It outlasts the renewal of a certificate.
pub type KeyId = String;

#[derive(Clone, Debug)]
pub struct Certificate {
    pub subject: DistinguishedName,
    pub issuer: DistinguishedName,
    pub key: KeyId,
    pub starts: Timestamp,
    pub expires: Timestamp,
    pub is_self_issued: bool,
    pub is_authority: bool,
}

impl Certificate {
    pub fn parse(encoded: &CertificateDer) -> Result<Self, CertificateError> {
        let (_, parsed) =
            x509_parser::parse_x509_certificate(encoded).map_err(|_| CertificateError::BadEncoding)?;
        let moment = |time: x509_parser::time::ASN1Time| {
            Timestamp::from_second(time.timestamp()).unwrap_or(Timestamp::MAX)
        };
        Ok(Self {
            subject: DistinguishedName::of(
                parsed.subject(),
                Some(parsed.raw_serial_as_string().to_uppercase()),
            ),
            issuer: DistinguishedName::of(parsed.issuer(), None),
            key: hex::encode(digest(&SHA256, parsed.public_key().raw)),
            starts: moment(parsed.validity().not_before),
            expires: moment(parsed.validity().not_after),
            is_self_issued: parsed.subject().as_raw() == parsed.issuer().as_raw(),
            is_authority: parsed.is_ca(),
        })
    }

    pub(crate) fn check_dates(&self, now: Timestamp) -> Result<(), CertificateError> {
        match now {
            _ if now < self.starts => Err(CertificateError::NotValidYet),
            _ if now > self.expires => Err(CertificateError::Expired),
            _ => Ok(()),
        }
    }
}
