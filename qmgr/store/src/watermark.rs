//! The count of synced batches, kept outside RocksDB's log. Point-in-time recovery drops
//! everything after a damaged record without a word, and this is how we notice.

use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;
use std::path::Path;

pub struct Watermark(File);

impl Watermark {
    pub fn create(path: &Path) -> io::Result<Self> {
        File::create_new(path).map(Self)
    }

    pub fn open(path: &Path) -> io::Result<Self> {
        let named = |error: io::Error| io::Error::new(error.kind(), format!("{}: {error}", path.display()));
        File::options().read(true).write(true).open(path).map(Self).map_err(named)
    }

    pub fn read(&self) -> io::Result<u64> {
        let mut copies = [[0; 8]; 2];
        let length = self.0.read_at(copies.as_flattened_mut(), 0)?;
        match copies.map(u64::from_le_bytes) {
            [count, check] if length == 16 && count == !check => Ok(count),
            _ => Err(io::Error::other("the store's file `synced` is damaged")),
        }
    }

    pub fn write(&self, count: u64) -> io::Result<()> {
        self.0.write_all_at([count, !count].map(u64::to_le_bytes).as_flattened(), 0)
    }

    pub fn sync(&self) -> io::Result<()> {
        self.0.sync_data()
    }
}
