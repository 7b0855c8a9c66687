//! The tasks that keep the engine moving: writing its batches and serving its timers.

use std::sync::Arc;

use tokio::task::yield_now;
use tokio::time::timeout;

use crate::hub::Hub;
use crate::log;
use crate::machine::Machine;

/// A batch this small is written by the thread that made it. That spares it two wake-ups, and among many
/// clients it makes for fewer and fuller syncs.
const BORROWED_BATCH_BYTES_MAX: usize = 64 << 10;

pub async fn write_batches(hub: Arc<Hub>) {
    loop {
        hub.unwritten.notified().await;
        // Requests that have already arrived join this batch.
        yield_now().await;
        match hub.with(|engine| engine.unwritten_bytes()) {
            0 => {}
            1..=BORROWED_BATCH_BYTES_MAX => hub.machine.commits.write_here(&*hub),
            _ => hub.machine.commits.request(),
        }
    }
}

pub async fn serve_timers(hub: Arc<Hub<impl Machine>>) {
    loop {
        if timeout(hub.time_to_next_due(), hub.rescheduled.notified()).await.is_ok() {
            continue;
        }
        for mut departing in hub.with(|engine| engine.tick()) {
            if let Err(error) = hub.read_contents(departing.fetches.iter_mut().collect()).await {
                log::refusal(format_args!("A message that must leave its queue cannot be read: {error}"));
            }
            hub.with(|engine| engine.finish_departure(departing));
        }
    }
}
