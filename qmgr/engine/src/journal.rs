//! The ordered stream of write batches.

use std::mem;

use crate::{ConnectionId, Engine, Write};

/// Callers that need no sync are held back all the same once this much waits for the disk.
const BACKLOG_BYTES_MAX: usize = 32 << 20;
const SMALL_WRITE_BYTES: usize = 128;

/// A batch's place in the stream. Whatever has a ticket is durable once that batch is synced.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Ticket(u64);

pub struct Batch {
    pub ticket: Ticket,
    pub writes: Vec<Write>,
    /// Roughly.
    pub bytes: usize,
}

impl Batch {
    /// The data of the messages that it removes.
    pub fn freed_bytes(&self) -> u64 {
        let freed =
            |write: &Write| if let Write::RemoveBody { length, .. } = *write { length.into() } else { 0 };
        self.writes.iter().map(freed).sum()
    }
}

#[derive(Default)]
pub(crate) struct Journal {
    writes: Vec<Write>,
    bytes: usize,
    taken: Ticket,
    pub synced: Ticket,
    /// Counts the writes that their caller must wait for.
    pub promises: u64,
}

impl Journal {
    /// The batch that is filling.
    pub fn open_ticket(&self) -> Ticket {
        Ticket(self.taken.0 + 1)
    }

    pub fn push(&mut self, write: Write) {
        self.promises += 1;
        self.push_unawaited(write);
    }

    pub fn push_unawaited(&mut self, write: Write) {
        self.bytes += SMALL_WRITE_BYTES;
        if let Write::Body { content, .. } = &write {
            self.bytes += content.message.size();
        }
        self.writes.push(write);
    }
}

impl Engine {
    /// Roughly how much waits to be written.
    pub fn unwritten_bytes(&self) -> usize {
        self.journal.bytes + self.changed_senders.len() * SMALL_WRITE_BYTES
    }

    /// Rises with each change that is to be stored.
    pub fn change_count(&self) -> u64 {
        self.journal.promises
    }

    pub fn is_backlogged(&self) -> bool {
        self.journal.bytes > BACKLOG_BYTES_MAX
    }

    /// Covers every change made so far.
    pub fn latest_ticket(&self) -> Ticket {
        if self.unwritten_bytes() == 0 { self.journal.taken } else { self.journal.open_ticket() }
    }

    /// Covers what a connection has done.
    pub fn ticket_of(&self, connection: ConnectionId) -> Ticket {
        self.connections[&connection].ticket
    }

    /// Batches must be written, and reported with `synced`, in the order they were taken.
    pub fn take_batch(&mut self) -> Option<Batch> {
        self.write_changed_senders();
        let journal = &mut self.journal;
        self.room.for_puts = self.room.for_puts.saturating_sub(journal.bytes as u64);
        (!journal.writes.is_empty()).then(|| {
            journal.taken = journal.open_ticket();
            Batch {
                ticket: journal.taken,
                writes: mem::take(&mut journal.writes),
                bytes: mem::take(&mut journal.bytes),
            }
        })
    }

    pub fn synced(&mut self, ticket: Ticket) {
        self.journal.synced = ticket;
        self.bodies.synced(ticket);
        for unit in self.committing.remove(&ticket).unwrap_or_default() {
            self.apply_commit(unit);
        }
        self.delete_abandoned_queues();
        self.serve_waiters();
    }
}
