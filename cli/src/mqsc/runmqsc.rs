//! `runmqsc`. Tools cut its report by line and column, so the layout is IBM's.

use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use weir_client::{MqError, Reason};
use weir_mqsc::Statement;
use weir_objects::MessageId;

use super::{DID_NOT_RUN, Indirect, Outcome, Report, Runner, TableFile, Tally};
use crate::admin::Admin;
use crate::remote::IbmWay;

#[derive(Args)]
pub struct Runmqsc {
    /// Do not echo the input
    #[arg(short = 'e')]
    quiet: bool,
    /// Only check the syntax
    #[arg(short = 'v')]
    verify: bool,
    /// Read this file instead of standard input
    #[arg(short = 'f')]
    file: Option<PathBuf>,
    /// Send each command as a message, and wait this long for its reply
    #[arg(short = 'w', value_name = "SECONDS", conflicts_with = "verify", value_parser = clap::value_parser!(u64).range(1..=999_999))]
    wait: Option<u64>,
    /// The queue manager that sends them [default: the default one]
    #[arg(short = 'm', value_name = "QMGR", requires = "wait")]
    through: Option<String>,
    /// Ignored: it marks the other queue manager as one on z/OS
    #[arg(short = 'x', requires = "wait")]
    _is_for_zos: bool,
    /// Work on the client channel table that MQCHLLIB or MQCCDTURL names, with no queue manager
    #[arg(short = 'n', conflicts_with_all = ["verify", "wait", "client", "user", "qmgr"])]
    on_table: bool,
    #[command(flatten)]
    way: IbmWay,
    #[arg(default_value = "")]
    qmgr: String,
}

impl Runmqsc {
    /// Returns the exit code.
    pub fn run(self) -> anyhow::Result<u8> {
        let (connector, mut out) = (&self.way.connector()?, io::stdout());
        let admin = (!self.verify && !self.on_table && self.wait.is_none())
            .then(|| Admin::connect(connector, &self.qmgr))
            .transpose();
        let name = if let Ok(Some(admin)) = &admin { admin.qmgr().to_string() } else { self.qmgr.clone() };
        // Scripts drop this line by its first word, or by the word Copyright.
        writeln!(
            out,
            "5724-H72 report format, by Weir {}. Copyright the Weir authors.",
            env!("CARGO_PKG_VERSION")
        )?;
        if self.on_table {
            writeln!(out, "Starting local MQSC for the client channel table.\n\n")?;
        } else {
            writeln!(out, "Starting MQSC for queue manager {name}.\n\n")?;
        }
        let mut runner = Runner::new(None, Listing { echoes: !self.quiet, number: 0 });
        let ran = super::open(self.file.as_deref()).and_then(|input| {
            runner.admin = admin?;
            runner.table = self.on_table.then(|| TableFile::find(connector)).transpose()?;
            if let Some(seconds) = self.wait {
                let connection = connector.to(self.through.as_deref().unwrap_or_default()).connect()?;
                runner.indirect = Some(Indirect::open(
                    &connection,
                    self.qmgr.parse()?,
                    super::REPLY_MODEL,
                    Duration::from_secs(seconds),
                )?);
            }
            runner.run_script(input)
        });
        if let Err(error) = &ran {
            let heading = match error.downcast_ref::<MqError>().map(|error| error.reason) {
                Some(Reason::Q_MGR_NAME_ERROR) => "AMQ8118E: Weir queue manager does not exist.",
                Some(Reason::Q_MGR_NOT_AVAILABLE) => "AMQ8146E: Weir queue manager not available.",
                Some(Reason::Q_MGR_QUIESCING) => "AMQ8156E: Weir queue manager quiescing.",
                Some(Reason::NOT_AUTHORIZED) => "AMQ8135E: Not authorized.",
                Some(Reason::NO_MSG_AVAILABLE) => {
                    "AMQ8416E: MQSC timed out waiting for a response from the command server."
                }
                Some(Reason::HOST_NOT_AVAILABLE) => "AMQ9202E: Remote host not available, retry later.",
                Some(Reason::CONNECTION_BROKEN) => "AMQ8145E: Connection broken.",
                _ => "AMQ8101S: Weir error has occurred.",
            };
            writeln!(out, "{heading}\n")?;
            crate::complain("runmqsc", error);
        }
        summarize(&mut out, &runner.tally, self.verify)?;
        Ok(if ran.is_ok() { runner.tally.exit_code() } else { DID_NOT_RUN })
    }
}

struct Listing {
    echoes: bool,
    number: usize,
}

impl Report for Listing {
    fn statement(&mut self, out: &mut dyn Write, statement: &Statement, outcome: Outcome) -> io::Result<()> {
        self.number += usize::from(!matches!(outcome, Outcome::Nothing));
        for line in statement.lines.iter().filter(|_| self.echoes) {
            let number = if line.starts_command { self.number.to_string() } else { String::new() };
            writeln!(out, "{number:>6} : {}", line.text)?;
        }
        match outcome {
            Outcome::Nothing | Outcome::End | Outcome::Verified => Ok(()),
            Outcome::Invalid(error) => {
                writeln!(out, "{}\n{}\n\nAMQ8427I: {error}", MessageId::SyntaxError, error.segment)
            }
            Outcome::Relayed(relayed) => out.write_all(relayed.text.as_bytes()),
            Outcome::Replied(reply) => {
                reply.notices.iter().try_for_each(|notice| writeln!(out, "{notice}"))?;
                reply
                    .records
                    .iter()
                    .try_for_each(|record| out.write_all(weir_mqsc::display_record(record).as_bytes()))
            }
        }
    }
}

fn summarize(out: &mut impl Write, tally: &Tally, only_verified: bool) -> io::Result<()> {
    let mut line = |count: usize, none: &str, one: &str, many: &str| match count {
        0 => writeln!(out, "{none}"),
        1 => writeln!(out, "One {one}"),
        _ => writeln!(out, "{count} {many}"),
    };
    line(tally.read, "No MQSC commands read.", "MQSC command read.", "MQSC commands read.")?;
    line(
        tally.invalid,
        "No commands have a syntax error.",
        "command has a syntax error.",
        "commands have a syntax error.",
    )?;
    if only_verified {
        return Ok(());
    }
    let (one, many) =
        ("valid MQSC command could not be processed.", "valid MQSC commands could not be processed.");
    line(tally.failed, "All valid MQSC commands were processed.", one, many)
}
