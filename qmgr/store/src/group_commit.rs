//! Group commit: while one batch is synced, the next fills.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};
use weir_engine::{Batch, Room, Store, Ticket};

use crate::RocksStore;

/// How often the watermark is synced and the disk's room is checked, while there is cause to.
const UPKEEP_INTERVAL: Duration = Duration::from_secs(1);
/// The room is also checked before a write after this much, or this long: another program may be filling it.
const ROOM_CHECK_BYTES: usize = 16 << 20;
const ROOM_CHECK_INTERVAL: Duration = Duration::from_millis(20);
/// Removals are left to ordinary flushes until they come to this much.
const RECLAIM_BYTES: u64 = 32 << 20;
/// A caller's own thread is lent for a write only while writes are this quick.
const BORROWED_WRITE_MAX: Duration = Duration::from_millis(1);

/// Where batches come from, and who hears of their fate.
pub trait BatchSource {
    fn take(&self) -> Option<Batch>;
    fn synced(&self, ticket: Ticket);
    fn set_room(&self, room: Room);
    /// What is on disk is now unknown, so nothing more may be acknowledged.
    fn failed(&self, error: io::Error) -> !;
}

pub struct GroupCommit {
    store: Arc<RocksStore>,
    /// Held from taking a batch to reporting it, which keeps batches in order.
    writing: Mutex<Progress>,
    wanted: Mutex<bool>,
    wake: Condvar,
    /// The writer sleeps with no time limit, as there is no upkeep to do.
    is_idle: AtomicBool,
}

#[derive(Default)]
struct Progress {
    last_write: Duration,
    unchecked_bytes: usize,
    room_checked: Option<Instant>,
    unreclaimed_bytes: u64,
    /// Since the last upkeep.
    has_removed: bool,
    needs_upkeep: bool,
    is_finished: bool,
}

impl GroupCommit {
    pub fn new(store: Arc<RocksStore>) -> Self {
        Self {
            store,
            writing: Mutex::default(),
            wanted: Mutex::new(false),
            wake: Condvar::new(),
            is_idle: false.into(),
        }
    }

    /// Has the writer's thread write whatever is waiting.
    pub fn request(&self) {
        *self.wanted.lock() = true;
        self.wake.notify_one();
    }

    /// Writes one batch on this thread, which spares a lone commit two wake-ups. Falls to the
    /// writer's thread if that is busy or the disk is slow.
    pub fn write_here(&self, source: &impl BatchSource) {
        match self.writing.try_lock().filter(|progress| progress.last_write < BORROWED_WRITE_MAX) {
            Some(mut progress) if !self.is_idle.load(Relaxed) => drop(self.write_one(&mut progress, source)),
            _ => self.request(),
        }
    }

    /// The writer's thread, until `finish`.
    pub fn run(&self, source: &impl BatchSource) {
        self.writing.lock().needs_upkeep = true;
        let mut next_upkeep = Instant::now();
        loop {
            while self.write_one(&mut self.writing.lock(), source) && Instant::now() < next_upkeep {}
            if Instant::now() >= next_upkeep {
                self.upkeep(source);
                next_upkeep = Instant::now() + UPKEEP_INTERVAL;
                continue;
            }
            let is_idle = {
                let progress = self.writing.lock();
                if progress.is_finished {
                    return;
                }
                self.is_idle.store(!progress.needs_upkeep, Relaxed);
                !progress.needs_upkeep
            };
            let mut wanted = self.wanted.lock();
            if is_idle {
                self.wake.wait_while(&mut wanted, |wanted| !*wanted);
            } else {
                self.wake.wait_while_until(&mut wanted, |wanted| !*wanted, next_upkeep);
            }
            *wanted = false;
        }
    }

    pub fn write_all(&self, source: &impl BatchSource) {
        while self.write_one(&mut self.writing.lock(), source) {}
    }

    /// Writes what is left, and nothing after it.
    pub fn finish(&self, source: &impl BatchSource) -> io::Result<()> {
        let mut progress = self.writing.lock();
        while self.write_one(&mut progress, source) {}
        progress.is_finished = true;
        self.request();
        self.store.sync_watermark()
    }

    fn write_one(&self, progress: &mut Progress, source: &impl BatchSource) -> bool {
        let is_stale = progress.room_checked.is_none_or(|then| then.elapsed() > ROOM_CHECK_INTERVAL);
        if is_stale || progress.unchecked_bytes > ROOM_CHECK_BYTES {
            (progress.unchecked_bytes, progress.room_checked) = (0, Some(Instant::now()));
            self.check_room(source);
        }
        let Some(batch) = (!progress.is_finished).then(|| source.take()).flatten() else { return false };
        let start = Instant::now();
        self.store.write(&batch).unwrap_or_else(|error| source.failed(error));
        progress.last_write = start.elapsed();
        source.synced(batch.ticket);
        progress.needs_upkeep = true;
        let freed = batch.freed_bytes();
        (progress.unreclaimed_bytes, progress.has_removed) =
            (progress.unreclaimed_bytes + freed, progress.has_removed || freed > 0);
        progress.unchecked_bytes += batch.bytes;
        true
    }

    fn upkeep(&self, source: &impl BatchSource) {
        if std::mem::take(&mut self.writing.lock().needs_upkeep) {
            self.store.sync_watermark().unwrap_or_else(|error| source.failed(error));
            self.store.collect_if_wasteful().unwrap_or_else(|error| source.failed(error));
            let is_busy = self.store.check_background().unwrap_or_else(|error| source.failed(error));
            let (is_full, mut progress) = (self.check_room(source), self.writing.lock());
            let is_worthwhile = progress.unreclaimed_bytes >= RECLAIM_BYTES;
            // While removals go on, so do ordinary flushes.
            let has_ended = !std::mem::take(&mut progress.has_removed);
            if is_worthwhile && has_ended {
                progress.unreclaimed_bytes = 0;
                self.store.reclaim().unwrap_or_else(|error| source.failed(error));
            }
            progress.needs_upkeep |= is_full || is_busy || is_worthwhile;
        }
    }

    /// Returns whether puts are refused.
    fn check_room(&self, source: &impl BatchSource) -> bool {
        let room = self.store.room().unwrap_or_else(|error| source.failed(error));
        source.set_room(room);
        room.for_puts == 0
    }
}
