//! The keys and authorities that one end holds, and the files that they are in.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, CertificateRevocationListDer, PrivateKeyDer};
use rustls::sign::CertifiedKey;
use webpki::{CertRevocationList, OwnedCertRevocationList};

use crate::files::{self, FileError, Stamp, in_file};
use crate::{TrustList, config};

const DEFAULT_LABEL_PREFIX: &str = "ibmwebspheremq";

/// Where one end's files are.
#[derive(Clone, Debug)]
pub struct KeyFolders {
    /// What Weir issues and keeps by itself.
    pub own: PathBuf,
    /// What comes from the user's own authorities.
    pub pki: PathBuf,
    /// The certificate of the home's authority.
    pub home_authority: PathBuf,
}

impl KeyFolders {
    pub fn new(own: PathBuf, home_authority: PathBuf) -> Self {
        Self { pki: own.join("pki"), own, home_authority }
    }

    /// SSLKEYR or MQSSLKEYR. A blank, or IBM MQ's default, changes nothing.
    pub fn with_repository(self, repository: &str) -> Result<Self, String> {
        match Path::new(repository) {
            path if path.is_dir() => Ok(Self { pki: path.into(), ..self }),
            path if repository.is_empty() || path.ends_with("ssl/key") => Ok(self),
            _ => Err(format!(
                "the key repository {repository:?} is not a folder of PEM files, and Weir reads no kdb file. Convert one with \
                 `runmqakm -cert -export -db KEY.kdb -stashed -label LABEL -target key.p12 -target_type pkcs12`, \
                 load it with `weir cert import`, and leave the key repository blank"
            )),
        }
    }

    /// Its key and certificate.
    pub fn own_file(&self) -> PathBuf {
        self.own.join("own.pem")
    }

    pub fn trust_file(&self) -> PathBuf {
        self.own.join("trust.json")
    }

    pub fn authorities_file(&self) -> PathBuf {
        self.pki.join("authorities.pem")
    }

    pub fn revoked_file(&self) -> PathBuf {
        self.pki.join("revoked.pem")
    }

    /// A key and its chain.
    pub fn labelled_file(&self, label: &str) -> PathBuf {
        self.pki.join("labels").join(format!("{label}.pem"))
    }

    fn labels(&self) -> Vec<String> {
        let label = |entry: fs::DirEntry| Some(entry.file_name().to_str()?.strip_suffix(".pem")?.to_owned());
        fs::read_dir(self.pki.join("labels")).into_iter().flatten().flatten().filter_map(label).collect()
    }

    pub fn stamp(&self) -> Stamp {
        let fixed = [self.own_file(), self.trust_file(), self.authorities_file(), self.revoked_file()];
        Stamp::of(fixed.into_iter().chain(self.labels().iter().map(|label| self.labelled_file(label))))
    }
}

#[derive(Debug)]
pub struct Keys {
    pub own: Option<Arc<CertifiedKey>>,
    pub home_authority: Vec<CertificateDer<'static>>,
    pub trust: TrustList,
    /// A fault in these files stops only what uses them.
    pub pki: Result<Pki, String>,
}

#[derive(Debug)]
pub struct Pki {
    pub labelled: BTreeMap<String, Arc<CertifiedKey>>,
    pub authorities: Vec<CertificateDer<'static>>,
    pub revoked: Vec<CertRevocationList<'static>>,
}

impl Keys {
    pub fn load(folders: &KeyFolders) -> Result<Self, FileError> {
        // Another user's home lends a client its authority, and nothing else.
        let is_ours = fs::read_dir(&folders.own).is_ok();
        let own = Some(folders.own_file()).filter(|path| path.exists());
        Ok(Self {
            own: own.map(|path| read_certified_key(&path)).transpose()?,
            home_authority: read_all(&folders.home_authority)?,
            trust: if is_ours { files::read_json(&folders.trust_file())? } else { TrustList::default() },
            pki: if folders.pki.is_dir() {
                Pki::load(folders).map_err(|error| error.to_string())
            } else {
                Ok(Pki::NONE)
            },
        })
    }

    /// The certificate with this label. There need be none under one of IBM MQ's default labels.
    pub fn imported(&self, label: &str) -> Result<Option<Arc<CertifiedKey>>, String> {
        match self.pki.as_ref()?.labelled.get(label) {
            None if !label.is_empty() && !label.starts_with(DEFAULT_LABEL_PREFIX) => Err(format!(
                "there is no certificate labelled {label:?}: `weir cert import --label` adds one"
            )),
            found => Ok(found.cloned()),
        }
    }
}

/// IBM MQ's label for a queue manager's certificate, or a user's.
pub fn default_label(name: &str) -> String {
    format!("{DEFAULT_LABEL_PREFIX}{}", name.to_lowercase())
}

impl Pki {
    const NONE: Self = Self { labelled: BTreeMap::new(), authorities: Vec::new(), revoked: Vec::new() };

    fn load(folders: &KeyFolders) -> Result<Self, FileError> {
        let labelled =
            |label: String| read_certified_key(&folders.labelled_file(&label)).map(|key| (label, key));
        let lists = read_all(&folders.revoked_file())?;
        Ok(Self {
            labelled: folders.labels().into_iter().map(labelled).collect::<Result<_, _>>()?,
            authorities: read_all(&folders.authorities_file())?,
            revoked: lists
                .iter()
                .map(Self::revocation_list)
                .collect::<Result<_, _>>()
                .map_err(in_file(&folders.revoked_file()))?,
        })
    }

    pub fn revocation_list(
        encoded: &CertificateRevocationListDer,
    ) -> Result<CertRevocationList<'static>, String> {
        let list = OwnedCertRevocationList::from_der(encoded);
        Ok(list
            .map_err(|error| format!("a revocation list must be whole, and of version 2 ({error})"))?
            .into())
    }
}

pub fn read_certified_key(path: &Path) -> Result<Arc<CertifiedKey>, FileError> {
    let text = files::read(path)?;
    let chain = CertificateDer::pem_slice_iter(&text).collect::<Result<_, _>>().map_err(in_file(path))?;
    // The parser's error may quote a line of the key.
    let key =
        PrivateKeyDer::from_pem_slice(&text).map_err(|_| in_file(path)("it holds no unencrypted key"))?;
    Ok(CertifiedKey::from_der(chain, key, &config::provider()).map_err(in_file(path))?.into())
}

fn read_all<T: PemObject>(path: &Path) -> Result<Vec<T>, FileError> {
    let text = files::read(path)?;
    let items: Vec<T> = T::pem_slice_iter(&text).collect::<Result<_, _>>().map_err(in_file(path))?;
    // A list that is passed over would leave a revoked certificate in force.
    if items.is_empty() && !text.trim_ascii().is_empty() {
        return Err(in_file(path)("it holds nothing of its kind in PEM form"));
    }
    Ok(items)
}
