//! `runmqtrm` and `weir trigger-monitor`.

use anstream::{eprintln, println};
use pollster::block_on;
use weir_client::{Connector, Name, Reason};
use weir_trigger_monitor::Monitor;

pub const DEFAULT_QUEUE: &str = "SYSTEM.DEFAULT.INITIATION.QUEUE";
const INTERRUPTED: u8 = 10;
const NEVER_RAN: u8 = 20;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  weir trigger-monitor QM1 APP.INITQ")]
pub struct Arguments {
    pub qmgr: String,
    #[arg(default_value = DEFAULT_QUEUE)]
    pub initiation_queue: Name,
}

/// Runs until the queue manager ends, and returns the exit code.
pub fn run(connector: &Connector, qmgr: &str, initiation_queue: Name) -> u8 {
    let opened =
        connector.to(qmgr).session().and_then(|session| block_on(Monitor::open(session, initiation_queue)));
    let mut monitor = match opened {
        Ok(monitor) => monitor,
        Err(error) => {
            eprintln!("The trigger monitor cannot start: {error}.");
            return NEVER_RAN;
        }
    };
    println!("Weir trigger monitor started.\n");
    let error = loop {
        if let Err(error) = block_on(monitor.serve_one(&mut std::io::stdout())) {
            break error;
        }
    };
    println!("Weir trigger monitor ended: {error}.");
    if matches!(error.reason, Reason::Q_MGR_QUIESCING | Reason::Q_MGR_STOPPING) { 0 } else { INTERRUPTED }
}
