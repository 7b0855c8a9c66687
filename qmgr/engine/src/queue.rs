//! One queue of any kind: its settings, its messages and who has it open.

use std::collections::BTreeSet;
use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use weir_objects::{Attr, Average, Kind, Object};
use weir_types::{MqResult, Name, Reason};

use crate::ConnectionId;
use crate::clock::Micros;
use crate::entry::PRIORITY_MAX;
use crate::performance::{PerformanceSettings, Traffic};
use crate::ready::Ready;
use crate::trigger::{TriggerSettings, Triggering};
use crate::view::Views;
use crate::waiting::WaitKey;

/// A queue that is deleted and defined again gets a new id, so no old handle reaches it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct QueueId(pub u64);

pub(crate) struct Queue {
    pub object: Arc<Object>,
    pub settings: Settings,
    pub ready: Ready,
    pub views: Views,
    /// Uncommitted puts count, and uncommitted gets do not.
    pub depth_by_priority: [u32; PRIORITY_MAX as usize + 1],
    /// Entries that are off `ready`, and may yet come to it.
    pub held: u32,
    pub opens: Opens,
    /// The user who made this temporary queue, and so has every authority over it.
    pub creator: Option<Arc<str>>,
    pub waiters: BTreeSet<(WaitKey, ConnectionId)>,
    pub traffic: Traffic,
    pub triggering: Triggering,
    pub last_put: Option<Timestamp>,
    pub last_get: Option<Timestamp>,
    /// Microseconds on the queue.
    pub queue_time: Average,
}

#[derive(Default)]
pub(crate) struct Opens {
    /// Handles that name this queue or resolve through it.
    pub all: u32,
    pub input: u32,
    pub output: u32,
    pub exclusive: bool,
}

/// The attributes that calls use, read once from the object.
pub(crate) struct Settings {
    pub name: Name,
    pub kind: Kind,
    pub put_enabled: bool,
    pub get_enabled: bool,
    pub default_priority: i32,
    pub default_persistent: bool,
    /// Tenths of a second.
    pub expiry_cap: Option<i32>,
    pub depth_max: u32,
    pub backout_threshold: Option<u32>,
    pub message_bytes_max: usize,
    pub is_fifo: bool,
    pub is_xmitq: bool,
    pub is_dynamic: bool,
    pub is_temporary: bool,
    pub property_control: PropertyControl,
    pub trigger: TriggerSettings,
    pub performance: PerformanceSettings,
    /// STATQ, unless it follows the queue manager's.
    pub statistics: Option<bool>,
    /// STREAMQ, and whether a put fails if its copy does.
    pub stream: Option<(Name, bool)>,
}

/// PROPCTL
#[derive(Clone, Copy)]
pub(crate) enum PropertyControl {
    Compatible,
    None,
    All,
    Force,
    Version6,
}

impl PropertyControl {
    /// By their MQPROP_ values.
    const ALL: [Self; 5] = [Self::Compatible, Self::None, Self::All, Self::Force, Self::Version6];
}

impl Settings {
    pub fn check_put_enabled(&self) -> MqResult<()> {
        if !self.put_enabled {
            return Err(Reason::PUT_INHIBITED.because(format!("{} has PUT(DISABLED)", self.name)));
        }
        Ok(())
    }

    pub fn of(object: &Object) -> Self {
        let kind = object.kind();
        let is_local = kind == Kind::QLocal;
        let local_number = |attr| if is_local { object.number(attr) } else { 0 };
        Self {
            name: object.object_name(),
            kind,
            put_enabled: object.is(Attr::PUT, "ENABLED"),
            get_enabled: kind != Kind::QRemote && object.is(Attr::GET, "ENABLED"),
            default_priority: object.number(Attr::DEFPRTY) as i32,
            default_persistent: object.is(Attr::DEFPSIST, "YES"),
            expiry_cap: Some(object.number(Attr::CAPEXPRY) as i32).filter(|&cap| cap > 0),
            depth_max: local_number(Attr::MAXDEPTH) as u32,
            backout_threshold: Some(local_number(Attr::BOTHRESH) as u32).filter(|&limit| limit > 0),
            message_bytes_max: local_number(Attr::MAXMSGL) as usize,
            is_fifo: is_local && object.is(Attr::MSGDLVSQ, "FIFO"),
            is_xmitq: is_local && object.is(Attr::USAGE, "XMITQ"),
            is_dynamic: is_local && !object.is_default(Attr::DEFTYPE),
            property_control: object.get(Attr::PROPCTL).map_or(PropertyControl::Compatible, |_| {
                PropertyControl::ALL[object.number(Attr::PROPCTL) as usize]
            }),
            is_temporary: is_local && object.is(Attr::DEFTYPE, "TEMPDYN"),
            performance: if is_local {
                PerformanceSettings::of(object)
            } else {
                PerformanceSettings::default()
            },
            statistics: if is_local && object.is(Attr::STATQ, "QMGR") {
                None
            } else {
                Some(local_number(Attr::STATQ) > 0)
            },
            stream: (is_local && !object.is_default(Attr::STREAMQ))
                .then(|| (object.named(Attr::STREAMQ), object.is(Attr::STRMQOS, "MUSTDUP"))),
            trigger: if is_local { TriggerSettings::of(object) } else { TriggerSettings::default() },
        }
    }
}

impl Queue {
    pub fn new(object: Arc<Object>, now: Micros) -> Self {
        Self {
            settings: Settings::of(&object),
            object,
            ready: Ready::default(),
            views: Views::default(),
            depth_by_priority: Default::default(),
            held: 0,
            opens: Opens::default(),
            creator: None,
            waiters: BTreeSet::new(),
            traffic: Traffic::new(now),
            triggering: Triggering::new(now),
            last_put: None,
            last_get: None,
            queue_time: Average::default(),
        }
    }

    /// CURDEPTH
    pub fn depth(&self) -> u32 {
        self.depth_from(0)
    }

    pub fn depth_from(&self, priority: u8) -> u32 {
        self.depth_by_priority[usize::from(priority)..].iter().sum()
    }
}
