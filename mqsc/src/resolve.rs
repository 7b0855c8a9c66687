//! Items to a `Command`, by the forms and the attribute table.

use strum::VariantNames;
use weir_objects::{Attr, Class, Command, Filter, Form, Kind, Operator, Parameter, Syntax, Value, Verb};

use crate::error::{Fault, fault, suggestion};
use crate::grammar::{Item, Word};
use crate::vocabulary;

type Resolved<'a, T = ()> = Result<T, Fault<'a>>;

pub(crate) fn command<'a>(items: &[Item<'a>]) -> Resolved<'a, Command> {
    let (mut command, form) = head(items)?;
    let mut rest: Vec<&Item> = items[2..].iter().collect();
    take_kind(&mut command, form, &mut rest)?;
    if command.kind.is_none() && form.sets_attributes() {
        let keyword = command.class.type_attribute().unwrap_or(Attr::TYPE);
        return fault(
            items[1].source,
            format!("{} {} needs {keyword} after its name.", command.verb, command.class),
        );
    }
    if command.name.is_empty() && rest.iter().any(|item| item.keyword == "SUBID" && item.values.is_some()) {
        command.name = "*".into();
    }
    if let Err(message) = command.check_name() {
        let name = items[1].values.as_ref().and_then(|values| values.first());
        return fault(name.map_or(items[1].source, |word| word.source), message);
    }
    rest.into_iter().try_for_each(|item| add(&mut command, form, item))?;
    Ok(command)
}

/// The verb, the object type and the name.
fn head<'a>(items: &[Item<'a>]) -> Resolved<'a, (Command, &'static Form)> {
    let first = &items[0];
    let Some(verb) = vocabulary::verb(&first.keyword).filter(|_| first.values.is_none()) else {
        let nearest = suggestion(&first.keyword, vocabulary::verbs());
        return fault(first.source, format!("{} is not a command.{nearest}", first.keyword));
    };
    let nouns = || vocabulary::nouns(verb).map(|noun| noun.word).collect::<Vec<_>>();
    let Some(second) = items.get(1) else {
        return fault(first.source, format!("{verb} needs one of {}.", nouns().join(", ")));
    };
    let Some(noun) = vocabulary::noun(verb, &second.keyword) else {
        let nearest = suggestion(&second.keyword, nouns());
        return fault(second.source, format!("Weir has no {verb} {}.{nearest}", second.keyword));
    };
    let name = if second.values.is_some() { &one_word(second)?.text } else { "" };
    Ok((
        Command { kind: noun.kind, ..Command::new(verb, noun.form.class, name.trim_end_matches(' ')) },
        noun.form,
    ))
}

/// Takes CHLTYPE, AUTHTYPE or TYPE out of `items`, since it decides what the rest may be.
fn take_kind<'a>(command: &mut Command, form: &Form, items: &mut Vec<&Item<'a>>) -> Resolved<'a> {
    let (class, is_display) = (command.class, command.verb == Verb::Display);
    let Some(attr) = class.type_attribute().filter(|_| is_display || form.sets_attributes()) else {
        return Ok(());
    };
    let names_kind = |item: &&Item| {
        item.values.is_some() && (item.keyword == <&str>::from(attr) || is_display && item.keyword == "TYPE")
    };
    let Some(index) = items.iter().position(names_kind).filter(|_| is_display || command.kind.is_none())
    else {
        command.kind = class.usual_kind().or(command.kind);
        return Ok(());
    };
    let word = one_word(items.remove(index))?;
    match class.kind_named(&word.text.to_uppercase()) {
        Some(kind) => command.kind = Some(kind),
        None if is_display && matches!(word.text.as_str(), "ALL" | "*") => {}
        None => {
            let nearest = suggestion(&word.text, class.kinds().map(Kind::type_word));
            return fault(word.source, format!("{} is not a value of {attr}.{nearest}", word.text));
        }
    }
    Ok(())
}

fn add<'a>(command: &mut Command, form: &Form, item: &Item<'a>) -> Resolved<'a> {
    let is_display = command.verb == Verb::Display;
    if is_display && item.keyword == "WHERE" {
        return add_filter(command, item);
    }
    if let Some(group) = qmgr_group(&item.keyword).filter(|_| is_display && command.class == Class::Qmgr) {
        command
            .shown
            .extend(Kind::Qmgr.attributes().iter().map(|&(attr, _)| attr).filter(|&attr| group(attr.into())));
        return Ok(());
    }
    let parameter =
        |word: &str| form.parameters.iter().find(|p| p.keyword() == word).map(|&p| (p, p.syntax()));
    if let Some((parameter, syntax, on)) = look_up(&item.keyword, parameter) {
        return add_once(&mut command.parameters, parameter, value(item, syntax, on)?, item);
    }
    match look_up(&item.keyword, |word| attribute(command, word)) {
        Some((attr, ..)) if is_display && item.values.is_none() => command.shown.push(attr),
        Some((attr, ..)) if is_display && command.takes_setting(attr) && stands_for_all(item) => {}
        Some((attr, syntax, on)) if command.takes_setting(attr) => {
            let syntax = command.setting_syntax(syntax);
            return add_once(&mut command.settings, attr, value(item, syntax, on)?, item);
        }
        Some((attr, ..)) if is_display => {
            return fault(
                item.source,
                format!("{attr} takes no value here. To select by it, use WHERE({attr} EQ value)."),
            );
        }
        _ => {
            let subject = command.kind.map_or_else(|| command.class.to_string(), |kind| kind.to_string());
            let nearest = suggestion(&item.keyword, keywords(command, form));
            return fault(
                item.source,
                format!("{} is not a keyword of {} {subject}.{nearest}", item.keyword, command.verb),
            );
        }
    }
    Ok(())
}

/// The words that stand for several attributes in DISPLAY QMGR.
fn qmgr_group(word: &str) -> Option<fn(&str) -> bool> {
    fn starts(keyword: &str, prefixes: &str) -> bool {
        prefixes.split(' ').any(|prefix| keyword.starts_with(prefix))
    }
    Some(match word {
        "EVENT" => |keyword| keyword.ends_with("EV"),
        "CLUSTER" => |keyword| starts(keyword, "CLWL REPOS DEFCLXQ MONACLS STATACLS QMID"),
        "PUBSUB" => |keyword| starts(keyword, "PS PARENT TREELIFE"),
        "CHINIT" => |keyword| {
            starts(keyword, "CERT CHAD CHL DEFXMITQ IPADDRV MONCHL REVDNS SCHINIT SSL STATCHL SUITEB")
        },
        "SYSTEM" => |keyword| {
            ["EVENT", "CLUSTER", "PUBSUB", "CHINIT"]
                .into_iter()
                .filter_map(qmgr_group)
                .all(|group| !group(keyword))
        },
        _ => return None,
    })
}

/// No subscription is a proxy, so SUBTYPE(USER) narrows nothing either.
fn stands_for_all(item: &Item) -> bool {
    one_word(item).is_ok_and(|word| {
        word.source.eq_ignore_ascii_case("ALL") || item.keyword == "SUBTYPE" && word.text == "USER"
    })
}

fn attribute(command: &Command, word: &str) -> Option<(Attr, Syntax)> {
    let attr = match (word, command.class) {
        ("TARGQ", _) => Attr::TARGET,
        ("QTYPE", Class::Queue) => Attr::TYPE,
        ("TYPE", Class::Channel) => Attr::CHLTYPE,
        _ => word.parse().ok()?,
    };
    Some((attr, command.row(attr)?.syntax))
}

/// Finds a keyword, or a flag's NO form. The last part says whether a flag is on.
fn look_up<T>(keyword: &str, find: impl Fn(&str) -> Option<(T, Syntax)>) -> Option<(T, Syntax, bool)> {
    find(keyword).map(|(found, syntax)| (found, syntax, true)).or_else(|| {
        let (found, syntax) = find(keyword.strip_prefix("NO")?)?;
        (syntax == Syntax::Flag).then_some((found, syntax, false))
    })
}

/// Every keyword that may follow the command's name, a flag's NO form included.
pub(crate) fn keywords(command: &Command, form: &Form) -> Vec<String> {
    let is_display = command.verb == Verb::Display;
    let attributes = command
        .kinds()
        .flat_map(Kind::attributes)
        .filter(|(attr, _)| is_display || command.takes_setting(*attr));
    let parameters = form.parameters.iter().map(|&parameter| (parameter.keyword(), parameter.syntax()));
    let mut keywords: Vec<String> = is_display.then(|| "WHERE".into()).into_iter().collect();
    for (keyword, syntax) in attributes.map(|(attr, row)| (attr.into(), row.syntax)).chain(parameters) {
        keywords.push(keyword.into());
        if syntax == Syntax::Flag && !is_display && keyword != Parameter::Force.keyword() {
            keywords.push(format!("NO{keyword}"));
        }
    }
    keywords
}

fn add_once<'a, K: PartialEq>(
    list: &mut Vec<(K, Value)>,
    key: K,
    value: Value,
    item: &Item<'a>,
) -> Resolved<'a> {
    if list.iter().any(|(known, _)| *known == key) {
        return fault(item.source, format!("{} repeats or contradicts an earlier keyword.", item.keyword));
    }
    list.push((key, value));
    Ok(())
}

fn value<'a>(item: &Item<'a>, syntax: Syntax, on: bool) -> Resolved<'a, Value> {
    let keyword = &item.keyword;
    let words = match (&item.values, syntax) {
        (None, Syntax::Flag) => return Ok(on.into()),
        (Some(_), Syntax::Flag) => return fault(item.source, format!("{keyword} takes no value.")),
        (Some(words), _) if !words.is_empty() => words,
        _ if syntax.is_text() => {
            return fault(item.source, format!("{keyword} needs a value. Write a blank one as (' ')."));
        }
        _ => return fault(item.source, format!("{keyword} needs a value: {}.", syntax.describe())),
    };
    let texts: Vec<&str> = words.iter().map(|word| word.text.as_str()).collect();
    syntax.parse(&texts).or_else(|expected| {
        let wrong =
            words.iter().find(|word| syntax.parse(&[&word.text]).is_err()).unwrap_or(&words[words.len() - 1]);
        let is_wordy = wrong.text.starts_with(|first: char| first.is_ascii_alphabetic());
        let nearest =
            suggestion(&wrong.text, syntax.words().iter().map(|(word, _)| word).filter(|_| is_wordy));
        fault(wrong.source, format!("{keyword} {expected}.{nearest}"))
    })
}

fn one_word<'a, 'i>(item: &'i Item<'a>) -> Resolved<'a, &'i Word<'a>> {
    match item.values.as_deref() {
        Some([word]) => Ok(word),
        _ => fault(item.source, format!("{} takes one value in its parentheses.", item.keyword)),
    }
}

fn add_filter<'a>(command: &mut Command, item: &Item<'a>) -> Resolved<'a> {
    let (Some([keyword, operator, operand]), None) = (item.values.as_deref(), &command.filter) else {
        return fault(item.source, "A command takes one WHERE(attribute operator value).");
    };
    let Some((attr, syntax)) = attribute(command, &keyword.text) else {
        let known = command.kinds().flat_map(Kind::attributes).map(|(attr, _)| <&str>::from(attr));
        let nearest = suggestion(&keyword.text, known);
        return fault(
            keyword.source,
            format!("{} is not an attribute of {}.{nearest}", keyword.text, command.class),
        );
    };
    let fitting = |word: &str| word.parse::<Operator>().ok().filter(|operator| operator.applies_to(syntax));
    let Some(operator) = fitting(&operator.text) else {
        let allowed: Vec<_> =
            Operator::VARIANTS.iter().copied().filter(|word| fitting(word).is_some()).collect();
        return fault(operator.source, format!("{attr} is compared with one of {}.", allowed.join(", ")));
    };
    let text = operand.text.trim_end_matches(' ');
    // UNCOM is a count, which older scripts still ask about as YES or NO.
    let (operator, text) = match (attr, operator, text) {
        (Attr::UNCOM, Operator::Eq, "YES") => (Operator::Ne, "NO"),
        (Attr::UNCOM, Operator::Ne, "YES") => (Operator::Eq, "NO"),
        _ => (operator, text),
    };
    let value = match syntax {
        Syntax::Hex(_) => syntax.parse(&[text]).ok(),
        _ if syntax.is_text() => Some(text.into()),
        _ => syntax.number_of(text).or_else(|| text.parse().ok()).map(Value::Number),
    };
    let Some(value) = value else {
        let expected = if syntax == Syntax::Flag { "YES or NO".into() } else { syntax.describe() };
        return fault(operand.source, format!("{attr} is compared with {expected}."));
    };
    command.filter = Some(Filter { attr, operator, value });
    Ok(())
}
