//! A rules table as entries of `KEYWORD(value)` items, each with the line that it is on.

use nom::branch::alt;
use nom::bytes::complete::{is_not, tag, take_while, take_while1};
use nom::character::complete::{char, space0};
use nom::combinator::{map, value};
use nom::multi::fold_many0;
use nom::sequence::delimited;
use nom::{IResult, Offset, Parser};

use super::TableError;

pub struct Item {
    /// In capitals.
    pub keyword: String,
    pub value: String,
    pub line: usize,
}

/// An entry's lines, joined.
#[derive(Default)]
struct Joined {
    text: String,
    /// Where in the text each line starts, and its number.
    lines: Vec<(usize, usize)>,
}

/// Each entry has at least one item.
pub fn entries(table: &str) -> Vec<Result<Vec<Item>, TableError>> {
    let (mut entries, mut joined, mut continuation) = (Vec::new(), Joined::default(), None);
    for (line, number) in table.lines().map(str::trim_end).zip(1..) {
        let indented = line.trim_start();
        if indented.is_empty() || line.starts_with('*') || continuation.is_none() && indented.starts_with('*')
        {
            continue;
        }
        joined.lines.push((joined.text.len(), number));
        joined.text += if continuation == Some('-') { line } else { indented };
        continuation = line.chars().next_back().filter(|last| matches!(last, '+' | '-'));
        if continuation.is_some() {
            joined.text.pop();
        } else {
            entries.push(std::mem::take(&mut joined).items());
        }
    }
    if let Some(&(_, line)) = joined.lines.last() {
        entries.push(Err(TableError { line, cause: "it is continued, and no line follows".into() }));
    }
    entries.retain(|entry| !entry.as_ref().is_ok_and(Vec::is_empty));
    entries
}

impl Joined {
    fn items(&self) -> Result<Vec<Item>, TableError> {
        let (mut items, mut rest) = (Vec::new(), self.text.as_str());
        loop {
            rest = rest.trim_start_matches(|character: char| character.is_whitespace() || character == ',');
            if rest.is_empty() {
                return Ok(items);
            }
            let offset = self.text.offset(rest);
            let (_, line) = self.lines[self.lines.partition_point(|&(start, _)| start <= offset) - 1];
            let Ok((after, (keyword, value))) = item(rest) else {
                let found: String = rest.chars().take(40).collect();
                let cause = format!("KEYWORD(value) or KEYWORD('value') is expected at {found:?}");
                return Err(TableError { line, cause });
            };
            items.push(Item { keyword: keyword.to_uppercase(), value, line });
            rest = after;
        }
    }
}

fn item(input: &str) -> IResult<&str, (&str, String)> {
    let keyword = take_while1(|character: char| character.is_ascii_alphabetic());
    let bare = map(take_while(|it: char| !it.is_whitespace() && !"(),'".contains(it)), String::from);
    (keyword, delimited((space0, char('('), space0), alt((quoted, bare)), (space0, char(')')))).parse(input)
}

fn quoted(input: &str) -> IResult<&str, String> {
    let text = fold_many0(alt((is_not("'"), value("'", tag("''")))), String::new, |text, part| text + part);
    delimited(char('\''), text, char('\'')).parse(input)
}
