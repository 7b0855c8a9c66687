//! Other brokers, each started on loopback with its durable settings, and a lean client for each.
//!
//! The clients are written here since they share two cores with their brokers: a general library's
//! threads and copies would be counted against the peer. Each pipelines all that its protocol allows.

mod activemq;
mod beanstalkd;
mod rabbitmq;
mod valkey;

use std::fs::File;
use std::io::{BufRead, BufReader, BufWriter, Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use rustix::process::{Pid, Signal, kill_process_group};
use weir_workloads::{Queue, Result};

pub use activemq::ActiveMq;
pub use beanstalkd::Beanstalkd;
pub use rabbitmq::RabbitMq;
pub use valkey::Valkey;

const PATIENCE: Duration = Duration::from_secs(120);
const BUFFER_BYTES: usize = 64 << 10;

fn name_of(queue: Queue) -> &'static str {
    if queue == Queue::Requests { "requests" } else { "replies" }
}

fn free_port() -> Result<u16> {
    Ok(TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?.local_addr()?.port())
}

/// Killed when dropped, with whatever it has started.
struct Process(Child);

impl Process {
    /// Returns once it listens on `port`. Its output goes to a file in `folder`.
    fn start(command: &mut Command, folder: &Path, port: u16) -> Result<Self> {
        let (path, start) = (folder.join("output"), Instant::now());
        let output = File::options().create(true).append(true).open(&path)?;
        let child =
            command.current_dir(folder).process_group(0).stdout(output.try_clone()?).stderr(output).spawn();
        let mut process = Self(child.with_context(|| {
            format!("cannot start {:?}: `make bench` installs it", command.get_program())
        })?);
        while TcpStream::connect((Ipv4Addr::LOCALHOST, port)).is_err() {
            let is_alive = process.0.try_wait()?.is_none() && start.elapsed() < PATIENCE;
            ensure!(
                is_alive,
                "{:?} did not start: {}",
                command.get_program(),
                std::fs::read_to_string(&path)?
            );
            std::thread::sleep(Duration::from_millis(10));
        }
        Ok(process)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ended = kill_process_group(Pid::from_child(&self.0), Signal::KILL);
        let _reaped = self.0.wait();
    }
}

/// Whatever has been written is sent before each read that would wait.
struct Wire {
    reader: BufReader<TcpStream>,
    writer: BufWriter<TcpStream>,
    bytes: Vec<u8>,
}

impl Wire {
    fn connect(port: u16) -> Result<Self> {
        let stream = TcpStream::connect((Ipv4Addr::LOCALHOST, port))?;
        stream.set_nodelay(true)?;
        stream.set_read_timeout(Some(PATIENCE))?;
        let writer = BufWriter::with_capacity(BUFFER_BYTES, stream.try_clone()?);
        Ok(Self { reader: BufReader::with_capacity(4 * BUFFER_BYTES, stream), writer, bytes: Vec::new() })
    }

    /// Without its line end.
    fn line(&mut self) -> Result<&str> {
        self.writer.flush()?;
        self.bytes.clear();
        ensure!(self.reader.read_until(b'\n', &mut self.bytes)? > 0, "the broker hung up");
        Ok(str::from_utf8(&self.bytes)?.trim_end_matches(['\r', '\n']))
    }

    /// Also passes over the `trailer` bytes after them.
    fn exactly(&mut self, length: usize, trailer: usize) -> Result<&[u8]> {
        self.writer.flush()?;
        self.bytes.resize(length + trailer, 0);
        self.reader.read_exact(&mut self.bytes)?;
        Ok(&self.bytes[..length])
    }
}
