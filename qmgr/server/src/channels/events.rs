//! Channel events.

use std::sync::atomic::Ordering::Relaxed;

use weir_channel::ChannelError;
use weir_engine::{Engine, EventQueue};
use weir_objects::Attr;
use weir_security::admission::{Arrival, Ground};
use weir_types::pcf::{Data, Field, selector};
use weir_types::{Name, Reason, Text};

use super::Instance;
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
    Activated,
    NotActivated,
    /// With the message's format, and why.
    Unconverted(Text<8>, Reason),
    AutoDefinition(Reason),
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

pub fn raise_started(server: &Server, instance: &Instance) {
    instance.has_started.store(true, Relaxed);
    raise_of(server, Event::Started, instance);
}

/// Only an instance that raised Started raises Stopped.
pub fn raise_stopped(server: &Server, instance: &Instance, failure: Option<(Ending, &ChannelError)>) {
    if instance.has_started.swap(false, Relaxed) {
        let (ending, cause) =
            failure.map_or((Ending::Normal, String::new()), |(ending, error)| (ending, error.to_string()));
        raise_of(server, Event::Stopped(ending, cause), instance);
    }
}

/// There is no limit on active channels, so all that holds one back is another's use of its transmission queue.
pub fn note_activation(server: &Server, instance: &Instance, is_held_back: bool) {
    if instance.is_held_back.swap(is_held_back, Relaxed) != is_held_back {
        raise_of(server, if is_held_back { Event::NotActivated } else { Event::Activated }, instance);
    }
}

fn raise_of(server: &Server, event: Event, instance: &Instance) {
    let address = instance.partner.lock().as_ref().map(|partner| partner.address.clone());
    raise(server, event, instance.name, &address.unwrap_or_default());
}

/// `channel` is blank if the caller never got as far as naming one.
pub fn raise(server: &Server, event: Event, channel: Name, address: &str) {
    server.hub.with(|engine| raise_in(engine, event, channel, address));
}

pub fn raise_in(engine: &mut Engine, event: Event, channel: Name, address: &str) {
    let blocking =
        |only_warns| if only_warns { Reason::CHANNEL_BLOCKED_WARNING } else { Reason::CHANNEL_BLOCKED };
    let (reason, qualifier, is_routine) = match event {
        Event::Started => (Reason::CHANNEL_STARTED, None, true),
        Event::Stopped(ending, _) => (Reason::CHANNEL_STOPPED, Some(ending as i32), ending == Ending::Normal),
        Event::StoppedByUser => (Reason::CHANNEL_STOPPED_BY_USER, Some(Ending::Disabled as i32), false),
        Event::Activated => (Reason::CHANNEL_ACTIVATED, None, false),
        Event::NotActivated => (Reason::CHANNEL_NOT_ACTIVATED, None, false),
        Event::Unconverted(..) => (Reason::CHANNEL_CONV_ERROR, None, false),
        Event::AutoDefinition(reason) => (reason, None, false),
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
    let switch = match event {
        Event::HandshakeFailed => Attr::SSLEV,
        Event::AutoDefinition(_) => Attr::CHADEV,
        _ => Attr::CHLEV,
    };
    match event {
        Event::Stopped(_, cause) if !cause.is_empty() => {
            fields.push((selector::AUX_ERROR_DATA, Data::Text(cause)))
        }
        Event::Blocked { user, .. } if !user.is_empty() => {
            fields.push((selector::CLIENT_USER_ID, Data::Text(user)))
        }
        Event::Unconverted(format, why) => fields.extend([
            (selector::CONV_REASON_CODE, Data::Integer(why.0)),
            (selector::FORMAT_NAME, Data::padded(&format.to_text(), 8)),
        ]),
        _ => {}
    }
    if engine.wants_events(switch) && (!is_routine || engine.qmgr_object().is(switch, "ENABLED")) {
        engine.raise(EventQueue::Channel, reason, fields);
    }
}
