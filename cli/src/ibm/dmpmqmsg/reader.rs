//! Reads IBM's file format, a message at a time.
//!
//! A message is `A` lines or an `N` line, then `X`, `S` and `T` lines of data. Blank lines and
//! comments mean nothing. Whatever else is found is an error, since skipping it would alter a message.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};

use anyhow::{Context, bail, ensure};
use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};
use weir_client::{Descriptor, MESSAGE_BYTES_MAX, Message};

use super::attributes::{self, EXACT, Field, TEXT_CODES};
use super::writer::HEADING;

/// Room for the longest message on one `X` line.
const LINE_BYTES_MAX: usize = 2 * MESSAGE_BYTES_MAX + 16;

pub struct Reader {
    path: String,
    input: BufReader<DecodeReaderBytes<File, Vec<u8>>>,
    line: Vec<u8>,
    line_number: u64,
    /// `line` ended the last message, and starts the next.
    is_line_held: bool,
    /// A program wrote the file, so a last line without its end means that some is missing.
    has_heading: bool,
}

impl Reader {
    pub fn open(path: String) -> anyhow::Result<Self> {
        let file = File::open(&path).with_context(|| format!("cannot open {path}"))?;
        let decoded = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(file);
        let input = BufReader::with_capacity(64 << 10, decoded);
        Ok(Self { path, input, line: Vec::new(), line_number: 0, is_line_held: false, has_heading: false })
    }

    pub fn next_message(&mut self) -> anyhow::Result<Option<Message>> {
        self.parse_message().with_context(|| format!("line {} of {}", self.line_number, self.path))
    }

    fn parse_message(&mut self) -> anyhow::Result<Option<Message>> {
        let mut draft = Draft::default();
        while std::mem::take(&mut self.is_line_held) || self.read_line()? {
            match &self.line[..] {
                [b'A' | b'N', ..] if draft.body.is_some() => {
                    self.is_line_held = true;
                    break;
                }
                line => draft.add(line)?,
            }
        }
        ensure!(draft.body.is_some() || !draft.is_begun, "the file ends before the message's data");
        Ok(draft.body.map(|body| Message::described(draft.descriptor, body)))
    }

    fn read_line(&mut self) -> anyhow::Result<bool> {
        self.line.clear();
        if self.input.by_ref().take(LINE_BYTES_MAX as u64).read_until(b'\n', &mut self.line)? == 0 {
            return Ok(false);
        }
        self.line_number += 1;
        ensure!(self.line.len() < LINE_BYTES_MAX, "the line is longer than any message");
        let is_ended = self.line.pop_if(|last| *last == b'\n').is_some();
        self.line.pop_if(|last| *last == b'\r');
        let is_data = matches!(self.line[..], [b'X' | b'S' | b'T', ..]);
        ensure!(
            is_ended || !is_data || !self.has_heading,
            "the line has no end, so the file seems cut short"
        );
        self.has_heading |= self.line.starts_with(HEADING.as_bytes());
        Ok(true)
    }
}

#[derive(Default)]
struct Draft {
    descriptor: Descriptor,
    is_begun: bool,
    codes_seen: Vec<&'static str>,
    body: Option<Vec<u8>>,
}

impl Draft {
    fn add(&mut self, line: &[u8]) -> anyhow::Result<()> {
        match line {
            [b'*', ..] => line.strip_prefix(EXACT.as_bytes()).into_iter().for_each(|rest| self.restore(rest)),
            [b'A', b' ', rest @ ..] => self.set_attribute(rest)?,
            [b'N', rest @ ..] if rest.trim_ascii().is_empty() => {
                ensure!(!self.is_begun, "the message before this line has no data");
                self.is_begun = true;
            }
            [kind @ (b'X' | b'S' | b'T'), b' ', rest @ ..] => self.add_data(*kind, rest)?,
            [kind @ (b'X' | b'S' | b'T')] => self.add_data(*kind, b"")?,
            _ if line.trim_ascii().is_empty() => {}
            _ => bail!("a line starts with A, N, X, S or T and a blank, or with *"),
        }
        Ok(())
    }

    fn set_attribute(&mut self, line: &[u8]) -> anyhow::Result<()> {
        let (written, value) = split_word(line);
        let as_text = TEXT_CODES.into_iter().find(|(_, text)| text.as_bytes() == written);
        let wanted = as_text.map_or(written, |(hex, _)| hex.as_bytes());
        let (code, field) = attributes::fields(&mut self.descriptor)
            .into_iter()
            .find(|(code, _)| code.as_bytes() == wanted)
            .with_context(|| format!("\"{}\" is not an attribute", excerpt(written)))?;
        ensure!(!self.codes_seen.contains(&code), "{code} comes twice with no data between");
        self.codes_seen.push(code);
        self.is_begun = true;
        let (field, bytes, padding) = match field {
            _ if value.trim_ascii().is_empty() => return Ok(()),
            Field::Number(field) => {
                let number = str::from_utf8(value).ok().and_then(|text| text.trim().parse().ok());
                *field =
                    number.with_context(|| format!("{code} needs a number, not \"{}\"", excerpt(value)))?;
                return Ok(());
            }
            Field::Hex(field) if as_text.is_none() => {
                // The default's own filler: zeros in an id, and blanks in application data.
                let padding = field[0];
                (field, decode_hex(value.trim_ascii())?, padding)
            }
            Field::Hex(field) | Field::Text(field) => (field, value.trim_ascii_end().to_vec(), b' '),
        };
        ensure!(bytes.len() <= field.len(), "{code} holds {} bytes, not {}", field.len(), bytes.len());
        field.fill(padding);
        field[..bytes.len()].copy_from_slice(&bytes);
        Ok(())
    }

    /// Does nothing if the `A` line has been edited since, or if this is some other comment.
    fn restore(&mut self, line: &[u8]) {
        let (wanted, digits) = split_word(line);
        let mut fields = attributes::fields(&mut self.descriptor).into_iter();
        if let Some((_, Field::Text(field))) = fields.find(|(code, _)| code.as_bytes() == wanted)
            && let Ok(exact) = hex::decode(digits.trim_ascii())
            && exact.len() == field.len()
            && attributes::shown(&exact).trim_ascii_end() == field.trim_ascii_end()
        {
            field.copy_from_slice(&exact);
        }
    }

    fn add_data(&mut self, kind: u8, data: &[u8]) -> anyhow::Result<()> {
        ensure!(self.is_begun, "data comes before any A or N line");
        let body = self.body.get_or_insert_default();
        match (kind, data.trim_ascii()) {
            (b'X', data) => {
                let (digits, column) = split_word(data);
                ensure!(
                    matches!(column.trim_ascii(), [] | [b'<', ..]),
                    "only a <text> column may follow the hexadecimal digits"
                );
                body.extend(decode_hex(digits)?);
            }
            (b'S', [b'"', quoted @ ..]) => unquote(quoted, body)?,
            (b'S', bare) => body.extend(bare),
            _ => body.extend(data.iter().chain(b"\n")),
        }
        ensure!(body.len() <= MESSAGE_BYTES_MAX, "the message is over {MESSAGE_BYTES_MAX} bytes");
        Ok(())
    }
}

fn unquote(mut rest: &[u8], body: &mut Vec<u8>) -> anyhow::Result<()> {
    loop {
        match rest {
            [] => bail!("the string has no closing quote"),
            [b'"'] => return Ok(()),
            [b'"', ..] => bail!("something follows the closing quote; a quote in a string is written ~\""),
            [b'~', byte @ (b'"' | b'~'), after @ ..] | [byte @ (..b'~' | 0x7f..), after @ ..] => {
                body.push(*byte);
                rest = after;
            }
            [b'~', ..] => bail!("only \" or ~ may follow ~"),
        }
    }
}

fn decode_hex(digits: &[u8]) -> anyhow::Result<Vec<u8>> {
    hex::decode(digits).context("bad hexadecimal")
}

fn split_word(line: &[u8]) -> (&[u8], &[u8]) {
    let mut parts = line.splitn(2, |&byte| byte == b' ');
    (parts.next().unwrap_or_default(), parts.next().unwrap_or_default())
}

fn excerpt(bytes: &[u8]) -> String {
    bytes[..bytes.len().min(20)].escape_ascii().to_string()
}
