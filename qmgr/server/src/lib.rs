//! One queue manager process: its connections, channels, listeners and timers, wired to the engine
//! and the store. Nothing here knows how any verb works.
//!
//! One thread runs every connection, and another writes to the store. Commands and reads of
//! bodies that are only on disk go to tokio's blocking pool.

mod applications;
mod channels;
mod commands;
mod folder;
mod hub;
mod initiator;
mod listeners;
mod local_stream;
mod log;
mod receiving;
mod run;
mod sending;
mod session;
mod upkeep;

pub use folder::{Folder, LifecycleError, RunState, Stop};
pub use run::run;

use std::path::PathBuf;
use std::sync::Arc;

use jiff::Timestamp;
use weir_security::Tls;

/// What every task of the process shares.
struct Server {
    hub: Arc<hub::Hub>,
    tls: Tls,
    channels: channels::Channels,
    listeners: listeners::Listeners,
    folder: Folder,
    started: Timestamp,
    runtime: tokio::runtime::Handle,
}

/// The folder that holds this program's `bin`.
pub fn installation() -> PathBuf {
    std::env::current_exe()
        .ok()
        .and_then(|program| Some(program.parent()?.parent()?.into()))
        .unwrap_or_default()
}
