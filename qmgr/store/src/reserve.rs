//! The room that the store keeps on its disk. Part of it is held in a file, where no other program can take it.

use std::fs::{self, File};
use std::io;
use std::path::Path;

use rustix::fs::FallocateFlags;
use weir_engine::Room;

const FILE: &str = "reserve";
/// Enough to recover and to go on with gets. The file is given up when less than this is free.
const HELD_BYTES: u64 = 64 << 20;
/// Puts stop with this much left, that file included, besides what a compaction may need.
const RESERVE_BYTES: u64 = 256 << 20;
/// Replies stop with this much left.
const LAST_BYTES: u64 = 32 << 20;
/// RocksDB rewrites no more tables than this at once, and with them a tenth of the blob files.
const COMPACTION_BYTES_MAX: u64 = 2 << 30;

/// `tables` and `blobs` are the sizes of those files.
pub fn room(store: &Path, tables: u64, blobs: u64) -> io::Result<Room> {
    let (free, held) = free_bytes(store)?;
    let kept = RESERVE_BYTES + tables.min(COMPACTION_BYTES_MAX) + blobs / 10;
    // A message is written twice: to the log, and then to a table or a blob file.
    Ok(Room {
        for_puts: (free + held).saturating_sub(kept) / 2,
        for_replies: free.saturating_sub(LAST_BYTES) / 2,
    })
}

/// Takes or gives up the file as the disk's state calls for. Returns what is then free, and what is held.
pub fn free_bytes(store: &Path) -> io::Result<(u64, u64)> {
    let path = store.join(FILE);
    let measure = || {
        let disk = rustix::fs::statvfs(store)?;
        let held = fs::metadata(&path).map_or(0, |file| file.len());
        io::Result::Ok((disk.f_bavail.saturating_mul(disk.f_frsize), held))
    };
    // The store does without the file where it cannot be had, as on a file system with no fallocate.
    let _unheld = match measure()? {
        (..HELD_BYTES, 1..) => fs::remove_file(&path),
        (RESERVE_BYTES.., ..HELD_BYTES) => File::create(&path)
            .and_then(|file| Ok(rustix::fs::fallocate(file, FallocateFlags::empty(), 0, HELD_BYTES)?)),
        unchanged => return Ok(unchanged),
    };
    measure()
}
