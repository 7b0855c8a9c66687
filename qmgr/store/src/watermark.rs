//! The count of synced batches, kept outside RocksDB's log. Point-in-time recovery drops
//! everything after a damaged record without a word, and this is how we notice.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::FileExt;
use std::path::Path;

use crate::damage::{damaged, in_file};

const FILE: &str = "synced";

pub struct Watermark(File);

impl Watermark {
    pub fn create(store: &Path, count: u64) -> io::Result<()> {
        let watermark = Self(File::create_new(store.join(FILE))?);
        watermark.write(count)?;
        watermark.sync()
    }

    pub fn open(store: &Path) -> io::Result<Self> {
        let path = store.join(FILE);
        File::options().write(true).open(&path).map(Self).map_err(in_file(&path))
    }

    pub fn read(store: &Path) -> io::Result<u64> {
        let path = store.join(FILE);
        match fs::read(&path).map_err(in_file(&path))?.as_chunks() {
            (&[count, check], []) if u64::from_le_bytes(count) == !u64::from_le_bytes(check) => {
                Ok(u64::from_le_bytes(count))
            }
            _ => Err(damaged(format_args!("{} fails its check", path.display()))),
        }
    }

    pub fn write(&self, count: u64) -> io::Result<()> {
        self.0.write_all_at([count, !count].map(u64::to_le_bytes).as_flattened(), 0)
    }

    pub fn sync(&self) -> io::Result<()> {
        self.0.sync_data()
    }
}
