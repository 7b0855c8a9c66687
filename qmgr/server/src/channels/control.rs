//! START, STOP, PING, RESET and RESOLVE CHANNEL.

use std::sync::Arc;

use weir_channel::State;
use weir_engine::ChannelIntent;
use weir_objects::{Attr, Command, Kind, MessageId, Notice, Object, Parameter, Value, Verb};
use weir_types::sequence::Progress;

use super::events::{self, Event};
use super::{Instance, end, life, xmitq};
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
        Verb::Ping => ping(server, command, channel).await,
        Verb::Reset => {
            let next = number(command, Parameter::SequenceNumber).unwrap_or(1);
            server.hub.with(|engine| engine.reset_sender(channel.object_name(), next));
            Ok(MessageId::ChannelReset)
        }
        _ => resolve(server, command, channel),
    }
}

fn number(command: &Command, parameter: Parameter) -> Option<u32> {
    if let Some(&Value::Number(number)) = command.parameter(parameter) { Some(number as u32) } else { None }
}

fn start(server: &Arc<Server>, command: &Command, channel: &Object) -> Outcome {
    let name = channel.object_name();
    channel.unable_to_start().map_or(Ok(()), Err)?;
    if !life::dials(channel) {
        server.hub.with(|engine| engine.set_channel_intent(name, ChannelIntent::Inactive));
        xmitq::enable(server, channel);
        return Ok(MessageId::ChannelStarted);
    }
    server
        .keyring
        .for_channel(&server.qmgr(), Some(channel))
        .map_err(|error| MessageId::ChannelCannotRun.with(format!("{error}.")))?;
    if life::start(server, name) || server.channels.hurry(name) || command.has(Parameter::IgnoreState) {
        return Ok(MessageId::ChannelStarted);
    }
    Err(MessageId::ChannelInUse.with(format!("{name} is already running.")))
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
        xmitq::disable(server, channel);
        events::raise(server, Event::StoppedByUser, name, &channel.shown(Attr::CONNAME).concat());
    } else if changes {
        xmitq::enable(server, channel);
    }
    Ok(MessageId::ChannelStopped)
}

async fn ping(server: &Arc<Server>, command: &Command, channel: &Object) -> Outcome {
    if server
        .channels
        .named(channel.object_name())
        .iter()
        .any(|instance| instance.status.lock().state == State::Running)
    {
        return Err(MessageId::ChannelInUse.with("A running channel cannot be pinged."));
    }
    let length = number(command, Parameter::DataLength).map_or(sending::PING_BYTES, |length| length as usize);
    sending::ping(server, channel, length)
        .await
        .map_err(|error| MessageId::PingFailed.with(format!("{error}.")))?;
    Ok(MessageId::ChannelPinged)
}

fn resolve(server: &Arc<Server>, command: &Command, channel: &Object) -> Outcome {
    let name = channel.object_name();
    // Holding the channel's place keeps it from starting meanwhile.
    let _place = super::Channels::register(server, name, None)
        .ok_or_else(|| MessageId::ChannelInUse.with(format!("Stop {name} first.")))?;
    server.hub.with(|engine| {
        let in_doubt = engine.in_doubt_count(name);
        let action = command.word(Parameter::Resolution);
        let delivered = match (action.as_deref(), number(command, Parameter::LastSequenceNumber)) {
            (Some("COMMIT"), None) => in_doubt,
            (Some(_), None) => 0,
            (None, Some(last)) => {
                delivered_up_to(last, engine.sender_state(name).confirmed, in_doubt, channel)?
            }
            _ => {
                let needs =
                    "RESOLVE needs one of ACTION(COMMIT), ACTION(BACKOUT) and the partner's LSTSEQNO.";
                return Err(MessageId::MissingParameter.with(needs));
            }
        };
        engine.settle(name, delivered, None);
        Ok(MessageId::ChannelResolved)
    })
}

/// How many of the messages in doubt a partner has, if the last that it committed has this sequence number.
fn delivered_up_to(last: u32, confirmed: Progress, in_doubt: u64, channel: &Object) -> Result<u64, Notice> {
    let number = |count| confirmed.after(count).sequence_number(channel.number(Attr::SEQWRAP) as u32);
    let mut fits = (0..=in_doubt).filter(|&count| number(count) == last);
    let fault = match (fits.next(), fits.next()) {
        (Some(count), None) => return Ok(count),
        (Some(_), Some(_)) => {
            format!("Several messages in doubt have the number {last}: SEQWRAP is too low.")
        }
        (None, _) => format!("LSTSEQNO must be from {} to {}.", number(0), number(in_doubt)),
    };
    Err(MessageId::WrongParameter.with(fault))
}
