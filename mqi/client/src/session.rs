//! The client's `Session`.

use bytes::Bytes;
use weir_types::{Answer, Call, GetOptions, GetRequest, Handle, MqResult, Name, Reason, Selection, Session};
use weir_wire::Reconnect;

use crate::link::Link;
use crate::read_ahead::ReadAhead;
use crate::reconnection::Reconnection;
use crate::{Connector, Interrupter};

/// Its futures block, and are ready at their first poll.
pub struct ClientSession {
    link: Link,
    reconnection: Option<Reconnection>,
    read_ahead: ReadAhead,
    interrupter: Option<Interrupter>,
    /// The unit of work holds a message that the application never saw, and so must not commit.
    is_unit_spoiled: bool,
}

impl ClientSession {
    pub(crate) fn new(connector: &Connector, link: Link) -> Self {
        let reconnection = matches!(link.reconnect, Reconnect::Yes | Reconnect::Qmgr)
            .then(|| Reconnection::new(connector.clone()));
        Self {
            link,
            reconnection,
            read_ahead: ReadAhead::default(),
            interrupter: None,
            is_unit_spoiled: false,
        }
    }

    pub fn qmgr(&self) -> Name {
        self.link.welcome.qmgr
    }

    /// The queue manager's, as it was when the connection was made.
    pub fn ccsid(&self) -> i32 {
        self.link.welcome.ccsid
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

    /// Sends the asynchronous puts that have gathered, and waits for no answer.
    pub fn send_queued(&mut self) -> MqResult<()> {
        self.link.send_queued()
    }

    /// Runs encoded administration commands in order, and returns the encoded parts of each reply.
    pub fn administer(&mut self, commands: Vec<Bytes>) -> MqResult<Vec<Vec<Bytes>>> {
        let replies = commands.chunks(weir_wire::COMMANDS_MAX).map(|some| self.link.administer(some.into()));
        replies.collect::<MqResult<Vec<_>>>().map(|replies| replies.concat())
    }

    /// For the answer to a get whose caller has gone.
    pub(crate) fn abandon(&mut self, handle: Handle, request: GetRequest, answer: Answer) {
        let Answer::Got { mut messages, unconfirmed } = answer else { return };
        if unconfirmed {
            // Any get returns what was not confirmed to its queue, and no message has this token.
            let selection = Selection { token: Some(u128::MAX), ..Selection::default() };
            return drop(self.send(Call::Get(handle, GetRequest { selection, ..GetRequest::default() })));
        }
        messages.retain(|got| got.warning != Some(Reason::TRUNCATED_MSG_FAILED));
        let has_persistent = messages.iter().any(|got| got.message.descriptor.is_persistent());
        if request.options.contains(GetOptions::SYNCPOINT)
            || has_persistent && request.options.contains(GetOptions::SYNCPOINT_IF_PERSISTENT)
        {
            self.is_unit_spoiled |= !messages.is_empty();
        } else if !request.options.intersects(GetOptions::ANY_BROWSE) {
            self.read_ahead.put_back(handle, request, messages);
        }
    }

    fn send(&mut self, call: Call) -> MqResult<Answer> {
        let Self { link, reconnection, read_ahead, interrupter, .. } = self;
        read_ahead.call(call, |call| match reconnection {
            Some(reconnection) => reconnection.call(link, call, interrupter.as_ref()),
            None => link.call(&call, interrupter.as_ref()),
        })
    }
}

impl Session for ClientSession {
    async fn call(&mut self, call: Call) -> MqResult<Answer> {
        if self.is_unit_spoiled && call.ends_unit() {
            self.is_unit_spoiled = false;
            if !matches!(call, Call::Backout) {
                self.send(Call::Backout)?;
                return Err(Reason::BACKED_OUT
                    .because("a get in the unit of work was dropped after it had found a message"));
            }
        }
        self.send(call)
    }
}
