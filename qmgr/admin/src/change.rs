//! DEFINE, ALTER, DELETE and SET. A command is first turned into changes, which are all checked
//! before any is made, so one that fails changes nothing.

use std::sync::Arc;

use weir_engine::{ChannelIntent, Engine, Issuer};
use weir_objects::{Attr, Class, Command, Key, Kind, MessageId, Notice, Object, Parameter, Reply, Verb};
use weir_types::Reason;

use crate::{Host, Surroundings, authority, authority_records, channel_rules, topics};

pub(crate) enum Change {
    Define(Object),
    Delete(Key),
}

/// The definitions that a command is worked out against.
pub(crate) trait Catalog {
    fn find(&self, key: &Key) -> Option<Arc<Object>>;
    /// The objects of a class whose names start with `prefix`.
    fn list(&self, class: Class, prefix: &str) -> Vec<Arc<Object>>;
    /// The topic object with this TOPICSTR.
    fn topic_with(&self, string: &str) -> Option<Arc<Object>>;
}

impl Catalog for Engine {
    fn find(&self, key: &Key) -> Option<Arc<Object>> {
        self.object(key).cloned()
    }

    fn list(&self, class: Class, prefix: &str) -> Vec<Arc<Object>> {
        self.objects(class, prefix, None).cloned().collect()
    }

    fn topic_with(&self, string: &str) -> Option<Arc<Object>> {
        self.topic_object(string).cloned()
    }
}

pub(crate) fn run(host: &impl Host, command: &Command, issuer: &Issuer) -> Result<Reply, Notice> {
    if command.verb == Verb::Delete {
        check_not_running(host, &key(command))?;
    }
    host.engine(|engine| {
        let mut changes = plan(engine, command)?;
        if let [Change::Define(object)] = &changes[..] {
            authority::check_definition(engine, object, &issuer.origin)?;
            let is_new = engine.find(&object.key()).is_none();
            changes
                .extend(engine.creator_record(&issuer.origin, object).filter(|_| is_new).map(Change::Define));
        }
        let (force, purge) = (command.has(Parameter::Force), command.has(Parameter::Purge));
        changes.iter().try_for_each(|change| change.check(engine, force, purge))?;
        changes.into_iter().for_each(|change| change.make(engine, issuer));
        Ok(MessageId::success(command.verb, command.class).into())
    })
}

pub(crate) fn check_not_running(host: &impl Host, key: &Key) -> Result<(), Notice> {
    let id = if key.class == Class::Channel { MessageId::ChannelInUse } else { MessageId::InUse };
    if host.surroundings().is_running(key) {
        Err(id.with(format!("Stop {} first.", key.name)))
    } else {
        Ok(())
    }
}

impl Change {
    pub fn check(&self, engine: &Engine, force: bool, purge: bool) -> Result<(), Notice> {
        match self {
            Self::Define(object) => engine.check_define(object, force),
            Self::Delete(key) => engine.check_delete(key, purge),
        }
    }

    pub fn make(self, engine: &mut Engine, issuer: &Issuer) {
        let key = match &self {
            Self::Define(object) => object.key(),
            Self::Delete(key) => key.clone(),
        };
        let before = engine.find(&key);
        match self {
            Self::Define(object) => engine.define_for(object, &issuer.origin),
            Self::Delete(_) => engine.delete(&key),
        }
        let after = engine.find(&key);
        let reason = match (&before, &after) {
            (None, _) => Reason::CONFIG_CREATE_OBJECT,
            (Some(_), Some(_)) => Reason::CONFIG_CHANGE_OBJECT,
            (Some(deleted), None) => {
                if key.class == Class::Channel && key.variant.is_empty() {
                    engine.set_channel_intent(deleted.object_name(), ChannelIntent::Inactive);
                }
                Reason::CONFIG_DELETE_OBJECT
            }
        };
        engine.raise_configuration(
            reason,
            &before.iter().chain(&after).map(Arc::as_ref).collect::<Vec<_>>(),
            issuer,
        );
    }
}

pub(crate) fn plan(catalog: &impl Catalog, command: &Command) -> Result<Vec<Change>, Notice> {
    let object = match (command.verb, command.class) {
        (_, Class::Chlauth) => return channel_rules::plan(catalog, command),
        (_, Class::Authrec) => return authority_records::plan(catalog, command),
        (Verb::Delete, _) => return delete(catalog, command),
        (Verb::Define, _) => define(catalog, command)?,
        _ => command.applied_to(Object::clone(&*existing(catalog, command)?)),
    };
    check_consistent(catalog, &object)?;
    Ok(vec![Change::Define(object)])
}

pub(crate) fn key(command: &Command) -> Key {
    match command.kind {
        _ if command.word(Parameter::ChannelTable).as_deref() == Some("CLNTTBL") => {
            Key::of(Kind::Clntconn, &command.name)
        }
        Some(kind) => Key::of(kind, &command.name),
        None => Key::new(command.class, &command.name),
    }
}

pub(crate) fn not_found(command: &Command) -> Notice {
    let is_channel_action = command.class == Class::Channel
        && !matches!(command.verb, Verb::Alter | Verb::Display | Verb::Delete);
    let id = match command.class {
        _ if is_channel_action => MessageId::ChannelNotFound,
        Class::Sub | Class::SbStatus => MessageId::SubNotFound,
        Class::TpStatus => MessageId::NoTopicStatus,
        _ => MessageId::NotFound,
    };
    id.with(format!(
        "There is no {} {}.",
        command.kind.map_or(command.class.into(), Kind::noun),
        command.name
    ))
}

/// The object that the command names, which must be of the kind that it says.
pub(crate) fn existing(catalog: &impl Catalog, command: &Command) -> Result<Arc<Object>, Notice> {
    let client_channel =
        || (command.class == Class::Channel).then(|| catalog.find(&Key::of(Kind::Clntconn, &command.name)));
    let object = topics::with_subscription_id(catalog, command)
        .unwrap_or_else(|| catalog.find(&key(command)))
        .or_else(|| client_channel().flatten())
        .ok_or_else(|| not_found(command))?;
    check_kind(&object, command).map(|()| object)
}

fn check_kind(object: &Object, command: &Command) -> Result<(), Notice> {
    let id = if command.class == Class::Channel { MessageId::ChannelWrongKind } else { MessageId::WrongKind };
    match command.kind {
        Some(kind) if kind != object.kind() => {
            Err(id.with(format!("{} is a {}, not a {kind}.", object.name(), object.kind())))
        }
        _ => Ok(()),
    }
}

fn define(catalog: &impl Catalog, command: &Command) -> Result<Object, Notice> {
    let kind = command.kind.expect("a checked DEFINE has a kind");
    let old = catalog.find(&key(command));
    if let Some(old) = &old {
        check_kind(old, command)?;
        if !command.has(Parameter::Replace) {
            let id = match command.class {
                Class::Channel => MessageId::ChannelExists,
                Class::Sub => MessageId::SubExists,
                _ => MessageId::AlreadyExists,
            };
            return Err(id.with(format!("{} is defined. REPLACE defines it afresh.", command.name)));
        }
    }
    let mut object = command.applied_to(pattern(catalog, command, kind)?);
    for attr in [Attr::CRDATE, Attr::CRTIME, Attr::DEFTYPE, Attr::SUBID] {
        if let Some(kept) = old.as_ref().filter(|_| !attr.is_settable(kind)).and_then(|old| old.get(attr)) {
            object.set(attr, kept.clone());
        }
    }
    if kind == Kind::Sub {
        topics::keep_generated(&mut object, old.as_deref(), command);
    }
    let required: &[Attr] = match kind {
        _ if command.name.starts_with("SYSTEM.") => &[],
        Kind::Sdr => &[Attr::CONNAME, Attr::XMITQ],
        Kind::Svr => &[Attr::XMITQ],
        Kind::Rqstr | Kind::Clussdr | Kind::Clntconn => &[Attr::CONNAME],
        _ => &[],
    };
    match required.iter().find(|&&attr| object.is_default(attr) && command.setting(attr).is_none()) {
        Some(attr) => Err(MessageId::MissingParameter.with(format!("A {kind} channel needs {attr}."))),
        None => Ok(object),
    }
}

/// A copy of the LIKE object, or else of the kind's live template.
fn pattern(catalog: &impl Catalog, command: &Command, kind: Kind) -> Result<Object, Notice> {
    let Some(like) = command.word(Parameter::Like) else {
        let template = kind
            .template()
            .and_then(|name| catalog.find(&Key::of(kind, name)))
            .filter(|found| found.kind() == kind);
        return Ok(template.map_or_else(
            || Object::new(kind, &command.name),
            |template| template.copy_as(kind, &command.name),
        ));
    };
    match catalog.find(&Key::of(kind, &like)) {
        Some(source) if source.kind() == kind => Ok(source.copy_as(kind, &command.name)),
        Some(source) => {
            Err(MessageId::LikeWrongKind.with(format!("{like} is a {}, not a {kind}.", source.kind())))
        }
        None => {
            Err(MessageId::NotFound.with(format!("There is no {} {like} for LIKE to copy.", kind.noun())))
        }
    }
}

fn delete(catalog: &impl Catalog, command: &Command) -> Result<Vec<Change>, Notice> {
    match existing(catalog, command) {
        Err(notice)
            if matches!(notice.id, MessageId::NotFound | MessageId::SubNotFound)
                && command.has(Parameter::IgnoreState) =>
        {
            Ok(Vec::new())
        }
        found => {
            let object = found?;
            let mut changes = vec![Change::Delete(object.key())];
            if command.parameter(Parameter::DeleteAuthority) != Some(&false.into()) {
                changes.extend(authority_records::of_object(catalog, &object).map(Change::Delete));
            }
            Ok(changes)
        }
    }
}

/// Rules between attributes. Most references to other objects are not checked: scripts set them first.
fn check_consistent(catalog: &impl Catalog, object: &Object) -> Result<(), Notice> {
    let is_set = |attr| !object.is_default(attr);
    for (one, other) in [(Attr::CLUSTER, Attr::CLUSNL), (Attr::REPOS, Attr::REPOSNL)] {
        if is_set(one) && is_set(other) {
            return Err(MessageId::BadValue.with(format!("Only one of {one} and {other} may be set.")));
        }
    }
    if is_set(Attr::SSLPEER) {
        crate::channel_rules::check_pattern(object, Attr::SSLPEER)?;
    }
    match object.kind() {
        Kind::Topic => topics::check_topic(catalog, object),
        Kind::Sub => topics::check_subscription(catalog, object),
        _ => Ok(()),
    }
}
