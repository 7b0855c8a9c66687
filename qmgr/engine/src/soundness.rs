//! What the engine takes for granted of a record. One that decodes may still be none that it wrote.

use weir_objects::{Class, Kind};
use weir_types::sequence::Progress;

use crate::topics::RETAINED;
use crate::{EntryRecord, Position, QueueId, Record, SenderRecord};

impl Record {
    pub fn is_sound(&self) -> bool {
        match self {
            Self::Object(object, id) => {
                let is_numbered = id.is_some_and(|id| id != RETAINED && id.0 < Progress::COUNT_MAX);
                if object.kind().class() == Class::Queue { is_numbered } else { id.is_none() }
            }
            Self::Subscription(object, subscriber) => {
                object.kind() == Kind::Sub && is_a_moment(subscriber.created_unix_micros)
            }
            Self::Entry(queue, position, entry) => entry.is_sound(*queue, *position),
            Self::BackoutCount(_, _, count) => *count <= i32::MAX as u32,
            Self::Sender(_, sender) => sender.is_sound(),
            Self::Receiver(_, receiver) => {
                receiver.progress.is_possible() && receiver.epoch < Progress::COUNT_MAX
            }
            Self::Intent(..) => true,
        }
    }
}

impl EntryRecord {
    fn is_sound(&self, queue: QueueId, position: Position) -> bool {
        position.has_priority()
            && self.retained.is_some() == (queue == RETAINED)
            && is_a_moment(self.arrived_unix_micros)
            && self.tail.is_none_or(|tail| tail.length <= self.length && tail.body != position.body())
    }
}

impl SenderRecord {
    fn is_sound(&self) -> bool {
        let confirmed = self.state.confirmed;
        confirmed.is_possible()
            && self
                .batch_ends
                .iter()
                .all(|end| end.wrapping_sub(confirmed.count) <= self.in_doubt.len() as u64)
    }
}

fn is_a_moment(unix_micros: i64) -> bool {
    jiff::Timestamp::from_microsecond(unix_micros).is_ok()
}
