//! The loop from source to target, and its units of work.

use std::time::Duration;

use anstream::eprintln;
use anyhow::Context;
use weir_client::Connection;

use super::Dmpmqmsg;
use super::source::{Candidate, Source};
use super::target::{Target, strip_headers};
use super::writer::Place;

pub struct Transfer<'a> {
    connection: Option<&'a Connection>,
    source: Source,
    target: Target,
    read: Count,
    written: Count,
    /// `read` and `written` as they were at the last commit.
    committed: (Count, Count),
}

#[derive(Clone, Copy, Default)]
struct Count {
    messages: u64,
    bytes: u64,
}

impl<'a> Transfer<'a> {
    pub fn new(connection: Option<&'a Connection>, source: Source, target: Target) -> Self {
        let none = Count::default();
        Self { connection, source, target, read: none, written: none, committed: (none, none) }
    }

    pub fn run(&mut self, flags: &Dmpmqmsg) -> anyhow::Result<()> {
        let result = self.copy_all(flags).and_then(|()| self.commit());
        if result.is_err() {
            if let Target::File(output) = &mut self.target {
                output.abandon();
            }
            // This fails only if the connection has ended, which backed out too.
            let _ = self.connection.map(Connection::backout);
        }
        let (read, written) = self.committed;
        result.with_context(|| match self.source {
            Source::Files(_) if written.messages > 0 => {
                format!("stopped with messages 1 to {} of the source done", read.messages)
            }
            _ => format!("stopped after {} messages were written", written.messages),
        })
    }

    fn copy_all(&mut self, flags: &Dmpmqmsg) -> anyhow::Result<()> {
        let batch = flags.batch_messages();
        loop {
            // Fetching no more than the batch has room for keeps unwritten messages out of a commit.
            let mut candidates = self.source.fetch(batch - self.uncommitted(), Duration::ZERO)?;
            if candidates.is_empty() && !flags.wait().is_zero() {
                self.commit()?;
                candidates = self.source.fetch(batch, flags.wait())?;
            }
            if candidates.is_empty() {
                return Ok(());
            }
            for candidate in candidates {
                self.copy(candidate, flags).with_context(|| format!("message {}", self.read.messages))?;
                if self.read.messages == flags.selection.last_index() {
                    return Ok(());
                }
            }
            if self.uncommitted() == batch {
                self.commit()?;
            }
        }
    }

    fn copy(&mut self, candidate: Candidate, flags: &Dmpmqmsg) -> anyhow::Result<()> {
        // As with IBM's, a range on a queue counts only the messages that have the wanted ids.
        if matches!(self.source, Source::Queue(_))
            && !flags.selection.accepts_ids(&candidate.message.descriptor)
        {
            return Ok(());
        }
        self.read.add(&candidate.message.body);
        if !flags.selection.accepts(self.read.messages, &candidate.message) {
            return Ok(());
        }
        let Some(mut message) = self.source.claim(candidate)? else { return Ok(()) };
        if flags.strip_headers && !strip_headers(&mut message) {
            eprintln!("dmpmqmsg: message {} keeps a header that cannot be read", self.read.messages);
        }
        if let Some(Err(error)) =
            flags.convert_to.map(|form| weir_client::convert::message(&mut message, form))
        {
            eprintln!("dmpmqmsg: message {} is not converted: {error}", self.read.messages);
        }
        self.written.add(&message.body);
        self.target.write(message, Place { read: self.read.messages, written: self.written.messages })
    }

    fn uncommitted(&self) -> u64 {
        self.written.messages - self.committed.1.messages
    }

    fn commit(&mut self) -> anyhow::Result<()> {
        let count = self.uncommitted();
        if count > 0 {
            if let Target::File(output) = &mut self.target {
                output.sync()?;
            }
            let committed = self.connection.map_or(Ok(()), Connection::commit);
            committed.with_context(|| format!("the commit of the next {count} was not confirmed"))?;
        }
        self.committed = (self.read, self.written);
        Ok(())
    }

    /// On standard error, since the target may be standard output.
    pub fn report(&self, quiet: bool) {
        if !quiet {
            self.read.print("Read", if let Source::Files(files) = &self.source { files.opened } else { 0 });
        }
        match &self.target {
            Target::Summary(summary) => summary.print(),
            Target::Queue(..) if !quiet => self.committed.1.print("Written", 0),
            Target::File(output) if !quiet => self.committed.1.print("Written", output.files_written),
            _ => {}
        }
    }
}

impl Count {
    fn add(&mut self, body: &[u8]) {
        self.messages += 1;
        self.bytes += body.len() as u64;
    }

    fn print(self, label: &str, files: u64) {
        eprintln!("{label:7} - Files:{files:4}  Messages:{:6}  Bytes:{:10}", self.messages, self.bytes);
    }
}
