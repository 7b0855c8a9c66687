//! What is wrong with a command, and where.

use std::fmt;

#[derive(Clone, Debug, PartialEq)]
pub struct SyntaxError {
    pub line: usize,
    pub column: usize,
    pub message: String,
    /// The command as far as the fault.
    pub segment: String,
}

impl fmt::Display for SyntaxError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Line {}, column {}: {}", self.line, self.column, self.message)
    }
}

impl std::error::Error for SyntaxError {}

/// A fault in a statement's joined text, before it is traced to a line.
pub(crate) struct Fault<'a> {
    /// A slice of that text.
    pub at: &'a str,
    pub message: String,
}

pub(crate) fn fault<T>(at: &str, message: impl Into<String>) -> Result<T, Fault<'_>> {
    Err(Fault { at, message: message.into() })
}

/// " Did you mean X?", for the candidate nearest to `word`.
pub(crate) fn suggestion(word: &str, candidates: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let word: String = word.to_uppercase().chars().take(32).collect();
    let distance = |candidate: &str| {
        (
            strsim::damerau_levenshtein(&word, candidate),
            ((1.0 - strsim::jaro_winkler(&word, candidate)) * 1e3) as u32,
        )
    };
    let nearest = candidates.into_iter().min_by_key(|candidate| distance(candidate.as_ref()));
    nearest.map(|nearest| format!(" Did you mean {}?", nearest.as_ref())).unwrap_or_default()
}
