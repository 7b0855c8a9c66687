//! `weir dlq`.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::time::Duration;

use anyhow::{bail, ensure};
use clap::{Args, Subcommand};
use jiff::civil::DateTime;
use tabwriter::TabWriter;
use weir_client::{Connector, Id, Name, PutStamp, convert, format};
use weir_dlq_handler::{
    Action, DeadLetterQueue, Field, Forward, Letter, Outcome, Pattern, Place, reason_in_words, reason_name,
};

use crate::messages;
use crate::remote::Reaching;

const SOME_STAY: u8 = 10;

#[derive(Subcommand)]
#[command(after_help = "Exit codes: 0 all is done, 10 some messages stay where they were.\n\n\
    Example:\n  weir dlq retry QM1 --reason MQRC_Q_FULL --destination 'ORDERS.*'")]
pub enum Dlq {
    /// List dead letters, and count them by reason and destination
    List(Reaching<List>),
    /// Print dead letters, with their data
    Show(Reaching<Selection>),
    /// Put dead letters to where they were going
    Retry(Reaching<Selection>),
    /// Put dead letters to another queue
    Move(Reaching<Move>),
    /// Delete dead letters
    Discard(Reaching<Selection>),
}

#[derive(Args)]
pub struct Selection {
    qmgr: String,
    /// Only the messages with these ids
    #[arg(value_parser = messages::id, value_name = "MESSAGE_ID")]
    ids: Vec<Id>,
    /// Only those with this reason: a number, or a name such as MQRC_Q_FULL
    #[arg(long, value_parser = |text: &str| Pattern::new(Field::Reason, text))]
    reason: Option<Pattern>,
    /// Only those that were going to this queue, in which * and ? are wild
    #[arg(long, value_name = "QUEUE", value_parser = |text: &str| Pattern::new(Field::DestQ, text))]
    destination: Option<Pattern>,
    /// Every message
    #[arg(long, conflicts_with_all = ["ids", "reason", "destination"])]
    all: bool,
    /// The queue that holds them [default: the queue manager's DEADQ]
    #[arg(long)]
    queue: Option<Name>,
}

#[derive(Args)]
pub struct List {
    #[command(flatten)]
    selection: Selection,
    /// Only the counts
    #[arg(long)]
    summary: bool,
}

#[derive(Args)]
pub struct Move {
    #[command(flatten)]
    selection: Selection,
    #[arg(long, value_name = "QUEUE")]
    to: Name,
    /// The queue manager that has that queue, if it is another
    #[arg(long, value_name = "QMGR")]
    at: Option<Name>,
    /// Keep the MQDLH, for a queue that holds dead letters
    #[arg(long)]
    keep_header: bool,
}

impl Dlq {
    /// Returns the exit code.
    pub fn run(self) -> anyhow::Result<u8> {
        match self {
            Self::List(list) => list.run(List::run).map(|()| 0),
            Self::Show(show) => show.run(Selection::show).map(|()| 0),
            Self::Retry(retry) => {
                retry.run(|it, connector| it.act(connector, Action::Forward(Forward::RETRY)))
            }
            Self::Discard(discard) => discard.run(|it, connector| it.act(connector, Action::Discard)),
            Self::Move(moving) => moving.run(|Move { selection, to, at, keep_header }, connector| {
                let (queue, qmgr) = (Place::Named(to), Place::Named(at.unwrap_or_default()));
                selection.act(
                    connector,
                    Action::Forward(Forward { queue, qmgr, keeps_header: keep_header, as_user: false }),
                )
            }),
        }
    }
}

impl Selection {
    /// All are found before any is acted on, so that one which comes back is not taken twice.
    fn find(
        &self,
        connector: &Connector,
        is_changed: bool,
    ) -> anyhow::Result<(DeadLetterQueue, Vec<Letter>)> {
        let connection = connector.to(&self.qmgr).connect()?;
        let queue = DeadLetterQueue::open(connection, self.queue.unwrap_or_default(), is_changed)?;
        let is_selected = |letter: &Letter| {
            (self.ids.is_empty() || self.ids.contains(&letter.message.descriptor.message_id))
                && self.reason.iter().chain(&self.destination).all(|pattern| pattern.matches(letter))
        };
        let mut letters = Vec::new();
        while let batch = queue.unseen(Duration::ZERO)?
            && !batch.is_empty()
        {
            letters.extend(batch.into_iter().filter(is_selected));
        }
        if let Some(id) =
            self.ids.iter().find(|&&id| letters.iter().all(|it| it.message.descriptor.message_id != id))
        {
            bail!("{} has no message {id} that fits", queue.name());
        }
        Ok((queue, letters))
    }

    fn act(self, connector: &Connector, action: Action) -> anyhow::Result<u8> {
        ensure!(
            self.all || !self.ids.is_empty() || self.reason.is_some() || self.destination.is_some(),
            "say which messages: by their ids, --reason, --destination or --all"
        );
        let ((queue, letters), mut out, mut done) = (self.find(connector, true)?, io::stdout(), 0);
        for letter in &letters {
            let outcome = queue.act(letter, action)?;
            done += usize::from(matches!(outcome, Outcome::Discarded | Outcome::Forwarded(..)));
            writeln!(out, "{} {outcome}.", letter.message.descriptor.message_id)?;
        }
        writeln!(out, "{done} of {} taken off {}.", letters.len(), queue.name())?;
        Ok(if done == letters.len() { 0 } else { SOME_STAY })
    }

    fn show(self, connector: &Connector) -> anyhow::Result<()> {
        let ((queue, letters), mut out) = (self.find(connector, false)?, io::stdout().lock());
        for letter in &letters {
            let Some(letter) = queue.read(letter)? else { continue };
            let (original, [reason, destination]) = (letter.original(), fate(&letter));
            let descriptor = &original.descriptor;
            let stamp = |put: &PutStamp| format!("{} by {:?}", time(put), put.application);
            let reply_to = format!("{:?} at {:?}", descriptor.reply_to_queue, descriptor.reply_to_qmgr);
            let fields = [
                ("MsgId", descriptor.message_id.to_string()),
                ("CorrelId", descriptor.correlation_id.to_string()),
                ("Reason", reason),
                ("Destination", destination),
                ("Dead since", letter.header.as_ref().map_or("-".into(), |header| stamp(&header.put))),
                ("Put", format!("{}, as user {:?}", stamp(&descriptor.put), descriptor.user)),
                ("Reply to", reply_to),
                ("Persistent", descriptor.is_persistent().to_string()),
                (
                    "Format",
                    format!("{:?}, CCSID {}, {} bytes", descriptor.format, descriptor.ccsid, letter.length),
                ),
            ];
            fields.iter().try_for_each(|(name, value)| writeln!(out, "{name:12} {value}"))?;
            for (name, property) in original.all_properties().iter() {
                writeln!(out, "{:12} {name:?} = {:?}", "Property", property.value)?;
            }
            let is_text = descriptor.format == format::STRING;
            match convert::decode(&original.body, convert::Form::of(descriptor)).ok().filter(|_| is_text) {
                Some(text) => writeln!(out, "\n{}\n", printable(&text, "\n\t"))?,
                None => writeln!(out, "\n{}\n", original.body.escape_ascii())?,
            }
        }
        Ok(())
    }
}

impl List {
    fn run(self, connector: &Connector) -> anyhow::Result<()> {
        let (queue, letters) = self.selection.find(connector, false)?;
        let (mut out, mut counts) = (TabWriter::new(io::stdout().lock()), BTreeMap::<_, usize>::new());
        letters.iter().for_each(|letter| *counts.entry(fate(letter)).or_default() += 1);
        if !self.summary && !letters.is_empty() {
            writeln!(out, "MESSAGE ID\tDEAD SINCE\tBYTES\tDESTINATION\tREASON")?;
            for letter in &letters {
                let (id, [reason, destination]) = (letter.message.descriptor.message_id, fate(letter));
                let since = letter.header.as_ref().map_or("-".into(), |header| time(&header.put));
                writeln!(out, "{id}\t{since}\t{}\t{destination}\t{reason}", letter.length)?;
            }
            writeln!(out)?;
        }
        if !letters.is_empty() {
            writeln!(out, "COUNT\tDESTINATION\tREASON")?;
        }
        counts.iter().try_for_each(|([reason, destination], count)| {
            writeln!(out, "{count}\t{destination}\t{reason}")
        })?;
        writeln!(out, "{} on {}.", letters.len(), queue.name())?;
        Ok(out.flush()?)
    }
}

/// The reason and the destination.
fn fate(letter: &Letter) -> [String; 2] {
    let Some(header) = &letter.header else { return ["it has no MQDLH".into(), "-".into()] };
    let (reason, at) = (header.reason, if header.qmgr.is_blank() { "" } else { " at " });
    let code = format!("{reason} {}", reason_name(reason));
    [
        format!("{} ({})", reason_in_words(reason), code.trim_end()),
        printable(&format!("{}{at}{}", header.queue, header.qmgr), ""),
    ]
}

fn time(put: &PutStamp) -> String {
    let moment = DateTime::strptime("%Y%m%d%H%M%S", format!("{}{:.6}", put.date, put.time));
    moment.map_or("-".into(), |moment| format!("{moment}Z"))
}

/// Whoever put a message chose its text, which must not drive the terminal.
fn printable(text: &str, allowed: &str) -> String {
    text.replace(|character: char| character.is_control() && !allowed.contains(character), "?")
}
