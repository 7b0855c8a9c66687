//! A home's own certificate authority, which vouches for each of its queue managers.

use std::fs::{self, DirBuilder, File};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::Path;

use rcgen::{
    BasicConstraints, CertificateParams, DistinguishedName, DnType, ExtendedKeyUsagePurpose, IsCa, Issuer,
    KeyPair, KeyUsagePurpose,
};
use time::{Duration, OffsetDateTime};
use weir_types::Name;

use crate::{CERTIFICATE_FILE, HOST_NAME, KEY_FILE, SecurityError, TRUSTED_FILE, in_file};

const AUTHORITY_DAYS: i64 = 30 * 365;
const QMGR_DAYS: i64 = 10 * 365;

/// Writes a key, a certificate and the trusted authority into the new folder `destination`.
/// The authority is made if it is not there yet; the caller keeps two of these from running at once.
pub fn issue_certificate(authority: &Path, qmgr: Name, destination: &Path) -> Result<(), SecurityError> {
    if !authority.try_exists().map_err(in_file(authority))? {
        create_authority(authority)?;
    }
    let read = |file| fs::read_to_string(authority.join(file)).map_err(in_file(&authority.join(file)));
    let issuer = Issuer::new(authority_parameters(), KeyPair::from_pem(&read(KEY_FILE)?)?);

    let mut parameters = parameters(qmgr.as_str(), QMGR_DAYS);
    parameters.subject_alt_names = CertificateParams::new([HOST_NAME.to_owned()])?.subject_alt_names;
    parameters.extended_key_usages =
        vec![ExtendedKeyUsagePurpose::ServerAuth, ExtendedKeyUsagePurpose::ClientAuth];
    let key = KeyPair::generate()?;
    let certificate = parameters.signed_by(&key, &issuer)?;
    let files = [
        (KEY_FILE, key.serialize_pem()),
        (CERTIFICATE_FILE, certificate.pem()),
        (TRUSTED_FILE, read(CERTIFICATE_FILE)?),
    ];
    write_folder(destination, &files).map_err(in_file(destination))
}

fn create_authority(folder: &Path) -> Result<(), SecurityError> {
    let key = KeyPair::generate()?;
    let certificate = authority_parameters().self_signed(&key)?;
    write_folder(folder, &[(KEY_FILE, key.serialize_pem()), (CERTIFICATE_FILE, certificate.pem())])
        .map_err(in_file(folder))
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
    let now = OffsetDateTime::now_utc();
    // A day's grace, for a peer whose clock is behind.
    (parameters.not_before, parameters.not_after) = (now - Duration::days(1), now + Duration::days(days));
    parameters
}

/// The folder appears whole or not at all, and only its owner can read it.
fn write_folder(folder: &Path, files: &[(&str, String)]) -> io::Result<()> {
    let draft = folder.with_extension("new");
    DirBuilder::new().recursive(true).mode(0o700).create(&draft)?;
    for (name, text) in files {
        let mut file =
            File::options().write(true).create(true).truncate(true).mode(0o600).open(draft.join(name))?;
        file.write_all(text.as_bytes())?;
        file.sync_all()?;
    }
    File::open(&draft)?.sync_all()?;
    fs::rename(draft, folder)
}
