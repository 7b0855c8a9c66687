//! Reports and dead letters: the messages that the queue manager makes out of other messages.

use std::mem;

use weir_objects::Authorities;
use weir_types::headers::Addressed;
use weir_types::properties::{CopyOptions, PropertyForm};
use weir_types::{
    Descriptor, Handle, Message, MessageFlags, MqError, MqResult, Name, Reason, Report, Text, feedback,
    message_type,
};

use crate::delivery::Outgoing;
use crate::fetch::Removal;
use crate::resolve::Route;
use crate::syncpoint::Unit;
use crate::{ConnectionId, Content, Engine, Fetch, Fetched, Origin};

const REPORT_DATA_BYTES: usize = 100;
/// The life of a report that is to have the expiry of a message with none left.
const EXPIRY_REPORT_TENTHS: i32 = 600;

/// The options that ask for a report: with no data, with some, and with all of it.
type Asked = [Report; 3];
const ARRIVAL: Asked = [Report::COA, Report::COA_WITH_DATA, Report::COA_WITH_FULL_DATA];
const DELIVERY: Asked = [Report::COD, Report::COD_WITH_DATA, Report::COD_WITH_FULL_DATA];
const EXPIRY: Asked = [Report::EXPIRATION, Report::EXPIRATION_WITH_DATA, Report::EXPIRATION_WITH_FULL_DATA];
const EXCEPTION: Asked = [Report::EXCEPTION, Report::EXCEPTION_WITH_DATA, Report::EXCEPTION_WITH_FULL_DATA];

impl Fetch {
    fn asks_for_report(&self) -> bool {
        self.is_reserved()
            && self.head().is_some_and(|content| content.message.descriptor.reports().contains(Report::COD))
    }
}

impl Fetched {
    /// Whether `finish_get` has anything to do, once the contents are read.
    pub fn needs_finishing(&self) -> bool {
        self.saves_context || self.messages.iter().any(Fetch::asks_for_report)
    }
}

impl Engine {
    pub(crate) fn report_arrival(&mut self, unit: &mut Unit, content: &Content) {
        self.report(unit, &content.message, &content.origin, ARRIVAL, feedback::COA);
    }

    pub(crate) fn report_expired(&mut self, unit: &mut Unit, content: &Content) {
        let unwrapped = Addressed::from_transmission(&content.message);
        let mut original = unwrapped.map_or_else(|| content.message.clone(), |addressed| addressed.message);
        original.descriptor.expiry = EXPIRY_REPORT_TENTHS;
        self.report(unit, &original, &content.origin, EXPIRY, feedback::EXPIRATION);
    }

    /// The part of a get that needs the contents. Each report commits with the removal that it tells of.
    pub fn finish_get(&mut self, id: ConnectionId, handle: Handle, fetched: &mut Fetched) {
        if let Some(last) = fetched.messages.last().filter(|_| fetched.saves_context) {
            self.save_context(id, handle, last);
        }
        for fetch in fetched.messages.iter().filter(|fetch| fetch.asks_for_report()) {
            let Some(content) = &fetch.content() else { continue };
            let report = |engine: &mut Self, unit: &mut Unit| {
                engine.report(unit, &content.message, &content.origin, DELIVERY, feedback::COD);
            };
            if fetch.removal == Removal::InSyncpoint {
                self.in_unit(id, true, report);
            } else {
                let mut unit = mem::take(&mut self.connection_mut(id).unconfirmed);
                report(self, &mut unit);
                self.connection_mut(id).unconfirmed = unit;
                fetched.unconfirmed = true;
            }
        }
    }

    /// A channel cannot deliver a message. In the connection's unit of work it is reported if it
    /// asks to be, and discarded if it asks to be or else dead-lettered. On an error nothing changes.
    pub fn set_aside(
        &mut self,
        id: ConnectionId,
        addressed: &Addressed,
        origin: Origin,
        reason: i32,
        use_dlq: bool,
    ) -> MqResult<()> {
        self.in_unit(id, true, |engine, unit| {
            if addressed.message.descriptor.reports().contains(Report::DISCARD_MSG) {
                engine.count_discard();
            } else if use_dlq {
                engine.dead_letter(unit, addressed, origin.clone(), reason)?;
            } else {
                return Err(Reason(reason).because("the channel has USEDLQ(NO)"));
            }
            engine.report(unit, &addressed.message, &origin, EXCEPTION, reason);
            Ok(())
        })
    }

    /// In the connection's unit of work, puts the reply to a request from `origin`, which chose where
    /// it goes and so must be allowed to put there.
    pub fn put_reply(&mut self, id: ConnectionId, addressed: &Addressed, origin: &Origin) -> MqResult<()> {
        let mut addressed = addressed.clone();
        addressed.message.descriptor.put = self.qmgr_stamp();
        self.in_unit(id, true, |engine, unit| {
            engine.check_room_in(unit, 1)?;
            engine.deliver_to(unit, &addressed, origin)
        })
    }

    /// A reply that cannot be delivered keeps its origin on the dead-letter queue.
    pub fn set_reply_aside(
        &mut self,
        id: ConnectionId,
        addressed: &Addressed,
        origin: &Origin,
        error: &MqError,
    ) {
        self.log.push(format!("Cannot deliver the reply to a command: {error}."));
        self.in_unit(id, true, |engine, unit| {
            engine.dead_letter_or_drop(unit, addressed, origin.clone(), error, "the reply to a command");
        });
    }

    pub fn count_discard(&mut self) {
        self.discards += 1;
    }

    /// A report acts with the authority of the original's origin, since that chose where it goes.
    fn report(
        &mut self,
        unit: &mut Unit,
        original: &Message,
        origin: &Origin,
        [plain, some, full]: Asked,
        feedback: i32,
    ) {
        let asked = original.descriptor.reports();
        let kept = match asked & full {
            form if form == full => excerpt(original, usize::MAX),
            form if form.contains(some) => excerpt(original, REPORT_DATA_BYTES),
            form if form.contains(plain) => Message::described(original.descriptor, ""),
            _ => return,
        };
        let descriptor =
            Descriptor { feedback, put: self.qmgr_stamp(), ..report_descriptor(&kept, original.body.len()) };
        let name = |field: &Text<48>| Name::try_from(field).unwrap_or_default();
        let addressed = Addressed {
            queue: name(&original.descriptor.reply_to_queue),
            qmgr: name(&original.descriptor.reply_to_qmgr),
            message: Message { descriptor, ..kept },
        };
        if let Err(error) = self.deliver_to(unit, &addressed, origin) {
            let what = format!("the report on message {}", original.descriptor.message_id);
            self.log.push(format!("Cannot deliver {what}: {error}."));
            self.dead_letter_or_drop(unit, &addressed, origin.clone(), &error, &what);
        }
    }

    pub(crate) fn deliver_to(
        &mut self,
        unit: &mut Unit,
        addressed: &Addressed,
        origin: &Origin,
    ) -> MqResult<()> {
        let delivered = self.route_to_put(addressed.queue, addressed.qmgr).and_then(|route| {
            self.check_route_authority(origin, &route, Authorities::PUT)?;
            self.deliver(unit, &route, Outgoing::new(addressed.message.clone(), origin.clone()))
        });
        delivered.inspect_err(|error| self.raise_refusal(None, (addressed.queue, addressed.qmgr), error))
    }

    /// The dead letter keeps its origin, though only the queue manager could have put it there.
    fn dead_letter(
        &mut self,
        unit: &mut Unit,
        addressed: &Addressed,
        origin: Origin,
        reason: i32,
    ) -> MqResult<()> {
        let (name, route) = (self.limits.dead_letter_queue, self.dead_letter_route()?);
        if unit.gets.last().is_some_and(|held| held.queue == route.target()) {
            return Err(Reason::Q_TYPE_ERROR
                .because(format!("DEADQ({name}) leads back to the queue that the message is on")));
        }
        let message = addressed.to_dead_letter(reason, self.qmgr_stamp());
        self.deliver(unit, &route, unreported(message, origin))
    }

    pub(crate) fn dead_letter_route(&self) -> MqResult<Route> {
        let name = self.limits.dead_letter_queue;
        if name.is_blank() {
            return Err(Reason::UNKNOWN_OBJECT_NAME.because("the queue manager has no DEADQ"));
        }
        let route = self.route_to_put(name, Name::BLANK)?;
        route.refuse_topic().map(|()| route)
    }

    pub(crate) fn dead_letter_or_drop(
        &mut self,
        unit: &mut Unit,
        addressed: &Addressed,
        origin: Origin,
        error: &MqError,
        what: &str,
    ) {
        if addressed.message.descriptor.reports().contains(Report::DISCARD_MSG) {
            self.count_discard();
        } else if let Err(second) = self.dead_letter(unit, addressed, origin, error.reason.0) {
            self.drop_undeliverable(
                what,
                &error.reason.because(format!("{}; and {}", error.cause, second.cause)),
            );
        }
    }

    pub(crate) fn drop_undeliverable(&mut self, what: &str, error: &MqError) {
        self.count_discard();
        self.log.push(format!("Dropped {what}: {error}"));
    }
}

fn unreported(message: Message, origin: Origin) -> Outgoing {
    Outgoing { is_reported: false, ..Outgoing::new(message, origin) }
}

/// What a report has of a message: all its MQ headers and the start of its data, with the properties
/// that are for reports.
fn excerpt(original: &Message, data_bytes: usize) -> Message {
    let length = original.headers_length().saturating_add(data_bytes).min(original.body.len());
    let excerpt = Message { body: original.body[..length].to_vec().into(), ..original.clone() };
    let all = original.all_properties();
    match all.copied_for(CopyOptions::REPORT) {
        kept if kept == all => excerpt,
        properties => Message { properties, ..excerpt.in_form(PropertyForm::Dropped) },
    }
}

fn report_descriptor(original: &Message, length: usize) -> Descriptor {
    let (from, asked) = (&original.descriptor, original.descriptor.reports());
    let passes_on = asked.contains(Report::PASS_DISCARD_AND_EXPIRY);
    Descriptor {
        report: if passes_on { (asked & Report::DISCARD_MSG).bits() } else { 0 },
        message_type: message_type::REPORT,
        expiry: if passes_on { from.expiry } else { Descriptor::UNLIMITED },
        message_id: if asked.contains(Report::PASS_MSG_ID) { from.message_id } else { Default::default() },
        correlation_id: if asked.contains(Report::PASS_CORREL_ID) {
            from.correlation_id
        } else {
            from.message_id
        },
        reply_to_queue: Text::BLANK,
        reply_to_qmgr: Text::BLANK,
        origin_data: Text::BLANK,
        original_length: if from.message_flags().contains(MessageFlags::SEGMENT) {
            length as i32
        } else {
            -1
        },
        flags: (from.message_flags() - MessageFlags::SEGMENTATION_ALLOWED).bits(),
        ..*from
    }
}
