//! `weir mqsc --check`: everything that can be said of a script with no queue manager.

use std::io::{self, Write};
use std::path::Path;

use weir_admin::Rehearsal;
use weir_mqsc::Script;
use weir_objects::MessageId;

/// Returns the exit code.
pub fn run(path: &Path) -> anyhow::Result<u8> {
    let (mut rehearsal, mut out) = (Rehearsal::default(), io::stdout().lock());
    let (mut commands, mut errors, mut warnings) = (0, 0, 0);
    for statement in Script::new(super::open(Some(path))?).commands() {
        let statement = statement?;
        commands += 1;
        let findings = match statement.parse() {
            Err(error) => vec![(true, format!("{}:{}", error.line, error.column), error.message)],
            Ok(command) => {
                let notices = rehearsal
                    .fault(&command)
                    .into_iter()
                    .chain(command.warnings())
                    .chain(command.undone_defaults());
                let is_error = |id: MessageId| id.reason() != 0 || id == MessageId::WillRefuse;
                notices
                    .map(|notice| (is_error(notice.id), statement.line().to_string(), notice.to_string()))
                    .collect()
            }
        };
        for (is_error, place, text) in findings {
            *if is_error { &mut errors } else { &mut warnings } += 1;
            writeln!(
                out,
                "{}:{place}: {}: {text}",
                path.display(),
                if is_error { "error" } else { "warning" }
            )?;
        }
    }
    writeln!(out, "Commands: {commands}. Errors: {errors}. Warnings: {warnings}.")?;
    Ok(if errors == 0 { 0 } else { super::SOME_FAILED })
}
