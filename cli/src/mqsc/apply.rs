//! `weir apply`.

use std::io::{self, Write};
use std::path::PathBuf;

use clap::Args;
use weir_admin::Order;
use weir_client::Connector;
use weir_mqsc::Script;
use weir_objects::MessageId;

use super::SOME_FAILED;
use crate::admin::Admin;

#[derive(Args)]
#[command(
    override_usage = "weir apply [OPTIONS] [QMGR] <FILE>",
    after_help = "Example:\n  weir apply QM1 queues.mqsc --dry-run"
)]
#[command(allow_missing_positional = true)]
pub struct Apply {
    /// [default: the default queue manager]
    qmgr: Option<String>,
    file: PathBuf,
    /// Print the difference, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Also delete what the script does not define. A queue that holds messages is never deleted
    #[arg(long)]
    prune: bool,
}

impl Apply {
    /// Returns the exit code.
    pub fn run(self, connector: &Connector) -> anyhow::Result<u8> {
        let (mut commands, mut is_valid, mut out) = (Vec::new(), true, io::stdout().lock());
        for statement in Script::new(super::open(Some(&self.file))?).commands() {
            let statement = statement?;
            match statement.parse() {
                Ok(command) => commands.push((statement.line(), command)),
                Err(error) => {
                    writeln!(out, "{}: {error}", MessageId::SyntaxError.code())?;
                    is_valid = false;
                }
            }
        }
        let order = Order::Apply(weir_admin::Apply { commands, prune: self.prune, dry_run: self.dry_run });
        let reply = if is_valid {
            Admin::connect(connector, &self.qmgr.unwrap_or_default())?.send([order])?.remove(0)
        } else {
            Default::default()
        };
        let mut changes = 0;
        for notice in &reply.notices {
            if matches!(notice.id, MessageId::ToCreate | MessageId::ToChange | MessageId::ToDelete) {
                changes += 1;
                writeln!(out, "{} {}", notice.id.text(), notice.detail)?;
            } else {
                writeln!(out, "{notice}")?;
            }
        }
        match changes {
            0 => writeln!(out, "Nothing was changed.")?,
            _ if self.dry_run => writeln!(out, "Changes that would be made: {changes}.")?,
            _ => writeln!(out, "Changes made: {changes}.")?,
        }
        Ok(if is_valid && reply.failure().is_none() { 0 } else { SOME_FAILED })
    }
}
