//! Keys, trust and TLS settings, shared by queue managers and clients. No setting skips verification.

mod certificate;
mod cipher;
mod config;
mod distinguished_name;
pub mod files;
mod keys;
mod trust;

pub use certificate::{Certificate, KeyId};
pub use cipher::CipherSpec;
pub use config::{Link, Purpose, channel_of_server_name, explain, server_name};
pub use distinguished_name::DistinguishedName;
pub use files::FileError;
pub use keys::{KeyFolders, Keys, Pki, default_label, read_certified_key};
pub use rustls;
pub use trust::{Guest, Invitation, Peer, Role, TrustList, Voucher};
