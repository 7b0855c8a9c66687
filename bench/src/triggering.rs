//! The time from a commit to the start of the program that it triggers, beside a bare spawn of that program.

use std::fs::File;
use std::io::Read;
use std::process::Command;
use std::thread::sleep;
use std::time::{Duration, Instant};

use weir_client::{GetRequest, Message, OpenOptions, PutOptions};
use weir_harness::Site;

const SAMPLES: usize = 300;
/// Triggers are rare, so each sample starts from idle cores.
const REST: Duration = Duration::from_millis(5);

/// Returns starts per second at the median, and prints both times.
pub fn starts(site: &Site) -> f64 {
    let path = site.file("started");
    assert!(Command::new("mkfifo").arg(&path).status().unwrap().success());
    // Open for writing too, so that it never reads as ended.
    let mut pipe = File::options().read(true).write(true).open(&path).unwrap();
    let program = format!("echo >\"{}\"; :", path.display());
    let qmgr = site.qmgr(
        "QM",
        &format!(
            "ALTER QMGR TRIGMON(ENABLED); DEFINE PROCESS(P) APPLICID('{program}')
             DEFINE QLOCAL(Q) TRIGGER TRIGTYPE(EVERY) INITQ(SYSTEM.DEFAULT.INITIATION.QUEUE) PROCESS(P)"
        ),
    );
    qmgr.wait_for("QLOCAL(SYSTEM.DEFAULT.INITIATION.QUEUE)", "IPPROCS", "1");
    let connection = qmgr.connect();
    let queue = connection.open("Q", OpenOptions::OUTPUT | OpenOptions::INPUT_SHARED).unwrap();
    let mut until_started = |cause: &mut dyn FnMut()| {
        sleep(REST);
        let start = Instant::now();
        cause();
        pipe.read_exact(&mut [0]).unwrap();
        start.elapsed()
    };
    let (mut triggered, mut bare) = (Vec::new(), Vec::new());
    for _ in 0..SAMPLES {
        queue.put_with(&mut Message::text("persistent"), PutOptions::SYNCPOINT).unwrap();
        triggered.push(until_started(&mut || connection.commit().unwrap()));
        queue.get(GetRequest::default()).unwrap();
        let mut child = None;
        bare.push(until_started(&mut || child = Command::new("/bin/sh").args(["-c", &program]).spawn().ok()));
        child.unwrap().wait().unwrap();
    }
    let [triggered, bare] = [triggered, bare].map(|mut times| {
        times.sort();
        [SAMPLES / 2, SAMPLES * 99 / 100].map(|index| times[index])
    });
    println!("{:12} median and 99th percentile: triggered {triggered:.2?}, bare spawn {bare:.2?}", "");
    1.0 / triggered[0].as_secs_f64()
}
