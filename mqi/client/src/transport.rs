//! Frames over a socket, in clear or in TLS.

use std::io::{self, BufRead, Write};
use std::net::{TcpStream, ToSocketAddrs};
use std::sync::Arc;
use std::time::Duration;

use bytes::BytesMut;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio_util::codec::{Decoder, Encoder};
use weir_tls::rustls::{ClientConfig, ClientConnection, CommonState, Stream};
use weir_types::Name;
use weir_wire::{Address, Codec, FrameError, Greeting};

use crate::socket::Socket;

const DIAL_TIME_MAX: Duration = Duration::from_secs(20);
/// Longer than the longest FAILDLAY.
const ANSWER_TIME_MAX: Duration = Duration::from_secs(70);

pub struct Transport {
    pub(crate) socket: Socket,
    tls: Option<Box<ClientConnection>>,
    outgoing: BytesMut,
    incoming: BytesMut,
}

impl Transport {
    pub(crate) fn new(socket: Socket) -> Self {
        Self { socket, tls: None, outgoing: BytesMut::new(), incoming: BytesMut::new() }
    }

    /// Also says whether the other end is on loopback.
    pub fn dial(address: &Address) -> io::Result<(Self, bool)> {
        let mut dialled = Err(io::ErrorKind::AddrNotAvailable.into());
        for remote in (address.host.as_str(), address.port).to_socket_addrs()? {
            dialled = dialled.or_else(|_: io::Error| TcpStream::connect_timeout(&remote, DIAL_TIME_MAX));
        }
        let stream = dialled?;
        stream.set_nodelay(true)?;
        let is_loopback = stream.peer_addr()?.ip().to_canonical().is_loopback();
        Ok((Self::new(Socket::new(stream, DIAL_TIME_MAX)), is_loopback))
    }

    pub fn start_tls(&mut self, config: Arc<ClientConfig>, channel: Name) -> io::Result<&CommonState> {
        let mut tls =
            ClientConnection::new(config, weir_tls::server_name(channel)).map_err(io::Error::other)?;
        while tls.is_handshaking() {
            tls.complete_io(&mut self.socket)?;
        }
        Ok(self.tls.insert(tls.into()))
    }

    pub(crate) fn start_in_clear(&mut self) {
        self.outgoing.extend(weir_wire::CLEAR_PREAMBLE);
    }

    /// Sends the first frame, and waits for its answer.
    pub fn greet<T: DeserializeOwned>(&mut self, content: &impl Serialize) -> Result<T, FrameError> {
        self.queue(&Greeting::new(weir_wire::VERSION, content))?;
        self.socket.silence_max = self.socket.silence_max.max(ANSWER_TIME_MAX);
        // The other end's reason for hanging up says more than a broken pipe.
        let sent = self.flush();
        self.receive().and_then(|answer| Ok(sent.map(|()| answer)?))
    }

    pub(crate) fn queue(&mut self, frame: &impl Serialize) -> Result<(), FrameError> {
        Codec::<()>::default().encode(frame, &mut self.outgoing)
    }

    pub(crate) fn queued_bytes(&self) -> usize {
        self.outgoing.len()
    }

    pub(crate) fn flush(&mut self) -> io::Result<()> {
        match &mut self.tls {
            Some(tls) => {
                let mut stream = Stream::new(&mut **tls, &mut self.socket);
                stream.write_all(&self.outgoing).and_then(|()| stream.flush())?;
            }
            None => self.socket.write_all(&self.outgoing)?,
        }
        self.outgoing.clear();
        Ok(())
    }

    pub(crate) fn receive<T: DeserializeOwned>(&mut self) -> Result<T, FrameError> {
        loop {
            if let Some(frame) = Codec::answers().decode(&mut self.incoming)? {
                return Ok(frame);
            }
            let Some(tls) = &mut self.tls else {
                self.incoming.extend_from_slice(self.socket.read_some()?);
                continue;
            };
            let mut stream = Stream::new(&mut **tls, &mut self.socket);
            let plain = stream.fill_buf()?;
            let length = plain.len();
            if length == 0 {
                return Err(io::Error::from(io::ErrorKind::UnexpectedEof).into());
            }
            self.incoming.extend_from_slice(plain);
            stream.consume(length);
        }
    }
}
