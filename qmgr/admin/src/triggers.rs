//! `weir explain trigger`, and what a trigger monitor tells the queue manager for it.

use serde::{Deserialize, Serialize};
use weir_engine::{Engine, Origin, TriggerExplanation};
use weir_objects::{MessageId, Notice, Reply};
use weir_types::{Id, Name};

/// What came of a trigger.
#[derive(Debug, Serialize, Deserialize)]
pub struct ProgramNote {
    pub queue: Name,
    /// The trigger message, if its program has ended.
    pub ended: Option<Id>,
    pub outcome: String,
}

impl ProgramNote {
    pub(crate) fn record(&self, engine: &mut Engine, monitor: &Origin) -> Reply {
        let noted = engine.note_program(monitor, self.queue, self.ended, &self.outcome);
        noted.map_or_else(|error| Notice::from(error).into(), |()| Reply::default())
    }
}

pub(crate) fn explain(engine: &Engine, queue: Name) -> Result<Reply, Notice> {
    let TriggerExplanation { checks, programs } = engine.explain_trigger(queue)?;
    let check =
        |(holds, text)| if holds { MessageId::CheckPassed } else { MessageId::ConditionUnmet }.with(text);
    let programs = programs.into_iter().map(|text| MessageId::ProgramOutcome.with(text));
    Ok(Reply { notices: checks.into_iter().map(check).chain(programs).collect(), records: Vec::new() })
}
