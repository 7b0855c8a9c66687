//! A command and its reply, whichever language it came in.

use serde::{Deserialize, Serialize};
use weir_types::{Name, Topic};

use crate::{
    Attr, Class, Filter, Form, Kind, MessageId, NameRule, Notice, Object, Parameter, Row, Syntax, Value, Verb,
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Command {
    pub verb: Verb,
    pub class: Class,
    pub kind: Option<Kind>,
    pub name: String,
    /// The attributes to set or, on DISPLAY, those to narrow by.
    pub settings: Vec<(Attr, Value)>,
    pub parameters: Vec<(Parameter, Value)>,
    /// The attributes that DISPLAY was asked for.
    pub shown: Vec<Attr>,
    pub filter: Option<Filter>,
}

impl Command {
    pub fn new(verb: Verb, class: Class, name: &str) -> Self {
        let (settings, parameters, shown) = Default::default();
        Self {
            verb,
            class,
            kind: class.only_kind(),
            name: name.into(),
            settings,
            parameters,
            shown,
            filter: None,
        }
    }

    pub fn with(mut self, parameter: Parameter, value: impl Into<Value>) -> Self {
        self.parameters.push((parameter, value.into()));
        self
    }

    pub fn applied_to(&self, object: Object) -> Object {
        self.settings.iter().fold(object, |object, (attr, value)| object.with(*attr, value.clone()))
    }

    pub fn without_secrets(&self) -> Self {
        let is_secret = |attr| matches!(self.row(attr).map(|row| row.syntax), Some(Syntax::Secret(_)));
        Self {
            settings: self.settings.iter().filter(|(attr, _)| !is_secret(*attr)).cloned().collect(),
            ..self.clone()
        }
    }

    pub fn form(&self) -> Option<&'static Form> {
        Form::find(self.verb, self.class)
    }

    /// The kinds that the command may concern.
    pub fn kinds(&self) -> impl Iterator<Item = Kind> + Clone {
        self.class.kinds().filter(|&kind| self.kind.is_none_or(|own| own == kind))
    }

    pub fn row(&self, attr: Attr) -> Option<&'static Row> {
        self.kinds().find_map(|kind| attr.row(kind))
    }

    pub fn setting(&self, attr: Attr) -> Option<&Value> {
        self.settings.iter().find(|(own, _)| *own == attr).map(|(_, value)| value)
    }

    pub fn parameter(&self, parameter: Parameter) -> Option<&Value> {
        self.parameters.iter().find(|(own, _)| *own == parameter).map(|(_, value)| value)
    }

    /// Whether a flag, or a YES or NO parameter, is on.
    pub fn has(&self, parameter: Parameter) -> bool {
        self.parameter(parameter) == Some(&Value::Number(1))
    }

    /// A parameter's value as words, one for each member of a list.
    pub fn words(&self, parameter: Parameter) -> Vec<String> {
        self.parameter(parameter).map(|value| parameter.syntax().show(value)).unwrap_or_default()
    }

    pub fn word(&self, parameter: Parameter) -> Option<String> {
        self.words(parameter).pop()
    }

    /// Everything that can be known without a queue manager. The server runs this on whatever arrives.
    pub fn check(&self) -> Result<(), Notice> {
        let wrong = |detail: String| MessageId::WrongParameter.with(detail);
        let form = self.form().ok_or_else(|| wrong(format!("There is no {} {}.", self.verb, self.class)))?;
        self.check_name().map_err(|detail| MessageId::BadName.with(detail))?;
        if self.kind.map_or(form.sets_attributes(), |kind| kind.class() != self.class) {
            let keyword = self.class.type_attribute().unwrap_or(Attr::TYPE);
            return Err(
                MessageId::MissingParameter.with(format!("{} {} needs {keyword}.", self.verb, self.class))
            );
        }
        let check = |keyword: &str, syntax: Syntax, value| {
            syntax.check(value).map_err(|expected| MessageId::BadValue.with(format!("{keyword} {expected}.")))
        };
        for (attr, value) in &self.settings {
            let row = self.row(*attr).filter(|_| self.takes_setting(*attr));
            let syntax = row.ok_or_else(|| wrong(format!("{attr} cannot be given here.")))?.syntax;
            check(attr.into(), self.setting_syntax(syntax), value)?;
        }
        for (parameter, value) in &self.parameters {
            if !form.parameters.contains(parameter) {
                return Err(wrong(format!("{} cannot be given here.", parameter.keyword())));
            }
            check(parameter.keyword(), parameter.syntax(), value)?;
        }
        Ok(())
    }

    /// What narrows a DISPLAY may be generic, which a name may not.
    pub fn setting_syntax(&self, syntax: Syntax) -> Syntax {
        if self.verb == Verb::Display && syntax == Syntax::Name { Syntax::Text(48) } else { syntax }
    }

    pub fn takes_setting(&self, attr: Attr) -> bool {
        self.form().is_some_and(|form| {
            form.narrowing.contains(&attr)
                || form.sets_attributes() && self.kinds().any(|kind| attr.is_settable(kind))
        })
    }

    pub fn check_name(&self) -> Result<(), String> {
        let rule = self.form().map_or(NameRule::Nameless, |form| form.name);
        let (verb, class, name) = (self.verb, self.class, &self.name);
        match rule {
            NameRule::Nameless | NameRule::Optional if name.is_empty() => return Ok(()),
            NameRule::Nameless => return Err(format!("{verb} {class} takes no name.")),
            _ if name.is_empty() => return Err(format!("{verb} {class} needs a name.")),
            _ => {}
        }
        if matches!(class, Class::Sub | Class::SbStatus | Class::TpStatus | Class::TopicStr) {
            return Syntax::Text(Topic::LENGTH_MAX)
                .check(&name.as_str().into())
                .map_err(|expected| format!("{class} {expected}."));
        }
        let syntax = self.row(class.name_attribute()).map_or(Syntax::Name, |row| row.syntax);
        let literal = match (class, rule) {
            (Class::Chlauth | Class::Security, _) => name.replace('*', "X"),
            (_, NameRule::Generic) => name.strip_suffix('*').unwrap_or(name).into(),
            _ => name.clone(),
        };
        literal.parse::<Name>().map_err(|error| format!("{name:?} is not valid: {error}."))?;
        syntax.check(&literal.into()).map_err(|expected| format!("The name of a {class} {expected}."))
    }
}

/// A command has failed if any of its notices is a failure.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Reply {
    pub notices: Vec<Notice>,
    pub records: Vec<Record>,
}

impl Reply {
    pub fn failure(&self) -> Option<&Notice> {
        self.notices.iter().find(|notice| notice.id.reason() != 0)
    }
}

impl From<Notice> for Reply {
    fn from(notice: Notice) -> Self {
        Self { notices: vec![notice], records: Vec::new() }
    }
}

impl From<MessageId> for Reply {
    fn from(id: MessageId) -> Self {
        id.with("").into()
    }
}

/// What DISPLAY found of one object, in the order to show it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Record {
    pub kind: Kind,
    pub values: Vec<(Attr, Value)>,
}

impl Record {
    pub fn items(&self) -> impl Iterator<Item = (Attr, &'static Row, &Value)> {
        self.values.iter().filter_map(|(attr, value)| Some((*attr, attr.row(self.kind)?, value)))
    }
}
