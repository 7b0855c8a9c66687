//! What monitors tell the queue manager of the programs that they run.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use weir_objects::{Authorities, ObjectType};
use weir_types::{Id, MqResult, Name};

use super::{Cause, Triggering};
use crate::{Engine, Origin};

const PROGRAMS_REMEMBERED: usize = 5;
const TEXT_BYTES_MAX: usize = 1000;

/// It takes the place of any earlier note on the same trigger message.
#[derive(Debug, Serialize, Deserialize)]
pub struct ProgramNote {
    pub queue: Name,
    pub trigger: Id,
    pub has_ended: bool,
    pub text: String,
}

pub(super) struct Program {
    trigger: Id,
    pub started: Timestamp,
    pub text: String,
}

impl Engine {
    pub fn note_program(&mut self, monitor: &Origin, note: &ProgramNote) -> MqResult<()> {
        let &ProgramNote { queue, trigger, has_ended, ref text } = note;
        let Some((id, queue)) = self.queue_named(queue) else { return Ok(()) };
        let initiation_queue = queue.settings.trigger.initiation_queue;
        self.check_authority(monitor, (ObjectType::Queue, initiation_queue.as_str()), Authorities::GET)?;
        let text = text[..text.floor_char_boundary(TEXT_BYTES_MAX)].replace(char::is_control, "?");
        let started = self.clock.now.wall;
        let Triggering { programs, awaited, .. } = &mut self.queue_mut(id).triggering;
        match programs.iter_mut().find(|program| program.trigger == trigger) {
            Some(program) => program.text = text,
            None => programs.push_back(Program { trigger, started, text }),
        }
        if programs.len() > PROGRAMS_REMEMBERED {
            programs.pop_front();
        }
        if has_ended && *awaited == Some(trigger) {
            self.trigger_for_backlog(id, Cause::ReaderLeft);
            self.serve_waiters();
        }
        Ok(())
    }
}
