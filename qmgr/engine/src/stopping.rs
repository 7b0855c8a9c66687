//! Ending the queue manager in good order.

use std::{io, mem};

use weir_objects::{Attr, Kind};
use weir_types::{MqResult, Reason};

use crate::{ConnectionId, Engine, EntryRecord, Position, QueueId, Store};

impl Engine {
    /// Refuses new applications, and calls that asked to fail in this case.
    pub fn quiesce(&mut self) {
        self.quiescing = true;
        self.retry_all_waiters();
    }

    pub fn is_quiescing(&self) -> bool {
        self.quiescing
    }

    pub(crate) fn fail_if_quiescing(&self, asked: bool) -> MqResult<()> {
        if asked && self.quiescing {
            Err(Reason::Q_MGR_QUIESCING.because("the queue manager is ending"))
        } else {
            Ok(())
        }
    }

    pub fn is_connected(&self, id: ConnectionId) -> bool {
        self.connections.contains_key(&id)
    }

    /// Applications that a quiesce is waiting for.
    pub fn application_count(&self) -> usize {
        self.connections.values().filter(|connection| connection.caller.is_application).count()
    }

    /// The last call, made once earlier batches are synced: stores the non-persistent messages of
    /// NPMCLASS(HIGH) queues. Work that is cut short here is no fault of its messages.
    pub fn stop(&mut self, store: &dyn Store) -> io::Result<()> {
        for id in self.connections.keys().copied().collect::<Vec<_>>() {
            let _ = self.end_wait(id);
            self.return_unconfirmed(id);
            let unit = mem::take(&mut self.connection_mut(id).unit);
            self.backout_unit(unit, false);
        }
        let keeping = self.queues.iter().filter(|(_, queue)| {
            queue.settings.kind == Kind::QLocal
                && !queue.settings.is_temporary
                && queue.object.is(Attr::NPMCLASS, "HIGH")
        });
        keeping
            .map(|(&id, _)| id)
            .collect::<Vec<_>>()
            .into_iter()
            .try_for_each(|id| self.store_all(id, store))
    }

    fn store_all(&mut self, id: QueueId, store: &dyn Store) -> io::Result<()> {
        let mut from = Position::FIRST;
        while let Some((position, entry)) = self.queue(id).ready.first_from(from) {
            from = position.next();
            if entry.is_stored {
                continue;
            }
            let arrived = self.clock.now.wall.as_microsecond() - (self.clock.micros() - entry.arrived);
            let content = match self.bodies.get(position.body()) {
                Some(content) => Some(content),
                None => store.read(position.body())?.map(Into::into),
            };
            let extra = (entry.shape().copied(), entry.tail(), None);
            if let Some((content, mut held)) = content.zip(self.take(id, position)) {
                self.store_entry(&mut held, EntryRecord::of(&content.message, arrived, extra));
            }
        }
        Ok(())
    }
}
