//! Opening a store without changing it, and making sure that it has every batch that was synced.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use rocksdb::DB;
use weir_types::sequence::StoreId;

use crate::damage::{cause_of, damaged, failure, unreadable};
use crate::keys::{self, BATCH, OBJECT};
use crate::scan::scan;
use crate::stand_in::{StandIn, numbered_files};
use crate::tuning::options;
use crate::watermark::Watermark;
use crate::{DATABASE, FORMAT_VERSION, manifest};

pub struct Survey {
    pub db: DB,
    pub id: StoreId,
    batch_count: u64,
    torn: Option<Torn>,
}

/// A MANIFEST whose last edit was being written when the power went.
struct Torn {
    manifest: PathBuf,
    sound_length: usize,
    _opened_through: StandIn,
}

impl Survey {
    pub fn of(store: &Path) -> io::Result<Self> {
        let (database, promised) = (store.join(DATABASE), Watermark::read(store)?);
        Self::open(&database, promised)
            .or_else(|error| Self::without_torn_edit(&database, promised).or(Err(error)))
    }

    /// Readies the store for writing. Returns its id and its count of batches.
    pub fn conclude(self) -> io::Result<(StoreId, u64)> {
        if let Some(Torn { manifest, sound_length, .. }) = &self.torn {
            let file = File::options().write(true).open(manifest)?;
            file.set_len(*sound_length as u64)?;
            file.sync_all()?;
        }
        Ok((self.id, self.batch_count))
    }

    fn open(database: &Path, promised: u64) -> io::Result<Self> {
        // RocksDB does not always say which of the two it could not follow.
        let unopened = |error| match failure(error) {
            error if error.kind() != io::ErrorKind::InvalidData => error,
            error => damaged(format_args!(
                "CURRENT and {} do not lead to a database: {}",
                manifest_name(database),
                cause_of(&error)
            )),
        };
        let db = DB::open_for_read_only(&options(), database, false).map_err(unopened)?;
        let (id, marks) = (identity(&db)?, batch_marks(&db)?);
        match (id, &marks[..]) {
            (Some(id), &[batch_count]) if batch_count >= promised => {
                Ok(Self { db, id, batch_count, torn: None })
            }
            _ => Err(damaged(format_args!(
                "{}, so there is damage in {}",
                missing(&marks, promised),
                suspects(database)?
            ))),
        }
    }

    /// RocksDB refuses a torn edit. It is dropped only if nothing is then missing.
    fn without_torn_edit(database: &Path, promised: u64) -> io::Result<Self> {
        let (manifest, stand_in) = (manifest::current(database)?, StandIn::new()?);
        let bytes = fs::read(&manifest)?;
        let sound_length = manifest::sound_length(&bytes);
        if sound_length == bytes.len() {
            return Err(io::ErrorKind::NotFound.into());
        }
        fs::write(stand_in.path_of(&manifest), &bytes[..sound_length])?;
        stand_in.link(&database.join("CURRENT"))?;
        ["sst", "blob", "log"].iter().try_for_each(|kind| stand_in.link_all(database, kind).map(drop))?;
        let survey = Self::open(stand_in.path(), promised)?;
        Ok(Self { torn: Some(Torn { manifest, sound_length, _opened_through: stand_in }), ..survey })
    }
}

/// A store of another version is refused.
pub fn identity(db: &DB) -> io::Result<Option<StoreId>> {
    let Some(record) = db.get(keys::IDENTITY).map_err(failure)? else { return Ok(None) };
    match postcard::take_from_bytes(&record).map_err(unreadable)? {
        (FORMAT_VERSION, id) => postcard::from_bytes(id).map(Some).map_err(unreadable),
        (version, _) => Err(io::Error::new(
            io::ErrorKind::Unsupported,
            format!(
                "the store has format version {version}, and this release of Weir reads only version {FORMAT_VERSION}"
            ),
        )),
    }
}

/// The last batch of each unbroken run. A whole store has one.
pub fn batch_marks(db: &DB) -> io::Result<Vec<u64>> {
    let mut marks = Vec::new();
    scan(db, BATCH..OBJECT, |key, _| {
        marks.extend(keys::number_in(key));
        Ok(())
    })?;
    Ok(marks)
}

/// For a store that is not whole.
pub fn missing(marks: &[u64], promised: u64) -> String {
    match *marks {
        [last] if last < promised => {
            format!("{promised} batches were synced, and only {last} can be read back")
        }
        [first, .., last] => format!("some batches between number {first} and number {last} are missing"),
        _ => "its first batches are missing".into(),
    }
}

/// The files whose damage RocksDB passes over in silence.
fn suspects(database: &Path) -> io::Result<String> {
    let logs = numbered_files(database, "log")?.into_iter().map(|(_, path)| name_of(&path));
    Ok(format!("{} or {}", logs.collect::<Vec<_>>().join(", "), manifest_name(database)))
}

fn manifest_name(database: &Path) -> String {
    manifest::current(database).map_or("MANIFEST".into(), |path| name_of(&path).escape_debug().to_string())
}

fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::RocksStore;

    #[test]
    fn a_store_of_a_later_format_is_refused_by_name_and_not_salvaged() {
        let folder = tempfile::tempdir().unwrap();
        let store = folder.path().join("store");
        drop(RocksStore::create(&store, StoreId(1)).unwrap());
        DB::open(&options(), store.join(DATABASE))
            .unwrap()
            .put(keys::IDENTITY, [FORMAT_VERSION as u8 + 1, 1])
            .unwrap();
        let salvaged = crate::salvage(&store, &folder.path().join("new"), StoreId(2));
        for error in [RocksStore::open(&store).err(), salvaged.err()] {
            assert!(
                error.unwrap().to_string().contains(&format!("has format version {}", FORMAT_VERSION + 1))
            );
        }
    }
}
