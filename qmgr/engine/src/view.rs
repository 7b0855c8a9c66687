//! What each handle sees of a queue, where that is not all of it: selectors, locks and marks.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use weir_selector::Selector;
use weir_types::{GetOptions, Handle, MqResult, Reason};

use crate::clock::Micros;
use crate::ready::Ready;
use crate::{ConnectionId, Engine, Position, QueueId};

pub(crate) type Holder = (ConnectionId, Handle);

/// Every position in here is a ready entry's.
#[derive(Default)]
pub(crate) struct Views {
    pub sieves: BTreeMap<Holder, Sieve>,
    marks: BTreeMap<Holder, Marks>,
    /// The marks of the handles opened with CO_OP, and how many of those there are.
    shared_marks: Marks,
    cooperating: BTreeSet<Holder>,
    /// A handle has at most one.
    locks: BTreeMap<Holder, Position>,
    locked: BTreeSet<Position>,
}

/// What a selector has made of a queue so far. It looks at each message once.
pub(crate) struct Sieve {
    pub selector: Arc<Selector>,
    /// It knows nothing of this position and those after it.
    pub frontier: Position,
    /// The messages before the frontier that match (true) or have yet to be judged (false).
    pub candidates: BTreeMap<Position, bool>,
    /// Its verdicts on the connection's uncommitted puts.
    pub own: BTreeMap<Position, bool>,
}

#[derive(Default)]
struct Marks {
    /// With the time at which each lapses.
    lapses: BTreeMap<Position, Micros>,
    /// Everything before this is marked, so a browse from the start need not look at it.
    solid_until: Position,
}

impl Marks {
    fn remove(&mut self, position: Position) {
        self.lapses.remove(&position);
        self.solid_until = self.solid_until.min(position);
    }

    fn first_unmarked(&mut self, ready: &Ready) -> Position {
        while let Some((position, _)) =
            ready.first_from(self.solid_until).filter(|(at, _)| self.lapses.contains_key(at))
        {
            self.solid_until = position.next();
        }
        self.solid_until
    }
}

impl Views {
    pub fn open(&mut self, holder: Holder, selector: Option<Selector>, cooperates: bool) {
        let (candidates, own) = Default::default();
        let sieve = selector.map(|selector| Sieve {
            selector: selector.into(),
            frontier: Position::FIRST,
            candidates,
            own,
        });
        self.sieves.extend(sieve.map(|sieve| (holder, sieve)));
        self.cooperating.extend(cooperates.then_some(holder));
    }

    pub fn note_arrival(&mut self, position: Position) {
        for sieve in self.sieves.values_mut().filter(|sieve| position < sieve.frontier) {
            sieve.candidates.insert(position, false);
        }
        self.marks.values_mut().chain([&mut self.shared_marks]).for_each(|marks| marks.remove(position));
    }

    pub fn note_removal(&mut self, position: Position) {
        self.sieves.values_mut().for_each(|sieve| _ = sieve.candidates.remove(&position));
        self.marks
            .values_mut()
            .chain([&mut self.shared_marks])
            .for_each(|marks| _ = marks.lapses.remove(&position));
        if self.locked.remove(&position) {
            self.locks.retain(|_, locked| *locked != position);
        }
    }

    pub fn is_locked_against(&self, holder: Holder, position: Position) -> bool {
        self.locked.contains(&position) && self.locks.get(&holder) != Some(&position)
    }

    pub fn is_marked_for(&self, holder: Holder, position: Position) -> bool {
        self.marks.get(&holder).is_some_and(|marks| marks.lapses.contains_key(&position))
            || self.cooperating.contains(&holder) && self.shared_marks.lapses.contains_key(&position)
    }

    /// No message before this is unmarked for the handle.
    pub fn unmarked_from(&mut self, holder: Holder, ready: &Ready) -> Position {
        let shared = self.cooperating.contains(&holder).then_some(&mut self.shared_marks);
        let all = self.marks.get_mut(&holder).into_iter().chain(shared);
        all.map(|marks| marks.first_unmarked(ready)).max().unwrap_or(Position::FIRST)
    }
}

impl Engine {
    /// Locks, marks or unmarks a message that has just been browsed.
    pub(crate) fn flag_browsed(
        &mut self,
        id: QueueId,
        holder: Holder,
        position: Position,
        options: GetOptions,
    ) {
        let lapse = self.limits.mark_interval.map(|interval| self.clock.micros() + interval);
        let views = &mut self.queue_mut(id).views;
        if options.contains(GetOptions::LOCK) {
            views.locks.insert(holder, position);
            views.locked.insert(position);
        } else if options.contains(GetOptions::MARK_BROWSE_HANDLE) {
            views.marks.entry(holder).or_default().lapses.insert(position, Micros::MAX);
        } else if options.contains(GetOptions::UNMARK_BROWSE_HANDLE) {
            views.marks.entry(holder).or_default().remove(position);
        } else if options.contains(GetOptions::MARK_BROWSE_CO_OP) {
            views.shared_marks.lapses.insert(position, lapse.unwrap_or(Micros::MAX));
            self.timers.marks.extend(lapse.map(|due| (due, id, position)));
        } else if options.contains(GetOptions::UNMARK_BROWSE_CO_OP) {
            views.shared_marks.remove(position);
            self.announce(id, position);
        }
    }

    /// The mark may have gone since, or been made again.
    pub(crate) fn lapse_mark(&mut self, id: QueueId, position: Position, due: Micros) {
        let marks = self.queues.get_mut(&id).map(|queue| &mut queue.views.shared_marks);
        if let Some(marks) = marks.filter(|marks| marks.lapses.get(&position) == Some(&due)) {
            marks.remove(position);
            self.announce(id, position);
        }
    }

    pub(crate) fn unlock(&mut self, id: QueueId, holder: Holder) -> MqResult<()> {
        let views = &mut self.queue_mut(id).views;
        let position = views
            .locks
            .remove(&holder)
            .ok_or_else(|| Reason::NO_MSG_LOCKED.because("the handle has no lock"))?;
        views.locked.remove(&position);
        self.announce(id, position);
        Ok(())
    }

    pub(crate) fn close_view(&mut self, id: QueueId, holder: Holder) {
        let Some(views) = self.queues.get_mut(&id).map(|queue| &mut queue.views) else { return };
        views.sieves.remove(&holder);
        views.marks.remove(&holder);
        if views.cooperating.remove(&holder) && views.cooperating.is_empty() {
            views.shared_marks = Marks::default();
        }
        let _ = self.unlock(id, holder);
    }
}
