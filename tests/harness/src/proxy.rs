//! A TCP link between two queue managers that can be cut, stalled and slowed.

use std::io::{Read, Write};
use std::net::{Ipv4Addr, Shutdown, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, mpsc};
use std::thread;
use std::time::{Duration, Instant};

const CHUNK_BYTES: usize = 256 << 10;

/// It passes on whatever calls `address`, until it is dropped.
pub struct Proxy {
    pub address: (Ipv4Addr, u16),
    shared: Arc<Shared>,
}

#[derive(Default)]
struct Shared {
    delay_micros: AtomicU64,
    connections: Mutex<Vec<Arc<Connection>>>,
    has_ended: AtomicBool,
}

struct Connection {
    ends: [TcpStream; 2],
    is_stalled: AtomicBool,
}

impl Proxy {
    pub fn to(target: (Ipv4Addr, u16)) -> Self {
        let (listener, shared) = (TcpListener::bind((target.0, 0)).unwrap(), Arc::<Shared>::default());
        let proxy =
            Self { address: (target.0, listener.local_addr().unwrap().port()), shared: shared.clone() };
        thread::spawn(move || {
            for caller in listener.incoming().flatten().take_while(|_| !shared.has_ended.load(Relaxed)) {
                let Ok(called) = TcpStream::connect(target) else { continue };
                let connection = Arc::new(Connection { ends: [caller, called], is_stalled: false.into() });
                shared.connections.lock().unwrap().push(connection.clone());
                (0..2).for_each(|from| carry(shared.clone(), connection.clone(), from));
            }
        });
        proxy
    }

    /// Holds all data for half of this in each direction.
    pub fn set_round_trip(&self, time: Duration) {
        self.shared.delay_micros.store(time.as_micros() as u64 / 2, Relaxed);
    }

    /// Closes the connections that there are, and loses what is on its way.
    pub fn cut(&self) {
        for connection in self.shared.connections.lock().unwrap().drain(..) {
            connection.ends.iter().for_each(|end| drop(end.shutdown(Shutdown::Both)));
        }
    }

    /// The connections that there are stay open and carry nothing more, not even a close.
    pub fn stall(&self) {
        let connections = self.shared.connections.lock().unwrap();
        connections.iter().for_each(|connection| connection.is_stalled.store(true, Relaxed));
    }
}

impl Drop for Proxy {
    fn drop(&mut self) {
        self.shared.has_ended.store(true, Relaxed);
        // A last call wakes the listener.
        drop(TcpStream::connect(self.address));
        self.cut();
    }
}

/// Reading never waits for writing, so a delay does not limit the rate.
fn carry(shared: Arc<Shared>, connection: Arc<Connection>, from: usize) {
    let ((pass, passed), reading) = (mpsc::channel(), connection.clone());
    thread::spawn(move || {
        let mut buffer = vec![0; CHUNK_BYTES];
        while let Ok(length @ 1..) = (&reading.ends[from]).read(&mut buffer) {
            let due = Instant::now() + Duration::from_micros(shared.delay_micros.load(Relaxed));
            drop(pass.send((due, buffer[..length].to_vec())));
        }
    });
    thread::spawn(move || {
        let mut to = &connection.ends[1 - from];
        drop(to.set_nodelay(true));
        for (due, data) in passed {
            thread::sleep(due.saturating_duration_since(Instant::now()));
            if connection.is_stalled.load(Relaxed) || to.write_all(&data).is_err() {
                break;
            }
        }
        if !connection.is_stalled.load(Relaxed) {
            drop(to.shutdown(Shutdown::Write));
        }
    });
}
