//! Workloads of MQSC, through `runmqsc`.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;
use std::time::{Duration, Instant};

use weir_client::{GetRequest, Message, OpenOptions};
use weir_harness::{Qmgr, Site};

use crate::features::rate;

pub fn definitions(count: u64) -> String {
    (0..count)
        .map(|number| format!("DEFINE QLOCAL(APP.QUEUE.{number}) DESCR('Queue {number}') MAXDEPTH(20000)\n"))
        .collect()
}

pub fn define(site: &Site, count: u64) -> f64 {
    let (qmgr, script) = (site.qmgr("QM", ""), definitions(count));
    rate(count, || assert_eq!(qmgr.mqsc(&script).matches("AMQ8006I").count() as u64, count))
}

fn display_all(qmgr: &Qmgr, count: u64) {
    assert_eq!(
        qmgr.mqsc("DISPLAY QLOCAL(APP.*) CURDEPTH MAXDEPTH").matches("AMQ8409I").count() as u64,
        count
    );
}

pub fn display(site: &Site, count: u64) -> f64 {
    let qmgr = site.qmgr("QM", &definitions(count));
    rate(count, || display_all(&qmgr, count))
}

/// Non-persistent puts and gets per second while DISPLAY runs again and again. Also prints the longest.
pub fn messaging_beside_display(site: &Site, count: u64) -> f64 {
    let (qmgr, is_done) = (site.qmgr("QM", &definitions(count)), AtomicBool::new(false));
    let queue = qmgr.connect().open("APP.QUEUE.0", OpenOptions::OUTPUT | OpenOptions::INPUT_SHARED).unwrap();
    let (start, mut pairs, mut longest) = (Instant::now(), 0, Duration::ZERO);
    thread::scope(|scope| {
        scope.spawn(|| {
            (0..5).for_each(|_| display_all(&qmgr, count));
            is_done.store(true, Relaxed);
        });
        while !is_done.load(Relaxed) {
            let before = Instant::now();
            queue
                .put(&mut Message::text("beside").persistent(false))
                .and_then(|_| queue.get(GetRequest::default()))
                .unwrap();
            (pairs, longest) = (pairs + 1, longest.max(before.elapsed()));
        }
    });
    println!("{:12} longest put and get: {longest:.1?}", "");
    f64::from(pairs) / start.elapsed().as_secs_f64()
}
