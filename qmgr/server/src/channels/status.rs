//! DISPLAY CHSTATUS.

use weir_channel::{State, Status};
use weir_engine::{ChannelIntent, Engine};
use weir_objects::{Attr, Average, Class, Kind, Object, Value};

use weir_tls::{CipherSpec, Link};

use super::{Instance, Partner};
use crate::Server;

/// A channel that is neither running nor stopped has no status.
pub fn statuses(server: &Server) -> Vec<Object> {
    let (instances, last_errors) = (server.channels.all(), server.channels.last_errors.lock().clone());
    server.hub.with(|engine| {
        let mut statuses = Vec::new();
        for channel in
            engine.objects(Class::Channel, "", None).filter(|channel| channel.kind() != Kind::Clntconn)
        {
            let name = channel.object_name();
            let before = statuses.len();
            statuses.extend(
                instances[instances.partition_point(|instance| instance.name < name)..]
                    .iter()
                    .take_while(|instance| instance.name == name)
                    .map(|instance| running(engine, channel, instance)),
            );
            if statuses.len() == before && engine.channel_intent(name) == ChannelIntent::Stopped {
                let last_error = last_errors.get(&name).cloned().unwrap_or_default();
                let stopped = |committed| {
                    describe(
                        engine,
                        channel,
                        Status {
                            state: State::Stopped,
                            committed,
                            last_error: last_error.clone(),
                            ..Status::default()
                        },
                        None,
                    )
                };
                // Doubt is resolved by these numbers, so each partner's are shown.
                statuses.extend(
                    engine
                        .received(name)
                        .map(|(partner, committed)| stopped(committed).with(Attr::RQMNAME, partner)),
                );
                statuses.extend((statuses.len() == before).then(|| stopped(Default::default())));
            }
        }
        statuses
    })
}

fn running(engine: &Engine, channel: &Object, instance: &Instance) -> Object {
    let (status, partner) = (instance.status.lock().clone(), instance.partner.lock().clone());
    let mut object = describe(engine, channel, status, partner);
    engine.set_date(&mut object, (Attr::CHSTADA, Attr::CHSTATI), Some(instance.started));
    object
}

fn describe(engine: &Engine, channel: &Object, mut status: Status, partner: Option<Partner>) -> Object {
    let sends = channel.kind().is_sender();
    let mut object = Object::new(Kind::ChStatus, channel.name())
        .with(Attr::CHLTYPE, channel.number(Attr::CHLTYPE))
        .with_word(Attr::CURRENT, "CURRENT")
        .with(Attr::CONNAME, channel.shown(Attr::CONNAME).concat())
        .with(Attr::RQMNAME, "");
    let level = engine.level(channel, Attr::MONCHL);
    let monitored = |average| if level > 0 { average } else { Average::default() };
    object.set(Attr::MONCHL, level);
    object.set(Attr::STATCHL, engine.level(channel, Attr::STATCHL));
    object.set(Attr::XBATCHSZ, monitored(status.batch_size));
    if sends {
        object.set(Attr::NETTIME, monitored(status.network_time));
        object.set(Attr::XQTIME, monitored(engine.queue_time(channel.named(Attr::XMITQ))));
        let name = channel.object_name();
        (status.committed, status.in_flight) =
            (engine.sender_state(name).confirmed, engine.in_doubt_count(name));
        object.set(Attr::XMITQ, channel.text(Attr::XMITQ));
        object.set(Attr::XQMSGSA, engine.depth(channel.named(Attr::XMITQ)));
        let (short, long) = status.retries.left(channel);
        object.set(Attr::SHORTRTS, short);
        object.set(Attr::LONGRTS, long);
        if status.in_flight > 0 {
            object.set(Attr::DOUBTSEQ, engine.batches_in_doubt(name, channel.number(Attr::SEQWRAP) as u32));
        }
        object.set(Attr::COMPRATE, monitored(status.compression_rate));
        object.set(Attr::COMPTIME, monitored(status.compression_time));
    }
    if let Some(partner) = partner {
        object = with_partner(object.with(Attr::RQMNAME, status.partner), partner);
    }
    if let Some(terms) = status.terms {
        object = object
            .with(Attr::BATCHSZ, terms.batch_size)
            .with(Attr::HBINT, terms.heartbeat_seconds)
            .with(Attr::MAXMSGL, terms.message_bytes_max)
            .with_word(Attr::NPMSPEED, if terms.is_fast { "FAST" } else { "NORMAL" })
            .with(Attr::COMPMSG, Value::Numbers(vec![terms.compression as i64]))
            .with(Attr::BATCHTIM, status.batch_time);
    }
    if let Some(cause) = &status.partner_pause {
        object.set(Attr::LASTERR, format!("the partner is paused: {cause}"));
    } else if !status.last_error.is_empty() {
        object.set(Attr::LASTERR, status.last_error.as_str());
    }
    engine.set_date(&mut object, (Attr::LSTMSGDA, Attr::LSTMSGTI), status.last_message);
    let wrap =
        if channel.get(Attr::SEQWRAP).is_some() { channel.number(Attr::SEQWRAP) as u32 } else { u32::MAX };
    let (state, substate) = match status.state {
        State::Binding => ("BINDING", "NETCONNECT"),
        State::Requesting => ("REQUESTING", "NETCONNECT"),
        State::Running => ("RUNNING", if sends { "MQGET" } else { "RECEIVE" }),
        State::Paused => ("PAUSED", "MQPUT"),
        State::Retrying => ("RETRYING", "OTHER"),
        State::Stopping => ("STOPPING", "OTHER"),
        State::Stopped => ("STOPPED", "OTHER"),
    };
    object
        .with_word(Attr::STATUS, state)
        .with_word(Attr::SUBSTATE, substate)
        .with_word(
            Attr::MCASTAT,
            if matches!(status.state, State::Retrying | State::Stopped) { "NOT RUNNING" } else { "RUNNING" },
        )
        .with(Attr::STOPREQ, status.state == State::Stopping)
        .with(Attr::INDOUBT, sends && status.in_flight > 0)
        .with(Attr::CURMSGS, status.in_flight)
        .with(Attr::LSTSEQNO, status.committed.sequence_number(wrap))
        .with(Attr::CURSEQNO, status.committed.after(status.in_flight).sequence_number(wrap))
        .with(Attr::MSGS, status.messages)
        .with(Attr::BATCHES, status.batches)
        .with(Attr::BUFSSENT, status.frames_sent)
        .with(Attr::BUFSRCVD, status.frames_received)
        .with(Attr::BYTSSENT, status.bytes_sent)
        .with(Attr::BYTSRCVD, status.bytes_received)
}

fn with_partner(status: Object, Partner { link, address, user, client }: Partner) -> Object {
    let mut status = status.with(Attr::CONNAME, address).with(Attr::MCAUSER, user);
    status = status.with_word(Attr::SECPROT, link.as_ref().map_or("NONE", Link::protocol));
    status.set(Attr::SSLCIPH, link.as_ref().map(|link| CipherSpec::name_of(link.suite)).unwrap_or_default());
    if let Some(peer) = link.and_then(|link| link.peer) {
        status = status
            .with(Attr::SSLPEER, peer.subject.to_string())
            .with(Attr::SSLCERTI, peer.issuer.to_string());
    }
    match client {
        Some((application, limits)) => status
            .with(Attr::RAPPLTAG, application.to_string())
            .with(Attr::HBINT, limits.heartbeat_seconds)
            .with(Attr::CURSHCNV, 1)
            .with(Attr::MAXSHCNV, 1),
        None => status,
    }
}
