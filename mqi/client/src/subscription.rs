//! Publishing and subscribing.

use std::sync::Arc;

use pollster::block_on;
use weir_types::{
    CloseOptions, GetRequest, Got, Message, MqResult, PutOptions, PutTarget, Reason, Session, Subscribe,
    Subscribed, Topic,
};

use crate::{Connection, Object};

/// Closes when dropped, which ends it unless it is durable.
pub struct Subscription {
    connection: Connection,
    subscribed: Subscribed,
    queue: Option<Object>,
    closed: bool,
}

impl Connection {
    /// Opens the topic, publishes and closes in one call. Returns any warning.
    pub fn publish(
        &self,
        topic: impl Into<Topic>,
        message: &mut Message,
        options: PutOptions,
    ) -> MqResult<Option<Reason>> {
        block_on(self.0.lock().put(PutTarget::Topic(topic.into()), message, options))
    }

    pub fn subscribe(&self, request: Subscribe) -> MqResult<Subscription> {
        let mut subscribed = block_on(self.0.lock().subscribe(request))?;
        let queue = subscribed.queue.take().map(|opened| self.adopt(opened));
        Ok(Subscription { connection: Self(Arc::clone(&self.0)), subscribed, queue, closed: false })
    }
}

impl Subscription {
    /// The whole topic string.
    pub fn topic(&self) -> &str {
        &self.subscribed.topic
    }

    /// The subscription as the queue manager has it.
    pub fn settings(&self) -> &Subscribe {
        &self.subscribed.settings
    }

    /// The queue that it came with. One that was given a destination has none.
    pub fn queue(&self) -> MqResult<&Object> {
        self.queue
            .as_ref()
            .ok_or_else(|| Reason::HOBJ_ERROR.because("the subscription is read at its destination"))
    }

    /// The next publication on its queue, with its properties.
    pub fn get(&self, request: GetRequest) -> MqResult<Got> {
        self.queue()?.get(request.with_properties())
    }

    /// Has the retained publications that it matches sent to it, and returns how many there are.
    pub fn request_publications(&self) -> MqResult<u32> {
        block_on(self.connection.0.lock().request_publications(self.subscribed.handle))
    }

    /// REMOVE_SUB ends a durable one. Its queue can be read until it is dropped.
    pub fn close(&mut self, options: CloseOptions) -> MqResult<()> {
        block_on(self.connection.0.lock().close(self.subscribed.handle, options)).map(|_| self.closed = true)
    }
}

impl Drop for Subscription {
    fn drop(&mut self) {
        if !self.closed {
            // A plain close fails only when the connection has ended, which closed the subscription too.
            let _ = self.close(CloseOptions::empty());
        }
    }
}
