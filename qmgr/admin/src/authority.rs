//! The authority that each command needs.

use weir_engine::{Engine, Issuer, Origin, Refused};
use weir_objects::{
    Attr, Authorities, Class, Command, Kind, MessageId, Notice, Object, ObjectType, Parameter, Verb,
};
use weir_types::pcf::{Data, selector};

use crate::change::{self, Catalog};

/// These decide who gets in and as whom, so changing one could give anyone any authority.
const GUARDED: [Attr; 6] =
    [Attr::MCAUSER, Attr::PUTAUT, Attr::CHLAUTH, Attr::CONNAUTH, Attr::SSLKEYR, Attr::SSLCRLNL];

/// These make one queue lead to another, so whoever sets one must be allowed there already.
const LEADS: [(Attr, Authorities); 5] = [
    (Attr::STREAMQ, Authorities::PUT),
    (Attr::BOQNAME, Authorities::PUT),
    (Attr::INITQ, Authorities::PUT),
    (Attr::XMITQ, Authorities::PUT),
    (Attr::TARGET, Authorities::PUT.union(Authorities::GET)),
];

/// These decide what the queue manager runs as its owner, and so do the NAMES of the namelist TRIGNL.
const RUNNING_PROGRAMS: [Attr; 4] = [Attr::TRIGMON, Attr::TRIGNL, Attr::TRIGMAX, Attr::PROCESS];

/// A DISPLAY of several objects passes here, and shows only those that `may_see` allows.
pub(crate) fn check(engine: &Engine, command: &Command, origin: &Origin) -> Result<(), Notice> {
    if engine.is_administrator(origin) {
        return Ok(());
    }
    let object_type = ObjectType::guarding(command.class, command.kind);
    let require = |name: &str, needed| require(engine, origin, (object_type, name), needed);
    let needed = match (command.verb, command.class) {
        (Verb::Display, _) if object_type != ObjectType::Qmgr => return Ok(()),
        (Verb::Display, _) | (Verb::Ping, Class::Qmgr) => Authorities::DSP,
        (Verb::Define | Verb::Alter, Class::Process | Class::Service) => {
            return Err(for_administrators(
                origin,
                &format!("A {} runs programs as the queue manager's owner", command.class),
            ));
        }
        (_, Class::Chlauth | Class::Authrec | Class::Authinfo | Class::Sub) => {
            return Err(for_administrators(
                origin,
                &format!("{} {} can give away authority", command.verb, command.class),
            ));
        }
        (Verb::Start | Verb::Stop | Verb::Ping, class) if class != Class::Conn => Authorities::CTRL,
        (Verb::Reset | Verb::Resolve, Class::Channel) => Authorities::CTRLX,
        (Verb::Reset, Class::QStatus) if command.name.ends_with('*') => return Ok(()),
        (Verb::Reset, Class::QStatus) => Authorities::DSP | Authorities::CHG,
        // It is checked for each topic that is cleared.
        (Verb::Clear, Class::TopicStr) => return Ok(()),
        (Verb::Clear, _) => Authorities::CLR,
        (Verb::Delete, _) => Authorities::DLT,
        (Verb::Define, _) if engine.find(&change::key(command)).is_none() => Authorities::CRT,
        _ => Authorities::CHG,
    };
    command.word(Parameter::Like).map_or(Ok(()), |like| require(&like, Authorities::DSP))?;
    require(&command.name, needed)
}

/// LIKE and templates set attributes too, so it is the finished object that is looked at.
pub(crate) fn check_definition(engine: &Engine, new: &Object, origin: &Origin) -> Result<(), Notice> {
    let old = engine.find(&new.key()).unwrap_or_else(|| Object::new(new.kind(), new.name()).into());
    let is_topic_alias = new.kind() == Kind::QAlias && new.is(Attr::TARGTYPE, "TOPIC");
    for (attr, needed) in LEADS.into_iter().filter(|&(attr, _)| {
        (old.get(attr) != new.get(attr) || old.get(Attr::TARGTYPE) != new.get(Attr::TARGTYPE))
            && !new.is_default(attr)
            && !is_topic_alias
    }) {
        require(engine, origin, (ObjectType::Queue, new.text(attr)), needed)?;
    }
    let changed = |attrs: &[Attr]| attrs.iter().copied().find(|&attr| old.get(attr) != new.get(attr));
    let is_monitored = new.name() == engine.qmgr_object().text(Attr::TRIGNL);
    let running = changed(&RUNNING_PROGRAMS).or(changed(&[Attr::NAMES]).filter(|_| is_monitored));
    let why = match (changed(&GUARDED), running) {
        (Some(attr), _) => format!("Changing {attr} can give away authority"),
        (_, Some(attr)) => format!("Changing {attr} decides which programs the queue manager runs"),
        (None, None) => return Ok(()),
    };
    if engine.is_administrator(origin) { Ok(()) } else { Err(for_administrators(origin, &why)) }
}

pub(crate) fn may_see(engine: &Engine, object: &Object, origin: &Origin) -> Result<(), Notice> {
    if object.kind().class() == Class::TpStatus {
        return Ok(engine.check_topic_authority(origin, object.name(), Authorities::DSP)?);
    }
    require(engine, origin, (ObjectType::of(object), object.name()), Authorities::DSP)
}

pub(crate) fn may_reset(engine: &Engine, queue: &Object, origin: &Origin) -> bool {
    require(engine, origin, (ObjectType::Queue, queue.name()), Authorities::DSP | Authorities::CHG).is_ok()
}

fn require(
    engine: &Engine,
    origin: &Origin,
    object: (ObjectType, &str),
    needed: Authorities,
) -> Result<(), Notice> {
    engine
        .check_authority(origin, object, needed)
        .map_err(|error| MessageId::NotAuthorized.with(format!("The {}", error.cause)))
}

pub(crate) fn for_administrators(origin: &Origin, why: &str) -> Notice {
    MessageId::NotAuthorized.with(format!(
        "{why}, so it is for administrators, and user {:?} is not in the group mqm.",
        origin.user()
    ))
}

pub(crate) fn raise_refusal(engine: &mut Engine, command: &Command, issuer: &Issuer) {
    let code = command.form().map(|form| (selector::COMMAND, Data::Integer(form.pcf)));
    engine.raise_not_authorized(Refused::Command, issuer.origin.user(), "", code.into_iter().collect());
}
