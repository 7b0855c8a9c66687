//! What must hold for a queue to trigger. The decision and its explanation both ask here.

use std::sync::Arc;

use weir_objects::{Attr, Class, Key, Kind, Object};

use super::When;
use crate::clock::Micros;
use crate::entry::PRIORITY_MAX;
use crate::queue::Queue;
use crate::{BodyId, Engine, Position};

/// Those that do not concern the messages.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Condition {
    SwitchedOn,
    Armed,
    NoReader,
    GetsAllowed,
    Process,
    InitiationQueue,
    InitiationQueueEnabled,
    Monitor,
}

impl Condition {
    pub const ALL: [Self; 8] = [
        Self::SwitchedOn,
        Self::Armed,
        Self::NoReader,
        Self::GetsAllowed,
        Self::Process,
        Self::InitiationQueue,
        Self::InitiationQueueEnabled,
        Self::Monitor,
    ];
}

impl Engine {
    pub(super) fn meets(&self, queue: &Queue, condition: Condition) -> bool {
        let trigger = &queue.settings.trigger;
        let initiation = || self.queue_named(trigger.initiation_queue).map(|(_, initq)| initq);
        match condition {
            Condition::SwitchedOn => trigger.when.is_some(),
            Condition::Armed => queue.triggering.awaited.is_none(),
            Condition::NoReader => trigger.when == Some(When::Every) || queue.opens.input == 0,
            Condition::GetsAllowed => queue.settings.get_enabled,
            Condition::Process => {
                self.process_of(queue).is_some()
                    || queue.settings.is_xmitq && queue.object.is_default(Attr::PROCESS)
            }
            Condition::InitiationQueue => {
                initiation().is_some_and(|it| it.settings.kind == Kind::QLocal && !it.settings.is_xmitq)
            }
            Condition::InitiationQueueEnabled => {
                initiation().is_some_and(|it| it.settings.put_enabled && it.settings.get_enabled)
            }
            Condition::Monitor => initiation().is_some_and(|it| it.opens.input > 0),
        }
    }

    pub(super) fn process_of(&self, queue: &Queue) -> Option<&Arc<Object>> {
        self.object(&Key::new(Class::Process, queue.object.text(Attr::PROCESS)))
    }

    /// Whether the put that makes `count` messages that count calls for a trigger.
    pub(super) fn is_due_at_put(&self, queue: &Queue, when: When, count: u32) -> bool {
        match when {
            When::First => {
                count == 1 || self.clock.micros() - queue.triggering.last >= self.limits.trigger_interval
            }
            When::Every => true,
            When::Depth(depth) => count >= depth,
        }
    }

    /// When TRIGAGE makes a trigger due. Messages that are not yet committed are looked at again later.
    pub(super) fn batch_deadline(&self, queue: &Queue) -> Option<Micros> {
        let trigger = &queue.settings.trigger;
        let age_max = trigger.age_max.filter(|_| queue.qualifying_depth() > 0)?;
        let firsts = (trigger.priority_min..=PRIORITY_MAX)
            .filter_map(|priority| queue.ready.first_from(Position::new(priority, BodyId(0))))
            .filter(|(position, _)| position.priority() >= trigger.priority_min);
        Some(firsts.map(|(_, entry)| entry.arrived).min().unwrap_or(self.clock.micros()) + age_max)
    }
}

impl Queue {
    pub(super) fn qualifying_depth(&self) -> u32 {
        self.depth_from(self.settings.trigger.priority_min)
    }
}
