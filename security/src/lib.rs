//! Users, rules and certificates: how a connection becomes an identity. Nothing here knows of queues.

mod address_pattern;
pub mod admission;
mod authority;
pub mod import;
pub mod invitation;
mod rules;
pub mod users;

pub use address_pattern::{is_address_pattern, is_host_pattern};
pub use authority::{HomeAuthority, ensure_client_key, is_due_for_renewal};
pub use rules::{Claim, Claimant, Judgement, blocking_user_rule, describe, judge};

#[derive(Debug, thiserror::Error)]
pub enum SecurityError {
    #[error(transparent)]
    File(#[from] weir_tls::FileError),
    #[error("cannot make a certificate: {0}")]
    Issue(#[from] rcgen::Error),
    #[error("{0}")]
    Refused(String),
}

type Result<T> = std::result::Result<T, SecurityError>;

fn refuse<T>(cause: impl Into<String>) -> Result<T> {
    Err(SecurityError::Refused(cause.into()))
}

/// Text for the inside of MQSC's quotes.
fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', "''"))
}
