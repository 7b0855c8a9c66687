//! A queue manager in memory with one queue, and a link that carries bytes at a set rate.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::{Mutex, MutexGuard};
use tokio::io::{AsyncReadExt, AsyncWriteExt, DuplexStream, duplex, split};
use tokio::sync::{Notify, watch};
use tokio::time::sleep;
use weir_objects::{Attr, Kind, Object};
use weir_types::headers::Addressed;
use weir_types::sequence::{Passage, Progress, SenderKey, SenderState, StoreId};
use weir_types::*;

use crate::{ChannelSession, Synced};

#[derive(Default)]
pub struct Store {
    pub queue: VecDeque<Message>,
    pub depth_max: Option<usize>,
    pub refusal: Option<Reason>,
    pub has_no_dlq: bool,
    pub dead_letters: Vec<Reason>,
    pub in_doubt: VecDeque<Message>,
    pub sender: SenderState,
    pub received: Progress,
    pub epoch: u64,
    pub batches: Vec<u64>,
    pub put_retries: u32,
    pub sync_time: Duration,
}

#[derive(Clone, Default)]
pub struct Qmgr(Arc<(Mutex<Store>, Notify)>);

impl Qmgr {
    pub fn store(&self) -> MutexGuard<'_, Store> {
        self.0.0.lock()
    }

    pub fn change<T>(&self, work: impl FnOnce(&mut Store) -> T) -> T {
        let result = work(&mut self.store());
        self.0.1.notify_waiters();
        result
    }

    pub async fn until(&self, holds: impl Fn(&Store) -> bool) {
        loop {
            let changed = self.0.1.notified();
            if holds(&self.store()) {
                return;
            }
            changed.await;
        }
    }

    pub fn connect(&self) -> Connection {
        Connection { qmgr: self.clone(), gets: Vec::new(), puts: Vec::new() }
    }
}

/// Dropping it backs out.
pub struct Connection {
    qmgr: Qmgr,
    gets: Vec<Message>,
    puts: Vec<Message>,
}

impl Connection {
    fn synced(&self) -> Synced {
        Box::pin(sleep(self.qmgr.store().sync_time))
    }

    fn obstacle(&self, store: &Store) -> Option<Reason> {
        let is_full = store.depth_max.is_some_and(|most| store.queue.len() + self.puts.len() >= most);
        store.refusal.or(is_full.then_some(Reason::Q_FULL))
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.qmgr.change(|store| self.gets.drain(..).rev().for_each(|got| store.queue.push_front(got)));
    }
}

impl Session for Connection {
    async fn call(&mut self, call: Call) -> MqResult<Answer> {
        assert!(matches!(call, Call::Open(..)));
        let (name, resolved_queue, resolved_qmgr, topic, puts_asynchronously, reads_ahead) =
            Default::default();
        let handle = Handle(1);
        Ok(Answer::Opened(Opened {
            handle,
            name,
            resolved_queue,
            resolved_qmgr,
            topic,
            puts_asynchronously,
            reads_ahead,
        }))
    }
}

impl ChannelSession for Connection {
    type Origin = ();

    fn store_id(&self) -> StoreId {
        StoreId(1)
    }

    fn qmgr(&self) -> Arc<Object> {
        Object::new(Kind::Qmgr, "QM").with(Attr::CCSID, 819).into()
    }

    async fn arrival(&mut self, _: Handle) {
        self.qmgr.until(|store| !store.queue.is_empty()).await;
    }

    async fn take(&mut self, _: Handle, request: GetRequest) -> MqResult<(Vec<Message>, Vec<()>)> {
        let mut store = self.qmgr.store();
        let count = store.queue.len().min(request.count_max as usize);
        let got: Vec<_> = store.queue.drain(..count).collect();
        self.gets.extend(got.clone());
        (count > 0).then_some((got, vec![(); count])).ok_or(Reason::NO_MSG_AVAILABLE.because("it is empty"))
    }

    async fn put_arrived(&mut self, put: Call, _: Passage) -> MqResult<()> {
        let Call::Put(_, message, request) = put else { unreachable!() };
        let message = *message;
        let obstacle = self.obstacle(&self.qmgr.store());
        match obstacle {
            Some(reason) => return Err(reason.because("the test says so")),
            None if request.options.contains(PutOptions::SYNCPOINT) => self.puts.push(message),
            None => self.qmgr.change(|store| store.queue.push_back(message)),
        }
        Ok(())
    }

    async fn room(&mut self) {
        self.qmgr.until(|store| self.obstacle(store).is_none()).await;
    }

    fn origin_as(&self, _: Option<&str>, _: Passage) {}

    fn is_a_partners((): &()) -> bool {
        false
    }

    fn set_aside(&mut self, _: &Addressed, (): (), why: &MqError, use_dlq: bool) -> MqResult<()> {
        self.qmgr.change(|store| {
            let is_kept = use_dlq && !store.has_no_dlq;
            is_kept.then(|| store.dead_letters.push(why.reason)).ok_or(why.clone())
        })
    }

    fn tell_unconverted(&mut self, _: Name, _: Text<8>, _: Reason) {}

    fn count_discard(&mut self) {}

    fn set_partner(&mut self, _: Name) {}

    fn count_batch(&mut self, messages: u64, _: u64, _: bool) {
        self.qmgr.change(|store| store.batches.push(messages));
    }

    fn count_put_retry(&mut self) {
        self.qmgr.change(|store| store.put_retries += 1);
    }

    fn sender_state(&self, _: Name) -> (SenderState, u64) {
        let store = self.qmgr.store();
        (store.sender.clone(), store.in_doubt.len() as u64)
    }

    async fn ids_in_doubt(&mut self, _: Name, _: usize) -> Vec<Id> {
        Vec::new()
    }

    fn settle(&mut self, _: Name, delivered: u64, next: SenderState) -> Synced {
        self.qmgr.change(|Store { in_doubt, queue, sender, .. }| {
            in_doubt.drain(..).skip(delivered as usize).rev().for_each(|kept| queue.push_front(kept));
            *sender = next;
        });
        self.synced()
    }

    fn prepare(&mut self, _: Name, committed: &[usize], batches: &[u32]) -> Option<Synced> {
        let kept = self.gets.drain(..).enumerate().filter(|(index, _)| !committed.contains(index));
        self.qmgr.change(|store| store.in_doubt.extend(kept.map(|(_, message)| message)));
        (!batches.is_empty()).then(|| self.synced())
    }

    fn confirm(&mut self, _: Name, count: u64) {
        self.qmgr.change(|store| {
            store.in_doubt.drain(..count as usize);
            store.sender.confirmed.count += count;
        });
    }

    async fn begin_epoch(&mut self, _: SenderKey) -> (u64, Progress) {
        self.qmgr.change(|store| {
            store.epoch += 1;
            (store.epoch, store.received)
        })
    }

    fn commit_received(&mut self, _: SenderKey, progress: Progress) -> MqResult<Synced> {
        self.qmgr.change(|store| {
            store.queue.extend(self.puts.drain(..));
            store.received = progress;
        });
        Ok(self.synced())
    }
}

/// It carries `BYTES_PER_TICK` in each direction, and nothing while it is told to stall.
pub fn link(is_stalled: &watch::Sender<bool>) -> (DuplexStream, DuplexStream) {
    const BYTES_PER_TICK: usize = 64 << 10;
    const TICK: Duration = Duration::from_millis(10);
    let ((near, near_inside), (far, far_inside)) = (duplex(BYTES_PER_TICK), duplex(BYTES_PER_TICK));
    let ((near_read, near_write), (far_read, far_write)) = (split(near_inside), split(far_inside));
    for (mut from, mut to) in [(near_read, far_write), (far_read, near_write)] {
        let mut is_stalled = is_stalled.subscribe();
        tokio::spawn(async move {
            let mut buffer = vec![0; BYTES_PER_TICK];
            while let Ok(length @ 1..) = from.read(&mut buffer).await {
                sleep(TICK).await;
                drop(is_stalled.wait_for(|is_stalled| !is_stalled).await);
                drop(to.write_all(&buffer[..length]).await);
            }
            drop(to.shutdown().await);
        });
    }
    (near, far)
}
