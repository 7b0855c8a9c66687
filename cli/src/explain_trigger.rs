//! `weir explain trigger`.

use std::io::{self, Write};

use anyhow::bail;
use clap::Args;
use weir_admin::Order;
use weir_client::{Connector, Name};
use weir_objects::MessageId;

use crate::admin::Admin;

const SOME_UNMET: u8 = 10;

#[derive(Args)]
#[command(
    allow_missing_positional = true,
    after_help = "Exit codes: 0 every condition holds, 10 one does not.\n\nExample:\n  weir explain trigger QM1 ORDERS"
)]
pub struct Trigger {
    /// [default: the default queue manager]
    qmgr: Option<String>,
    queue: Name,
}

impl Trigger {
    /// Returns the exit code.
    pub fn run(self, connector: &Connector) -> anyhow::Result<u8> {
        let mut admin = Admin::connect(connector, &self.qmgr.unwrap_or_default())?;
        let reply = admin.send([Order::ExplainTrigger(self.queue)])?.remove(0);
        let (programs, checks): (Vec<_>, Vec<_>) =
            reply.notices.iter().partition(|notice| notice.id == MessageId::ProgramOutcome);
        let mut out = io::stdout();
        for notice in checks {
            match notice.id {
                MessageId::CheckPassed => writeln!(out, "ok  {}", notice.detail)?,
                MessageId::ConditionUnmet => writeln!(out, "NO  {}", notice.detail)?,
                _ => bail!("{notice}"),
            }
        }
        let heading = if programs.is_empty() {
            "No program has been run since the queue manager started."
        } else {
            "The last programs:"
        };
        writeln!(out, "\n{heading}")?;
        programs.iter().try_for_each(|notice| writeln!(out, "    {}", notice.detail))?;
        Ok(if reply.failure().is_some() { SOME_UNMET } else { 0 })
    }
}
