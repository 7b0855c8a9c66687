//! The messages that a get can take from one queue, in order and by id.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Index;

use weir_types::Selection;

use crate::entry::{Entry, IdHash, Ids};
use crate::grouping::GroupPlace;
use crate::ordered::Ordered;
use crate::{Position, QueueId};

const BY_GROUP: usize = 2;

/// A group's id, a sequence number and an offset.
type Member = (IdHash, (i32, i32));

#[derive(Default)]
pub(crate) struct Ready {
    entries: Ordered<Position, Entry>,
    /// By message, correlation and group id. Each is built when it is first needed, and dropped
    /// when the queue is empty.
    indexes: [Option<BTreeSet<(IdHash, Position)>>; 3],
    /// Likewise, by place in a group.
    members: Option<BTreeSet<(Member, Position)>>,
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

fn member(entry: &Entry) -> Option<Member> {
    entry.group().filter(|place| place.id != 0).map(|place| (place.id, place.numbers()))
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

    /// The place in a group that is asked for, if it is one place.
    fn member(&self) -> Option<Member> {
        Some(self.hashes[BY_GROUP]).filter(|&id| id != 0).zip(self.sequence_number.zip(self.offset))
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
        if let Some(members) = &mut self.members {
            members.extend(member(&entry).map(|member| (member, position)));
        }
        self.entries.insert(position, entry);
    }

    pub fn remove(&mut self, position: Position) -> Option<Entry> {
        let entry = self.entries.remove(position)?;
        if self.entries.is_empty() {
            (self.indexes, self.members) = Default::default();
        }
        if let Some(members) = &mut self.members
            && let Some(member) = member(&entry)
        {
            members.remove(&(member, position));
        }
        for (index, hash) in self.indexes.iter_mut().zip(entry.hashes()) {
            if let Some(index) = index {
                index.remove(&(hash, position));
            }
        }
        Some(entry)
    }

    /// Builds the index that `find` needs for these criteria and, if asked, the one for `in_group` and `run_from`.
    pub fn prepare(&mut self, criteria: &Criteria, by_group: bool) {
        if by_group || criteria.member().is_some() {
            self.members.get_or_insert_with(|| {
                let entries = self.entries.iter_from(Position::FIRST);
                entries.filter_map(|(position, entry)| Some((member(entry)?, position))).collect()
            });
        }
        if let Some((which, _)) = criteria.id().filter(|_| criteria.member().is_none()) {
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

    fn members_between(
        &self,
        from: (Member, Position),
        to: (Member, Position),
    ) -> impl Iterator<Item = Position> {
        self.members.iter().flat_map(move |members| members.range(from..=to)).map(|&(_, position)| position)
    }

    /// In the queue's order.
    pub fn in_group(&self, id: IdHash) -> impl Iterator<Item = Position> {
        let (first, last) = ((id, (i32::MIN, i32::MIN)), (id, (i32::MAX, i32::MAX)));
        self.members_between((first, Position::FIRST), (last, Position::LAST))
            .collect::<BTreeSet<_>>()
            .into_iter()
    }

    /// The members of a group that follow each other without a gap. Of two with one place, the first counts.
    pub fn run_from(&self, (id, first): Member) -> impl Iterator<Item = (Position, &GroupPlace<IdHash>)> {
        let at = move |numbers: (i32, i32)| {
            let position = self
                .members_between(((id, numbers), Position::FIRST), ((id, numbers), Position::LAST))
                .next()?;
            Some((position, self[position].group()?))
        };
        std::iter::successors(at(first), move |(_, place)| {
            at(place.next().filter(|&next| next > place.numbers())?)
        })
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
        let is_among = |position: &Position| among.is_none_or(|among| among.contains_key(position));
        if let Some(member) = criteria.member() {
            return self
                .members_between((member, from), (member, to))
                .filter(is_among)
                .map(with_entry)
                .find(fits);
        }
        match (criteria.id(), among) {
            (Some(id), _) => self.indexed(id, from, to).filter(is_among).map(with_entry).find(fits),
            (None, Some(among)) => {
                among.range(from..=to).map(|(&position, _)| with_entry(position)).find(fits)
            }
            (None, None) => {
                self.entries.iter_from(from).take_while(|&(position, _)| position <= to).find(fits)
            }
        }
    }
}
