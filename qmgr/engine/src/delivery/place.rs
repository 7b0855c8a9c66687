//! Putting a prepared delivery on its queues, which cannot fail.

use weir_types::Report;

use super::{Delivery, Part, Shared};
use crate::entry::{Entry, Held, PRIORITY_MAX};
use crate::syncpoint::{PendingPut, Unit};
use crate::{Content, Engine, EntryRecord, Position};

impl Engine {
    pub(crate) fn place_delivery(&mut self, unit: &mut Unit, delivery: Delivery) {
        delivery.subscriptions.iter().for_each(|&id| self.note_copy(id));
        delivery.dropped.iter().for_each(|error| self.drop_undeliverable("a copy of a message", error));
        for part in delivery.parts {
            let is_reported =
                part.is_reported && part.content.message.descriptor.reports().contains(Report::COA);
            let arrival = is_reported.then(|| part.whole());
            let put = self.place(part);
            let (queue, position) = (put.held.queue, put.held.position);
            unit.puts.insert((queue, position), put);
            self.trigger_after_put(unit, queue, position.priority());
            arrival.iter().for_each(|content| self.report_arrival(unit, content));
        }
    }

    /// Gives a checked part its place on a queue. It stays out of sight until it is released.
    pub(crate) fn place(&mut self, part: Part) -> PendingPut {
        let Part { queue: id, content, shape, shared, retained, .. } = part;
        let (now, body) = (self.clock.now, self.ids.new_body());
        let tail = shared.as_ref().map(|shared| shared.tail);
        let record = EntryRecord::of(&content.message, now.wall.as_microsecond(), (shape, tail, retained));
        let entry = Entry::new(&record, now.monotonic_micros, &self.ids);
        let queue = self.queue_mut(id);
        let priority = if queue.settings.is_fifo {
            queue.settings.default_priority
        } else {
            content.message.descriptor.priority
        };
        let position = Position::new(priority.clamp(0, PRIORITY_MAX.into()) as u8, body);
        queue.depth_by_priority[usize::from(position.priority())] += 1;
        queue.held += 1;
        queue.last_put = Some(now.wall);
        if let Some(Shared { tail, content }) = shared {
            self.bodies.share(tail.body, content, &mut self.journal);
        }
        self.bodies.insert(body, content, &mut self.journal);
        self.note_put(id);
        PendingPut {
            record: entry.persistent.then(|| Box::new(record)),
            held: Held { queue: id, position, entry },
        }
    }
}

impl Part {
    fn whole(&self) -> Content {
        let Content { origin, message } = Content::clone(&self.content);
        let data = self.shared.as_ref().and_then(|shared| shared.content.as_ref());
        Content {
            origin,
            message: data.into_iter().fold(message, |head, data| head.followed_by(data.message.body.clone())),
        }
    }
}
