//! runmqsc's two-column layout, which monitoring tools cut by position.

use std::fmt::Write;

use weir_objects::{Attr, MessageId, Record, Row, Syntax, Value, Verb};

const COLUMN_WIDTH: usize = 40;
const SHARED_ITEM_WIDTH_MAX: usize = 37;

/// `KEYWORD(value)`, or a flag's bare word.
pub fn display_item(attr: Attr, row: &Row, value: &Value) -> String {
    let words = row.syntax.show(value);
    match row.syntax {
        Syntax::Flag if *value == true.into() => attr.to_string(),
        Syntax::Flag => format!("NO{attr}"),
        _ if attr == Attr::CURRENT => words.concat(),
        Syntax::Numbers if words.iter().all(|word| word == "-1") => format!("{attr}( , )"),
        _ if words.iter().all(String::is_empty) => format!("{attr}( )"),
        Syntax::Names => {
            format!("{attr}({})", words.join(&format!("\n   {:1$},", "", attr.to_string().len())))
        }
        Syntax::Numbers => format!("{attr}({})", words.join(", ")),
        _ => format!("{attr}({})", words.join(",")),
    }
}

/// The heading and the attributes of one object, ending in a newline.
pub fn display_record(record: &Record) -> String {
    let mut text = format!("{}\n", MessageId::success(Verb::Display, record.kind.class()));
    let mut line =
        |arguments: std::fmt::Arguments| writeln!(text, "   {arguments}").expect("a String takes any text");
    let mut left: Option<String> = None;
    for (attr, row, value) in record.items() {
        let item = display_item(attr, row, value);
        let takes_whole_line = item.chars().count() > SHARED_ITEM_WIDTH_MAX
            || row.syntax == Syntax::Names
            || matches!(attr, Attr::USERLIST | Attr::ADDRLIST);
        match left.take() {
            Some(left) if !takes_whole_line => line(format_args!("{left:COLUMN_WIDTH$}{item}")),
            None if !takes_whole_line => left = Some(item),
            pending => pending
                .iter()
                .chain([&item])
                .for_each(|item| line(format_args!("{item:SHARED_ITEM_WIDTH_MAX$}"))),
        }
    }
    if let Some(left) = left {
        line(format_args!("{left:SHARED_ITEM_WIDTH_MAX$}"));
    }
    text
}
