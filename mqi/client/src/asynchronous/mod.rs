//! The client for async code, under tokio or any other executor.
//!
//! ```no_run
//! # async fn example() -> weir_client::MqResult<()> {
//! use weir_client::{Connector, GetRequest, Message, OpenOptions, asynchronous::Connection};
//!
//! let mut connection = Connection::connect(Connector::new("QM1")).await?;
//! let queue = connection.open("ORDERS", OpenOptions::OUTPUT | OpenOptions::INPUT_SHARED).await?;
//! queue.put(Message::text("one order")).await?;
//! let unit = connection.unit_of_work();
//! let got = unit.get(&queue, GetRequest::default()).await?;
//! unit.commit().await?;
//! # Ok(()) }
//! ```
//!
//! Each connection has a thread that makes the blocking client's calls, one at a time, so a get that
//! waits holds up the others on its connection. A call other than a get is made even if its future is
//! dropped after its first poll.

mod object;
mod worker;

use weir_types::{GetRequest, Got, Message, MqResult, OpenOptions, PutOptions};

use crate::Connector;
use crate::unit_of_work::in_syncpoint;
use object::Gets;
pub use object::Object;
use worker::{Remote, Worker};

/// If it and its objects are dropped, the unit of work is backed out.
pub struct Connection {
    inner: Remote<crate::Connection>,
    gets: Gets,
}

impl Connection {
    pub async fn connect(connector: Connector) -> MqResult<Self> {
        let worker = Worker::start()?;
        let connecting =
            move || connector.connect().and_then(|connection| Ok((connection.interrupter()?, connection)));
        let (interrupter, connection) = worker.run(connecting).await?;
        Ok(Self { inner: Remote::new(connection, worker), gets: Gets::new(interrupter.into()) })
    }

    pub async fn open(&self, queue: &str, options: OpenOptions) -> MqResult<Object> {
        let queue = queue.to_owned();
        self.open_with(move |connection| connection.open(&queue, options)).await
    }

    /// Opens an object in any other way, on the connection's thread.
    pub async fn open_with(
        &self,
        open: impl FnOnce(&crate::Connection) -> MqResult<crate::Object> + Send + 'static,
    ) -> MqResult<Object> {
        let worker = self.inner.worker.clone();
        let inner = self.with(move |connection| Ok(Remote::new(open(connection)?, worker))).await?;
        Ok(Object { inner, gets: self.gets.clone() })
    }

    /// Makes any other call, on the connection's thread.
    pub async fn with<T: Send + 'static>(
        &self,
        call: impl FnOnce(&crate::Connection) -> MqResult<T> + Send + 'static,
    ) -> MqResult<T> {
        self.inner.run(call).await
    }

    /// What is put and got through it takes effect at its `commit`, or not at all.
    pub fn unit_of_work(&mut self) -> UnitOfWork<'_> {
        UnitOfWork { connection: self, has_ended: false }
    }
}

/// Its objects must be those of its connection.
#[must_use = "it backs out when it is dropped"]
pub struct UnitOfWork<'a> {
    connection: &'a Connection,
    has_ended: bool,
}

impl UnitOfWork<'_> {
    pub async fn put(&self, queue: &Object, message: Message) -> MqResult<Message> {
        self.own(queue)?.put_with(message, PutOptions::SYNCPOINT).await
    }

    /// It waits for no answers: a put that fails makes the commit fail.
    pub async fn put_many(&self, queue: &Object, messages: Vec<Message>) -> MqResult<()> {
        self.own(queue)?.with(|queue| queue.send_all(messages, PutOptions::SYNCPOINT)).await
    }

    pub async fn get(&self, queue: &Object, request: GetRequest) -> MqResult<Got> {
        self.own(queue)?.get(in_syncpoint(request)).await
    }

    pub async fn get_many(&self, queue: &Object, request: GetRequest, count_max: u32) -> MqResult<Vec<Got>> {
        self.own(queue)?.get_many(in_syncpoint(request), count_max).await
    }

    pub async fn commit(mut self) -> MqResult<()> {
        self.has_ended = true;
        self.connection.with(crate::Connection::commit).await
    }

    fn own<'o>(&self, queue: &'o Object) -> MqResult<&'o Object> {
        queue.inner.value().check_is_of(self.connection.inner.value()).map(|_| queue)
    }
}

impl Drop for UnitOfWork<'_> {
    fn drop(&mut self) {
        if !self.has_ended {
            let connection = self.connection.inner.value().clone();
            self.connection.inner.worker.begin(move || connection.backout());
        }
    }
}
