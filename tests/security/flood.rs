//! Many callers that prove nothing.

use std::io::Write;
use std::net::TcpStream;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::thread;

use rustix::process::{Resource, getrlimit, setrlimit};

use super::*;

/// As `docs/limits.md` states it.
const GROWTH_MIB_MAX: u64 = 160;

#[test]
fn silent_connections_and_bad_passwords_shut_nobody_out_and_take_bounded_memory() {
    let mut limit = getrlimit(Resource::Nofile);
    limit.current = limit.maximum;
    setrlimit(Resource::Nofile, limit).unwrap();
    let qmgr = served("");
    let peak_mib = || qmgr.memory_kib("VmHWM") >> 10;
    let (before, address) = (peak_mib(), qmgr.address().replace('(', ":").replace(')', ""));
    // More than there is room for. Every other one stops in the middle of a TLS record.
    let silent: Vec<_> = (0..3000).map(|_| TcpStream::connect(&address).unwrap()).collect();
    silent.iter().step_by(2).for_each(|mut stream| drop(stream.write_all(b"\x16\x03\x01\x3f\x00\x01")));
    let (is_done, guesses, client) = (AtomicBool::new(false), AtomicUsize::new(0), qmgr.client("APP"));
    let connected = thread::scope(|scope| {
        for user in ["app", "nobody"].into_iter().cycle().take(32) {
            let (is_done, guesses, client) = (&is_done, &guesses, &client);
            scope.spawn(move || {
                while !is_done.load(Relaxed) {
                    let guess = format!("guess {}", guesses.fetch_add(1, Relaxed));
                    assert!(client.clone().credentials(user, &guess).connect().is_err());
                }
            });
        }
        wait_until("the flood is under way", || guesses.load(Relaxed) >= 200);
        let put = |_| {
            client
                .clone()
                .credentials("app", PASSWORD)
                .connect()
                .and_then(|connection| put1(&connection, "Q", text("hello")))
        };
        let connected = (0..10).try_for_each(put);
        is_done.store(true, Relaxed);
        connected
    });
    connected.unwrap();
    assert!(peak_mib() - before < GROWTH_MIB_MAX, "from {before} to {} MiB", peak_mib());
    assert!(!qmgr.log().contains("guess "));
    eprintln!("The queue manager's peak memory went from {before} to {} MiB.", peak_mib());
}
