//! One session of a sender or a server, whether it calls or is called.

use std::sync::Arc;

use weir_channel::{Caller, ChannelError, Sender, State};
use weir_engine::{Engine, Origin};
use weir_objects::{Attr, Kind, Object};
use weir_types::Reason;

use crate::channels::{self, Channels, Instance, Partner, events, life, xmitq};
use crate::dialling::{Stream, dial};
use crate::session::LocalSession;
use crate::{Server, own_task};

/// What PING CHANNEL echoes unless it is given DATALEN.
pub const PING_BYTES: usize = 16;

/// A requester that has been admitted.
pub struct Request {
    pub caller: Caller<Stream>,
    pub partner: Partner,
}

/// A server answers on the requester's connection, and a sender hangs up and dials its own CONNAME.
pub async fn answer(
    server: &Arc<Server>,
    definition: &Object,
    mut request: Request,
) -> Result<(), ChannelError> {
    let (name, requester) = (definition.object_name(), request.caller.qmgr());
    if definition.kind() == Kind::Sdr {
        if !life::start(server, name) {
            server.channels.hurry(name);
        }
        return request.caller.promise_callback().await;
    }
    // The requester has come back, so whatever still seems to be serving it is dead.
    let gives_way = |old: &Arc<Instance>| {
        let status = old.status.lock();
        status.partner == requester || status.state == State::Retrying
    };
    channels::end(&server.channels.named(name).into_iter().filter(gives_way).collect::<Vec<_>>(), true).await;
    let registration = Channels::register(server, name, None)
        .ok_or_else(|| ChannelError::Definition(format!("channel {name} is in use")));
    let registration = request.caller.refuse_on(registration).await?;
    registration.instance.stop_if_stopped(server);
    life::run(Arc::clone(server), registration, Some(request)).await;
    Ok(())
}

pub async fn run_session(
    server: &Arc<Server>,
    instance: &Instance,
    definition: &Object,
    mut request: Option<Request>,
) -> Result<(), ChannelError> {
    instance.status.lock().state = State::Binding;
    // It puts nothing on its own authority: what it sets aside keeps the origin that it has.
    let agent = channels::agent(
        instance.name,
        Origin::Partner(server.folder.name),
        definition.text(Attr::CONNAME).into(),
    );
    let mut session = LocalSession::connect(&server.hub, agent)?;
    let opening = async {
        server.hub.with(|engine| check_xmitq(engine, definition))?;
        Sender::new(&mut session, definition, &instance.status).await
    };
    let opened = opening.await;
    let is_taken =
        matches!(&opened, Err(ChannelError::Queue(error)) if error.reason == Reason::OBJECT_IN_USE);
    events::note_activation(server, instance, is_taken);
    let sender = match &mut request {
        Some(request) => request.caller.refuse_on(opened).await,
        None => opened,
    }?;
    let greeting = async {
        match request {
            Some(Request { caller, partner }) => {
                *instance.partner.lock() = Some(partner);
                sender.answer(caller).await
            }
            None => {
                let (stream, partner) = dial(server, definition).await?;
                *instance.partner.lock() = Some(partner);
                sender.call(stream).await
            }
        }
    };
    let Some(agreed) = instance.stop.run_until_cancelled(greeting).await.transpose()? else { return Ok(()) };
    xmitq::enable(server, definition);
    events::raise_started(server, instance);
    instance.while_trusted(sender.run(agreed, &instance.stop)).await
}

pub async fn ping(server: &Server, definition: &Object, length: usize) -> Result<(), ChannelError> {
    let (stream, _) = dial(server, definition).await?;
    let session = LocalSession::connect(&server.hub, own_task("weir channel"))?;
    weir_channel::ping(&session, definition, stream, length).await
}

/// A sender on an ordinary queue would dead-letter everything on it.
pub fn check_xmitq(engine: &Engine, definition: &Object) -> Result<(), ChannelError> {
    let name = definition.named(Attr::XMITQ);
    if let Some(other) = engine.doubter_of(name, definition.object_name()) {
        let cause = format!("channel {other} has earlier messages of {name} in doubt: start or resolve it");
        return Err(Reason::OBJECT_IN_USE.because(cause).into());
    }
    if xmitq::of(engine, definition).is_none() {
        return Err(ChannelError::Definition(format!(
            "XMITQ({name}) must name a local queue with USAGE(XMITQ)"
        )));
    }
    Ok(())
}
