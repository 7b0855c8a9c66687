//! The trigger monitor: an ordinary MQI application that starts a program for each trigger message.

mod command;

use std::io::Write;
use std::time::Duration;

use jiff::{Timestamp, ZonedDateTime};
use weir_types::headers::{Addressed, Trigger};
use weir_types::{
    AttributeValue, CloseOptions, GetOptions, GetRequest, Handle, Message, MqResult, Name, OpenOptions,
    PutOptions, PutStamp, PutTarget, Session, Target, Text, application_type, feedback,
};

const DEAD_LETTER_QUEUE_SELECTOR: i32 = 2006;
/// APPLTYPE, APPLICID, ENVRDATA and USERDATA.
const PROCESS_SELECTORS: [i32; 4] = [1, 2001, 2007, 2021];

pub struct Monitor<S> {
    session: S,
    qmgr: Name,
    dead_letter_queue: MqResult<Handle>,
    initiation_queue: Name,
    initiation_handle: Handle,
}

/// Why a trigger message started nothing: a feedback code, and the cause in words.
type Failure = (i32, String);

impl<S: Session> Monitor<S> {
    pub async fn open(mut session: S, initiation_queue: Name) -> MqResult<Self> {
        let qmgr = session.open(Target::Qmgr, OpenOptions::INQUIRE).await?;
        let options = OpenOptions::INPUT_AS_Q_DEF | OpenOptions::FAIL_IF_QUIESCING;
        let initiation_handle = session.open(Target::queue(initiation_queue), options).await?.handle;
        let name = match &session.inquire(qmgr.handle, &[DEAD_LETTER_QUEUE_SELECTOR]).await?[..] {
            [AttributeValue::Text(name)] => name.parse().unwrap_or_default(),
            _ => Name::BLANK,
        };
        let options = OpenOptions::OUTPUT | OpenOptions::SET_ALL_CONTEXT;
        let dead_letter_queue = session.open(Target::queue(name), options).await.map(|opened| opened.handle);
        Ok(Self { session, qmgr: qmgr.resolved_qmgr, dead_letter_queue, initiation_queue, initiation_handle })
    }

    /// Waits for one trigger message, runs its program to the end, and says what happened on `report`.
    pub async fn serve_one(&mut self, report: &mut impl Write) -> MqResult<()> {
        // Programs must still be started if nobody is reading the report.
        let mut say = |text: &str| drop(writeln!(report, "{text}").and_then(|()| report.flush()));
        let now = || ZonedDateTime::now().strftime("%m/%d/%y %H:%M:%S").to_string();
        say(&format!("{:_<50}\n{} : Waiting for a trigger message\n", "", now()));
        let request = GetRequest::new(GetOptions::FAIL_IF_QUIESCING).wait(Duration::MAX);
        let message = self.session.get(self.initiation_handle, request).await?.message;
        let outcome = self.check(&message).await.and_then(|trigger| {
            say(&command::describe(&trigger, self.qmgr));
            let outcome = command::run(&trigger, self.qmgr);
            say(&format!("{} : End of application trigger.\n", now()));
            outcome.map_err(|cause| (feedback::APPL_CANNOT_BE_STARTED, cause))
        });
        if let Err((feedback, cause)) = outcome {
            say(&format!("Error starting triggered application: {cause}."));
            if let Err(error) = self.dead_letter(message, feedback).await {
                say(&format!("The trigger message could not be dead-lettered: {error}."));
            }
        }
        Ok(())
    }

    /// Whoever can put to an initiation queue must not thereby choose what runs.
    async fn check(&mut self, message: &Message) -> Result<Trigger, Failure> {
        let malformed = |cause: String| (feedback::TM_ERROR, cause);
        let trigger =
            Trigger::from_message(message).ok_or_else(|| malformed("the message is not an MQTM".into()))?;
        let process = Name::try_from(&trigger.process)
            .map_err(|error| malformed(format!("its process name is bad: {error}")))?;
        let defined = self
            .process(process)
            .await
            .map_err(|error| (feedback::APPL_CANNOT_BE_STARTED, error.to_string()))?;
        let [
            AttributeValue::Integer(kind),
            AttributeValue::Text(program),
            AttributeValue::Text(environment),
            AttributeValue::Text(data),
        ] = &defined[..]
        else {
            return Err(malformed(format!("process {process} could not be inquired")));
        };
        let expected = Trigger {
            application_type: *kind,
            application: Text::new(program),
            environment_data: Text::new(environment),
            user_data: Text::new(data),
            ..trigger.clone()
        };
        if trigger != expected {
            Err(malformed(format!("the message differs from the definition of process {process}")))
        } else if trigger.application_type != application_type::UNIX {
            Err((feedback::APPL_TYPE_ERROR, format!("process {process} does not have APPLTYPE(UNIX)")))
        } else if trigger.application.is_blank() {
            Err((feedback::APPL_CANNOT_BE_STARTED, format!("process {process} has no APPLICID")))
        } else {
            Ok(trigger)
        }
    }

    async fn process(&mut self, name: Name) -> MqResult<Vec<AttributeValue>> {
        let handle = self.session.open(Target::Process(name), OpenOptions::INQUIRE).await?.handle;
        let values = self.session.inquire(handle, &PROCESS_SELECTORS).await;
        self.session.close(handle, CloseOptions::empty()).await?;
        values
    }

    async fn dead_letter(&mut self, message: Message, feedback: i32) -> MqResult<()> {
        let target = PutTarget::Handle(self.dead_letter_queue.clone()?);
        let stamp = PutStamp::new(application_type::UNIX, "RUNMQTRM", Timestamp::now());
        let mut dead = Addressed { queue: self.initiation_queue, qmgr: self.qmgr, message }
            .to_dead_letter(feedback, stamp);
        self.session.put(target, &mut dead, PutOptions::SET_ALL_CONTEXT).await.map(drop)
    }
}
