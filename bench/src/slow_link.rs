//! A backlog over a link with a long round trip.

use std::time::Duration;

use weir_harness::Site;
use weir_workloads::Numbered;

use crate::weir::{Running, Way};

/// One batch of 50 for each would move 1,000 messages a second.
const ROUND_TRIP: Duration = Duration::from_millis(50);

pub fn drain(site: &Site) -> f64 {
    let messages = Numbered::new(100_000, 2048);
    let took = Running::start(site, "QM", Way::Local).send_backlog(&messages, Some(ROUND_TRIP)).unwrap();
    messages.count() as f64 / took.as_secs_f64()
}
