//! A certificate's subject or issuer, and the SSLPEER patterns that match one.

use std::cmp::Reverse;
use std::fmt;
use std::str::FromStr;

use x509_parser::x509::X509Name;

/// In the order that they are shown, which is also that of their precedence: each attribute's object identifier, its name, and its other names.
const ATTRIBUTES: [(&str, &[&str]); 16] = [
    ("", &["SERIALNUMBER"]),
    ("1.2.840.113549.1.9.1", &["E", "MAIL", "EMAILADDRESS"]),
    ("0.9.2342.19200300.100.1.1", &["UID", "USERID"]),
    ("2.5.4.3", &["CN"]),
    ("2.5.4.12", &["T"]),
    ("2.5.4.11", &["OU"]),
    ("0.9.2342.19200300.100.1.25", &["DC"]),
    ("2.5.4.10", &["O"]),
    ("2.5.4.9", &["STREET"]),
    ("2.5.4.7", &["L"]),
    ("2.5.4.8", &["ST", "SP", "S"]),
    ("2.5.4.17", &["PC", "POSTALCODE"]),
    ("2.5.4.6", &["C"]),
    ("1.2.840.113549.1.9.2", &["UNSTRUCTUREDNAME"]),
    ("1.2.840.113549.1.9.8", &["UNSTRUCTUREDADDRESS"]),
    ("2.5.4.46", &["DNQ"]),
];
const SERIAL_NUMBER: usize = 0;
const COMMON_NAME: usize = 3;

/// Values by their place in `ATTRIBUTES`. They are never joined and split again, so a comma in one
/// cannot pass for another attribute.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct DistinguishedName(Vec<(usize, String)>);

impl DistinguishedName {
    pub(crate) fn of(name: &X509Name, serial_number: Option<String>) -> Self {
        let known = name.iter_attributes().filter_map(|attribute| {
            let identifier = attribute.attr_type().to_id_string();
            let index = ATTRIBUTES.iter().position(|(own, _)| *own == identifier)?;
            Some((index, attribute.as_str().ok()?.replace(char::is_control, "?")))
        });
        let mut values: Vec<_> =
            serial_number.map(|number| (SERIAL_NUMBER, number)).into_iter().chain(known).collect();
        values.sort_by_key(|&(index, _)| index);
        Self(values)
    }

    pub fn of_common_name(name: &str) -> Self {
        Self(vec![(COMMON_NAME, name.into())])
    }

    pub fn common_name(&self) -> Option<&str> {
        self.0.iter().find(|(index, _)| *index == COMMON_NAME).map(|(_, value)| value.as_str())
    }

    /// Of two patterns that match one name, the more specific gives the lesser key: the one with the
    /// earlier attribute, and then the one whose value is whole, or longer.
    pub fn generality(&self) -> impl Ord + use<> {
        let mut key: Vec<_> =
            self.0.iter().map(|(index, value)| (*index, value.contains('*'), Reverse(value.len()))).collect();
        key.push((usize::MAX, false, Reverse(0)));
        key.sort();
        key
    }

    /// Attributes that the pattern leaves out match anything, and one that repeats is matched in order.
    /// A pattern that cannot be read matches nothing.
    pub fn matches(&self, pattern: &str) -> bool {
        let (Ok(Self(wanted)), mut actual) = (pattern.parse(), self.0.iter().collect::<Vec<_>>()) else {
            return false;
        };
        wanted.iter().all(|(attribute, wanted)| {
            let place = actual.iter().position(|(own, _)| own == attribute);
            place.is_some_and(|place| {
                value_matches(&wanted.to_lowercase(), &actual.remove(place).1.to_lowercase())
            })
        })
    }
}

/// `*` is wild only at the start or the end.
fn value_matches(pattern: &str, value: &str) -> bool {
    let core = pattern.trim_matches('*');
    match (pattern.starts_with('*'), pattern.ends_with('*')) {
        (true, true) => value.contains(core),
        (true, false) => value.ends_with(core),
        (false, true) => value.starts_with(core),
        (false, false) => value == core,
    }
}

impl FromStr for DistinguishedName {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (mut in_quotes, mut is_escaped) = (false, false);
        let is_separator = |character| {
            let is_plain = !std::mem::replace(&mut is_escaped, character == '\\');
            in_quotes ^= is_plain && character == '"';
            is_plain && matches!(character, ',' | ';') && !in_quotes
        };
        let attribute = |part: &str| {
            let (name, value) = part.split_once('=').ok_or_else(|| format!("{part:?} is not NAME=value"))?;
            let is_named =
                |(_, names): &(&str, &[&str])| names.iter().any(|own| own.eq_ignore_ascii_case(name.trim()));
            let index = ATTRIBUTES
                .iter()
                .position(is_named)
                .ok_or_else(|| format!("{name:?} is not part of a certificate's name"))?;
            let value = value.trim();
            let value = value.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(value);
            Ok((index, value.replace("\\,", ",").replace("\\;", ";").replace("\\\"", "\"")))
        };
        text.split(is_separator)
            .filter(|part| !part.trim().is_empty())
            .map(attribute)
            .collect::<Result<_, _>>()
            .map(Self)
    }
}

impl fmt::Display for DistinguishedName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let part = |(index, value): &(usize, String)| match ATTRIBUTES[*index].1[0] {
            name if value.contains([',', ';', '"']) => format!("{name}=\"{}\"", value.replace('"', "\\\"")),
            name => format!("{name}={value}"),
        };
        f.pad(&self.0.iter().map(part).collect::<Vec<_>>().join(","))
    }
}
