//! One queue manager process: its connections, channels, listeners and timers, wired to the engine
//! and the store. Nothing here knows how any verb works.
//!
//! One thread runs every connection, and another writes to the store. Commands and reads of
//! bodies that are only on disk go to tokio's blocking pool.

mod applications;
mod channels;
mod command_server;
mod commands;
mod folder;
mod hub;
mod initiator;
mod listeners;
mod local_stream;
mod log;
mod port_claims;
mod receiving;
mod run;
mod sending;
mod services;
mod session;
mod start_script;
mod upkeep;

pub use folder::{Folder, LifecycleError, RunState, Stop};
pub use port_claims::PortClaim;
pub use run::run;
pub use weir_engine::{EventQueue, STATISTICS_QUEUE};

use std::path::PathBuf;
use std::sync::Arc;

use foldhash::HashMap;
use jiff::Timestamp;
use parking_lot::Mutex;
use tokio::task::AbortHandle;
use weir_engine::{Caller, ConnectionId, Origin};
use weir_security::Tls;

/// What every task of the process shares.
struct Server {
    hub: Arc<hub::Hub>,
    tls: Tls,
    channels: channels::Channels,
    listeners: listeners::Listeners,
    services: services::Services,
    /// The tasks of applications' connections, for STOP CONN.
    applications: Mutex<HashMap<ConnectionId, AbortHandle>>,
    own_tasks: Mutex<foldhash::HashSet<weir_objects::Class>>,
    /// The name of the user who runs the queue manager.
    owner: Arc<str>,
    folder: Folder,
    /// Ends commands that are still waiting for something when the runtime is about to go.
    ended: tokio_util::sync::CancellationToken,
    started: Timestamp,
    runtime: tokio::runtime::Handle,
}

fn own_task(application: &str) -> Caller {
    Caller {
        origin: Origin::Qmgr,
        application: weir_types::Text::new(application),
        process_id: std::process::id(),
        channel: None,
    }
}

/// The folder that holds this program's `bin`.
pub fn installation() -> PathBuf {
    std::env::current_exe()
        .ok()
        .and_then(|program| Some(program.parent()?.parent()?.into()))
        .unwrap_or_default()
}
