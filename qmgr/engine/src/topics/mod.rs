//! Publish/subscribe: the topic tree, what its nodes inherit, subscriptions and publications.

mod definition;
mod managed;
mod pattern;
mod publish;
mod retained;
mod status;
mod subscribe;
mod subscription;
mod tree;

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use foldhash::HashMap;
use weir_objects::{Attr, Class, Key, Kind, Object};
use weir_types::{MqResult, Reason, Topic};

pub use managed::MANAGED_PREFIX;
pub(crate) use publish::Publishing;
pub use retained::RETAINED;
pub(crate) use retained::holding_queue;
pub(crate) use subscription::{SubscriptionId, parse_selector};

use crate::{Engine, QueueId};

const BASE_TOPIC: &str = "SYSTEM.BASE.TOPIC";
/// Each level is a node of the tree.
const LEVELS_MAX: usize = 256;

/// What is inherited if SYSTEM.BASE.TOPIC is deleted, or leaves something to its parent.
static BUILT_IN: LazyLock<Object> = LazyLock::new(|| {
    let words = [
        (Attr::CAPEXPRY, "NOLIMIT"),
        (Attr::DEFPRESP, "SYNC"),
        (Attr::DEFPSIST, "YES"),
        (Attr::DURSUB, "YES"),
        (Attr::MCAST, "DISABLED"),
        (Attr::NPMSGDLV, "ALLAVAIL"),
        (Attr::PMSGDLV, "ALLDUR"),
        (Attr::PUB, "ENABLED"),
        (Attr::PUBSCOPE, "ALL"),
        (Attr::SUB, "ENABLED"),
        (Attr::SUBSCOPE, "ALL"),
        (Attr::USEDLQ, "YES"),
    ];
    let base = Object::new(Kind::Topic, BASE_TOPIC)
        .with(Attr::DEFPRTY, 0)
        .with(Attr::MDURMDL, "SYSTEM.DURABLE.MODEL.QUEUE")
        .with(Attr::MNDURMDL, "SYSTEM.NDURABLE.MODEL.QUEUE");
    words.into_iter().fold(base, |base, (attr, word)| base.with_word(attr, word))
});

#[derive(Default)]
pub(crate) struct Topics {
    tree: tree::Tree,
    subscriptions: HashMap<SubscriptionId, subscription::Subscription>,
    by_key: BTreeMap<Key, SubscriptionId>,
    last_id: SubscriptionId,
    /// Managed queues whose subscriptions have gone. Each goes when it is no longer in use.
    abandoned: Vec<QueueId>,
}

/// The topic objects at and above a node, from the root down, each with its number of levels.
pub(crate) struct Lineage(Vec<(usize, Arc<Object>)>);

impl Lineage {
    /// The nearest object that gives the attribute a value of its own.
    pub fn source(&self, attr: Attr) -> &Object {
        self.objects().find(|object| !object.is_default(attr)).unwrap_or(&BUILT_IN)
    }

    pub fn is(&self, attr: Attr, word: &str) -> bool {
        self.source(attr).is(attr, word)
    }

    pub fn number(&self, attr: Attr) -> i64 {
        self.source(attr).number(attr)
    }

    pub fn nearest(&self) -> &Object {
        self.objects().next().unwrap_or(&BUILT_IN)
    }

    /// The nearest first.
    pub fn objects(&self) -> impl Iterator<Item = &Object> {
        self.0.iter().rev().map(|(_, object)| &**object)
    }

    /// WILDCARD(BLOCK) hides the node from a wildcard that comes before this many levels.
    fn blocked_levels(&self) -> usize {
        self.0.iter().rfind(|(_, object)| object.is(Attr::WILDCARD, "BLOCK")).map_or(0, |(levels, _)| *levels)
    }
}

fn check_levels(topic: &str) -> MqResult<()> {
    if topic.split('/').count() > LEVELS_MAX {
        return Err(
            Reason::TOPIC_STRING_ERROR.because(format!("a topic string has at most {LEVELS_MAX} levels"))
        );
    }
    Ok(())
}

impl Engine {
    pub(crate) fn lineage(&self, topic: &str) -> Lineage {
        self.lineage_along(topic.split('/'))
    }

    fn lineage_along<'a>(&self, levels: impl Iterator<Item = &'a str>) -> Lineage {
        let nodes = self.topics.tree.along(levels).enumerate();
        Lineage(nodes.filter_map(|(depth, node)| Some((depth, Arc::clone(node.object.as_ref()?)))).collect())
    }

    /// The topic object that has exactly this string.
    pub fn topic_object(&self, topic: &str) -> Option<&Arc<Object>> {
        self.topics.tree.find(topic)?.object.as_ref()
    }

    fn check_pubsub_enabled(&self) -> MqResult<()> {
        if !self.limits.has_pubsub {
            return Err(Reason::PUBSUB_INHIBITED.because("the queue manager has PSMODE(DISABLED)"));
        }
        Ok(())
    }

    /// The whole topic string.
    pub(crate) fn topic_string(&self, Topic { object, string, .. }: &Topic) -> MqResult<String> {
        let start = match self.object(&Key::new(Class::Topic, object.as_str())) {
            Some(found) => found.text(Attr::TOPICSTR),
            None if object.is_blank() => "",
            None => {
                return Err(
                    Reason::UNKNOWN_OBJECT_NAME.because(format!("{} has no topic {object:?}", self.name))
                );
            }
        };
        let whole = [start, if start.is_empty() || string.is_empty() { "" } else { "/" }, string].concat();
        if (1..=Topic::LENGTH_MAX).contains(&whole.len()) && !whole.contains(['\0', '\n', '\r']) {
            return check_levels(&whole).map(|()| whole);
        }
        Err(Reason::TOPIC_STRING_ERROR
            .because(format!("a topic string is one line of 1 to {} bytes", Topic::LENGTH_MAX)))
    }

    /// Puts a topic object in the tree, or takes it out. Only the base topic is at the root.
    pub(crate) fn hang_topic(&mut self, object: &Arc<Object>, is_present: bool) {
        let hang = |node: &mut tree::Node| {
            if is_present {
                node.object = Some(Arc::clone(object));
            } else {
                node.object.take_if(|own| own.name() == object.name());
            }
        };
        match object.text(Attr::TOPICSTR) {
            _ if object.name() == BASE_TOPIC => self.topics.tree.change_root(hang),
            "" => {}
            topic => self.topics.tree.change(topic, hang),
        }
    }

    pub(crate) fn count_publisher(&mut self, topic: &str, step: i32) {
        self.topics.tree.change(topic, |node| node.publishers = node.publishers.strict_add_signed(step));
    }
}
