//! The life of a sender, server or requester: run a session, and try again when it fails.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::sleep;
use weir_channel::{ChannelError, Retries, State};
use weir_engine::ChannelIntent;
use weir_objects::{Attr, Kind, Object};
use weir_types::Name;

use super::events::{self, Ending};
use super::{Channels, Instance, Registration, definition, xmitq};
use crate::sending::{self, Request};
use crate::{Server, initiator, log, receiving};

/// Whether the channel can make a call. Any other waits for one.
pub fn dials(channel: &Object) -> bool {
    match channel.kind() {
        Kind::Sdr => true,
        Kind::Svr | Kind::Rqstr => !channel.is_default(Attr::CONNAME),
        _ => false,
    }
}

/// Returns false if the channel is running already.
pub fn start(server: &Arc<Server>, name: Name) -> bool {
    let Some(registration) = Channels::register(server, name, None) else { return false };
    server.hub.with(|engine| {
        if engine.channel_intent(name) != ChannelIntent::Started {
            engine.set_retries_used(name, 0);
            engine.set_channel_intent(name, ChannelIntent::Started);
        }
    });
    server.runtime.spawn(run(Arc::clone(server), registration, None));
    true
}

/// A server that answers a `request` has one session, since it is the requester that tries again.
pub async fn run(server: Arc<Server>, registration: Registration, request: Option<Request>) {
    let (instance, name) = (&registration.instance, registration.instance.name);
    server.channels.last_errors.lock().remove(&name);
    tracing::info!("AMQ9002I: Channel {name} is starting.");
    let intent = keep_trying(&server, instance, request).await;
    // Whoever stopped the channel has said what becomes of it.
    let Some(channel) = definition(&server, name).filter(|_| !instance.is_told_to_end()) else { return };
    server.hub.with(|engine| engine.set_channel_intent(name, intent));
    if intent == ChannelIntent::Stopped {
        return xmitq::disable(&server, &channel);
    }
    drop(registration);
    // A depth trigger may have switched itself off.
    xmitq::enable(&server, &channel);
    // A message that came as the channel was ending triggered while it still counted as running.
    initiator::start_if_triggered(&server, &channel);
}

/// Gives what the channel should be left as.
async fn keep_trying(
    server: &Arc<Server>,
    instance: &Instance,
    mut request: Option<Request>,
) -> ChannelIntent {
    let name = instance.name;
    instance.status.lock().retries =
        Retries(server.hub.with(|engine| engine.sender_state(name).retries_used));
    while let Some(channel) = definition(server, name).filter(|channel| request.is_some() || dials(channel)) {
        let (moved_before, was_called) = (instance.status.lock().messages, request.is_some());
        let session = async {
            match channel.kind() {
                Kind::Rqstr => receiving::request(server, instance, &channel).await,
                _ => sending::run_session(server, instance, &channel, request.take()).await,
            }
        };
        let Some(Err(error)) = instance.kill.run_until_cancelled(session).await else {
            events::raise_stopped(server, instance, None);
            tracing::info!("AMQ9001I: Channel {name} ended normally.");
            break;
        };
        let needs_operator = matches!(error, ChannelError::NeedsOperator(_));
        let has_moved = instance.status.lock().messages > moved_before;
        let pause =
            (!needs_operator && !was_called).then(|| use_retry(server, instance, &channel, has_moved));
        let ending = match pause.flatten() {
            Some(_) => Ending::Retry,
            None if was_called && !needs_operator => Ending::Error,
            None => Ending::Disabled,
        };
        events::raise_stopped(server, instance, Some((ending, &error)));
        let Some(pause) = pause.flatten() else { return give_up(server, name, &error, ending) };
        log::refusal(format_args!(
            "AMQ9999E: Channel {name} ended abnormally, and tries again in {pause:?}: {error}."
        ));
        if !wait_to_retry(server, instance, &channel, (pause, error)).await {
            break;
        }
    }
    ChannelIntent::Inactive
}

/// Gives the pause before the next try, if there is one.
fn use_retry(server: &Server, instance: &Instance, channel: &Object, has_moved: bool) -> Option<Duration> {
    let used = if has_moved { Retries(0) } else { instance.status.lock().retries };
    let pause = used.pause(channel)?;
    // A link that was moving messages is worth one more try, at once.
    let (pause, used) = if has_moved { (Duration::ZERO, 0) } else { (pause, used.0.saturating_add(1)) };
    instance.status.lock().retries = Retries(used);
    if channel.kind().is_sender() {
        server.hub.with(|engine| engine.set_retries_used(instance.name, used));
    }
    Some(pause)
}

/// Returns false if the channel is told to end meanwhile.
async fn wait_to_retry(
    server: &Server,
    instance: &Instance,
    channel: &Object,
    (pause, error): (Duration, ChannelError),
) -> bool {
    if instance.is_told_to_end() {
        return false;
    }
    xmitq::disable(server, channel);
    *instance.partner.lock() = None;
    {
        let mut status = instance.status.lock();
        (status.state, status.last_error) = (State::Retrying, error.to_string());
        (status.partner_pause, status.in_flight) = (None, 0);
    }
    tokio::select! {
        biased;
        () = instance.stop.cancelled() => false,
        () = instance.kill.cancelled() => false,
        () = sleep(pause) => true,
        () = instance.hurry.notified() => true,
    }
}

fn give_up(server: &Server, name: Name, error: &ChannelError, ending: Ending) -> ChannelIntent {
    server.channels.last_errors.lock().insert(name, error.to_string());
    if ending == Ending::Error {
        log::refusal(format_args!("AMQ9999E: Channel {name} ended abnormally: {error}."));
        return ChannelIntent::Inactive;
    }
    tracing::error!("AMQ9999E: Channel {name} has stopped, and needs START CHANNEL: {error}");
    ChannelIntent::Stopped
}
