//! A PCF request to a `Command`.

use weir_types::pcf::{self, Data, Pcf, PcfError, selector};

use super::{ALL_ATTRIBUTES, DIALECTS, Dialect, INSTANCE_TYPE, TOPIC_STRING, type_number};
use crate::words::INSTANCE_TYPE as INSTANCE_TYPES;
use crate::{Attr, Class, Command, FORMS, Filter, Form, NameRule, Operator, Parameter, Syntax, Value, Verb};

const FIELDS_MAX: usize = 1000;
const ESCAPE: i32 = 38;
const ESCAPE_MQSC: i32 = 1;
const COMMAND_SCOPE: i32 = 3080;
const GENERIC_CONNECTION_ID: i32 = 7007;
const AUTHORITY_OPTIONS: i32 = 1228;
const ENTITY_NAME: i32 = 3068;
const ENTITY_TYPE: i32 = 1118;

#[derive(Debug)]
pub enum Request {
    Command(Command),
    /// A DISPLAY whose reply is one list of names.
    Names(Command),
    /// MQSC text, to be answered in text.
    Escape(String),
}

pub fn decode(request: &Pcf) -> Result<Request, PcfError> {
    let is_command = matches!(request.kind, pcf::kind::COMMAND | pcf::kind::COMMAND_XR);
    PcfError::unless(is_command, 3001, "the MQCFH's Type is not a command's")?;
    PcfError::unless(request.sequence_number == 1, 3004, "the MQCFH's MsgSeqNumber is not 1")?;
    PcfError::unless(request.is_last, 3005, "a command is a single message")?;
    PcfError::unless(request.fields.len() <= FIELDS_MAX, 3020, "a command has at most 1000 parameters")?;
    if request.command == ESCAPE { escape(request) } else { command(request) }
}

fn escape(request: &Pcf) -> Result<Request, PcfError> {
    match (request.field(selector::ESCAPE_TYPE), request.field(selector::ESCAPE_TEXT)) {
        (Some(Data::Integer(ESCAPE_MQSC)), Some(Data::Text(text))) => Ok(Request::Escape(text.clone())),
        (Some(_), Some(_)) => Err(PcfError::new(3054, "EscapeType is not MQET_MQSC")),
        _ => Err(PcfError::new(3019, "Escape needs EscapeType and EscapeText")),
    }
}

fn command(request: &Pcf) -> Result<Request, PcfError> {
    let code = request.command;
    let special =
        DIALECTS.iter().find(|dialect| code != 0 && [dialect.copy[0], dialect.names[0]].contains(&code));
    let form = match special {
        Some(dialect) => {
            Form::find(if dialect.copy[0] == code { Verb::Define } else { Verb::Display }, dialect.class)
        }
        None => FORMS.iter().find(|form| form.pcf == code),
    };
    let form = form.ok_or_else(|| PcfError::new(3007, format!("Weir has no PCF command {code}")))?;
    let dialect = Dialect::of(form.class);
    let mut builder = Builder { command: Command::new(form.verb, form.class, ""), form, dialect, request };
    // The kind decides what the other selectors mean.
    let type_selector = builder.take_kind()?;
    for (index, (selector, data)) in request.fields.iter().enumerate() {
        let is_filter = |data: &Data| matches!(data, Data::Filter(..));
        if request.fields[..index]
            .iter()
            .any(|(earlier, other)| earlier == selector && is_filter(other) == is_filter(data))
        {
            return Err(PcfError::new(
                if matches!(data, Data::Integer(_)) { 3017 } else { 3018 },
                "a parameter is repeated",
            )
            .at(*selector));
        }
        if Some(*selector) != type_selector || is_filter(data) {
            builder.add(*selector, data).map_err(|error| error.at(*selector))?;
        }
    }
    let mut command = builder.command;
    if command.name.is_empty() && command.setting(Attr::SUBID).is_some() {
        command.name = "*".into();
    }
    if command.name.is_empty() && matches!(form.name, NameRule::Exact | NameRule::Generic) {
        return Err(PcfError::new(3019, "the command needs a name"));
    }
    if dialect.names[0] == code {
        command.shown = vec![form.class.name_attribute()];
        return Ok(Request::Names(command));
    }
    Ok(Request::Command(if form.verb == Verb::Display && command.shown.is_empty() {
        command.with(Parameter::All, true)
    } else {
        command
    }))
}

struct Builder<'a> {
    command: Command,
    form: &'static Form,
    dialect: &'static Dialect,
    request: &'a Pcf,
}

impl Builder<'_> {
    /// Returns the selector that it has dealt with.
    fn take_kind(&mut self) -> Result<Option<i32>, PcfError> {
        let class = self.form.class;
        let Some(selector) = class.type_attribute().and_then(|attr| Some(self.command.row(attr)?.selector))
        else {
            return Ok(None);
        };
        let (stands_for_all, reason) = match class {
            Class::Queue => (1001, 3022),
            Class::Channel => (5, 3034),
            Class::Conn => (1113, 4005),
            _ => (0, 4005),
        };
        self.command.kind = match self.request.field(selector) {
            Some(&Data::Integer(number)) if number == stands_for_all => None,
            Some(&Data::Integer(number)) => {
                let kind = class.kinds().find(|&kind| type_number(kind) == Some(number.into()));
                Some(kind.ok_or_else(|| {
                    PcfError::new(reason, format!("{number} is not a type of {class}")).at(selector)
                })?)
            }
            _ => class.usual_kind(),
        };
        Ok(Some(selector))
    }

    fn attribute(&self, selector: i32) -> Option<(Attr, Syntax)> {
        self.command
            .kinds()
            .find_map(|kind| kind.attribute_with_selector(selector))
            .map(|(attr, row)| (attr, row.syntax))
    }

    fn add(&mut self, selector: i32, data: &Data) -> Result<(), PcfError> {
        let unknown = || {
            let reason = match data {
                Data::Integer(_) | Data::Integer64(_) => 3014,
                Data::Integers(_) | Data::Integers64(_) => 3047,
                Data::Texts(_) => 3033,
                Data::Bytes(_) => 3256,
                Data::Filter(..) => 3150,
                _ => 3015,
            };
            PcfError::new(
                reason,
                format!("parameter {selector} is not one that this command takes in this form"),
            )
        };
        if let Data::Filter(operator, operand) = data {
            let (attr, syntax) =
                self.attribute(selector).filter(|_| self.form.verb == Verb::Display).ok_or_else(unknown)?;
            let operator = Operator::from_repr(*operator)
                .filter(|operator| operator.applies_to(syntax))
                .ok_or_else(unknown)?;
            let is_alike = matches!(**operand, Data::Text(_)) == syntax.is_text();
            let value = to_value(operand, None).filter(|_| is_alike).ok_or_else(unknown)?;
            let earlier = self.command.filter.replace(Filter { attr, operator, value });
            return earlier.map_or(Ok(()), |_| Err(PcfError::new(3248, "a command takes one filter")));
        }
        if self.add_special(selector, data) {
            return Ok(());
        }
        if let Some(&parameter) =
            self.form.parameters.iter().find(|parameter| selector != 0 && parameter.selector() == selector)
        {
            self.command
                .parameters
                .push((parameter, to_value(data, Some(parameter.syntax())).ok_or_else(unknown)?));
            return Ok(());
        }
        let (attr, syntax) = self.attribute(selector).ok_or_else(unknown)?;
        match to_value(data, Some(syntax)).ok_or_else(unknown)? {
            Value::Text(name)
                if attr == self.form.class.name_attribute() && self.form.name != NameRule::Nameless =>
            {
                self.command.name = name
            }
            _ if !self.command.takes_setting(attr) => return Err(unknown()),
            // What narrows a DISPLAY has values that stand for everything.
            Value::Number(number) if self.form.verb == Verb::Display && syntax.word_of(number).is_none() => {}
            Value::Text(text) if self.form.verb == Verb::Display && text.is_empty() => {}
            value => self.command.settings.push((attr, value)),
        }
        Ok(())
    }

    /// Whatever PCF says in a way of its own. Returns whether this was one of those.
    fn add_special(&mut self, selector: i32, data: &Data) -> bool {
        let (class, [copy, from, to]) = (self.form.class, self.dialect.copy);
        let is_copy = copy == self.request.command;
        let is_authority = matches!(class, Class::Authrec | Class::Entauth);
        match (selector, data) {
            (_, Data::Text(name)) if is_copy && selector == from => {
                self.command.parameters.push((Parameter::Like, name.as_str().into()))
            }
            (_, Data::Text(name)) if is_copy && selector == to => self.command.name.clone_from(name),
            (_, Data::Integers(wanted)) if selector == self.dialect.attributes => self.show(wanted),
            (_, &Data::Integer(wanted)) if selector == self.dialect.attributes => self.show(&[wanted]),
            (INSTANCE_TYPE, &Data::Integer(instance)) if class == Class::ChStatus => {
                let is_saved = INSTANCE_TYPES.contains(&("SAVED", instance.into()));
                self.command
                    .parameters
                    .push((if is_saved { Parameter::Saved } else { Parameter::Current }, true.into()));
            }
            (GENERIC_CONNECTION_ID, Data::Bytes(id))
                if class == Class::Conn && id.iter().all(|&byte| byte == 0) =>
            {
                self.command.name = "*".into()
            }
            (_, Data::Bytes(id)) if class == Class::Conn => {
                self.command.name = hex::encode_upper(&id[id.len().saturating_sub(8)..])
            }
            (ENTITY_NAME, Data::Text(entity)) if is_authority => {
                let is_group = self.request.field(ENTITY_TYPE) == Some(&Data::Integer(2));
                self.command.parameters.push((
                    if is_group { Parameter::Group } else { Parameter::Principal },
                    Value::Texts(vec![entity.clone()]),
                ));
            }
            (AUTHORITY_OPTIONS | ENTITY_TYPE, _) if is_authority => {}
            (selector::OBJECT_TYPE, Data::Integer(1001)) if is_authority => {}
            (selector::Q_TYPE, _) if class == Class::QStatus => {}
            (TOPIC_STRING, Data::Text(topic)) if class == Class::TopicStr => {
                self.command.name.clone_from(topic)
            }
            (COMMAND_SCOPE, Data::Text(scope)) if scope.is_empty() => {}
            _ => return false,
        }
        true
    }

    /// An attribute that Weir lacks is left out of the reply, so a monitor that asks for it still works.
    fn show(&mut self, selectors: &[i32]) {
        if !selectors.is_empty() && !selectors.contains(&ALL_ATTRIBUTES) {
            let known =
                selectors.iter().filter_map(|&selector| self.attribute(selector)).map(|(attr, _)| attr);
            self.command.shown = known.chain([self.form.class.name_attribute()]).collect();
        }
    }
}

/// One item may stand for a list of one.
pub(super) fn to_value(data: &Data, syntax: Option<Syntax>) -> Option<Value> {
    let is_list = syntax.is_some_and(Syntax::is_list);
    let texts =
        |texts: &[String]| Value::Texts(texts.iter().filter(|text| !text.is_empty()).cloned().collect());
    Some(match data {
        &Data::Integer(number) if is_list => Value::Numbers(vec![number.into()]),
        &Data::Integer(number) => number.into(),
        &Data::Integer64(number) => number.into(),
        // A fixed list, such as of compression methods, is padded with "not available".
        Data::Integers(numbers) => Value::Numbers(
            numbers
                .iter()
                .filter(|&&number| number != -1 || syntax.is_some_and(|syntax| syntax.word_of(-1).is_some()))
                .map(|&number| number.into())
                .collect(),
        ),
        Data::Text(text) if is_list => texts(std::slice::from_ref(text)),
        Data::Text(text) => text.as_str().into(),
        Data::Texts(list) => texts(list),
        Data::Bytes(bytes) => Value::Bytes(bytes.clone()),
        Data::Integers64(_) | Data::Filter(..) | Data::Group(_) => return None,
    })
}
