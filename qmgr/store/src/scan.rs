//! Reading keys in order, by the range of their first byte.

use std::io;
use std::ops::Range;

use rocksdb::{DB, DBRawIterator, ReadOptions};

use crate::damage::failure;

/// Keys are told apart by this much of their start when looking for the end of some damage.
const PROBE_BYTES: usize = 64;

pub fn scan(
    db: &DB,
    range: Range<u8>,
    mut each: impl FnMut(&[u8], &[u8]) -> io::Result<()>,
) -> io::Result<()> {
    let mut iterator = iterator(db, range.end);
    iterator.seek([range.start]);
    while let Some((key, value)) = iterator.item() {
        each(key, value)?;
        iterator.next();
    }
    iterator.status().map_err(failure)
}

/// Steps over what cannot be read, and returns the error of each such stretch.
pub fn scan_past_damage(
    db: &DB,
    range: Range<u8>,
    mut each: impl FnMut(&[u8], &[u8]) -> io::Result<()>,
) -> io::Result<Vec<io::Error>> {
    let (mut iterator, mut last, mut errors) = (iterator(db, range.end), vec![range.start], Vec::new());
    iterator.seek(&last);
    loop {
        while let Some((key, value)) = iterator.item() {
            each(key, value)?;
            key.clone_into(&mut last);
            iterator.next();
        }
        let Err(error) = iterator.status() else { return Ok(errors) };
        errors.push(failure(error));
        let is_readable = |key: &[u8]| {
            iterator.seek(key);
            iterator.status().is_ok()
        };
        let Some(next) = first_readable_after(last, is_readable) else { return Ok(errors) };
        iterator.seek(&next);
        last = next;
    }
}

fn iterator(db: &DB, before: u8) -> DBRawIterator<'_> {
    let mut options = ReadOptions::default();
    options.set_iterate_upper_bound([before]);
    options.fill_cache(false);
    db.raw_iterator_opt(options)
}

/// Takes keys as numbers: doubles a stride until it clears the damage, and then halves it back.
fn first_readable_after(mut key: Vec<u8>, mut is_readable: impl FnMut(&[u8]) -> bool) -> Option<Vec<u8>> {
    key.resize(PROBE_BYTES, 0);
    let clearing =
        (0..PROBE_BYTES * 8).find(|&bit| plus(&key, bit).is_none_or(|probe| is_readable(&probe)))?;
    for bit in (0..clearing).rev() {
        key = plus(&key, bit).filter(|probe| !is_readable(probe)).unwrap_or(key);
    }
    plus(&key, 0)
}

/// Adds 2 to the power of `bit`. `None` is past the last key.
fn plus(key: &[u8], bit: usize) -> Option<Vec<u8>> {
    let (mut sum, mut addend) = (key.to_vec(), 1 << (bit % 8));
    for byte in sum.iter_mut().rev().skip(bit / 8) {
        let carries;
        (*byte, carries) = byte.overflowing_add(addend);
        addend = carries.into();
    }
    (addend == 0).then_some(sum)
}
