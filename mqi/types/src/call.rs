//! The MQI's verbs as data: what a session is asked, and what it answers.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::{
    AsyncStatus, CloseOptions, Descriptor, GetRequest, Got, Message, MqResult, Name, OpenOptions, Put,
    PutOptions, PutRequest, PutTarget, Reason, Subscribe, Subscribed, Topic,
};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Call {
    Open(Target, OpenOptions),
    Close(Handle, CloseOptions),
    /// With ASYNC_RESPONSE no answer is sent. A failure fails the unit of work, or else `Flush`.
    /// The message is boxed so that no layer on its way has to copy the descriptor.
    Put(PutTarget, Box<Message>, PutRequest),
    /// A distribution list: the message goes to each target, with that target's descriptor in place
    /// of its own. Some may fail while others succeed. It is always answered.
    Distribute(Vec<(PutTarget, Descriptor)>, Box<Message>, PutRequest),
    Get(Handle, GetRequest),
    /// Makes the first of these gets that has a message or fails, waiting this long for there to be one.
    GetAny(Vec<(Handle, GetRequest)>, Duration),
    /// The caller holds what an answer marked `unconfirmed` brought, so it can be removed.
    Confirm,
    /// Takes the messages with these tokens out of the unit of work, and back to their queues. They were
    /// read ahead and never handed over, so this is no backout of theirs.
    Return(Vec<u128>),
    Commit,
    Backout,
    /// Waits for the asynchronous puts made outside syncpoint, and reports the first that failed.
    Flush,
    /// MQSTAT
    AsyncStatus,
    Subscribe(Box<Subscribe>),
    /// MQSUBRQ: sends a subscription the retained publications that it matches.
    RequestPublications(Handle),
    Inquire(Handle, Vec<i32>),
    Set(Handle, Vec<(i32, AttributeValue)>),
    Disconnect,
}

impl Call {
    pub fn is_answered(&self) -> bool {
        !matches!(self, Self::Put(_, _, request) if request.options.contains(PutOptions::ASYNC_RESPONSE))
    }

    /// Each get that it makes, with its handle.
    pub fn gets(&self) -> impl Iterator<Item = (Handle, &GetRequest)> {
        let (one, several) = match self {
            Self::Get(handle, request) => (Some((*handle, request)), &[][..]),
            Self::GetAny(gets, _) => (None, &gets[..]),
            _ => (None, &[][..]),
        };
        one.into_iter().chain(several.iter().map(|(handle, request)| (*handle, request)))
    }

    pub fn ends_unit(&self) -> bool {
        matches!(
            self,
            Self::Commit
                | Self::Backout
                | Self::Disconnect
                | Self::Get(_, GetRequest { commits_first: true, .. })
        )
    }

    pub fn may_wait(&self) -> bool {
        matches!(self, Self::Get(..) | Self::GetAny(..))
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Answer {
    Done,
    Opened(Opened),
    Put(Put),
    Distributed(Vec<MqResult<Put>>),
    Got {
        messages: Vec<Got>,
        unconfirmed: bool,
    },
    /// Which of the gets it was, and that get's own answer.
    GotAny(usize, #[serde(with = "of_one_get")] Box<MqResult<Answer>>),
    /// The call was made, with this warning.
    Warning(Reason),
    AsyncStatus(AsyncStatus),
    Subscribed(Box<Subscribed>),
    /// How many were sent.
    Publications(u32),
    Attributes(Vec<AttributeValue>),
}

/// On the wire an answer holds no other, or a frame could nest them until the reader's stack ran out.
mod of_one_get {
    use serde::{Deserializer, Serializer};

    use super::*;

    pub fn serialize<S: Serializer>(answer: &MqResult<Answer>, serializer: S) -> Result<S::Ok, S::Error> {
        match answer {
            Ok(Answer::Got { messages, unconfirmed }) => Ok((messages, unconfirmed)),
            Ok(_) => return Err(serde::ser::Error::custom("it is not the answer to a get")),
            Err(error) => Err(error),
        }
        .serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(
        deserializer: D,
    ) -> Result<Box<MqResult<Answer>>, D::Error> {
        let got = MqResult::deserialize(deserializer)?;
        Ok(got.map(|(messages, unconfirmed)| Answer::Got { messages, unconfirmed }).into())
    }
}

impl Answer {
    /// For a close, an UNLOCK or MQINQ.
    pub fn warning(&self) -> Option<Reason> {
        let is_missing = |value: &AttributeValue| matches!(value, AttributeValue::NotApplicable { .. });
        match self {
            Self::Warning(reason) => Some(*reason),
            Self::Attributes(values) if values.iter().any(is_missing) => Some(Reason::SELECTOR_NOT_FOR_TYPE),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Handle(pub u32);

/// What to open: the MQOD.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Target {
    Queue {
        name: Name,
        /// Blank for the local queue manager.
        qmgr: Name,
        /// The name for a queue made from a model. A final `*` is replaced to make it unique.
        /// `None` stands for `AMQ.*`.
        dynamic_name: Option<String>,
        /// Opens it with this user's authority, for which the caller needs ALTUSR.
        alternate_user: Option<String>,
        /// Gets and browses see only the messages that it matches. Empty for all.
        selector: String,
    },
    Topic(Topic),
    Namelist(Name),
    Process(Name),
    Qmgr,
}

impl Target {
    pub fn queue(name: Name) -> Self {
        Self::queue_at(name, Name::BLANK)
    }

    pub fn queue_at(name: Name, qmgr: Name) -> Self {
        Self::Queue { name, qmgr, dynamic_name: None, alternate_user: None, selector: String::new() }
    }

    pub fn selection(name: Name, selector: &str) -> Self {
        Self::Queue {
            name,
            qmgr: Name::BLANK,
            dynamic_name: None,
            alternate_user: None,
            selector: selector.into(),
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Opened {
    pub handle: Handle,
    /// The name that was opened, or that of the new queue if it was a model's.
    pub name: Name,
    pub resolved_queue: Name,
    pub resolved_qmgr: Name,
    /// The whole topic string, if it is a topic or an alias of one.
    pub topic: Option<String>,
    /// DEFPRESP(ASYNC)
    pub puts_asynchronously: bool,
    /// Whether the open options and DEFREADA together ask for read-ahead.
    pub reads_ahead: bool,
}

/// An attribute as MQINQ and MQSET see it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum AttributeValue {
    Integer(i32),
    /// From MQINQ it is padded with blanks to the attribute's length, and a list's names are joined.
    Text(String),
    /// Another type of queue has it. The length is that of its text, or 0 for an integer.
    NotApplicable {
        length: u32,
    },
}

impl AttributeValue {
    pub fn trimmed(self) -> Self {
        match self {
            Self::Text(text) => Self::Text(text.trim_end_matches([' ', '\0']).into()),
            other => other,
        }
    }
}
