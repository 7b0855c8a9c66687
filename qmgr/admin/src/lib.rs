//! Runs a `Command`, whichever language it came in. Nothing here knows of sockets: what must be
//! started or stopped is left to the `Host`.

mod authority_records;
mod change;
mod channel_rules;
mod display;
mod system;

use weir_engine::Engine;
use weir_objects::{Class, Command, Key, Kind, MessageId, Notice, Object, Reply, Verb};

pub use system::define_system_objects;

/// The running queue manager.
pub trait Host {
    /// Holds the engine's lock for `work`, which must be brief.
    fn engine<T>(&self, work: impl FnOnce(&mut Engine) -> T) -> T;

    /// Starts, stops or otherwise acts on a channel, listener or service that is defined.
    fn control(&self, command: &Command, object: &Object) -> Result<MessageId, Notice>;

    /// The status of whatever of this class runs outside the engine.
    fn statuses(&self, class: Class) -> Vec<Object>;

    fn is_running(&self, key: &Key) -> bool;
}

/// The reply may be sent once the engine's `latest_ticket` is synced.
pub fn run(host: &impl Host, command: &Command) -> Reply {
    command.check().and_then(|()| dispatch(host, command)).unwrap_or_else(Reply::from)
}

fn dispatch(host: &impl Host, command: &Command) -> Result<Reply, Notice> {
    match (command.verb, command.class) {
        (Verb::Display, _) => display::run(host, command),
        (Verb::Define | Verb::Alter | Verb::Delete | Verb::Set, _) => change::run(host, command),
        (Verb::Clear, _) => host.engine(|engine| {
            let queue = change::existing(engine, &Command { kind: Some(Kind::QLocal), ..command.clone() })?;
            engine.clear(queue.object_name()).map(|()| MessageId::QueueCleared.into())
        }),
        (Verb::Ping, Class::Qmgr) => Ok(MessageId::QmgrPinged.into()),
        // Rules and definitions are read afresh for each connection, so there is no cache to empty.
        (Verb::Refresh, Class::Security) => Ok(MessageId::SecurityRefreshed.into()),
        (_, Class::Channel | Class::Listener | Class::Service) => {
            let mut command = command.clone();
            if command.name.is_empty() {
                command.name = Kind::Listener.template().unwrap_or_default().into();
            }
            let object = host.engine(|engine| change::existing(engine, &command))?;
            host.control(&command, &object).map(Reply::from)
        }
        (verb, class) => Err(MessageId::Unsupported.with(format!("{verb} {class}."))),
    }
}
