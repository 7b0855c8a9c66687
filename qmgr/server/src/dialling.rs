//! Calling a channel's CONNAME.

use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::sync::Arc;
use std::time::Duration;

use tokio::net::{TcpSocket, TcpStream, lookup_host};
use tokio::time::timeout;
use tokio_rustls::{TlsConnector, TlsStream};
use weir_channel::ChannelError;
use weir_objects::{Attr, Object};
use weir_security::admission::check_link;
use weir_tls::{Link, Purpose, Role};
use weir_wire::Address;

use crate::Server;
use crate::channels::Partner;
use crate::keyring::ChannelKeys;

const DIAL_TIME_MAX: Duration = Duration::from_secs(20);

pub type Stream = TlsStream<TcpStream>;

/// Tries each address of CONNAME in turn.
pub async fn dial(server: &Server, definition: &Object) -> Result<(Stream, Partner), ChannelError> {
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
) -> io::Result<(Stream, Link)> {
    let stream = connect_from(server, definition.text(Attr::LOCLADDR), address).await?;
    crate::listeners::tune(&stream, 0)?;
    let config = own.keys.caller_config(Purpose::Channel, &own.ciphers, Some(Arc::clone(&own.certificate)));
    let stream =
        TlsConnector::from(config).connect(weir_tls::server_name(definition.object_name()), stream).await?;
    let link = own.keys.link(stream.get_ref().1, Role::Responder)?;
    Ok((stream.into(), link))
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
