//! The programs that bear IBM MQ's names, with its flags and exit codes.

mod amqsbcg;
mod authority;
mod control;
mod dmpmqcfg;
mod dmpmqmsg;
mod listeners;
mod runmqdlq;
mod samples;

use clap::{Args, CommandFactory, Parser};
use weir_client::{Binding, Connector, Home, Name, NameError};
use weir_server::LifecycleError;

use crate::remote::{IbmWay, sample_connector};
use crate::{mqsc, trigger_monitor};

const BAD_ARGUMENTS: u8 = 36;
const UNEXPECTED: u8 = 71;
const BAD_NAME: u8 = 72;

#[derive(Parser)]
#[command(multicall = true, disable_help_subcommand = true, rename_all = "lower")]
enum Program {
    /// Create a queue manager
    Crtmqm(control::Crtmqm),
    /// Start a queue manager
    Strmqm(control::Strmqm),
    /// End a queue manager
    Endmqm(control::Endmqm),
    /// Delete a queue manager
    Dltmqm(control::Dltmqm),
    /// Display queue managers
    Dspmq(control::Dspmq),
    /// Display the version
    Dspmqver(control::Dspmqver),
    /// Dump a queue manager's definitions as MQSC
    Dmpmqcfg(dmpmqcfg::Dmpmqcfg),
    /// Copy or move messages between queues and files
    Dmpmqmsg(Box<dmpmqmsg::Dmpmqmsg>),
    /// Keep a port open for a queue manager
    Runmqlsr(listeners::Runmqlsr),
    /// End a queue manager's runmqlsr programs
    Endmqlsr(listeners::Endmqlsr),
    /// End the connections of a process
    Amqsstop(samples::Amqsstop),
    /// Browse a queue, showing each descriptor and the data in hexadecimal
    Amqsbcg(amqsbcg::Amqsbcg),
    /// Run MQSC commands
    Runmqsc(mqsc::Runmqsc),
    /// Run a trigger monitor
    Runmqtrm(Monitor),
    /// Run a trigger monitor, as a client
    Runmqtmc(Monitor),
    /// Handle dead letters by the rules on standard input
    Runmqdlq(runmqdlq::Runmqdlq),
    /// Grant or take away authority
    Setmqaut(authority::Words),
    /// Display a user's or a group's authority over an object
    Dspmqaut(authority::Words),
    /// amqsbcg, as a client
    Amqsbcgc(amqsbcg::Amqsbcg),
    /// amqsput, as a client
    Amqsputc(samples::Arguments),
    /// amqsget, as a client
    Amqsgetc(samples::Arguments),
    /// Put each line of standard input, up to an empty one
    Amqsput(samples::Arguments),
    /// Get and print messages, until none has come for 15 seconds
    Amqsget(samples::Arguments),
}

#[derive(Args)]
struct Monitor {
    #[arg(short = 'm', default_value = "")]
    qmgr: String,
    #[arg(short = 'q', default_value_t = weir_trigger_monitor::DEFAULT_QUEUE)]
    initiation_queue: Name,
    #[command(flatten)]
    way: IbmWay,
}

pub fn names() -> impl Iterator<Item = String> {
    Program::command()
        .get_subcommands()
        .map(|program| program.get_name().to_owned())
        .collect::<Vec<_>>()
        .into_iter()
}

/// Returns the exit code.
pub fn run(name: &str) -> u8 {
    let program = match Program::try_parse_from(with_long_flags(name)) {
        Ok(program) => program,
        Err(error) => {
            let _ = error.print();
            return match name {
                _ if !error.use_stderr() => 0,
                "runmqsc" | "runmqtrm" | "runmqtmc" | "runmqdlq" => 20,
                "amqsput" | "amqsget" | "amqsputc" | "amqsgetc" => 99,
                "crtmqm" | "strmqm" | "endmqm" | "dltmqm" => 39,
                "dmpmqmsg" => 254,
                "amqsbcg" | "amqsbcgc" => 4,
                _ => BAD_ARGUMENTS,
            };
        }
    };
    program.run().unwrap_or_else(|error| {
        let (code, heading) = match error.downcast_ref() {
            Some(LifecycleError::Exists(_)) => (8, "AMQ8110E: Weir queue manager already exists."),
            Some(LifecycleError::Unknown(..)) if name == "dspmq" => {
                (BAD_NAME, "AMQ7048E: The queue manager name is not known.")
            }
            Some(LifecycleError::Unknown(..)) => (16, "AMQ8118E: Weir queue manager does not exist."),
            Some(LifecycleError::Running(_)) => (5, "AMQ8041E: Weir queue manager running."),
            Some(LifecycleError::NotRunning(_)) => (40, "AMQ8146E: Weir queue manager not available."),
            _ if error.is::<NameError>() => (BAD_NAME, "AMQ7048E: The queue manager name is not valid."),
            _ => (UNEXPECTED, "AMQ8101S: Weir error has occurred."),
        };
        crate::complain(&format!("{heading}\n{name}"), &error);
        code
    })
}

/// IBM writes flags of several letters with one dash, as in `-ld`, where clap expects two.
fn with_long_flags(name: &str) -> Vec<std::ffi::OsString> {
    let command = Program::command();
    let flags = command.find_subcommand(name).into_iter().flat_map(|program| program.get_arguments());
    let long: Vec<_> = flags
        .filter_map(|flag| flag.get_long_and_visible_aliases())
        .flatten()
        .map(|long| format!("-{long}"))
        .collect();
    let respell = |argument: std::ffi::OsString| match argument.to_str() {
        Some(flag) if long.iter().any(|long| long == flag) => format!("-{flag}").into(),
        _ => argument,
    };
    std::env::args_os().map(respell).collect()
}

impl Program {
    fn run(self) -> anyhow::Result<u8> {
        let (home, connector) = (Home::from_env()?, Connector::default());
        match self {
            Self::Crtmqm(program) => program.run(&home)?,
            Self::Strmqm(program) => program.run(&home)?,
            Self::Endmqm(program) => program.run(&home)?,
            Self::Dltmqm(program) => program.run(&home)?,
            Self::Dspmq(program) => return program.run(&home),
            Self::Dspmqver(program) => program.run(&home)?,
            Self::Dmpmqcfg(program) => program.run()?,
            Self::Dmpmqmsg(program) => return program.run(),
            Self::Runmqlsr(program) => program.run(&home)?,
            Self::Endmqlsr(program) => program.run(&home)?,
            Self::Amqsstop(program) => program.run(&connector)?,
            Self::Amqsbcg(program) => return program.run(&sample_connector(false)?),
            Self::Amqsbcgc(program) => return program.run(&sample_connector(true)?),
            Self::Runmqsc(program) => return program.run(),
            Self::Runmqtrm(Monitor { qmgr, initiation_queue, way }) => {
                return trigger_monitor::runmqtrm(&way.connector()?, qmgr, initiation_queue);
            }
            Self::Runmqtmc(Monitor { qmgr, initiation_queue, way }) => {
                return trigger_monitor::runmqtrm(
                    &way.connector()?.binding(Binding::Client),
                    qmgr,
                    initiation_queue,
                );
            }
            Self::Runmqdlq(program) => return Ok(program.run()),
            Self::Setmqaut(words) => return Ok(words.set()),
            Self::Dspmqaut(words) => return Ok(words.display()),
            Self::Amqsput(arguments) => return arguments.put(&sample_connector(false)?),
            Self::Amqsputc(arguments) => return arguments.put(&sample_connector(true)?),
            Self::Amqsget(arguments) => return arguments.get(&sample_connector(false)?),
            Self::Amqsgetc(arguments) => return arguments.get(&sample_connector(true)?),
        }
        Ok(0)
    }
}
