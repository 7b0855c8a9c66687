//! What message channels need of a unit of work: holding messages in doubt, and committing with a
//! sequence record. Records outlive their channel's definition, so redefining one loses nothing.

use std::collections::VecDeque;
use std::{io, mem};

use weir_objects::{Attr, Class, Key, Kind, Object, Value};
use weir_types::sequence::{Progress, SenderKey, SenderState};
use weir_types::{MqResult, Name, Reason};

use crate::entry::Held;
use crate::recovery::orphan;
use crate::syncpoint::Unit;
use crate::{
    ChannelIntent, ConnectionId, Engine, Fetch, ReceiverRecord, Record, SenderRecord, Ticket, Write,
};

#[derive(Default)]
pub(crate) struct Sender {
    state: SenderState,
    /// In the order they were sent. A non-persistent message leaves a gap after a restart.
    in_doubt: VecDeque<Option<Held>>,
    batch_ends: VecDeque<u64>,
    /// The record is written once for each batch of writes, however often it changed.
    changed: bool,
}

impl Engine {
    pub fn sender_state(&self, channel: Name) -> SenderState {
        self.senders.get(&channel).map(|sender| sender.state.clone()).unwrap_or_default()
    }

    pub fn in_doubt_count(&self, channel: Name) -> u64 {
        self.senders.get(&channel).map_or(0, |sender| sender.in_doubt.len() as u64)
    }

    /// A channel that has messages of this queue in doubt, which later ones must not overtake.
    pub fn doubter_of(&self, queue: Name, other_than: Name) -> Option<Name> {
        let (id, _) = self.queue_named(queue)?;
        let has_some =
            |sender: &Sender| sender.in_doubt.iter().flatten().next().is_some_and(|held| held.queue == id);
        self.senders
            .iter()
            .find(|&(&name, sender)| name != other_than && has_some(sender))
            .map(|(&name, _)| name)
    }

    /// What a receiver has committed from each of its partners.
    pub fn received(&self, channel: Name) -> impl Iterator<Item = (Name, Progress)> {
        self.receivers
            .iter()
            .filter(move |(key, _)| key.channel == channel)
            .map(|(key, record)| (key.qmgr, record.progress))
    }

    pub fn in_doubt_messages(&self, channel: Name) -> impl Iterator<Item = Fetch> {
        let in_doubt = self.senders.get(&channel).into_iter().flat_map(|sender| &sender.in_doubt);
        in_doubt.flatten().map(|held| self.peek(held))
    }

    /// The sequence numbers of each batch in doubt, as `first-last`.
    pub fn batches_in_doubt(&self, channel: Name, wrap: u32) -> Value {
        let Some(Sender { state, batch_ends, .. }) = self.senders.get(&channel) else {
            return Value::Texts(Default::default());
        };
        let number = |count| Progress { count, ..state.confirmed }.sequence_number(wrap);
        let starts = [&state.confirmed.count].into_iter().chain(batch_ends);
        let range = |(start, &end): (&u64, &u64)| format!("{}-{}", number(start + 1), number(end));
        Value::Texts(starts.zip(batch_ends).map(range).collect())
    }

    /// Puts the connection's gets in doubt as batches of these lengths, apart from those at the `committed`
    /// indexes, which commit now with the rest of its unit. None may be sent before `latest_ticket` is synced.
    pub fn prepare(&mut self, id: ConnectionId, channel: Name, committed: &[usize], batches: &[u32]) {
        let mut unit = mem::take(&mut self.connection_mut(id).unit);
        if !batches.is_empty() {
            let sender = self.change_sender(channel);
            let mut end = sender.state.confirmed.count + sender.in_doubt.len() as u64;
            for &length in batches {
                end += u64::from(length);
                sender.batch_ends.push_back(end);
            }
            for (index, held) in mem::take(&mut unit.gets).into_iter().enumerate() {
                if committed.binary_search(&index).is_ok() {
                    unit.gets.push(held);
                } else {
                    sender.in_doubt.push_back(Some(held));
                }
            }
        }
        self.commit_unit(unit, Ticket::default());
        self.serve_waiters();
    }

    /// The receiver has the first `count` of the messages in doubt.
    pub fn confirm(&mut self, channel: Name, count: u64) {
        let sender = self.change_sender(channel);
        sender.state.confirmed.count += count;
        sender.batch_ends.retain(|&end| end > sender.state.confirmed.count);
        let gets = sender.in_doubt.drain(..count as usize).flatten().collect();
        self.commit_unit(Unit { gets, ..Unit::default() }, Ticket::default());
    }

    /// Ends all doubt: the first `delivered` messages are removed, and the rest return to their queue.
    pub fn settle(&mut self, channel: Name, delivered: u64, next: Option<SenderState>) {
        self.confirm(channel, delivered);
        let sender = self.change_sender(channel);
        let gets = sender.in_doubt.drain(..).flatten().collect();
        sender.batch_ends.clear();
        if let Some(next) = next {
            sender.state = next;
        }
        self.backout_unit(Unit { gets, ..Unit::default() }, false);
        self.serve_waiters();
    }

    pub fn reset_sender(&mut self, channel: Name, sequence_number: u32) {
        self.change_sender(channel).state.reset_to = Some(sequence_number);
    }

    pub fn set_retries_used(&mut self, channel: Name, used: u32) {
        if self.sender_state(channel).retries_used != used {
            self.change_sender(channel).state.retries_used = used;
        }
    }

    fn change_sender(&mut self, channel: Name) -> &mut Sender {
        let sender = self.senders.entry(channel).or_default();
        if !mem::replace(&mut sender.changed, true) {
            self.changed_senders.push(channel);
        }
        sender
    }

    pub(crate) fn write_changed_senders(&mut self) {
        for channel in self.changed_senders.drain(..) {
            let sender = self.senders.get_mut(&channel).expect("senders are never removed");
            sender.changed = false;
            let place = |held: &Option<Held>| {
                held.as_ref().filter(|held| held.entry.is_stored).map(|held| (held.queue, held.position))
            };
            let record = SenderRecord {
                state: sender.state.clone(),
                in_doubt: sender.in_doubt.iter().map(place).collect(),
                batch_ends: sender.batch_ends.clone(),
            };
            self.journal.push(Write::Put(Record::Sender(channel, record)));
        }
    }

    pub(crate) fn restore_sender(&mut self, channel: Name, record: SenderRecord) -> io::Result<()> {
        let mut hold =
            |(queue, position)| self.take(queue, position).ok_or_else(|| orphan("a message in doubt", queue));
        let in_doubt = record
            .in_doubt
            .into_iter()
            .map(|place| place.map(&mut hold).transpose())
            .collect::<io::Result<_>>()?;
        let SenderRecord { state, batch_ends, .. } = record;
        self.senders.insert(channel, Sender { state, in_doubt, batch_ends, changed: false });
        Ok(())
    }

    /// Starts a session, from which point no older one can commit.
    pub fn begin_epoch(&mut self, key: SenderKey) -> ReceiverRecord {
        let mut record = self.receivers.get(&key).copied().unwrap_or_default();
        record.epoch += 1;
        self.save_receiver(key, record);
        record
    }

    /// Commits the connection's unit and the channel's progress together.
    pub fn commit_received(&mut self, id: ConnectionId, key: SenderKey, progress: Progress) -> MqResult<()> {
        if self.receivers.get(&key).is_none_or(|record| record.epoch != progress.epoch) {
            self.backout(id);
            return Err(Reason::BACKED_OUT.because("the sender has started a newer session"));
        }
        self.save_receiver(key, ReceiverRecord { epoch: progress.epoch, progress });
        let unit = mem::take(&mut self.connection_mut(id).unit);
        self.commit_unit(unit, self.journal.open_ticket());
        Ok(())
    }

    /// DISPLAY CHSTATUS SAVED: what is remembered of each channel that is defined and has run.
    pub fn saved_channel_statuses(&self) -> Vec<Object> {
        let senders = self
            .senders
            .iter()
            .filter(|(_, sender)| sender.state.partner.is_some() || sender.state.reset_to.is_some())
            .map(|(&name, sender)| (name, Name::BLANK, sender.state.confirmed, sender.in_doubt.len()));
        let receivers =
            self.receivers.iter().map(|(key, record)| (key.channel, key.qmgr, record.progress, 0));
        let describe = |(name, partner, progress, in_doubt): (Name, Name, Progress, usize)| {
            let channel = self
                .object(&Key::new(Class::Channel, name.as_str()))
                .filter(|channel| channel.get(Attr::SEQWRAP).is_some())?;
            let wrap = channel.number(Attr::SEQWRAP) as u32;
            let mut status = channel
                .as_status(Kind::ChStatus)
                .with_word(Attr::CURRENT, "SAVED")
                .with(Attr::RQMNAME, partner)
                .with(Attr::INDOUBT, in_doubt > 0)
                .with(Attr::CURMSGS, in_doubt)
                .with(Attr::LSTSEQNO, progress.sequence_number(wrap))
                .with(Attr::CURSEQNO, progress.after(in_doubt as u64).sequence_number(wrap));
            if in_doubt > 0 {
                status.set(Attr::DOUBTSEQ, self.batches_in_doubt(name, wrap));
            }
            Some(status)
        };
        senders.chain(receivers).filter_map(describe).collect()
    }

    fn save_receiver(&mut self, key: SenderKey, record: ReceiverRecord) {
        self.receivers.insert(key, record);
        self.journal.push(Write::Put(Record::Receiver(key, record)));
    }

    pub fn channel_intent(&self, channel: Name) -> ChannelIntent {
        self.intents.get(&channel).copied().unwrap_or_default()
    }

    pub fn set_channel_intent(&mut self, channel: Name, intent: ChannelIntent) {
        if self.channel_intent(channel) != intent {
            self.intents.insert(channel, intent);
            self.journal.push(Write::Put(Record::Intent(channel, intent)));
        }
    }
}
