//! An open queue, process or queue manager.

use std::sync::Arc;

use parking_lot::Mutex;
use pollster::block_on;
use weir_types::{
    AttributeValue, Call, CloseOptions, GetRequest, Got, Message, MqResult, Name, Opened, PutOptions,
    PutTarget, Reason, Session,
};

use crate::ClientSession;

/// Closes when dropped.
pub struct Object {
    session: Arc<Mutex<ClientSession>>,
    opened: Opened,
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

impl Drop for Object {
    fn drop(&mut self) {
        if !self.closed {
            // A plain close fails only when the connection has ended, which closed the object too.
            let _ = self.close(CloseOptions::empty());
        }
    }
}
