//! A `Session` over the queue manager's Unix socket, in plain blocking I/O.

use std::io::{self, ErrorKind};
use std::os::unix::net::UnixStream;
use std::time::Instant;

use bytes::{Buf, Bytes, BytesMut};
use rustix::event::{PollFd, PollFlags, poll};
use rustix::io::{Errno, retry_on_intr};
use rustix::net::{RecvFlags, SendFlags};
use tokio_util::codec::{Decoder, Encoder};
use weir_types::{Answer, Call, MqError, MqResult, Name, Reason, Session};
use weir_wire::{Codec, Connect, FrameError, Greeting, Home, Poller, Request, Response};

/// Asynchronous puts are sent when this much has gathered, or with the next call.
const SEND_AHEAD_BYTES: usize = 64 << 10;
const READ_BYTES_MIN: usize = 8 << 10;
const READ_BYTES_MAX: usize = 256 << 10;

/// Its futures block, and are ready at their first poll.
pub struct SocketSession {
    qmgr: Name,
    /// `None` once the connection has broken.
    stream: Option<UnixStream>,
    codec: Codec<Response>,
    outgoing: BytesMut,
    incoming: BytesMut,
    chunk: Vec<u8>,
    poller: Poller,
}

impl SocketSession {
    /// A blank name stands for the home's default queue manager.
    pub fn connect(home: &Home, name: &str) -> MqResult<Self> {
        let qmgr = name.parse().ok().and_then(|name| home.find(name)).ok_or_else(|| {
            let wanted = if name.is_empty() {
                "default queue manager".into()
            } else {
                format!("queue manager {name:?}")
            };
            Reason::Q_MGR_NAME_ERROR.because(format!("there is no {wanted} in {}", home.path().display()))
        })?;
        let stream = home.socket(qmgr).and_then(UnixStream::connect).map_err(|error| {
            Reason::Q_MGR_NOT_AVAILABLE.because(match error.kind() {
                ErrorKind::NotFound | ErrorKind::ConnectionRefused => {
                    format!("queue manager {qmgr} is not running")
                }
                _ => format!("queue manager {qmgr} cannot be reached: {error}"),
            })
        })?;
        let mut session = Self {
            qmgr,
            stream: Some(stream),
            codec: Codec::default(),
            outgoing: BytesMut::new(),
            incoming: BytesMut::new(),
            chunk: vec![0; READ_BYTES_MIN],
            poller: Poller::default(),
        };
        let greeting = Greeting::new(weir_wire::VERSION, &Connect { application: program_name() });
        session.codec.encode(&greeting, &mut session.outgoing).map_err(unsendable)?;
        session.answer().map(|_| session)
    }

    pub fn qmgr(&self) -> Name {
        self.qmgr
    }

    /// Runs encoded administration commands in order, and returns the encoded parts of each reply.
    pub fn administer(&mut self, commands: Vec<Bytes>) -> MqResult<Vec<Vec<Bytes>>> {
        let count = commands.len();
        self.codec.encode(&Request::Commands(commands), &mut self.outgoing).map_err(unsendable)?;
        let (mut replies, mut parts) = (Vec::new(), Vec::new());
        while replies.len() < count {
            match self.guarded(Self::receive)? {
                Response::Command { part, is_last } => {
                    parts.push(part);
                    replies.extend(is_last.then(|| std::mem::take(&mut parts)));
                }
                Response::Call(answer) => return Err(answer.err().unwrap_or_else(out_of_step)),
            }
        }
        Ok(replies)
    }

    fn answer(&mut self) -> MqResult<Answer> {
        match self.guarded(Self::receive)? {
            Response::Call(answer) => answer,
            Response::Command { .. } => Err(out_of_step()),
        }
    }

    /// Any failure of I/O ends the connection for good, since a frame may be half sent.
    fn guarded<T>(&mut self, io: fn(&mut Self, &UnixStream) -> Result<T, FrameError>) -> MqResult<T> {
        let Some(stream) = self.stream.take() else {
            self.outgoing.clear();
            return Err(Reason::CONNECTION_BROKEN.because("the connection has already broken"));
        };
        let result = io(self, &stream).map_err(|error| {
            let qmgr = self.qmgr;
            Reason::CONNECTION_BROKEN.because(format!(
                "the connection to {qmgr} broke, and the call's outcome is unknown: {error}"
            ))
        })?;
        self.stream = Some(stream);
        Ok(result)
    }

    fn send(&mut self, stream: &UnixStream) -> Result<(), FrameError> {
        while !self.outgoing.is_empty() {
            let sent = retry_on_intr(|| rustix::net::send(stream, &self.outgoing, SendFlags::NOSIGNAL));
            self.outgoing.advance(sent.map_err(io::Error::from)?);
        }
        Ok(())
    }

    fn receive(&mut self, stream: &UnixStream) -> Result<Response, FrameError> {
        self.send(stream)?;
        loop {
            if let Some(response) = self.codec.decode(&mut self.incoming)? {
                return Ok(response);
            }
            let length = self.read_chunk(stream).map_err(io::Error::from)?;
            if length == 0 {
                return Err(io::Error::other("the queue manager closed it").into());
            }
            self.incoming.extend_from_slice(&self.chunk[..length]);
            if length == self.chunk.len() {
                self.chunk.resize((length * 2).min(READ_BYTES_MAX), 0);
            }
        }
    }

    fn read_chunk(&mut self, stream: &UnixStream) -> Result<usize, Errno> {
        let mut read = |flags| retry_on_intr(|| Ok(rustix::net::recv(stream, &mut self.chunk[..], flags)?.0));
        if self.poller.should_poll() {
            let since = Instant::now();
            loop {
                match read(RecvFlags::DONTWAIT) {
                    Err(Errno::AGAIN) if self.poller.keep_polling(since) => {}
                    Err(Errno::AGAIN) => break,
                    result => {
                        self.poller.paid_off();
                        return result;
                    }
                }
            }
        }
        // A blocked recv is also woken when the server reads our request, which poll is not.
        retry_on_intr(|| poll(&mut [PollFd::new(stream, PollFlags::IN)], None))?;
        read(RecvFlags::empty())
    }
}

impl Session for SocketSession {
    async fn call(&mut self, call: Call) -> MqResult<Answer> {
        let answered = call.is_answered();
        self.codec.encode(&Request::Call(call), &mut self.outgoing).map_err(unsendable)?;
        if answered {
            return self.answer();
        }
        if self.outgoing.len() >= SEND_AHEAD_BYTES || self.stream.is_none() {
            self.guarded(Self::send)?;
        }
        Ok(Answer::Done)
    }
}

fn program_name() -> String {
    let path = std::path::PathBuf::from(std::env::args_os().next().unwrap_or_default());
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

fn unsendable(error: FrameError) -> MqError {
    Reason::DATA_LENGTH_ERROR.because(error.to_string())
}

fn out_of_step() -> MqError {
    Reason::UNEXPECTED_ERROR.because("the queue manager answered a different request")
}
