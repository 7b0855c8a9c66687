//! Retained publications. Each is an entry on a queue that no name reaches, so it is committed,
//! stored and expired as any message is. Of two on one topic, the one that was put later stays.

use std::sync::Arc;

use weir_objects::{Attr, Kind, Object};
use weir_types::properties::name;
use weir_types::{MqResult, Reason, Report};

use super::pattern::Pattern;
use super::publish::{Copies, Publication};
use super::subscription::SubscriptionId;
use crate::delivery::{Outgoing, Part, Shared};
use crate::entry::Entry;
use crate::{Engine, Position, QueueId, Retained};

pub const RETAINED: QueueId = QueueId(0);

pub(crate) fn holding_queue() -> Arc<Object> {
    Object::new(Kind::QLocal, "SYSTEM.RETAINED.PUB.QUEUE")
        .with_word(Attr::STATQ, "OFF")
        .with_word(Attr::MSGDLVSQ, "FIFO")
        .into()
}

impl Publication {
    /// As a newcomer would get it. One that no queue could take would fail every subscription to it.
    pub(super) fn retained_length(&self) -> MqResult<usize> {
        let message = self.head.message.clone().property(name::IS_RETAINED, true)?;
        let copy =
            Outgoing { shared: self.shared.clone(), ..Outgoing::new(message, self.head.origin.clone()) };
        Ok(copy.measure().1)
    }

    pub(super) fn to_retained(&self) -> Part {
        let head = Arc::new(self.head.clone());
        let retained = Arc::new(Retained { topic: self.topic.clone(), head: Arc::clone(&head) });
        Part {
            queue: RETAINED,
            content: head,
            shape: None,
            shared: self.shared.clone(),
            retained: Some(retained),
            is_reported: false,
        }
    }
}

impl Engine {
    /// An entry has become ready on the holding queue.
    pub(crate) fn note_retained(&mut self, position: Position) {
        let retained =
            Arc::clone(self.queue(RETAINED).ready[position].retained().expect("it is on the holding queue"));
        let mut other = None;
        self.topics.tree.change(&retained.topic, |node| {
            other = node.retained.map(|old| old.min(position));
            node.retained = node.retained.max(Some(position));
        });
        other.into_iter().for_each(|older| self.discard_retained(older));
    }

    /// An entry has left the holding queue.
    pub(crate) fn forget_retained(&mut self, position: Position, entry: &Entry) {
        let topic = &entry.retained().expect("it was on the holding queue").topic;
        self.topics.tree.change(topic, |node| _ = node.retained.take_if(|own| *own == position));
    }

    fn discard_retained(&mut self, position: Position) {
        let held = self.take(RETAINED, position).expect("the tree knows only ready entries");
        self.queue_mut(RETAINED).held -= 1;
        self.erase(&held);
    }

    /// The topics with a retained publication that are `pattern` or, if that ends in `*`, start as it does.
    pub fn retained_topics(&self, pattern: &str) -> Vec<String> {
        let (plain, wildcard) = pattern.strip_suffix('*').map_or((pattern, ""), |start| (start, "*"));
        let escaped = plain.replace('%', "%%").replace('*', "%*").replace('?', "%?");
        let pattern = Pattern::of_characters(&(escaped + wildcard)).expect("it has just been escaped");
        self.topics.tree.matching(&pattern, |node| node.retained.is_some())
    }

    pub fn clear_retained(&mut self, topic: &str) {
        if let Some(position) = self.topics.tree.find(topic).and_then(|node| node.retained) {
            self.count_discard();
            self.discard_retained(position);
        }
    }

    /// Sends a subscription all the retained publications that it matches, or none. Returns how many.
    pub(super) fn send_retained(&mut self, id: SubscriptionId) -> MqResult<u32> {
        let (mut copies, mut count) = (Copies::default(), 0);
        for topic in self.topics.tree.matching(&self.subscription(id).pattern, |node| node.retained.is_some())
        {
            let subscription = self.subscription(id);
            let Some(publication) = self.retained_on(topic)?.filter(|publication| {
                subscription.level <= 1
                    && !subscription.is_hidden_by(&publication.lineage)
                    && publication.passes(subscription)
            }) else {
                continue;
            };
            self.add_copy(&mut copies, &publication, publication.addressed_to(subscription)?).map_err(
                |error| {
                    let cause = format!(
                        "the publication retained on {:?} is undeliverable: {error}",
                        publication.topic
                    );
                    Reason::RETAINED_NOT_DELIVERED.because(cause)
                },
            )?;
            copies.delivery.subscriptions.push(id);
            count += 1;
        }
        self.in_own_unit(|engine, unit| engine.place_delivery(unit, copies.delivery));
        Ok(count)
    }

    fn retained_on(&self, topic: String) -> MqResult<Option<Publication>> {
        let now = self.clock.micros();
        let position = self.topics.tree.find(&topic).and_then(|node| node.retained);
        let entry = position
            .map(|position| &self.queue(RETAINED).ready[position])
            .filter(|entry| entry.is_alive(now));
        let Some((entry, retained)) = entry.and_then(|entry| Some((entry, entry.retained()?))) else {
            return Ok(None);
        };
        let mut head = (*retained.head).clone();
        head.message.properties.set(name::IS_RETAINED, true)?;
        let descriptor = &mut head.message.descriptor;
        // Its publisher has had the reports that it asked for.
        (descriptor.expiry, descriptor.report) =
            (entry.tenths_left(now), descriptor.report & Report::DISCARD_MSG.bits());
        let shared = entry.tail().map(|tail| Shared { tail, content: None });
        Ok(Some(Publication { lineage: self.lineage(&topic), topic, head, shared, may_stream: true }))
    }
}
