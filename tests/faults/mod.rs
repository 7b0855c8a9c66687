//! The real program under real faults. `docs/reliability.md` has the promises that these hold it to.

mod backups;
mod campaigns;
mod damage;
mod disk;
mod exhaustion;
mod failing_disk;
mod format;
mod full_disk;
mod journal;
mod ledger;
mod load;

use std::path::Path;
use std::process::Command;

use crate::crashes::{number, seeded};
use crate::*;

/// With its permissions. Whatever was at `to` goes.
pub fn copy_folder(from: &Path, to: &Path) {
    let _absent = std::fs::remove_dir_all(to);
    assert!(Command::new("cp").args(["-a", "--sparse=always"]).args([from, to]).status().unwrap().success());
}

/// Runs `weir VERB QMGR`.
fn weir(verb: &str, qmgr: &Qmgr) -> weir_harness::Output {
    qmgr.site.run(&["weir", verb, &qmgr.name])
}

#[track_caller]
fn wait_until_it_has_died(qmgr: &Qmgr) {
    wait_until("it has stopped", || weir("list", qmgr).ok().contains("Ended unexpectedly"));
}
