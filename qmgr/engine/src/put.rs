//! MQPUT and MQPUT1: checking what an application asks, and completing its descriptor.

use std::sync::Arc;

use weir_objects::Authorities;
use weir_types::{
    AsyncFault, Descriptor, Handle, Id, Message, MessageFlags, MqError, MqResult, Name, OpenOptions, Put,
    PutOptions, PutRequest, PutTarget, Reason, Report, format, message_type, persistence,
};

use crate::authority::needed_to_open;
use crate::context::{GUARDED_CONTEXT, check_opened_for};
use crate::delivery::{Delivery, Outgoing, Shared, split_headers};
use crate::entry::PRIORITY_MAX;
use crate::grouping::{self, GroupPlace, Manner, Step};
use crate::handle::Subject;
use crate::statistics::{Moved, Verb};
use crate::syncpoint::{Rewind, Unit};
use crate::topics::Publishing;
use crate::{COMMAND_QUEUE, ConnectionId, Engine, Origin};

/// MQRO_REJECT_UNSUP_MASK
const UNSUPPORTED_REPORTS: i32 = 0x101c_0000;

/// A put, once it is known where it goes.
struct Putting<'a> {
    id: ConnectionId,
    request: &'a PutRequest,
    /// `None` for MQPUT1.
    handle: Option<Handle>,
    subject: Subject,
}

impl Putting<'_> {
    fn has(&self, option: PutOptions) -> bool {
        self.request.options.contains(option)
    }
}

impl Engine {
    pub(crate) fn put(
        &mut self,
        id: ConnectionId,
        target: &PutTarget,
        message: Box<Message>,
        request: &PutRequest,
    ) -> MqResult<Put> {
        let in_syncpoint = request.options.contains(PutOptions::SYNCPOINT);
        let result = self.in_unit(id, in_syncpoint, |engine, unit| {
            engine.put_in(id, unit, target, (message, None), request)
        });
        if request.options.contains(PutOptions::ASYNC_RESPONSE) {
            self.note_unanswered(id, target, &result, in_syncpoint);
        }
        result
    }

    /// The recipients share the message's data, unless it may have to be cut up for some.
    pub(crate) fn distribute(
        &mut self,
        id: ConnectionId,
        recipients: &[(PutTarget, Descriptor)],
        message: Message,
        request: &PutRequest,
    ) -> MqResult<Vec<MqResult<Put>>> {
        if recipients.len() > self.limits.handles_max {
            return Err(
                Reason::HANDLE_NOT_AVAILABLE.because("a distribution list has at most MAXHANDS destinations")
            );
        }
        let is_cut = MessageFlags::SEGMENTATION_ALLOWED | MessageFlags::SEGMENT | MessageFlags::LAST_SEGMENT;
        let (head, shared) =
            if recipients.iter().any(|(_, descriptor)| descriptor.message_flags().intersects(is_cut)) {
                (message, None)
            } else {
                let (head, data) = split_headers(message);
                (head, self.share(data))
            };
        Ok(self.in_unit(id, request.options.contains(PutOptions::SYNCPOINT), |engine, unit| {
            let put = |(target, descriptor): &(PutTarget, Descriptor)| {
                let message = Box::new(Message { descriptor: *descriptor, ..head.clone() });
                engine.put_in(id, unit, target, (message, shared.clone()), request)
            };
            recipients.iter().map(put).collect()
        }))
    }

    fn put_in(
        &mut self,
        id: ConnectionId,
        unit: &mut Unit,
        target: &PutTarget,
        (mut message, shared): (Box<Message>, Option<Shared>),
        request: &PutRequest,
    ) -> MqResult<Put> {
        let handle = if let PutTarget::Handle(handle) = *target { Some(handle) } else { None };
        check_options(request, handle)?;
        self.fail_if_quiescing(request.options.contains(PutOptions::FAIL_IF_QUIESCING))?;
        let (subject, origin) = self.aim(id, target, request.options)?;
        let putting = Putting { id, request, handle, subject };
        message.absorb_extension();
        let mut outgoing = Outgoing { shared, ..Outgoing::new(message, origin) };
        self.complete(&putting, &mut outgoing)?;
        let length = outgoing.length();
        let delivered = self
            .check_disk_for(&putting, unit, length)
            .and_then(|()| self.prepare_put(&putting, outgoing))
            .and_then(|delivery| self.finish_put(&putting, unit, delivery, length));
        let route = putting.subject.route();
        let moved = delivered.as_ref().ok().map(|put| Moved {
            persistent: put.descriptor.is_persistent(),
            length: (length + route.map_or(0, |route| route.header_bytes())) as u32,
            queue_micros: 0,
        });
        let queue = route.filter(|route| route.topic.is_none()).map(|route| route.target());
        self.tally_verb(queue, if handle.is_some() { Verb::Put } else { Verb::Put1 }, moved);
        delivered.inspect_err(|error| {
            let name = route.map_or(Name::BLANK, |route| self.queue(route.first()).settings.name);
            self.raise_refusal(Some(id), (name, Name::BLANK), error);
        })
    }

    /// Where the put goes, and with whose authority.
    fn aim(
        &mut self,
        id: ConnectionId,
        target: &PutTarget,
        options: PutOptions,
    ) -> MqResult<(Subject, Origin)> {
        let caller = &self.connections[&id].caller.origin;
        let (aimed, named) = match target {
            PutTarget::Handle(handle) => {
                let object = self.handle(id, *handle, OpenOptions::OUTPUT)?;
                return check_opened_for(object.options, options)
                    .map(|()| (object.subject.clone(), object.origin.clone()));
            }
            &PutTarget::Queue { name, qmgr, ref alternate_user } => {
                let permitted = self.route_to_put(name, qmgr).and_then(|route| {
                    let origin =
                        self.authorize(caller, alternate_user.as_deref(), &route, needed_to_put(options))?;
                    let origin = self.check_relayed(id, origin, &route)?;
                    Ok((Subject::Queue(Arc::new(route)), origin))
                });
                (permitted, (name, qmgr))
            }
            PutTarget::Topic(topic) => {
                (self.aim_at_topic(caller, topic, needed_to_put(options)), (topic.object, Name::BLANK))
            }
        };
        aimed.inspect_err(|error| self.raise_refusal(Some(id), named, error))
    }

    /// Checks the message, and gives it its ids, its context and its place in a group.
    fn complete(&mut self, putting: &Putting, outgoing: &mut Outgoing) -> MqResult<()> {
        let (length, Outgoing { message, origin, .. }) = (outgoing.length(), outgoing);
        check_descriptor(&message.descriptor)?;
        self.set_context(putting.id, origin, message, putting.request)?;
        if putting.request.keeps_origin {
            *origin = self.kept_origin((putting.id, putting.request.context), &putting.subject, message)?;
        }
        self.check_properties(message)?;
        let descriptor = &mut message.descriptor;
        if putting.has(PutOptions::NEW_MSG_ID) {
            descriptor.message_id = self.ids.new_id();
        }
        if putting.has(PutOptions::NEW_CORREL_ID) {
            descriptor.correlation_id = self.ids.new_id();
        }
        let is_logical = putting.has(PutOptions::LOGICAL_ORDER);
        if is_logical || descriptor.uses_version_2() {
            let last = self.last_step(putting);
            grouping::assign(descriptor, length, (is_logical, last.as_ref()), &mut self.ids)?;
        }
        Ok(())
    }

    fn last_step(&self, putting: &Putting) -> Option<Step<Id>> {
        self.any_handle(putting.id, putting.handle?).ok()?.unfinished.put
    }

    /// A segment or a report may hold only part of an MQRFH2, or none of it.
    fn check_properties(&self, message: &Message) -> MqResult<()> {
        let descriptor = &message.descriptor;
        let may_be_cut =
            descriptor.message_flags().intersects(MessageFlags::SEGMENT | MessageFlags::LAST_SEGMENT)
                || descriptor.message_type == message_type::REPORT;
        if descriptor.format == format::RFH2 && !may_be_cut {
            message.check_headers()?;
        }
        let Some(limit) = self.limits.property_bytes_max else { return Ok(()) };
        match message.shape().map_or(0, |shape| shape.with_header - shape.bare) {
            length if length > limit => Err(Reason::PROPERTIES_TOO_BIG.because(format!(
                "properties of {length} bytes are over MAXPROPL({limit}) of {}",
                self.name
            ))),
            _ => Ok(()),
        }
    }

    /// A reply and a command are let through a nearly full disk, since they are how it is drained.
    fn check_disk_for(&self, putting: &Putting, unit: &Unit, length: usize) -> MqResult<()> {
        self.check_disk().or_else(|error| {
            let target = putting.subject.route().map(|route| self.queue(route.target()).settings.name);
            let drains = !unit.gets.is_empty() || target == Some(COMMAND_QUEUE);
            if drains && self.has_room_to_commit(unit, length) { Ok(()) } else { Err(error) }
        })
    }

    fn prepare_put(&mut self, putting: &Putting, outgoing: Outgoing) -> MqResult<Delivery> {
        let PutRequest { options, level, .. } = *putting.request;
        let publishing = Publishing { options, level, publisher: Some(putting.id) };
        match &putting.subject {
            Subject::Queue(route) => self.prepare_delivery(route, outgoing, publishing),
            Subject::Topic(topic) => self.prepare_publication(topic, outgoing, publishing),
            Subject::Subscription(_) | Subject::Definition => unreachable!("neither is open for output"),
        }
    }

    /// The last checks, which need to know what the message has become.
    fn finish_put(
        &mut self,
        putting: &Putting,
        unit: &mut Unit,
        mut delivery: Delivery,
        length: usize,
    ) -> MqResult<Put> {
        let (descriptor, in_syncpoint) = (
            delivery.descriptor.take().expect("a put's delivery has it"),
            putting.has(PutOptions::SYNCPOINT),
        );
        if in_syncpoint {
            self.check_room_in(unit, delivery.parts.len())?;
        } else if delivery.is_segmented
            && descriptor.is_persistent()
            && self.connections[&putting.id].unit.len() > 0
        {
            return Err(
                Reason::UOW_NOT_AVAILABLE.because("a message is cut up in a unit of work, and one is open")
            );
        }
        let manner = Manner {
            persistent: descriptor.is_persistent(),
            in_syncpoint,
            is_logical: putting.has(PutOptions::LOGICAL_ORDER),
        };
        let (place, last) = (GroupPlace::of(&descriptor, length), self.last_step(putting));
        let broken = last.map(|last| last.judge(place.as_ref(), manner)).transpose()?.flatten();
        let next = Step::unless_last(place, manner);
        if let Some(handle) = putting.handle.filter(|_| last.is_some() || next.is_some()) {
            self.handle_mut(putting.id, handle).expect("it was checked under the same lock").unfinished.put =
                next;
            unit.rewinds.extend(in_syncpoint.then_some((handle, Rewind::Put(last))));
        }
        let now = self.clock.now.wall;
        if let Some(object) =
            putting.subject.topic().and(putting.handle).and_then(|handle| self.handle_mut(putting.id, handle))
        {
            object.publications = (object.publications.0 + 1, Some(now));
        }
        let too_high =
            (descriptor.priority > PRIORITY_MAX.into()).then_some(Reason::PRIORITY_EXCEEDS_MAXIMUM);
        let warning = broken.or(delivery.warning).or(too_high);
        let route = putting.subject.route().filter(|_| putting.handle.is_none());
        let resolved =
            route.map(|route| self.resolved_names(route, putting.has(PutOptions::RESOLVE_LOCAL_Q)).into());
        self.place_delivery(unit, delivery);
        Ok(Put { descriptor, warning, resolved })
    }

    /// For MQSTAT. A failure also fails the unit of work, or else the next flush.
    fn note_unanswered(
        &mut self,
        id: ConnectionId,
        target: &PutTarget,
        result: &MqResult<Put>,
        in_syncpoint: bool,
    ) {
        let status = &mut self.connection_mut(id).async_status;
        let (error, is_first) = match result {
            Ok(Put { warning: None, .. }) => return status.successes = status.successes.saturating_add(1),
            Ok(Put { warning: Some(reason), .. }) => {
                status.warnings = status.warnings.saturating_add(1);
                (reason.because("the put was made, with a warning"), status.first.is_none())
            }
            Err(error) => {
                status.failures = status.failures.saturating_add(1);
                (error.clone(), status.failures == 1)
            }
        };
        let fault = is_first.then(|| self.describe_fault(id, target, error.clone()));
        let connection = self.connection_mut(id);
        connection.async_status.first = fault.map(Box::new).or(connection.async_status.first.take());
        if result.is_err() {
            if in_syncpoint { &mut connection.unit.failure } else { &mut connection.unreported }
                .get_or_insert(error);
        }
    }

    fn describe_fault(&self, id: ConnectionId, target: &PutTarget, error: MqError) -> AsyncFault {
        let (named, subject, open_options) = match target {
            &PutTarget::Handle(handle) => self.any_handle(id, handle).map_or(Default::default(), |object| {
                (
                    object.named,
                    object.invalid.is_none().then(|| object.subject.clone()),
                    object.options.bits(),
                )
            }),
            &PutTarget::Queue { name, qmgr, .. } => {
                ((name, qmgr), self.resolve(name, qmgr).ok().map(|route| Subject::Queue(route.into())), 0)
            }
            PutTarget::Topic(topic) => (
                (topic.object, Name::BLANK),
                self.topic_string(topic).ok().map(|topic| Subject::Topic(topic.into())),
                0,
            ),
        };
        let resolved =
            subject.as_ref().and_then(Subject::route).map(|route| self.resolved_names(route, false));
        let topic = subject.as_ref().and_then(Subject::topic).map(ToString::to_string);
        AsyncFault { error, named, resolved: resolved.unwrap_or_default(), topic, open_options }
    }
}

fn needed_to_put(options: PutOptions) -> Authorities {
    needed_to_open(OpenOptions::OUTPUT | OpenOptions::from_bits_retain((options & GUARDED_CONTEXT).bits()))
}

fn check_options(&PutRequest { options, level, .. }: &PutRequest, handle: Option<Handle>) -> MqResult<()> {
    let several = |of: PutOptions| (options & of).bits().count_ones() > 1;
    let fault = if !PutOptions::all().contains(options) {
        "a put option is not one that Weir supports"
    } else if several(PutOptions::SYNCPOINT | PutOptions::NO_SYNCPOINT) {
        "a put takes SYNCPOINT or NO_SYNCPOINT, not both"
    } else if several(PutOptions::SYNC_RESPONSE | PutOptions::ASYNC_RESPONSE) {
        "a put takes SYNC_RESPONSE or ASYNC_RESPONSE, not both"
    } else if several(GUARDED_CONTEXT | PutOptions::DEFAULT_CONTEXT | PutOptions::NO_CONTEXT) {
        "a put takes only one context option"
    } else if options.contains(PutOptions::LOGICAL_ORDER) && handle.is_none() {
        "LOGICAL_ORDER needs a handle, to remember the group"
    } else if level > 9 {
        return Err(Reason::PMO_ERROR.because("PubLevel is 0 to 9"));
    } else {
        return Ok(());
    };
    Err(Reason::OPTIONS_ERROR.because(fault))
}

fn check_descriptor(descriptor: &Descriptor) -> MqResult<()> {
    let needs_reply = descriptor.message_type == message_type::REQUEST
        || descriptor.reports().intersects(Report::ANY_REQUEST);
    let (reason, fault) = if descriptor.structure_id != Descriptor::DEFAULT.structure_id {
        (Reason::MD_ERROR, "the descriptor's StrucId is not MD")
    } else if descriptor.expiry < 1 && descriptor.expiry != Descriptor::UNLIMITED {
        (Reason::EXPIRY_ERROR, "Expiry is a positive number of tenths of a second, or -1 for none")
    } else if descriptor.priority < Descriptor::PRIORITY_AS_QUEUE {
        (Reason::PRIORITY_ERROR, "Priority is 0 to 9, or -1 for the queue's default")
    } else if !(persistence::NOT_PERSISTENT..=persistence::AS_QUEUE).contains(&descriptor.persistence) {
        (Reason::PERSISTENCE_ERROR, "Persistence is 0, 1, or 2 for the queue's default")
    } else if !(1..=999_999_999).contains(&descriptor.message_type) {
        (Reason::MSG_TYPE_ERROR, "MsgType is 1 to 999999999")
    } else if !(0..=999_999_999).contains(&descriptor.feedback) {
        (Reason::FEEDBACK_ERROR, "Feedback is 0 to 999999999")
    } else if descriptor.report & UNSUPPORTED_REPORTS != 0 {
        (Reason::REPORT_OPTIONS_ERROR, "Report has an option that Weir does not know")
    } else if needs_reply && descriptor.reply_to_queue.is_blank() {
        (Reason::MISSING_REPLY_TO_Q, "a request, or a message that asks for reports, needs a ReplyToQ")
    } else {
        return Ok(());
    };
    Err(reason.because(fault))
}
