//! The `weir` program. Called by one of IBM MQ's names, it takes IBM's flags and gives IBM's output
//! and exit codes; both spellings share one implementation.

mod admin;
mod arguments;
mod backup;
mod bench;
mod dlq;
mod env;
mod events;
mod exec;
mod explain;
mod explain_channel;
mod explain_trigger;
mod ibm;
mod lifecycle;
mod messages;
mod mqsc;
mod password;
mod remote;
mod security;
mod topics;
mod trigger_monitor;

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let called_as = PathBuf::from(std::env::args_os().next().unwrap_or_default());
    let program = called_as.file_name().unwrap_or_default().to_string_lossy();
    if ibm::names().any(|name| name == program) {
        return ibm::run(&program).into();
    }
    match arguments::Weir::parse().run() {
        Ok(code) => code.into(),
        Err(error) => {
            complain("weir", &error);
            ExitCode::FAILURE
        }
    }
}

/// Says nothing of a closed pipe: whoever closed it, such as `head`, has heard enough.
fn complain(prefix: &str, error: &anyhow::Error) {
    let is_closed_pipe = |cause: &(dyn std::error::Error + 'static)| {
        cause.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
    };
    if !error.chain().any(is_closed_pipe) {
        let _unheard = writeln!(io::stderr(), "{prefix}: {error:#}");
    }
}
