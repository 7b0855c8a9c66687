//! The one timer structure, and the expiry that it serves.

use std::collections::BTreeSet;
use std::mem;

use crate::clock::Micros;
use crate::entry::Held;
use crate::{Engine, Fetch, Position, QueueId};

/// Keeps the lock short when many messages fall due together.
const EXPIRIES_PER_TICK_MAX: usize = 1000;

#[derive(Default)]
pub(crate) struct Timers {
    /// Only ready entries are here, so nothing expires in a unit of work or in doubt.
    pub due: BTreeSet<(Micros, QueueId, Position)>,
    awaiting_report: Vec<Held>,
}

/// An expired message that asked for a report, for which its content is needed.
pub struct Expired {
    held: Held,
    pub fetch: Fetch,
}

impl Engine {
    /// When `tick` next has work, in monotonic microseconds.
    pub fn next_due(&self) -> Option<Micros> {
        let reports = (!self.timers.awaiting_report.is_empty()).then_some(Micros::MIN);
        [reports, self.timers.due.first().map(|&(due, ..)| due), self.statistics_due()]
            .into_iter()
            .flatten()
            .min()
    }

    /// Each message returned must come back, with its content, through `report_expiry`.
    pub fn tick(&mut self) -> Vec<Expired> {
        for _ in 0..EXPIRIES_PER_TICK_MAX {
            match self.timers.due.first() {
                Some(&(due, queue, position)) if due <= self.clock.micros() => self.expire(queue, position),
                _ => break,
            }
        }
        if self.statistics_due().is_some_and(|due| due <= self.clock.micros()) {
            self.publish_statistics();
        }
        let awaiting = mem::take(&mut self.timers.awaiting_report);
        awaiting.into_iter().map(|held| Expired { fetch: self.peek(&held), held }).collect()
    }

    pub(crate) fn expire(&mut self, queue: QueueId, position: Position) {
        let held = self.take(queue, position).expect("only a ready entry expires");
        self.discards += 1;
        self.tally(Some(queue), |counts| counts.expired += 1);
        if held.entry.reports_expiry {
            self.timers.awaiting_report.push(held);
        } else {
            self.queue_mut(queue).held -= 1;
            self.erase(&held);
        }
    }

    /// The report and the removal commit together.
    pub fn report_expiry(&mut self, expired: Expired) {
        self.in_own_unit(|engine, unit| {
            if let Some(content) = &expired.fetch.content {
                engine.report_expired(unit, content);
            }
            unit.gets.push(expired.held);
        });
        self.serve_waiters();
    }
}
