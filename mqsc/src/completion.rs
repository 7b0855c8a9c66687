//! What may come next in a command that is being typed.

use weir_objects::{Class, Command, Kind};

use crate::{grammar, resolve, vocabulary};

pub enum Expected {
    Words(Vec<String>),
    /// The name of an object.
    Name(Class, Option<Kind>),
}

/// `before` is the command up to the start of the word that is being typed.
pub fn expected_after(before: &str) -> Option<Expected> {
    let open = before.trim_end_matches([' ', '\'']).ends_with('(');
    let text = if open { format!("{}X)", before.trim_end_matches([' ', '\''])) } else { before.into() };
    if text.trim().is_empty() {
        return Some(Expected::Words(vocabulary::verbs().map(String::from).collect()));
    }
    let items = grammar::items(&text).ok()?;
    let verb = vocabulary::verb(&items[0].keyword)?;
    let Some(second) = items.get(1) else {
        return Some(Expected::Words(vocabulary::nouns(verb).map(|noun| noun.word.into()).collect()));
    };
    let noun = vocabulary::noun(verb, &second.keyword)?;
    let (class, last) = (noun.form.class, items.last()?);
    let typed_kind = items
        .iter()
        .skip(2)
        .filter(|item| item.keyword.ends_with("TYPE"))
        .find_map(|item| class.kind_named(&item.values.as_ref()?.first()?.text));
    let command = Command { kind: noun.kind.or(typed_kind), ..Command::new(verb, class, "") };
    if !open {
        return Some(Expected::Words(
            resolve::keywords(&command, noun.form)
                .into_iter()
                .chain(class.type_attribute().map(|attr| attr.to_string()))
                .collect(),
        ));
    }
    if items.len() == 2 || last.keyword == "LIKE" {
        return Some(Expected::Name(class, command.kind));
    }
    let parameter = noun
        .form
        .parameters
        .iter()
        .find(|parameter| parameter.keyword() == last.keyword)
        .map(|parameter| parameter.syntax());
    let syntax = parameter.or_else(|| Some(command.row(last.keyword.parse().ok()?)?.syntax))?;
    Some(Expected::Words(syntax.words().iter().map(|(word, _)| word.to_string()).collect()))
}
