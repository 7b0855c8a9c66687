//! An open dead-letter queue, and what can be done with a message on it. Each action is one unit of
//! work, and a message that is passed on keeps its origin and goes only where that may put.

use std::fmt;
use std::time::Duration;

use weir_client::headers::DeadLetterHeader;
use weir_client::{
    Answer, AttributeValue, Call, Connection, GetOptions, GetRequest, Got, MqResult, Name, Object,
    OpenOptions, Put, PutOptions, PutRequest, PutTarget, Reader, Reason, Target, Text,
};

use crate::Letter;

const DEAD_LETTER_QUEUE_SELECTOR: i32 = 2006;
const LETTERS_PER_BROWSE: u32 = 100;

pub struct DeadLetterQueue {
    connection: Connection,
    queue: Object,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    Discard,
    Forward(Forward),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Forward {
    pub queue: Place,
    pub qmgr: Place,
    pub keeps_header: bool,
    /// PUTAUT(CTX): the user in the descriptor must be allowed too.
    pub as_user: bool,
}

/// A queue or a queue manager.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Place {
    Named(Name),
    /// The one in the MQDLH.
    Destination,
    ReplyTo,
}

pub enum Outcome {
    Discarded,
    /// To this queue and queue manager.
    Forwarded(Name, Name),
    /// Something else has taken the message.
    Gone,
    /// It is still on the queue.
    Refused(weir_client::MqError),
}

impl Forward {
    pub const RETRY: Self =
        Self { queue: Place::Destination, qmgr: Place::Destination, keeps_header: false, as_user: false };
}

impl Place {
    fn name(self, destination: Option<Text<48>>, reply_to: Text<48>) -> MqResult<Name> {
        let field = match self {
            Self::Named(name) => return Ok(name),
            Self::Destination => destination.ok_or_else(|| {
                Reason::UNKNOWN_OBJECT_NAME.because("it has no MQDLH to say where it was going")
            })?,
            Self::ReplyTo => reply_to,
        };
        Name::try_from(&field)
            .map_err(|error| Reason::UNKNOWN_OBJECT_NAME.because(format!("{field:?}: {error}")))
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Discarded => write!(f, "is discarded"),
            Self::Forwarded(queue, qmgr) => write!(f, "is put to {queue} at {qmgr}"),
            Self::Gone => write!(f, "has been taken by another program"),
            Self::Refused(error) => write!(f, "stays: {error}"),
        }
    }
}

impl DeadLetterQueue {
    /// A blank name stands for the queue manager's DEADQ.
    pub fn open(connection: Connection, mut name: Name, is_changed: bool) -> MqResult<Self> {
        if name.is_blank() {
            let qmgr = connection.open_target(Target::Qmgr, OpenOptions::INQUIRE)?;
            if let Some(AttributeValue::Text(text)) = qmgr.inquire(&[DEAD_LETTER_QUEUE_SELECTOR])?.pop() {
                name = text.parse().unwrap_or_default();
            }
        }
        if name.is_blank() {
            return Err(Reason::UNKNOWN_OBJECT_NAME.because("the queue manager has no DEADQ: name a queue"));
        }
        let mut options = OpenOptions::BROWSE | OpenOptions::FAIL_IF_QUIESCING;
        options.set(OpenOptions::INPUT_SHARED | OpenOptions::SAVE_ALL_CONTEXT, is_changed);
        Ok(Self { queue: connection.open_target(Target::queue(name), options)?, connection })
    }

    pub fn name(&self) -> Name {
        self.queue.name()
    }

    /// Some of those that it has not yet given, wherever on the queue they have arrived, without their
    /// data. One that an action has failed on is given again. Empty if none comes in time.
    pub fn unseen(&self, wait: Duration) -> MqResult<Vec<Letter>> {
        let marking =
            GetOptions::BROWSE_FIRST | GetOptions::UNMARKED_BROWSE_MSG | GetOptions::MARK_BROWSE_HANDLE;
        let request = as_put(marking | GetOptions::ACCEPT_TRUNCATED_MSG, None).wait(wait);
        let got =
            self.queue.get_many(request.bytes_max(size_of::<DeadLetterHeader>() as u32), LETTERS_PER_BROWSE);
        Ok(available(got)?.into_iter().flatten().map(Letter::from).collect())
    }

    /// The letter with all its data, unless it has gone.
    pub fn read(&self, letter: &Letter) -> MqResult<Option<Letter>> {
        Ok(available(self.queue.get(as_put(GetOptions::BROWSE_FIRST, Some(letter))))?.map(Letter::from))
    }

    /// An error concerns the connection or this queue, and not the letter.
    pub fn act(&self, letter: &Letter, action: Action) -> MqResult<Outcome> {
        let Some(got) = available(self.queue.get(as_put(GetOptions::SYNCPOINT, Some(letter))))? else {
            return Ok(Outcome::Gone);
        };
        let outcome = match action {
            Action::Discard => Ok(Outcome::Discarded),
            Action::Forward(forward) => self.forward(got, forward),
        };
        match outcome {
            Ok(outcome) => self.connection.commit().map(|()| outcome),
            Err(error) => self.connection.backout().map(|()| Outcome::Refused(error)),
        }
    }

    fn forward(
        &self,
        got: Got,
        Forward { queue, qmgr, keeps_header, as_user }: Forward,
    ) -> MqResult<Outcome> {
        let letter = Letter::from(got);
        let (descriptor, header) = (&letter.message.descriptor, letter.header.as_ref());
        let target = PutTarget::Queue {
            name: queue.name(header.map(|header| header.queue), descriptor.reply_to_queue)?,
            qmgr: qmgr.name(header.map(|header| header.qmgr), descriptor.reply_to_qmgr)?,
            alternate_user: as_user.then(|| descriptor.user.to_string()),
        };
        // Setting the context comes to the same, and the handler can do that on another user's behalf.
        let context = if as_user { PutOptions::SET_ALL_CONTEXT } else { PutOptions::PASS_ALL_CONTEXT };
        let request = PutRequest::forwarding(self.queue.opened().handle, context);
        let message = if keeps_header { letter.message } else { letter.original() };
        match self.connection.call(Call::Put(target, message.into(), request))? {
            Answer::Put(Put { resolved: Some(to), .. }) if *to != self.queue.resolved() => {
                Ok(Outcome::Forwarded(to.0, to.1))
            }
            _ => Err(Reason::Q_TYPE_ERROR.because(format!("that leads back to {}", self.name()))),
        }
    }
}

fn as_put(options: GetOptions, only: Option<&Letter>) -> GetRequest {
    let mut request = GetRequest::new(options | GetOptions::FAIL_IF_QUIESCING);
    (request.reader, request.selection.token) = (Reader::Forwarder, only.map(|letter| letter.token));
    request
}

fn available<T>(got: MqResult<T>) -> MqResult<Option<T>> {
    match got {
        Err(error) if error.reason == Reason::NO_MSG_AVAILABLE => Ok(None),
        got => got.map(Some),
    }
}
