//! Kills and power cuts under load. `make faults` runs many more than the few here.

use std::process::{Child, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use rand::RngExt;
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;

use super::disk::{Disk, Loss, Undone};
use super::*;

/// Moments that chance alone would seldom hit, each with how many such calls may pass first.
const MOMENTS: &[(&str, u32)] = &[
    ("sync * *.log", 400),
    ("write * *.log", 400),
    ("* *.sst", 6),
    ("* *.blob", 6),
    ("sync * */MANIFEST-*", 2),
    ("rename *", 1),
    ("sync * */db", 2),
    ("remove *", 2),
];
const RECOVERY_CALLS_MAX: u32 = 120;

/// A queue manager whose process is the test's own child, so that it can be killed at any time.
struct Victim<'a> {
    qmgr: &'a Qmgr,
    /// `None` if it is only killed, and never loses power.
    disk: Option<Disk>,
    process: Option<Child>,
    start_time: Duration,
    /// The namelists that it has acknowledged.
    defined: Vec<u64>,
}

#[derive(Debug, Default)]
struct Havoc {
    crashes: u64,
    during_recovery: u64,
    undone: Undone,
}

impl Victim<'_> {
    fn spawn(&mut self) {
        let site = self.disk.as_ref().map_or(self.qmgr.site.clone(), |disk| disk.under(&self.qmgr.site));
        let mut command = site.command(&["weir", "run", &self.qmgr.name]);
        self.process = Some(command.env("WEIR_MEMORY_MIB", "1").stderr(Stdio::null()).spawn().unwrap());
    }

    fn is_up(&self) -> bool {
        self.qmgr.connector().connect().is_ok()
    }

    /// Nothing but SIGKILL may end it.
    fn is_dead(&mut self) -> bool {
        let status = self.process.as_mut().unwrap().try_wait().unwrap();
        status
            .inspect(|status| assert_eq!(status.to_string(), "signal: 9 (SIGKILL)", "{}", self.qmgr.name))
            .is_some()
    }

    fn start(&mut self) {
        let start = Instant::now();
        self.spawn();
        wait_until("it has recovered", || !self.is_dead() && self.is_up());
        self.start_time = start.elapsed();
    }

    fn kill(&mut self) {
        self.is_dead();
        self.process.take().into_iter().for_each(end);
        self.disk.iter().for_each(Disk::mend);
    }

    fn crash(&mut self, random: &mut StdRng, havoc: &mut Havoc) {
        self.kill();
        if let Some(disk) = &self.disk {
            let loss = if random.random_ratio(1, 3) { Loss::All } else { Loss::Torn };
            disk.cut_power(&self.qmgr.folder(), loss, random, &mut havoc.undone);
        }
        havoc.crashes += 1;
    }

    fn work_a_while(&mut self, random: &mut StdRng, round: u64) {
        if self.qmgr.try_mqsc(&format!("DEFINE NAMELIST(N{round})")).code == 0 {
            self.defined.push(round);
        }
        // A longer life gets as far as recycled logs, flushes and compactions.
        let mut millis = if random.random_ratio(1, 4) {
            random.random_range(0..1500)
        } else {
            random.random_range(0..200)
        };
        if let Some(disk) = self.disk.as_ref().filter(|_| random.random()) {
            let &(pattern, most) = MOMENTS.choose(random).unwrap();
            disk.kill_at(pattern, random.random_range(0..most));
            millis = 2000;
        }
        let end = Instant::now() + Duration::from_millis(millis);
        wait_until("its time has come", || Instant::now() >= end || self.is_dead());
    }

    /// Returns whether it is still short of the end.
    fn recover_in_part(&mut self, random: &mut StdRng) -> bool {
        self.disk.iter().for_each(|disk| disk.kill_at("*", random.random_range(0..RECOVERY_CALLS_MAX)));
        self.spawn();
        match self.disk {
            Some(_) => wait_until("it is killed, or has recovered", || self.is_dead() || self.is_up()),
            None => thread::sleep(self.start_time.mul_f64(random.random())),
        }
        !self.is_up()
    }
}

impl Drop for Victim<'_> {
    fn drop(&mut self) {
        self.process.take().into_iter().for_each(end);
    }
}

fn end(mut process: Child) {
    process.kill().unwrap();
    process.wait().unwrap();
}

fn campaign(crashes: u64, loses_power: bool) -> Havoc {
    let (qmgrs, mut random, mut havoc) = (load::prepare(&site()), seeded(), Havoc::default());
    let mut victims = qmgrs.each_ref().map(|qmgr| Victim {
        qmgr,
        disk: loses_power.then(Disk::new),
        process: None,
        start_time: Duration::ZERO,
        defined: Vec::new(),
    });
    victims.iter_mut().for_each(Victim::start);
    let totals = load::survive(&qmgrs, || {
        while havoc.crashes < crashes {
            victims.swap(0, random.random_range(0..2));
            victims[0].work_a_while(&mut random, havoc.crashes);
            let struck = &mut victims[..if random.random_ratio(1, 5) { 2 } else { 1 }];
            // What a process leaves unsynced is still at risk after the next has read it.
            if loses_power && random.random_ratio(1, 5) {
                struck[0].kill();
                struck[0].start();
            }
            struck.iter_mut().for_each(|victim| victim.crash(&mut random, &mut havoc));
            while random.random_ratio(1, 4) {
                havoc.during_recovery += u64::from(struck[0].recover_in_part(&mut random));
                struck[0].crash(&mut random, &mut havoc);
            }
            struck.iter_mut().for_each(Victim::start);
        }
    });
    for Victim { qmgr, defined, .. } in &victims {
        qmgr.mqsc(&defined.iter().map(|round| format!("DISPLAY NAMELIST(N{round})\n")).collect::<String>());
        assert_eq!(qmgr.depth("SYSTEM.DEAD.LETTER.QUEUE"), 0);
        qmgr.site.run(&["weir", "check", &qmgr.name]).ok();
    }
    eprintln!("{havoc:?} {totals:?}");
    havoc
}

#[test]
fn kills_under_mixed_load_lose_double_and_reorder_nothing() {
    campaign(number("WEIR_TEST_KILLS", 10), false);
}

#[test]
fn power_cuts_under_mixed_load_lose_double_and_reorder_nothing() {
    let Havoc { undone, .. } = campaign(number("WEIR_TEST_CUTS", 10), true);
    assert!(undone.sectors > 0, "no write was seen");
}
