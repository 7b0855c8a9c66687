//! Statistics messages (STATMQI, STATQ and STATCHL), written every STATINT seconds.

use std::collections::BTreeMap;
use std::mem;

use jiff::Timestamp;
use weir_objects::{Attr, Class, Key, Kind, Object};
use weir_types::pcf::selector::*;
use weir_types::pcf::{self, Data, Field, Pcf};
use weir_types::{Id, Name};

use crate::clock::Micros;
use crate::{ConnectionId, Engine, QueueId};

pub const STATISTICS_QUEUE: Name = Name::literal("SYSTEM.ADMIN.STATISTICS.QUEUE");
const OBJECTS_PER_MESSAGE: usize = 100;
const OBJECT_TYPES: usize = 13;
const MQI_COMMAND: i32 = 164;
const QUEUE_COMMAND: i32 = 165;
const CHANNEL_COMMAND: i32 = 166;

#[derive(Clone, Copy)]
pub(crate) enum Verb {
    Put,
    Put1,
    Get,
    Browse,
}

/// By verb, and then non-persistent and persistent.
#[derive(Default)]
pub(crate) struct Counts {
    messages: [[u64; 2]; 4],
    bytes: [[u64; 2]; 4],
    failures: [u64; 4],
    queue_micros: [u64; 2],
    depths: Option<(u32, u32)>,
    definition_type: i64,
    pub expired: u64,
    pub purged: u64,
}

#[derive(Default)]
struct ChannelCounts {
    address: String,
    partner: Name,
    put_retries: u64,
    messages: u64,
    bytes: u64,
    /// Incomplete and full.
    batches: [u64; 2],
}

pub(crate) struct Statistics {
    since: (Micros, Timestamp),
    whole: Counts,
    queues: BTreeMap<Name, Counts>,
    channels: BTreeMap<Name, ChannelCounts>,
    /// The calls that move no message, by their selector.
    calls: BTreeMap<i32, u64>,
}

/// A message that a verb moved.
pub(crate) struct Moved {
    pub persistent: bool,
    pub length: u32,
    pub queue_micros: Micros,
}

impl Statistics {
    pub fn new(now: crate::Now) -> Self {
        let (whole, queues, channels, calls) = Default::default();
        Self { since: (now.monotonic_micros, now.wall), whole, queues, channels, calls }
    }

    fn is_empty(&self) -> bool {
        self.whole.depths.is_none()
            && self.queues.is_empty()
            && self.channels.is_empty()
            && self.calls.is_empty()
    }
}

impl Engine {
    /// Gives `change` the counts of the queue manager and of the queue, where they are being kept, with its depth.
    pub(crate) fn tally(&mut self, queue: Option<QueueId>, change: impl Fn(&mut Counts, u32)) {
        let queue = queue.and_then(|id| self.queues.get(&id));
        let (by_default, may_override) = self.limits.queue_statistics;
        let kept = queue.filter(|queue| may_override && queue.settings.statistics.unwrap_or(by_default));
        let own = kept.map(|queue| {
            let fresh =
                || Counts { definition_type: queue.object.number(Attr::DEFTYPE), ..Counts::default() };
            self.statistics.queues.entry(queue.settings.name).or_insert_with(fresh)
        });
        for counts in own.into_iter().chain(self.limits.call_statistics.then_some(&mut self.statistics.whole))
        {
            let depth = queue.map_or(0, |queue| queue.depth());
            counts.depths = Some(
                counts.depths.map_or((depth, depth), |(least, most)| (least.min(depth), most.max(depth))),
            );
            change(counts, depth);
        }
    }

    /// `None` counts a failure.
    pub(crate) fn tally_verb(&mut self, queue: Option<QueueId>, verb: Verb, moved: Option<Moved>) {
        self.tally(queue, |counts, depth| {
            let Some(moved) = &moved else { return counts.failures[verb as usize] += 1 };
            // The depth before the call was in the interval too.
            match (verb, &mut counts.depths) {
                (Verb::Put | Verb::Put1, Some((least, _))) => *least = depth.saturating_sub(1).min(*least),
                (Verb::Get, Some((_, most))) => *most = (depth + 1).max(*most),
                _ => {}
            }
            let class = usize::from(moved.persistent);
            counts.messages[verb as usize][class] += 1;
            counts.bytes[verb as usize][class] += u64::from(moved.length);
            counts.queue_micros[class] += moved.queue_micros as u64;
        });
    }

    pub(crate) fn tally_call(&mut self, selector: i32) {
        if self.limits.call_statistics {
            *self.statistics.calls.entry(selector).or_default() += 1;
            let most = self.statistics.calls.entry(CONNS_MAX).or_default();
            *most = (self.connections.len() as u64).max(*most);
        }
    }

    pub fn tally_batch(&mut self, agent: ConnectionId, messages: u64, bytes: u64, is_full: bool) {
        if let Some(counts) = self.channel_counts(agent) {
            (counts.messages, counts.bytes) = (counts.messages + messages, counts.bytes + bytes);
            counts.batches[usize::from(is_full)] += 1;
        }
    }

    pub fn tally_put_retry(&mut self, agent: ConnectionId) {
        self.channel_counts(agent).into_iter().for_each(|counts| counts.put_retries += 1);
    }

    /// A sender learns who its partner is only after it has connected to the engine.
    pub fn set_partner(&mut self, agent: ConnectionId, partner: Name) {
        self.connection_mut(agent).partner = partner;
    }

    fn channel_counts(&mut self, agent: ConnectionId) -> Option<&mut ChannelCounts> {
        let connection = &self.connections[&agent];
        let (channel, address) = connection.caller.channel.as_ref()?;
        let definition = self.object(&Key::new(Class::Channel, channel.as_str()))?;
        if self.level(definition, Attr::STATCHL) == 0 {
            return None;
        }
        let counts = self.statistics.channels.entry(*channel).or_default();
        counts.address.clone_from(address);
        counts.partner = connection.partner;
        Some(counts)
    }

    pub(crate) fn statistics_due(&self) -> Option<Micros> {
        (!self.statistics.is_empty()).then(|| self.statistics.since.0 + self.limits.statistics_interval)
    }

    /// Writes what has been counted, and starts a new interval.
    pub fn publish_statistics(&mut self) {
        let old = mem::replace(&mut self.statistics, Statistics::new(self.clock.now));
        let mut heading = vec![(Q_MGR_NAME, Data::name(self.name))];
        for (moment, date, time) in
            [(old.since.1, START_DATE, START_TIME), (self.clock.now.wall, END_DATE, END_TIME)]
        {
            let [day, clock] = self.clock.local(Some(moment));
            heading.extend([(date, Data::padded(&day, 12)), (time, Data::Text(clock))]);
        }
        let queues: Vec<Field> =
            old.queues.iter().map(|(&name, counts)| (Q_STATISTICS_DATA, queue_group(name, counts))).collect();
        let channels: Vec<Field> = old
            .channels
            .iter()
            .map(|(&name, counts)| (CHL_STATISTICS_DATA, self.channel_group(name, counts)))
            .collect();
        let mut messages = Vec::new();
        if old.whole.depths.is_some() || !old.calls.is_empty() {
            let calls = [CONNS, CONNS_MAX, COMMITS, COMMITS_FAILED, BACKOUTS]
                .map(|own| (own, Data::count(old.calls.get(&own).copied().unwrap_or(0))));
            // These are lists by type of object, of which only queues are counted.
            let by_type = [OPENS, CLOSES, INQS, SETS].map(|own| {
                let mut list = vec![0; OBJECT_TYPES];
                list[1] = old.calls.get(&own).map_or(0, |&count| count.try_into().unwrap_or(i32::MAX));
                (own, Data::Integers(list))
            });
            messages.push((MQI_COMMAND, [&heading[..], &calls, &by_type, &old.whole.fields()].concat()));
        }
        for (command, groups) in [(QUEUE_COMMAND, queues), (CHANNEL_COMMAND, channels)] {
            let with_heading = |part: &[Field]| {
                (command, [&heading[..], &[(OBJECT_COUNT, Data::count(part.len()))], part].concat())
            };
            messages.extend(groups.chunks(OBJECTS_PER_MESSAGE).map(with_heading));
        }
        for (command, fields) in messages {
            self.publish(STATISTICS_QUEUE, &Pcf::new(pcf::kind::STATISTICS, command, fields), Id::NONE);
        }
        self.serve_waiters();
    }

    fn channel_group(&self, name: Name, counts: &ChannelCounts) -> Data {
        let blank = Object::new(Kind::Sdr, name.as_str());
        let definition = self.object(&blank.key()).map_or(&blank, |found| found);
        let mut fields = definition.record([Attr::CHANNEL, Attr::CHLTYPE]).to_fields();
        fields.extend([
            (CONNECTION_NAME, Data::padded(&counts.address, 264)),
            (REMOTE_Q_MGR_NAME, Data::name(counts.partner)),
            (PUT_RETRIES, Data::count(counts.put_retries)),
            (MSGS, Data::count(counts.messages)),
            (BYTES, Data::Integer64(counts.bytes as i64)),
            (FULL_BATCHES, Data::count(counts.batches[1])),
            (INCOMPLETE_BATCHES, Data::count(counts.batches[0])),
        ]);
        Data::Group(fields)
    }
}

fn queue_group(name: Name, counts: &Counts) -> Data {
    let (least, most) = counts.depths.unwrap_or_default();
    let average = |class: usize| {
        (counts.queue_micros[class] / counts.messages[Verb::Get as usize][class].max(1)) as i64
    };
    let own = [
        (Q_NAME, Data::name(name)),
        (Q_TYPE, Data::Integer(1)),
        (DEFINITION_TYPE, Data::count(counts.definition_type)),
        // Every message takes its place on the queue, even if a get is waiting for it.
        (MSGS_NOT_QUEUED, Data::Integer(0)),
        (Q_MIN_DEPTH, Data::count(least)),
        (Q_MAX_DEPTH, Data::count(most)),
        (AVG_Q_TIME, Data::Integers64(vec![average(0), average(1)])),
    ];
    Data::Group([&own[..], &counts.fields()].concat())
}

impl Counts {
    fn fields(&self) -> Vec<Field> {
        let [put, put1, get, browse] = self.bytes;
        let bytes =
            [(PUT_BYTES, [put[0] + put1[0], put[1] + put1[1]]), (GET_BYTES, get), (BROWSE_BYTES, browse)];
        let messages = [PUTS, PUT1S, GETS, BROWSES].into_iter().zip(self.messages);
        let single = [PUTS_FAILED, PUT1S_FAILED, GETS_FAILED, BROWSES_FAILED].into_iter().zip(self.failures);
        (messages.map(|(own, pair)| {
            (own, Data::Integers(pair.map(|count| count.try_into().unwrap_or(i32::MAX)).into()))
        }))
        .chain(bytes.map(|(own, pair)| (own, Data::Integers64(pair.map(|count| count as i64).into()))))
        .chain(
            single
                .chain([(MSGS_EXPIRED, self.expired), (MSGS_PURGED, self.purged)])
                .map(|(own, count)| (own, Data::count(count))),
        )
        .collect()
    }
}
