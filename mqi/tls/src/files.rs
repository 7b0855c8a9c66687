//! Small files that only their owner can read, that change whole or not at all, and whose damage is noticed.

use std::fs::{self, DirBuilder, File};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};

use aws_lc_rs::digest::{self, SHA256};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// Starts the first line of what `write` writes.
const SEAL: &str = "# sha256 ";

#[derive(Clone, Debug, thiserror::Error)]
#[error("{}: {cause}", path.display())]
pub struct FileError {
    path: PathBuf,
    cause: String,
}

pub fn in_file<E: ToString>(path: &Path) -> impl FnOnce(E) -> FileError {
    move |error| FileError { path: path.into(), cause: error.to_string() }
}

/// A file that is not there is empty. One that the user has written has no seal, and is taken as it is.
pub fn read(path: &Path) -> Result<Vec<u8>, FileError> {
    let bytes = match fs::read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
        read => read.map_err(in_file(path))?,
    };
    if SEAL.as_bytes().starts_with(&bytes) {
        return Err(in_file(path)("it is damaged: there is nothing in it"));
    }
    let Some(sealed) = bytes.strip_prefix(SEAL.as_bytes()) else { return Ok(bytes) };
    let mut lines = sealed.splitn(2, |&byte| byte == b'\n');
    match (lines.next(), lines.next()) {
        (Some(sum), Some(rest)) if sum == checksum(rest).as_bytes() => Ok(rest.into()),
        _ => Err(in_file(path)(
            "it is damaged: it does not match the checksum in its first line. If it was edited, remove that line",
        )),
    }
}

/// With a seal, which readers of PEM take for a comment.
pub fn write(path: &Path, bytes: &[u8]) -> Result<(), FileError> {
    write_unsealed(path, &[format!("{SEAL}{}\n", checksum(bytes)).as_bytes(), bytes].concat())
}

pub fn checksum(bytes: &[u8]) -> String {
    hex::encode(digest::digest(&SHA256, bytes))
}

pub fn write_unsealed(path: &Path, bytes: &[u8]) -> Result<(), FileError> {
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
    let _turn = take_turn(folder_of(path).map_err(in_file(path))?.0)?;
    let mut value = read_json(path)?;
    let result = change(&mut value)?;
    write(path, &serde_json::to_vec_pretty(&value).map_err(in_file(path))?)?;
    Ok(result)
}

/// Waits for an flock, which lasts until the file is dropped.
pub fn take_turn(path: &Path) -> Result<File, FileError> {
    File::open(path).and_then(|file| file.lock().map(|()| file)).map_err(in_file(path))
}

fn folder_of(path: &Path) -> io::Result<(&Path, File)> {
    let folder = path.parent().ok_or(io::ErrorKind::InvalidInput)?;
    create_folder(folder, 0o700)?;
    Ok((folder, File::open(folder)?))
}

/// Makes it and those above it, if they are not there, so that they outlast a power cut.
pub fn create_folder(folder: &Path, mode: u32) -> io::Result<()> {
    let absolute = std::path::absolute(folder)?;
    let absent = absolute.ancestors().take_while(|folder| !folder.exists()).count();
    DirBuilder::new().recursive(true).mode(mode).create(folder)?;
    absolute.ancestors().skip(1).take(absent).try_for_each(|parent| File::open(parent)?.sync_all())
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
