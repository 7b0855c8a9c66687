//! The dead-letter handler: an ordinary MQI application. `weir dlq` acts on a `DeadLetterQueue` by
//! hand, and `runmqdlq` by a `Table` of rules.

mod handler;
mod letter;
mod pattern;
mod queue;
mod rules;
mod symbols;

pub use handler::handle;
pub use letter::Letter;
pub use pattern::{Field, Pattern};
pub use queue::{Action, DeadLetterQueue, Forward, Outcome, Place};
pub use rules::{Table, TableError};
pub use symbols::{reason_in_words, reason_name};
