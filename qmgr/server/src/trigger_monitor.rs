//! The queue manager's own trigger monitor, which follows TRIGMON, TRIGNL and TRIGMAX as they change.

use std::env;
use std::ffi::OsString;
use std::io::Write;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use parking_lot::Mutex;
use tokio::time::timeout;
use weir_engine::{Engine, Origin, ProgramNote};
use weir_objects::{Attr, Class, Key};
use weir_trigger_monitor::{DEFAULT_QUEUE, Desk, Event, Launch, Monitor, Output, Report, Source};
use weir_types::{Id, MqResult, Name};

use crate::session::LocalSession;
use crate::{Server, log, own_task, services};

const TITLE: &str = "weir trigger monitor";
const REOPEN_PAUSE: Duration = Duration::from_secs(5);

/// What the definitions ask for.
#[derive(PartialEq)]
struct Duty {
    /// Each with whether it can be read, so that mending one has it opened.
    queues: Vec<(Name, bool)>,
    limit: usize,
}

impl Duty {
    /// `None` while the monitor is switched off.
    fn of(engine: &Engine) -> Option<Self> {
        let qmgr = Some(engine.qmgr_object())
            .filter(|it| it.is(Attr::TRIGMON, "ENABLED") && !engine.is_quiescing())?;
        let names = match qmgr.text(Attr::TRIGNL) {
            "" => vec![DEFAULT_QUEUE.to_string()],
            namelist => engine
                .object(&Key::new(Class::Namelist, namelist))
                .map_or(Vec::new(), |it| it.shown(Attr::NAMES)),
        };
        let queue = |name: &String| {
            let defined = engine.object(&Key::new(Class::Queue, name));
            Some((name.parse().ok()?, defined.is_some_and(|queue| queue.shown(Attr::GET) == ["ENABLED"])))
        };
        Some(Self {
            queues: names.iter().filter_map(queue).collect(),
            limit: qmgr.number(Attr::TRIGMAX) as usize,
        })
    }
}

pub async fn supervise(server: Arc<Server>) -> MqResult<()> {
    until_changed(&server, None).await;
    let report = reporter(&server.folder.log_file().with_file_name("TRIGGERS.LOG"));
    let desk = LocalSession::connect(&server.hub, own_task(TITLE))?;
    let mut monitor = Monitor::new(desk, server.folder.name, Arc::clone(&report));
    loop {
        let duty = server.hub.with(|engine| Duty::of(engine));
        let pause = match &duty {
            None => Duration::MAX,
            Some(duty) => match serve(&server, &mut monitor, duty, &report).await {
                Err(error) if !server.hub.with(|engine| engine.is_quiescing()) => {
                    report(Event::Trouble(&format!("The trigger monitor cannot read its queues: {error}")));
                    REOPEN_PAUSE
                }
                _ => Duration::ZERO,
            },
        };
        let mut resting = std::pin::pin!(timeout(pause, until_changed(&server, duty.as_ref())));
        tokio::select! {
            _ = &mut resting => {}
            () = monitor.wind_down() => drop(resting.await),
        }
    }
}

async fn serve(
    server: &Server,
    monitor: &mut Monitor<LocalSession>,
    duty: &Duty,
    report: &Report,
) -> MqResult<()> {
    let (usable, unusable): (Vec<_>, Vec<_>) = duty.queues.iter().partition(|(_, is_usable)| *is_usable);
    for (name, _) in unusable {
        report(Event::Trouble(&format!(
            "The trigger monitor leaves out {name}, which is not defined or allows no gets"
        )));
    }
    let names: Vec<_> = usable.into_iter().map(|(name, _)| name).collect();
    let session = LocalSession::connect(&server.hub, own_task(TITLE))?;
    let source = Source::open(session, &names, Arc::clone(report)).await?;
    let launch = Launch { limit: duty.limit, output: Output::Reported, variables: variables(server) };
    monitor.serve(source, &launch, until_changed(server, Some(duty))).await
}

async fn until_changed(server: &Server, duty: Option<&Duty>) {
    while server.hub.with(|engine| Duty::of(engine)).as_ref() == duty {
        // MQSET can mend a queue too.
        let _ = timeout(duty.map_or(Duration::MAX, |_| REOPEN_PAUSE), server.commanded.notified()).await;
    }
}

/// Those of a service, and a PATH that ends with the folder of `weir` itself.
fn variables(server: &Server) -> Vec<(OsString, OsString)> {
    let own_folder = env::current_exe().ok().and_then(|program| Some(program.parent()?.to_owned()));
    let path = env::join_paths(env::var_os("PATH").iter().flat_map(env::split_paths).chain(own_folder));
    let own = path.into_iter().map(|path| ("PATH".into(), path));
    own.chain([("WEIR_HOME".into(), server.folder.home.path().into())])
        .chain(services::environment(server).into_iter().map(|(name, value)| (name.into(), value.into())))
        .collect()
}

/// Programs have a log of their own, so that their output cannot push the queue manager's out.
fn reporter(path: &Path) -> Report {
    let file = Mutex::new(log::rotating(path));
    Arc::new(move |event| {
        match event {
            Event::Waiting => return,
            Event::Failed(_) | Event::Trouble(_) => log::refusal(format_args!("{event}")),
            _ => {}
        }
        // Programs must still be started if the disk is full.
        let _unwritten = file.lock().write_all(format!("{:.6} {event}\n", Timestamp::now()).as_bytes());
    })
}

impl Desk for LocalSession {
    fn note(&mut self, queue: Name, trigger: Id, has_ended: bool, text: String) {
        let note = ProgramNote { queue, trigger, has_ended, text };
        let noted = self.hub().with(|engine| engine.note_program(&Origin::Qmgr, &note));
        noted.expect("the queue manager has every authority");
    }
}
