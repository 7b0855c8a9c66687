//! The start of a connection: who calls, what for, and on what terms.

use bytes::Bytes;
use futures_util::SinkExt;
use weir_objects::Object;
use weir_types::Name;
use weir_wire::{Codec, Greeting};

use crate::compression::Compression;
use crate::frame::{Frame, Hello, VERSION, Welcome, Wish};
use crate::link::{self, Inbox, Transport, Writer};
use crate::terms::Terms;
use crate::{ChannelError, ChannelSession, StatusCell};

/// A partner that has greeted us, and waits to hear whether its channel may run.
pub struct Caller<T> {
    pub(crate) hello: Hello,
    pub(crate) inbox: Inbox<T>,
    pub(crate) writer: Writer<T>,
}

/// A connection on which a receiver has agreed to take messages.
pub struct Agreed<T> {
    pub(crate) welcome: Welcome,
    pub(crate) inbox: Inbox<T>,
    pub(crate) writer: Writer<T>,
}

impl Hello {
    pub(crate) fn new(session: &impl ChannelSession, definition: &Object, wish: Wish) -> Self {
        let qmgr = session.qmgr();
        Self {
            channel: definition.object_name(),
            qmgr: qmgr.object_name(),
            store: session.store_id(),
            terms: Terms::of(definition, &qmgr),
            compressions: Compression::listed_by(definition),
            wish,
        }
    }

    async fn greet<T: Transport>(&self, transport: T) -> Result<(Inbox<T>, Writer<T>), ChannelError> {
        let (inbox, mut writer) = link::split(transport, Codec::default());
        writer.send(&Greeting::new(VERSION, self)).await?;
        Ok((inbox, writer))
    }

    pub(crate) async fn call<T: Transport>(&self, transport: T) -> Result<Agreed<T>, ChannelError> {
        self.await_welcome(self.greet(transport).await?).await
    }

    async fn await_welcome<T: Transport>(
        &self,
        (mut inbox, writer): (Inbox<T>, Writer<T>),
    ) -> Result<Agreed<T>, ChannelError> {
        let Frame::Welcome(mut welcome) = inbox.next(&StatusCell::default()).await? else {
            return Err(ChannelError::Protocol("it did not answer the greeting"));
        };
        if !welcome.committed.is_possible() {
            return Err(ChannelError::Protocol("its count of messages is impossible"));
        }
        let compression = Some(welcome.terms.compression).filter(|chosen| self.compressions.contains(chosen));
        welcome.terms =
            Terms { compression: compression.unwrap_or_default(), ..self.terms.agree(welcome.terms)? };
        Ok(Agreed { welcome, inbox, writer })
    }
}

/// Checks that the partner would accept the channel and can echo `length` bytes. It touches no queue.
pub async fn ping(
    session: &impl ChannelSession,
    definition: &Object,
    transport: impl Transport,
    length: usize,
) -> Result<(), ChannelError> {
    let mut agreed = Hello::new(session, definition, Wish::Ping).call(transport).await?;
    let data: Bytes = (0..=u8::MAX).cycle().take(length).collect();
    agreed.writer.send(&Frame::Echo(data.clone())).await?;
    match agreed.inbox.next(&StatusCell::default()).await? {
        Frame::Echo(echo) if echo == data => Ok(()),
        _ => Err(ChannelError::Protocol("it did not echo the data")),
    }
}

/// A requester's call. A server answers as if it had called, and a sender calls back later: `None`.
pub async fn request<T: Transport>(
    session: &impl ChannelSession,
    definition: &Object,
    transport: T,
) -> Result<Option<Caller<T>>, ChannelError> {
    let (mut inbox, writer) = Hello::new(session, definition, Wish::Receive).greet(transport).await?;
    match inbox.next(&StatusCell::default()).await? {
        Frame::CallingBack => Ok(None),
        Frame::Hello(hello) if (hello.channel, hello.wish) == (definition.object_name(), Wish::Send) => {
            Ok(Some(Caller { hello, inbox, writer }))
        }
        _ => Err(ChannelError::Protocol("it did not answer the request")),
    }
}

impl<T: Transport> Caller<T> {
    pub async fn hear(transport: T) -> Result<Self, ChannelError> {
        let (mut inbox, mut writer) = link::split::<T, Greeting>(transport, Codec::greeting());
        match inbox.next_raw().await?.content(VERSION) {
            Ok(hello) => Ok(Self { hello, inbox: inbox.after_greeting(), writer }),
            Err(error) => Err(link::refuse(&mut writer, error.into()).await),
        }
    }

    pub fn channel(&self) -> Name {
        self.hello.channel
    }

    pub fn qmgr(&self) -> Name {
        self.hello.qmgr
    }

    pub fn wish(&self) -> Wish {
        self.hello.wish
    }

    /// Passes `outcome` on, having told the caller if it is an error.
    pub async fn refuse_on<V>(&mut self, outcome: Result<V, ChannelError>) -> Result<V, ChannelError> {
        match outcome {
            Err(error) => Err(link::refuse(&mut self.writer, error).await),
            passed => passed,
        }
    }

    /// Tells a requester to wait for a call.
    pub async fn promise_callback(mut self) -> Result<(), ChannelError> {
        Ok(self.writer.send(&Frame::CallingBack).await?)
    }

    /// Turns a requester's call round.
    pub(crate) async fn offer(mut self, hello: Hello) -> Result<Agreed<T>, ChannelError> {
        self.writer.send(&Frame::Hello(hello.clone())).await?;
        let agreed = hello.await_welcome((self.inbox, self.writer)).await?;
        if agreed.welcome.qmgr != self.hello.qmgr {
            return Err(ChannelError::Protocol("it changed its name"));
        }
        Ok(agreed)
    }
}
