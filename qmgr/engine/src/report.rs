//! Reports and dead letters: the messages that the queue manager makes out of other messages.

use std::mem;

use weir_objects::{Attr, Authorities};
use weir_types::headers::Addressed;
use weir_types::{
    Descriptor, Message, MqError, MqResult, Name, Reason, Report, Text, feedback, message_type,
};

use crate::entry::Held;
use crate::get::Removal;
use crate::syncpoint::Unit;
use crate::{ConnectionId, Content, Engine, Fetched, Origin};

const REPORT_DATA_BYTES: usize = 100;

/// The options that ask for a report: with no data, with some, and with all of it.
type Asked = [Report; 3];
const ARRIVAL: Asked = [Report::COA, Report::COA_WITH_DATA, Report::COA_WITH_FULL_DATA];
const DELIVERY: Asked = [Report::COD, Report::COD_WITH_DATA, Report::COD_WITH_FULL_DATA];
const EXPIRY: Asked = [Report::EXPIRATION, Report::EXPIRATION_WITH_DATA, Report::EXPIRATION_WITH_FULL_DATA];
const EXCEPTION: Asked = [Report::EXCEPTION, Report::EXCEPTION_WITH_DATA, Report::EXCEPTION_WITH_FULL_DATA];

impl Fetched {
    /// Whether `report_deliveries` has anything to do, once the contents are read.
    pub fn asks_for_reports(&self) -> bool {
        self.messages.iter().filter(|fetch| fetch.is_reserved()).any(|fetch| {
            fetch
                .content
                .as_ref()
                .is_some_and(|content| content.message.descriptor.reports().contains(Report::COD))
        })
    }
}

impl Engine {
    pub(crate) fn report_arrival(&mut self, unit: &mut Unit, content: &Content) {
        self.report(unit, &content.message, &content.origin, ARRIVAL, feedback::COA);
    }

    pub(crate) fn report_expired(&mut self, unit: &mut Unit, content: &Content) {
        let unwrapped = Addressed::from_transmission(&content.message);
        let original = unwrapped.as_ref().map_or(&content.message, |addressed| &addressed.message);
        self.report(unit, original, &content.origin, EXPIRY, feedback::EXPIRATION);
    }

    /// Each report commits with the removal that it tells of.
    pub fn report_deliveries(&mut self, id: ConnectionId, fetched: &mut Fetched) {
        for fetch in fetched.messages.iter().filter(|fetch| fetch.is_reserved()) {
            let Some(content) = &fetch.content else { continue };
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
        reason: i32,
        use_dlq: bool,
    ) -> MqResult<()> {
        let origin = self.connections[&id].caller.origin.clone();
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

    /// To the queue's BOQNAME, or else the dead-letter queue. Returns whether either took it.
    pub(crate) fn move_poison(&mut self, unit: &mut Unit, held: &Held, content: &Content) -> bool {
        let Some(queue) = self.queues.get(&held.queue) else { return false };
        let (source, backout_queue) = (queue.settings.name, queue.object.named(Attr::BOQNAME));
        let expiry = held.entry.tenths_left(self.clock.micros());
        let message = content.message.clone().with(|descriptor| descriptor.expiry = expiry);
        // A temporary queue would not keep it.
        let route = self.route_to_put(backout_queue, Name::BLANK).ok();
        let route = route.filter(|route| {
            route.target() != held.queue && !self.queue(route.target()).settings.is_temporary
        });
        let is_moved = route.is_some_and(|route| {
            self.deliver_unreported(unit, &route, message.clone(), content.origin.clone()).is_ok()
        });
        let (id, addressed) =
            (message.descriptor.message_id, Addressed { queue: source, qmgr: self.name, message });
        let outcome = if is_moved {
            Ok(backout_queue)
        } else if source == self.limits.dead_letter_queue {
            Err(Reason::BACKOUT_THRESHOLD_REACHED.because("it is a dead letter already"))
        } else {
            let moved = self.dead_letter(
                unit,
                &addressed,
                content.origin.clone(),
                Reason::BACKOUT_THRESHOLD_REACHED.0,
            );
            moved.map(|()| self.limits.dead_letter_queue)
        };
        self.log.push(match &outcome {
            Ok(target) => {
                format!("Message {id} has passed the BOTHRESH of {source}, and is moved to {target}.")
            }
            Err(error) => {
                format!("Message {id} has passed the BOTHRESH of {source}, and cannot be moved: {error}.")
            }
        });
        outcome.is_ok()
    }

    /// In the connection's unit of work, puts the reply to a request from `origin`, which chose where
    /// it goes and so must be allowed to put there.
    pub fn put_reply(&mut self, id: ConnectionId, addressed: &Addressed, origin: &Origin) -> MqResult<()> {
        let mut addressed = addressed.clone();
        addressed.message.descriptor.put = self.qmgr_stamp();
        self.in_unit(id, true, |engine, unit| {
            engine.check_room_in(unit)?;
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
        let length = match original.body.len() {
            length if asked.contains(full) => length,
            length if asked.contains(some) => length.min(REPORT_DATA_BYTES),
            _ if asked.contains(plain) => 0,
            _ => return,
        };
        let descriptor =
            Descriptor { feedback, put: self.qmgr_stamp(), ..report_descriptor(original, length) };
        let name = |field: &Text<48>| Name::try_from(field).unwrap_or_default();
        let addressed = Addressed {
            queue: name(&original.descriptor.reply_to_queue),
            qmgr: name(&original.descriptor.reply_to_qmgr),
            message: Message::described(descriptor, original.body[..length].to_vec()),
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
            self.deliver(unit, &route, addressed.message.clone(), origin.clone())
        });
        delivered
            .map(drop)
            .inspect_err(|error| self.raise_refusal(None, (addressed.queue, addressed.qmgr), error))
    }

    /// The dead letter keeps its origin, though only the queue manager could have put it there.
    fn dead_letter(
        &mut self,
        unit: &mut Unit,
        addressed: &Addressed,
        origin: Origin,
        reason: i32,
    ) -> MqResult<()> {
        let name = self.limits.dead_letter_queue;
        if name.is_blank() {
            return Err(Reason::UNKNOWN_OBJECT_NAME.because("the queue manager has no DEADQ"));
        }
        let route = self.route_to_put(name, Name::BLANK)?;
        if unit.gets.last().is_some_and(|held| held.queue == route.target()) {
            return Err(Reason::Q_TYPE_ERROR
                .because(format!("DEADQ({name}) leads back to the queue that the message is on")));
        }
        let message = addressed.to_dead_letter(reason, self.qmgr_stamp());
        self.deliver_unreported(unit, &route, message, origin).map(drop)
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
        original_length: if length < original.body.len() {
            original.body.len() as i32
        } else {
            from.original_length
        },
        ..*from
    }
}
