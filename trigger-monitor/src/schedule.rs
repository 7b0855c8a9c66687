//! Which trigger runs next, and how a queue whose program gets nowhere is backed off from.

use std::collections::{BTreeMap, VecDeque};
use std::time::{Duration, Instant};

use weir_types::Name;

/// This many runs in a row may come to nothing before the first pause.
const STRIKES_FREE: u32 = 2;
const PAUSE_FIRST: Duration = Duration::from_millis(250);
const PAUSE_MAX: Duration = Duration::from_secs(60);
const WAITING_MAX: usize = 10_000;

/// Has a lane only for a queue that there is something to remember of.
pub struct Schedule<J>(BTreeMap<Name, Lane<J>>);

struct Lane<J> {
    waiting: VecDeque<J>,
    strikes: u32,
    due: Instant,
    first_left: Option<Head>,
}

/// The message that a run has left first on its queue.
#[derive(Clone, Copy)]
pub struct Head {
    pub token: u128,
    pub was_tried: bool,
}

/// What a run means for the next.
#[derive(Debug, PartialEq)]
pub struct Verdict {
    /// It left the same message first as the run before it.
    pub is_stuck: bool,
    pub pause: Duration,
}

impl<J> Lane<J> {
    fn pause(&self) -> Duration {
        let doublings = self.strikes.checked_sub(STRIKES_FREE + 1);
        doublings.map_or(Duration::ZERO, |count| {
            PAUSE_FIRST.saturating_mul(2u32.saturating_pow(count)).min(PAUSE_MAX)
        })
    }
}

impl<J> Schedule<J> {
    pub fn new() -> Self {
        Self(BTreeMap::new())
    }

    fn lane(&mut self, queue: Name, now: Instant) -> &mut Lane<J> {
        self.0.entry(queue).or_insert(Lane {
            waiting: VecDeque::new(),
            strikes: 0,
            due: now,
            first_left: None,
        })
    }

    /// Gives the job back if too many are waiting.
    pub fn add(&mut self, queue: Name, job: J, now: Instant) -> Option<J> {
        let waiting = &mut self.lane(queue, now).waiting;
        if waiting.len() == WAITING_MAX {
            return Some(job);
        }
        waiting.push_back(job);
        None
    }

    pub fn next_due(&self) -> Option<Instant> {
        self.0.values().filter(|lane| !lane.waiting.is_empty()).map(|lane| lane.due).min()
    }

    /// The shortest pause, which counts against nothing.
    pub fn rest(&mut self, queue: Name, now: Instant) {
        let lane = self.lane(queue, now);
        lane.due = lane.due.max(now + PAUSE_FIRST);
    }

    pub fn take_due(&mut self, now: Instant) -> Option<J> {
        let ready = self.0.values_mut().filter(|lane| lane.due <= now && !lane.waiting.is_empty());
        let lane = ready.min_by_key(|lane| lane.due)?;
        lane.due = now + lane.pause();
        lane.waiting.pop_front()
    }

    pub fn judge(
        &mut self,
        queue: Name,
        has_failed: bool,
        first_left: Option<Head>,
        now: Instant,
    ) -> Verdict {
        let lane = self.lane(queue, now);
        let heads = lane.first_left.zip(first_left);
        let is_stuck = heads.is_some_and(|(before, after)| before.token == after.token);
        // It failed on a later message than it began with, so the fault is that message's.
        let got_further = !is_stuck && heads.is_some_and(|(_, after)| after.was_tried);
        lane.strikes =
            if is_stuck || has_failed && !got_further { lane.strikes.saturating_add(1) } else { 0 };
        let pause = lane.pause();
        (lane.first_left, lane.due) = (first_left, now + pause);
        if lane.strikes == 0 && first_left.is_none() && lane.waiting.is_empty() {
            self.0.remove(&queue);
        }
        Verdict { is_stuck, pause }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_queues_10_001st_waiting_job_is_given_back() {
        let (mut schedule, now) = (Schedule::new(), Instant::now());
        assert_eq!((1..).find_map(|job| schedule.add(Name::literal("Q"), job, now)), Some(10_001));
    }

    const A: Name = Name::literal("A");
    const B: Name = Name::literal("B");

    #[test]
    fn pauses_double_up_to_a_minute_and_end_with_a_success() {
        let (mut schedule, now) = (Schedule::<()>::new(), Instant::now());
        let pauses: Vec<_> = (0..40).map(|_| schedule.judge(A, true, None, now).pause.as_millis()).collect();
        assert_eq!((&pauses[..5], pauses[39]), (&[0, 0, 250, 500, 1000][..], 60_000));
        assert_eq!(schedule.judge(A, false, None, now).pause, Duration::ZERO);
    }

    #[test]
    fn a_queue_that_moves_is_not_stuck_however_deep_it_stays() {
        let (mut schedule, now) = (Schedule::<()>::new(), Instant::now());
        let stuck = [1, 2, 3, 3, 4]
            .map(|token| schedule.judge(A, false, Some(Head { token, was_tried: false }), now).is_stuck);
        assert_eq!(stuck, [false, false, false, true, false]);
    }

    #[test]
    fn failing_on_every_message_is_backed_off_from_and_failing_on_some_is_not() {
        let pause_after = |heads: &[(u128, bool)]| {
            let (mut schedule, now) = (Schedule::<()>::new(), Instant::now());
            let fail =
                |&(token, was_tried)| schedule.judge(A, true, Some(Head { token, was_tried }), now).pause;
            heads.iter().map(fail).max().unwrap().as_millis()
        };
        assert_eq!(pause_after(&[(1, true), (2, false), (2, true), (3, false), (3, true)]), 1000);
        assert_eq!(pause_after(&[(1, true), (2, false), (50, true), (51, false), (90, true)]), 0);
    }

    #[test]
    fn a_pause_holds_back_its_own_queue_and_no_other() {
        let (mut schedule, now) = (Schedule::new(), Instant::now());
        let pause = (0..3).map(|_| schedule.judge(A, true, None, now).pause).max().unwrap();
        for (queue, job) in [(A, "first"), (A, "second"), (B, "other")] {
            schedule.add(queue, job, now);
        }
        assert_eq!([(); 2].map(|()| schedule.take_due(now)), [Some("other"), None]);
        assert_eq!(schedule.next_due(), Some(now + pause));
        assert_eq!([(); 2].map(|()| schedule.take_due(now + pause)), [Some("first"), None]);
    }
}
