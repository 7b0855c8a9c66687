//! Copies a structure field by field from one form to another.

use super::code_page::{self, decode, encode, is_wide};
use super::layout::Part;
use super::{Form, pcf};
use crate::{MqError, MqResult, Reason, Text};

const PREAMBLE_BYTES: usize = 12;

pub struct Header<'a> {
    pub converted: Vec<u8>,
    /// The offset of its Encoding and CodedCharSetId.
    pub described_at: Option<usize>,
    pub next_form: Form,
    pub next_format: Text<8>,
    pub rest: &'a [u8],
}

/// The converted header says that what follows it is still in the form that it came in.
pub fn header<'a>(layout: &[Part], bytes: &'a [u8], from: Form, to: Form) -> MqResult<Header<'a>> {
    let mut copier = Copier::new(bytes, from, to)?;
    let (mut described_at, mut next_form, mut next_format) = (None, from, Text::BLANK);
    let mut after_length = None;
    for part in layout {
        match *part {
            Part::Integers(count) => copier.numbers(count * 4, 4)?,
            Part::Characters(length) => copier.characters(length, from)?,
            Part::Bytes(length) => copier.numbers(length, 1)?,
            Part::Preamble => {
                copier.characters(4, from)?;
                copier.integer()?;
                let length = copier.count()?.checked_sub(PREAMBLE_BYTES).ok_or_else(malformed)?;
                let own = copier.take(length)?;
                after_length = Some(std::mem::replace(&mut copier.rest, own));
            }
            Part::Next | Part::NextFormat => {
                let at = copier.converted.len();
                let (encoding, ccsid) = (copier.integer()?, copier.integer()?);
                let format = copier.rest.get(..8).ok_or_else(malformed)?;
                next_format = Text::new(&decode(format, from)?);
                copier.characters(8, from)?;
                if matches!(part, Part::Next) {
                    (described_at, next_form) = (Some(at), Form { encoding, ..from }.with_ccsid(ccsid));
                }
                if described_at.is_some() && from != to {
                    overwrite(&mut copier.converted[at + 4..], next_form.ccsid, to);
                }
            }
            Part::OtherIntegers => copier.numbers(copier.rest.len(), 4)?,
            Part::OtherCharacters => copier.characters(copier.rest.len(), from)?,
            Part::OtherPcf => {
                copier.converted.extend(pcf::convert(std::mem::take(&mut copier.rest), from, to)?);
                let length = copier.converted.len() as i32;
                overwrite(&mut copier.converted[PREAMBLE_BYTES - 4..], length, to);
            }
            Part::Folders => copier.folders()?,
        }
    }
    if after_length.is_some() {
        copier.numbers(copier.rest.len(), 1)?;
    }
    let rest = after_length.unwrap_or(copier.rest);
    Ok(Header { converted: copier.converted, described_at, next_form, next_format, rest })
}

pub fn overwrite(field: &mut [u8], value: i32, form: Form) {
    field[..4].copy_from_slice(&if form.is_big_endian() { value.to_be_bytes() } else { value.to_le_bytes() });
}

pub fn malformed() -> MqError {
    Reason::FORMAT_ERROR.because("the data does not hold the structure that its format names")
}

pub struct Copier<'a> {
    pub rest: &'a [u8],
    pub converted: Vec<u8>,
    pub from: Form,
    pub to: Form,
}

impl<'a> Copier<'a> {
    pub fn new(bytes: &'a [u8], from: Form, to: Form) -> MqResult<Self> {
        from.check_byte_order(Reason::SOURCE_INTEGER_ENC_ERROR)?;
        to.check_byte_order(Reason::TARGET_INTEGER_ENC_ERROR)?;
        Ok(Self { rest: bytes, converted: Vec::new(), from, to })
    }

    pub fn take(&mut self, length: usize) -> MqResult<&'a [u8]> {
        self.rest.split_off(..length).ok_or_else(malformed)
    }

    /// Copies `length` bytes of numbers that each have `width` bytes.
    pub fn numbers(&mut self, length: usize, width: usize) -> MqResult<()> {
        let (start, numbers) = (self.converted.len(), self.take(length)?);
        self.converted.extend(numbers);
        if self.from.is_big_endian() != self.to.is_big_endian() {
            self.converted[start..].chunks_exact_mut(width).for_each(<[u8]>::reverse);
        }
        Ok(())
    }

    pub fn integer(&mut self) -> MqResult<i32> {
        let bytes = *self.rest.first_chunk().ok_or_else(malformed)?;
        self.numbers(4, 4)?;
        Ok(if self.from.is_big_endian() { i32::from_be_bytes(bytes) } else { i32::from_le_bytes(bytes) })
    }

    pub fn count(&mut self) -> MqResult<usize> {
        self.integer()?.try_into().map_err(|_| malformed())
    }

    /// A field of fixed length, whose padding gives way to text that grows.
    fn characters(&mut self, length: usize, from: Form) -> MqResult<()> {
        if from.ccsid == self.to.ccsid {
            return self.numbers(length, 1);
        }
        for (form, reason) in [(from, Reason::SOURCE_CCSID_ERROR), (self.to, Reason::TARGET_CCSID_ERROR)] {
            if is_wide(form) {
                return Err(reason.because("the text fields of a header cannot be UTF-16"));
            }
        }
        let blank = encode(" ", self.to)?[0];
        let text = self.take(length)?.split(|&byte| byte == 0).next().unwrap_or_default();
        let mut field = code_page::text(text, from, self.to)?.into_owned();
        if field.iter().skip(length).any(|&byte| byte != blank) {
            return Err(Reason::CONVERTED_STRING_TOO_BIG.because("converted text outgrows a header's field"));
        }
        field.resize(length, blank);
        self.converted.extend(field);
        Ok(())
    }

    fn folders(&mut self) -> MqResult<()> {
        let ccsid = self.integer()?;
        let width = if is_wide(self.from.with_ccsid(ccsid)) { 2 } else { 1 };
        while !self.rest.is_empty() {
            let length = self.count()?;
            self.numbers(length, width)?;
        }
        Ok(())
    }
}
