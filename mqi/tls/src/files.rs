//! Small files that only their owner can read, and that change whole or not at all.

use std::fs::{self, DirBuilder, File};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;

#[derive(Clone, Debug, thiserror::Error)]
#[error("{}: {cause}", path.display())]
pub struct FileError {
    path: PathBuf,
    cause: String,
}

pub fn in_file<E: ToString>(path: &Path) -> impl FnOnce(E) -> FileError {
    move |error| FileError { path: path.into(), cause: error.to_string() }
}

/// A file that is not there is empty.
pub fn read(path: &Path) -> Result<Vec<u8>, FileError> {
    match fs::read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
        read => read.map_err(in_file(path)),
    }
}

pub fn write(path: &Path, bytes: &[u8]) -> Result<(), FileError> {
    let write = || {
        let (path_of_folder, folder) = folder_of(path)?;
        let mut draft = tempfile::NamedTempFile::new_in(path_of_folder)?;
        draft.write_all(bytes)?;
        draft.as_file().sync_all()?;
        // What root writes for another user's queue manager must stay readable by it.
        std::os::unix::fs::fchown(draft.as_file(), Some(folder.metadata()?.uid()), None)?;
        draft.persist(path)?;
        folder.sync_all()
    };
    write().map_err(in_file(path))
}

pub fn read_json<T: DeserializeOwned + Default>(path: &Path) -> Result<T, FileError> {
    match &read(path)?[..] {
        [] => Ok(T::default()),
        bytes => serde_json::from_slice(bytes).map_err(in_file(path)),
    }
}

/// One change runs at a time, whichever process makes it. If it fails nothing is written.
pub fn update_json<T: DeserializeOwned + Serialize + Default, R, E: From<FileError>>(
    path: &Path,
    change: impl FnOnce(&mut T) -> Result<R, E>,
) -> Result<R, E> {
    let _turn =
        folder_of(path).and_then(|(_, folder)| folder.lock().map(|()| folder)).map_err(in_file(path))?;
    let mut value = read_json(path)?;
    let result = change(&mut value)?;
    write(path, &serde_json::to_vec_pretty(&value).map_err(in_file(path))?)?;
    Ok(result)
}

fn folder_of(path: &Path) -> io::Result<(&Path, File)> {
    let folder = path.parent().ok_or(io::ErrorKind::InvalidInput)?;
    DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
    Ok((folder, File::open(folder)?))
}

/// Differs once any of the files has been changed, replaced or removed.
#[derive(Default, PartialEq)]
pub struct Stamp(Vec<(u64, u64, i64, i64)>);

impl Stamp {
    pub fn of(paths: impl IntoIterator<Item = PathBuf>) -> Self {
        let one =
            |path| fs::metadata(path).map(|file| (file.ino(), file.len(), file.ctime(), file.ctime_nsec()));
        Self(paths.into_iter().map(|path| one(path).unwrap_or_default()).collect())
    }
}
