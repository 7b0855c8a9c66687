//! A caller on a listener's port: its address, TLS, and what it has come for.

use std::io;
use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use tokio::io::AsyncReadExt;
use tokio::net::TcpStream;
use tokio::time::timeout;
use tokio_rustls::LazyConfigAcceptor;
use tokio_rustls::server::TlsStream;
use weir_objects::Attr;
use weir_security::admission::blocked_address_cause;
use weir_tls::rustls::server::Acceptor;
use weir_tls::{Link, Purpose, Role};
use weir_types::Name;
use weir_wire::CLEAR_PREAMBLE;

use crate::channels::events::{self, Event};
use crate::strangers::Stranger;
use crate::{Server, channels, clients, guests, log, receiving};

/// For each of the handshake and the greeting.
pub const STEP_TIME_MAX: Duration = Duration::from_secs(10);
const TLS_HANDSHAKE_RECORD: u8 = 0x16;

enum Opening {
    Clear(TcpStream),
    Guest(Box<TlsStream<TcpStream>>),
    Known(Purpose, Box<TlsStream<TcpStream>>, Link),
}

pub async fn answer(server: Arc<Server>, stream: TcpStream, address: IpAddr, stranger: Stranger) {
    let policy = server.hub.with(|engine| weir_admin::policy(engine));
    if let Some(rule) = policy.blocking_address(address) {
        let only_warns = rule.is(Attr::WARN, "YES");
        events::raise(&server, Event::BlockedAddress { only_warns }, Name::BLANK, &stranger.place);
        let verb = if only_warns { "would be" } else { "was" };
        log::refusal(format_args!(
            "AMQ9775E: A connection from {address} {verb} refused: {}.",
            blocked_address_cause(rule)
        ));
        if !only_warns {
            return;
        }
    }
    let Some(opened) = stranger.meanwhile(timeout(STEP_TIME_MAX, open(&server, stream))).await else {
        return;
    };
    // Each is boxed, so that a silent caller holds little memory.
    match opened.map_err(io::Error::from).flatten() {
        Ok(None) => {}
        Ok(Some(Opening::Clear(stream))) => {
            Box::pin(clients::serve(server, stream, address, None, stranger)).await
        }
        Ok(Some(Opening::Guest(stream))) => Box::pin(guests::serve(server, *stream, stranger)).await,
        Ok(Some(Opening::Known(Purpose::Client, stream, link))) => {
            Box::pin(clients::serve(server, *stream, address, Some(link), stranger)).await
        }
        Ok(Some(Opening::Known(_, stream, link))) => {
            drop(stranger);
            Box::pin(receiving::answer(server, (*stream).into(), address, link)).await;
        }
        Err(error) => {
            events::raise(&server, Event::HandshakeFailed, Name::BLANK, &stranger.place);
            log::refusal(format_args!(
                "A connection from {address} was refused: {}.",
                weir_tls::explain(&error)
            ));
        }
    }
}

/// `None` if it hung up without a word, as a check of the port does.
async fn open(server: &Server, mut stream: TcpStream) -> io::Result<Option<Opening>> {
    crate::listeners::tune(&stream, 0)?;
    let mut start = [0; CLEAR_PREAMBLE.len()];
    if stream.peek(&mut start).await? == 0 {
        return Ok(None);
    }
    if start[0] == TLS_HANDSHAKE_RECORD {
        return Box::pin(handshake(server, stream)).await.map(Some);
    }
    stream.read_exact(&mut start).await?;
    if start != *CLEAR_PREAMBLE {
        return Err(io::Error::other(
            "it does not speak TLS, so it is not Weir; IBM MQ's own clients and channels cannot connect",
        ));
    }
    Ok(Some(Opening::Clear(stream)))
}

async fn handshake(server: &Server, stream: TcpStream) -> io::Result<Opening> {
    let started = LazyConfigAcceptor::new(Acceptor::default(), stream).await?;
    let hello = started.client_hello();
    let purpose = hello.alpn().into_iter().flatten().find_map(Purpose::named);
    let purpose = purpose.ok_or_else(|| io::Error::other("it speaks TLS, and not Weir's protocol"))?;
    let channel = hello
        .server_name()
        .and_then(weir_tls::channel_of_server_name)
        .and_then(|name| channels::definition(server, name));
    // A channel that cannot run says why at admission, to a caller that has proved who it is.
    let qmgr = server.qmgr();
    let (own, fault) = match server.keyring.for_channel(&qmgr, channel.as_deref()) {
        Ok(own) => (own, None),
        Err(fault) => (server.keyring.for_channel(&qmgr, None).map_err(io::Error::other)?, Some(fault)),
    };
    let stream = started.into_stream(own.keys.responder_config(purpose, &own.ciphers, own.certificate)).await;
    let stream = Box::new(stream.map_err(|error| fault.map_or(error, io::Error::other))?);
    if purpose == Purpose::Join {
        return Ok(Opening::Guest(stream));
    }
    let link = own.keys.link(stream.get_ref().1, Role::Caller)?;
    Ok(Opening::Known(purpose, stream, link))
}
