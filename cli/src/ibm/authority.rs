//! `setmqaut` and `dspmqaut`.

use std::io::{self, Write};

use anstream::eprintln;
use clap::Args;
use weir_client::{Connector, MqError, Reason};
use weir_objects::authority::{CLASS_PROFILE, is_generic};
use weir_objects::{
    Attr, Authorities, Class, Command, Kind, MessageId, Object, ObjectType, Parameter, Reply, Value, Verb,
};

use super::{BAD_ARGUMENTS, BAD_NAME, UNEXPECTED};
use crate::admin::Admin;

const ABBREVIATIONS: [(&str, &str); 8] = [
    ("Q", "QUEUE"),
    ("CHL", "CHANNEL"),
    ("CLCN", "CLNTCONN"),
    ("LSTR", "LISTENER"),
    ("NL", "NAMELIST"),
    ("PRCS", "PROCESS"),
    ("SRVC", "SERVICE"),
    ("TOP", "TOPIC"),
];
const SHOWN_ORDER: &str = "get browse put inq set pub sub resume connect altusr crt dlt chg dsp passid passall setid setall clr ctrl ctrlx system";

/// clap cannot tell `-put` from `-p ut`, so the words are read here.
#[derive(Args)]
#[command(
    override_usage = "[-m QMGR] [-n PROFILE] -t TYPE (-p USER | -g GROUP)... [+AUTHORITY | -AUTHORITY | -remove]..."
)]
pub struct Words {
    #[arg(allow_hyphen_values = true, hide = true)]
    words: Vec<String>,
}

/// An exit code, and its cause.
struct Failure(u8, String);

fn fail<T>(code: u8, cause: impl Into<String>) -> Result<T, Failure> {
    Err(Failure(code, cause.into()))
}

impl From<MqError> for Failure {
    fn from(error: MqError) -> Self {
        let code = match error.reason {
            Reason::Q_MGR_NAME_ERROR => BAD_NAME,
            Reason::Q_MGR_NOT_AVAILABLE => 40,
            Reason::Q_MGR_QUIESCING => 49,
            _ => UNEXPECTED,
        };
        Self(code, error.to_string())
    }
}

struct Request {
    qmgr: String,
    object_type: ObjectType,
    profile: String,
    principals: Vec<String>,
    groups: Vec<String>,
    changes: Vec<String>,
}

impl Words {
    /// Returns the exit code.
    pub fn set(self) -> u8 {
        finish(self.parse().and_then(Request::set))
    }

    /// Returns the exit code.
    pub fn display(self) -> u8 {
        finish(self.parse().and_then(Request::display))
    }

    fn parse(self) -> Result<Request, Failure> {
        let (mut qmgr, mut profile, mut kind) = (None, None, None);
        let (mut principals, mut groups, mut changes) = (Vec::new(), Vec::new(), Vec::new());
        let mut words = self.words.into_iter();
        while let Some(word) = words.next() {
            let mut value =
                || words.next().ok_or_else(|| Failure(BAD_ARGUMENTS, format!("{word} needs a value")));
            match word.as_str() {
                "-m" => qmgr = Some(value()?),
                "-n" => profile = Some(value()?),
                "-t" => kind = Some(value()?.to_uppercase()),
                "-p" => principals.push(value()?),
                "-g" => groups.push(value()?),
                "-s" => drop(value()?),
                _ if word.starts_with(['+', '-']) => changes.push(word.to_uppercase()),
                _ => return fail(BAD_ARGUMENTS, format!("{word:?} is neither a flag nor an authority")),
            }
        }
        let Some(kind) = kind else { return fail(147, "-t must give the type of object") };
        let full =
            ABBREVIATIONS.iter().find(|(short, _)| *short == kind).map_or(kind.as_str(), |(_, full)| full);
        let Ok(object_type) = full.parse() else {
            return fail(148, format!("{kind} is not a type of object"));
        };
        let profile = match (object_type, profile) {
            (ObjectType::Qmgr, Some(name))
                if !["self", CLASS_PROFILE].contains(&&*name.to_lowercase())
                    && Some(&name) != qmgr.as_ref() =>
            {
                return fail(145, "the queue manager is named by -m, not -n");
            }
            (ObjectType::Qmgr, profile) => profile.unwrap_or_default(),
            (_, Some(profile)) => profile,
            (_, None) => return fail(146, "-n must give the object's name"),
        };
        if principals.iter().chain(&groups).all(|name| name.trim().is_empty()) {
            return fail(149, "-p or -g must say whom it is for");
        }
        Ok(Request { qmgr: qmgr.unwrap_or_default(), object_type, profile, principals, groups, changes })
    }
}

impl Request {
    fn set(self) -> Result<String, Failure> {
        let command = match &self.changes[..] {
            [] => return fail(150, "give the authorities, as in +put -get"),
            [only] if only == "-REMOVE" => self.command(Verb::Delete, Class::Authrec, Parameter::Profile),
            changes => {
                let (added, removed) = self.net_change(changes)?;
                self.command(Verb::Set, Class::Authrec, Parameter::Profile)
                    .with(Parameter::AuthAdd, added)
                    .with(Parameter::AuthRemove, removed)
            }
        };
        self.send(command)?.notices.iter().skip(1).for_each(|warning| eprintln!("{warning}"));
        Ok("The setmqaut command completed successfully.\n".into())
    }

    /// A later word overrides an earlier one, as in `-all +put`.
    fn net_change(&self, changes: &[String]) -> Result<(Authorities, Authorities), Failure> {
        let (mut added, mut removed) = Default::default();
        for (sign, word) in changes.iter().map(|change| change.split_at(1)) {
            if Parameter::AuthAdd.syntax().number_of(word).is_none() {
                return fail(151, format!("{} is not an authority", word.to_lowercase()));
            }
            let named = Authorities::of_words(&[word.into()], self.object_type);
            if sign == "+" && !(self.object_type.all() | Authorities::CRT).contains(named) {
                return fail(
                    151,
                    format!("{} is not an authority over a {}", word.to_lowercase(), self.object_type),
                );
            }
            (added, removed) =
                if sign == "+" { (added | named, removed - named) } else { (added - named, removed | named) };
        }
        Ok((added, removed))
    }

    fn display(self) -> Result<String, Failure> {
        if !self.changes.is_empty() {
            return fail(BAD_ARGUMENTS, "dspmqaut takes no authorities");
        }
        let record = Object::from(
            self.send(self.command(Verb::Display, Class::Entauth, Parameter::ObjectName))?.records.remove(0),
        );
        let held = record.shown(Attr::AUTHLIST);
        let lines = SHOWN_ORDER
            .split(' ')
            .filter(|word| held.contains(&word.to_uppercase()))
            .map(|word| format!("\t{word}\n"));
        let (entity, object) = (record.text(Attr::ENTITY), record.name());
        Ok(format!(
            "Entity {entity} has the following authorizations for object {object}:\n{}",
            lines.collect::<String>()
        ))
    }

    fn command(&self, verb: Verb, class: Class, profile: Parameter) -> Command {
        Command::new(verb, class, "")
            .with(profile, self.profile.as_str())
            .with(Parameter::ObjectType, Parameter::ObjectType.value_of(self.object_type.into()))
            .with(Parameter::Principal, Value::Texts(self.principals.clone()))
            .with(Parameter::Group, Value::Texts(self.groups.clone()))
    }

    /// An object that is named outright must exist, unless its record is being removed.
    fn send(&self, command: Command) -> Result<Reply, Failure> {
        let mut admin = Admin::connect(&Connector::default(), &self.qmgr)?;
        let lookup = match self.object_type {
            _ if command.verb == Verb::Delete
                || is_generic(&self.profile)
                || self.profile.eq_ignore_ascii_case(CLASS_PROFILE) =>
            {
                None
            }
            ObjectType::Qmgr | ObjectType::Rqmname => None,
            ObjectType::Clntconn => Some(Command {
                kind: Some(Kind::Clntconn),
                ..Command::new(Verb::Display, Class::Channel, &self.profile)
            }),
            other => {
                other.to_string().parse().ok().map(|class| Command::new(Verb::Display, class, &self.profile))
            }
        };
        let mut reply = Reply::default();
        for command in lookup.into_iter().chain([command]) {
            reply = admin.run(command)?;
            match reply.failure() {
                Some(notice) if matches!(notice.id, MessageId::NotFound | MessageId::NoAuthorityRecord) => {
                    return fail(133, notice.to_string());
                }
                Some(notice) if notice.id == MessageId::NotAuthorized => {
                    return fail(UNEXPECTED, notice.to_string());
                }
                Some(notice) => return fail(BAD_ARGUMENTS, notice.to_string()),
                None => {}
            }
        }
        Ok(reply)
    }
}

fn finish(outcome: Result<String, Failure>) -> u8 {
    match outcome {
        Ok(report) => io::stdout().write_all(report.as_bytes()).map_or(UNEXPECTED, |()| 0),
        Err(Failure(code, cause)) => {
            eprintln!("{cause}");
            code
        }
    }
}
