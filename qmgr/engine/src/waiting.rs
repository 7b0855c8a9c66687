//! Gets that wait. When a message arrives the engine makes the get on the waiter's behalf, so a
//! wake-up is never lost or wasted.

use std::mem;
use std::ops::Bound::{Excluded, Unbounded};

use weir_types::{GetOptions, GetRequest, Handle, MqError, MqResult, OpenOptions, Reason};

use crate::entry::IdHash;
use crate::search::WHOLE;
use crate::view::Holder;
use crate::{ConnectionId, Engine, Fetched, Outcome, Position, QueueId};

/// Waiters are served in this order: those that name an id, those with a selector or in a group,
/// those that take anything, then browsers.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum WaitKey {
    Id(IdHash),
    Chooser { turn: u64 },
    Taker { turn: u64 },
    Browser { turn: u64 },
}

/// Which of a call's gets was made, and what came of it.
pub type Served = (usize, MqResult<Fetched>);

#[derive(Default)]
pub(crate) enum Wait {
    #[default]
    None,
    Waiting(Vec<Waiter>),
    Served(Served),
}

pub(crate) struct Waiter {
    queue: QueueId,
    key: WaitKey,
    pub handle: Handle,
    request: GetRequest,
}

#[derive(Default)]
pub(crate) struct Waits {
    turns: u64,
    /// Messages that have become ready on queues with waiters.
    pub arrivals: Vec<(QueueId, [IdHash; 3])>,
    wakeups: Vec<ConnectionId>,
}

impl Engine {
    /// Makes the first of `gets` that finds a message or fails.
    pub(crate) fn get_or_wait(
        &mut self,
        id: ConnectionId,
        gets: &[(Handle, GetRequest)],
        may_wait: bool,
    ) -> MqResult<Outcome> {
        self.return_unconfirmed(id);
        if let Some(served) = self.try_gets(id, gets.iter().map(|(handle, request)| (*handle, request))) {
            return Ok(Outcome::Served(served));
        }
        if !may_wait {
            let error = nothing_available();
            gets.iter()
                .for_each(|(handle, request)| self.note_failed_get(id, *handle, request.options, &error));
            return Err(error);
        }
        let waiters = gets.iter().map(|(handle, request)| self.enlist((id, *handle), request)).collect();
        self.connection_mut(id).wait = Wait::Waiting(waiters);
        Ok(Outcome::Waiting)
    }

    fn try_gets<'a>(
        &mut self,
        id: ConnectionId,
        gets: impl Iterator<Item = (Handle, &'a GetRequest)>,
    ) -> Option<Served> {
        let results = gets.map(|(handle, request)| {
            self.get((id, handle), request)
                .inspect_err(|error| self.note_failed_get(id, handle, request.options, error))
        });
        results.enumerate().find(|(_, result)| !result.as_ref().is_ok_and(Fetched::is_empty))
    }

    fn enlist(&mut self, holder @ (id, handle): Holder, request: &GetRequest) -> Waiter {
        self.waits.turns += 1;
        let (turn, has) = (self.waits.turns, |options| request.options.intersects(options));
        let object = self.handle(id, handle, OpenOptions::all()).expect("its get has just been tried");
        let queue = object.route().expect("only a queue is read").target();
        // Another message's arrival may be what makes a group whole.
        let is_grouped = has(WHOLE | GetOptions::LOGICAL_ORDER);
        let key = match self.criteria(queue, &request.selection, object.selection.as_deref()).id() {
            Some((_, hash)) if !is_grouped => WaitKey::Id(hash),
            _ if has(GetOptions::ANY_BROWSE) && !has(GetOptions::LOCK) => WaitKey::Browser { turn },
            _ if is_grouped || self.queue(queue).views.sieves.contains_key(&holder) => {
                WaitKey::Chooser { turn }
            }
            _ => WaitKey::Taker { turn },
        };
        self.queue_mut(queue).waiters.insert((key, id));
        Waiter { queue, key, handle, request: request.clone() }
    }

    pub fn is_waiting(&self, id: ConnectionId) -> bool {
        matches!(self.connections[&id].wait, Wait::Waiting(_))
    }

    /// Stops the connection's wait, and gives what it was served, if it was.
    pub fn end_wait(&mut self, id: ConnectionId) -> MqResult<Served> {
        match mem::take(&mut self.connection_mut(id).wait) {
            Wait::Served(served) => return Ok(served),
            Wait::Waiting(waiters) => self.forget_waiters(id, &waiters),
            Wait::None => {}
        }
        Err(nothing_available())
    }

    /// The connections whose waits have been served.
    pub fn take_wakeups(&mut self) -> impl Iterator<Item = ConnectionId> {
        self.take_room_wakeups().into_iter().chain(self.waits.wakeups.drain(..))
    }

    /// A ready message has come into sight.
    pub(crate) fn announce(&mut self, id: QueueId, position: Position) {
        let queue = self.queue(id);
        if !queue.waiters.is_empty() {
            self.waits.arrivals.push((id, queue.ready[position].hashes()));
        }
    }

    pub(crate) fn serve_waiters(&mut self) {
        while !self.waits.arrivals.is_empty() {
            let mut arrivals = mem::take(&mut self.waits.arrivals);
            for &(queue, hashes) in &arrivals {
                for hash in hashes.into_iter().filter(|&hash| hash != 0) {
                    self.serve_range(queue, WaitKey::Id(hash), WaitKey::Id(hash));
                }
            }
            arrivals.dedup_by_key(|(queue, _)| *queue);
            for (queue, _) in arrivals {
                self.serve_range(queue, WaitKey::Chooser { turn: 0 }, WaitKey::Browser { turn: u64::MAX });
            }
        }
    }

    fn serve_range(&mut self, id: QueueId, first: WaitKey, last: WaitKey) {
        let mut after = (first, ConnectionId(0));
        while let Some(queue) = self.queues.get(&id).filter(|queue| !queue.ready.is_empty())
            && let Some(&waiter) = queue.waiters.range((Excluded(after), Unbounded)).next()
            && waiter.0 <= last
        {
            self.retry(waiter.1);
            after = waiter;
        }
    }

    /// After a change that may end waits with an error.
    pub(crate) fn retry_all_waiters(&mut self) {
        let mut waiting: Vec<_> =
            self.connections.keys().copied().filter(|&id| self.is_waiting(id)).collect();
        waiting.sort();
        waiting.into_iter().for_each(|id| self.retry(id));
    }

    fn retry(&mut self, id: ConnectionId) {
        let Wait::Waiting(waiters) = mem::take(&mut self.connection_mut(id).wait) else {
            unreachable!("only a waiting connection is retried")
        };
        let gets = waiters.iter().map(|waiter| (waiter.handle, &waiter.request));
        self.connection_mut(id).wait = match self.try_gets(id, gets) {
            None => Wait::Waiting(waiters),
            Some(served) => {
                self.forget_waiters(id, &waiters);
                self.waits.wakeups.push(id);
                Wait::Served(served)
            }
        };
    }

    fn forget_waiters(&mut self, id: ConnectionId, waiters: &[Waiter]) {
        for waiter in waiters {
            if let Some(queue) = self.queues.get_mut(&waiter.queue) {
                queue.waiters.remove(&(waiter.key, id));
            }
        }
    }
}

fn nothing_available() -> MqError {
    Reason::NO_MSG_AVAILABLE.because("no suitable message is available")
}
