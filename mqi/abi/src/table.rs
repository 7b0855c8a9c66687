//! Reads the tables. They are part of the source, so a mistake in one panics.

type Str = &'static str;

pub struct Constant {
    pub header: Str,
    pub name: String,
    pub value: Str,
    /// The function in cmqstrc.h that names it.
    pub named_by: Option<Str>,
}

impl Constant {
    /// The content of a constant that is not a single number or character.
    pub fn bytes(&self) -> Option<Vec<u8>> {
        match self.value.strip_prefix("zeros") {
            Some(count) => Some(vec![0; count.parse().expect("a count follows zeros")]),
            None => Some(unquoted(self.value)?.into()),
        }
    }
}

pub struct Structure {
    pub header: Str,
    pub name: Str,
    pub fields: Vec<Field>,
}

pub struct Field {
    pub name: Str,
    /// As C spells it, such as `MQCHAR48` or `MQLONG[4]`.
    pub c_type: Str,
    pub version: usize,
    pub default: Option<Str>,
    pub client_default: Option<Str>,
}

/// What a field starts as, in terms that C and Rust can both spell.
pub enum Initial {
    Null,
    Scalar(Str),
    /// Every byte of a text or byte array.
    Bytes(Vec<u8>),
    List(Vec<Str>),
    /// A nested structure with its own defaults.
    Defaults,
}

impl Field {
    /// The type of an element and their count, if this is an array.
    pub fn array(&self) -> Option<(Str, usize)> {
        let sized = |element: Str| Some((element, self.c_type.strip_prefix(element)?));
        let (element, count) =
            self.c_type.split_once('[').or_else(|| sized("MQCHAR")).or_else(|| sized("MQBYTE"))?;
        Some((element, count.trim_end_matches(']').parse().ok()?))
    }

    pub fn is_pointer(&self) -> bool {
        self.c_type == "MQPTR" || self.c_type.starts_with('P')
    }

    pub fn initial(&self, default: Option<Str>) -> Initial {
        let items = |list: Str| list.trim_matches(['{', '}']).split(',');
        match (self.array(), default) {
            (Some(("MQCHAR" | "MQBYTE", count)), None) => Initial::Bytes(vec![0; count]),
            (Some(("MQCHAR", count)), Some(text)) => {
                Initial::Bytes(format!("{:count$}", unquoted(text).expect("text is quoted")).into())
            }
            (Some((_, count)), list) => {
                let mut list: Vec<_> = items(list.unwrap_or("0")).collect();
                list.resize(count, list[list.len() - 1]);
                Initial::List(list)
            }
            (None, Some(list)) if list.starts_with('{') => Initial::List(items(list).collect()),
            (None, None) if self.is_pointer() => Initial::Null,
            (None, None) if matches!(self.c_type, "MQCHARV" | "MQMD1") => Initial::Defaults,
            (None, value) => Initial::Scalar(value.unwrap_or("0")),
        }
    }
}

pub struct Function {
    pub header: Str,
    pub name: Str,
    /// Without the completion code and the reason.
    pub parameters: Vec<Parameter>,
}

pub struct Parameter {
    pub name: Str,
    pub c_type: Str,
    /// The structure behind a `PMQVOID`.
    pub target: Option<Str>,
}

pub fn constants() -> Vec<Constant> {
    let mut constants = Vec::new();
    for Record { header, heading, items } in records(include_str!("../tables/constants.txt")) {
        constants.extend(items.into_iter().map(|item| {
            let (name, value) = item.split_once('=').expect("a constant has a value");
            Constant { header, name: [heading[0], name].concat(), value, named_by: heading.get(1).copied() }
        }));
    }
    constants
}

pub fn structures() -> Vec<Structure> {
    let records = records(include_str!("../tables/structures.txt"));
    let structure = |versions: &[Record]| Structure {
        header: versions[0].header,
        name: versions[0].heading[0],
        fields: versions
            .iter()
            .flat_map(|version| version.items.iter().map(|item| field(item, version.heading[1])))
            .collect(),
    };
    records.chunk_by(|a, b| a.heading[0] == b.heading[0]).map(structure).collect()
}

fn field(item: Str, version: Str) -> Field {
    let mut parts = item.split(['=', '|']);
    let Parameter { name, c_type, .. } = parameter(parts.next().unwrap_or_default());
    let default = parts.next();
    let version = version.parse().expect("a version is a number");
    Field { name, c_type, version, default, client_default: parts.next().or(default) }
}

pub fn functions() -> Vec<Function> {
    let function = |Record { header, heading, items }| Function {
        header,
        name: heading[0],
        parameters: items.into_iter().map(parameter).collect(),
    };
    records(include_str!("../tables/functions.txt")).into_iter().map(function).collect()
}

fn parameter(item: Str) -> Parameter {
    let mut parts = item.split(':');
    let name = parts.next().unwrap_or_default();
    Parameter { name, c_type: parts.next().unwrap_or("MQLONG"), target: parts.next() }
}

/// `HEADING: ITEMS`, continued on indented lines, under a `[header]`.
struct Record {
    header: Str,
    heading: Vec<Str>,
    items: Vec<Str>,
}

fn records(table: Str) -> Vec<Record> {
    let (mut records, mut header) = (Vec::<Record>::new(), "");
    for line in table.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        if line.starts_with('[') {
            header = line.trim_matches(['[', ']']);
        } else if line.starts_with(' ') {
            records.last_mut().expect("an indented line continues a record").items.extend(words(line));
        } else {
            let (heading, items) = line.split_once(':').expect("a record has a colon");
            records.push(Record { header, heading: words(heading), items: words(items) });
        }
    }
    records
}

/// Splits at blanks outside double quotes.
fn words(text: Str) -> Vec<Str> {
    let mut is_quoted = false;
    let is_gap = |character| {
        is_quoted ^= character == '"';
        character == ' ' && !is_quoted
    };
    text.split(is_gap).filter(|word| !word.is_empty()).collect()
}

fn unquoted(value: Str) -> Option<Str> {
    value.strip_prefix('"')?.strip_suffix('"')
}
