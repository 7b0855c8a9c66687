//! Where a trigger message goes when it comes to nothing.

use jiff::Timestamp;
use weir_types::headers::{Addressed, Trigger};
use weir_types::{
    CloseOptions, Handle, MqResult, OpenOptions, Opened, PutOptions, PutRequest, PutStamp, PutTarget, Reason,
    Session, Target, application_type,
};

use crate::definition::inquire_text;

const DEAD_LETTER_QUEUE_SELECTOR: i32 = 2006;

pub async fn open_dead_letter_queue(session: &mut impl Session) -> MqResult<Opened> {
    let name = inquire_text(session, Target::Qmgr, DEAD_LETTER_QUEUE_SELECTOR).await?;
    let options = OpenOptions::OUTPUT | OpenOptions::SET_ALL_CONTEXT;
    session.open(Target::queue(name.parse().unwrap_or_default()), options).await
}

/// Commits the session's unit of work if it succeeds. With `source`, the handle that has just got the
/// message, it keeps its origin.
pub async fn dead_letter(
    session: &mut impl Session,
    addressed: &Addressed,
    feedback: i32,
    source: Option<Handle>,
) -> MqResult<()> {
    let Opened { handle, resolved_queue, .. } = open_dead_letter_queue(session).await?;
    let triggered = Trigger::from_message(&addressed.message).map(|trigger| trigger.queue);
    let put = async {
        if resolved_queue == addressed.queue || triggered == Some(resolved_queue.field()) {
            return Err(Reason::Q_TYPE_ERROR.because(format!("{resolved_queue} would then feed itself")));
        }
        let stamp = PutStamp::new(application_type::UNIX, "RUNMQTRM", Timestamp::now());
        let (mut dead, context) = (addressed.to_dead_letter(feedback, stamp), PutOptions::SET_ALL_CONTEXT);
        if let Some(source) = source {
            match session
                .put(PutTarget::Handle(handle), &mut dead, PutRequest::forwarding(source, context))
                .await
            {
                // This monitor is no administrator, so its own origin gives the message little.
                Err(error) if error.reason == Reason::NOT_AUTHORIZED => {}
                put => return put,
            }
        }
        session.put(PutTarget::Handle(handle), &mut dead, context | PutOptions::SYNCPOINT).await
    };
    let put = put.await;
    session.close(handle, CloseOptions::empty()).await.and(put)?;
    session.commit().await
}
