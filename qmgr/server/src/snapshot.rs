//! Reading a queue manager's store from another process, whether or not it is running.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use crate::folder::{Result, STORE, at};
use crate::{Folder, LifecycleError};

impl Folder {
    /// Gives `read` a store that does not change. If the queue manager is running, `ask` must have it take a
    /// snapshot. If not, it cannot start meanwhile.
    pub(crate) fn with_still_store<T>(
        &self,
        ask: impl FnOnce() -> Result<()>,
        read: impl FnOnce(&Path) -> Result<T>,
    ) -> Result<T> {
        let turn = File::open(self.path.join(STORE)).and_then(|folder| folder.lock().map(|()| folder));
        let _turn = turn.map_err(at(&self.path.join(STORE)))?;
        match self.lock() {
            Ok(_lock) => read(&self.path.join(STORE)),
            Err(LifecycleError::Running(_)) => {
                let outcome = ask().and_then(|()| read(&self.snapshot_path()));
                let _absent = fs::remove_dir_all(self.snapshot_path());
                outcome
            }
            Err(error) => Err(error),
        }
    }

    /// One whose reader was killed would keep the space of messages that have gone.
    pub(crate) fn remove_stale_snapshot(&self) {
        if let Some(_turn) = File::open(self.path.join(STORE)).ok().filter(|folder| folder.try_lock().is_ok())
        {
            let _absent = fs::remove_dir_all(self.snapshot_path());
        }
    }

    pub(crate) fn snapshot_path(&self) -> PathBuf {
        self.path.join("snapshot")
    }
}
