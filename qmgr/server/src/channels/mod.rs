//! The channels that are running, and the commands that act on them.

pub mod auto_definition;
mod control;
pub mod events;
pub mod explanation;
pub mod life;
mod status;
pub mod xmitq;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use jiff::Timestamp;
use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio_util::sync::CancellationToken;
use weir_channel::{ChannelError, State, StatusCell};
use weir_engine::{Caller, ChannelIntent, Origin};
use weir_objects::{Class, Key, Object};
use weir_tls::Link;
use weir_types::{Name, Text};

pub use control::control;
pub use status::statuses;

use crate::Server;
use crate::applications::Limits;

#[derive(Default)]
pub struct Channels {
    /// By name, and then in the order they came.
    instances: Mutex<BTreeMap<(Name, u64), Arc<Instance>>>,
    /// Why a channel that is no longer running stopped.
    pub last_errors: Mutex<BTreeMap<Name, String>>,
}

/// One run of a channel. A receiver has one for each partner, and a SVRCONN for each client.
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
    /// The partner's certificate is no longer trusted.
    pub disowned: Notify,
    ended: CancellationToken,
    /// Whether it has raised Started and not yet Stopped, and likewise Not Activated and Activated.
    has_started: AtomicBool,
    is_held_back: AtomicBool,
}

impl Instance {
    pub async fn while_trusted<T>(
        &self,
        session: impl Future<Output = Result<T, ChannelError>>,
    ) -> Result<T, ChannelError> {
        tokio::select! {
            biased;
            () = self.disowned.notified() => Err(ChannelError::Definition("the partner is no longer trusted".into())),
            ended = session => ended,
        }
    }

    pub async fn told_to_end(&self) {
        tokio::select! {
            () = self.stop.cancelled() => {}
            () = self.kill.cancelled() => {}
            () = self.disowned.notified() => {}
        }
    }

    pub fn is_told_to_end(&self) -> bool {
        self.stop.is_cancelled() || self.kill.is_cancelled()
    }

    /// For one that was admitted before it was listed, so that a STOP cannot slip past it.
    pub fn stop_if_stopped(&self, server: &Server) {
        if server.hub.with(|engine| engine.channel_intent(self.name)) == ChannelIntent::Stopped {
            self.stop.cancel();
        }
    }

    pub fn is_client(&self) -> bool {
        self.partner.lock().as_ref().is_some_and(|partner| partner.client.is_some())
    }
}

#[derive(Clone)]
pub struct Partner {
    /// `None` for a client in clear.
    pub link: Option<Link>,
    /// MCAUSER
    pub user: String,
    /// A client's program, and what was agreed with it.
    pub client: Option<(Text<28>, Limits)>,
    /// As CONNAME shows it.
    pub address: String,
}

/// Lists its instance for as long as it lives.
pub struct Registration {
    server: Arc<Server>,
    number: u64,
    pub instance: Arc<Instance>,
}

impl Drop for Registration {
    fn drop(&mut self) {
        self.server.channels.instances.lock().remove(&(self.instance.name, self.number));
        self.instance.ended.cancel();
    }
}

impl Channels {
    /// A channel that dials has no partner yet, and only one instance: a second gets `None`.
    pub fn register(server: &Arc<Server>, name: Name, partner: Option<Partner>) -> Option<Registration> {
        let mut instances = server.channels.instances.lock();
        let last = instances.range((name, 0)..=(name, u64::MAX)).next_back().map(|(&(_, number), _)| number);
        let is_inbound = partner.is_some();
        if !is_inbound && last.is_some() {
            return None;
        }
        let (status, stop, kill, hurry, disowned, ended, has_started, is_held_back) = Default::default();
        let instance = Arc::new(Instance {
            name,
            started: Timestamp::now(),
            status,
            partner: partner.into(),
            stop,
            kill,
            hurry,
            disowned,
            ended,
            has_started,
            is_held_back,
        });
        let number = last.map_or(0, |last| last + 1);
        instances.insert((name, number), Arc::clone(&instance));
        drop(instances);
        if is_inbound {
            instance.stop_if_stopped(server);
        }
        Some(Registration { server: Arc::clone(server), number, instance })
    }

    pub fn all(&self) -> Vec<Arc<Instance>> {
        self.instances.lock().values().cloned().collect()
    }

    pub fn named(&self, name: Name) -> Vec<Arc<Instance>> {
        self.instances
            .lock()
            .range((name, 0)..=(name, u64::MAX))
            .map(|(_, instance)| Arc::clone(instance))
            .collect()
    }

    pub fn addresses(&self, name: Name) -> Vec<String> {
        self.named(name)
            .iter()
            .filter_map(|instance| Some(instance.partner.lock().as_ref()?.address.clone()))
            .collect()
    }

    /// Has the channel try again now. Returns whether it was waiting to.
    pub fn hurry(&self, name: Name) -> bool {
        let retrying =
            self.named(name).into_iter().find(|instance| instance.status.lock().state == State::Retrying);
        retrying.inspect(|instance| instance.hurry.notify_one()).is_some()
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

pub fn agent(channel: Name, origin: Origin, address: String) -> Caller {
    let (application, process_id) = (Text::new("weir channel"), std::process::id());
    Caller { origin, application, process_id, channel: Some((channel, address)), is_application: false }
}
