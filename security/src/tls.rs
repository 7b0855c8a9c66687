//! Mutual TLS 1.3 between queue managers. No setting skips verification.

use std::path::Path;
use std::sync::Arc;

use rustls::client::Resumption;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName};
use rustls::server::{NoServerSessionStorage, WebPkiClientVerifier};
use rustls::version::TLS13;
use rustls::{ClientConfig, CommonState, ProtocolVersion, RootCertStore, ServerConfig};
use weir_types::Name;

use crate::{CERTIFICATE_FILE, HOST_NAME, KEY_FILE, SecurityError, TRUSTED_FILE, in_file};

pub struct Tls {
    pub client: Arc<ClientConfig>,
    pub server: Arc<ServerConfig>,
}

impl Tls {
    pub fn load(folder: &Path) -> Result<Self, SecurityError> {
        let chain = certificates(&folder.join(CERTIFICATE_FILE))?;
        let key =
            PrivateKeyDer::from_pem_file(folder.join(KEY_FILE)).map_err(in_file(&folder.join(KEY_FILE)))?;
        let mut trusted = RootCertStore::empty();
        certificates(&folder.join(TRUSTED_FILE))?
            .into_iter()
            .try_for_each(|authority| trusted.add(authority))?;
        let trusted = Arc::new(trusted);

        let provider = Arc::new(rustls::crypto::aws_lc_rs::default_provider());
        let verifier =
            WebPkiClientVerifier::builder_with_provider(Arc::clone(&trusted), Arc::clone(&provider))
                .build()
                .map_err(in_file(&folder.join(TRUSTED_FILE)))?;
        let mut server = ServerConfig::builder_with_provider(Arc::clone(&provider))
            .with_protocol_versions(&[&TLS13])?
            .with_client_cert_verifier(verifier)
            .with_single_cert(chain.clone(), key.clone_key())?;
        let mut client = ClientConfig::builder_with_provider(provider)
            .with_protocol_versions(&[&TLS13])?
            .with_root_certificates(trusted)
            .with_client_auth_cert(chain, key)?;
        // A resumed session is not verified again, so it would outlive a change of trust.
        server.session_storage = Arc::new(NoServerSessionStorage {});
        server.send_tls13_tickets = 0;
        client.resumption = Resumption::disabled();
        Ok(Self { client: Arc::new(client), server: Arc::new(server) })
    }

    /// The name to ask for when dialling a queue manager.
    pub fn server_name() -> ServerName<'static> {
        ServerName::try_from(HOST_NAME).expect("the constant is a DNS name")
    }
}

fn certificates(path: &Path) -> Result<Vec<CertificateDer<'static>>, SecurityError> {
    CertificateDer::pem_file_iter(path).and_then(Iterator::collect).map_err(in_file(path))
}

/// The other end of a finished handshake.
#[derive(Clone, Debug)]
pub struct Peer {
    pub qmgr: Name,
    pub subject: String,
    pub issuer: String,
    /// As IBM MQ spells it, such as TLS_AES_256_GCM_SHA384.
    pub cipher: String,
    /// As SECPROT shows it.
    pub protocol: &'static str,
}

impl Peer {
    pub fn of(connection: &CommonState) -> Result<Self, SecurityError> {
        let identify = || {
            let (_, certificate) =
                x509_parser::parse_x509_certificate(connection.peer_certificates()?.first()?).ok()?;
            let qmgr: Name = certificate.subject().iter_common_name().next()?.as_str().ok()?.parse().ok()?;
            (!qmgr.is_blank()).then_some(Self {
                qmgr,
                protocol: if connection.protocol_version()? == ProtocolVersion::TLSv1_3 {
                    "TLSV13"
                } else {
                    "TLSV12"
                },
                subject: certificate.subject().to_string(),
                issuer: certificate.issuer().to_string(),
                cipher: connection.negotiated_cipher_suite()?.suite().as_str()?.replace("TLS13_", "TLS_"),
            })
        };
        identify().ok_or(SecurityError::Anonymous)
    }
}
