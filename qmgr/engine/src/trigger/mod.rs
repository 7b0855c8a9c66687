//! Triggering: when a queue's messages call for a program, a message goes to its initiation queue.

mod conditions;
mod explanation;
mod programs;

use std::collections::VecDeque;

use weir_objects::{Attr, Object};
use weir_types::headers::{Addressed, Trigger};
use weir_types::{Id, Name, Text};

use crate::clock::Micros;
use crate::delivery::Outgoing;
use crate::queue::{Queue, Settings};
use crate::resolve::Route;
use crate::syncpoint::{PendingTrigger, Unit};
use crate::{Engine, Origin, QueueId};
use conditions::Condition;
pub use explanation::TriggerExplanation;
pub use programs::ProgramNote;

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct TriggerSettings {
    /// `None` under NOTRIGGER or TRIGTYPE(NONE).
    when: Option<When>,
    priority_min: u8,
    /// TRIGREARM and TRIGAGE, which only a depth trigger has.
    rearms: bool,
    age_max: Option<Micros>,
    pub initiation_queue: Name,
}

/// What has come of a queue's triggers. None of it is stored, so a restart arms every TRIGREARM.
#[derive(Default)]
pub(crate) struct Triggering {
    last: Micros,
    /// Under TRIGREARM, the trigger message whose program has yet to close the queue or end.
    awaited: Option<Id>,
    programs: VecDeque<programs::Program>,
}

#[derive(Clone, Copy, PartialEq)]
enum When {
    First,
    Every,
    Depth(u32),
}

/// Why a queue is looked at, other than for a put.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Cause {
    ReaderLeft,
    SettingsChanged,
    WayCleared,
    BatchAged,
}

impl Triggering {
    pub fn new(now: Micros) -> Self {
        Self { last: now, ..Self::default() }
    }
}

impl TriggerSettings {
    pub fn of(queue: &Object) -> Self {
        let when = [
            ("FIRST", When::First),
            ("EVERY", When::Every),
            ("DEPTH", When::Depth(queue.number(Attr::TRIGDPTH) as u32)),
        ]
        .into_iter()
        .find(|(word, _)| queue.is(Attr::TRIGGER, "YES") && queue.is(Attr::TRIGTYPE, word));
        let is_depth = matches!(when, Some((_, When::Depth(_))));
        Self {
            when: when.map(|(_, when)| when),
            priority_min: queue.number(Attr::TRIGMPRI) as u8,
            rearms: is_depth && queue.is(Attr::TRIGREARM, "YES"),
            age_max: Some(queue.number(Attr::TRIGAGE) * 1000).filter(|&age| is_depth && age > 0),
            initiation_queue: queue.named(Attr::INITQ),
        }
    }
}

impl Engine {
    /// The put is already counted in the queue's depth.
    pub(crate) fn trigger_after_put(&mut self, unit: &mut Unit, id: QueueId, priority: u8) {
        let queue = self.queue(id);
        let Some(when) =
            queue.settings.trigger.when.filter(|_| priority >= queue.settings.trigger.priority_min)
        else {
            return;
        };
        let is_due = self.is_due_at_put(queue, when, queue.qualifying_depth());
        self.trigger_if_due(unit, id, (when, is_due), true);
    }

    /// Triggers once for messages that are already there. Each cause but the timer arms a TRIGREARM,
    /// since its program has gone, or its trigger message may have.
    pub(crate) fn trigger_for_backlog(&mut self, id: QueueId, cause: Cause) {
        let Some(queue) = self.queues.get_mut(&id) else { return };
        if cause != Cause::BatchAged {
            queue.triggering.awaited = None;
        }
        let (when, needed) = match queue.settings.trigger.when {
            None => return,
            Some(when @ When::Depth(depth)) => (when, depth),
            Some(_) if cause == Cause::BatchAged => return,
            Some(When::Every) if cause == Cause::ReaderLeft => return,
            Some(when) => (when, 1),
        };
        let is_due = queue.qualifying_depth() >= needed;
        self.in_own_unit(|engine, unit| {
            engine.trigger_if_due(unit, id, (when, is_due), cause != Cause::SettingsChanged)
        });
    }

    pub(crate) fn trigger_after_change(&mut self, id: QueueId, before: &Settings) {
        let (after, is_disarmed) = (&self.queue(id).settings, self.queue(id).triggering.awaited.is_some());
        let conditions =
            |Settings { trigger, .. }: &Settings| (trigger.when, trigger.priority_min, trigger.age_max);
        let (put_enabled, get_enabled) =
            (after.put_enabled && !before.put_enabled, after.get_enabled && !before.get_enabled);
        if conditions(after) != conditions(before) || is_disarmed {
            self.trigger_for_backlog(id, Cause::SettingsChanged);
        } else if get_enabled {
            self.trigger_for_backlog(id, Cause::WayCleared);
        }
        if put_enabled || get_enabled {
            self.trigger_initiated_by(id);
        }
    }

    /// An initiation queue has become usable.
    pub(crate) fn trigger_initiated_by(&mut self, initiation_queue: QueueId) {
        let queues: Vec<_> = self.queues_initiated_by(self.queue(initiation_queue).settings.name).collect();
        queues.into_iter().for_each(|id| self.trigger_for_backlog(id, Cause::WayCleared));
    }

    pub(crate) fn queues_initiated_by(&self, name: Name) -> impl Iterator<Item = QueueId> {
        self.initiated.range((name, QueueId(0))..=(name, QueueId(u64::MAX))).map(|&(_, id)| id)
    }

    /// A batch that is not yet due is looked at again when it reaches TRIGAGE.
    fn trigger_if_due(
        &mut self,
        unit: &mut Unit,
        id: QueueId,
        (when, is_due): (When, bool),
        needs_monitor: bool,
    ) {
        let queue = self.queue(id);
        let deadline = if is_due { Some(Micros::MIN) } else { self.batch_deadline(queue) };
        let holds =
            |condition| self.meets(queue, condition) || condition == Condition::Monitor && !needs_monitor;
        match deadline.filter(|_| Condition::ALL.into_iter().all(holds)) {
            Some(due) if due <= self.clock.micros() => self.trigger(unit, id, when),
            Some(due) => _ = self.timers.batches.insert((due, id)),
            None => {}
        }
    }

    fn trigger(&mut self, unit: &mut Unit, id: QueueId, when: When) {
        let queue = self.queue(id);
        let (trigger, settings) = (self.trigger_for(queue), queue.settings.trigger);
        if matches!(when, When::Depth(_)) && !settings.rearms {
            self.save(Object::clone(&queue.object).with(Attr::TRIGGER, false));
        }
        let (now, message_id) = (self.clock.micros(), self.ids.new_id());
        let triggering = &mut self.queue_mut(id).triggering;
        (triggering.last, triggering.awaited) = (now, settings.rearms.then_some(message_id));
        let initiation_queue = self.queue_ids[&settings.initiation_queue];
        self.put_trigger(unit, initiation_queue, (&trigger, message_id), when != When::Every);
    }

    fn trigger_for(&self, queue: &Queue) -> Trigger {
        let process = self.process_of(queue);
        let text = |attr| process.map_or("", |process| process.text(attr));
        Trigger {
            queue: queue.settings.name.field(),
            process: queue.object.named(Attr::PROCESS).field(),
            trigger_data: Text::new(queue.object.text(Attr::TRIGDATA)),
            application_type: process.map_or(-1, |process| process.number(Attr::APPLTYPE) as i32),
            application: Text::new(text(Attr::APPLICID)),
            environment_data: Text::new(text(Attr::ENVRDATA)),
            user_data: Text::new(text(Attr::USERDATA)),
        }
    }

    fn put_trigger(
        &mut self,
        unit: &mut Unit,
        initiation_queue: QueueId,
        (trigger, message_id): (&Trigger, Id),
        survives_backout: bool,
    ) {
        let stamp = self.qmgr_stamp();
        let message = trigger.to_message().with(|it| (it.put, it.message_id) = (stamp, message_id));
        let outgoing = Outgoing { may_stream: false, ..Outgoing::new(message.clone(), Origin::Qmgr) };
        let error =
            match self.prepare_delivery(&Route::direct(initiation_queue), outgoing, Default::default()) {
                Ok(delivery) => {
                    let placed = delivery.parts.into_iter().map(|part| self.place(part).held);
                    return unit
                        .triggers
                        .extend(placed.map(|held| PendingTrigger { held, survives_backout }));
                }
                Err(error) => error,
            };
        let addressed =
            Addressed { queue: self.queue(initiation_queue).settings.name, qmgr: self.name, message };
        let what = format!("the trigger message for {}", trigger.queue);
        if self.dead_lettering_trigger {
            return self.drop_undeliverable(&what, &error);
        }
        self.dead_lettering_trigger = true;
        self.dead_letter_or_drop(unit, &addressed, Origin::Qmgr, &error, &what);
        self.dead_lettering_trigger = false;
    }
}
