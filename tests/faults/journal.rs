//! The notes that `disk.c` leaves, reduced to the changes that no sync has covered.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

pub type Inode = u64;

/// A truncation is a write over what it cuts off.
pub struct Written {
    pub offset: u64,
    pub length: u64,
    pub old_size: u64,
    /// As far as the file reached.
    pub old_bytes: Vec<u8>,
}

/// A creation has no `from`, and a removal no `to`. Each is a folder and a name in it.
pub struct Moved {
    pub from: Option<(Inode, String)>,
    pub to: Option<(Inode, String)>,
    pub moved: Inode,
    /// 0 if there was none.
    pub replaced: Inode,
}

/// By the file or the folder whose sync would cover them, each with its place in the order of all.
#[derive(Default)]
pub struct Unsynced {
    pub writes: BTreeMap<Inode, Vec<(u64, Written)>>,
    pub moves: BTreeMap<Inode, Vec<(u64, Moved)>>,
    count: u64,
}

impl Unsynced {
    pub fn read(folder: &Path) -> Self {
        let mut journals: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
        journals.retain(|path| path.file_name().unwrap().to_string_lossy().starts_with("journal-"));
        journals.sort();
        let mut unsynced = Self::default();
        journals.iter().for_each(|journal| unsynced.add(&fs::read(journal).unwrap()));
        unsynced
    }

    /// A note that was cut short is of a call that was never made.
    fn add(&mut self, mut journal: &[u8]) {
        let first = self.count;
        while let Some((header, rest)) = journal.split_first_chunk::<48>() {
            let [kind, a, b, c, d, length] =
                std::array::from_fn(|index| u64::from_ne_bytes(header.as_chunks().0[index]));
            let Some((bytes, rest)) = rest.split_at_checked(length as usize) else { return };
            match kind {
                0 => self.written(a, Written { offset: b, length: c, old_size: d, old_bytes: bytes.into() }),
                1 => self.synced(a, first + b),
                _ => self.moved([a, b], (c, d), str::from_utf8(bytes).unwrap()),
            }
            (journal, self.count) = (rest, self.count + 1);
        }
    }

    fn written(&mut self, file: Inode, written: Written) {
        self.writes.entry(file).or_default().push((self.count, written));
    }

    /// It covers the notes before `end`.
    fn synced(&mut self, inode: Inode, end: u64) {
        self.writes.entry(inode).and_modify(|writes| writes.retain(|&(place, _)| place >= end));
        self.moves.entry(inode).and_modify(|moves| moves.retain(|&(place, _)| place >= end));
    }

    fn moved(&mut self, folders: [Inode; 2], (moved, replaced): (Inode, Inode), names: &str) {
        let mut names = names.split('\0');
        let [from, to] =
            folders.map(|folder| names.next().filter(|_| folder != 0).map(|name| (folder, name.to_owned())));
        let Some(&(folder, _)) = to.as_ref().or(from.as_ref()) else { return };
        self.moves.entry(folder).or_default().push((self.count, Moved { from, to, moved, replaced }));
    }
}
