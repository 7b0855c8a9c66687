//! SIGKILL, and damage to the store.

use std::fs;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;
use std::time::Duration;

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use weir_client::*;
use weir_harness::{Proxy, wait_until};

use crate::channels::{CHANNEL, pair};
use crate::*;

/// Puts rising numbers until told to stop or it has put `most`, and returns how many.
/// The next number is kept on a queue
/// in the same unit of work, so a commit whose outcome is unknown is neither skipped nor repeated.
fn produce(qmgr: &Qmgr, stop: &AtomicBool, most: u64) -> u64 {
    let run = || -> MqResult<u64> {
        let connection = qmgr.connector().connect()?;
        let (counter, remote) = (connection.open("NEXT", ANY_USE)?, connection.open("R", OUTPUT)?);
        loop {
            let first: u64 = body(&counter.get(in_syncpoint())?).parse().unwrap();
            if stop.load(Relaxed) || first == most {
                return Ok(first);
            }
            let next = most.min(first + 1 + first % 37);
            for number in first..next {
                remote.put_with(
                    &mut text(&format!("{number:500}")),
                    PutOptions::SYNCPOINT | PutOptions::ASYNC_RESPONSE,
                )?;
            }
            counter.put_with(&mut text(&next.to_string()), PutOptions::SYNCPOINT)?;
            connection.commit()?;
        }
    };
    let mut produced = None;
    while produced.is_none() {
        wait_until("the producer's queue manager is back", || qmgr.connector().connect().is_ok());
        produced = run().inspect_err(|error| assert!(matches!(error.reason.0, 2009 | 2059), "{error}")).ok();
    }
    produced.unwrap()
}

/// Stops the producer even if the test fails, which would otherwise wait for it for ever.
struct StopOnDrop<'a>(&'a AtomicBool);

impl Drop for StopOnDrop<'_> {
    fn drop(&mut self) {
        self.0.store(true, Relaxed);
    }
}

pub fn number(variable: &str, default: u64) -> u64 {
    std::env::var(variable).map_or(default, |text| text.parse().unwrap())
}

pub fn seeded() -> StdRng {
    StdRng::seed_from_u64(number("WEIR_TEST_SEED", 1))
}

#[test]
fn killing_either_end_of_a_busy_channel_loses_and_doubles_nothing() {
    let mut random = seeded();
    let (a, b) = pair();
    a.mqsc("DEF QL(NEXT); ALTER CHL(A.B) CHLTYPE(SDR) BATCHSZ(7); START CHANNEL(A.B)");
    put_all(&a.connect(), "NEXT", &["0"]);
    let stop = AtomicBool::new(false);
    let produced = thread::scope(|scope| {
        let producer = scope.spawn(|| produce(&a, &stop, u64::MAX));
        let stopper = StopOnDrop(&stop);
        for _ in 0..number("WEIR_TEST_KILLS", 30) {
            // Most kills land in mid-transfer, and the rest during recovery or the handshake.
            if random.random_ratio(3, 4) {
                let depth = b.depth("Q");
                wait_until("messages are moving", || b.depth("Q") > depth);
            }
            thread::sleep(Duration::from_micros(random.random_range(0..20_000)));
            let victims = [&[&a][..], &[&b], &[&a, &b]][random.random_range(0..3)].to_vec();
            victims.iter().for_each(|victim| victim.kill());
            victims.iter().for_each(|victim| victim.start());
        }
        drop(stopper);
        producer.join().unwrap()
    });
    b.wait_for(CHANNEL, "LSTSEQNO", &produced.to_string());
    a.wait_for(CHANNEL, "INDOUBT", "NO");
    let numbers = drain(&b.connect().open("Q", INPUT).unwrap());
    assert!(produced > 100 && numbers.iter().map(|text| text.trim().parse::<u64>().unwrap()).eq(0..produced));
    assert_eq!((a.depth("B"), b.depth("SYSTEM.DEAD.LETTER.QUEUE")), (0, 0));
}

#[test]
fn a_chain_delivers_once_and_in_order_through_cuts_stalls_delays_and_kills() {
    const MESSAGES: u64 = 100_000;
    const MESSAGES_PER_FAULT: u64 = 4000;
    let (mut random, site) = (seeded(), site());
    let chain = [
        site.qmgr("A", "DEF QL(NEXT); DEF QR(R) RNAME(Q) RQMNAME(C) XMITQ(B)"),
        site.qmgr("B", ""),
        site.qmgr("C", "DEF QL(Q)"),
    ];
    let links = [0, 1].map(|index| {
        let (from, to) = (&chain[index], &chain[index + 1]);
        let proxy = Proxy::to(to.listen());
        let channel = from.define_channel(to, proxy.address);
        to.mqsc(&format!("ALTER CHL({channel}) CHLTYPE(RCVR) HBINT(1)"));
        from.mqsc(&format!("ALTER CHL({channel}) CHLTYPE(SDR) HBINT(1); START CHANNEL({channel})"));
        proxy
    });
    let [a, b, c] = &chain;
    b.mqsc("ALTER QL(C) MAXDEPTH(5000)");
    put_all(&a.connect(), "NEXT", &["0"]);
    let (stop, mut next) = (AtomicBool::new(false), 0);
    thread::scope(|scope| {
        scope.spawn(|| produce(a, &stop, MESSAGES));
        let _stopper = StopOnDrop(&stop);
        // The queues on the way hold little more than one fault's share, so both channels stay busy.
        for fault in 0..MESSAGES / MESSAGES_PER_FAULT {
            let link = &links[random.random_range(0..2)];
            match fault % 5 {
                0 => link.cut(),
                1 => link.stall(),
                2 => link.set_round_trip(Duration::from_millis(random.random_range(0..100))),
                _ => {
                    let victim = &chain[random.random_range(0..3)];
                    victim.kill();
                    victim.start();
                }
            }
            let connection = c.connect();
            let (queue, end) = (connection.open("Q", INPUT).unwrap(), next + MESSAGES_PER_FAULT);
            while next < end {
                for got in queue.get_many(in_syncpoint().wait(PATIENCE), (end - next) as u32).unwrap() {
                    assert_eq!(body(&got).trim(), next.to_string());
                    next += 1;
                }
                connection.commit().unwrap();
            }
        }
    });
    for (qmgr, channel, xmitq) in [(a, "A.B", "B"), (b, "B.C", "C")] {
        qmgr.wait_for(&format!("CHSTATUS({channel})"), "INDOUBT", "NO");
        assert_eq!(qmgr.depth(xmitq), 0);
    }
    assert_eq!(
        (c.depth("Q"), chain.each_ref().map(|qmgr| qmgr.depth("SYSTEM.DEAD.LETTER.QUEUE"))),
        (0, [0; 3])
    );
}

#[test]
fn a_damaged_log_is_refused_and_left_as_it_was() {
    let (qmgr, connection) = connected("DEF QL(Q)");
    put_all(&connection, "Q", &["first", "needle", "last"]);
    qmgr.kill();
    let files = fs::read_dir(qmgr.folder().join("store/db")).unwrap().map(|entry| entry.unwrap().path());
    let log =
        files.filter(|path| path.extension().is_some_and(|extension| extension == "log")).max().unwrap();
    let whole = fs::read(&log).unwrap();
    let mut damaged = whole.clone();
    damaged[whole.windows(6).position(|window| window == b"needle").unwrap()] ^= 1;
    fs::write(&log, damaged).unwrap();
    for _ in 0..2 {
        assert_contains(qmgr.site.run(&["weir", "start", "QM"]).err, "can be read back");
    }
    fs::write(&log, whole).unwrap();
    qmgr.start();
    assert_eq!(drain(&qmgr.connect().open("Q", INPUT).unwrap()), ["first", "needle", "last"]);
}

#[test]
fn a_log_whose_writes_cancel_out_is_not_taken_for_a_damaged_one() {
    let qmgr = site().qmgr("QM", "ALTER QMGR STRSTPEV(DISABLED); DEF QL(Q)");
    for bodies in [&[][..], &["put and got"], &[], &[]] {
        let connection = qmgr.connect();
        put_all(&connection, "Q", bodies);
        assert_eq!(drain(&connection.open("Q", INPUT).unwrap()), bodies);
        qmgr.kill();
        qmgr.start();
    }
}
