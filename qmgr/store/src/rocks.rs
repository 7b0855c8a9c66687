//! The store: one RocksDB database, written only in synced batches.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use rocksdb::{
    BlockBasedOptions, Cache, DB, DBRecoveryMode, FlushOptions, LogLevel, Options, ReadOptions, WriteBatch,
    WriteOptions,
};
use serde::Serialize;
use weir_engine::{Batch, BodyId, Content, Record, Store, Write};
use weir_types::sequence::StoreId;

use crate::keys::{self, BODY, STAGED};
use crate::watermark::Watermark;

const FORMAT_VERSION: u32 = 2;
/// Puts stop with this much disk left, which serves gets, channel records, compaction and recovery.
const RESERVE_BYTES: u64 = 256 << 20;

const LOG_BYTES: usize = 16 << 20;
/// RocksDB recycles logs only from the third after a start. So once this many batches show that the
/// store is busy, the next ones are padded until two logs have been filled and retired.
const WARMING_START: u64 = 200;
const WARMING_STEPS: u64 = 16;

pub struct RocksStore {
    db: DB,
    folder: PathBuf,
    id: StoreId,
    watermark: Watermark,
    /// Each batch stores its own number. RocksDB's sequence number will not do: it goes back when
    /// recovery finds that the last writes cancelled each other.
    batch_count: AtomicU64,
    batch_count_at_start: u64,
}

struct Encoder {
    batch: WriteBatch,
    key: Vec<u8>,
    value: Vec<u8>,
}

impl RocksStore {
    pub fn create(folder: &Path, id: StoreId) -> io::Result<Self> {
        fs::create_dir(folder)?;
        let mut options = options();
        options.create_if_missing(true);
        let db = DB::open(&options, folder.join("db")).map_err(io::Error::other)?;
        let watermark = Watermark::create(&folder.join("synced"))?;
        let store =
            Self { db, folder: folder.into(), id, watermark, batch_count: 0.into(), batch_count_at_start: 0 };
        let mut batch = WriteBatch::new();
        batch.put(keys::IDENTITY, encode(&(FORMAT_VERSION, id), &mut Vec::new()));
        store.commit(batch)?;
        store.sync_watermark()?;
        File::open(folder)?.sync_all()?;
        Ok(store)
    }

    pub fn open(folder: &Path) -> io::Result<Self> {
        // A writable open would replace a damaged log, and with it the evidence.
        let survey =
            DB::open_for_read_only(&options(), folder.join("db"), false).map_err(io::Error::other)?;
        let id = identity(&survey)?;
        let watermark = Watermark::open(&folder.join("synced"))?;
        let stored = survey.get(keys::BATCH_COUNT).map_err(io::Error::other)?.unwrap_or_default();
        let (recoverable, promised): (u64, _) =
            (postcard::from_bytes(&stored).map_err(unreadable)?, watermark.read()?);
        if recoverable < promised {
            return Err(io::Error::other(format!(
                "the store's log is damaged: {promised} batches were synced, and only {recoverable} can be read back"
            )));
        }
        drop(survey);
        let db = DB::open(&options(), folder.join("db")).map_err(io::Error::other)?;
        Ok(Self {
            db,
            folder: folder.into(),
            id,
            watermark,
            batch_count: recoverable.into(),
            batch_count_at_start: recoverable,
        })
    }

    pub fn id(&self) -> StoreId {
        self.id
    }

    pub fn sync_watermark(&self) -> io::Result<()> {
        self.watermark.sync()
    }

    /// Has RocksDB act on the removals that it holds only in its log, which gives their space back.
    pub fn reclaim(&self) -> io::Result<()> {
        let mut in_background = FlushOptions::default();
        in_background.set_wait(false);
        self.db.flush_opt(&in_background).map_err(io::Error::other)
    }

    pub fn is_nearly_full(&self) -> io::Result<bool> {
        let disk = rustix::fs::statvfs(&self.folder)?;
        Ok(disk.f_bavail.saturating_mul(disk.f_frsize) < RESERVE_BYTES)
    }

    fn commit(&self, mut batch: WriteBatch) -> io::Result<()> {
        let count = self.batch_count.fetch_add(1, Relaxed) + 1;
        batch.put(keys::BATCH_COUNT, encode(&count, &mut Vec::new()));
        let warming = (count - self.batch_count_at_start)
            .checked_sub(WARMING_START)
            .filter(|&step| step < 2 * WARMING_STEPS);
        if warming.is_some() {
            batch.put_log_data(vec![0; LOG_BYTES / WARMING_STEPS as usize]);
        }
        let mut synced = WriteOptions::default();
        synced.set_sync(true);
        self.db.write_opt(batch, &synced).map_err(io::Error::other)?;
        if warming.is_some_and(|step| (step + 1) % WARMING_STEPS == 0) {
            self.db.flush().map_err(io::Error::other)?;
        }
        self.watermark.write(count)
    }

    fn scan(
        &self,
        from: u8,
        before: u8,
        mut each: impl FnMut(&[u8], &[u8]) -> io::Result<()>,
    ) -> io::Result<()> {
        let mut options = ReadOptions::default();
        options.set_iterate_upper_bound([before]);
        options.fill_cache(false);
        let mut iterator = self.db.raw_iterator_opt(options);
        iterator.seek([from]);
        while let Some((key, value)) = iterator.item() {
            each(key, value)?;
            iterator.next();
        }
        iterator.status().map_err(io::Error::other)
    }
}

impl Store for RocksStore {
    fn write(&self, batch: &Batch) -> io::Result<()> {
        let batch_bytes = batch.bytes + batch.writes.len() * size_of::<Content>() / 2;
        let mut encoder = Encoder {
            batch: WriteBatch::with_capacity_bytes(batch_bytes),
            key: Vec::new(),
            value: Vec::new(),
        };
        // RocksDB inserts a key quickest beside the last. A stable sort keeps the writes to one key in order.
        let mut writes: Vec<_> = batch.writes.iter().collect();
        writes.sort_by_key(|write| {
            matches!(write, Write::Put(_) | Write::RemoveObject(_) | Write::RemoveEntry { .. })
        });
        writes.into_iter().for_each(|write| encoder.add(write));
        self.commit(encoder.batch)
    }

    fn read(&self, body: BodyId) -> io::Result<Option<Content>> {
        let found = self.db.get_pinned(keys::of_body(BODY, body)).map_err(io::Error::other)?;
        found.map(|bytes| postcard::from_bytes(&bytes).map_err(unreadable)).transpose()
    }

    fn recover(&self, each: &mut dyn FnMut(Record) -> io::Result<()>) -> io::Result<()> {
        self.scan(keys::OBJECT, STAGED, |_, value| each(postcard::from_bytes(value).map_err(unreadable)?))?;
        let mut sweep = WriteBatch::new();
        self.scan(STAGED, BODY, |key, _| {
            sweep.single_delete(key);
            sweep.single_delete([&[BODY], &key[1..]].concat());
            Ok(())
        })?;
        if sweep.is_empty() { Ok(()) } else { self.commit(sweep) }
    }
}

impl Encoder {
    /// Entries, bodies and staging marks are written once, so a single delete can remove them. It
    /// cancels its put on meeting it, and a queue that is kept drained leaves no tombstones.
    fn add(&mut self, write: &Write) {
        let Self { batch, key, value } = self;
        match *write {
            Write::Put(ref record) => {
                keys::of_record(record, key);
                batch.put(key, encode(record, value));
            }
            Write::RemoveObject(ref name) => {
                keys::named(keys::OBJECT, name, key);
                batch.delete(key);
            }
            Write::RemoveEntry { queue, position, has_backout_count } => {
                keys::entry(queue, position, key);
                batch.single_delete(&key);
                if has_backout_count {
                    keys::backout_count(queue, position, key);
                    batch.delete(key);
                }
            }
            Write::Body { id, ref content, staged } => {
                batch.put(keys::of_body(BODY, id), encode(content, value));
                if staged {
                    batch.put(keys::of_body(STAGED, id), []);
                }
            }
            Write::Stage(id) => batch.put(keys::of_body(STAGED, id), []),
            Write::Unstage(id) => batch.single_delete(keys::of_body(STAGED, id)),
            Write::RemoveBody { id, .. } => batch.single_delete(keys::of_body(BODY, id)),
        }
    }
}

fn options() -> Options {
    let mut options = Options::default();
    // A sync of a recycled log changes no file's size, which makes it about a third cheaper.
    // RocksDB recycles only under point-in-time recovery.
    options.set_wal_recovery_mode(DBRecoveryMode::PointInTime);
    options.set_recycle_log_file_num(4);
    options.set_write_buffer_size(LOG_BYTES);
    options.set_max_write_buffer_number(4);
    options.set_allow_concurrent_memtable_write(false);
    // Large bodies are written once, and compaction moves only their keys.
    options.set_enable_blob_files(true);
    options.set_min_blob_size(1024);
    options.set_enable_blob_gc(true);
    options.set_blob_gc_age_cutoff(0.1);
    // A file that is mostly deletions is compacted at once, or a drained queue would keep its space.
    options.add_compact_on_deletion_collector_factory(0, 0, 0.6);
    let mut table = BlockBasedOptions::default();
    table.set_block_cache(&Cache::new_lru_cache(16 << 20));
    table.set_bloom_filter(10.0, false);
    options.set_block_based_table_factory(&table);
    options.set_max_file_opening_threads(1);
    options.set_avoid_unnecessary_blocking_io(true);
    options.set_log_level(LogLevel::Warn);
    options.set_max_log_file_size(1 << 20);
    options.set_keep_log_file_num(2);
    options.set_stats_dump_period_sec(0);
    options.set_stats_persist_period_sec(0);
    options
}

fn identity(db: &DB) -> io::Result<StoreId> {
    let record = db.get(keys::IDENTITY).map_err(io::Error::other)?;
    let record = record.ok_or_else(|| io::Error::other("the store is damaged: it has no format record"))?;
    match postcard::take_from_bytes(&record).map_err(unreadable)? {
        (FORMAT_VERSION, id) => postcard::from_bytes(id).map_err(unreadable),
        (version, _) => Err(io::Error::other(format!(
            "the store has format version {version}, and this release of Weir reads only version {FORMAT_VERSION}"
        ))),
    }
}

fn encode<'a>(value: &impl Serialize, buffer: &'a mut Vec<u8>) -> &'a [u8] {
    buffer.clear();
    postcard::to_io(value, &mut *buffer).expect("a Vec takes any bytes");
    buffer
}

fn unreadable(error: postcard::Error) -> io::Error {
    io::Error::other(format!("the store is damaged: a record cannot be decoded: {error}"))
}
