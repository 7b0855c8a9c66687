//! Calls on the store's files that fail, and power cuts just after a command.

use std::fs;

use rustix::io::Errno;

use super::disk::{Disk, Loss};
use super::ledger::{Fate, Label, Ledger};
use super::*;

fn on_disk(script: &str) -> (Qmgr, Disk) {
    let (qmgr, disk) = (site().qmgr("QM", script), Disk::new());
    qmgr.stop();
    disk.under(&qmgr.site).run(&["weir", "start", "QM"]).ok();
    (qmgr, disk)
}

fn cut_power(disk: &Disk, site: &Site) {
    disk.cut_power(&site.file(""), Loss::All, &mut seeded(), &mut Default::default());
}

/// Each fails once only, so a queue manager that tried again would seem to succeed.
#[test]
fn a_failed_write_or_sync_stops_the_queue_manager_with_nothing_more_acknowledged() {
    let faults = [
        ("sync * *.log", Errno::IO),
        ("write * *.log", Errno::IO),
        ("write * *.log", Errno::NOSPC),
        ("write * */synced", Errno::IO),
    ];
    for (pattern, errno) in faults {
        let (qmgr, disk) = on_disk("DEF QL(Q)");
        let connection = qmgr.connect();
        put_all(&connection, "Q", &["before"]);
        disk.fail(pattern, 0, errno.raw_os_error());
        assert_eq!(reason(put1(&connection, "Q", text("unknown"))), 2009, "{pattern}");
        wait_until_it_has_died(&qmgr);
        assert_contains(qmgr.log(), "stops without acknowledging");
        cut_power(&disk, &qmgr.site);
        qmgr.start();
        assert_eq!(drain(&qmgr.connect().open("Q", INPUT).unwrap())[0], "before");
    }
}

#[test]
fn a_failure_in_a_flush_or_a_compaction_stops_even_an_idle_queue_manager() {
    let patterns = [
        "write rocksdb:high *.sst",
        "sync rocksdb:high *.blob",
        "sync rocksdb:high */MANIFEST-*",
        "sync rocksdb:low *.sst",
        "sync * */store/synced",
    ];
    for pattern in patterns {
        let ((qmgr, disk), mut ledger) = (on_disk("DEF QL(Q)"), Ledger::default());
        let queue = qmgr.connect().open("Q", OUTPUT).unwrap();
        disk.fail(pattern, 0, Errno::IO.raw_os_error());
        wait_until("the call is made", || {
            for _ in 0..5 {
                let mut message = Label::alone(ledger.begin()).message();
                let _stopped = ledger.commit_by(|| queue.put(&mut message).map(drop));
            }
            // A check has the store flushed, and a few flushes bring a compaction.
            weir("check", &qmgr);
            disk.has_failed()
        });
        wait_until_it_has_died(&qmgr);
        assert_contains(qmgr.log(), "Input/output error");
        cut_power(&disk, &qmgr.site);
        qmgr.start();
        let arrived = take_all(&qmgr.connect().open("Q", INPUT).unwrap());
        ledger.check(pattern, &arrived.iter().map(Label::of).collect::<Vec<_>>());
        assert!(ledger.count(Fate::Committed) > 0);
    }
}

#[test]
fn a_body_that_cannot_be_read_is_refused_and_stays_on_its_queue() {
    let (qmgr, disk) = on_disk("DEF QL(Q)");
    let long = "x".repeat(100_000);
    put_all(&qmgr.connect(), "Q", &[&long]);
    qmgr.stop();
    disk.under(&qmgr.site).run(&["weir", "start", "QM"]).ok();
    disk.fail("read * *.blob", 0, Errno::IO.raw_os_error());
    let queue = qmgr.connect().open("Q", INPUT).unwrap();
    let error = queue.get(now()).unwrap_err();
    assert_eq!(error.reason.0, 2102);
    assert_contains(error.cause, ".blob: Input/output error");
    assert_eq!(drain(&queue), [long]);
}

#[test]
fn what_a_command_has_done_outlasts_a_power_cut() {
    let (site, disk) = (site(), Disk::new());
    let backup = site.file("backup");
    let run = |words: &[&str], input: &str| {
        disk.under(&site).run_with(words, input).ok();
        cut_power(&disk, &site);
    };
    run(&["weir", "create", "QM"], "");
    run(&["weir", "user", "add", "QM", "app"], "secret");
    run(&["weir", "cert", "import", "QM", "--authority", site.home().authority_file().to_str().unwrap()], "");
    run(&["weir", "backup", "QM", backup.to_str().unwrap()], "");
    site.run(&["weir", "delete", "QM"]).ok();
    run(&["weir", "restore", "QM", backup.to_str().unwrap()], "");
    let qmgr = Qmgr { site, name: "QM".into() };
    weir("check", &qmgr).ok();
    assert_contains(qmgr.site.run(&["weir", "user", "list", "QM"]).ok(), "app");
    assert!(fs::exists(qmgr.folder().join("ssl/pki/authorities.pem")).unwrap());
}

#[test]
fn a_torn_edit_of_the_list_of_files_is_dropped() {
    let (qmgr, disk) = on_disk("DEF QL(Q)");
    put_all(&qmgr.connect(), "Q", &["kept"]);
    disk.kill_at("sync rocksdb:high */MANIFEST-*", 0);
    weir("check", &qmgr);
    wait_until_it_has_died(&qmgr);
    let manifest = damage::manifest(&qmgr);
    let mut bytes = fs::read(&manifest).unwrap();
    bytes.last_chunk_mut::<20>().unwrap().fill(0xee);
    fs::write(manifest, bytes).unwrap();
    weir("check", &qmgr).ok();
    qmgr.start();
    assert_eq!(drain(&qmgr.connect().open("Q", INPUT).unwrap()), ["kept"]);
}
