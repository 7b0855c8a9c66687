//! Units of work. An entry is always in one place: on its queue's ready list, or held.

use std::collections::{BTreeMap, BTreeSet};
use std::mem;

use weir_types::{GetRequest, Handle, Id, MqError, MqResult, Reason};

use crate::entry::{Held, IdHash};
use crate::fetch::{Fetched, Removal};
use crate::grouping::Step;
use crate::ready::token;
use crate::topics::RETAINED;
use crate::trigger::Cause;
use crate::{ConnectionId, Engine, EntryRecord, Position, QueueId, Record, Ticket, Write};

#[derive(Default)]
pub(crate) struct Unit {
    pub puts: BTreeMap<(QueueId, Position), PendingPut>,
    /// In the order they were got.
    pub gets: Vec<Held>,
    pub triggers: Vec<PendingTrigger>,
    /// The queues from which it has got a message on its last try.
    pub last_tries: Vec<QueueId>,
    /// What a backout gives back to each handle, the latest last.
    pub rewinds: Vec<(Handle, Rewind)>,
    /// An asynchronous put or the read of a body failed, so the unit cannot commit.
    pub failure: Option<MqError>,
    /// Some of its gets may be of messages that the application has yet to take, which do not count against it.
    pub has_lent: bool,
}

/// Where a handle stood in a group before a put or a get.
pub(crate) enum Rewind {
    Put(Option<Step<Id>>),
    Get(Option<Step<IdHash>>),
}

pub(crate) struct PendingPut {
    pub held: Held,
    /// What to store at commit, for a persistent message.
    pub record: Option<Box<EntryRecord>>,
}

pub(crate) struct PendingTrigger {
    pub held: Held,
    pub survives_backout: bool,
}

impl Unit {
    pub fn len(&self) -> usize {
        self.puts.len() + self.gets.len() + self.triggers.len()
    }
}

impl Engine {
    /// Runs `work` in the connection's unit, or in one of its own that commits at once.
    pub(crate) fn in_unit<T>(
        &mut self,
        id: ConnectionId,
        in_syncpoint: bool,
        work: impl FnOnce(&mut Self, &mut Unit) -> T,
    ) -> T {
        let mut unit =
            if in_syncpoint { mem::take(&mut self.connection_mut(id).unit) } else { Unit::default() };
        let result = work(self, &mut unit);
        if in_syncpoint {
            self.connection_mut(id).unit = unit;
        } else {
            self.commit_unit(unit, self.ticket_of(id));
        }
        result
    }

    /// Runs the queue manager's own `work` in a unit that commits at once.
    pub(crate) fn in_own_unit(&mut self, work: impl FnOnce(&mut Self, &mut Unit)) {
        let mut unit = Unit::default();
        work(self, &mut unit);
        self.commit_unit(unit, Ticket::default());
    }

    pub(crate) fn check_room_in(&self, unit: &Unit, count: usize) -> MqResult<()> {
        let lent_max = if unit.has_lent { GetRequest::READ_AHEAD_MAX as usize } else { 0 };
        match self.limits.uncommitted_max {
            limit if unit.len() + count <= limit + lent_max => Ok(()),
            limit => Err(Reason::SYNCPOINT_LIMIT_REACHED
                .because(format!("the unit of work would pass MAXUMSGS({limit})"))),
        }
    }

    /// The connection was not given what it got, so its unit of work must not commit.
    pub fn fail_unit(&mut self, id: ConnectionId, error: &MqError) {
        self.return_unconfirmed(id);
        let unit = &mut self.connection_mut(id).unit;
        if unit.len() > 0 {
            unit.failure.get_or_insert(error.clone());
        }
    }

    pub(crate) fn commit(&mut self, id: ConnectionId) -> MqResult<()> {
        if let Some(failure) = self.connection_mut(id).unit.failure.take() {
            self.backout(id);
            return Err(
                Reason::BACKED_OUT.because(format!("an earlier call in the unit of work failed: {failure}"))
            );
        }
        let unit = mem::take(&mut self.connection_mut(id).unit);
        self.commit_unit(unit, self.ticket_of(id));
        Ok(())
    }

    /// The unit takes effect once its writes are synced, and never before `after`, which keeps a
    /// producer's non-persistent messages behind its persistent ones.
    pub(crate) fn commit_unit(&mut self, mut unit: Unit, after: Ticket) {
        if unit.len() == 0 {
            return;
        }
        let promises = self.journal.promises;
        for PendingPut { held, record } in unit.puts.values_mut() {
            if let Some(record) = record.take() {
                self.store_entry(held, *record);
            }
        }
        unit.gets.iter().for_each(|held| self.erase(held));
        let ticket = if self.journal.promises == promises { after } else { self.journal.open_ticket() };
        if ticket > self.journal.synced {
            self.committing.entry(ticket).or_default().push(unit);
        } else {
            self.apply_commit(unit);
        }
    }

    pub(crate) fn store_entry(&mut self, held: &mut Held, record: EntryRecord) {
        held.entry.is_stored = true;
        self.bodies.persist(held.position.body(), &mut self.journal);
        held.entry
            .tail()
            .into_iter()
            .for_each(|tail| self.bodies.persist_share(tail.body, &mut self.journal));
        self.journal.push(Write::Put(Record::Entry(held.queue, held.position, record)));
    }

    pub(crate) fn apply_commit(&mut self, unit: Unit) {
        for held in unit.gets {
            if let Some(queue) = self.queues.get_mut(&held.queue) {
                queue.held -= 1;
            }
        }
        let triggers = unit.triggers.into_iter().map(|trigger| trigger.held);
        unit.puts.into_values().map(|put| put.held).chain(triggers).for_each(|held| self.release(held));
    }

    pub(crate) fn backout(&mut self, id: ConnectionId) {
        let connection = self.connection_mut(id);
        let (mut unit, counts) = (mem::take(&mut connection.unit), connection.caller.is_application);
        while let Some((handle, rewind)) = unit.rewinds.pop() {
            match (connection.handles.get_mut(&handle), rewind) {
                (Some(object), Rewind::Put(step)) => object.unfinished.put = step,
                (Some(object), Rewind::Get(step)) => object.unfinished.get = step,
                (None, _) => {}
            }
        }
        self.backout_unit(unit, counts);
    }

    /// The caller never saw these, so their return is no backout of theirs.
    pub(crate) fn return_unconfirmed(&mut self, id: ConnectionId) {
        if self.connection_mut(id).unconfirmed.len() > 0 {
            let unit = mem::take(&mut self.connection_mut(id).unconfirmed);
            self.backout_unit(unit, false);
        }
    }

    /// Likewise for what was got on behalf of a waiter that has gone.
    pub(crate) fn return_unseen(&mut self, id: ConnectionId, fetched: &Fetched) {
        let count = fetched.messages.iter().filter(|fetch| fetch.removal == Removal::InSyncpoint).count();
        let gets = &mut self.connection_mut(id).unit.gets;
        let unseen = Unit { gets: gets.split_off(gets.len() - count), ..Unit::default() };
        self.backout_unit(unseen, false);
    }

    /// And for what was read ahead under syncpoint.
    pub(crate) fn return_lent(&mut self, id: ConnectionId, tokens: &BTreeSet<u128>) {
        let is_named =
            |held: &mut Held| held.entry.may_be_lent() && tokens.contains(&token(held.queue, held.position));
        let gets = self.connection_mut(id).unit.gets.extract_if(.., is_named).collect();
        self.backout_unit(Unit { gets, ..Unit::default() }, false);
    }

    pub(crate) fn backout_unit(&mut self, unit: Unit, counts: bool) {
        unit.puts.into_values().for_each(|put| self.withdraw(&put.held));
        for PendingTrigger { held, survives_backout } in unit.triggers {
            if survives_backout { self.release(held) } else { self.withdraw(&held) }
        }
        let mut returned = Vec::new();
        for mut held in unit.gets {
            if let Some(queue) = self.queues.get_mut(&held.queue) {
                queue.depth_by_priority[usize::from(held.position.priority())] += 1;
            }
            if !held.entry.committed {
                self.withdraw(&held);
                continue;
            }
            if counts {
                self.count_backout(&mut held);
            }
            returned.push((held.queue, held.position));
            self.release(held);
        }
        if counts {
            returned.iter().for_each(|&(queue, position)| self.remove_if_poison(queue, position));
        }
        // A program that closes the queue and then backs out would otherwise strand its messages.
        returned.sort();
        returned.dedup_by_key(|(queue, _)| *queue);
        returned.into_iter().for_each(|(queue, _)| self.trigger_for_backlog(queue, Cause::ReaderLeft));
    }

    fn count_backout(&mut self, held: &mut Held) {
        held.entry.backout_count = (held.entry.backout_count + 1).min(999_999_999);
        if held.entry.is_stored {
            self.journal.push(Write::Put(Record::BackoutCount(
                held.queue,
                held.position,
                held.entry.backout_count,
            )));
        }
    }

    /// Undoes a put.
    fn withdraw(&mut self, held: &Held) {
        if let Some(queue) = self.queues.get_mut(&held.queue) {
            queue.depth_by_priority[usize::from(held.position.priority())] -= 1;
            queue.held -= 1;
        }
        self.erase(held);
    }

    /// Removes whatever is kept of a message.
    pub(crate) fn erase(&mut self, held: &Held) {
        let Held { queue, position, ref entry } = *held;
        if entry.is_stored {
            self.journal.push(Write::RemoveEntry {
                queue,
                position,
                has_backout_count: entry.backout_count > 0,
            });
        }
        let own_length = entry.length - entry.tail().map_or(0, |tail| tail.length);
        self.bodies.remove(position.body(), own_length, entry.is_stored, &mut self.journal);
        entry
            .tail()
            .into_iter()
            .for_each(|tail| self.bodies.remove_share(tail, entry.is_stored, &mut self.journal));
    }

    /// Makes a held entry available to gets.
    pub(crate) fn release(&mut self, mut held: Held) {
        held.entry.committed = true;
        let Some(queue) = self.queues.get_mut(&held.queue) else {
            // Its temporary queue went while it was held.
            self.discards += 1;
            return self.erase(&held);
        };
        queue.held -= 1;
        if let Some(due) = held.entry.expires() {
            self.timers.due.insert((due, held.queue, held.position));
        }
        if !queue.waiters.is_empty() {
            self.waits.arrivals.push((held.queue, held.entry.hashes()));
        }
        queue.ready.insert(held.position, held.entry);
        queue.views.note_arrival(held.position);
        if held.queue == RETAINED {
            self.note_retained(held.position);
        }
    }

    /// Takes an entry off its ready list, and out of the queue's depth.
    pub(crate) fn take(&mut self, id: QueueId, position: Position) -> Option<Held> {
        let queue = self.queues.get_mut(&id)?;
        let entry = queue.ready.remove(position)?;
        queue.views.note_removal(position);
        queue.depth_by_priority[usize::from(position.priority())] -= 1;
        queue.held += 1;
        if let Some(due) = entry.expires() {
            self.timers.due.remove(&(due, id, position));
        }
        if id == RETAINED {
            self.forget_retained(position, &entry);
        }
        Some(Held { queue: id, position, entry })
    }
}
