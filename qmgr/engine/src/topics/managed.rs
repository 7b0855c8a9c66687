//! The queues that the queue manager makes for managed subscriptions, and deletes after them.

use foldhash::HashSet;
use weir_objects::{Attr, Class, Kind};
use weir_types::{MqResult, Name, Reason};

use super::Lineage;
use crate::{Engine, Origin, QueueId};

pub const MANAGED_PREFIX: &str = "SYSTEM.MANAGED.";

impl Engine {
    pub(super) fn managed_model(&self, lineage: &Lineage, is_durable: bool) -> MqResult<QueueId> {
        let attr = if is_durable { Attr::MDURMDL } else { Attr::MNDURMDL };
        let name = lineage.source(attr).named(attr);
        let fault = match self.queue_named(name).filter(|(_, queue)| queue.settings.kind == Kind::QModel) {
            Some((_, model)) if is_durable && model.object.is(Attr::DEFTYPE, "TEMPDYN") => {
                "makes temporary queues"
            }
            Some((id, _)) => return Ok(id),
            None => "is not a model queue",
        };
        Err(Reason::INVALID_DESTINATION.because(format!("the topic's {attr}({name}) {fault}")))
    }

    pub(super) fn create_managed_queue(&mut self, lineage: &Lineage, is_durable: bool) -> MqResult<Name> {
        let pattern = format!("{MANAGED_PREFIX}{}.*", if is_durable { "DURABLE" } else { "NDURABLE" });
        let id =
            self.create_dynamic_queue(self.managed_model(lineage, is_durable)?, &pattern, &Origin::Qmgr)?;
        Ok(self.queue(id).settings.name)
    }

    pub(super) fn managed_queue(&self, name: Name) -> MqResult<QueueId> {
        let found = self.queue_named(name).filter(|(_, queue)| queue.settings.is_dynamic);
        found.map(|(id, _)| id).ok_or_else(|| {
            Reason::INVALID_DESTINATION.because(format!("the subscription's queue {name} has been deleted"))
        })
    }

    pub(super) fn abandon_queue(&mut self, name: Name) {
        self.topics.abandoned.extend(self.managed_queue(name));
        self.delete_abandoned_queues();
    }

    /// For after a close, or the end of a unit of work.
    pub(crate) fn delete_abandoned_queues(&mut self) {
        for id in std::mem::take(&mut self.topics.abandoned) {
            match self.queues.get(&id) {
                Some(queue) if queue.opens.all == 0 && queue.held == 0 => self.delete(&queue.object.key()),
                Some(_) => self.topics.abandoned.push(id),
                None => {}
            }
        }
    }

    /// For a start: some may have been in use when their subscriptions went.
    pub(crate) fn sweep_managed_queues(&mut self) {
        let used: HashSet<_> =
            self.topics.subscriptions.values().map(|subscription| subscription.destination.0).collect();
        let names: Vec<_> =
            self.objects(Class::Queue, MANAGED_PREFIX, None).map(|queue| queue.object_name()).collect();
        names.into_iter().filter(|name| !used.contains(name)).for_each(|name| self.abandon_queue(name));
    }
}
