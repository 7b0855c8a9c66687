//! SET, DELETE and DISPLAY AUTHREC, and DISPLAY ENTAUTH.

use weir_engine::Engine;
use weir_objects::authority::{CLASS_PROFILE, check_profile, is_generic, profile_matches};
use weir_objects::{
    Authorities, Class, Command, Entity, Key, Kind, MessageId, Notice, Object, ObjectType, Parameter, Verb,
    name_matches,
};

use crate::change::{Catalog, Change};

fn missing(command: &Command, what: &str) -> Notice {
    MessageId::MissingParameter.with(format!("{} {} needs {what}.", command.verb, command.class))
}

pub(crate) fn entities(command: &Command) -> Vec<Entity> {
    let principals = command.words(Parameter::Principal).into_iter().map(Entity::Principal);
    principals.chain(command.words(Parameter::Group).into_iter().map(Entity::Group)).collect()
}

/// The type, and the profile that `parameter` gives.
fn subject(command: &Command, parameter: Parameter) -> Result<(ObjectType, String), Notice> {
    let object_type = command.word(Parameter::ObjectType).and_then(|word| word.parse().ok());
    let object_type: ObjectType = object_type.ok_or_else(|| missing(command, "OBJTYPE"))?;
    let profile = match command.word(parameter).unwrap_or_default() {
        profile if profile.eq_ignore_ascii_case(CLASS_PROFILE) => {
            return Ok((object_type, CLASS_PROFILE.into()));
        }
        profile => object_type.profile(&profile).to_owned(),
    };
    if profile.is_empty() {
        return Err(missing(command, parameter.keyword()));
    }
    check_profile(&profile)
        .map_err(|fault| MessageId::BadName.with(format!("{profile:?} is not a profile: {fault}.")))?;
    Ok((object_type, profile))
}

pub(crate) fn plan(catalog: &impl Catalog, command: &Command) -> Result<Vec<Change>, Notice> {
    let ((object_type, profile), entities) = (subject(command, Parameter::Profile)?, entities(command));
    if entities.is_empty() {
        return Err(missing(command, "PRINCIPAL or GROUP"));
    }
    let old =
        |entity: &Entity| catalog.find(&entity.record(object_type, &profile, Authorities::empty()).key());
    if command.verb == Verb::Delete {
        let found: Vec<_> =
            entities.iter().filter_map(old).map(|record| Change::Delete(record.key())).collect();
        if found.is_empty() && !command.has(Parameter::IgnoreState) {
            return Err(MessageId::NoAuthorityRecord.with("There is no such authority record."));
        }
        return Ok(found);
    }
    let [added, removed] = [Parameter::AuthAdd, Parameter::AuthRemove]
        .map(|list| Authorities::of_words(&command.words(list), object_type));
    let update = |entity: &Entity| {
        let held = old(entity).map(|record| record.grant().2).unwrap_or_default();
        Change::Define(entity.record(object_type, &profile, (held | added) - removed))
    };
    Ok(entities.iter().map(update).collect())
}

/// The records that name exactly this object, and so go when it does.
pub(crate) fn of_object(catalog: &impl Catalog, object: &Object) -> impl Iterator<Item = Key> {
    let object_type = Some(ObjectType::of(object)).filter(|&own| own != ObjectType::Qmgr);
    let records = catalog.list(Class::Authrec, object.name()).into_iter();
    records
        .filter(move |record| record.name() == object.name() && Some(record.grant().1) == object_type)
        .map(|record| record.key())
}

/// `entities` are those that the command names, with their groups under MATCH(MEMBERSHIP).
pub(crate) fn is_selected(record: &Object, command: &Command, entities: &[Entity]) -> bool {
    let (entity, object_type, _) = record.grant();
    let is_exact = command.word(Parameter::ProfileMatch).is_some_and(|word| word == "EXACT");
    let has_profile = |wanted: String| {
        let contributes = !is_generic(&wanted) && profile_matches(record.name(), &wanted);
        wanted.is_empty()
            || object_type.profile(&wanted) == record.name()
                && command.parameter(Parameter::ObjectType).is_some()
            || wanted == record.name()
            || !is_exact && (contributes || name_matches(&wanted, record.name()))
    };
    command.word(Parameter::Profile).is_none_or(has_profile)
        && command.word(Parameter::ObjectType).is_none_or(|word| word == object_type.to_string())
        && (entities.is_empty() || entities.contains(&entity))
}

/// DISPLAY ENTAUTH
pub(crate) fn held(engine: &Engine, command: &Command) -> Result<Object, Notice> {
    let (object_type, name) = subject(command, Parameter::ObjectName)?;
    let [entity] = &entities(command)[..] else { return Err(missing(command, "one PRINCIPAL or GROUP")) };
    let held = engine.authorities(entity, object_type, &name) & (object_type.all() | Authorities::CRT);
    let shown = if object_type == ObjectType::Qmgr { engine.name().to_string() } else { name };
    Ok(entity.record(object_type, &shown, held).as_status(Kind::Entauth).renamed(&shown))
}
