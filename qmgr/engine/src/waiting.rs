//! Gets that wait. When a message arrives the engine makes the get on the waiter's behalf, so a
//! wake-up is never lost or wasted.

use std::mem;
use std::ops::Bound::{Excluded, Unbounded};

use weir_types::{GetOptions, GetRequest, Handle, MqError, MqResult, OpenOptions, Reason};

use crate::entry::IdHash;
use crate::ready::Criteria;
use crate::{ConnectionId, Engine, Fetched, Outcome, QueueId};

/// Waiters are served in this order: those that name an id, those that take, then browsers.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum WaitKey {
    Id(IdHash),
    Taker { turn: u64 },
    Browser { turn: u64 },
}

#[derive(Default)]
pub(crate) enum Wait {
    #[default]
    None,
    Waiting {
        queue: QueueId,
        key: WaitKey,
        handle: Handle,
        request: GetRequest,
    },
    Served(MqResult<Fetched>),
}

#[derive(Default)]
pub(crate) struct Waits {
    turns: u64,
    /// Messages that have become ready on queues with waiters.
    pub arrivals: Vec<(QueueId, [IdHash; 3])>,
    wakeups: Vec<ConnectionId>,
}

impl Engine {
    pub(crate) fn get_or_wait(
        &mut self,
        id: ConnectionId,
        handle: Handle,
        request: GetRequest,
    ) -> MqResult<Outcome> {
        self.return_unconfirmed(id);
        let fetched = self.get(id, handle, &request)?;
        if !fetched.messages.is_empty() {
            return Ok(Outcome::Fetched(fetched));
        }
        if request.wait.is_zero() {
            return Err(nothing_available());
        }
        let queue = self.handle(id, handle, OpenOptions::all())?.queue_route().target();
        self.waits.turns += 1;
        let key = match (Criteria::new(&request.selection, queue, &self.ids).id(), self.waits.turns) {
            (Some((_, hash)), _) => WaitKey::Id(hash),
            (None, turn) if request.options.intersects(GetOptions::ANY_BROWSE) => WaitKey::Browser { turn },
            (None, turn) => WaitKey::Taker { turn },
        };
        self.queue_mut(queue).waiters.insert((key, id));
        self.connection_mut(id).wait = Wait::Waiting { queue, key, handle, request };
        Ok(Outcome::Waiting)
    }

    pub fn is_waiting(&self, id: ConnectionId) -> bool {
        matches!(self.connections[&id].wait, Wait::Waiting { .. })
    }

    /// Stops the connection's wait, and gives what it was served, if it was.
    pub fn end_wait(&mut self, id: ConnectionId) -> Option<MqResult<Fetched>> {
        match mem::take(&mut self.connection_mut(id).wait) {
            Wait::None => None,
            Wait::Served(result) => Some(result),
            Wait::Waiting { queue, key, .. } => {
                self.forget_waiter(queue, key, id);
                Some(Err(nothing_available()))
            }
        }
    }

    /// The connections whose waits have been served.
    pub fn take_wakeups(&mut self) -> impl Iterator<Item = ConnectionId> {
        self.waits.wakeups.drain(..)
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
                self.serve_range(queue, WaitKey::Taker { turn: 0 }, WaitKey::Browser { turn: u64::MAX });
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
        let Wait::Waiting { queue, key, handle, request } = mem::take(&mut self.connection_mut(id).wait)
        else {
            unreachable!("only a waiting connection is retried")
        };
        self.connection_mut(id).wait = match self.get(id, handle, &request) {
            Ok(fetched) if fetched.messages.is_empty() => Wait::Waiting { queue, key, handle, request },
            result => {
                self.forget_waiter(queue, key, id);
                self.waits.wakeups.push(id);
                Wait::Served(result)
            }
        };
    }

    fn forget_waiter(&mut self, queue: QueueId, key: WaitKey, id: ConnectionId) {
        if let Some(queue) = self.queues.get_mut(&queue) {
            queue.waiters.remove(&(key, id));
        }
    }
}

fn nothing_available() -> MqError {
    Reason::NO_MSG_AVAILABLE.because("no suitable message is available")
}
