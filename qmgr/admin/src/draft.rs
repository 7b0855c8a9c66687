//! Changes that are worked out, and not yet made.

use std::collections::BTreeMap;
use std::sync::Arc;

use weir_objects::{Attr, Class, Command, Key, Kind, MessageId, Notice, Object, Verb};

use crate::change::{self, Catalog, Change};
use crate::{membership, system};

#[derive(Default)]
pub(crate) struct Draft {
    /// `None` stands for an object that is deleted.
    pub objects: BTreeMap<Key, Option<Arc<Object>>>,
    /// The topic that was last given each TOPICSTR.
    topics: BTreeMap<String, Key>,
}

/// A catalog as it would be after a draft.
struct Overlay<'a, C>(&'a Draft, &'a C);

impl Draft {
    pub fn define(&mut self, object: Object) {
        if object.kind() == Kind::Topic {
            self.topics.insert(object.text(Attr::TOPICSTR).into(), object.key());
        }
        self.objects.insert(object.key(), Some(object.into()));
    }

    /// For START and STOP: the object must be there, and able to run.
    pub fn check_target(&self, base: &impl Catalog, command: &Command) -> Result<(), Notice> {
        if command.name.is_empty() || command.class == Class::Conn {
            return Ok(());
        }
        let object = change::existing(&Overlay(self, base), command)?;
        object.unable_to_start().filter(|_| command.verb == Verb::Start).map_or(Ok(()), Err)
    }

    pub fn add(&mut self, base: &impl Catalog, command: &Command) -> Result<(), Notice> {
        for change in change::plan(&Overlay(self, base), command)? {
            match change {
                Change::Define(object) => self.define(object),
                Change::Delete(key) => _ = self.objects.insert(key, None),
            }
        }
        Ok(())
    }
}

impl Catalog for Draft {
    fn find(&self, key: &Key) -> Option<Arc<Object>> {
        self.objects.get(key).cloned().flatten()
    }

    fn list(&self, class: Class, prefix: &str) -> Vec<Arc<Object>> {
        let listed = self
            .objects
            .range(Key::new(class, prefix)..)
            .take_while(|(key, _)| key.class == class && key.name.starts_with(prefix));
        listed.filter_map(|(_, object)| object.clone()).collect()
    }

    fn topic_with(&self, string: &str) -> Option<Arc<Object>> {
        self.find(self.topics.get(string)?).filter(|topic| topic.text(Attr::TOPICSTR) == string)
    }
}

impl<C: Catalog> Catalog for Overlay<'_, C> {
    fn find(&self, key: &Key) -> Option<Arc<Object>> {
        self.0.objects.get(key).cloned().unwrap_or_else(|| self.1.find(key))
    }

    fn list(&self, class: Class, prefix: &str) -> Vec<Arc<Object>> {
        let untouched = self
            .1
            .list(class, prefix)
            .into_iter()
            .filter(|object| !self.0.objects.contains_key(&object.key()));
        untouched.chain(self.0.list(class, prefix)).collect()
    }

    fn topic_with(&self, string: &str) -> Option<Arc<Object>> {
        let untouched =
            || self.1.topic_with(string).filter(|topic| !self.0.objects.contains_key(&topic.key()));
        self.0.topic_with(string).or_else(untouched)
    }
}

/// Runs a script's definitions against an imagined new queue manager.
pub struct Rehearsal(Draft);

impl Default for Rehearsal {
    fn default() -> Self {
        Self(system::as_created(Default::default(), 0))
    }
}

impl Rehearsal {
    /// An object that is missing here may exist on the real queue manager, so that is no fault.
    pub fn fault(&mut self, command: &Command) -> Option<Notice> {
        match command.verb {
            Verb::Define | Verb::Alter | Verb::Delete | Verb::Set => {
                let depends_on_state = [
                    MessageId::NotFound,
                    MessageId::SubNotFound,
                    MessageId::RuleNotFound,
                    MessageId::NoAuthorityRecord,
                ];
                let refusal = self
                    .0
                    .add(&Draft::default(), command)
                    .err()
                    .filter(|notice| !depends_on_state.contains(&notice.id));
                refusal.or_else(|| unreachable_address(command))
            }
            Verb::Start => self.0.find(&Key::new(command.class, &command.name))?.unable_to_start(),
            Verb::Suspend | Verb::Resume => membership::named_by(command).err(),
            _ => None,
        }
    }
}

fn unreachable_address(command: &Command) -> Option<Notice> {
    let kind = command.kind.filter(|kind| kind.is_sender() || *kind == Kind::Rqstr)?;
    let sender = command.applied_to(Object::new(kind, &command.name));
    let fault = match sender.text(Attr::CONNAME) {
        _ if !sender.is(Attr::TRPTYPE, "TCP") => Some("Weir has only TRPTYPE(TCP)".into()),
        "" => None,
        conname => weir_wire::addresses(conname).err(),
    };
    let fault = fault.or_else(|| weir_wire::local_address(sender.text(Attr::LOCLADDR)).err())?;
    Some(MessageId::ChannelCannotRun.with(format!("{fault}.")))
}
