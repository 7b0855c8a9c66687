//! MQSC: text to `Command`, and replies and objects to text. Nothing here has a queue manager's state.
//!
//! `script` joins lines into statements, `grammar` splits one into keywords and values, and
//! `resolve` gives those their meaning from the attribute table.

mod completion;
mod error;
mod grammar;
mod layout;
mod resolve;
mod script;
mod vocabulary;
mod writing;

pub use completion::{Expected, expected_after};
pub use error::SyntaxError;
pub use layout::{display_item, display_record};
pub use script::{Assembler, EchoedLine, Script, Statement, first_secret};
pub use writing::{write_item, write_items};

use weir_objects::Command;

/// Parses every command of a script that is already in memory.
pub fn parse_all(text: &str) -> Result<Vec<Command>, SyntaxError> {
    Script::new(text.as_bytes())
        .commands()
        .map(|statement| statement.expect("reading from memory cannot fail").parse())
        .collect()
}
