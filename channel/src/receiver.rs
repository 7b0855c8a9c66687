//! The receiving end of one session: put each message, and commit a batch with its count.

use std::collections::VecDeque;
use std::time::Duration;

use futures_util::SinkExt;
use jiff::Timestamp;
use tokio::time::{Instant, sleep_until};
use tokio_util::sync::CancellationToken;
use weir_objects::{Attr, Object};
use weir_types::headers::Addressed;
use weir_types::sequence::{Progress, SenderKey};
use weir_types::{Call, Name, PutOptions, PutTarget, Reason};
use weir_wire::{Codec, Greeting};

use crate::frame::{Frame, Hello, VERSION};
use crate::link::{self, Inbox, Outbox, Transport, Writer, deadline};
use crate::terms::Terms;
use crate::{ChannelError, ChannelSession, State, StatusCell};

/// Keeps MRTMR(0) from spinning.
const PAUSE_MIN: Duration = Duration::from_millis(1);

/// More than any sender's window, which may end in the longest message.
const READ_AHEAD_BYTES_MAX: usize = 192 << 20;

/// A sender that has greeted us, and waits to hear whether its channel may run.
pub struct Caller<T> {
    hello: Hello,
    inbox: Inbox<T>,
    writer: Writer<T>,
}

impl<T: Transport> Caller<T> {
    pub async fn hear(transport: T) -> Result<Self, ChannelError> {
        let (mut inbox, mut writer) = link::split::<T, Greeting>(transport, Codec::greeting());
        match inbox.next_raw().await?.content(VERSION) {
            Ok(hello) => Ok(Self { hello, inbox: inbox.after_greeting(), writer }),
            Err(error) => {
                let error = error.into();
                link::refuse(&mut writer, &error).await;
                Err(error)
            }
        }
    }

    pub fn channel(&self) -> Name {
        self.hello.channel
    }

    pub fn qmgr(&self) -> Name {
        self.hello.qmgr
    }

    pub fn is_ping(&self) -> bool {
        self.hello.is_ping
    }

    pub async fn refuse(mut self, error: &ChannelError) {
        link::refuse(&mut self.writer, error).await;
    }

    /// For a sender that has been admitted under the name that it gave.
    pub async fn serve(
        self,
        session: &mut impl ChannelSession,
        definition: &Object,
        status: &StatusCell,
        stop: &CancellationToken,
    ) -> Result<(), ChannelError> {
        let terms = match Terms::of(definition, &session.qmgr()).agree(self.hello.terms) {
            Ok(terms) => terms,
            Err(error) => {
                self.refuse(&error).await;
                return Err(error);
            }
        };
        let Self { hello, mut inbox, mut writer } = self;
        let sender = SenderKey { channel: hello.channel, qmgr: hello.qmgr, store: hello.store };
        session.set_partner(hello.qmgr);
        let (epoch, committed) =
            if hello.is_ping { Default::default() } else { session.begin_epoch(sender).await };
        let (qmgr, store) = (session.qmgr().object_name(), session.store_id());
        writer.send(&Frame::Welcome { qmgr, store, terms, committed, epoch }).await?;
        if hello.is_ping {
            return Ok(());
        }
        link::converse(writer, terms, status, |outbox| async move {
            let committed = match stop.run_until_cancelled(inbox.next(status)).await.transpose()? {
                Some(Frame::Begin(begun)) if (begun.count, begun.epoch) == (committed.count, epoch) => begun,
                Some(_) => return Err(ChannelError::Protocol("it did not begin where this end left off")),
                None => return Ok(()),
            };
            inbox.apply(&terms);
            let mut receiver = Receiver {
                session,
                definition,
                status,
                stop,
                outbox,
                sender,
                terms,
                committed,
                uncommitted: 0,
                uncommitted_bytes: 0,
                read_ahead: VecDeque::new(),
                has_ended: false,
            };
            receiver.publish(State::Running);
            receiver.receive(&mut inbox).await
        })
        .await
    }
}

struct Receiver<'a, S> {
    session: &'a mut S,
    definition: &'a Object,
    status: &'a StatusCell,
    stop: &'a CancellationToken,
    outbox: Outbox,
    sender: SenderKey,
    terms: Terms,
    committed: Progress,
    uncommitted: u64,
    uncommitted_bytes: u64,
    /// What came during a pause, and when.
    read_ahead: VecDeque<(Frame, Instant)>,
    has_ended: bool,
}

impl<S: ChannelSession> Receiver<'_, S> {
    async fn receive(&mut self, inbox: &mut Inbox<impl Transport>) -> Result<(), ChannelError> {
        while !self.has_ended && !self.stop.is_cancelled() {
            let (frame, arrived) = match self.read_ahead.pop_front() {
                Some(waiting) => waiting,
                None => tokio::select! {
                    biased;
                    frame = inbox.next(self.status) => (frame?, Instant::now()),
                    () = self.stop.cancelled() => break,
                },
            };
            match frame {
                Frame::Message { addressed, ends_batch } => {
                    self.deliver(addressed, arrived, inbox).await?;
                    if ends_batch || self.uncommitted >= self.terms.batch_size.into() {
                        self.commit()?;
                        // Lets the sync begin, and earlier confirmations leave, while more is waiting.
                        tokio::task::yield_now().await;
                    }
                }
                Frame::Close(_) => return Ok(()),
                _ => return Err(ChannelError::Protocol("it sent something other than a message")),
            }
        }
        self.commit()
    }

    /// Keeps listening, since a session that outlived its sender could commit messages that an
    /// administrator had meanwhile resolved the other way.
    async fn pause(&mut self, inbox: &mut Inbox<impl Transport>) -> Result<(), ChannelError> {
        let due = deadline(Duration::from_millis(self.definition.number(Attr::MRTMR) as u64).max(PAUSE_MIN));
        let length = |frame: &Frame| {
            if let Frame::Message { addressed, .. } = frame { addressed.message.body.len() } else { 0 }
        };
        let mut bytes: usize =
            self.read_ahead.iter().map(|(frame, _)| size_of::<Frame>() + length(frame)).sum();
        while !self.has_ended {
            tokio::select! {
                biased;
                () = self.stop.cancelled() => self.has_ended = true,
                frame = inbox.next(self.status) => match frame? {
                    Frame::Close(_) => self.has_ended = true,
                    _ if bytes > READ_AHEAD_BYTES_MAX => return Err(ChannelError::Protocol("it sent far more than its window")),
                    frame => {
                        bytes += size_of::<Frame>() + length(&frame);
                        self.read_ahead.push_back((frame, Instant::now()));
                    }
                },
                () = sleep_until(due) => break,
            }
        }
        Ok(())
    }

    /// Returns with the message undelivered only if the session has ended.
    async fn deliver(
        &mut self,
        mut addressed: Addressed,
        arrived: Instant,
        inbox: &mut Inbox<impl Transport>,
    ) -> Result<(), ChannelError> {
        let (mut retries, expiry) = (0, addressed.message.descriptor.expiry);
        loop {
            if expiry > 0 {
                let waited = i32::try_from(arrived.elapsed().as_millis() / 100).unwrap_or(i32::MAX);
                addressed.message.descriptor.expiry = expiry.saturating_sub(waited).max(1);
            }
            let alternate_user = self
                .definition
                .is(Attr::PUTAUT, "CTX")
                .then(|| addressed.message.descriptor.user.to_string());
            let target = PutTarget::Queue { name: addressed.queue, qmgr: addressed.qmgr, alternate_user };
            let put = Call::Put(
                target,
                addressed.message.clone(),
                (PutOptions::SYNCPOINT | PutOptions::SET_ALL_CONTEXT).into(),
            );
            let Err(error) = self.session.call(put).await else { break };
            let may_pass =
                matches!(error.reason, Reason::Q_FULL | Reason::PUT_INHIBITED | Reason::STORAGE_MEDIUM_FULL);
            if error.reason == Reason::SYNCPOINT_LIMIT_REACHED && self.uncommitted > 0 {
                self.commit()?;
            } else if may_pass && retries < self.definition.number(Attr::MRRTY) {
                retries += 1;
                self.session.count_put_retry();
                // What this batch has put so far may be the very thing that fills the queue.
                self.commit()?;
                self.status.lock().last_error = error.to_string();
                self.publish(State::Paused);
                self.pause(inbox).await?;
                if self.has_ended {
                    return Ok(());
                }
            } else {
                crate::session::set_aside(self.session, self.definition, &self.terms, &addressed, &error)?;
                self.status.lock().last_error = error.to_string();
                break;
            }
        }
        if retries > 0 {
            self.publish(State::Running);
        }
        self.uncommitted += 1;
        self.uncommitted_bytes += addressed.message.body.len() as u64;
        Ok(())
    }

    fn commit(&mut self) -> Result<(), ChannelError> {
        if self.uncommitted == 0 {
            return Ok(());
        }
        let count = std::mem::take(&mut self.uncommitted);
        self.committed = self.committed.after(count);
        let synced = self.session.commit_received(self.sender, self.committed)?;
        self.session.count_batch(
            count,
            std::mem::take(&mut self.uncommitted_bytes),
            count == u64::from(self.terms.batch_size),
        );
        self.outbox.send_after(Some(synced), vec![Frame::Committed(self.committed.count)]);
        let mut status = self.status.lock();
        status.messages += count;
        status.batches += 1;
        status.batch_size.add(count as i64);
        (status.committed, status.last_message) = (self.committed, Some(Timestamp::now()));
        Ok(())
    }

    fn publish(&self, state: State) {
        let mut status = self.status.lock();
        (status.state, status.terms, status.committed) = (state, Some(self.terms), self.committed);
    }
}
