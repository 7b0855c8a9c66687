//! The tokens of a selector. Each takes the white space after it.

use nom::branch::alt;
use nom::bytes::complete::{is_not, tag, tag_no_case, take_while};
use nom::character::complete::{char, digit1, hex_digit1, multispace0, one_of, satisfy};
use nom::combinator::{map_opt, not, opt, recognize, value, verify};
use nom::error::{ErrorKind, ParseError};
use nom::multi::many0;
use nom::number::complete::recognize_float;
use nom::sequence::{delimited, preceded, terminated};
use nom::{IResult, Parser};
use weir_types::PropertyValue;

/// Where parsing stopped, as the length of what was left, and why.
#[derive(Debug)]
pub(crate) struct Fault(pub usize, pub &'static str);

impl ParseError<&str> for Fault {
    fn from_error_kind(input: &str, _: ErrorKind) -> Self {
        Self(input.len(), "a value, a property's name or a parenthesis is expected")
    }

    fn append(_: &str, _: ErrorKind, other: Self) -> Self {
        other
    }
}

pub(crate) type Parsed<'a, T> = IResult<&'a str, T, Fault>;

fn token<'a, T>(
    parser: impl Parser<&'a str, Output = T, Error = Fault>,
) -> impl Parser<&'a str, Output = T, Error = Fault> {
    terminated(parser, multispace0)
}

pub(crate) fn symbol<'a>(text: &'static str) -> impl Parser<&'a str, Output = &'a str, Error = Fault> {
    token(tag(text))
}

pub(crate) fn keyword<'a>(text: &'static str) -> impl Parser<&'a str, Output = &'a str, Error = Fault> {
    verify(word, move |found: &str| found.eq_ignore_ascii_case(text))
}

fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || "_$.".contains(character)
}

pub(crate) fn word(input: &str) -> Parsed<'_, &str> {
    let first = satisfy(|first| first.is_alphabetic() || "_$".contains(first));
    token(recognize((first, take_while(is_in_word)))).parse(input)
}

pub(crate) fn string(input: &str) -> Parsed<'_, String> {
    let parts = many0(alt((is_not("'"), value("'", tag("''")))));
    token(delimited(char('\''), parts, char('\''))).map(|parts| parts.concat()).parse(input)
}

pub(crate) fn literal(input: &str) -> Parsed<'_, PropertyValue> {
    alt((
        string.map(PropertyValue::String),
        token(bytes).map(PropertyValue::Bytes),
        token(terminated(alt((hexadecimal, integer, float)), not(satisfy(is_in_word)))),
        value(true.into(), keyword("TRUE")),
        value(false.into(), keyword("FALSE")),
        value(PropertyValue::Null, keyword("NULL")),
    ))
    .parse(input)
}

/// `0x"2F1C"`, or `"0x2F1C"`.
fn bytes(input: &str) -> Parsed<'_, Vec<u8>> {
    let opening = alt((tag_no_case("0x\""), tag_no_case("\"0x")));
    map_opt(delimited(opening, hex_digit1, char('"')), |digits| hex::decode(digits).ok()).parse(input)
}

/// Too many digits for an integer make a byte string.
fn hexadecimal(input: &str) -> Parsed<'_, PropertyValue> {
    let read = |digits: &str| match digits.len() {
        ..=16 => u64::from_str_radix(digits, 16).ok().map(|number| number.cast_signed().into()),
        _ => hex::decode(digits).ok().map(PropertyValue::Bytes),
    };
    map_opt(delimited(tag_no_case("0x"), hex_digit1, opt(one_of("lL"))), read).parse(input)
}

/// As in Java, a leading zero makes it octal.
fn integer(input: &str) -> Parsed<'_, PropertyValue> {
    let read = |text: &str| {
        let radix = if text.trim_start_matches(['+', '-']).starts_with('0') { 8 } else { 10 };
        i64::from_str_radix(text, radix).ok().map(PropertyValue::Int64)
    };
    let digits = recognize(preceded(opt(one_of("+-")), digit1));
    map_opt(terminated(digits, (opt(one_of("lL")), not(satisfy(is_in_word)))), read).parse(input)
}

fn float(input: &str) -> Parsed<'_, PropertyValue> {
    let read = |(text, suffix): (&str, Option<char>)| match suffix {
        Some('f' | 'F') => text.parse().ok().map(PropertyValue::Float32),
        None if !text.contains(['.', 'e', 'E']) => None,
        _ => text.parse().ok().map(PropertyValue::Float64),
    };
    map_opt((recognize_float, opt(one_of("fFdD"))), read).parse(input)
}
