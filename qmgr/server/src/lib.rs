//! One queue manager process: its connections, channels, listeners and timers, wired to the engine
//! and the store. Nothing here knows how any verb works.
//!
//! One thread runs every connection, and another writes to the store. Commands and reads of
//! bodies that are only on disk go to tokio's blocking pool.

mod accounts;
mod admitting;
mod applications;
mod backup;
mod callers;
mod channel_table;
mod channels;
mod clients;
mod command_server;
mod commands;
mod damage;
mod descriptors;
mod dialling;
mod folder;
mod guests;
mod hub;
mod initiator;
mod keyring;
mod listeners;
mod local_callers;
mod local_stream;
mod log;
mod machine;
mod polling;
mod port_claims;
mod receiving;
mod run;
mod security;
mod sending;
mod services;
mod session;
mod snapshot;
mod start_script;
mod strangers;
mod trigger_monitor;
mod upkeep;

pub use folder::{Folder, LifecycleError, RunState, Stop};
pub use hub::Hub;
pub use machine::Machine;
pub use port_claims::PortClaim;
pub use run::run;
pub use session::LocalSession;
pub use upkeep::serve_timers;
pub use weir_engine::{EventQueue, STATISTICS_QUEUE};
pub use weir_store::Audit;

use std::path::PathBuf;
use std::sync::Arc;

use foldhash::HashMap;
use jiff::Timestamp;
use parking_lot::Mutex;

use weir_engine::{Caller, ConnectionId, Origin};
use weir_objects::Object;

/// What every task of the process shares.
struct Server {
    hub: Arc<hub::Hub>,
    keyring: keyring::Keyring,
    accounts: Arc<accounts::Accounts>,
    strangers: strangers::Strangers,
    channel_table: channel_table::ChannelTable,
    channels: channels::Channels,
    listeners: listeners::Listeners,
    services: services::Services,
    applications: Mutex<HashMap<ConnectionId, applications::Application>>,
    own_tasks: Mutex<foldhash::HashSet<weir_objects::Class>>,
    /// Tells the trigger monitor that a command has run.
    commanded: tokio::sync::Notify,

    folder: Folder,
    /// Ends commands that are still waiting for something when the runtime is about to go.
    ended: tokio_util::sync::CancellationToken,
    polling: polling::Polling,
    started: Timestamp,
    runtime: tokio::runtime::Handle,
}

impl Server {
    fn qmgr(&self) -> Arc<Object> {
        self.hub.with(|engine| Arc::clone(engine.qmgr_object()))
    }
}

/// Runs what may wait, or take long, off the connections' thread.
async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    match tokio::task::spawn_blocking(work).await {
        Ok(result) => result,
        // A panic ends the process, so the runtime is ending.
        Err(_) => std::future::pending().await,
    }
}

fn own_task(application: &str) -> Caller {
    Caller {
        origin: Origin::Qmgr,
        application: weir_types::Text::new(application),
        process_id: std::process::id(),
        channel: None,
        is_application: false,
    }
}

/// The folder that holds this program's `bin`.
pub fn installation() -> PathBuf {
    std::env::current_exe()
        .ok()
        .and_then(|program| Some(program.parent()?.parent()?.into()))
        .unwrap_or_default()
}
