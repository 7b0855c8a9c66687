//! Finding the first message that a get may have.
//!
//! A selector needs a message's content. What is in memory is judged here, a bounded amount at a
//! time. For the rest the search gives up with `Unjudged`, and goes on once it has the verdicts.

use std::collections::BTreeMap;
use std::sync::Arc;

use weir_selector::Selector;
use weir_types::GetOptions;

use crate::entry::{Entry, IdHash};
use crate::fetch::Fetch;
use crate::grouping::GroupPlace;
use crate::ready::{Criteria, Ready};
use crate::syncpoint::Unit;
use crate::view::{Holder, Sieve};
use crate::{Engine, Position, QueueId};

/// A sieve takes in this many messages at a time, and asks for as many to be read.
const SIEVE_STEP: usize = 256;
const READ_BYTES_MAX: usize = 4 << 20;
/// The messages that one search judges or takes in before it lets go of the lock.
const EFFORT_MAX: usize = 4096;

pub(crate) struct Search<'a> {
    pub queue: QueueId,
    pub holder: Holder,
    pub criteria: Criteria,
    pub options: GetOptions,
    /// The handle's selector has no say over the message under the cursor, or the rest of a group.
    pub is_sifted: bool,
    /// Its puts count too.
    pub unit: Option<&'a Unit>,
}

/// Messages whose contents must be read, so that a handle's selector can judge them.
pub struct Unjudged {
    pub fetches: Vec<Fetch>,
    selector: Arc<Selector>,
    queue: QueueId,
    holder: Holder,
}

pub struct Verdicts {
    verdicts: Vec<(Position, bool)>,
    queue: QueueId,
    holder: Holder,
}

impl Unjudged {
    /// For once they are read. It needs no lock.
    pub fn judge(self) -> Verdicts {
        let verdict = |fetch: &Fetch| (fetch.position, fetch.passes(&self.selector).unwrap_or(false));
        Verdicts {
            verdicts: self.fetches.iter().map(verdict).collect(),
            queue: self.queue,
            holder: self.holder,
        }
    }
}

type Found = Result<Option<Position>, Box<Unjudged>>;

impl Sieve {
    fn record(&mut self, position: Position, passes: bool) {
        match self.candidates.get_mut(&position) {
            Some(verdict) if passes => *verdict = true,
            Some(_) => _ = self.candidates.remove(&position),
            None => _ = self.own.insert(position, passes),
        }
    }
}

impl Engine {
    pub fn record_verdicts(&mut self, Verdicts { verdicts, queue, holder }: Verdicts) {
        if let Some(sieve) = self.queues.get_mut(&queue).and_then(|queue| queue.views.sieves.get_mut(&holder))
        {
            verdicts.into_iter().for_each(|(position, passes)| sieve.record(position, passes));
        }
    }

    /// What has expired is discarded on the way.
    pub(crate) fn search(&mut self, search: &Search) -> Found {
        let own = self.search_unit(search)?;
        let (mut from, mut effort) = (self.prepare_search(search), 0);
        let mut wholes = Wholes::default();
        loop {
            let found = self
                .first_candidate(search, from, &mut wholes)
                .map(|(at, entry)| (at, entry.is_alive(self.clock.micros())));
            let (frontier, is_judged) = self.sieve(search).map_or((Position::LAST, true), |sieve| {
                (sieve.frontier, found.is_some_and(|(position, _)| sieve.candidates[&position]))
            });
            match found {
                Some((position, false)) => {
                    self.expire(search.queue, position);
                    wholes = Wholes::default();
                }
                Some((position, _)) if is_judged => {
                    return Ok(Some(own.map_or(position, |own| own.min(position))));
                }
                None if frontier == Position::LAST => return Ok(own),
                _ if effort >= EFFORT_MAX => return Err(self.unjudged(search, Vec::new())),
                Some((position, _)) => self.judge_ready(search, position)?,
                None => self.advance_frontier(search),
            }
            effort += if found.is_some() { 1 } else { SIEVE_STEP };
            from = found.map_or(from.max(frontier), |(position, _)| position);
        }
    }

    /// Builds the indexes that the search needs, and says where it can start.
    fn prepare_search(&mut self, search: &Search) -> Position {
        let queue = self.queue_mut(search.queue);
        queue.ready.prepare(&search.criteria, search.options.intersects(WHOLE));
        if search.options.contains(GetOptions::UNMARKED_BROWSE_MSG) {
            queue.views.unmarked_from(search.holder, &queue.ready)
        } else {
            Position::FIRST
        }
    }

    fn sieve(&self, search: &Search) -> Option<&Sieve> {
        self.queue(search.queue).views.sieves.get(&search.holder).filter(|_| search.is_sifted)
    }

    fn sieve_mut(&mut self, search: &Search) -> &mut Sieve {
        self.queue_mut(search.queue).views.sieves.get_mut(&search.holder).expect("the search has a sieve")
    }

    fn first_candidate(
        &self,
        search: &Search,
        from: Position,
        wholes: &mut Wholes,
    ) -> Option<(Position, &Entry)> {
        let queue = self.queue(search.queue);
        let skips_marked = search.options.contains(GetOptions::UNMARKED_BROWSE_MSG);
        let among = self.sieve(search).map(|sieve| &sieve.candidates);
        queue.ready.find(&search.criteria, from, among, |position, entry| {
            let is_hidden = queue.views.is_locked_against(search.holder, position)
                || skips_marked && queue.views.is_marked_for(search.holder, position);
            !is_hidden
                && entry
                    .group()
                    .filter(|_| search.options.intersects(WHOLE))
                    .is_none_or(|place| wholes.admit(&queue.ready, place, search.options))
        })
    }

    fn advance_frontier(&mut self, search: &Search) {
        let queue = self.queue_mut(search.queue);
        let sieve = queue.views.sieves.get_mut(&search.holder).expect("the search has a sieve");
        let mut positions = queue.ready.positions_from(sieve.frontier);
        sieve.candidates.extend(positions.by_ref().take(SIEVE_STEP).map(|position| (position, false)));
        sieve.frontier = positions.next().unwrap_or(Position::LAST);
    }

    fn judge_ready(&mut self, search: &Search, position: Position) -> Result<(), Box<Unjudged>> {
        let (ready, sieve) =
            (&self.queue(search.queue).ready, self.sieve(search).expect("the search has a sieve"));
        let fetch = |position| self.look_at(search.queue, position, &ready[position]);
        if let Some(passes) = fetch(position).passes(&sieve.selector) {
            self.sieve_mut(search).record(position, passes);
            return Ok(());
        }
        let (waiting, mut bytes) = (sieve.candidates.range(position..).take(SIEVE_STEP), 0);
        let fetches = waiting
            .filter(|(_, is_judged)| !**is_judged)
            .map(|(&position, _)| position)
            .take_while(|&position| {
                let before = bytes;
                bytes += ready[position].length as usize;
                before < READ_BYTES_MAX
            });
        Err(self.unjudged(search, fetches.map(fetch).collect()))
    }

    fn unjudged(&self, search: &Search, fetches: Vec<Fetch>) -> Box<Unjudged> {
        let selector = Arc::clone(&self.sieve(search).expect("the search has a sieve").selector);
        Box::new(Unjudged { fetches, selector, queue: search.queue, holder: search.holder })
    }

    /// A group is whole only once all of it is committed.
    fn search_unit(&mut self, search: &Search) -> Found {
        let (queue, now) = (search.queue, self.clock.micros());
        let Some((unit, (from, to))) =
            search.unit.filter(|unit| !unit.puts.is_empty()).zip(search.criteria.bounds())
        else {
            if self.sieve(search).is_some_and(|sieve| !sieve.own.is_empty()) {
                self.sieve_mut(search).own.clear();
            }
            return Ok(None);
        };
        for held in unit.puts.range((queue, from)..=(queue, to)).map(|(_, put)| &put.held) {
            let is_part = search.options.intersects(WHOLE)
                && held.entry.group().is_some_and(|at| at.is_segment() || at.is_in_group());
            if is_part || !search.criteria.matches(&held.entry) || !held.entry.is_alive(now) {
                continue;
            }
            let Some(sieve) = self.sieve(search) else { return Ok(Some(held.position)) };
            let verdict =
                sieve.own.get(&held.position).copied().or_else(|| self.peek(held).passes(&sieve.selector));
            let passes = verdict.ok_or_else(|| self.unjudged(search, vec![self.peek(held)]))?;
            self.sieve_mut(search).own.insert(held.position, passes);
            if passes {
                return Ok(Some(held.position));
            }
        }
        Ok(None)
    }
}

const WHOLE_MESSAGE: GetOptions = GetOptions::COMPLETE_MSG.union(GetOptions::ALL_SEGMENTS_AVAILABLE);
/// The options that hide what has not all arrived.
pub(crate) const WHOLE: GetOptions = WHOLE_MESSAGE.union(GetOptions::ALL_MSGS_AVAILABLE);

/// Whether all has arrived of each group, or each message in one, that a search has met.
#[derive(Default)]
struct Wholes(BTreeMap<(IdHash, Option<i32>), bool>);

impl Wholes {
    fn admit(&mut self, ready: &Ready, place: &GroupPlace<IdHash>, options: GetOptions) -> bool {
        let run = |sequence_number| ready.run_from((place.id, (sequence_number, 0))).map(|(_, place)| place);
        if options.contains(GetOptions::ALL_MSGS_AVAILABLE) && place.is_in_group() {
            return *self
                .0
                .entry((place.id, None))
                .or_insert_with(|| run(1).any(|place| place.next().is_none()));
        }
        let number = place.sequence_number;
        !place.is_segment()
            || *self
                .0
                .entry((place.id, Some(number)))
                .or_insert_with(|| run(number).any(GroupPlace::ends_message))
    }
}
