//! `weir explain trigger`: each condition in words, and how the last programs ended.

use weir_objects::{Attr, Kind};
use weir_types::{MqResult, Name, Reason};

use super::When;
use super::conditions::Condition;
use super::programs::Program;
use crate::Engine;
use crate::queue::Queue;

pub struct TriggerExplanation {
    /// Whether each holds, and what was found.
    pub checks: Vec<(bool, String)>,
    /// The latest last.
    pub programs: Vec<String>,
}

impl Engine {
    /// An alias stands for its target, and a remote queue for its transmission queue.
    pub fn explain_trigger(&self, name: Name) -> MqResult<TriggerExplanation> {
        let queue = self.queue(self.resolve(name, Name::BLANK)?.target());
        if queue.settings.kind != Kind::QLocal {
            return Err(
                Reason::Q_TYPE_ERROR.because(format!("{name} holds no messages, so it never triggers"))
            );
        }
        let has_initiation_queue = self.meets(queue, Condition::InitiationQueue);
        let applies = |condition: &Condition| match condition {
            Condition::Armed => queue.settings.trigger.rearms,
            Condition::InitiationQueueEnabled | Condition::Monitor => has_initiation_queue,
            _ => true,
        };
        let mut checks: Vec<_> = (Condition::ALL.into_iter().filter(applies))
            .map(|condition| (self.meets(queue, condition), self.describe(queue, condition)))
            .collect();
        let is_held_back = checks.iter().any(|(holds, _)| !holds);
        checks.extend(queue.settings.trigger.when.map(|when| self.judge_messages(queue, when, is_held_back)));
        let line = |program: &Program| {
            format!("{} {}", self.clock.local(Some(program.started)).join(" "), program.text)
        };
        Ok(TriggerExplanation { checks, programs: queue.triggering.programs.iter().map(line).collect() })
    }

    fn describe(&self, queue: &Queue, condition: Condition) -> String {
        let (name, initq) = (queue.settings.name, queue.settings.trigger.initiation_queue);
        let (kind, process) =
            (queue.object.shown(Attr::TRIGTYPE).concat(), queue.object.named(Attr::PROCESS));
        match (condition, self.meets(queue, condition)) {
            (Condition::SwitchedOn, true) => format!("{name} has TRIGGER and TRIGTYPE({kind})"),
            (Condition::SwitchedOn, false) if kind == "NONE" => format!("{name} has TRIGTYPE(NONE)"),
            (Condition::SwitchedOn, false) if kind == "DEPTH" => format!(
                "{name} has NOTRIGGER, which each depth trigger sets. \
                 To keep it on: ALTER QLOCAL('{name}') TRIGGER TRIGREARM(YES)"
            ),
            (Condition::SwitchedOn, false) => {
                format!("{name} has NOTRIGGER. To switch it on: ALTER QLOCAL('{name}') TRIGGER")
            }
            (Condition::Armed, true) => "Its depth trigger is armed".into(),
            (Condition::Armed, false) => {
                "It has triggered, and is armed again when that program closes it or ends".into()
            }
            (Condition::NoReader, true) if kind == "EVERY" => "Readers do not hold EVERY back".into(),
            (Condition::NoReader, true) => "Nothing has it open for input".into(),
            (Condition::NoReader, false) => format!(
                "It is open for input, IPPROCS({}). DISPLAY QSTATUS('{name}') TYPE(HANDLE) ALL shows by whom",
                queue.opens.input
            ),
            (Condition::GetsAllowed, true) => "It allows gets".into(),
            (Condition::GetsAllowed, false) => "It has GET(DISABLED)".into(),
            (Condition::Process, true) => match self.process_of(queue) {
                Some(defined) => format!("PROCESS({process}) runs {:?}", defined.text(Attr::APPLICID)),
                None => "A transmission queue needs no process".into(),
            },
            (Condition::Process, false) if process.is_blank() => "It names no PROCESS".into(),
            (Condition::Process, false) => format!("PROCESS({process}) is not defined"),
            (Condition::InitiationQueue, true) => format!("INITQ({initq}) is a local queue"),
            (Condition::InitiationQueue, false) if initq.is_blank() => "It names no INITQ".into(),
            (Condition::InitiationQueue, false) => {
                format!("INITQ({initq}) is not defined as a local queue with USAGE(NORMAL)")
            }
            (Condition::InitiationQueueEnabled, true) => format!("{initq} allows puts and gets"),
            (Condition::InitiationQueueEnabled, false) => {
                format!("{initq} has PUT(DISABLED) or GET(DISABLED)")
            }
            (Condition::Monitor, true) => match self.depth(initq) {
                0 => format!("A monitor has {initq} open"),
                waiting => format!("A monitor has {initq} open, and has yet to read {waiting} from it"),
            },
            (Condition::Monitor, false) => format!(
                "No monitor has {initq} open. Run `runmqtrm -m {} -q {initq}`, or use \
                 ALTER QMGR TRIGMON(ENABLED), which serves the namelist TRIGNL or else the default initiation queue",
                self.name
            ),
        }
    }

    /// Whether the next message would call for a trigger, or TRIGAGE will.
    fn judge_messages(&self, queue: &Queue, when: When, is_held_back: bool) -> (bool, String) {
        let (settings, count) = (&queue.settings, queue.qualifying_depth());
        let priority = settings.trigger.priority_min;
        let (is_due, verdict) = match when {
            _ if settings.is_fifo && settings.default_priority < priority.into() => {
                (false, "Under MSGDLVSQ(FIFO) each has the priority DEFPRTY, so none ever will".into())
            }
            _ if count == 0 && queue.depth() > 0 => (false, "Their priority is too low".into()),
            _ if self.is_due_at_put(queue, when, count + 1) => {
                (true, "The next that counts is due to trigger".into())
            }
            When::Depth(depth) => match self
                .batch_deadline(queue)
                .map(|due| (due - self.clock.micros()).max(0))
            {
                Some(left) => (
                    true,
                    format!("That is short of TRIGDPTH({depth}), and TRIGAGE is up in {} ms", left / 1000),
                ),
                None => (false, format!("That is short of TRIGDPTH({depth})")),
            },
            _ if is_held_back => (true, "That is enough".into()),
            _ => (
                false,
                "FIRST triggers for the first alone, and then when a reader leaves or a put comes after \
                 TRIGINT. Setting NOTRIGGER and then TRIGGER triggers it now"
                    .into(),
            ),
        };
        (
            is_due,
            format!("{count} of its {} messages count, by TRIGMPRI({priority}). {verdict}", queue.depth()),
        )
    }
}
