//! What a queue manager takes of memory, disk and time when it is empty, and when it is very full.

use std::thread::sleep;
use std::time::{Duration, Instant};

use weir_client::{GetRequest, Message, OpenOptions};
use weir_harness::{Qmgr, Site};
use weir_workloads::{BODY_BYTES, Broker, Numbered, Result, Workload};

use crate::disk;
use crate::race::{RUN_TIME, processor_time};
use crate::weir::{Running, Way};

/// What was measured, and its figure.
type Findings = Vec<(&'static str, f64)>;
type Case = fn(&Site) -> Result<Findings>;

pub const ALL: [(&str, Case); 6] = [
    ("idle", idle),
    ("cold", cold),
    ("deep", deep),
    ("wide", wide),
    ("large", large),
    ("endurance", endurance),
];

const MIB: f64 = (1 << 20) as f64;
const DEPTH: u64 = 5_000_000;
/// Enough to fill every cache.
const SHALLOW_DEPTH: u64 = 500_000;
const WIDTH: usize = 10_000;
const ENDURANCE: Duration = Duration::from_secs(600);
const SETTLING_TIME: Duration = Duration::from_secs(10);

fn resident_mib(qmgr: &Qmgr) -> f64 {
    qmgr.memory_kib("VmRSS") as f64 / 1024.0
}

fn disk_mib(qmgr: &Qmgr) -> f64 {
    qmgr.disk_bytes() as f64 / MIB
}

/// From the command that starts it until a persistent put is answered.
fn restart_seconds(qmgr: &Qmgr) -> Result<f64> {
    qmgr.stop();
    let start = Instant::now();
    qmgr.start();
    let queue = qmgr.connect().open("REPLIES", OpenOptions::OUTPUT | OpenOptions::INPUT_SHARED)?;
    queue.put(&mut Message::text("the first").persistent(true))?;
    let took = start.elapsed();
    queue.get(GetRequest::default())?;
    Ok(took.as_secs_f64())
}

fn idle(site: &Site) -> Result<Findings> {
    let qmgr = site.qmgr("QM", "DEFINE QLOCAL(REPLIES)");
    let start = restart_seconds(&qmgr)?;
    sleep(Duration::from_secs(3));
    let before = processor_time(qmgr.process_id())?;
    sleep(SETTLING_TIME);
    let spent = processor_time(qmgr.process_id())? - before;
    Ok(vec![
        ("start to first put, ms", start * 1e3),
        ("resident, MiB", resident_mib(&qmgr)),
        ("processor time in 10 s, ms", spent.as_secs_f64() * 1e3),
    ])
}

fn cold(site: &Site) -> Result<Findings> {
    const COUNT: u64 = 10_000;
    let (limit, running) = (disk::sync_rate(&site.file("disk")), Running::start(site, "QM", Way::Tcp));
    let share = || {
        Ok(100.0 * COUNT as f64
            / Workload::W1.run(&running, &Numbered::new(COUNT, BODY_BYTES))?.as_secs_f64()
            / limit)
    };
    ["W1, the first 10,000 after a start, % of S", "the next 10,000"]
        .into_iter()
        .map(|what| share().map(|share| (what, share)))
        .collect()
}

/// Batches are put while as many are got, so the depth stays as it is.
fn flow(running: &Running, messages: &Numbered, first: u64, count: u64) -> Result<f64> {
    Ok(count as f64 / weir_workloads::batches(running, messages, first..first + count)?.as_secs_f64())
}

fn deep(site: &Site) -> Result<Findings> {
    const FLOW: u64 = 400_000;
    let (running, messages) =
        (Running::start(site, "QM", Way::Local), Numbered::new(DEPTH + 3 * FLOW, BODY_BYTES));
    let (qmgr, shallow) = (&running.qmgr, flow(&running, &messages, 0, FLOW)?);
    let fill = |from: u64, to: u64| -> Result<f64> {
        weir_workloads::produce(&mut *running.connect(true)?, &messages, FLOW + from..FLOW + to)?;
        sleep(SETTLING_TIME);
        Ok(resident_mib(qmgr))
    };
    let (with_caches, start) = (fill(0, SHALLOW_DEPTH)?, Instant::now());
    let full = fill(SHALLOW_DEPTH, DEPTH)?;
    let filling = (DEPTH - SHALLOW_DEPTH) as f64 / (start.elapsed() - SETTLING_TIME).as_secs_f64();
    let (disk_when_full, restart) = (disk_mib(qmgr), restart_seconds(qmgr)?);
    let at_depth = flow(&running, &messages, FLOW + DEPTH, FLOW)?;
    let start = Instant::now();
    weir_workloads::consume(&mut *running.connect(true)?, &messages, DEPTH)?;
    let draining = DEPTH as f64 / start.elapsed().as_secs_f64();
    sleep(SETTLING_TIME);
    let (disk_when_drained, drained) = (disk_mib(qmgr), flow(&running, &messages, 2 * FLOW + DEPTH, FLOW)?);
    messages.check()?;
    Ok(vec![
        ("resident with 500,000 waiting, MiB", with_caches),
        (
            "each further message up to 5,000,000, bytes",
            (full - with_caches) * MIB / (DEPTH - SHALLOW_DEPTH) as f64,
        ),
        ("restart to first put, ms", restart * 1e3),
        ("W3 on a shallow queue, per second", shallow),
        ("W3 at that depth, % of shallow", 100.0 * at_depth / shallow),
        ("filling, per second", filling),
        ("draining, per second", draining),
        ("W3 after draining, % of shallow", 100.0 * drained / shallow),
        ("disk when full, MiB", disk_when_full),
        ("disk 10 s after draining, MiB", disk_when_drained),
    ])
}

/// Each connection has a queue of its own, has moved a message through it, and stays connected.
fn wide(site: &Site) -> Result<Findings> {
    let running = Running::start(site, "QM", Way::Tcp);
    let busy =
        || (0..3).map(|_| Workload::W2.rate(&running, BODY_BYTES, RUN_TIME)).collect::<Result<Vec<_>>>();
    let (qmgr, alone) = (&running.qmgr, crate::median(&busy()?));
    let before = resident_mib(qmgr);
    qmgr.mqsc(&(0..WIDTH).map(|number| format!("DEFINE QLOCAL(Q{number})\n")).collect::<String>());
    let with_queues = resident_mib(qmgr);
    let join = |number| {
        let queue = running
            .connector()
            .connect()?
            .open(format!("Q{number}").as_str(), OpenOptions::OUTPUT | OpenOptions::INPUT_SHARED)?;
        queue.put(&mut Message::new(vec![0; 10 * BODY_BYTES]))?;
        queue.get(GetRequest::default())?;
        Ok(queue)
    };
    let _connections = (0..WIDTH).map(join).collect::<Result<Vec<_>>>()?;
    let kib_each = |mib| mib * 1024.0 / WIDTH as f64;
    Ok(vec![
        ("each of 10,000 queues, KiB", kib_each(with_queues - before)),
        ("each of 10,000 connections, KiB", kib_each(resident_mib(qmgr) - with_queues)),
        ("W2 beside them, % of alone", 100.0 * crate::median(&busy()?) / alone),
    ])
}

fn large(site: &Site) -> Result<Findings> {
    let running = Running::start(site, "QM", Way::Local);
    running.qmgr.mqsc("ALTER QMGR MAXMSGL(104857600); ALTER QLOCAL(Q) MAXMSGL(104857600)");
    let limit = disk::stream_rate(&site.file("disk"));
    let share = |count: u64, bytes: usize| -> Result<f64> {
        let took = Workload::W1.run(&running, &Numbered::new(count, bytes))?;
        Ok(100.0 * (count as usize * bytes) as f64 / took.as_secs_f64() / limit)
    };
    Ok(vec![
        ("the disk's synced writes, MiB a second", limit / MIB),
        ("2,000 puts of 1 MB, % of that", share(2_000, 1_000_000)?),
        ("20 puts of 100 MB, % of that", share(20, 100_000_000)?),
        ("peak resident, MiB", running.qmgr.memory_kib("VmHWM") as f64 / 1024.0),
    ])
}

/// Runs of W2 of about a second each, one straight after another.
fn endurance(site: &Site) -> Result<Findings> {
    let running = Running::start(site, "QM", Way::Tcp);
    let (count, start) = (Workload::W2.rate(&running, BODY_BYTES, RUN_TIME)? as u64, Instant::now());
    let [mut rates, mut memory, mut disk] = [const { Vec::new() }; 3];
    while start.elapsed() < ENDURANCE {
        rates.push(
            count as f64 / Workload::W2.run(&running, &Numbered::new(count, BODY_BYTES))?.as_secs_f64(),
        );
        memory.push(resident_mib(&running.qmgr));
        disk.push(disk_mib(&running.qmgr));
    }
    let peak = |figures: &[f64]| figures.iter().copied().fold(0.0, f64::max);
    let (median, half) = (crate::median(&rates), rates.len() / 2);
    Ok(vec![
        ("W2 for ten minutes, median per second", median),
        ("its slowest second, % of that", 100.0 * rates.iter().copied().fold(median, f64::min) / median),
        ("peak resident in the first half, MiB", peak(&memory[..half])),
        ("and in the second, MiB", peak(&memory[half..])),
        ("peak disk in the first half, MiB", peak(&disk[..half])),
        ("and in the second, MiB", peak(&disk[half..])),
    ])
}
