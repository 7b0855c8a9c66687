//! DISPLAY TPSTATUS, SBSTATUS and PUBSUB.

use weir_objects::{Attr, Kind, Object};
use weir_types::MqResult;

use super::pattern::Pattern;
use super::subscription::Subscription;
use crate::{ConnectionId, Engine};

impl Engine {
    /// The strings in the topic tree that match a pattern with `#` and `+`.
    pub fn topic_strings(&self, pattern: &str) -> MqResult<Vec<String>> {
        Ok(self.topics.tree.matching(&Pattern::of_levels(pattern)?, |_| true))
    }

    /// The node's own status, or one for each of its subscribers or its publishers.
    pub fn topic_statuses(&self, topic: &str, kind: Kind) -> Vec<Object> {
        let Some(node) = self.topics.tree.find(topic) else { return Vec::new() };
        let (status, lineage) = (Object::new(kind, topic), self.lineage(topic));
        let subscriptions =
            self.subscriptions_to(topic, &lineage).into_iter().map(|id| self.subscription(id));
        match kind {
            Kind::TpSub => {
                subscriptions.map(|subscription| self.with_activity(status.clone(), subscription)).collect()
            }
            Kind::TpPub if node.publishers == 0 => Vec::new(),
            Kind::TpPub => self
                .connection_ids()
                .into_iter()
                .flat_map(|id| self.publisher_statuses(id, &status))
                .collect(),
            _ => {
                let inherited = kind
                    .attributes()
                    .iter()
                    .filter(|(attr, _)| attr.is_settable(Kind::Topic) && *attr != Attr::TYPE);
                let values =
                    inherited.filter_map(|&(attr, _)| Some((attr, lineage.source(attr).get(attr)?.clone())));
                let status = values
                    .fold(status, |status, (attr, value)| status.with(attr, value))
                    .renamed(topic)
                    .with(Attr::ADMIN, node.object.as_ref().map_or("", |object| object.name()))
                    .with(Attr::RETAINED, node.retained.is_some())
                    .with(Attr::PUBCOUNT, node.publishers)
                    .with(Attr::SUBCOUNT, subscriptions.len());
                vec![status]
            }
        }
    }

    fn publisher_statuses(&self, id: ConnectionId, blank: &Object) -> impl Iterator<Item = Object> {
        let handles = self.connections[&id].handles.values();
        let publishing =
            handles.filter(|object| object.subject.topic().is_some_and(|topic| **topic == *blank.name()));
        publishing.map(move |object| {
            let (count, last) = object.publications;
            let mut status = blank.clone().with(Attr::ACTCONN, id.to_string()).with(Attr::NUMPUBS, count);
            self.set_date(&mut status, (Attr::LPUBDATE, Attr::LPUBTIME), last);
            status
        })
    }

    /// `None` for the template.
    pub fn subscription_status(&self, object: &Object) -> Option<Object> {
        let (_, subscription) = self.subscription_at(&object.key())?;
        let status = Object::new(Kind::SbStatus, object.name())
            .with(Attr::TOPICSTR, subscription.pattern.text.as_str());
        Some(self.with_activity(status, subscription))
    }

    fn with_activity(&self, status: Object, Subscription { object, activity, .. }: &Subscription) -> Object {
        let copied = [Attr::SUBID, Attr::SUBUSER, Attr::DURABLE, Attr::SUBTYPE];
        let values = copied.into_iter().filter_map(|attr| Some((attr, object.get(attr)?.clone())));
        let mut status = values
            .fold(status, |status, (attr, value)| status.with(attr, value))
            .with(Attr::ACTCONN, activity.holder.map_or(ConnectionId(0), |(id, _)| id).to_string())
            .with(Attr::NUMMSGS, activity.messages);
        self.set_date(&mut status, (Attr::RESMDATE, Attr::RESMTIME), activity.resumed);
        self.set_date(&mut status, (Attr::LMSGDATE, Attr::LMSGTIME), activity.last_message);
        status
    }

    /// A subscription with its whole topic string in place of the part that it was given.
    pub(crate) fn with_resolved_topic(&self, object: Object) -> Object {
        match self.subscription_at(&object.key()) {
            Some((_, found)) => {
                object.with(Attr::TOPICSTR, found.pattern.text.as_str()).with_word(Attr::DISTYPE, "RESOLVED")
            }
            None => object,
        }
    }

    pub fn pubsub_status(&self) -> Object {
        Object::new(Kind::Pubsub, self.name.as_str())
            .with_word(Attr::STATUS, if self.limits.has_pubsub { "ACTIVE" } else { "INACTIVE" })
            .with(Attr::SUBCOUNT, self.topics.subscriptions.len())
            .with(Attr::TPCOUNT, self.topics.tree.len())
    }
}
