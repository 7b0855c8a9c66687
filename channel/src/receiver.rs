//! The receiving end of one session: put each message, and commit a batch with its count.

use std::collections::VecDeque;
use std::time::Duration;

use futures_util::SinkExt;
use jiff::Timestamp;
use tokio::time::{Instant, sleep_until};
use tokio_util::sync::CancellationToken;
use weir_objects::{Attr, Object};
use weir_types::sequence::{Progress, SenderKey};
use weir_types::{Call, MqError, PutOptions, PutTarget, Reason};

use crate::compression::Compression;
use crate::frame::{Frame, Welcome, Wish};
use crate::link::{self, Inbox, Outbox, Transport, deadline};
use crate::parcel::Parcel;
use crate::terms::{Terms, millis};
use crate::{Caller, ChannelError, ChannelSession, State, StatusCell};

/// Keeps MRTMR(0) from spinning.
const PAUSE_MIN: Duration = Duration::from_millis(1);

/// More than any sender's window, which may end in the longest message.
const READ_AHEAD_BYTES_MAX: usize = 192 << 20;

/// How a session ended that did not fail.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Parting {
    /// DISCINT passed at the sender, or it only pinged.
    Idle,
    /// One end or the other was told to stop.
    Stopped,
}

impl<T: Transport> Caller<T> {
    /// For a sender that has been admitted under the name that it gave.
    pub async fn serve(
        mut self,
        session: &mut impl ChannelSession,
        definition: &Object,
        status: &StatusCell,
        stop: &CancellationToken,
    ) -> Result<Parting, ChannelError> {
        let qmgr = session.qmgr();
        let terms = Terms {
            compression: Compression::choose(&self.hello.compressions, definition),
            ..self.refuse_on(Terms::of(definition, &qmgr).agree(self.hello.terms)).await?
        };
        let Self { hello, mut inbox, mut writer } = self;
        let sender = SenderKey { channel: hello.channel, qmgr: hello.qmgr, store: hello.store };
        session.set_partner(hello.qmgr);
        let is_ping = hello.wish == Wish::Ping;
        let (epoch, committed) = if is_ping { Default::default() } else { session.begin_epoch(sender).await };
        let (qmgr, store, ccsid) = (qmgr.object_name(), session.store_id(), qmgr.number(Attr::CCSID) as i32);
        writer.send(&Frame::Welcome(Welcome { qmgr, store, terms, ccsid, committed, epoch })).await?;
        link::converse(writer, terms, status, |outbox| async move {
            let committed = match stop.run_until_cancelled(inbox.next(status)).await.transpose()? {
                Some(echo @ Frame::Echo(_)) if is_ping => {
                    outbox.send(echo);
                    return Ok(Parting::Idle);
                }
                Some(Frame::Begin(begun))
                    if !is_ping && (begun.count, begun.epoch) == (committed.count, epoch) =>
                {
                    begun
                }
                Some(_) => return Err(ChannelError::Protocol("it did not begin where this end left off")),
                None => return Ok(Parting::Stopped),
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
                batch: None,
                read_ahead: VecDeque::new(),
                read_ahead_bytes: 0,
                parting: None,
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
    batch: Option<Batch>,
    /// What came during a pause.
    read_ahead: VecDeque<Arrived>,
    read_ahead_bytes: usize,
    parting: Option<Parting>,
}

/// The messages that have been put and not yet confirmed.
struct Batch {
    begun: Instant,
    messages: u32,
    fast: u32,
    bytes: u64,
    /// Fast messages that were delivered leave nothing to commit.
    needs_commit: bool,
}

struct Arrived {
    parcel: Parcel,
    ends_batch: bool,
    at: Instant,
}

impl Arrived {
    fn size(&self) -> usize {
        size_of::<Self>() + self.parcel.addressed.message.size()
    }
}

impl<S: ChannelSession> Receiver<'_, S> {
    async fn receive(&mut self, inbox: &mut Inbox<impl Transport>) -> Result<Parting, ChannelError> {
        while self.parting.is_none() && !self.stop.is_cancelled() {
            let waiting =
                self.read_ahead.pop_front().inspect(|arrived| self.read_ahead_bytes -= arrived.size());
            let arrived = match waiting {
                Some(_) => waiting,
                None => tokio::select! {
                    biased;
                    frame = inbox.next(self.status) => self.hear(frame?)?,
                    () = self.stop.cancelled() => None,
                },
            };
            let Some(Arrived { mut parcel, ends_batch, at }) = arrived else { continue };
            parcel.expand(&self.terms).await?;
            self.deliver(parcel, at, inbox).await?;
            if ends_batch || self.batch.as_ref().is_some_and(|batch| batch.messages >= self.terms.batch_size)
            {
                self.commit()?;
                // Lets the sync begin, and earlier confirmations leave, while more is waiting.
                tokio::task::yield_now().await;
            }
        }
        // The sender has gone, and may have been resolved without what it left of a batch.
        self.parting.map_or_else(|| self.commit().map(|()| Parting::Stopped), Ok)
    }

    /// Gives a message, and deals with anything else.
    fn hear(&mut self, frame: Frame) -> Result<Option<Arrived>, ChannelError> {
        match frame {
            Frame::Message { parcel, ends_batch } => {
                return Ok(Some(Arrived { parcel, ends_batch, at: Instant::now() }));
            }
            Frame::Echo(_) => self.outbox.send(Frame::Echo(Default::default())),
            Frame::Idle => self.parting = Some(Parting::Idle),
            Frame::Close(_) => self.parting = Some(Parting::Stopped),
            _ => return Err(ChannelError::Protocol("it sent something other than a message")),
        }
        Ok(None)
    }

    /// Returns with the message undelivered only if the session has ended.
    async fn deliver(
        &mut self,
        mut parcel: Parcel,
        arrived: Instant,
        inbox: &mut Inbox<impl Transport>,
    ) -> Result<(), ChannelError> {
        let (mut retries, mut retry_due, expiry) = (0, arrived, parcel.addressed.message.descriptor.expiry);
        let is_set_aside = loop {
            if expiry > 0 {
                let waited = i32::try_from(arrived.elapsed().as_millis() / 100).unwrap_or(i32::MAX);
                parcel.addressed.message.descriptor.expiry = expiry.saturating_sub(waited).max(1);
            }
            let Err(error) = self.session.put_arrived(self.put_of(&parcel), parcel.passage).await else {
                break false;
            };
            if error.reason == Reason::SYNCPOINT_LIMIT_REACHED && self.batch.is_some() {
                self.commit()?;
                continue;
            }
            self.status.lock().last_error = error.to_string();
            // A try that was made early, because there seemed to be room, does not count.
            let counts = Instant::now() >= retry_due;
            if !may_pass(&error) || counts && retries >= self.definition.number(Attr::MRRTY) {
                let origin = self.session.origin_as(self.alternate_user(&parcel).as_deref(), parcel.passage);
                let message = (&parcel.addressed, origin);
                crate::session::set_aside(self.session, self.definition, &self.terms, message, &error)?;
                break true;
            }
            // What this batch has put so far may be the very thing that fills the queue.
            self.commit()?;
            if counts {
                retries += 1;
                retry_due = deadline(millis(self.definition, Attr::MRTMR).max(PAUSE_MIN));
                self.session.count_put_retry();
                self.outbox.send(Frame::Paused(error.to_string()));
            }
            if !self.pause(retry_due, inbox).await? {
                return Ok(());
            }
        };
        if retries > 0 {
            self.publish(State::Running);
        }
        let empty = Batch { begun: arrived, messages: 0, fast: 0, bytes: 0, needs_commit: false };
        let batch = self.batch.get_or_insert(empty);
        batch.messages += 1;
        batch.fast += u32::from(parcel.is_fast);
        batch.bytes += parcel.length() as u64;
        batch.needs_commit |= is_set_aside || !parcel.is_fast;
        self.status.lock().in_flight = (batch.messages - batch.fast).into();
        Ok(())
    }

    fn alternate_user(&self, parcel: &Parcel) -> Option<String> {
        self.definition.is(Attr::PUTAUT, "CTX").then(|| parcel.addressed.message.descriptor.user.to_string())
    }

    fn put_of(&self, parcel: &Parcel) -> Call {
        let (addressed, alternate_user) = (&parcel.addressed, self.alternate_user(parcel));
        let target = PutTarget::Queue { name: addressed.queue, qmgr: addressed.qmgr, alternate_user };
        let unit = if parcel.is_fast { PutOptions::NO_SYNCPOINT } else { PutOptions::SYNCPOINT };
        Call::Put(target, addressed.message.clone().into(), (unit | PutOptions::SET_ALL_CONTEXT).into())
    }

    /// Waits for room or until `due`, and returns whether the session goes on. It keeps listening, since
    /// one that outlived its sender could commit messages that had meanwhile been resolved the other way.
    async fn pause(&mut self, due: Instant, inbox: &mut Inbox<impl Transport>) -> Result<bool, ChannelError> {
        self.publish(State::Paused);
        while self.parting.is_none() {
            let frame = tokio::select! {
                biased;
                () = self.stop.cancelled() => break,
                frame = inbox.next(self.status) => frame?,
                () = self.session.room() => return Ok(true),
                () = sleep_until(due) => return Ok(true),
            };
            if self.read_ahead_bytes > READ_AHEAD_BYTES_MAX {
                return Err(ChannelError::Protocol("it sent far more than its window"));
            }
            let arrived = self.hear(frame)?;
            self.read_ahead_bytes += arrived.as_ref().map_or(0, Arrived::size);
            self.read_ahead.extend(arrived);
        }
        Ok(false)
    }

    fn commit(&mut self) -> Result<(), ChannelError> {
        let Some(Batch { begun, messages, fast, bytes, needs_commit }) = self.batch.take() else {
            return Ok(());
        };
        self.committed = self.committed.after((messages - fast).into());
        let synced =
            needs_commit.then(|| self.session.commit_received(self.sender, self.committed)).transpose()?;
        self.session.count_batch(messages.into(), bytes, messages == self.terms.batch_size);
        self.outbox.send_after(synced, vec![Frame::Committed { count: self.committed.count, fast }]);
        let mut status = self.status.lock();
        status.messages += u64::from(messages);
        status.note_batch(messages, begun);
        (status.committed, status.in_flight, status.last_message) =
            (self.committed, 0, Some(Timestamp::now()));
        Ok(())
    }

    fn publish(&self, state: State) {
        let mut status = self.status.lock();
        (status.state, status.terms, status.committed) = (state, Some(self.terms), self.committed);
    }
}

fn may_pass(error: &MqError) -> bool {
    matches!(error.reason, Reason::Q_FULL | Reason::PUT_INHIBITED | Reason::STORAGE_MEDIUM_FULL)
}
