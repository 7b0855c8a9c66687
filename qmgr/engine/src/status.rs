//! The engine's live figures, as objects that DISPLAY can show.

use jiff::{SignedDuration, Timestamp};
use weir_objects::{Attr, Average, Kind, Object, Value};
use weir_types::{Handle, Name, OpenOptions, application_type};

use crate::connection::Connection;
use crate::entry::PRIORITY_MAX;
use crate::handle::{OpenObject, Subject};
use crate::queue::Queue;
use crate::waiting::Wait;
use crate::{BodyId, ConnectionId, Engine, Position};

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
            (Kind::Sub, _) => self.with_resolved_topic(object),
            (Kind::Sdr | Kind::Svr, _) => {
                let pending = self.sender_state(object.object_name()).reset_to;
                object.with(Attr::RESETSEQ, pending.unwrap_or(0))
            }
            (_, Some(Value::Texts(names))) => {
                let count = names.len();
                object.with(Attr::NAMCOUNT, count)
            }
            _ => object,
        }
    }

    /// DISPLAY QSTATUS, for a local queue.
    pub fn queue_status(&self, name: Name) -> Option<Object> {
        let (_, queue) = self.queue_named(name).filter(|(_, queue)| queue.settings.kind == Kind::QLocal)?;
        let level = self.level(&queue.object, Attr::MONQ);
        let monitored = Some(queue).filter(|_| level > 0);
        let mut status = Object::new(Kind::QStatus, name.as_str())
            .with(Attr::CURDEPTH, queue.depth())
            .with(Attr::IPPROCS, queue.opens.input)
            .with(Attr::OPPROCS, queue.opens.output)
            .with(Attr::UNCOM, queue.held)
            .with(Attr::MEDIALOG, "")
            .with(Attr::MONQ, level)
            .with(Attr::MSGAGE, monitored.map_or(-1, |queue| self.oldest_age_seconds(queue)))
            .with(Attr::QTIME, monitored.map(|queue| queue.queue_time).unwrap_or_default());
        self.set_date(
            &mut status,
            (Attr::LGETDATE, Attr::LGETTIME),
            monitored.and_then(|queue| queue.last_get),
        );
        self.set_date(
            &mut status,
            (Attr::LPUTDATE, Attr::LPUTTIME),
            monitored.and_then(|queue| queue.last_put),
        );
        Some(status)
    }

    /// An object's MONQ, MONCHL or STATCHL once the queue manager's is applied. It is 0 if off.
    pub fn level(&self, object: &Object, attr: Attr) -> i64 {
        let qmgr = self.qmgr_object();
        let follows = object.get(attr).is_none() || object.is(attr, "QMGR") || qmgr.is(attr, "NONE");
        if follows { qmgr } else { object }.number(attr).max(0)
    }

    pub fn queue_time(&self, queue: Name) -> Average {
        self.queue_named(queue).map(|(_, queue)| queue.queue_time).unwrap_or_default()
    }

    fn oldest_age_seconds(&self, queue: &Queue) -> i64 {
        let firsts = (0..=PRIORITY_MAX)
            .filter_map(|priority| queue.ready.first_from(Position::new(priority, BodyId(0))));
        firsts.map(|(_, entry)| (self.clock.micros() - entry.arrived) / 1_000_000).max().unwrap_or(0)
    }

    pub fn connection_ids(&self) -> Vec<ConnectionId> {
        let mut ids: Vec<_> = self.connections.keys().copied().collect();
        ids.sort();
        ids
    }

    /// DISPLAY CONN: the connection, then each of its handles.
    pub fn connection_status(&self, id: ConnectionId) -> Vec<Object> {
        let Some(connection) = self.connections.get(&id) else { return Vec::new() };
        let name = id.to_string();
        let unit_state = if connection.unit.len() == 0 { "NONE" } else { "ACTIVE" };
        let own = with_caller(Object::new(Kind::Conn, &name), connection)
            .with_word(Attr::UOWSTATE, unit_state)
            .with(Attr::EXTCONN, format!("414D5143{}", hex::encode_upper(&self.name.field().0[..12])));
        let handles = connection.handles.iter().map(|(&handle, object)| {
            let status = with_handle_state(Object::new(Kind::ConnHandle, &name), connection, handle)
                .with(Attr::OPENOPTS, object.options.bits());
            let status = object
                .subject
                .topic()
                .into_iter()
                .fold(status, |status, topic| status.with(Attr::TOPICSTR, &**topic));
            match object.subject {
                Subject::Subscription(_) => status
                    .with(Attr::OBJNAME, "")
                    .with_word(Attr::OBJTYPE, "TOPIC")
                    .with(Attr::SUBNAME, object.key.name.as_str()),
                _ => status
                    .with(Attr::OBJNAME, object.key.name.as_str())
                    .with_word(Attr::OBJTYPE, object.key.class.into()),
            }
        });
        [own].into_iter().chain(handles).collect()
    }

    /// DISPLAY QSTATUS TYPE(HANDLE), for the queues that one connection has open.
    pub fn handle_status(&self, id: ConnectionId) -> Vec<Object> {
        let Some(connection) = self.connections.get(&id) else { return Vec::new() };
        let describe = |(&handle, object): (&Handle, &OpenObject)| {
            let queue = self.queues.get(
                &object.route().filter(|route| object.invalid.is_none() && route.topic.is_none())?.target(),
            )?;
            let has = |option| object.options.contains(option);
            let inputs = [(OpenOptions::INPUT_SHARED, "SHARED"), (OpenOptions::INPUT_EXCLUSIVE, "EXCL")];
            let status = with_caller(Object::new(Kind::QHandle, queue.settings.name.as_str()), connection)
                .with_word(
                    Attr::INPUT,
                    inputs.iter().find(|(option, _)| has(*option)).map_or("NO", |(_, word)| word),
                )
                .with(Attr::BROWSE, has(OpenOptions::BROWSE))
                .with(Attr::INQUIRE, has(OpenOptions::INQUIRE))
                .with(Attr::OUTPUT, has(OpenOptions::OUTPUT))
                .with(Attr::SET, has(OpenOptions::SET));
            Some(with_handle_state(status, connection, handle))
        };
        connection.handles.iter().filter_map(describe).collect()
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

    pub fn is_altered_within(&self, object: &Object, minutes: u32) -> bool {
        let since =
            self.clock.local(self.clock.now.wall.checked_sub(SignedDuration::from_mins(minutes.into())).ok());
        [Attr::ALTDATE, Attr::ALTTIME].map(|attr| object.shown(attr).concat()) >= since
    }

    /// Sets a pair of date and time attributes, in local time. No moment gives blanks.
    pub fn set_date(&self, object: &mut Object, attrs: (Attr, Attr), moment: Option<Timestamp>) {
        self.clock.set_date(object, attrs, moment);
    }
}

fn with_caller(status: Object, connection: &Connection) -> Object {
    let caller = &connection.caller;
    let (channel, address) = caller.channel.clone().unwrap_or_default();
    let application_type =
        if caller.is_application { application_type::USER } else { application_type::QMGR };
    status
        .with(Attr::APPLTAG, &*caller.application.to_text())
        .with(Attr::APPLDESC, "")
        .with(Attr::APPLTYPE, application_type)
        .with(Attr::CHANNEL, channel)
        .with(Attr::CONNAME, address)
        .with(Attr::PID, caller.process_id)
        .with(Attr::USERID, caller.origin.user())
}

fn with_handle_state(status: Object, connection: &Connection, handle: Handle) -> Object {
    status.with(
        Attr::HSTATE,
        matches!(&connection.wait, Wait::Waiting(waiters) if waiters.iter().any(|waiter| waiter.handle == handle)),
    )
}
