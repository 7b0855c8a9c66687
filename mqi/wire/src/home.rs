//! The folder that holds a set of queue managers, and the way to their sockets.

use std::os::fd::{AsRawFd, OwnedFd};
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use rustix::fs::{Mode, OFlags};
use weir_tls::KeyFolders;
use weir_types::Name;

#[derive(Clone, Debug)]
pub struct Home(PathBuf);

impl Home {
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self(path.into())
    }

    /// `WEIR_HOME`, or `weir` in the user's data folder.
    pub fn from_env() -> io::Result<Self> {
        let path = env::var_os("WEIR_HOME")
            .filter(|path| !path.is_empty())
            .map(PathBuf::from)
            .or_else(|| Some(dirs::data_dir()?.join("weir")))
            .ok_or_else(|| io::Error::other("this user has no data folder: set WEIR_HOME"))?;
        Ok(Self(std::path::absolute(path)?))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn qmgrs_folder(&self) -> PathBuf {
        self.0.join("qmgrs")
    }

    pub fn qmgr_folder(&self, qmgr: Name) -> PathBuf {
        self.qmgrs_folder().join(file_name(qmgr))
    }

    pub fn sockets_folder(&self) -> PathBuf {
        self.0.join("sockets")
    }

    /// The certificate of the authority that vouches for this home's queue managers. Anyone may read it.
    pub fn authority_file(&self) -> PathBuf {
        self.0.join("authority.pem")
    }

    pub fn qmgr_keys(&self, qmgr: Name) -> KeyFolders {
        KeyFolders::new(self.qmgr_folder(qmgr).join("ssl"), self.authority_file())
    }

    pub fn client_keys(&self) -> KeyFolders {
        KeyFolders::new(self.0.join("client"), self.authority_file())
    }

    /// Holds the name of the queue manager that a blank name stands for.
    pub fn default_qmgr_file(&self) -> PathBuf {
        self.0.join("default")
    }

    pub fn default_qmgr(&self) -> Option<Name> {
        fs::read_to_string(self.default_qmgr_file()).ok()?.trim().parse().ok()
    }

    /// The queue manager that `name` stands for, if there is one.
    pub fn find(&self, name: Name) -> Option<Name> {
        let name = if name.is_blank() { self.default_qmgr()? } else { name };
        (!name.is_blank() && self.qmgr_folder(name).is_dir()).then_some(name)
    }

    pub fn qmgrs(&self) -> io::Result<Vec<Name>> {
        if !self.qmgrs_folder().try_exists()? {
            return Ok(Vec::new());
        }
        let mut names = Vec::new();
        for entry in fs::read_dir(self.qmgrs_folder())? {
            names.extend(
                entry?.file_name().to_string_lossy().replace('!', ".").replace('&', "/").parse::<Name>(),
            );
        }
        names.sort();
        Ok(names)
    }

    pub fn socket(&self, qmgr: Name) -> io::Result<SocketPath> {
        let flags = OFlags::PATH | OFlags::DIRECTORY | OFlags::CLOEXEC;
        let folder = rustix::fs::open(self.sockets_folder(), flags, Mode::empty())?;
        let path = format!("/proc/self/fd/{}/{}", folder.as_raw_fd(), file_name(qmgr)).into();
        Ok(SocketPath { path, _folder: folder })
    }
}

/// IBM MQ's own spelling, which keeps `/` and `..` from leaving the folder.
fn file_name(qmgr: Name) -> String {
    qmgr.as_str().replace('.', "!").replace('/', "&")
}

/// A socket's address holds only 107 bytes, so it goes through an open folder, however long the home's path.
pub struct SocketPath {
    path: PathBuf,
    _folder: OwnedFd,
}

impl AsRef<Path> for SocketPath {
    fn as_ref(&self) -> &Path {
        &self.path
    }
}
