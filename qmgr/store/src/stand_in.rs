//! A folder of links to a database's files, in which a repair is tried without touching them.

use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::{fs, io};

use tempfile::TempDir;

use crate::damage::in_file;

pub struct StandIn(TempDir);

impl StandIn {
    pub fn new() -> io::Result<Self> {
        tempfile::Builder::new()
            .prefix("weir-")
            .permissions(fs::Permissions::from_mode(0o700))
            .tempdir()
            .map(Self)
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    /// What stands for `file`.
    pub fn path_of(&self, file: &Path) -> PathBuf {
        self.path().join(file.file_name().unwrap_or_default())
    }

    pub fn link(&self, file: &Path) -> io::Result<()> {
        symlink(std::path::absolute(file)?, self.path_of(file))
    }

    /// Returns the files, as `numbered_files` does.
    pub fn link_all(&self, database: &Path, extension: &str) -> io::Result<Vec<(u64, PathBuf)>> {
        let files = numbered_files(database, extension)?;
        files.iter().try_for_each(|(_, file)| self.link(file)).map(|()| files)
    }
}

/// Those of one kind, the oldest first.
pub fn numbered_files(database: &Path, extension: &str) -> io::Result<Vec<(u64, PathBuf)>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(database).map_err(in_file(database))? {
        let path = entry?.path();
        let number = path.file_stem().and_then(|stem| stem.to_str()?.parse().ok());
        if let Some(number) = number.filter(|_| path.extension().is_some_and(|own| own == extension)) {
            files.push((number, path));
        }
    }
    files.sort();
    Ok(files)
}
