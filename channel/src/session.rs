//! What a channel needs of its queue manager, beyond the verbs of any application.

use std::sync::Arc;

use futures_util::future::BoxFuture;
use weir_objects::{Attr, Object};
use weir_types::headers::Addressed;
use weir_types::sequence::{Passage, Progress, SenderKey, SenderState, StoreId};
use weir_types::{Call, GetRequest, Handle, Id, Message, MqError, MqResult, Name, Reason, Session, Text};

use crate::terms::Terms;

/// Ready once a change is on disk. It borrows nothing, so more work can be done meanwhile.
pub type Synced = BoxFuture<'static, ()>;

#[expect(async_fn_in_trait, reason = "as for Session")]
pub trait ChannelSession: Session {
    /// Who really put a message.
    type Origin;

    fn store_id(&self) -> StoreId;
    fn qmgr(&self) -> Arc<Object>;

    /// Waits until a get would find a message or fail. Dropping it loses nothing.
    async fn arrival(&mut self, handle: Handle);
    /// A get, which also gives each message's origin.
    async fn take(
        &mut self,
        handle: Handle,
        request: GetRequest,
    ) -> MqResult<(Vec<Message>, Vec<Self::Origin>)>;

    /// Whether that origin is another queue manager, and has no more than a partner's reach.
    fn is_a_partners(origin: &Self::Origin) -> bool;

    async fn put_arrived(&mut self, put: Call, passage: Passage) -> MqResult<()>;
    /// Waits until the last put that failed may succeed. It may return early, or never.
    async fn room(&mut self);
    /// The origin of what it puts.
    fn origin_as(&self, alternate_user: Option<&str>, passage: Passage) -> Self::Origin;

    /// In the unit of work, and with its origin's authority: reports the message, and dead-letters or discards it.
    fn set_aside(
        &mut self,
        addressed: &Addressed,
        origin: Self::Origin,
        why: &MqError,
        use_dlq: bool,
    ) -> MqResult<()>;
    /// Raises the event.
    fn tell_unconverted(&mut self, channel: Name, format: Text<8>, reason: Reason);
    fn count_discard(&mut self);
    /// For the channel's statistics.
    fn set_partner(&mut self, partner: Name);
    fn count_batch(&mut self, messages: u64, bytes: u64, is_full: bool);
    fn count_put_retry(&mut self);

    /// The sender's state, and how many messages it has in doubt.
    fn sender_state(&self, channel: Name) -> (SenderState, u64);
    /// The MsgIds, as they were put, of the first messages in doubt.
    async fn ids_in_doubt(&mut self, channel: Name, count_max: usize) -> Vec<Id>;
    /// Removes the first `delivered` messages in doubt, and returns the rest to their queue.
    fn settle(&mut self, channel: Name, delivered: u64, next: SenderState) -> Synced;
    /// Puts the unit's gets in doubt as batches of these lengths, apart from those at the `committed` indexes.
    /// Gives a sync to wait for unless nothing stored has changed. NPMCLASS(HIGH) may have stored a fast message.
    fn prepare(&mut self, channel: Name, committed: &[usize], batches: &[u32]) -> Option<Synced>;
    /// Removes the first `count` messages in doubt.
    fn confirm(&mut self, channel: Name, count: u64);

    /// Shuts out older sessions. Gives the new epoch, and what has been committed.
    async fn begin_epoch(&mut self, sender: SenderKey) -> (u64, Progress);
    /// Commits the unit of work together with `progress`, unless a newer epoch has begun.
    fn commit_received(&mut self, sender: SenderKey, progress: Progress) -> MqResult<Synced>;
}

/// Deals with a message that cannot go on. An error means that it must stay where it is.
pub(crate) fn set_aside<S: ChannelSession>(
    session: &mut S,
    definition: &Object,
    terms: &Terms,
    (addressed, origin): (&Addressed, S::Origin),
    why: &MqError,
) -> MqResult<()> {
    let descriptor = &addressed.message.descriptor;
    match session.set_aside(addressed, origin, why, definition.is(Attr::USEDLQ, "YES")) {
        Ok(()) => {}
        Err(_) if terms.is_fast && !descriptor.is_persistent() => session.count_discard(),
        Err(error) => {
            let (id, queue, cause) = (descriptor.message_id, addressed.queue, error.cause);
            return Err(why.reason.because(format!(
                "message {id} for {queue} can be neither delivered nor dead-lettered: {cause}"
            )));
        }
    }
    Ok(())
}
