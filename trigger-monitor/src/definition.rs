//! What a monitor asks of the objects that a trigger message names.

use weir_types::headers::Trigger;
use weir_types::{
    AttributeValue, CloseOptions, GetOptions, GetRequest, Got, MqResult, Name, OpenOptions, Reason, Session,
    Target, Text,
};

use crate::schedule::Head;

/// APPLTYPE, APPLICID, ENVRDATA and USERDATA.
const PROCESS_SELECTORS: [i32; 4] = [1, 2001, 2007, 2021];
/// TRIGTYPE, TRIGMPRI and CURDEPTH.
const TRIGGER_SELECTORS: [i32; 3] = [28, 26, 3];
const TRIGGER_EVERY: i32 = 2;

pub async fn inquire(
    session: &mut impl Session,
    target: Target,
    selectors: &[i32],
) -> MqResult<Vec<AttributeValue>> {
    let handle = session.open(target, OpenOptions::INQUIRE).await?.handle;
    let values = session.inquire(handle, selectors).await;
    session.close(handle, CloseOptions::empty()).await.and(values)
}

/// Blank if the object has no such attribute.
pub async fn inquire_text(session: &mut impl Session, target: Target, selector: i32) -> MqResult<String> {
    Ok(match inquire(session, target, &[selector]).await?.pop() {
        Some(AttributeValue::Text(text)) => text,
        _ => String::new(),
    })
}

/// The trigger, with the command that its process has now.
pub async fn as_defined(session: &mut impl Session, trigger: &Trigger) -> MqResult<Trigger> {
    use AttributeValue::{Integer, Text as Words};
    let process = Target::Process(Name::try_from(&trigger.process).unwrap_or_default());
    match &inquire(session, process, &PROCESS_SELECTORS).await?[..] {
        [Integer(kind), Words(program), Words(environment), Words(data)] => Ok(Trigger {
            application_type: *kind,
            application: Text::new(program),
            environment_data: Text::new(environment),
            user_data: Text::new(data),
            ..trigger.clone()
        }),
        _ => Err(Reason::UNEXPECTED_ERROR.because("the process's attributes are not of their types")),
    }
}

/// What a run has left, that makes its queue trigger at each close.
#[derive(Default)]
pub struct Left {
    pub first: Option<Head>,
    /// There are messages, and none can be got until its put is committed.
    pub is_uncommitted: bool,
}

pub async fn left_on(session: &mut impl Session, queue: Name) -> Option<Left> {
    use AttributeValue::Integer;
    let values = inquire(session, Target::queue(queue), &TRIGGER_SELECTORS).await.ok()?;
    let (priority_min, depth) = match values[..] {
        [Integer(kind), Integer(priority), Integer(depth)] if kind != TRIGGER_EVERY => (priority, depth),
        _ => return None,
    };
    let handle = session.open(Target::queue(queue), OpenOptions::BROWSE).await.ok()?.handle;
    let look = GetRequest::new(GetOptions::BROWSE_FIRST | GetOptions::ACCEPT_TRUNCATED_MSG).bytes_max(0);
    let first = session.get(handle, look).await.ok();
    session.close(handle, CloseOptions::empty()).await.ok()?;
    let is_uncommitted = first.is_none() && depth > 0;
    let first = first.filter(|got| got.message.descriptor.priority >= priority_min);
    let head = |got: Got| Head { token: got.token, was_tried: got.message.descriptor.backout_count > 0 };
    Some(Left { first: first.map(head), is_uncommitted })
}
