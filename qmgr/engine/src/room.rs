//! Refusing puts before the disk is full. What is then left serves the work that drains queues.

use weir_types::{MqError, MqResult, Reason};

use crate::Engine;
use crate::syncpoint::Unit;

/// What a message takes besides its data, roughly.
const OVERHEAD_BYTES: u64 = 512;

/// How many more bytes of messages the disk can take.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Room {
    pub for_puts: u64,
    /// Once there is none for those: for the puts of a unit of work that has got a message, for commands, and
    /// for the queue manager's own messages.
    pub for_replies: u64,
}

impl Room {
    pub const AMPLE: Self = Self { for_puts: u64::MAX, for_replies: u64::MAX };
}

impl Engine {
    /// It is drawn on until it is set again.
    pub fn set_room(&mut self, room: Room) {
        self.room = room;
    }

    /// For a put that only adds to the store.
    pub(crate) fn check_disk(&self) -> MqResult<()> {
        if (self.unwritten_bytes() as u64) < self.room.for_puts { Ok(()) } else { Err(disk_full()) }
    }

    /// With `length` more. What it has put so far may be only in memory, where no measure of the disk sees it.
    pub(crate) fn has_room_to_commit(&self, unit: &Unit, length: usize) -> bool {
        let earlier: u64 = unit.puts.values().map(|put| u64::from(put.held.entry.length)).sum();
        earlier + length as u64 <= self.room.for_replies
    }

    /// For every message, whoever puts it.
    pub(crate) fn claim_disk(&mut self, length: usize) -> MqResult<()> {
        if self.check_disk().is_err() {
            let left = self.room.for_replies.checked_sub(length as u64 + OVERHEAD_BYTES);
            self.room.for_replies = left.ok_or_else(disk_full)?;
        }
        Ok(())
    }
}

fn disk_full() -> MqError {
    Reason::STORAGE_MEDIUM_FULL.because("the queue manager's disk is nearly full")
}
