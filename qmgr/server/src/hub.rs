//! The engine behind its lock, and the signals that follow from each use of it.

use std::io;
use std::sync::Arc;

use std::time::Duration;

use foldhash::HashMap;
use parking_lot::Mutex;
use tokio::sync::Notify;
use weir_engine::{Batch, Caller, ConnectionId, Engine, Fetch, Room, Ticket};
use weir_store::BatchSource;
use weir_types::{MqResult, Reason};

use crate::log;
use crate::machine::{Machine, Real};

const SMALL_READ_BYTES: u32 = 64 << 10;

pub struct Hub<M = Real> {
    state: Mutex<State>,
    pub machine: M,
    synced: Arc<Synced>,
    /// There is something to write.
    pub unwritten: Notify,
    /// Something falls due sooner than the timer knows.
    pub rescheduled: Notify,
    pub disconnected: Notify,
}

/// Not a `watch`, which wakes its waiters in a random order, so that no simulation could be repeated.
#[derive(Default)]
struct Synced {
    ticket: Mutex<Ticket>,
    advanced: Notify,
}

struct State {
    engine: Engine,
    wakers: HashMap<ConnectionId, Arc<Notify>>,
    timer_due: Option<i64>,
}

impl<M: Machine> Hub<M> {
    pub fn new(machine: M, engine: Engine) -> Self {
        let unwritten = Notify::new();
        // Recovery may have left something to write.
        unwritten.notify_one();
        Self {
            state: Mutex::new(State { engine, wakers: HashMap::default(), timer_due: None }),
            machine,
            synced: Arc::default(),
            unwritten,
            rescheduled: Notify::new(),
            disconnected: Notify::new(),
        }
    }

    pub fn with<T>(&self, work: impl FnOnce(&mut Engine) -> T) -> T {
        let mut guard = self.state.lock();
        let State { engine, wakers, timer_due } = &mut *guard;
        let had_writes = engine.unwritten_bytes() > 0;
        engine.set_time(self.machine.now());
        let result = work(engine);
        engine.take_wakeups().filter_map(|id| wakers.get(&id)).for_each(|waker| waker.notify_one());
        if !had_writes && engine.unwritten_bytes() > 0 {
            self.unwritten.notify_one();
        }
        if let Some(due) = engine.next_due().filter(|&due| timer_due.is_none_or(|known| due < known)) {
            *timer_due = Some(due);
            self.rescheduled.notify_one();
        }
        let lines = engine.take_log();
        drop(guard);
        lines.iter().for_each(|line| log::refusal(format_args!("{line}")));
        result
    }

    pub fn connect(&self, caller: Caller) -> MqResult<(ConnectionId, Arc<Notify>)> {
        let (id, waker) = (self.with(|engine| engine.connect(caller))?, Arc::new(Notify::new()));
        self.state.lock().wakers.insert(id, Arc::clone(&waker));
        Ok((id, waker))
    }

    pub fn disconnect(&self, id: ConnectionId) {
        self.with(|engine| engine.end_connection(id));
        self.state.lock().wakers.remove(&id);
        self.disconnected.notify_one();
    }

    pub fn is_synced(&self, ticket: Ticket) -> bool {
        *self.synced.ticket.lock() >= ticket
    }

    pub fn until_synced(&self, ticket: Ticket) -> impl Future<Output = ()> + Send + use<M> {
        let synced = Arc::clone(&self.synced);
        async move {
            loop {
                let advanced = synced.advanced.notified();
                if *synced.ticket.lock() >= ticket {
                    return;
                }
                advanced.await;
            }
        }
    }

    /// How long the timer may sleep. It is woken if that changes for the sooner.
    pub fn time_to_next_due(&self) -> Duration {
        let mut state = self.state.lock();
        state.timer_due = state.engine.next_due();
        let micros = |due: i64| due.saturating_sub(self.machine.now().monotonic_micros).max(0) as u64;
        state.timer_due.map_or(Duration::MAX, |due| Duration::from_micros(micros(due)))
    }

    /// Reads the contents that are only on disk. One that has been removed meanwhile stays `None`.
    pub async fn read_contents(&self, fetches: Vec<&mut Fetch>) -> MqResult<()> {
        let is_small = matches!(&fetches[..], [fetch] if fetch.bytes <= SMALL_READ_BYTES);
        let (bodies, places): (Vec<_>, Vec<_>) = fetches.into_iter().flat_map(Fetch::unread).unzip();
        if bodies.is_empty() {
            return Ok(());
        }
        let contents = self.machine.read(bodies, is_small).await.map_err(|error| {
            Reason::RESOURCE_PROBLEM.because(format!("a message cannot be read: {error}"))
        })?;
        places.into_iter().zip(contents).for_each(|(place, content)| *place = content.map(Arc::new));
        Ok(())
    }
}

impl<M: Machine> BatchSource for Hub<M> {
    fn take(&self) -> Option<Batch> {
        self.state.lock().engine.take_batch()
    }

    fn synced(&self, ticket: Ticket) {
        self.with(|engine| engine.synced(ticket));
        *self.synced.ticket.lock() = ticket;
        self.synced.advanced.notify_waiters();
    }

    fn set_room(&self, room: Room) {
        self.with(|engine| engine.set_room(room));
    }

    fn failed(&self, error: io::Error) -> ! {
        tracing::error!(
            "The store cannot be written, so the queue manager stops without acknowledging: {error}"
        );
        std::process::abort()
    }
}
