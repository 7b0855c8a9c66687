//! A unit of work that backs out unless it is committed.

use weir_types::{GetOptions, GetRequest, Got, Message, MqResult, PutOptions, Reason};

use crate::{Connection, Object};

/// Its objects must be those of its connection.
#[must_use = "it backs out when it is dropped"]
pub struct UnitOfWork<'a> {
    connection: &'a Connection,
    has_ended: bool,
}

impl<'a> UnitOfWork<'a> {
    pub(crate) fn new(connection: &'a Connection) -> Self {
        Self { connection, has_ended: false }
    }

    pub fn put(&self, queue: &Object, message: &mut Message) -> MqResult<Option<Reason>> {
        queue.check_is_of(self.connection)?.put_with(message, PutOptions::SYNCPOINT)
    }

    /// It waits for no answers: a put that fails makes the commit fail.
    pub fn put_many(&self, queue: &Object, messages: impl IntoIterator<Item = Message>) -> MqResult<()> {
        queue.check_is_of(self.connection)?.send_all(messages, PutOptions::SYNCPOINT)
    }

    pub fn get(&self, queue: &Object, request: GetRequest) -> MqResult<Got> {
        queue.check_is_of(self.connection)?.get(in_syncpoint(request))
    }

    pub fn get_many(&self, queue: &Object, request: GetRequest, count_max: u32) -> MqResult<Vec<Got>> {
        queue.check_is_of(self.connection)?.get_many(in_syncpoint(request), count_max)
    }

    pub fn commit(mut self) -> MqResult<()> {
        self.has_ended = true;
        self.connection.commit()
    }
}

impl Drop for UnitOfWork<'_> {
    fn drop(&mut self) {
        if !self.has_ended {
            // This fails only if the connection has ended, which backed out too.
            let _ = self.connection.backout();
        }
    }
}

pub(crate) fn in_syncpoint(request: GetRequest) -> GetRequest {
    GetRequest { options: request.options | GetOptions::SYNCPOINT, ..request }
}
