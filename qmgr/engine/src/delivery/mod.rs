//! The one way by which any message comes onto a queue. Everything that can refuse it is checked
//! while a `Delivery` is prepared, so that all of that is placed or none is.

mod place;

use std::sync::Arc;

use bytes::Bytes;
use weir_objects::{Attr, Kind};
use weir_types::headers::{Addressed, EXTENSION_BYTES, Trigger};
use weir_types::properties::Shape;
use weir_types::sequence::hops_field;
use weir_types::{
    Descriptor, Message, MessageFlags, MqError, MqResult, Name, Properties, Reason, Report, format,
    persistence,
};

use crate::resolve::Route;
use crate::syncpoint::Unit;
use crate::topics::{Publishing, SubscriptionId};
use crate::{Content, Engine, Origin, QueueId, Retained, Tail};

const SEGMENT_UNIT_BYTES: usize = 16;
/// The strings in the data each say their own.
const CCSID_EMBEDDED: i32 = -1;

pub(crate) struct Outgoing {
    pub message: Box<Message>,
    pub origin: Origin,
    /// The rest of its data, if other messages have that too.
    pub shared: Option<Shared>,
    /// False for one that is not arriving where it was sent, such as a dead letter.
    pub is_reported: bool,
    /// A STREAMQ's copy is not streamed again.
    pub may_stream: bool,
}

#[derive(Clone)]
pub(crate) struct Shared {
    pub tail: Tail,
    /// `None` if some entry has it already.
    pub content: Option<Arc<Content>>,
}

/// One entry, as its queue will hold it.
pub(crate) struct Part {
    pub queue: QueueId,
    pub content: Arc<Content>,
    pub shape: Option<Shape>,
    pub shared: Option<Shared>,
    pub retained: Option<Arc<Retained>>,
    pub is_reported: bool,
}

#[derive(Default)]
pub(crate) struct Delivery {
    /// As the putter sees it.
    pub descriptor: Option<Box<Descriptor>>,
    pub warning: Option<Reason>,
    pub parts: Vec<Part>,
    pub is_segmented: bool,
    /// Those that get a copy.
    pub subscriptions: Vec<SubscriptionId>,
    /// Why each copy that may be left out is.
    pub dropped: Vec<MqError>,
}

impl Outgoing {
    pub fn new(message: impl Into<Box<Message>>, origin: Origin) -> Self {
        Self { message: message.into(), origin, shared: None, is_reported: true, may_stream: true }
    }

    pub fn length(&self) -> usize {
        self.message.body.len() + self.shared.as_ref().map_or(0, |shared| shared.tail.length as usize)
    }

    /// Also gives the length that counts against MAXMSGL, which includes the properties.
    pub fn measure(&self) -> (Option<Shape>, usize) {
        let more = self.shared.as_ref().map_or(0, |shared| shared.tail.length);
        let shape = self.message.shape().map(|shape| Shape {
            bare: shape.bare.saturating_add(more),
            with_header: shape.with_header.saturating_add(more),
            ..shape
        });
        (shape, shape.map_or(0, |shape| shape.with_header as usize).max(self.length()))
    }

    fn with(&self, message: Message) -> Self {
        Self { message: message.into(), origin: self.origin.clone(), shared: self.shared.clone(), ..*self }
    }
}

impl Delivery {
    pub fn absorb(&mut self, other: Self) {
        self.parts.extend(other.parts);
        self.subscriptions.extend(other.subscriptions);
        self.dropped.extend(other.dropped);
    }
}

/// The message with only its MQ headers, and the data after them.
pub(crate) fn split_headers(message: Message) -> (Message, Bytes) {
    let (headers, data) = message.body.split_at(message.headers_length());
    let (body, data) = (Bytes::copy_from_slice(headers), message.body.slice_ref(data));
    (Message { body, ..message }, data)
}

pub(crate) fn cap_expiry(descriptor: &mut Descriptor, cap: i32) {
    if !(1..=cap).contains(&descriptor.expiry) {
        descriptor.expiry = cap;
    }
}

impl Engine {
    /// Puts a message as part of `unit`, with the triggers and reports that follow from it.
    /// On an error nothing has changed.
    pub(crate) fn deliver(&mut self, unit: &mut Unit, route: &Route, outgoing: Outgoing) -> MqResult<()> {
        let delivery = self.prepare_delivery(route, outgoing, Publishing::default())?;
        self.place_delivery(unit, delivery);
        Ok(())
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

    /// Makes data ready to be shared by several entries. It is kept only once one of them is placed.
    pub(crate) fn share(&mut self, data: Bytes) -> Option<Shared> {
        (!data.is_empty()).then(|| Shared {
            tail: Tail { body: self.ids.new_body(), length: data.len() as u32 },
            content: Some(Arc::new(Content { origin: Origin::Qmgr, message: Message::new(data) })),
        })
    }

    /// `publishing` is for a route that leads to a topic.
    pub(crate) fn prepare_delivery(
        &mut self,
        route: &Route,
        mut outgoing: Outgoing,
        publishing: Publishing,
    ) -> MqResult<Delivery> {
        self.complete_descriptor(route, &mut outgoing.message.descriptor)?;
        if let Some(topic) = &route.topic {
            return self.prepare_publication(topic, outgoing, publishing);
        }
        let mut delivery =
            Delivery { descriptor: Some(outgoing.message.descriptor.into()), ..Delivery::default() };
        let stream = self.queue(route.target()).settings.stream.filter(|_| outgoing.may_stream);
        let streamed = stream.map(|stream| (stream, outgoing.with(Message::clone(&outgoing.message))));
        match self.segments(route, &outgoing)? {
            Some(segments) => {
                let parts =
                    segments.into_iter().map(|segment| self.prepare_part(route, outgoing.with(segment)));
                (delivery.parts, delivery.is_segmented) = (parts.collect::<MqResult<_>>()?, true);
            }
            None => delivery.parts = vec![self.prepare_part(route, outgoing)?],
        }
        if let Some(((stream, is_required), original)) = streamed {
            match self.prepare_stream_copy(route.target(), stream, original) {
                Ok(copy) => delivery.absorb(copy),
                Err(error) => {
                    let error = error
                        .reason
                        .because(format!("the copy for STREAMQ({stream}) failed: {}", error.cause));
                    if is_required {
                        return Err(error);
                    }
                    delivery.dropped.push(error);
                }
            }
        }
        Ok(delivery)
    }

    /// It asks for no reports.
    fn prepare_stream_copy(&mut self, from: QueueId, stream: Name, mut copy: Outgoing) -> MqResult<Delivery> {
        copy.message.descriptor.report &= Report::DISCARD_MSG.bits();
        let route = self.route_to_put(stream, Name::BLANK)?;
        self.check_reach(&copy.origin, &route)?;
        if route.target() == from {
            return Err(Reason::Q_TYPE_ERROR.because("a queue cannot stream to itself"));
        }
        self.prepare_delivery(&route, Outgoing { may_stream: false, ..copy }, Publishing::default())
    }

    /// `None` unless the message is too long for the route, and may be cut up.
    fn segments(&self, route: &Route, outgoing: &Outgoing) -> MqResult<Option<Vec<Message>>> {
        let Message { descriptor, body, properties } = &*outgoing.message;
        let flags = descriptor.message_flags();
        if !flags.contains(MessageFlags::SEGMENTATION_ALLOWED) || outgoing.shared.is_some() {
            return Ok(None);
        }
        let limit = self.queue(route.target()).settings.message_bytes_max.min(self.limits.message_bytes_max);
        let overhead = outgoing.measure().1 - body.len()
            + route.remote.map_or(0, |_| route.header_bytes() + EXTENSION_BYTES);
        let size = limit.saturating_sub(overhead) / SEGMENT_UNIT_BYTES * SEGMENT_UNIT_BYTES;
        if size == 0 || body.len() + overhead <= limit {
            return Ok(None);
        }
        self.check_room_in(&Unit::default(), body.len().div_ceil(size))?;
        let ends_message =
            flags.contains(MessageFlags::LAST_SEGMENT) || !flags.contains(MessageFlags::SEGMENT);
        let segment = |start: usize| {
            let body = body.slice(start..body.len().min(start + size));
            let mut flags = flags | MessageFlags::SEGMENT;
            flags.set(MessageFlags::LAST_SEGMENT, ends_message && start + size >= outgoing.length());
            let (offset, original_length) = (descriptor.offset + start as i32, body.len() as i32);
            let descriptor = Descriptor { flags: flags.bits(), offset, original_length, ..*descriptor };
            Message {
                descriptor,
                body,
                properties: if start == 0 { properties.clone() } else { Properties::NONE },
            }
        };
        Ok(Some((0..body.len()).step_by(size).map(segment).collect()))
    }

    fn prepare_part(&mut self, route: &Route, mut outgoing: Outgoing) -> MqResult<Part> {
        if let Some((queue, qmgr)) = route.remote {
            *outgoing.message =
                self.wrap_for_transmission(Addressed { queue, qmgr, message: *outgoing.message });
        }
        let (shape, length) = outgoing.measure();
        self.check_target(route, &outgoing.message, length).inspect_err(|error| {
            if error.reason == Reason::Q_FULL {
                self.note_full(route.target());
            }
        })?;
        let Outgoing { message, origin, shared, is_reported, .. } = outgoing;
        let content = Arc::new(Content { origin, message: *message });
        Ok(Part { queue: route.target(), content, shape, shared, retained: None, is_reported })
    }

    fn complete_descriptor(&mut self, route: &Route, descriptor: &mut Descriptor) -> MqResult<()> {
        for settings in route.path.iter().map(|&id| &self.queue(id).settings) {
            settings.check_put_enabled()?;
            settings.expiry_cap.into_iter().for_each(|cap| cap_expiry(descriptor, cap));
        }
        if self.queue(route.target()).settings.is_temporary {
            descriptor.persistence = persistence::NOT_PERSISTENT;
        }
        let defaults = &self.queue(route.first()).settings;
        self.apply_defaults(descriptor, defaults.default_priority, defaults.default_persistent);
        Ok(())
    }

    pub(crate) fn apply_defaults(&mut self, descriptor: &mut Descriptor, priority: i32, persistent: bool) {
        if descriptor.priority == Descriptor::PRIORITY_AS_QUEUE {
            descriptor.priority = priority;
        }
        if descriptor.persistence == persistence::AS_QUEUE {
            descriptor.persistence = persistent.into();
        }
        if descriptor.ccsid <= Descriptor::CCSID_AS_QMGR && descriptor.ccsid != CCSID_EMBEDDED {
            descriptor.ccsid = self.limits.ccsid;
        }
        if descriptor.message_id.is_none() {
            descriptor.message_id = self.ids.new_id();
        }
        if descriptor.reply_to_qmgr.is_blank() {
            self.resolve_reply_to(descriptor);
        }
        (descriptor.version, descriptor.backout_count) = (2, 0);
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

    fn wrap_for_transmission(&mut self, addressed: Addressed) -> Message {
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
            origin_data: hops_field(self.arriving.hops),
            put: self.qmgr_stamp(),
            ..Descriptor::DEFAULT
        };
        Message {
            descriptor,
            body: addressed.to_transmission_data().into(),
            properties: addressed.message.properties,
        }
    }

    fn check_target(&mut self, route: &Route, message: &Message, length: usize) -> MqResult<()> {
        let settings = &self.queue(route.target()).settings;
        if length > settings.message_bytes_max {
            return Err(too_big(
                Reason::MSG_TOO_BIG_FOR_Q,
                length,
                settings.name,
                settings.message_bytes_max,
            ));
        }
        self.check_length(length)?;
        if settings.is_xmitq && route.remote.is_none() && Addressed::from_transmission(message).is_none() {
            return Err(Reason::XQH_ERROR
                .because(format!("a message put straight to {} needs an MQXQH", settings.name)));
        }
        self.check_depth(route.target(), 0)?;
        // Nothing would make a dropped trigger message again, and its program is what drains the disk.
        let is_trigger = || !message.descriptor.is_persistent() && Trigger::from_message(message).is_some();
        self.claim_disk(length).or_else(|error| if is_trigger() { Ok(()) } else { Err(error) })
    }

    pub(crate) fn check_length(&self, length: usize) -> MqResult<()> {
        match self.limits.message_bytes_max {
            limit if length > limit => Err(too_big(Reason::MSG_TOO_BIG_FOR_Q_MGR, length, self.name, limit)),
            _ => Ok(()),
        }
    }

    /// `planned` messages are about to be placed there.
    pub(crate) fn check_depth(&self, id: QueueId, planned: u32) -> MqResult<()> {
        let (queue, settings) = (self.queue(id), &self.queue(id).settings);
        if queue.depth() + planned >= settings.depth_max {
            return Err(Reason::Q_FULL
                .because(format!("{} holds its MAXDEPTH({})", settings.name, settings.depth_max)));
        }
        Ok(())
    }
}

fn too_big(reason: Reason, length: usize, owner: Name, limit: usize) -> MqError {
    reason.because(format!("a message of {length} bytes is over MAXMSGL({limit}) of {owner}"))
}
