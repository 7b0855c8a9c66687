//! `weir bench`.

use std::io::{self, Write};
use std::time::Duration;

use clap::Args;
use strum::VariantArray;
use weir_client::{AttributeValue, CloseOptions, Connector, Name, OpenOptions, Target};
use weir_workloads::{BODY_BYTES, Numbered, Weir, Workload};

use crate::messages::seconds;

#[derive(Args)]
#[command(after_help = "It makes two queues named WEIR.BENCH.*, and deletes them unless it is interrupted.

Example:\n  weir bench QM1 W2 W3 --bytes 512")]
pub struct Bench {
    qmgr: String,
    /// Any of W1, W2, W3, W4, W5p and W5n [default: all]
    #[arg(value_parser = workload)]
    workloads: Vec<Workload>,
    /// The size of each body
    #[arg(long, default_value_t = BODY_BYTES as u32, value_parser = clap::value_parser!(u32).range(8..=100 << 20))]
    bytes: u32,
    /// About how long to run each
    #[arg(long, value_parser = seconds, default_value = "2")]
    seconds: Duration,
    /// What to make the queues from: a permanent, shared model with room for a whole run
    #[arg(long, default_value = "SYSTEM.DURABLE.MODEL.QUEUE")]
    model: Name,
}

fn workload(text: &str) -> Result<Workload, &'static str> {
    text.parse().map_err(|_| "the workloads are W1, W2, W3, W4, W5p and W5n")
}

impl Bench {
    pub fn run(self, connector: &Connector) -> anyhow::Result<()> {
        anyhow::ensure!(self.seconds <= Duration::from_secs(600), "--seconds is at most 600");
        let connector = connector.to(&self.qmgr);
        let (connection, mut queues) = (connector.connect()?, Vec::new());
        let mut measure = || {
            for _ in 0..2 {
                let target = Target::Queue {
                    name: self.model,
                    qmgr: Name::BLANK,
                    dynamic_name: Some("WEIR.BENCH.*".into()),
                    alternate_user: None,
                    selector: String::new(),
                };
                let queue = connection.open_target(target, OpenOptions::INQUIRE)?;
                // Any other queue may hold someone's messages, and a temporary one keeps nothing on disk.
                let is_new = queue.name() != self.model;
                let is_permanent = is_new
                    && queue.inquire(&[DEFINITION_TYPE])? == [AttributeValue::Integer(PERMANENT_DYNAMIC)];
                anyhow::ensure!(is_permanent, "{} is not a model queue with DEFTYPE(PERMDYN)", self.model);
                queues.push(queue);
            }
            self.measure(&Weir {
                connector: connector.clone(),
                queues: [0, 1].map(|index| queues[index].name().to_string()),
            })
        };
        let measured = measure();
        let deleted =
            queues.iter_mut().try_for_each(|queue| queue.close(CloseOptions::DELETE_PURGE).map(drop));
        measured.and(deleted.map_err(Into::into))
    }

    fn measure(&self, broker: &Weir) -> anyhow::Result<()> {
        // A message that is refused is found here, before a consumer is left waiting for it.
        Workload::W1.run(broker, &Numbered::new(1, self.bytes as usize))?;
        for workload in if self.workloads.is_empty() { Workload::VARIANTS } else { &self.workloads } {
            let rate = workload.rate(broker, self.bytes as usize, self.seconds)?;
            writeln!(io::stdout(), "{:3} {rate:>9.0} a second  {}", workload.to_string(), workload.title())?;
        }
        Ok(())
    }
}

/// MQIA_DEFINITION_TYPE, and its MQQDT_PERMANENT_DYNAMIC.
const DEFINITION_TYPE: i32 = 7;
const PERMANENT_DYNAMIC: i32 = 2;
