//! File descriptors. Connections never get the last of them, since a store that cannot open a file must stop.

use std::io;
use std::os::fd::AsRawFd;
use std::time::Duration;

use rustix::process::{Resource, getrlimit, setrlimit};

use crate::log;

const ACCEPT_PAUSE: Duration = Duration::from_millis(100);

pub fn raise_limit() {
    let mut limit = getrlimit(Resource::Nofile);
    limit.current = limit.maximum;
    if let Err(error) = setrlimit(Resource::Nofile, limit) {
        tracing::warn!("The limit on open files could not be raised: {error}.");
    }
}

pub fn limit() -> usize {
    getrlimit(Resource::Nofile).current.map_or(usize::MAX, |limit| limit as usize)
}

/// Closes a new connection whose number is in the last quarter. The kernel gives out the lowest that is free.
pub fn admit<S: AsRawFd, A>(accepted: (S, A)) -> io::Result<(S, A)> {
    match limit() {
        limit if (accepted.0.as_raw_fd() as usize) < limit - limit / 4 => Ok(accepted),
        limit => Err(io::Error::other(format!(
            "connections have all that they may of the {limit} file descriptors, which `ulimit -n` sets"
        ))),
    }
}

/// A caller that the kernel could not hand over is still waiting, and would fail again at once.
pub async fn note_unaccepted(caller: &str, error: io::Error) {
    log::refusal(format_args!("{caller} could not be accepted: {error}."));
    match error.raw_os_error() {
        Some(_) => tokio::time::sleep(ACCEPT_PAUSE).await,
        None => tokio::task::yield_now().await,
    }
}
