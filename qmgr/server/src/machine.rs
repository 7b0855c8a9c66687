//! The clock and the disk, which are all that the hub and its sessions need of the world. The simulator
//! has its own.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Instant;
use std::{env, io};

use jiff::Timestamp;
use jiff::tz::TimeZone;
use weir_engine::{BodyId, Content, Directory, Engine, Now, Setup};
use weir_store::{GroupCommit, RocksStore};
use weir_types::Name;

use crate::hub::Hub;

const MEMORY_BUDGET_VARIABLE: &str = "WEIR_MEMORY_MIB";
const MEMORY_BUDGET_MIB: usize = 128;
/// One small message is read on the caller's thread while such reads take less than this on average.
const BORROWED_READ_MICROS_MAX: u64 = 100;

pub trait Machine: Send + Sync + 'static {
    fn now(&self) -> Now;

    /// Gives `None` for a body that has been removed.
    fn read(
        &self,
        bodies: Vec<BodyId>,
        is_small: bool,
    ) -> impl Future<Output = io::Result<Vec<Option<Content>>>> + Send;
}

pub struct Real {
    epoch: Instant,
    pub store: Arc<RocksStore>,
    pub commits: GroupCommit,
    small_read_micros: AtomicU64,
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
        engine.set_room(store.room()?);
        let store = Arc::new(store);
        let commits = GroupCommit::new(Arc::clone(&store));
        Ok(Self::new(
            Real { epoch, store, commits, small_read_micros: BORROWED_READ_MICROS_MAX.into() },
            engine,
        ))
    }
}

impl Machine for Real {
    fn now(&self) -> Now {
        now(self.epoch)
    }

    async fn read(&self, bodies: Vec<BodyId>, is_small: bool) -> io::Result<Vec<Option<Content>>> {
        let store = Arc::clone(&self.store);
        let read = move || store.read_many(&bodies);
        let (start, average) = (Instant::now(), self.small_read_micros.load(Relaxed));
        let contents = if is_small && average < BORROWED_READ_MICROS_MAX {
            read()
        } else {
            tokio::task::spawn_blocking(read).await.map_err(io::Error::other).flatten()
        };
        if is_small {
            self.small_read_micros.store((average * 15 + start.elapsed().as_micros() as u64) / 16, Relaxed);
        }
        contents
    }
}
