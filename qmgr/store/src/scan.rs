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
    let mut iterator = seek(db, &[range.start], &[range.end]);
    while let Some((key, value)) = iterator.item() {
        each(key, value)?;
        iterator.next();
    }
    iterator.status().map_err(failure)
}

/// A database that may be damaged.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub db: &'a DB,
    /// The same one without its damaged tables. It has what they hide in others, though that may be out of date.
    pub fallback: Option<&'a DB>,
}

impl Source<'_> {
    pub fn get(&self, key: &[u8]) -> io::Result<Option<Vec<u8>>> {
        let older = |error| self.fallback.and_then(|db| db.get(key).ok()?).map(Some).ok_or(failure(error));
        self.db.get(key).or_else(older)
    }

    /// Steps over what cannot be read, and returns the error of each such stretch.
    pub fn scan(
        &self,
        range: Range<u8>,
        mut each: impl FnMut(&[u8], &[u8]) -> io::Result<()>,
    ) -> io::Result<Vec<io::Error>> {
        let (mut start, end, mut errors) = (vec![range.start], vec![range.end], Vec::new());
        while start < end {
            let mut iterator = seek(self.db, &start, &end);
            while let Some((key, value)) = iterator.item() {
                each(key, value)?;
                start = [key, &[0]].concat();
                iterator.next();
            }
            let Err(error) = iterator.status() else { break };
            errors.push(failure(error));
            let next = first_readable_after(&start, |key| {
                key >= &end[..] || seek(self.db, key, &end).status().is_ok()
            });
            let next = next.unwrap_or_else(|| end.clone()).min(end.clone());
            self.look_into_gap(&start, &next, &mut each)?;
            start = next;
        }
        Ok(errors)
    }

    /// A damaged block stops a scan of all the keys in its span, but a lookup only of those that it holds.
    fn look_into_gap(
        &self,
        start: &[u8],
        end: &[u8],
        mut each: impl FnMut(&[u8], &[u8]) -> io::Result<()>,
    ) -> io::Result<()> {
        let Some(mut iterator) = self.fallback.map(|db| seek(db, start, end)) else { return Ok(()) };
        while let Some(key) = iterator.key() {
            self.get(key).ok().flatten().map_or(Ok(()), |value| each(key, &value))?;
            iterator.next();
        }
        Ok(())
    }
}

/// Always a new iterator: one that has met an error goes on giving it.
fn seek<'a>(db: &'a DB, key: &[u8], before: &[u8]) -> DBRawIterator<'a> {
    let mut options = ReadOptions::default();
    options.set_iterate_upper_bound(before);
    options.fill_cache(false);
    let mut iterator = db.raw_iterator_opt(options);
    iterator.seek(key);
    iterator
}

/// Takes keys as numbers: doubles a stride until it clears the damage, and then halves it back.
fn first_readable_after(key: &[u8], is_readable: impl Fn(&[u8]) -> bool) -> Option<Vec<u8>> {
    let mut key = key.to_vec();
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
