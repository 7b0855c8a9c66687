//! A subscription's topic string, with its wildcards.

use weir_types::glob::{self, Wild};
use weir_types::{MqResult, Reason};

/// A match can cost the topic's length for each character from the first wildcard on.
const WILD_CHARACTERS_MAX: usize = 256;

pub(crate) struct Pattern {
    pub text: String,
    pub scheme: Scheme,
    /// How many levels come before the first that has a wildcard.
    pub stem_levels: usize,
}

pub(crate) enum Scheme {
    /// `#` and `+`, each a whole level.
    Levels(Vec<Wild<String>>),
    /// `*` and `?`, with `%` as the escape.
    Characters(Vec<Wild<char>>),
}

impl Pattern {
    pub fn of_levels(text: &str) -> MqResult<Self> {
        let mut steps = Vec::new();
        for level in text.split('/') {
            // A run of wildcards needs one `#`, at its end. Each more would be a state for a publication to keep.
            let any = steps.pop_if(|last| matches!(last, Wild::Any) && ["#", "+"].contains(&level));
            match level {
                "#" => steps.push(Wild::Any),
                "+" => steps.extend([Wild::One].into_iter().chain(any)),
                _ => steps.push(Wild::Exactly(String::from(level))),
            }
        }
        let stem_levels = steps.iter().take_while(|step| matches!(step, Wild::Exactly(_))).count();
        Ok(Self { text: text.into(), scheme: Scheme::Levels(steps), stem_levels })
    }

    pub fn of_characters(text: &str) -> MqResult<Self> {
        let steps = glob::parse(text, '*', '?', Some('%')).ok_or_else(|| {
            Reason::TOPIC_STRING_ERROR.because("among character wildcards, % must come before *, ? or %")
        })?;
        let (plain, is_whole) = plain_start(&steps);
        if steps.len() - plain.chars().count() > WILD_CHARACTERS_MAX {
            return Err(Reason::TOPIC_STRING_ERROR.because(format!(
                "a pattern has at most {WILD_CHARACTERS_MAX} characters from its first wildcard on"
            )));
        }
        let stem_levels = plain.matches('/').count() + usize::from(is_whole);
        Ok(Self { text: text.into(), scheme: Scheme::Characters(steps), stem_levels })
    }

    /// The levels that every topic that it matches starts with.
    pub fn stem(&self) -> Vec<String> {
        let plain = match &self.scheme {
            Scheme::Levels(_) => &self.text,
            Scheme::Characters(steps) => &plain_start(steps).0,
        };
        plain.split('/').take(self.stem_levels).map(String::from).collect()
    }

    pub fn is_wild(&self) -> bool {
        match &self.scheme {
            Scheme::Levels(steps) => steps.len() > self.stem_levels,
            Scheme::Characters(steps) => !plain_start(steps).1,
        }
    }

    pub fn matches(&self, topic: &str) -> bool {
        match &self.scheme {
            Scheme::Levels(steps) => glob::matches(steps, topic.split('/')),
            Scheme::Characters(steps) => glob::matches(steps, topic.chars()),
        }
    }
}

/// What comes before the first wildcard, and whether that is everything.
fn plain_start(steps: &[Wild<char>]) -> (String, bool) {
    let plain = |step: &Wild<char>| if let Wild::Exactly(character) = *step { Some(character) } else { None };
    (steps.iter().map_while(plain).collect(), steps.iter().all(|step| plain(step).is_some()))
}
