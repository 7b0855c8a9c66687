//! The tasks that keep the engine moving: writing its batches, serving its timers, and polling.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use tokio::task::yield_now;
use tokio::time::timeout;
use weir_wire::Poller;

use crate::hub::Hub;
use crate::log;
use crate::machine::Machine;

/// A batch this small is written by the thread that made it.
const LONE_BATCH_BYTES_MAX: usize = 8 << 10;

pub async fn write_batches(hub: Arc<Hub>) {
    loop {
        hub.unwritten.notified().await;
        // Requests that have already arrived join this batch.
        yield_now().await;
        match hub.with(|engine| engine.unwritten_bytes()) {
            0 => {}
            1..=LONE_BATCH_BYTES_MAX => hub.machine.commits.write_here(&*hub),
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

/// While this task is ready to run, the runtime polls its sockets instead of sleeping.
pub async fn poll_while_hot(hub: Arc<Hub>) {
    let mut poller = Poller::default();
    loop {
        hub.requested.notified().await;
        if !poller.should_poll() {
            continue;
        }
        let (mut seen, mut since) = (hub.requests.load(Relaxed), Instant::now());
        loop {
            yield_now().await;
            let requests = hub.requests.load(Relaxed);
            if requests != seen {
                poller.paid_off();
                (seen, since) = (requests, Instant::now());
            } else if !poller.keep_polling(since) {
                break;
            }
        }
    }
}
