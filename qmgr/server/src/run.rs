//! The process from start to end.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::sync::Arc;
use std::{io, thread};

use jiff::Timestamp;
use rustix::process::{Resource, getrlimit, setrlimit};
use tokio::net::UnixListener;
use tokio::signal::unix::{Signal, SignalKind, signal};
use weir_engine::ChannelIntent;
use weir_objects::{Attr, Class};
use weir_security::Tls;

use crate::folder::at;
use crate::hub::Hub;
use crate::{
    Folder, LifecycleError, RunState, Server, applications, channels, initiator, listeners, log, sending,
    upkeep,
};

/// Runs the queue manager until a signal ends it: SIGTERM or SIGINT at once, SIGUSR1 when its
/// applications have gone. `ready` is called when they can connect.
pub fn run(folder: Folder, ready: impl FnOnce()) -> Result<(), LifecycleError> {
    let runtime =
        tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(at(&folder.path))?;
    // Before the lock, since whoever sees that may send a signal.
    let signals = runtime.block_on(async { Signals::listen() }).map_err(at(&folder.path))?;
    let _lock = folder.lock()?;
    log::install(&folder.log_file());
    let ended = start(folder.clone(), runtime, signals, ready);
    let state = ended.inspect_err(|error| tracing::error!("The queue manager cannot run: {error}"))?;
    tracing::info!("AMQ8004I: Queue manager {} has ended.", folder.name);
    folder.set_state(state)
}

fn start(
    folder: Folder,
    runtime: tokio::runtime::Runtime,
    signals: Signals,
    ready: impl FnOnce(),
) -> Result<RunState, LifecycleError> {
    folder.set_state(RunState::Starting)?;
    raise_descriptor_limit();
    let tls = Tls::load(&folder.certificates())?;
    let hub = Arc::new(Hub::recover(folder.name, folder.open_store()?).map_err(at(&folder.path))?);
    let (channels, listeners) = Default::default();
    let (path, handle) = (folder.path.clone(), runtime.handle().clone());
    let server = Server {
        hub: Arc::clone(&hub),
        tls,
        channels,
        listeners,
        folder,
        started: Timestamp::now(),
        runtime: handle,
    };
    thread::scope(|scope| {
        scope.spawn(|| hub.commits.run(&*hub));
        let state = runtime.block_on(serve(Arc::new(server), signals, ready));
        hub.commits.write_all(&*hub);
        let stopped = hub.with(|engine| engine.stop(&*hub.store));
        let finished = hub.commits.finish(&*hub);
        runtime.shutdown_background();
        stopped.and(finished).map_err(at(&path)).and(state)
    })
}

async fn serve(
    server: Arc<Server>,
    mut signals: Signals,
    ready: impl FnOnce(),
) -> Result<RunState, LifecycleError> {
    let (hub, folder) = (&server.hub, &server.folder);
    tokio::spawn(upkeep::write_batches(Arc::clone(hub)));
    tokio::spawn(upkeep::serve_timers(Arc::clone(hub)));
    tokio::spawn(upkeep::poll_while_hot(Arc::clone(hub)));
    let socket = bind_socket(folder).map_err(at(&folder.home.sockets_folder()))?;
    tokio::spawn(applications::accept(Arc::clone(&server), socket));
    resume(&server).await;
    folder.set_state(RunState::Running)?;
    tracing::info!("AMQ8003I: Queue manager {} has started.", folder.name);
    ready();

    let mut state = RunState::EndedImmediately;
    if signals.next().await == RunState::Quiescing {
        folder.set_state(RunState::Quiescing)?;
        hub.with(|engine| engine.quiesce());
        state = loop {
            if hub.with(|engine| engine.application_count()) == 0 {
                break RunState::EndedNormally;
            }
            tokio::select! {
                () = hub.disconnected.notified() => {}
                next = signals.next() => if next == RunState::Ending { break RunState::EndedImmediately },
            }
        };
    }
    folder.set_state(RunState::Ending)?;
    hub.with(|engine| engine.quiesce());
    folder.remove_socket().map_err(at(&folder.home.sockets_folder()))?;
    for listener in server.listeners.statuses() {
        server.listeners.stop(listener.object_name()).await;
    }
    channels::end(&server.channels.all(), false).await;
    Ok(state)
}

/// Starts what is set to start with the queue manager, and the channels that were running.
async fn resume(server: &Arc<Server>) {
    let all = |class| server.hub.with(|engine| engine.objects(class, "", None).cloned().collect::<Vec<_>>());
    for listener in all(Class::Listener).iter().filter(|listener| !listener.is(Attr::CONTROL, "MANUAL")) {
        if let Err(notice) = listeners::start(server, listener).await {
            tracing::error!("{notice}");
        }
    }
    for name in all(Class::Channel).iter().map(|channel| channel.object_name()) {
        if server.hub.with(|engine| engine.channel_intent(name)) == ChannelIntent::Started {
            sending::start(server, name);
        }
    }
    if all(Class::Qmgr)[0].is(Attr::SCHINIT, "QMGR") {
        tokio::spawn(initiator::run(Arc::clone(server)));
    }
}

/// Any local user can reach the socket, and is then refused by name unless allowed.
fn bind_socket(folder: &Folder) -> io::Result<UnixListener> {
    folder.remove_socket()?;
    let path = folder.home.socket(folder.name)?;
    let listener = UnixListener::bind(&path)?;
    fs::set_permissions(&path, Permissions::from_mode(0o666))?;
    Ok(listener)
}

fn raise_descriptor_limit() {
    let mut limit = getrlimit(Resource::Nofile);
    limit.current = limit.maximum;
    if let Err(error) = setrlimit(Resource::Nofile, limit) {
        tracing::warn!("The limit on open files could not be raised: {error}.");
    }
}

struct Signals {
    terminate: Signal,
    interrupt: Signal,
    quiesce: Signal,
}

impl Signals {
    fn listen() -> io::Result<Self> {
        let (terminate, interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
        Ok(Self { terminate, interrupt, quiesce: signal(SignalKind::user_defined1())? })
    }

    async fn next(&mut self) -> RunState {
        tokio::select! {
            _ = self.terminate.recv() => RunState::Ending,
            _ = self.interrupt.recv() => RunState::Ending,
            _ = self.quiesce.recv() => RunState::Quiescing,
        }
    }
}
