//! Classes are the nouns of MQSC (QUEUE, CHANNEL), and kinds are their types (QLOCAL, SDR).

use strum::{Display, EnumCount, EnumString, IntoStaticStr, VariantArray};

use crate::Attr;

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Display, EnumString, IntoStaticStr, VariantArray,
)]
#[strum(serialize_all = "UPPERCASE")]
pub enum Class {
    Qmgr,
    Authinfo,
    Queue,
    Namelist,
    Process,
    Channel,
    Listener,
    Service,
    Comminfo,
    Topic,
    Sub,
    Chlauth,
    Authrec,
    QStatus,
    ChStatus,
    LsStatus,
    SvStatus,
    QmStatus,
    TpStatus,
    SbStatus,
    Pubsub,
    TopicStr,
    Conn,
    Entauth,
    Security,
    Chinit,
    Cmdserv,
    ClusQmgr,
}

impl Class {
    /// The classes whose objects are stored, in the order of a dump.
    pub const STORED: &[Self] = Self::VARIANTS.split_at(Self::QStatus as usize).0;

    pub fn kinds(self) -> impl Iterator<Item = Kind> + Clone {
        Kind::VARIANTS.iter().copied().filter(move |kind| kind.class() == self)
    }

    pub fn only_kind(self) -> Option<Kind> {
        let mut kinds = self.kinds();
        kinds.next().filter(|_| kinds.next().is_none())
    }

    /// The kind that `word` names as a value of `type_attribute`.
    pub fn kind_named(self, word: &str) -> Option<Kind> {
        self.kinds().find(|kind| kind.type_word() == word)
    }

    pub fn name_attribute(self) -> Attr {
        match self {
            Self::Qmgr | Self::QmStatus | Self::Pubsub | Self::Security | Self::Chinit | Self::Cmdserv => {
                Attr::QMNAME
            }
            Self::Queue | Self::QStatus => Attr::QUEUE,
            Self::Channel | Self::ChStatus => Attr::CHANNEL,
            Self::Listener | Self::LsStatus => Attr::LISTENER,
            Self::Service | Self::SvStatus => Attr::SERVICE,
            Self::Process => Attr::PROCESS,
            Self::Namelist => Attr::NAMELIST,
            Self::Topic => Attr::TOPIC,
            Self::Sub | Self::SbStatus => Attr::SUB,
            Self::TpStatus | Self::TopicStr => Attr::TOPICSTR,
            Self::Authinfo => Attr::AUTHINFO,
            Self::Comminfo => Attr::COMMINFO,
            Self::Chlauth => Attr::CHLAUTH,
            Self::Authrec => Attr::PROFILE,
            Self::Conn => Attr::CONN,
            Self::Entauth => Attr::OBJNAME,
            Self::ClusQmgr => Attr::CLUSQMGR,
        }
    }

    /// The kind that DISPLAY shows when it is not given a TYPE, if it does not show them all.
    pub fn usual_kind(self) -> Option<Kind> {
        self.kinds().next().filter(|_| matches!(self, Self::QStatus | Self::TpStatus | Self::Conn))
    }

    /// The MQOT_ value, or 0 if there is none.
    pub fn object_type(self) -> i32 {
        match self {
            Self::Chlauth => 1016,
            Self::Authrec => 1022,
            _ => crate::Parameter::ObjectType.syntax().number_of(self.into()).unwrap_or(0) as i32,
        }
    }

    /// The attribute that tells the class's kinds apart.
    pub fn type_attribute(self) -> Option<Attr> {
        match self {
            Self::Queue | Self::QStatus | Self::TpStatus | Self::Chlauth | Self::Conn => Some(Attr::TYPE),
            Self::Channel => Some(Attr::CHLTYPE),
            Self::Authinfo => Some(Attr::AUTHTYPE),
            _ => None,
        }
    }
}

macro_rules! kinds {
    ($($kind:ident $mask:ident: $class:ident, $template:literal;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[derive(Display, EnumCount, EnumString, IntoStaticStr, VariantArray)]
        #[strum(serialize_all = "UPPERCASE")]
        pub enum Kind {
            $($kind,)*
        }

        impl Kind {
            pub fn class(self) -> Class {
                match self {
                    $(Self::$kind => Class::$class,)*
                }
            }

            /// The object that DEFINE copies when there is no LIKE.
            pub fn template(self) -> Option<&'static str> {
                let name = match self {
                    $(Self::$kind => $template,)*
                };
                (!name.is_empty()).then_some(name)
            }
        }

        /// Sets of kinds, for the attribute table.
        pub(crate) mod masks {
            $(pub const $mask: u64 = super::Kind::$kind.mask();)*

            pub const LOCAL: u64 = QLOCAL | QMODEL;
            pub const QUEUES: u64 = LOCAL | QALIAS | QREMOTE;
            pub const SENDING: u64 = SDR | SVR | CLUSSDR | CLUSRCVR;
            pub const RECEIVING: u64 = RCVR | RQSTR | CLUSRCVR;
            pub const MESSAGE_CHANNELS: u64 = SENDING | RECEIVING;
            pub const CHANNELS: u64 = MESSAGE_CHANNELS | SVRCONN | CLNTCONN | AMQP;
            pub const AUTHINFOS: u64 = CRLLDAP | OCSP | IDPWOS | IDPWLDAP;
            pub const MAPS: u64 = SSLPEERMAP | ADDRESSMAP | USERMAP | QMGRMAP;
            pub const RULES: u64 = MAPS | BLOCKUSER | BLOCKADDR;
            pub const SUBSCRIBERS: u64 = TPSUB | SBSTATUS;
            pub const DEFINITIONS: u64 = AUTHREC - 1;
        }
    };
}

kinds! {
    Qmgr QMGR: Qmgr, "";
    QLocal QLOCAL: Queue, "SYSTEM.DEFAULT.LOCAL.QUEUE";
    QModel QMODEL: Queue, "SYSTEM.DEFAULT.MODEL.QUEUE";
    QAlias QALIAS: Queue, "SYSTEM.DEFAULT.ALIAS.QUEUE";
    QRemote QREMOTE: Queue, "SYSTEM.DEFAULT.REMOTE.QUEUE";
    Sdr SDR: Channel, "SYSTEM.DEF.SENDER";
    Svr SVR: Channel, "SYSTEM.DEF.SERVER";
    Rcvr RCVR: Channel, "SYSTEM.DEF.RECEIVER";
    Rqstr RQSTR: Channel, "SYSTEM.DEF.REQUESTER";
    Svrconn SVRCONN: Channel, "SYSTEM.DEF.SVRCONN";
    Clntconn CLNTCONN: Channel, "SYSTEM.DEF.CLNTCONN";
    Clussdr CLUSSDR: Channel, "SYSTEM.DEF.CLUSSDR";
    Clusrcvr CLUSRCVR: Channel, "SYSTEM.DEF.CLUSRCVR";
    Amqp AMQP: Channel, "SYSTEM.DEF.AMQP";
    Listener LISTENER: Listener, "SYSTEM.DEFAULT.LISTENER.TCP";
    Process PROCESS: Process, "SYSTEM.DEFAULT.PROCESS";
    Namelist NAMELIST: Namelist, "SYSTEM.DEFAULT.NAMELIST";
    Service SERVICE: Service, "SYSTEM.DEFAULT.SERVICE";
    Topic TOPIC: Topic, "SYSTEM.DEFAULT.TOPIC";
    Sub SUB: Sub, "SYSTEM.DEFAULT.SUB";
    Comminfo COMMINFO: Comminfo, "SYSTEM.DEFAULT.COMMINFO.MULTICAST";
    IdpwOs IDPWOS: Authinfo, "SYSTEM.DEFAULT.AUTHINFO.IDPWOS";
    IdpwLdap IDPWLDAP: Authinfo, "SYSTEM.DEFAULT.AUTHINFO.IDPWLDAP";
    Ocsp OCSP: Authinfo, "SYSTEM.DEFAULT.AUTHINFO.OCSP";
    CrlLdap CRLLDAP: Authinfo, "SYSTEM.DEFAULT.AUTHINFO.CRLLDAP";
    BlockUser BLOCKUSER: Chlauth, "";
    BlockAddr BLOCKADDR: Chlauth, "";
    SslPeerMap SSLPEERMAP: Chlauth, "";
    AddressMap ADDRESSMAP: Chlauth, "";
    UserMap USERMAP: Chlauth, "";
    QmgrMap QMGRMAP: Chlauth, "";
    // The kinds above this one are the DEFINITIONS, which carry the time of their last change.
    Authrec AUTHREC: Authrec, "";
    QStatus QSTATUS: QStatus, "";
    QHandle QHANDLE: QStatus, "";
    ChStatus CHSTATUS: ChStatus, "";
    LsStatus LSSTATUS: LsStatus, "";
    SvStatus SVSTATUS: SvStatus, "";
    QmStatus QMSTATUS: QmStatus, "";
    TpStatus TPSTATUS: TpStatus, "";
    TpSub TPSUB: TpStatus, "";
    TpPub TPPUB: TpStatus, "";
    SbStatus SBSTATUS: SbStatus, "";
    Pubsub PUBSUB: Pubsub, "";
    Conn CONN: Conn, "";
    ConnHandle CONNHANDLE: Conn, "";
    Entauth ENTAUTH: Entauth, "";
    ClusQmgr MEMBER: ClusQmgr, "";
}

impl Kind {
    pub(crate) const fn mask(self) -> u64 {
        1 << self as u32
    }

    /// The value of the class's type attribute.
    pub fn type_word(self) -> &'static str {
        match self {
            Self::QStatus => "QUEUE",
            Self::TpStatus => "TOPIC",
            Self::TpSub => "SUB",
            Self::TpPub => "PUB",
            Self::QHandle | Self::ConnHandle => "HANDLE",
            _ => self.into(),
        }
    }

    /// Whether it is a channel that sends the messages of its own transmission queue.
    pub fn is_sender(self) -> bool {
        matches!(self, Self::Sdr | Self::Svr)
    }

    /// The word after DEFINE.
    pub fn noun(self) -> &'static str {
        if self.class() == Class::Queue { self.into() } else { self.class().into() }
    }
}
