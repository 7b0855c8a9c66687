//! What DEFINE, ALTER, DELETE and CLEAR need to know of topics and subscriptions.

use std::sync::Arc;

use weir_engine::{Engine, Origin};
use weir_objects::{Attr, Authorities, Class, Command, Key, Kind, MessageId, Notice, Object, Reply};

use crate::change::Catalog;

/// `None` unless the command gives a SUBID in place of a name.
pub(crate) fn with_subscription_id(catalog: &impl Catalog, command: &Command) -> Option<Option<Arc<Object>>> {
    let id = command.setting(Attr::SUBID)?;
    Some(catalog.list(Class::Sub, "").into_iter().find(|object| object.get(Attr::SUBID) == Some(id)))
}

/// What the queue manager made up for a subscription outlasts a REPLACE, and is not copied to another.
pub(crate) fn keep_generated(new: &mut Object, old: Option<&Object>, command: &Command) {
    let is_managed = |object: &Object| object.is(Attr::DESTCLAS, "MANAGED");
    let keeps_queue = is_managed(new) && old.is_some_and(is_managed);
    for attr in [Attr::DESTCORL, Attr::SUBUSER, Attr::DEST, Attr::DESTQMGR] {
        let is_kept = if matches!(attr, Attr::DEST | Attr::DESTQMGR) {
            keeps_queue
        } else {
            command.setting(attr).is_none()
        };
        if is_kept {
            new.unset(attr);
            old.and_then(|old| old.get(attr)).into_iter().for_each(|kept| new.set(attr, kept.clone()));
        }
    }
}

pub(crate) fn check_topic(catalog: &impl Catalog, topic: &Object) -> Result<(), Notice> {
    let string = Some(topic.text(Attr::TOPICSTR)).filter(|string| !string.is_empty());
    match string.and_then(|string| catalog.topic_with(string)).filter(|rival| rival.name() != topic.name()) {
        Some(rival) => Err(MessageId::TopicStringTaken.with(format!("Topic {} has it.", rival.name()))),
        None => Ok(()),
    }
}

/// A subscription works from the moment it is defined, so what it names must be there already.
pub(crate) fn check_subscription(catalog: &impl Catalog, new: &Object) -> Result<(), Notice> {
    let (old, qmgr) = (catalog.find(&new.key()), catalog.find(&Key::new(Class::Qmgr, "")));
    let require = |attr, class: Class| {
        let (name, is_new) = (new.text(attr), old.as_ref().is_none_or(|old| old.get(attr) != new.get(attr)));
        if is_new && !name.is_empty() && catalog.find(&Key::new(class, name)).is_none() {
            return Err(MessageId::NotFound.with(format!("There is no {class} {name} for {attr}.")));
        }
        Ok(())
    };
    require(Attr::TOPICOBJ, Class::Topic)?;
    let is_local =
        new.is_default(Attr::DESTQMGR) || qmgr.is_some_and(|qmgr| qmgr.name() == new.text(Attr::DESTQMGR));
    match new.text(Attr::DEST) {
        _ if new.is(Attr::DESTCLAS, "MANAGED") || Kind::Sub.template() == Some(new.name()) => Ok(()),
        "" => Err(MessageId::MissingParameter.with("A subscription needs DEST, or DESTCLAS(MANAGED).")),
        _ if is_local => require(Attr::DEST, Class::Queue),
        _ => Ok(()),
    }
}

/// CLEAR TOPICSTR. A final `*` stands for any ending, and clears those that the origin may.
pub(crate) fn clear(engine: &mut Engine, pattern: &str, origin: &Origin) -> Result<Reply, Notice> {
    let mut topics = engine.retained_topics(pattern);
    let may_clear = |topic: &str| engine.check_topic_authority(origin, topic, Authorities::CLR);
    if pattern.ends_with('*') {
        topics.retain(|topic| may_clear(topic).is_ok());
    } else {
        may_clear(pattern)?;
    }
    if topics.is_empty() {
        return Err(MessageId::NoRetainedMessage.with(""));
    }
    topics.iter().for_each(|topic| engine.clear_retained(topic));
    Ok(MessageId::TopicStringCleared.into())
}
