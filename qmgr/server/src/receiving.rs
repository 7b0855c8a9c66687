//! Another queue manager that has called or has been requested: whether its channel may run, and with
//! whose authority.

use std::net::IpAddr;
use std::sync::Arc;

use weir_channel::{Caller, ChannelError, Parting, State, Wish};
use weir_engine::Origin;
use weir_objects::{Kind, Object};
use weir_security::admission::Admission;
use weir_tls::{Guest, Link};
use weir_types::Name;

use crate::channels::events::{self, Ending};
use crate::channels::{self, Channels, Instance, Partner, auto_definition};
use crate::commands::ServerHost;
use crate::dialling::{Stream, dial};
use crate::sending::{self, Request};
use crate::session::LocalSession;
use crate::{Server, log, own_task};

pub async fn answer(server: Arc<Server>, stream: Stream, address: IpAddr, link: Link) {
    match Caller::hear(stream).await {
        Ok(caller) => {
            let (name, qmgr) = (caller.channel(), caller.qmgr());
            if let Err(error) = serve(&server, caller, link, address).await {
                log::refusal(format_args!(
                    "AMQ9999E: Channel {name} from {qmgr} at {address} ended abnormally: {error}."
                ));
                if channels::definition(&server, name).is_some() {
                    server.channels.last_errors.lock().insert(name, format!("{qmgr} at {address}: {error}"));
                }
            }
        }
        Err(error) => log::refusal(format_args!("A connection from {address} was refused: {error}.")),
    }
}

async fn serve(
    server: &Arc<Server>,
    mut caller: Caller<Stream>,
    link: Link,
    address: IpAddr,
) -> Result<(), ChannelError> {
    let (definition, partner) = admit(server, &mut caller, link, address).await?;
    let (name, qmgr) = (caller.channel(), caller.qmgr());
    match caller.wish() {
        Wish::Receive => sending::answer(server, &definition, Request { caller, partner }).await,
        Wish::Ping => {
            let mut session = connect(server, &caller, &partner)?;
            caller.serve(&mut session, &definition, &Default::default(), &Default::default()).await.map(drop)
        }
        Wish::Send => {
            // The sender has come back, so whatever still seems to be serving it is dead.
            let instances = server.channels.named(name);
            instances
                .iter()
                .filter(|old| old.status.lock().partner == qmgr)
                .for_each(|old| old.kill.cancel());
            let registration = Channels::register(server, name, Some(partner.clone()))
                .expect("a receiver may have many instances");
            let instance = &registration.instance;
            tracing::info!("AMQ9002I: Channel {name} is starting, from {qmgr} at {address}.");
            server.channels.last_errors.lock().remove(&name);
            let receiving = receive(server, instance, &definition, caller, partner);
            let ended = instance.kill.run_until_cancelled(receiving).await.transpose().map(drop);
            events::raise_stopped(server, instance, ended.as_ref().err().map(|error| (Ending::Error, error)));
            ended.inspect(|()| tracing::info!("AMQ9001I: Channel {name} ended normally."))
        }
    }
}

/// One session of a requester. The server that answers meets the same checks as a sender that calls.
pub async fn request(
    server: &Arc<Server>,
    instance: &Instance,
    definition: &Object,
) -> Result<(), ChannelError> {
    instance.status.lock().state = State::Requesting;
    let asking = async {
        let (stream, Partner { link, .. }) = dial(server, definition).await?;
        let address = stream.get_ref().0.peer_addr()?.ip().to_canonical();
        let session = LocalSession::connect(&server.hub, own_task("weir channel"))?;
        let caller = weir_channel::request(&session, definition, stream).await?;
        Ok::<_, ChannelError>(caller.zip(link).map(|(caller, link)| (caller, link, address)))
    };
    let answered = instance.stop.run_until_cancelled(asking).await.transpose()?;
    let Some((mut caller, link, address)) = answered.flatten() else { return Ok(()) };
    let (definition, partner) = admit(server, &mut caller, link, address).await?;
    match receive(server, instance, &definition, caller, partner).await? {
        // A server cannot call when it is back, so the requester must.
        Parting::Stopped if !instance.is_told_to_end() => Err(ChannelError::PartnerStopped),
        _ => Ok(()),
    }
}

async fn receive(
    server: &Server,
    instance: &Instance,
    definition: &Object,
    caller: Caller<Stream>,
    partner: Partner,
) -> Result<Parting, ChannelError> {
    let mut session = connect(server, &caller, &partner)?;
    instance.status.lock().partner = caller.qmgr();
    *instance.partner.lock() = Some(partner);
    events::raise_started(server, instance);
    instance.while_trusted(caller.serve(&mut session, definition, &instance.status, &instance.stop)).await
}

fn connect(
    server: &Server,
    caller: &Caller<Stream>,
    partner: &Partner,
) -> Result<LocalSession, ChannelError> {
    let origin = match partner.user.as_str() {
        "" => Origin::Partner(caller.qmgr()),
        user => Origin::User(user.into()),
    };
    Ok(LocalSession::connect(
        &server.hub,
        channels::agent(caller.channel(), origin, partner.address.clone()),
    )?)
}

/// Tells the caller of a refusal.
async fn admit(
    server: &Arc<Server>,
    caller: &mut Caller<Stream>,
    link: Link,
    address: IpAddr,
) -> Result<(Arc<Object>, Partner), ChannelError> {
    let (host, claim) = (ServerHost(Arc::clone(server)), (caller.channel(), caller.qmgr(), caller.wish()));
    caller.refuse_on(crate::blocking(move || check(&host, claim, address, link)).await).await
}

fn check(
    host: &ServerHost,
    (name, qmgr, wish): (Name, Name, Wish),
    address: IpAddr,
    link: Link,
) -> Result<(Arc<Object>, Partner), ChannelError> {
    let server = &host.0;
    let policy = server.hub.with(|engine| weir_admin::policy(engine));
    let keys = server.keyring.current(&policy.qmgr).map_err(ChannelError::Definition)?;
    let is_spoken_for = keys.trust.keys.values().any(|guest| *guest == Guest::Qmgr(qmgr));
    let (mut arrival, mut admission) =
        (weir_admin::arrival(host, &policy, name, address, Some(link)), Admission::new(&policy));
    let is_proposed = wish != Wish::Receive && auto_definition::propose(host, &mut arrival, Kind::Rcvr);
    let admitted = match wish {
        Wish::Receive => admission.requester(&arrival, qmgr, is_spoken_for).map(|()| None),
        Wish::Send | Wish::Ping => admission.sender(&arrival, qmgr, is_spoken_for),
    };
    events::warn(server, &arrival, &admission.warnings);
    let user = admitted.map_err(|refusal| {
        events::raise_refusal(server, &arrival, refusal.ground, "");
        ChannelError::Definition(refusal.cause)
    })?;
    if is_proposed && wish == Wish::Send {
        auto_definition::keep(server, &arrival);
    }
    user.iter().for_each(|user| drop(server.accounts.look_up(user)));
    let partner = Partner {
        link: arrival.link,
        address: address.to_string(),
        user: user.unwrap_or_default(),
        client: None,
    };
    Ok((arrival.channel.expect("it was admitted"), partner))
}
