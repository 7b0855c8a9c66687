//! The standard workloads, on Weir and its peers in turn.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;
use std::{fs, io};

use strum::VariantArray;
use weir_harness::Site;
use weir_workloads::{BODY_BYTES, Broker, Numbered, Result, Workload};

use crate::peers::{ActiveMq, Beanstalkd, RabbitMq, Valkey};
use crate::weir::{Running, Way};
use crate::{Run, disk, network};

pub const RUN_TIME: Duration = Duration::from_secs(2);
const WARMING_TIME: Duration = Duration::from_secs(5);
const BACKLOG: u64 = 100_000;
/// W2 at half the best peer's rate.
const STEADY: &str = "steady";
const STEADY_SECONDS: f64 = 4.0;

pub trait Contender: Broker {
    /// The first of its processes, which leads their group.
    fn process_id(&self) -> u32;

    /// The rate through a client of its own, if it is not to be reached as a `Broker`.
    fn own_rate(&self, _workload: Workload) -> Option<Result<f64>> {
        None
    }

    /// Whether it compiles its code as it runs.
    fn needs_warming(&self) -> bool {
        false
    }

    /// W6, if it can send to a second server.
    fn move_backlog(&self, _messages: &Numbered) -> Result<Option<Duration>> {
        Ok(None)
    }
}

type Start = fn(&Site, &Path, bool) -> Result<Box<dyn Contender>>;

/// Weir's come first, and the first of all is the one that is held against the peers.
const CONTENDERS: [(&str, Start); 8] = [
    ("Weir", |site, _, _| Ok(Box::new(Running::start(site, "QM", Way::Tcp)))),
    ("Weir-TLS", |site, _, _| Ok(Box::new(Running::start(site, "QM", Way::Tls)))),
    ("Weir-local", |site, _, _| Ok(Box::new(Running::start(site, "QM", Way::Local)))),
    ("Weir-C", |site, _, _| Ok(Box::new(Running::start(site, "QM", Way::C)))),
    ("RabbitMQ", |_, folder, persistent| Ok(Box::new(RabbitMq::start(folder, persistent)?))),
    ("ActiveMQ", |_, folder, persistent| Ok(Box::new(ActiveMq::start(folder, persistent)?))),
    ("Valkey", |_, folder, persistent| Ok(Box::new(Valkey::start(folder, persistent)?))),
    ("beanstalkd", |_, folder, persistent| Ok(Box::new(Beanstalkd::start(folder, persistent)?))),
];
/// The limits of the disk and of the network stand among the contenders under these names.
const DISK: &str = "S";
const NETWORK: &str = "TCP";

/// Each round's figure, by row and contender.
#[derive(Default)]
pub struct Figures(BTreeMap<String, BTreeMap<&'static str, Vec<f64>>>);

pub fn is_contender(name: &str) -> bool {
    CONTENDERS.iter().any(|contender| contender.0 == name)
}

pub fn run(run: &Run) -> Result<Figures> {
    let mut figures = Figures::default();
    let contenders: Vec<_> = CONTENDERS.iter().filter(|(name, _)| run.wants_contender(name)).collect();
    for _ in 0..run.rounds {
        for persistent in [true, false] {
            contenders.iter().try_for_each(|contender| figures.race(run, contender, persistent))?;
        }
    }
    let top_rate = figures.best_peer("W2").map(|(_, rate)| rate).filter(|_| run.wants(STEADY));
    for rate in top_rate.into_iter().cycle().take(run.rounds) {
        contenders
            .iter()
            .filter(|(name, _)| !name.starts_with("Weir-"))
            .try_for_each(|contender| figures.hold_steady(run, contender, rate / 2.0))?;
    }
    Ok(figures)
}

/// Its files last as long as the site.
fn start(run: &Run, start: Start, persistent: bool) -> Result<(Box<dyn Contender>, Site)> {
    let site = run.site();
    let contender = start(&site, &site.file(""), persistent)?;
    if contender.needs_warming() {
        if persistent { Workload::W2 } else { Workload::W4 }.rate(&*contender, BODY_BYTES, WARMING_TIME)?;
    }
    Ok((contender, site))
}

impl Figures {
    fn race(&mut self, run: &Run, &(name, begin): &(&'static str, Start), persistent: bool) -> Result {
        let is_wanted =
            |workload: &&Workload| workload.is_persistent() == persistent && run.wants(&workload.to_string());
        let (workloads, moves_backlog) =
            (Workload::VARIANTS.iter().filter(is_wanted).collect::<Vec<_>>(), persistent && run.wants("W6"));
        if workloads.is_empty() && !moves_backlog {
            return Ok(());
        }
        let (contender, site) = start(run, begin, persistent)?;
        for workload in workloads {
            let disk = (name == CONTENDERS[0].0 && persistent).then(|| disk::sync_rate(&site.file("disk")));
            disk.into_iter().for_each(|rate| self.add(workload, DISK, rate));
            if name == CONTENDERS[0].0
                && let Some(rate) = network::limit(*workload)
            {
                self.add(workload, NETWORK, rate?);
            }
            let rate = contender
                .own_rate(*workload)
                .unwrap_or_else(|| workload.rate(&*contender, BODY_BYTES, RUN_TIME));
            self.add(workload, name, rate?);
        }
        let messages = Numbered::new(BACKLOG, BODY_BYTES);
        if moves_backlog
            && !name.starts_with("Weir-")
            && let Some(took) = contender.move_backlog(&messages)?
        {
            messages.check().map(|()| self.add("W6", name, BACKLOG as f64 / took.as_secs_f64()))?;
        }
        Ok(())
    }

    fn hold_steady(&mut self, run: &Run, &(name, begin): &(&'static str, Start), rate: f64) -> Result {
        let (contender, _site) = start(run, begin, true)?;
        Workload::W2.rate(&*contender, BODY_BYTES, RUN_TIME)?;
        let (messages, before) = (
            Numbered::new((rate * STEADY_SECONDS) as u64, BODY_BYTES),
            processor_time(contender.process_id())?,
        );
        let latencies = weir_workloads::latencies(&*contender, &messages, rate)?;
        let spent = processor_time(contender.process_id())? - before;
        self.add(
            "steady: 99th percentile, µs",
            name,
            latencies[latencies.len() * 99 / 100].as_micros() as f64,
        );
        self.add("steady: processor µs a message", name, spent.as_micros() as f64 / messages.count() as f64);
        Ok(())
    }

    fn add(&mut self, row: impl ToString, name: &'static str, figure: f64) {
        eprintln!("{:32} {name:12} {figure:>10.0}", row.to_string());
        self.0.entry(row.to_string()).or_default().entry(name).or_default().push(figure);
    }

    pub fn median(&self, row: &str, name: &str) -> Option<f64> {
        self.0.get(row)?.get(name).map(|rounds| crate::median(rounds))
    }

    pub fn best_peer(&self, row: &str) -> Option<(&'static str, f64)> {
        let peers = CONTENDERS.iter().filter(|(name, _)| !name.starts_with("Weir"));
        let figures = peers.filter_map(|&(name, _)| Some((name, self.median(row, name)?)));
        figures.max_by(
            |(_, one), (_, other)| {
                if row.starts_with(STEADY) { other.total_cmp(one) } else { one.total_cmp(other) }
            },
        )
    }

    /// How many times better Weir is than the best peer, in each round.
    pub fn leads(&self, row: &str) -> Vec<f64> {
        let Some((ours, (peer, _))) = self.0[row].get(CONTENDERS[0].0).zip(self.best_peer(row)) else {
            return Vec::new();
        };
        ours.iter()
            .zip(&self.0[row][peer])
            .map(|(ours, theirs)| if row.starts_with(STEADY) { theirs / ours } else { ours / theirs })
            .collect()
    }

    pub fn rows(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    /// As a Mermaid chart.
    pub fn print_leads(&self) {
        let is_raced = |row: &&str| !row.starts_with(STEADY) && !self.leads(row).is_empty();
        let rows: Vec<_> = self.rows().filter(is_raced).collect();
        let leads: Vec<_> =
            rows.iter().map(|row| format!("{:.2}", crate::median(&self.leads(row)))).collect();
        println!("\n```mermaid\nxychart-beta\n    x-axis [{}]", rows.join(", "));
        println!("    y-axis \"Times the best peer\" 0 --> 5\n    bar [{}]\n```", leads.join(", "));
    }

    /// As a Markdown table.
    pub fn print(&self) {
        let names: Vec<_> = CONTENDERS.iter().map(|(name, _)| *name).chain([DISK, NETWORK]).collect();
        println!(
            "| | {} | Lead | Its spread |\n|---|{}--:|---|",
            names.join(" | "),
            "--:|".repeat(names.len())
        );
        for row in self.rows() {
            let cells: Vec<_> = names
                .iter()
                .map(|name| self.median(row, name).map(|figure| format!("{figure:.0}")).unwrap_or_default())
                .collect();
            let leads = self.leads(row);
            let lead = if leads.is_empty() {
                " | ".into()
            } else {
                format!("{:.2} | {}", crate::median(&leads), crate::spread(&leads, 2))
            };
            println!("| {row} | {} | {lead} |", cells.join(" | "));
        }
    }
}

/// Of every process in a group.
pub fn processor_time(group: u32) -> io::Result<Duration> {
    let ticks_of = |entry: fs::DirEntry| {
        let status = fs::read_to_string(entry.path().join("stat")).ok()?;
        let fields: Vec<_> = status.rsplit(')').next()?.split_whitespace().collect();
        (fields[2] == group.to_string())
            .then(|| fields[11..13].iter().flat_map(|ticks| ticks.parse::<u64>()).sum::<u64>())
    };
    let ticks: u64 = fs::read_dir("/proc")?.flatten().filter_map(ticks_of).sum();
    Ok(Duration::from_secs(ticks) / rustix::param::clock_ticks_per_second() as u32)
}
