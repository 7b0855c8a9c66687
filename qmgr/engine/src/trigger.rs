//! Triggering: when a queue's messages call for a program, a message goes to its initiation queue.

use weir_objects::{Attr, Class, Key, Kind, Object};
use weir_types::headers::{Addressed, Trigger};
use weir_types::{Name, Text};

use crate::delivery::Outgoing;
use crate::queue::{Queue, Settings};
use crate::resolve::Route;
use crate::syncpoint::{PendingTrigger, Unit};
use crate::{Engine, Origin, QueueId};

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct TriggerSettings {
    /// `None` under NOTRIGGER or TRIGTYPE(NONE).
    when: Option<When>,
    priority_min: u8,
    pub initiation_queue: Name,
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
        Self {
            when: when.map(|(_, when)| when),
            priority_min: queue.number(Attr::TRIGMPRI) as u8,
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
        let count = queue.depth_from(queue.settings.trigger.priority_min);
        let is_due = match when {
            When::First => {
                count == 1 || self.clock.micros() - queue.last_trigger >= self.limits.trigger_interval
            }
            When::Every => true,
            When::Depth(depth) => count >= depth,
        };
        if is_due {
            self.trigger(unit, id, when, true);
        }
    }

    /// Triggers once for messages that are already there.
    pub(crate) fn trigger_for_backlog(&mut self, id: QueueId, cause: Cause) {
        let Some(queue) = self.queues.get(&id) else { return };
        let (when, needed) = match queue.settings.trigger.when {
            None => return,
            Some(When::Every) if cause == Cause::ReaderLeft => return,
            Some(when @ When::Depth(depth)) => (when, depth),
            Some(when) => (when, 1),
        };
        if queue.depth_from(queue.settings.trigger.priority_min) >= needed {
            self.in_own_unit(|engine, unit| engine.trigger(unit, id, when, cause != Cause::SettingsChanged));
        }
    }

    pub(crate) fn trigger_after_change(&mut self, id: QueueId, before: &Settings) {
        let after = &self.queue(id).settings;
        let conditions = |settings: &Settings| (settings.trigger.when, settings.trigger.priority_min);
        let (put_enabled, get_enabled) =
            (after.put_enabled && !before.put_enabled, after.get_enabled && !before.get_enabled);
        if conditions(after) != conditions(before) {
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

    fn trigger(&mut self, unit: &mut Unit, id: QueueId, when: When, needs_monitor: bool) {
        let queue = self.queue(id);
        if when != When::Every && queue.opens.input > 0 || !queue.settings.get_enabled {
            return;
        }
        let Some((initiation_queue, _)) =
            self.queue_named(queue.settings.trigger.initiation_queue).filter(|(_, initq)| {
                let settings = &initq.settings;
                let is_usable = settings.kind == Kind::QLocal
                    && !settings.is_xmitq
                    && settings.put_enabled
                    && settings.get_enabled;
                is_usable && (initq.opens.input > 0 || !needs_monitor)
            })
        else {
            return;
        };
        let Some(trigger) = self.trigger_for(queue) else { return };
        if let When::Depth(_) = when {
            self.save(Object::clone(&queue.object).with(Attr::TRIGGER, false));
        }
        self.queue_mut(id).last_trigger = self.clock.micros();
        self.put_trigger(unit, initiation_queue, &trigger, when != When::Every);
    }

    /// `None` if the queue needs a process and has none.
    fn trigger_for(&self, queue: &Queue) -> Option<Trigger> {
        let process_name = queue.object.named(Attr::PROCESS);
        let process = self.object(&Key::new(Class::Process, process_name.as_str()));
        let text = |attr| process.map_or("", |process| process.text(attr));
        (process.is_some() || process_name.is_blank() && queue.settings.is_xmitq).then(|| Trigger {
            queue: queue.settings.name.field(),
            process: process_name.field(),
            trigger_data: Text::new(queue.object.text(Attr::TRIGDATA)),
            application_type: process.map_or(-1, |process| process.number(Attr::APPLTYPE) as i32),
            application: Text::new(text(Attr::APPLICID)),
            environment_data: Text::new(text(Attr::ENVRDATA)),
            user_data: Text::new(text(Attr::USERDATA)),
        })
    }

    fn put_trigger(
        &mut self,
        unit: &mut Unit,
        initiation_queue: QueueId,
        trigger: &Trigger,
        survives_backout: bool,
    ) {
        let stamp = self.qmgr_stamp();
        let message = trigger.to_message().with(|descriptor| descriptor.put = stamp);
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
