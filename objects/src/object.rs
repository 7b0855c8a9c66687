//! An object's definition, or one row of status.

use serde::{Deserialize, Serialize};
use weir_types::Name;

use crate::{Attr, Class, Kind, Record, Syntax, Value};

/// Holds only the values that differ from the table's defaults, in the table's order.
///
/// The typed readers panic on an attribute that the kind lacks, which is a fault in the caller.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Stored")]
pub struct Object {
    kind: Kind,
    values: Vec<(Attr, Value)>,
}

/// What makes an object unique. Its order is that of DISPLAY.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Key {
    pub class: Class,
    pub name: String,
    /// Tells apart objects that may share a name, such as the CHLAUTH rules of one profile.
    pub variant: String,
}

impl Key {
    pub fn new(class: Class, name: &str) -> Self {
        Self {
            class,
            name: if class == Class::Qmgr { String::new() } else { name.into() },
            variant: String::new(),
        }
    }

    /// A client connection channel is usually named like the server connection that it dials.
    pub fn of(kind: Kind, name: &str) -> Self {
        let variant = if kind == Kind::Clntconn { kind.to_string() } else { String::new() };
        Self { variant, ..Self::new(kind.class(), name) }
    }
}

impl Object {
    pub fn new(kind: Kind, name: &str) -> Self {
        let object = Self { kind, values: Vec::new() }.renamed(name);
        match kind.class().type_attribute() {
            Some(attr) => object.with_word(attr, kind.type_word()),
            None => object,
        }
    }

    /// A copy of the settable attributes, as LIKE and model queues make.
    pub fn copy_as(&self, kind: Kind, name: &str) -> Self {
        let mut copy = Self::new(kind, name);
        for &(attr, _) in self.kind.attributes() {
            if attr.is_settable(self.kind)
                && attr.is_settable(kind)
                && let Some(value) = self.get(attr)
            {
                copy.set(attr, value.clone());
            }
        }
        copy
    }

    /// The values that a kind of status shares with this definition.
    pub fn as_status(&self, kind: Kind) -> Self {
        let shared = kind.attributes().iter().filter_map(|&(attr, _)| Some((attr, self.public(attr)?)));
        Record { kind, values: shared.collect() }.into()
    }

    pub fn renamed(self, name: &str) -> Self {
        let attr = self.kind.class().name_attribute();
        self.with(attr, name)
    }

    pub fn kind(&self) -> Kind {
        self.kind
    }

    pub fn name(&self) -> &str {
        self.text(self.kind.class().name_attribute())
    }

    /// For the classes whose names are `Name`s: all but SUB, CHLAUTH and AUTHREC.
    pub fn object_name(&self) -> Name {
        self.named(self.kind.class().name_attribute())
    }

    pub fn key(&self) -> Key {
        let parts: &[Attr] = match self.kind.class() {
            Class::Chlauth => {
                &[Attr::TYPE, Attr::SSLPEER, Attr::SSLCERTI, Attr::CLNTUSER, Attr::QMNAME, Attr::ADDRESS]
            }
            Class::Authrec => &[Attr::OBJTYPE, Attr::ENTTYPE, Attr::ENTITY],
            Class::Sub if self.name().is_empty() => &[Attr::SUBID],
            _ => return Key::of(self.kind, self.name()),
        };
        let variant = parts.iter().flat_map(|&attr| self.shown(attr)).collect::<Vec<_>>().join("\n");
        Key { variant, ..Key::of(self.kind, self.name()) }
    }

    pub fn get(&self, attr: Attr) -> Option<&Value> {
        let own = self.values.iter().find(|(own, _)| *own == attr);
        own.map(|(_, value)| value).or_else(|| attr.default(self.kind))
    }

    pub fn is_default(&self, attr: Attr) -> bool {
        self.get(attr) == attr.default(self.kind)
    }

    pub fn set(&mut self, attr: Attr, value: impl Into<Value>) {
        debug_assert!(attr.row(self.kind).is_some(), "{} has no {attr}", self.kind);
        let value = value.into();
        self.unset(attr);
        if attr.default(self.kind) != Some(&value) {
            let place = self.values.partition_point(|(own, _)| *own < attr);
            self.values.insert(place, (attr, value));
        }
    }

    pub fn with(mut self, attr: Attr, value: impl Into<Value>) -> Self {
        self.set(attr, value);
        self
    }

    /// Goes back to the table's default, if there is one.
    pub fn unset(&mut self, attr: Attr) {
        self.values.retain(|(own, _)| *own != attr);
    }

    pub fn with_word(self, attr: Attr, word: &str) -> Self {
        let number = self.number_of(attr, word);
        self.with(attr, number)
    }

    pub fn number(&self, attr: Attr) -> i64 {
        match self.get(attr) {
            Some(&Value::Number(number)) => number,
            _ => panic!("{} has no number {attr}", self.kind),
        }
    }

    pub fn text(&self, attr: Attr) -> &str {
        match self.get(attr) {
            Some(Value::Text(text)) => text,
            _ => panic!("{} has no text {attr}", self.kind),
        }
    }

    pub fn named(&self, attr: Attr) -> Name {
        self.text(attr).parse().expect("names are checked when they are set")
    }

    pub fn is(&self, attr: Attr, word: &str) -> bool {
        self.number(attr) == self.number_of(attr, word)
    }

    /// The value as words, one for each member of a list. Empty if the object has no such value.
    pub fn shown(&self, attr: Attr) -> Vec<String> {
        attr.row(self.kind).zip(self.get(attr)).map(|(row, value)| row.syntax.show(value)).unwrap_or_default()
    }

    /// Whether the attribute is one that IBM MQ has only on Windows, and is at its default.
    pub fn is_unused_on_linux(&self, attr: Attr) -> bool {
        self.kind == Kind::Listener
            && crate::effect::WINDOWS_LISTENER_ATTRIBUTES.contains(&attr)
            && self.is_default(attr)
    }

    /// The value as it may leave the queue manager, with secrets masked.
    pub fn public(&self, attr: Attr) -> Option<Value> {
        let masked = matches!(attr.row(self.kind)?.syntax, Syntax::Secret(_)) && !self.is_default(attr);
        if masked { Some("********".into()) } else { self.get(attr).cloned() }
    }

    /// Those of `attributes` that the object has values for.
    pub fn record(&self, attributes: impl IntoIterator<Item = Attr>) -> Record {
        let values = attributes
            .into_iter()
            .filter(|&attr| !self.is_unused_on_linux(attr))
            .filter_map(|attr| Some((attr, self.public(attr)?)))
            .collect();
        Record { kind: self.kind, values }
    }

    pub fn whole_record(&self) -> Record {
        self.record(self.kind.attributes().iter().map(|&(attr, _)| attr))
    }

    fn number_of(&self, attr: Attr, word: &str) -> i64 {
        let number = attr.row(self.kind).and_then(|row| row.syntax.number_of(word));
        number.unwrap_or_else(|| panic!("{} has no {attr}({word})", self.kind))
    }
}

impl From<Record> for Object {
    fn from(record: Record) -> Self {
        let empty = Self { kind: record.kind, values: Vec::new() };
        record.values.into_iter().fold(empty, |object, (attr, value)| object.with(attr, value))
    }
}

#[derive(Deserialize)]
struct Stored(Record);

/// Holds a stored definition to what the typed readers need.
impl TryFrom<Stored> for Object {
    type Error = &'static str;

    fn try_from(Stored(Record { kind, values }): Stored) -> Result<Self, Self::Error> {
        // What MQSUB is given goes unchecked against the ranges that commands have.
        let fits = |(attr, value): &(Attr, Value)| match (attr.row(kind).map(|row| row.syntax), value) {
            (Some(Syntax::Number { .. }), Value::Number(_))
                if kind == Kind::Sub || !attr.is_settable(kind) =>
            {
                true
            }
            (Some(Syntax::Text(_)), Value::Text(_)) => true,
            (syntax, _) => syntax.is_some_and(|syntax| syntax.check(value).is_ok()),
        };
        let (class, object) = (kind.class(), Self { kind, values });
        let has_any_name = matches!(class, Class::Sub | Class::Chlauth | Class::Authrec);
        let is_named = |name: &Value| has_any_name || Syntax::Name.check(name).is_ok();
        let is_sound = Class::STORED.contains(&class)
            && object.values.iter().all(fits)
            && object.get(class.name_attribute()).is_some_and(is_named);
        is_sound.then_some(object).ok_or("it is not a definition")
    }
}
