//! One connection to a queue manager, for as long as it lasts.

use std::io::ErrorKind;

use bytes::Bytes;
use weir_types::{Answer, Call, GetRequest, MqError, MqResult, Reason};
use weir_wire::{FrameError, Reconnect, Request, Response, Welcome};

use crate::{Interrupter, Transport};

/// Asynchronous puts are sent when this much has gathered, or with the next call.
const SEND_AHEAD_BYTES: usize = 64 << 10;

pub(crate) struct Link {
    pub welcome: Welcome,

    pub reconnect: Reconnect,
    /// `None` once the connection has broken.
    transport: Option<Transport>,
}

impl Link {
    pub fn new(mut transport: Transport, welcome: Welcome, reconnect: Reconnect) -> Self {
        transport.socket.silence_max = weir_wire::silence_max(welcome.heartbeat_seconds);
        Self { welcome, reconnect, transport: Some(transport) }
    }

    pub fn call(&mut self, call: &Call, interrupter: Option<&Interrupter>) -> MqResult<Answer> {
        let limit = self.welcome.message_bytes_max;
        if let Call::Put(_, message, _) | Call::Distribute(_, message, _) = call
            && message.body.len() > limit as usize
        {
            let length = message.body.len();
            return Err(Reason::DATA_LENGTH_ERROR
                .because(format!("a message of {length} bytes is over the channel's MAXMSGL({limit})")));
        }
        let waits = match call {
            Call::Get(_, GetRequest { wait, .. }) | Call::GetAny(_, wait) => !wait.is_zero(),
            _ => false,
        };
        let queued = self.queue(&Request::Call(call))?;
        if !call.is_answered() {
            return if queued < SEND_AHEAD_BYTES { Ok(()) } else { self.send_queued() }
                .map(|()| Answer::Done);
        }
        match self.guarded(|transport| response(transport, interrupter.filter(|_| waits)))? {
            Response::Call(answer) => answer,
            _ => Err(out_of_step()),
        }
    }

    pub fn send_queued(&mut self) -> MqResult<()> {
        self.guarded(|transport| Ok(transport.flush()?))
    }

    /// Whether it is known to be over, so that a call made now would surely not arrive.
    pub fn has_ended(&self) -> bool {
        self.transport.as_ref().is_none_or(|transport| transport.socket.has_ended())
    }

    pub fn administer(&mut self, commands: Vec<Bytes>) -> MqResult<Vec<Vec<Bytes>>> {
        let count = commands.len();
        self.queue(&Request::Commands(commands))?;
        let (mut replies, mut parts) = (Vec::new(), Vec::new());
        while replies.len() < count {
            let Response::Command { part, is_last } = self.guarded(|transport| response(transport, None))?
            else {
                return Err(out_of_step());
            };
            parts.push(part);
            replies.extend(is_last.then(|| std::mem::take(&mut parts)));
        }
        Ok(replies)
    }

    /// Gives how much now waits to be sent.
    fn queue(&mut self, request: &Request<&Call>) -> MqResult<usize> {
        let transport = self.transport.as_mut().ok_or_else(already_broken)?;
        transport.queue(request).map_err(|error| Reason::DATA_LENGTH_ERROR.because(error.to_string()))?;
        Ok(transport.queued_bytes())
    }

    /// Any failure of I/O ends the connection for good, since a frame may be half sent.
    fn guarded<T>(&mut self, io: impl FnOnce(&mut Transport) -> Result<T, FrameError>) -> MqResult<T> {
        io(self.transport.as_mut().ok_or_else(already_broken)?).map_err(|error| {
            self.transport = None;
            let qmgr = self.welcome.qmgr;
            Reason::CONNECTION_BROKEN.because(format!(
                "the connection to {qmgr} broke, and the call's outcome is unknown: {error}"
            ))
        })
    }
}

impl Drop for Link {
    /// Asynchronous puts were meant to go, whether or not anyone waits for them.
    fn drop(&mut self) {
        let _broken = self.send_queued();
    }
}

fn response(transport: &mut Transport, interrupter: Option<&Interrupter>) -> Result<Response, FrameError> {
    transport.socket.interrupter = interrupter.cloned();
    loop {
        transport.flush()?;
        match transport.receive() {
            Ok(Response::Heartbeat) => {}
            Err(FrameError::Io(error)) if error.kind() == ErrorKind::WouldBlock => {
                transport.queue(&Request::<&Call>::Interrupt)?
            }
            response => return response,
        }
    }
}

fn already_broken() -> MqError {
    Reason::CONNECTION_BROKEN.because("the connection has already broken")
}

pub(crate) fn out_of_step() -> MqError {
    Reason::UNEXPECTED_ERROR.because("the queue manager answered a different request")
}
