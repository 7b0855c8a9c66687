//! The batches that have been sent and not yet confirmed.

use std::collections::VecDeque;

use tokio::time::Instant;

/// What may be in flight at once, unless two batches are more.
const WINDOW_MESSAGES: usize = 2000;
pub const WINDOW_BYTES: usize = 16 << 20;
/// Several batches share one prepare, and so one sync, up to this many messages.
const PREPARE_MESSAGES: usize = 250;

#[derive(Clone, Copy)]
pub struct Batch {
    pub messages: u32,
    /// Those of them that are not fast.
    pub in_doubt: u32,
    pub bytes: usize,
    /// When its first message was got.
    pub begun: Instant,
    pub sent: Instant,
}

#[derive(Default)]
pub struct Window {
    batches: VecDeque<Batch>,
    /// A receiver that pauses confirms part of a batch.
    confirmed_of_first: usize,
    bytes: usize,
    in_doubt: usize,
    fast: usize,
}

impl Window {
    pub fn is_empty(&self) -> bool {
        self.batches.is_empty()
    }

    /// How many messages may be got for the next prepare. Whole batches are preferred to a full window.
    pub fn room(&self, batch_size: usize) -> usize {
        let free = WINDOW_MESSAGES.max(2 * batch_size).saturating_sub(self.in_doubt + self.fast);
        let batches = free.min(PREPARE_MESSAGES.max(batch_size)) / batch_size;
        if self.bytes < WINDOW_BYTES { batches * batch_size } else { 0 }
    }

    pub fn push(&mut self, batch: Batch) {
        self.in_doubt += batch.in_doubt as usize;
        self.fast += (batch.messages - batch.in_doubt) as usize;
        self.bytes += batch.bytes;
        self.batches.push_back(batch);
    }

    /// Gives the batches that this completes, or `None` if that many were not sent.
    pub fn confirm(&mut self, in_doubt: usize, fast: usize) -> Option<Vec<Batch>> {
        (self.in_doubt, self.fast) = (self.in_doubt.checked_sub(in_doubt)?, self.fast.checked_sub(fast)?);
        self.confirmed_of_first += in_doubt + fast;
        let mut complete = Vec::new();
        while let Some(batch) =
            self.batches.pop_front_if(|batch| batch.messages as usize <= self.confirmed_of_first)
        {
            self.confirmed_of_first -= batch.messages as usize;
            self.bytes -= batch.bytes;
            complete.push(batch);
        }
        Some(complete)
    }
}
