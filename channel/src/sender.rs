//! The sending end of one session: settle doubt, then keep a window of batches in flight.

use std::time::Duration;

use jiff::Timestamp;
use tokio::time::{Instant, sleep_until, timeout};
use tokio_util::sync::CancellationToken;
use weir_objects::{Attr, Object};
use weir_types::convert::Form;
use weir_types::sequence::Progress;
use weir_types::{GetOptions, GetRequest, Handle, Name, OpenOptions, Reader, Reason, Target};

use crate::frame::{Frame, Hello, Welcome, Wish};
use crate::link::{self, Inbox, Outbox, Transport, deadline, quoted};
use crate::parcel::{Packer, Parcel, Refused, aside};
use crate::terms::millis;
use crate::window::{Batch, WINDOW_BYTES, Window};
use crate::{Agreed, Caller, ChannelError, ChannelSession, State, StatusCell, Synced, resync};

/// How long a stopping sender waits for its next confirmation before it leaves the rest in doubt.
const DRAIN_TIME_MAX: Duration = Duration::from_secs(5);
const NAMED_MESSAGES_MAX: usize = 10;

pub struct Sender<'a, S> {
    session: &'a mut S,
    definition: &'a Object,
    status: &'a StatusCell,
    channel: Name,
    xmitq: Handle,
    packer: Packer,
    confirmed: Progress,
    window: Window,
    /// Got, and not yet prepared. `None` stands for a message that was set aside.
    gathered: Vec<Option<Parcel>>,
    gathered_bytes: usize,
    gathered_since: Instant,
}

impl<'a, S: ChannelSession> Sender<'a, S> {
    /// Opens the transmission queue, which no one else may then read.
    pub async fn new(
        session: &'a mut S,
        definition: &'a Object,
        status: &'a StatusCell,
    ) -> Result<Self, ChannelError> {
        let source = (definition.named(Attr::XMITQ), session.qmgr().object_name());
        let options = OpenOptions::INPUT_EXCLUSIVE | OpenOptions::BROWSE;
        let xmitq = session.open(Target::queue(source.0), options).await?.handle;
        Ok(Self {
            session,
            definition,
            status,
            channel: definition.object_name(),
            xmitq,
            packer: Packer { source, ..Packer::default() },
            confirmed: Progress::default(),
            window: Window::default(),
            gathered: Vec::new(),
            gathered_bytes: 0,
            gathered_since: Instant::now(),
        })
    }

    /// Greets the receiver at the other end of a connection that this end made.
    pub async fn call<T: Transport>(&self, transport: T) -> Result<Agreed<T>, ChannelError> {
        Hello::new(self.session, self.definition, Wish::Send).call(transport).await
    }

    /// Answers a requester that has been admitted under the name that it gave.
    pub async fn answer<T: Transport>(&self, requester: Caller<T>) -> Result<Agreed<T>, ChannelError> {
        requester.offer(Hello::new(self.session, self.definition, Wish::Send)).await
    }

    /// Returns `Ok` when stopped, or after DISCINT with nothing to send.
    pub async fn run(
        mut self,
        Agreed { welcome, mut inbox, writer }: Agreed<impl Transport>,
        stop: &CancellationToken,
    ) -> Result<(), ChannelError> {
        self.packer.terms = welcome.terms;
        self.packer.form =
            self.definition.is(Attr::CONVERT, "YES").then(|| Form::NATIVE.with_ccsid(welcome.ccsid));
        self.session.set_partner(welcome.qmgr);
        self.status.lock().partner = welcome.qmgr;
        inbox.apply(&welcome.terms);
        link::converse(writer, welcome.terms, self.status, |outbox| async move {
            // The receiver may store the new epoch at once. If a crash then undid the settling, this end
            // would seem to have gone back in time.
            let settled = self.settle(&welcome).await?;
            outbox.send_after(Some(settled), vec![Frame::Begin(self.confirmed)]);
            self.transfer(&mut inbox, &outbox, stop).await
        })
        .await
    }

    async fn settle(&mut self, welcome: &Welcome) -> Result<Synced, ChannelError> {
        let (state, in_doubt) = self.session.sender_state(self.channel);
        let delivered = match resync::delivered(&state, in_doubt, welcome.store, welcome.committed) {
            Ok(delivered) => delivered,
            Err(unsettled) => {
                let ids = self.session.ids_in_doubt(self.channel, NAMED_MESSAGES_MAX).await;
                let text = unsettled.explain(state.confirmed, welcome, (in_doubt, &ids));
                return Err(ChannelError::NeedsOperator(text));
            }
        };
        let next = resync::next_state(&state, welcome.store, welcome.committed, welcome.epoch);
        self.confirmed = next.confirmed;
        let settled = self.session.settle(self.channel, delivered, next);
        let mut status = self.status.lock();
        (status.state, status.terms, status.partner_pause) = (State::Running, Some(welcome.terms), None);
        Ok(settled)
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
        let (mut idle_due, mut may_have_more) = (deadline(idle_max), true);
        loop {
            let (room, is_idle) = (self.room(), self.gathered.is_empty() && self.window.is_empty());
            tokio::select! {
                biased;
                () = stop.cancelled() => return self.drain(inbox, outbox).await,
                frame = inbox.next(self.status) => self.hear(frame?)?,
                () = std::future::ready(()), if may_have_more && room > 0 => may_have_more = self.gather(room).await?,
                () = self.session.arrival(self.xmitq), if !may_have_more && room > 0 => may_have_more = true,
                () = sleep_until(self.gathered_since + millis(self.definition, Attr::BATCHINT)), if !self.gathered.is_empty() => {}
                () = sleep_until(idle_due), if is_idle => {
                    outbox.send(Frame::Idle);
                    return Ok(());
                }
            }
            if !is_idle {
                idle_due = deadline(idle_max);
            }
            if self.is_batch_due(may_have_more) {
                let Some(checked) = stop.run_until_cancelled(self.check_partner(inbox, outbox)).await else {
                    return Ok(());
                };
                checked.map(|()| self.send_gathered(outbox))?;
            }
        }
    }

    fn room(&self) -> usize {
        self.window.room(self.packer.terms.batch_size as usize).saturating_sub(self.gathered.len())
    }

    fn batch_bytes_max(&self) -> usize {
        match self.definition.number(Attr::BATCHLIM) {
            0 => usize::MAX,
            kilobytes => kilobytes as usize * 1024,
        }
    }

    /// A fast message does not wait for BATCHINT.
    fn is_batch_due(&self, may_have_more: bool) -> bool {
        let has_waited = || {
            self.gathered_since.elapsed() >= millis(self.definition, Attr::BATCHINT)
                || self.gathered.iter().flatten().any(|parcel| parcel.is_fast)
        };
        !self.gathered.is_empty()
            && (self.gathered.len() >= self.packer.terms.batch_size as usize
                || self.gathered_bytes >= self.batch_bytes_max().min(WINDOW_BYTES)
                || self.room() == 0
                || !may_have_more && has_waited())
    }

    /// Returns whether the queue had anything.
    async fn gather(&mut self, room: usize) -> Result<bool, ChannelError> {
        let mut request = GetRequest {
            count_max: room as u32,
            reader: Reader::Forwarder,
            ..GetRequest::new(GetOptions::SYNCPOINT)
        };
        request.options.set(GetOptions::NO_PROPERTIES, self.definition.is(Attr::PROPCTL, "NONE"));
        let (messages, origins) = match self.session.take(self.xmitq, request).await {
            Err(error) if error.reason == Reason::NO_MSG_AVAILABLE => return Ok(false),
            taken => taken?,
        };
        let (packer, start) = (self.packer, Instant::now());
        if self.gathered.is_empty() {
            self.gathered_since = start;
        }
        let pack_all = move || messages.into_iter().map(|message| packer.pack(message)).collect::<Vec<_>>();
        let packed = aside(packer.is_quick(), pack_all).await?;
        self.status.lock().note_compression(packed.iter().flatten(), start.elapsed());
        for (packed, origin) in packed.into_iter().zip(origins) {
            let parcel = match packed {
                Ok(mut parcel) => {
                    parcel.passage.is_relayed = S::is_a_partners(&origin);
                    Some(parcel)
                }
                Err(refused) => self.set_aside(&refused, origin).map(|()| None)?,
            };
            self.gathered_bytes += parcel.as_ref().map_or(0, Parcel::length);
            self.gathered.push(parcel);
        }
        Ok(true)
    }

    fn set_aside(&mut self, refused: &Refused, origin: S::Origin) -> Result<(), ChannelError> {
        let Refused { addressed, why, failed_conversion } = refused;
        if *failed_conversion {
            self.session.tell_unconverted(self.channel, addressed.message.descriptor.format, why.reason);
        }
        self.status.lock().last_error = why.to_string();
        Ok(crate::session::set_aside(
            self.session,
            self.definition,
            &self.packer.terms,
            (addressed, origin),
            why,
        )?)
    }

    /// BATCHHB: a partner that has been quiet that long must answer before more goes in doubt.
    async fn check_partner(
        &mut self,
        inbox: &mut Inbox<impl Transport>,
        outbox: &Outbox,
    ) -> Result<(), ChannelError> {
        let limit = millis(self.definition, Attr::BATCHHB);
        if limit.is_zero() || inbox.quiet_for() < limit {
            return Ok(());
        }
        outbox.send(Frame::Echo(Default::default()));
        loop {
            // The question travels behind the batches in flight, which may rightly take long.
            let patience = if self.window.is_empty() { limit } else { Duration::MAX };
            let frame = timeout(patience, inbox.next(self.status)).await;
            match frame.map_err(|_| ChannelError::Unanswered(limit.as_millis()))?? {
                Frame::Echo(_) => return Ok(()),
                frame => self.hear(frame)?,
            }
        }
    }

    fn send_gathered(&mut self, outbox: &Outbox) {
        let gathered = std::mem::take(&mut self.gathered);
        self.gathered_bytes = 0;
        let commits_now = |&index: &usize| gathered[index].as_ref().is_none_or(|parcel| parcel.is_fast);
        let committed: Vec<usize> = (0..gathered.len()).filter(commits_now).collect();
        let (total, bytes_max) = (gathered.iter().flatten().count(), self.batch_bytes_max());
        let empty =
            Batch { messages: 0, in_doubt: 0, bytes: 0, begun: self.gathered_since, sent: Instant::now() };
        let (mut frames, mut lengths_in_doubt, mut batch) = (Vec::with_capacity(total), Vec::new(), empty);
        for parcel in gathered.into_iter().flatten() {
            batch.messages += 1;
            batch.in_doubt += u32::from(!parcel.is_fast);
            batch.bytes += parcel.length();
            let ends_batch = batch.messages == self.packer.terms.batch_size
                || batch.bytes >= bytes_max
                || frames.len() + 1 == total;
            if ends_batch {
                lengths_in_doubt.extend((batch.in_doubt > 0).then_some(batch.in_doubt));
                self.window.push(std::mem::replace(&mut batch, empty));
            }
            frames.push(Frame::Message { parcel, ends_batch });
        }
        let synced = self.session.prepare(self.channel, &committed, &lengths_in_doubt);
        outbox.send_after(synced, frames);
        self.status.lock().last_message = Some(Timestamp::now());
    }

    fn hear(&mut self, frame: Frame) -> Result<(), ChannelError> {
        match frame {
            Frame::Committed { count, fast } => self.confirm(count, fast),
            Frame::Paused(cause) => {
                self.status.lock().partner_pause = Some(quoted(&cause));
                Ok(())
            }
            Frame::Close(_) => Err(ChannelError::PartnerStopped),
            _ => Err(ChannelError::Protocol("it sent something other than a confirmation")),
        }
    }

    fn confirm(&mut self, total: u64, fast: u32) -> Result<(), ChannelError> {
        let unsent = || ChannelError::Protocol("it confirmed messages that were not sent");
        let count = total.checked_sub(self.confirmed.count).ok_or_else(unsent)?;
        let batches = self.window.confirm(count as usize, fast as usize).ok_or_else(unsent)?;
        if count > 0 {
            self.session.confirm(self.channel, count);
            self.confirmed = self.confirmed.after(count);
        }
        for Batch { messages, bytes, .. } in &batches {
            self.session.count_batch(
                (*messages).into(),
                *bytes as u64,
                *messages == self.packer.terms.batch_size,
            );
        }
        let mut status = self.status.lock();
        for batch in batches {
            status.network_time.add(batch.sent.elapsed().as_micros() as i64);
            status.note_batch(batch.messages, batch.begun);
        }
        status.messages += count + u64::from(fast);
        status.partner_pause = None;
        Ok(())
    }

    /// Finishes the batches that have been begun.
    async fn drain(
        &mut self,
        inbox: &mut Inbox<impl Transport>,
        outbox: &Outbox,
    ) -> Result<(), ChannelError> {
        if !self.gathered.is_empty() {
            self.send_gathered(outbox);
        }
        // A paused receiver goes on saying so, and that must not keep this end waiting.
        let mut due = deadline(DRAIN_TIME_MAX);
        while !self.window.is_empty()
            && let Ok(frame) = tokio::time::timeout_at(due, inbox.next(self.status)).await
        {
            self.hear(frame?)?;
            if self.status.lock().partner_pause.is_none() {
                due = deadline(DRAIN_TIME_MAX);
            }
        }
        Ok(())
    }
}
