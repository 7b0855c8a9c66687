//! `weir explain trigger`, and what a trigger monitor tells the queue manager for it.

use weir_engine::{Engine, Origin, ProgramNote, TriggerExplanation};
use weir_objects::{MessageId, Notice, Reply};
use weir_types::Name;

pub(crate) fn note(engine: &mut Engine, note: &ProgramNote, monitor: &Origin) -> Reply {
    engine.note_program(monitor, note).map_or_else(|error| Notice::from(error).into(), |()| Reply::default())
}

pub(crate) fn explain(engine: &Engine, queue: Name) -> Result<Reply, Notice> {
    let TriggerExplanation { checks, programs } = engine.explain_trigger(queue)?;
    let check =
        |(holds, text)| if holds { MessageId::CheckPassed } else { MessageId::ConditionUnmet }.with(text);
    let programs = programs.into_iter().map(|text| MessageId::ProgramOutcome.with(text));
    Ok(Reply { notices: checks.into_iter().map(check).chain(programs).collect(), records: Vec::new() })
}
