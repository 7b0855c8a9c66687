//! MQXCNVC, mqPad and mqTrim.

use weir_client::MqResult;
use weir_client::convert::{self, Form};

use crate::abi::*;
use crate::connection::Connection;
use crate::outcome::{Warning, ensure, ensure_options};
use crate::pointer::{BUFFER_REASONS, Pointer};

pub fn mqxcnvc(
    connection: i32,
    options: i32,
    source_ccsid: i32,
    source_length: i32,
    source: Pointer<u8>,
    target_ccsid: i32,
    target_length: i32,
    target: Pointer<u8>,
    data_length: Pointer<i32>,
) -> MqResult<Warning> {
    if !matches!(connection, MQHC_DEF_HCONN | MQHC_UNASSOCIATED_HCONN) {
        Connection::find(connection)?;
    }
    let defaults = MQDCC_DEFAULT_CONVERSION | MQDCC_INT_DEFAULT_CONVERSION;
    ensure_options(
        options,
        defaults | MQDCC_FILL_TARGET_BUFFER | MQDCC_SOURCE_ENC_MASK | MQDCC_TARGET_ENC_MASK,
    )?;
    let source = source.buffer(source_length, (MQRC_SOURCE_BUFFER_ERROR, MQRC_SOURCE_LENGTH_ERROR))?;
    let target = target.buffer(target_length, (MQRC_TARGET_BUFFER_ERROR, MQRC_TARGET_LENGTH_ERROR))?;
    data_length.required(MQRC_DATA_LENGTH_ERROR, "DataLength")?;
    ensure(source_ccsid >= 0, MQRC_SOURCE_CCSID_ERROR, "the source's CCSID is negative")?;
    ensure(target_ccsid >= 0, MQRC_TARGET_CCSID_ERROR, "the target's CCSID is negative")?;
    let form =
        |ccsid, mask, factor| Form { encoding: (options & mask) / factor, ..Form::NATIVE }.with_ccsid(ccsid);
    let from = form(source_ccsid, MQDCC_SOURCE_ENC_MASK, MQDCC_SOURCE_ENC_FACTOR);
    let to = form(target_ccsid, MQDCC_TARGET_ENC_MASK, MQDCC_TARGET_ENC_FACTOR);

    let text = convert::decode(source.bytes(), from)?;
    let fills = options & MQDCC_FILL_TARGET_BUFFER != 0;
    // Padding is made again, so none of it need fit.
    let text = if fills { text.trim_end_matches([' ', '\0']) } else { &text };
    let whole = convert::encode(text, to)?;
    let fits = whole.len() <= target.length;
    let converted = if fits { whole } else { convert::encode(longest_start(text, to, target.length), to)? };
    if fills {
        target.write_padded(&converted, &convert::encode(" ", to)?);
    } else {
        target.write(&converted);
    }
    data_length.set(if fills { target.length } else { converted.len() } as i32);
    Ok(Warning::unless(fits, MQRC_CONVERTED_MSG_TOO_BIG, "the converted text is longer than the buffer"))
}

/// As many whole characters as take at most `length` bytes once converted.
fn longest_start(text: &str, to: Form, length: usize) -> &str {
    let start = |end| &text[..text.floor_char_boundary(end)];
    let (mut fits, mut too_long) = (0, text.len());
    while fits + 1 < too_long {
        let middle = usize::midpoint(fits, too_long);
        match convert::encode(start(middle), to) {
            Ok(bytes) if bytes.len() <= length => fits = middle,
            _ => too_long = middle,
        }
    }
    start(fits)
}

pub fn mq_pad(string: Pointer<u8>, length: i32, buffer: Pointer<u8>) -> MqResult<Warning> {
    let buffer = buffer.buffer(length, BUFFER_REASONS)?;
    let string = string.required(MQRC_STRING_ERROR, "the string")?.string(buffer.length + 1);
    let fits = buffer.write_padded(string.bytes(), b" ");
    Ok(Warning::unless(fits, MQRC_STRING_TRUNCATED, "the string is longer than the buffer"))
}

pub fn mq_trim(length: i32, buffer: Pointer<u8>, string: Pointer<u8>) -> MqResult<()> {
    let text = buffer.string(buffer.buffer(length, BUFFER_REASONS)?.length);
    let trimmed = [text.bytes().trim_ascii_end(), b"\0"].concat();
    string.buffer(trimmed.len() as i32, (MQRC_STRING_ERROR, MQRC_STRING_ERROR))?.write(&trimmed);
    Ok(())
}
