//! A caller on a listener's port: find out who it is, and whether its channel may run.

use std::io;
use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use tokio::net::TcpStream;
use tokio::sync::OwnedSemaphorePermit;
use tokio::time::timeout;
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls;
use tokio_rustls::server::TlsStream;
use weir_channel::{Caller, ChannelError};
use weir_engine::ChannelIntent;
use weir_objects::{Attr, Class, Kind, Object};
use weir_security::{Peer, Verdict};
use weir_types::Name;

use crate::channels::events::{self, Ending, Event};
use crate::channels::{self, Channels, Partner};
use crate::session::LocalSession;
use crate::{Server, log};

const HANDSHAKE_TIME_MAX: Duration = Duration::from_secs(10);

/// `stranger` is held until the caller has proved who it is.
pub async fn answer(server: Arc<Server>, stream: TcpStream, address: IpAddr, stranger: OwnedSemaphorePermit) {
    if let Some(rule) = weir_security::blocking_address_rule(&rules(&server), address) {
        events::raise(&server, Event::BlockedAddress, Name::BLANK, &address.to_string());
        return log::refusal(format_args!(
            "AMQ9775E: A connection from {address} was refused by {}.",
            describe(rule)
        ));
    }
    let (stream, peer) = match timeout(HANDSHAKE_TIME_MAX, handshake(&server, stream))
        .await
        .map_err(io::Error::from)
        .flatten()
    {
        Ok(identified) => identified,
        Err(error) => {
            events::raise(&server, Event::HandshakeFailed, Name::BLANK, &address.to_string());
            return log::refusal(format_args!(
                "A connection from {address} was refused: {}.",
                explain(&error)
            ));
        }
    };
    drop(stranger);
    let qmgr = peer.qmgr;
    match Caller::hear(stream).await {
        Ok(caller) => {
            let name = caller.channel();
            if let Err(error) = serve(&server, caller, peer, address).await {
                log::refusal(format_args!(
                    "AMQ9999E: Channel {name} from {qmgr} at {address} ended abnormally: {error}."
                ));
            }
        }
        Err(error) => {
            log::refusal(format_args!("A connection from {qmgr} at {address} was refused: {error}."))
        }
    }
}

async fn handshake(server: &Server, stream: TcpStream) -> io::Result<(TlsStream<TcpStream>, Peer)> {
    crate::listeners::tune(&stream)?;
    let stream = TlsAcceptor::from(Arc::clone(&server.tls.server)).accept(stream).await?;
    let peer = Peer::of(stream.get_ref().1).map_err(io::Error::other)?;
    Ok((stream, peer))
}

/// A failed handshake, with its likely cause.
pub fn explain(error: &io::Error) -> String {
    use rustls::Error::{AlertReceived, InvalidCertificate, InvalidMessage, NoCertificatesPresented};
    let cause = match error.get_ref().and_then(|inner| inner.downcast_ref()) {
        Some(InvalidCertificate(_) | NoCertificatesPresented) => {
            "its certificate is not trusted; only queue managers of the same WEIR_HOME are"
        }
        Some(AlertReceived(_)) => {
            "it gave up on the TLS handshake, as a queue manager of another WEIR_HOME does"
        }
        Some(InvalidMessage(_)) => "it does not speak TLS, so it is not a Weir queue manager",
        _ => return error.to_string(),
    };
    format!("{cause} ({error})")
}

async fn serve(
    server: &Arc<Server>,
    caller: Caller<TlsStream<TcpStream>>,
    peer: Peer,
    address: IpAddr,
) -> Result<(), ChannelError> {
    let (name, qmgr) = (caller.channel(), peer.qmgr);
    let definition = match admit(server, name, &peer, address) {
        Ok(definition) => definition,
        Err(error) => {
            caller.refuse(&error).await;
            return Err(error);
        }
    };
    let mut session = LocalSession::connect(&server.hub, channels::agent(name, qmgr, address.to_string()))?;
    server.hub.with(|engine| engine.set_partner(session.id(), qmgr));
    if caller.is_ping() {
        return caller
            .serve(&mut session, (&definition, qmgr), &Default::default(), &Default::default())
            .await;
    }
    // The sender has come back, so whatever still seems to be serving it is dead.
    for old in server.channels.named(name) {
        if old.partner.lock().as_ref().is_some_and(|partner| partner.peer.qmgr == qmgr) {
            old.kill.cancel();
        }
    }
    let partner = Partner { peer, address: address.to_string() };
    let registration =
        Channels::register(server, name, Some(partner)).expect("a receiver may have many instances");
    let instance = &registration.instance;
    // Only now that it is listed can a STOP not slip past it.
    if is_stopped(server, name) {
        instance.stop.cancel();
    }
    tracing::info!("AMQ9002I: Channel {name} is starting, from {qmgr} at {address}.");
    events::raise(server, Event::Started, name, &address.to_string());
    let serving = caller.serve(&mut session, (&definition, qmgr), &instance.status, &instance.stop);
    let ended = instance.kill.run_until_cancelled(serving).await.unwrap_or(Ok(()));
    drop(session);
    let (ending, cause) = ended
        .as_ref()
        .map_or_else(|error| (Ending::Error, error.to_string()), |()| (Ending::Normal, String::new()));
    events::raise(server, Event::Stopped(ending, cause), name, &address.to_string());
    ended.inspect(|()| tracing::info!("AMQ9001I: Channel {name} ended normally."))
}

fn admit(server: &Server, name: Name, peer: &Peer, address: IpAddr) -> Result<Arc<Object>, ChannelError> {
    let refuse = |cause: String| Err(ChannelError::Definition(cause));
    let here = server.folder.name;
    let Some(definition) =
        channels::definition(server, name).filter(|found| matches!(found.kind(), Kind::Rcvr | Kind::Rqstr))
    else {
        return refuse(format!(
            "{here} has no receiver of that name: DEFINE CHANNEL({name}) CHLTYPE(RCVR) there"
        ));
    };
    channels::check_protections(server, &definition)?;
    channels::check_peer(&definition, peer)?;
    let rules = rules(server);
    let verdict = weir_security::judge(&rules, name.as_str(), peer, address);
    if let Verdict::Blocked(_) | Verdict::Warned(_) = verdict {
        events::raise(
            server,
            Event::BlockedByRule { only_warns: matches!(verdict, Verdict::Warned(_)) },
            name,
            &address.to_string(),
        );
    }
    match verdict {
        Verdict::Blocked(rule) => return refuse(format!("it is blocked at {here} by {}", describe(rule))),
        Verdict::Mapped(rule) if rule.text(Attr::MCAUSER) != "mqm" => {
            return refuse(format!(
                "{} maps it to a user, and Weir does not apply authority records",
                describe(rule)
            ));
        }
        Verdict::Warned(rule) => log::refusal(format_args!(
            "Channel {name} from {address} would be blocked by {}.",
            describe(rule)
        )),
        Verdict::Admitted | Verdict::Mapped(_) => {}
    }
    if is_stopped(server, name) {
        return refuse(format!("it is stopped at {here}: START CHANNEL({name}) there"));
    }
    Ok(definition)
}

fn is_stopped(server: &Server, name: Name) -> bool {
    server.hub.with(|engine| engine.channel_intent(name)) == ChannelIntent::Stopped
}

fn rules(server: &Server) -> Vec<Arc<Object>> {
    server.hub.with(|engine| {
        let apply = engine.qmgr_object().is(Attr::CHLAUTH, "ENABLED");
        engine.objects(Class::Chlauth, "", None).filter(|_| apply).cloned().collect()
    })
}

fn describe(rule: &Object) -> String {
    format!("the rule CHLAUTH('{}') TYPE({})", rule.name(), rule.kind())
}
