//! When a failed channel tries again.

use std::time::Duration;

use weir_objects::{Attr, Kind, Object};

/// Keeps SHORTTMR(0) from spinning.
const PAUSE_MIN: Duration = Duration::from_millis(50);
const REQUESTER_PAUSE_MAX: Duration = Duration::from_secs(60);

/// The tries that a channel has used since it was started, or last moved a message.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Retries(pub u32);

impl Retries {
    /// A sender's short and long tries that are left.
    pub fn left(self, channel: &Object) -> (u32, u32) {
        let [short, long] = [Attr::SHORTRTY, Attr::LONGRTY].map(|attr| channel.number(attr) as u32);
        (short.saturating_sub(self.0), long.saturating_sub(self.0.saturating_sub(short)))
    }

    /// The pause before the next try, if there is one. A requester has no attributes for this, and never gives up.
    pub fn pause(self, channel: &Object) -> Option<Duration> {
        if channel.kind() == Kind::Rqstr {
            return Some((PAUSE_MIN * 2u32.saturating_pow(self.0)).min(REQUESTER_PAUSE_MAX));
        }
        let timer = match self.left(channel) {
            (0, 0) => return None,
            (0, _) => Attr::LONGTMR,
            _ => Attr::SHORTTMR,
        };
        Some(Duration::from_secs(channel.number(timer) as u64).max(PAUSE_MIN))
    }
}
