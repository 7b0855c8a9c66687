//! Commands as MQSC text that parses back to them.

use weir_objects::{Attr, Command, Syntax, Value, Verb};

/// Secrets are masked.
pub fn write_item(keyword: &str, syntax: Syntax, value: &Value) -> String {
    let quoted =
        |text: &String| format!("'{}'", if text.is_empty() { " ".into() } else { text.replace('\'', "''") });
    let words = syntax.show(value);
    match syntax {
        Syntax::Flag => format!("{}{keyword}", if *value == true.into() { "" } else { "NO" }),
        Syntax::Secret(_) if !words.concat().is_empty() => format!("{keyword}('********')"),
        _ if keyword == "TOPICSTR" && words.concat().is_empty() => format!("{keyword}('')"),
        _ if words.is_empty() => format!("{keyword}(' ')"),
        _ if syntax.is_text() => {
            format!("{keyword}({})", words.iter().map(quoted).collect::<Vec<_>>().join(","))
        }
        _ => format!("{keyword}({})", words.join(",")),
    }
}

/// The verb, object type and name, and then each further item.
pub fn write_items(command: &Command) -> Vec<String> {
    let class = command.class;
    let noun = command.kind.map_or(class.into(), |kind| kind.noun());
    let name = if command.name.is_empty() {
        String::new()
    } else {
        write_item("", Syntax::Text(0), &command.name.as_str().into())
    };
    let mut items = vec![format!("{} {noun}{name}", command.verb)];
    let says_type = noun == <&str>::from(class)
        && command.form().is_some_and(|form| form.sets_attributes() || form.verb == Verb::Display);
    items.extend(
        class
            .type_attribute()
            .zip(command.kind)
            .filter(|_| says_type)
            .map(|(attr, kind)| format!("{attr}({})", kind.type_word())),
    );
    let setting =
        |(attr, value): &(Attr, Value)| Some(write_item(attr.into(), command.row(*attr)?.syntax, value));
    items.extend(command.settings.iter().filter_map(setting));
    items.extend(
        command
            .parameters
            .iter()
            .map(|(parameter, value)| write_item(parameter.keyword(), parameter.syntax(), value)),
    );
    items.extend(command.shown.iter().map(Attr::to_string));
    if let Some((filter, row)) =
        command.filter.as_ref().and_then(|filter| Some((filter, command.row(filter.attr)?)))
    {
        let syntax =
            if row.syntax == Syntax::Flag { Syntax::Choices(row.syntax.words()) } else { row.syntax };
        let operand = write_item("", syntax, &filter.value);
        items.push(format!("WHERE({} {} {})", filter.attr, filter.operator, &operand[1..operand.len() - 1]));
    }
    items
}
