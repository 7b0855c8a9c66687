//! The sending end of one session: settle doubt, then keep a window of batches in flight.

use std::collections::VecDeque;
use std::time::Duration;

use futures_util::SinkExt;
use jiff::Timestamp;
use tokio::time::{Instant, sleep_until};
use tokio_util::sync::CancellationToken;
use weir_objects::{Attr, Object};
use weir_types::headers::Addressed;
use weir_types::sequence::{Progress, StoreId};
use weir_types::{
    GetOptions, GetRequest, Handle, Message, Name, OpenOptions, Reader, Reason, Target, feedback,
};
use weir_wire::{Codec, Greeting};

use crate::frame::{Frame, Hello, VERSION};
use crate::link::{self, Inbox, Outbox, Transport, Writer, deadline};
use crate::resync::{self, Unsettled};
use crate::terms::Terms;
use crate::{ChannelError, ChannelSession, State, StatusCell};

/// What may be in doubt at once, unless a single batch is larger.
const WINDOW_MESSAGES: usize = 2000;
const WINDOW_BYTES: usize = 16 << 20;
/// Several batches share one prepare, and so one sync, up to this many messages.
const PREPARE_MESSAGES: usize = 250;
/// How long a stopping sender waits for its batches to be confirmed before it leaves them in doubt.
const DRAIN_TIME_MAX: Duration = Duration::from_secs(5);
const NAMED_MESSAGES_MAX: usize = 10;

pub struct Sender<'a, S> {
    session: &'a mut S,
    definition: &'a Object,
    status: &'a StatusCell,
    channel: Name,
    xmitq: Handle,
    terms: Terms,
    confirmed: Progress,
    /// The length of each message in doubt, and when it was sent.
    in_doubt: VecDeque<(usize, Instant)>,
    in_doubt_bytes: usize,
    /// Got, and not yet prepared. `None` stands for a message that was set aside.
    gathered: Vec<Option<Addressed>>,
    gathered_bytes: usize,
    batch_due: Instant,
}

struct Welcome {
    qmgr: Name,
    store: StoreId,
    terms: Terms,
    committed: Progress,
    epoch: u64,
}

/// Checks that the partner would accept the channel, and touches no queue.
pub async fn ping(
    session: &impl ChannelSession,
    definition: &Object,
    transport: impl Transport,
) -> Result<(), ChannelError> {
    let (mut inbox, mut writer) = link::split(transport, Codec::default());
    greet(session, definition, (&mut inbox, &mut writer), true).await.map(drop)
}

async fn greet<T: Transport>(
    session: &impl ChannelSession,
    definition: &Object,
    (inbox, writer): (&mut Inbox<T>, &mut Writer<T>),
    is_ping: bool,
) -> Result<Welcome, ChannelError> {
    let terms = Terms::of(definition, &session.qmgr());
    let hello = Hello {
        channel: definition.object_name(),
        qmgr: session.qmgr().object_name(),
        store: session.store_id(),
        terms,
        is_ping,
    };
    writer.send(&Greeting::new(VERSION, &hello)).await?;
    match inbox.next(&StatusCell::default()).await? {
        Frame::Welcome { qmgr, store, terms: theirs, committed, epoch } => {
            Ok(Welcome { qmgr, store, terms: terms.agree(theirs)?, committed, epoch })
        }
        _ => Err(ChannelError::Protocol("it did not answer the greeting")),
    }
}

impl<'a, S: ChannelSession> Sender<'a, S> {
    /// Opens the transmission queue, which no one else may then read.
    pub async fn new(
        session: &'a mut S,
        definition: &'a Object,
        status: &'a StatusCell,
    ) -> Result<Self, ChannelError> {
        let target = Target::queue(definition.named(Attr::XMITQ));
        let xmitq = session.open(target, OpenOptions::INPUT_EXCLUSIVE | OpenOptions::BROWSE).await?.handle;
        Ok(Self {
            session,
            definition,
            status,
            channel: definition.object_name(),
            xmitq,
            terms: Terms::default(),
            confirmed: Progress::default(),
            in_doubt: VecDeque::new(),
            in_doubt_bytes: 0,
            gathered: Vec::new(),
            gathered_bytes: 0,
            batch_due: Instant::now(),
        })
    }

    /// Returns `Ok` when stopped, or after DISCINT with nothing to send.
    pub async fn run(
        mut self,
        transport: impl Transport,
        stop: &CancellationToken,
    ) -> Result<(), ChannelError> {
        let (mut inbox, mut writer) = link::split(transport, Codec::default());
        let greeting = greet(self.session, self.definition, (&mut inbox, &mut writer), false);
        let Some(welcome) = stop.run_until_cancelled(greeting).await.transpose()? else { return Ok(()) };
        self.terms = welcome.terms;
        self.session.set_partner(welcome.qmgr);
        self.status.lock().partner = welcome.qmgr;
        inbox.apply(&self.terms);
        link::converse(writer, self.terms, self.status, |outbox| async move {
            self.settle(&welcome).await?;
            outbox.send_after(None, vec![Frame::Begin(self.confirmed)]);
            self.transfer(&mut inbox, &outbox, stop).await
        })
        .await
    }

    async fn settle(&mut self, welcome: &Welcome) -> Result<(), ChannelError> {
        let (state, in_doubt) = self.session.sender_state(self.channel);
        let delivered = match resync::delivered(&state, in_doubt, welcome.store, welcome.committed) {
            Ok(delivered) => delivered,
            Err(unsettled) => {
                return Err(self.explain(unsettled, in_doubt, state.confirmed, welcome.committed).await);
            }
        };
        let next = resync::next_state(&state, welcome.store, welcome.committed, welcome.epoch);
        self.confirmed = next.confirmed;
        self.session.settle(self.channel, delivered, next);
        let mut status = self.status.lock();
        (status.state, status.terms, status.committed, status.in_flight) =
            (State::Running, Some(self.terms), self.confirmed, 0);
        Ok(())
    }

    async fn explain(
        &mut self,
        unsettled: Unsettled,
        in_doubt: u64,
        ours: Progress,
        theirs: Progress,
    ) -> ChannelError {
        let number = |count| Progress { count, ..ours }.sequence_number(self.terms.sequence_wrap);
        let mut text = match unsettled {
            Unsettled::PartnerChanged => {
                "the partner is not the queue manager that the messages in doubt were sent to.".into()
            }
            Unsettled::ReceiverWentBack(count) => format!(
                "the partner has gone back in time, as after a restore. It lacks {count} messages that it had \
                 confirmed, with sequence numbers {} to {}.",
                number(theirs.count + 1),
                number(ours.count)
            ),
            Unsettled::SenderWentBack => format!(
                "this queue manager has gone back in time, as after a restore. The partner already has sequence \
                 numbers {} to {}, which may be on the transmission queue again.",
                number(ours.count + 1),
                number(theirs.count)
            ),
        };
        if in_doubt > 0 {
            let ids = self.session.ids_in_doubt(self.channel, NAMED_MESSAGES_MAX).await;
            text += &format!(
                " {in_doubt} messages are in doubt, starting with MsgIds {ids:?}: settle them with RESOLVE CHANNEL."
            );
        }
        ChannelError::NeedsOperator(text + " RESET CHANNEL and START CHANNEL then carry on.")
    }

    async fn transfer(
        &mut self,
        inbox: &mut Inbox<impl Transport>,
        outbox: &Outbox,
        stop: &CancellationToken,
    ) -> Result<(), ChannelError> {
        let idle_max = match self.definition.number(Attr::DISCINT) {
            0 => Duration::MAX,
            seconds => Duration::from_secs(seconds as u64),
        };
        let mut idle_due = deadline(idle_max);
        let mut may_have_more = true;
        loop {
            let room = self.room();
            tokio::select! {
                biased;
                () = stop.cancelled() => return self.drain(inbox).await,
                frame = inbox.next(self.status) => self.take_confirmation(frame?)?,
                () = std::future::ready(()), if may_have_more && room > 0 => may_have_more = self.gather(room).await?,
                () = self.session.arrival(self.xmitq), if !may_have_more && room > 0 => may_have_more = true,
                () = sleep_until(self.batch_due), if !self.gathered.is_empty() => {}
                () = sleep_until(idle_due), if self.gathered.is_empty() && self.in_doubt.is_empty() => return Ok(()),
            }
            if !self.gathered.is_empty() {
                idle_due = deadline(idle_max);
                if self.is_batch_full()
                    || !may_have_more && Instant::now() >= self.batch_due
                    || self.room() == 0
                {
                    self.send_gathered(outbox);
                }
            }
        }
    }

    /// How many messages may be got now. Whole batches are preferred to a full window.
    fn room(&self) -> usize {
        let batch_size = self.terms.batch_size as usize;
        let free = WINDOW_MESSAGES.max(2 * batch_size).saturating_sub(self.in_doubt.len());
        let batches = free.min(PREPARE_MESSAGES.max(batch_size)) / batch_size;
        if self.in_doubt_bytes >= WINDOW_BYTES {
            0
        } else {
            (batches * batch_size).saturating_sub(self.gathered.len())
        }
    }

    fn batch_bytes_max(&self) -> usize {
        match self.definition.number(Attr::BATCHLIM) {
            0 => usize::MAX,
            kilobytes => kilobytes as usize * 1024,
        }
    }

    fn is_batch_full(&self) -> bool {
        self.gathered.len() >= self.terms.batch_size as usize
            || self.gathered_bytes >= self.batch_bytes_max().min(WINDOW_BYTES)
    }

    /// Returns whether the queue had anything.
    async fn gather(&mut self, room: usize) -> Result<bool, ChannelError> {
        let mut request = GetRequest {
            count_max: room as u32,
            reader: Reader::Forwarder,
            ..GetRequest::new(GetOptions::SYNCPOINT)
        };
        request.options.set(GetOptions::NO_PROPERTIES, self.definition.is(Attr::PROPCTL, "NONE"));
        let got = match self.session.get_many(self.xmitq, request).await {
            Err(error) if error.reason == Reason::NO_MSG_AVAILABLE => return Ok(false),
            got => got?,
        };
        if self.gathered.is_empty() {
            self.batch_due =
                Instant::now() + Duration::from_millis(self.definition.number(Attr::BATCHINT) as u64);
        }
        for got in got {
            self.gathered_bytes += got.message.body.len();
            let sendable = self.sendable(got.message)?;
            self.gathered.push(sendable);
        }
        Ok(true)
    }

    /// Sets aside, at this end, a message that cannot cross.
    fn sendable(&mut self, outer: Message) -> Result<Option<Addressed>, ChannelError> {
        let (addressed, why) = match Addressed::from_transmission(&outer) {
            Some(addressed) if outer.body.len() <= self.terms.message_bytes_max as usize => {
                return Ok(Some(addressed));
            }
            Some(addressed) => {
                (addressed, Reason::MSG_TOO_BIG_FOR_CHANNEL.because("it is over the channel's MAXMSGL"))
            }
            None => {
                let (queue, qmgr) = (self.definition.named(Attr::XMITQ), self.session.qmgr().object_name());
                (
                    Addressed { queue, qmgr, message: outer },
                    Reason(feedback::XMIT_Q_MSG_ERROR).because("it has no valid MQXQH"),
                )
            }
        };
        crate::session::set_aside(self.session, self.definition, &self.terms, &addressed, &why)?;
        Ok(None)
    }

    fn send_gathered(&mut self, outbox: &Outbox) {
        let gathered = std::mem::take(&mut self.gathered);
        self.gathered_bytes = 0;
        let set_aside: Vec<usize> = (0..gathered.len()).filter(|&index| gathered[index].is_none()).collect();
        let now = Instant::now();
        let synced = self.session.prepare(self.channel, &set_aside);
        let (total, bytes_max) = (gathered.len() - set_aside.len(), self.batch_bytes_max());
        let (mut frames, mut batches, mut batch_length, mut batch_bytes) =
            (Vec::with_capacity(total), 0, 0, 0);
        for addressed in gathered.into_iter().flatten() {
            let bytes = addressed.message.body.len();
            self.in_doubt.push_back((bytes, now));
            self.in_doubt_bytes += bytes;
            (batch_length, batch_bytes) = (batch_length + 1, batch_bytes + bytes);
            let ends_batch = batch_length == self.terms.batch_size
                || batch_bytes >= bytes_max
                || frames.len() + 1 == total;
            if ends_batch {
                self.status.lock().batch_size.add(batch_length.into());
                self.session.count_batch(
                    batch_length.into(),
                    batch_bytes as u64,
                    batch_length == self.terms.batch_size,
                );
                (batches, batch_length, batch_bytes) = (batches + 1, 0, 0);
            }
            frames.push(Frame::Message { addressed, ends_batch });
        }
        outbox.send_after(Some(synced), frames);
        let mut status = self.status.lock();
        status.batches += batches;
        (status.in_flight, status.last_message) = (self.in_doubt.len() as u64, Some(Timestamp::now()));
    }

    fn take_confirmation(&mut self, frame: Frame) -> Result<(), ChannelError> {
        let count = match frame {
            Frame::Committed(total) => {
                total.checked_sub(self.confirmed.count).filter(|&count| count <= self.in_doubt.len() as u64)
            }
            Frame::Close(_) => return Err(ChannelError::Refused("it is stopping".into())),
            _ => None,
        };
        let count = count.ok_or(ChannelError::Protocol("it confirmed messages that were not sent"))?;
        self.session.confirm(self.channel, count);
        let sent = self.in_doubt.front().map(|&(_, sent)| sent);
        self.in_doubt_bytes -= self.in_doubt.drain(..count as usize).map(|(bytes, _)| bytes).sum::<usize>();
        self.confirmed = self.confirmed.after(count);
        let mut status = self.status.lock();
        sent.into_iter().for_each(|sent| status.network_time.add(sent.elapsed().as_micros() as i64));
        status.messages += count;
        (status.committed, status.in_flight) = (self.confirmed, self.in_doubt.len() as u64);
        Ok(())
    }

    async fn drain(&mut self, inbox: &mut Inbox<impl Transport>) -> Result<(), ChannelError> {
        let due = deadline(DRAIN_TIME_MAX);
        while !self.in_doubt.is_empty()
            && let Ok(frame) = tokio::time::timeout_at(due, inbox.next(self.status)).await
        {
            self.take_confirmation(frame?)?;
        }
        Ok(())
    }
}
