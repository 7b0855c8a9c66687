//! `dmpmqmsg`: copies or moves messages between queues and files in IBM's format.
//!
//! A message leaves its queue only once it is in a synced file, or in the unit of work that puts it
//! to the target. A failure backs out the current batch, and its reason code is the exit code.

mod attributes;
mod file_name;
mod output;
mod reader;
mod selection;
mod source;
mod summary;
mod target;
mod transfer;
mod writer;

use std::time::Duration;

use anstream::eprintln;
use anyhow::{Context, ensure};
use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches};
use weir_client::convert::{self, Form};
use weir_client::{Connection, Connector, MqError, Name, Reason};

use file_name::FileName;
use output::{Existing, Output};
use selection::Selection;
use source::{Files, Queue, Source};
use summary::Summary;
use target::{ContextOption, Target};
use transfer::Transfer;
use writer::Layout;

/// MQRC_FILE_SYSTEM_ERROR, for every failure that has no reason of its own.
const FILE_SYSTEM_ERROR: Reason = Reason(2208);

#[derive(Args)]
#[command(
    disable_help_flag = true,
    arg = Arg::new("help").short('?').long("help").action(ArgAction::Help).help("Print help"),
    after_help = "Examples:\n  dmpmqmsg -m QM1 -i ORDERS -f orders.txt\n  dmpmqmsg -m QM2 -o ORDERS -f orders.txt"
)]
pub struct Dmpmqmsg {
    #[arg(short = 'm', default_value = "", hide_default_value = true)]
    qmgr: String,
    /// Copy from this queue
    #[arg(short = 'i', value_name = "QUEUE", conflicts_with = "remove_from")]
    copy_from: Option<Name>,
    /// Move from this queue
    #[arg(short = 'I', value_name = "QUEUE")]
    remove_from: Option<Name>,
    /// Put to this queue
    #[arg(short = 'o', value_name = "QUEUE")]
    put_to: Option<Name>,
    #[command(flatten)]
    files: FileFlags,
    /// With a, append to the target file; b changes nothing
    #[arg(short = 'a', value_name = "MODE", value_parser = ["a", "b", "ab", "ba"])]
    file_mode: Option<String>,
    /// The context of the messages that are put
    #[arg(short = 'C', value_enum, default_value = "A")]
    context: ContextOption,
    /// How to lay out the target file: any of a A c C H i M N p s t T w<bytes>
    #[arg(short = 'd', value_name = "LETTERS")]
    display: Vec<String>,
    #[command(flatten)]
    selection: Selection,
    /// Take off dead-letter and transmission headers
    #[arg(short = 'h')]
    strip_headers: bool,
    /// Purge the source queue as it is copied; needs -I
    #[arg(short = 'p')]
    purge: bool,
    /// Messages in each unit of work; with -1 or no number, all
    #[arg(short = 't', value_name = "COUNT", default_value = "200", default_missing_value = "-1")]
    #[arg(num_args = 0..=1, allow_negative_numbers = true, value_parser = clap::value_parser!(i32).range(-1..))]
    batch: i32,
    /// End only when no message has come for this long
    #[arg(short = 'w', value_name = "SECONDS", default_value_t = 0)]
    wait: u32,
    /// Print no counts
    #[arg(short = 'q')]
    quiet: bool,
    #[command(flatten)]
    way: crate::remote::IbmWay,
    /// Convert each message to this code page, and encoding
    #[arg(short = 'P', value_name = "CCSID[:X'ENCODING']", value_parser = form)]
    convert_to: Option<Form>,
}

fn form(text: &str) -> anyhow::Result<Form> {
    let (ccsid, encoding) = text.split_once(':').unwrap_or((text, "222"));
    let form = Form {
        ccsid: ccsid.parse()?,
        encoding: i32::from_str_radix(encoding.trim_start_matches(['X', 'x']).trim_matches('\''), 16)?,
    };
    Ok(convert::encode("?", form).map(|_| form)?)
}

impl Dmpmqmsg {
    /// Returns the exit code.
    pub fn run(self) -> anyhow::Result<u8> {
        let Err(error) = self.transfer(&self.way.connector()?) else { return Ok(0) };
        eprintln!("dmpmqmsg: {error:#}");
        let reason = error.downcast_ref::<MqError>().map_or(FILE_SYSTEM_ERROR, |error| error.reason);
        // A multiple of 256 must not pass for success.
        Ok((reason.0 as u8).max(1))
    }

    fn transfer(&self, connector: &Connector) -> anyhow::Result<()> {
        let Plan { layout, from_file, to_file } =
            self.plan().map_err(|error| Reason::OPTIONS_ERROR.because(format!("{error:#}")))?;
        let needs_qmgr = self.source_queue().or(self.put_to).is_some();
        let connection = needs_qmgr.then(|| connector.to(&self.qmgr).connect()).transpose()?;
        let source = match (connection.as_ref().zip(self.source_queue()), from_file) {
            (Some((connection, name)), _) => {
                Source::Queue(Queue::open(connection, name, self.remove_from.is_some(), &self.selection)?)
            }
            (None, name) => {
                let name = name.expect("the plan has a source");
                Source::Files(Files::open(name, self.selection.last_index())?)
            }
        };
        let target = match (connection.as_ref().zip(self.put_to), to_file) {
            (Some((connection, name)), _) => Target::queue(connection, name, self.context, &source)?,
            _ if layout.has('s') => Target::Summary(Box::new(Summary::new(&layout))),
            (None, Some(name)) => {
                let origin = connection.as_ref().map(Connection::qmgr).zip(self.source_queue());
                Target::File(Box::new(Output::open(name, layout, self.existing(), origin, &source)?))
            }
            (None, None) => Target::Nowhere,
        };
        let mut transfer = Transfer::new(connection.as_ref(), source, target);
        let result = transfer.run(self);
        transfer.report(self.quiet);
        drop(transfer);
        // Disconnecting commits, so it must not follow a failure.
        result?;
        Ok(connection.map_or(Ok(()), Connection::disconnect)?)
    }

    fn plan(&self) -> anyhow::Result<Plan> {
        let layout = Layout::parse(&self.display.concat())?;
        let mut names = self.files.names.iter().map(|name| FileName::parse(name));
        let from_file = match self.source_queue() {
            Some(_) => None,
            None => Some(names.next().context("name a source: a queue with -i or -I, or a file with -f")??),
        };
        let to_file = names.next().transpose()?;
        let targets = [self.put_to.is_some(), to_file.is_some()].into_iter().filter(|&is| is).count();
        ensure!(targets + names.len() <= 1, "name only one source and one target");
        ensure!(!layout.has('s') || self.put_to.is_none(), "-ds cannot be used with -o");
        ensure!(!layout.has('T') || to_file.is_some(), "-dT needs a target file, such as -f stdout");
        if self.remove_from.is_some() {
            ensure!(!layout.has('s') && !layout.has('T'), "-ds and -dT write no messages, so use -i, not -I");
            ensure!(targets == 1, "-I needs a target; to discard the messages, give -f /dev/null");
        } else {
            ensure!(!self.purge, "-p needs -I");
            ensure!(!self.context.is_passed(), "-Ca and -Ci need -I");
        }
        ensure!(
            !self.purge || !self.selection.has_tests_beyond_ids(),
            "-p would discard the messages that are not selected; leave it out to keep them"
        );
        Ok(Plan { layout, from_file, to_file })
    }

    fn source_queue(&self) -> Option<Name> {
        self.copy_from.or(self.remove_from)
    }

    fn existing(&self) -> Existing {
        match &self.file_mode {
            Some(mode) if mode.contains('a') => Existing::Append,
            _ if self.files.overwrite => Existing::Overwrite,
            _ => Existing::Ask,
        }
    }

    /// IBM's `-t0` works outside syncpoint, which could lose a message, so here it means 1.
    fn batch_messages(&self) -> u64 {
        u64::try_from(self.batch).map_or(u64::MAX, |count| count.max(1))
    }

    fn wait(&self) -> Duration {
        Duration::from_secs(self.wait.into())
    }
}

/// What the flags ask for, once they are known to agree.
struct Plan {
    layout: Layout,
    from_file: Option<FileName>,
    to_file: Option<FileName>,
}

/// `-f` and `-F`. Their order says which file is the source, and a derived parser would lose it.
struct FileFlags {
    names: Vec<String>,
    overwrite: bool,
}

impl Args for FileFlags {
    fn augment_args(command: Command) -> Command {
        let flag = |id, letter| Arg::new(id).short(letter).value_name("FILE").action(ArgAction::Append);
        command
            .arg(
                flag("file", 'f').help("The source or target file, or stdout; %n numbers a file per message"),
            )
            .arg(flag("forced_file", 'F').help("As -f, and overwrite the target without asking"))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for FileFlags {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let placed = |id| Some(matches.indices_of(id)?.zip(matches.get_many::<String>(id)?.cloned()));
        let mut names: Vec<_> = ["file", "forced_file"].into_iter().filter_map(placed).flatten().collect();
        names.sort();
        let names = names.into_iter().map(|(_, name)| name).collect();
        Ok(Self { names, overwrite: matches.contains_id("forced_file") })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|flags| *self = flags)
    }
}
