//! Reading a queue manager's store from another process, whether or not it is running.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use weir_store::DATABASE;
use weir_tls::files::take_turn;

use crate::Folder;
use crate::folder::{Result, STORE};

impl Folder {
    /// Gives `read` a store that does not change. If the queue manager is running, `ask` must have it take a
    /// snapshot. If not, it cannot start meanwhile.
    pub(crate) fn with_still_store<T>(
        &self,
        ask: impl FnOnce() -> Result<()>,
        read: impl FnOnce(&Path) -> Result<T>,
    ) -> Result<T> {
        let store = self.path.join(STORE);
        let _turn = take_turn(&store)?;
        if !self.is_running()? {
            // Not the queue manager's own lock, whose holder is sent its signals.
            let _reading = take_turn(&store.join(DATABASE))?;
            // It may have started just before that.
            if !self.is_running()? {
                return read(&store);
            }
        }
        let outcome = ask().and_then(|()| read(&self.snapshot_path()));
        let _absent = fs::remove_dir_all(self.snapshot_path());
        outcome
    }

    pub(crate) fn is_being_read(&self) -> bool {
        let database = File::open(self.path.join(STORE).join(DATABASE));
        database.is_ok_and(|folder| matches!(folder.try_lock(), Err(TryLockError::WouldBlock)))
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
