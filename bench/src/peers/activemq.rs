//! ActiveMQ Classic on KahaDB with its default sync, over STOMP with receipts.

use std::collections::VecDeque;
use std::fs;
use std::io::{BufRead, Write};
use std::path::Path;
use std::process::Command;

use anyhow::bail;
use weir_workloads::{Broker, Client, Queue, Result};

use super::{Process, Wire, free_port, name_of};
use crate::race::Contender;

const INSTALLATION: &str = "/usr/share/activemq";

pub struct ActiveMq {
    process: Process,
    port: u16,
}

impl ActiveMq {
    pub fn start(folder: &Path, _persistent: bool) -> Result<Self> {
        let port = free_port()?;
        fs::write(
            folder.join("broker.xml"),
            include_str!("activemq.xml").replace("PORT", &port.to_string()),
        )?;
        let mut command = Command::new("java");
        command.args(["-Xmx2g", &format!("-Dactivemq.home={INSTALLATION}"), "-Dactivemq.base=.", "-jar"]);
        command.args([&format!("{INSTALLATION}/bin/activemq.jar"), "start", "xbean:file:broker.xml"]);
        Ok(Self { process: Process::start(&mut command, folder, port)?, port })
    }
}

impl Contender for ActiveMq {
    fn process_id(&self) -> u32 {
        self.process.0.id()
    }

    fn needs_warming(&self) -> bool {
        true
    }
}

impl Broker for ActiveMq {
    fn connect(&self, persistent: bool) -> Result<Box<dyn Client>> {
        let (arrived, taken) = Default::default();
        let wire = Wire::connect(self.port)?;
        let mut client = StompClient {
            wire,
            persistent,
            is_subscribed: false,
            in_transaction: false,
            unconfirmed: 1,
            arrived,
            taken,
        };
        client.frame(format_args!("CONNECT\naccept-version:1.2\nhost:localhost"), &[])?;
        client.until_confirmed().map(|()| Box::new(client) as _)
    }
}

struct StompClient {
    wire: Wire,
    persistent: bool,
    is_subscribed: bool,
    in_transaction: bool,
    unconfirmed: usize,
    /// Each with what acknowledges it.
    arrived: VecDeque<(String, Vec<u8>)>,
    /// Acknowledging the last that was taken covers those before it.
    taken: Option<String>,
}

impl StompClient {
    fn frame(&mut self, head: std::fmt::Arguments, body: &[u8]) -> Result {
        write!(self.wire.writer, "{head}\n\n")?;
        Ok(self.wire.writer.write_all(body).and_then(|()| self.wire.writer.write_all(b"\0"))?)
    }

    fn with_receipt(&mut self, head: std::fmt::Arguments, body: &[u8]) -> Result {
        self.unconfirmed += 1;
        self.frame(format_args!("{head}\nreceipt:r"), body)
    }

    fn read(&mut self) -> Result {
        let (mut command, mut ack, mut length) = (String::new(), String::new(), 0);
        while command.is_empty() {
            command = self.wire.line()?.into();
        }
        while let Some(header) = self.wire.line()?.split_once(':') {
            match header {
                ("ack", id) => ack = id.into(),
                ("content-length", number) => length = number.parse()?,
                ("message", error) if command == "ERROR" => bail!("ActiveMQ said {error}"),
                _ => {}
            }
        }
        if command == "MESSAGE" {
            self.arrived.push_back((ack, self.wire.exactly(length, 0)?.into()));
        } else {
            self.unconfirmed -= 1;
        }
        Ok(self.wire.reader.skip_until(0).map(drop)?)
    }

    fn until_confirmed(&mut self) -> Result {
        while self.unconfirmed > 0 {
            self.read()?;
        }
        Ok(())
    }

    /// The header that puts a frame in the transaction, which is begun if need be.
    fn transaction(&mut self) -> Result<&'static str> {
        if self.persistent && !std::mem::replace(&mut self.in_transaction, true) {
            self.frame(format_args!("BEGIN\ntransaction:t"), &[])?;
        }
        Ok(if self.persistent { "\ntransaction:t" } else { "" })
    }

    /// `is_batch` asks for a transaction, in which one sync covers every message.
    fn send_acknowledgement(&mut self, is_batch: bool) -> Result {
        match self.taken.take().filter(|_| self.persistent) {
            Some(id) if is_batch || self.in_transaction => {
                let transaction = self.transaction()?;
                self.frame(format_args!("ACK\nid:{id}{transaction}"), &[]).and_then(|()| self.send_commit())
            }
            Some(id) => self.with_receipt(format_args!("ACK\nid:{id}"), &[]),
            None => Ok(()),
        }
    }

    fn send_commit(&mut self) -> Result {
        self.in_transaction = false;
        self.with_receipt(format_args!("COMMIT\ntransaction:t"), &[])
    }

    fn head(&self, queue: Queue, body: &[u8]) -> String {
        format!(
            "SEND\ndestination:/queue/{}\npersistent:{}\ncontent-length:{}",
            name_of(queue),
            self.persistent,
            body.len()
        )
    }
}

impl Client for StompClient {
    fn put(&mut self, queue: Queue, body: Vec<u8>) -> Result {
        self.with_receipt(format_args!("{}", self.head(queue, &body)), &body)
            .and_then(|()| self.until_confirmed())
    }

    fn send(&mut self, queue: Queue, body: Vec<u8>) -> Result {
        let transaction = self.transaction()?;
        self.frame(format_args!("{}{transaction}", self.head(queue, &body)), &body)
    }

    fn confirm(&mut self) -> Result {
        if self.in_transaction {
            self.send_commit()?;
        }
        self.wire.writer.flush()?;
        self.until_confirmed()
    }

    fn take(&mut self, queue: Queue, count_max: u64, each: &mut dyn FnMut(&[u8])) -> Result {
        if !std::mem::replace(&mut self.is_subscribed, true) {
            let (mode, prefetch) = if self.persistent {
                ("client", if count_max == 1 { 1 } else { 2 * count_max })
            } else {
                ("auto", 1000)
            };
            self.frame(
                format_args!(
                    "SUBSCRIBE\nid:s\ndestination:/queue/{}\nack:{mode}\nactivemq.prefetchSize:{prefetch}",
                    name_of(queue)
                ),
                &[],
            )?;
        }
        self.send_acknowledgement(count_max > 1)?;
        while self.unconfirmed > 0 || self.arrived.len() < count_max as usize {
            self.read()?;
        }
        for (id, body) in self.arrived.drain(..count_max as usize) {
            each(&body);
            self.taken = Some(id);
        }
        Ok(())
    }

    fn acknowledge(&mut self) -> Result {
        self.send_acknowledgement(false).and_then(|()| self.until_confirmed())
    }

    /// It commits with the request's removal.
    fn reply(&mut self, body: Vec<u8>) -> Result {
        if self.persistent { self.send(Queue::Replies, body) } else { self.put(Queue::Replies, body) }
    }
}
