//! Runs a `Command`, whichever language it came in. Nothing here knows of sockets: what must be
//! started or stopped is left to the `Host`.

mod access;
mod apply;
mod authority;
mod authority_records;
mod change;
mod channel_rules;
mod client_table;
mod command_server;
mod display;
mod draft;
mod membership;
mod system;
mod topics;
mod triggers;

use std::net::IpAddr;

use serde::{Deserialize, Serialize};
use weir_engine::{Engine, EventQueue, Issuer, Via};
use weir_objects::{
    Attr, Class, Command, Entity, Key, Kind, MessageId, Notice, Object, Parameter, Reply, Syntax, Verb,
};
use weir_security::admission::Password;
use weir_types::pcf::{Data, selector};
use weir_types::{Name, Reason};

pub use access::{AccessQuestion, Proof, arrival, policy};
pub use apply::Apply;
pub use client_table::{ClientTable, client_channel};

pub use command_server::answer_request;
pub use draft::Rehearsal;
pub use system::{define_all, define_missing_objects, define_system_objects};
pub use weir_engine::ProgramNote;

/// The running queue manager.
pub trait Host {
    /// Holds the engine's lock for `work`, which must be brief.
    fn engine<T>(&self, work: impl FnOnce(&mut Engine) -> T) -> T;

    /// Starts, stops or otherwise acts on a channel, listener, service or connection, or refreshes security.
    fn control(&self, command: &Command, object: &Object) -> Result<MessageId, Notice>;

    fn surroundings(&self) -> &impl Surroundings;
}

/// What the queue manager can be asked that the engine does not know. Asking changes nothing.
pub trait Surroundings {
    /// The status of whatever of this class runs outside the engine.
    fn statuses(&self, class: Class) -> Vec<Object>;

    fn is_running(&self, key: &Key) -> bool;

    /// A listener that `runmqlsr` asks for, which has no definition.
    fn undefined_listener(&self, name: &str) -> Option<Object>;

    /// Whether there is such a user or group. It may ask a name service.
    fn knows(&self, entity: &Entity) -> bool;

    /// What the user's right password would prove.
    fn password_of(&self, user: &str) -> Password;

    /// The name that an address has, if that name leads back to it.
    fn name_of(&self, address: IpAddr) -> Option<String>;

    /// Why the channel could not run with the keys that there are, if it could not.
    fn channel_fault(&self, channel: &Object) -> Option<String>;

    /// It may ping a channel's partner.
    fn explain(&self, question: ChannelQuestion) -> Vec<Notice>;

    /// Leaves the store as it now is where a backup or a check looks for it. The error is a cause in words.
    fn snapshot(&self) -> Result<(), String>;
}

/// What keeps messages from moving.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum ChannelQuestion {
    Channel(Name),
    Route { queue: Name, qmgr: Name },
}

/// What a connection sends to administer.
#[derive(Debug, Serialize, Deserialize)]
pub enum Order {
    Run(Command),
    Apply(Apply),
    ExplainChannel(ChannelQuestion),
    Explain(AccessQuestion),
    ExplainTrigger(Name),
    NoteProgram(ProgramNote),
    Snapshot,
}

impl Order {
    /// The reply may be sent once the engine's `latest_ticket` is synced.
    pub fn run(&self, host: &impl Host, issuer: &Issuer) -> Reply {
        match self {
            Self::Run(command) => run(host, command, issuer),
            Self::NoteProgram(note) => host.engine(|engine| triggers::note(engine, note, &issuer.origin)),
            _ if !host.engine(|engine| engine.is_administrator(&issuer.origin)) => {
                authority::for_administrators(&issuer.origin, "This concerns the whole queue manager").into()
            }
            Self::ExplainChannel(question) => {
                Reply { notices: host.surroundings().explain(*question), records: Vec::new() }
            }
            Self::Explain(question) => question.answer(host),
            Self::ExplainTrigger(queue) => {
                host.engine(|engine| triggers::explain(engine, *queue)).unwrap_or_else(Reply::from)
            }
            Self::Snapshot => match host.surroundings().snapshot() {
                Ok(()) => Reply::default(),
                Err(cause) => MessageId::SnapshotFailed.with(cause).into(),
            },
            Self::Apply(apply) => apply.run(host, issuer).unwrap_or_else(Reply::from),
        }
    }
}

pub fn run(host: &impl Host, command: &Command, issuer: &Issuer) -> Reply {
    let permitted = || host.engine(|engine| authority::check(engine, command, &issuer.origin));
    match command.check().and_then(|()| permitted()).and_then(|()| dispatch(host, command, issuer)) {
        Ok(mut reply) => {
            reply.notices.extend(warnings(host, command));
            host.engine(|engine| raise_command_event(engine, command, issuer));
            reply
        }
        Err(notice) => {
            if notice.id == MessageId::NotAuthorized {
                host.engine(|engine| authority::raise_refusal(engine, command, issuer));
            }
            notice.into()
        }
    }
}

/// Those of the command itself, and those that depend on this queue manager's users and keys.
fn warnings(host: &impl Host, command: &Command) -> Vec<Notice> {
    let mut warnings = command.warnings();
    if !matches!(command.verb, Verb::Define | Verb::Alter | Verb::Set) {
        return warnings;
    }
    if command.class == Class::Chlauth {
        warnings.extend(host.engine(|engine| channel_rules::open_door(engine, command)));
    }
    let agent = command
        .setting(Attr::MCAUSER)
        .and_then(|value| Syntax::Name.show(value).pop())
        .filter(|user| !user.is_empty());
    for entity in authority_records::entities(command)
        .into_iter()
        .chain(agent.map(Entity::Principal))
        .filter(|entity| !host.surroundings().knows(entity))
    {
        let (word, name) = entity.parts();
        warnings.push(MessageId::UnknownEntity.with(format!(
            "{word}({name:?}) is neither among `weir user list` nor known to the operating system."
        )));
    }
    if command.class == Class::Channel
        && [Attr::SSLCIPH, Attr::CERTLABL].iter().any(|&attr| command.setting(attr).is_some())
    {
        let channel = host
            .engine(|engine| change::existing(engine, command))
            .ok()
            .filter(|channel| channel.kind() != Kind::Clntconn);
        warnings.extend(
            channel
                .and_then(|channel| host.surroundings().channel_fault(&channel))
                .map(|fault| MessageId::WillRefuse.with(format!("It cannot run yet: {fault}."))),
        );
    }
    warnings
}

fn dispatch(host: &impl Host, command: &Command, issuer: &Issuer) -> Result<Reply, Notice> {
    match (command.verb, command.class) {
        (Verb::Display, _) | (Verb::Reset, Class::QStatus) => display::run(host, command, &issuer.origin),
        (Verb::Define | Verb::Alter | Verb::Delete | Verb::Set, _) => change::run(host, command, issuer),
        (Verb::Clear, Class::TopicStr) => {
            host.engine(|engine| topics::clear(engine, &command.name, &issuer.origin))
        }
        (Verb::Clear, _) => host.engine(|engine| {
            let queue = change::existing(engine, &Command { kind: Some(Kind::QLocal), ..command.clone() })?;
            engine.clear(queue.object_name()).map(|()| MessageId::QueueCleared.into())
        }),
        (Verb::Ping, Class::Qmgr) => Ok(MessageId::QmgrPinged.into()),
        (Verb::Reset, Class::Qmgr) => {
            host.engine(Engine::publish_statistics);
            Ok(MessageId::QmgrReset.into())
        }
        (Verb::Refresh, Class::Qmgr) => refresh_qmgr(host, command, issuer),
        (Verb::Suspend | Verb::Resume, _) => {
            host.engine(|engine| membership::suspend_or_resume(engine, command))
        }
        (_, Class::Conn | Class::Chinit | Class::Cmdserv | Class::Security) => {
            host.control(command, &Object::new(Kind::Conn, &command.name)).map(Reply::from)
        }
        _ => {
            let mut command = command.clone();
            if command.name.is_empty() {
                command.name = Kind::Listener.template().unwrap_or_default().into();
            }
            let undefined = || {
                host.surroundings()
                    .undefined_listener(&command.name)
                    .filter(|_| command.class == Class::Listener)
            };
            let object = host
                .engine(|engine| change::existing(engine, &command))
                .or_else(|notice| undefined().map(Into::into).ok_or(notice))?;
            host.control(&command, &object).map(Reply::from)
        }
    }
}

/// TYPE(CONFIGEV) describes every object in an event. TYPE(PROXYSUB) has no partners to tell.
fn refresh_qmgr(host: &impl Host, command: &Command, issuer: &Issuer) -> Result<Reply, Notice> {
    let kind = command
        .word(Parameter::RefreshType)
        .ok_or_else(|| MessageId::MissingParameter.with("REFRESH QMGR needs TYPE."))?;
    if kind == "CONFIGEV" {
        let wanted = command.word(Parameter::RefreshedType).filter(|word| word != "ALL");
        let pattern = command.word(Parameter::RefreshedName).unwrap_or_default();
        let minutes = command
            .word(Parameter::RefreshedSince)
            .and_then(|word| word.parse().ok())
            .filter(|&minutes| minutes > 0);
        for &class in
            Class::STORED.iter().filter(|class| wanted.as_ref().is_none_or(|word| *word == class.to_string()))
        {
            let describe = |engine: &mut Engine, object: &Object| {
                if minutes.is_none_or(|minutes| engine.is_altered_within(object, minutes)) {
                    engine.raise_configuration(Reason::CONFIG_REFRESH_OBJECT, &[object], issuer);
                }
                None
            };
            display::each_chunk(host, class, &pattern, describe, drop);
        }
    }
    Ok(MessageId::QmgrRefreshed.into())
}

fn raise_command_event(engine: &mut Engine, command: &Command, issuer: &Issuer) {
    let qmgr = engine.qmgr_object();
    if qmgr.is(Attr::CMDEV, "DISABLED") || qmgr.is(Attr::CMDEV, "NODISPLAY") && command.verb == Verb::Display
    {
        return;
    }
    let Some(pcf) = command.without_secrets().to_pcf() else { return };
    let context =
        [issuer.fields(engine.name()), vec![(selector::COMMAND, Data::Integer(pcf.command))]].concat();
    let (reason, data) = match issuer.via {
        Via::Message => (Reason::COMMAND_PCF, pcf.fields),
        _ => (
            Reason::COMMAND_MQSC,
            vec![(selector::COMMAND_MQSC, Data::Text(weir_mqsc::write_items(command).join(" ")))],
        ),
    };
    engine.raise(
        EventQueue::Command,
        reason,
        vec![(selector::COMMAND_CONTEXT, Data::Group(context)), (selector::COMMAND_DATA, Data::Group(data))],
    );
}
