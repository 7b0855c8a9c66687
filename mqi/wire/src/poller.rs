//! When to poll instead of sleeping. Waking a sleeping core costs several round trips, but polling
//! steals time unless traffic is hot and a core is free.

use std::thread;
use std::time::{Duration, Instant};

/// Long enough to cover a sync on a fast disk.
const WINDOW: Duration = Duration::from_micros(300);
/// A yield that takes this long ran another thread.
const CONTENDED_YIELD: Duration = Duration::from_micros(20);
const REST_MAX: u32 = 256;

#[derive(Debug, Default)]
pub struct Poller {
    /// Waits to sleep through before polling is tried again.
    rest: u32,
    /// Doubles with each poll that was wasted, and halves with each that paid.
    penalty: u32,
}

impl Poller {
    /// Whether the wait that begins now should poll.
    pub fn should_poll(&mut self) -> bool {
        let rested = self.rest == 0;
        self.rest = self.rest.saturating_sub(1);
        rested
    }

    /// After a poll that found nothing: offers the core to others, and says whether to poll again.
    pub fn keep_polling(&mut self, since: Instant) -> bool {
        let before = Instant::now();
        thread::yield_now();
        let after = Instant::now();
        let worthwhile = after - before < CONTENDED_YIELD && after - since < WINDOW;
        if !worthwhile {
            self.rest = self.penalty;
            self.penalty = (self.penalty * 2 + 1).min(REST_MAX);
        }
        worthwhile
    }

    pub fn paid_off(&mut self) {
        self.penalty /= 2;
    }
}
