//! Serves SYSTEM.ADMIN.COMMAND.QUEUE. Only the owner's applications can put to it.

use std::cell::Cell;
use std::sync::Arc;
use std::time::Duration;

use weir_admin::Host;
use weir_channel::ChannelSession;
use weir_engine::{ConnectionId, Engine};
use weir_objects::{Class, Command, Key, MessageId, Notice, Object};
use weir_types::headers::Addressed;
use weir_types::{
    Call, GetOptions, GetRequest, Message, MqResult, Name, OpenOptions, PutOptions, PutTarget, Reason,
    Session, Target,
};

use crate::commands::{ServerHost, durably};
use crate::session::LocalSession;
use crate::{Server, log, own_task};

pub const COMMAND_QUEUE: Name = Name::literal("SYSTEM.ADMIN.COMMAND.QUEUE");
const REPLIES_PER_COMMIT: usize = 100;

pub async fn serve(server: Arc<Server>) -> MqResult<()> {
    let mut session = LocalSession::connect(&server.hub, own_task("weir command server"))?;
    let handle = session.open(Target::queue(COMMAND_QUEUE), OpenOptions::INPUT_AS_Q_DEF).await?.handle;
    loop {
        let request =
            session.get(handle, GetRequest::new(GetOptions::SYNCPOINT).wait(Duration::MAX)).await?.message;
        let (connection, descriptor, user) = (session.id(), request.descriptor, Arc::clone(&server.owner));
        let (replies, cause) = durably(&server, move |host| {
            weir_admin::answer_request(
                &RemovingHost { host, request: Cell::new(Some(connection)) },
                &request,
                &user,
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
        for (index, (message, to)) in replies.into_iter().zip(names.into_iter().cycle()).enumerate() {
            put_reply(&mut session, message, to).await?;
            if (index + 1) % REPLIES_PER_COMMIT == 0 {
                session.commit().await?;
            }
        }
        session.commit().await?;
    }
}

async fn put_reply(
    session: &mut LocalSession,
    message: Message,
    (queue, qmgr): (Name, Name),
) -> MqResult<()> {
    let put = Call::Put(PutTarget::Queue { name: queue, qmgr }, message.clone(), PutOptions::SYNCPOINT);
    let mut result = session.call(put.clone()).await;
    // Our own uncommitted replies may be what is in the way.
    if result
        .as_ref()
        .is_err_and(|error| matches!(error.reason, Reason::SYNCPOINT_LIMIT_REACHED | Reason::Q_FULL))
    {
        session.commit().await?;
        result = session.call(put).await;
    }
    if let Err(error) = result
        && let Err(second) = session.set_aside(&Addressed { queue, qmgr, message }, error.reason.0, true)
    {
        session.count_discard();
        log::refusal(format_args!("A PCF reply was dropped: {error}; and {second}."));
    }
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

    fn statuses(&self, class: Class) -> Vec<Object> {
        self.host.statuses(class)
    }

    fn is_running(&self, key: &Key) -> bool {
        self.host.is_running(key)
    }

    fn undefined_listener(&self, name: &str) -> Option<Object> {
        self.host.undefined_listener(name)
    }
}
