//! The engine's `Store` on RocksDB, and the group commit that feeds it. `docs/storage.md` has the format.

mod group_commit;
mod keys;
mod rocks;
mod watermark;

pub use group_commit::{BatchSource, GroupCommit};
pub use rocks::RocksStore;
