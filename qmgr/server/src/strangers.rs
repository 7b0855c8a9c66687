//! Callers that have yet to prove who they are. Their number is bounded, and when there is no room
//! the place with the most of them loses its oldest, so a flood cannot shut others out.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashMap;
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

const STRANGERS_MAX: usize = 1024;

#[derive(Default)]
pub struct Strangers(Arc<Mutex<Waiting>>);

#[derive(Default)]
struct Waiting {
    by_place: HashMap<String, BTreeMap<u64, CancellationToken>>,
    count: usize,
    arrivals: u64,
}

/// Holds a caller's room until it is dropped.
pub struct Stranger {
    waiting: Arc<Mutex<Waiting>>,
    /// An address, or a local user id.
    pub place: String,
    number: u64,
    evicted: CancellationToken,
}

impl Strangers {
    pub fn enter(&self, place: String) -> Stranger {
        let mut waiting = self.0.lock();
        if waiting.count >= STRANGERS_MAX.min(crate::descriptors::limit() / 4) {
            let busiest = waiting.by_place.iter().max_by_key(|(_, callers)| callers.len());
            let oldest =
                busiest.and_then(|(place, callers)| Some((place.clone(), *callers.first_key_value()?.0)));
            oldest
                .and_then(|(place, number)| waiting.leave(&place, number))
                .inspect(|evicted| evicted.cancel());
        }
        (waiting.count, waiting.arrivals) = (waiting.count + 1, waiting.arrivals + 1);
        let (number, evicted) = (waiting.arrivals, CancellationToken::new());
        waiting.by_place.entry(place.clone()).or_default().insert(number, evicted.clone());
        Stranger { waiting: Arc::clone(&self.0), place, number, evicted }
    }
}

impl Waiting {
    fn leave(&mut self, place: &str, number: u64) -> Option<CancellationToken> {
        let callers = self.by_place.get_mut(place)?;
        let evicted = callers.remove(&number)?;
        if callers.is_empty() {
            self.by_place.remove(place);
        }
        self.count -= 1;
        Some(evicted)
    }
}

impl Stranger {
    /// `None` if it lost its room meanwhile.
    pub async fn meanwhile<T>(&self, work: impl Future<Output = T>) -> Option<T> {
        self.evicted.run_until_cancelled(work).await
    }
}

impl Drop for Stranger {
    fn drop(&mut self) {
        self.waiting.lock().leave(&self.place, self.number);
    }
}
