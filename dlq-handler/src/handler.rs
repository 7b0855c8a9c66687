//! Working through a dead-letter queue by a table of rules.

use std::collections::{HashSet, VecDeque};
use std::time::Instant;

use weir_client::MqResult;

use crate::{DeadLetterQueue, Letter, Outcome, Table};

/// A letter that is waiting for its next attempt.
struct Pending {
    letter: Letter,
    /// The index of the rule, and how often it has been tried.
    progress: (usize, u32),
    due: Instant,
}

struct Handler<'a, R> {
    queue: &'a DeadLetterQueue,
    table: &'a Table,
    report: R,
    /// The interval is the same for all, so they are in the order that they fall due.
    pending: VecDeque<Pending>,
    /// The letters that a failed attempt has put back, which the queue will give once more.
    returned: HashSet<u128>,
}

/// Returns when the table's WAIT has passed with nothing to do. `report` is told of each message's fate.
pub fn handle(queue: &DeadLetterQueue, table: &Table, report: impl FnMut(String)) -> MqResult<()> {
    let mut handler = Handler { queue, table, report, pending: VecDeque::new(), returned: HashSet::new() };
    loop {
        let due = handler.pending.front().map(|next| next.due.saturating_duration_since(Instant::now()));
        let letters = queue.unseen(due.unwrap_or(table.wait))?;
        if letters.is_empty() && due.is_none() {
            return Ok(());
        }
        // Those that have waited go first, which keeps their order where it can be kept.
        let now = Instant::now();
        let waited = handler.pending.partition_point(|pending| pending.due <= now);
        let letters: Vec<_> =
            letters.into_iter().filter(|letter| !handler.returned.remove(&letter.token)).collect();
        let retries: Vec<_> = handler.pending.drain(..waited).map(|it| (it.letter, it.progress)).collect();
        for (letter, progress) in
            retries.into_iter().chain(letters.into_iter().map(|letter| (letter, (0, 0))))
        {
            handler.attempt(letter, progress)?;
        }
    }
}

impl<R: FnMut(String)> Handler<'_, R> {
    fn attempt(&mut self, letter: Letter, (first, mut attempts): (usize, u32)) -> MqResult<()> {
        let id = letter.message.descriptor.message_id;
        if letter.header.is_none() {
            (self.report)(format!("AMQ8721I: Message {id} has no valid MQDLH, and is left."));
            return Ok(());
        }
        let rules = self.table.rules.iter().enumerate().skip(first);
        for (index, rule) in rules.filter(|(_, rule)| rule.patterns.iter().all(|it| it.matches(&letter))) {
            let Some(action) = rule.action else {
                (self.report)(format!("Message {id} is left, by the rule on line {}.", rule.line));
                return Ok(());
            };
            let outcome = self.queue.act(&letter, action)?;
            attempts += 1;
            let said = format!("Message {id}, by the rule on line {}, {outcome}.", rule.line);
            if !matches!(outcome, Outcome::Refused(_)) {
                self.returned.remove(&letter.token);
                (self.report)(said);
                return Ok(());
            }
            self.returned.insert(letter.token);
            (self.report)(format!("{said} That was attempt {attempts} of {}.", rule.attempts));
            if attempts < rule.attempts {
                let due = Instant::now() + self.table.retry_interval;
                self.pending.push_back(Pending { letter, progress: (index, attempts), due });
                return Ok(());
            }
            attempts = 0;
        }
        (self.report)(format!("Message {id} is left, since no further rule matches it."));
        Ok(())
    }
}
