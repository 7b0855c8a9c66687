//! What an origin may reach. It is checked against the queue that a name resolves to.

use weir_types::{MqResult, Reason};

use crate::{Engine, Origin, QueueId};

impl Engine {
    /// A partner may not reach the queues whose messages make a queue manager act.
    pub(crate) fn check_put_authority(&self, origin: &Origin, target: QueueId) -> MqResult<()> {
        let Origin::Partner(partner) = origin else { return Ok(()) };
        let name = self.queue(target).settings.name;
        let what = if name.as_str().starts_with("SYSTEM.") {
            "a SYSTEM queue"
        } else if self.queues_initiated_by(name).next().is_some() {
            "an initiation queue"
        } else {
            return Ok(());
        };
        Err(Reason::NOT_AUTHORIZED
            .because(format!("queue manager {partner} may not put to {name}, which is {what}")))
    }
}
