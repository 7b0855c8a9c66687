//! Lines to statements: comments, continuations and `;`. Lines are joined before they are
//! tokenized, since a continuation may split a keyword or a quoted string.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Read};
use std::mem;

use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};
use weir_objects::{Class, Command, Kind, Syntax};

use crate::SyntaxError;
use crate::error::Fault;

const COMMAND_BYTES_MAX: usize = 64 << 10;
const ECHOED_BYTES_MAX: usize = 256;
const BLANKS: [char; 2] = [' ', '\t'];

/// One command with the lines it came from, or a line that holds no command.
#[derive(Debug, Default)]
pub struct Statement {
    pub lines: Vec<EchoedLine>,
    text: String,
    pieces: Vec<Piece>,
    /// A fault found while reading, which stands in for parsing.
    unreadable: Option<&'static str>,
}

#[derive(Debug)]
pub struct EchoedLine {
    pub text: String,
    pub starts_command: bool,
}

/// Where a stretch of the joined text came from.
#[derive(Debug)]
struct Piece {
    offset: usize,
    line: usize,
    column: usize,
}

impl Statement {
    pub fn is_empty(&self) -> bool {
        self.unreadable.is_none() && self.text.trim_matches(BLANKS).is_empty()
    }

    pub fn is_end(&self) -> bool {
        ["END", "EXIT", "QUIT"].iter().any(|word| self.text.trim_matches(BLANKS).eq_ignore_ascii_case(word))
    }

    /// With its continuations joined.
    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn line(&self) -> usize {
        self.pieces.first().map_or(0, |piece| piece.line)
    }

    pub fn parse(&self) -> Result<Command, SyntaxError> {
        let parsed = match self.unreadable {
            Some(message) => Err(Fault { at: &self.text[..0], message: message.into() }),
            None => crate::grammar::items(&self.text).and_then(|items| crate::resolve::command(&items)),
        };
        parsed.map_err(|fault| self.locate(fault))
    }

    fn locate(&self, fault: Fault) -> SyntaxError {
        let offset = fault.at.as_ptr().addr() - self.text.as_ptr().addr();
        let piece =
            self.pieces.iter().rfind(|piece| piece.offset <= offset).expect("the first piece is at 0");
        SyntaxError {
            line: piece.line,
            column: piece.column + self.text[piece.offset..offset].chars().count(),
            message: fault.message,
            segment: without_secrets(self.text[..offset + fault.at.len()].trim_matches(BLANKS)),
        }
    }

    fn has_begun(&self) -> bool {
        !self.pieces.is_empty()
    }
}

/// Where the first keyword that takes a secret ends, if there is one.
pub fn first_secret(text: &str) -> Option<usize> {
    let text = text.to_ascii_uppercase();
    let rows = Class::STORED.iter().flat_map(|class| class.kinds()).flat_map(Kind::attributes);
    let keywords =
        rows.filter(|(_, row)| matches!(row.syntax, Syntax::Secret(_))).map(|(attr, _)| <&str>::from(attr));
    keywords.filter_map(|keyword| Some(text.find(keyword)? + keyword.len())).min()
}

/// What follows such a keyword cannot be trusted to parse, so none of it is shown.
fn without_secrets(text: &str) -> String {
    first_secret(text).map_or_else(|| text.into(), |end| format!("{}...", &text[..end]))
}

/// Takes lines one at a time, as a terminal gives them.
#[derive(Default)]
pub struct Assembler {
    line_number: usize,
    current: Statement,
    in_quotes: bool,
    keeps_indent: bool,
    finished: VecDeque<Statement>,
}

impl Assembler {
    pub fn push(&mut self, line: &str) {
        self.line_number += 1;
        let too_long = self.current.text.len() + line.len() > COMMAND_BYTES_MAX;
        let is_comment = self.is_comment(line) && !line.contains('\r');
        let starts_command = !is_comment && !self.current.has_begun();
        if self.current.unreadable.is_none() && self.current.lines.len() < COMMAND_BYTES_MAX {
            let shown = if too_long { &line[..line.floor_char_boundary(ECHOED_BYTES_MAX)] } else { line };
            self.current.lines.push(EchoedLine { text: shown.into(), starts_command });
        }
        if is_comment {
            if !self.current.has_begun() {
                self.end_statement();
            }
        } else if too_long || self.current.unreadable.is_some() {
            self.append(line, &line[..0]);
            self.current.unreadable = Some("A command may hold at most 65536 bytes.");
            if !line.trim_end_matches(BLANKS).ends_with(['+', '-']) {
                self.end_statement();
            }
        } else {
            self.push_command_text(line);
        }
    }

    pub fn end_input(&mut self) {
        if self.current.has_begun() {
            self.current
                .unreadable
                .get_or_insert("The input ends, but this command's last line asks to be continued.");
            self.end_statement();
        }
    }

    pub fn is_mid_command(&self) -> bool {
        self.current.has_begun()
    }

    pub fn pop(&mut self) -> Option<Statement> {
        self.finished.pop_front()
    }

    fn is_comment(&self, line: &str) -> bool {
        let content = line.trim_start_matches(BLANKS);
        // An indented `*` is a comment too, unless it can only be a value.
        let expects_value = self.in_quotes || self.current.text.trim_end_matches(BLANKS).ends_with('(');
        content.is_empty() || line.starts_with('*') || content.starts_with('*') && !expects_value
    }

    fn push_command_text(&mut self, line: &str) {
        let mut rest = if self.keeps_indent { line } else { line.trim_start_matches(BLANKS) };
        while let Some(end) = self.find_semicolon(rest) {
            self.append(line, &rest[..end]);
            self.end_statement();
            rest = rest[end + 1..].trim_start_matches(BLANKS);
            if self.is_comment(rest) {
                return;
            }
        }
        let rest = rest.trim_end_matches(BLANKS);
        let continued = rest.strip_suffix(['+', '-']);
        self.append(line, continued.unwrap_or(rest));
        self.keeps_indent = rest.ends_with('-');
        if continued.is_none() {
            self.end_statement();
        }
    }

    fn find_semicolon(&mut self, text: &str) -> Option<usize> {
        text.bytes().position(|byte| {
            self.in_quotes ^= byte == b'\'';
            byte == b';' && !self.in_quotes
        })
    }

    fn append(&mut self, line: &str, part: &str) {
        if part.is_empty() && self.current.has_begun() {
            return;
        }
        let column = line[..part.as_ptr().addr() - line.as_ptr().addr()].chars().count() + 1;
        self.current.pieces.push(Piece { offset: self.current.text.len(), line: self.line_number, column });
        self.current.text.push_str(part);
    }

    fn end_statement(&mut self) {
        self.finished.push_back(mem::take(&mut self.current));
        (self.in_quotes, self.keeps_indent) = (false, false);
    }
}

/// The statements of a file or a pipe, in UTF-8 or, after a byte-order mark, UTF-16.
pub struct Script<R> {
    reader: BufReader<DecodeReaderBytes<R, Vec<u8>>>,
    assembler: Assembler,
}

impl<R: Read> Script<R> {
    pub fn new(reader: R) -> Self {
        let decoded = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(reader);
        Self { reader: BufReader::with_capacity(COMMAND_BYTES_MAX, decoded), assembler: Assembler::default() }
    }

    /// The statements that hold commands, as far as END.
    pub fn commands(self) -> impl Iterator<Item = io::Result<Statement>> {
        self.take_while(|read| !read.as_ref().is_ok_and(Statement::is_end))
            .filter(|read| !read.as_ref().is_ok_and(Statement::is_empty))
    }

    /// The next statement, if it can be had without waiting for input.
    pub fn next_at_hand(&mut self) -> io::Result<Option<Statement>> {
        while self.assembler.finished.is_empty() && self.reader.buffer().contains(&b'\n') {
            self.read_line()?;
        }
        Ok(self.assembler.pop())
    }

    fn read_line(&mut self) -> io::Result<bool> {
        let mut line = Vec::new();
        if self.reader.by_ref().take(COMMAND_BYTES_MAX as u64 + 2).read_until(b'\n', &mut line)? == 0 {
            self.assembler.end_input();
            return Ok(false);
        }
        if line.len() > COMMAND_BYTES_MAX && !line.ends_with(b"\n") {
            self.reader.skip_until(b'\n')?;
        }
        let text = String::from_utf8_lossy(&line);
        // A carriage return alone ends a line too, or a first comment would swallow such a script.
        let lines_max = if line.len() > COMMAND_BYTES_MAX { 1 } else { usize::MAX };
        text.trim_end_matches(['\n', '\r'])
            .splitn(lines_max, '\r')
            .for_each(|line| self.assembler.push(line));
        Ok(true)
    }
}

impl<R: Read> Iterator for Script<R> {
    type Item = io::Result<Statement>;

    fn next(&mut self) -> Option<Self::Item> {
        while self.assembler.finished.is_empty() {
            match self.read_line() {
                Ok(true) => {}
                Ok(false) => break,
                Err(error) => return Some(Err(error)),
            }
        }
        self.assembler.pop().map(Ok)
    }
}
