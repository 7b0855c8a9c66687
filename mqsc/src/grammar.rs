//! A statement as a list of items: `KEYWORD` or `KEYWORD(value, ...)`.

use nom::branch::alt;
use nom::bytes::complete::{is_not, tag, take_while, take_while1};
use nom::character::complete::{char, space0};
use nom::combinator::{consumed, cut, opt, value};
use nom::multi::{fold_many0, many0};
use nom::sequence::{delimited, preceded, terminated};
use nom::{IResult, Parser};

use crate::error::{Fault, fault};

pub(crate) struct Item<'a> {
    pub source: &'a str,
    /// In upper case.
    pub keyword: String,
    pub values: Option<Vec<Word<'a>>>,
}

pub(crate) struct Word<'a> {
    pub source: &'a str,
    /// In upper case, unless it was quoted.
    pub text: String,
}

pub(crate) fn items(text: &str) -> Result<Vec<Item<'_>>, Fault<'_>> {
    if let Some((start, found)) = text.match_indices(char::REPLACEMENT_CHARACTER).next() {
        return fault(&text[start..start + found.len()], "This is not UTF-8 text. Save the script as UTF-8.");
    }
    match preceded(separators, many0(terminated(item, separators))).parse(text) {
        Ok(("", items)) if items.is_empty() => fault(text, "There is no command here."),
        Ok(("", items)) => Ok(items),
        Ok((rest, _)) => unexpected(rest, false),
        Err(nom::Err::Error(error) | nom::Err::Failure(error)) => unexpected(error.input, true),
        Err(nom::Err::Incomplete(_)) => unreachable!("only complete parsers are used"),
    }
}

fn separators(input: &str) -> IResult<&str, &str> {
    take_while(|character| matches!(character, ' ' | '\t' | ',')).parse(input)
}

fn item(input: &str) -> IResult<&str, Item<'_>> {
    let keyword = take_while1(|character: char| character.is_ascii_alphanumeric());
    let values =
        delimited((space0, char('('), separators), many0(terminated(word, separators)), cut(char(')')));
    (keyword, opt(values))
        .map(|(source, values): (&str, _)| Item { source, keyword: source.to_ascii_uppercase(), values })
        .parse(input)
}

fn word(input: &str) -> IResult<&str, Word<'_>> {
    let bare =
        take_while1(|character: char| character.is_ascii_alphanumeric() || "./_%*+-:@?".contains(character));
    consumed(alt((quoted, bare.map(str::to_ascii_uppercase))))
        .map(|(source, text)| Word { source, text })
        .parse(input)
}

fn quoted(input: &str) -> IResult<&str, String> {
    let content =
        fold_many0(alt((is_not("'"), value("'", tag("''")))), String::new, |text, part| text + part);
    delimited(char('\''), content, char('\'')).parse(input)
}

fn unexpected<T>(rest: &str, in_parentheses: bool) -> Result<T, Fault<'_>> {
    let Some(character) = rest.chars().next() else {
        return fault(rest, "A closing parenthesis is missing.");
    };
    let message = match character {
        '\'' if in_parentheses => {
            "This quote is never closed. Inside quotes, write an apostrophe as ''.".into()
        }
        '‘' | '’' | '“' | '”' => {
            format!("The curly quote {character} does not quote. Use the straight quote '.")
        }
        '"' => "A double quote does not quote. Use the single quote '.".into(),
        '\u{a0}' | '\u{202f}' => "A no-break space is not a blank. Use a plain space.".into(),
        '\0' => "A NUL is not text. Save the script as UTF-8.".into(),
        '#' | '*' if !in_parentheses => "A comment is a line of its own that starts with *.".into(),
        '$' | '{' | '<' => {
            format!("{character} starts what looks like a placeholder that was never expanded.")
        }
        _ if in_parentheses => {
            format!("{character:?} needs quotes round its value, or a closing parenthesis is missing.")
        }
        _ => format!("A keyword is expected here, not {character:?}."),
    };
    fault(&rest[..character.len_utf8()], message)
}
