//! The messages that a get can take from one queue, in order and by id.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Index;

use weir_types::Selection;

use crate::entry::{Entry, IdHash, Ids};
use crate::grouping::GroupPlace;
use crate::ordered::Ordered;
use crate::{Position, QueueId};

const BY_GROUP: usize = 2;

#[derive(Default)]
pub(crate) struct Ready {
    entries: Ordered<Entry>,
    /// By message, correlation and group id. Each is built when it is first needed, and dropped
    /// when the queue is empty.
    indexes: [Option<BTreeSet<(IdHash, Position)>>; 3],
}

/// A `Selection` in the terms of entries.
#[derive(Clone, Copy, Default)]
pub(crate) struct Criteria {
    hashes: [IdHash; 3],
    sequence_number: Option<i32>,
    offset: Option<i32>,
    /// Bounds on the position, both included.
    pub from: Option<Position>,
    pub to: Option<Position>,
}

pub(crate) fn token(queue: QueueId, position: Position) -> u128 {
    u128::from(queue.0) << 64 | u128::from(position.0)
}

impl Criteria {
    pub fn new(selection: &Selection, queue: QueueId, ids: &Ids) -> Self {
        let only = selection.token.map(|wanted| {
            let position = Position(wanted as u64);
            if token(queue, position) == wanted { position } else { Position::LAST }
        });
        Self {
            hashes: [&selection.message_id, &selection.correlation_id, &selection.group_id]
                .map(|id| ids.hash(id)),
            sequence_number: selection.sequence_number,
            offset: selection.offset,
            from: only,
            to: only,
        }
    }

    pub fn only(position: Position) -> Self {
        Self { from: Some(position), to: Some(position), ..Self::default() }
    }

    /// The next member of a group, or the next segment.
    pub fn after(place: &GroupPlace<IdHash>) -> Self {
        let (sequence_number, offset) = place.next().unzip();
        Self { hashes: [0, 0, place.id], sequence_number, offset, ..Self::default() }
    }

    /// Asks for this sequence number and offset too. Nothing matches if it asked for others.
    pub fn require(&mut self, (sequence_number, offset): (Option<i32>, Option<i32>)) {
        for (own, wanted) in [(&mut self.sequence_number, sequence_number), (&mut self.offset, offset)] {
            if wanted.is_some_and(|wanted| *own.get_or_insert(wanted) != wanted) {
                self.from = Some(Position::LAST);
            }
        }
    }

    /// Likewise for ids.
    pub fn with_ids_of(mut self, other: &Self) -> Self {
        for (own, wanted) in self.hashes.iter_mut().zip(other.hashes).filter(|&(_, wanted)| wanted != 0) {
            if ![0, wanted].contains(&std::mem::replace(own, wanted)) {
                self.from = Some(Position::LAST);
            }
        }
        self
    }

    /// Which id is asked for, if any, and its hash.
    pub fn id(&self) -> Option<(usize, IdHash)> {
        self.hashes.into_iter().enumerate().find(|&(_, hash)| hash != 0)
    }

    pub fn bounds(&self) -> Option<(Position, Position)> {
        let (from, to) = (self.from.unwrap_or(Position::FIRST), self.to.unwrap_or(Position::LAST));
        (from <= to).then_some((from, to))
    }

    pub fn admits(&self, position: Position, entry: &Entry) -> bool {
        self.bounds().is_some_and(|(from, to)| (from..=to).contains(&position)) && self.matches(entry)
    }

    pub fn matches(&self, entry: &Entry) -> bool {
        let (sequence_number, offset) = entry.group().map_or((1, 0), GroupPlace::numbers);
        self.hashes.iter().zip(entry.hashes()).all(|(&wanted, actual)| wanted == 0 || wanted == actual)
            && self.sequence_number.is_none_or(|wanted| wanted == sequence_number)
            && self.offset.is_none_or(|wanted| wanted == offset)
    }
}

impl Index<Position> for Ready {
    type Output = Entry;

    fn index(&self, position: Position) -> &Entry {
        self.get(position).expect("it is ready")
    }
}

impl Ready {
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub fn get(&self, position: Position) -> Option<&Entry> {
        self.entries.get(position)
    }

    pub fn get_mut(&mut self, position: Position) -> Option<&mut Entry> {
        self.entries.get_mut(position)
    }

    /// The first entry at or after `from`.
    pub fn first_from(&self, from: Position) -> Option<(Position, &Entry)> {
        self.entries.iter_from(from).next()
    }

    pub fn positions_from(&self, from: Position) -> impl Iterator<Item = Position> {
        self.entries.iter_from(from).map(|(position, _)| position)
    }

    pub fn insert(&mut self, position: Position, entry: Entry) {
        for (index, hash) in self.indexes.iter_mut().zip(entry.hashes()) {
            if let Some(index) = index.as_mut().filter(|_| hash != 0) {
                index.insert((hash, position));
            }
        }
        self.entries.insert(position, entry);
    }

    pub fn remove(&mut self, position: Position) -> Option<Entry> {
        let entry = self.entries.remove(position)?;
        if self.entries.is_empty() {
            self.indexes = Default::default();
        }
        for (index, hash) in self.indexes.iter_mut().zip(entry.hashes()) {
            if let Some(index) = index {
                index.remove(&(hash, position));
            }
        }
        Some(entry)
    }

    /// Builds the index that `find` needs for these criteria and, if asked, the one for `in_group`.
    pub fn prepare(&mut self, criteria: &Criteria, by_group: bool) {
        for which in criteria.id().map(|(which, _)| which).into_iter().chain(by_group.then_some(BY_GROUP)) {
            self.indexes[which].get_or_insert_with(|| {
                let keys = self
                    .entries
                    .iter_from(Position::FIRST)
                    .map(|(position, entry)| (entry.hashes()[which], position));
                keys.filter(|&(hash, _)| hash != 0).collect()
            });
        }
    }

    fn indexed(
        &self,
        (which, hash): (usize, IdHash),
        from: Position,
        to: Position,
    ) -> impl Iterator<Item = Position> {
        self.indexes[which]
            .iter()
            .flat_map(move |index| index.range((hash, from)..=(hash, to)))
            .map(|&(_, at)| at)
    }

    pub fn in_group(&self, id: IdHash) -> impl Iterator<Item = (Position, &GroupPlace<IdHash>)> {
        let positions = self.indexed((BY_GROUP, id), Position::FIRST, Position::LAST);
        positions.filter_map(|position| Some((position, self[position].group()?)))
    }

    /// The first match from `start` on that `admits` accepts, and that is in `among` if that is given.
    pub fn find(
        &self,
        criteria: &Criteria,
        start: Position,
        among: Option<&BTreeMap<Position, bool>>,
        mut admits: impl FnMut(Position, &Entry) -> bool,
    ) -> Option<(Position, &Entry)> {
        let (from, to) = Criteria { from: criteria.from.max(Some(start)), ..*criteria }.bounds()?;
        let fits =
            |&(position, entry): &(Position, &Entry)| criteria.matches(entry) && admits(position, entry);
        let with_entry = |position| (position, &self[position]);
        match (criteria.id(), among) {
            (Some(id), _) => {
                let is_among = |position: &Position| among.is_none_or(|among| among.contains_key(position));
                self.indexed(id, from, to).filter(is_among).map(with_entry).find(fits)
            }
            (None, Some(among)) => {
                among.range(from..=to).map(|(&position, _)| with_entry(position)).find(fits)
            }
            (None, None) => {
                self.entries.iter_from(from).take_while(|&(position, _)| position <= to).find(fits)
            }
        }
    }
}
