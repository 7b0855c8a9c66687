//! MQGET: taking or browsing the messages that a search finds.

mod options;

use std::mem;

use weir_types::{
    GetOptions, GetRequest, Got, Handle, MqError, MqResult, Name, OpenOptions, Reason, Selection,
};

use self::options::{FLAGGING, MOVING_CURSOR, PROPERTY_OPTIONS, SHARED_MARKING, UNDER_CURSOR, check_options};
use crate::entry::{Entry, Held, IdHash};
use crate::fetch::{Fetch, Fetched, Presentation, Removal};
use crate::grouping::{GroupPlace, Manner, Step};
use crate::queue::PropertyControl;
use crate::ready::Criteria;
use crate::search::{Search, WHOLE};
use crate::statistics::{Moved, Verb};
use crate::syncpoint::{Rewind, Unit};
use crate::view::Holder;
use crate::{ConnectionId, Engine, Position, QueueId};

/// A get of several messages stops once it has this much.
const ANSWER_BYTES_MAX: usize = 4 << 20;

/// How far a handle has browsed.
#[derive(Clone, Copy, Default)]
pub(crate) struct Cursor {
    /// The message that was last browsed.
    under: Option<Position>,
    /// Browsing goes on after this, which in logical order is a group's first message.
    passed: Option<Position>,
    is_logical: bool,
    group: Option<Step<IdHash>>,
}

/// One call, and the state that it has taken from its connection and handle.
struct Get<'a> {
    request: &'a GetRequest,
    queue: QueueId,
    holder: Holder,
    criteria: Criteria,
    control: PropertyControl,
    is_application: bool,
    cursor: Cursor,
    /// The group that the handle's destructive gets have begun.
    group: Option<Step<IdHash>>,
    unit: Unit,
    outside: Unit,
    fetched: Fetched,
    bytes: usize,
}

/// A message that has been found: one entry, or several segments.
struct Choice {
    first: Fetch,
    segments: Vec<Fetch>,
    /// The places of the first entry and of the last.
    places: [Option<GroupPlace<IdHash>>; 2],
    persistent: bool,
    may_be_lent: bool,
    presentation: Presentation,
}

impl Get<'_> {
    fn has(&self, options: GetOptions) -> bool {
        self.request.options.intersects(options)
    }

    fn current_group(&self) -> Option<Step<IdHash>> {
        if self.has(GetOptions::ANY_BROWSE) { self.cursor.group } else { self.group }
    }

    /// The step that this get must follow, because it is in logical order.
    fn followed(&self) -> Option<Step<IdHash>> {
        self.current_group().filter(|_| self.has(GetOptions::LOGICAL_ORDER) && !self.has(UNDER_CURSOR))
    }

    fn search(&self) -> MqResult<Search<'_>> {
        let (mut criteria, mut options) = (self.criteria, self.request.options);
        if self.has(UNDER_CURSOR) {
            criteria = Criteria::only(self.cursor.under.unwrap_or(Position::LAST));
            options -= GetOptions::ALL_MSGS_AVAILABLE | GetOptions::ALL_SEGMENTS_AVAILABLE;
        } else if let Some(step) = self.followed() {
            if self.has(GetOptions::COMPLETE_MSG) && !step.place.ends_message() {
                return Err(step.incomplete());
            }
            criteria = Criteria::after(&step.place);
        } else {
            if self.has(GetOptions::LOGICAL_ORDER) {
                criteria.require((Some(1), Some(0)));
            }
            if self.has(MOVING_CURSOR) {
                criteria.from = criteria.from.max(self.cursor.passed.map(Position::next));
            }
        }
        if self.has(GetOptions::COMPLETE_MSG) {
            criteria.require((None, Some(0)));
        }
        // What has been begun can no longer be whole.
        if let Some(step) = self.current_group() {
            options -= if step.place.ends_message() {
                GetOptions::ALL_MSGS_AVAILABLE
            } else {
                WHOLE - GetOptions::COMPLETE_MSG
            };
        }
        let is_sifted = !self.has(UNDER_CURSOR) && self.followed().is_none();
        // A channel must not send what is not yet stored.
        let unit = Some(&self.unit).filter(|_| self.is_application && self.has(GetOptions::SYNCPOINT));
        Ok(Search { queue: self.queue, holder: self.holder, criteria, options, is_sifted, unit })
    }

    fn removal(&self, choice: &Choice) -> Removal {
        if self.has(GetOptions::ANY_BROWSE) || choice.presentation.is_left() {
            Removal::None
        } else if self.has(GetOptions::SYNCPOINT)
            || self.has(GetOptions::SYNCPOINT_IF_PERSISTENT) && choice.persistent
        {
            Removal::InSyncpoint
        } else {
            Removal::OutsideSyncpoint
        }
    }

    fn manner(&self, choice: &Choice) -> Manner {
        Manner {
            persistent: choice.persistent,
            in_syncpoint: self.removal(choice) == Removal::InSyncpoint,
            is_logical: self.has(GetOptions::LOGICAL_ORDER),
        }
    }
}

impl Engine {
    /// What it returns is empty if no message is available.
    pub(crate) fn get(&mut self, holder: Holder, request: &GetRequest) -> MqResult<Fetched> {
        let mut get = self.begin_get(holder, request)?;
        let count_max = if get.has(UNDER_CURSOR | GetOptions::LOCK) { 1 } else { request.count_max.max(1) };
        let (mut count, mut may_go_on) = (0, Ok(true));
        while may_go_on == Ok(true) && count < count_max && get.bytes < ANSWER_BYTES_MAX {
            (count, may_go_on) = (count + 1, self.get_next(&mut get));
        }
        let fetched = self.end_get(get);
        if fetched.is_empty() {
            may_go_on?;
            if request.options.intersects(UNDER_CURSOR) {
                return Err(
                    Reason::NO_MSG_UNDER_CURSOR.because("nothing has been browsed, or that message has gone")
                );
            }
        }
        Ok(fetched)
    }

    fn begin_get<'a>(&mut self, holder @ (id, handle): Holder, request: &'a GetRequest) -> MqResult<Get<'a>> {
        let options = request.options;
        check_options(request)?;
        self.fail_if_quiescing(options.contains(GetOptions::FAIL_IF_QUIESCING))?;
        if options.contains(GetOptions::MSG_UNDER_CURSOR) {
            self.handle(id, handle, OpenOptions::BROWSE)?;
        }
        let is_browse = options.intersects(GetOptions::ANY_BROWSE);
        let object =
            self.handle(id, handle, if is_browse { OpenOptions::BROWSE } else { OpenOptions::ANY_INPUT })?;
        if options.intersects(SHARED_MARKING) && !object.options.contains(OpenOptions::CO_OP) {
            return Err(
                Reason::OPTIONS_ERROR.because("a shared mark needs a handle that was opened with CO_OP")
            );
        }
        let route = object.route().expect("only a queue is opened to be read");
        if let Some(settings) =
            route.path.iter().map(|&id| &self.queue(id).settings).find(|it| !it.get_enabled)
        {
            return Err(Reason::GET_INHIBITED.because(format!("{} has GET(DISABLED)", settings.name)));
        }
        let cursor =
            if options.contains(GetOptions::BROWSE_FIRST) { Cursor::default() } else { object.cursor };
        let is_logical = options.contains(GetOptions::LOGICAL_ORDER);
        if options.contains(GetOptions::BROWSE_NEXT)
            && cursor.under.is_some()
            && cursor.is_logical != is_logical
        {
            return Err(
                Reason::INCONSISTENT_BROWSE.because("only BROWSE_FIRST may take up or drop LOGICAL_ORDER")
            );
        }
        let (queue, saves_context) = (route.target(), object.options.contains(OpenOptions::SAVE_ALL_CONTEXT));
        let get = Get {
            request,
            queue,
            holder,
            criteria: self.criteria(queue, &request.selection, object.selection.as_deref()),
            control: self.queue(route.first()).settings.property_control,
            is_application: self.connections[&id].caller.is_application,
            cursor,
            group: object.unfinished.get,
            unit: mem::take(&mut self.connection_mut(id).unit),
            outside: Unit::default(),
            fetched: Fetched { saves_context, ..Fetched::default() },
            bytes: 0,
        };
        if is_browse {
            let _ = self.unlock(queue, holder);
        }
        Ok(get)
    }

    /// `selected` is what the handle's selector asks, if it only compares ids.
    pub(crate) fn criteria(
        &self,
        queue: QueueId,
        asked: &Selection,
        selected: Option<&Selection>,
    ) -> Criteria {
        let criteria = Criteria::new(asked, queue, &self.ids);
        selected.map_or(criteria, |selected| criteria.with_ids_of(&Criteria::new(selected, queue, &self.ids)))
    }

    /// Returns whether it is worth looking for another.
    fn get_next(&mut self, get: &mut Get) -> MqResult<bool> {
        let is_first = get.fetched.messages.is_empty();
        let found = self.search(&get.search()?).unwrap_or_else(|unjudged| {
            get.fetched.unjudged = Some(unjudged).filter(|_| is_first);
            None
        });
        let Some(position) = found else { return Ok(false) };
        let mut choice = self.choose(get, position)?;
        let (removal, is_left) = (get.removal(&choice), choice.presentation.is_left());
        let may_go_ahead =
            if get.has(GetOptions::SYNCPOINT) { choice.may_be_lent } else { !choice.persistent };
        let comes_alone = is_left || get.request.reads_ahead && !may_go_ahead;
        match removal {
            _ if comes_alone && !is_first => return Ok(false),
            Removal::None if is_left => {}
            Removal::None => self.browse(get, &choice),
            Removal::InSyncpoint | Removal::OutsideSyncpoint => self.remove(get, &mut choice)?,
        }
        get.unit.has_lent |= get.request.reads_ahead && removal == Removal::InSyncpoint && !is_first;
        let Choice { mut first, segments, presentation, .. } = choice;
        // All of it is read, however little the caller takes.
        get.bytes += size_of::<Got>() + presentation.length.max(first.bytes) as usize;
        first.presentation = Some(presentation);
        get.fetched.messages.extend([first].into_iter().chain(segments).map(|fetch| fetch.removed(removal)));
        Ok(!comes_alone)
    }

    fn choose(&self, get: &Get, position: Position) -> MqResult<Choice> {
        let ready = &self.queue(get.queue).ready;
        let entry = ready.get(position).unwrap_or_else(|| &get.unit.puts[&(get.queue, position)].held.entry);
        if get.followed().is_some() && !get.criteria.admits(position, entry) {
            return Err(Reason::MATCH_OPTIONS_ERROR
                .because("the group's next message is not the one that is asked for"));
        }
        let place = entry.group().copied();
        let is_joined = get.has(GetOptions::COMPLETE_MSG) && place.is_some_and(|place| !place.ends_message());
        let (segments, mismatch) =
            if is_joined { self.later_segments(get.queue, entry) } else { Default::default() };
        let more = segments.iter().fold(0u32, |sum, (_, segment)| sum.saturating_add(segment.length));
        if more.saturating_add(entry.length).min(get.request.bytes_max) as usize
            > weir_types::MESSAGE_BYTES_MAX
        {
            return Err(
                Reason::DATA_LENGTH_ERROR.because("the segments come to over 100 MiB: get them one by one")
            );
        }
        let mut presentation = Presentation::new(entry, more, get.request, get.control);
        presentation.is_reassembled = is_joined && mismatch.is_none();
        presentation.warning = presentation.warning.or(mismatch);
        Ok(Choice {
            first: self.look_at(get.queue, position, entry),
            places: [place, segments.last().map_or(place, |(_, last)| last.group().copied())],
            segments: segments
                .iter()
                .map(|&(position, segment)| self.look_at(get.queue, position, segment))
                .collect(),
            persistent: entry.persistent,
            may_be_lent: entry.may_be_lent(),
            presentation,
        })
    }

    /// They stop short, with a warning, at one that is in another code page or encoding.
    fn later_segments(&self, queue: QueueId, first: &Entry) -> (Vec<(Position, &Entry)>, Option<Reason>) {
        let (ready, first) = (&self.queue(queue).ready, first.group().expect("it is a segment"));
        let mut segments = Vec::new();
        for (position, place) in ready.run_from((first.id, first.next().expect("it is not the last segment")))
        {
            match place {
                _ if place.sequence_number != first.sequence_number => break,
                _ if place.ccsid != first.ccsid => return (segments, Some(Reason::INCONSISTENT_CCSIDS)),
                _ if place.encoding != first.encoding => {
                    return (segments, Some(Reason::INCONSISTENT_ENCODINGS));
                }
                _ => segments.push((position, &ready[position])),
            }
        }
        (segments, None)
    }

    fn browse(&mut self, get: &mut Get, choice: &Choice) {
        let position = choice.first.position;
        if get.has(MOVING_CURSOR) {
            get.cursor = Cursor {
                under: Some(position),
                passed: if get.followed().is_some() { get.cursor.passed } else { Some(position) },
                is_logical: get.has(GetOptions::LOGICAL_ORDER),
                group: Step::unless_last(choice.places[1], get.manner(choice)),
            };
        }
        if get.has(FLAGGING) {
            self.flag_browsed(get.queue, get.holder, position, get.request.options);
        }
        let moved =
            Moved { persistent: choice.persistent, length: choice.presentation.length, queue_micros: 0 };
        self.tally_verb(Some(get.queue), Verb::Browse, Some(moved));
    }

    fn remove(&mut self, get: &mut Get, choice: &mut Choice) -> MqResult<()> {
        let manner = get.manner(choice);
        // The get of a message is not refused for how the message was put.
        let judged = get.group.map(|last| {
            let manner = Manner { persistent: last.manner.persistent, ..manner };
            last.judge(choice.places[0].as_ref(), manner)
        });
        choice.presentation.warning = choice.presentation.warning.or(judged.transpose()?.flatten());
        if manner.in_syncpoint {
            self.check_room_in(&get.unit, 1 + choice.segments.len())?;
            // A channel's backouts do not count, and whoever points at one message means that one.
            if get.is_application && get.request.selection.token.is_none() && !get.has(UNDER_CURSOR) {
                self.admit_to_unit(&mut get.unit, get.queue, choice.first.position)?;
            }
        } else if choice.persistent && !choice.segments.is_empty() && get.unit.len() > 0 {
            return Err(
                Reason::UOW_NOT_AVAILABLE.because("segments are joined in a unit of work, and one is open")
            );
        }
        let before = mem::replace(&mut get.group, Step::unless_last(choice.places[1], manner));
        if manner.in_syncpoint && (before.is_some() || get.group.is_some()) {
            get.unit.rewinds.push((get.holder.1, Rewind::Get(before)));
        }
        for fetch in [&choice.first].into_iter().chain(&choice.segments) {
            let held = self.take_for_get(get.queue, fetch.position, &mut get.unit);
            if manner.in_syncpoint { &mut get.unit } else { &mut get.outside }.gets.push(held);
        }
        Ok(())
    }

    fn end_get(
        &mut self,
        Get { request, holder: (id, handle), cursor, group, unit, outside, mut fetched, .. }: Get,
    ) -> Fetched {
        // Only what is in memory and may be lost is removed before the caller has it.
        fetched.unconfirmed = outside.gets.iter().any(|held| held.entry.persistent || request.is_repeatable)
            || !outside.gets.is_empty() && !fetched.messages.iter().all(Fetch::is_read);
        let connection = self.connection_mut(id);
        connection.unit = unit;
        let object = connection.handles.get_mut(&handle).expect("it was checked under the same lock");
        (object.cursor, object.unfinished.get) = (cursor, group);
        if fetched.unconfirmed {
            connection.unconfirmed = outside;
        } else {
            self.commit_unit(outside, Default::default());
        }
        fetched
    }

    fn take_for_get(&mut self, id: QueueId, position: Position, unit: &mut Unit) -> Held {
        let held = self.take(id, position).unwrap_or_else(|| {
            self.queue_mut(id).depth_by_priority[usize::from(position.priority())] -= 1;
            unit.puts.remove(&(id, position)).expect("what is not ready was found in the unit").held
        });
        let (now, queue) = (self.clock.now, self.queue_mut(id));
        let waited = now.monotonic_micros - held.entry.arrived;
        queue.queue_time.add(waited);
        queue.last_get = Some(now.wall);
        let moved =
            Moved { persistent: held.entry.persistent, length: held.entry.length, queue_micros: waited };
        self.tally_verb(Some(id), Verb::Get, Some(moved));
        self.note_get(id, 1);
        held
    }

    /// MQGMO_UNLOCK. Returns any warning.
    pub(crate) fn get_unlock(
        &mut self,
        holder @ (id, handle): Holder,
        options: GetOptions,
    ) -> MqResult<Option<Reason>> {
        let harmless = GetOptions::NO_SYNCPOINT | GetOptions::FAIL_IF_QUIESCING | PROPERTY_OPTIONS;
        if options - harmless != GetOptions::UNLOCK {
            return Err(Reason::OPTIONS_ERROR.because("UNLOCK is a call of its own, which gets no message"));
        }
        let route = self.handle(id, handle, OpenOptions::BROWSE)?.route().expect("only a queue is browsed");
        Ok(self.unlock(route.target(), holder).err().map(|error| error.reason))
    }

    /// For statistics and events.
    pub(crate) fn note_failed_get(
        &mut self,
        id: ConnectionId,
        handle: Handle,
        options: GetOptions,
        error: &MqError,
    ) {
        let Some(route) = self.handle(id, handle, OpenOptions::all()).ok().and_then(|object| object.route())
        else {
            return;
        };
        let (first, target) = (self.queue(route.first()).settings.name, route.target());
        let verb = if options.intersects(GetOptions::ANY_BROWSE) { Verb::Browse } else { Verb::Get };
        self.tally_verb(Some(target), verb, None);
        self.raise_refusal(Some(id), (first, Name::BLANK), error);
    }
}
