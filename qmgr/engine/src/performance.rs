//! Performance events: a queue's depth, and how promptly it is served. Each event rewrites the
//! queue's switches, so that the next is its opposite.

use weir_objects::{Attr, Kind, Object};
use weir_types::pcf::{Data, selector};
use weir_types::{Name, Reason};

use crate::clock::Micros;
use crate::{Engine, EventQueue, QueueId};

#[derive(Clone, Copy, Default)]
pub(crate) struct PerformanceSettings {
    high_depth: Option<u32>,
    low_depth: Option<u32>,
    full: bool,
    /// The interval, and whether it is missing it (HIGH) or meeting it (OK) that raises the event.
    service: Option<(Micros, bool)>,
}

impl PerformanceSettings {
    pub fn of(queue: &Object) -> Self {
        if EventQueue::ALL.iter().any(|own| own.name() == queue.object_name()) {
            return Self::default();
        }
        let depth = |percent| queue.number(Attr::MAXDEPTH) as u64 * queue.number(percent) as u64;
        let is_on = |switch| queue.is(switch, "ENABLED");
        Self {
            high_depth: is_on(Attr::QDPHIEV).then(|| depth(Attr::QDEPTHHI).div_ceil(100) as u32),
            low_depth: is_on(Attr::QDPLOEV).then(|| (depth(Attr::QDEPTHLO) / 100) as u32),
            full: is_on(Attr::QDPMAXEV),
            service: (!queue.is(Attr::QSVCIEV, "NONE"))
                .then(|| (queue.number(Attr::QSVCINT) * 1000, queue.is(Attr::QSVCIEV, "HIGH"))),
        }
    }
}

/// What RESET QSTATS and each performance event report, and reset.
#[derive(Default)]
pub(crate) struct Traffic {
    since: Micros,
    high_depth: u32,
    puts: u64,
    gets: u64,
    /// When the queue was last served, or came to hold a message.
    served: Micros,
}

impl Traffic {
    pub fn new(now: Micros) -> Self {
        Self { since: now, served: now, ..Self::default() }
    }
}

impl Engine {
    pub(crate) fn note_put(&mut self, id: QueueId) {
        let (now, queue) = (self.clock.micros(), self.queue_mut(id));
        let (depth, settings) = (queue.depth(), queue.settings.performance);
        queue.traffic.puts += 1;
        queue.traffic.high_depth = queue.traffic.high_depth.max(depth);
        if depth == 1 {
            queue.traffic.served = now;
        }
        if settings
            .service
            .is_some_and(|(interval, when_missed)| when_missed && now - queue.traffic.served > interval)
        {
            self.raise_performance(id, Reason::Q_SERVICE_INTERVAL_HIGH, &[(Attr::QSVCIEV, "OK")]);
        }
        if settings.high_depth.is_some_and(|limit| depth >= limit) {
            let switches =
                [(Attr::QDPHIEV, "DISABLED"), (Attr::QDPLOEV, "ENABLED"), (Attr::QDPMAXEV, "ENABLED")];
            self.raise_performance(id, Reason::Q_DEPTH_HIGH, &switches);
        }
    }

    /// CLEAR QLOCAL counts as a get, of no messages.
    pub(crate) fn note_get(&mut self, id: QueueId, messages: u64) {
        let (now, queue) = (self.clock.micros(), self.queue_mut(id));
        let (depth, settings) = (queue.depth(), queue.settings.performance);
        queue.traffic.gets += messages;
        let waited = now - std::mem::replace(&mut queue.traffic.served, now);
        match settings.service.map(|(interval, when_missed)| (when_missed, waited > interval)) {
            Some((true, true)) => {
                self.raise_performance(id, Reason::Q_SERVICE_INTERVAL_HIGH, &[(Attr::QSVCIEV, "OK")])
            }
            Some((false, false)) => {
                self.raise_performance(id, Reason::Q_SERVICE_INTERVAL_OK, &[(Attr::QSVCIEV, "HIGH")])
            }
            _ => {}
        }
        if settings.low_depth.is_some_and(|limit| depth <= limit) {
            let switches =
                [(Attr::QDPLOEV, "DISABLED"), (Attr::QDPHIEV, "ENABLED"), (Attr::QDPMAXEV, "ENABLED")];
            self.raise_performance(id, Reason::Q_DEPTH_LOW, &switches);
        }
    }

    pub(crate) fn note_full(&mut self, id: QueueId) {
        if self.queue(id).settings.performance.full {
            self.raise_performance(
                id,
                Reason::Q_FULL,
                &[(Attr::QDPMAXEV, "DISABLED"), (Attr::QDPLOEV, "ENABLED")],
            );
        }
    }

    fn raise_performance(&mut self, id: QueueId, reason: Reason, switches: &[(Attr, &str)]) {
        if self.publishing || !self.wants_events(Attr::PERFMEV) {
            return;
        }
        let object = Object::clone(&self.queue(id).object);
        let name = object.object_name();
        self.save(switches.iter().fold(object, |object, (attr, word)| object.with_word(*attr, word)));
        let figures = self.reset_traffic(name).expect("the queue is local").record([
            Attr::RESETINT,
            Attr::HIQDEPTH,
            Attr::MSGSIN,
            Attr::MSGSOUT,
        ]);
        let fields = [(selector::BASE_OBJECT_NAME, Data::name(name))].into_iter().chain(figures.to_fields());
        self.raise_within_call(EventQueue::Performance, reason, fields.collect());
    }

    /// RESET QSTATS, for a local queue.
    pub fn reset_traffic(&mut self, name: Name) -> Option<Object> {
        let (id, _) = self.queue_named(name).filter(|(_, queue)| queue.settings.kind == Kind::QLocal)?;
        let (now, queue) = (self.clock.micros(), self.queue_mut(id));
        let fresh = Traffic { high_depth: queue.depth(), served: queue.traffic.served, ..Traffic::new(now) };
        let old = std::mem::replace(&mut queue.traffic, fresh);
        let figures = Object::new(Kind::QStatus, name.as_str())
            .with(Attr::RESETINT, (now - old.since) / 1_000_000)
            .with(Attr::HIQDEPTH, old.high_depth.max(queue.depth()))
            .with(Attr::MSGSIN, old.puts)
            .with(Attr::MSGSOUT, old.gets);
        Some(figures)
    }
}
