//! Connections, and the dispatch of their calls.

use std::collections::BTreeMap;
use std::mem;

use weir_objects::{Authorities, ObjectType};
use weir_types::pcf::selector;
use weir_types::{
    Answer, AsyncStatus, Call, GetOptions, Handle, MqError, MqResult, Name, Reason, Target, Text,
};

use crate::handle::OpenObject;
use crate::syncpoint::Unit;
use crate::waiting::{Served, Wait};
use crate::{Engine, Origin, Refused, Ticket};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ConnectionId(pub u64);

impl std::fmt::Display for ConnectionId {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:016X}", self.0)
    }
}

/// Who is connecting, as the server has established it.
#[derive(Clone, Debug)]
pub struct Caller {
    pub origin: Origin,
    pub application: Text<28>,
    pub process_id: u32,
    /// For a channel's agent or a client: the channel, and the address of the other end.
    pub channel: Option<(Name, String)>,
    /// Message channels and the queue manager's own tasks are not applications: they do not hold up a
    /// quiesce, and their backouts are no fault of a message.
    pub is_application: bool,
}

pub(crate) struct Connection {
    pub caller: Caller,
    /// The queue manager at the other end, for a channel's agent.
    pub partner: Name,
    pub handles: BTreeMap<Handle, OpenObject>,
    pub last_handle: Handle,
    pub unit: Unit,
    /// Gets made outside syncpoint, which the caller has yet to say that it holds.
    pub unconfirmed: Unit,
    /// The first asynchronous put outside syncpoint to fail since the last flush.
    pub unreported: Option<MqError>,
    pub async_status: AsyncStatus,
    pub wait: Wait,
    pub ticket: Ticket,
}

pub enum Outcome {
    Answer(Answer),
    /// A get failed, or found messages, some of which may have to be read from the store.
    Served(Served),
    /// A get is waiting: call `end_wait` when woken, or at its time limit.
    Waiting,
}

impl Engine {
    pub fn connect(&mut self, caller: Caller) -> MqResult<ConnectionId> {
        self.fail_if_quiescing(caller.is_application)?;
        if caller.is_application {
            let allowed = self.check_authority(&caller.origin, (ObjectType::Qmgr, ""), Authorities::CONNECT);
            allowed.inspect_err(|_| {
                self.raise_not_authorized(
                    Refused::Connect,
                    caller.origin.user(),
                    &caller.application.to_text(),
                    Vec::new(),
                )
            })?;
        }
        let id = self.next_connection_id;
        self.next_connection_id.0 += 1;
        let (handles, unit, unconfirmed, unreported, async_status, wait, ticket) = Default::default();
        let connection = Connection {
            partner: Name::BLANK,
            caller,
            handles,
            last_handle: Handle(0),
            unit,
            unconfirmed,
            unreported,
            async_status,
            wait,
            ticket,
        };
        self.connections.insert(id, connection);
        self.tally_call(selector::CONNS);
        Ok(id)
    }

    /// The connection has gone: backs out its work and closes what it had open.
    pub fn end_connection(&mut self, id: ConnectionId) {
        if let Ok((_, Ok(unseen))) = self.end_wait(id) {
            self.return_unseen(id, &unseen);
        }
        self.return_unconfirmed(id);
        self.backout(id);
        self.close_all(id);
        self.connections.remove(&id);
        self.serve_waiters();
    }

    /// Nothing may be sent to the caller until `ticket_of` the connection is synced.
    pub fn call(&mut self, id: ConnectionId, call: Call) -> MqResult<Outcome> {
        let promises = self.journal.promises;
        let ends_unit = matches!(call, Call::Commit | Call::Backout | Call::Confirm);
        let result = self.dispatch(id, call);
        if ends_unit {
            self.delete_abandoned_queues();
        }
        if self.journal.promises != promises || self.is_backlogged() {
            self.connection_mut(id).ticket = self.journal.open_ticket();
        }
        self.serve_waiters();
        result
    }

    fn dispatch(&mut self, id: ConnectionId, call: Call) -> MqResult<Outcome> {
        let done = |()| Answer::Done;
        let warned = |warning: Option<Reason>| warning.map_or(Answer::Done, Answer::Warning);
        let is_queue =
            |handle: &Handle| self.any_handle(id, *handle).is_ok_and(|object| object.route().is_some());
        let counted = match &call {
            Call::Open(Target::Queue { .. }, _) => Some(selector::OPENS),
            Call::Close(handle, _) if is_queue(handle) => Some(selector::CLOSES),
            Call::Inquire(handle, _) if is_queue(handle) => Some(selector::INQS),
            Call::Set(..) => Some(selector::SETS),
            _ => None,
        };
        let answer = match call {
            Call::Open(target, options) => self.open(id, &target, options).map(Answer::Opened),
            Call::Close(handle, options) => self.close(id, handle, options).map(warned),
            Call::Put(target, message, request) => self.put(id, &target, message, &request).map(Answer::Put),
            Call::Distribute(recipients, message, request) => {
                self.distribute(id, &recipients, *message, &request).map(Answer::Distributed)
            }
            Call::Get(handle, request) if request.options.contains(GetOptions::UNLOCK) => {
                self.get_unlock((id, handle), request.options).map(warned)
            }
            Call::Get(handle, request) => {
                let may_wait = !request.wait.is_zero();
                return self.get_or_wait(id, &[(handle, request)], may_wait);
            }
            Call::GetAny(gets, _) if gets.len() > self.limits.handles_max => {
                Err(Reason::HANDLE_NOT_AVAILABLE.because("one call makes at most MAXHANDS gets"))
            }
            Call::GetAny(gets, wait) => return self.get_or_wait(id, &gets, !wait.is_zero()),
            Call::Subscribe(request) => {
                let subscribed =
                    self.subscribe(id, &request).map(|subscribed| Answer::Subscribed(subscribed.into()));
                subscribed.inspect_err(|error| {
                    self.raise_refusal(Some(id), (request.topic.object, Name::BLANK), error)
                })
            }
            Call::RequestPublications(handle) => {
                self.request_publications(id, handle).map(Answer::Publications)
            }
            Call::AsyncStatus => {
                let connection = self.connection_mut(id);
                connection.unreported = None;
                Ok(Answer::AsyncStatus(mem::take(&mut connection.async_status)))
            }
            Call::Confirm => {
                let unit = mem::take(&mut self.connection_mut(id).unconfirmed);
                self.commit_unit(unit, self.ticket_of(id));
                Ok(Answer::Done)
            }
            Call::Return(tokens) => {
                self.return_lent(id, &tokens.into_iter().collect());
                Ok(Answer::Done)
            }
            Call::Commit => {
                let committed = self.commit(id);
                self.tally_call(if committed.is_ok() { selector::COMMITS } else { selector::COMMITS_FAILED });
                committed.map(done)
            }
            Call::Backout => {
                self.tally_call(selector::BACKOUTS);
                self.backout(id);
                Ok(Answer::Done)
            }
            Call::Flush => self.flush(id).map(done),
            Call::Inquire(handle, selectors) => self.inquire(id, handle, &selectors).map(Answer::Attributes),
            Call::Set(handle, values) => self.set(id, handle, values).map(done),
            Call::Disconnect => {
                let committed = self.commit(id);
                self.close_all(id);
                committed.and(self.flush(id)).map(done)
            }
        };
        counted.filter(|_| answer.is_ok()).into_iter().for_each(|selector| self.tally_call(selector));
        answer.map(Outcome::Answer)
    }

    fn flush(&mut self, id: ConnectionId) -> MqResult<()> {
        self.connection_mut(id).unreported.take().map_or(Ok(()), Err)
    }
}
