//! A `Session` inside the queue manager, for an application's connection or a channel.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use tokio::sync::Notify;
use tokio::time::timeout;
use weir_channel::{ChannelSession, Synced};
use weir_engine::{Caller, ConnectionId, Engine, Fetch, Fetched, Origin, Outcome, Ticket};
use weir_objects::Object;
use weir_types::headers::Addressed;
use weir_types::sequence::{Progress, SenderKey, SenderState, StoreId};
use weir_types::{
    Answer, Call, GetOptions, GetRequest, Handle, Id, Message, MqError, MqResult, Name, Reason, Session,
};

use crate::hub::Hub;

/// Dropping it backs out its work and closes its handles.
pub struct LocalSession {
    hub: Arc<Hub>,
    id: ConnectionId,
    woken: Arc<Notify>,
    interrupted: Arc<AtomicBool>,
    ticket: Ticket,
}

impl LocalSession {
    pub fn connect(hub: &Arc<Hub>, caller: Caller) -> MqResult<Self> {
        let (id, woken) = hub.connect(caller)?;
        Ok(Self { hub: Arc::clone(hub), id, woken, interrupted: Arc::default(), ticket: Ticket::default() })
    }

    pub fn id(&self) -> ConnectionId {
        self.id
    }

    /// What it returns ends the wait of the next get.
    pub fn interrupter(&self) -> impl Fn() + use<> {
        let (interrupted, woken) = (Arc::clone(&self.interrupted), Arc::clone(&self.woken));
        interrupted.store(false, Relaxed);
        move || {
            interrupted.store(true, Relaxed);
            woken.notify_one();
        }
    }

    /// Also says who really put the message.
    pub async fn get_with_origin(
        &mut self,
        handle: Handle,
        request: GetRequest,
    ) -> MqResult<(Message, Origin)> {
        self.until_durable().await;
        let fetch = self.fetch(handle, request).await?.messages.remove(0);
        let origin = fetch.content.as_ref().expect("it has been read").origin.clone();
        Ok((fetch.into_got().expect("it has been read").message, origin))
    }

    async fn until_durable(&self) {
        if !self.hub.is_synced(self.ticket) {
            self.hub.until_synced(self.ticket).await;
        }
    }

    /// Also says whether the disk has fallen behind.
    fn enter(&mut self, call: Call) -> (MqResult<Outcome>, bool) {
        self.hub.with(|engine| {
            let outcome = engine.call(self.id, call);
            self.ticket = engine.ticket_of(self.id);
            (outcome, engine.is_backlogged())
        })
    }

    async fn wait(&self, limit: Duration) -> MqResult<Fetched> {
        let served = async {
            while !self.interrupted.load(Relaxed) {
                self.woken.notified().await;
                if !self.hub.with(|engine| engine.is_waiting(self.id)) {
                    return;
                }
            }
        };
        // A wait that runs out is told so by the engine, which may have served it just in time.
        let _ = timeout(limit, served).await;
        match self.hub.with(|engine| engine.end_wait(self.id)).expect("the get was waiting") {
            Err(error) if error.reason == Reason::NO_MSG_AVAILABLE && self.interrupted.load(Relaxed) => {
                Err(Reason::CALL_INTERRUPTED.because("the wait was interrupted"))
            }
            ended => ended,
        }
    }

    /// At least one message, and each with its content.
    async fn fetch(&mut self, handle: Handle, request: GetRequest) -> MqResult<Fetched> {
        if request.commits_first {
            self.enter(Call::Commit).0?;
            self.until_durable().await;
        }
        loop {
            let mut fetched = match self.enter(Call::Get(handle, request.clone())).0? {
                Outcome::Answer(_) => unreachable!("a get fetches or waits"),
                Outcome::Fetched(fetched) => fetched,
                Outcome::Waiting => self.wait(request.wait).await?,
            };
            let read = self.hub.read_contents(fetched.messages.iter_mut().collect()).await;
            let is_lost = fetched.messages.iter().any(|fetch| fetch.is_reserved() && fetch.content.is_none());
            if is_lost {
                let error = read.err().unwrap_or_else(|| {
                    Reason::RESOURCE_PROBLEM.because("a message's body is not in the store")
                });
                self.hub.with(|engine| engine.fail_unit(self.id, &error));
                return Err(error);
            }
            read?;
            if fetched.asks_for_reports() {
                self.hub.with(|engine| engine.report_deliveries(self.id, &mut fetched));
            }
            // A browsed message may have been taken while it was being read.
            fetched.messages.retain(|fetch| fetch.content.is_some());
            if !fetched.messages.is_empty() {
                return Ok(fetched);
            }
        }
    }

    fn then_synced<T>(&self, work: impl FnOnce(&mut Engine) -> T) -> (T, Synced) {
        let (result, ticket) = self.hub.with(|engine| (work(engine), engine.latest_ticket()));
        (result, Box::pin(self.hub.until_synced(ticket)))
    }
}

impl Drop for LocalSession {
    fn drop(&mut self) {
        self.hub.disconnect(self.id);
    }
}

impl Session for LocalSession {
    async fn call(&mut self, call: Call) -> MqResult<Answer> {
        let is_answered = call.is_answered();
        // A call sees the effect of the asynchronous puts before it.
        if !matches!(call, Call::Put(..)) {
            self.until_durable().await;
        }
        if let Call::Get(handle, request) = call {
            let Fetched { messages, unconfirmed } = self.fetch(handle, request).await?;
            return Ok(Answer::Got {
                messages: messages.into_iter().filter_map(Fetch::into_got).collect(),
                unconfirmed,
            });
        }
        let (outcome, is_backlogged) = self.enter(call);
        if is_answered || is_backlogged {
            self.until_durable().await;
        }
        match outcome? {
            Outcome::Answer(answer) => Ok(answer),
            Outcome::Fetched(_) | Outcome::Waiting => unreachable!("only a get fetches or waits"),
        }
    }
}

struct WaitGuard<'a>(&'a LocalSession);

impl Drop for WaitGuard<'_> {
    fn drop(&mut self) {
        self.0.hub.with(|engine| engine.end_wait(self.0.id));
    }
}

impl ChannelSession for LocalSession {
    fn store_id(&self) -> StoreId {
        self.hub.store.id()
    }

    fn qmgr(&self) -> Arc<Object> {
        self.hub.with(|engine| Arc::clone(engine.qmgr_object()))
    }

    async fn arrival(&mut self, handle: Handle) {
        let look = GetRequest::new(GetOptions::BROWSE_FIRST).wait(Duration::MAX);
        if let (Ok(Outcome::Waiting), _) = self.enter(Call::Get(handle, look)) {
            let guard = WaitGuard(self);
            // The get that follows meets any error again.
            let _ = guard.0.wait(Duration::MAX).await;
        }
    }

    fn set_aside(&mut self, addressed: &Addressed, why: &MqError, use_dlq: bool) -> MqResult<()> {
        self.hub.with(|engine| engine.set_aside(self.id, addressed, why.reason.0, use_dlq))?;
        let Addressed { queue, qmgr, message } = addressed;
        let id = message.descriptor.message_id;
        crate::log::refusal(format_args!(
            "AMQ9544E: Message {id} for {queue} at {qmgr} was not put to its destination: {why}."
        ));
        Ok(())
    }

    fn count_discard(&mut self) {
        self.hub.with(Engine::count_discard);
    }

    fn set_partner(&mut self, partner: Name) {
        self.hub.with(|engine| engine.set_partner(self.id, partner));
    }

    fn count_batch(&mut self, messages: u64, bytes: u64, is_full: bool) {
        self.hub.with(|engine| engine.tally_batch(self.id, messages, bytes, is_full));
    }

    fn count_put_retry(&mut self) {
        self.hub.with(|engine| engine.tally_put_retry(self.id));
    }

    fn sender_state(&self, channel: Name) -> (SenderState, u64) {
        self.hub.with(|engine| (engine.sender_state(channel), engine.in_doubt_count(channel)))
    }

    async fn ids_in_doubt(&mut self, channel: Name, count_max: usize) -> Vec<Id> {
        let mut fetches: Vec<_> =
            self.hub.with(|engine| engine.in_doubt_messages(channel).take(count_max).collect());
        // The list is only for a log line, so one that cannot be read is left out of it.
        let _ = self.hub.read_contents(fetches.iter_mut().collect()).await;
        fetches
            .into_iter()
            .filter_map(Fetch::into_got)
            .map(|got| got.message.descriptor.correlation_id)
            .collect()
    }

    fn settle(&mut self, channel: Name, delivered: u64, next: SenderState) {
        self.hub.with(|engine| engine.settle(channel, delivered, Some(next)));
    }

    fn prepare(&mut self, channel: Name, set_aside: &[usize]) -> Synced {
        self.then_synced(|engine| engine.prepare(self.id, channel, set_aside)).1
    }

    fn confirm(&mut self, channel: Name, count: u64) {
        self.hub.with(|engine| engine.confirm(channel, count));
    }

    async fn begin_epoch(&mut self, sender: SenderKey) -> (u64, Progress) {
        let (record, synced) = self.then_synced(|engine| engine.begin_epoch(sender));
        synced.await;
        (record.epoch, record.progress)
    }

    fn commit_received(&mut self, sender: SenderKey, progress: Progress) -> MqResult<Synced> {
        let (committed, synced) =
            self.then_synced(|engine| engine.commit_received(self.id, sender, progress));
        committed.map(|()| synced)
    }
}
