//! Loading keys, authorities and revocation lists from the user's own PKI.

use std::path::Path;

use p12_keystore::{KeyStore, KeyStoreEntry, Pkcs12ImportPolicy};
use pem::{EncodeConfig, LineEnding, Pem};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::sign::CertifiedKey;
use weir_tls::files::{self, in_file};
use weir_tls::{Certificate, KeyFolders, Pki};
use x509_parser::prelude::{CertificateRevocationList, FromDer, X509Certificate};

use crate::{Result, refuse};

const CERTIFICATE: &str = "CERTIFICATE";
const REVOCATION_LIST: &str = "X509 CRL";

/// What some files hold.
#[derive(Default)]
pub struct Bundle(Vec<Pem>);

impl Bundle {
    /// PEM, DER or PKCS#12. `password` is asked for only for the last.
    pub fn add(&mut self, bytes: &[u8], password: impl FnOnce() -> Result<String>) -> Result<()> {
        match pem::parse_many(bytes) {
            Ok(blocks) if blocks.iter().any(|block| block.tag() == "PKCS7") => {
                return refuse("it is PKCS#7: convert it with `openssl pkcs7 -print_certs`");
            }
            Ok(blocks) if !blocks.is_empty() => self.0.extend(blocks),
            // The error may quote part of a key.
            Err(_) => return refuse("it is PEM, and damaged"),
            _ if X509Certificate::from_der(bytes).is_ok() => self.0.push(Pem::new(CERTIFICATE, bytes)),
            _ if CertificateRevocationList::from_der(bytes).is_ok() => {
                self.0.push(Pem::new(REVOCATION_LIST, bytes))
            }
            _ if bytes.first() == Some(&0x30) => self.add_pkcs12(bytes, &password()?)?,
            _ => return refuse("it is not PEM, DER or PKCS#12"),
        }
        Ok(())
    }

    fn add_pkcs12(&mut self, bytes: &[u8], password: &str) -> Result<()> {
        let store = KeyStore::from_pkcs12(bytes, password, Pkcs12ImportPolicy::default())
            .or_else(|error| refuse(format!("it cannot be opened as PKCS#12 with that password: {error}")))?;
        for (_, entry) in store.entries() {
            let certificates = match entry {
                KeyStoreEntry::PrivateKeyChain(chain) => {
                    self.0.push(Pem::new("PRIVATE KEY", chain.key().as_der()));
                    chain.certs()
                }
                KeyStoreEntry::Certificate(certificate) => std::slice::from_ref(certificate),
                _ => &[],
            };
            self.0.extend(certificates.iter().map(|certificate| Pem::new(CERTIFICATE, certificate.as_der())));
        }
        Ok(())
    }

    /// Its key, with the certificate for that key first.
    pub fn store_as(&self, folders: &KeyFolders, label: &str) -> Result<Certificate> {
        check_label(label)?;
        let [key] =
            self.0.iter().filter(|block| block.tag().ends_with("PRIVATE KEY")).collect::<Vec<_>>()[..]
        else {
            return refuse("give one key with its certificate, or --authority or --revoked");
        };
        let Ok(decoded) = PrivateKeyDer::from_pem_slice(encode(std::slice::from_ref(key)).as_bytes()) else {
            return refuse("the key is encrypted: decrypt it with `openssl pkey`, or give it as PKCS#12");
        };
        let provider = rustls::crypto::aws_lc_rs::default_provider();
        let fit = |block: &Pem| {
            CertifiedKey::from_der(vec![block.contents().to_vec().into()], decoded.clone_key(), &provider)
        };
        let mut chain = self.tagged(CERTIFICATE)?;
        let Some(own) = chain.iter().position(|block| fit(block).is_ok()) else {
            return refuse(format!(
                "no X.509 version 3 certificate there is for that key ({})",
                fit(&chain[0]).expect_err("none fits")
            ));
        };
        chain[..=own].rotate_right(1);
        let certificate = parse(&chain[0])?;
        files::write(&folders.labelled_file(label), encode(&[vec![key.clone()], chain].concat()).as_bytes())?;
        Ok(certificate)
    }

    pub fn store_as_authorities(&self, folders: &KeyFolders) -> Result<Vec<Certificate>> {
        let mut new = self.tagged(CERTIFICATE)?;
        // The first of a whole chain would otherwise be trusted outright, revoked or not.
        new.retain(|block| {
            parse(block).is_ok_and(|certificate| certificate.is_authority || certificate.is_self_issued)
        });
        if new.is_empty() {
            return refuse("no certificate there is an authority's, or self-signed");
        }
        let certificates = new.iter().map(parse).collect::<Result<_>>()?;
        merge(&folders.authorities_file(), new, |block| Some((block.contents().into(), 0)))
            .map(|()| certificates)
    }

    /// Each list takes the place of its issuer's earlier one. Returns how many there are.
    pub fn store_as_revocation_lists(&self, folders: &KeyFolders) -> Result<usize> {
        let new = self.tagged(REVOCATION_LIST)?;
        new.iter()
            .try_for_each(|block| Pki::revocation_list(&block.contents().into()).map(drop))
            .or_else(refuse)?;
        let issuer = |block: &Pem| {
            let (_, list) = CertificateRevocationList::from_der(block.contents()).ok()?;
            Some((list.issuer().as_raw().into(), list.last_update().timestamp()))
        };
        let count = new.len();
        merge(&folders.revoked_file(), new, issuer).map(|()| count)
    }

    fn tagged(&self, tag: &str) -> Result<Vec<Pem>> {
        let found: Vec<_> = self.0.iter().filter(|block| block.tag() == tag).cloned().collect();
        if found.is_empty() { refuse(format!("there is no {tag} in what was given")) } else { Ok(found) }
    }
}

fn check_label(label: &str) -> Result<()> {
    let is_valid = (1..=64).contains(&label.len())
        && !label.contains(|character: char| character == '/' || character.is_control());
    if is_valid { Ok(()) } else { refuse("a label has 1 to 64 characters, and no /") }
}

pub fn remove_labelled(folders: &KeyFolders, label: &str) -> Result<()> {
    let path = check_label(label).map(|()| folders.labelled_file(label))?;
    Ok(std::fs::remove_file(&path).map_err(in_file(&path))?)
}

/// Stops trusting the authorities with this common name. Returns how many there were.
pub fn remove_authority(folders: &KeyFolders, name: &str) -> Result<usize> {
    let path = folders.authorities_file();
    let is_meant =
        |block: &Pem| parse(block).is_ok_and(|certificate| certificate.subject.common_name() == Some(name));
    let (removed, kept): (Vec<_>, Vec<_>) = read(&path)?.into_iter().partition(is_meant);
    if !removed.is_empty() {
        files::write(&path, encode(&kept).as_bytes())?;
    }
    Ok(removed.len())
}

/// `version` gives what a block stands for, and its date.
fn merge(path: &Path, new: Vec<Pem>, version: impl Fn(&Pem) -> Option<(Vec<u8>, i64)>) -> Result<()> {
    let mut blocks = read(path)?;
    for (identity, date) in new.iter().filter_map(&version) {
        let replaced: Vec<_> =
            blocks.extract_if(.., |old| version(old).is_some_and(|(own, _)| own == identity)).collect();
        if replaced.iter().filter_map(&version).any(|(_, old_date)| old_date > date) {
            return refuse("a later list from that authority has been imported already");
        }
    }
    Ok(files::write(path, encode(&[blocks, new].concat()).as_bytes())?)
}

fn read(path: &Path) -> Result<Vec<Pem>> {
    Ok(pem::parse_many(files::read(path)?).map_err(in_file(path))?)
}

fn parse(block: &Pem) -> Result<Certificate> {
    Certificate::parse(&CertificateDer::from(block.contents()))
        .or_else(|_| refuse("a certificate there is damaged"))
}

fn encode(blocks: &[Pem]) -> String {
    pem::encode_many_config(blocks, EncodeConfig::new().set_line_ending(LineEnding::LF))
}
