//! Who users are: their groups, kept for the engine to ask about, and their passwords.

use std::sync::Arc;
use std::time::{Duration, Instant};

use aws_lc_rs::hmac;
use foldhash::HashMap;
use parking_lot::Mutex;
use tokio::sync::Semaphore;
use weir_engine::{ADMINISTRATORS, Account, Directory};
use weir_objects::Entity;
use weir_security::admission::Password;
use weir_security::users::{self, UserFile, Users};
use weir_tls::files::Stamp;
use weir_wire::Credentials;

use crate::log;

/// Each of the caches starts afresh at this size.
const REMEMBERED_MAX: usize = 10_000;

pub struct Accounts {
    /// The user who runs the queue manager.
    pub owner: Arc<str>,
    file: UserFile,
    users: Mutex<(Stamp, Arc<Users>)>,
    known: Mutex<HashMap<String, Arc<Account>>>,
    /// One hash is worked out at a time, which bounds memory and leaves a core for messages.
    hasher: Arc<Semaphore>,
    hashing_time: Mutex<Duration>,
    /// Guesses at one user from one place wait for each other, and so hold up nobody else.
    lanes: Mutex<HashMap<Lane, Arc<Semaphore>>>,
    /// A keyed digest of the last right password in each lane, so that a returning client skips the wait.
    /// A wrong one wipes it, or guesses could be tried against it at no cost.
    proved: Mutex<HashMap<Lane, hmac::Tag>>,
    digest_key: hmac::Key,
}

/// Where the caller is, and the user.
type Lane = (String, String);

impl Accounts {
    pub fn new(file: UserFile) -> Self {
        let (users, known, hashing_time, lanes, proved) = Default::default();
        Self {
            owner: users::name_of(rustix::process::geteuid().as_raw()).into(),
            file,
            users,
            known,
            hasher: Semaphore::new(1).into(),
            hashing_time,
            lanes,
            proved,
            digest_key: hmac::Key::new(hmac::HMAC_SHA256, &rand::random::<[u8; 32]>()),
        }
    }

    /// A file that cannot be read lets nobody in.
    fn users(&self) -> Arc<Users> {
        let (stamp, mut loaded) = (self.file.stamp(), self.users.lock());
        if loaded.0 != stamp {
            let read = self
                .file
                .read()
                .inspect_err(|error| log::refusal(format_args!("The users cannot be read: {error}.")));
            *loaded = (stamp, read.unwrap_or_default().into());
            self.forget();
        }
        Arc::clone(&loaded.1)
    }

    pub fn forget(&self) {
        self.known.lock().clear();
    }

    /// Asks afresh, and keeps the answer. It may wait for a name service.
    pub fn look_up(&self, user: &str) -> Arc<Account> {
        let groups = users::groups_of(&self.users(), user).unwrap_or_default();
        let account = Arc::new(Account {
            is_administrator: [&*self.owner, ADMINISTRATORS].contains(&user)
                || groups.contains(ADMINISTRATORS),
            entities: groups.into_iter().map(Entity::Group).chain([Entity::Principal(user.into())]).collect(),
        });
        remember(&mut self.known.lock(), user.into(), Arc::clone(&account));
        account
    }

    pub fn knows(&self, entity: &Entity) -> bool {
        match entity {
            Entity::Principal(name) | Entity::Group(name) if name == ADMINISTRATORS => true,
            Entity::Principal(user) => {
                *user == *self.owner || users::groups_of(&self.users(), user).is_some()
            }
            Entity::Group(group) => users::is_group(&self.users(), group),
        }
    }

    pub fn has_namesake(&self, account: &str) -> bool {
        account != &*self.owner && users::has_namesake(&self.users(), account)
    }

    /// The hash of a user's password, or why there is none.
    pub fn hash_of(&self, user: &str) -> Result<String, &'static str> {
        self.users().get(user).ok_or("there is no entry")?.password.clone().ok_or("no password is set")
    }

    pub async fn check(&self, Credentials { user, password }: Credentials, place: String) -> Password {
        let hash = match self.hash_of(&user) {
            Ok(hash) => hash,
            Err(fault) => {
                // An answer that came sooner would show which users exist.
                let usual = *self.hashing_time.lock();
                tokio::time::sleep(usual).await;
                return Password::Wrong(user, fault);
            }
        };
        let (lane, digested) = ((place, user.clone()), [hash.as_str(), &password].concat());
        let is_known = || {
            let mut proved = self.proved.lock();
            let matches =
                |tag: &hmac::Tag| hmac::verify(&self.digest_key, digested.as_bytes(), tag.as_ref()).is_ok();
            let is_known = proved.get(&lane).is_some_and(matches);
            if !is_known {
                proved.remove(&lane);
            }
            is_known
        };
        if !is_known() {
            let _turn = self.lane(&lane).acquire_owned().await;
            if !is_known() && !self.is_password(password, hash).await {
                return Password::Wrong(user, "the password is wrong");
            }
            remember(&mut self.proved.lock(), lane, hmac::sign(&self.digest_key, digested.as_bytes()));
        }
        Password::Right(user)
    }

    fn lane(&self, lane: &Lane) -> Arc<Semaphore> {
        let mut lanes = self.lanes.lock();
        lanes.retain(|_, waiting| Arc::strong_count(waiting) > 1);
        Arc::clone(lanes.entry(lane.clone()).or_insert_with(|| Semaphore::new(1).into()))
    }

    async fn is_password(&self, password: String, hash: String) -> bool {
        // The work goes on if its caller is dropped, so the permit goes with the work.
        let (permit, start) = (Arc::clone(&self.hasher).acquire_owned().await, Instant::now());
        let (is_right, _) = crate::blocking(move || (users::is_password(&password, &hash), permit)).await;
        *self.hashing_time.lock() = start.elapsed();
        is_right
    }
}

fn remember<K: Eq + std::hash::Hash, V>(cache: &mut HashMap<K, V>, key: K, value: V) {
    if cache.len() >= REMEMBERED_MAX {
        cache.clear();
    }
    cache.insert(key, value);
}

impl Directory for Accounts {
    /// A connection looks its user up before it reaches the engine. So this waits for a name service
    /// only for an alternate user, or for the origin of an old message.
    fn account(&self, user: &str) -> Arc<Account> {
        let known = self.known.lock().get(user).cloned();
        known.unwrap_or_else(|| self.look_up(user))
    }
}
