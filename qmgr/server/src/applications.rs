//! An application's connection, once it has been admitted: its calls and its commands.

use std::pin::{Pin, pin};
use std::sync::Arc;
use std::time::Duration;
use std::{io, iter};

use bytes::{Bytes, BytesMut};
use futures_util::future::OptionFuture;
use futures_util::{SinkExt, StreamExt};
use jiff::Timestamp;
use tokio::task::coop::consume_budget;
use tokio::task::{AbortHandle, yield_now};
use tokio::time::sleep;
use tokio_util::codec::{Decoder, Framed};
use weir_engine::{Caller, ConnectionId, Origin};
use weir_objects::{Attr, MessageId, Notice};
use weir_security::admission::Password;
use weir_types::{Answer, Call, GetOptions, GetRequest, MqError, MqResult, Reason, Session, Text};
use weir_wire::{Codec, FrameError, Request, Response, Welcome};

use crate::admitting::{Applicant, Stream};
use crate::channels::Instance;
use crate::session::LocalSession;
use crate::{Server, commands, log};

const PUTS_PER_TURN: usize = 32;
const QUIET_TIME: Duration = Duration::from_millis(100);
const RESTING_BUFFER_BYTES: usize = 8 << 10;

pub struct Application {
    pub task: AbortHandle,
    /// The user whose password let it in.
    pub password_user: Option<String>,
}

/// What a client's channel sets. Zero seconds means never.
#[derive(Clone, Copy)]
pub struct Limits {
    pub heartbeat_seconds: u32,
    pub idle_seconds: u32,
    pub message_bytes_max: u32,
}

impl Limits {
    pub const NONE: Self = Self { heartbeat_seconds: 0, idle_seconds: 0, message_bytes_max: u32::MAX };
}

/// STOP CONN: backs out the application's work, and closes its socket.
pub fn stop(server: &Server, name: &str) -> Result<MessageId, Notice> {
    let id = ConnectionId(u64::from_str_radix(name, 16).unwrap_or(0));
    match (server.applications.lock().get(&id), server.hub.with(|engine| engine.is_connected(id))) {
        (Some(application), _) => application.task.abort(),
        (None, true) => {
            return Err(
                MessageId::ConnectionNotStopped.with("It is a channel's, or the queue manager's own.")
            );
        }
        (None, false) => return Err(MessageId::ConnectionNotFound.with("")),
    }
    Ok(MessageId::ConnectionStopped)
}

/// Returns when the connection has ended.
pub async fn serve(
    applicant: Applicant<impl Stream>,
    caller: Caller,
    password: Password,
    limits: Limits,
    instance: Option<Arc<Instance>>,
) {
    let (server, application, origin) =
        (Arc::clone(&applicant.server), caller.application, caller.origin.clone());
    let session = match LocalSession::connect(&server.hub, caller) {
        Ok(session) => session,
        Err(error) => {
            log::refusal(format_args!(
                "A connection by {application:?} from {} was refused: {error}.",
                applicant.stranger.place
            ));
            return applicant.refuse(error, &password).await;
        }
    };
    let (id, Limits { heartbeat_seconds, message_bytes_max, .. }) = (session.id(), limits);
    let welcome = Welcome {
        qmgr: server.folder.name,
        store: server.hub.machine.store.id(),
        connection: id.0,
        ccsid: server.hub.with(|engine| engine.qmgr_object().number(Attr::CCSID)) as i32,
        heartbeat_seconds,
        message_bytes_max,
    };
    let Applicant { frames, stranger, .. } = applicant;
    drop(stranger);
    let peer = Peer { frames: frames.map_codec(|_| Codec::default()), limits, next: None };
    let connection = Connection {
        server: Arc::clone(&server),
        session,
        peer,
        application,
        origin,
        instance: instance.clone(),
    };
    let mut task = tokio::spawn(connection.serve(welcome));
    let password_user = if let Password::Right(user) = password { Some(user) } else { None };
    server.applications.lock().insert(id, Application { task: task.abort_handle(), password_user });
    let ended = tokio::select! {
        ended = &mut task => ended,
        Some(()) = OptionFuture::from(instance.as_deref().map(Instance::told_to_end)) => {
            task.abort();
            task.await
        }
    };
    server.applications.lock().remove(&id);
    if let Ok(Err(error)) = ended
        && !matches!(error, FrameError::Io(_))
    {
        log::refusal(format_args!("An application was disconnected, and its work backed out: {error}."));
    }
}

struct Connection<S> {
    server: Arc<Server>,
    session: LocalSession,
    peer: Peer<S>,
    application: Text<28>,
    origin: Origin,
    instance: Option<Arc<Instance>>,
}

struct Peer<S> {
    frames: Framed<S, Codec<Request>>,
    limits: Limits,
    /// A request that was pipelined behind a waiting get.
    next: Option<Request>,
}

impl<S: Stream> Connection<S> {
    async fn serve(mut self, welcome: Welcome) -> Result<(), FrameError> {
        self.peer.frames.send(&MqResult::Ok(welcome)).await?;
        while let Some(request) = self.peer.request().await? {
            self.count_requests(1);
            if let Request::Call(call) = &request {
                check_length(call, self.peer.limits.message_bytes_max)?;
            }
            match request {
                Request::Call(Call::Disconnect) => {
                    let answer = self.session.call(Call::Disconnect).await;
                    // Gone from the engine before the caller hears so.
                    drop(self.session);
                    return self.peer.frames.send(&Response::Call(answer)).await;
                }
                Request::Call(call) if call.is_answered() => self.call(call).await?,
                Request::Call(put) => self.put_unanswered(put).await?,
                Request::Commands(commands) => self.administer(commands).await?,
                Request::Interrupt => {}
            }
        }
        Ok(())
    }

    async fn call(&mut self, mut call: Call) -> Result<(), FrameError> {
        let limit = self.peer.limits.message_bytes_max;
        let cut_short = fit_to_channel(&mut call, limit);
        let interrupter = call.may_wait().then(|| self.session.interrupter());
        let mut answer = self.peer.attend(pin!(self.session.call(call)), interrupter).await?;
        match &mut answer {
            Ok(Answer::GotAny(index, answer)) if cut_short.contains(index) => refuse_if_over(answer, limit),
            Ok(Answer::Got { .. }) if !cut_short.is_empty() => refuse_if_over(&mut answer, limit),
            _ => {}
        }
        answer.as_ref().err().into_iter().for_each(|error| self.log_failure(error));
        self.peer.frames.send(&Response::Call(answer)).await?;
        self.server.polling.note_answer(self.session.id());
        Ok(())
    }

    /// With those that have come behind it. Other connections then have their turn.
    async fn put_unanswered(&mut self, first: Call) -> Result<(), FrameError> {
        let following = iter::from_fn(|| self.peer.unanswered_at_hand());
        let puts: Vec<_> = iter::once(first).chain(following).take(PUTS_PER_TURN).collect();
        let is_full_turn = puts.len() == PUTS_PER_TURN;
        self.count_requests(puts.len() as u64 - 1);
        let failures = self.peer.attend(pin!(self.session.put_unanswered(puts)), None::<fn()>).await?;
        failures.iter().for_each(|error| self.log_failure(error));
        if is_full_turn {
            yield_now().await
        } else {
            consume_budget().await
        }
        Ok(())
    }

    fn count_requests(&self, count: u64) {
        if let Some(instance) = &self.instance {
            let mut status = instance.status.lock();
            status.messages += count;
            if self.peer.frames.read_buffer().is_empty() {
                status.last_message = Some(Timestamp::now());
            }
        }
    }

    fn log_failure(&self, error: &MqError) {
        if !matches!(error.reason, Reason::NO_MSG_AVAILABLE | Reason::CALL_INTERRUPTED) {
            log::refusal(format_args!("A call by {:?} failed: {error}.", self.application));
        }
    }

    async fn administer(&mut self, encoded: Vec<Bytes>) -> Result<(), FrameError> {
        if encoded.len() > weir_wire::COMMANDS_MAX {
            return Err(FrameError::TooManyCommands);
        }
        let running = commands::run_encoded(&self.server, encoded, self.origin.clone());
        for response in self.peer.attend(pin!(running), None::<fn()>).await? {
            self.peer.frames.feed(&response).await?;
        }
        SinkExt::<&Response>::flush(&mut self.peer.frames).await
    }
}

/// The client library refuses a put that is too long itself.
fn check_length(call: &Call, limit: u32) -> Result<(), FrameError> {
    match call {
        Call::Put(_, message, _) | Call::Distribute(_, message, _) if message.body.len() > limit as usize => {
            Err(FrameError::TooLong { length: message.body.len(), limit: limit as usize })
        }
        _ => Ok(()),
    }
}

/// Cuts each get's buffer to the limit, so that a longer message stays on its queue, and says which were cut.
fn fit_to_channel(call: &mut Call, limit: u32) -> Vec<usize> {
    let cut = |request: &mut GetRequest| {
        let is_over = request.bytes_max > limit;
        if is_over {
            (request.bytes_max, request.options) =
                (limit, request.options - GetOptions::ACCEPT_TRUNCATED_MSG);
        }
        is_over
    };
    match call {
        Call::Get(_, request) => cut(request).then_some(0).into_iter().collect(),
        Call::GetAny(gets, _) => gets
            .iter_mut()
            .enumerate()
            .filter_map(|(index, (_, request))| cut(request).then_some(index))
            .collect(),
        _ => Vec::new(),
    }
}

fn refuse_if_over(answer: &mut MqResult<Answer>, limit: u32) {
    if let Ok(Answer::Got { messages, .. }) = answer
        && let Some(got) = messages.first().filter(|got| got.length > limit)
    {
        *answer = Err(Reason::DATA_LENGTH_ERROR
            .because(format!("a message of {} bytes is over the channel's MAXMSGL({limit})", got.length)));
    }
}

impl<S: Stream> Peer<S> {
    /// `None` once it has gone, or has been idle for DISCINT.
    async fn request(&mut self) -> Result<Option<Request>, FrameError> {
        if self.next.is_some() {
            return Ok(self.next.take());
        }
        tokio::select! {
            biased;
            request = next_frame(&mut self.frames) => request.transpose(),
            () = after(self.limits.idle_seconds) => Ok(None),
        }
    }

    /// The next request, if it has been read already and is an asynchronous put. A faulty frame stays for `request`.
    fn unanswered_at_hand(&mut self) -> Option<Call> {
        match Codec::<Request>::default().decode(self.frames.read_buffer_mut()).ok()?? {
            Request::Call(put)
                if !put.is_answered() && check_length(&put, self.limits.message_bytes_max).is_ok() =>
            {
                return Some(put);
            }
            other => self.next = Some(other),
        }
        None
    }

    /// Sends heartbeats while `work` runs. Work that can be interrupted is dropped if the caller goes,
    /// so that a waiting get is not handed a message.
    async fn attend<T>(
        &mut self,
        mut work: Pin<&mut impl Future<Output = T>>,
        interrupt: Option<impl Fn()>,
    ) -> Result<T, FrameError> {
        loop {
            tokio::select! {
                biased;
                result = &mut work => return Ok(result),
                request = next_frame(&mut self.frames), if interrupt.is_some() && self.next.is_none() => {
                    match request.ok_or(io::Error::from(io::ErrorKind::UnexpectedEof))?? {
                        Request::Interrupt => interrupt.iter().for_each(|interrupt| interrupt()),
                        request => self.next = Some(request),
                    }
                }
                () = after(self.limits.heartbeat_seconds) => self.frames.send(&Response::Heartbeat).await?,
            }
        }
    }
}

/// A connection that has gone quiet gives up its large buffers meanwhile.
async fn next_frame<S: Stream>(
    frames: &mut Framed<S, Codec<Request>>,
) -> Option<Result<Request, FrameError>> {
    let is_large =
        |buffer: &mut BytesMut| buffer.is_empty() && buffer.try_reclaim(2 * RESTING_BUFFER_BYTES + 1);
    if is_large(frames.read_buffer_mut()) || is_large(frames.write_buffer_mut()) {
        tokio::select! {
            biased;
            frame = frames.next() => return frame,
            () = async { sleep(QUIET_TIME).await } => {}
        }
        for buffer_of in [Framed::read_buffer_mut, Framed::write_buffer_mut] {
            if is_large(buffer_of(frames)) {
                *buffer_of(frames) = BytesMut::with_capacity(RESTING_BUFFER_BYTES);
            }
        }
    }
    frames.next().await
}

async fn after(seconds: u32) {
    match seconds {
        0 => std::future::pending().await,
        seconds => sleep(Duration::from_secs(seconds.into())).await,
    }
}
