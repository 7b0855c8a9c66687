//! A connection to a queue manager, and its unit of work.

use std::sync::Arc;

use parking_lot::Mutex;
use pollster::block_on;
use weir_types::{
    Answer, Call, Message, MqResult, Name, OpenOptions, Opened, PutOptions, PutTarget, Reason, Session,
    Target,
};

use crate::{ClientSession, Connector, Interrupter, Object, UnitOfWork};

/// Calls on one connection run one at a time. If it and its objects are dropped without
/// `disconnect`, the unit of work is backed out.
pub struct Connection(pub(crate) Arc<Mutex<ClientSession>>);

impl Connection {
    /// Connects with a `Connector`'s defaults. A blank name stands for the default queue manager.
    pub fn connect(qmgr: &str) -> MqResult<Self> {
        Connector::new(qmgr).connect()
    }

    pub(crate) fn new(session: ClientSession) -> Self {
        Self(Arc::new(Mutex::new(session)))
    }

    pub fn interrupter(&self) -> MqResult<Interrupter> {
        self.0.lock().interrupter()
    }

    pub fn qmgr(&self) -> Name {
        self.0.lock().qmgr()
    }

    pub fn open(&self, queue: &str, options: OpenOptions) -> MqResult<Object> {
        self.open_target(Target::queue(object_name(queue)?), options)
    }

    pub fn open_target(&self, target: Target, options: OpenOptions) -> MqResult<Object> {
        let opened = block_on(self.0.lock().open(target, options))?;
        Ok(self.adopt(opened))
    }

    pub(crate) fn adopt(&self, opened: Opened) -> Object {
        Object::new(Arc::clone(&self.0), opened)
    }

    /// Any call of the MQI, for what has no method of its own.
    pub fn call(&self, call: Call) -> MqResult<Answer> {
        block_on(self.0.lock().call(call))
    }

    /// Opens, puts and closes in one call. A blank `qmgr` is the local queue manager.
    pub fn put1(
        &self,
        queue: &str,
        qmgr: &str,
        message: &mut Message,
        options: PutOptions,
    ) -> MqResult<Option<Reason>> {
        let target = PutTarget::queue_at(object_name(queue)?, object_name(qmgr)?);
        block_on(self.0.lock().put(target, message, options))
    }

    /// What is put and got through it takes effect at its `commit`, or not at all.
    pub fn unit_of_work(&mut self) -> UnitOfWork<'_> {
        UnitOfWork::new(self)
    }

    pub fn commit(&self) -> MqResult<()> {
        block_on(self.0.lock().commit())
    }

    pub fn backout(&self) -> MqResult<()> {
        block_on(self.0.lock().backout())
    }

    /// Sends the asynchronous puts made outside syncpoint, waits for them, and reports the first that failed.
    pub fn flush(&self) -> MqResult<()> {
        block_on(self.0.lock().call(Call::Flush)).map(drop)
    }

    /// Commits the unit of work and closes every object.
    pub fn disconnect(self) -> MqResult<()> {
        block_on(self.0.lock().call(Call::Disconnect)).map(drop)
    }
}

fn object_name(text: &str) -> MqResult<Name> {
    text.parse()
        .map_err(|error| Reason::UNKNOWN_OBJECT_NAME.because(format!("{text:?} is not a name: {error}")))
}
