//! The parts of the manual that are made from the attribute table. `WEIR_REWRITE=1 make test` rewrites them.

use std::fs;

use weir_objects::effect::{INERT_ATTRIBUTES, INERT_CLASSES, INERT_KINDS};
use weir_objects::{Attr, Class, Kind, Row};

const MARK: &str = "<!-- The rest of this page is generated from the attribute table. -->\n";

#[track_caller]
fn assert_ends_with(page: &str, generated: &str) {
    let path = crate::project::root().join("docs").join(page);
    let text = fs::read_to_string(&path).unwrap();
    let fresh = format!("{}{MARK}{generated}", text.split_once(MARK).unwrap().0);
    if std::env::var_os("WEIR_REWRITE").is_some() {
        fs::write(&path, &fresh).unwrap();
    }
    assert!(fs::read_to_string(&path).unwrap() == fresh, "docs/{page} is stale");
}

fn listed<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

#[test]
fn the_list_of_settings_with_no_effect_is_fresh() {
    let objects = INERT_CLASSES.iter().map(|(class, why)| (format!("Every {class}"), why));
    let channels = INERT_KINDS.iter().map(|(kind, why)| (format!("Every {kind} {}", kind.class()), why));
    let attributes = INERT_ATTRIBUTES.iter().map(|(why, attrs)| (listed(*attrs), why));
    let rows: String = objects
        .chain(channels)
        .chain(attributes)
        .map(|(what, why)| format!("| {what} | {why} |\n"))
        .collect();
    assert_ends_with(
        "compatibility.md",
        &format!("\n| Stored, with no effect | Because |\n|---|---|\n{rows}"),
    );
}

#[test]
fn the_attribute_reference_is_fresh() {
    let section = |&class: &Class| {
        let mut rows: Vec<(Attr, &Row, Vec<Kind>)> = Vec::new();
        for (kind, &(attr, row)) in
            class.kinds().flat_map(|kind| kind.attributes().iter().map(move |column| (kind, column)))
        {
            match rows.iter_mut().find(|(_, known, _)| std::ptr::eq(*known, row)) {
                Some((.., kinds)) => kinds.push(kind),
                None if attr.is_settable(kind) => rows.push((attr, row, vec![kind])),
                None => {}
            }
        }
        rows.sort_by_key(|(attr, ..)| attr.to_string());
        let line = |(attr, row, kinds): &(Attr, &Row, Vec<Kind>)| {
            let types = if kinds.len() == class.kinds().count() { "all".into() } else { listed(kinds) };
            let default = attr
                .default(kinds[0])
                .map_or(attr.to_string(), |value| weir_mqsc::write_item(attr.into(), row.syntax, value));
            format!("| `{default}` | {types} | {} | {} |\n", row.syntax.describe(), row.selector)
        };
        let heading = format!(
            "\n## {class}\n\n| Attribute and default | Types | Takes | Selector |\n|---|---|---|--:|\n"
        );
        if rows.is_empty() { String::new() } else { heading + &rows.iter().map(line).collect::<String>() }
    };
    assert_ends_with("attributes.md", &Class::STORED.iter().map(section).collect::<String>());
}
