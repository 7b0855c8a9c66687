//! Text from one CCSID to another. The tables are those of the C library's iconv.

use std::borrow::Cow;

use iconv_native::ConvertError;

use super::{Form, UTF_8};
use crate::{MqError, MqResult, Reason};

const CHARACTER_BYTES_MAX: usize = 4;

pub fn decode(bytes: &[u8], from: Form) -> MqResult<Cow<'_, str>> {
    match text(bytes, from, Form::NATIVE)? {
        Cow::Borrowed(bytes) => str::from_utf8(bytes).ok().map(Cow::Borrowed),
        Cow::Owned(bytes) => String::from_utf8(bytes).ok().map(Cow::Owned),
    }
    .ok_or_else(|| Reason::NOT_CONVERTED.because("the text is not valid UTF-8"))
}

pub fn encode(string: &str, to: Form) -> MqResult<Cow<'_, [u8]>> {
    text(string.as_bytes(), Form::NATIVE, to)
}

/// UTF-16 takes its byte order from the encoding, unless it starts with a byte order mark.
pub fn text(bytes: &[u8], from: Form, to: Form) -> MqResult<Cow<'_, [u8]>> {
    let (source, target) = (iconv_name(from), iconv_name(to));
    if source == target {
        return Ok(Cow::Borrowed(bytes));
    }
    let (source, bytes) = match bytes {
        [0xfe, 0xff, rest @ ..] if is_wide(from) => ("UTF-16BE".into(), rest),
        [0xff, 0xfe, rest @ ..] if is_wide(from) => ("UTF-16LE".into(), rest),
        _ => (source, bytes),
    };
    iconv_native::convert(bytes, &source, &target).map(Cow::Owned).map_err(|error| explain(error, from, to))
}

/// For text that may end in the middle of a character, which is dropped.
pub(super) fn cut_text(bytes: &[u8], from: Form, to: Form) -> MqResult<Cow<'_, [u8]>> {
    let without = |count| text(&bytes[..bytes.len().saturating_sub(count)], from, to);
    (1..CHARACTER_BYTES_MAX).fold(without(0), |result, count| result.or_else(|_| without(count)))
}

/// Whether even a letter takes two bytes.
pub(super) fn is_wide(form: Form) -> bool {
    matches!(form.ccsid, 1200..=1203 | 13488 | 17584)
}

fn explain(error: ConvertError, from: Form, to: Form) -> MqError {
    let unknown =
        |reason: Reason, form: Form| reason.because(format!("CCSID {} is not supported", form.ccsid));
    match error {
        ConvertError::InvalidInput => Reason::NOT_CONVERTED.because(format!(
            "the text is not valid in CCSID {}, or has a character that CCSID {} lacks",
            from.ccsid, to.ccsid
        )),
        _ if iconv_native::convert([], &iconv_name(from), "UTF-8").is_err() => {
            unknown(Reason::SOURCE_CCSID_ERROR, from)
        }
        _ => unknown(Reason::TARGET_CCSID_ERROR, to),
    }
}

fn iconv_name(form: Form) -> Cow<'static, str> {
    Cow::Borrowed(match form.ccsid {
        UTF_8 => "UTF-8",
        1201 => "UTF-16BE",
        1202 | 1203 => "UTF-16LE",
        _ if is_wide(form) && form.is_big_endian() => "UTF-16BE",
        _ if is_wide(form) => "UTF-16LE",
        913 => "ISO-8859-3",
        914 => "ISO-8859-4",
        919 => "ISO-8859-10",
        923 => "ISO-8859-15",
        878 => "KOI8-R",
        950 => "BIG5",
        954 | 5050 => "EUC-JP",
        970 => "EUC-KR",
        1051 => "HP-ROMAN8",
        1386 => "GBK",
        1392 | 5488 => "GB18030",
        page @ 1250..=1258 => return format!("CP{page}").into(),
        // The same Windows pages, as registered again with the euro sign.
        page @ 5346..=5354 => return format!("CP{}", page - 4096).into(),
        page => return format!("IBM{page:03}").into(),
    })
}
