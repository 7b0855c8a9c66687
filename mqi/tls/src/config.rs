//! rustls's settings for one connection, and what a finished handshake has shown.

use std::io;
use std::sync::Arc;

use rustls::client::Resumption;
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::{
    CryptoProvider, WebPkiSupportedAlgorithms, verify_tls12_signature, verify_tls13_signature,
};
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::NoServerSessionStorage;
use rustls::server::danger::{ClientCertVerified, ClientCertVerifier};
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use rustls::{
    AlertDescription, CertificateError, ClientConfig, CommonState, DigitallySignedStruct, Error,
    ProtocolVersion, ServerConfig, SignatureScheme, SupportedCipherSuite,
};
use weir_types::Name;

use crate::{Certificate, CipherSpec, KeyId, Keys, Peer, Role};

const SERVER_NAME_SUFFIX: &str = ".channel.weir.invalid";

/// What a caller comes for, which it says by ALPN.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Purpose {
    Channel,
    Client,
    /// To use an invitation. Its key is not trusted yet, and it can do nothing else.
    Join,
}

impl Purpose {
    fn protocol(self) -> &'static [u8] {
        match self {
            Self::Channel => b"weir-channel",
            Self::Client => b"weir-client",
            Self::Join => b"weir-join",
        }
    }

    pub fn named(protocol: &[u8]) -> Option<Self> {
        [Self::Channel, Self::Client, Self::Join].into_iter().find(|purpose| purpose.protocol() == protocol)
    }
}

/// Carries the channel's name, so that the responder can choose that channel's certificate.
pub fn server_name(channel: Name) -> ServerName<'static> {
    let label: String = hex::encode(channel.as_str()).chars().take(62).collect();
    ServerName::try_from(format!("c{label}{SERVER_NAME_SUFFIX}")).expect("it is a DNS name")
}

pub fn channel_of_server_name(name: &str) -> Option<Name> {
    let bytes = hex::decode(name.strip_prefix('c')?.strip_suffix(SERVER_NAME_SUFFIX)?).ok()?;
    str::from_utf8(&bytes).ok()?.parse().ok()
}

pub(crate) fn provider() -> CryptoProvider {
    rustls::crypto::aws_lc_rs::default_provider()
}

fn provider_for(
    ciphers: &CipherSpec,
) -> (Arc<CryptoProvider>, Vec<&'static rustls::SupportedProtocolVersion>) {
    let versions = ciphers.0.iter().map(SupportedCipherSuite::version).collect();
    (CryptoProvider { cipher_suites: ciphers.0.clone(), ..provider() }.into(), versions)
}

impl Keys {
    pub fn caller_config(
        self: &Arc<Self>,
        purpose: Purpose,
        ciphers: &CipherSpec,
        certificate: Option<Arc<CertifiedKey>>,
    ) -> Arc<ClientConfig> {
        caller_config(Expected::Trusted(Arc::clone(self)), purpose, ciphers, certificate)
    }

    /// For a guest, which knows its host by the key in the token.
    pub fn guest_config(&self, host: KeyId) -> Arc<ClientConfig> {
        caller_config(Expected::Key(host), Purpose::Join, &CipherSpec::default(), self.own.clone())
    }

    pub fn responder_config(
        self: &Arc<Self>,
        purpose: Purpose,
        ciphers: &CipherSpec,
        certificate: Arc<CertifiedKey>,
    ) -> Arc<ServerConfig> {
        let expected =
            if purpose == Purpose::Join { Expected::Guest } else { Expected::Trusted(Arc::clone(self)) };
        let (provider, versions) = provider_for(ciphers);
        let verifier = Verifier { expected, purpose, algorithms: provider.signature_verification_algorithms };
        let mut config = ServerConfig::builder_with_provider(provider)
            .with_protocol_versions(&versions)
            .expect("the versions are those of the suites")
            .with_client_cert_verifier(Arc::new(verifier))
            .with_cert_resolver(Arc::new(SingleCertAndKey::from(certificate)));
        // A resumed session is not verified again, so it would outlive a change of trust.
        (config.session_storage, config.send_tls13_tickets) = (Arc::new(NoServerSessionStorage {}), 0);
        config.alpn_protocols = vec![purpose.protocol().into()];
        config.into()
    }

    /// `role` is the other end's.
    pub fn link(&self, connection: &CommonState, role: Role) -> io::Result<Link> {
        let peer = connection.peer_certificates().map(|chain| self.identify(chain, role)).transpose();
        Ok(Link {
            peer: peer.map_err(|error| io::Error::other(Error::from(error)))?,
            suite: connection.negotiated_cipher_suite().ok_or(io::ErrorKind::NotConnected)?,
        })
    }
}

fn caller_config(
    expected: Expected,
    purpose: Purpose,
    ciphers: &CipherSpec,
    certificate: Option<Arc<CertifiedKey>>,
) -> Arc<ClientConfig> {
    let (provider, versions) = provider_for(ciphers);
    let verifier = Verifier { expected, purpose, algorithms: provider.signature_verification_algorithms };
    let builder = ClientConfig::builder_with_provider(provider)
        .with_protocol_versions(&versions)
        .expect("the versions are those of the suites")
        .dangerous()
        .with_custom_certificate_verifier(Arc::new(verifier));
    let mut config = match certificate {
        Some(certificate) => builder.with_client_cert_resolver(Arc::new(SingleCertAndKey::from(certificate))),
        None => builder.with_no_client_auth(),
    };
    (config.resumption, config.alpn_protocols) = (Resumption::disabled(), vec![purpose.protocol().into()]);
    config.into()
}

/// A finished handshake.
#[derive(Clone, Debug)]
pub struct Link {
    /// `None` for a client that showed no certificate.
    pub peer: Option<Peer>,
    pub suite: SupportedCipherSuite,
}

impl Link {
    /// As SECPROT shows it.
    pub fn protocol(&self) -> &'static str {
        if self.suite.version().version == ProtocolVersion::TLSv1_3 { "TLSV13" } else { "TLSV12" }
    }
}

/// A failed handshake, with its likely cause and the way out.
pub fn explain(error: &io::Error) -> String {
    use AlertDescription as Alert;
    let cause = match error.get_ref().and_then(|inner| inner.downcast_ref()) {
        Some(Error::InvalidCertificate(CertificateError::Expired)) => "its certificate has expired",
        Some(Error::InvalidCertificate(CertificateError::NotValidYet)) => {
            "its certificate is not valid yet: check both clocks"
        }
        Some(Error::InvalidCertificate(CertificateError::Revoked)) => "its certificate is revoked",
        Some(Error::InvalidCertificate(CertificateError::InvalidPurpose)) => {
            "its certificate is not for this use: a caller's needs clientAuth, and a responder's serverAuth"
        }
        Some(Error::InvalidCertificate(_) | Error::NoCertificatesPresented) => {
            "its certificate is not trusted here: use `weir invite` and `weir join`, or `weir cert import --authority`"
        }
        Some(Error::AlertReceived(Alert::CertificateExpired)) => {
            "it says that this end's certificate is out of date"
        }
        Some(Error::AlertReceived(Alert::CertificateRevoked)) => {
            "it says that this end's certificate is revoked"
        }
        Some(
            Error::AlertReceived(Alert::HandshakeFailure | Alert::ProtocolVersion)
            | Error::PeerIncompatible(_),
        ) => "the ends have no cipher in common: compare their SSLCIPH, and see the responder's log",
        Some(Error::AlertReceived(_)) => {
            "it does not trust this end's certificate: use `weir invite` and `weir join`, or `weir cert import --authority` there"
        }
        Some(Error::InvalidMessage(_)) => "it does not speak TLS, so it is not Weir",
        _ => return error.to_string(),
    };
    format!("{cause} ({error})")
}

#[derive(Debug)]
enum Expected {
    Trusted(Arc<Keys>),
    Key(KeyId),
    /// Any key that the caller proves it holds. The token's secret is what vouches for it.
    Guest,
}

#[derive(Debug)]
struct Verifier {
    expected: Expected,
    purpose: Purpose,
    algorithms: WebPkiSupportedAlgorithms,
}

impl Verifier {
    fn verify(
        &self,
        leaf: &CertificateDer,
        intermediates: &[CertificateDer],
        role: Role,
    ) -> Result<(), Error> {
        match &self.expected {
            Expected::Trusted(keys) => {
                drop(keys.identify(&[std::slice::from_ref(leaf), intermediates].concat(), role)?)
            }
            Expected::Key(key) if Certificate::parse(leaf)?.key != *key => {
                return Err(CertificateError::UnknownIssuer.into());
            }
            Expected::Key(_) | Expected::Guest => {}
        }
        Ok(())
    }
}

/// rustls's two verifier traits ask the same of a handshake's signatures.
macro_rules! signature_checks {
    () => {
        fn verify_tls12_signature(
            &self,
            message: &[u8],
            certificate: &CertificateDer,
            signature: &DigitallySignedStruct,
        ) -> Result<HandshakeSignatureValid, Error> {
            verify_tls12_signature(message, certificate, signature, &self.algorithms)
        }

        fn verify_tls13_signature(
            &self,
            message: &[u8],
            certificate: &CertificateDer,
            signature: &DigitallySignedStruct,
        ) -> Result<HandshakeSignatureValid, Error> {
            verify_tls13_signature(message, certificate, signature, &self.algorithms)
        }

        fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
            self.algorithms.supported_schemes()
        }
    };
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        leaf: &CertificateDer,
        intermediates: &[CertificateDer],
        _: &ServerName,
        _: &[u8],
        _: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        self.verify(leaf, intermediates, Role::Responder).map(|()| ServerCertVerified::assertion())
    }

    signature_checks!();
}

impl ClientCertVerifier for Verifier {
    fn verify_client_cert(
        &self,
        leaf: &CertificateDer,
        intermediates: &[CertificateDer],
        _: UnixTime,
    ) -> Result<ClientCertVerified, Error> {
        self.verify(leaf, intermediates, Role::Caller).map(|()| ClientCertVerified::assertion())
    }

    fn client_auth_mandatory(&self) -> bool {
        self.purpose != Purpose::Client
    }

    /// A stranger is not told whom this end trusts.
    fn root_hint_subjects(&self) -> &[rustls::DistinguishedName] {
        &[]
    }

    signature_checks!();
}
