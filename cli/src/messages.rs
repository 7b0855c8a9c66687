//! `weir put`, `weir get` and `weir browse`, and the parts that `publish` and `subscribe` share with them.

use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Read as _, Write};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, anyhow, ensure};
use clap::Args;
use encoding_rs_io::DecodeReaderBytesBuilder;
use weir_client::properties::name;
use weir_client::{
    Connection, Connector, Descriptor, GetOptions, GetRequest, Got, Id, MESSAGE_BYTES_MAX, Message, Name,
    Object, OpenOptions, PropertyValue, PutOptions, Reason, Target, format, persistence,
};

const MESSAGES_PER_COMMIT: u32 = 100;

#[derive(Args)]
#[command(after_help = "Example:\n  weir put QM1 ORDERS 'first order' 'second order'")]
pub struct Put {
    qmgr: String,
    queue: Name,
    /// The queue manager that has the queue, if it is another
    #[arg(long, value_name = "QMGR")]
    at: Option<Name>,
    #[command(flatten)]
    contents: Contents,
}

/// The messages to put or publish.
#[derive(Args)]
pub struct Contents {
    messages: Vec<String>,
    /// Send this file as one message, byte for byte
    #[arg(long, short, conflicts_with = "messages")]
    file: Option<PathBuf>,
    /// A number, true or false, or else text; in single quotes it is always text. May be repeated
    #[arg(long = "property", value_name = "NAME=VALUE", value_parser = property)]
    properties: Vec<(String, PropertyValue)>,
    #[arg(long, value_parser = clap::value_parser!(i32).range(0..=9))]
    priority: Option<i32>,
    /// Whether it outlasts a restart [default: the queue's DEFPSIST]
    #[arg(long, value_name = "true|false")]
    persistent: Option<bool>,
    /// Discard it if it has not been got in this time
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    expiry: Option<Duration>,
    /// Up to 24 bytes of text, or 48 hexadecimal digits
    #[arg(long, value_parser = id)]
    correlation_id: Option<Id>,
    #[arg(long, value_name = "QUEUE")]
    reply_to: Option<Name>,
}

#[derive(Args)]
#[command(after_help = "Example:\n  weir get QM1 ORDERS --count 1 --wait 30")]
pub struct Read {
    qmgr: String,
    queue: Name,
    /// Wait this long for each message; `inf` has no end
    #[arg(long, short, value_name = "SECONDS", value_parser = seconds, default_value = "0")]
    wait: Duration,
    /// Only the message with this id
    #[arg(long, value_parser = id)]
    message_id: Option<Id>,
    /// Only messages with this id: up to 24 bytes of text, or 48 hexadecimal digits
    #[arg(long, value_parser = id)]
    correlation_id: Option<Id>,
    #[command(flatten)]
    printing: Printing,
}

#[derive(Args)]
pub struct Get {
    #[command(flatten)]
    read: Read,
    /// Pipe each message to this shell command. If it fails, the message is backed out and no more are got
    #[arg(long, value_name = "COMMAND", conflicts_with_all = ["raw", "verbose"])]
    exec: Option<String>,
}

/// Which messages to print, and how.
#[derive(Args)]
pub struct Printing {
    /// Only messages that match, such as "region = 'north' AND total > 100"
    #[arg(long, short, default_value = "", hide_default_value = true)]
    pub selector: String,
    /// Stop after this many, and fail if there are fewer
    #[arg(long, short = 'n')]
    count: Option<u64>,
    /// Add no newline after each body
    #[arg(long)]
    raw: bool,
    /// Print each descriptor, and any properties, before its body
    #[arg(long, short, conflicts_with = "raw")]
    verbose: bool,
}

fn property(text: &str) -> anyhow::Result<(String, PropertyValue)> {
    let (name, text) = text.split_once('=').context("a property is NAME=VALUE")?;
    name::check_settable(name)?;
    let quoted = text.strip_prefix('\'').and_then(|rest| rest.strip_suffix('\''));
    // Only what reads back the same is a number, so that 007 stays as it was written.
    let integer =
        text.parse().ok().filter(|number: &i64| number.to_string() == text).map(PropertyValue::Int64);
    let is_decimal = text.contains('.')
        && text.trim_start_matches('-').bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'.'));
    let decimal = text.parse().ok().filter(|_| is_decimal).map(PropertyValue::Float64);
    let typed = integer.or(decimal).or(text.parse().ok().map(PropertyValue::Boolean));
    Ok((name.into(), typed.unwrap_or_else(|| quoted.unwrap_or(text).into())))
}

pub fn seconds(text: &str) -> anyhow::Result<Duration> {
    let seconds: f64 = text.parse()?;
    Ok(if seconds == f64::INFINITY { Duration::MAX } else { Duration::try_from_secs_f64(seconds)? })
}

pub fn id(text: &str) -> anyhow::Result<Id> {
    let bytes = if text.len() == 48 { hex::decode(text)? } else { text.into() };
    Id::from_bytes(&bytes).context("an id is up to 24 bytes of text, or 48 hexadecimal digits")
}

impl Put {
    pub fn run(self, connector: &Connector) -> anyhow::Result<()> {
        let connection = connector.to(&self.qmgr).connect()?;
        let target = Target::queue_at(self.queue, self.at.unwrap_or_default());
        self.contents.send(connection, target, PutOptions::empty())
    }
}

impl Contents {
    pub fn send(self, connection: Connection, target: Target, options: PutOptions) -> anyhow::Result<()> {
        let queue = connection.open_target(target, OpenOptions::OUTPUT | OpenOptions::FAIL_IF_QUIESCING)?;
        let mut blank = Message::described(self.descriptor(), "");
        self.properties.into_iter().try_for_each(|(name, value)| blank.properties.set(&name, value))?;
        let options = options | PutOptions::SYNCPOINT | PutOptions::FAIL_IF_QUIESCING;
        let mut putter = Putter { connection, queue, blank, options, committed: 0, uncommitted: 0 };
        let put = match &self.file {
            Some(path) => {
                let mut body = Vec::new();
                let read = File::open(path)
                    .and_then(|file| file.take(MESSAGE_BYTES_MAX as u64 + 1).read_to_end(&mut body));
                read.with_context(|| format!("cannot read {}", path.display())).and_then(|_| putter.put(body))
            }
            None if self.messages.is_empty() => putter.put_lines(),
            None => self.messages.into_iter().try_for_each(|text| putter.put(text.into_bytes())),
        };
        // What was put before a failure is kept, so that the count says where to go on from.
        putter
            .commit()
            .and(put)
            .with_context(|| format!("stopped after {} messages were put", putter.committed))
    }

    fn descriptor(&self) -> Descriptor {
        let tenths = |expiry: Duration| {
            i32::try_from(expiry.as_millis().div_ceil(100)).unwrap_or(Descriptor::UNLIMITED)
        };
        Descriptor {
            format: if self.file.is_some() { Default::default() } else { format::STRING },
            priority: self.priority.unwrap_or(Descriptor::PRIORITY_AS_QUEUE),
            persistence: self.persistent.map_or(persistence::AS_QUEUE, i32::from),
            expiry: self.expiry.map_or(Descriptor::UNLIMITED, tenths),
            correlation_id: self.correlation_id.unwrap_or_default(),
            reply_to_queue: self.reply_to.unwrap_or_default().field(),
            ..Descriptor::DEFAULT
        }
    }
}

struct Putter {
    connection: Connection,
    queue: Object,
    /// All but the body.
    blank: Message,
    options: PutOptions,
    committed: u64,
    uncommitted: u32,
}

impl Putter {
    /// Empty lines are skipped.
    fn put_lines(&mut self) -> anyhow::Result<()> {
        let decoded = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(io::stdin());
        let mut input = BufReader::with_capacity(64 << 10, decoded);
        loop {
            if !input.buffer().contains(&b'\n') {
                self.commit()?;
            }
            let mut line = Vec::new();
            if input.by_ref().take(MESSAGE_BYTES_MAX as u64 + 3).read_until(b'\n', &mut line)? == 0 {
                return Ok(());
            }
            if line.pop_if(|last| *last == b'\n').is_some() {
                line.pop_if(|last| *last == b'\r');
            }
            if !line.is_empty() {
                self.put(line)?;
            }
        }
    }

    fn put(&mut self, body: Vec<u8>) -> anyhow::Result<()> {
        ensure!(
            body.len() <= MESSAGE_BYTES_MAX,
            Reason::DATA_LENGTH_ERROR.because("a message has at most 100 MiB")
        );
        let (mut message, options) = (Message { body: body.into(), ..self.blank.clone() }, self.options);
        let mut put = self.queue.put_with(&mut message, options);
        // Our own uncommitted messages may be what is in the way.
        if put.as_ref().is_err_and(|error| {
            matches!(
                error.reason,
                Reason::SYNCPOINT_LIMIT_REACHED | Reason::Q_FULL | Reason::PUBLICATION_FAILURE
            )
        }) {
            self.commit()?;
            put = self.queue.put_with(&mut message, options);
        }
        put?;
        self.uncommitted += 1;
        if self.uncommitted == MESSAGES_PER_COMMIT { self.commit() } else { Ok(()) }
    }

    fn commit(&mut self) -> anyhow::Result<()> {
        let count = std::mem::take(&mut self.uncommitted);
        if count > 0 {
            self.connection
                .commit()
                .with_context(|| format!("the commit of the next {count} was not confirmed"))?;
            self.committed += u64::from(count);
        }
        Ok(())
    }
}

impl Get {
    pub fn run(self, connector: &Connector) -> anyhow::Result<()> {
        self.read.read(connector, (OpenOptions::INPUT_AS_Q_DEF, GetOptions::SYNCPOINT), self.exec.as_deref())
    }
}

impl Read {
    pub fn browse(&self, connector: &Connector) -> anyhow::Result<()> {
        self.read(connector, (OpenOptions::BROWSE, GetOptions::BROWSE_NEXT), None)
    }

    fn read(
        &self,
        connector: &Connector,
        (open, get): (OpenOptions, GetOptions),
        command: Option<&str>,
    ) -> anyhow::Result<()> {
        let connection = connector.to(&self.qmgr).connect()?;
        let queue = connection.open_target(
            Target::selection(self.queue, &self.printing.selector),
            open | OpenOptions::FAIL_IF_QUIESCING,
        )?;
        let request = GetRequest::new(get | GetOptions::FAIL_IF_QUIESCING)
            .wait(self.wait)
            .message_id(self.message_id.unwrap_or_default())
            .correlation_id(self.correlation_id.unwrap_or_default());
        match command {
            Some(command) => self.printing.consume(&connection, &queue, (request, 1), |messages| {
                crate::exec::pipe(command, &messages[0].message)
            })?,
            None => self.printing.print(&connection, &queue, request, |_, _| Ok(()))?,
        }
        drop(queue);
        Ok(connection.disconnect()?)
    }
}

impl Printing {
    /// `heading` writes what goes before each body.
    pub fn print(
        &self,
        connection: &Connection,
        queue: &Object,
        request: GetRequest,
        heading: impl Fn(&mut dyn Write, &Got) -> io::Result<()>,
    ) -> anyhow::Result<()> {
        let mut out = BufWriter::new(io::stdout().lock());
        self.consume(connection, queue, (request, MESSAGES_PER_COMMIT), |messages| {
            messages.iter().try_for_each(|got| self.write(&mut out, got, &heading))?;
            Ok(out.flush()?)
        })
    }

    /// Only what `take` has taken leaves the queue.
    fn consume(
        &self,
        connection: &Connection,
        queue: &Object,
        (request, batch): (GetRequest, u32),
        mut take: impl FnMut(&[Got]) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        let request = request.with_properties();
        let mut left = self.count.unwrap_or(u64::MAX);
        while left > 0 {
            let messages = match (queue.get_many(request.clone(), left.min(batch.into()) as u32), self.count)
            {
                (Err(error), None) if error.reason == Reason::NO_MSG_AVAILABLE => break,
                (Err(error), Some(count)) => {
                    return Err(anyhow!(error).context(format!("got {} of {count} messages", count - left)));
                }
                (messages, _) => messages?,
            };
            left -= messages.len() as u64;
            // The end of the connection would back them out too, and only after this program has gone.
            take(&messages).inspect_err(|_| drop(connection.backout()))?;
            connection.commit()?;
        }
        Ok(())
    }

    fn write(
        &self,
        out: &mut impl Write,
        got: &Got,
        heading: impl Fn(&mut dyn Write, &Got) -> io::Result<()>,
    ) -> io::Result<()> {
        if self.verbose {
            let Descriptor {
                message_id,
                correlation_id,
                priority,
                format,
                expiry,
                backout_count,
                user,
                put,
                ..
            } = got.message.descriptor;
            let persistent = got.message.descriptor.is_persistent();
            writeln!(out, "MsgId {message_id}  CorrelId {correlation_id}")?;
            write!(
                out,
                "Length {}  Format {format:?}  Priority {priority}  Persistent {persistent}",
                got.length
            )?;
            writeln!(out, "  Expiry {expiry}  BackoutCount {backout_count}")?;
            writeln!(
                out,
                "Put by {user:?} with {:?} on {:?} at {:?} UTC",
                put.application, put.date, put.time
            )?;
            for (full, property) in got.message.properties.iter() {
                writeln!(out, "Property {} {:?}", name::short(full), property.value)?;
            }
        }
        heading(out, got)?;
        out.write_all(&got.message.body)?;
        if self.raw { Ok(()) } else { out.write_all(b"\n") }
    }
}
