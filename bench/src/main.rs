//! Runs the workloads through the Rust client, each beside the disk's sync rate in the same minute.
//!
//! Usage: weir-bench PROGRAM [WORKLOAD...]

mod administration;
mod disk;
mod numbered;
mod scale;
mod triggering;
mod workloads;

use std::path::{Path, PathBuf};

use weir_harness::Site;

const ROUNDS: usize = 3;

fn main() {
    let mut arguments = std::env::args().skip(1);
    let program = PathBuf::from(arguments.next().expect("the first argument is the path of `weir`"));
    let wanted: Vec<String> = arguments.collect();
    // Beside the build, since a temporary folder may not be on a real disk.
    let parent = Path::new("target");
    println!(
        "Each figure is the median of {ROUNDS} rounds. S is the disk's rate of synced 2 KiB overwrites.\n"
    );
    println!("{:12} {:58} {:>10} {:>7} {:>7}  spread", "", "", "per second", "S", "ratio");
    for workload in workloads::ALL
        .iter()
        .filter(|workload| wanted.is_empty() || wanted.iter().any(|name| name == workload.name))
    {
        let mut rounds: Vec<(f64, f64)> = (0..ROUNDS)
            .map(|_| {
                let site = Site::new(&program, parent);
                let before = disk::sync_rate(&site.file("before"));
                let rate = (workload.run)(&site);
                (rate, f64::midpoint(before, disk::sync_rate(&site.file("after"))))
            })
            .collect();
        let ratio = |&(rate, disk): &(f64, f64)| rate / disk;
        rounds.sort_by(|a, b| ratio(a).total_cmp(&ratio(b)));
        let [least, median, most] = [0, ROUNDS / 2, ROUNDS - 1].map(|index| ratio(&rounds[index]));
        let (rate, disk) = rounds[ROUNDS / 2];
        println!(
            "{:12} {:58} {rate:>10.0} {disk:>7.0} {median:>5.2} S  {least:.2} to {most:.2}",
            workload.name, workload.title
        );
    }
}
