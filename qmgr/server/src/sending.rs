//! A sender's life: dial, run a session, and try again when it fails.

use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::sync::Arc;
use std::time::Duration;

use tokio::net::{TcpSocket, TcpStream, lookup_host};
use tokio::time::{sleep, timeout};
use tokio_rustls::TlsConnector;
use tokio_rustls::client::TlsStream;
use weir_channel::{ChannelError, Retries, Sender, State};
use weir_engine::{ChannelIntent, Origin};
use weir_objects::{Attr, Object};
use weir_security::admission::check_link;
use weir_tls::{Link, Purpose, Role};
use weir_types::Name;
use weir_wire::Address;

use crate::channels::events::{self, Ending, Event};
use crate::channels::{self, Channels, Instance, Partner};
use crate::keyring::ChannelKeys;
use crate::session::LocalSession;
use crate::{Server, log};

const DIAL_TIME_MAX: Duration = Duration::from_secs(20);

/// Returns false if the channel is running already.
pub fn start(server: &Arc<Server>, name: Name) -> bool {
    let Some(registration) = Channels::register(server, name, None) else { return false };
    server.hub.with(|engine| engine.set_channel_intent(name, ChannelIntent::Started));
    server.channels.last_errors.lock().remove(&name);
    let server = Arc::clone(server);
    server.runtime.clone().spawn(async move {
        let instance = &registration.instance;
        tracing::info!("AMQ9002I: Channel {name} is starting.");
        let intent = instance.kill.run_until_cancelled(keep_sending(&server, instance)).await.flatten();
        // Whoever stopped the channel has said what becomes of it.
        if let Some(intent) = intent.filter(|_| !instance.stop.is_cancelled()) {
            server.hub.with(|engine| engine.set_channel_intent(name, intent));
        }
        drop(registration);
        if let Some(definition) =
            channels::definition(&server, name).filter(|_| intent == Some(ChannelIntent::Inactive))
        {
            // A depth trigger switched itself off when it started the channel.
            set_on_xmitq(
                &server,
                &definition,
                |xmitq| xmitq.named(Attr::INITQ) == crate::initiator::INITIATION_QUEUE,
                (Attr::TRIGGER, "YES"),
            );
            // A message that came as the channel was ending triggered while it still counted as running.
            crate::initiator::start_if_triggered(&server, &definition);
        }
    });
    true
}

/// What the channel should be left as, or `None` if it was told to stop.
async fn keep_sending(server: &Arc<Server>, instance: &Instance) -> Option<ChannelIntent> {
    let name = instance.name;
    let mut definition = channels::definition(server, name)?;
    // IBM MQ inhibits the queue of a sender that is down, so its dumps hold such queues.
    set_on_xmitq(server, &definition, |_| true, (Attr::GET, "ENABLED"));
    instance.status.lock().retries = Retries::of(&definition);
    loop {
        let sent_before = instance.status.lock().messages;
        let ended = run_session(server, instance, &definition).await;
        // Only an instance that raised Started raises Stopped.
        let partner = instance.partner.lock().take();
        let raise =
            |event| partner.as_ref().map(|partner| events::raise(server, event, name, &partner.address));
        let Err(error) = ended else {
            raise(Event::Stopped(Ending::Normal, String::new()));
            tracing::info!("AMQ9001I: Channel {name} ended normally.");
            return (!instance.stop.is_cancelled()).then_some(ChannelIntent::Inactive);
        };
        let pause = {
            let mut status = instance.status.lock();
            (status.state, status.last_error) = (State::Retrying, error.to_string());
            match error {
                ChannelError::NeedsOperator(_) => None,
                // A link that was moving messages is worth one try at once.
                _ if status.messages > sent_before => {
                    status.retries = Retries::of(&definition);
                    (status.retries.short_left > 0 || status.retries.long_left > 0).then_some(Duration::ZERO)
                }
                _ => status.retries.next(&definition),
            }
        };
        raise(Event::Stopped(
            if pause.is_some() { Ending::Retry } else { Ending::Disabled },
            error.to_string(),
        ));
        let Some(pause) = pause else {
            tracing::error!("AMQ9999E: Channel {name} has stopped, and needs START CHANNEL: {error}");
            server.channels.last_errors.lock().insert(name, error.to_string());
            return Some(ChannelIntent::Stopped);
        };
        log::refusal(format_args!(
            "AMQ9999E: Channel {name} ended abnormally, and tries again in {pause:?}: {error}."
        ));
        tokio::select! {
            biased;
            () = instance.stop.cancelled() => return None,
            () = sleep(pause) => {}
            () = instance.hurry.notified() => {}
        }
        definition = channels::definition(server, name)?;
    }
}

async fn run_session(
    server: &Arc<Server>,
    instance: &Instance,
    definition: &Object,
) -> Result<(), ChannelError> {
    instance.status.lock().state = State::Binding;
    check_xmitq(server, definition)?;
    let mut session = connect(server, definition)?;

    let sender = Sender::new(&mut session, definition, &instance.status).await?;
    let Some(dialled) = instance.stop.run_until_cancelled(dial(server, definition)).await else {
        return Ok(());
    };
    let (stream, partner) = dialled?;

    events::raise(server, Event::Started, instance.name, &partner.address);
    *instance.partner.lock() = Some(partner);
    instance.while_trusted(sender.run(stream, &instance.stop)).await
}

pub async fn ping(server: &Arc<Server>, definition: &Object) -> Result<(), ChannelError> {
    let (stream, _) = dial(server, definition).await?;
    weir_channel::ping(&connect(server, definition)?, definition, stream).await
}

/// What it sets aside may have come from a partner, so that is the authority it has.
fn connect(server: &Server, definition: &Object) -> Result<LocalSession, ChannelError> {
    let agent = channels::agent(
        definition.object_name(),
        Origin::Partner(server.folder.name),
        definition.text(Attr::CONNAME).into(),
    );
    Ok(LocalSession::connect(&server.hub, agent)?)
}

fn set_on_xmitq(
    server: &Server,
    channel: &Object,
    applies: impl Fn(&Object) -> bool,
    (attr, word): (Attr, &str),
) {
    server.hub.with(|engine| {
        if let Some(xmitq) =
            channels::xmitq(engine, channel).filter(|queue| applies(queue) && !queue.is(attr, word))
        {
            engine.define(xmitq.clone().with_word(attr, word));
        }
    });
}

/// A sender on an ordinary queue would dead-letter everything on it.
fn check_xmitq(server: &Server, definition: &Object) -> Result<(), ChannelError> {
    let name = definition.text(Attr::XMITQ);
    if let Some(other) =
        server.hub.with(|engine| engine.doubter_of(definition.named(Attr::XMITQ), definition.object_name()))
    {
        return Err(ChannelError::Definition(format!(
            "channel {other} has earlier messages of {name} in doubt: start or resolve it"
        )));
    }
    if server.hub.with(|engine| channels::xmitq(engine, definition).is_none()) {
        return Err(ChannelError::Definition(format!(
            "XMITQ({name}) must name a local queue with USAGE(XMITQ)"
        )));
    }
    Ok(())
}

/// Tries each address of CONNAME in turn.
async fn dial(server: &Server, definition: &Object) -> Result<(TlsStream<TcpStream>, Partner), ChannelError> {
    let own =
        server.keyring.for_channel(&server.qmgr(), Some(definition)).map_err(ChannelError::Definition)?;
    if !definition.is(Attr::TRPTYPE, "TCP") {
        return Err(ChannelError::Definition("Weir has only TRPTYPE(TCP)".into()));
    }
    let mut failures = Vec::new();
    for address in weir_wire::addresses(definition.text(Attr::CONNAME)).map_err(ChannelError::Definition)? {
        match timeout(DIAL_TIME_MAX, handshake(server, definition, &own, &address))
            .await
            .map_err(io::Error::from)
            .flatten()
        {
            Ok((stream, link)) => {
                check_link(definition, Some(&link)).map_err(ChannelError::Definition)?;
                return Ok((
                    stream,
                    Partner {
                        link: Some(link),
                        address: address.to_string(),
                        user: String::new(),
                        client: None,
                    },
                ));
            }
            Err(error) => failures.push(format!("{address}: {}", weir_tls::explain(&error))),
        }
    }
    Err(io::Error::other(failures.join("; ")).into())
}

async fn handshake(
    server: &Server,
    definition: &Object,
    own: &ChannelKeys,
    address: &Address,
) -> io::Result<(TlsStream<TcpStream>, Link)> {
    let stream = connect_from(server, definition.text(Attr::LOCLADDR), address).await?;
    crate::listeners::tune(&stream, 0)?;
    let config = own.keys.caller_config(Purpose::Channel, &own.ciphers, Some(Arc::clone(&own.certificate)));
    let stream =
        TlsConnector::from(config).connect(weir_tls::server_name(definition.object_name()), stream).await?;
    let link = own.keys.link(stream.get_ref().1, Role::Responder)?;
    Ok((stream, link))
}

/// Tries the host's addresses, those of IPADDRV first, from LOCLADDR's address and a port in its range.
async fn connect_from(server: &Server, locladdr: &str, address: &Address) -> io::Result<TcpStream> {
    let (local_host, ports) = weir_wire::local_address(locladdr).map_err(io::Error::other)?;
    let locals: Vec<IpAddr> = match local_host {
        "" => vec![Ipv4Addr::UNSPECIFIED.into(), Ipv6Addr::UNSPECIFIED.into()],
        host => lookup_host((host, 0)).await?.map(|local| local.ip()).collect(),
    };
    let prefers_v6 = server.hub.with(|engine| engine.qmgr_object().is(Attr::IPADDRV, "IPV6"));
    let mut remotes: Vec<_> = lookup_host((address.host.as_str(), address.port)).await?.collect();
    remotes.sort_by_key(|remote| remote.is_ipv6() != prefers_v6);
    let mut connected = Err(io::Error::other("LOCLADDR and the host have no version of IP in common"));
    for remote in remotes {
        let Some(&local) = locals.iter().find(|local| local.is_ipv4() == remote.is_ipv4()) else { continue };
        let connect = async {
            let socket = if remote.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
            let bound = ports.clone().any(|port| socket.bind((local, port).into()).is_ok());
            if bound {
                socket.connect(remote).await
            } else {
                Err(io::Error::other(format!("LOCLADDR({locladdr}) cannot be bound")))
            }
        };
        connected = connect.await;
        if connected.is_ok() {
            break;
        }
    }
    connected
}
