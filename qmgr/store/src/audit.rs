//! Reading every record and body, and holding them against each other. What is sound may be copied meanwhile.

use std::collections::BTreeMap;
use std::io;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use foldhash::HashSet;
use weir_engine::{
    BodyId, Content, EntryRecord, MANAGED_PREFIX, Position, QueueId, RETAINED, Record, SenderRecord,
};
use weir_objects::{Attr, Kind, Object};
use weir_types::{Id, Name};

use crate::damage::{cause_of, damaged, unreadable};
use crate::draft::Draft;
use crate::keys::{self, BODY, ENTRY, OBJECT, STAGED};
use crate::scan::Source;
use crate::survey::Survey;

#[derive(Debug, Default)]
pub struct Audit {
    /// Those that are sound.
    pub definitions: u64,
    pub messages: u64,
    /// Each is a sentence without its full stop.
    pub faults: Vec<String>,
    /// Some stretch of records cannot be read, so not all that is lost is known.
    pub has_gaps: bool,
}

/// A store that would be refused at a start is an error. Any other damage is in the audit.
pub fn check(store: &Path) -> io::Result<Audit> {
    audit(Source { db: &Survey::of(store)?.db, fallback: None }, None)
}

/// Makes a new store that a queue manager can go back to. It is finished only if the audit finds no fault.
pub fn copy(store: &Path, to: &Path) -> io::Result<Audit> {
    let (survey, draft) = (Survey::of(store)?, Draft::new(to)?);
    let audit = audit(Source { db: &survey.db, fallback: None }, Some(&draft))?;
    if audit.faults.is_empty() {
        draft.finish(survey.id)?;
    }
    Ok(audit)
}

pub(crate) fn audit(source: Source, copy: Option<&Draft>) -> io::Result<Audit> {
    let (audit, queues, entries, claimed, sound_tails) = Default::default();
    let mut auditor = Auditor { source, copy, audit, queues, entries, claimed, sound_tails };
    auditor.definitions()?;
    auditor.records(ENTRY..STAGED, "entries of messages, or records of channels,", Auditor::take)?;
    auditor.unclaimed_bodies()?;
    Ok(auditor.audit)
}

struct Auditor<'a> {
    source: Source<'a>,
    copy: Option<&'a Draft>,
    audit: Audit,
    queues: BTreeMap<QueueId, Name>,
    /// Those that are sound.
    entries: HashSet<(QueueId, u64)>,
    /// The bodies that are accounted for.
    claimed: HashSet<BodyId>,
    sound_tails: HashSet<BodyId>,
}

impl Auditor<'_> {
    fn records(
        &mut self,
        range: Range<u8>,
        what: &str,
        mut each: impl FnMut(&mut Self, Record) -> io::Result<()>,
    ) -> io::Result<()> {
        let (source, mut undecoded) = (self.source, Vec::new());
        let unread = source.scan(range, |_, value| {
            match postcard::from_bytes::<Record>(value) {
                Ok(record) if record.is_sound() => each(self, record)?,
                Ok(_) => undecoded.push(damaged("a record cannot be right")),
                Err(error) => undecoded.push(unreadable(error)),
            }
            Ok(())
        })?;
        for error in unread.iter().chain(&undecoded) {
            self.audit.has_gaps = true;
            self.audit.faults.push(format!("Some {what} are lost or out of date: {}", cause_of(error)));
        }
        Ok(())
    }

    fn definitions(&mut self) -> io::Result<()> {
        let mut found = Vec::new();
        self.records(OBJECT..ENTRY, "definitions", |_, record| {
            found.push(record);
            Ok(())
        })?;
        let destination = |record: &Record| match record {
            Record::Subscription(object, _) => Some(object.named(Attr::DEST)),
            _ => None,
        };
        let subscribed: HashSet<_> = found.iter().filter_map(destination).collect();
        // A start deletes a managed queue that has no subscription, so its messages need another.
        let is_stranded = |queue: &Object| {
            queue.name().starts_with(MANAGED_PREFIX) && !subscribed.contains(&queue.object_name())
        };
        let may_lack_some = self.audit.has_gaps;
        found.retain(
            |record| !matches!(record, Record::Object(queue, Some(_)) if may_lack_some && is_stranded(queue)),
        );
        found.into_iter().try_for_each(|record| self.take(record))
    }

    fn take(&mut self, mut record: Record) -> io::Result<()> {
        let is_sound = match &mut record {
            // A queue whose deletion is lost may have a number that has since been used again.
            Record::Object(object, Some(id)) if self.queues.contains_key(id) => {
                let (name, other) = (object.name(), self.queues[id]);
                self.audit
                    .faults
                    .push(format!("Queue {name} has the number of {other}, which gets the messages of both"));
                false
            }
            Record::Object(object, id) => {
                self.queues.extend(id.map(|id| (id, object.object_name())));
                self.audit.definitions += 1;
                true
            }
            Record::Subscription(..) => {
                self.audit.definitions += 1;
                true
            }
            Record::Entry(queue, position, entry) => self.message(*queue, *position, entry)?,
            Record::BackoutCount(queue, position, _) => self.entries.contains(&(*queue, position.0)),
            Record::Sender(channel, sender) => {
                self.sender(*channel, sender);
                true
            }
            Record::Receiver(..) | Record::Intent(..) => true,
        };
        self.copy.filter(|_| is_sound).map_or(Ok(()), |copy| copy.put_record(&record))
    }

    /// Returns whether it is whole.
    fn message(&mut self, queue: QueueId, position: Position, entry: &EntryRecord) -> io::Result<bool> {
        let own =
            (position.body(), entry.message_id, entry.length - entry.tail.map_or(0, |tail| tail.length));
        let shared = entry.tail.filter(|tail| !self.sound_tails.contains(&tail.body));
        let wanted = [own].into_iter().chain(shared.map(|tail| (tail.body, Id::NONE, tail.length)));
        self.claimed.extend(wanted.clone().map(|(body, ..)| body));
        let place = self.place_of(queue)?;
        let bodies = match wanted.map(|wanted| self.body(wanted)).collect::<Result<Vec<_>, _>>() {
            Ok(bodies) => bodies,
            Err(cause) => {
                self.audit.faults.push(format!("Message {} {place} is lost: {cause}", entry.message_id));
                return Ok(false);
            }
        };
        if let Some(copy) = self.copy {
            bodies.iter().try_for_each(|(body, bytes)| copy.put(&keys::of_body(BODY, *body), bytes))?;
        }
        self.sound_tails.extend(shared.map(|tail| tail.body));
        self.entries.insert((queue, position.0));
        self.audit.messages += 1;
        Ok(true)
    }

    /// In words. A queue whose definition is lost is given another.
    fn place_of(&mut self, queue: QueueId) -> io::Result<String> {
        if queue == RETAINED {
            return Ok("among the retained publications".into());
        }
        if !self.queues.contains_key(&queue) {
            let name = format!("SALVAGED.{}", queue.0);
            self.audit.faults.push(format!("A queue has lost its definition, and salvage calls it {name}"));
            self.take(Record::Object(Arc::new(Object::new(Kind::QLocal, &name)), Some(queue)))?;
        }
        Ok(format!("on {}", self.queues[&queue]))
    }

    /// As it is stored. A number is used again once it is free, so what it holds must be this message.
    fn body(&self, (body, message_id, length): (BodyId, Id, u32)) -> Result<(BodyId, Vec<u8>), String> {
        let found = self.source.get(&keys::of_body(BODY, body)).map_err(|error| cause_of(&error))?;
        let bytes = found.ok_or("its body is missing")?;
        let Content { message, .. } =
            postcard::from_bytes(&bytes).map_err(|error| cause_of(&unreadable(error)))?;
        if (message.descriptor.message_id, message.body.len()) != (message_id, length as usize) {
            return Err("another message's body is in its place".into());
        }
        Ok((body, bytes))
    }

    /// A copy is older than what its partners may have seen, so it takes none of them at their word.
    fn sender(&mut self, channel: Name, sender: &mut SenderRecord) {
        (sender.state.is_restored, sender.state.reset_to) = (true, None);
        let is_lost = |place: &mut (QueueId, Position)| !self.entries.contains(&(place.0, place.1.0));
        let lost = sender.in_doubt.iter_mut().filter_map(|place| place.take_if(is_lost)).count();
        if lost > 0 {
            self.audit
                .faults
                .push(format!("Channel {channel} had {lost} messages in doubt that are lost here"));
        }
    }

    /// Without its entry a body is not known to be the whole message, so it is only named.
    fn unclaimed_bodies(&mut self) -> io::Result<()> {
        let Self { claimed, audit, .. } = self;
        let unread = self.source.scan(STAGED..BODY + 1, |key, value| {
            let is_new = keys::number_in(key).is_some_and(|number| claimed.insert(BodyId(number)));
            if is_new && key[0] == BODY {
                let content = postcard::from_bytes::<Content>(value).ok();
                let id =
                    content.map(|content| content.message.descriptor.message_id).filter(|id| !id.is_none());
                audit.faults.extend(id.map(|id| format!("Message {id} is lost: no queue has its entry")));
            }
            Ok(())
        })?;
        let causes: HashSet<_> = unread.iter().map(cause_of).collect();
        audit.faults.extend(causes.iter().map(|cause| format!("Some bodies cannot be read: {cause}")));
        Ok(())
    }
}
