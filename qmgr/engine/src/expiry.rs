//! The one timer structure, and the messages that leave a queue without a get: those that expire,
//! and those that are backed out more often than BOTHRESH allows.

use std::collections::BTreeSet;
use std::mem;

use weir_objects::Attr;

use crate::clock::Micros;
use crate::entry::Held;
use crate::syncpoint::Unit;
use crate::topics::SubscriptionId;
use crate::{Engine, Fetch, Position, QueueId, Ticket};

/// Keeps the lock short when many messages fall due together.
const EXPIRIES_PER_TICK_MAX: usize = 1000;

#[derive(Default)]
pub(crate) struct Timers {
    /// Only ready entries are here, so nothing expires in a unit of work or in doubt.
    pub due: BTreeSet<(Micros, QueueId, Position)>,
    /// Shared browse marks, some of which may have gone already.
    pub marks: BTreeSet<(Micros, QueueId, Position)>,
    pub subscriptions: BTreeSet<(Micros, SubscriptionId)>,
    awaiting_content: Vec<(Held, Departure)>,
}

#[derive(Clone, Copy)]
pub(crate) enum Departure {
    /// It asked for a report.
    Expired,
    Poison,
}

/// A message that cannot leave its queue until its content has been read.
pub struct Departing {
    held: Held,
    why: Departure,
    pub fetch: Fetch,
}

impl Engine {
    /// When `tick` next has work, in monotonic microseconds.
    pub fn next_due(&self) -> Option<Micros> {
        let reports = (!self.timers.awaiting_content.is_empty()).then_some(Micros::MIN);
        let Timers { due, marks, subscriptions, .. } = &self.timers;
        let [due, mark] = [due, marks].map(|timers| timers.first().map(|&(due, ..)| due));
        [reports, due, mark, subscriptions.first().map(|&(due, _)| due), self.statistics_due()]
            .into_iter()
            .flatten()
            .min()
    }

    /// Each message returned must come back, with its content, through `finish_departure`.
    pub fn tick(&mut self) -> Vec<Departing> {
        for _ in 0..EXPIRIES_PER_TICK_MAX {
            match self.timers.due.first() {
                Some(&(due, queue, position)) if due <= self.clock.micros() => self.expire(queue, position),
                _ => break,
            }
        }
        while let Some(&(due, queue, position)) =
            self.timers.marks.first().filter(|(due, ..)| *due <= self.clock.micros())
        {
            self.timers.marks.pop_first();
            self.lapse_mark(queue, position, due);
        }
        while let Some(&(_, id)) =
            self.timers.subscriptions.first().filter(|(due, _)| *due <= self.clock.micros())
        {
            self.remove_subscription(id);
        }
        self.serve_waiters();
        if self.statistics_due().is_some_and(|due| due <= self.clock.micros()) {
            self.publish_statistics();
        }
        let awaiting = mem::take(&mut self.timers.awaiting_content);
        awaiting.into_iter().map(|(held, why)| Departing { fetch: self.peek(&held), held, why }).collect()
    }

    pub(crate) fn expire(&mut self, queue: QueueId, position: Position) {
        let held = self.take(queue, position).expect("only a ready entry expires");
        self.discards += 1;
        self.tally(Some(queue), |counts, _| counts.expired += 1);
        if held.entry.reports_expiry {
            self.timers.awaiting_content.push((held, Departure::Expired));
        } else {
            self.queue_mut(queue).held -= 1;
            self.erase(&held);
        }
    }

    /// For a ready message that has just been backed out.
    pub(crate) fn remove_if_poison(&mut self, id: QueueId, position: Position, backout_count: u32) {
        let threshold = self.queues.get(&id).map_or(0, |queue| queue.object.number(Attr::BOTHRESH));
        if threshold > 0 && i64::from(backout_count) > threshold {
            let held = self.take(id, position).expect("it has just been released");
            self.timers.awaiting_content.push((held, Departure::Poison));
        }
    }

    /// The removal commits together with the report, or with the move. What cannot be moved stays.
    pub fn finish_departure(&mut self, Departing { held, why, fetch }: Departing) {
        let mut unit = Unit::default();
        let may_leave = match (why, &fetch.content()) {
            (Departure::Expired, content) => {
                content.iter().for_each(|content| self.report_expired(&mut unit, content));
                true
            }
            (Departure::Poison, content) => {
                content.as_ref().is_some_and(|content| self.move_poison(&mut unit, &held, content))
            }
        };
        unit.gets.push(held);
        if may_leave {
            self.commit_unit(unit, Ticket::default())
        } else {
            self.backout_unit(unit, false)
        }
        self.serve_waiters();
    }
}
