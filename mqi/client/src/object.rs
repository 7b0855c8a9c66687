//! An open queue, process or queue manager.

use std::sync::Arc;

use parking_lot::Mutex;
use pollster::block_on;
use weir_types::{
    AttributeValue, Call, CloseOptions, GetRequest, Got, Message, MqResult, Name, Opened, PutOptions,
    PutTarget, Reason, Session,
};

use crate::{ClientSession, Connection};

/// Closes when dropped.
pub struct Object {
    pub(crate) session: Arc<Mutex<ClientSession>>,
    pub(crate) opened: Opened,
    closed: bool,
}

impl Object {
    pub(crate) fn new(session: Arc<Mutex<ClientSession>>, opened: Opened) -> Self {
        Self { session, opened, closed: false }
    }

    /// The name that was opened, or that of the new queue if it was a model's.
    pub fn name(&self) -> Name {
        self.opened.name
    }

    /// Its handle, and all else that the open gave.
    pub fn opened(&self) -> &Opened {
        &self.opened
    }

    /// The queue and queue manager that the name resolved to.
    pub fn resolved(&self) -> (Name, Name) {
        (self.opened.resolved_queue, self.opened.resolved_qmgr)
    }

    /// Puts outside syncpoint.
    pub fn put(&self, message: &mut Message) -> MqResult<Option<Reason>> {
        self.put_with(message, PutOptions::empty())
    }

    /// Completes the message's descriptor, as MQPUT does, and returns any warning.
    pub fn put_with(&self, message: &mut Message, options: PutOptions) -> MqResult<Option<Reason>> {
        block_on(self.session.lock().put(PutTarget::Handle(self.opened.handle), message, options))
    }

    /// Puts them outside syncpoint with one wait for them all, and reports the first that failed.
    pub fn put_many(&self, messages: impl IntoIterator<Item = Message>) -> MqResult<()> {
        self.send_all(messages, PutOptions::empty())?;
        block_on(self.session.lock().call(Call::Flush)).map(drop)
    }

    pub(crate) fn send_all(
        &self,
        messages: impl IntoIterator<Item = Message>,
        options: PutOptions,
    ) -> MqResult<()> {
        messages.into_iter().try_for_each(|mut message| {
            self.put_with(&mut message, options | PutOptions::ASYNC_RESPONSE).map(drop)
        })
    }

    pub(crate) fn check_is_of(&self, connection: &Connection) -> MqResult<&Self> {
        Some(self)
            .filter(|_| Arc::ptr_eq(&self.session, &connection.0))
            .ok_or(Reason::HOBJ_ERROR.because("the object is another connection's"))
    }

    /// Gets one message after another. It ends when none comes within the request's wait, or after an error.
    pub fn messages(&self, request: GetRequest) -> impl Iterator<Item = MqResult<Got>> {
        let mut has_ended = false;
        std::iter::from_fn(move || {
            (!has_ended).then(|| next_of_stream(self.get(request.clone()), &mut has_ended))?
        })
    }

    pub fn get(&self, request: GetRequest) -> MqResult<Got> {
        block_on(self.session.lock().get(self.opened.handle, request))
    }

    /// Waits for one message as `get` does, and adds those that are there already, up to `count_max`.
    pub fn get_many(&self, request: GetRequest, count_max: u32) -> MqResult<Vec<Got>> {
        block_on(self.session.lock().get_many(self.opened.handle, GetRequest { count_max, ..request }))
    }

    /// MQINQ, with the MQI's selector numbers.
    pub fn inquire(&self, selectors: &[i32]) -> MqResult<Vec<AttributeValue>> {
        block_on(self.session.lock().inquire(self.opened.handle, selectors))
    }

    /// MQSET, with the MQI's selector numbers.
    pub fn set(&self, values: Vec<(i32, AttributeValue)>) -> MqResult<()> {
        block_on(self.session.lock().call(Call::Set(self.opened.handle, values))).map(drop)
    }

    /// Returns any warning. If it fails the object stays open.
    pub fn close(&mut self, options: CloseOptions) -> MqResult<Option<Reason>> {
        block_on(self.session.lock().close(self.opened.handle, options)).inspect(|_| self.closed = true)
    }
}

/// A message that is too long stays on its queue, and would come for ever.
pub(crate) fn next_of_stream(got: MqResult<Got>, has_ended: &mut bool) -> Option<MqResult<Got>> {
    *has_ended = !got.as_ref().is_ok_and(|got| got.warning != Some(Reason::TRUNCATED_MSG_FAILED));
    Some(got).filter(|got| !got.as_ref().is_err_and(|error| error.reason == Reason::NO_MSG_AVAILABLE))
}

impl Drop for Object {
    fn drop(&mut self) {
        if !self.closed {
            // A plain close fails only when the connection has ended, which closed the object too.
            let _ = self.close(CloseOptions::empty());
        }
    }
}
