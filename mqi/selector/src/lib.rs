//! Message selectors: conditions, in a subset of SQL-92, on a message's properties and descriptor.
//!
//! ```
//! use weir_selector::Selector;
//! use weir_types::Message;
//!
//! let selector: Selector = "region = 'north' AND total > 100".parse()?;
//! let order = Message::text("an order").property("region", "north")?.property("total", 250)?;
//! assert!(selector.matches(&order));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod evaluate;
mod expression;
mod field;
mod grammar;
mod literal;
mod value;

use std::str::FromStr;

use weir_types::{Descriptor, Message, Properties, Selection};

use crate::evaluate::Subject;
use crate::expression::Expression;

pub const LENGTH_MAX: usize = 10_240;
/// Of parentheses, NOT and signs.
pub const NESTING_MAX: usize = 32;

#[derive(Clone, Debug)]
pub struct Selector(Expression);

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum SelectorError {
    #[error("a selector has at most {LENGTH_MAX} bytes, and this one has {0}")]
    TooLong(usize),
    #[error("at byte {at} of the selector, {fault}")]
    Syntax { at: usize, fault: &'static str },
}

impl FromStr for Selector {
    type Err = SelectorError;

    fn from_str(text: &str) -> Result<Self, SelectorError> {
        if text.len() > LENGTH_MAX {
            return Err(SelectorError::TooLong(text.len()));
        }
        grammar::selector(text)
            .map(Self)
            .map_err(|(left, fault)| SelectorError::Syntax { at: text.len() - left + 1, fault })
    }
}

impl Selector {
    /// A condition that is unknown, as one on a missing property is, does not match.
    pub fn matches(&self, message: &Message) -> bool {
        self.matches_parts(&message.descriptor, &message.all_properties())
    }

    /// For many selectors on one message, whose MQRFH2 need be read only once.
    pub fn matches_parts(&self, descriptor: &Descriptor, properties: &Properties) -> bool {
        Subject { descriptor, properties }.truth(&self.0) == Some(true)
    }

    /// Whether its constants alone rule out every message.
    pub fn is_always_false(&self) -> bool {
        !self.0.can_be(true)
    }

    /// The same choice by id, if the selector does nothing but compare ids. That needs no search.
    pub fn as_selection(&self) -> Option<Selection> {
        let mut selection = Selection::default();
        self.0.narrow(&mut selection).map(|()| selection)
    }
}
