//! Runs seeds until one fails.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use clap::Parser;
use weir_simulator::{Summary, simulate};

#[derive(Parser)]
struct Arguments {
    /// The first seed [default: a random one]
    #[arg(long)]
    seed: Option<u64>,
    /// Stop after this many seeds [default: 1, unless --seconds is given]
    #[arg(long)]
    count: Option<u64>,
    /// Stop after this long
    #[arg(long)]
    seconds: Option<u64>,
    /// Print every event
    #[arg(long)]
    events: bool,
}

static SEED: AtomicU64 = AtomicU64::new(0);

fn main() {
    let Arguments { seed, count, seconds, events } = Arguments::parse();
    // Tokio would catch a task's panic, and go on without it.
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        report(panic);
        eprintln!(
            "Seed {0} failed. To watch it: cargo run -p weir-simulator -- --seed {0} --events",
            SEED.load(Relaxed)
        );
        std::process::exit(1);
    }));
    let count = count.unwrap_or(if seconds.is_some() { u64::MAX } else { 1 });
    let first = seed.unwrap_or_else(|| rand::random::<u32>().into());
    let (start, limit) = (Instant::now(), seconds.map_or(Duration::MAX, Duration::from_secs));
    let (mut total, mut done) = (Summary::default(), 0);
    while done < count && start.elapsed() < limit {
        SEED.store(first.wrapping_add(done), Relaxed);
        total.add(&simulate(SEED.load(Relaxed), events));
        done += 1;
    }
    println!("{done} seeds passed, from {first}.\n{total}");
}
