//! `weir explain channel` and `weir explain route`: the checks that a channel or a put would meet now.

use std::sync::Arc;

use weir_channel::{State, Status};
use weir_engine::{ChannelIntent, Engine};
use weir_objects::{Attr, Class, Kind, MessageId, Notice, Object};
use weir_types::Name;

use super::{definition, life, xmitq};
use crate::{Server, initiator, sending};

/// What is well, or what is in the way.
type Finding = Result<String, String>;

fn notices(findings: Vec<Finding>) -> Vec<Notice> {
    let notice = |finding| match finding {
        Ok(text) => MessageId::CheckPassed.with(text),
        Err(text) => MessageId::ConditionUnmet.with(text),
    };
    findings.into_iter().map(notice).collect()
}

/// A sender that is not running pings its partner.
pub async fn channel(server: &Arc<Server>, name: Name) -> Vec<Notice> {
    let is_for_messages =
        |channel: &Arc<Object>| matches!(channel.kind(), Kind::Sdr | Kind::Svr | Kind::Rcvr | Kind::Rqstr);
    let Some(channel) = definition(server, name).filter(is_for_messages) else {
        return notices(vec![Err(format!("{} has no message channel {name}", server.folder.name))]);
    };
    let keys = server.keyring.for_channel(&server.qmgr(), Some(&channel));
    let mut findings =
        vec![keys.map(|_| format!("{name} is a {}, and has what it needs for TLS", channel.kind()))];
    let statuses = statuses(server, name);
    let is_running = statuses.iter().any(|status| status.state == State::Running);
    if channel.kind().is_sender() {
        findings.extend(server.hub.with(|engine| of_xmitq(engine, &channel, &statuses)));
    }
    findings.extend(of_state(server, &channel, &statuses));
    if channel.kind().is_sender() && life::dials(&channel) && !is_running {
        findings.push(match sending::ping(server, &channel, sending::PING_BYTES).await {
            Ok(()) => Ok(format!("The partner at {} would accept it", channel.text(Attr::CONNAME))),
            Err(error) => Err(format!("A call to the partner fails: {error}")),
        });
    } else if !life::dials(&channel) && statuses.is_empty() && server.listeners.statuses().is_empty() {
        findings.push(Err("No listener is running, so no partner can call: START LISTENER".into()));
    }
    notices(findings)
}

fn statuses(server: &Server, name: Name) -> Vec<Status> {
    server.channels.named(name).iter().map(|instance| instance.status.lock().clone()).collect()
}

fn of_xmitq(engine: &Engine, channel: &Object, statuses: &[Status]) -> Vec<Finding> {
    if let Err(error) = sending::check_xmitq(engine, channel) {
        return vec![Err(error.to_string())];
    }
    let queue = xmitq::of(engine, channel).expect("it has been checked");
    let (name, in_doubt) = (queue.object_name(), engine.in_doubt_count(channel.object_name()));
    let mut findings = vec![Ok(format!(
        "{name} has {} messages waiting, and {in_doubt} more are in doubt",
        engine.depth(name)
    ))];
    if statuses.iter().all(|status| status.state == State::Retrying) && xmitq::is_read(engine, queue) {
        findings.push(Err(format!("Something else reads {name}: DISPLAY QSTATUS('{name}') TYPE(HANDLE)")));
    }
    findings
}

fn of_state(server: &Server, channel: &Object, statuses: &[Status]) -> Vec<Finding> {
    if !statuses.is_empty() {
        return statuses.iter().map(of_instance).collect();
    }
    let name = channel.object_name();
    let state = server.hub.with(|engine| match channel.kind() {
        _ if engine.channel_intent(name) == ChannelIntent::Stopped => {
            Err(format!("It is stopped, and needs START CHANNEL('{name}')"))
        }
        _ if initiator::is_triggered(engine, channel) && initiator::is_running(engine) => {
            Ok(format!("It is inactive until {} triggers it", channel.text(Attr::XMITQ)))
        }
        _ if initiator::is_triggered(engine, channel) => {
            Err("It is inactive, and the channel initiator is not running: START CHINIT".into())
        }
        _ if life::dials(channel) => Err(format!("It is inactive, and needs START CHANNEL('{name}')")),
        _ => Err("No partner is connected: start the channel at the other end".into()),
    });
    let last_error = server.channels.last_errors.lock().get(&name).cloned();
    [state].into_iter().chain(last_error.map(|error| Err(format!("Its last error was: {error}")))).collect()
}

fn of_instance(status: &Status) -> Finding {
    let Status { partner, last_error, messages, .. } = status;
    match (status.state, &status.partner_pause) {
        (State::Running, Some(cause)) => Err(format!("It is running, and {partner} is paused: {cause}")),
        (State::Running, None) => {
            Ok(format!("It is running with {partner}, and has moved {messages} messages"))
        }
        (State::Paused, _) => Err(format!("It is paused, on a message from {partner}: {last_error}")),
        (State::Stopping | State::Stopped, _) => Err("It is stopping".into()),
        _ if last_error.is_empty() => Err("It is connecting".into()),
        _ => Err(format!("It is retrying, after: {last_error}")),
    }
}

pub fn route(server: &Server, name: Name, qmgr: Name) -> Vec<Notice> {
    let (path, outcome) = server.hub.with(|engine| engine.trace_route(name, qmgr));
    let mut findings: Vec<Finding> = path.iter().map(|definition| Ok(step(definition))).collect();
    findings.push(match outcome {
        Ok((queue, qmgr)) => Ok(format!("A message is taken, for {queue} at {qmgr}")),
        Err(error) => Err(format!("A put fails: {error}")),
    });
    if let Some(xmitq) =
        path.last().filter(|queue| queue.kind() == Kind::QLocal && queue.is(Attr::USAGE, "XMITQ"))
    {
        findings.extend(of_senders(server, xmitq.name()));
    }
    notices(findings)
}

fn step(definition: &Object) -> String {
    let (name, shown) = (definition.name(), |attr| definition.shown(attr).concat());
    let through = || match shown(Attr::XMITQ).as_str() {
        "" => String::new(),
        xmitq => format!(", with XMITQ({xmitq})"),
    };
    match definition.kind() {
        Kind::QAlias => format!("{name} is an alias of {}", shown(Attr::TARGET)),
        Kind::QRemote if definition.is_default(Attr::RNAME) => {
            format!("{name} is a queue manager alias of {:?}{}", shown(Attr::RQMNAME), through())
        }
        Kind::QRemote => {
            format!(
                "{name} is a remote queue, for {} at {}{}",
                shown(Attr::RNAME),
                shown(Attr::RQMNAME),
                through()
            )
        }
        Kind::QModel => format!("{name} is a model, from which an open makes a queue"),
        _ if definition.is(Attr::USAGE, "XMITQ") => format!("{name} is the transmission queue"),
        _ => format!("{name} is a local queue"),
    }
}

fn of_senders(server: &Server, xmitq: &str) -> Vec<Finding> {
    let reads = |channel: &&Arc<Object>| channel.kind().is_sender() && channel.text(Attr::XMITQ) == xmitq;
    let senders: Vec<_> =
        server.hub.with(|engine| engine.objects(Class::Channel, "", None).filter(reads).cloned().collect());
    if senders.is_empty() {
        return vec![Err(format!("No channel has XMITQ({xmitq})"))];
    }
    let of_sender = |channel: &Arc<Object>| {
        let to = if life::dials(channel) { channel.text(Attr::CONNAME) } else { "its requester" };
        let state = of_state(server, channel, &statuses(server, channel.object_name()));
        [Ok(format!("Channel {} sends it to {to}", channel.name()))].into_iter().chain(state)
    };
    senders.iter().flat_map(of_sender).collect()
}
