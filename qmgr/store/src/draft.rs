//! A new store while it is being filled. It is no store until it is finished.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use rocksdb::{DB, WriteOptions};
use weir_engine::Record;
use weir_types::sequence::StoreId;

use crate::damage::failure;
use crate::keys::{self, BATCH};
use crate::rocks::encode;
use crate::tuning::options;
use crate::watermark::Watermark;
use crate::{DATABASE, FORMAT_VERSION};

pub struct Draft {
    db: DB,
    folder: PathBuf,
    unlogged: WriteOptions,
}

impl Draft {
    pub fn new(folder: &Path) -> io::Result<Self> {
        fs::create_dir(folder)?;
        let (mut options, mut unlogged) = (options(), WriteOptions::default());
        options.create_if_missing(true);
        options.set_recycle_log_file_num(0);
        unlogged.disable_wal(true);
        Ok(Self {
            db: DB::open(&options, folder.join(DATABASE)).map_err(failure)?,
            folder: folder.into(),
            unlogged,
        })
    }

    pub fn put(&self, key: &[u8], value: &[u8]) -> io::Result<()> {
        self.db.put_opt(key, value, &self.unlogged).map_err(failure)
    }

    pub fn put_record(&self, record: &Record) -> io::Result<()> {
        let mut key = Vec::new();
        keys::of_record(record, &mut key);
        self.put(&key, encode(record, &mut Vec::new()))
    }

    /// All of it is on disk when this returns.
    pub fn finish(self, id: StoreId) -> io::Result<()> {
        self.put(keys::IDENTITY, encode(&(FORMAT_VERSION, id), &mut Vec::new()))?;
        self.put(&keys::numbered(BATCH, 1), &[])?;
        self.db.flush().map_err(failure)?;
        drop(self.db);
        Watermark::create(&self.folder, 1)?;
        File::open(self.folder)?.sync_all()
    }
}
