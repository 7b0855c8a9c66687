//! A queue manager's own users, and behind them the operating system's.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use argon2::Argon2;
use argon2::password_hash::phc::PasswordHash;
use argon2::password_hash::{PasswordHasher, PasswordVerifier};
use serde::{Deserialize, Serialize};
use weir_tls::files::{self, Stamp};

use crate::{Result, SecurityError, refuse};

const NAME_BYTES_MAX: usize = 64;
/// As in an MQCSP.
pub const PASSWORD_BYTES_MAX: usize = 256;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct User {
    /// Argon2id, in the PHC string format. A user with none comes in by an invited key, or by a rule.
    pub password: Option<String>,
    pub groups: BTreeSet<String>,
}

pub type Users = BTreeMap<String, User>;

pub struct UserFile(pub PathBuf);

impl UserFile {
    pub fn read(&self) -> Result<Users> {
        Ok(files::read_json(&self.0)?)
    }

    pub fn stamp(&self) -> Stamp {
        Stamp::of([self.0.clone()])
    }

    pub fn add(&self, name: &str, password: Option<&str>, groups: &[String]) -> Result<()> {
        groups.iter().map(String::as_str).chain([name]).try_for_each(check_name)?;
        let user =
            User { password: password.map(hash).transpose()?, groups: groups.iter().cloned().collect() };
        files::update_json(&self.0, |users: &mut Users| match users.insert(name.into(), user) {
            Some(_) => {
                refuse(format!("there is already a user {name:?}: `weir user passwd` changes its password"))
            }
            None => Ok(()),
        })
    }

    pub fn set_password(&self, name: &str, password: &str) -> Result<()> {
        let hash = hash(password)?;
        self.change(name, |user| user.password = Some(hash))
    }

    pub fn set_groups(&self, name: &str, groups: &[String]) -> Result<()> {
        groups.iter().try_for_each(|group| check_name(group))?;
        self.change(name, |user| user.groups = groups.iter().cloned().collect())
    }

    pub fn remove(&self, name: &str) -> Result<()> {
        files::update_json(&self.0, |users: &mut Users| {
            users.remove(name).map(drop).ok_or_else(|| unknown(name))
        })
    }

    fn change(&self, name: &str, change: impl FnOnce(&mut User)) -> Result<()> {
        files::update_json(&self.0, |users: &mut Users| {
            users.get_mut(name).map(change).ok_or_else(|| unknown(name))
        })
    }
}

fn unknown(name: &str) -> SecurityError {
    SecurityError::Refused(format!("there is no user {name:?}"))
}

pub fn check_name(name: &str) -> Result<()> {
    let allows = |character: char| character.is_alphanumeric() || "._-@".contains(character);
    if (1..=NAME_BYTES_MAX).contains(&name.len()) && name.chars().all(allows) {
        return Ok(());
    }
    refuse(format!("{name:?} is not a name: it has 1 to {NAME_BYTES_MAX} letters, digits and . _ - @"))
}

fn hash(password: &str) -> Result<String> {
    if !(1..=PASSWORD_BYTES_MAX).contains(&password.len()) {
        return refuse(format!("a password has 1 to {PASSWORD_BYTES_MAX} bytes"));
    }
    Argon2::default()
        .hash_password(password.as_bytes())
        .map(|hash| hash.to_string())
        .or_else(|error| refuse(error.to_string()))
}

/// Takes 19 MiB, and tens of milliseconds.
pub fn is_password(password: &str, hash: &str) -> bool {
    PasswordHash::new(hash)
        .is_ok_and(|hash| Argon2::default().verify_password(password.as_bytes(), &hash).is_ok())
}

/// The groups that `users` gives it or, failing any, the operating system. `None` if neither knows it.
/// It may ask a name service.
pub fn groups_of(users: &Users, name: &str) -> Option<BTreeSet<String>> {
    let own = users.get(name).map(|user| user.groups.clone());
    own.clone().filter(|groups| !groups.is_empty()).or_else(|| system_groups(name)).or(own)
}

/// Whether an account of the operating system would gain groups that are meant for a password's holder.
pub fn has_namesake(users: &Users, account: &str) -> bool {
    let gains = |user: &User| !user.groups.is_subset(&system_groups(account).unwrap_or_default());
    users.get(account).is_some_and(|user| user.password.is_some() && gains(user))
}

fn system_groups(name: &str) -> Option<BTreeSet<String>> {
    let groups = uzers::get_user_by_name(name)?.groups().unwrap_or_default();
    Some(groups.iter().map(|group| group.name().to_string_lossy().into_owned()).collect())
}

pub fn is_group(users: &Users, name: &str) -> bool {
    users.values().any(|user| user.groups.contains(name)) || uzers::get_group_by_name(name).is_some()
}

/// A user id with no name goes by its number.
pub fn name_of(uid: u32) -> String {
    uzers::get_user_by_uid(uid).map_or_else(|| uid.to_string(), |user| user.name().to_string_lossy().into())
}
