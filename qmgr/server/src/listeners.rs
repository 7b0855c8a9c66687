//! Listeners: the TCP ports that senders and clients dial.

use std::collections::BTreeMap;
use std::io;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use parking_lot::Mutex;
use socket2::{SockRef, TcpKeepalive};
use tokio::net::{TcpListener, TcpSocket, TcpStream};

use tokio::task::JoinHandle;
use weir_objects::{Attr, Command, Kind, MessageId, Notice, Object, Parameter, Verb};
use weir_types::Name;

use crate::{Server, callers, descriptors};

const KEEP_ALIVE_SECONDS_MAX: u32 = 120;
const BACKLOG: u32 = 1024;

#[derive(Default)]
pub struct Listeners(Mutex<BTreeMap<Name, (Object, JoinHandle<()>)>>);

impl Listeners {
    pub fn is_running(&self, name: Name) -> bool {
        self.0.lock().contains_key(&name)
    }

    pub fn statuses(&self) -> Vec<Object> {
        self.0.lock().values().map(|(status, _)| status.clone()).collect()
    }

    /// Returns once the port is free, with whether the listener was running. Its channels carry on.
    pub async fn stop(&self, name: Name) -> bool {
        let Some((_, task)) = self.0.lock().remove(&name) else { return false };
        task.abort();
        let _cancelled = task.await;
        tracing::info!("AMQ5027I: The listener {name} has ended.");
        true
    }
}

pub async fn control(
    server: &Arc<Server>,
    command: &Command,
    listener: &Object,
) -> Result<MessageId, Notice> {
    let name = listener.object_name();
    let (changed, done, unchanged) = if command.verb == Verb::Start {
        (start(server, listener).await?, MessageId::ListenerStarted, MessageId::ListenerActive)
    } else {
        (server.listeners.stop(name).await, MessageId::ListenerStopped, MessageId::ListenerNotActive)
    };
    if changed || command.has(Parameter::IgnoreState) { Ok(done) } else { Err(unchanged.with("")) }
}

/// Returns false if it is running already.
pub async fn start(server: &Arc<Server>, listener: &Object) -> Result<bool, Notice> {
    let name = listener.object_name();
    if server.listeners.is_running(name) {
        return Ok(false);
    }
    let port =
        Some(listener.number(Attr::PORT) as u16).filter(|&port| port != 0).unwrap_or(weir_wire::DEFAULT_PORT);
    let failed =
        |error| MessageId::ListenerFailed.with(format!("{name} cannot listen on port {port}: {error}."));
    let socket = bind(listener, port).await.map_err(failed)?;
    let mut status = listener
        .as_status(Kind::LsStatus)
        .with_word(Attr::STATUS, "RUNNING")
        .with(Attr::PID, std::process::id());
    status.set(Attr::PORT, u32::from(port));
    server
        .hub
        .with(|engine| engine.set_date(&mut status, (Attr::STARTDA, Attr::STARTTI), Some(Timestamp::now())));
    server.listeners.0.lock().insert(name, (status, tokio::spawn(accept(Arc::clone(server), socket))));
    crate::port_claims::stop_on_release(server, listener);
    tracing::info!("AMQ5026I: The listener {name} has started on port {port}.");
    Ok(true)
}

async fn bind(listener: &Object, port: u16) -> io::Result<TcpListener> {
    if !listener.is(Attr::TRPTYPE, "TCP") {
        return Err(io::Error::other("Weir has only TRPTYPE(TCP)"));
    }
    let backlog =
        Some(listener.number(Attr::BACKLOG) as u32).filter(|&backlog| backlog > 0).unwrap_or(BACKLOG);
    let listen = |address: SocketAddr| {
        let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
        if address.is_ipv6() {
            SockRef::from(&socket).set_only_v6(false)?;
        }
        socket.set_reuseaddr(true)?;
        socket.bind(address)?;
        socket.listen(backlog)
    };
    match listener.text(Attr::IPADDR) {
        // Every address of both kinds, or of the one kind that the host has.
        "" | "*" => listen((Ipv6Addr::UNSPECIFIED, port).into())
            .or_else(|_| listen((Ipv4Addr::UNSPECIFIED, port).into())),
        host => listen(
            tokio::net::lookup_host((host, port)).await?.next().ok_or(io::ErrorKind::AddrNotAvailable)?,
        ),
    }
}

async fn accept(server: Arc<Server>, socket: TcpListener) {
    loop {
        match socket.accept().await.and_then(descriptors::admit) {
            Ok((stream, from)) => {
                let address = from.ip().to_canonical();
                let stranger = server.strangers.enter(address.to_string());
                tokio::spawn(callers::answer(Arc::clone(&server), stream, address, stranger));
            }
            Err(error) => descriptors::note_unaccepted("A connection", error).await,
        }
    }
}

/// Keep-alive finds a dead link even under HBINT(0), and stands for the heartbeats of an idle client.
pub fn tune(stream: &TcpStream, heartbeat_seconds: u32) -> io::Result<()> {
    let seconds = if heartbeat_seconds == 0 {
        KEEP_ALIVE_SECONDS_MAX
    } else {
        heartbeat_seconds.min(KEEP_ALIVE_SECONDS_MAX)
    };
    let (idle, interval) =
        (Duration::from_secs(seconds.into()), Duration::from_secs(seconds.div_ceil(4).into()));
    stream.set_nodelay(true)?;
    SockRef::from(stream).set_tcp_keepalive(&TcpKeepalive::new().with_time(idle).with_interval(interval))
}
