//! Finding damage in a queue manager's files, and saving what is left.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use rustix::fs::{CWD, RenameFlags};
use weir_security::HomeAuthority;
use weir_store::{Audit, RocksStore};
use weir_tls::{Keys, files};
use weir_types::sequence::StoreId;

use crate::folder::{Result, STORE, at, build_folder};
use crate::{Folder, LifecycleError, start_script};

impl Folder {
    /// If it is running, `ask` must have it take a snapshot.
    pub fn check(&self, ask: impl FnOnce() -> Result<()>) -> Result<Audit> {
        let mut audit = self.with_still_store(ask, |store| match weir_store::check(store) {
            Err(error)
                if matches!(error.kind(), io::ErrorKind::PermissionDenied | io::ErrorKind::Unsupported) =>
            {
                Err(at(store)(error))
            }
            checked => Ok(checked.unwrap_or_else(|error| Audit {
                faults: vec![format!("{}: {error}", store.display())],
                ..Audit::default()
            })),
        })?;
        audit.faults.extend(self.faults_of_small_files());
        Ok(audit)
    }

    /// Each is read as the queue manager reads it.
    pub(crate) fn faults_of_small_files(&self) -> impl Iterator<Item = String> {
        let faults = [
            Keys::load(&self.keys()).map_err(|error| error.to_string()).and_then(|keys| keys.pki).err(),
            HomeAuthority::open(&self.home).err().map(|error| error.to_string()),
            self.users().read().err().map(|error| error.to_string()),
            files::read(&self.path.join(start_script::SETTING)).err().map(|error| error.to_string()),
        ];
        faults.into_iter().flatten()
    }

    /// Returns the folder that now has the old store and the list of faults. A whole store is left alone.
    pub fn salvage(&self) -> Result<Option<(Audit, PathBuf)>> {
        let (_lock, store) = (self.lock()?, self.path.join(STORE));
        if fs::metadata(&self.path).map_err(at(&self.path))?.uid() != rustix::process::geteuid().as_raw() {
            return Err(LifecycleError::Refused(format!(
                "only the user who runs {} can salvage it",
                self.name
            )));
        }
        if weir_store::check(&store).is_ok_and(|audit| audit.faults.is_empty()) {
            return Ok(None);
        }
        let kept = self.path.join(Timestamp::now().strftime("damaged-%Y%m%d-%H%M%S%.3f").to_string());
        let audit = build_folder(&kept, |draft| {
            let audit = self.salvage_into(&draft.join(STORE)).map_err(at(&store))?;
            files::write_unsealed(&draft.join("faults.txt"), (audit.faults.join("\n") + "\n").as_bytes())?;
            Ok(audit)
        })?;
        let swap = || {
            rustix::fs::renameat_with(CWD, &store, CWD, kept.join(STORE), RenameFlags::EXCHANGE)?;
            [&kept, &self.path].iter().try_for_each(|folder| File::open(folder)?.sync_all())
        };
        swap().map_err(at(&store))?;
        Ok(Some((audit, kept)))
    }

    /// The engine must take what is salvaged before that replaces anything.
    fn salvage_into(&self, new: &Path) -> io::Result<Audit> {
        let audit = weir_store::salvage(&self.path.join(STORE), new, StoreId(rand::random()))?;
        self.change_store(RocksStore::open(new)?, |engine| {
            if audit.has_gaps {
                weir_admin::define_missing_objects(engine, rand::random());
            }
            Ok(())
        })?;
        Ok(audit)
    }
}
