//! Authorities, the types of object that they are held over, and generic profiles.

use std::fmt;

use bitflags::bitflags;
use strum::{Display, EnumString, IntoStaticStr};
use wildmatch::WildMatch;

use crate::{Attr, Class, Kind, Object, Parameter, Value};

/// The profile of the queue manager's own records.
pub const QMGR_PROFILE: &str = "self";
/// The profile that holds CRT for a whole type.
pub const CLASS_PROFILE: &str = "@class";

bitflags! {
    /// Each bit's number is its MQAUTH_ value.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Authorities: u32 {
        const ALTUSR = 1 << 1;
        const BROWSE = 1 << 2;
        const CHG = 1 << 3;
        const CLR = 1 << 4;
        const CONNECT = 1 << 5;
        const CRT = 1 << 6;
        const DLT = 1 << 7;
        const DSP = 1 << 8;
        const GET = 1 << 9;
        const INQ = 1 << 10;
        const PUT = 1 << 11;
        const PASSALL = 1 << 12;
        const PASSID = 1 << 13;
        const SET = 1 << 14;
        const SETALL = 1 << 15;
        const SETID = 1 << 16;
        const CTRL = 1 << 17;
        const CTRLX = 1 << 18;
        const PUB = 1 << 19;
        const SUB = 1 << 20;
        const RESUME = 1 << 21;
        const SYSTEM = 1 << 22;
    }
}

/// OBJTYPE
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString, IntoStaticStr)]
#[strum(serialize_all = "UPPERCASE")]
pub enum ObjectType {
    Authinfo,
    Channel,
    Clntconn,
    Comminfo,
    Listener,
    Namelist,
    Process,
    Qmgr,
    Queue,
    Rqmname,
    Service,
    Topic,
}

/// Whom an authority record is for.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Entity {
    Principal(String),
    Group(String),
}

impl Authorities {
    /// From the words of AUTHADD or AUTHLIST. ALL, ALLADM and ALLMQI depend on the type.
    pub fn of_words(words: &[String], object_type: ObjectType) -> Self {
        let one = |word: &String| match word.as_str() {
            "ALLADM" => object_type.administration(),
            "ALLMQI" => object_type.calls(),
            "ALL" => object_type.all(),
            word => Self::from_name(word).unwrap_or_default(),
        };
        words.iter().map(one).collect()
    }

    /// With the context authorities that the stronger ones include.
    pub fn with_implied(mut self) -> Self {
        for (held, implied) in
            [(Self::SETALL, Self::SETID | Self::PASSALL), (Self::SETID | Self::PASSALL, Self::PASSID)]
        {
            if self.intersects(held) {
                self |= implied;
            }
        }
        self
    }

    /// In the order of the alphabet, or NONE.
    pub fn words(self) -> Vec<&'static str> {
        let mut words: Vec<_> = self.iter_names().map(|(word, _)| word).collect();
        words.sort_unstable();
        words.extend(self.is_empty().then_some("NONE"));
        words
    }
}

impl fmt::Display for Authorities {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.words().join(","))
    }
}

impl From<Authorities> for Value {
    fn from(authorities: Authorities) -> Self {
        Parameter::AuthAdd.syntax().parse(&authorities.words()).expect("each bit is named as MQSC names it")
    }
}

impl ObjectType {
    /// The type whose records guard objects, or statuses, of this class. What has none of its own
    /// is guarded by the queue manager's.
    pub fn guarding(class: Class, kind: Option<Kind>) -> Self {
        match class {
            _ if kind == Some(Kind::Clntconn) => Self::Clntconn,
            Class::QStatus => Self::Queue,
            Class::ChStatus => Self::Channel,
            Class::LsStatus => Self::Listener,
            Class::SvStatus => Self::Service,
            Class::TpStatus | Class::TopicStr => Self::Topic,
            class => <&str>::from(class).parse().unwrap_or(Self::Qmgr),
        }
    }

    pub fn of(object: &Object) -> Self {
        Self::guarding(object.kind().class(), Some(object.kind()))
    }

    /// The profile that names just this object.
    pub fn profile(self, name: &str) -> &str {
        if self == Self::Qmgr { QMGR_PROFILE } else { name }
    }

    /// What ALL stands for, which leaves out CRT.
    pub fn all(self) -> Authorities {
        let special =
            if self == Self::Qmgr { Authorities::CTRL | Authorities::SYSTEM } else { Authorities::empty() };
        self.administration() | self.calls() | special
    }

    fn administration(self) -> Authorities {
        use Authorities as A;
        let usual = A::CHG | A::DLT | A::DSP;
        match self {
            Self::Queue => usual | A::CLR,
            Self::Topic => usual | A::CLR | A::CTRL,
            Self::Channel => usual | A::CTRL | A::CTRLX,
            Self::Listener | Self::Service => usual | A::CTRL,
            Self::Rqmname => A::empty(),
            _ => usual,
        }
    }

    fn calls(self) -> Authorities {
        use Authorities as A;
        let context = A::PASSALL | A::PASSID | A::SETALL | A::SETID;
        match self {
            Self::Queue => A::BROWSE | A::GET | A::INQ | A::PUT | A::SET | context,
            Self::Qmgr => A::ALTUSR | A::CONNECT | A::INQ | A::SET | A::SETALL | A::SETID,
            Self::Topic => A::PUB | A::SUB | A::RESUME | context,
            Self::Process => A::INQ | A::SET,
            Self::Namelist | Self::Authinfo => A::INQ,
            Self::Rqmname => A::PUT | context,
            _ => A::empty(),
        }
    }
}

impl Entity {
    /// Its ENTTYPE, and its name.
    pub fn parts(&self) -> (&'static str, &str) {
        match self {
            Self::Principal(name) => ("PRINCIPAL", name),
            Self::Group(name) => ("GROUP", name),
        }
    }

    pub fn record(&self, object_type: ObjectType, profile: &str, authorities: Authorities) -> Object {
        let (word, name) = self.parts();
        Object::new(Kind::Authrec, profile)
            .with_word(Attr::OBJTYPE, object_type.into())
            .with_word(Attr::ENTTYPE, word)
            .with(Attr::ENTITY, name)
            .with(Attr::AUTHLIST, authorities)
    }
}

impl Object {
    /// What an authority record says, apart from its profile, which is its name.
    pub fn grant(&self) -> (Entity, ObjectType, Authorities) {
        let entity = if self.is(Attr::ENTTYPE, "GROUP") { Entity::Group } else { Entity::Principal };
        let object_type =
            self.shown(Attr::OBJTYPE).concat().parse().expect("OBJTYPE is checked when it is set");
        let authorities = Authorities::of_words(&self.shown(Attr::AUTHLIST), object_type);
        (entity(self.text(Attr::ENTITY).into()), object_type, authorities)
    }
}

pub fn is_generic(profile: &str) -> bool {
    profile.contains(['*', '?'])
}

/// `?` is one character, `*` any run of them within a qualifier, and `**` any number of qualifiers.
pub fn profile_matches(profile: &str, name: &str) -> bool {
    let (patterns, qualifiers): (Vec<_>, Vec<_>) = (profile.split('.').collect(), name.split('.').collect());
    let (head, tail) = match patterns.iter().position(|pattern| *pattern == "**") {
        Some(index) if qualifiers.len() + 1 >= patterns.len() => (&patterns[..index], &patterns[index + 1..]),
        None if qualifiers.len() == patterns.len() => (&patterns[..], &[][..]),
        _ => return false,
    };
    let mut pairs = head.iter().zip(&qualifiers).chain(tail.iter().rev().zip(qualifiers.iter().rev()));
    pairs.all(|(pattern, qualifier)| WildMatch::new(pattern).matches(qualifier))
}

/// Of two profiles that match one name, the more specific gives the lesser key.
pub fn generality(profile: &str) -> Vec<u8> {
    const END: u8 = 1;
    let rank = |character| match character {
        b'?' => 2,
        b'*' => 3,
        b'\0' => 4,
        _ => 0,
    };
    profile.replace("**", "\0").bytes().map(rank).chain([END]).collect()
}

/// A profile that could never match would grant nothing, without a word.
pub fn check_profile(profile: &str) -> Result<(), String> {
    let has_stray_pair = profile.split('.').any(|qualifier| qualifier != "**" && qualifier.contains("**"));
    if has_stray_pair || profile.matches("**").count() > 1 {
        return Err("** stands once in a profile, as a whole qualifier".into());
    }
    profile.replace(['*', '?'], "X").parse::<weir_types::Name>().map(drop).map_err(|error| error.to_string())
}
