//! The little of RocksDB's MANIFEST, its list of files, that it has no call for. A MANIFEST is blocks of
//! 32 KiB. Each record in them has a checksum, a length and a type, and then its edit.

use std::path::{Path, PathBuf};
use std::{fs, io};

const BLOCK_BYTES: usize = 32 << 10;
const HEADER_BYTES: usize = 7;
const WHOLE_RECORD: u8 = 1;
const ADD_BLOB_FILE: u32 = 400;
const BLOB_FILES_PER_BLOCK: usize = 1000;

pub fn current(database: &Path) -> io::Result<PathBuf> {
    Ok(database.join(fs::read_to_string(database.join("CURRENT"))?.trim_end()))
}

/// Where the first record that fails its checksum starts.
pub fn sound_length(manifest: &[u8]) -> usize {
    let mut start = 0;
    while let Some(&[c0, c1, c2, c3, l0, l1, _]) = manifest.get(start..start + HEADER_BYTES) {
        let end = start + HEADER_BYTES + usize::from(u16::from_le_bytes([l0, l1]));
        if manifest.get(start + HEADER_BYTES - 1..end).map(checksum) != Some([c0, c1, c2, c3]) {
            break;
        }
        let next_block = end.next_multiple_of(BLOCK_BYTES);
        start = if next_block - end < HEADER_BYTES { next_block } else { end };
    }
    start.min(manifest.len())
}

/// Whole blocks that add these blob files. They must come before the tables that refer to them.
pub fn adding_blob_files(numbers: &[u64]) -> Vec<u8> {
    let block = |numbers: &[u64]| {
        // The count and the size of a file's blobs matter only to compaction. No checksum or other field follows.
        let add =
            |edit, &number| postcard::to_extend(&(ADD_BLOB_FILE, number, 1u64, 1u64, "", "", 0u32), edit);
        let typed = numbers.iter().try_fold(vec![WHOLE_RECORD], add).expect("a Vec takes any bytes");
        let mut block = [&checksum(&typed)[..], &(typed.len() as u16 - 1).to_le_bytes(), &typed].concat();
        block.resize(BLOCK_BYTES, 0);
        block
    };
    numbers.chunks(BLOB_FILES_PER_BLOCK).flat_map(block).collect()
}

fn checksum(type_and_edit: &[u8]) -> [u8; 4] {
    crc32c::crc32c(type_and_edit).rotate_right(15).wrapping_add(0xa282_ead8).to_le_bytes()
}
