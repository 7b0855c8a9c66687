//! The PCF form of commands and records. A selector comes from the same row as its MQSC keyword.

mod request;

use weir_types::pcf::{self, Data, Field, Pcf};

use crate::{Attr, Class, Command, Kind, Parameter, Record, Syntax, Value, Verb};

pub use request::{Request, decode};

/// Longer texts, such as topic strings, are not padded.
const PADDED_BYTES_MAX: usize = 264;
const ALL_ATTRIBUTES: i32 = 1009;
const CONNECTION_ID_BYTES: usize = 24;
const TOPIC_STRING: i32 = 2094;
const INSTANCE_TYPE: i32 = 1523;

/// What PCF says in a different way for each class. Zero means that it has no such thing.
struct Dialect {
    class: Class,
    /// The selector of the list of attributes to inquire.
    attributes: i32,
    /// The Copy command, with the selectors of its source's name and its target's.
    copy: [i32; 3],
    /// The Inquire Names command, with the selectors of its names and their types.
    names: [i32; 3],
}

const fn dialect(class: Class, attributes: i32, copy: [i32; 3], names: [i32; 3]) -> Dialect {
    Dialect { class, attributes, copy, names }
}

const NONE: [i32; 3] = [0; 3];
const DIALECTS: &[Dialect] = &[
    dialect(Class::Qmgr, 1001, NONE, NONE),
    dialect(Class::Queue, 1002, [10, 3001, 3002], [18, 3011, 1261]),
    dialect(Class::Process, 1003, [4, 3003, 3004], [19, 3012, 0]),
    dialect(Class::Namelist, 1004, [33, 3005, 3006], [37, 3013, 0]),
    dialect(Class::Channel, 1015, [22, 3007, 3008], [20, 3512, 1582]),
    dialect(Class::Authinfo, 1019, [80, 3009, 3010], [84, 3048, 1622]),
    dialect(Class::Listener, 1222, [94, 3124, 3125], NONE),
    dialect(Class::Service, 1224, [150, 3126, 3127], NONE),
    dialect(Class::Topic, 1269, [171, 3150, 3149], [175, 3151, 0]),
    dialect(Class::Sub, 1287, [181, 3163, 3164], NONE),
    dialect(Class::Comminfo, 1327, [193, 3177, 3178], NONE),
    dialect(Class::Chlauth, 1355, NONE, NONE),
    dialect(Class::Authrec, 1114, NONE, NONE),
    dialect(Class::QStatus, 1026, NONE, NONE),
    dialect(Class::ChStatus, 1524, NONE, NONE),
    dialect(Class::LsStatus, 1223, NONE, NONE),
    dialect(Class::SvStatus, 1225, NONE, NONE),
    dialect(Class::QmStatus, 1229, NONE, NONE),
    dialect(Class::TpStatus, 1301, NONE, NONE),
    dialect(Class::SbStatus, 1294, NONE, NONE),
    dialect(Class::Pubsub, 1318, NONE, NONE),
    dialect(Class::TopicStr, 0, NONE, NONE),
    dialect(Class::Conn, 1107, NONE, NONE),
    dialect(Class::Entauth, 1114, NONE, NONE),
    dialect(Class::Security, 0, NONE, NONE),
    dialect(Class::Chinit, 0, NONE, NONE),
    dialect(Class::Cmdserv, 0, NONE, NONE),
    dialect(Class::ClusQmgr, 1093, NONE, NONE),
];

impl Dialect {
    fn of(class: Class) -> &'static Self {
        DIALECTS.iter().find(|dialect| dialect.class == class).expect("every class has a dialect")
    }
}

fn to_data(attr: Option<Attr>, syntax: Syntax, value: &Value) -> Data {
    let width = match syntax {
        Syntax::Name | Syntax::Names => 48,
        Syntax::Text(length) | Syntax::Secret(length) | Syntax::Texts(length)
            if length <= PADDED_BYTES_MAX =>
        {
            length
        }
        _ => 0,
    };
    // Counters wrap at a thousand million, as IBM MQ's do.
    let integer = |&number: &i64| i32::try_from(number).unwrap_or((number % 1_000_000_000) as i32);
    match value {
        Value::Text(id) if matches!(attr, Some(Attr::CONN | Attr::ACTCONN)) => {
            Data::Bytes(hex::decode(format!("{id:0>0$}", 2 * CONNECTION_ID_BYTES)).unwrap_or_default())
        }
        Value::Number(number) => Data::Integer(integer(number)),
        Value::Numbers(numbers) => Data::Integers(numbers.iter().map(integer).collect()),
        Value::Text(text) => Data::padded(text, width),
        Value::Texts(texts) => Data::Texts(
            texts.iter().map(|text| format!("{text}{:1$}", "", width.saturating_sub(text.len()))).collect(),
        ),
        Value::Bytes(bytes) => Data::Bytes(bytes.clone()),
    }
}

impl Record {
    /// The inverse of `to_fields`. `None` if they are not those of an object of this class.
    pub fn from_fields(class: Class, fields: &[Field]) -> Option<Self> {
        let is_its_type = |&kind: &Kind| {
            let row = class.type_attribute().and_then(|attr| attr.row(kind));
            row.zip(type_number(kind))
                .is_none_or(|(row, number)| fields.contains(&(row.selector, Data::Integer(number as i32))))
        };
        let kind = class.kinds().find(is_its_type)?;
        let item = |(selector, data): &Field| {
            let (attr, row) = kind.attribute_with_selector(*selector)?;
            Some((attr, request::to_value(data, Some(row.syntax))?))
        };
        Some(Self { kind, values: fields.iter().filter_map(item).collect() })
    }

    /// A program would not know the selectors of Weir's own status, or of its own settings if it never set them.
    pub fn to_fields(&self) -> Vec<Field> {
        let known = self.items().filter(|&(attr, _, value)| {
            let is_unused = attr.is_own(self.kind) && attr.default(self.kind) == Some(value);
            !is_unused
                && !matches!(
                    attr,
                    Attr::LASTERR | Attr::DOUBTSEQ | Attr::BATCHTIM | Attr::DISCARDS | Attr::EXTCONN
                )
        });
        known.map(|(attr, row, value)| (row.selector, to_data(Some(attr), row.syntax, value))).collect()
    }
}

/// The fields of the reply to an Inquire Names command.
pub fn names_fields(class: Class, records: &[Record]) -> Vec<Field> {
    let [_, names, types] = Dialect::of(class).names;
    let column = |attr| {
        let items = records.iter().flat_map(Record::items).filter(move |(own, ..)| Some(*own) == attr);
        items.map(|(_, row, value)| to_data(None, row.syntax, value))
    };
    let texts = column(Some(class.name_attribute()))
        .filter_map(|data| if let Data::Text(text) = data { Some(text) } else { None });
    let kinds = column(class.type_attribute())
        .filter_map(|data| if let Data::Integer(kind) = data { Some(kind) } else { None });
    [(names, Data::Texts(texts.collect())), (types, Data::Integers(kinds.collect()))]
        .into_iter()
        .filter(|(selector, _)| *selector != 0)
        .collect()
}

impl Command {
    /// Secrets are in it. `None` if there is no such command.
    pub fn to_pcf(&self) -> Option<Pcf> {
        let (dialect, mut code, mut fields) = (Dialect::of(self.class), self.form()?.pcf, Vec::new());
        let attribute = |attr, value: &Value| {
            self.row(attr).map(|row| (row.selector, to_data(Some(attr), row.syntax, value)))
        };
        if let Some(like) = self.word(Parameter::Like) {
            let [copy, from, to] = dialect.copy;
            code = copy;
            fields.extend([(from, Data::Text(like)), (to, Data::Text(self.name.clone()))]);
        } else if self.class == Class::TopicStr {
            fields.push((TOPIC_STRING, Data::Text(self.name.clone())));
        } else if !self.name.is_empty() {
            fields.extend(attribute(self.class.name_attribute(), &self.name.as_str().into()));
        }
        if let Some((attr, kind)) = self.class.type_attribute().zip(self.kind) {
            fields.extend(attribute(attr, &type_number(kind)?.into()));
        }
        fields.extend(self.settings.iter().filter_map(|(attr, value)| attribute(*attr, value)));
        let parameters = self.parameters.iter().filter(|(parameter, _)| parameter.selector() != 0);
        fields.extend(
            parameters
                .map(|(parameter, value)| (parameter.selector(), to_data(None, parameter.syntax(), value))),
        );
        if self.verb == Verb::Display && !self.shown.is_empty() && !self.has(Parameter::All) {
            fields.push((
                dialect.attributes,
                Data::Integers(
                    self.shown.iter().filter_map(|&attr| Some(self.row(attr)?.selector)).collect(),
                ),
            ));
        }
        if let Some(filter) = &self.filter {
            let (selector, operand) = attribute(filter.attr, &filter.value)?;
            fields.push((selector, Data::Filter(filter.operator as i32, Box::new(operand))));
        }
        Some(Pcf::new(pcf::kind::COMMAND, code, fields))
    }
}

fn type_number(kind: Kind) -> Option<i64> {
    kind.class().type_attribute()?.row(kind)?.syntax.number_of(kind.type_word())
}
