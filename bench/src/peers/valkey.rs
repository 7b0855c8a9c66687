//! Valkey: a stream and a consumer group under `appendfsync always`, or a list with no log.

use std::io::Write;
use std::path::Path;
use std::process::Command;

use anyhow::bail;
use weir_workloads::{Broker, Client, Queue, Result};

use super::{Process, Wire, free_port, name_of};
use crate::race::Contender;

/// Replies are read once this many are owed, so that the server need not hold them.
const UNREAD_MAX: usize = 500;

pub struct Valkey {
    process: Process,
    port: u16,
}

impl Valkey {
    pub fn start(folder: &Path, persistent: bool) -> Result<Self> {
        let port = free_port()?;
        let mut command = Command::new("valkey-server");
        command.args([
            "--bind",
            "127.0.0.1",
            "--port",
            &port.to_string(),
            "--save",
            "",
            "--appendfsync",
            "always",
        ]);
        let process = Process::start(
            command.args(["--appendonly", if persistent { "yes" } else { "no" }]),
            folder,
            port,
        )?;
        let mut client = ValkeyClient::connect(port, persistent)?;
        for queue in [Queue::Requests, Queue::Replies].into_iter().filter(|_| persistent) {
            client.command(&[b"XGROUP", b"CREATE", name_of(queue).as_bytes(), b"all", b"0", b"MKSTREAM"])?;
        }
        client.confirm().map(|()| Self { process, port })
    }
}

impl Contender for Valkey {
    fn process_id(&self) -> u32 {
        self.process.0.id()
    }
}

impl Broker for Valkey {
    fn connect(&self, persistent: bool) -> Result<Box<dyn Client>> {
        Ok(Box::new(ValkeyClient::connect(self.port, persistent)?))
    }
}

struct ValkeyClient {
    wire: Wire,
    persistent: bool,
    unread: usize,
    taken: (Queue, Vec<Vec<u8>>),
}

impl ValkeyClient {
    fn connect(port: u16, persistent: bool) -> Result<Self> {
        Ok(Self { wire: Wire::connect(port)?, persistent, unread: 0, taken: (Queue::Requests, Vec::new()) })
    }

    fn command(&mut self, words: &[&[u8]]) -> Result {
        let out = &mut self.wire.writer;
        write!(out, "*{}\r\n", words.len())?;
        for word in words {
            write!(out, "${}\r\n", word.len())?;
            out.write_all(word).and_then(|()| out.write_all(b"\r\n"))?;
        }
        self.unread += 1;
        Ok(())
    }

    /// Reads one reply, and gives `each` its strings, however they are nested.
    fn read(&mut self, each: &mut dyn FnMut(&[u8])) -> Result {
        let mut values = 1;
        while values > 0 {
            values -= 1;
            match self.wire.line()?.split_at(1) {
                ("*", count) => values += count.parse::<usize>()?,
                ("$", length) => {
                    let length = length.parse()?;
                    each(self.wire.exactly(length, 2)?);
                }
                ("+" | ":", _) => {}
                (_, error) => bail!("Valkey said {error}"),
            }
        }
        self.unread -= 1;
        Ok(())
    }

    fn read_down_to(&mut self, unread: usize) -> Result {
        (unread..self.unread).try_for_each(|_| self.read(&mut |_| ()))
    }

    fn send_acknowledgement(&mut self) -> Result {
        let (name, ids) = (name_of(self.taken.0).as_bytes(), std::mem::take(&mut self.taken.1));
        for head in [&[b"XACK", name, b"all"][..], &[b"XDEL", name]].into_iter().filter(|_| !ids.is_empty()) {
            self.command(&head.iter().copied().chain(ids.iter().map(Vec::as_slice)).collect::<Vec<_>>())?;
        }
        Ok(())
    }
}

impl Client for ValkeyClient {
    fn send(&mut self, queue: Queue, body: Vec<u8>) -> Result {
        let name = name_of(queue).as_bytes();
        if self.persistent {
            self.command(&[b"XADD", name, b"*", b"body", &body])
        } else {
            self.command(&[b"RPUSH", name, &body])
        }?;
        if self.unread < 2 * UNREAD_MAX { Ok(()) } else { self.read_down_to(UNREAD_MAX) }
    }

    fn confirm(&mut self) -> Result {
        self.read_down_to(0)
    }

    fn take(&mut self, queue: Queue, count_max: u64, each: &mut dyn FnMut(&[u8])) -> Result {
        let (name, count) = (name_of(queue).as_bytes(), count_max.to_string());
        self.send_acknowledgement()?;
        if self.persistent {
            self.command(&[
                b"XREADGROUP",
                b"GROUP",
                b"all",
                b"any",
                b"COUNT",
                count.as_bytes(),
                b"BLOCK",
                b"0",
                b"STREAMS",
                name,
                b">",
            ])?;
        } else {
            self.command(&[b"BLMPOP", b"0", b"1", name, b"LEFT", b"COUNT", count.as_bytes()])?;
        }
        self.read_down_to(1)?;
        // After the key's name come bodies, or from a stream an id, a field's name and a body in turn.
        let (mut place, mut ids, persistent) = (0, Vec::new(), self.persistent);
        self.read(&mut |string| {
            match place % 3 {
                _ if place == 0 => {}
                1 if persistent => ids.push(string.into()),
                2 if persistent => {}
                _ => each(string),
            }
            place += 1;
        })?;
        self.taken = (queue, ids);
        Ok(())
    }

    fn acknowledge(&mut self) -> Result {
        self.send_acknowledgement().and_then(|()| self.confirm())
    }

    /// It shares a sync with the request's removal.
    fn reply(&mut self, body: Vec<u8>) -> Result {
        if self.persistent { self.send(Queue::Replies, body) } else { self.put(Queue::Replies, body) }
    }
}
