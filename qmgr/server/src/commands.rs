//! The server as the `Host` of administration commands.

use std::sync::Arc;

use bytes::Bytes;
use weir_admin::Host;
use weir_engine::Engine;
use weir_objects::{Attr, Class, Command, Key, Kind, MessageId, Notice, Object, Reply};
use weir_wire::Response;

use crate::{Server, channels, listeners};

const RECORDS_PER_PART: usize = 500;

/// Runs `work` off the connections' thread, and returns once its changes are on disk.
pub async fn durably<T: Send + 'static>(
    server: &Arc<Server>,
    work: impl FnOnce(&ServerHost) -> T + Send + 'static,
) -> T {
    let host = ServerHost(Arc::clone(server));
    let result = tokio::task::spawn_blocking(move || work(&host)).await.expect("a panic ends the process");
    server.hub.until_synced(server.hub.with(|engine| engine.latest_ticket())).await;
    result
}

pub async fn run_encoded(server: &Arc<Server>, commands: Vec<Bytes>) -> Vec<Response> {
    let run = |host: &ServerHost, encoded: &Bytes| match weir_wire::from_bytes::<Command>(encoded) {
        Ok(command) => weir_admin::run(host, &command),
        Err(error) => MessageId::WrongParameter.with(format!("The command cannot be read: {error}.")).into(),
    };
    durably(server, move |host| commands.iter().flat_map(|encoded| in_parts(run(host, encoded))).collect())
        .await
}

fn in_parts(Reply { notices, records }: Reply) -> Vec<Response> {
    let (mut records, mut parts) = (records.into_iter(), Vec::new());
    while records.len() > RECORDS_PER_PART {
        let part = Reply { notices: Vec::new(), records: records.by_ref().take(RECORDS_PER_PART).collect() };
        parts.push(Response::Command { part: weir_wire::to_bytes(&part), is_last: false });
    }
    parts.push(Response::Command {
        part: weir_wire::to_bytes(&Reply { notices, records: records.collect() }),
        is_last: true,
    });
    parts
}

/// Its methods may block, so it is used only on the blocking pool.
pub struct ServerHost(pub Arc<Server>);

impl Host for ServerHost {
    fn engine<T>(&self, work: impl FnOnce(&mut Engine) -> T) -> T {
        self.0.hub.with(work)
    }

    fn control(&self, command: &Command, object: &Object) -> Result<MessageId, Notice> {
        self.0.runtime.block_on(async {
            match command.class {
                Class::Channel => channels::control(&self.0, command, object).await,
                Class::Listener => listeners::control(&self.0, command, object).await,
                class => Err(MessageId::Unsupported.with(format!("{} {class}.", command.verb))),
            }
        })
    }

    fn statuses(&self, class: Class) -> Vec<Object> {
        match class {
            Class::ChStatus => channels::statuses(&self.0),
            Class::LsStatus => self.0.listeners.statuses(),
            Class::QmStatus => vec![self.qmgr_status()],
            _ => Vec::new(),
        }
    }

    fn is_running(&self, key: &Key) -> bool {
        key.name.parse().is_ok_and(|name| match key.class {
            Class::Channel => key.variant.is_empty() && self.0.channels.is_running(name),
            Class::Listener => self.0.listeners.is_running(name),
            _ => false,
        })
    }
}

impl ServerHost {
    fn qmgr_status(&self) -> Object {
        let mut status = Object::new(Kind::QmStatus, self.0.folder.name.as_str())
            .with_word(Attr::CHINIT, "RUNNING")
            .with(Attr::DATPATH, &*self.0.folder.path.to_string_lossy())
            .with(Attr::HOSTNAME, &*rustix::system::uname().nodename().to_string_lossy());
        self.engine(|engine| {
            engine.set_date(&mut status, (Attr::STARTDA, Attr::STARTTI), Some(self.0.started));
            status
                .with_word(Attr::STATUS, if engine.is_quiescing() { "QUIESCING" } else { "RUNNING" })
                .with(Attr::CONNS, engine.connection_count())
                .with(Attr::DISCARDS, engine.discards())
        })
    }
}
