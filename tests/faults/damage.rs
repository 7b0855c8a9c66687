//! Flipped bits and truncations, `weir check` and `weir salvage`.

use std::fs;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;

use rand::RngExt;
use walkdir::WalkDir;
use weir_client::*;

use super::ledger::Label;
use super::*;

/// Words by which salvage owns up to a loss that it cannot name message by message.
const UNNAMED_LOSSES: [&str; 3] = ["is incomplete", "is left out", "Some entries of messages"];

/// A killed queue manager with messages in tables, in blob files and in its log, and a file of every other kind.
struct Patient {
    qmgr: Qmgr,
    whole: PathBuf,
    /// What Q holds.
    messages: Vec<(Label, Id)>,
}

impl Patient {
    fn new() -> Self {
        let site = site();
        let script = site.file("start.mqsc");
        fs::write(&script, "DEFINE QLOCAL(Q) REPLACE").unwrap();
        site.run(&["crtmqm", "-ic", script.to_str().unwrap(), "QM"]).ok();
        let (qmgr, mut messages) = (Qmgr { site, name: "QM".into() }, Vec::new());
        qmgr.add_user("app", "secret", &["staff"]);
        qmgr.site
            .run(&[
                "weir",
                "cert",
                "import",
                "QM",
                "--authority",
                qmgr.site.home().authority_file().to_str().unwrap(),
            ])
            .ok();
        for life in 0..2 {
            qmgr.start();
            if life == 0 {
                qmgr.listen();
                qmgr.site.run(&["weir", "invite", "QM", "--user", "app"]).ok();
            }
            let connection = qmgr.connect();
            let queue = connection.open("Q", ANY_USE).unwrap();
            for unit in life * 12..life * 12 + 12 {
                for label in (0..8).map(|index| Label { unit, index, count: 8 }) {
                    let mut message = label.message();
                    queue.put_with(&mut message, PutOptions::SYNCPOINT).unwrap();
                    messages.push((label, message.descriptor.message_id));
                }
                connection.commit().unwrap();
            }
            queue.get_many(in_syncpoint(), 10).map(|got| drop(messages.drain(..got.len()))).unwrap();
            connection.commit().unwrap();
            qmgr.kill();
        }
        fs::remove_file(qmgr.folder().join("store/reserve")).unwrap();
        let whole = qmgr.site.file("whole");
        copy_folder(&qmgr.folder(), &whole);
        Self { qmgr, whole, messages }
    }

    /// Relative to its folder.
    fn files(&self) -> Vec<PathBuf> {
        let entries = WalkDir::new(&self.whole).sort_by_file_name().into_iter().map(Result::unwrap);
        let files =
            entries.filter(|entry| entry.file_type().is_file() && entry.metadata().unwrap().len() > 0);
        files.map(|entry| entry.path().strip_prefix(&self.whole).unwrap().into()).collect()
    }

    fn file_of_kind(&self, extension: &str) -> PathBuf {
        let files =
            self.files().into_iter().filter(|file| file.extension().is_some_and(|own| own == extension));
        files.max_by_key(|file| self.whole.join(file).metadata().unwrap().len()).unwrap()
    }

    /// From the whole state.
    fn harm(&self, file: &Path, change: impl FnOnce(&mut Vec<u8>)) {
        copy_folder(&self.whole, &self.qmgr.folder());
        let mut bytes = fs::read(self.whole.join(file)).unwrap();
        change(&mut bytes);
        fs::write(self.qmgr.folder().join(file), bytes).unwrap();
    }

    /// Starts it, and browses all of Q and of any queue that salvage has made. Each body is checked.
    fn read(&self) -> Result<Vec<Label>, String> {
        let started = weir("start", &self.qmgr);
        if started.code != 0 {
            return Err(started.err);
        }
        let listed = self.qmgr.try_mqsc("DISPLAY QLOCAL(SALVAGED.*)").out;
        let salvaged = listed.split("QUEUE(").skip(1).map(|rest| rest.split_once(')').unwrap().0);
        let browse = |name| {
            let queue = self.qmgr.connector().connect()?.open(name, ANY_USE)?;
            queue.messages(GetRequest::new(GetOptions::BROWSE_NEXT)).collect::<MqResult<Vec<_>>>()
        };
        let read = salvaged.chain(["Q"]).map(browse).collect::<MqResult<Vec<_>>>();
        weir("stop", &self.qmgr);
        let ours =
            read.map_err(|error| error.to_string())?.into_iter().flatten().filter(|got| !got.is_from_qmgr);
        Ok(ours.map(|got| Label::of(&got)).collect())
    }

    fn labels(&self) -> Vec<Label> {
        self.messages.iter().map(|&(label, _)| label).collect()
    }

    /// Returns its report and how many messages are lost, once each of those is found to be owned up to.
    fn salvage(&self) -> (String, usize) {
        let salvaged = weir("salvage", &self.qmgr);
        assert!([0, 10].contains(&salvaged.code), "{salvaged:?}");
        weir("check", &self.qmgr).ok();
        let (report, left) = (salvaged.out, self.read().unwrap());
        assert!(left.is_sorted_by(|one, next| one < next), "{report}");
        let lost: Vec<_> = self.messages.iter().filter(|(label, _)| !left.contains(label)).collect();
        if !UNNAMED_LOSSES.iter().any(|words| report.contains(words)) {
            lost.iter().for_each(|(_, id)| assert_contains(&report, &id.to_string()));
            assert_eq!(left.len() + lost.len(), self.messages.len(), "some are back: {report}");
        }
        (report, lost.len())
    }

    /// Returns whether the damage was refused.
    fn examine(&self, file: &Path) -> bool {
        let name = file.file_name().unwrap().to_str().unwrap();
        // RocksDB does not say in which blob file a body fails its checksum.
        let is_named = |text: &str| {
            text.contains(name) || name.ends_with(".blob") && text.to_lowercase().contains("blob")
        };
        let checked = weir("check", &self.qmgr);
        assert!(checked.code == 0 || checked.code == 10 && is_named(&checked.out), "{checked:?}");
        match self.read() {
            Ok(labels) => assert_eq!(labels, self.labels()),
            // A compaction that meets the damage stops the queue manager, which names it in its log.
            Err(refusal) => assert!(
                (is_named(&refusal) || is_named(&self.qmgr.log())) && checked.code == 10,
                "{refusal} {checked:?}"
            ),
        }
        if checked.code == 10 && file.starts_with("store") {
            self.salvage();
        }
        checked.code == 10
    }
}

pub fn manifest(qmgr: &Qmgr) -> PathBuf {
    let database = qmgr.folder().join("store/db");
    database.join(fs::read_to_string(database.join("CURRENT")).unwrap().trim())
}

#[test]
fn damage_to_any_file_is_harmless_or_refused_by_name() {
    let (patient, mut random) = (Patient::new(), seeded());
    let (files, mut refused) = (patient.files(), 0);
    let trials = number("WEIR_TEST_DAMAGES", files.len() as u64);
    for file in files.iter().cycle().take(trials as usize) {
        let mut harm = String::new();
        patient.harm(file, |bytes| {
            let place = random.random_range(0..bytes.len());
            let bit = random.random_bool(0.6).then(|| random.random_range(0..8));
            harm = format!("{}, byte {place} of {}, bit {bit:?}", file.display(), bytes.len());
            match bit {
                Some(bit) => bytes[place] ^= 1 << bit,
                None => bytes.truncate(place),
            }
        });
        let examined = catch_unwind(AssertUnwindSafe(|| patient.examine(file)));
        refused += u64::from(examined.expect(&harm));
    }
    eprintln!("Damage {{ trials: {trials}, refused: {refused}, files: {} }}", files.len());
    assert!((1..trials).contains(&refused));
}

#[test]
fn a_pointer_to_a_list_of_files_that_is_not_there_is_named() {
    let qmgr = site().qmgr("QM", "");
    qmgr.stop();
    let path = qmgr.folder().join("store/db/CURRENT");
    let whole = fs::read(&path).unwrap();
    for (place, bit) in (7..whole.len()).flat_map(|place| [(place, 0), (place, 3), (place, 7)]) {
        let mut bytes = whole.clone();
        bytes[place] ^= 1 << bit;
        fs::write(&path, bytes).unwrap();
        assert_contains(weir("start", &qmgr).err, "the store is damaged: CURRENT");
    }
}

/// The log that follows is whole and has the last batch, so the count of batches alone would not show it.
#[test]
fn a_list_of_files_that_has_lost_a_table_is_refused_and_salvaged_whole() {
    let patient = Patient::new();
    let file = manifest(&patient.qmgr).strip_prefix(patient.qmgr.folder()).unwrap().to_owned();
    let length = patient.whole.join(&file).metadata().unwrap().len() as usize;
    let refusals: Vec<_> = (1..length / 2)
        .step_by(40)
        .filter_map(|cut| {
            patient.harm(&file, |bytes| bytes.truncate(length - cut));
            patient.read().map(|labels| assert_eq!(labels, patient.labels())).err()
        })
        .collect();
    assert!(refusals.iter().any(|refusal| refusal.contains("batches between")), "{refusals:?}");
    assert_eq!(patient.salvage().1, 0);
    patient.harm(Path::new("store/db/CURRENT"), Vec::clear);
    assert_eq!(patient.salvage().1, 0);
}

#[test]
fn salvage_loses_only_what_is_near_the_damage_and_keeps_the_old_store() {
    let patient = Patient::new();
    assert_contains(weir("salvage", &patient.qmgr).ok(), "is whole");
    for (kind, most) in [("blob", 1), ("sst", 40), ("log", 24)] {
        let file = patient.file_of_kind(kind);
        patient.harm(&file, |bytes| {
            let (label, _) =
                patient.messages.iter().find(|(label, _)| find(bytes, *label).is_some()).unwrap();
            let place = find(bytes, *label).unwrap();
            bytes[place] ^= 1;
        });
        let harmed = fs::read(patient.qmgr.folder().join(&file)).unwrap();
        let (report, lost) = patient.salvage();
        assert!((1..=most).contains(&lost), "{lost} are lost from the {kind}: {report}");
        let kept =
            Path::new(report.rsplit_once("The old one is in ").unwrap().1.trim_end().trim_end_matches('.'));
        assert!(fs::read(kept.join(&file)).unwrap() == harmed);
        assert!(report.starts_with(&fs::read_to_string(kept.join("faults.txt")).unwrap()[..20]));
    }
    patient.qmgr.start();
    assert_contains(weir("salvage", &patient.qmgr).err, "is running");
}

#[test]
fn old_batches_in_recycled_logs_are_neither_taken_for_new_ones_nor_salvaged() {
    let (qmgr, connection) = connected("DEF QL(Q)");
    let queue = connection.open("Q", ANY_USE).unwrap();
    let padded = |unit: u32| text(&format!("message {unit:04}{}", " ".repeat(100_000)));
    for unit in 0..600 {
        queue.put(&mut padded(unit)).unwrap();
        (unit >= 3).then(|| queue.get(now()).unwrap());
    }
    qmgr.kill();
    let (database, whole) = (qmgr.folder().join("store/db"), qmgr.site.file("whole"));
    copy_folder(&database, &whole);
    let logs = fs::read_dir(&database).unwrap().map(|entry| entry.unwrap().path());
    let newest = logs.filter(|path| path.extension().is_some_and(|kind| kind == "log")).max().unwrap();
    let mut bytes = fs::read(&newest).unwrap();
    let last = bytes.windows(12).position(|window| window == b"message 0599").unwrap();
    assert!(bytes.len() - last > 1 << 20, "the log is not a recycled one");
    bytes[last] ^= 1;
    fs::write(newest, bytes).unwrap();
    assert_contains(weir("start", &qmgr).err, "can be read back");

    copy_folder(&whole, &database);
    fs::remove_file(manifest(&qmgr)).unwrap();
    let report = weir("salvage", &qmgr).out;
    assert!(report.contains("is made anew") && !report.contains("incomplete"), "{report}");
    qmgr.start();
    let left = drain(&qmgr.connect().open("Q", INPUT).unwrap());
    assert_eq!(
        left.iter().map(|body| body.trim()).collect::<Vec<_>>(),
        ["message 0597", "message 0598", "message 0599"]
    );
}

fn find(bytes: &[u8], label: Label) -> Option<usize> {
    let start = label.to_bytes();
    bytes.windows(start.len()).position(|window| window == start)
}

#[test]
fn messages_whose_queue_has_lost_its_definition_are_kept_on_another() {
    let (qmgr, connection) = connected("DEF QL(Q) DESCR('the needle')");
    let bodies: Vec<_> = (0..200).map(|number| number.to_string()).collect();
    connection.open("Q", OUTPUT).unwrap().put_many(bodies.iter().map(|body| text(body))).unwrap();
    qmgr.stop();
    qmgr.start();
    qmgr.stop();
    for entry in fs::read_dir(qmgr.folder().join("store/db")).unwrap() {
        let path = entry.unwrap().path();
        let mut bytes = fs::read(&path).unwrap();
        if let Some(place) = bytes.windows(10).position(|window| window == b"the needle") {
            bytes[place] ^= 1;
            fs::write(path, bytes).unwrap();
        }
    }
    let report = weir("salvage", &qmgr).out;
    assert_contains(&report, "Some definitions are lost");
    qmgr.start();
    let names = report.split("salvage calls it ").skip(1).map(|rest| rest.split_once(".\n").unwrap().0);
    let queues: Vec<_> = names.map(|name| drain(&qmgr.connect().open(name, INPUT).unwrap())).collect();
    assert!(queues.iter().any(|queue| queue.ends_with(&bodies[100..])), "{report}");
    qmgr.mqsc("DEFINE QLOCAL(Q); DISPLAY QLOCAL(SYSTEM.DEAD.LETTER.QUEUE)");
}

#[test]
fn a_damaged_list_of_users_lets_nobody_in_under_another_name() {
    let qmgr =
        site().qmgr("QM", "ALTER AUTHINFO(SYSTEM.DEFAULT.AUTHINFO.IDPWOS) AUTHTYPE(IDPWOS) FAILDLAY(0)");
    qmgr.add_user("app", "secret", &["mql"]);
    let path = qmgr.folder().join("users.json");
    let flipped = fs::read_to_string(&path).unwrap().replace("\"mql\"", "\"mqm\"");
    for damaged in [&flipped, ""] {
        fs::write(&path, damaged).unwrap();
        assert_eq!(reason(qmgr.connector().credentials("app", "secret").connect()), 2035);
        assert_contains(qmgr.site.run(&["weir", "user", "list", "QM"]).err, "users.json: it is damaged");
    }
    assert_contains(qmgr.log(), "users.json: it is damaged");
    fs::write(&path, flipped.split_once('\n').unwrap().1).unwrap();
    qmgr.connector().credentials("app", "secret").connect().unwrap();
}
