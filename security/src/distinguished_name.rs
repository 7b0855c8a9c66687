//! SSLPEER: patterns for a certificate's subject or issuer.

use crate::Peer;

impl Peer {
    /// A blank pattern matches any peer.
    pub fn subject_matches(&self, pattern: &str) -> bool {
        matches(pattern, &self.subject)
    }
}

/// Attributes that the pattern leaves out match anything, and one that repeats is matched in order.
/// A pattern that cannot be read matches nothing.
pub(crate) fn matches(pattern: &str, name: &str) -> bool {
    let (Some(wanted), Some(mut actual)) = (parts(pattern), parts(name)) else { return false };
    wanted.iter().all(|(attribute, wanted)| {
        let index = actual.iter().position(|(own, _)| own == attribute);
        index.is_some_and(|index| value_matches(wanted, &actual.remove(index).1))
    })
}

fn parts(text: &str) -> Option<Vec<(&str, String)>> {
    let mut in_quotes = false;
    let is_separator = |character| {
        in_quotes ^= character == '"';
        matches!(character, ',' | ';') && !in_quotes
    };
    let part = |part| {
        str::split_once(part, '=')
            .map(|(name, value)| (name.trim(), value.trim().trim_matches('"').to_lowercase()))
    };
    text.split(is_separator).filter(|part| !part.trim().is_empty()).map(part).collect()
}

/// `*` is wild only at the start or the end.
fn value_matches(pattern: &str, value: &str) -> bool {
    let core = pattern.trim_matches('*');
    match (pattern.starts_with('*'), pattern.ends_with('*')) {
        (true, true) => value.contains(core),
        (true, false) => value.ends_with(core),
        (false, true) => value.starts_with(core),
        (false, false) => value == core,
    }
}
