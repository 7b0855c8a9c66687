//! The catalogue of what a command can say: IBM MQ's message id, our text, and the PCF reason.

use std::fmt;

use serde::{Deserialize, Serialize};
use strum::{EnumString, IntoStaticStr, VariantArray};
use weir_types::MqError;

use crate::{Class, Verb};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
pub struct Notice {
    pub id: MessageId,
    /// The cause and the fix, in words.
    pub detail: String,
}

impl fmt::Display for Notice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.id)?;
        if self.detail.is_empty() { Ok(()) } else { write!(f, " {}", self.detail) }
    }
}

/// The message with the same reason code, if there is one.
impl From<MqError> for Notice {
    fn from(MqError { reason, cause }: MqError) -> Self {
        let id =
            MessageId::VARIANTS.iter().find(|id| id.reason() == reason.0).unwrap_or(&MessageId::BadValue);
        let (first, rest) = cause.split_at(cause.ceil_char_boundary(1));
        id.with(format!("{}{rest}.", first.to_uppercase()))
    }
}

macro_rules! messages {
    ($($id:ident: $code:literal, $reason:literal, $text:literal;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr, VariantArray)]
        pub enum MessageId {
            $($id,)*
        }

        impl MessageId {
            pub fn code(self) -> &'static str {
                match self { $(Self::$id => $code,)* }
            }

            /// The MQRC_ or MQRCCF_ value, which is 0 unless the command failed.
            pub fn reason(self) -> i32 {
                match self { $(Self::$id => $reason,)* }
            }

            pub fn text(self) -> &'static str {
                match self { $(Self::$id => $text,)* }
            }
        }
    };
}

// An id begins with WEIR where IBM MQ has none that we know of.
messages! {
    QmgrChanged: "AMQ8005I", 0, "Weir queue manager changed.";
    QmgrPinged: "AMQ8415I", 0, "Ping Weir Queue Manager command complete.";
    QmgrRefreshed: "AMQ8504I", 0, "Refresh Weir Queue Manager accepted.";
    QmgrReset: "AMQ8649I", 0, "Reset Weir Queue Manager accepted.";
    QueueCreated: "AMQ8006I", 0, "Weir queue created.";
    QueueDeleted: "AMQ8007I", 0, "Weir queue deleted.";
    QueueChanged: "AMQ8008I", 0, "Weir queue changed.";
    QueueCleared: "AMQ8022I", 0, "Weir queue cleared.";
    ProcessCreated: "AMQ8010I", 0, "Weir process created.";
    ProcessDeleted: "AMQ8011I", 0, "Weir process deleted.";
    ProcessChanged: "AMQ8012I", 0, "Weir process changed.";
    ChannelCreated: "AMQ8014I", 0, "Weir channel created.";
    ChannelDeleted: "AMQ8015I", 0, "Weir channel deleted.";
    ChannelChanged: "AMQ8016I", 0, "Weir channel changed.";
    ChannelStarted: "AMQ8018I", 0, "Start Weir channel accepted.";
    ChannelStopped: "AMQ8019I", 0, "Stop Weir channel accepted.";
    ChannelPinged: "AMQ8020I", 0, "Ping Weir channel complete.";
    ChannelReset: "AMQ8023I", 0, "Weir channel reset.";
    ChannelResolved: "AMQ8025I", 0, "Weir channel resolved.";
    ListenerCreated: "AMQ8626I", 0, "Weir listener created.";
    ListenerDeleted: "AMQ8628I", 0, "Weir listener deleted.";
    ListenerChanged: "AMQ8623I", 0, "Weir listener changed.";
    ListenerStarted: "AMQ8021I", 0, "Request to start Weir listener accepted.";
    ListenerStopped: "AMQ8706I", 0, "Request to stop Weir listener accepted.";
    NamelistCreated: "AMQ8552I", 0, "Weir namelist created.";
    NamelistDeleted: "AMQ8553I", 0, "Weir namelist deleted.";
    NamelistChanged: "AMQ8551I", 0, "Weir namelist changed.";
    ServiceCreated: "AMQ8625I", 0, "Weir service created.";
    ServiceDeleted: "AMQ8627I", 0, "Weir service deleted.";
    ServiceChanged: "AMQ8624I", 0, "Weir service changed.";
    ServiceStarted: "AMQ8733I", 0, "Request to start Service accepted.";
    ServiceStopped: "AMQ8732I", 0, "Request to stop Service accepted.";
    TopicCreated: "AMQ8690I", 0, "Weir topic created.";
    TopicDeleted: "AMQ8692I", 0, "Weir topic deleted.";
    TopicChanged: "AMQ8691I", 0, "Weir topic changed.";
    TopicStringCleared: "WEIR0040I", 0, "Weir topic string cleared.";
    SubCreated: "AMQ8094I", 0, "Weir subscription created.";
    SubDeleted: "AMQ8095I", 0, "Weir subscription deleted.";
    SubChanged: "AMQ8097I", 0, "Weir subscription changed.";
    AuthinfoCreated: "AMQ8563I", 0, "Weir authentication information object created.";
    AuthinfoDeleted: "AMQ8568I", 0, "Weir authentication information deleted.";
    AuthinfoChanged: "AMQ8567I", 0, "Weir authentication information changed.";
    ComminfoCreated: "AMQ8858I", 0, "Weir comminfo object created.";
    ComminfoDeleted: "AMQ8860I", 0, "Weir comminfo object deleted.";
    ComminfoChanged: "AMQ8859I", 0, "Weir comminfo object changed.";
    RuleSet: "AMQ8877I", 0, "Weir channel authentication record set.";
    AuthoritySet: "AMQ8862I", 0, "Weir authority record set.";
    AuthorityDeleted: "AMQ8863I", 0, "Weir authority record deleted.";
    QmgrResumed: "AMQ8556I", 0, "RESUME QUEUE MANAGER accepted.";
    QmgrSuspended: "AMQ8557I", 0, "SUSPEND QUEUE MANAGER accepted.";
    SecurityRefreshed: "AMQ8560I", 0, "Weir security cache refreshed.";
    ConnectionStopped: "AMQ8457I", 0, "Weir connection stopped.";

    QmgrDetails: "AMQ8408I", 0, "Display Queue Manager details.";
    QmgrStatusDetails: "AMQ8705I", 0, "Display Queue Manager Status Details.";
    QueueDetails: "AMQ8409I", 0, "Display Queue details.";
    QueueStatusDetails: "AMQ8450I", 0, "Display queue status details.";
    ChannelDetails: "AMQ8414I", 0, "Display Channel details.";
    ChannelStatusDetails: "AMQ8417I", 0, "Display Channel Status details.";
    ListenerDetails: "AMQ8630I", 0, "Display listener information details.";
    ListenerStatusDetails: "AMQ8631I", 0, "Display listener status details.";
    ProcessDetails: "AMQ8407I", 0, "Display Process details.";
    MemberDetails: "AMQ8441I", 0, "Display Cluster Queue Manager details.";
    NamelistDetails: "AMQ8550I", 0, "Display namelist details.";
    ServiceDetails: "AMQ8629I", 0, "Display service information details.";
    ServiceStatusDetails: "AMQ8632I", 0, "Display service status details.";
    TopicDetails: "AMQ8633I", 0, "Display topic details.";
    SubDetails: "AMQ8096I", 0, "Weir subscription inquired.";
    TopicStatusDetails: "AMQ8754I", 0, "Display topic status details.";
    SubStatusDetails: "AMQ8099I", 0, "Weir subscription status inquired.";
    PubsubDetails: "AMQ8723I", 0, "Display pub/sub status details.";
    AuthinfoDetails: "AMQ8566I", 0, "Display authentication information details.";
    ComminfoDetails: "AMQ8861I", 0, "Display comminfo details.";
    RuleDetails: "AMQ8878I", 0, "Display channel authentication record details.";
    AuthorityDetails: "AMQ8864I", 0, "Display authority record details.";
    ConnectionDetails: "AMQ8276I", 0, "Display Connection details.";

    EntityDetails: "AMQ8866I", 0, "Display entity authority details.";
    RunsAsChannel: "AMQ9783I", 0, "Channel will run using its own MCAUSER.";
    UnknownEntity: "WEIR0027W", 0, "A user or group is not known.";
    CheckPassed: "WEIR0028I", 0, "Passed";
    ConditionUnmet: "WEIR0060E", 3008, "Not met";
    ProgramOutcome: "WEIR0061I", 0, "Program";
    NoEffect: "WEIR0001W", 0, "A setting is stored, but has no effect.";
    WillRefuse: "WEIR0002W", 0, "A setting keeps a channel from running.";
    LessSafe: "WEIR0003W", 0, "A setting undoes a safe default.";

    TaskStarted: "WEIR0019I", 0, "Request to start accepted.";
    NotDeleted: "WEIR0026W", 0, "Without --prune nothing is deleted.";
    ToCreate: "WEIR0020I", 0, "Create";
    ToChange: "WEIR0021I", 0, "Change";
    ToDelete: "WEIR0022I", 0, "Delete";

    QueueNotEmpty: "AMQ8143E", 2055, "Weir queue not empty.";
    NotAuthorized: "AMQ8135E", 2035, "Not authorized.";
    RulesDisabled: "WEIR0029E", 3357, "Channel authentication is disabled.";
    NotFound: "AMQ8147E", 2085, "Weir object not found.";
    InUse: "AMQ8148E", 4004, "Weir object in use.";
    AlreadyExists: "AMQ8150E", 4001, "Weir object already exists.";
    WrongKind: "AMQ8151E", 4002, "Weir object has different type.";
    LikeWrongKind: "WEIR0005E", 4003, "Source Weir object has different type.";
    SyntaxError: "AMQ8405I", 3097, "Syntax error detected at or near end of command segment below:-";
    BadName: "AMQ8424E", 4008, "Error detected in a name keyword.";
    BadValue: "AMQ8425E", 4005, "Attribute value error.";
    ClusterConflict: "WEIR0030E", 3088, "Cluster name conflict.";
    MissingParameter: "WEIR0006E", 3019, "A required parameter was not specified.";
    WrongParameter: "WEIR0007E", 3015, "Parameter is not valid for this command.";
    ChannelExists: "AMQ8150E", 4042, "Weir object already exists.";
    ChannelNotFound: "AMQ8227E", 4032, "Channel not found.";
    ChannelWrongKind: "WEIR0008E", 4041, "Wrong channel type.";
    NoChannelStatus: "AMQ8420I", 3065, "Channel Status not found.";
    ChannelInUse: "AMQ9514E", 4031, "Channel is in use.";
    ChannelNotActive: "AMQ9533W", 4064, "Channel is not currently active.";
    ChannelInDoubt: "AMQ9507E", 4025, "Channel is currently in-doubt.";
    ChannelCannotRun: "WEIR0009E", 4011, "Channel configuration error.";
    PingFailed: "WEIR0010E", 4030, "Ping error.";
    ListenerActive: "AMQ8730W", 3249, "Listener already active.";
    ListenerNotActive: "AMQ8731W", 3234, "Listener not active.";
    ListenerFailed: "WEIR0011E", 4020, "Listener not started.";
    NoListenerStatus: "AMQ8147E", 3250, "Weir object not found.";
    ServiceActive: "WEIR0012W", 3251, "Service already active.";
    ServiceNotActive: "WEIR0013W", 3253, "Service not active.";
    ServiceFailed: "WEIR0014E", 3176, "The service's program could not be started.";
    NoStartCommand: "WEIR0023E", 3262, "The service has no start command.";
    NoStopCommand: "WEIR0024E", 3263, "The service has no stop command.";
    ConnectionNotStopped: "WEIR0025E", 3260, "Connection not stopped.";
    NoServiceStatus: "AMQ8147E", 3252, "Weir object not found.";
    RuleExists: "WEIR0015E", 3337, "Channel authentication record already exists.";
    RuleNotFound: "WEIR0016E", 3338, "Channel authentication record not found.";
    NoAuthorityRecord: "WEIR0017E", 3200, "Not found.";
    ConnectionNotFound: "WEIR0018E", 3174, "Connection identifier not found.";
    TopicStringTaken: "WEIR0019E", 3300, "Topic string already exists.";
    NoTopicStatus: "WEIR0053E", 3308, "Topic string not found.";
    NoRetainedMessage: "WEIR0041E", 3077, "The topic has no retained publication.";
    BadTopicString: "WEIR0042E", 2425, "Topic string error.";
    SubNotFound: "WEIR0051E", 2428, "Weir subscription not found.";
    SubExists: "WEIR0050E", 3311, "Weir subscription already exists.";
    SubInUse: "WEIR0052E", 2429, "Weir subscription in use.";
    SubInhibited: "WEIR0043E", 2503, "The topic takes no subscriptions.";
    DurabilityNotAllowed: "WEIR0044E", 2436, "The topic takes no durable subscriptions.";
    BadSelector: "WEIR0045E", 2459, "Selector syntax error.";
    SelectorAlwaysFalse: "WEIR0046E", 2504, "The selector is always false.";
    BadDestination: "WEIR0047E", 2522, "The subscription's destination is not valid.";
    TopicNotAlterable: "WEIR0048E", 2510, "The topic cannot be changed.";
    SelectorNotAlterable: "WEIR0049E", 2524, "The selector cannot be changed.";
    SnapshotFailed: "WEIR0080E", 2102, "No snapshot of the store could be taken.";
    Unsupported: "WEIR0004E", 3227, "Weir does not support this command.";
}

impl MessageId {
    pub fn with(self, detail: impl Into<String>) -> Notice {
        Notice { id: self, detail: detail.into() }
    }

    /// What DEFINE, ALTER, DELETE and SET say on success, and the heading of what DISPLAY shows.
    pub fn success(verb: Verb, class: Class) -> Self {
        use MessageId::*;
        let [created, changed, deleted, details] = match class {
            Class::Qmgr | Class::Security | Class::Chinit | Class::Cmdserv => {
                [QmgrChanged, QmgrChanged, QmgrChanged, QmgrDetails]
            }
            Class::Queue => [QueueCreated, QueueChanged, QueueDeleted, QueueDetails],
            Class::Channel => [ChannelCreated, ChannelChanged, ChannelDeleted, ChannelDetails],
            Class::Listener => [ListenerCreated, ListenerChanged, ListenerDeleted, ListenerDetails],
            Class::Process => [ProcessCreated, ProcessChanged, ProcessDeleted, ProcessDetails],
            Class::Namelist => [NamelistCreated, NamelistChanged, NamelistDeleted, NamelistDetails],
            Class::Service => [ServiceCreated, ServiceChanged, ServiceDeleted, ServiceDetails],
            Class::Topic => [TopicCreated, TopicChanged, TopicDeleted, TopicDetails],
            Class::Sub => [SubCreated, SubChanged, SubDeleted, SubDetails],
            Class::Authinfo => [AuthinfoCreated, AuthinfoChanged, AuthinfoDeleted, AuthinfoDetails],
            Class::Comminfo => [ComminfoCreated, ComminfoChanged, ComminfoDeleted, ComminfoDetails],
            Class::Chlauth => [RuleSet, RuleSet, RuleSet, RuleDetails],
            Class::Authrec => [AuthoritySet, AuthoritySet, AuthorityDeleted, AuthorityDetails],
            Class::QStatus => return QueueStatusDetails,
            Class::ChStatus => return ChannelStatusDetails,
            Class::LsStatus => return ListenerStatusDetails,
            Class::SvStatus => return ServiceStatusDetails,
            Class::TpStatus => return TopicStatusDetails,
            Class::SbStatus => return SubStatusDetails,
            Class::Pubsub => return PubsubDetails,
            Class::TopicStr => return TopicStringCleared,
            Class::QmStatus => return QmgrStatusDetails,
            Class::Conn => return ConnectionDetails,
            Class::Entauth => return EntityDetails,
            Class::ClusQmgr => return MemberDetails,
        };
        match verb {
            Verb::Define => created,
            Verb::Delete => deleted,
            Verb::Display => details,
            _ => changed,
        }
    }
}

impl fmt::Display for MessageId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.code(), self.text())
    }
}
