//! Getting what can be got out of a damaged store, which is left as it is.

use std::path::Path;
use std::{fs, io};

use rocksdb::{DB, DBRecoveryMode};
use weir_types::sequence::StoreId;

use crate::audit::{Audit, audit};
use crate::damage::{cause_of, failure};
use crate::draft::Draft;
use crate::scan::Source;
use crate::stand_in::{StandIn, numbered_files};
use crate::survey::{batch_marks, identity, missing};
use crate::tuning::options;
use crate::watermark::Watermark;
use crate::{DATABASE, manifest};

const CONSEQUENCE: &str = "What was put or defined in them is lost, and what was got in them may be back";

/// One way to read the store.
struct Reading {
    db: DB,
    /// Of whole files.
    faults: Vec<String>,
    stand_in: Option<StandIn>,
}

/// Makes a new store in `to`. It has `spare_id` if the old one's is lost.
pub fn salvage(store: &Path, to: &Path, spare_id: StoreId) -> io::Result<Audit> {
    let (database, promised) = (store.join(DATABASE), Watermark::read(store));
    let least = *promised.as_ref().unwrap_or(&0);
    let (reading, fallback) = readings(&database, least)?;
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
    let mut audit =
        audit(Source { db: &reading.db, fallback: fallback.as_ref().map(|it| &it.db) }, Some(&draft))?;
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

/// The one to go by, and one to fall back on. The store's own MANIFEST is preferred, unless it has lost a table.
fn readings(database: &Path, promised: u64) -> io::Result<(Reading, Option<Reading>)> {
    let rebuilt = Reading::rebuilt(database, promised);
    let db = match open(database) {
        Ok(db) => db,
        Err(error) => {
            let hopeless = |error| io::Error::other(format!("nothing can be salvaged: {}", cause_of(&error)));
            let mut rebuilt = rebuilt.map_err(hopeless)?;
            rebuilt
                .faults
                .insert(0, format!("The list of the store's files is made anew: {}", cause_of(&error)));
            return Ok((rebuilt, None));
        }
    };
    Ok(match rebuilt {
        Ok(rebuilt) if rebuilt.faults.is_empty() && breaks(&rebuilt.db, promised) < breaks(&db, promised) => {
            (rebuilt, None)
        }
        rebuilt => (Reading { db, faults: Vec::new(), stand_in: None }, rebuilt.ok()),
    })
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
        let faults =
            damaged.map(|(_, table)| format!("{} is damaged, and is left out", table.display())).collect();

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
        Ok(Self { db: best, faults, stand_in: Some(stand_in) })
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
        self.faults.iter().cloned().chain(batches).collect()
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
