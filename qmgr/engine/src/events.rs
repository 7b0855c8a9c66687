//! Event messages: PCF on the SYSTEM.ADMIN queues. One that cannot be put is lost, and counted.

use weir_objects::{Attr, Kind, Object};
use weir_types::headers::Addressed;
use weir_types::pcf::{self, Data, Field, Pcf, selector};
use weir_types::{Id, MqError, Name, Reason, application_type};

use crate::{ConnectionId, Engine, Origin};

/// Which queue an event goes to. The discriminant is its header's MQCMD_ value.
#[derive(Clone, Copy, PartialEq)]
pub enum EventQueue {
    Configuration = 43,
    Qmgr = 44,
    Performance = 45,
    Channel = 46,
    Command = 99,
}

impl EventQueue {
    pub const ALL: [Self; 5] =
        [Self::Qmgr, Self::Performance, Self::Channel, Self::Configuration, Self::Command];

    pub const fn name(self) -> Name {
        Name::literal(match self {
            Self::Configuration => "SYSTEM.ADMIN.CONFIG.EVENT",
            Self::Qmgr => "SYSTEM.ADMIN.QMGR.EVENT",
            Self::Performance => "SYSTEM.ADMIN.PERFM.EVENT",
            Self::Channel => "SYSTEM.ADMIN.CHANNEL.EVENT",
            Self::Command => "SYSTEM.ADMIN.COMMAND.EVENT",
        })
    }
}

/// Whose authority a command has, and how it came.
#[derive(Clone)]
pub struct Issuer {
    pub origin: Origin,
    pub via: Via,
}

/// The discriminants are MQEVO_ values.
#[derive(Clone, Copy, PartialEq)]
pub enum Via {
    Console = 1,
    Start = 2,
    Message = 3,
    Mqset = 4,
}

impl Issuer {
    pub fn fields(&self, qmgr: Name) -> Vec<Field> {
        vec![
            (selector::EVENT_USER_ID, Data::padded(self.origin.user(), 12)),
            (selector::EVENT_ORIGIN, Data::Integer(self.via as i32)),
            (selector::EVENT_Q_MGR, Data::name(qmgr)),
        ]
    }
}

impl Origin {
    pub fn user(&self) -> &str {
        if let Self::User(user) = self { user } else { "" }
    }
}

/// What an authority event is about. The discriminants are MQRQ_ values.
#[derive(Clone, Copy)]
pub enum Refused {
    Connect = 1,
    Open = 2,
    Close = 3,
    Command = 4,
    Password = 29,
}

impl Engine {
    /// Whether a queue manager's event switch is anything but DISABLED.
    pub fn wants_events(&self, switch: Attr) -> bool {
        !self.qmgr_object().is(switch, "DISABLED")
    }

    /// The caller has checked the event's switch.
    pub fn raise(&mut self, queue: EventQueue, reason: Reason, fields: Vec<Field>) {
        self.raise_within_call(queue, reason, fields);
        self.serve_waiters();
    }

    pub(crate) fn raise_within_call(&mut self, queue: EventQueue, reason: Reason, mut fields: Vec<Field>) {
        if queue != EventQueue::Command {
            fields.insert(0, (selector::Q_MGR_NAME, Data::name(self.name)));
        }
        self.publish(queue.name(), &event(queue, reason, fields), Id::NONE);
    }

    /// The put of an event raises none itself.
    pub(crate) fn publish(&mut self, queue: Name, pcf: &Pcf, correlation_id: Id) {
        let stamp = self.qmgr_stamp();
        let message =
            pcf.to_message().correlation_id(correlation_id).with(|descriptor| descriptor.put = stamp);
        if std::mem::replace(&mut self.publishing, true) {
            return;
        }
        self.in_own_unit(|engine, unit| {
            if engine
                .deliver_to(unit, &Addressed { queue, qmgr: Name::BLANK, message }, &Origin::Qmgr)
                .is_err()
            {
                engine.count_discard();
            }
        });
        self.publishing = false;
    }

    /// The queue manager event, if any, for a call on `queue` at `qmgr` that failed.
    pub(crate) fn raise_refusal(
        &mut self,
        id: Option<ConnectionId>,
        (queue, qmgr): (Name, Name),
        error: &MqError,
    ) {
        let switch = match error.reason {
            Reason::NOT_AUTHORIZED => Attr::AUTHOREV,
            Reason::GET_INHIBITED | Reason::PUT_INHIBITED => Attr::INHIBTEV,
            Reason::ALIAS_BASE_Q_TYPE_ERROR | Reason::UNKNOWN_ALIAS_BASE_Q | Reason::UNKNOWN_OBJECT_NAME => {
                Attr::LOCALEV
            }
            Reason::UNKNOWN_REMOTE_Q_MGR
            | Reason::REMOTE_Q_NAME_ERROR
            | Reason::UNKNOWN_XMIT_Q
            | Reason::XMIT_Q_TYPE_ERROR
            | Reason::XMIT_Q_USAGE_ERROR
            | Reason::UNKNOWN_DEF_XMIT_Q
            | Reason::DEF_XMIT_Q_TYPE_ERROR
            | Reason::DEF_XMIT_Q_USAGE_ERROR => Attr::REMOTEEV,
            _ => return,
        };
        if !self.wants_events(switch) {
            return;
        }
        let caller = id.map(|id| &self.connections[&id].caller);
        let application = caller.map_or(self.name.to_string(), |caller| caller.application.to_string());
        let kind = if caller.is_some_and(|caller| caller.is_application) {
            application_type::UNIX
        } else {
            application_type::QMGR
        };
        let mut fields = vec![(selector::Q_NAME, Data::name(queue))];
        fields.extend((!qmgr.is_blank()).then(|| (selector::OBJECT_Q_MGR_NAME, Data::name(qmgr))));
        if switch == Attr::AUTHOREV {
            let user = caller.map_or("", |caller| caller.origin.user());
            fields.extend(refusal_fields(Refused::Open, user));
        }
        fields.extend(application_fields(kind, &application));
        self.raise_within_call(EventQueue::Qmgr, error.reason, fields);
    }

    /// `fields` say what was asked for.
    pub fn raise_not_authorized(
        &mut self,
        refused: Refused,
        user: &str,
        application: &str,
        fields: Vec<Field>,
    ) {
        if self.wants_events(Attr::AUTHOREV) {
            let who =
                [refusal_fields(refused, user), application_fields(application_type::UNIX, application)];
            self.raise(EventQueue::Qmgr, Reason::NOT_AUTHORIZED, [who.concat(), fields].concat());
        }
    }

    /// One message for each of `objects`, which for a change are the old and the new.
    pub fn raise_configuration(&mut self, reason: Reason, objects: &[&Object], issuer: &Issuer) {
        // Switching these events off is itself the last of them.
        let was_wanted =
            objects.iter().any(|object| object.kind() == Kind::Qmgr && object.is(Attr::CONFIGEV, "ENABLED"));
        if !was_wanted && !self.wants_events(Attr::CONFIGEV) {
            return;
        }
        let correlation_id = self.ids.new_id();
        for (index, object) in objects.iter().enumerate() {
            let mut fields = issuer.fields(self.name);
            fields.push((selector::OBJECT_TYPE, Data::Integer(object.kind().class().object_type())));
            let class = object.kind().class();
            let mut record = self.with_live_values(object).whole_record();
            record.values.sort_by_key(|(attr, _)| *attr != class.name_attribute());
            fields.extend(record.to_fields().into_iter().filter(|(own, _)| *own != selector::OBJECT_TYPE));
            let (sequence_number, is_last) = (index as i32 + 1, index + 1 == objects.len());
            let event = Pcf { sequence_number, is_last, ..event(EventQueue::Configuration, reason, fields) };
            self.publish(EventQueue::Configuration.name(), &event, correlation_id);
        }
        self.serve_waiters();
    }
}

fn event(queue: EventQueue, reason: Reason, fields: Vec<Field>) -> Pcf {
    let is_routine = matches!(queue, EventQueue::Configuration | EventQueue::Command);
    Pcf {
        completion: (!is_routine).into(),
        reason: reason.0,
        ..Pcf::new(pcf::kind::EVENT, queue as i32, fields)
    }
}

fn refusal_fields(refused: Refused, user: &str) -> [Field; 2] {
    [
        (selector::REASON_QUALIFIER, Data::Integer(refused as i32)),
        (selector::USER_IDENTIFIER, Data::padded(user, 12)),
    ]
}

fn application_fields(kind: i32, name: &str) -> [Field; 2] {
    [(selector::APPL_TYPE, Data::Integer(kind)), (selector::APPL_NAME, Data::padded(name, 28))]
}
