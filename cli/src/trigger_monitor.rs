//! `runmqtrm` and `weir trigger-monitor`.

use std::future::pending;
use std::io::{self, Write};
use std::sync::Arc;

use anstream::{eprintln, println};
use jiff::{Timestamp, ZonedDateTime};
use weir_admin::{Order, ProgramNote};
use weir_client::{Answer, Call, ClientSession, Connector, Id, MqError, MqResult, Name, Reason, Session};
use weir_trigger_monitor::{
    DEFAULT_QUEUE, Desk, Event, Launch, Monitor, Output, Report, Source, open_dead_letter_queue,
    queues_of_namelist,
};

const INTERRUPTED: u8 = 10;
pub const NEVER_RAN: u8 = 20;

#[derive(clap::Args)]
#[command(after_help = "ALTER QMGR TRIGMON(ENABLED) has the queue manager do this itself.\n\n\
    Example:\n  weir trigger-monitor QM1 APP.INITQ --parallel 4")]
pub struct Arguments {
    qmgr: String,
    #[arg(default_value_t = DEFAULT_QUEUE)]
    initiation_queue: Name,
    /// Serve every initiation queue of this namelist
    #[arg(long, conflicts_with = "initiation_queue")]
    namelist: Option<Name>,
    /// How many programs may run side by side
    #[arg(long, default_value_t = 1, value_name = "COUNT", value_parser = clap::value_parser!(u16).range(1..=1000))]
    parallel: u16,
}

impl Arguments {
    /// Returns the exit code.
    pub fn run(self, connector: &Connector) -> anyhow::Result<u8> {
        self.monitor(connector, Output::Reported, Arc::new(print_line))
    }

    /// Runs until the queue manager ends.
    fn monitor(&self, connector: &Connector, output: Output, report: Report) -> anyhow::Result<u8> {
        let launch = Launch { limit: self.parallel.into(), output, variables: Vec::new() };
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        Ok(runtime.block_on(async {
            let (mut monitor, source) = match self.open(&connector.to(&self.qmgr), report).await {
                Ok(opened) => opened,
                Err(error) => {
                    eprintln!("The trigger monitor cannot start: {error}.");
                    return NEVER_RAN;
                }
            };
            println!("Weir trigger monitor started.\n");
            let error = monitor.serve(source, &launch, pending()).await.expect_err("nothing stops it");
            monitor.wind_down().await;
            println!("Weir trigger monitor ended: {error}.");
            exit_code(&error)
        }))
    }

    async fn open(
        &self,
        connector: &Connector,
        report: Report,
    ) -> MqResult<(Monitor<Client>, Source<Client>)> {
        let mut desk = connector.session()?;
        let names = match self.namelist {
            Some(namelist) => queues_of_namelist(&mut desk, namelist).await?,
            None => vec![self.initiation_queue],
        };
        // It stays open, as under IBM MQ, so that it cannot be deleted while it may be needed.
        if let Err(error) = open_dead_letter_queue(&mut desk).await {
            report(Event::Trouble(&format!("The dead-letter queue cannot be opened: {error}")));
        }
        let source = Source::open(Client(Some(connector.session()?)), &names, Arc::clone(&report)).await?;
        let qmgr = desk.qmgr();
        Ok((Monitor::new(Client(Some(desk)), qmgr, report), source))
    }
}

/// For a program that runs until the queue manager ends.
pub fn exit_code(ending: &MqError) -> u8 {
    if matches!(ending.reason, Reason::Q_MGR_QUIESCING | Reason::Q_MGR_STOPPING) { 0 } else { INTERRUPTED }
}

/// Returns the exit code.
pub fn runmqtrm(connector: &Connector, qmgr: String, initiation_queue: Name) -> anyhow::Result<u8> {
    let arguments = Arguments { qmgr, initiation_queue, namelist: None, parallel: 1 };
    arguments.monitor(connector, Output::Shared, Arc::new(print_as_ibm))
}

/// Programs must still be started if nobody is reading this.
fn print(text: &str) {
    let _unread = writeln!(io::stdout(), "{text}");
}

fn print_line(event: Event) {
    if !matches!(event, Event::Waiting) {
        print(&format!("{:.3} {event}", Timestamp::now()));
    }
}

fn print_as_ibm(event: Event) {
    let now = ZonedDateTime::now().strftime("%m/%d/%y %H:%M:%S");
    print(&match event {
        Event::Waiting => format!("{:_<50}\n{now} : {event}\n", ""),
        Event::Starting(command) => command.into(),
        Event::Ended(_) => format!("{now} : End of application trigger.\n"),
        Event::Failed(_) => {
            format!("{now} : End of application trigger.\n\nError starting triggered application: {event}")
        }
        Event::Output { .. } | Event::Trouble(_) => event.to_string(),
    });
}

/// A session whose waits leave the thread free. It is `None` while another thread has it.
struct Client(Option<ClientSession>);

impl Session for Client {
    async fn call(&mut self, call: Call) -> MqResult<Answer> {
        let lost = || -> MqError { Reason::CONNECTION_BROKEN.because("a call was abandoned") };
        if !matches!(call, Call::GetAny(..)) {
            return self.0.as_mut().ok_or_else(lost)?.call(call).await;
        }
        let mut session = self.0.take().ok_or_else(lost)?;
        let waiting = tokio::task::spawn_blocking(move || (pollster::block_on(session.call(call)), session));
        let (answer, session) = waiting.await.map_err(|_| lost())?;
        self.0 = Some(session);
        answer
    }
}

impl Desk for Client {
    /// If the connection has gone, so has the source's, which ends the monitor and says why.
    fn note(&mut self, queue: Name, trigger: Id, has_ended: bool, text: String) {
        let order = Order::NoteProgram(ProgramNote { queue, trigger, has_ended, text });
        let _unheard = self.0.as_mut().map(|session| session.administer(vec![weir_wire::to_bytes(&order)]));
    }
}
