//! Groups and segments: a message's place in them, and how far a handle has got through one.

use serde::{Deserialize, Serialize};
use weir_types::{Descriptor, Id, MessageFlags as Flags, MqError, MqResult, Reason, message_type};

use crate::entry::{IdHash, Ids};

const NUMBER_MAX: i32 = 999_999_999;
/// Flags that a queue manager must refuse if it does not know them.
const REJECT_UNSUPPORTED_MASK: i32 = 0xfff;

/// `I` is the group's id, or its hash.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct GroupPlace<I> {
    pub(crate) id: I,
    pub(crate) sequence_number: i32,
    pub(crate) offset: i32,
    flags: Flags,
    /// How much of the logical message it stands for.
    length: i32,
    pub(crate) ccsid: i32,
    pub(crate) encoding: i32,
}

impl GroupPlace<Id> {
    pub(crate) fn of(descriptor: &Descriptor, length: usize) -> Option<Self> {
        let is_report = descriptor.message_type == message_type::REPORT && descriptor.original_length >= 0;
        descriptor.uses_version_2().then(|| Self {
            id: descriptor.group_id,
            sequence_number: descriptor.sequence_number,
            offset: descriptor.offset,
            flags: descriptor.message_flags(),
            length: if is_report { descriptor.original_length } else { length as i32 },
            ccsid: descriptor.ccsid,
            encoding: descriptor.encoding,
        })
    }

    pub(crate) fn hashed(&self, ids: &Ids) -> GroupPlace<IdHash> {
        let Self { id, sequence_number, offset, flags, length, ccsid, encoding } = *self;
        GroupPlace { id: ids.hash(&id), sequence_number, offset, flags, length, ccsid, encoding }
    }
}

impl<I> GroupPlace<I> {
    pub(crate) fn numbers(&self) -> (i32, i32) {
        (self.sequence_number, self.offset)
    }

    pub(crate) fn is_segment(&self) -> bool {
        self.flags.contains(Flags::SEGMENT)
    }

    pub(crate) fn is_in_group(&self) -> bool {
        self.flags.contains(Flags::MSG_IN_GROUP)
    }

    pub(crate) fn ends_message(&self) -> bool {
        !self.is_segment() || self.flags.contains(Flags::LAST_SEGMENT)
    }

    /// The sequence number and offset of what must follow, unless this is the end.
    pub(crate) fn next(&self) -> Option<(i32, i32)> {
        if !self.ends_message() {
            return Some((self.sequence_number, self.offset.saturating_add(self.length)));
        }
        let is_last = !self.is_in_group() || self.flags.contains(Flags::LAST_MSG_IN_GROUP);
        (!is_last).then(|| (self.sequence_number.saturating_add(1), 0))
    }
}

/// One call's part in a group or a segmented message.
#[derive(Clone, Copy)]
pub(crate) struct Step<I> {
    pub place: GroupPlace<I>,
    pub manner: Manner,
}

/// What the members of a group must agree on, and whether the call asked for logical order.
#[derive(Clone, Copy)]
pub(crate) struct Manner {
    pub persistent: bool,
    pub in_syncpoint: bool,
    pub is_logical: bool,
}

/// The last step of each kind that a handle took, if it left something unfinished.
#[derive(Clone, Copy, Default)]
pub(crate) struct Unfinished {
    pub put: Option<Step<Id>>,
    pub get: Option<Step<IdHash>>,
}

impl Unfinished {
    pub fn warning_at_close(&self) -> Option<Reason> {
        let put = self.put.filter(|step| step.manner.is_logical).map(|step| step.incomplete());
        put.or(self.get.filter(|step| step.manner.is_logical).map(|step| step.incomplete()))
            .map(|error| error.reason)
    }
}

impl<I: PartialEq> Step<I> {
    pub fn unless_last(place: Option<GroupPlace<I>>, manner: Manner) -> Option<Self> {
        place.filter(|place| place.next().is_some()).map(|place| Self { place, manner })
    }

    pub fn incomplete(&self) -> MqError {
        if self.place.ends_message() {
            Reason::INCOMPLETE_GROUP.because("the handle's group has not had its last message")
        } else {
            Reason::INCOMPLETE_MSG.because("the handle's message has not had its last segment")
        }
    }

    /// A break fails a call in logical order. One that has just dropped that order is warned.
    pub fn judge(&self, place: Option<&GroupPlace<I>>, manner: Manner) -> MqResult<Option<Reason>> {
        match self.check(place, manner) {
            Err(error) if manner.is_logical => Err(error),
            checked => Ok(checked.err().filter(|_| self.manner.is_logical).map(|error| error.reason)),
        }
    }

    fn check(&self, place: Option<&GroupPlace<I>>, manner: Manner) -> MqResult<()> {
        let follows = place.is_some_and(|place| {
            let is_alike = place.is_in_group() == self.place.is_in_group()
                && (place.is_segment() || self.place.ends_message());
            is_alike && place.id == self.place.id && Some(place.numbers()) == self.place.next()
        });
        if !follows {
            Err(self.incomplete())
        } else if manner.persistent != self.manner.persistent {
            Err(Reason::INCONSISTENT_PERSISTENCE.because("a group's messages are all persistent, or none is"))
        } else if manner.in_syncpoint != self.manner.in_syncpoint {
            Err(Reason::INCONSISTENT_UOW.because("a group's messages are all under syncpoint, or none is"))
        } else {
            Ok(())
        }
    }
}

/// Completes the group and segment fields of a put. With logical order it follows `last`.
pub(crate) fn assign(
    descriptor: &mut Descriptor,
    length: usize,
    (is_logical, last): (bool, Option<&Step<Id>>),
    ids: &mut Ids,
) -> MqResult<()> {
    let mut flags = descriptor.message_flags();
    if flags.difference(Flags::all()).bits() & REJECT_UNSUPPORTED_MASK != 0 {
        return Err(Reason::MSG_FLAGS_ERROR.because("MsgFlags has a flag that Weir does not know"));
    }
    flags.set(Flags::SEGMENT, flags.intersects(Flags::SEGMENT | Flags::LAST_SEGMENT));
    flags.set(Flags::MSG_IN_GROUP, flags.intersects(Flags::MSG_IN_GROUP | Flags::LAST_MSG_IN_GROUP));
    let is_segment = flags.contains(Flags::SEGMENT);
    if is_logical {
        let following = last.and_then(|last| Some((last.place.id, last.place.next()?)));
        (descriptor.group_id, (descriptor.sequence_number, descriptor.offset)) =
            following.unwrap_or((Id::NONE, (1, 0)));
    }
    if !flags.intersects(Flags::all()) {
        descriptor.group_id = Id::NONE;
    } else if descriptor.group_id.is_none() {
        descriptor.group_id = ids.new_id();
    }
    descriptor.flags = flags.bits();
    descriptor.sequence_number =
        if flags.contains(Flags::MSG_IN_GROUP) { descriptor.sequence_number } else { 1 };
    descriptor.offset = if is_segment { descriptor.offset } else { 0 };
    if descriptor.message_type != message_type::REPORT {
        descriptor.original_length = if is_segment { length as i32 } else { -1 };
    }
    let (reason, fault) = if !(1..=NUMBER_MAX).contains(&descriptor.sequence_number) {
        (Reason::MSG_SEQ_NUMBER_ERROR, "MsgSeqNumber is 1 to 999999999")
    } else if !(0..=NUMBER_MAX).contains(&descriptor.offset) {
        (Reason::OFFSET_ERROR, "Offset is 0 to 999999999")
    } else if GroupPlace::of(descriptor, length)
        .is_some_and(|place| !place.ends_message() && place.length == 0)
    {
        (Reason::SEGMENT_LENGTH_ZERO, "only the last segment may be empty")
    } else {
        return Ok(());
    };
    Err(reason.because(fault))
}
