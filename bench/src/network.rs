//! Loopback TCP's own limits: the bytes of a workload through a server of one thread that keeps nothing.

use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::thread;
use std::time::Instant;

use rustix::buffer::spare_capacity;
use rustix::event::epoll::{self, CreateFlags, EventData, EventFlags};
use weir_workloads::{BODY_BYTES, Result, Workload, paced};

use crate::race::RUN_TIME;

/// Messages a second, for a workload that the network bounds.
pub fn limit(workload: Workload) -> Option<Result<f64>> {
    let run: fn(u64) -> Result<u64> = match workload {
        Workload::W2 => crowd,
        Workload::W4 => relay,
        _ => return None,
    };
    Some(paced(RUN_TIME / 2, |count| {
        let start = Instant::now();
        Ok(run(count)? as f64 / start.elapsed().as_secs_f64())
    }))
}

/// The client's end, and the server's.
fn connected() -> io::Result<(TcpStream, TcpStream)> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
    let (client, server) = (TcpStream::connect(listener.local_addr()?)?, listener.accept()?.0);
    client.set_nodelay(true).and(server.set_nodelay(true)).map(|()| (client, server))
}

/// 16 threads send a body and wait for a byte, and 16 send a byte and wait for a body.
fn crowd(count: u64) -> Result<u64> {
    const PAIRS: u64 = 16;
    let (share, poller) = (count.div_ceil(PAIRS), epoll::create(CreateFlags::CLOEXEC)?);
    let ends = (0..2 * PAIRS).map(|_| connected()).collect::<io::Result<Vec<_>>>()?;
    let lengths = |index: usize| if index.is_multiple_of(2) { (BODY_BYTES, 1) } else { (1, BODY_BYTES) };
    thread::scope(|scope| {
        for (index, (client, server)) in ends.iter().enumerate() {
            epoll::add(&poller, server, EventData::new_u64(index as u64), EventFlags::IN)?;
            let ((asked, answered), mut client, mut bytes) = (lengths(index), client, [0; BODY_BYTES]);
            scope.spawn(move || {
                (0..share).try_for_each(|_| {
                    client.write_all(&bytes[..asked]).and_then(|()| client.read_exact(&mut bytes[..answered]))
                })
            });
        }
        let (mut events, mut bytes, mut left) =
            (Vec::with_capacity(ends.len()), [0; BODY_BYTES], 2 * PAIRS * share);
        while left > 0 {
            epoll::wait(&poller, spare_capacity(&mut events), None)?;
            for index in events.drain(..).map(|event| event.data.u64() as usize) {
                let ((asked, answered), mut server) = (lengths(index), &ends[index].1);
                server.read_exact(&mut bytes[..asked]).and_then(|()| server.write_all(&bytes[..answered]))?;
                left -= 1;
            }
        }
        Ok(PAIRS * share)
    })
}

/// One thread streams bodies, 32 to a write, and the server passes them on to another.
fn relay(count: u64) -> Result<u64> {
    const PER_WRITE: u64 = 32;
    let ((mut producer, inward), (consumer, mut outward)) = (connected()?, connected()?);
    let pass = |from: TcpStream, to: &mut dyn Write| {
        io::copy(&mut io::BufReader::with_capacity(256 << 10, from), to)
    };
    thread::scope(|scope| {
        let bodies = vec![0; PER_WRITE as usize * BODY_BYTES];
        scope.spawn(move || (0..count.div_ceil(PER_WRITE)).try_for_each(|_| producer.write_all(&bodies)));
        scope.spawn(move || pass(inward, &mut outward));
        Ok(pass(consumer, &mut io::sink())? / BODY_BYTES as u64)
    })
}
