//! Errors that say that the store is damaged, and what to do.

use std::fmt::Display;
use std::io;
use std::path::Path;

#[derive(Debug, thiserror::Error)]
#[error("the store is damaged: {0}. `weir salvage` recovers what it can")]
struct Damage(String);

pub fn damaged(cause: impl Display) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, Damage(cause.to_string()))
}

/// Without the advice.
pub fn cause_of(error: &io::Error) -> String {
    match error.get_ref().and_then(|inner| inner.downcast_ref()) {
        Some(Damage(cause)) => cause.clone(),
        None => error.to_string(),
    }
}

pub fn failure(error: rocksdb::Error) -> io::Error {
    // RocksDB has no kind of its own for a file that should be there.
    if error.kind() == rocksdb::ErrorKind::Corruption || error.as_ref().contains("No such file") {
        damaged(error)
    } else {
        io::Error::other(error)
    }
}

pub fn unreadable(error: postcard::Error) -> io::Error {
    damaged(format_args!("a record cannot be decoded: {error}"))
}

pub fn in_file(path: &Path) -> impl FnOnce(io::Error) -> io::Error {
    move |error| io::Error::new(error.kind(), format!("{}: {error}", path.display()))
}
