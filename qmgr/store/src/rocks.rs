//! The store: one RocksDB database, written only in synced batches.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::{fs, io};

use parking_lot::Mutex;
use rocksdb::checkpoint::Checkpoint;
use rocksdb::{DB, FlushOptions, WriteBatch, WriteOptions, properties};

use serde::Serialize;
use weir_engine::{Batch, BodyId, Content, Record, Room, Store, Write};
use weir_types::sequence::StoreId;

use crate::damage::{failure, unreadable};
use crate::draft::Draft;
use crate::keys::{self, BATCH, BODY, STAGED};
use crate::scan::scan;
use crate::survey::Survey;
use crate::tuning::{LOG_BYTES, options};
use crate::watermark::Watermark;
use crate::{DATABASE, reserve};

/// RocksDB recycles logs only from the third after a start. So once this many batches show that the
/// store is busy, the next ones are padded until two logs have been filled and retired.
const WARMING_START: u64 = 200;
const WARMING_STEPS: u64 = 16;

const BLOB_BYTES: &str = "rocksdb.live-blob-file-size";

pub struct RocksStore {
    db: DB,
    folder: PathBuf,
    id: StoreId,
    watermark: Watermark,
    /// Of those that are synced. RocksDB's sequence number will not do: it goes back when
    /// recovery finds that the last writes cancelled each other.
    batch_count: AtomicU64,
    batch_count_at_start: u64,
    is_collecting: AtomicBool,
    snapshotting: Mutex<()>,
}

struct Encoder {
    batch: WriteBatch,
    key: Vec<u8>,
    value: Vec<u8>,
}

impl RocksStore {
    pub fn create(folder: &Path, id: StoreId) -> io::Result<Self> {
        Draft::new(folder)?.finish(id)?;
        Self::open(folder)
    }

    pub fn open(folder: &Path) -> io::Result<Self> {
        reserve::free_bytes(folder)?;
        // A writable open would replace a damaged log, and with it the evidence.
        let (id, count) = Survey::of(folder)?.conclude()?;
        Ok(Self {
            db: DB::open(&options(), folder.join(DATABASE)).map_err(failure)?,
            folder: folder.into(),
            id,
            watermark: Watermark::open(folder)?,
            batch_count: count.into(),
            batch_count_at_start: count,
            is_collecting: false.into(),
            snapshotting: Mutex::default(),
        })
    }

    pub fn id(&self) -> StoreId {
        self.id
    }

    /// Neighbours share the search for their keys, and for their files.
    pub fn read_many(&self, bodies: &[BodyId]) -> io::Result<Vec<Option<Content>>> {
        if let [body] = *bodies {
            return Ok(vec![self.read(body)?]);
        }
        let found = self.db.multi_get(bodies.iter().map(|&body| keys::of_body(BODY, body)));
        found.into_iter().map(content).collect()
    }

    pub fn sync_watermark(&self) -> io::Result<()> {
        self.watermark.sync()
    }

    /// Has RocksDB act on the removals that it holds only in its log, which gives their space back.
    pub fn reclaim(&self) -> io::Result<()> {
        let mut in_background = FlushOptions::default();
        in_background.set_wait(false);
        self.db.flush_opt(&in_background).map_err(failure)
    }

    pub fn room(&self) -> io::Result<Room> {
        let tables = self.figure(properties::LIVE_SST_FILES_SIZE)?;
        let blobs = self.figure(BLOB_BYTES)?;
        reserve::room(&self.folder, tables, blobs)
    }

    /// A blob file goes with its last body, so a queue that is got in order leaves no garbage. Compaction moves
    /// the bodies out of the oldest files only while those that stay behind hold on to much of it.
    pub(crate) fn collect_if_wasteful(&self) -> io::Result<()> {
        let garbage = self.figure("rocksdb.live-blob-file-garbage-size")?;
        let is_wasteful = garbage > (self.figure(BLOB_BYTES)? / 4).max(4 * LOG_BYTES as u64);
        if self.is_collecting.swap(is_wasteful, Relaxed) != is_wasteful {
            // It takes effect even if a full disk keeps RocksDB from noting it in a file, which nothing reads.
            let _unnoted =
                self.db.set_options(&[("enable_blob_garbage_collection", &is_wasteful.to_string())]);
        }
        Ok(())
    }

    /// Fails if a flush or a compaction has failed, and otherwise says whether one is running.
    pub(crate) fn check_background(&self) -> io::Result<bool> {
        let running = self.figure(properties::NUM_RUNNING_FLUSHES)?
            + self.figure(properties::NUM_RUNNING_COMPACTIONS)?;
        // RocksDB tells the cause only to a write. A compaction that ran out of room leaves none, and is tried again.
        if self.figure(properties::BACKGROUND_ERRORS)? > 0 {
            self.db.write(WriteBatch::new()).map_err(failure)?;
        }
        Ok(running > 0)
    }

    fn figure(&self, name: impl rocksdb::CStrLike) -> io::Result<u64> {
        Ok(self.db.property_int_value(name).map_err(failure)?.unwrap_or(0))
    }

    /// Makes `folder` a store with every batch so far, out of hard links. Whatever was there is removed.
    pub fn snapshot(&self, folder: &Path) -> io::Result<()> {
        let _turn = self.snapshotting.lock();
        if folder.try_exists()? {
            fs::remove_dir_all(folder)?;
        }
        fs::create_dir(folder)?;
        Watermark::create(folder, self.batch_count.load(Relaxed))?;
        Checkpoint::new(&self.db).and_then(|it| it.create_checkpoint(folder.join(DATABASE))).map_err(failure)
    }

    /// Each batch replaces the mark of the one before, so batches that go missing leave a mark behind.
    fn commit(&self, mut batch: WriteBatch) -> io::Result<()> {
        let count = self.batch_count.load(Relaxed) + 1;
        batch.single_delete(keys::numbered(BATCH, count - 1));
        batch.put(keys::numbered(BATCH, count), []);
        let warming = (count - self.batch_count_at_start)
            .checked_sub(WARMING_START)
            .filter(|&step| step < 2 * WARMING_STEPS);
        if warming.is_some() {
            batch.put_log_data(vec![0; LOG_BYTES / WARMING_STEPS as usize]);
        }
        let mut synced = WriteOptions::default();
        synced.set_sync(true);
        self.db.write_opt(batch, &synced).map_err(failure)?;
        self.batch_count.store(count, Relaxed);
        if warming.is_some_and(|step| (step + 1) % WARMING_STEPS == 0) {
            self.db.flush().map_err(failure)?;
        }
        self.watermark.write(count)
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
        content(self.db.get_pinned(keys::of_body(BODY, body)))
    }

    fn recover(&self, each: &mut dyn FnMut(Record) -> io::Result<()>) -> io::Result<()> {
        scan(&self.db, keys::OBJECT..STAGED, |_, value| {
            each(postcard::from_bytes(value).map_err(unreadable)?)
        })?;
        let mut sweep = WriteBatch::new();
        scan(&self.db, STAGED..BODY, |key, _| {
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

fn content(found: Result<Option<impl AsRef<[u8]>>, rocksdb::Error>) -> io::Result<Option<Content>> {
    let found = found.map_err(failure)?;
    found.map(|bytes| postcard::from_bytes(bytes.as_ref()).map_err(unreadable)).transpose()
}

pub(crate) fn encode<'a>(value: &impl Serialize, buffer: &'a mut Vec<u8>) -> &'a [u8] {
    buffer.clear();
    postcard::to_io(value, &mut *buffer).expect("a Vec takes any bytes");
    buffer
}
