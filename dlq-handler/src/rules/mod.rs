//! IBM MQ's rules table: what its entries mean.

mod syntax;

use std::time::Duration;

use weir_client::Name;

use crate::{Action, Forward, Pattern, Place};
use syntax::Item;

const CONTROL_KEYWORDS: [&str; 4] = ["INPUTQ", "INPUTQM", "RETRYINT", "WAIT"];
const ACTION_KEYWORDS: [&str; 6] = ["ACTION", "FWDQ", "FWDQM", "HEADER", "PUTAUT", "RETRY"];
const NUMBER_MAX: u32 = 999_999_999;

pub struct Table {
    /// Blank for the dead-letter queue, and for the default queue manager.
    pub queue: Name,
    pub qmgr: Name,
    pub(crate) retry_interval: Duration,
    pub(crate) wait: Duration,
    pub(crate) rules: Vec<Rule>,
}

pub(crate) struct Rule {
    pub line: usize,
    pub patterns: Vec<Pattern>,
    /// `None` for IGNORE.
    pub action: Option<Action>,
    pub attempts: u32,
}

#[derive(Debug, thiserror::Error)]
#[error("line {line}: {cause}")]
pub struct TableError {
    line: usize,
    cause: String,
}

/// Its keywords are all known, and none is repeated.
struct Entry(Vec<Item>);

impl Table {
    /// Gives the first error of each entry that has one.
    pub fn parse(text: &str) -> Result<Self, Vec<TableError>> {
        let (queue, qmgr, rules) = Default::default();
        let mut table =
            Self { queue, qmgr, retry_interval: Duration::from_secs(60), wait: Duration::MAX, rules };
        let mut errors = Vec::new();
        for (index, items) in syntax::entries(text).into_iter().enumerate() {
            let added = items.and_then(|items| {
                let is_control = index == 0 && CONTROL_KEYWORDS.contains(&items[0].keyword.as_str());
                let entry = Entry::new(items, is_control)?;
                if is_control {
                    table.control(&entry)
                } else {
                    entry.rule().map(|rule| table.rules.push(rule))
                }
            });
            errors.extend(added.err());
        }
        if errors.is_empty() && table.rules.is_empty() {
            let cause = "the table ends without a rule, such as ACTION(RETRY)".into();
            errors.push(TableError { line: text.lines().count().max(1), cause });
        }
        if errors.is_empty() { Ok(table) } else { Err(errors) }
    }

    fn control(&mut self, entry: &Entry) -> Result<(), TableError> {
        let seconds = |text: &str| number(text, 0).map(|seconds| Duration::from_secs(seconds.into()));
        let wait = |text: &str| {
            let word = choice(text, &[("YES", Duration::MAX), ("NO", Duration::ZERO)]);
            word.or(seconds(text)).map_err(|_| "takes YES, NO or a number of seconds".into())
        };
        self.queue = entry.value("INPUTQ", name)?.unwrap_or_default();
        self.qmgr = entry.value("INPUTQM", name)?.unwrap_or_default();
        self.retry_interval = entry.value("RETRYINT", seconds)?.unwrap_or(self.retry_interval);
        self.wait = entry.value("WAIT", wait)?.unwrap_or(self.wait);
        Ok(())
    }
}

impl Item {
    fn error(&self, cause: &str) -> TableError {
        TableError {
            line: self.line,
            cause: format!("{}({}) {cause}", self.keyword, self.value.escape_debug()),
        }
    }
}

impl Entry {
    fn new(items: Vec<Item>, is_control: bool) -> Result<Self, TableError> {
        for (index, item) in items.iter().enumerate() {
            let keyword = item.keyword.as_str();
            let is_of_rule = ACTION_KEYWORDS.contains(&keyword) || keyword.parse::<crate::Field>().is_ok();
            let fault = if !is_of_rule && !CONTROL_KEYWORDS.contains(&keyword) {
                "is not a keyword of a rules table"
            } else if is_of_rule == is_control {
                "is out of place: control data is the first entry, and each rule starts on a new line"
            } else if items[..index].iter().any(|earlier| earlier.keyword == keyword) {
                "repeats a keyword"
            } else if item.value.is_empty() {
                "has no value: write a blank as ' '"
            } else {
                continue;
            };
            return Err(item.error(fault));
        }
        Ok(Self(items))
    }

    fn item(&self, keyword: &str) -> Option<&Item> {
        self.0.iter().find(|item| item.keyword == keyword)
    }

    fn value<T>(
        &self,
        keyword: &str,
        parse: impl Fn(&str) -> Result<T, String>,
    ) -> Result<Option<T>, TableError> {
        self.item(keyword).map(|item| parse(&item.value).map_err(|cause| item.error(&cause))).transpose()
    }

    fn rule(&self) -> Result<Rule, TableError> {
        let pattern = |item: &Item| {
            Some(Pattern::new(item.keyword.parse().ok()?, &item.value).map_err(|cause| item.error(&cause)))
        };
        Ok(Rule {
            line: self.0[0].line,
            patterns: self.0.iter().filter_map(pattern).collect::<Result<_, _>>()?,
            action: self.action()?,
            attempts: self.value("RETRY", |text| number(text, 1))?.unwrap_or(1),
        })
    }

    fn action(&self) -> Result<Option<Action>, TableError> {
        let missing = |cause: &str| TableError { line: self.0[0].line, cause: cause.into() };
        let words = ["DISCARD", "IGNORE", "RETRY", "FWD"].map(|word| (word, word));
        let word = self
            .value("ACTION", |text| choice(text, &words))?
            .ok_or_else(|| missing("the rule has no ACTION"))?;
        let as_user =
            self.value("PUTAUT", |text| choice(text, &[("DEF", false), ("CTX", true)]))?.unwrap_or(false);
        let keeps_header = self.value("HEADER", |text| choice(text, &[("YES", true), ("NO", false)]))?;
        let queue = self.value("FWDQ", |text| place(text, ["&DESTQ", "&REPLYQ"]))?;
        let qmgr = self.value("FWDQM", |text| place(text, ["&DESTQM", "&REPLYQM"]))?;
        match (word, self.item("FWDQ").or(self.item("FWDQM"))) {
            ("FWD", _) => Ok(Some(Action::Forward(Forward {
                queue: (queue.filter(|&queue| queue != Place::Named(Name::BLANK)))
                    .ok_or_else(|| missing("ACTION(FWD) needs a FWDQ"))?,
                qmgr: qmgr.unwrap_or(Place::Named(Name::BLANK)),
                keeps_header: keeps_header.unwrap_or(true),
                as_user,
            }))),
            (_, Some(item)) => Err(item.error("is only for ACTION(FWD)")),
            ("RETRY", _) => Ok(Some(Action::Forward(Forward { as_user, ..Forward::RETRY }))),
            ("DISCARD", _) => Ok(Some(Action::Discard)),
            _ => Ok(None),
        }
    }
}

fn choice<T: Copy>(text: &str, words: &[(&str, T)]) -> Result<T, String> {
    let found = words.iter().find(|(word, _)| word.eq_ignore_ascii_case(text.trim()));
    let expected =
        || format!("takes one of {}", words.iter().map(|(word, _)| *word).collect::<Vec<_>>().join(", "));
    found.map(|&(_, meaning)| meaning).ok_or_else(expected)
}

fn number(text: &str, min: u32) -> Result<u32, String> {
    let number = text.trim().parse().ok().filter(|number| (min..=NUMBER_MAX).contains(number));
    number.ok_or_else(|| format!("takes a number from {min} to {NUMBER_MAX}"))
}

fn name(text: &str) -> Result<Name, String> {
    text.parse().map_err(|error| format!("takes a name: {error}"))
}

fn place(text: &str, [destination, reply_to]: [&str; 2]) -> Result<Place, String> {
    if text.starts_with('&') {
        choice(text, &[(destination, Place::Destination), (reply_to, Place::ReplyTo)])
    } else {
        name(text).map(Place::Named)
    }
}
