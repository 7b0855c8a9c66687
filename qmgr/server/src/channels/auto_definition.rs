//! CHAD(ENABLED): a receiver or a SVRCONN that is defined for the first caller to be admitted on it.

use std::sync::Arc;

use weir_admin::Surroundings;
use weir_engine::{Issuer, Origin, Via};
use weir_objects::{Attr, Kind, Object};
use weir_security::admission::Arrival;
use weir_types::{Name, Reason};

use super::events::{self, Event};
use crate::Server;
use crate::commands::ServerHost;

const CHANNEL_NAME_LENGTH_MAX: usize = 20;

/// For a caller that has proved who it is. If its channel is unknown, this gives it the one that it
/// would have, to be admitted on like any other, and returns true.
pub fn propose(host: &ServerHost, arrival: &mut Arrival, kind: Kind) -> bool {
    let (server, name) = (&host.0, arrival.name.as_str());
    let qmgr = server.qmgr();
    if arrival.channel.is_some() || !qmgr.is(Attr::CHAD, "ENABLED") {
        return false;
    }
    let model = if kind == Kind::Rcvr { "SYSTEM.AUTO.RECEIVER" } else { "SYSTEM.AUTO.SVRCONN" };
    let model = super::definition(server, Name::literal(model)).filter(|model| model.kind() == kind);
    let is_fit = (1..=CHANNEL_NAME_LENGTH_MAX).contains(&name.len()) && !name.starts_with("SYSTEM.");
    // The exit that would have had the last word cannot be run.
    let Some(model) = model.filter(|_| is_fit && qmgr.is_default(Attr::CHADEXIT)) else {
        let event = Event::AutoDefinition(Reason::CHANNEL_AUTO_DEF_ERROR);
        events::raise(server, event, arrival.name, &arrival.address.to_string());
        return false;
    };
    let channel = model.copy_as(kind, name);
    // A channel of this name may have been stopped and then deleted.
    (arrival.fault, arrival.is_stopped) = (host.channel_fault(&channel), false);
    arrival.channel = Some(Arc::new(channel));
    true
}

/// The caller has been admitted on the proposed channel.
pub fn keep(server: &Server, arrival: &Arrival) {
    let channel = arrival.channel.as_deref().expect("it was admitted");
    let is_new = server.hub.with(|engine| {
        let is_new = engine.object(&channel.key()).is_none();
        if is_new {
            engine.define(Object::clone(channel));
            engine.set_channel_intent(arrival.name, Default::default());
            let issuer = Issuer { origin: Origin::Qmgr, via: Via::Start };
            engine.raise_configuration(Reason::CONFIG_CREATE_OBJECT, &[channel], &issuer);
        }
        is_new
    });
    if is_new {
        let (name, address) = (arrival.name, arrival.address.to_string());
        tracing::info!("Channel {name} has been defined automatically, for a caller at {address}.");
        events::raise(server, Event::AutoDefinition(Reason::CHANNEL_AUTO_DEF_OK), name, &address);
    }
}
