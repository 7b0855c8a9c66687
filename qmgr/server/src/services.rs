//! Services: programs that the queue manager starts and stops. No shell reads their commands.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io;
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use parking_lot::Mutex;
use rustix::process::{Pid, Signal, kill_process_group};
use tokio::process::Child;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;
use weir_objects::{Attr, Class, Command, Kind, MessageId, Notice, Object, Parameter, Verb};
use weir_types::Name;

use crate::Server;

/// How long STOP waits for the program to end, so that a DELETE or START can follow it.
const STOP_TIME_MAX: Duration = Duration::from_secs(5);

/// Holds a file for each server's process.
const PROCESSES: &str = "service-processes";

/// The SERVTYPE(SERVER) services that are running.
#[derive(Default)]
pub struct Services(Mutex<BTreeMap<Name, (Object, CancellationToken)>>);

impl Services {
    pub fn statuses(&self) -> Vec<Object> {
        self.0.lock().values().map(|(status, _)| status.clone()).collect()
    }

    pub fn is_running(&self, name: Name) -> bool {
        self.0.lock().contains_key(&name)
    }
}

pub async fn control(server: &Arc<Server>, command: &Command, service: &Object) -> Result<MessageId, Notice> {
    let (changed, done, unchanged) = if command.verb == Verb::Start {
        (start(server, service)?, MessageId::ServiceStarted, MessageId::ServiceActive)
    } else {
        (stop(server, service).await?, MessageId::ServiceStopped, MessageId::ServiceNotActive)
    };
    if changed || command.has(Parameter::IgnoreState) { Ok(done) } else { Err(unchanged.with("")) }
}

/// Returns false if it is running already.
pub fn start(server: &Arc<Server>, service: &Object) -> Result<bool, Notice> {
    let (name, mut running) = (service.object_name(), server.services.0.lock());
    if running.contains_key(&name) {
        return Ok(false);
    }
    let mut child = spawn(server, service, (Attr::STARTCMD, Attr::STARTARG), None)?;
    let ended = CancellationToken::new();
    if service.is(Attr::SERVTYPE, "SERVER") {
        let mut status = service
            .as_status(Kind::SvStatus)
            .with_word(Attr::STATUS, "RUNNING")
            .with(Attr::PID, child.id().unwrap_or(0));
        server.hub.with(|engine| {
            engine.set_date(&mut status, (Attr::STARTDA, Attr::STARTTI), Some(Timestamp::now()))
        });
        if let Some(Err(error)) = child.id().map(|process| remember(server, process)) {
            tracing::warn!("The process of service {name} cannot be recorded: {error}.");
        }
        running.insert(name, (status, ended.clone()));
    }
    tracing::info!("AMQ5028I: The service {name} has started.");
    let server = Arc::clone(server);
    tokio::spawn(async move {
        let outcome = child.wait().await.map_or_else(|error| error.to_string(), |status| status.to_string());
        tracing::info!("AMQ5029I: The service {name} has ended: {outcome}.");
        server.services.0.lock().remove(&name);
        ended.cancel();
    });
    Ok(true)
}

/// Returns false if it is a server, and not running.
async fn stop(server: &Server, service: &Object) -> Result<bool, Notice> {
    let running = server.services.0.lock().get(&service.object_name()).cloned();
    if running.is_none() && service.is(Attr::SERVTYPE, "SERVER") {
        return Ok(false);
    }
    let mut child = spawn(
        server,
        service,
        (Attr::STOPCMD, Attr::STOPARG),
        running.as_ref().map(|(status, _)| status.number(Attr::PID)),
    )?;
    let ending = async {
        let _reaped = child.wait().await;
        if let Some((_, ended)) = running {
            ended.cancelled().await;
        }
    };
    if timeout(STOP_TIME_MAX, ending).await.is_err() {
        tracing::warn!("The service {} has been asked to stop, and has not yet.", service.name());
    }
    Ok(true)
}

/// A process id is given out again, so the boot and the process's start time go with it.
fn birth(process: &str) -> io::Result<String> {
    let (boot, status) = (
        fs::read_to_string("/proc/sys/kernel/random/boot_id")?,
        fs::read_to_string(format!("/proc/{process}/stat"))?,
    );
    let mut fields = status.rsplit(')').next().unwrap_or_default().split_whitespace();
    let is_alive = fields.next().is_some_and(|state| state != "Z");
    fields
        .nth(18)
        .filter(|_| is_alive)
        .map(|started| format!("{boot}{started}"))
        .ok_or(io::ErrorKind::NotFound.into())
}

fn remember(server: &Server, process: u32) -> io::Result<()> {
    let (folder, process) = (server.folder.path.join(PROCESSES), process.to_string());
    fs::create_dir_all(&folder).and_then(|()| fs::write(folder.join(&process), birth(&process)?))
}

/// Ends the services of a run that was killed, which would otherwise run twice.
pub async fn end_orphans(server: &Server) {
    for entry in fs::read_dir(server.folder.path.join(PROCESSES)).into_iter().flatten().flatten() {
        let (name, recorded) = (
            entry.file_name().to_string_lossy().into_owned(),
            fs::read_to_string(entry.path()).unwrap_or_default(),
        );
        let is_alive = || birth(&name).is_ok_and(|actual| actual == recorded);
        if let Some(process) = name.parse().ok().and_then(Pid::from_raw).filter(|_| is_alive()) {
            tracing::warn!("Process {name} is a service of an earlier run, and is being ended.");
            let ending = async {
                while is_alive() {
                    tokio::time::sleep(Duration::from_millis(10)).await;
                }
            };
            if kill_process_group(process, Signal::TERM).is_err()
                || timeout(STOP_TIME_MAX, ending).await.is_err()
            {
                tracing::warn!("Process {name} has not ended.");
            }
        }
        if !is_alive() {
            let _gone = fs::remove_file(entry.path());
        }
    }
}

/// At the queue manager's end.
pub async fn stop_controlled(server: &Server) {
    let services: Vec<_> =
        server.hub.with(|engine| engine.objects(Class::Service, "", None).cloned().collect());
    for service in services
        .iter()
        .filter(|service| service.is(Attr::CONTROL, "QMGR") && !service.is_default(Attr::STOPCMD))
    {
        if let Err(notice) = stop(server, service).await {
            tracing::error!("{notice}");
        }
    }
}

fn spawn(
    server: &Server,
    service: &Object,
    (program, arguments): (Attr, Attr),
    process_id: Option<i64>,
) -> Result<Child, Notice> {
    if service.is_default(program) {
        let id = if program == Attr::STARTCMD { MessageId::NoStartCommand } else { MessageId::NoStopCommand };
        return Err(id.with(format!("Set {program} on {}.", service.name())));
    }
    let folder = &server.folder;
    let variables = environment(server);
    let inserts = [
        ("QMNAME", folder.name.to_string()),
        ("MQ_INSTALL_PATH", format!("{}/", crate::installation().display())),
        ("MQ_DATA_PATH", format!("{}/", folder.home.path().display())),
        ("MQ_Q_MGR_DATA_PATH", format!("{}/", folder.path.display())),
        ("MQ_Q_MGR_DATA_NAME", folder.path.file_name().unwrap_or_default().to_string_lossy().into()),
        ("MQ_SERVICE_NAME", service.name().into()),
    ];
    let inserts: Vec<_> = (inserts.into_iter().chain(process_id.map(|id| ("MQ_SERVER_PID", id.to_string()))))
        .chain(variables.iter().rev().map(|(name, value)| (name.as_str(), value.clone())))
        .collect();
    let expand = |text: &str| {
        inserts.iter().fold(text.to_owned(), |text, (name, value)| text.replace(&format!("+{name}+"), value))
    };
    let output = |attr| -> io::Result<Stdio> {
        let path = expand(service.text(attr));
        let open = || File::options().create(true).append(true).open(&path);
        if path.is_empty() {
            Ok(Stdio::null())
        } else {
            open().map(Stdio::from).map_err(|error| io::Error::other(format!("{attr} {path:?}: {error}")))
        }
    };
    let run = || {
        // Split first, so that an insert with a blank in it stays one argument.
        let words = shlex::split(service.text(arguments))
            .ok_or_else(|| io::Error::other(format!("{arguments} has an unclosed quote")))?;
        tokio::process::Command::new(expand(service.text(program).trim()))
            .args(words.iter().map(|word| expand(word)))
            .env("WEIR_HOME", folder.home.path())
            .envs(variables.iter().cloned())
            .process_group(0)
            .stdin(Stdio::null())
            .stdout(output(Attr::STDOUT)?)
            .stderr(output(Attr::STDERR)?)
            .spawn()
    };
    run().map_err(|error| {
        MessageId::ServiceFailed.with(format!("{}: {:?}: {error}.", service.name(), service.text(program)))
    })
}

/// The `NAME=value` lines of the home's `service.env`, and then of the queue manager's.
pub fn environment(server: &Server) -> Vec<(String, String)> {
    let texts = [server.folder.home.path(), &server.folder.path]
        .map(|folder| fs::read_to_string(folder.join("service.env")).unwrap_or_default());
    let lines = texts
        .iter()
        .flat_map(|text| text.trim_start_matches('\u{feff}').lines())
        .filter(|line| !line.starts_with('#'));
    lines
        .filter_map(|line| line.split_once('='))
        .map(|(name, value)| (name.trim().into(), value.into()))
        .collect()
}
