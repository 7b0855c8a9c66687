//! What a monitor has to say.

use std::fmt;
use std::sync::Arc;

pub type Report = Arc<dyn Fn(Event) + Send + Sync>;

/// A `program` is named by its process, its queue and its process id.
pub enum Event<'a> {
    Waiting,
    /// With the command, as a shell would take it.
    Starting(&'a str),
    Output {
        program: &'a str,
        line: &'a str,
    },
    Ended(&'a str),
    Failed(&'a str),
    /// Something else that an operator should know.
    Trouble(&'a str),
}

impl fmt::Display for Event<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = match self {
            Self::Waiting => "Waiting for a trigger message".into(),
            Self::Starting(command) => {
                format!("Starting {}", command.split_whitespace().collect::<Vec<_>>().join(" "))
            }
            Self::Output { program, line } => format!("{program}: {line}"),
            Self::Ended(text) | Self::Failed(text) | Self::Trouble(text) => format!("{text}."),
        };
        f.write_str(&text.replace(|character: char| character.is_control() && character != '\t', "?"))
    }
}
