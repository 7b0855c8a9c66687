//! PCF to bytes.

use super::structure::*;
use super::{Data, Field, HEADER_BYTES, Pcf};

const UTF_8: i32 = 1208;

impl Pcf {
    pub fn encode(&self) -> Vec<u8> {
        let is_plain = |(_, data): &Field| {
            !matches!(data, Data::Filter(..) | Data::Group(_) | Data::Integer64(_) | Data::Integers64(_))
        };
        let version = if self.fields.iter().all(is_plain) { 1 } else { 3 };
        let header = [
            self.kind,
            HEADER_BYTES,
            version,
            self.command,
            self.sequence_number,
            self.is_last.into(),
            self.completion,
            self.reason,
        ];
        let mut bytes = integers(&header);
        bytes.extend((self.fields.len() as i32).to_le_bytes());
        self.fields.iter().for_each(|field| encode(field, &mut bytes));
        bytes
    }
}

fn integers(values: &[i32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

fn encode((selector, data): &Field, bytes: &mut Vec<u8>) {
    let (structure, fixed, mut rest) = parts(data);
    rest.resize(rest.len().next_multiple_of(4), 0);
    bytes.extend(integers(&[structure, (12 + 4 * fixed.len() + rest.len()) as i32, *selector]));
    bytes.extend(integers(&fixed));
    bytes.extend(rest);
    if let Data::Group(fields) = data {
        fields.iter().for_each(|field| encode(field, bytes));
    }
}

/// The structure's type, its integers after the selector, and its variable part.
fn parts(data: &Data) -> (i32, Vec<i32>, Vec<u8>) {
    match data {
        Data::Integer(value) => (INTEGER, vec![*value], Vec::new()),
        Data::Integer64(value) => (INTEGER64, vec![0], value.to_le_bytes().into()),
        Data::Integers(values) => (INTEGER_LIST, vec![values.len() as i32], integers(values)),
        Data::Integers64(values) => (
            INTEGER64_LIST,
            vec![values.len() as i32],
            values.iter().flat_map(|value| value.to_le_bytes()).collect(),
        ),
        Data::Text(text) => (STRING, vec![UTF_8, text.len() as i32], text.clone().into()),
        Data::Texts(texts) => {
            let width = texts.iter().map(String::len).max().unwrap_or(0);
            let padded =
                texts.iter().flat_map(|text| text.bytes().chain(std::iter::repeat(b' ')).take(width));
            (STRING_LIST, vec![UTF_8, texts.len() as i32, width as i32], padded.collect())
        }
        Data::Bytes(bytes) => (BYTE_STRING, vec![bytes.len() as i32], bytes.clone()),
        Data::Group(fields) => (GROUP, vec![fields.len() as i32], Vec::new()),
        Data::Filter(operator, operand) => {
            let (structure, fixed, rest) = parts(operand);
            let filter = match structure {
                STRING => STRING_FILTER,
                BYTE_STRING => BYTE_STRING_FILTER,
                _ => INTEGER_FILTER,
            };
            (filter, [vec![*operator], fixed].concat(), rest)
        }
    }
}
