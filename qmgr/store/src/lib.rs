//! The engine's `Store` on RocksDB, the group commit that feeds it, and the checking, copying and salvage of
//! a store that nobody is writing. `docs/storage.md` has the format.

mod audit;
mod damage;
mod draft;
mod group_commit;
mod keys;
mod manifest;
mod reserve;
mod rocks;
mod salvage;
mod scan;
mod stand_in;
mod survey;
mod tuning;
mod watermark;

pub use audit::{Audit, check, copy};
pub use group_commit::{BatchSource, GroupCommit};
pub use rocks::RocksStore;
pub use salvage::salvage;

const FORMAT_VERSION: u32 = 1;
/// RocksDB's folder, inside the store's.
pub const DATABASE: &str = "db";
