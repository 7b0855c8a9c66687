//! What a message channel needs of its session.

use std::sync::Arc;
use std::time::Duration;

use weir_channel::{ChannelSession, Synced};
use weir_engine::{Engine, Fetch, Origin, Outcome};
use weir_objects::Object;
use weir_types::headers::Addressed;
use weir_types::sequence::{Passage, Progress, SenderKey, SenderState, StoreId};
use weir_types::{Call, GetOptions, GetRequest, Handle, Id, Message, MqError, MqResult, Name, Reason, Text};

use super::LocalSession;
use crate::channels::events::{self, Event};
use crate::machine::Machine;

impl<M: Machine> LocalSession<M> {
    fn then_synced<T>(&self, work: impl FnOnce(&mut Engine) -> T) -> (T, Synced) {
        let (result, ticket) = self.hub.with(|engine| (work(engine), engine.latest_ticket()));
        (result, Box::pin(self.hub.until_synced(ticket)))
    }
}

struct WaitGuard<'a, M: Machine>(&'a LocalSession<M>);

impl<M: Machine> Drop for WaitGuard<'_, M> {
    fn drop(&mut self) {
        let _ = self.0.hub.with(|engine| engine.end_wait(self.0.id));
    }
}

impl<M: Machine> ChannelSession for LocalSession<M> {
    type Origin = Origin;

    fn store_id(&self) -> StoreId {
        self.hub.with(|engine| engine.store_id())
    }

    fn qmgr(&self) -> Arc<Object> {
        self.hub.with(|engine| Arc::clone(engine.qmgr_object()))
    }

    async fn arrival(&mut self, handle: Handle) {
        let look = GetRequest::new(GetOptions::BROWSE_FIRST).wait(Duration::MAX);
        if let Ok(Outcome::Waiting) = self.enter(Call::Get(handle, look)) {
            let guard = WaitGuard(self);
            // The get that follows meets any error again.
            let _ = guard.0.wait(Duration::MAX).await;
        }
    }

    async fn take(&mut self, handle: Handle, request: GetRequest) -> MqResult<(Vec<Message>, Vec<Origin>)> {
        self.until_durable().await;
        let fetched = self.fetch(Call::Get(handle, request)).await?.1?;
        let origins = fetched.messages.iter().filter_map(Fetch::origin).collect();
        Ok((fetched.into_gots().into_iter().map(|got| got.message).collect(), origins))
    }

    fn is_a_partners(origin: &Origin) -> bool {
        matches!(origin, Origin::Partner(_) | Origin::Relayed(..))
    }

    async fn put_arrived(&mut self, put: Call, passage: Passage) -> MqResult<()> {
        let outcome = self.in_engine(|engine, id| engine.put_arrived(id, put, passage));
        self.until_durable().await;
        outcome
    }

    async fn room(&mut self) {
        self.woken.notified().await;
    }

    fn origin_as(&self, alternate_user: Option<&str>, passage: Passage) -> Origin {
        self.hub.with(|engine| engine.origin_as(self.id, alternate_user, passage))
    }

    fn tell_unconverted(&mut self, channel: Name, format: Text<8>, reason: Reason) {
        self.hub.with(|engine| events::raise_in(engine, Event::Unconverted(format, reason), channel, ""));
    }

    fn set_aside(
        &mut self,
        addressed: &Addressed,
        origin: Origin,
        why: &MqError,
        use_dlq: bool,
    ) -> MqResult<()> {
        self.hub.with(|engine| engine.set_aside(self.id, addressed, origin, why.reason.0, use_dlq))?;
        let Addressed { queue, qmgr, message } = addressed;
        let id = message.descriptor.message_id;
        crate::log::refusal(format_args!(
            "AMQ9544E: Message {id} for {queue} at {qmgr} was not put to its destination: {why}."
        ));
        Ok(())
    }

    fn count_discard(&mut self) {
        self.hub.with(Engine::count_discard);
    }

    fn set_partner(&mut self, partner: Name) {
        self.hub.with(|engine| engine.set_partner(self.id, partner));
    }

    fn count_batch(&mut self, messages: u64, bytes: u64, is_full: bool) {
        self.hub.with(|engine| engine.tally_batch(self.id, messages, bytes, is_full));
    }

    fn count_put_retry(&mut self) {
        self.hub.with(|engine| engine.tally_put_retry(self.id));
    }

    fn sender_state(&self, channel: Name) -> (SenderState, u64) {
        self.hub.with(|engine| (engine.sender_state(channel), engine.in_doubt_count(channel)))
    }

    async fn ids_in_doubt(&mut self, channel: Name, count_max: usize) -> Vec<Id> {
        let mut fetches: Vec<_> =
            self.hub.with(|engine| engine.in_doubt_messages(channel).take(count_max).collect());
        // The list is only for a log line, so one that cannot be read is left out of it.
        let _ = self.hub.read_contents(fetches.iter_mut().collect()).await;
        fetches.iter().filter_map(Fetch::descriptor).map(|descriptor| descriptor.correlation_id).collect()
    }

    fn settle(&mut self, channel: Name, delivered: u64, next: SenderState) -> Synced {
        self.then_synced(|engine| engine.settle(channel, delivered, Some(next))).1
    }

    fn prepare(&mut self, channel: Name, committed: &[usize], batches: &[u32]) -> Option<Synced> {
        let (has_written, synced) = self.then_synced(|engine| {
            let before = engine.change_count();
            engine.prepare(self.id, channel, committed, batches);
            !batches.is_empty() || engine.change_count() != before
        });
        has_written.then_some(synced)
    }

    fn confirm(&mut self, channel: Name, count: u64) {
        self.hub.with(|engine| engine.confirm(channel, count));
    }

    async fn begin_epoch(&mut self, sender: SenderKey) -> (u64, Progress) {
        let (record, synced) = self.then_synced(|engine| engine.begin_epoch(sender));
        synced.await;
        (record.epoch, record.progress)
    }

    fn commit_received(&mut self, sender: SenderKey, progress: Progress) -> MqResult<Synced> {
        let (committed, synced) =
            self.then_synced(|engine| engine.commit_received(self.id, sender, progress));
        committed.map(|()| synced)
    }
}
