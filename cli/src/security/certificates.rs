//! `weir cert`.

use std::fs::File;
use std::io::Read;
use std::path::PathBuf;

use anyhow::Context;
use clap::Subcommand;
use encoding_rs_io::DecodeReaderBytes;
use jiff::Timestamp;
use weir_client::{Home, Name};
use weir_security::import::Bundle;
use weir_security::{HomeAuthority, SecurityError, users};
use weir_tls::{Certificate, Keys};

use super::{Holder, owned, print_table};
use crate::password::PasswordSource;

const FILE_BYTES_MAX: u64 = 64 << 20;

#[derive(Subcommand)]
#[command(
    after_help = "Examples:\n  weir cert import QM1 qm1.p12\n  weir cert import QM1 --authority ca.pem\n  weir cert list @client"
)]
pub enum Cert {
    /// Show the certificates of a queue manager, or of @client, and when they expire
    List { holder: Holder },
    /// Load a key and its chain, authorities or revocation lists, from PEM, DER or PKCS#12 files
    Import {
        holder: Holder,
        #[arg(required = true)]
        files: Vec<PathBuf>,
        /// The CERTLABL that names this key [default: ibmwebspheremq and the queue manager's or user's name]
        #[arg(long, group = "kind")]
        label: Option<String>,
        /// Trust whoever these certificates vouch for, on channels that set SSLCIPH
        #[arg(long, group = "kind")]
        authority: bool,
        /// The files are revocation lists
        #[arg(long, group = "kind")]
        revoked: bool,
        #[command(flatten)]
        password: PasswordSource,
    },
    /// Remove an imported key and its chain
    Remove { holder: Holder, label: String },
    /// Renew Weir's own certificate now. A queue manager also does so by itself
    Renew { qmgr: Name },
}

impl Cert {
    pub fn run(self, home: &Home) -> anyhow::Result<()> {
        match self {
            Self::List { holder } => list(&Keys::load(&holder.keys(home)?)?),
            Self::Import { holder, files, label, authority, revoked, password } => {
                let (folders, bundle) = (holder.keys(home)?, read(&files, &password)?);
                let done = if revoked {
                    format!("Revocation lists imported: {}.", bundle.store_as_revocation_lists(&folders)?)
                } else if authority {
                    let trusted = bundle.store_as_authorities(&folders)?;
                    trusted
                        .iter()
                        .map(|one| format!("Trusting {}.", one.subject))
                        .collect::<Vec<_>>()
                        .join("\n")
                } else {
                    let label = label.unwrap_or_else(|| default_label(holder));
                    let Certificate { subject, expires, .. } = bundle.store_as(&folders, &label)?;
                    format!("Imported {subject} as {label}. It is valid until {expires}.")
                };
                holder.changed(home, &done)
            }
            Self::Remove { holder, label } => {
                weir_security::import::remove_labelled(&holder.keys(home)?, &label)?;
                holder.changed(home, &format!("Removed {label}."))
            }
            Self::Renew { qmgr } => {
                let folder = owned(home, qmgr)?;
                HomeAuthority::open(home)?.issue(folder.name, &folder.keys())?;
                Holder::Qmgr(qmgr).changed(home, &format!("Renewed the certificate of {qmgr}."))
            }
        }
    }
}

fn default_label(holder: Holder) -> String {
    match holder {
        Holder::Qmgr(name) => weir_tls::default_label(name.as_str()),
        Holder::Client => weir_tls::default_label(&users::name_of(rustix::process::geteuid().as_raw())),
    }
}

fn read(files: &[PathBuf], password: &PasswordSource) -> anyhow::Result<Bundle> {
    let mut bundle = Bundle::default();
    for path in files {
        let mut add = || {
            let mut bytes = Vec::new();
            DecodeReaderBytes::new(File::open(path)?).take(FILE_BYTES_MAX + 1).read_to_end(&mut bytes)?;
            anyhow::ensure!(bytes.len() as u64 <= FILE_BYTES_MAX, "it is over 64 MiB");
            Ok(bundle.add(&bytes, || {
                password.read().map_err(|error| SecurityError::Refused(format!("{error:#}")))
            })?)
        };
        add().with_context(|| format!("cannot import {}", path.display()))?;
    }
    Ok(bundle)
}

fn list(keys: &Keys) -> anyhow::Result<()> {
    let pki = keys.pki.as_ref().map_err(|fault| anyhow::anyhow!("{fault}"))?;
    let own = keys.own.iter().map(|key| ("(Weir's own)", &key.cert[0]));
    let labelled = pki.labelled.iter().map(|(label, key)| (label.as_str(), &key.cert[0]));
    let authorities =
        keys.home_authority.iter().chain(&pki.authorities).map(|encoded| ("(authority)", encoded));
    let row = |(label, encoded)| {
        let Certificate { subject, expires, .. } = Certificate::parse(encoded).ok()?;
        let left = expires.duration_since(Timestamp::now());
        let left = if left.is_negative() { "expired".into() } else { (left.as_hours() / 24).to_string() };
        Some(format!("{label}\t{}\t{left}\t{subject}", expires.strftime("%Y-%m-%d")))
    };
    print_table("LABEL\tEXPIRES\tDAYS LEFT\tSUBJECT", own.chain(labelled).chain(authorities).filter_map(row))
}
