//! The disk's own limits.

use std::fs::File;
use std::io::Write;
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::time::{Duration, Instant};

const BLOCK_BYTES: usize = 2048;
const BLOCKS: u64 = 4096;

/// 2 KiB overwrites of an existing file, each followed by `fdatasync`, per second.
pub fn sync_rate(path: &Path) -> f64 {
    let file = File::create(path).expect("the folder is writable");
    let block: [u8; BLOCK_BYTES] = rand::random();
    let write = |index: u64| {
        file.write_all_at(&block, index % BLOCKS * BLOCK_BYTES as u64).expect("the disk has room")
    };
    (0..BLOCKS).for_each(write);
    file.sync_all().expect("the disk syncs");
    let (start, mut count) = (Instant::now(), 0);
    while start.elapsed() < Duration::from_millis(500) {
        write(count);
        file.sync_data().expect("the disk syncs");
        count += 1;
    }
    count as f64 / start.elapsed().as_secs_f64()
}

/// Bytes a second, appended to a new file and synced 4 MiB at a time.
pub fn stream_rate(path: &Path) -> f64 {
    const BLOCKS: usize = 256;
    let (mut file, mut block, start) =
        (File::create(path).expect("the folder is writable"), vec![0; 4 << 20], Instant::now());
    rand::fill(&mut block[..]);
    (0..BLOCKS)
        .for_each(|_| file.write_all(&block).and_then(|()| file.sync_data()).expect("the disk has room"));
    (BLOCKS * block.len()) as f64 / start.elapsed().as_secs_f64()
}
