//! Running MQSC, for `weir mqsc` and `runmqsc`.

mod apply;
mod check;
mod indirect;
mod plain;
mod runmqsc;
mod table_file;
mod terminal;

use std::fs::File;
use std::io::{self, IsTerminal, Read};
use std::path::{Path, PathBuf};

use anyhow::Context;
use clap::Args;
use weir_client::Connector;
use weir_mqsc::{Script, Statement, SyntaxError};
use weir_objects::{Command, Reply};

pub use apply::Apply;
use indirect::Relayed;
pub use indirect::{Indirect, REPLY_MODEL};
use plain::Style;
pub use plain::json_value;
pub use runmqsc::Runmqsc;
use table_file::TableFile;

use crate::admin::Admin;

const SOME_FAILED: u8 = 10;
const DID_NOT_RUN: u8 = 20;
/// Commands that are at hand go to the queue manager together, and share a sync.
const COMMANDS_PER_SYNC_MAX: usize = 500;

#[derive(Args)]
#[command(after_help = "Exit codes: 0 all commands succeeded, 10 some failed, 20 none could run.\n\n\
                        Examples:\n  weir mqsc QM1 'DISPLAY QLOCAL(*) CURDEPTH'\n  weir mqsc QM1 -f queues.mqsc")]
pub struct Arguments {
    /// [default: the default queue manager]
    #[arg(default_value = "", hide_default_value = true)]
    qmgr: String,
    /// Commands to run [default: those on standard input]
    commands: Vec<String>,
    /// Run this script
    #[arg(long, short, conflicts_with = "commands")]
    file: Option<PathBuf>,
    /// Print one JSON object for each command
    #[arg(long)]
    json: bool,
    /// Report a script's errors and what it would make less safe, with no queue manager
    #[arg(long, value_name = "FILE", exclusive = true)]
    check: Option<PathBuf>,
}

impl Arguments {
    /// Returns the exit code.
    pub fn run(self, connector: &Connector) -> u8 {
        self.try_run(connector).unwrap_or_else(|error| {
            crate::complain("weir", &error);
            DID_NOT_RUN
        })
    }

    fn try_run(self, connector: &Connector) -> anyhow::Result<u8> {
        if let Some(path) = &self.check {
            return check::run(path);
        }
        let style = match (self.json, io::stdout().is_terminal()) {
            (true, _) => Style::Json,
            (_, true) => Style::Tables,
            _ => Style::Blocks,
        };
        let mut runner = Runner::new(Some(Admin::connect(connector, &self.qmgr)?), style);
        if !self.commands.is_empty() {
            runner.run_script(self.commands.join("\n").as_bytes())?;
        } else if self.file.is_none() && io::stdin().is_terminal() {
            terminal::run(&mut runner, connector, &self.qmgr)?;
        } else {
            runner.run_script(open(self.file.as_deref())?)?;
        }
        Ok(runner.tally.exit_code())
    }
}

/// The file, or else standard input.
fn open(file: Option<&Path>) -> anyhow::Result<Box<dyn Read>> {
    Ok(match file {
        Some(path) => Box::new(File::open(path).with_context(|| format!("cannot read {}", path.display()))?),
        None => Box::new(io::stdin()),
    })
}

/// What became of a statement.
enum Outcome<'a> {
    /// A comment or a blank line.
    Nothing,
    End,
    Invalid(&'a SyntaxError),
    /// Valid, and not run.
    Verified,
    Replied(&'a Reply),
    Relayed(&'a Relayed),
}

trait Report {
    fn statement(
        &mut self,
        out: &mut dyn io::Write,
        statement: &Statement,
        outcome: Outcome,
    ) -> io::Result<()>;
}

#[derive(Default)]
struct Tally {
    read: usize,
    invalid: usize,
    failed: usize,
}

impl Tally {
    fn exit_code(&self) -> u8 {
        if self.invalid + self.failed == 0 { 0 } else { SOME_FAILED }
    }
}

struct Runner<R> {
    /// `None` only to check the syntax.
    admin: Option<Admin>,
    /// Either takes the place of `admin`.
    indirect: Option<Indirect>,
    table: Option<TableFile>,
    report: R,
    tally: Tally,
}

impl<R: Report> Runner<R> {
    fn new(admin: Option<Admin>, report: R) -> Self {
        Self { admin, indirect: None, table: None, report, tally: Tally::default() }
    }

    fn run_script(&mut self, input: impl Read) -> anyhow::Result<()> {
        let mut script = Script::new(input);
        while let Some(first) = script.next() {
            let mut statements = vec![first.context("cannot read the script")?];
            while statements.len() < COMMANDS_PER_SYNC_MAX
                && !statements.last().is_some_and(Statement::is_end)
                && let Some(statement) = script.next_at_hand()?
            {
                statements.push(statement);
            }
            self.run_statements(&statements)?;
            if statements.last().is_some_and(Statement::is_end) {
                break;
            }
        }
        Ok(())
    }

    fn run_statements(&mut self, statements: &[Statement]) -> anyhow::Result<()> {
        let parse =
            |statement: &Statement| (!statement.is_empty() && !statement.is_end()).then(|| statement.parse());
        let parsed: Vec<Option<Result<Command, SyntaxError>>> = statements.iter().map(parse).collect();
        let replies = self
            .admin
            .as_mut()
            .map(|admin| admin.send(parsed.iter().flatten().flatten().cloned().map(weir_admin::Order::Run)))
            .transpose();
        let replies = replies.with_context(|| {
            format!("no reply came for the commands from line {}", first_line(statements))
        })?;
        let edited =
            self.table.as_ref().map(|table| table.run(parsed.iter().flatten().flatten())).transpose()?;
        let mut replies = replies.iter().chain(&edited).flatten();
        let mut out = io::BufWriter::new(io::stdout().lock());
        for (statement, parsed) in statements.iter().zip(&parsed) {
            let relaying = self.indirect.as_ref().filter(|_| matches!(parsed, Some(Ok(_))));
            let relayed = relaying.map(|indirect| indirect.run(statement.text())).transpose()?;
            let outcome = match parsed {
                None if statement.is_end() => Outcome::End,
                None => Outcome::Nothing,
                Some(Err(error)) => Outcome::Invalid(error),
                Some(Ok(_)) => replies
                    .next()
                    .map(Outcome::Replied)
                    .or(relayed.as_ref().map(Outcome::Relayed))
                    .unwrap_or(Outcome::Verified),
            };
            self.tally.read += usize::from(parsed.is_some());
            self.tally.invalid += usize::from(matches!(outcome, Outcome::Invalid(_)));
            self.tally.failed += usize::from(
                matches!(outcome, Outcome::Replied(reply) if reply.failure().is_some())
                    || relayed.as_ref().is_some_and(|relayed| relayed.has_failed),
            );
            self.report.statement(&mut out, statement, outcome)?;
        }
        Ok(io::Write::flush(&mut out)?)
    }
}

fn first_line(statements: &[Statement]) -> usize {
    statements.iter().map(Statement::line).find(|&line| line > 0).unwrap_or(1)
}
