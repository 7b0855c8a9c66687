//! Local applications, on the Unix socket. The kernel says who each one is.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use futures_util::{SinkExt, StreamExt};
use tokio::net::unix::UCred;
use tokio::net::{UnixListener, UnixStream};
use tokio::task::coop::consume_budget;
use tokio::time::{sleep, timeout};
use tokio_util::codec::Framed;
use weir_engine::{Caller, ConnectionId, Origin};
use weir_objects::{MessageId, Notice};
use weir_types::{Answer, Call, MqResult, Reason, Session, Text};
use weir_wire::{Codec, Connect, FrameError, Greeting, Request, Response};

use crate::local_stream::LocalStream;
use crate::session::LocalSession;
use crate::{Server, commands, log};

const GREETING_TIME_MAX: Duration = Duration::from_secs(10);
pub const ACCEPT_PAUSE: Duration = Duration::from_millis(100);

type Frames = Framed<LocalStream, Codec<Request>>;

/// The name of the user who runs the queue manager.
pub fn owner() -> Arc<str> {
    let uid = rustix::process::geteuid().as_raw();
    uzers::get_user_by_uid(uid)
        .map_or_else(|| uid.to_string(), |user| user.name().to_string_lossy().into())
        .into()
}

/// STOP CONN: backs out the application's work, and closes its socket.
pub fn stop(server: &Server, name: &str) -> Result<MessageId, Notice> {
    let id = ConnectionId(u64::from_str_radix(name, 16).unwrap_or(0));
    match (server.applications.lock().get(&id), server.hub.with(|engine| engine.is_connected(id))) {
        (Some(task), _) => task.abort(),
        (None, true) => {
            return Err(
                MessageId::ConnectionNotStopped.with("It is a channel's, or the queue manager's own.")
            );
        }
        (None, false) => return Err(MessageId::ConnectionNotFound.with("")),
    }
    Ok(MessageId::ConnectionStopped)
}

pub async fn accept(server: Arc<Server>, listener: UnixListener) {
    loop {
        match listener.accept().await {
            Ok((stream, _)) => drop(tokio::spawn(serve(Arc::clone(&server), stream))),
            Err(error) => {
                log::refusal(format_args!("An application could not be accepted: {error}."));
                sleep(ACCEPT_PAUSE).await;
            }
        }
    }
}

async fn serve(server: Arc<Server>, stream: UnixStream) {
    let Ok((peer, stream)) = stream.peer_cred().and_then(|peer| Ok((peer, LocalStream::new(stream)?))) else {
        return;
    };
    let mut frames = Framed::new(stream, Codec::greeting());
    let Ok(Some(greeting)) = timeout(GREETING_TIME_MAX, frames.next()).await else { return };
    let admitted = admit(peer, greeting, Arc::clone(&server.owner))
        .and_then(|caller| Ok((caller.application, LocalSession::connect(&server.hub, caller)?)));
    let answer = admitted.as_ref().map(|_| Answer::Done).map_err(Clone::clone);
    let ended = match (frames.send(&Response::Call(answer)).await, admitted) {
        (_, Err(error)) => return log::refusal(format_args!("A connection was refused: {error}.")),
        (Err(_), _) => return,
        (Ok(()), Ok((application, session))) => {
            let frames = frames.map_codec(|_| Codec::default());
            let id = session.id();
            let task = tokio::spawn(
                Connection { server: Arc::clone(&server), session, frames, application, next: None }.serve(),
            );
            server.applications.lock().insert(id, task.abort_handle());
            let ended = task.await;
            server.applications.lock().remove(&id);
            ended.unwrap_or(Ok(()))
        }
    };
    if let Err(error @ (FrameError::TooLong { .. } | FrameError::Malformed(_))) = ended {
        log::refusal(format_args!("An application was disconnected, and its work backed out: {error}."));
    }
}

fn admit(peer: UCred, greeting: Result<Greeting, FrameError>, user: Arc<str>) -> MqResult<Caller> {
    if peer.uid() != rustix::process::geteuid().as_raw() {
        let cause =
            format!("user id {} may not connect: only {user}, who runs the queue manager, may", peer.uid());
        return Err(Reason::NOT_AUTHORIZED.because(cause));
    }
    let connect: Connect = greeting
        .and_then(|greeting| greeting.content(weir_wire::VERSION))
        .map_err(|error| Reason::ENVIRONMENT_ERROR.because(error.to_string()))?;
    let application = Text::new(&connect.application.replace(char::is_control, "?"));
    Ok(Caller {
        origin: Origin::User(user),
        application,
        process_id: peer.pid().unwrap_or(0) as u32,
        channel: None,
    })
}

struct Connection {
    server: Arc<Server>,
    session: LocalSession,
    frames: Frames,
    application: Text<28>,
    /// A request that was pipelined behind a waiting get.
    next: Option<Request>,
}

impl Connection {
    async fn serve(mut self) -> Result<(), FrameError> {
        loop {
            let request = match self.next.take() {
                Some(request) => request,
                None => match self.frames.next().await {
                    Some(request) => request?,
                    None => return Ok(()),
                },
            };
            match request {
                Request::Call(Call::Disconnect) => {
                    let answer = self.session.call(Call::Disconnect).await;
                    // Gone from the engine before the caller hears so.
                    drop(self.session);
                    return self.frames.send(&Response::Call(answer)).await;
                }
                Request::Call(call) => self.call(call).await?,
                Request::Commands(commands) => self.administer(commands).await?,
            }
        }
    }

    async fn call(&mut self, call: Call) -> Result<(), FrameError> {
        let (is_answered, may_wait) = (call.is_answered(), matches!(call, Call::Get(..)));
        let mut answering = pin!(self.session.call(call));
        let answer = tokio::select! {
            biased;
            answer = &mut answering => answer,
            // A caller that goes while its get waits must not be handed a message.
            request = self.frames.next(), if may_wait => {
                self.next = Some(request.unwrap_or_else(|| Err(std::io::Error::from(std::io::ErrorKind::UnexpectedEof).into()))?);
                answering.await
            }
        };
        if let Err(error) = &answer
            && error.reason != Reason::NO_MSG_AVAILABLE
        {
            log::refusal(format_args!("A call by {:?} failed: {error}.", self.application));
        }
        if is_answered {
            self.frames.send(&Response::Call(answer)).await?;
            self.server.hub.note_request();
        } else {
            consume_budget().await;
        }
        Ok(())
    }

    async fn administer(&mut self, encoded: Vec<Bytes>) -> Result<(), FrameError> {
        for response in commands::run_encoded(&self.server, encoded).await {
            self.frames.feed(&response).await?;
        }
        SinkExt::<&Response>::flush(&mut self.frames).await
    }
}
