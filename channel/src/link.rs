//! The two halves of a session's connection. Frames leave in order, each after the sync it waits
//! for, while the session goes on with its next batch.

use std::future::poll_fn;
use std::pin::{Pin, pin};
use std::time::Duration;

use futures_util::{FutureExt, SinkExt, Stream};
use tokio::io::{AsyncRead, AsyncWrite, ReadHalf, WriteHalf};
use tokio::sync::mpsc::{self, error::TrySendError};
use tokio::time::{Instant, Sleep, sleep, timeout};
use tokio_util::codec::{FramedRead, FramedWrite};
use tokio_util::sync::CancellationToken;
use weir_wire::{Codec, Greeting};

use crate::frame::Frame;
use crate::terms::Terms;
use crate::{ChannelError, StatusCell, Synced};

pub const HANDSHAKE_TIME_MAX: Duration = Duration::from_secs(30);
/// How long a last word may take to leave.
const FAREWELL_TIME_MAX: Duration = Duration::from_secs(2);
const QUOTED_CHARACTERS_MAX: usize = 1000;
/// More than the largest window can call for.
const UNREAD_FRAMES_MAX: usize = 32_768;
const WRITE_BYTES: usize = 128 << 10;

pub trait Transport: AsyncRead + AsyncWrite + Unpin {}
impl<T: AsyncRead + AsyncWrite + Unpin> Transport for T {}

pub struct Inbox<T, F = Frame> {
    frames: FramedRead<ReadHalf<T>, Codec<F>>,
    silence_max: Duration,
    silence: Pin<Box<Sleep>>,
    /// Whether anything has come since `silence` was set.
    has_heard: bool,
    unfinished_bytes: usize,
    last_frame: Instant,
}

pub type Writer<T> = FramedWrite<WriteHalf<T>, Codec<Frame>>;

pub fn split<T: Transport, F: serde::de::DeserializeOwned>(
    transport: T,
    codec: Codec<F>,
) -> (Inbox<T, F>, Writer<T>) {
    let (read, write) = tokio::io::split(transport);
    let mut writer = FramedWrite::new(write, Codec::default());
    writer.set_backpressure_boundary(WRITE_BYTES);
    let inbox = Inbox {
        frames: FramedRead::new(read, codec),
        silence_max: HANDSHAKE_TIME_MAX,
        silence: Box::pin(sleep(HANDSHAKE_TIME_MAX)),
        has_heard: false,
        unfinished_bytes: 0,
        last_frame: Instant::now(),
    };
    (inbox, writer)
}

impl<T: Transport, F: serde::de::DeserializeOwned> Inbox<T, F> {
    /// Dropping it loses nothing. A long frame that is still arriving is not silence.
    pub async fn next_raw(&mut self) -> Result<F, ChannelError> {
        poll_fn(|context| {
            if let std::task::Poll::Ready(frame) = Pin::new(&mut self.frames).poll_next(context) {
                self.has_heard = true;
                return Ok(frame.ok_or(ChannelError::Disconnected)??).into();
            }
            let buffered = self.frames.read_buffer().len();
            if std::mem::take(&mut self.has_heard)
                | (std::mem::replace(&mut self.unfinished_bytes, buffered) != buffered)
            {
                self.silence.set(sleep(self.silence_max));
            }
            self.silence.poll_unpin(context).map(|()| Err(ChannelError::Silent(self.silence_max.as_secs())))
        })
        .await
    }
}

impl<T: Transport> Inbox<T, Greeting> {
    pub fn after_greeting(self) -> Inbox<T> {
        let Self { frames, silence_max, silence, has_heard, unfinished_bytes, last_frame } = self;
        Inbox {
            frames: frames.map_decoder(|_| Codec::default()),
            silence_max,
            silence,
            has_heard,
            unfinished_bytes,
            last_frame,
        }
    }
}

impl<T: Transport> Inbox<T> {
    pub fn apply(&mut self, terms: &Terms) {
        (self.silence_max, self.has_heard) = (weir_wire::silence_max(terms.heartbeat_seconds), true);
    }

    pub fn quiet_for(&self) -> Duration {
        self.last_frame.elapsed()
    }

    /// The next frame that is not a heartbeat. The partner's complaint becomes an error.
    pub async fn next(&mut self, status: &StatusCell) -> Result<Frame, ChannelError> {
        loop {
            let frame = self.next_raw().await?;
            self.last_frame = Instant::now();
            count(&frame, status, |status| (&mut status.frames_received, &mut status.bytes_received));
            match frame {
                Frame::Heartbeat => {}
                Frame::Close(Some(reason)) => {
                    return Err(ChannelError::Refused(quoted(&reason)));
                }
                frame => return Ok(frame),
            }
        }
    }
}

/// The partner's words, made fit for a log line.
pub fn quoted(words: &str) -> String {
    format!("{:?}", words.chars().take(QUOTED_CHARACTERS_MAX).collect::<String>())
}

fn count(frame: &Frame, status: &StatusCell, counters: fn(&mut crate::Status) -> (&mut u64, &mut u64)) {
    let mut status = status.lock();
    let (frames, bytes) = counters(&mut status);
    *frames += 1;
    *bytes += 4 + postcard::experimental::serialized_size(frame).unwrap_or_default() as u64;
}

/// Sending never waits, since the sender's window bounds what either end can have to say.
#[derive(Clone)]
pub struct Outbox {
    queue: mpsc::Sender<(Option<Synced>, Vec<Frame>)>,
    overflow: CancellationToken,
}

impl Outbox {
    pub fn send(&self, frame: Frame) {
        self.send_after(None, vec![frame]);
    }

    pub fn send_after(&self, synced: Option<Synced>, frames: Vec<Frame>) {
        // If the writer has failed, its error is about to end the session.
        if let Err(TrySendError::Full(_)) = self.queue.try_send((synced, frames)) {
            self.overflow.cancel();
        }
    }
}

/// Runs `session` beside the writer of its frames and heartbeats, then tells the partner how it ended.
pub async fn converse<T: Transport, V, F: Future<Output = Result<V, ChannelError>>>(
    writer: Writer<T>,
    terms: Terms,
    status: &StatusCell,
    session: impl FnOnce(Outbox) -> F,
) -> Result<V, ChannelError> {
    let (queue, queued) = mpsc::channel(UNREAD_FRAMES_MAX);
    let outbox = Outbox { queue, overflow: CancellationToken::new() };
    let mut writing = pin!(write_all(writer, queued, terms.heartbeat_interval(), status));
    let mut session = pin!(session(outbox.clone()));
    let result = tokio::select! {
        biased;
        // First, so that nothing is written after a frame that was left out.
        () = outbox.overflow.cancelled() => return Err(ChannelError::Protocol("it does not read its answers")),
        result = &mut session => result,
        // The partner's reason for hanging up, if it gave one, says more than a broken pipe.
        Err(error) = &mut writing => return timeout(FAREWELL_TIME_MAX, session).await.unwrap_or(Err(error)),
    };
    outbox.send(Frame::Close(result.as_ref().err().map(ToString::to_string)));
    let _ = timeout(FAREWELL_TIME_MAX, writing).await;
    result
}

async fn write_all<T: Transport>(
    mut writer: Writer<T>,
    mut queued: mpsc::Receiver<(Option<Synced>, Vec<Frame>)>,
    heartbeat_interval: Duration,
    status: &StatusCell,
) -> Result<(), ChannelError> {
    while let Some((synced, frames)) =
        timeout(heartbeat_interval, queued.recv()).await.unwrap_or(Some((None, vec![Frame::Heartbeat])))
    {
        if let Some(mut synced) = synced {
            // The sync of a long message may outlast a heartbeat.
            while timeout(heartbeat_interval, &mut synced).await.is_err() {
                write(&mut writer, &[Frame::Heartbeat], status).await?;
            }
        }
        write(&mut writer, &frames, status).await?;
        if let Some(Frame::Close(_)) = frames.last() {
            return Ok(SinkExt::<&Frame>::close(&mut writer).await?);
        }
    }
    Ok(())
}

async fn write<T: Transport>(
    writer: &mut Writer<T>,
    frames: &[Frame],
    status: &StatusCell,
) -> Result<(), ChannelError> {
    for frame in frames {
        count(frame, status, |status| (&mut status.frames_sent, &mut status.bytes_sent));
        writer.feed(frame).await?;
    }
    Ok(SinkExt::<&Frame>::flush(writer).await?)
}

/// Tells the partner why the handshake failed, as far as it will listen.
pub async fn refuse<T: Transport>(writer: &mut Writer<T>, error: ChannelError) -> ChannelError {
    let _ = timeout(FAREWELL_TIME_MAX, writer.send(&Frame::Close(Some(error.to_string())))).await;
    error
}

pub fn deadline(after: Duration) -> Instant {
    const FAR_FUTURE: Duration = Duration::from_secs(30 * 365 * 86400);
    Instant::now() + after.min(FAR_FUTURE)
}
