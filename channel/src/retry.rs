//! When a failed sender tries again.

use std::time::Duration;

use weir_objects::{Attr, Object};

/// Keeps SHORTTMR(0) from spinning.
const PAUSE_MIN: Duration = Duration::from_millis(50);

#[derive(Clone, Copy, Debug, Default)]
pub struct Retries {
    pub short_left: u32,
    pub long_left: u32,
}

impl Retries {
    pub fn of(channel: &Object) -> Self {
        Self {
            short_left: channel.number(Attr::SHORTRTY) as u32,
            long_left: channel.number(Attr::LONGRTY) as u32,
        }
    }

    /// Uses up one try, and gives the pause before it.
    pub fn next(&mut self, channel: &Object) -> Option<Duration> {
        let (left, timer) = match self.short_left {
            0 => (&mut self.long_left, Attr::LONGTMR),
            _ => (&mut self.short_left, Attr::SHORTTMR),
        };
        *left = left.checked_sub(1)?;
        Some(Duration::from_secs(channel.number(timer) as u64).max(PAUSE_MIN))
    }
}
