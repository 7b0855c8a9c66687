//! A sender that has called: whether its channel may run, and with whose authority.

use std::net::IpAddr;
use std::sync::Arc;

use tokio::net::TcpStream;
use tokio_rustls::server::TlsStream;
use weir_channel::{Caller, ChannelError};
use weir_engine::Origin;
use weir_objects::Object;
use weir_security::admission::Admission;
use weir_tls::{Guest, Link};
use weir_types::Name;

use crate::channels::events::{self, Ending, Event};
use crate::channels::{self, Channels, Partner};
use crate::commands::ServerHost;
use crate::session::LocalSession;
use crate::{Server, log};

pub async fn answer(server: Arc<Server>, stream: TlsStream<TcpStream>, address: IpAddr, link: Link) {
    match Caller::hear(stream).await {
        Ok(caller) => {
            let (name, qmgr) = (caller.channel(), caller.qmgr());
            if let Err(error) = serve(&server, caller, link, address).await {
                log::refusal(format_args!(
                    "AMQ9999E: Channel {name} from {qmgr} at {address} ended abnormally: {error}."
                ));
            }
        }
        Err(error) => log::refusal(format_args!("A connection from {address} was refused: {error}.")),
    }
}

async fn serve(
    server: &Arc<Server>,
    caller: Caller<TlsStream<TcpStream>>,
    link: Link,
    address: IpAddr,
) -> Result<(), ChannelError> {
    let (name, qmgr, host, own_link) =
        (caller.channel(), caller.qmgr(), ServerHost(Arc::clone(server)), link.clone());
    let (definition, user) = match crate::blocking(move || admit(&host, name, qmgr, address, own_link)).await
    {
        Ok(admitted) => admitted,
        Err(error) => {
            caller.refuse(&error).await;
            return Err(error);
        }
    };
    let origin = user.as_deref().map_or(Origin::Partner(qmgr), |user| Origin::User(user.into()));
    let mut session = LocalSession::connect(&server.hub, channels::agent(name, origin, address.to_string()))?;
    if caller.is_ping() {
        return caller.serve(&mut session, &definition, &Default::default(), &Default::default()).await;
    }
    // The sender has come back, so whatever still seems to be serving it is dead.
    server
        .channels
        .named(name)
        .iter()
        .filter(|old| old.status.lock().partner == qmgr)
        .for_each(|old| old.kill.cancel());
    let partner = Partner {
        link: Some(link),
        address: address.to_string(),
        user: user.unwrap_or_default(),
        client: None,
    };
    let registration =
        Channels::register(server, name, Some(partner)).expect("a receiver may have many instances");
    let instance = &registration.instance;
    instance.status.lock().partner = qmgr;
    tracing::info!("AMQ9002I: Channel {name} is starting, from {qmgr} at {address}.");
    events::raise(server, Event::Started, name, &address.to_string());
    let serving =
        instance.while_trusted(caller.serve(&mut session, &definition, &instance.status, &instance.stop));
    let ended = instance.kill.run_until_cancelled(serving).await.unwrap_or(Ok(()));
    drop(session);
    let (ending, cause) = ended
        .as_ref()
        .map_or_else(|error| (Ending::Error, error.to_string()), |()| (Ending::Normal, String::new()));
    events::raise(server, Event::Stopped(ending, cause), name, &address.to_string());
    ended.inspect(|()| tracing::info!("AMQ9001I: Channel {name} ended normally."))
}

/// Gives the channel, and its MCAUSER if it has one.
fn admit(
    host: &ServerHost,
    name: Name,
    qmgr: Name,
    address: IpAddr,
    link: Link,
) -> Result<(Arc<Object>, Option<String>), ChannelError> {
    let server = &host.0;
    let policy = server.hub.with(|engine| weir_admin::policy(engine));
    let keys = server.keyring.current(&policy.qmgr).map_err(ChannelError::Definition)?;
    let is_spoken_for = keys.trust.keys.values().any(|guest| *guest == Guest::Qmgr(qmgr));
    let (arrival, mut admission) =
        (weir_admin::arrival(host, &policy, name, address, Some(link)), Admission::new(&policy));
    let admitted = admission.sender(&arrival, qmgr, is_spoken_for);
    events::warn(server, &arrival, &admission.warnings);
    let user = admitted.map_err(|refusal| {
        events::raise_refusal(server, &arrival, refusal.ground, "");
        ChannelError::Definition(refusal.cause)
    })?;
    user.iter().for_each(|user| drop(server.accounts.look_up(user)));
    Ok((arrival.channel.expect("it was admitted"), user))
}
