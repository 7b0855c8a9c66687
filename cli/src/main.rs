//! The `weir` program. Called by one of IBM MQ's names, it takes IBM's flags and gives IBM's output
//! and exit codes; both spellings share one implementation.

mod admin;
mod arguments;
mod events;
mod ibm;
mod lifecycle;
mod messages;
mod mqsc;
mod trigger_monitor;

use std::io;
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
            // Whoever closed the pipe, such as `head`, has heard enough.
            if error.downcast_ref::<io::Error>().is_none_or(|error| error.kind() != io::ErrorKind::BrokenPipe)
            {
                eprintln!("weir: {error:#}");
            }
            ExitCode::FAILURE
        }
    }
}
