//! beanstalkd, with a log that is synced at each write, or with none.

use std::io::Write;
use std::path::Path;
use std::process::Command;

use anyhow::bail;
use weir_workloads::{Broker, Client, Queue, Result};

use super::{Process, Wire, free_port, name_of};
use crate::race::Contender;

const UNREAD_MAX: usize = 500;

pub struct Beanstalkd {
    process: Process,
    port: u16,
}

impl Beanstalkd {
    pub fn start(folder: &Path, persistent: bool) -> Result<Self> {
        let (port, mut command) = (free_port()?, Command::new("beanstalkd"));
        command
            .args(["-l", "127.0.0.1", "-p", &port.to_string()])
            .args(persistent.then_some(["-b", ".", "-f", "0"]).into_iter().flatten());
        Ok(Self { process: Process::start(&mut command, folder, port)?, port })
    }
}

impl Contender for Beanstalkd {
    fn process_id(&self) -> u32 {
        self.process.0.id()
    }
}

impl Broker for Beanstalkd {
    fn connect(&self, _: bool) -> Result<Box<dyn Client>> {
        Ok(Box::new(BeanstalkdClient {
            wire: Wire::connect(self.port)?,
            used: None,
            watched: None,
            unread: 0,
            taken: Vec::new(),
        }))
    }
}

struct BeanstalkdClient {
    wire: Wire,
    used: Option<Queue>,
    watched: Option<Queue>,
    unread: usize,
    taken: Vec<u64>,
}

impl BeanstalkdClient {
    fn command(&mut self, command: std::fmt::Arguments) -> Result {
        self.unread += 1;
        Ok(write!(self.wire.writer, "{command}\r\n")?)
    }

    fn read_down_to(&mut self, unread: usize, each: &mut dyn FnMut(&[u8])) -> Result {
        while self.unread > unread {
            self.unread -= 1;
            match self.wire.line()?.split(' ').collect::<Vec<_>>()[..] {
                ["RESERVED", id, length] => {
                    let (id, length) = (id.parse()?, length.parse()?);
                    self.taken.push(id);
                    each(self.wire.exactly(length, 2)?);
                }
                ["INSERTED" | "DELETED" | "USING" | "WATCHING", ..] => {}
                ref other => bail!("beanstalkd said {other:?}"),
            }
        }
        Ok(())
    }

    fn send_deletes(&mut self) -> Result {
        std::mem::take(&mut self.taken)
            .into_iter()
            .try_for_each(|id| self.command(format_args!("delete {id}")))
    }
}

impl Client for BeanstalkdClient {
    fn send(&mut self, queue: Queue, body: Vec<u8>) -> Result {
        if self.used.replace(queue) != Some(queue) {
            self.command(format_args!("use {}", name_of(queue)))?;
        }
        self.command(format_args!("put 0 0 600 {}", body.len()))?;
        self.wire.writer.write_all(&body).and_then(|()| self.wire.writer.write_all(b"\r\n"))?;
        if self.unread < 2 * UNREAD_MAX { Ok(()) } else { self.read_down_to(UNREAD_MAX, &mut |_| ()) }
    }

    fn confirm(&mut self) -> Result {
        self.read_down_to(0, &mut |_| ())
    }

    fn take(&mut self, queue: Queue, count_max: u64, each: &mut dyn FnMut(&[u8])) -> Result {
        if self.watched.replace(queue) != Some(queue) {
            self.command(format_args!("watch {}", name_of(queue)))?;
        }
        self.send_deletes()?;
        (0..count_max).try_for_each(|_| self.command(format_args!("reserve")))?;
        self.read_down_to(0, each)
    }

    fn acknowledge(&mut self) -> Result {
        self.send_deletes().and_then(|()| self.confirm())
    }

    /// Commands run in order, so it is on disk before the request is deleted.
    fn reply(&mut self, body: Vec<u8>) -> Result {
        self.send(Queue::Replies, body)
    }
}
