//! Channel events.

use weir_engine::EventQueue;
use weir_objects::Attr;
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
    BlockedAddress,
    BlockedByRule { only_warns: bool },
    HandshakeFailed,
}

const HANDSHAKE_ERROR: i32 = 13;
const BLOCKED_ADDRESS: i32 = 21;
const BLOCKED_NO_ACCESS: i32 = 23;

/// `channel` is blank if the caller never got as far as naming one.
pub fn raise(server: &Server, event: Event, channel: Name, address: &str) {
    let (reason, qualifier, is_routine) = match event {
        Event::Started => (Reason::CHANNEL_STARTED, None, true),
        Event::Stopped(ending, _) => (Reason::CHANNEL_STOPPED, Some(ending as i32), ending == Ending::Normal),
        Event::StoppedByUser => (Reason::CHANNEL_STOPPED_BY_USER, Some(Ending::Disabled as i32), false),
        Event::BlockedAddress => (Reason::CHANNEL_BLOCKED, Some(BLOCKED_ADDRESS), false),
        Event::BlockedByRule { only_warns: false } => {
            (Reason::CHANNEL_BLOCKED, Some(BLOCKED_NO_ACCESS), false)
        }
        Event::BlockedByRule { only_warns: true } => {
            (Reason::CHANNEL_BLOCKED_WARNING, Some(BLOCKED_NO_ACCESS), false)
        }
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
    if let Event::Stopped(_, cause) = event
        && !cause.is_empty()
    {
        fields.push((selector::AUX_ERROR_DATA, Data::Text(cause)));
    }
    let switch = if reason == Reason::CHANNEL_SSL_ERROR { Attr::SSLEV } else { Attr::CHLEV };
    server.hub.with(|engine| {
        if engine.wants_events(switch) && (!is_routine || engine.qmgr_object().is(switch, "ENABLED")) {
            engine.raise(EventQueue::Channel, reason, fields);
        }
    });
}
