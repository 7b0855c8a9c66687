//! Writes IBM's file format. Every layout that has the data reads back byte for byte, and only
//! printable bytes of a message are written as they are, so that it cannot forge a line.

use std::io::{self, Write};

use anyhow::{Context, ensure};
use jiff::ZonedDateTime;
use weir_client::{Descriptor, Message, Name};

use super::attributes::{self, EXACT, Field, TEXT_CODES};
use super::summary::{age_in_words, age_seconds};

/// IBM MQ reads only files that start like this.
pub const HEADING: &str = "* DMPMQMSG Version:";

const WIDTH_DEFAULT: usize = 25;
const WIDTH_MIN: usize = 10;
const WIDTH_MAX: usize = 1 << 20;

/// The letters of `-d`.
pub struct Layout {
    letters: String,
    /// Bytes of data on an `X` line.
    width: usize,
}

impl Layout {
    pub fn parse(mut text: &str) -> anyhow::Result<Self> {
        let mut layout = Self { letters: String::new(), width: WIDTH_DEFAULT };
        while let Some(letter) = text.chars().next() {
            ensure!("aAcCHiMNpstTw".contains(letter), "-d has no option {letter:?}");
            layout.letters.push(letter);
            text = &text[1..];
            if letter == 'w' {
                let (digits, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
                let width: usize = digits.parse().ok().context("-dw needs a width, as in -dw40")?;
                (layout.width, text) = (width.clamp(WIDTH_MIN, WIDTH_MAX), rest);
            }
        }
        let forms = "Apt".chars().filter(|&letter| layout.has(letter));
        ensure!(forms.count() <= 1, "-d takes only one of A, p and t");
        Ok(layout)
    }

    pub fn has(&self, letter: char) -> bool {
        self.letters.contains(letter)
    }

    /// `origin` is the queue manager and the queue that the messages come from.
    pub fn write_heading(&self, out: &mut impl Write, origin: Option<(Name, Name)>) -> io::Result<()> {
        if self.has('H') {
            return Ok(());
        }
        let now = ZonedDateTime::now();
        writeln!(out, "{HEADING}{} Created:{}", env!("CARGO_PKG_VERSION"), now.strftime("%a %b %e %T %Y"))?;
        if let Some((qmgr, queue)) = origin {
            writeln!(out, "* Qmgr  = {qmgr}\n* Queue = {queue}")?;
        }
        writeln!(out)
    }

    pub fn write_message(&self, out: &mut impl Write, message: &Message, place: Place) -> io::Result<()> {
        if self.has('T') {
            let label = format!("{:5}. MsgId:", place.read);
            let age = age_in_words(age_seconds(&message.descriptor));
            return writeln!(out, "{label}{}\n{:2$}{age}\n", message.descriptor.message_id, "", label.len());
        }
        if self.has('i') {
            writeln!(out, "* Index {}", place.written)?;
        }
        if self.has('N') {
            writeln!(out, "N")?;
        } else {
            self.write_descriptor(out, message.descriptor)?;
        }
        self.write_body(out, &message.body)?;
        writeln!(out)
    }

    fn write_descriptor(&self, out: &mut impl Write, mut descriptor: Descriptor) -> io::Result<()> {
        for (code, field) in attributes::fields(&mut descriptor) {
            match field {
                Field::Number(number) => writeln!(out, "A {code} {number}")?,
                Field::Text(text) => write_text_field(out, code, text)?,
                Field::Hex(bytes) => match TEXT_CODES.into_iter().find(|(hex, _)| *hex == code) {
                    Some((_, code)) if self.has('c') && bytes.iter().all(is_printable) => {
                        write_text_field(out, code, bytes)?
                    }
                    _ => writeln!(out, "A {code} {}", hex::encode_upper(bytes))?,
                },
            }
        }
        Ok(())
    }

    fn write_body(&self, out: &mut impl Write, body: &[u8]) -> io::Result<()> {
        if body.is_empty() {
            writeln!(out, "X ")
        } else if self.has('A') {
            self.write_runs(out, body, is_invariant)
        } else if self.has('p') {
            self.write_runs(out, body, is_printable)
        } else if self.has('t') {
            // A T line is read back with a newline, so it can stand only for text that has one.
            body.split_inclusive(|&byte| byte == b'\n').try_for_each(|line| match line {
                [text @ .., b'\n'] if text.iter().all(is_printable) => out.write_all(&[b"T ", line].concat()),
                _ => self.write_runs(out, line, is_printable),
            })
        } else {
            self.write_hex(out, body)
        }
    }

    fn write_runs(&self, out: &mut impl Write, data: &[u8], is_text: fn(&u8) -> bool) -> io::Result<()> {
        data.chunk_by(|a, b| is_text(a) == is_text(b)).try_for_each(|run| {
            if is_text(&run[0]) { self.write_string(out, run) } else { self.write_hex(out, run) }
        })
    }

    fn write_string(&self, out: &mut impl Write, text: &[u8]) -> io::Result<()> {
        text.chunks(2 * self.width - 2).try_for_each(|part| {
            writeln!(out, "S \"{}\"", String::from_utf8_lossy(part).replace('~', "~~").replace('"', "~\""))
        })
    }

    fn write_hex(&self, out: &mut impl Write, data: &[u8]) -> io::Result<()> {
        let has_column = self.has('a');
        for part in data.chunks(self.width) {
            write!(out, "X {}", hex::encode_upper(part))?;
            if has_column {
                let shown = |byte| if is_printable(byte) { char::from(*byte) } else { '.' };
                let gap = "  ".repeat(self.width + 1 - part.len());
                write!(out, "{gap}<{}>", part.iter().map(shown).collect::<String>())?;
            }
            writeln!(out)?;
        }
        Ok(())
    }
}

/// A message's number among those read and among those written, from 1.
#[derive(Clone, Copy)]
pub struct Place {
    pub read: u64,
    pub written: u64,
}

fn write_text_field(out: &mut impl Write, code: &str, text: &[u8]) -> io::Result<()> {
    let shown = attributes::shown(text);
    out.write_all(&[b"A ", code.as_bytes(), b" ", &shown, b"\n"].concat())?;
    if shown == text { Ok(()) } else { writeln!(out, "{EXACT}{code} {}", hex::encode_upper(text)) }
}

fn is_printable(byte: &u8) -> bool {
    matches!(byte, b' '..=b'~')
}

/// The characters that survive a file's conversion between ASCII and any EBCDIC code page.
fn is_invariant(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || b" '()+,-./:=?_".contains(byte)
}
