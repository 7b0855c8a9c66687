//! A sending channel's transmission queue, which is inhibited and untriggered while the channel is down.

use weir_engine::Engine;
use weir_objects::{Attr, Class, Key, Kind, Object};

use crate::Server;
use crate::initiator::INITIATION_QUEUE;

/// The queue that the channel's XMITQ names, if that is a transmission queue.
pub fn of<'a>(engine: &'a Engine, channel: &Object) -> Option<&'a Object> {
    let queue = engine.object(&Key::new(Class::Queue, &channel.shown(Attr::XMITQ).concat()))?;
    (queue.kind() == Kind::QLocal && queue.is(Attr::USAGE, "XMITQ")).then_some(queue)
}

/// Whether a channel or an application has the queue open for input.
pub fn is_read(engine: &Engine, queue: &Object) -> bool {
    engine.queue_status(queue.object_name()).is_some_and(|status| status.number(Attr::IPPROCS) > 0)
}

pub fn enable(server: &Server, channel: &Object) {
    server.hub.with(|engine| set(engine, channel, true));
}

/// A queue that something else is reading is left alone.
pub fn disable(server: &Server, channel: &Object) {
    server.hub.with(|engine| {
        if of(engine, channel).is_some_and(|queue| !is_read(engine, queue)) {
            set(engine, channel, false);
        }
    });
}

fn set(engine: &mut Engine, channel: &Object, is_on: bool) {
    let Some(queue) = of(engine, channel) else { return };
    let mut changed = queue.clone().with_word(Attr::GET, if is_on { "ENABLED" } else { "DISABLED" });
    if queue.named(Attr::INITQ) == INITIATION_QUEUE {
        changed.set(Attr::TRIGGER, is_on);
    }
    if [Attr::GET, Attr::TRIGGER].iter().any(|&attr| changed.get(attr) != queue.get(attr)) {
        engine.define(changed);
    }
}
