//! The one timer structure, and the messages that leave a queue without a get: those that expire,
//! and those that are backed out more often than BOTHRESH allows.

use std::collections::BTreeSet;
use std::mem;

use crate::clock::Micros;
use crate::entry::Held;
use crate::syncpoint::Unit;
use crate::topics::SubscriptionId;
use crate::trigger::Cause;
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
    /// When a queue's oldest message may reach TRIGAGE.
    pub batches: BTreeSet<(Micros, QueueId)>,
    pub awaiting_content: Vec<(Vec<Held>, Departure)>,
}

#[derive(Clone, Copy)]
pub(crate) enum Departure {
    /// It asked for a report.
    Expired,
    Poison,
}

/// Messages that leave their queue together, and cannot until their contents have been read.
pub struct Departing {
    members: Vec<Held>,
    why: Departure,
    pub fetches: Vec<Fetch>,
}

impl Engine {
    /// When `tick` next has work, in monotonic microseconds.
    pub fn next_due(&self) -> Option<Micros> {
        let reports = (!self.timers.awaiting_content.is_empty()).then_some(Micros::MIN);
        let Timers { due, marks, subscriptions, batches, .. } = &self.timers;
        let [due, mark] = [due, marks].map(|timers| timers.first().map(|&(due, ..)| due));
        let batch = batches.first().map(|&(due, _)| due);
        [reports, due, mark, batch, subscriptions.first().map(|&(due, _)| due), self.statistics_due()]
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
        while let Some(&(_, id)) = self.timers.batches.first().filter(|(due, _)| *due <= self.clock.micros())
        {
            self.timers.batches.pop_first();
            self.trigger_for_backlog(id, Cause::BatchAged);
        }
        self.serve_waiters();
        if self.statistics_due().is_some_and(|due| due <= self.clock.micros()) {
            self.publish_statistics();
        }
        let awaiting = mem::take(&mut self.timers.awaiting_content);
        let departing = |(members, why): (Vec<Held>, _)| Departing {
            fetches: members.iter().map(|held| self.peek(held)).collect(),
            members,
            why,
        };
        awaiting.into_iter().map(departing).collect()
    }

    pub(crate) fn expire(&mut self, queue: QueueId, position: Position) {
        let held = self.take(queue, position).expect("only a ready entry expires");
        self.discards += 1;
        self.tally(Some(queue), |counts, _| counts.expired += 1);
        if held.entry.reports_expiry {
            self.timers.awaiting_content.push((vec![held], Departure::Expired));
        } else {
            self.queue_mut(queue).held -= 1;
            self.erase(&held);
        }
    }

    /// The removal commits together with the report, or with the move. What cannot be moved stays.
    pub fn finish_departure(&mut self, Departing { members, why, fetches }: Departing) {
        let mut unit = Unit::default();
        let contents: Option<Vec<_>> = fetches.iter().map(Fetch::content).collect();
        let may_leave = match why {
            Departure::Expired => {
                contents.iter().flatten().for_each(|content| self.report_expired(&mut unit, content));
                true
            }
            Departure::Poison => {
                contents.is_some_and(|contents| self.move_poison(&mut unit, members[0].queue, &contents))
            }
        };
        unit.gets = members;
        if may_leave {
            self.commit_unit(unit, Ticket::default())
        } else {
            self.backout_unit(unit, false)
        }
        self.serve_waiters();
    }
}
