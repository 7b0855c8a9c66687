//! What an Hconn stands for, and which threads may use it when.

use std::sync::{Arc, LazyLock, OnceLock};
use std::thread::{self, ThreadId};

use parking_lot::{Mutex, RwLock};
use pollster::block_on;
use weir_client::{Answer, Call, ClientSession, Connector, Handle, MqResult, Opened, Reason, Session};

use crate::abi::*;
use crate::callbacks::Callbacks;
use crate::handles::Handles;
use crate::outcome::{ensure, fail};
use crate::process;

static CONNECTIONS: LazyLock<RwLock<Handles<Arc<Connection>>>> = LazyLock::new(RwLock::default);

#[derive(Clone, Copy, PartialEq)]
pub enum Sharing {
    /// Only with its callbacks.
    None(ThreadId),
    Block,
    NoBlock,
}

pub struct Connection {
    pub handle: i32,
    pub sharing: Sharing,
    generation: u32,
    pub link: Mutex<Link>,
    pub callbacks: Callbacks,
}

/// What one call at a time has to itself.
pub struct Link {
    pub session: ClientSession,
    pub objects: Handles<Object>,
    pub has_unit_of_work: bool,
}

/// What an Hobj or an Hsub stands for.
pub enum Object {
    Single(Opened),
    Subscription(Handle),
    /// A distribution list, with nothing for a destination that did not open.
    List(Vec<Option<Opened>>),
}

impl Connection {
    pub fn add(connector: Connector, sharing: Sharing) -> MqResult<i32> {
        let own_handle = Arc::new(OnceLock::new());
        let listening = Arc::clone(&own_handle);
        let listener = move |reason: Reason| {
            listening
                .get()
                .iter()
                .flat_map(|&&handle| Self::get(handle))
                .for_each(|own| own.report_reconnection(reason.0));
        };
        let session = connector.on_reconnect(listener).session()?;
        let link = Mutex::new(Link { session, objects: Handles::default(), has_unit_of_work: false });
        let (generation, callbacks) = (process::generation(), Callbacks::default());
        let handle =
            CONNECTIONS.write().add(|handle| Arc::new(Self { handle, sharing, generation, link, callbacks }));
        Ok(*own_handle.get_or_init(|| handle))
    }

    /// For any thread.
    pub fn get(handle: i32) -> MqResult<Arc<Self>> {
        let connection = CONNECTIONS.read().get(&handle).cloned();
        let connection = connection
            .ok_or_else(|| fail(MQRC_HCONN_ERROR, format!("{handle} is not the handle of a connection")))?;
        let is_own = connection.generation == process::generation();
        ensure(is_own, MQRC_HCONN_ERROR, "the connection belongs to the parent of this process")?;
        Ok(connection)
    }

    /// For a thread that may use it.
    pub fn find(handle: i32) -> MqResult<Arc<Self>> {
        let connection = Self::get(handle)?;
        if let Sharing::None(owner) = connection.sharing {
            let may_use = owner == thread::current().id() || connection.callbacks.is_dispatching_thread();
            ensure(
                may_use,
                MQRC_HCONN_ERROR,
                "the connection is another thread's: see MQCNO_HANDLE_SHARE_BLOCK",
            )?;
        }
        Ok(connection)
    }

    pub fn remove(&self) {
        CONNECTIONS.write().remove(&self.handle);
    }

    /// Runs one call.
    pub fn with<T>(&self, call: impl FnOnce(&mut Link) -> MqResult<T>) -> MqResult<T> {
        let result = {
            let _turn = self.callbacks.admit(self.sharing != Sharing::NoBlock)?;
            call(&mut self.link.lock())
        };
        result.inspect_err(|error| self.report_if_ended(error))
    }
}

pub fn with_link<T>(connection: i32, call: impl FnOnce(&mut Link) -> MqResult<T>) -> MqResult<T> {
    Connection::find(connection)?.with(call)
}

impl Link {
    pub fn call(&mut self, call: Call) -> MqResult<Answer> {
        block_on(self.session.call(call))
    }

    pub fn object(&self, handle: i32) -> MqResult<&Object> {
        let unknown = || fail(MQRC_HOBJ_ERROR, format!("{handle} is not the handle of an open object"));
        self.objects.get(&handle).ok_or_else(unknown)
    }

    pub fn opened(&self, handle: i32) -> MqResult<&Opened> {
        match self.object(handle)? {
            Object::Single(opened) => Ok(opened),
            _ => Err(fail(MQRC_HOBJ_ERROR, "this call cannot take a subscription or a distribution list")),
        }
    }
}

pub fn wrong_answer() -> weir_client::MqError {
    fail(MQRC_UNEXPECTED_ERROR, "the queue manager's answer does not fit the call")
}
