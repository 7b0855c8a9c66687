//! The time, as the engine is handed it.

use jiff::Timestamp;
use jiff::tz::TimeZone;
use weir_objects::{Attr, Object};
use weir_types::{PutStamp, Text};

/// Microseconds on the monotonic clock. Timers use it, so a jump of the wall clock expires nothing.
pub(crate) type Micros = i64;

#[derive(Clone, Copy, Debug)]
pub struct Now {
    pub monotonic_micros: Micros,
    pub wall: Timestamp,
}

pub(crate) struct Clock {
    pub now: Now,
    zone: TimeZone,
    /// A descriptor's time changes only each hundredth of a second, and formatting it is slow.
    stamp: (i64, PutStamp),
}

impl Clock {
    pub fn new(now: Now, zone: TimeZone) -> Self {
        Self { now, zone, stamp: (i64::MIN, PutStamp::NONE) }
    }

    pub fn micros(&self) -> Micros {
        self.now.monotonic_micros
    }

    /// A stored moment is never in the future, even if the wall clock has gone back.
    pub fn to_monotonic(&self, wall_micros: i64) -> Micros {
        self.micros() - (self.now.wall.as_microsecond() - wall_micros).max(0)
    }

    pub fn put_stamp(&mut self, application_type: i32, application: Text<28>) -> PutStamp {
        let hundredth = self.now.wall.as_millisecond() / 10;
        if self.stamp.0 != hundredth {
            self.stamp = (hundredth, PutStamp::new(0, "", self.now.wall));
        }
        PutStamp { application_type, application, ..self.stamp.1 }
    }

    /// Sets a pair of date and time attributes, in local time. No moment gives blanks.
    pub fn set_date(&self, object: &mut Object, (date, time): (Attr, Attr), moment: Option<Timestamp>) {
        let [day, clock] = self.local(moment);
        object.set(date, day);
        object.set(time, clock);
    }

    pub fn local(&self, moment: Option<Timestamp>) -> [String; 2] {
        let local = moment.map(|moment| self.zone.to_datetime(moment));
        ["%Y-%m-%d", "%H.%M.%S"]
            .map(|format| local.map(|local| local.strftime(format).to_string()).unwrap_or_default())
    }
}
