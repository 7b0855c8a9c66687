//! The client's `Session`.

use bytes::Bytes;
use weir_types::{Answer, Call, MqResult, Name, Reason, Session};

use crate::Interrupter;
use crate::link::Link;

/// Its futures block, and are ready at their first poll.
pub struct ClientSession {
    link: Link,
    interrupter: Option<Interrupter>,
}

impl ClientSession {
    pub(crate) fn new(link: Link) -> Self {
        Self { link, interrupter: None }
    }

    pub fn qmgr(&self) -> Name {
        self.link.welcome.qmgr
    }

    /// Its channel's DEFRECON.
    pub fn default_reconnect(&self) -> weir_wire::Reconnect {
        self.link.reconnect
    }

    /// As DISPLAY CONN shows it, in hexadecimal.
    pub fn connection_id(&self) -> u64 {
        self.link.welcome.connection
    }

    pub fn interrupter(&mut self) -> MqResult<Interrupter> {
        let made = self.interrupter.take().map_or_else(Interrupter::new, Ok);
        Ok(self
            .interrupter
            .insert(made.map_err(|error| Reason::RESOURCE_PROBLEM.because(error.to_string()))?)
            .clone())
    }

    /// Runs encoded administration commands in order, and returns the encoded parts of each reply.
    pub fn administer(&mut self, commands: Vec<Bytes>) -> MqResult<Vec<Vec<Bytes>>> {
        self.link.administer(commands)
    }
}

impl Session for ClientSession {
    async fn call(&mut self, call: Call) -> MqResult<Answer> {
        self.link.call(call, self.interrupter.as_ref())
    }
}
