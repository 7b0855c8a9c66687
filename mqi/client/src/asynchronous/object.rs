//! An open object, for async code.

use std::sync::Arc;

use futures_util::Stream;
use pollster::block_on;
use tokio::sync::{Mutex, MutexGuard, oneshot};
use weir_types::{Answer, Call, GetRequest, Got, Message, MqResult, Name, PutOptions, Session};

use super::worker::{Remote, ended};
use crate::Interrupter;
use crate::object::next_of_stream;

/// A connection's gets take turns, so that what follows one, be it a confirmation or the clean-up
/// after an interrupt, reaches the worker before the next.
pub(super) type Gets = Arc<Mutex<Interrupter>>;

/// Closes when dropped.
pub struct Object {
    pub(super) inner: Remote<crate::Object>,
    pub(super) gets: Gets,
}

impl Object {
    /// The name that was opened, or that of the new queue if it was a model's.
    pub fn name(&self) -> Name {
        self.inner.value().name()
    }

    /// Puts outside syncpoint, and gives the message back with its descriptor completed.
    pub async fn put(&self, message: Message) -> MqResult<Message> {
        self.put_with(message, PutOptions::empty()).await
    }

    pub async fn put_with(&self, mut message: Message, options: PutOptions) -> MqResult<Message> {
        self.inner.run(move |object| object.put_with(&mut message, options).map(|_| message)).await
    }

    /// Puts them outside syncpoint with one wait for them all, and reports the first that failed.
    pub async fn put_many(&self, messages: Vec<Message>) -> MqResult<()> {
        self.inner.run(|object| object.put_many(messages)).await
    }

    /// Dropping it ends its wait and loses no persistent message. If it had already found one under
    /// syncpoint, the unit of work backs out at its commit.
    pub async fn get(&self, request: GetRequest) -> MqResult<Got> {
        Ok(self.get_many(request, 1).await?.remove(0))
    }

    /// Waits for one message as `get` does, and adds those that are there already, up to `count_max`.
    pub async fn get_many(&self, request: GetRequest, count_max: u32) -> MqResult<Vec<Got>> {
        let mut get = PendingGet::begin(self, GetRequest { count_max, ..request }).await;
        let Answer::Got { messages, unconfirmed } = get.answer().await? else {
            return Err(crate::link::out_of_step());
        };
        if unconfirmed {
            // Waiting for this would give the caller a moment to drop what is being removed.
            let object = Arc::clone(self.inner.value());
            self.inner.worker.begin(move || block_on(object.session.lock().call(Call::Confirm)));
        }
        Ok(messages)
    }

    /// Gets one message after another. It ends when none comes within the request's wait, or after an error.
    pub fn messages(&self, request: GetRequest) -> impl Stream<Item = MqResult<Got>> {
        futures_util::stream::unfold((request, false), move |(request, mut has_ended)| async move {
            let got = if has_ended {
                None
            } else {
                next_of_stream(self.get(request.clone()).await, &mut has_ended)
            };
            Some((got?, (request, has_ended)))
        })
    }

    /// Makes any other call, on the connection's thread.
    pub async fn with<T: Send + 'static>(
        &self,
        call: impl FnOnce(&crate::Object) -> MqResult<T> + Send + 'static,
    ) -> MqResult<T> {
        self.inner.run(call).await
    }
}

/// A get that is cleaned up after if nobody takes its answer.
struct PendingGet<'a> {
    object: &'a Object,
    request: GetRequest,
    turn: MutexGuard<'a, Interrupter>,
    answer: Option<oneshot::Receiver<MqResult<Answer>>>,
}

impl<'a> PendingGet<'a> {
    async fn begin(object: &'a Object, request: GetRequest) -> Self {
        let (turn, inner) = (object.gets.lock().await, Arc::clone(object.inner.value()));
        let call = Call::Get(inner.opened.handle, request.clone());
        let answer = object.inner.worker.begin(move || block_on(inner.session.lock().call(call)));
        Self { object, request, turn, answer: Some(answer) }
    }

    async fn answer(&mut self) -> MqResult<Answer> {
        let answer = self.answer.as_mut().expect("it is taken only below").await;
        self.answer = None;
        answer.unwrap_or_else(|_| Err(ended()))
    }
}

impl Drop for PendingGet<'_> {
    fn drop(&mut self) {
        let Some(mut answer) = self.answer.take() else { return };
        let (object, request, interrupter) =
            (Arc::clone(self.object.inner.value()), self.request.clone(), self.turn.clone());
        interrupter.interrupt();
        self.object.inner.worker.begin(move || {
            interrupter.clear();
            if let Ok(Ok(answer)) = answer.try_recv() {
                object.session.lock().abandon(object.opened.handle, request, answer);
            }
        });
    }
}
