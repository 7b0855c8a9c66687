//! The engine behind its lock, and the signals that follow from each use of it.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};
use std::{env, io};

use foldhash::HashMap;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use parking_lot::Mutex;
use tokio::sync::{Notify, watch};
use weir_engine::{Batch, Caller, ConnectionId, Directory, Engine, Fetch, Now, Setup, Store, Ticket};
use weir_store::{BatchSource, GroupCommit, RocksStore};
use weir_types::{MqResult, Name, Reason};

use crate::log;

const MEMORY_BUDGET_VARIABLE: &str = "WEIR_MEMORY_MIB";
const MEMORY_BUDGET_MIB: usize = 128;
const SMALL_READ_BYTES: u32 = 64 << 10;
/// One small message is read on the caller's thread while such reads take less than this on average.
const BORROWED_READ_MICROS_MAX: u64 = 100;

pub struct Hub {
    state: Mutex<State>,
    epoch: Instant,
    pub store: Arc<RocksStore>,
    pub commits: GroupCommit,
    synced: watch::Sender<Ticket>,
    /// There is something to write.
    pub unwritten: Notify,
    /// Something falls due sooner than the timer knows.
    pub rescheduled: Notify,
    pub disconnected: Notify,
    /// Counts requests, for the task that polls while they are frequent.
    pub requests: AtomicU64,
    pub requested: Notify,
    small_read_micros: AtomicU64,
}

struct State {
    engine: Engine,
    wakers: HashMap<ConnectionId, Arc<Notify>>,
    timer_due: Option<i64>,
}

pub fn recover_engine(
    name: Name,
    store: &RocksStore,
    epoch: Instant,
    directory: Arc<dyn Directory>,
) -> io::Result<Engine> {
    let budget = env::var(MEMORY_BUDGET_VARIABLE).map_or(Ok(MEMORY_BUDGET_MIB), |text| text.parse());
    let budget = budget
        .map_err(|error| io::Error::other(format!("{MEMORY_BUDGET_VARIABLE} is not a number: {error}")))?;
    let setup = Setup {
        name,
        store_id: store.id(),
        now: now(epoch),
        zone: TimeZone::system(),
        seed: rand::random(),
        memory_budget_bytes: budget.saturating_mul(1 << 20),
        directory,
    };
    Engine::recover(setup, store)
}

fn now(epoch: Instant) -> Now {
    Now { monotonic_micros: epoch.elapsed().as_micros() as i64, wall: Timestamp::now() }
}

impl Hub {
    pub fn recover(name: Name, store: RocksStore, directory: Arc<dyn Directory>) -> io::Result<Self> {
        let epoch = Instant::now();
        let mut engine = recover_engine(name, &store, epoch, directory)?;
        engine.set_disk_full(store.is_nearly_full()?);
        let (store, unwritten) = (Arc::new(store), Notify::new());
        // Recovery may have left something to write.
        unwritten.notify_one();
        Ok(Self {
            state: Mutex::new(State { engine, wakers: HashMap::default(), timer_due: None }),
            epoch,
            commits: GroupCommit::new(Arc::clone(&store)),
            store,
            synced: watch::Sender::new(Ticket::default()),
            unwritten,
            rescheduled: Notify::new(),
            disconnected: Notify::new(),
            requests: AtomicU64::new(0),
            requested: Notify::new(),
            small_read_micros: AtomicU64::new(BORROWED_READ_MICROS_MAX),
        })
    }

    pub fn with<T>(&self, work: impl FnOnce(&mut Engine) -> T) -> T {
        let mut guard = self.state.lock();
        let State { engine, wakers, timer_due } = &mut *guard;
        let had_writes = engine.unwritten_bytes() > 0;
        engine.set_time(now(self.epoch));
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
        *self.synced.borrow() >= ticket
    }

    pub fn until_synced(&self, ticket: Ticket) -> impl Future<Output = ()> + Send + use<> {
        let mut synced = self.synced.subscribe();
        async move {
            if synced.wait_for(|&synced| synced >= ticket).await.is_err() {
                // The queue manager is ending, and what waits for this must never go out.
                std::future::pending().await
            }
        }
    }

    /// How long the timer may sleep. It is woken if that changes for the sooner.
    pub fn time_to_next_due(&self) -> Duration {
        let mut state = self.state.lock();
        state.timer_due = state.engine.next_due();
        let micros = |due: i64| due.saturating_sub(now(self.epoch).monotonic_micros).max(0) as u64;
        state.timer_due.map_or(Duration::MAX, |due| Duration::from_micros(micros(due)))
    }

    pub fn note_request(&self) {
        self.requests.fetch_add(1, Relaxed);
        self.requested.notify_one();
    }

    /// Reads the contents that are only on disk. One that has been removed meanwhile stays `None`.
    pub async fn read_contents(&self, fetches: Vec<&mut Fetch>) -> MqResult<()> {
        let is_small = matches!(&fetches[..], [fetch] if fetch.bytes <= SMALL_READ_BYTES);
        let (bodies, places): (Vec<_>, Vec<_>) = fetches.into_iter().flat_map(Fetch::unread).unzip();
        if bodies.is_empty() {
            return Ok(());
        }
        let store = Arc::clone(&self.store);
        let read = move || bodies.into_iter().map(|body| store.read(body)).collect::<io::Result<Vec<_>>>();
        let (start, average) = (Instant::now(), self.small_read_micros.load(Relaxed));
        let contents = if is_small && average < BORROWED_READ_MICROS_MAX {
            read()
        } else {
            tokio::task::spawn_blocking(read).await.map_err(io::Error::other).flatten()
        };
        if is_small {
            self.small_read_micros.store((average * 15 + start.elapsed().as_micros() as u64) / 16, Relaxed);
        }
        let contents = contents.map_err(|error| {
            Reason::RESOURCE_PROBLEM.because(format!("a message cannot be read: {error}"))
        })?;
        places.into_iter().zip(contents).for_each(|(place, content)| *place = content.map(Arc::new));
        Ok(())
    }
}

impl BatchSource for Hub {
    fn take(&self) -> Option<Batch> {
        self.state.lock().engine.take_batch()
    }

    fn synced(&self, ticket: Ticket) {
        self.with(|engine| engine.synced(ticket));
        self.synced.send_replace(ticket);
    }

    fn set_disk_full(&self, full: bool) {
        self.state.lock().engine.set_disk_full(full);
    }

    fn failed(&self, error: io::Error) -> ! {
        tracing::error!(
            "The store cannot be written, so the queue manager stops without acknowledging: {error}"
        );
        std::process::abort()
    }
}
