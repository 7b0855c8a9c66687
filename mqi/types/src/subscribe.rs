//! Topics and subscriptions, as calls name them.

use serde::{Deserialize, Serialize};

use crate::{Descriptor, Handle, Id, Name, Opened, SubscribeOptions};

/// The whole topic string is the object's TOPICSTR, a `/`, and `string`. Either may be left out.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Topic {
    pub object: Name,
    pub string: String,
    /// Uses it with this user's authority, for which the caller needs ALTUSR.
    pub alternate_user: Option<String>,
}

impl Topic {
    pub const LENGTH_MAX: usize = 10_240;
}

impl From<&str> for Topic {
    fn from(string: &str) -> Self {
        Self { string: string.into(), ..Self::default() }
    }
}

/// MQSD, and the queue that MQSUB is given. An empty text is one that is not given.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Subscribe {
    pub options: SubscribeOptions,
    pub topic: Topic,
    /// A durable subscription needs one.
    pub name: String,
    /// Unless it is MANAGED: an open queue, where the publications are to go.
    pub destination: Option<Handle>,
    pub selector: String,
    pub user_data: String,
    /// Tenths of a second from its creation, or -1 for ever.
    pub expiry: i32,
    /// Given to each copy. It is the queue manager's choice without SET_CORREL_ID.
    pub correlation_id: Id,
    /// 0 to 9, `PRIORITY_AS_PUBLISHED`, or -1 for the destination's default.
    pub priority: i32,
    /// These two need SET_IDENTITY_CONTEXT.
    pub accounting_token: [u8; 32],
    pub identity_data: String,
    pub level: i32,
}

impl Subscribe {
    pub const PRIORITY_AS_PUBLISHED: i32 = -3;

    pub fn new(topic: impl Into<Topic>, options: SubscribeOptions) -> Self {
        Self {
            options,
            topic: topic.into(),
            name: String::new(),
            destination: None,
            selector: String::new(),
            user_data: String::new(),
            expiry: Descriptor::UNLIMITED,
            correlation_id: Id::NONE,
            priority: Self::PRIORITY_AS_PUBLISHED,
            accounting_token: [0; 32],
            identity_data: String::new(),
            level: 1,
        }
    }

    /// A subscription with a queue of its own, which both last until they are closed.
    pub fn managed(topic: impl Into<Topic>) -> Self {
        Self::new(topic, SubscribeOptions::CREATE | SubscribeOptions::MANAGED)
    }

    /// Makes it outlast the connection, and resumes it if it is there already.
    pub fn durable(self, name: &str) -> Self {
        let options = self.options | SubscribeOptions::DURABLE | SubscribeOptions::RESUME;
        Self { options, name: name.into(), ..self }
    }

    pub fn selector(self, selector: &str) -> Self {
        Self { selector: selector.into(), ..self }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Subscribed {
    /// Hsub
    pub handle: Handle,
    /// Hobj, open to get, browse and inquire: a managed subscription's queue, or the destination of
    /// one that was resumed with none given, if that is local.
    pub queue: Option<Opened>,
    /// The whole topic string.
    pub topic: String,
    /// The subscription as it now stands, which for a resumed one is what MQSUB writes back.
    pub settings: Subscribe,
}
