//! The channel initiator: a triggered transmission queue starts its channel.

use std::sync::Arc;
use std::time::Duration;

use weir_engine::{ChannelIntent, Engine};
use weir_objects::{Attr, Class, Object};
use weir_types::headers::Trigger;
use weir_types::{GetRequest, MqResult, Name, OpenOptions, Session, Target};

use crate::channels::{life, xmitq};
use crate::session::LocalSession;
use crate::{Server, log, own_task};

pub const INITIATION_QUEUE: Name = Name::literal("SYSTEM.CHANNEL.INITQ");

pub async fn serve(server: Arc<Server>) -> MqResult<()> {
    let mut session = LocalSession::connect(&server.hub, own_task("weir channel initiator"))?;
    let handle = session.open(Target::queue(INITIATION_QUEUE), OpenOptions::INPUT_AS_Q_DEF).await?.handle;
    loop {
        let got = session.get(handle, GetRequest::default().wait(Duration::MAX)).await?;
        let Some(trigger) = Trigger::from_message(&got.message) else { continue };
        match server.hub.with(|engine| channel_for(engine, &trigger)) {
            Some(name) => start_unless_stopped(&server, name),
            None => log::refusal(format_args!(
                "{:?} was triggered, and no sender channel reads it.",
                trigger.queue
            )),
        }
    }
}

/// The sender named by TRIGDATA or the process's USERDATA, or else the one that reads the queue.
fn channel_for(engine: &Engine, trigger: &Trigger) -> Option<Name> {
    let named = if trigger.trigger_data.is_blank() {
        trigger.user_data.to_text()
    } else {
        trigger.trigger_data.to_text()
    };
    let mut senders = engine.objects(Class::Channel, &named, None).filter(|channel| can_be_started(channel));
    let is_meant = |name: &str, xmitq: &str| {
        if named.is_empty() { xmitq == trigger.queue.to_text() } else { name == named }
    };
    senders
        .find(|channel| is_meant(channel.name(), channel.text(Attr::XMITQ)))
        .map(|channel| channel.object_name())
}

fn start_unless_stopped(server: &Arc<Server>, name: Name) {
    if server
        .hub
        .with(|engine| engine.channel_intent(name) != ChannelIntent::Stopped && !engine.is_quiescing())
    {
        life::start(server, name);
    }
}

fn can_be_started(channel: &Object) -> bool {
    channel.kind().is_sender() && life::dials(channel)
}

pub fn is_running(engine: &Engine) -> bool {
    engine.queue_status(INITIATION_QUEUE).is_some_and(|status| status.number(Attr::IPPROCS) > 0)
}

/// Whether the channel's transmission queue is set to start it.
pub fn is_triggered(engine: &Engine, channel: &Object) -> bool {
    let starts_it = |queue: &Object| {
        queue.is(Attr::TRIGGER, "YES")
            && !queue.is(Attr::TRIGTYPE, "NONE")
            && queue.named(Attr::INITQ) == INITIATION_QUEUE
            && ["", channel.name()].contains(&queue.text(Attr::TRIGDATA))
    };
    can_be_started(channel) && xmitq::of(engine, channel).is_some_and(starts_it)
}

pub fn start_if_triggered(server: &Arc<Server>, channel: &Object) {
    if server.hub.with(|engine| is_triggered(engine, channel) && engine.depth(channel.named(Attr::XMITQ)) > 0)
    {
        start_unless_stopped(server, channel.object_name());
    }
}
