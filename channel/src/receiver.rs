//! The receiving end of one session: put each message, and commit a batch with its count.

use std::time::Duration;

use futures_util::SinkExt;
use jiff::Timestamp;
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;
use weir_objects::{Attr, Object};
use weir_types::headers::Addressed;
use weir_types::sequence::{Progress, SenderKey};
use weir_types::{Call, Name, PutOptions, PutTarget, Reason};
use weir_wire::{Codec, Greeting};

use crate::frame::{Frame, Hello, VERSION};
use crate::link::{self, Inbox, Outbox, Transport, Writer};
use crate::terms::Terms;
use crate::{ChannelError, ChannelSession, State, StatusCell};

/// Keeps MRTMR(0) from spinning.
const PAUSE_MIN: Duration = Duration::from_millis(1);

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

    pub fn is_ping(&self) -> bool {
        self.hello.is_ping
    }

    pub async fn refuse(mut self, error: &ChannelError) {
        link::refuse(&mut self.writer, error).await;
    }

    /// `partner` is the name in the sender's certificate.
    pub async fn serve(
        self,
        session: &mut impl ChannelSession,
        (definition, partner): (&Object, Name),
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
        let sender = SenderKey { channel: hello.channel, qmgr: partner, store: hello.store };
        let (epoch, committed) =
            if hello.is_ping { Default::default() } else { session.begin_epoch(sender).await };
        writer.send(&Frame::Welcome { store: session.store_id(), terms, committed, epoch }).await?;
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
}

impl<S: ChannelSession> Receiver<'_, S> {
    async fn receive(&mut self, inbox: &mut Inbox<impl Transport>) -> Result<(), ChannelError> {
        loop {
            let frame = tokio::select! {
                biased;
                () = std::future::ready(()), if self.stop.is_cancelled() => return self.commit(),
                frame = inbox.next(self.status) => frame?,
                () = self.stop.cancelled() => return self.commit(),
            };
            match frame {
                Frame::Message { addressed, ends_batch } => {
                    self.deliver(&addressed).await?;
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
    }

    /// Returns with the message undelivered only if the channel is stopping.
    async fn deliver(&mut self, addressed: &Addressed) -> Result<(), ChannelError> {
        let mut retries = 0;
        loop {
            let target = PutTarget::Queue { name: addressed.queue, qmgr: addressed.qmgr };
            let put = Call::Put(
                target,
                addressed.message.clone(),
                PutOptions::SYNCPOINT | PutOptions::SET_ALL_CONTEXT,
            );
            let Err(error) = self.session.call(put).await else { break };
            let may_pass =
                matches!(error.reason, Reason::Q_FULL | Reason::PUT_INHIBITED | Reason::STORAGE_MEDIUM_FULL);
            if error.reason == Reason::SYNCPOINT_LIMIT_REACHED && self.uncommitted > 0 {
                self.commit()?;
            } else if may_pass && retries < self.definition.number(Attr::MRRTY) {
                retries += 1;
                // What this batch has put so far may be the very thing that fills the queue.
                self.commit()?;
                self.status.lock().last_error = error.to_string();
                self.publish(State::Paused);
                let pause = Duration::from_millis(self.definition.number(Attr::MRTMR) as u64).max(PAUSE_MIN);
                if self.stop.run_until_cancelled(sleep(pause)).await.is_none() {
                    return Ok(());
                }
            } else {
                crate::session::set_aside(
                    self.session,
                    self.definition,
                    &self.terms,
                    addressed,
                    error.reason,
                )?;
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
