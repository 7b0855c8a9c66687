//! Channel events.

use weir_engine::EventQueue;
use weir_objects::Attr;
use weir_security::admission::{Arrival, Ground};
use weir_types::pcf::{Data, Field, selector};
use weir_types::{Name, Reason};

use crate::Server;

/// How an instance ended. The discriminants are MQRQ_ values.
#[derive(Clone, Copy, PartialEq)]
pub enum Ending {
    Normal = 7,
    Error = 8,
    Retry = 9,
    Disabled = 10,
}

pub enum Event {
    Started,
    Stopped(Ending, String),
    StoppedByUser,
    BlockedAddress {
        only_warns: bool,
    },
    /// With its MQRQ_ value, and the user.
    Blocked {
        qualifier: i32,
        only_warns: bool,
        user: String,
    },
    HandshakeFailed,
}

const HANDSHAKE_ERROR: i32 = 13;
const BLOCKED_ADDRESS: i32 = 21;

fn blocked(ground: Ground, only_warns: bool, user: &str) -> Option<Event> {
    let qualifier = match ground {
        Ground::BlockedUser => 22,
        Ground::NoAccess | Ground::Unproved => 23,
        Ground::Instances => 26,
        Ground::InstancesOfClient => 27,
        Ground::Tls => return Some(Event::HandshakeFailed),
        Ground::Definition | Ground::Password => return None,
    };
    Some(Event::Blocked { qualifier, only_warns, user: user.into() })
}

pub fn raise_refusal(server: &Server, arrival: &Arrival, ground: Ground, user: &str) {
    if let Some(event) = blocked(ground, false, user) {
        raise(server, event, arrival.name, &arrival.address.to_string());
    }
}

/// For the rules with WARN(YES) that a caller met.
pub fn warn(server: &Server, arrival: &Arrival, warnings: &[(Ground, String)]) {
    for (ground, cause) in warnings {
        let (name, address) = (arrival.name, arrival.address.to_string());
        crate::log::refusal(format_args!("Channel {name} was called from {address}, and {cause}."));
        blocked(*ground, true, "").into_iter().for_each(|event| raise(server, event, name, &address));
    }
}

/// `channel` is blank if the caller never got as far as naming one.
pub fn raise(server: &Server, event: Event, channel: Name, address: &str) {
    let blocking =
        |only_warns| if only_warns { Reason::CHANNEL_BLOCKED_WARNING } else { Reason::CHANNEL_BLOCKED };
    let (reason, qualifier, is_routine) = match event {
        Event::Started => (Reason::CHANNEL_STARTED, None, true),
        Event::Stopped(ending, _) => (Reason::CHANNEL_STOPPED, Some(ending as i32), ending == Ending::Normal),
        Event::StoppedByUser => (Reason::CHANNEL_STOPPED_BY_USER, Some(Ending::Disabled as i32), false),
        Event::BlockedAddress { only_warns } => (blocking(only_warns), Some(BLOCKED_ADDRESS), false),
        Event::Blocked { qualifier, only_warns, .. } => (blocking(only_warns), Some(qualifier), false),
        Event::HandshakeFailed => (Reason::CHANNEL_SSL_ERROR, Some(HANDSHAKE_ERROR), false),
    };
    let mut fields: Vec<Field> = qualifier
        .map(|qualifier| (selector::REASON_QUALIFIER, Data::Integer(qualifier)))
        .into_iter()
        .collect();
    fields.extend([
        (selector::CHANNEL_NAME, Data::padded(channel.as_str(), 20)),
        (selector::CONNECTION_NAME, Data::padded(address, 264)),
    ]);
    fields.extend(match event {
        Event::Stopped(_, cause) if !cause.is_empty() => Some((selector::AUX_ERROR_DATA, Data::Text(cause))),
        Event::Blocked { user, .. } if !user.is_empty() => Some((selector::CLIENT_USER_ID, Data::Text(user))),
        _ => None,
    });
    let switch = if reason == Reason::CHANNEL_SSL_ERROR { Attr::SSLEV } else { Attr::CHLEV };
    server.hub.with(|engine| {
        if engine.wants_events(switch) && (!is_routine || engine.qmgr_object().is(switch, "ENABLED")) {
            engine.raise(EventQueue::Channel, reason, fields);
        }
    });
}
