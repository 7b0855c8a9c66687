//! A property's value as the bytes of a C variable, and from one type to another.

use weir_client::MqResult;
use weir_client::convert::{self, Form};
use weir_client::properties::PropertyValue::{self, *};

use crate::abi::*;
use crate::outcome::{ensure, fail};

pub fn from_bytes(kind: i32, bytes: &[u8], form: Form) -> MqResult<PropertyValue> {
    Ok(match kind {
        MQTYPE_NULL => native::<0>(bytes, form).map(|_| Null)?,
        MQTYPE_BOOLEAN => Boolean(native(bytes, form)? != [0; 4]),
        MQTYPE_INT8 => Int8(i8::from_ne_bytes(native(bytes, form)?)),
        MQTYPE_INT16 => Int16(i16::from_ne_bytes(native(bytes, form)?)),
        MQTYPE_INT32 => Int32(i32::from_ne_bytes(native(bytes, form)?)),
        MQTYPE_INT64 => Int64(i64::from_ne_bytes(native(bytes, form)?)),
        MQTYPE_FLOAT32 => Float32(f32::from_ne_bytes(native(bytes, form)?)),
        MQTYPE_FLOAT64 => Float64(f64::from_ne_bytes(native(bytes, form)?)),
        MQTYPE_BYTE_STRING => bytes.into(),
        MQTYPE_STRING => String(convert::decode(bytes, form)?.into()),
        _ => return Err(fail(MQRC_PROPERTY_TYPE_ERROR, format!("{kind} is not a type of property"))),
    })
}

pub fn to_bytes(value: &PropertyValue, form: Form) -> MqResult<Vec<u8>> {
    let mut number: Vec<u8> = match value {
        Null => Vec::new(),
        Boolean(value) => i32::from(*value).to_ne_bytes().into(),
        Int8(number) => number.to_ne_bytes().into(),
        Int16(number) => number.to_ne_bytes().into(),
        Int32(number) => number.to_ne_bytes().into(),
        Int64(number) => number.to_ne_bytes().into(),
        Float32(number) => number.to_ne_bytes().into(),
        Float64(number) => number.to_ne_bytes().into(),
        Bytes(bytes) => return Ok(bytes.clone()),
        String(text) => return convert::encode(text, form).map(Into::into),
    };
    swap_if_needed(&mut number, form);
    Ok(number)
}

fn native<const N: usize>(bytes: &[u8], form: Form) -> MqResult<[u8; N]> {
    let wrong = |_| fail(MQRC_BUFFER_LENGTH_ERROR, format!("a value of this type has {N} bytes"));
    let mut number: [u8; N] = bytes.try_into().map_err(wrong)?;
    swap_if_needed(&mut number, form);
    Ok(number)
}

fn swap_if_needed(number: &mut [u8], form: Form) {
    if form.is_big_endian() != Form::NATIVE.is_big_endian() {
        number.reverse();
    }
}

/// MQIMPO_CONVERT_TYPE: a number widens, and anything but null goes to and from a string.
pub fn as_type(value: PropertyValue, kind: i32) -> MqResult<PropertyValue> {
    let is_known = (MQTYPE_NULL..=MQTYPE_STRING).contains(&kind) && kind.count_ones() == 1;
    ensure(is_known, MQRC_PROPERTY_TYPE_ERROR, "that is not a type of property")?;
    let is_wider = kind > value.type_code();
    let text = match (value, kind) {
        (value, _) if value.type_code() == kind => return Ok(value),
        (Boolean(value), MQTYPE_STRING) => if value { "TRUE" } else { "FALSE" }.into(),
        (Float32(number), MQTYPE_FLOAT64) => return Ok(Float64(number.into())),
        (value @ (Boolean(_) | Int8(_) | Int16(_) | Int32(_)), MQTYPE_INT8..=MQTYPE_INT64) if is_wider => {
            value.to_string()
        }
        (String(text), MQTYPE_BOOLEAN | MQTYPE_INT8..=MQTYPE_FLOAT64) => text,
        (value, MQTYPE_STRING) if value != Null => value.to_string(),
        _ => return Err(fail(MQRC_PROP_CONV_NOT_SUPPORTED, "the property cannot be given in that type")),
    };
    let word = text.trim();
    let parsed = match kind {
        MQTYPE_BOOLEAN if word == "1" || word.eq_ignore_ascii_case("true") => Some(Boolean(true)),
        MQTYPE_BOOLEAN => (word == "0" || word.eq_ignore_ascii_case("false")).then_some(Boolean(false)),
        MQTYPE_INT8 => word.parse().ok().map(Int8),
        MQTYPE_INT16 => word.parse().ok().map(Int16),
        MQTYPE_INT32 => word.parse().ok().map(Int32),
        MQTYPE_INT64 => word.parse().ok().map(Int64),
        MQTYPE_FLOAT32 => word.parse().ok().map(Float32),
        MQTYPE_FLOAT64 => word.parse().ok().map(Float64),
        _ => Some(word.into()),
    };
    parsed.ok_or_else(|| fail(MQRC_PROP_NUMBER_FORMAT_ERROR, format!("{word:?} is not a value of that type")))
}
