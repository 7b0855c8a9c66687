//! `weir backup` and `weir restore`.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;

use tokio_util::sync::CancellationToken;
use walkdir::WalkDir;
use weir_client::*;
use weir_harness::Output;

use super::ledger::Label;
use super::*;
use crate::channels::{CHANNEL, pair, wait_for_error};

fn back_up(qmgr: &Qmgr, name: &str) -> PathBuf {
    let folder = qmgr.site.file(name);
    qmgr.site.run(&["weir", "backup", &qmgr.name, folder.to_str().unwrap()]).ok();
    folder
}

fn try_restore(site: &Site, name: &str, backup: &Path) -> Output {
    site.run(&["weir", "restore", name, backup.to_str().unwrap()])
}

#[track_caller]
fn restore(site: &Site, name: &str, backup: &Path) -> Qmgr {
    try_restore(site, name, backup).ok();
    let qmgr = Qmgr { site: site.clone(), name: name.into() };
    qmgr.start();
    qmgr
}

#[track_caller]
fn go_back(qmgr: &Qmgr, backup: &Path) {
    qmgr.kill();
    weir("delete", qmgr).ok();
    restore(&qmgr.site, &qmgr.name, backup);
}

/// And waits until the channel has nothing left.
fn send(a: &Qmgr, bodies: &[&str]) {
    put_all(&a.connect(), "R", bodies);
    a.mqsc("START CHANNEL(A.B)");
    wait_until("all is sent", || {
        a.depth("B") == 0 && a.shown(CHANNEL, "INDOUBT").is_some_and(|doubt| doubt == "NO")
    });
    a.mqsc("STOP CHANNEL(A.B)");
}

#[track_caller]
fn assert_stops(a: &Qmgr, explanation: &str) {
    a.try_mqsc("START CHANNEL(A.B)");
    wait_for_error(a, explanation);
    a.wait_for(CHANNEL, "STATUS", "STOPPED");
}

fn arrived(b: &Qmgr) -> Vec<String> {
    drain(&b.connect().open("Q", INPUT).unwrap())
}

#[test]
fn a_backup_under_load_is_of_one_moment() {
    const MESSAGES: u32 = 300;
    let (qmgr, connection) = connected("DEF QL(LEFT); DEF QL(RIGHT)");
    let sides = ["LEFT", "RIGHT"].map(|name| connection.open(name, ANY_USE).unwrap());
    sides[0].put_many((0..MESSAGES).map(|unit| Label::alone(unit).message())).unwrap();
    let done = CancellationToken::new();
    let backups = std::thread::scope(|scope| {
        let _guard = done.clone().drop_guard();
        scope.spawn(|| {
            for turn in (0..).take_while(|_| !done.is_cancelled()) {
                for mut got in sides[turn % 2].get_many(in_syncpoint(), 7).unwrap() {
                    sides[1 - turn % 2].put_with(&mut got.message, PutOptions::SYNCPOINT).unwrap();
                }
                connection.commit().unwrap();
            }
        });
        ["first", "second", "third"].map(|name| back_up(&qmgr, name))
    });
    assert!(!qmgr.folder().join("snapshot").exists());
    for backup in backups {
        let restored = restore(&site(), "QM", &backup);
        let held = ["LEFT", "RIGHT"].map(|name| take_all(&restored.connect().open(name, INPUT).unwrap()));
        let mut units: Vec<_> = held.iter().flatten().map(|got| Label::of(got).unit).collect();
        units.sort();
        assert!(units.into_iter().eq(0..MESSAGES));
    }
}

#[test]
fn a_stopped_queue_manager_stays_stopped_while_it_is_backed_up() {
    let qmgr = site().qmgr("QM", "");
    qmgr.stop();
    // Reading this pipe holds the backup up.
    let synced = qmgr.folder().join("store/synced");
    let count = fs::read(&synced).unwrap();
    fs::remove_file(&synced).unwrap();
    rustix::fs::mkfifoat(rustix::fs::CWD, &synced, rustix::fs::Mode::RWXU).unwrap();
    std::thread::scope(|scope| {
        scope.spawn(|| back_up(&qmgr, "backup"));
        let mut pipe = fs::File::options().write(true).open(&synced).unwrap();
        assert_contains(weir("list", &qmgr).ok(), "Ended");
        assert_contains(weir("start", &qmgr).err, "a backup or a check of QM is under way");
        qmgr.add_user("app", "secret", &[]);
        std::io::Write::write_all(&mut pipe, &count).unwrap();
    });
}

#[test]
fn keys_users_and_trust_come_back_and_are_private_all_the_way() {
    let qmgr = site().qmgr(
        "QM",
        "DEF CHL(APP) CHLTYPE(SVRCONN); SET AUTHREC OBJTYPE(QMGR) PRINCIPAL('app') AUTHADD(CONNECT)",
    );
    qmgr.listen();
    qmgr.add_user("app", "secret", &[]);
    let (guest, token) = (site(), qmgr.site.run(&["weir", "invite", "QM", "--user", "app"]).ok());
    guest.run(&["weir", "join", token.trim()]).ok();
    let of_old_home = qmgr.client("APP").credentials("app", "secret");
    let invited = qmgr.client("APP").home(guest.home());
    qmgr.stop();
    let backup = back_up(&qmgr, "backup");

    let (new, inhabited) = (site(), site());
    inhabited.run(&["weir", "create", "OTHER"]).ok();
    for (site, has_old_authority) in [(&new, true), (&inhabited, false)] {
        let restored = restore(site, "QM", &backup);
        invited.connect().unwrap();
        restored.client("APP").credentials("app", "secret").connect().unwrap();
        assert_eq!(of_old_home.connect().is_ok(), has_old_authority);
        restored.site.run(&["weir", "cert", "renew", "QM"]).ok();
        restored.stop();
        assert_eq!(restored.folder().metadata().unwrap().mode() & 0o77, 0);
    }
    assert_eq!(backup.metadata().unwrap().mode() & 0o77, 0);
    let files = [&*backup, new.home().path()].into_iter().flat_map(WalkDir::new).map(Result::unwrap);
    let is_secret = |text: String| text.contains("PRIVATE KEY") || text.contains("argon2");
    let secrets = files
        .filter(|file| file.file_name() != "reserve" && fs::read_to_string(file.path()).is_ok_and(is_secret));
    assert_eq!(
        secrets.map(|file| file.path().metadata().unwrap().mode() & 0o777).collect::<Vec<_>>(),
        [0o600; 6]
    );
}

#[test]
fn a_restore_takes_only_a_whole_backup_and_replaces_nothing() {
    let (qmgr, connection) = connected("DEF QL(Q)");
    put_all(&connection, "Q", &[&"x".repeat(5000)]);
    qmgr.add_user("app", "secret", &[]);
    let (backup, copy, other) = (back_up(&qmgr, "backup"), qmgr.site.file("copy"), site());
    assert_contains(qmgr.site.run(&["weir", "backup", "QM", backup.to_str().unwrap()]).err, "is not empty");
    assert_contains(try_restore(&qmgr.site, "QM", &backup).err, "already exists");
    assert_contains(try_restore(&other, "ELSE", &backup).err, "a backup of QM");
    assert_contains(try_restore(&other, "QM", &qmgr.folder()).err, "not a backup");
    let is_needed = |path: &Path| {
        path.ends_with("contents")
            || path
                .extension()
                .is_some_and(|kind| ["sst", "blob", "pem", "json"].iter().any(|needed| kind == *needed))
    };
    for file in WalkDir::new(&backup).into_iter().map(Result::unwrap).filter(|file| is_needed(file.path())) {
        copy_folder(&backup, &copy);
        let mut bytes = fs::read(file.path()).unwrap();
        let middle = bytes.len() / 2;
        bytes[middle] ^= 1;
        fs::write(copy.join(file.path().strip_prefix(&backup).unwrap()), bytes).unwrap();
        assert_contains(try_restore(&other, "QM", &copy).err, "is damaged");
        assert_eq!(other.run(&["weir", "list"]).ok(), "");
    }
    assert_eq!(restore(&other, "QM", &backup).depth("Q"), 1);
    let try_back_up = |to: PathBuf| qmgr.site.run(&["weir", "backup", "QM", to.to_str().unwrap()]).err;
    assert_contains(try_back_up(qmgr.site.home().sockets_folder().join("../qmgrs/X")), "cannot be among");
    fs::write(qmgr.folder().join("users.json"), "").unwrap();
    assert_contains(try_back_up(qmgr.site.file("later")), "users.json: it is damaged");
}

#[test]
fn a_restored_sender_stops_before_it_doubles_a_message() {
    let (a, b) = pair();
    send(&a, &["1"]);
    put_all(&a.connect(), "R", &["2", "3"]);
    let plain = back_up(&a, "plain");
    a.mqsc("RESET CHANNEL(A.B)");
    let about_to_be_reset = back_up(&a, "reset");
    send(&a, &[]);
    for backup in [plain, about_to_be_reset] {
        go_back(&a, &backup);
        assert_stops(&a, "already has sequence numbers 2 to 3");
    }
    a.mqsc("CLEAR QLOCAL(B); RESET CHANNEL(A.B)");
    send(&a, &["4"]);
    assert_eq!(arrived(&b), ["1", "2", "3", "4"]);
}

#[test]
fn a_restored_sender_stops_at_a_partner_that_it_met_after_the_backup() {
    let (a, b) = pair();
    send(&a, &["1"]);
    put_all(&a.connect(), "R", &["2"]);
    let (backup, address) = (back_up(&a, "backup"), b.listener());
    b.kill();
    weir("delete", &b).ok();
    let listener =
        format!("DEF LISTENER(L) TRPTYPE(TCP) IPADDR({}) PORT({}); START LISTENER(L)", address.0, address.1);
    let b = b.site.qmgr("B", &format!("DEF QL(Q); DEF CHL(A.B) CHLTYPE(RCVR); {listener}"));
    send(&a, &[]);
    go_back(&a, &backup);
    assert_stops(&a, "to before it met this partner");
    assert_eq!(arrived(&b), ["2"]);
}

#[test]
fn a_restored_receiver_stops_its_sender_and_names_what_it_lacks() {
    let (a, b) = pair();
    send(&a, &["1"]);
    let backup = back_up(&b, "backup");
    send(&a, &["2", "3"]);
    go_back(&b, &backup);
    assert_stops(&a, "lacks 2 messages that it had confirmed, with sequence numbers 2 to 3");
    a.mqsc("RESET CHANNEL(A.B)");
    send(&a, &["4"]);
    assert_eq!(arrived(&b), ["1", "4"]);
}

#[test]
fn ends_that_were_backed_up_in_doubt_settle_it_by_themselves() {
    let (a, b) = pair();
    b.mqsc("ALTER QL(Q) MAXDEPTH(2)");
    put_all(&a.connect(), "R", &["1", "2", "3", "4"]);
    a.mqsc("START CHANNEL(A.B)");
    a.wait_for(CHANNEL, "LSTSEQNO", "2");
    let (sender, receiver) = (back_up(&a, "sender"), back_up(&b, "receiver"));
    go_back(&b, &receiver);
    b.mqsc("ALTER QL(Q) MAXDEPTH(9)");
    a.wait_for(CHANNEL, "LSTSEQNO", "4");
    assert_eq!(arrived(&b), ["1", "2", "3", "4"]);
    a.kill();
    go_back(&b, &receiver);
    weir("delete", &a).ok();
    restore(&a.site, "A", &sender);
    b.mqsc("ALTER QL(Q) MAXDEPTH(9)");
    a.wait_for(CHANNEL, "LSTSEQNO", "4");
    assert_eq!(arrived(&b), ["1", "2", "3", "4"]);
}
