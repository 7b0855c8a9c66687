//! START, STOP, PING, RESET and RESOLVE CHANNEL.

use std::sync::Arc;

use weir_channel::State;
use weir_engine::ChannelIntent;
use weir_objects::{Attr, Command, Kind, MessageId, Notice, Object, Parameter, Value, Verb};

use super::events::{self, Event};
use super::{Instance, end};
use crate::{Server, sending};

type Outcome = Result<MessageId, Notice>;

pub async fn control(server: &Arc<Server>, command: &Command, channel: &Object) -> Outcome {
    let sends = channel.kind().is_sender();
    match command.verb {
        Verb::Start => start(server, command, channel),
        _ if channel.kind() == Kind::Clntconn => {
            Err(MessageId::ChannelWrongKind.with("A CLNTCONN channel does not run here."))
        }
        Verb::Stop => stop(server, command, channel).await,
        // A receiver takes its sequence numbers from its sender.
        Verb::Reset if !sends => Ok(MessageId::ChannelReset),
        verb if !sends => Err(MessageId::ChannelWrongKind.with(format!("{verb} is for the sending end."))),
        Verb::Ping => ping(server, channel).await,
        Verb::Reset => {
            let number = if let Some(&Value::Number(number)) = command.parameter(Parameter::SequenceNumber) {
                number
            } else {
                1
            };
            server.hub.with(|engine| engine.reset_sender(channel.object_name(), number as u32));
            Ok(MessageId::ChannelReset)
        }
        _ => resolve(server, command, channel),
    }
}

fn start(server: &Arc<Server>, command: &Command, channel: &Object) -> Outcome {
    let name = channel.object_name();
    channel.unable_to_start().map_or(Ok(()), Err)?;
    match channel.kind() {
        Kind::Svr if channel.is_default(Attr::CONNAME) => {}
        Kind::Sdr | Kind::Svr => {
            server
                .keyring
                .for_channel(&server.qmgr(), Some(channel))
                .map_err(|error| MessageId::ChannelCannotRun.with(format!("{error}.")))?;
            if !sending::start(server, name) {
                let retrying = server
                    .channels
                    .named(name)
                    .into_iter()
                    .find(|instance| instance.status.lock().state == State::Retrying);
                match retrying {
                    Some(instance) => instance.hurry.notify_one(),
                    None if command.has(Parameter::IgnoreState) => {}
                    None => return Err(MessageId::ChannelInUse.with(format!("{name} is already running."))),
                }
            }
            return Ok(MessageId::ChannelStarted);
        }
        _ => {}
    }
    server.hub.with(|engine| engine.set_channel_intent(name, ChannelIntent::Inactive));
    Ok(MessageId::ChannelStarted)
}

async fn stop(server: &Arc<Server>, command: &Command, channel: &Object) -> Outcome {
    let name = channel.object_name();
    let (address, qmgr) = (command.word(Parameter::ConnectionName), command.word(Parameter::Partner));
    let picks_instances = address.is_some() || qmgr.is_some();
    let is_picked = |instance: &Arc<Instance>| {
        let partner = instance.partner.lock();
        address
            .as_ref()
            .is_none_or(|address| partner.as_ref().is_some_and(|partner| partner.address == *address))
            && qmgr.as_ref().is_none_or(|qmgr| instance.status.lock().partner.as_str() == qmgr)
    };
    let instances: Vec<_> = server.channels.named(name).into_iter().filter(is_picked).collect();
    let stays_stopped =
        command.word(Parameter::StopState).map_or(!picks_instances, |state| state == "STOPPED");
    let intent = if stays_stopped { ChannelIntent::Stopped } else { ChannelIntent::Inactive };
    let changes = server.hub.with(|engine| {
        let changes = !instances.is_empty() || !picks_instances && engine.channel_intent(name) != intent;
        if changes {
            engine.set_channel_intent(name, intent);
        }
        changes
    });
    if !changes && !command.has(Parameter::IgnoreState) {
        return Err(MessageId::ChannelNotActive.with(format!("{name} is not running.")));
    }
    end(&instances, command.word(Parameter::Mode).is_some_and(|mode| mode != "QUIESCE")).await;
    if changes && stays_stopped {
        events::raise(server, Event::StoppedByUser, name, &channel.shown(Attr::CONNAME).concat());
    }
    Ok(MessageId::ChannelStopped)
}

async fn ping(server: &Arc<Server>, channel: &Object) -> Outcome {
    if server
        .channels
        .named(channel.object_name())
        .iter()
        .any(|instance| instance.status.lock().state == State::Running)
    {
        return Err(MessageId::ChannelInUse.with("A running channel cannot be pinged."));
    }
    sending::ping(server, channel).await.map_err(|error| MessageId::PingFailed.with(format!("{error}.")))?;
    Ok(MessageId::ChannelPinged)
}

fn resolve(server: &Arc<Server>, command: &Command, channel: &Object) -> Outcome {
    let name = channel.object_name();
    let action = command.word(Parameter::Resolution);
    let action = action.ok_or_else(|| {
        MessageId::MissingParameter.with("RESOLVE needs ACTION(COMMIT) or ACTION(BACKOUT).")
    })?;
    // Holding the channel's place keeps it from starting meanwhile.
    let _place = super::Channels::register(server, name, None)
        .ok_or_else(|| MessageId::ChannelInUse.with(format!("Stop {name} first.")))?;
    server.hub.with(|engine| {
        let delivered = if action == "COMMIT" { engine.in_doubt_count(name) } else { 0 };
        engine.settle(name, delivered, None);
    });
    Ok(MessageId::ChannelResolved)
}
