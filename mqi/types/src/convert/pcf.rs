//! Converts PCF in place of decoding it, so that padding and every header field come through.

use std::mem;

use super::Form;
use super::code_page::{encode, text};
use super::structure::{Copier, malformed, overwrite};
use crate::pcf::HEADER_BYTES;
use crate::pcf::structure::*;
use crate::{MESSAGE_BYTES_MAX, MqResult, Reason};

/// Type, StrucLength and Parameter.
const PREAMBLE_BYTES: usize = 12;

pub fn convert(bytes: &[u8], from: Form, to: Form) -> MqResult<Vec<u8>> {
    let mut copier = Copier::new(bytes, from, to)?;
    copier.numbers(HEADER_BYTES as usize, 4)?;
    while !copier.rest.is_empty() {
        let start = copier.converted.len();
        let (structure, length, _) = (copier.integer()?, copier.count()?, copier.integer()?);
        let own = copier.take(length.checked_sub(PREAMBLE_BYTES).ok_or_else(malformed)?)?;
        let after = mem::replace(&mut copier.rest, own);
        parameter(&mut copier, structure)?;
        copier.rest = after;
        let length = (copier.converted.len() - start).next_multiple_of(4);
        copier.converted.resize(start + length, 0);
        overwrite(&mut copier.converted[start + 4..], length as i32, to);
    }
    Ok(copier.converted)
}

fn parameter(copier: &mut Copier, structure: i32) -> MqResult<()> {
    if matches!(structure, INTEGER_FILTER | STRING_FILTER | BYTE_STRING_FILTER) {
        copier.integer()?;
    }
    let width = match structure {
        STRING | STRING_FILTER => return strings(copier, false),
        STRING_LIST => return strings(copier, true),
        INTEGER | INTEGER_LIST | INTEGER_FILTER | GROUP => 4,
        INTEGER64 | INTEGER64_LIST => 8,
        BYTE_STRING | BYTE_STRING_FILTER => 1,
        _ => return Err(malformed()),
    };
    copier.integer()?;
    copier.numbers(copier.rest.len(), width)
}

fn strings(copier: &mut Copier, is_list: bool) -> MqResult<()> {
    let (ccsid_at, to) = (copier.converted.len(), copier.to);
    let ccsid = copier.integer()?;
    if ccsid > 0 {
        overwrite(&mut copier.converted[ccsid_at..], to.ccsid, to);
    }
    let count = if is_list { copier.count()? } else { 1 };
    let (length_at, length) = (copier.converted.len(), copier.count()?);
    let (from, items) = (copier.from.with_ccsid(ccsid), copier.take(count * length)?);
    let items = items.chunks(length.max(1)).map(|item| text(item, from, to)).collect::<MqResult<Vec<_>>>()?;
    let width = items.iter().map(|item| item.len()).max().unwrap_or(length);
    if copier.converted.len() + width * items.len() > MESSAGE_BYTES_MAX {
        return Err(
            Reason::CONVERTED_MSG_TOO_BIG.because("once converted, the message is longer than any may be")
        );
    }
    overwrite(&mut copier.converted[length_at..], width as i32, to);
    let blank = encode(" ", to)?;
    for item in items {
        copier.converted.extend(item.iter().chain(blank.iter().cycle()).take(width));
    }
    Ok(())
}
