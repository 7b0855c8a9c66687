//! The reports of `weir mqsc`: replies alone, with a failure's line.

use std::io::{self, Write};

use serde_json::json;
use tabwriter::TabWriter;
use weir_mqsc::Statement;
use weir_objects::{Attr, MessageId, Record, Row, Syntax, Value};

use super::{Outcome, Report};

/// More columns than this would wrap, so each object gets lines of its own.
const TABLE_COLUMNS_MAX: usize = 10;

#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    /// Objects as runmqsc shows them.
    Blocks,
    Tables,
    /// One object for each command, on a line of its own.
    Json,
}

impl Report for Style {
    fn statement(&mut self, out: &mut dyn Write, statement: &Statement, outcome: Outcome) -> io::Result<()> {
        let (code, line) = (MessageId::SyntaxError.code(), statement.line());
        match (outcome, *self) {
            (Outcome::Nothing | Outcome::End | Outcome::Verified, _) => Ok(()),
            (Outcome::Relayed(relayed), _) => out.write_all(relayed.text.as_bytes()),
            (Outcome::Invalid(error), Self::Json) => {
                let message =
                    json!({"id": code, "text": error.message, "line": error.line, "column": error.column});
                writeln!(
                    out,
                    "{}",
                    json!({"line": line, "reason": MessageId::SyntaxError.reason(), "messages": [message], "objects": []})
                )
            }
            (Outcome::Replied(reply), Self::Json) => {
                let messages = reply.notices.iter().map(|notice| json!({"id": notice.id.code(), "text": notice.id.text(), "detail": notice.detail}));
                let (messages, objects): (Vec<_>, Vec<_>) =
                    (messages.collect(), reply.records.iter().map(to_json).collect());
                let reason = reply.failure().map_or(0, |notice| notice.id.reason());
                writeln!(
                    out,
                    "{}",
                    json!({"line": line, "reason": reason, "messages": messages, "objects": objects})
                )
            }
            (Outcome::Invalid(error), _) => writeln!(out, "{code}: {error}\n    {}", error.segment),
            (Outcome::Replied(reply), style) => {
                for notice in &reply.notices {
                    let place =
                        if notice.id.reason() == 0 { String::new() } else { format!(" (line {line})") };
                    writeln!(out, "{notice}{place}")?;
                }
                match columns(&reply.records).filter(|_| style == Self::Tables) {
                    Some(columns) => table(out, &columns, &reply.records),
                    None => reply
                        .records
                        .iter()
                        .try_for_each(|record| out.write_all(weir_mqsc::display_record(record).as_bytes())),
                }
            }
        }
    }
}

pub fn json_value(row: &Row, value: &Value) -> serde_json::Value {
    match value {
        &Value::Number(number) if row.syntax == Syntax::Flag => json!(number == 1),
        &Value::Number(number) if row.syntax.word_of(number).is_none() => json!(number),
        Value::Numbers(numbers) if row.syntax == Syntax::Numbers => json!(numbers),
        _ if row.syntax.is_list() => json!(row.syntax.show(value)),
        _ => json!(row.syntax.show(value).concat()),
    }
}

fn to_json(record: &Record) -> serde_json::Value {
    record
        .items()
        .map(|(attr, row, value)| (attr.to_string().to_lowercase(), json_value(row, value)))
        .collect()
}

fn columns(records: &[Record]) -> Option<Vec<Attr>> {
    let mut columns = Vec::new();
    for (attr, _) in records.iter().flat_map(|record| &record.values) {
        if !columns.contains(attr) {
            columns.push(*attr);
        }
    }
    (1..=TABLE_COLUMNS_MAX).contains(&columns.len()).then_some(columns)
}

fn table(out: &mut dyn Write, columns: &[Attr], records: &[Record]) -> io::Result<()> {
    let mut table = TabWriter::new(out);
    writeln!(table, "{}", columns.iter().map(Attr::to_string).collect::<Vec<_>>().join("\t"))?;
    for record in records {
        let cell = |column: &Attr| {
            let shown = record
                .items()
                .find(|(attr, ..)| attr == column)
                .map(|(_, row, value)| row.syntax.show(value).join(","));
            shown.unwrap_or_default().replace(char::is_control, " ")
        };
        writeln!(table, "{}", columns.iter().map(cell).collect::<Vec<_>>().join("\t"))?;
    }
    table.flush()
}
