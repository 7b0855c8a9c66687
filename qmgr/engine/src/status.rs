//! The engine's live figures, as objects that DISPLAY can show.

use jiff::Timestamp;
use weir_objects::{Attr, Kind, Object, Value};
use weir_types::Name;

use crate::Engine;

impl Engine {
    /// A definition together with the attributes that are counted, not kept.
    pub fn with_live_values(&self, object: &Object) -> Object {
        let object = object.clone();
        match (object.kind(), object.get(Attr::NAMES)) {
            (Kind::QLocal, _) => match self.queue_named(object.object_name()) {
                Some((_, queue)) => object
                    .with(Attr::CURDEPTH, queue.depth())
                    .with(Attr::IPPROCS, queue.opens.input)
                    .with(Attr::OPPROCS, queue.opens.output),
                None => object,
            },
            (_, Some(Value::Texts(names))) => {
                let count = names.len();
                object.with(Attr::NAMCOUNT, count)
            }
            _ => object,
        }
    }

    /// CURDEPTH, or 0 if there is no such queue.
    pub fn depth(&self, queue: Name) -> u32 {
        self.queue_named(queue).map_or(0, |(_, queue)| queue.depth())
    }

    pub fn connection_count(&self) -> usize {
        self.connections.len()
    }

    /// Messages discarded since the start, for whatever reason.
    pub fn discards(&self) -> u64 {
        self.discards
    }

    /// Sets a pair of date and time attributes, in local time. No moment gives blanks.
    pub fn set_date(&self, object: &mut Object, attrs: (Attr, Attr), moment: Option<Timestamp>) {
        self.clock.set_date(object, attrs, moment);
    }
}
