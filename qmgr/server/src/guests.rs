//! A caller that brings an invitation.

use std::sync::Arc;

use futures_util::SinkExt;
use tokio::net::TcpStream;
use tokio_rustls::server::TlsStream;
use tokio_util::codec::Framed;
use weir_security::invitation::{self, Secret};
use weir_tls::Certificate;
use weir_wire::Codec;

use crate::admitting::greeting;
use crate::strangers::Stranger;
use crate::{Server, log};

/// Without a good secret, it hears only that the invitation is not good.
pub async fn serve(server: Arc<Server>, stream: TlsStream<TcpStream>, stranger: Stranger) {
    let Some(Ok(certificate)) =
        stream.get_ref().1.peer_certificates().and_then(<[_]>::first).map(Certificate::parse)
    else {
        return;
    };
    let mut frames = Framed::new(stream, Codec::greeting());
    let Some(Ok(secret)) = greeting::<Secret, _>(&mut frames, &stranger).await else { return };
    let (folders, address) = (server.folder.keys(), &stranger.place);
    let redeemed = crate::blocking(move || invitation::redeem(&folders, &secret, certificate.key)).await;
    match &redeemed {
        Ok(guest) => tracing::info!("An invitation was used from {address}, and {guest} is now trusted."),
        Err(error) => log::refusal(format_args!("A join from {address} was refused: {error}.")),
    }
    let _gone = frames.send(&redeemed.map(drop).map_err(|error| error.to_string())).await;
}
