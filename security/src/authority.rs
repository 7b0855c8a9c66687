//! The certificates that Weir issues: a home's authority, each queue manager's, and a client's.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use jiff::{SignedDuration, Timestamp};
use rcgen::{
    BasicConstraints, CertificateParams, DistinguishedName, DnType, ExtendedKeyUsagePurpose, IsCa, Issuer,
    KeyPair, KeyUsagePurpose,
};
use rustls::pki_types::PrivateKeyDer;
use rustls::pki_types::pem::PemObject;
use time::{Duration, OffsetDateTime};
use weir_tls::files::{self, in_file};
use weir_tls::{Certificate, KeyFolders};
use weir_types::Name;
use weir_wire::Home;

use crate::Result;

const AUTHORITY_DAYS: i64 = 30 * 365;
const QMGR_DAYS: i64 = 365;
const RENEWAL_LEAD: SignedDuration = SignedDuration::from_hours(120 * 24);

pub struct HomeAuthority(Issuer<'static, KeyPair>);

impl HomeAuthority {
    /// The caller keeps two of these from running at once.
    pub fn open_or_create(home: &Home) -> Result<Self> {
        if !home.authority_file().exists() {
            let key = KeyPair::generate()?;
            install(
                home,
                key.serialize_pem().as_bytes(),
                authority_parameters().self_signed(&key)?.pem().as_bytes(),
            )?;
        }
        Self::open(home)
    }

    /// Gives `home` the authority of `other`, unless it has one. Returns whether the two now have the same.
    pub fn adopt(home: &Home, other: &Home) -> Result<bool> {
        let certificate = files::read(&other.authority_file())?;
        if !home.authority_file().exists() {
            install(home, read_key(&key_file(other))?.serialize_pem().as_bytes(), &certificate)?;
        }
        Ok(files::read(&home.authority_file())? == certificate)
    }

    pub fn open(home: &Home) -> Result<Self> {
        Ok(Self(Issuer::new(authority_parameters(), read_key(&key_file(home))?)))
    }

    /// A renewal keeps the key, since that is what invited peers know.
    pub fn issue(&self, qmgr: Name, folders: &KeyFolders) -> Result<()> {
        let path = folders.own_file();
        let key = if path.exists() { read_key(&path)? } else { KeyPair::generate()? };
        let mut parameters = parameters(qmgr.as_str(), QMGR_DAYS);
        parameters.extended_key_usages =
            vec![ExtendedKeyUsagePurpose::ServerAuth, ExtendedKeyUsagePurpose::ClientAuth];
        let certificate = parameters.signed_by(&key, &self.0)?;
        Ok(files::write(&path, (key.serialize_pem() + &certificate.pem()).as_bytes())?)
    }
}

pub fn is_due_for_renewal(certificate: &Certificate) -> bool {
    certificate.expires.duration_since(Timestamp::now()) < RENEWAL_LEAD
}

/// Nobody vouches for it until it uses an invitation, and then only its key counts.
pub fn ensure_client_key(folders: &KeyFolders) -> Result<()> {
    if !folders.own_file().exists() {
        let key = KeyPair::generate()?;
        let certificate = parameters("Weir client", AUTHORITY_DAYS).self_signed(&key)?;
        files::write(&folders.own_file(), (key.serialize_pem() + &certificate.pem()).as_bytes())?;
    }
    Ok(())
}

/// The certificate comes last, since it is what shows that the home has an authority.
fn install(home: &Home, key: &[u8], certificate: &[u8]) -> Result<()> {
    let path = home.authority_file();
    files::write(&key_file(home), key)?;
    files::write(&path, certificate)?;
    Ok(fs::set_permissions(&path, Permissions::from_mode(0o644)).map_err(in_file(&path))?)
}

fn key_file(home: &Home) -> std::path::PathBuf {
    home.path().join("authority/key.pem")
}

fn read_key(path: &Path) -> Result<KeyPair> {
    let key =
        PrivateKeyDer::from_pem_slice(&files::read(path)?).map_err(|_| in_file(path)("it holds no key"))?;
    Ok(KeyPair::try_from(&key)?)
}

fn authority_parameters() -> CertificateParams {
    let mut parameters = parameters("Weir home authority", AUTHORITY_DAYS);
    parameters.is_ca = IsCa::Ca(BasicConstraints::Constrained(0));
    parameters.key_usages = vec![KeyUsagePurpose::KeyCertSign, KeyUsagePurpose::CrlSign];
    parameters
}

fn parameters(common_name: &str, days: i64) -> CertificateParams {
    let mut parameters = CertificateParams::default();
    parameters.distinguished_name = DistinguishedName::new();
    parameters.distinguished_name.push(DnType::CommonName, common_name);
    // rcgen's own is made from the key, and would repeat at a renewal.
    parameters.serial_number = Some(rand::random::<u64>().into());
    let now = OffsetDateTime::now_utc();
    // A day's grace, for a peer whose clock is behind.
    (parameters.not_before, parameters.not_after) = (now - Duration::days(1), now + Duration::days(days));
    parameters
}
