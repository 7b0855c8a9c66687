//! SET CHLAUTH, and DISPLAY CHLAUTH MATCH(RUNCHECK).

use weir_engine::Engine;
use weir_objects::{Attr, Class, Command, Kind, MessageId, Notice, Object, Parameter, Value};

use weir_security::{Claim, Claimant};
use weir_tls::DistinguishedName;

use crate::Host;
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
    [Attr::SSLPEER, Attr::SSLCERTI, Attr::ADDRESS, Attr::ADDRLIST]
        .into_iter()
        .filter(|_| !is_removal)
        .try_for_each(|attr| check_pattern(rule, attr))?;
    if rule.is_default(subject) {
        missing(subject)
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
pub(crate) fn check_pattern(object: &Object, attr: Attr) -> Result<(), Notice> {
    let fault = |pattern: &String| match attr {
        Attr::SSLPEER | Attr::SSLCERTI => pattern.parse::<DistinguishedName>().err(),
        Attr::ADDRESS if weir_security::is_host_pattern(pattern) => None,
        _ => (!weir_security::is_address_pattern(pattern)).then(|| format!("{pattern:?} is not an address")),
    };
    object
        .shown(attr)
        .iter()
        .find_map(fault)
        .map_or(Ok(()), |fault| Err(MessageId::BadValue.with(format!("{attr} could never match: {fault}."))))
}

/// The rule that a caller would meet, or `None` if the channel's own MCAUSER stands.
pub(crate) fn run_check(host: &impl Host, command: &Command) -> Result<Option<Object>, Notice> {
    let text = |attr| if let Some(Value::Text(text)) = command.setting(attr) { text.as_str() } else { "" };
    let needs = |what| MessageId::MissingParameter.with(format!("MATCH(RUNCHECK) needs {what}."));
    let address = text(Attr::ADDRESS).parse().map_err(|_| needs("an IP address in ADDRESS"))?;
    let claim = match (text(Attr::CLNTUSER), text(Attr::QMNAME)) {
        (user, "") if !user.is_empty() => Claim::User(user),
        ("", qmgr) if !qmgr.is_empty() => Claim::Qmgr(qmgr),
        _ => return Err(needs("CLNTUSER or QMNAME, and not both")),
    };
    let channel = command.name.parse().map_err(|_| needs("one channel's name"))?;
    let name =
        |attr| text(attr).parse().map_err(|fault| MessageId::BadValue.with(format!("{attr}: {fault}.")));
    let (subject, issuer) = (name(Attr::SSLPEER)?, name(Attr::SSLCERTI)?);
    let certificate = (!text(Attr::SSLPEER).is_empty()).then_some((&subject, &issuer));
    let policy = host.engine(|engine| crate::policy(engine));
    if policy.qmgr.is(Attr::CHLAUTH, "DISABLED") {
        return Err(MessageId::RulesDisabled.with("ALTER QMGR CHLAUTH(ENABLED) applies the rules."));
    }
    let arrival = crate::arrival(host, &policy, channel, address, None);
    let blocking = policy.blocking_address(address).filter(|rule| rule.is(Attr::WARN, "NO"));
    let mapping =
        weir_security::judge(&policy.rules, Claimant { certificate, ..arrival.claimant(claim) }).rule;
    let blocking_user = match claim {
        // It is taken to have given its password.
        Claim::User(user) if mapping.is_none_or(|rule| !rule.is(Attr::USERSRC, "NOACCESS")) => {
            let user =
                policy.assigned_user(mapping, arrival.channel.as_deref(), None, Some(user)).unwrap_or(user);
            let is_administrator = host.engine(|engine| engine.account(user).is_administrator);
            weir_security::blocking_user_rule(&policy.rules, &command.name, user, is_administrator).rule
        }
        _ => None,
    };
    Ok(blocking.or(blocking_user).or(mapping).cloned())
}

/// For a SET CHLAUTH that has just been run.
pub(crate) fn open_door(engine: &Engine, command: &Command) -> Option<Notice> {
    let rule = engine.find(&command.applied_to(Object::new(command.kind?, &command.name)).key())?;
    let channels = engine.list(Class::Channel, command.name.split('*').next()?);
    crate::policy(engine).open_door(&rule, &channels).map(|warning| MessageId::LessSafe.with(warning))
}
