//! MQGET: finding messages, and taking or browsing them.

use std::mem;
use std::sync::Arc;

use weir_types::{
    Descriptor, GetOptions, GetRequest, Got, Handle, Message, MqError, MqResult, Name, OpenOptions, Reason,
};

use crate::entry::{Entry, Held};
use crate::ready::{Criteria, token};
use crate::statistics::{Moved, Verb};
use crate::syncpoint::Unit;
use crate::{BodyId, ConnectionId, Content, Engine, Position, QueueId};

/// A get of several messages stops once it has this much.
const ANSWER_BYTES_MAX: usize = 4 << 20;
const UNDER_CURSOR: GetOptions = GetOptions::MSG_UNDER_CURSOR.union(GetOptions::BROWSE_MSG_UNDER_CURSOR);

pub struct Fetched {
    pub messages: Vec<Fetch>,
    /// The caller must say that it holds them before they are removed.
    pub unconfirmed: bool,
}

/// A message that a get found.
pub struct Fetch {
    pub body: BodyId,
    /// `None` until it is read from the store, if it is not in memory.
    pub content: Option<Arc<Content>>,
    pub(crate) removal: Removal,
    token: u128,
    persistent: bool,
    length: u32,
    bytes_max: u32,
    backout_count: u32,
    expiry: i32,
    warning: Option<Reason>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Removal {
    None,
    InSyncpoint,
    OutsideSyncpoint,
}

impl Fetch {
    /// A message that was only looked at may be gone by the time its body is read.
    pub fn is_reserved(&self) -> bool {
        self.removal != Removal::None
    }

    /// `None` if the content has not been read.
    pub fn into_got(self) -> Option<Got> {
        let stored = &self.content?.message;
        let descriptor =
            Descriptor { expiry: self.expiry, backout_count: self.backout_count as i32, ..stored.descriptor };
        let body = stored.body.slice(..self.length.min(self.bytes_max) as usize);
        Some(Got {
            message: Message::described(descriptor, body),
            length: self.length,
            token: self.token,
            warning: self.warning,
        })
    }
}

impl Engine {
    /// Returns no messages if none is available.
    pub(crate) fn get(
        &mut self,
        id: ConnectionId,
        handle: Handle,
        request: &GetRequest,
    ) -> MqResult<Fetched> {
        let options = request.options;
        let (queue, mut cursor) = self.check_get(id, handle, options)?;
        let mut criteria = match cursor {
            _ if !options.intersects(UNDER_CURSOR) => Criteria::new(&request.selection, queue, &self.ids),
            Some(position) => Criteria::only(position),
            None => Criteria::only(Position::LAST),
        };
        if options.contains(GetOptions::BROWSE_FIRST) {
            cursor = None;
        }
        // A channel must not send what is not yet stored.
        let sees_own_puts =
            options.contains(GetOptions::SYNCPOINT) && self.connections[&id].caller.is_application;
        let mut unit = mem::take(&mut self.connection_mut(id).unit);
        let (mut messages, mut outside, mut bytes, mut refusal) = (Vec::new(), Unit::default(), 0, Ok(()));
        while messages.len() < request.count_max.max(1) as usize && bytes < ANSWER_BYTES_MAX {
            if options.intersects(GetOptions::BROWSE_FIRST | GetOptions::BROWSE_NEXT) {
                criteria.from = criteria.from.max(cursor.map(Position::next));
            }
            let Some((position, fetch)) =
                self.find(queue, &criteria, Some(&unit).filter(|_| sees_own_puts), request)
            else {
                break;
            };
            let is_left = fetch.warning == Some(Reason::TRUNCATED_MSG_FAILED);
            match fetch.removal {
                Removal::None if is_left && !messages.is_empty() => break,
                Removal::None if is_left => {}
                Removal::None => {
                    cursor = Some(position);
                    self.tally_verb(
                        Some(queue),
                        Verb::Browse,
                        Some(Moved { persistent: fetch.persistent, length: fetch.length, queue_micros: 0 }),
                    );
                }
                Removal::OutsideSyncpoint => {
                    outside.gets.extend(self.take_for_get(queue, position, &mut unit))
                }
                Removal::InSyncpoint => {
                    refusal = self.check_room_in(&unit);
                    if refusal.is_err() {
                        break;
                    }
                    let taken = self.take_for_get(queue, position, &mut unit);
                    unit.gets.extend(taken);
                }
            }
            bytes += size_of::<Got>() + fetch.length.min(request.bytes_max) as usize;
            messages.push(fetch);
            if is_left || options.intersects(UNDER_CURSOR) {
                break;
            }
        }
        // Only what is in memory and may be lost is removed before the caller has it.
        let unconfirmed = outside.gets.iter().any(|held| held.entry.persistent)
            || !outside.gets.is_empty() && messages.iter().any(|fetch| fetch.content.is_none());
        let connection = self.connection_mut(id);
        connection.unit = unit;
        connection.handles.get_mut(&handle).expect("it was just checked").cursor = cursor;
        if unconfirmed {
            connection.unconfirmed = outside;
        } else {
            self.commit_unit(outside, Default::default());
        }
        if messages.is_empty() {
            refusal?;
            if options.intersects(UNDER_CURSOR) {
                return Err(
                    Reason::NO_MSG_UNDER_CURSOR.because("nothing has been browsed, or that message has gone")
                );
            }
        }
        Ok(Fetched { messages, unconfirmed })
    }

    /// For statistics and events.
    pub(crate) fn note_failed_get(
        &mut self,
        id: ConnectionId,
        handle: Handle,
        options: GetOptions,
        error: &MqError,
    ) {
        let Some(route) =
            self.handle(id, handle, OpenOptions::all()).ok().and_then(|object| object.route.clone())
        else {
            return;
        };
        self.tally_verb(
            Some(route.target()),
            if options.intersects(GetOptions::ANY_BROWSE) { Verb::Browse } else { Verb::Get },
            None,
        );
        self.raise_refusal(Some(id), (self.queue(route.first()).settings.name, Name::BLANK), error);
    }

    fn check_get(
        &self,
        id: ConnectionId,
        handle: Handle,
        options: GetOptions,
    ) -> MqResult<(QueueId, Option<Position>)> {
        check_options(options)?;
        self.fail_if_quiescing(options.contains(GetOptions::FAIL_IF_QUIESCING))?;
        if options.contains(GetOptions::MSG_UNDER_CURSOR) {
            self.handle(id, handle, OpenOptions::BROWSE)?;
        }
        let needed = if options.intersects(GetOptions::ANY_BROWSE) {
            OpenOptions::BROWSE
        } else {
            OpenOptions::ANY_INPUT
        };
        let object = self.handle(id, handle, needed)?;
        let route = object.queue_route();
        match route.path.iter().map(|&id| &self.queue(id).settings).find(|settings| !settings.get_enabled) {
            Some(settings) => {
                Err(Reason::GET_INHIBITED.because(format!("{} has GET(DISABLED)", settings.name)))
            }
            None => Ok((route.target(), object.cursor)),
        }
    }

    /// The first match that has not expired. The puts of `unit` count too.
    fn find(
        &mut self,
        queue: QueueId,
        criteria: &Criteria,
        unit: Option<&Unit>,
        request: &GetRequest,
    ) -> Option<(Position, Fetch)> {
        let now = self.clock.micros();
        let is_alive = |entry: &Entry| entry.expires().is_none_or(|due| due > now);
        let own = criteria.bounds().zip(unit).and_then(|((from, to), unit)| {
            let mut puts = unit
                .puts
                .range((queue, from)..=(queue, to))
                .map(|(_, put)| (put.held.position, &put.held.entry));
            puts.find(|(_, entry)| criteria.matches(entry) && is_alive(entry))
        });
        loop {
            let ready = self.queues.get_mut(&queue)?.ready.find(criteria);
            let (position, entry) =
                [own, ready].into_iter().flatten().min_by_key(|(position, _)| *position)?;
            if is_alive(entry) {
                let content = self.bodies.get(position.body());
                return Some((
                    position,
                    fetch(token(queue, position), position, entry, content, request, now),
                ));
            }
            self.expire(queue, position);
        }
    }

    fn take_for_get(&mut self, id: QueueId, position: Position, unit: &mut Unit) -> Option<Held> {
        let held = self.take(id, position).or_else(|| {
            self.queue_mut(id).depth_by_priority[usize::from(position.priority())] -= 1;
            unit.puts.remove(&(id, position)).map(|put| put.held)
        })?;
        let (now, queue) = (self.clock.now, self.queue_mut(id));
        let waited = now.monotonic_micros - held.entry.arrived;
        queue.queue_time.add(waited);
        queue.last_get = Some(now.wall);
        let moved =
            Moved { persistent: held.entry.persistent, length: held.entry.length, queue_micros: waited };
        self.tally_verb(Some(id), Verb::Get, Some(moved));
        self.note_get(id, 1);
        Some(held)
    }

    /// For showing what is held, such as the messages that a channel has in doubt.
    pub(crate) fn peek(&self, held: &Held) -> Fetch {
        let request = GetRequest::new(GetOptions::BROWSE_NEXT);
        let content = self.bodies.get(held.position.body());
        fetch(
            token(held.queue, held.position),
            held.position,
            &held.entry,
            content,
            &request,
            self.clock.micros(),
        )
    }
}

fn fetch(
    token: u128,
    position: Position,
    entry: &Entry,
    content: Option<Arc<Content>>,
    request: &GetRequest,
    now: i64,
) -> Fetch {
    let has = |options| request.options.intersects(options);
    let warning = (entry.length > request.bytes_max).then_some(if has(GetOptions::ACCEPT_TRUNCATED_MSG) {
        Reason::TRUNCATED_MSG_ACCEPTED
    } else {
        Reason::TRUNCATED_MSG_FAILED
    });
    let removal = if has(GetOptions::ANY_BROWSE) || warning == Some(Reason::TRUNCATED_MSG_FAILED) {
        Removal::None
    } else if has(GetOptions::SYNCPOINT) || has(GetOptions::SYNCPOINT_IF_PERSISTENT) && entry.persistent {
        Removal::InSyncpoint
    } else {
        Removal::OutsideSyncpoint
    };
    Fetch {
        body: position.body(),
        content,
        removal,
        token,
        persistent: entry.persistent,
        length: entry.length,
        bytes_max: request.bytes_max,
        backout_count: entry.backout_count,
        expiry: entry.tenths_left(now),
        warning,
    }
}

fn check_options(options: GetOptions) -> MqResult<()> {
    let transactional = GetOptions::SYNCPOINT | GetOptions::SYNCPOINT_IF_PERSISTENT;
    let several = |of: GetOptions| (options & of).bits().count_ones() > 1;
    let fault = if !GetOptions::all().contains(options) {
        "a get option is not one that Weir supports"
    } else if several(transactional | GetOptions::NO_SYNCPOINT) {
        "a get takes only one syncpoint option"
    } else if several(GetOptions::ANY_BROWSE | GetOptions::MSG_UNDER_CURSOR) {
        "a get takes only one browse or cursor option"
    } else if options.intersects(GetOptions::ANY_BROWSE) && options.intersects(transactional) {
        "a browse cannot be under syncpoint"
    } else {
        return Ok(());
    };
    Err(Reason::OPTIONS_ERROR.because(fault))
}
