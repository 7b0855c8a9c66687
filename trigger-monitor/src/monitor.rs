//! Running the programs that a source calls for, side by side up to a limit.

use std::pin::pin;
use std::sync::Arc;
use std::time::Instant;

use futures_util::{StreamExt, stream};
use tokio::task::{JoinSet, yield_now};
use tokio::time::sleep_until;
use weir_types::headers::Addressed;
use weir_types::{Id, MqResult, Name, Session, feedback};

use crate::dead_letter::dead_letter;
use crate::definition::{Left, as_defined, left_on};
use crate::schedule::{Schedule, Verdict};
use crate::source::{Arrival, Job};
use crate::{Event, Failure, Launch, Report, Source, command};

/// The monitor's second connection.
pub trait Desk: Session {
    /// Tells the queue manager what has come of a trigger message for `queue`, so far.
    fn note(&mut self, queue: Name, trigger: Id, has_ended: bool, text: String);
}

type Ended = (Box<Job>, Result<String, Failure>);

pub struct Monitor<D> {
    desk: D,
    qmgr: Name,
    report: Report,
    schedule: Schedule<Box<Job>>,
    running: JoinSet<Ended>,
}

impl<D: Desk> Monitor<D> {
    pub fn new(desk: D, qmgr: Name, report: Report) -> Self {
        Self { desk, qmgr, report, schedule: Schedule::new(), running: JoinSet::new() }
    }

    /// Until `stop` completes or the source fails. Programs that are running then go on, and the next
    /// call takes them over. The source is read only while another program could be started.
    pub async fn serve(
        &mut self,
        source: Source<impl Session>,
        launch: &Launch,
        stop: impl Future<Output = ()>,
    ) -> MqResult<()> {
        // As a stream, a get that is waiting outlives each round of the loop.
        let arrivals = stream::unfold(source, |mut source| async { Some((source.next().await, source)) });
        let (mut arrivals, mut stop) = (pin!(arrivals), pin!(stop));
        loop {
            while self.running.len() < launch.limit
                && let Some(job) = self.schedule.take_due(Instant::now())
            {
                self.start(job, launch).await;
            }
            let has_room = self.running.len() < launch.limit;
            let due = self.schedule.next_due().filter(|_| has_room);
            tokio::select! {
                () = &mut stop => return Ok(()),
                Some(Ok(ended)) = self.running.join_next() => self.finish(ended).await,
                Some(arrival) = arrivals.next(), if has_room => self.accept(arrival?).await,
                () = sleep_until(due.unwrap_or_else(Instant::now).into()), if due.is_some() => {}
            }
        }
    }

    /// Starts nothing more, and returns when no program is running.
    pub async fn wind_down(&mut self) {
        while let Some(Ok(ended)) = self.running.join_next().await {
            self.finish(ended).await;
        }
    }

    async fn accept(&mut self, arrival: Arrival) {
        match arrival {
            Arrival::Job(job) => {
                if let Some(job) = self.schedule.add(job.queue, job, Instant::now()) {
                    (self.report)(Event::Trouble(&format!(
                        "Too many triggers for {} are waiting",
                        job.queue
                    )));
                    self.set_aside(&job, feedback::APPL_CANNOT_BE_STARTED).await;
                }
            }
            Arrival::Refused(queue, cause) => {
                (self.report)(Event::Trouble(&cause));
                self.desk.note(queue, Id::NONE, false, cause);
            }
        }
    }

    async fn start(&mut self, mut job: Box<Job>, launch: &Launch) {
        // The process may have been mended, or deleted, while the trigger waited.
        match as_defined(&mut self.desk, &job.trigger).await {
            Ok(trigger) => job.trigger = trigger,
            Err(error) => {
                let cause =
                    format!("Process {} for {} cannot be inquired: {error}", job.trigger.process, job.queue);
                return self.finish((job, Err((feedback::APPL_CANNOT_BE_STARTED, cause)))).await;
            }
        }
        let run = command::run(job.trigger.clone(), self.qmgr, launch.clone(), Arc::clone(&self.report));
        let (queue, id, text) =
            (job.queue, job.message_id, format!("Process {} is running", job.trigger.process));
        self.running.spawn(async { (job, run.await) });
        // The program's start does not wait for the note.
        yield_now().await;
        self.desk.note(queue, id, false, text);
    }

    async fn finish(&mut self, (job, result): Ended) {
        let Left { first: first_left, is_uncommitted } =
            left_on(&mut self.desk, job.queue).await.unwrap_or_default();
        let Verdict { is_stuck, pause } =
            self.schedule.judge(job.queue, result.is_err(), first_left, Instant::now());
        if is_uncommitted {
            self.schedule.rest(job.queue, Instant::now());
        }
        let (Ok(outcome) | Err((_, outcome))) = &result;
        let outcome = match (pause.is_zero(), &result) {
            (true, _) => outcome.clone(),
            (false, Ok(_)) => {
                format!("{outcome}. It does not drain its queue, so the next start waits {pause:?}")
            }
            (false, Err(_)) => format!("{outcome}. It keeps failing, so the next start waits {pause:?}"),
        };
        (self.report)(if result.is_ok() && pause.is_zero() {
            Event::Ended(&outcome)
        } else {
            Event::Failed(&outcome)
        });
        // A loop over one message would fill the dead-letter queue with copies of one trigger.
        if let Err((feedback, _)) = result
            && !is_stuck
        {
            self.set_aside(&job, feedback).await;
        }
        let has_ended = result.is_err() || !command::is_in_background(&job.trigger);
        self.desk.note(job.queue, job.message_id, has_ended, outcome);
    }

    /// The message is made afresh, since it has the monitor's origin and whoever put it chose its descriptor.
    async fn set_aside(&mut self, job: &Job, feedback: i32) {
        let message = job.trigger.to_message().with(|descriptor| descriptor.message_id = job.message_id);
        let addressed = Addressed { queue: job.initiation_queue, qmgr: self.qmgr, message };
        if let Err(error) = dead_letter(&mut self.desk, &addressed, feedback, None).await {
            let text = format!("The trigger message for {} is not dead-lettered: {error}", job.queue);
            (self.report)(Event::Trouble(&text));
        }
    }
}
