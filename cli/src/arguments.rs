//! The subcommands of `weir`.

use std::io::{self, Write};
use std::time::Duration;

use clap::Parser;
use weir_client::{Home, Name};
use weir_server::{Folder, Stop};

use crate::remote::Reaching;
use crate::{
    backup, bench, dlq, events, explain, ibm, lifecycle, messages, mqsc, security, topics, trigger_monitor,
};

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
        #[command(flatten)]
        dev: security::Dev,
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
    /// Copy a queue manager, running or not, with its keys and users
    Backup(backup::Backup),
    /// Bring a queue manager back from a backup
    Restore(backup::Restore),
    /// Read all of a queue manager's files, and name any damage
    Check(backup::Check),
    /// Give a damaged queue manager a new store with what can be read, and list what cannot
    Salvage(backup::Salvage),
    /// Run MQSC commands
    Mqsc(Reaching<mqsc::Arguments>),
    /// Make a queue manager match a script, all or nothing
    Apply(Reaching<mqsc::Apply>),
    /// Print event and statistics messages
    Events(Reaching<events::Events>),
    /// Put messages: the arguments, or else each line of standard input
    Put(Reaching<messages::Put>),
    /// Get messages and print them, one to a line
    Get(Reaching<messages::Get>),
    /// Print messages and leave them on their queue
    Browse(Reaching<messages::Read>),
    /// Publish on a topic: the arguments, or else each line of standard input
    Publish(Reaching<topics::Publish>),
    /// Subscribe to a topic, and print each publication as it comes
    Subscribe(Reaching<topics::Subscriber>),
    /// Start the programs that trigger messages call for
    TriggerMonitor(Reaching<trigger_monitor::Arguments>),
    /// List, show, retry, move or discard dead letters
    #[command(subcommand)]
    Dlq(dlq::Dlq),
    /// Measure a queue manager with the standard workloads
    Bench(Reaching<bench::Bench>),
    /// Print the variables that MQ programs and their builds need: eval "$(weir env)"
    Env,
    /// Manage a queue manager's users
    #[command(subcommand)]
    User(security::User),
    /// Print a token that lets another queue manager, or a client machine, be trusted
    Invite(security::Invite),
    /// Use a token from `weir invite`, so that both ends trust each other
    Join(security::Join),
    /// Show or end trust
    #[command(subcommand)]
    Trust(security::Trust),
    /// Show, import or renew certificates
    #[command(subcommand)]
    Cert(security::Cert),
    /// Say why something is allowed or refused
    #[command(subcommand)]
    Explain(explain::Explain),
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
        let mut out = io::stdout();
        match self {
            Self::Create { name, default, dev } => dev.create(&home, name, default)?,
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
            Self::Backup(backup) => backup.run(&home)?,
            Self::Restore(restore) => restore.run(&home)?,
            Self::Check(check) => return check.run(&home),
            Self::Salvage(salvage) => return salvage.run(&home),
            Self::Mqsc(mqsc) => return mqsc.run(|mqsc, connector| Ok(mqsc.run(connector))),
            Self::Apply(apply) => return apply.run(mqsc::Apply::run),
            Self::Events(events) => events.run(|events, connector| events.run(connector))?,
            Self::Put(put) => put.run(messages::Put::run)?,
            Self::Get(read) => read.run(messages::Get::run)?,
            Self::Browse(read) => read.run(|read, connector| read.browse(connector))?,
            Self::Publish(publish) => publish.run(topics::Publish::run)?,
            Self::Subscribe(subscriber) => subscriber.run(topics::Subscriber::run)?,
            Self::TriggerMonitor(monitor) => return monitor.run(trigger_monitor::Arguments::run),
            Self::Dlq(dlq) => return dlq.run(),
            Self::Env => crate::env::print()?,
            Self::Bench(bench) => bench.run(bench::Bench::run)?,
            Self::User(user) => user.run(&home)?,
            Self::Invite(invite) => invite.run(&home)?,
            Self::Join(join) => join.run(&home)?,
            Self::Trust(trust) => trust.run(&home)?,
            Self::Cert(cert) => cert.run(&home)?,
            Self::Explain(explain) => return explain.run(),
            Self::IbmNames => ibm::names().try_for_each(|name| writeln!(out, "{name}"))?,
        }
        Ok(0)
    }
}
