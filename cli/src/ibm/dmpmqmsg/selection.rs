//! The flags that choose messages. A message must pass every one.

use std::ops::RangeInclusive;

use anyhow::{Context, bail, ensure};
use clap::Args;
use weir_client::{Descriptor, GetRequest, Id, Message};

use super::summary::age_seconds;

#[derive(Args)]
pub struct Selection {
    /// Only this message (m), correlation (c) or group (g) id, as in -gcORDER1; -gxc4F52 is hexadecimal
    #[arg(short = 'g', value_name = "ID", value_parser = wanted_id)]
    ids: Vec<WantedId>,
    /// Only these messages, from 1: x, x..y, x#count or #count
    #[arg(short = 'r', value_parser = range)]
    range: Option<RangeInclusive<u64>>,
    /// Only messages older than the first age and younger than the second, each [[days:]hours:]minutes
    #[arg(short = 'T', value_name = "AGE,AGE", value_parser = ages)]
    age_seconds: Option<RangeInclusive<i64>>,
    /// Only messages that contain this
    #[arg(short = 's', value_name = "TEXT", value_parser = plain, allow_hyphen_values = true)]
    with_text: Vec<Needle>,
    /// Only messages that do not
    #[arg(short = 'S', value_name = "TEXT", value_parser = plain, allow_hyphen_values = true)]
    without_text: Vec<Needle>,
    /// Only messages that contain this in EBCDIC
    #[arg(short = 'e', value_name = "TEXT", value_parser = ebcdic, allow_hyphen_values = true)]
    with_ebcdic: Vec<Needle>,
    /// Only messages that do not
    #[arg(short = 'E', value_name = "TEXT", value_parser = ebcdic, allow_hyphen_values = true)]
    without_ebcdic: Vec<Needle>,
    /// Only messages that contain these bytes
    #[arg(short = 'x', value_name = "HEX", value_parser = bytes)]
    with_bytes: Vec<Needle>,
    /// Only messages that do not
    #[arg(short = 'X', value_name = "HEX", value_parser = bytes)]
    without_bytes: Vec<Needle>,
}

impl Selection {
    pub fn accepts(&self, index: u64, message: &Message) -> bool {
        let is_old_enough = |ages: &RangeInclusive<i64>| {
            age_seconds(&message.descriptor).is_some_and(|age| ages.contains(&age))
        };
        self.range.as_ref().is_none_or(|range| range.contains(&index))
            && self.accepts_ids(&message.descriptor)
            && self.age_seconds.as_ref().is_none_or(is_old_enough)
            && self.needles().all(|(needle, is_wanted)| needle.is_in(&message.body) == is_wanted)
    }

    pub fn accepts_ids(&self, descriptor: &Descriptor) -> bool {
        self.ids.iter().all(|wanted| {
            wanted.spellings.contains(match wanted.kind {
                IdKind::Message => &descriptor.message_id,
                IdKind::Correlation => &descriptor.correlation_id,
                IdKind::Group => &descriptor.group_id,
            })
        })
    }

    /// Has the queue manager look up the ids that have only one spelling.
    pub fn narrow(&self, mut request: GetRequest) -> GetRequest {
        for WantedId { kind, spellings: [id, _] } in self.ids.iter().filter(|id| id.is_exact()) {
            match kind {
                IdKind::Message => request.selection.message_id = *id,
                IdKind::Correlation => request.selection.correlation_id = *id,
                IdKind::Group => request.selection.group_id = *id,
            }
        }
        request
    }

    pub fn accepts_all(&self) -> bool {
        self.ids.is_empty() && !self.has_tests_beyond_ids()
    }

    pub fn has_tests_beyond_ids(&self) -> bool {
        self.range.is_some() || self.age_seconds.is_some() || self.needles().next().is_some()
    }

    pub fn last_index(&self) -> u64 {
        self.range.as_ref().map_or(u64::MAX, |range| *range.end())
    }

    fn needles(&self) -> impl Iterator<Item = (&Needle, bool)> {
        let with = [&self.with_text, &self.with_ebcdic, &self.with_bytes].into_iter().flatten();
        let without = [&self.without_text, &self.without_ebcdic, &self.without_bytes].into_iter().flatten();
        with.map(|needle| (needle, true)).chain(without.map(|needle| (needle, false)))
    }
}

#[derive(Clone)]
struct WantedId {
    kind: IdKind,
    /// IBM pads text with blanks, and `weir put` with zeros.
    spellings: [Id; 2],
}

#[derive(Clone)]
enum IdKind {
    Message,
    Correlation,
    Group,
}

impl WantedId {
    fn is_exact(&self) -> bool {
        self.spellings[0] == self.spellings[1]
    }
}

fn wanted_id(text: &str) -> anyhow::Result<WantedId> {
    let (is_hex, text) = text.strip_prefix('x').map_or((false, text), |rest| (true, rest));
    let (kind, value) = match text.split_at_checked(1) {
        Some(("m", value)) => (IdKind::Message, value),
        Some(("c", value)) => (IdKind::Correlation, value),
        Some(("g", value)) => (IdKind::Group, value),
        _ => bail!("an id starts with m, c, g, xm, xc or xg"),
    };
    let bytes = if is_hex { hex::decode(value)? } else { value.into() };
    let id = Id::from_bytes(&bytes).filter(|_| !bytes.is_empty()).context("an id is 1 to 24 bytes")?;
    let mut blank_padded = id;
    blank_padded.0[bytes.len()..].fill(b' ');
    Ok(WantedId { kind, spellings: [id, if is_hex { id } else { blank_padded }] })
}

fn range(text: &str) -> anyhow::Result<RangeInclusive<u64>> {
    let number = |text: &str| {
        text.parse().ok().filter(|&number: &u64| number > 0).context("a range is x, x..y, x#n or #n, from 1")
    };
    let or = |text: &str, default| if text.is_empty() { Ok(default) } else { number(text) };
    if let Some((first, last)) = text.split_once("..") {
        let (first, last) = (or(first, 1)?, or(last, u64::MAX)?);
        Ok(first.min(last)..=first.max(last))
    } else if let Some((first, count)) = text.split_once('#') {
        let first = or(first, 1)?;
        Ok(first..=first.saturating_add(number(count)? - 1))
    } else {
        number(text).map(|only| only..=only)
    }
}

/// As with IBM's, an age of zero sets no limit, and the two may come in either order.
fn ages(text: &str) -> anyhow::Result<RangeInclusive<i64>> {
    let seconds = |age: &str| {
        ensure!(age.split(':').count() <= 3, "an age is [[days:]hours:]minutes");
        let parts = age.rsplit(':').zip([60, 3600, 86400]).filter(|_| !age.is_empty());
        parts.map(|(part, unit)| Ok(i64::from(part.parse::<u32>()?) * unit)).sum::<anyhow::Result<i64>>()
    };
    let (older, younger) = text.split_once(',').unwrap_or((text, ""));
    Ok(match (seconds(older)?, seconds(younger)?) {
        (older, 0) => older..=i64::MAX,
        (older, younger) => older.min(younger)..=older.max(younger),
    })
}

#[derive(Clone)]
struct Needle(Vec<u8>);

impl Needle {
    fn new(bytes: Vec<u8>) -> anyhow::Result<Self> {
        ensure!(!bytes.is_empty(), "there is nothing to search for");
        Ok(Self(bytes))
    }

    fn is_in(&self, body: &[u8]) -> bool {
        body.windows(self.0.len()).any(|window| window[0] == self.0[0] && window == self.0)
    }
}

fn plain(text: &str) -> anyhow::Result<Needle> {
    Needle::new(text.into())
}

fn bytes(text: &str) -> anyhow::Result<Needle> {
    Needle::new(hex::decode(text)?)
}

/// Runs of characters that all Latin EBCDIC code pages agree on, and the code of the first of each.
const EBCDIC_RUNS: [(&str, u8); 15] = [
    (" ", 0x40),
    (".<(+", 0x4b),
    ("&", 0x50),
    ("*);", 0x5c),
    ("-/", 0x60),
    (",%_>?", 0x6b),
    (":", 0x7a),
    ("'=\"", 0x7d),
    ("abcdefghi", 0x81),
    ("jklmnopqr", 0x91),
    ("stuvwxyz", 0xa2),
    ("ABCDEFGHI", 0xc1),
    ("JKLMNOPQR", 0xd1),
    ("STUVWXYZ", 0xe2),
    ("0123456789", 0xf0),
];

fn ebcdic(text: &str) -> anyhow::Result<Needle> {
    let code = |character| {
        let found = EBCDIC_RUNS.iter().find_map(|(run, first)| Some(first + run.find(character)? as u8));
        found.with_context(|| format!("{character:?} differs between EBCDIC code pages; use -x"))
    };
    Needle::new(text.chars().map(code).collect::<anyhow::Result<_>>()?)
}
