//! Messages that are backed out more often than BOTHRESH allows: their last try, and their move.

use weir_objects::Attr;
use weir_types::headers::Addressed;
use weir_types::{Message, MqResult, Name, Reason};

use crate::delivery::{Delivery, Outgoing};
use crate::entry::{Entry, IdHash};
use crate::expiry::Departure;
use crate::ready::Criteria;
use crate::resolve::Route;
use crate::syncpoint::Unit;
use crate::topics::Publishing;
use crate::{Content, Engine, Position, QueueId};

/// Segments have one too. It is 0 for a message on its own.
fn group_of(entry: &Entry) -> IdHash {
    entry.group().map_or(0, |place| place.id)
}

impl Engine {
    /// A message's last try shares its unit of work with no other message of its queue but those of
    /// its group. The caller is told that there is no message, on which any consumer commits.
    pub(crate) fn admit_to_unit(&self, unit: &mut Unit, id: QueueId, position: Position) -> MqResult<()> {
        let queue = self.queue(id);
        let Some(threshold) = queue.settings.backout_threshold else { return Ok(()) };
        let entry = queue.ready.get(position);
        let (group, is_last_try) =
            entry.map_or((0, false), |it| (group_of(it), it.backout_count >= threshold));
        let holds_last_try = unit.last_tries.contains(&id);
        let previous = || unit.gets.iter().rfind(|held| held.queue == id);
        if (is_last_try || holds_last_try)
            && previous().is_some_and(|held| group == 0 || group_of(&held.entry) != group)
        {
            return Err(Reason::NO_MSG_AVAILABLE
                .because("a message's last try under BOTHRESH is alone in its unit of work: commit first"));
        }
        if is_last_try && !holds_last_try {
            unit.last_tries.push(id);
        }
        Ok(())
    }

    /// For a message that has been backed out. Whatever of its group is on the queue leaves with it.
    pub(crate) fn remove_if_poison(&mut self, id: QueueId, position: Position) {
        let Some(queue) = self.queues.get_mut(&id) else { return };
        let is_poison = |entry: &&Entry| {
            queue.settings.backout_threshold.is_some_and(|limit| entry.backout_count > limit)
        };
        let positions = match queue.ready.get(position).filter(is_poison).map(group_of) {
            None => return,
            Some(0) => vec![position],
            Some(group) => {
                queue.ready.prepare(&Criteria::default(), true);
                queue.ready.in_group(group).collect()
            }
        };
        let members = positions.into_iter().filter_map(|position| self.take(id, position)).collect();
        self.timers.awaiting_content.push((members, Departure::Poison));
    }

    /// All go to the queue's BOQNAME, or else all to the dead-letter queue. Returns whether either took them.
    pub(crate) fn move_poison(&mut self, unit: &mut Unit, id: QueueId, contents: &[Content]) -> bool {
        let Some(queue) = self.queues.get(&id) else { return false };
        let (source, backout_queue) = (queue.settings.name, queue.object.named(Attr::BOQNAME));
        let (qmgr, stamp) = (self.name, self.qmgr_stamp());
        let dead_letter = |message: Message| {
            Addressed { queue: source, qmgr, message }
                .to_dead_letter(Reason::BACKOUT_THRESHOLD_REACHED.0, stamp)
        };
        let mut outcome = self
            .route_to_put(backout_queue, Name::BLANK)
            .and_then(|route| self.move_all(unit, (id, &route), contents, |message| message))
            .map(|()| format!("is moved to {backout_queue}"));
        if let Err(error) = outcome {
            let why = if backout_queue.is_blank() {
                "it has no BOQNAME".into()
            } else {
                format!("BOQNAME({backout_queue}) cannot take it: {error}")
            };
            outcome = self
                .dead_letter_route()
                .and_then(|route| self.move_all(unit, (id, &route), contents, dead_letter))
                .map(|()| format!("is moved to {}, since {why}", self.limits.dead_letter_queue))
                .map_err(|error| error.reason.because(format!("{why}, and {}", error.cause)));
        }
        let first = &contents[0].message.descriptor;
        let what = match contents.len() {
            1 => format!("Message {}", first.message_id),
            count => format!("Group {}, of {count} messages,", first.group_id),
        };
        let fate = outcome.clone().unwrap_or_else(|error| format!("cannot be moved: {error}"));
        self.log.push(format!("{what} has passed the BOTHRESH of {source}, and {fate}."));
        outcome.is_ok()
    }

    /// On an error nothing has changed.
    fn move_all(
        &mut self,
        unit: &mut Unit,
        (source, route): (QueueId, &Route),
        contents: &[Content],
        wrap: impl Fn(Message) -> Message,
    ) -> MqResult<()> {
        route.refuse_topic()?;
        let target = &self.queue(route.target()).settings;
        if route.target() == source || target.is_temporary {
            let name = target.name;
            return Err(Reason::Q_TYPE_ERROR.because(format!("{name} is temporary, or the same queue")));
        }
        let mut all = Delivery::default();
        for Content { origin, message } in contents.iter().cloned() {
            let outgoing = Outgoing { is_reported: false, ..Outgoing::new(wrap(message), origin) };
            all.absorb(self.prepare_delivery(route, outgoing, Publishing::default())?);
        }
        let count = all.parts.iter().filter(|part| part.queue == route.target()).count();
        self.check_depth(route.target(), count as u32 - 1)?;
        self.place_delivery(unit, all);
        Ok(())
    }
}
