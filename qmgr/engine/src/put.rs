//! MQPUT and MQPUT1, and the one way by which any message comes onto a queue.

use std::sync::Arc;

use weir_objects::{Attr, Authorities, Kind};
use weir_types::headers::{Addressed, TRANSMISSION_HEADER_BYTES};
use weir_types::{
    Answer, Descriptor, Message, MqResult, Name, OpenOptions, PutOptions, PutStamp, PutTarget, Reason,
    Report, Text, application_type, format, message_type, persistence,
};

use crate::authority::needed_to_open;
use crate::entry::{Entry, Held, PRIORITY_MAX};
use crate::resolve::Route;
use crate::statistics::{Moved, Verb};
use crate::syncpoint::{PendingPut, Unit};
use crate::{ConnectionId, Content, Engine, EntryRecord, Origin, Position, QueueId};

const CONTEXT_OPTIONS: PutOptions = PutOptions::DEFAULT_CONTEXT
    .union(PutOptions::NO_CONTEXT)
    .union(PutOptions::SET_IDENTITY_CONTEXT)
    .union(PutOptions::SET_ALL_CONTEXT);

impl Engine {
    pub(crate) fn put(
        &mut self,
        id: ConnectionId,
        target: &PutTarget,
        message: Message,
        options: PutOptions,
    ) -> MqResult<Answer> {
        let in_syncpoint = options.contains(PutOptions::SYNCPOINT);
        let result =
            self.in_unit(id, in_syncpoint, |engine, unit| engine.put_in(id, unit, target, message, options));
        if let (Err(error), true) = (&result, options.contains(PutOptions::ASYNC_RESPONSE)) {
            let connection = self.connection_mut(id);
            if in_syncpoint { &mut connection.unit.failure } else { &mut connection.unreported }
                .get_or_insert(error.clone());
        }
        let descriptor = result?;
        let warning = (descriptor.priority > PRIORITY_MAX.into()).then_some(Reason::PRIORITY_EXCEEDS_MAXIMUM);
        Ok(Answer::Put(weir_types::Put { descriptor, warning, resolved: None }))
    }

    fn put_in(
        &mut self,
        id: ConnectionId,
        unit: &mut Unit,
        target: &PutTarget,
        mut message: Message,
        options: PutOptions,
    ) -> MqResult<Descriptor> {
        check_options(options)?;
        self.fail_if_quiescing(options.contains(PutOptions::FAIL_IF_QUIESCING))?;
        let (route, origin) = match *target {
            PutTarget::Queue { name, qmgr, ref alternate_user } => {
                let permitted = self.route_to_put(name, qmgr).and_then(|route| {
                    let caller = &self.connections[&id].caller.origin;
                    let origin =
                        self.authorize(caller, alternate_user.as_deref(), &route, needed_to_put(options))?;
                    Ok((Arc::new(route), origin))
                });
                permitted.inspect_err(|error| self.raise_refusal(Some(id), (name, qmgr), error))?
            }
            PutTarget::Topic(_) => return Err(Reason::FUNCTION_NOT_SUPPORTED.because("Weir cannot publish")),
            PutTarget::Handle(handle) => {
                let object = self.handle(id, handle, OpenOptions::OUTPUT)?;
                if options.contains(PutOptions::SET_ALL_CONTEXT) {
                    self.handle(id, handle, OpenOptions::SET_ALL_CONTEXT)?;
                } else if options.contains(PutOptions::SET_IDENTITY_CONTEXT) {
                    self.handle(
                        id,
                        handle,
                        OpenOptions::SET_ALL_CONTEXT | OpenOptions::SET_IDENTITY_CONTEXT,
                    )?;
                }
                (object.queue_route(), object.origin.clone())
            }
        };
        self.check_room_in(unit)?;
        let descriptor = &mut message.descriptor;
        check_descriptor(descriptor)?;
        if options.contains(PutOptions::NEW_MSG_ID) {
            descriptor.message_id = self.ids.new_id();
        }
        if options.contains(PutOptions::NEW_CORREL_ID) {
            descriptor.correlation_id = self.ids.new_id();
        }
        self.set_context(id, &origin, descriptor, options);
        let length = (message.body.len() + route.remote.map_or(0, |_| TRANSMISSION_HEADER_BYTES)) as u32;
        let delivered = self.deliver(unit, &route, message, origin);
        let moved = delivered.as_ref().ok().map(|put| Moved {
            persistent: put.is_persistent(),
            length,
            queue_micros: 0,
        });
        self.tally_verb(
            Some(route.target()),
            if matches!(target, PutTarget::Handle(_)) { Verb::Put } else { Verb::Put1 },
            moved,
        );
        delivered.inspect_err(|error| {
            self.raise_refusal(Some(id), (self.queue(route.first()).settings.name, Name::BLANK), error)
        })
    }

    /// No authority is checked here.
    pub(crate) fn route_to_put(&self, name: Name, qmgr: Name) -> MqResult<Route> {
        let route = self.resolve(name, qmgr)?;

        if self.queue(route.target()).settings.kind == Kind::QModel {
            return Err(
                Reason::Q_TYPE_ERROR.because(format!("{name} is a model queue, which must be opened"))
            );
        }
        Ok(route)
    }

    fn set_context(
        &mut self,
        id: ConnectionId,
        origin: &Origin,
        descriptor: &mut Descriptor,
        options: PutOptions,
    ) {
        if options.contains(PutOptions::SET_ALL_CONTEXT) {
            return;
        }
        let caller = &self.connections[&id].caller;
        let (user, stamp) = match origin {
            _ if options.contains(PutOptions::NO_CONTEXT) => (Text::BLANK, PutStamp::NONE),
            Origin::User(user) => {
                (Text::new(user), self.clock.put_stamp(application_type::UNIX, caller.application))
            }
            _ => (Text::BLANK, self.qmgr_stamp()),
        };
        (descriptor.put, descriptor.origin_data) = (stamp, Text::BLANK);
        if !options.contains(PutOptions::SET_IDENTITY_CONTEXT) {
            (descriptor.user, descriptor.accounting_token, descriptor.identity_data) =
                (user, [0; 32], Text::BLANK);
        }
    }

    pub(crate) fn qmgr_stamp(&mut self) -> PutStamp {
        self.clock.put_stamp(application_type::QMGR, Text::new(self.name.as_str()))
    }

    /// Puts a message as part of `unit`, with the triggers and reports that follow from it.
    /// On an error nothing has changed.
    pub(crate) fn deliver(
        &mut self,
        unit: &mut Unit,
        route: &Route,
        message: Message,
        origin: Origin,
    ) -> MqResult<Descriptor> {
        let (content, descriptor) = self.deliver_unreported(unit, route, message, origin)?;
        if content.message.descriptor.reports().contains(Report::COA) {
            self.report_arrival(unit, &content);
        }
        Ok(descriptor)
    }

    /// For a message that has not arrived where it was sent, such as a dead letter.
    pub(crate) fn deliver_unreported(
        &mut self,
        unit: &mut Unit,
        route: &Route,
        message: Message,
        origin: Origin,
    ) -> MqResult<(Arc<Content>, Descriptor)> {
        let (content, descriptor) = self.prepare_content(route, message, origin)?;
        let copy = self.prepare_copy(route.target(), &content)?;
        for (queue, content) in [(route.target(), Arc::clone(&content))].into_iter().chain(copy) {
            let put = self.place(queue, content);
            let position = put.held.position;
            unit.puts.insert((queue, position), put);
            self.trigger_after_put(unit, queue, position.priority());
        }
        Ok((content, descriptor))
    }

    /// The copy for a queue's STREAMQ. It asks for no reports, and is not streamed again.
    fn prepare_copy(&mut self, id: QueueId, original: &Content) -> MqResult<Option<(QueueId, Arc<Content>)>> {
        let Some((stream, is_required)) = self.queue(id).settings.stream else { return Ok(None) };
        let message =
            original.message.clone().with(|descriptor| descriptor.report &= Report::DISCARD_MSG.bits());
        let copy = self.route_to_put(stream, Name::BLANK).and_then(|route| {
            self.check_reach(&original.origin, &route)?;
            if route.target() == id {
                return Err(Reason::Q_TYPE_ERROR.because("a queue cannot stream to itself"));
            }
            Ok((route.target(), self.prepare_content(&route, message, original.origin.clone())?.0))
        });
        match copy {
            Err(error) if is_required => {
                Err(error.reason.because(format!("the copy for STREAMQ({stream}) failed: {}", error.cause)))
            }
            copy => Ok(copy.inspect_err(|_| self.count_discard()).ok()),
        }
    }

    /// The message as the route's target will hold it, and its descriptor as the putter sees it.
    pub(crate) fn prepare_content(
        &mut self,
        route: &Route,
        mut message: Message,
        origin: Origin,
    ) -> MqResult<(Arc<Content>, Descriptor)> {
        self.complete_descriptor(route, &mut message.descriptor)?;
        let descriptor = message.descriptor;
        if let Some((queue, qmgr)) = route.remote {
            message = self.wrap_for_transmission(&Addressed { queue, qmgr, message });
        }
        self.check_target(route, &message).inspect_err(|error| {
            if error.reason == Reason::Q_FULL {
                self.note_full(route.target());
            }
        })?;
        Ok((Arc::new(Content { origin, message }), descriptor))
    }

    fn complete_descriptor(&mut self, route: &Route, descriptor: &mut Descriptor) -> MqResult<()> {
        for settings in route.path.iter().map(|&id| &self.queue(id).settings) {
            if !settings.put_enabled {
                return Err(Reason::PUT_INHIBITED.because(format!("{} has PUT(DISABLED)", settings.name)));
            }
            if let Some(cap) = settings.expiry_cap.filter(|cap| !(1..=*cap).contains(&descriptor.expiry)) {
                descriptor.expiry = cap;
            }
        }
        let defaults = &self.queue(route.first()).settings;
        if descriptor.priority == Descriptor::PRIORITY_AS_QUEUE {
            descriptor.priority = defaults.default_priority;
        }
        if self.queue(route.target()).settings.is_temporary {
            descriptor.persistence = persistence::NOT_PERSISTENT;
        } else if descriptor.persistence == persistence::AS_QUEUE {
            descriptor.persistence = defaults.default_persistent.into();
        }
        if descriptor.ccsid == Descriptor::CCSID_AS_QMGR {
            descriptor.ccsid = self.limits.ccsid;
        }
        if descriptor.message_id.is_none() {
            descriptor.message_id = self.ids.new_id();
        }
        if descriptor.reply_to_qmgr.is_blank() {
            self.resolve_reply_to(descriptor);
        }
        (descriptor.version, descriptor.backout_count) = (2, 0);
        Ok(())
    }

    fn resolve_reply_to(&self, descriptor: &mut Descriptor) {
        let named = Some(&descriptor.reply_to_queue).filter(|name| !name.is_blank());
        let queue = named.and_then(|name| self.queue_named(name.try_into().ok()?));
        descriptor.reply_to_qmgr = match queue.filter(|(_, queue)| queue.settings.kind == Kind::QRemote) {
            Some((_, alias)) => {
                descriptor.reply_to_queue = alias.object.named(Attr::RNAME).field();
                alias.object.named(Attr::RQMNAME).or(self.name).field()
            }
            None => self.name.field(),
        };
    }

    fn wrap_for_transmission(&mut self, addressed: &Addressed) -> Message {
        let inner = &addressed.message.descriptor;
        let descriptor = Descriptor {
            report: (inner.reports() - Report::COA_WITH_FULL_DATA - Report::COD_WITH_FULL_DATA).bits(),
            message_type: inner.message_type,
            expiry: inner.expiry,
            feedback: inner.feedback,
            ccsid: self.limits.ccsid,
            format: format::TRANSMISSION,
            priority: inner.priority,
            persistence: inner.persistence,
            message_id: self.ids.new_id(),
            correlation_id: inner.message_id,
            reply_to_queue: inner.reply_to_queue,
            reply_to_qmgr: inner.reply_to_qmgr,
            user: inner.user,
            accounting_token: inner.accounting_token,
            identity_data: inner.identity_data,
            put: self.qmgr_stamp(),
            ..Descriptor::DEFAULT
        };
        Message::described(descriptor, addressed.to_transmission_data())
    }

    fn check_target(&self, route: &Route, message: &Message) -> MqResult<()> {
        let queue = self.queue(route.target());
        let (settings, length) = (&queue.settings, message.body.len());
        let too_big = |reason: Reason, owner: Name, limit: usize| {
            Err(reason.because(format!("a message of {length} bytes is over MAXMSGL({limit}) of {owner}")))
        };
        if length > settings.message_bytes_max {
            too_big(Reason::MSG_TOO_BIG_FOR_Q, settings.name, settings.message_bytes_max)
        } else if length > self.limits.message_bytes_max {
            too_big(Reason::MSG_TOO_BIG_FOR_Q_MGR, self.name, self.limits.message_bytes_max)
        } else if settings.is_xmitq
            && route.remote.is_none()
            && Addressed::from_transmission(message).is_none()
        {
            Err(Reason::XQH_ERROR
                .because(format!("a message put straight to {} needs an MQXQH", settings.name)))
        } else if queue.depth() >= settings.depth_max {
            Err(Reason::Q_FULL
                .because(format!("{} holds its MAXDEPTH({})", settings.name, settings.depth_max)))
        } else if self.disk_full {
            Err(Reason::STORAGE_MEDIUM_FULL.because("the queue manager's disk is nearly full"))
        } else {
            Ok(())
        }
    }

    /// Gives checked content its place on a queue. It stays out of sight until it is released.
    pub(crate) fn place(&mut self, id: QueueId, content: Arc<Content>) -> PendingPut {
        let (now, body) = (self.clock.now, self.ids.new_body());
        let descriptor = &content.message.descriptor;
        let record = EntryRecord::of(&content.message, now.wall.as_microsecond());
        let entry = Entry::new(&record, now.monotonic_micros, &self.ids);
        let queue = self.queue_mut(id);
        let priority =
            if queue.settings.is_fifo { queue.settings.default_priority } else { descriptor.priority };
        let position = Position::new(priority.clamp(0, PRIORITY_MAX.into()) as u8, body);
        queue.depth_by_priority[usize::from(position.priority())] += 1;
        queue.held += 1;
        queue.last_put = Some(now.wall);
        self.bodies.insert(body, content, &mut self.journal);
        self.note_put(id);
        PendingPut {
            record: entry.persistent.then(|| Box::new(record)),
            held: Held { queue: id, position, entry },
        }
    }
}

/// MQPUT1 needs what an open for the same put would.
fn needed_to_put(options: PutOptions) -> Authorities {
    // The context options have the same bits in both calls.
    let context = options & (PutOptions::SET_IDENTITY_CONTEXT | PutOptions::SET_ALL_CONTEXT);
    needed_to_open(OpenOptions::OUTPUT | OpenOptions::from_bits_retain(context.bits()))
}

fn check_options(options: PutOptions) -> MqResult<()> {
    let fault = if !PutOptions::all().contains(options) {
        "a put option is not one that Weir supports"
    } else if options.contains(PutOptions::SYNCPOINT | PutOptions::NO_SYNCPOINT) {
        "a put takes SYNCPOINT or NO_SYNCPOINT, not both"
    } else if (options & CONTEXT_OPTIONS).bits().count_ones() > 1 {
        "a put takes only one context option"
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
    } else if needs_reply && descriptor.reply_to_queue.is_blank() {
        (Reason::MISSING_REPLY_TO_Q, "a request, or a message that asks for reports, needs a ReplyToQ")
    } else {
        return Ok(());
    };
    Err(reason.because(fault))
}
