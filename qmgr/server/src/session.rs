//! A `Session` inside the queue manager, for an application's connection or a channel.

mod channel;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use tokio::sync::Notify;
use tokio::task::yield_now;
use tokio::time::{Instant, timeout};
use weir_engine::{Caller, ConnectionId, Content, Engine, Fetched, Origin, Outcome, Served, Ticket};
use weir_types::{Answer, Call, GetOptions, GetRequest, Handle, Message, MqError, MqResult, Reason, Session};

use crate::hub::Hub;
use crate::machine::{Machine, Real};

/// Dropping it backs out its work and closes its handles.
pub struct LocalSession<M: Machine = Real> {
    hub: Arc<Hub<M>>,
    id: ConnectionId,
    woken: Arc<Notify>,
    interrupted: Arc<AtomicBool>,
    ticket: Ticket,
}

impl<M: Machine> LocalSession<M> {
    pub fn connect(hub: &Arc<Hub<M>>, caller: Caller) -> MqResult<Self> {
        let (id, woken) = hub.connect(caller)?;
        Ok(Self { hub: Arc::clone(hub), id, woken, interrupted: Arc::default(), ticket: Ticket::default() })
    }

    pub fn id(&self) -> ConnectionId {
        self.id
    }

    pub fn hub(&self) -> &Hub<M> {
        &self.hub
    }

    /// What it returns ends the wait of the next get.
    pub fn interrupter(&self) -> impl Fn() + use<M> {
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
        let fetched = self.fetch(Call::Get(handle, request)).await?.1?;
        let Content { origin, message } = fetched.messages[0].content().expect("it has been read");
        Ok((message, origin))
    }

    async fn until_durable(&self) {
        if !self.hub.is_synced(self.ticket) {
            self.hub.until_synced(self.ticket).await;
        }
    }

    /// Makes asynchronous puts, and gives their failures. It waits only if the disk has fallen behind.
    pub async fn put_unanswered(&mut self, puts: Vec<Call>) -> Vec<MqError> {
        let (failures, is_backlogged) = self.in_engine(|engine, id| {
            let failures = puts.into_iter().filter_map(|put| engine.call(id, put).err()).collect();
            (failures, engine.is_backlogged())
        });
        if is_backlogged {
            self.until_durable().await;
        }
        failures
    }

    fn enter(&mut self, call: Call) -> MqResult<Outcome> {
        self.in_engine(|engine, id| engine.call(id, call))
    }

    fn in_engine<T>(&mut self, work: impl FnOnce(&mut Engine, ConnectionId) -> T) -> T {
        self.hub.with(|engine| {
            let result = work(engine, self.id);
            self.ticket = engine.ticket_of(self.id);
            result
        })
    }

    async fn wait(&self, limit: Duration) -> MqResult<Served> {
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
        self.hub.with(|engine| engine.end_wait(self.id)).map_err(|error| self.interruption().unwrap_or(error))
    }

    fn interruption(&self) -> Option<MqError> {
        self.interrupted.load(Relaxed).then(|| Reason::CALL_INTERRUPTED.because("the wait was interrupted"))
    }

    /// Makes a `Get` or a `GetAny`. What it finds is at least one whole message.
    async fn fetch(&mut self, mut call: Call) -> MqResult<Served> {
        if matches!(&call, Call::Get(_, request) if request.commits_first) {
            self.enter(Call::Commit)?;
            self.until_durable().await;
        }
        let start = Instant::now();
        let limit = *wait_of(&mut call);
        loop {
            let (index, fetched) = match self.enter(call.clone())? {
                Outcome::Answer(_) => unreachable!("a get fetches or waits"),
                Outcome::Served(served) => served,
                Outcome::Waiting => self.wait(*wait_of(&mut call)).await?,
            };
            let handle = match &call {
                Call::GetAny(gets, _) => gets[index].0,
                Call::Get(handle, _) => *handle,
                _ => unreachable!("it is a get"),
            };
            if let Some(result) = async { self.read(handle, fetched?).await }.await.transpose() {
                return Ok((index, result));
            }
            *wait_of(&mut call) = limit.saturating_sub(start.elapsed());
        }
    }

    /// Reads what a get has found. `None` means that the get must be made again.
    async fn read(&self, handle: Handle, mut fetched: Fetched) -> MqResult<Option<Fetched>> {
        if let Some(mut unjudged) = fetched.unjudged.take() {
            self.hub.read_contents(unjudged.fetches.iter_mut().collect()).await?;
            let verdicts = unjudged.judge();
            self.hub.with(|engine| engine.record_verdicts(verdicts));
            yield_now().await;
            return Ok(None);
        }
        let read = self.hub.read_contents(fetched.messages.iter_mut().collect()).await;
        if fetched.messages.iter().any(|fetch| fetch.is_reserved() && !fetch.is_read()) {
            let error = read
                .err()
                .unwrap_or_else(|| Reason::RESOURCE_PROBLEM.because("a message's body is not in the store"));
            self.hub.with(|engine| engine.fail_unit(self.id, &error));
            return Err(error);
        }
        read?;
        if fetched.needs_finishing() {
            self.hub.with(|engine| engine.finish_get(self.id, handle, &mut fetched));
        }
        // A browsed message may have been taken while it was being read.
        Ok(fetched.has_whole_message().then_some(fetched))
    }
}

impl<M: Machine> Drop for LocalSession<M> {
    fn drop(&mut self) {
        self.hub.disconnect(self.id);
    }
}

impl<M: Machine> Session for LocalSession<M> {
    async fn call(&mut self, call: Call) -> MqResult<Answer> {
        if !call.is_answered() {
            return self.put_unanswered(vec![call]).await.pop().map_or(Ok(Answer::Done), Err);
        }
        // A call sees the effect of the asynchronous puts before it.
        if !matches!(call, Call::Put(..)) {
            self.until_durable().await;
        }
        let got = |fetched: Fetched| Answer::Got {
            unconfirmed: fetched.unconfirmed,
            messages: fetched.into_gots(),
        };
        match &call {
            Call::Get(_, request) if !request.options.contains(GetOptions::UNLOCK) => {
                return self.fetch(call).await?.1.map(got);
            }
            Call::GetAny(..) => {
                return self
                    .fetch(call)
                    .await
                    .map(|(index, fetched)| Answer::GotAny(index, fetched.map(got).into()));
            }
            _ => {}
        }
        let outcome = self.enter(call);
        self.until_durable().await;
        match outcome? {
            Outcome::Answer(answer) => Ok(answer),
            Outcome::Served(_) | Outcome::Waiting => unreachable!("only a get fetches or waits"),
        }
    }
}

fn wait_of(call: &mut Call) -> &mut Duration {
    match call {
        Call::Get(_, GetRequest { wait, .. }) | Call::GetAny(_, wait) => wait,
        _ => unreachable!("it is a get"),
    }
}
