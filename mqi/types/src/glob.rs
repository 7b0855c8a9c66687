//! Patterns with "anything" and "one item" in them: LIKE, and both schemes of topic wildcard.

#[derive(Clone, Debug, PartialEq)]
pub enum Wild<T> {
    /// Any number of items, or none.
    Any,
    One,
    Exactly(T),
}

/// Only the latest `Any` is ever gone back to, so the work is at worst the product of the lengths.
pub fn matches<T, I>(pattern: &[Wild<T>], mut items: I) -> bool
where
    I: Iterator + Clone,
    T: PartialEq<I::Item>,
{
    let (mut rest, mut fallback) = (pattern, None);
    loop {
        match rest {
            [Wild::Any] => return true,
            [Wild::Any, after @ ..] => {
                (rest, fallback) = (after, Some((after, items.clone())));
                continue;
            }
            _ => {}
        }
        match (rest, items.next()) {
            (_, None) => return rest.is_empty(),
            ([Wild::One, after @ ..], Some(_)) => rest = after,
            ([Wild::Exactly(wanted), after @ ..], Some(item)) if *wanted == item => rest = after,
            _ => {
                let Some((after, from)) = &mut fallback else { return false };
                from.next();
                (rest, items) = (*after, from.clone());
            }
        }
    }
}

/// `None` if the text ends in `escape`, or `escape` comes before a character that needs none.
pub fn parse(text: &str, any: char, one: char, escape: Option<char>) -> Option<Vec<Wild<char>>> {
    let (mut characters, mut pattern) = (text.chars(), Vec::new());
    while let Some(character) = characters.next() {
        pattern.push(match character {
            _ if Some(character) == escape => {
                Wild::Exactly(characters.next().filter(|next| [any, one, character].contains(next))?)
            }
            _ if character == any => Wild::Any,
            _ if character == one => Wild::One,
            _ => Wild::Exactly(character),
        });
    }
    Some(pattern)
}
