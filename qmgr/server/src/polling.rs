//! Polling the sockets, instead of sleeping, while a few connections make one call after another.
//! Among many, some other thread needs the core, and the next request is seldom far off.

use std::sync::Arc;
use std::time::Instant;

use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio::task::yield_now;
use weir_engine::ConnectionId;
use weir_wire::Poller;

use crate::Server;

const FEW: usize = 4;
/// Calls in a row from those few.
const RUN_MIN: u64 = 3;

#[derive(Default)]
pub struct Polling {
    traffic: Mutex<Traffic>,
    hot: Notify,
}

#[derive(Default)]
struct Traffic {
    callers: [Option<ConnectionId>; FEW],
    /// The calls since one came from any other.
    run: u64,
}

impl Polling {
    pub fn note_answer(&self, caller: ConnectionId) {
        let Traffic { callers, run } = &mut *self.traffic.lock();
        if callers.contains(&Some(caller)) {
            *run += 1;
        } else {
            callers.rotate_right(1);
            (callers[0], *run) = (Some(caller), 0);
        }
        if *run >= RUN_MIN {
            self.hot.notify_one();
        }
    }
}

/// While this task is ready to run, the runtime polls.
pub async fn poll_while_hot(server: Arc<Server>) {
    let (Polling { traffic, hot }, mut poller) = (&server.polling, Poller::default());
    loop {
        hot.notified().await;
        if !poller.should_poll() {
            continue;
        }
        let (mut seen, mut since) = (traffic.lock().run, Instant::now());
        while seen >= RUN_MIN {
            yield_now().await;
            let run = traffic.lock().run;
            if run != seen {
                poller.paid_off();
                (seen, since) = (run, Instant::now());
            } else if !poller.keep_polling(since) {
                break;
            }
        }
    }
}
