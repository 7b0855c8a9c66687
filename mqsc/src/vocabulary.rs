//! The words for verbs and object types. Synonyms are a fixed list, not prefixes.

use strum::VariantArray;
use weir_objects::{Class, Form, Kind, Verb};

const VERB_SYNONYMS: &[(&str, Verb)] = &[
    ("DEF", Verb::Define),
    ("ALT", Verb::Alter),
    ("DIS", Verb::Display),
    ("STA", Verb::Start),
    ("REF", Verb::Refresh),
    ("RES", Verb::Resolve),
];

const NOUN_SYNONYMS: &[(&str, &str)] = &[
    ("Q", "QUEUE"),
    ("QL", "QLOCAL"),
    ("QR", "QREMOTE"),
    ("QA", "QALIAS"),
    ("QM", "QMODEL"),
    ("QS", "QSTATUS"),
    ("QSTATS", "QSTATUS"),
    ("CHL", "CHANNEL"),
    ("CHS", "CHSTATUS"),
    ("LSTR", "LISTENER"),
    ("NL", "NAMELIST"),
    ("PRO", "PROCESS"),
    ("SEC", "SECURITY"),
];

pub(crate) fn verb(word: &str) -> Option<Verb> {
    word.parse()
        .ok()
        .or_else(|| VERB_SYNONYMS.iter().find(|(synonym, _)| *synonym == word).map(|&(_, verb)| verb))
}

pub(crate) fn verbs() -> impl Iterator<Item = &'static str> {
    Verb::VARIANTS.iter().map(Into::into)
}

pub(crate) struct Noun {
    pub word: &'static str,
    pub form: &'static Form,
    pub kind: Option<Kind>,
}

pub(crate) fn noun(verb: Verb, word: &str) -> Option<Noun> {
    let word = NOUN_SYNONYMS.iter().find(|(synonym, _)| *synonym == word).map_or(word, |&(_, full)| full);
    nouns(verb).find(|noun| noun.word == word)
}

pub(crate) fn nouns(verb: Verb) -> impl Iterator<Item = Noun> {
    weir_objects::FORMS.iter().filter(move |form| form.verb == verb).flat_map(move |form| {
        let whole_class = Noun { word: form.class.into(), form, kind: form.class.only_kind() };
        let is_queue = form.class == Class::Queue;
        let queue_kinds = Class::Queue
            .kinds()
            .filter(move |&kind| is_queue && (verb != Verb::Clear || kind == Kind::QLocal))
            .map(move |kind| Noun { word: kind.into(), form, kind: Some(kind) });
        (!is_queue || verb == Verb::Display).then_some(whole_class).into_iter().chain(queue_kinds)
    })
}
