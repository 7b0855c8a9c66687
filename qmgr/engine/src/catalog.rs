//! Defining, changing and deleting objects. Each change has a check that alters nothing, so that
//! several can be made all or nothing.

use std::ops::Bound;
use std::sync::Arc;

use weir_objects::{Attr, Class, Key, Kind, MessageId, Notice, Object, Value};
use weir_types::{Name, Reason};

use crate::clock::Micros;
use crate::queue::{Queue, Settings};
use crate::syncpoint::Unit;
use crate::{Engine, Position, QueueId, Record, Write};

/// The queue manager's attributes that calls use.
pub(crate) struct QmgrSettings {
    pub message_bytes_max: usize,
    pub property_bytes_max: Option<u32>,
    pub handles_max: usize,
    pub uncommitted_max: usize,
    pub ccsid: i32,
    pub dead_letter_queue: Name,
    pub default_xmitq: Name,
    pub trigger_interval: Micros,
    /// How long a shared browse mark lasts.
    pub mark_interval: Option<Micros>,
    pub has_pubsub: bool,
    pub call_statistics: bool,
    /// STATQ: whether it is on by default, and whether it can be on at all.
    pub queue_statistics: (bool, bool),
    pub statistics_interval: Micros,
}

impl QmgrSettings {
    pub fn of(qmgr: &Object) -> Self {
        Self {
            message_bytes_max: qmgr.number(Attr::MAXMSGL) as usize,
            property_bytes_max: qmgr.number(Attr::MAXPROPL).try_into().ok(),
            handles_max: qmgr.number(Attr::MAXHANDS) as usize,
            uncommitted_max: qmgr.number(Attr::MAXUMSGS) as usize,
            ccsid: qmgr.number(Attr::CCSID) as i32,
            dead_letter_queue: qmgr.named(Attr::DEADQ),
            default_xmitq: qmgr.named(Attr::DEFXMITQ),
            trigger_interval: qmgr.number(Attr::TRIGINT) * 1000,
            mark_interval: Some(qmgr.number(Attr::MARKINT) * 1000).filter(|&micros| micros >= 0),
            has_pubsub: !qmgr.is(Attr::PSMODE, "DISABLED"),
            call_statistics: qmgr.is(Attr::STATMQI, "ON"),
            queue_statistics: (qmgr.is(Attr::STATQ, "ON"), !qmgr.is(Attr::STATQ, "NONE")),
            statistics_interval: qmgr.number(Attr::STATINT) * 1_000_000,
        }
    }
}

impl Engine {
    pub fn object(&self, key: &Key) -> Option<&Arc<Object>> {
        self.objects.get(key)
    }

    pub fn qmgr_object(&self) -> &Arc<Object> {
        self.object(&Key::new(Class::Qmgr, "")).expect("a queue manager is defined when it is created")
    }

    /// The objects of a class whose names start with `prefix`, in order, going on from `after`.
    pub fn objects<'a>(
        &'a self,
        class: Class,
        prefix: &'a str,
        after: Option<Key>,
    ) -> impl Iterator<Item = &'a Arc<Object>> {
        let start = after.map_or_else(|| Bound::Included(Key::new(class, prefix)), Bound::Excluded);
        let rest = self.objects.range((start, Bound::Unbounded));
        rest.take_while(move |(key, _)| key.class == class && key.name.starts_with(prefix))
            .map(|(_, object)| object)
    }

    pub fn check_define(&self, object: &Object, force: bool) -> Result<(), Notice> {
        self.check_pubsub_definition(object)?;
        match self.existing_queue(object).filter(|_| !force).and_then(|(_, queue)| upset_by(queue, object)) {
            Some(attr) => Err(MessageId::InUse
                .with(format!("{} is in use, so changing {attr} needs FORCE.", object.name()))),
            None => Ok(()),
        }
    }

    /// Creates the object, or replaces the one with its key. A queue keeps its messages.
    pub fn define(&mut self, mut object: Object) {
        self.stamp(&mut object);
        if object.kind() == Kind::Sub && object.get(Attr::SUBID).is_none() {
            object.set(Attr::SUBID, Value::Bytes(self.ids.new_id().0.into()));
        }
        let Some((id, queue)) = self.existing_queue(&object) else {
            return self.save(object);
        };
        let (before, upset, is_open) =
            (Settings::of(&queue.object), upset_by(queue, &object), queue.opens.all > 0);
        self.save(object);
        if upset.is_some() {
            let name = before.name;
            self.invalidate_handles(
                id,
                &Reason::OBJECT_CHANGED.because(format!("{name} was changed with FORCE: open it again")),
            );
        }
        self.trigger_after_change(id, &before);
        if is_open {
            self.retry_all_waiters();
        }
        self.serve_waiters();
    }

    /// Sets the time of the object's last change and, if it has none, of its creation.
    pub(crate) fn stamp(&self, object: &mut Object) {
        let now = Some(self.clock.now.wall);
        if Attr::ALTDATE.row(object.kind()).is_some() {
            self.clock.set_date(object, (Attr::ALTDATE, Attr::ALTTIME), now);
        }
        if Attr::CRDATE.row(object.kind()).is_some() && object.get(Attr::CRDATE).is_none() {
            self.clock.set_date(object, (Attr::CRDATE, Attr::CRTIME), now);
        }
    }

    pub fn check_delete(&self, key: &Key, purge: bool) -> Result<(), Notice> {
        self.check_subscription_unheld(key)?;
        let Some(object) = self.object(key) else { return Ok(()) };
        if key.class == Class::Channel
            && key.variant.is_empty()
            && self.in_doubt_count(object.object_name()) > 0
        {
            return Err(
                MessageId::ChannelInDoubt.with("Start it to settle its messages, or use RESOLVE CHANNEL.")
            );
        }
        let Some((_, queue)) = self.existing_queue(object) else { return Ok(()) };
        check_unused(queue)?;
        match queue.depth() {
            depth @ 1.. if !purge => Err(MessageId::QueueNotEmpty
                .with(format!("{} has a depth of {depth}. PURGE discards the messages.", key.name))),
            _ => Ok(()),
        }
    }

    pub fn delete(&mut self, key: &Key) {
        if self.delete_subscription(key) {
            return;
        }
        let Some(object) = self.objects.remove(key) else { return };
        if key.class == Class::Authrec {
            self.grants.remove(&object);
        } else if key.class == Class::Topic {
            self.hang_topic(&object, false);
        }
        if let Some((id, _)) = self.existing_queue(&object) {
            self.discard_all(id);
            let queue = self.queues.remove(&id).expect("it was just found");
            self.queue_ids.remove(&queue.settings.name);
            self.initiated.remove(&(queue.settings.trigger.initiation_queue, id));
            if queue.opens.all > 0 {
                self.invalidate_handles(
                    id,
                    &Reason::Q_DELETED.because(format!("{} has been deleted", key.name)),
                );
                self.retry_all_waiters();
            }
            if queue.settings.is_temporary {
                return;
            }
        }
        self.journal.push(Write::RemoveObject(key.clone()));
    }

    pub fn clear(&mut self, name: Name) -> Result<(), Notice> {
        let Some((id, queue)) = self.queue_named(name) else { return Ok(()) };
        check_unused(queue)?;
        let purged = queue.depth();
        self.discard_all(id);
        if purged > 0 {
            self.tally(Some(id), |counts, _| counts.purged += u64::from(purged));
            self.note_get(id, 0);
            self.serve_waiters();
        }
        Ok(())
    }

    /// Keeps the object, with none of a change's side effects.
    pub(crate) fn save(&mut self, object: Object) {
        let id = (object.kind().class() == Class::Queue).then(|| {
            self.queue_ids.get(&object.object_name()).copied().unwrap_or_else(|| {
                self.next_queue_id.0 += 1;
                QueueId(self.next_queue_id.0 - 1)
            })
        });
        let object = Arc::new(object);
        self.install(Arc::clone(&object), id);
        if !id.is_some_and(|id| self.queue(id).settings.is_temporary) {
            self.journal.push(Write::Put(Record::Object(object, id)));
        }
    }

    pub(crate) fn install(&mut self, object: Arc<Object>, queue_id: Option<QueueId>) {
        if let Some(id) = queue_id {
            let queue =
                self.queues.entry(id).or_insert_with(|| Queue::new(Arc::clone(&object), self.clock.micros()));
            self.initiated.remove(&(queue.settings.trigger.initiation_queue, id));
            (queue.settings, queue.object) = (Settings::of(&object), Arc::clone(&object));
            if !queue.settings.trigger.initiation_queue.is_blank() {
                self.initiated.insert((queue.settings.trigger.initiation_queue, id));
            }
            self.queue_ids.insert(queue.settings.name, id);
        } else if object.kind() == Kind::Qmgr {
            self.limits = QmgrSettings::of(&object);
        } else if object.kind() == Kind::Authrec {
            self.grants.insert(&object);
        } else if object.kind() == Kind::Topic {
            self.hang_topic(&object, true);
        }
        self.objects.insert(object.key(), object);
    }

    fn existing_queue(&self, object: &Object) -> Option<(QueueId, &Queue)> {
        (object.kind().class() == Class::Queue).then(|| self.queue_named(object.object_name())).flatten()
    }

    fn discard_all(&mut self, id: QueueId) {
        let mut unit = Unit::default();
        while let Some((position, _)) = self.queue(id).ready.first_from(Position::FIRST) {
            unit.gets.extend(self.take(id, position));
        }
        self.discards += unit.gets.len() as u64;
        // Nobody can see these go, so the queue need not count them as held until the sync.
        self.queue_mut(id).held -= unit.gets.len() as u32;
        unit.gets.iter().for_each(|held| self.erase(held));
    }
}

fn check_unused(queue: &Queue) -> Result<(), Notice> {
    let name = queue.settings.name;
    match (queue.opens.all, queue.held) {
        (0, 0) => Ok(()),
        (0, _) => Err(MessageId::InUse.with(format!("{name} has uncommitted or in-doubt messages."))),
        _ => Err(MessageId::InUse
            .with(format!("{name} is open. DISPLAY QSTATUS({name}) TYPE(HANDLE) shows by whom."))),
    }
}

/// An attribute whose change would break what has been opened or put under the old value.
fn upset_by(queue: &Queue, new: &Object) -> Option<Attr> {
    let in_use = |attr| match attr {
        Attr::USAGE => queue.opens.all > 0 || queue.depth() > 0,
        Attr::SHARE => queue.opens.input > 1,
        _ => queue.opens.all > 0,
    };
    [Attr::TARGET, Attr::TARGTYPE, Attr::RNAME, Attr::RQMNAME, Attr::XMITQ, Attr::USAGE, Attr::SHARE]
        .into_iter()
        .find(|&attr| in_use(attr) && queue.object.get(attr) != new.get(attr))
}
