//! The messages that a get can take from one queue, in order and by id.

use std::collections::{BTreeMap, BTreeSet};

use weir_types::Selection;

use crate::entry::{Entry, IdHash, Ids};
use crate::{Position, QueueId};

#[derive(Default)]
pub(crate) struct Ready {
    entries: BTreeMap<Position, Entry>,
    /// By message, correlation and group id. Each is built when it is first needed, and dropped
    /// when the queue is empty.
    indexes: [Option<BTreeSet<(IdHash, Position)>>; 3],
}

/// A `Selection` in the terms of entries.
#[derive(Default)]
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

    /// Which id is asked for, if any, and its hash.
    pub fn id(&self) -> Option<(usize, IdHash)> {
        self.hashes.into_iter().enumerate().find(|&(_, hash)| hash != 0)
    }

    pub fn bounds(&self) -> Option<(Position, Position)> {
        let (from, to) = (self.from.unwrap_or(Position::FIRST), self.to.unwrap_or(Position::LAST));
        (from <= to).then_some((from, to))
    }

    pub fn matches(&self, entry: &Entry) -> bool {
        let (sequence_number, offset) =
            entry.group.as_ref().map_or((1, 0), |group| (group.sequence_number, group.offset));
        self.hashes.iter().zip(entry.hashes()).all(|(&wanted, actual)| wanted == 0 || wanted == actual)
            && self.sequence_number.is_none_or(|wanted| wanted == sequence_number)
            && self.offset.is_none_or(|wanted| wanted == offset)
    }
}

impl Ready {
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub fn get_mut(&mut self, position: Position) -> Option<&mut Entry> {
        self.entries.get_mut(&position)
    }

    /// The first entry at or after `from`.
    pub fn first_from(&self, from: Position) -> Option<(Position, &Entry)> {
        self.entries.range(from..).next().map(|(&position, entry)| (position, entry))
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
        let entry = self.entries.remove(&position)?;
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

    pub fn find(&mut self, criteria: &Criteria) -> Option<(Position, &Entry)> {
        let (from, to) = criteria.bounds()?;
        let entries = &self.entries;
        let fits = |(_, entry): &(Position, &Entry)| criteria.matches(entry);
        let Some((which, hash)) = criteria.id() else {
            return entries.range(from..=to).map(|(&position, entry)| (position, entry)).find(fits);
        };
        let index = self.indexes[which].get_or_insert_with(|| {
            let keys = entries.iter().map(|(&position, entry)| (entry.hashes()[which], position));
            keys.filter(|&(hash, _)| hash != 0).collect()
        });
        index.range((hash, from)..=(hash, to)).map(|(_, position)| (*position, &entries[position])).find(fits)
    }
}
