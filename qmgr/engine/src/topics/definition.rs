//! Making and changing subscriptions: what MQSUB and DEFINE SUB have in common, and the latter.

use weir_objects::{Attr, Key, Kind, Object, Value};
use weir_types::{MqResult, Reason, Topic};

use super::subscription::{Subscription, SubscriptionId};
use crate::{Engine, Origin, Subscriber};

const UNALTERABLE: [(Attr, Reason); 7] = [
    (Attr::DURABLE, Reason::DURABILITY_NOT_ALTERABLE),
    (Attr::TOPICOBJ, Reason::TOPIC_NOT_ALTERABLE),
    (Attr::TOPICSTR, Reason::TOPIC_NOT_ALTERABLE),
    (Attr::WSCHEMA, Reason::TOPIC_NOT_ALTERABLE),
    (Attr::SELECTOR, Reason::SELECTOR_NOT_ALTERABLE),
    (Attr::DESTCLAS, Reason::DEST_CLASS_NOT_ALTERABLE),
    (Attr::SUBLEVEL, Reason::SUBLEVEL_NOT_ALTERABLE),
];

/// Any SUB object but the template.
fn is_subscription(object: &Object) -> bool {
    object.kind() == Kind::Sub && Kind::Sub.template() != Some(object.name())
}

pub(super) fn topic_of(object: &Object) -> Topic {
    Topic {
        object: object.named(Attr::TOPICOBJ),
        string: object.text(Attr::TOPICSTR).into(),
        alternate_user: None,
    }
}

pub(super) fn check_alterable(old: &Object, new: &Object) -> MqResult<()> {
    match UNALTERABLE.iter().find(|&&(attr, _)| old.get(attr) != new.get(attr)) {
        Some((attr, reason)) => Err(reason.because(format!("a subscription's {attr} cannot be changed"))),
        None => Ok(()),
    }
}

impl Subscription {
    pub(super) fn check_unheld(&self) -> MqResult<()> {
        match self.activity.holder {
            Some((holder, _)) => {
                Err(Reason::SUBSCRIPTION_IN_USE
                    .because(format!("connection {holder} has the subscription open")))
            }
            None => Ok(()),
        }
    }
}

impl Engine {
    /// For DEFINE and ALTER, of a topic or a subscription.
    pub(crate) fn check_pubsub_definition(&self, object: &Object) -> MqResult<()> {
        if object.kind() == Kind::Topic {
            super::check_levels(object.text(Attr::TOPICSTR))?;
        }
        let old = self.object(&object.key());
        if object.kind() == Kind::Topic
            && old.is_some_and(|old| old.get(Attr::TOPICSTR) != object.get(Attr::TOPICSTR))
        {
            return Err(
                Reason::TOPIC_NOT_ALTERABLE.because("a topic's TOPICSTR cannot be changed: delete it first")
            );
        }
        match self.subscription_at(&object.key()) {
            _ if !is_subscription(object) => Ok(()),
            Some((_, old)) if old.is_durable => check_alterable(&old.object, object),
            Some((_, old)) => old.check_unheld(),
            None => match self.draft_subscription(object.clone(), Origin::Qmgr) {
                // A script that is applied as a whole may be about to define it.
                Err(error) if error.reason == Reason::UNKNOWN_OBJECT_NAME => Ok(()),
                drafted => self.check_creatable(&drafted?),
            },
        }
    }

    pub(crate) fn check_subscription_unheld(&self, key: &Key) -> MqResult<()> {
        self.subscription_at(key).map_or(Ok(()), |(_, subscription)| subscription.check_unheld())
    }

    /// Defines any object. A subscription acts as its SUBUSER, who by default is whoever defines it.
    pub fn define_for(&mut self, mut object: Object, issuer: &Origin) {
        if !is_subscription(&object) {
            return self.define(object);
        }
        let (name, user) = (object.name().to_owned(), object.text(Attr::SUBUSER));
        let owner = if user.is_empty() { issuer.clone() } else { Origin::User(user.into()) };
        object.set(Attr::SUBUSER, owner.user());
        let made = match self.subscription_at(&object.key()) {
            Some((id, _)) => self.alter_subscription(id, object, owner),
            None => self
                .draft_subscription(object, owner)
                .and_then(|draft| self.create_subscription(draft))
                .and_then(|id| {
                    if self.subscription(id).is_on_request {
                        Ok(())
                    } else {
                        self.send_retained(id).map(drop)
                    }
                }),
        };
        self.log.extend(
            made.err().map(|error| format!("The definition of subscription {name:?} met a fault: {error}.")),
        );
        self.serve_waiters();
    }

    pub(super) fn draft_subscription(&self, object: Object, owner: Origin) -> MqResult<Subscription> {
        let (topic, created_unix_micros) =
            (self.topic_string(&topic_of(&object))?, self.clock.now.wall.as_microsecond());
        Subscription::new(object, Subscriber { owner, topic, created_unix_micros, is_grouped: false })
    }

    pub(super) fn check_creatable(&self, draft: &Subscription) -> MqResult<()> {
        let lineage = self.lineage_of(draft);
        let refusal = |reason: Reason, attr, word| {
            Err(reason.because(format!("topic {} has {attr}({word})", lineage.source(attr).name())))
        };
        if lineage.is(Attr::SUB, "DISABLED") {
            refusal(Reason::SUB_INHIBITED, Attr::SUB, "DISABLED")
        } else if draft.is_durable && lineage.is(Attr::DURSUB, "NO") {
            refusal(Reason::DURABILITY_NOT_ALLOWED, Attr::DURSUB, "NO")
        } else if draft.is_managed {
            self.managed_model(&lineage, draft.is_durable).map(drop)
        } else {
            Ok(())
        }
    }

    /// Gives it its id, and its queue if it is managed.
    pub(super) fn create_subscription(&mut self, draft: Subscription) -> MqResult<SubscriptionId> {
        self.check_creatable(&draft)?;
        let (mut object, id) = (Object::clone(&draft.object), Value::Bytes(self.ids.new_id().0.into()));
        if draft.is_managed {
            object.set(Attr::DEST, self.create_managed_queue(&self.lineage_of(&draft), draft.is_durable)?);
            object.set(Attr::DESTQMGR, self.name);
        }
        if object.get(Attr::DESTCORL).is_none() {
            object.set(Attr::DESTCORL, id.clone());
        }
        object.set(Attr::SUBID, id);
        self.keep_subscription(object, draft.subscriber)
    }

    /// `check_alterable` has passed it.
    pub(super) fn alter_subscription(
        &mut self,
        id: SubscriptionId,
        object: Object,
        owner: Origin,
    ) -> MqResult<()> {
        let old = self.subscription(id);
        let kept = if old.is_managed { &[Attr::DEST, Attr::DESTQMGR][..] } else { &[] };
        let object = kept.iter().fold(object, |object, &attr| object.with(attr, old.object.text(attr)));
        self.keep_subscription(object, Subscriber { owner, ..old.subscriber.clone() }).map(drop)
    }

    fn keep_subscription(&mut self, mut object: Object, subscriber: Subscriber) -> MqResult<SubscriptionId> {
        self.stamp(&mut object);
        let selector_type = if object.is_default(Attr::SELECTOR) { "NONE" } else { "STANDARD" };
        Ok(self.save_subscription(Subscription::new(
            object.with_word(Attr::SELTYPE, selector_type),
            subscriber,
        )?))
    }
}
