//! A queue manager's folder: creating and deleting it, and telling from outside whether it runs.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::{FileExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;
use std::{io, thread};

use rustix::fs::FlockOperation;
use rustix::io::Errno;
use rustix::process::{Flock, FlockType, Pid, Signal};
use weir_engine::{Engine, Store};
use weir_objects::Command;
use weir_security::HomeAuthority;
use weir_security::users::UserFile;
use weir_store::RocksStore;
use weir_tls::{KeyFolders, files};
use weir_types::Name;
use weir_types::sequence::StoreId;
use weir_wire::Home;

use crate::accounts::Accounts;
use crate::machine::recover_engine;

pub(crate) const STORE: &str = "store";
pub(crate) const KEYS: &str = "ssl";
pub(crate) const USERS: &str = "users.json";
const LOCK: &str = "lock";
const STATE: &str = "state";
/// Each state is padded to this, so that it is written in place, which needs no room on the disk.
const STATE_BYTES: usize = 24;

#[derive(Debug, thiserror::Error)]
pub enum LifecycleError {
    #[error("queue manager {0} already exists")]
    Exists(Name),
    #[error("there is no queue manager {0:?} in {1}")]
    Unknown(Name, PathBuf),
    #[error("queue manager {0} is running")]
    Running(Name),
    #[error("queue manager {0} is not running")]
    NotRunning(Name),
    #[error("{}: {source}", path.display())]
    File { path: PathBuf, source: io::Error },
    #[error("{0}")]
    Refused(String),
    #[error(transparent)]
    Security(#[from] weir_security::SecurityError),
}

impl From<files::FileError> for LifecycleError {
    fn from(error: files::FileError) -> Self {
        Self::Security(error.into())
    }
}

pub(crate) type Result<T> = std::result::Result<T, LifecycleError>;

pub(crate) fn at(path: &Path) -> impl FnOnce(io::Error) -> LifecycleError {
    move |source| LifecycleError::File { path: path.into(), source }
}

/// As `dspmq` shows it.
#[derive(Clone, Copy, Debug, PartialEq, strum::Display, strum::EnumString)]
pub enum RunState {
    Starting,
    Running,
    Quiescing,
    #[strum(serialize = "Ending immediately")]
    Ending,
    #[strum(serialize = "Ended normally")]
    EndedNormally,
    #[strum(serialize = "Ended immediately")]
    EndedImmediately,
    #[strum(serialize = "Ended unexpectedly")]
    EndedUnexpectedly,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stop {
    /// Waits for applications to disconnect.
    Quiesce,
    /// Backs out their work.
    Immediate,
    /// Kills the process, which loses no committed persistent message.
    Preemptive,
}

#[derive(Clone, Debug)]
pub struct Folder {
    pub home: Home,
    pub name: Name,
    pub path: PathBuf,
}

impl Folder {
    /// A blank name stands for the home's default queue manager.
    pub fn find(home: &Home, name: Name) -> Result<Self> {
        let name = home.find(name).ok_or_else(|| LifecycleError::Unknown(name, home.path().into()))?;
        Ok(Self { home: home.clone(), name, path: home.qmgr_folder(name) })
    }

    /// `commands` are ALTER, DEFINE and SET.
    pub fn create(home: &Home, name: Name, commands: &[Command]) -> Result<Self> {
        Self::assemble(home, name, |draft| {
            HomeAuthority::open_or_create(home)?.issue(name, &draft.keys())?;
            RocksStore::create(&draft.path.join(STORE), StoreId(rand::random()))
                .and_then(|store| draft.define_defaults(store, commands))
                .map_err(at(&home.qmgr_folder(name)))
        })
    }

    /// The folder appears whole or not at all. One is made in a home at a time.
    pub(crate) fn assemble(home: &Home, name: Name, fill: impl FnOnce(&Self) -> Result<()>) -> Result<Self> {
        for shared in [home.qmgrs_folder(), home.sockets_folder()] {
            files::create_folder(&shared, 0o755).map_err(at(&shared))?;
        }
        let _turn = files::take_turn(&home.qmgrs_folder())?;
        if home.find(name).is_some() {
            return Err(LifecycleError::Exists(name));
        }
        build_folder(&home.qmgr_folder(name), |path| {
            let draft = Self { home: home.clone(), name, path: path.into() };
            fill(&draft)?;
            File::create(path.join(LOCK)).map_err(at(path))?;
            draft.set_state(RunState::EndedImmediately)
        })?;
        Self::find(home, name)
    }

    /// Puts the SYSTEM objects of a stopped queue manager back as they were created.
    pub fn restore_system_objects(&self) -> Result<()> {
        let _lock = self.lock()?;
        self.define_defaults(self.open_store()?, &[]).map_err(at(&self.path))
    }

    pub fn make_default(&self) -> Result<()> {
        let file = self.home.default_qmgr_file();
        fs::write(&file, self.name.as_str()).map_err(at(&file))
    }

    pub fn delete(self) -> Result<()> {
        let _lock = self.lock()?;
        let bin = scratch_folder(&self.home.qmgrs_folder())?;
        let remove = || {
            fs::rename(&self.path, bin.path().join("deleted"))?;
            if self.home.default_qmgr() == Some(self.name) {
                fs::remove_file(self.home.default_qmgr_file())?;
            }
            self.remove_socket()?;
            bin.close()
        };
        remove().map_err(at(&self.path))
    }

    pub fn state(&self) -> Result<RunState> {
        let is_running = self.is_running()?;
        let written =
            fs::read_to_string(self.path.join(STATE)).ok().and_then(|text| text.trim_end().parse().ok());
        Ok(match written {
            Some(ended @ (RunState::EndedNormally | RunState::EndedImmediately)) if !is_running => ended,
            _ if !is_running => RunState::EndedUnexpectedly,
            Some(state @ (RunState::Running | RunState::Quiescing | RunState::Ending)) => state,
            _ => RunState::Starting,
        })
    }

    pub fn request_stop(&self, how: Stop) -> Result<()> {
        let holder = self.holder()?.ok_or(LifecycleError::NotRunning(self.name))?;
        let unseen = || {
            at(&self.path)(io::Error::other("its process is in another container, and must be stopped there"))
        };
        let signal = match how {
            Stop::Quiesce => Signal::USR1,
            Stop::Immediate => Signal::TERM,
            Stop::Preemptive => Signal::KILL,
        };
        rustix::process::kill_process(holder.ok_or_else(unseen)?, signal)
            .map_err(|error| at(&self.path)(error.into()))
    }

    /// Returns whether it ended within `limit`.
    pub fn wait_until_ended(&self, limit: Duration) -> Result<bool> {
        let start = std::time::Instant::now();
        // Waiting for the lock itself would take it, and a start at that moment would be refused.
        while self.is_running()? {
            if start.elapsed() >= limit {
                return Ok(false);
            }
            thread::sleep(Duration::from_millis(5));
        }
        Ok(true)
    }

    pub fn process_id(&self) -> Result<Option<i32>> {
        Ok(self.holder()?.flatten().map(Pid::as_raw_pid))
    }

    pub fn log_file(&self) -> PathBuf {
        self.path.join("errors/AMQERR01.LOG")
    }

    pub(crate) fn is_running(&self) -> Result<bool> {
        Ok(self.holder()?.is_some())
    }

    /// Who holds the lock. The process that does must never call this: closing any descriptor of
    /// the file would release it.
    fn holder(&self) -> Result<Option<Option<Pid>>> {
        let path = self.path.join(LOCK);
        let ask =
            || Ok(rustix::process::fcntl_getlk(File::open(&path)?, &Flock::from(FlockType::WriteLock))?);
        Ok(ask().map_err(at(&path))?.map(|lock| lock.pid))
    }

    pub(crate) fn lock(&self) -> Result<File> {
        let path = self.path.join(LOCK);
        let file = File::options().write(true).open(&path).map_err(at(&path))?;
        match rustix::fs::fcntl_lock(&file, FlockOperation::NonBlockingLockExclusive) {
            Ok(()) if self.is_being_read() => {
                Err(LifecycleError::Refused(format!("a backup or a check of {} is under way", self.name)))
            }
            Ok(()) => Ok(file),
            Err(Errno::AGAIN | Errno::ACCESS) => Err(LifecycleError::Running(self.name)),
            Err(error) => Err(at(&path)(error.into())),
        }
    }

    pub(crate) fn set_state(&self, state: RunState) -> Result<()> {
        let path = self.path.join(STATE);
        let write = || {
            let file = File::options().write(true).create(true).truncate(false).open(&path)?;
            file.write_all_at(format!("{state:STATE_BYTES$}").as_bytes(), 0)?;
            file.sync_data()
        };
        write().map_err(at(&path))
    }

    pub(crate) fn open_store(&self) -> Result<RocksStore> {
        self.remove_stale_snapshot();
        RocksStore::open(&self.path.join(STORE)).map_err(at(&self.path.join(STORE)))
    }

    pub fn keys(&self) -> KeyFolders {
        KeyFolders::new(self.path.join(KEYS), self.home.authority_file())
    }

    pub fn users(&self) -> UserFile {
        UserFile(self.path.join(USERS))
    }

    /// After a change of users or keys: if it is running, it ends the connections that may no longer be made.
    pub fn request_refresh(&self) -> Result<()> {
        let signal = |process| rustix::process::kill_process(process, Signal::HUP);
        self.holder()?.flatten().map_or(Ok(()), signal).map_err(|error| at(&self.path)(error.into()))
    }

    fn define_defaults(&self, store: RocksStore, commands: &[Command]) -> io::Result<()> {
        self.change_store(store, |engine| {
            weir_admin::define_system_objects(engine, rand::random());
            weir_admin::define_all(engine, commands).map_err(io::Error::other)
        })
    }

    /// For a store that no queue manager is running on.
    pub(crate) fn change_store(
        &self,
        store: RocksStore,
        change: impl FnOnce(&mut Engine) -> io::Result<()>,
    ) -> io::Result<()> {
        let mut engine = recover_engine(
            self.name,
            &store,
            std::time::Instant::now(),
            Arc::new(Accounts::new(self.users())),
        )?;
        change(&mut engine)?;
        engine.take_batch().iter().try_for_each(|batch| store.write(batch))?;
        store.sync_watermark()
    }

    pub(crate) fn remove_socket(&self) -> io::Result<()> {
        match fs::remove_file(self.home.socket(self.name)?) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => Err(error),
            _ => Ok(()),
        }
    }
}

/// Makes a private folder that appears whole, and on disk, or not at all. `fill` syncs what it writes.
pub(crate) fn build_folder<T>(path: &Path, fill: impl FnOnce(&Path) -> Result<T>) -> Result<T> {
    let parent = path.parent().unwrap_or(path);
    let mut draft = scratch_folder(parent)?;
    let filled = fill(draft.path())?;
    let mut publish = || {
        File::open(draft.path())?.sync_all()?;
        fs::rename(draft.path(), path)?;
        draft.disable_cleanup(true);
        File::open(parent)?.sync_all()
    };
    publish().map_err(at(path)).map(|()| filled)
}

/// Its name is not one that a queue manager can have.
fn scratch_folder(parent: &Path) -> Result<tempfile::TempDir> {
    let mut builder = tempfile::Builder::new();
    builder.prefix(".scratch-").permissions(Permissions::from_mode(0o700));
    builder.tempdir_in(parent).map_err(at(parent))
}
