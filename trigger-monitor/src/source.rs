//! The initiation queues, and the check that keeps whoever can put to one from choosing what runs.

use std::time::Duration;

use weir_types::headers::{Addressed, Trigger};
use weir_types::{
    GetOptions, GetRequest, Got, Handle, Id, Message, MqResult, Name, OpenOptions, Opened, Reason, Session,
    Target, feedback,
};

use crate::dead_letter::dead_letter;
use crate::definition::{as_defined, inquire_text};
use crate::{Event, Failure, Report};

const NAMES_SELECTOR: i32 = 2020;
const QUEUE_SELECTORS: [(&str, i32); 3] = [("PROCESS", 2012), ("INITQ", 2008), ("TRIGDATA", 2023)];

pub struct Source<S> {
    session: S,
    queues: Vec<Opened>,
    report: Report,
}

/// A trigger message that has passed the check.
pub(crate) struct Job {
    pub trigger: Trigger,
    pub queue: Name,
    pub initiation_queue: Name,
    pub message_id: Id,
}

pub(crate) enum Arrival {
    Job(Box<Job>),
    /// The queue that the message names, if it names one, and why it starts nothing.
    Refused(Name, String),
}

pub async fn queues_of_namelist(session: &mut impl Session, namelist: Name) -> MqResult<Vec<Name>> {
    let names = inquire_text(session, Target::Namelist(namelist), NAMES_SELECTOR).await?;
    let fields = names.as_bytes().chunks(size_of::<Name>());
    Ok(fields.filter_map(|field| str::from_utf8(field).ok()?.parse().ok()).collect())
}

impl<S: Session> Source<S> {
    /// A queue that cannot be opened is reported and left out, unless it leaves none.
    pub async fn open(mut session: S, names: &[Name], report: Report) -> MqResult<Self> {
        let options =
            OpenOptions::INPUT_AS_Q_DEF | OpenOptions::SAVE_ALL_CONTEXT | OpenOptions::FAIL_IF_QUIESCING;
        let (mut queues, mut faults) = (Vec::new(), Vec::new());
        for &name in names {
            match session.open(Target::queue(name), options).await {
                Ok(opened) => queues.push(opened),
                Err(error) => faults.push((name, error)),
            }
        }
        if queues.is_empty() {
            let empty = || Reason::UNKNOWN_OBJECT_NAME.because("there is no initiation queue to serve");
            return Err(faults.pop().map_or_else(empty, |(_, error)| error));
        }
        faults
            .iter()
            .for_each(|(name, error)| report(Event::Trouble(&format!("{name} is not served: {error}"))));
        Ok(Self { session, queues, report })
    }

    pub(crate) async fn next(&mut self) -> MqResult<Arrival> {
        (self.report)(Event::Waiting);
        let request =
            GetRequest::new(GetOptions::SYNCPOINT | GetOptions::FAIL_IF_QUIESCING).with_properties();
        let gets = self.queues.iter().map(|queue| (queue.handle, request.clone())).collect();
        let (index, got) = self.session.get_any(gets, Duration::MAX).await?;
        let Opened { handle, name, resolved_qmgr, .. } = self.queues[index];
        // The queues take turns.
        self.queues.rotate_left(index + 1);
        let Got { message, is_from_qmgr, .. } = got?.remove(0);
        let arrival = match self.check(&message, is_from_qmgr, name).await {
            Ok((queue, trigger)) => {
                let message_id = message.descriptor.message_id;
                Arrival::Job(Job { trigger, queue, initiation_queue: name, message_id }.into())
            }
            Err(failure) => {
                self.refuse(handle, Addressed { queue: name, qmgr: resolved_qmgr, message }, failure).await
            }
        };
        self.session.commit().await.map(|()| arrival)
    }

    /// Anyone else's must be just what the queue manager would have put there.
    async fn check(
        &mut self,
        message: &Message,
        is_from_qmgr: bool,
        source: Name,
    ) -> Result<(Name, Trigger), Failure> {
        let malformed = |cause: String| (feedback::TM_ERROR, cause);
        let unchecked = |error| (feedback::APPL_CANNOT_BE_STARTED, format!("it cannot be checked: {error}"));
        let trigger = Trigger::from_message(message).ok_or_else(|| malformed("it is not an MQTM".into()))?;
        let queue = Name::try_from(&trigger.queue)
            .map_err(|error| malformed(format!("its queue is bad: {error}")))?;
        if is_from_qmgr {
            return Ok((queue, trigger));
        }
        let claims = [trigger.process.to_text(), source.as_str().into(), trigger.trigger_data.to_text()];
        for ((keyword, selector), claimed) in QUEUE_SELECTORS.into_iter().zip(claims) {
            let defined =
                inquire_text(&mut self.session, Target::queue(queue), selector).await.map_err(unchecked)?;
            if defined != claimed {
                return Err(malformed(format!(
                    "it stands for {claimed:?}, and {queue} has {keyword}({defined:?})"
                )));
            }
        }
        if trigger != as_defined(&mut self.session, &trigger).await.map_err(unchecked)? {
            return Err(malformed(format!("it differs from the definition of process {}", trigger.process)));
        }
        Ok((queue, trigger))
    }

    async fn refuse(&mut self, source: Handle, addressed: Addressed, (feedback, cause): Failure) -> Arrival {
        let fate = match dead_letter(&mut self.session, &addressed, feedback, Some(source)).await {
            Ok(()) => "is dead-lettered".into(),
            Err(error) => format!("is dropped, and not dead-lettered: {error}"),
        };
        let named =
            Trigger::from_message(&addressed.message).and_then(|trigger| Name::try_from(&trigger.queue).ok());
        let text = format!("A message on {} starts nothing, since {cause}. It {fate}", addressed.queue);
        Arrival::Refused(named.unwrap_or_default(), text)
    }
}
