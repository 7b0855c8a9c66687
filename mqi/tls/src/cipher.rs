//! SSLCIPH: IBM MQ's names for cipher suites, and for sets of them.

use std::str::FromStr;

use rustls::crypto::aws_lc_rs::ALL_CIPHER_SUITES;
use rustls::{ProtocolVersion, SignatureAlgorithm, SupportedCipherSuite};

#[derive(Clone, Debug)]
pub struct CipherSpec(pub(crate) Vec<SupportedCipherSuite>);

impl Default for CipherSpec {
    fn default() -> Self {
        Self(ALL_CIPHER_SUITES.into())
    }
}

impl CipherSpec {
    pub fn preferred(&self) -> SupportedCipherSuite {
        self.0[0]
    }

    pub fn covers(&self, suite: SupportedCipherSuite) -> bool {
        self.0.contains(&suite)
    }

    /// A TLS 1.2 suite names the kind of key that the responder must have.
    pub fn suits_key(&self, algorithm: SignatureAlgorithm) -> bool {
        self.0.iter().any(|suite| suite.usable_for_signature_algorithm(algorithm))
    }

    /// As IBM MQ spells it, such as TLS_AES_256_GCM_SHA384 or ECDHE_RSA_AES_128_GCM_SHA256.
    pub fn name_of(suite: SupportedCipherSuite) -> String {
        let name = suite.suite().as_str().unwrap_or_default();
        name.replace("TLS_ECDHE", "ECDHE").replace("_WITH_", "_").replace("TLS13_", "TLS_")
    }
}

impl FromStr for CipherSpec {
    type Err = String;

    /// A blank allows every suite.
    fn from_str(text: &str) -> Result<Self, String> {
        let name = text.trim().to_uppercase();
        let is_meant = |suite: &SupportedCipherSuite| match name.as_str() {
            "" | "ANY" | "ANY_TLS12_OR_HIGHER" => true,
            "ANY_TLS12" => suite.version().version == ProtocolVersion::TLSv1_2,
            "ANY_TLS13" | "ANY_TLS13_OR_HIGHER" => suite.version().version == ProtocolVersion::TLSv1_3,
            name => name == Self::name_of(*suite),
        };
        match ALL_CIPHER_SUITES.iter().copied().filter(is_meant).collect::<Vec<_>>() {
            none if none.is_empty() => {
                Err(format!("Weir lacks the CipherSpec {text:?}: use ANY_TLS12_OR_HIGHER at both ends"))
            }
            suites => Ok(Self(suites)),
        }
    }
}
