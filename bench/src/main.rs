//! Runs the standard workloads on Weir and its peers in turn, and then times Weir's other features.
//!
//! Usage: weir-bench PROGRAM [ROW or CONTENDER...]

mod administration;
mod disk;
mod features;
mod footprint;
mod interfaces;
mod network;
mod peers;
mod race;
mod scale;
mod shapes;
mod slow_link;
mod triggering;
mod weir;

use std::path::{Path, PathBuf};

use weir_harness::Site;
use weir_workloads::Result;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

struct Run {
    program: PathBuf,
    rounds: usize,
    /// Empty for all.
    rows: Vec<String>,
    contenders: Vec<String>,
}

impl Run {
    /// Beside the build, since a temporary folder may not be on a real disk.
    fn site(&self) -> Site {
        Site::new(&self.program, Path::new("target"))
    }

    fn wants(&self, row: &str) -> bool {
        self.rows.is_empty() || self.rows.iter().any(|name| name == row)
    }

    fn wants_contender(&self, contender: &str) -> bool {
        self.contenders.is_empty() || self.contenders.iter().any(|name| name == contender)
    }
}

fn main() -> Result {
    let mut arguments = std::env::args().skip(1);
    let program = PathBuf::from(arguments.next().expect("the first argument is the path of `weir`"));
    let (contenders, rows) = arguments.partition(|name| race::is_contender(name));
    let rounds = std::env::var("ROUNDS").map_or(Ok(3), |rounds| rounds.parse())?;
    let run = Run { program, rounds, rows, contenders };
    println!(
        "Each figure is the median of {rounds} rounds. S is the disk's rate of synced 2 KiB overwrites.\n"
    );
    let figures = race::run(&run)?;
    figures.print();
    figures.print_leads();
    println!("\n| | Work | Per second | Spread |\n|---|---|--:|---|");
    for feature in features::ALL.iter().filter(|feature| run.wants(feature.name)) {
        let rates: Vec<_> = (0..rounds).map(|_| (feature.run)(&run.site())).collect();
        println!("| {} | {} | {:.0} | {} |", feature.name, feature.title, median(&rates), spread(&rates, 0));
    }
    println!("\n| Case | Once | |\n|---|---|--:|");
    for (name, case) in footprint::ALL.iter().filter(|(name, _)| run.wants(name)) {
        case(&run.site())?.iter().for_each(|(what, figure)| println!("| {name} | {what} | {figure:.0} |"));
    }
    Ok(())
}

fn median(figures: &[f64]) -> f64 {
    let mut figures = figures.to_vec();
    figures.sort_by(f64::total_cmp);
    figures[figures.len() / 2]
}

fn spread(figures: &[f64], decimals: usize) -> String {
    let [least, most] = [f64::min, f64::max].map(|pick| figures.iter().copied().fold(f64::NAN, pick));
    format!("{least:.decimals$} to {most:.decimals$}")
}
