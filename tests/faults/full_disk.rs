//! A real file system that fills up: a small tmpfs in a private namespace, reached through /proc.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::os::unix::fs::symlink;
use std::path::PathBuf;
use std::process::{Child, Stdio};

use weir_client::*;

use super::*;
use crate::command_server::Agent;

const MIB: u64 = 1 << 20;
const PING: i32 = 40;

/// Lasts until this process's pipe to its holder closes.
struct SmallDisk {
    holder: Child,
    path: PathBuf,
}

impl SmallDisk {
    fn new(mib: u64) -> Self {
        // Only the holder's own view of that folder is covered.
        let folder = fs::canonicalize(env!("CARGO_TARGET_TMPDIR")).unwrap();
        let script = format!("mount -t tmpfs -o size={mib}m small \"$0\" && echo && cat");
        let mut unshare = Command::new("unshare");
        unshare.args(["--map-root-user", "--mount", "sh", "-c", &script]).arg(&folder);
        let mut holder = unshare.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        holder.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
        Self { path: format!("/proc/{}/root{}", holder.id(), folder.display()).into(), holder }
    }

    /// Its whole folder is on this disk.
    fn qmgr(&self, site: &Site, name: &str, script: &str) -> Qmgr {
        let qmgr = site.qmgr(name, script);
        qmgr.stop();
        fs::remove_file(qmgr.folder().join("store/reserve")).unwrap();
        copy_folder(&qmgr.folder(), &self.path.join(name));
        fs::remove_dir_all(qmgr.folder()).unwrap();
        symlink(self.path.join(name), qmgr.folder()).unwrap();
        qmgr.start();
        qmgr
    }

    /// As another program would, to the last byte.
    fn fill(&self) {
        let mut filler = File::options().create(true).append(true).open(self.path.join("filler")).unwrap();
        let block = vec![0; MIB as usize];
        while filler.write_all(&block).is_ok() {}
    }

    fn free(&self) {
        fs::remove_file(self.path.join("filler")).unwrap();
    }
}

impl Drop for SmallDisk {
    fn drop(&mut self) {
        let _ended = self.holder.wait();
    }
}

fn large(mib: f64) -> Message {
    Message::new(vec![7; (mib * MIB as f64) as usize])
}

#[track_caller]
fn wait_until_puts(qmgr: &Qmgr, outcome: Result<(), i32>) {
    let connection = qmgr.connect();
    wait_until("puts go as they should", || {
        put1(&connection, "PROBE", text("")).map_err(|error| error.reason.0) == outcome
    });
}

/// Returns how many times it succeeded.
fn until_refused(mut put: impl FnMut() -> MqResult<()>) -> usize {
    (0..)
        .take_while(|_| put().inspect_err(|error| assert_eq!(error.reason.0, 2192, "{error}")).is_ok())
        .count()
}

/// Gets a request from Q, and commits a reply with it.
fn reply(connection: &Connection, mut reply: Message) -> MqResult<()> {
    connection.open("Q", INPUT)?.get(in_syncpoint())?;
    connection.put1("REPLIES", "", &mut reply, PutOptions::SYNCPOINT)?;
    connection.commit()
}

#[test]
fn puts_are_refused_before_the_disk_is_full_and_all_that_drains_it_goes_on() {
    let (disk, site) = (SmallDisk::new(400), site());
    let a = disk.qmgr(
        &site,
        "A",
        "DEF QL(Q); DEF QL(REPLIES); DEF QL(PROBE); DEF QL(INIT); DEF QR(R) RNAME(Q) RQMNAME(B)",
    );
    let b = site.qmgr("B", "DEF QL(Q); DEF QR(R) RNAME(PROBE) RQMNAME(A)");
    a.define_channel(&b, b.listen());
    b.define_channel(&a, a.listen());
    let connection = a.connect();
    put_all(&connection, "R", &["leaving"]);
    let asking =
        |md: &mut Descriptor| (md.report, md.reply_to_queue) = (Report::COD.bits(), Text::new("REPLIES"));
    put1(&connection, "Q", text("reported").with(asking)).unwrap();
    let taken = until_refused(|| put1(&connection, "Q", large(1.0)));
    // Or a flush might give back enough for a few more.
    let filler = File::create(disk.path.join("filler")).unwrap();
    rustix::fs::fallocate(filler, rustix::fs::FallocateFlags::empty(), 0, 90 * MIB).unwrap();
    a.mqsc("DEFINE QLOCAL(NEW)");
    wait_until_puts(&a, Err(2192));
    assert!((20..150).contains(&taken), "{taken} MiB were taken");
    assert_eq!(reason(connection.publish("t", &mut text(""), PutOptions::RETAIN)), 2192);

    a.mqsc("CLEAR QLOCAL(PROBE); ALTER CHL(B.A) CHLTYPE(RCVR) MRTMR(999999); START CHANNEL(A.B)");
    b.mqsc("START CHANNEL(B.A)");
    put_all(&b.connect(), "R", &["arriving"]);
    a.wait_for("CHSTATUS(B.A)", "STATUS", "PAUSED");
    a.wait_for("CHSTATUS(A.B)", "MSGS", "1");
    for restart in [Qmgr::stop, Qmgr::kill] {
        reply(&a.connect(), text("reply")).unwrap();
        assert_eq!(Agent::new(&a).reasons(PING, &[]), [0]);
        restart(&a);
        a.start();
        assert_eq!(reason(put1(&a.connect(), "Q", text(""))), 2192);
    }
    assert_eq!(drain(&a.connect().open("REPLIES", INPUT).unwrap()), ["", "reply", "reply"]);
    a.wait_for("CHSTATUS(B.A)", "STATUS", "PAUSED");
    let initiation = a.connect().open("INIT", INPUT).unwrap();
    a.mqsc("DEF PROCESS(P) APPLICID(true); ALTER QL(Q) TRIGGER INITQ(INIT) PROCESS(P)");
    initiation.get(waiting()).unwrap();

    disk.free();
    assert_eq!(take_all(&a.connect().open("Q", INPUT).unwrap()).len(), taken - 1);
    assert_eq!(body(&a.connect().open("PROBE", INPUT).unwrap().get(waiting()).unwrap()), "arriving");
    wait_until_puts(&a, Ok(()));
    assert_eq!((a.depth("SYSTEM.DEAD.LETTER.QUEUE"), b.depth("Q")), (0, 1));
    assert!(!a.log().contains("No space left"), "{}", a.log());
}

#[test]
fn draining_a_queue_is_enough_for_puts_to_resume() {
    let disk = SmallDisk::new(450);
    let qmgr = disk.qmgr(&site(), "QM", "DEF QL(Q); DEF QL(PROBE)");
    let queue = qmgr.connect().open("Q", ANY_USE).unwrap();
    let fill = || until_refused(|| queue.put(&mut large(1.0)).map(drop));
    let first = fill();
    assert_eq!(take_all(&queue).len(), first);
    let mut second = 0;
    wait_until("most of the room is back", || {
        second += fill();
        second > first / 2
    });
}

#[test]
fn a_disk_that_another_program_fills_is_drained_and_replies_cannot_fill_it_again() {
    let disk = SmallDisk::new(350);
    let qmgr = disk.qmgr(&site(), "QM", "DEF QL(Q); DEF QL(REPLIES); DEF QL(PROBE)");
    put_all(&qmgr.connect(), "Q", &["request"; 200]);
    disk.fill();
    wait_until_puts(&qmgr, Err(2192));
    let connection = qmgr.connect();
    // A unit of work is bounded as a whole, however often the room is measured while it grows.
    connection.open("Q", INPUT).unwrap().get(in_syncpoint()).unwrap();
    let held = until_refused(|| {
        qmgr.mqsc("ALTER QLOCAL(PROBE) DESCR('written')");
        std::thread::sleep(std::time::Duration::from_millis(25));
        connection.put1("REPLIES", "", &mut large(1.0), PutOptions::SYNCPOINT).map(drop)
    });
    assert!((1..=16).contains(&held), "{held} MiB were taken");
    connection.backout().unwrap();
    let replies = until_refused(|| reply(&connection, large(0.5)));
    assert!((1..100).contains(&replies), "{replies} replies were taken");
    connection.backout().unwrap();
    assert_eq!(take_all(&connection.open("REPLIES", INPUT).unwrap()).len(), replies);

    disk.free();
    wait_until_puts(&qmgr, Ok(()));
    qmgr.kill();
    disk.fill();
    qmgr.start();
    assert_eq!(reason(put1(&qmgr.connect(), "Q", text(""))), 2192);
    assert_eq!(drain(&qmgr.connect().open("Q", INPUT).unwrap()).len(), 200 - replies);
    qmgr.stop();
}
