//! A disk that fails and loses power, by way of `disk.c`. It keeps only what POSIX promises: a file's data once
//! the file is synced, and its name once its folder is.

use std::collections::HashSet;
use std::fs::{self, File};
use std::os::unix::fs::{FileExt, MetadataExt, symlink};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use rand::RngExt;
use rand::rngs::StdRng;
use tempfile::TempDir;
use walkdir::WalkDir;
use weir_harness::Site;

use super::journal::{Inode, Moved, Unsynced, Written};
use crate::project::root;

const SECTOR_BYTES: u64 = 512;

static LIBRARY: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR"));
    // Another run of the tests may have the library loaded.
    let (draft, library) = (folder.join(format!("disk.{}.so", std::process::id())), folder.join("disk.so"));
    let mut compiler = Command::new("cc");
    compiler.args(["-Wall", "-Wextra", "-Werror", "-D_GNU_SOURCE", "-shared", "-fPIC", "-pthread", "-o"]);
    assert!(compiler.arg(&draft).arg(root().join("tests/faults/disk.c")).status().unwrap().success());
    fs::rename(draft, &library).unwrap();
    library
});

pub struct Disk(TempDir);

/// What becomes of what was not synced.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Loss {
    All,
    /// Each sector has any of its versions, each file any of its sizes, and each folder some of its first changes.
    Torn,
}

/// Counts of what was taken back.
#[derive(Clone, Copy, Debug, Default)]
pub struct Undone {
    pub sectors: u64,
    /// Those that showed older data again, as in a recycled log.
    pub overwritten_sectors: u64,
    pub names: u64,
}

impl Disk {
    pub fn new() -> Self {
        Self(TempDir::new_in(env!("CARGO_TARGET_TMPDIR")).unwrap())
    }

    /// The same home, whose commands use this disk.
    pub fn under(&self, site: &Site) -> Site {
        // Found by its folder, since LD_PRELOAD cannot have a space in it.
        let (folder, disk) = (LIBRARY.parent().unwrap().to_str().unwrap(), self.0.path().to_str().unwrap());
        site.with_variables(&[
            ("LD_LIBRARY_PATH", folder),
            ("LD_PRELOAD", "disk.so"),
            ("WEIR_TEST_DISK", disk),
        ])
    }

    /// `pattern` is for "CALL THREAD PATH". A process meets one fault at most.
    pub fn fail(&self, pattern: &str, skipped: u32, errno: i32) {
        self.mend();
        symlink(format!("{errno} {skipped} {pattern}"), self.0.path().join("fault")).unwrap();
    }

    pub fn kill_at(&self, pattern: &str, skipped: u32) {
        self.fail(pattern, skipped, 0);
    }

    pub fn has_failed(&self) -> bool {
        !self.0.path().join("fault").is_symlink()
    }

    pub fn mend(&self) {
        let _absent = fs::remove_file(self.0.path().join("fault"));
    }

    /// Whatever uses the disk has been killed. All that it changed is under `top`.
    pub fn cut_power(&self, top: &Path, loss: Loss, random: &mut StdRng, undone: &mut Undone) {
        let Unsynced { writes, moves, .. } = Unsynced::read(self.0.path());
        for (inode, writes) in writes {
            // A file on another file system could not be kept, and is none of the queue manager's.
            if let Ok(file) = File::options().write(true).open(self.kept(inode)) {
                undo_writes(&file, &writes, loss, random, undone);
            }
        }
        let mut lost = Vec::new();
        for mut moves in moves.into_values() {
            lost.extend(moves.split_off(if loss == Loss::All {
                0
            } else {
                random.random_range(0..=moves.len())
            }));
        }
        lost.sort_by_key(|&(place, _)| place);
        undone.names += lost.iter().rev().filter_map(|(_, moved)| self.undo_move(top, moved)).count() as u64;
        fs::read_dir(self.0.path())
            .unwrap()
            .for_each(|entry| fs::remove_file(entry.unwrap().path()).unwrap());
    }

    /// `None` if the call had failed or was never made, or its folder has gone.
    fn undo_move(&self, top: &Path, Moved { from, to, moved, replaced }: &Moved) -> Option<()> {
        let path_of = |(folder, name): &(Inode, String)| {
            let is_it =
                |entry: &walkdir::DirEntry| entry.path().metadata().is_ok_and(|found| found.ino() == *folder);
            Some(WalkDir::new(top).into_iter().flatten().find(is_it)?.path().join(name))
        };
        match (from.as_ref().map(path_of), to.as_ref().map(path_of)) {
            (None, to) => to?.map(|to| fs::remove_file(&to).or_else(|_| fs::remove_dir_all(&to)))?.ok(),
            (Some(from), None) => fs::hard_link(self.kept(*moved), from?).ok(),
            (Some(from), Some(to)) => {
                let to = to.filter(|to| to.metadata().is_ok_and(|found| found.ino() == *moved))?;
                fs::rename(&to, from?).unwrap();
                let _none_was_replaced = fs::hard_link(self.kept(*replaced), to);
                Some(())
            }
        }
    }

    fn kept(&self, inode: Inode) -> PathBuf {
        self.0.path().join(format!("kept-{inode}"))
    }
}

/// From the last backwards. A sector that keeps one write keeps those before it.
fn undo_writes(file: &File, writes: &[(u64, Written)], loss: Loss, random: &mut StdRng, undone: &mut Undone) {
    let mut sizes: Vec<_> = writes.iter().map(|(_, written)| written.old_size).collect();
    sizes.push(file.metadata().unwrap().len());
    let (keeping_odds, size) = match loss {
        Loss::All => (0.0, sizes[0]),
        Loss::Torn => (random.random(), sizes[random.random_range(0..sizes.len())]),
    };
    let mut settled = HashSet::new();
    for (_, Written { offset, length, old_bytes, .. }) in writes.iter().rev() {
        for sector in offset / SECTOR_BYTES..(offset + length).div_ceil(SECTOR_BYTES) {
            if settled.contains(&sector) || random.random_bool(keeping_odds) {
                settled.insert(sector);
                continue;
            }
            let (start, end) =
                ((sector * SECTOR_BYTES).max(*offset), ((sector + 1) * SECTOR_BYTES).min(offset + length));
            let within = |position: u64| old_bytes.len().min((position - offset) as usize);
            let mut bytes = old_bytes[within(start)..within(end)].to_vec();
            undone.sectors += 1;
            undone.overwritten_sectors += u64::from(bytes.len() as u64 == SECTOR_BYTES);
            bytes.resize((end - start) as usize, 0);
            file.write_all_at(&bytes, start).unwrap();
        }
    }
    file.set_len(size).unwrap();
}
