//! Serves SYSTEM.ADMIN.COMMAND.QUEUE. Each command has the authority of whoever really put it.

use std::cell::Cell;
use std::sync::Arc;
use std::time::Duration;

use weir_admin::{Host, Surroundings};
pub use weir_engine::COMMAND_QUEUE;
use weir_engine::{ConnectionId, Engine, Origin};
use weir_objects::{Command, MessageId, Notice, Object};
use weir_types::headers::Addressed;
use weir_types::{Call, GetOptions, GetRequest, MqResult, Name, OpenOptions, Reason, Session, Target};

use crate::commands::{ServerHost, durably};
use crate::session::LocalSession;
use crate::{Server, log, own_task};

const REPLIES_PER_COMMIT: usize = 100;

pub async fn serve(server: Arc<Server>) -> MqResult<()> {
    let mut session = LocalSession::connect(&server.hub, own_task("weir command server"))?;
    let handle = session.open(Target::queue(COMMAND_QUEUE), OpenOptions::INPUT_AS_Q_DEF).await?.handle;
    loop {
        let (request, origin) = session
            .get_with_origin(handle, GetRequest::new(GetOptions::SYNCPOINT).wait(Duration::MAX))
            .await?;
        let (connection, descriptor, issuer) = (session.id(), request.descriptor, origin.clone());
        let (replies, cause) = durably(&server, move |host| {
            weir_admin::answer_request(
                &RemovingHost { host, request: Cell::new(Some(connection)) },
                &request,
                issuer,
            )
        })
        .await;
        if let Some(cause) = cause {
            log::refusal(format_args!("A PCF command from {:?} failed: {cause}", descriptor.put.application));
        }
        let names = Name::try_from(&descriptor.reply_to_queue)
            .ok()
            .filter(|queue| !queue.is_blank())
            .zip(Name::try_from(&descriptor.reply_to_qmgr).ok());
        for (index, (message, (queue, qmgr))) in
            replies.into_iter().zip(names.into_iter().cycle()).enumerate()
        {
            put_reply(&server, &mut session, &Addressed { queue, qmgr, message }, &origin).await?;
            if (index + 1) % REPLIES_PER_COMMIT == 0 {
                session.commit().await?;
            }
        }
        session.commit().await?;
    }
}

async fn put_reply(
    server: &Server,
    session: &mut LocalSession,
    reply: &Addressed,
    origin: &Origin,
) -> MqResult<()> {
    let id = session.id();
    let put = || server.hub.with(|engine| engine.put_reply(id, reply, origin));
    let mut result = put();
    // Our own uncommitted replies may be what is in the way.
    if result
        .as_ref()
        .is_err_and(|error| matches!(error.reason, Reason::SYNCPOINT_LIMIT_REACHED | Reason::Q_FULL))
    {
        session.commit().await?;
        result = put();
    }
    result
        .unwrap_or_else(|error| server.hub.with(|engine| engine.set_reply_aside(id, reply, origin, &error)));
    Ok(())
}

/// Commits the removal of the request in the same batch as the command's first change, and before
/// anything is started or stopped, so that no command runs twice.
struct RemovingHost<'a> {
    host: &'a ServerHost,
    request: Cell<Option<ConnectionId>>,
}

impl RemovingHost<'_> {
    fn remove_request(&self, engine: &mut Engine) {
        if let Some(connection) = self.request.take() {
            assert!(engine.call(connection, Call::Commit).is_ok(), "a unit of one get commits");
        }
    }
}

impl Host for RemovingHost<'_> {
    fn engine<T>(&self, work: impl FnOnce(&mut Engine) -> T) -> T {
        self.host.engine(|engine| {
            let changes = engine.change_count();
            let result = work(engine);
            if engine.change_count() != changes {
                self.remove_request(engine);
            }
            result
        })
    }

    fn control(&self, command: &Command, object: &Object) -> Result<MessageId, Notice> {
        self.host.engine(|engine| self.remove_request(engine));
        self.host.control(command, object)
    }

    fn surroundings(&self) -> &impl Surroundings {
        self.host
    }
}
