//! The commands that exist: each verb and class, with what may follow it.

use strum::{Display, EnumString, IntoStaticStr, VariantArray};

use self::NameRule::{Exact, Generic, Nameless, Optional};
use self::Verb::*;
use crate::Parameter::{self, *};
use crate::{Attr, Class};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "UPPERCASE")]
pub enum Verb {
    Alter,
    Clear,
    Define,
    Delete,
    Display,
    Ping,
    Refresh,
    Reset,
    Resolve,
    Resume,
    Set,
    Start,
    Stop,
    Suspend,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum NameRule {
    Nameless,
    Exact,
    /// May end in `*`.
    Generic,
    Optional,
}

#[derive(Debug)]
pub struct Form {
    pub verb: Verb,
    pub class: Class,
    /// The MQCMD_ value.
    pub pcf: i32,
    pub name: NameRule,
    pub parameters: &'static [Parameter],
    /// Attributes that narrow a DISPLAY when they are given a value. SUBID can stand for a name.
    pub narrowing: &'static [Attr],
}

impl Form {
    pub fn find(verb: Verb, class: Class) -> Option<&'static Self> {
        FORMS.iter().find(|form| form.verb == verb && form.class == class)
    }

    pub fn sets_attributes(&self) -> bool {
        matches!(self.verb, Define | Alter) || (self.verb, self.class) == (Set, Class::Chlauth)
    }

    const fn narrowed_by(self, narrowing: &'static [Attr]) -> Self {
        Self { narrowing, ..self }
    }
}

const fn form(verb: Verb, class: Class, pcf: i32, name: NameRule, parameters: &'static [Parameter]) -> Form {
    Form { verb, class, pcf, name, parameters, narrowing: &[] }
}

const fn define(class: Class, pcf: i32) -> Form {
    form(Define, class, pcf, Exact, &[Like, Replace])
}

const fn alter(class: Class, pcf: i32) -> Form {
    form(Alter, class, pcf, Exact, &[])
}

const fn delete(class: Class, pcf: i32) -> Form {
    form(Delete, class, pcf, Exact, &[IgnoreState])
}

const fn display(class: Class, pcf: i32) -> Form {
    form(Display, class, pcf, Generic, &[All])
}

const OF_SUBSCRIPTIONS: &[Attr] = &[Attr::SUBTYPE, Attr::DURABLE, Attr::SUBID];

pub static FORMS: &[Form] = &[
    form(Alter, Class::Qmgr, 1, Nameless, &[Force]),
    form(Display, Class::Qmgr, 2, Nameless, &[All]),
    form(Ping, Class::Qmgr, 40, Nameless, &[]),
    form(Refresh, Class::Qmgr, 16, Nameless, &[RefreshType, RefreshedType, RefreshedName, RefreshedSince]),
    form(Reset, Class::Qmgr, 92, Nameless, &[ResetType]),
    form(Suspend, Class::Qmgr, 72, Nameless, &[Cluster, ClusterList, Mode]),
    form(Resume, Class::Qmgr, 71, Nameless, &[Cluster, ClusterList]),
    display(Class::ClusQmgr, 70).narrowed_by(&[Attr::CLUSTER, Attr::CHANNEL]),
    form(Display, Class::QmStatus, 161, Nameless, &[All, Log, StatusType]),
    form(Define, Class::Queue, 11, Exact, &[Like, Replace, Force]),
    form(Alter, Class::Queue, 8, Exact, &[Force]),
    form(Delete, Class::Queue, 12, Exact, &[Purge, IgnoreState, DeleteAuthority]),
    display(Class::Queue, 13).narrowed_by(&[Attr::CLUSTER, Attr::CLUSNL, Attr::TARGTYPE]),
    form(Clear, Class::Queue, 9, Exact, &[]),
    form(Display, Class::QStatus, 41, Generic, &[All, Monitor, OpenType]),
    form(Reset, Class::QStatus, 17, Generic, &[]),
    define(Class::Channel, 23),
    alter(Class::Channel, 21),
    form(Delete, Class::Channel, 24, Exact, &[IgnoreState, ChannelTable]),
    display(Class::Channel, 25),
    form(Start, Class::Channel, 28, Exact, &[IgnoreState]),
    form(Stop, Class::Channel, 29, Exact, &[IgnoreState, Mode, StopState, ConnectionName, Partner]),
    form(Ping, Class::Channel, 26, Exact, &[DataLength]),
    form(Reset, Class::Channel, 27, Exact, &[SequenceNumber]),
    form(Resolve, Class::Channel, 39, Exact, &[Resolution, LastSequenceNumber]),
    form(Display, Class::ChStatus, 42, Generic, &[All, Current, Saved, Monitor]).narrowed_by(&[
        Attr::CONNAME,
        Attr::XMITQ,
        Attr::CHLTYPE,
    ]),
    define(Class::Listener, 95),
    alter(Class::Listener, 93),
    delete(Class::Listener, 96),
    display(Class::Listener, 97).narrowed_by(&[Attr::TRPTYPE]),
    form(Start, Class::Listener, 31, Optional, &[IgnoreState, Transport]),
    form(Stop, Class::Listener, 142, Exact, &[IgnoreState]),
    display(Class::LsStatus, 98),
    define(Class::Process, 5),
    alter(Class::Process, 3),
    delete(Class::Process, 6),
    display(Class::Process, 7),
    define(Class::Namelist, 34),
    alter(Class::Namelist, 32),
    delete(Class::Namelist, 35),
    display(Class::Namelist, 36),
    define(Class::Service, 151),
    alter(Class::Service, 149),
    delete(Class::Service, 152),
    display(Class::Service, 153),
    form(Start, Class::Service, 155, Exact, &[IgnoreState]),
    form(Stop, Class::Service, 156, Exact, &[IgnoreState]),
    display(Class::SvStatus, 154),
    define(Class::Topic, 172),
    alter(Class::Topic, 170),
    form(Delete, Class::Topic, 173, Exact, &[IgnoreState, DeleteAuthority]),
    display(Class::Topic, 174).narrowed_by(&[Attr::TYPE, Attr::CLUSTER]),
    define(Class::Sub, 177),
    alter(Class::Sub, 178).narrowed_by(&[Attr::SUBID]),
    delete(Class::Sub, 179).narrowed_by(&[Attr::SUBID]),
    form(Display, Class::Sub, 176, Generic, &[All, Summary, DisplayType]).narrowed_by(OF_SUBSCRIPTIONS),
    display(Class::SbStatus, 182).narrowed_by(OF_SUBSCRIPTIONS),
    form(Display, Class::TpStatus, 183, Exact, &[All]),
    form(Clear, Class::TopicStr, 184, Exact, &[ClearType, ClearScope]),
    form(Display, Class::Pubsub, 185, Nameless, &[All, PubsubType]),
    define(Class::Authinfo, 81),
    alter(Class::Authinfo, 79),
    delete(Class::Authinfo, 82),
    display(Class::Authinfo, 83),
    define(Class::Comminfo, 190),
    alter(Class::Comminfo, 192),
    delete(Class::Comminfo, 194),
    display(Class::Comminfo, 191),
    form(Set, Class::Chlauth, 203, Generic, &[RuleAction]),
    form(Display, Class::Chlauth, 204, Generic, &[All, Match]).narrowed_by(&[
        Attr::ADDRESS,
        Attr::CLNTUSER,
        Attr::QMNAME,
        Attr::SSLPEER,
        Attr::SSLCERTI,
    ]),
    form(Set, Class::Authrec, 90, Nameless, &[Profile, ObjectType, Principal, Group, AuthAdd, AuthRemove]),
    form(Delete, Class::Authrec, 89, Nameless, &[Profile, ObjectType, Principal, Group, IgnoreState]),
    form(Display, Class::Authrec, 87, Nameless, &[All, ProfileMatch, Profile, ObjectType, Principal, Group]),
    form(
        Display,
        Class::Entauth,
        88,
        Nameless,
        &[All, ObjectName, ObjectType, Principal, Group, ServiceComponent],
    ),
    display(Class::Conn, 85),
    form(Stop, Class::Conn, 86, Exact, &[]),
    form(Start, Class::Chinit, 30, Nameless, &[]),
    form(Start, Class::Cmdserv, 138, Nameless, &[]),
    form(Refresh, Class::Security, 78, Optional, &[SecurityType]),
];
