//! File names, with their `%` inserts for numbers, dates and times.

use anyhow::{Context, bail};
use jiff::ZonedDateTime;

use super::writer::Place;

/// IBM's inserts and their `strftime` forms. A longer one comes before its own prefix.
const CLOCK_INSERTS: [(&str, &str); 19] = [
    ("%", "%%"),
    ("c", "%y%m%d"),
    ("C", "%Y%m%d"),
    ("d", "%d"),
    ("DD", "%A"),
    ("D", "%a"),
    ("HH", "%-H"),
    ("H", "%H"),
    ("J", "%j"),
    ("mmm", "%B"),
    ("mm", "%m"),
    ("m", "%b"),
    ("M", "%M"),
    ("p", "%P"),
    ("P", "%p"),
    ("S", "%S"),
    ("t", "%H%M%S"),
    ("yy", "%y"),
    ("y", "%Y"),
];

pub struct FileName(Vec<Part>);

enum Part {
    Text(String),
    /// The letter of the insert. A capital pads to five digits.
    Number(char),
}

impl FileName {
    pub fn parse(name: &str) -> anyhow::Result<Self> {
        let (now, mut parts, mut rest) = (ZonedDateTime::now(), Vec::new(), name);
        while let Some((text, after)) = rest.split_once('%') {
            let (insert, length) = insert(after, &now).with_context(|| format!("in the file name {name}"))?;
            parts.extend([Part::Text(text.into()), insert]);
            rest = &after[length..];
        }
        parts.push(Part::Text(rest.into()));
        Ok(Self(parts))
    }

    /// Whether it names a file for each message.
    pub fn is_series(&self) -> bool {
        self.0.iter().any(|part| matches!(part, Part::Number(_)))
    }

    pub fn nth(&self, number: u64) -> String {
        self.at(Place { read: number, written: number })
    }

    pub fn at(&self, place: Place) -> String {
        let text = |part: &Part| match part {
            Part::Text(text) => text.clone(),
            Part::Number(letter) => {
                let number = if letter.eq_ignore_ascii_case(&'i') { place.read } else { place.written };
                if letter.is_uppercase() { format!("{number:05}") } else { number.to_string() }
            }
        };
        self.0.iter().map(text).collect()
    }
}

/// The insert that `text` starts with, and its length.
fn insert(text: &str, now: &ZonedDateTime) -> anyhow::Result<(Part, usize)> {
    let (value, length) = match text.as_bytes() {
        [letter, ..] if b"nNiIoO".contains(letter) => return Ok((Part::Number(char::from(*letter)), 1)),
        [b'h', b'h', ..] => ((now.hour() % 12).to_string(), 2),
        [b'h', ..] => (format!("{:02}", now.hour() % 12), 1),
        [b'j', ..] => (format!("{:03}", now.day_of_year() - 1), 1),
        [b'd', b'd', ..] => {
            let suffix = match now.day() {
                1 | 21 | 31 => "st",
                2 | 22 => "nd",
                3 | 23 => "rd",
                _ => "th",
            };
            (format!("{}{suffix}", now.day()), 2)
        }
        _ => match CLOCK_INSERTS.into_iter().find(|(insert, _)| text.starts_with(insert)) {
            Some((insert, form)) => (now.strftime(form).to_string(), insert.len()),
            None => bail!("%{text:.1} is not an insert; a percent sign is written %%"),
        },
    };
    Ok((Part::Text(value), length))
}
