//! SET and DELETE AUTHREC, and which records DISPLAY AUTHREC selects.

use std::collections::BTreeSet;

use weir_objects::{Attr, Class, Command, Key, Kind, MessageId, Notice, Object, Parameter, Verb};

use crate::change::{Catalog, Change};

const ENTITIES: [(Parameter, &str); 2] = [(Parameter::Principal, "PRINCIPAL"), (Parameter::Group, "GROUP")];

pub(crate) fn plan(catalog: &impl Catalog, command: &Command) -> Result<Vec<Change>, Notice> {
    let missing =
        |what: &str| MessageId::MissingParameter.with(format!("{} AUTHREC needs {what}.", command.verb));
    let object_type = command.word(Parameter::ObjectType).ok_or_else(|| missing("OBJTYPE"))?;
    let profile = match command.word(Parameter::Profile) {
        Some(profile) if profile.eq_ignore_ascii_case("@class") => "@class".into(),
        _ if object_type == "QMGR" => "self".into(),
        profile => profile.filter(|profile| !profile.is_empty()).ok_or_else(|| missing("PROFILE"))?,
    };
    let blank = Object::new(Kind::Authrec, &profile).with_word(Attr::OBJTYPE, &object_type);
    let records: Vec<Object> = ENTITIES
        .iter()
        .flat_map(|&(parameter, word)| command.words(parameter).into_iter().map(move |entity| (word, entity)))
        .map(|(word, entity)| blank.clone().with_word(Attr::ENTTYPE, word).with(Attr::ENTITY, entity))
        .collect();
    if records.is_empty() {
        return Err(missing("PRINCIPAL or GROUP"));
    }
    if command.verb == Verb::Delete {
        let found: Vec<_> = records
            .iter()
            .map(Object::key)
            .filter(|key| catalog.find(key).is_some())
            .map(Change::Delete)
            .collect();
        let is_missing = found.is_empty() && !command.has(Parameter::IgnoreState);
        return if is_missing {
            Err(MessageId::NoAuthorityRecord.with("There is no such authority record."))
        } else {
            Ok(found)
        };
    }
    let [added, removed] =
        [Parameter::AuthAdd, Parameter::AuthRemove].map(|list| expand(command.words(list), &object_type));
    let update = |record: Object| {
        let old = catalog.find(&record.key()).map(|old| old.shown(Attr::AUTHLIST)).unwrap_or_default();
        let kept = &(&expand(old, &object_type) | &added) - &removed;
        let words: Vec<&str> =
            if kept.is_empty() { vec!["NONE"] } else { kept.iter().map(String::as_str).collect() };
        let list = Parameter::AuthAdd.syntax().parse(&words).expect("the words came from the same list");
        Change::Define(record.with(Attr::AUTHLIST, list))
    };
    Ok(records.into_iter().map(update).collect())
}

/// Replaces ALL, ALLADM and ALLMQI by what they stand for on this type of object.
fn expand(words: Vec<String>, object_type: &str) -> BTreeSet<String> {
    let (administration, calls) = match object_type {
        "QUEUE" => ("CHG CLR DLT DSP", "BROWSE GET INQ PUT SET PASSALL PASSID SETALL SETID"),
        "QMGR" => ("CHG DLT DSP", "ALTUSR CONNECT INQ SET SETALL SETID"),
        "TOPIC" => ("CHG CLR DLT DSP CTRL", "PUB SUB RESUME PASSALL PASSID SETALL SETID"),
        "CHANNEL" => ("CHG DLT DSP CTRL CTRLX", ""),
        "LISTENER" | "SERVICE" => ("CHG DLT DSP CTRL", ""),
        "PROCESS" => ("CHG DLT DSP", "INQ SET"),
        "NAMELIST" | "AUTHINFO" => ("CHG DLT DSP", "INQ"),
        "RQMNAME" => ("", "PUT PASSALL PASSID SETALL SETID"),
        _ => ("CHG DLT DSP", ""),
    };
    let members = |word: &str| match word {
        "NONE" => String::new(),
        "ALLADM" => administration.into(),
        "ALLMQI" => calls.into(),
        "ALL" => {
            format!("{administration} {calls} {}", if object_type == "QMGR" { "CTRL SYSTEM" } else { "" })
        }
        single => single.into(),
    };
    words
        .iter()
        .map(|word| members(word))
        .collect::<Vec<_>>()
        .join(" ")
        .split_whitespace()
        .map(String::from)
        .collect()
}

/// The records that name exactly this object, and so go when it does.
pub(crate) fn of_object(catalog: &impl Catalog, object: &Object) -> impl Iterator<Item = Key> {
    let object_type: &str =
        if object.kind() == Kind::Clntconn { "CLNTCONN" } else { object.kind().class().into() };
    let records = catalog.list(Class::Authrec, object.name()).into_iter();
    records
        .filter(move |record| record.name() == object.name() && record.shown(Attr::OBJTYPE) == [object_type])
        .map(|record| record.key())
}

pub(crate) fn is_selected(record: &Object, command: &Command) -> bool {
    let names_entity = ENTITIES.iter().any(|&(parameter, _)| command.parameter(parameter).is_some());
    let has_entity = |&(parameter, word): &(Parameter, &str)| {
        record.is(Attr::ENTTYPE, word)
            && command.words(parameter).iter().any(|entity| entity == record.text(Attr::ENTITY))
    };
    let has_profile = |profile: String| {
        profile.is_empty() || profile == record.name() || weir_objects::name_matches(&profile, record.name())
    };
    command.word(Parameter::Profile).is_none_or(has_profile)
        && command.word(Parameter::ObjectType).is_none_or(|word| record.is(Attr::OBJTYPE, &word))
        && (!names_entity || ENTITIES.iter().any(has_entity))
}
