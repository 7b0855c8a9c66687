//! The process from start to end.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::sync::Arc;
use std::time::Duration;
use std::{io, thread};

use jiff::Timestamp;
use tokio::net::UnixListener;
use tokio::signal::unix::{Signal, SignalKind, signal};
use weir_engine::{ChannelIntent, EventQueue};
use weir_objects::{Attr, Class};

use weir_types::pcf::{Data, selector};
use weir_types::{MqResult, Reason};

use crate::accounts::Accounts;
use crate::folder::at;
use crate::hub::Hub;
use crate::keyring::Keyring;
use crate::{
    Folder, LifecycleError, RunState, Server, channels, command_server, commands, descriptors, initiator,
    listeners, local_callers, log, polling, security, services, start_script, trigger_monitor, upkeep,
};

const REOPEN_PAUSE: Duration = Duration::from_secs(5);
const LAST_COMMANDS_TIME_MAX: Duration = Duration::from_secs(2);
/// MQRQ_ values.
const STOPPING: i32 = 5;
const QUIESCING: i32 = 6;

/// Runs the queue manager until a signal ends it: SIGTERM or SIGINT at once, SIGUSR1 when its
/// applications have gone. SIGHUP refreshes security. `ready` is called when they can connect.
pub fn run(folder: Folder, ready: impl FnOnce()) -> Result<(), LifecycleError> {
    let runtime =
        tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(at(&folder.path))?;
    // Before the lock, since whoever sees that may send a signal.
    let signals = runtime
        .block_on(async { io::Result::Ok((Signals::listen()?, signal(SignalKind::hangup())?)) })
        .map_err(at(&folder.path))?;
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
    signals: (Signals, Signal),
    ready: impl FnOnce(),
) -> Result<RunState, LifecycleError> {
    folder.set_state(RunState::Starting)?;
    descriptors::raise_limit();
    let accounts = Arc::new(Accounts::new(folder.users()));
    let hub = Arc::new(
        Hub::recover(folder.name, folder.open_store()?, accounts.clone()).map_err(at(&folder.path))?,
    );
    let (channels, listeners, services, applications) = Default::default();
    let ended = tokio_util::sync::CancellationToken::new();
    let (path, handle) = (folder.path.clone(), runtime.handle().clone());
    let server = Server {
        hub: Arc::clone(&hub),
        keyring: Keyring::new(folder.clone()),
        accounts,
        strangers: Default::default(),
        channel_table: Default::default(),
        channels,
        listeners,
        services,
        applications,
        own_tasks: Default::default(),
        commanded: Default::default(),
        polling: Default::default(),

        ended: ended.clone(),
        folder,
        started: Timestamp::now(),
        runtime: handle,
    };
    thread::scope(|scope| {
        scope.spawn(|| hub.machine.commits.run(&*hub));
        let state = runtime.block_on(serve(Arc::new(server), signals, ready));
        hub.machine.commits.write_all(&*hub);
        let stopped = hub.with(|engine| engine.stop(&*hub.machine.store));
        let finished = hub.machine.commits.finish(&*hub);
        ended.cancel();
        runtime.shutdown_timeout(LAST_COMMANDS_TIME_MAX);
        stopped.and(finished).map_err(at(&path)).and(state)
    })
}

async fn serve(
    server: Arc<Server>,
    (mut signals, hangup): (Signals, Signal),
    ready: impl FnOnce(),
) -> Result<RunState, LifecycleError> {
    let (hub, folder) = (&server.hub, &server.folder);
    tokio::spawn(upkeep::write_batches(Arc::clone(hub)));
    tokio::spawn(upkeep::serve_timers(Arc::clone(hub)));
    tokio::spawn(polling::poll_while_hot(Arc::clone(&server)));
    let issue = |reason, fields| {
        hub.with(|engine| {
            engine.wants_events(Attr::STRSTPEV).then(|| engine.raise(EventQueue::Qmgr, reason, fields))
        })
    };
    services::end_orphans(&server).await;
    commands::durably(&server, start_script::run).await;
    server.keyring.look_after(&server.qmgr());
    security::warn_of_open_doors(&server);
    tokio::spawn(security::keep_current(Arc::clone(&server), hangup));
    issue(Reason::Q_MGR_ACTIVE, Vec::new());
    let socket = bind_socket(folder).map_err(at(&folder.home.sockets_folder()))?;
    tokio::spawn(local_callers::accept(Arc::clone(&server), socket));
    resume(&server).await;
    folder.set_state(RunState::Running)?;
    tracing::info!("AMQ8003I: Queue manager {} has started.", folder.name);
    ready();

    let mut state = RunState::EndedImmediately;
    let how = signals.next().await;
    let qualifier = if how == RunState::Quiescing { QUIESCING } else { STOPPING };
    issue(Reason::Q_MGR_NOT_ACTIVE, vec![(selector::REASON_QUALIFIER, Data::Integer(qualifier))]);
    // First, since a service may be one of the applications that a quiesce waits for.
    services::stop_controlled(&server).await;
    if how == RunState::Quiescing {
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
    // What clients have uncommitted is backed out with local applications', as no fault of its messages.
    let message_channels: Vec<_> =
        server.channels.all().into_iter().filter(|instance| !instance.is_client()).collect();
    channels::end(&message_channels, false).await;
    hub.with(|engine| engine.publish_statistics());
    Ok(state)
}

/// Starts what is set to start with the queue manager, and the channels that were running.
async fn resume(server: &Arc<Server>) {
    let all = |class| server.hub.with(|engine| engine.objects(class, "", None).cloned().collect::<Vec<_>>());
    let automatic = |class| all(class).into_iter().filter(|object| !object.is(Attr::CONTROL, "MANUAL"));
    let claimed = server.folder.port_claims().into_iter().map(|claim| claim.listener.into());
    let mut failures = Vec::new();
    for listener in automatic(Class::Listener).chain(claimed) {
        failures.extend(listeners::start(server, &listener).await.err());
    }
    failures.extend(automatic(Class::Service).filter_map(|service| services::start(server, &service).err()));
    failures.iter().for_each(|notice| tracing::error!("{notice}"));
    for name in all(Class::Channel).iter().map(|channel| channel.object_name()) {
        if server.hub.with(|engine| engine.channel_intent(name)) == ChannelIntent::Started {
            channels::life::start(server, name);
        }
    }
    tokio::spawn(keep_running(Arc::clone(server), "trigger monitor", trigger_monitor::supervise));
    let qmgr = &all(Class::Qmgr)[0];
    for (control, class) in [(Attr::SCHINIT, Class::Chinit), (Attr::SCMDSERV, Class::Cmdserv)] {
        if qmgr.is(control, "QMGR") {
            start_own_task(server, class);
        }
    }
}

/// The channel initiator or the command server, unless it has been started.
pub(crate) fn start_own_task(server: &Arc<Server>, class: Class) {
    match class {
        _ if !server.own_tasks.lock().insert(class) => {}
        Class::Chinit => {
            drop(tokio::spawn(keep_running(Arc::clone(server), "channel initiator", initiator::serve)))
        }
        _ => drop(tokio::spawn(keep_running(Arc::clone(server), "command server", command_server::serve))),
    }
}

/// Its queue may be changed or inhibited under it, and put right later.
async fn keep_running<F: Future<Output = MqResult<()>>>(
    server: Arc<Server>,
    title: &str,
    serve: fn(Arc<Server>) -> F,
) {
    loop {
        match serve(Arc::clone(&server)).await {
            Err(error) if error.reason == Reason::OBJECT_CHANGED => continue,
            ended => ended.unwrap_or_else(|error| {
                log::refusal(format_args!("The {title} cannot read its queue: {error}."))
            }),
        }
        tokio::time::sleep(REOPEN_PAUSE).await;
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
