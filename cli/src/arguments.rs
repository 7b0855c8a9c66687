//! The subcommands of `weir`.

use std::io::{self, Write};
use std::time::Duration;

use clap::Parser;
use weir_client::{Connector, Home, Name};
use weir_server::{Folder, Stop};

use crate::{events, ibm, lifecycle, messages, mqsc, trigger_monitor};

/// An MQSeries-style queue manager. Queue managers live in $WEIR_HOME.
#[derive(Parser)]
#[command(
    name = "weir",
    version,
    after_help = "Example:\n  weir create QM1 && weir start QM1 && weir mqsc QM1 'DEFINE QLOCAL(ORDERS)'"
)]
pub enum Weir {
    /// Create a queue manager, with its certificate and the SYSTEM objects
    Create {
        #[arg(value_parser = qmgr_name)]
        name: Name,
        /// Make it the one that a blank name stands for
        #[arg(long)]
        default: bool,
    },
    /// Start a queue manager in the background
    Start {
        #[arg(value_parser = qmgr_name)]
        name: Name,
    },
    /// Run a queue manager in the foreground, until SIGTERM or Ctrl-C
    Run {
        #[arg(value_parser = qmgr_name)]
        name: Name,
        /// Leave the terminal once ready: how `start` runs it
        #[arg(long, hide = true)]
        detach: bool,
    },
    /// Stop a queue manager, backing out uncommitted work, and wait for it to end
    Stop {
        #[arg(value_parser = qmgr_name)]
        name: Name,
        /// First wait for its applications to disconnect
        #[arg(long)]
        quiesce: bool,
    },
    /// Delete a stopped queue manager and all its messages
    Delete {
        #[arg(value_parser = qmgr_name)]
        name: Name,
    },
    /// List the queue managers and their states
    List {
        /// Only this one
        #[arg(value_parser = qmgr_name)]
        name: Option<Name>,
    },
    /// Run MQSC commands
    Mqsc(mqsc::Arguments),
    /// Make a queue manager match a script, all or nothing
    Apply(mqsc::Apply),
    /// Print event and statistics messages
    Events(events::Events),
    /// Put messages: the arguments, or else each line of standard input
    Put(messages::Put),
    /// Get messages and print them, one to a line
    Get(messages::Read),
    /// Print messages and leave them on their queue
    Browse(messages::Read),
    /// Start the programs that trigger messages call for
    TriggerMonitor {
        qmgr: String,
        #[arg(default_value = trigger_monitor::DEFAULT_QUEUE)]
        initiation_queue: Name,
    },
    /// Print the variables that MQ programs and their builds need: eval "$(weir env)"
    Env,
    /// List the IBM MQ command names that this program answers to
    #[command(hide = true)]
    IbmNames,
}

pub fn qmgr_name(text: &str) -> anyhow::Result<Name> {
    let name: Name = text.parse()?;
    anyhow::ensure!(!name.is_blank(), "a queue manager's name cannot be blank");
    Ok(name)
}

impl Weir {
    /// Returns the exit code.
    pub fn run(self) -> anyhow::Result<u8> {
        let home = Home::from_env()?;
        let (connector, mut out) = (Connector::default(), io::stdout());
        match self {
            Self::Create { name, default } => {
                lifecycle::create(&home, name, &[], default)?;
                writeln!(out, "Created queue manager {name} in {}.", home.path().display())?;
            }
            Self::Start { name } => {
                lifecycle::start(&Folder::find(&home, name)?)?;
                writeln!(out, "Started queue manager {name}.")?;
            }
            Self::Run { name, detach } => return lifecycle::run(Folder::find(&home, name)?, detach),
            Self::Stop { name, quiesce } => {
                let how = if quiesce { Stop::Quiesce } else { Stop::Immediate };
                lifecycle::stop(&Folder::find(&home, name)?, how, Duration::MAX)?;
                writeln!(out, "Stopped queue manager {name}.")?;
            }
            Self::Delete { name } => {
                Folder::find(&home, name)?.delete()?;
                writeln!(out, "Deleted queue manager {name}.")?;
            }
            Self::List { name } => {
                let folders = lifecycle::folders(&home, name)?;
                let width = folders.iter().map(|folder| folder.name.as_str().len()).max().unwrap_or(0);
                for folder in folders {
                    let process = folder.process_id()?.map(|id| format!("  pid {id}")).unwrap_or_default();
                    writeln!(out, "{:width$}  {}{process}", folder.name, folder.state()?)?;
                }
            }
            Self::Mqsc(arguments) => return Ok(arguments.run(&connector)),
            Self::Apply(apply) => return apply.run(&connector),
            Self::Events(events) => events.run(&connector)?,
            Self::Put(put) => put.run(&connector)?,
            Self::Get(read) => read.get(&connector)?,
            Self::Browse(read) => read.browse(&connector)?,
            Self::TriggerMonitor { qmgr, initiation_queue } => {
                return Ok(trigger_monitor::run(&connector, &qmgr, initiation_queue));
            }
            Self::Env => crate::env::print()?,
            Self::IbmNames => ibm::names().try_for_each(|name| writeln!(out, "{name}"))?,
        }
        Ok(0)
    }
}
