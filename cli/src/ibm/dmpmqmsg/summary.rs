//! The ages and sizes of messages, for `-ds`, `-dT` and `-T`.

use anstream::eprintln;
use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::Offset;
use weir_client::{Descriptor, Message};

use super::writer::Layout;

/// A column's heading, and the first value that is too great for it.
type Bands = [(&'static str, i64); 6];

const AGES: Bands = [
    ("< 2  secs", 2),
    ("< 10 secs", 10),
    ("< 1   min", 60),
    ("< 1  hour", 3600),
    ("< 1   day", 86400),
    ("> 1   day", i64::MAX),
];
const SIZES: Bands = [
    ("< 100b", 100),
    ("<  1Kb", 1 << 10),
    ("<  4Kb", 4 << 10),
    ("<100Kb", 100 << 10),
    ("<  1Mb", 1 << 20),
    (">  1Mb", i64::MAX),
];

pub struct Summary {
    ages: Spread,
    sizes: Spread,
    shows_message_ids: bool,
    shows_correlation_ids: bool,
}

#[derive(Default)]
struct Spread {
    counts: [u64; 6],
    least: Option<(i64, Descriptor)>,
    greatest: Option<(i64, Descriptor)>,
}

impl Summary {
    pub fn new(layout: &Layout) -> Self {
        Self {
            ages: Spread::default(),
            sizes: Spread::default(),
            shows_message_ids: layout.has('M'),
            shows_correlation_ids: layout.has('C'),
        }
    }

    pub fn add(&mut self, message: &Message) {
        if let Some(age) = age_seconds(&message.descriptor) {
            self.ages.add(&AGES, age, message.descriptor);
        }
        self.sizes.add(&SIZES, message.body.len() as i64, message.descriptor);
    }

    pub fn print(&self) {
        self.ages.print_table("Message Ages", &AGES);
        self.print_extremes(&self.ages, ["Youngest", "Oldest"], |age| age_in_words(Some(age)));
        self.sizes.print_table("Message Sizes", &SIZES);
        self.print_extremes(&self.sizes, ["Smallest", "Biggest"], |size| counted(size, "byte"));
    }

    fn print_extremes(&self, spread: &Spread, labels: [&str; 2], in_words: fn(i64) -> String) {
        for (label, (value, descriptor)) in labels.iter().zip(spread.least.iter().chain(&spread.greatest)) {
            eprintln!("\n{label:8} Message : {}", in_words(*value));
            if self.shows_message_ids {
                eprintln!("     Message Id:{}", descriptor.message_id);
            }
            if self.shows_correlation_ids {
                eprintln!("     Correl  Id:{}", descriptor.correlation_id);
            }
        }
    }
}

impl Spread {
    fn add(&mut self, bands: &Bands, value: i64, descriptor: Descriptor) {
        self.counts[bands.partition_point(|&(_, limit)| limit <= value)] += 1;
        if self.least.is_none_or(|(least, _)| value < least) {
            self.least = Some((value, descriptor));
        }
        if self.greatest.is_none_or(|(greatest, _)| value > greatest) {
            self.greatest = Some((value, descriptor));
        }
    }

    fn print_table(&self, title: &str, bands: &Bands) {
        let width = bands[0].0.len();
        eprintln!("\n{title}\n{}\n", "=".repeat(title.len()));
        eprintln!("{}", bands.map(|(heading, _)| heading).join(" "));
        eprintln!("{}", bands.map(|_| "-".repeat(width)).join(" "));
        eprintln!("{}", self.counts.map(|count| format!("{count:width$}")).join(" "));
    }
}

/// Nothing for a message without a valid put time, and zero for one from a clock that runs ahead.
pub fn age_seconds(descriptor: &Descriptor) -> Option<i64> {
    let text = format!("{} {:.6}", descriptor.put.date, descriptor.put.time);
    let put = Offset::UTC.to_timestamp(DateTime::strptime("%Y%m%d %H%M%S", text).ok()?).ok()?;
    Some((Timestamp::now().as_second() - put.as_second()).max(0))
}

pub fn age_in_words(seconds: Option<i64>) -> String {
    const DAY: i64 = 86400;
    let Some(mut left) = seconds else { return "Unknown".into() };
    let mut words = Vec::new();
    for (unit, length) in
        [("year", 365 * DAY), ("week", 7 * DAY), ("day", DAY), ("hour", 3600), ("minute", 60)]
    {
        words.extend((left >= length).then(|| counted(left / length, unit)));
        left %= length;
    }
    words.extend((left > 0 || words.is_empty()).then(|| counted(left, "second")));
    words.join(" ")
}

fn counted(count: i64, unit: &str) -> String {
    format!("{count} {unit}{}", if count == 1 { "" } else { "s" })
}
