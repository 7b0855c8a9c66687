//! The channels that are running, and the commands that act on them.

mod control;
pub mod events;
mod status;

use std::collections::BTreeMap;
use std::sync::Arc;

use jiff::Timestamp;
use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio_util::sync::CancellationToken;
use weir_channel::{ChannelError, State, StatusCell};
use weir_engine::{Caller, Engine, Origin};
use weir_objects::{Attr, Class, Key, Kind, Object};
use weir_security::Peer;
use weir_types::{Name, Text};

pub use control::control;
pub use status::statuses;

use crate::Server;

#[derive(Default)]
pub struct Channels {
    instances: Mutex<Vec<Arc<Instance>>>,
    /// Why a channel that is no longer running stopped.
    pub last_errors: Mutex<BTreeMap<Name, String>>,
}

/// One run of a channel. A receiver has one for each partner.
pub struct Instance {
    pub name: Name,
    pub started: Timestamp,
    pub status: StatusCell,
    pub partner: Mutex<Option<Partner>>,
    /// Asks it to finish its batches and end.
    pub stop: CancellationToken,
    /// Ends it at once, leaving any doubt for the next start.
    pub kill: CancellationToken,
    /// Cuts a retry's pause short.
    pub hurry: Notify,
    ended: CancellationToken,
}

#[derive(Clone)]
pub struct Partner {
    pub peer: Peer,
    /// As CONNAME shows it.
    pub address: String,
}

/// Lists its instance for as long as it lives.
pub struct Registration {
    server: Arc<Server>,
    pub instance: Arc<Instance>,
}

impl Drop for Registration {
    fn drop(&mut self) {
        self.server.channels.instances.lock().retain(|listed| !Arc::ptr_eq(listed, &self.instance));
        self.instance.ended.cancel();
    }
}

impl Channels {
    /// A sender has no partner yet, and only one instance: a second gets `None`.
    pub fn register(server: &Arc<Server>, name: Name, partner: Option<Partner>) -> Option<Registration> {
        let mut instances = server.channels.instances.lock();
        if partner.is_none() && instances.iter().any(|instance| instance.name == name) {
            return None;
        }
        let (status, stop, kill, hurry, ended) = Default::default();
        let instance = Arc::new(Instance {
            name,
            started: Timestamp::now(),
            status,
            partner: partner.into(),
            stop,
            kill,
            hurry,
            ended,
        });
        instances.push(Arc::clone(&instance));
        Some(Registration { server: Arc::clone(server), instance })
    }

    pub fn all(&self) -> Vec<Arc<Instance>> {
        self.instances.lock().clone()
    }

    pub fn named(&self, name: Name) -> Vec<Arc<Instance>> {
        self.instances.lock().iter().filter(|instance| instance.name == name).cloned().collect()
    }

    pub fn is_running(&self, name: Name) -> bool {
        !self.named(name).is_empty()
    }
}

/// Returns when they have all ended.
pub async fn end(instances: &[Arc<Instance>], at_once: bool) {
    for instance in instances {
        instance.status.lock().state = State::Stopping;
        if at_once { &instance.kill } else { &instance.stop }.cancel();
    }
    for instance in instances {
        instance.ended.cancelled().await;
    }
}

pub fn definition(server: &Server, name: Name) -> Option<Arc<Object>> {
    server.hub.with(|engine| engine.object(&Key::new(Class::Channel, name.as_str())).cloned())
}

/// The queue that the channel's XMITQ names, if that is a transmission queue.
pub fn xmitq<'a>(engine: &'a Engine, channel: &Object) -> Option<&'a Object> {
    let queue = engine.object(&Key::new(Class::Queue, &channel.shown(Attr::XMITQ).concat()))?;
    (queue.kind() == Kind::QLocal && queue.is(Attr::USAGE, "XMITQ")).then_some(queue)
}

/// Refuses a channel that is meant to be guarded by something that Weir lacks.
pub fn check_protections(server: &Server, channel: &Object) -> Result<(), ChannelError> {
    let qmgr = server.hub.with(|engine| Arc::clone(engine.qmgr_object()));
    // On IBM MQ the queue manager's TLS settings guard only the channels that set SSLCIPH.
    for object in [channel].into_iter().chain((!channel.is_default(Attr::SSLCIPH)).then_some(&*qmgr)) {
        for &(attr, _) in object.kind().attributes() {
            if let Some(lack) = object.lacking_protection(attr) {
                return Err(ChannelError::Definition(format!(
                    "{attr} is set on {}, and {lack}",
                    object.name()
                )));
            }
        }
    }
    Ok(())
}

pub fn check_peer(channel: &Object, peer: &Peer) -> Result<(), ChannelError> {
    if peer.subject_matches(channel.text(Attr::SSLPEER)) {
        return Ok(());
    }
    Err(ChannelError::Definition(format!(
        "the certificate of {:?} does not match the SSLPEER of {}",
        peer.subject,
        channel.name()
    )))
}

/// Whatever a channel's agent puts has a partner's authority, at the sending end too: what it sets
/// aside there may have come from one.
pub fn agent(channel: Name, partner: Name, address: String) -> Caller {
    let (application, process_id) = (Text::new("weir channel"), std::process::id());
    Caller { origin: Origin::Partner(partner), application, process_id, channel: Some((channel, address)) }
}
