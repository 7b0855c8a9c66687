//! The one door to queues. The client and the server both implement it, so whatever is written
//! against it runs in either place under the same rules.

use std::time::Duration;

use crate::{
    Answer, AttributeValue, Call, CloseOptions, GetRequest, Got, Handle, Message, MqError, MqResult,
    OpenOptions, Opened, Put, PutRequest, PutTarget, Reason, Subscribe, Subscribed, Target,
};

#[expect(async_fn_in_trait, reason = "callers name the concrete session, whose futures are Send")]
pub trait Session {
    /// Returns once the call's effects are durable, unless it is an asynchronous put.
    async fn call(&mut self, call: Call) -> MqResult<Answer>;

    async fn open(&mut self, target: Target, options: OpenOptions) -> MqResult<Opened> {
        match self.call(Call::Open(target, options)).await? {
            Answer::Opened(opened) => Ok(opened),
            _ => Err(wrong_answer()),
        }
    }

    /// Returns any warning.
    async fn close(&mut self, handle: Handle, options: CloseOptions) -> MqResult<Option<Reason>> {
        self.call(Call::Close(handle, options)).await.map(|answer| answer.warning())
    }

    /// Completes the message's descriptor, as MQPUT does, and returns any warning.
    async fn put(
        &mut self,
        to: PutTarget,
        message: &mut Message,
        request: impl Into<PutRequest>,
    ) -> MqResult<Option<Reason>> {
        match self.call(Call::Put(to, Box::new(message.clone()), request.into())).await? {
            Answer::Put(Put { descriptor, warning, .. }) => {
                message.descriptor = *descriptor;
                Ok(warning)
            }
            Answer::Done => Ok(None),
            _ => Err(wrong_answer()),
        }
    }

    /// Returns at least one message, or NO_MSG_AVAILABLE.
    async fn get_many(&mut self, handle: Handle, request: GetRequest) -> MqResult<Vec<Got>> {
        let answer = self.call(Call::Get(handle, request)).await?;
        self.confirmed(answer).await
    }

    /// Returns which of the gets was made, and what came of it.
    async fn get_any(
        &mut self,
        gets: Vec<(Handle, GetRequest)>,
        wait: Duration,
    ) -> MqResult<(usize, MqResult<Vec<Got>>)> {
        let Answer::GotAny(index, answer) = self.call(Call::GetAny(gets, wait)).await? else {
            return Err(wrong_answer());
        };
        Ok((index, async { self.confirmed((*answer)?).await }.await))
    }

    /// The messages of a get's answer, once the queue manager knows that the caller holds them.
    async fn confirmed(&mut self, answer: Answer) -> MqResult<Vec<Got>> {
        let Answer::Got { mut messages, unconfirmed } = answer else { return Err(wrong_answer()) };
        if unconfirmed && let Err(error) = self.call(Call::Confirm).await {
            // The removal may have happened, so dropping the messages here could lose them.
            messages.iter_mut().for_each(|got| got.warning = Some(error.reason));
        }
        Ok(messages)
    }

    async fn get(&mut self, handle: Handle, request: GetRequest) -> MqResult<Got> {
        self.get_many(handle, GetRequest { count_max: 1, ..request }).await?.pop().ok_or_else(wrong_answer)
    }

    async fn commit(&mut self) -> MqResult<()> {
        self.call(Call::Commit).await.map(drop)
    }

    async fn backout(&mut self) -> MqResult<()> {
        self.call(Call::Backout).await.map(drop)
    }

    async fn subscribe(&mut self, request: Subscribe) -> MqResult<Subscribed> {
        match self.call(Call::Subscribe(request.into())).await? {
            Answer::Subscribed(subscribed) => Ok(*subscribed),
            _ => Err(wrong_answer()),
        }
    }

    /// Returns how many were sent.
    async fn request_publications(&mut self, subscription: Handle) -> MqResult<u32> {
        match self.call(Call::RequestPublications(subscription)).await? {
            Answer::Publications(count) => Ok(count),
            _ => Err(wrong_answer()),
        }
    }

    /// Texts come without their padding.
    async fn inquire(&mut self, handle: Handle, selectors: &[i32]) -> MqResult<Vec<AttributeValue>> {
        match self.call(Call::Inquire(handle, selectors.to_vec())).await? {
            Answer::Attributes(values) => Ok(values.into_iter().map(AttributeValue::trimmed).collect()),
            _ => Err(wrong_answer()),
        }
    }
}

fn wrong_answer() -> MqError {
    Reason::UNEXPECTED_ERROR.because("the queue manager's answer does not fit the call")
}
