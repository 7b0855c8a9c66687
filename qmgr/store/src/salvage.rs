//! Getting what can be got out of a damaged store, which is left as it is.

use std::path::Path;
use std::{fs, io};

use rocksdb::{DB, DBRecoveryMode};
use weir_types::sequence::StoreId;

use crate::audit::{Audit, audit};
use crate::damage::{cause_of, failure};
use crate::draft::Draft;
use crate::rocks::options;
use crate::stand_in::{StandIn, numbered_files};
use crate::survey::{batch_marks, identity, missing};
use crate::watermark::Watermark;
use crate::{DATABASE, manifest};

const CONSEQUENCE: &str = "What was put or defined in them is lost, and what was got in them may be back";

/// One way to read the store.
struct Reading {
    db: DB,
    /// The files that it does without.
    left_out: Vec<String>,
    stand_in: Option<StandIn>,
}

/// Makes a new store in `to`. It has `spare_id` if the old one's is lost.
pub fn salvage(store: &Path, to: &Path, spare_id: StoreId) -> io::Result<Audit> {
    let (database, promised) = (store.join(DATABASE), Watermark::read(store));
    let least = *promised.as_ref().unwrap_or(&0);
    let reading = best_reading(&database, least)?;
    let mut faults = reading.losses(least);
    faults.extend(promised.err().map(|error| {
        format!("It is not known whether the last batches are all there: {}", cause_of(&error))
    }));
    let id = match identity(&reading.db) {
        Err(error) if error.kind() == io::ErrorKind::Unsupported => return Err(error),
        found => found.ok().flatten(),
    };
    if id.is_none() {
        faults.push("The store's id is lost, so partners will take this for a new queue manager".into());
    }
    let draft = Draft::new(to)?;
    let mut audit = audit(&reading.db, Some(&draft))?;
    draft.finish(id.unwrap_or(spare_id))?;
    audit.has_gaps |= !faults.is_empty();
    faults.append(&mut audit.faults);
    let (shown, real) =
        (reading.stand_in.as_ref().map_or(&*database, StandIn::path), database.to_string_lossy());
    Ok(Audit {
        faults: faults.iter().map(|fault| fault.replace(&*shown.to_string_lossy(), &real)).collect(),
        ..audit
    })
}

/// By its own MANIFEST if that leaves no gaps. Otherwise whichever has none, or else gives the most.
fn best_reading(database: &Path, promised: u64) -> io::Result<Reading> {
    let rate = |reading: Reading| {
        let audit = audit(&reading.db, None)?;
        let is_unbroken = !audit.has_gaps && reading.losses(promised).is_empty();
        io::Result::Ok(((is_unbroken, audit.messages + audit.definitions), reading))
    };
    let listed = open(database).map(|db| Reading { db, left_out: Vec::new(), stand_in: None }).and_then(rate);
    if let Ok(((true, _), reading)) = listed {
        return Ok(reading);
    }
    match (listed, Reading::rebuilt(database, promised).and_then(rate)) {
        (Ok((listed, _)), Ok((rebuilt, reading))) if rebuilt > listed => Ok(reading),
        (Ok((_, reading)), _) | (Err(_), Ok((_, reading))) => Ok(reading),
        (Err(_), Err(error)) => {
            Err(io::Error::other(format!("nothing can be salvaged: {}", cause_of(&error))))
        }
    }
}

impl Reading {
    /// By a MANIFEST that is made anew from the tables that are whole.
    fn rebuilt(database: &Path, promised: u64) -> io::Result<Self> {
        let stand_in = StandIn::new()?;
        let tables = stand_in.link_all(database, "sst")?;
        let blobs: Vec<_> = stand_in.link_all(database, "blob")?.iter().map(|&(number, _)| number).collect();
        DB::repair(&options(), stand_in.path()).map_err(failure)?;
        // RocksDB's repair knows nothing of blob files.
        let manifest = manifest::current(stand_in.path())?;
        fs::write(&manifest, [manifest::adding_blob_files(&blobs), fs::read(&manifest)?].concat())?;
        let damaged = tables.iter().filter(|(_, table)| !stand_in.path_of(table).exists());
        let left_out = damaged.map(|(_, table)| table.display().to_string()).collect();

        // Logs that wait to be recycled hold what the tables have overtaken. Taking one in breaks the run of
        // batches, as leaving out a live one does.
        let mut best = open(stand_in.path())?;
        for (_, log) in numbered_files(database, "log")?.iter().rev() {
            stand_in.link(log)?;
            best = open(stand_in.path())
                .ok()
                .filter(|db| breaks(db, promised) < breaks(&best, promised))
                .unwrap_or(best);
        }
        Ok(Self { db: best, left_out, stand_in: Some(stand_in) })
    }

    /// What is known to be missing before any record is read.
    fn losses(&self, promised: u64) -> Vec<String> {
        let batches = match batch_marks(&self.db) {
            Ok(marks) if matches!(marks[..], [last] if last >= promised) => None,
            Ok(marks) => {
                Some(format!("The store is incomplete: {}. {CONSEQUENCE}", missing(&marks, promised)))
            }
            Err(error) => Some(format!("It is not known whether every batch is there: {}", cause_of(&error))),
        };
        self.left_out
            .iter()
            .map(|table| format!("{table} is damaged, and is left out"))
            .chain(batches)
            .collect()
    }
}

/// How far the batches are from being one run: the fewer the better, and then the later.
fn breaks(db: &DB, promised: u64) -> (usize, std::cmp::Reverse<u64>) {
    let marks = batch_marks(db).unwrap_or_default();
    let last = marks.last().copied().unwrap_or(0);
    (marks.len().max(1) + usize::from(last < promised), std::cmp::Reverse(last))
}

/// Goes on past damage in a log.
fn open(database: &Path) -> io::Result<DB> {
    let mut options = options();
    options.set_wal_recovery_mode(DBRecoveryMode::SkipAnyCorruptedRecord);
    DB::open_for_read_only(&options, database, false).map_err(failure)
}
