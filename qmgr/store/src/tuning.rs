//! RocksDB's settings, for keys that are written once, read in order, and soon removed.

use rocksdb::{BlockBasedOptions, Cache, DBRecoveryMode, LogLevel, Options};
use rustix::process::{Resource, getrlimit};

pub const LOG_BYTES: usize = 16 << 20;

pub fn options() -> Options {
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

    // Bodies are mostly read in the order they were written, so the kernel is to read ahead.
    options.set_advise_random_on_open(false);
    options.set_blob_gc_age_cutoff(0.1);
    options.set_blob_gc_force_threshold(0.25);
    // Each flush spans every queue, so its compaction rewrites the whole of the first level. That is kept small.
    options.set_max_bytes_for_level_base(LOG_BYTES as u64);
    options.set_target_file_size_base(LOG_BYTES as u64 / 4);
    // A file that is mostly deletions is compacted at once, or a drained queue would keep its space.
    options.add_compact_on_deletion_collector_factory(0, 0, 0.6);
    let mut table = BlockBasedOptions::default();
    table.set_block_cache(&Cache::new_lru_cache(16 << 20));
    table.set_bloom_filter(10.0, false);
    options.set_block_based_table_factory(&table);
    // Whatever is asked for is there, so the last level needs no filter.
    options.set_optimize_filters_for_hits(true);
    // Connections leave a quarter of the descriptors alone.
    let descriptors = getrlimit(Resource::Nofile).current.unwrap_or(u64::MAX);
    options.set_max_open_files((descriptors / 8).try_into().unwrap_or(i32::MAX));
    options.set_max_file_opening_threads(1);
    options.set_avoid_unnecessary_blocking_io(true);
    options.set_log_level(LogLevel::Warn);
    options.set_max_log_file_size(1 << 20);
    options.set_keep_log_file_num(2);
    options.set_stats_dump_period_sec(0);
    options.set_stats_persist_period_sec(0);
    options
}
