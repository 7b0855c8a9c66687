//! Weir as a `Broker`, through the Rust client.

use std::time::Duration;

use weir_client::{Connection, Connector, GetOptions, GetRequest, Message, Object, OpenOptions, PutOptions};

use crate::{Broker, Client, Queue, Result};

/// Only a run that has gone wrong waits this long.
const WAIT: Duration = Duration::from_secs(60);

pub struct Weir {
    pub connector: Connector,
    /// For requests, and for replies. Nothing else may use them.
    pub queues: [String; 2],
}

struct WeirClient {
    connection: Connection,
    queues: [Object; 2],
    persistent: bool,
    has_uncommitted: bool,
}

impl Broker for Weir {
    fn connect(&self, persistent: bool) -> Result<Box<dyn Client>> {
        let connection = self.connector.connect()?;
        let [requests, replies] = self
            .queues
            .each_ref()
            .map(|name| connection.open(name, OpenOptions::OUTPUT | OpenOptions::INPUT_SHARED));
        Ok(Box::new(WeirClient {
            connection,
            queues: [requests?, replies?],
            persistent,
            has_uncommitted: false,
        }))
    }
}

impl WeirClient {
    fn put_with(&self, queue: Queue, body: Vec<u8>, options: PutOptions) -> Result {
        self.queues[queue as usize].put_with(&mut Message::new(body).persistent(self.persistent), options)?;
        Ok(())
    }
}

impl Client for WeirClient {
    fn put(&mut self, queue: Queue, body: Vec<u8>) -> Result {
        self.put_with(queue, body, PutOptions::NO_SYNCPOINT)
    }

    fn send(&mut self, queue: Queue, body: Vec<u8>) -> Result {
        self.has_uncommitted = self.persistent;
        self.put_with(
            queue,
            body,
            PutOptions::ASYNC_RESPONSE
                | if self.persistent { PutOptions::SYNCPOINT } else { PutOptions::NO_SYNCPOINT },
        )
    }

    fn confirm(&mut self) -> Result {
        if self.persistent { self.acknowledge() } else { Ok(self.connection.flush()?) }
    }

    fn take(&mut self, queue: Queue, count_max: u64, each: &mut dyn FnMut(&[u8])) -> Result {
        let commits_first = std::mem::replace(&mut self.has_uncommitted, self.persistent);
        let request =
            GetRequest { commits_first, ..GetRequest::new(GetOptions::SYNCPOINT_IF_PERSISTENT).wait(WAIT) };
        self.queues[queue as usize]
            .get_many(request, count_max as u32)?
            .iter()
            .for_each(|got| each(&got.message.body));
        Ok(())
    }

    fn acknowledge(&mut self) -> Result {
        if std::mem::take(&mut self.has_uncommitted) {
            self.connection.commit()?;
        }
        Ok(())
    }

    /// It commits with the request's removal.
    fn reply(&mut self, body: Vec<u8>) -> Result {
        if self.persistent { self.send(Queue::Replies, body) } else { self.put(Queue::Replies, body) }
    }
}
