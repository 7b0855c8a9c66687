//! SET CHLAUTH.

use weir_objects::{Attr, Class, Command, Kind, MessageId, Notice, Object, Parameter, Value};

use crate::change::{Catalog, Change};

pub(crate) fn plan(catalog: &impl Catalog, command: &Command) -> Result<Vec<Change>, Notice> {
    let kind = command.kind.expect("a checked SET CHLAUTH has a kind");
    let rule = command.applied_to(Object::new(kind, &command.name));
    let action = command.word(Parameter::RuleAction).unwrap_or_else(|| "ADD".into());
    if action == "REMOVEALL" {
        let rules = catalog.list(Class::Chlauth, &command.name).into_iter();
        let doomed = rules.filter(|old| old.kind() == kind && old.name() == command.name);
        return Ok(doomed.map(|old| Change::Delete(old.key())).collect());
    }
    check(&rule, action == "REMOVE")?;
    let old = catalog.find(&rule.key());
    let list = [Attr::USERLIST, Attr::ADDRLIST].into_iter().find(|attr| attr.row(kind).is_some());
    let change = match (action.as_str(), old, list) {
        ("REMOVE", None, _) => return Err(MessageId::RuleNotFound.with("")),
        ("REMOVE", Some(old), Some(list)) => {
            let (mut members, removed) = (old.shown(list), rule.shown(list));
            members.retain(|member| !removed.contains(member));
            if members.is_empty() {
                Change::Delete(old.key())
            } else {
                Change::Define(Object::clone(&old).with(list, Value::Texts(members)))
            }
        }
        ("REMOVE", Some(old), None) => Change::Delete(old.key()),
        ("ADD", Some(old), Some(list)) => {
            let mut members = old.shown(list);
            members.extend(rule.shown(list).into_iter().filter(|member| !old.shown(list).contains(member)));
            Change::Define(command.applied_to(Object::clone(&old)).with(list, Value::Texts(members)))
        }
        ("ADD", Some(_), None) => return Err(MessageId::RuleExists.with("ACTION(REPLACE) sets it afresh.")),
        _ => Change::Define(rule),
    };
    Ok(vec![change])
}

fn check(rule: &Object, is_removal: bool) -> Result<(), Notice> {
    let kind = rule.kind();
    let missing =
        |attr| Err(MessageId::MissingParameter.with(format!("This TYPE({kind}) rule needs {attr}.")));
    let subject = match kind {
        Kind::BlockUser => Attr::USERLIST,
        Kind::BlockAddr => Attr::ADDRLIST,
        Kind::SslPeerMap => Attr::SSLPEER,
        Kind::UserMap => Attr::CLNTUSER,
        Kind::QmgrMap => Attr::QMNAME,
        _ => Attr::ADDRESS,
    };
    if rule.is_default(subject) {
        missing(subject)
    } else if let Some(unreadable) =
        rule.shown(subject).into_iter().find(|pattern| !is_readable(subject, pattern))
    {
        Err(MessageId::BadValue.with(format!("{unreadable:?} in {subject} could never match.")))
    } else if kind == Kind::BlockAddr && rule.name() != "*" {
        Err(MessageId::BadName.with("A TYPE(BLOCKADDR) rule has the profile '*'."))
    } else if !is_removal
        && Attr::USERSRC.row(kind).is_some()
        && rule.is(Attr::USERSRC, "MAP")
        && rule.is_default(Attr::MCAUSER)
    {
        missing(Attr::MCAUSER)
    } else {
        Ok(())
    }
}

/// A rule that blocks must not be taken in and then do nothing.
fn is_readable(subject: Attr, pattern: &str) -> bool {
    match subject {
        Attr::SSLPEER => pattern.contains('='),
        Attr::ADDRLIST => weir_security::is_address_pattern(pattern),
        _ => true,
    }
}
