//! Certificates and trust: how a connection becomes an identity. Nothing here knows of queues.

mod authority;
mod distinguished_name;
mod rules;
mod tls;

pub use authority::issue_certificate;
pub use rules::{Verdict, blocking_address_rule, is_address_pattern, judge};
pub use tls::{Peer, Tls};

use std::path::{Path, PathBuf};

/// Every queue manager's certificate names this host. Peers are told apart by their common name,
/// since a queue manager may be reached at any address.
const HOST_NAME: &str = "qmgr.weir.invalid";

const CERTIFICATE_FILE: &str = "cert.pem";
const KEY_FILE: &str = "key.pem";
const TRUSTED_FILE: &str = "trusted.pem";

#[derive(Debug, thiserror::Error)]
pub enum SecurityError {
    #[error("{}: {cause}", path.display())]
    File { path: PathBuf, cause: String },
    #[error("cannot make a certificate: {0}")]
    Issue(#[from] rcgen::Error),
    #[error("cannot set up TLS: {0}")]
    Tls(#[from] rustls::Error),
    #[error("the peer's certificate does not name a queue manager")]
    Anonymous,
}

fn in_file<E: ToString>(path: &Path) -> impl FnOnce(E) -> SecurityError {
    move |error| SecurityError::File { path: path.into(), cause: error.to_string() }
}
