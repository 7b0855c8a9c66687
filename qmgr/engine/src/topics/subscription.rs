//! A subscription, from when it is made until it is removed. Its attributes are a SUB object's,
//! whether an administrator or an application made it.

use std::sync::Arc;

use jiff::Timestamp;
use weir_objects::{Attr, Key, Object, Value};
use weir_selector::{Selector, SelectorError};
use weir_types::{Id, MqResult, Name, Reason};

use super::Lineage;
use super::pattern::Pattern;
use crate::clock::Micros;
use crate::view::Holder;
use crate::{Engine, Record, Subscriber, Write};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct SubscriptionId(u64);

pub(crate) struct Subscription {
    pub object: Arc<Object>,
    pub subscriber: Subscriber,
    pub pattern: Pattern,
    pub selector: Option<Selector>,
    pub destination: (Name, Name),
    /// With none, a copy keeps the publisher's.
    pub correlation_id: Id,
    pub level: u8,
    pub is_durable: bool,
    pub is_managed: bool,
    pub is_on_request: bool,
    pub activity: Activity,
}

#[derive(Default)]
pub(crate) struct Activity {
    pub holder: Option<Holder>,
    pub resumed: Option<Timestamp>,
    pub messages: u64,
    pub last_message: Option<Timestamp>,
    expires: Option<Micros>,
}

impl Subscription {
    pub fn new(object: Object, subscriber: Subscriber) -> MqResult<Self> {
        let pattern = if object.is(Attr::WSCHEMA, "CHAR") {
            Pattern::of_characters(&subscriber.topic)?
        } else {
            Pattern::of_levels(&subscriber.topic)?
        };
        Ok(Self {
            pattern,
            selector: parse_selector(object.text(Attr::SELECTOR), Reason::SELECTOR_SYNTAX_ERROR)?,
            destination: (object.named(Attr::DEST), object.named(Attr::DESTQMGR)),
            correlation_id: Id(bytes_of(&object, Attr::DESTCORL)),
            level: object.number(Attr::SUBLEVEL) as u8,
            is_durable: object.is(Attr::DURABLE, "YES"),
            is_managed: object.is(Attr::DESTCLAS, "MANAGED"),
            is_on_request: object.is(Attr::REQONLY, "YES"),
            activity: Activity::default(),
            object: object.into(),
            subscriber,
        })
    }

    pub fn is_hidden_by(&self, lineage: &Lineage) -> bool {
        self.pattern.stem_levels < lineage.blocked_levels()
    }
}

/// Zeros if the object has no such value.
pub(super) fn bytes_of<const N: usize>(object: &Object, attr: Attr) -> [u8; N] {
    let Some(Value::Bytes(bytes)) = object.get(attr) else { return [0; N] };
    bytes[..].try_into().unwrap_or([0; N])
}

/// `None` for a blank one. `syntax` is the reason to give for a mistake in it.
pub(crate) fn parse_selector(text: &str, syntax: Reason) -> MqResult<Option<Selector>> {
    if text.trim().is_empty() {
        return Ok(None);
    }
    match text.parse::<Selector>() {
        Ok(selector) if selector.is_always_false() => {
            Err(Reason::SELECTOR_ALWAYS_FALSE.because("no message could ever match the selector"))
        }
        Ok(selector) => Ok(Some(selector)),
        Err(error @ SelectorError::TooLong(_)) => {
            Err(Reason::SELECTION_STRING_ERROR.because(error.to_string()))
        }
        Err(error) => Err(syntax.because(error.to_string())),
    }
}

impl Engine {
    pub(super) fn subscription(&self, id: SubscriptionId) -> &Subscription {
        &self.topics.subscriptions[&id]
    }

    pub(super) fn activity(&mut self, id: SubscriptionId) -> &mut Activity {
        &mut self.topics.subscriptions.get_mut(&id).expect("it was found under the same lock").activity
    }

    pub(super) fn subscription_at(&self, key: &Key) -> Option<(SubscriptionId, &Subscription)> {
        self.topics.by_key.get(key).map(|&id| (id, self.subscription(id)))
    }

    /// The attributes of the topic that its wildcards start below.
    pub(super) fn lineage_of(&self, subscription: &Subscription) -> Lineage {
        self.lineage_along(subscription.pattern.stem().iter().map(String::as_str))
    }

    /// Keeps a new subscription, or one that replaces another with its key and its pattern.
    pub(super) fn save_subscription(&mut self, subscription: Subscription) -> SubscriptionId {
        if subscription.is_durable {
            let record =
                Record::Subscription(Arc::clone(&subscription.object), subscription.subscriber.clone());
            self.journal.push(Write::Put(record));
        }
        self.install_subscription(subscription)
    }

    pub(crate) fn restore_subscription(
        &mut self,
        object: Arc<Object>,
        subscriber: Subscriber,
    ) -> MqResult<()> {
        self.install_subscription(Subscription::new(Arc::unwrap_or_clone(object), subscriber)?);
        Ok(())
    }

    fn install_subscription(&mut self, mut subscription: Subscription) -> SubscriptionId {
        let (key, topics) = (subscription.object.key(), &mut self.topics);
        self.objects.insert(key.clone(), Arc::clone(&subscription.object));
        let id = *topics.by_key.entry(key).or_insert_with(|| {
            topics.last_id.0 += 1;
            topics.last_id
        });
        topics.tree.change_subscriptions(&subscription.pattern, |set| _ = set.insert(id));
        subscription.activity = topics.subscriptions.remove(&id).map(|old| old.activity).unwrap_or_default();
        let created = self.clock.to_monotonic(subscription.subscriber.created_unix_micros);
        let tenths = Some(subscription.object.number(Attr::EXPIRY)).filter(|&tenths| tenths >= 0);
        if let Some(due) = subscription.activity.expires {
            self.timers.subscriptions.remove(&(due, id));
        }
        subscription.activity.expires = tenths.map(|tenths| created + tenths * 100_000);
        self.timers.subscriptions.extend(subscription.activity.expires.map(|due| (due, id)));
        topics.subscriptions.insert(id, subscription);
        id
    }

    /// Returns whether there was one with this key.
    pub(crate) fn delete_subscription(&mut self, key: &Key) -> bool {
        self.topics.by_key.get(key).copied().inspect(|&id| self.remove_subscription(id)).is_some()
    }

    pub(crate) fn remove_subscription(&mut self, id: SubscriptionId) {
        let Some(subscription) = self.topics.subscriptions.remove(&id) else { return };
        let key = subscription.object.key();
        self.topics.tree.change_subscriptions(&subscription.pattern, |set| _ = set.remove(&id));
        self.topics.by_key.remove(&key);
        self.objects.remove(&key);
        if let Some(due) = subscription.activity.expires {
            self.timers.subscriptions.remove(&(due, id));
        }
        if subscription.is_durable {
            self.journal.push(Write::RemoveObject(key));
        }
        if subscription.is_managed {
            self.abandon_queue(subscription.destination.0);
        }
    }
}
