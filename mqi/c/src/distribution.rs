//! Distribution lists: one open or put, with many destinations and an outcome for each.

use pollster::block_on;
use weir_client::{
    Answer, Call, Descriptor, MqResult, Name, OpenOptions, PutOptions, PutTarget, Session, Target,
};

use crate::abi::*;
use crate::connection::{Link, Object, wrong_answer};
use crate::open::alternate_user;
use crate::outcome::{Warning, codes_of, ensure, fail};
use crate::pointer::{Pointer, Updated};
use crate::put::Putting;
use crate::strings::name;

type Field = fn(&mut Descriptor) -> &mut [u8];

/// The fields that a put message record may have, in their order.
const RECORD_FIELDS: [(i32, Field); 5] = [
    (MQPMRF_MSG_ID, |own| &mut own.message_id.0),
    (MQPMRF_CORREL_ID, |own| &mut own.correlation_id.0),
    (MQPMRF_GROUP_ID, |own| &mut own.group_id.0),
    (MQPMRF_FEEDBACK, |own| zerocopy::IntoBytes::as_mut_bytes(&mut own.feedback)),
    (MQPMRF_ACCOUNTING_TOKEN, |own| &mut own.accounting_token),
];

/// How many destinations are local, remote and failed, given the queue manager of each.
pub fn count(link: &Link, qmgrs: impl IntoIterator<Item = Option<Name>>) -> [i32; 3] {
    let mut counts = [0; 3];
    for qmgr in qmgrs {
        counts[qmgr.map_or(2, |qmgr| usize::from(!qmgr.is_blank() && qmgr != link.session.qmgr()))] += 1;
    }
    counts
}

fn destinations(object: &Updated<MQOD>) -> MqResult<Vec<MqResult<(Name, Name)>>> {
    ensure(object.RecsPresent > 0, MQRC_RECS_PRESENT_ERROR, "RecsPresent is negative")?;
    ensure(object.ObjectType == MQOT_Q, MQRC_OBJECT_TYPE_ERROR, "a distribution list is of queues")?;
    ensure(object.ObjectName.is_blank(), MQRC_OBJECT_NAME_ERROR, "a distribution list has no name")?;
    ensure(
        object.ObjectQMgrName.is_blank(),
        MQRC_OBJECT_Q_MGR_NAME_ERROR,
        "a distribution list has no name",
    )?;
    let records = object.ObjectRecPtr.or_offset(object.place, object.ObjectRecOffset).cast::<MQOR>();
    let names = |record: MQOR| {
        Ok((
            name(&record.ObjectName, MQRC_UNKNOWN_OBJECT_NAME)?,
            name(&record.ObjectQMgrName, MQRC_UNKNOWN_REMOTE_Q_MGR)?,
        ))
    };
    let records = records.required(MQRC_OBJECT_RECORDS_ERROR, "the object records")?;
    Ok(records.items(object.RecsPresent as usize).map(names).collect())
}

fn responses(object: &Updated<MQOD>) -> (Pointer<MQRR>, usize) {
    (
        object.ResponseRecPtr.or_offset(object.place, object.ResponseRecOffset).cast(),
        object.RecsPresent as usize,
    )
}

/// The outcome that all the destinations share, or else MULTIPLE_REASONS.
fn summarize(
    mut outcomes: Vec<MqResult<Warning>>,
    (records, count): (Pointer<MQRR>, usize),
) -> MqResult<Warning> {
    for (index, (completion, reason)) in outcomes.iter().map(codes_of).enumerate().take(count) {
        records.index(index).set(MQRR { CompCode: completion, Reason: reason });
    }
    if outcomes.iter().all(|outcome| codes_of(outcome) == codes_of(&outcomes[0])) {
        return outcomes.swap_remove(0);
    }
    let mixed = fail(MQRC_MULTIPLE_REASONS, "the response records give each destination's outcome");
    if outcomes.iter().any(Result::is_ok) { Ok(Warning(Some(mixed))) } else { Err(mixed) }
}

pub fn open(
    link: &mut Link,
    object: &mut Updated<MQOD>,
    options: OpenOptions,
    handle: Pointer<i32>,
) -> MqResult<Warning> {
    let others = OpenOptions::ANY_INPUT | OpenOptions::BROWSE | OpenOptions::INQUIRE | OpenOptions::SET;
    ensure(
        !options.intersects(others),
        MQRC_OPTION_NOT_VALID_FOR_TYPE,
        "a distribution list is only for output",
    )?;
    let alternate_user = alternate_user(object, options.contains(OpenOptions::ALTERNATE_USER_AUTHORITY));
    let (mut list, mut outcomes) = (Vec::new(), Vec::new());
    for names in destinations(object)? {
        let opened = names.and_then(|(name, qmgr)| {
            let alternate_user = alternate_user.clone();
            block_on(link.session.open(
                Target::Queue { name, qmgr, dynamic_name: None, alternate_user, selector: String::new() },
                options,
            ))
        });
        list.push(opened.clone().ok());
        outcomes.push(opened.map(|_| Warning::default()));
    }
    [object.KnownDestCount, object.UnknownDestCount, object.InvalidDestCount] =
        count(link, list.iter().map(|opened| opened.as_ref().map(|opened| opened.resolved_qmgr)));
    summarize(outcomes, responses(object)).inspect(|_| handle.set(link.objects.add(|_| Object::List(list))))
}

/// A destination and its queue manager, if that is known.
pub type Destination = MqResult<(PutTarget, Name)>;

pub fn put(link: &mut Link, destinations: Vec<Destination>, mut putting: Putting) -> MqResult<Warning> {
    let options = &putting.options;
    let records = options.ResponseRecPtr.or_offset(options.place, options.ResponseRecOffset).cast();
    let outcomes = distribute(link, destinations, &mut putting)?;
    summarize(outcomes, (records, putting.options.RecsPresent as usize))
}

pub fn put1(link: &mut Link, object: &mut Updated<MQOD>, mut putting: Putting) -> MqResult<Warning> {
    let alternate_user = alternate_user(object, putting.is_for_other_user());
    let destination =
        |(name, qmgr)| (PutTarget::Queue { name, qmgr, alternate_user: alternate_user.clone() }, qmgr);
    let destinations = destinations(object)?.into_iter().map(|names| names.map(destination)).collect();
    let outcomes = distribute(link, destinations, &mut putting)?;
    let MQPMO { KnownDestCount: known, UnknownDestCount: unknown, InvalidDestCount: invalid, .. } =
        *putting.options;
    (object.KnownDestCount, object.UnknownDestCount, object.InvalidDestCount) = (known, unknown, invalid);
    summarize(outcomes, responses(object))
}

fn distribute(
    link: &mut Link,
    destinations: Vec<Destination>,
    putting: &mut Putting,
) -> MqResult<Vec<MqResult<Warning>>> {
    let records = Records::of(&putting.options)?;
    let mut targets = Vec::new();
    for (index, destination) in destinations.iter().enumerate() {
        let mut descriptor = putting.message.descriptor;
        records.exchange(index, &mut descriptor, |record, field| field.copy_from_slice(record.bytes()));
        targets.extend(destination.iter().map(|(target, _)| (target.clone(), descriptor)));
    }
    putting.request.options -= PutOptions::ASYNC_RESPONSE;
    let call = Call::Distribute(targets, std::mem::take(&mut putting.message).into(), putting.request);
    let Answer::Distributed(puts) = link.call(call)? else { return Err(wrong_answer()) };

    let (mut puts, mut outcomes, mut qmgrs) = (puts.into_iter(), Vec::new(), Vec::new());
    for (index, destination) in destinations.into_iter().enumerate() {
        let mut put = destination.and_then(|(_, qmgr)| Ok((puts.next().ok_or_else(wrong_answer)??, qmgr)));
        if let Ok((put, _)) = &mut put {
            link.has_unit_of_work |= putting.request.options.contains(PutOptions::SYNCPOINT);
            records.exchange(index, &mut put.descriptor, |record, field| _ = record.write(field));
        }
        qmgrs.push(put.as_ref().ok().map(|(put, qmgr)| put.resolved.as_ref().map_or(*qmgr, |names| names.1)));
        outcomes.push(put.map(|(put, _)| put.warning.into()));
    }
    let options = &mut *putting.options;
    [options.KnownDestCount, options.UnknownDestCount, options.InvalidDestCount] = count(link, qmgrs);
    Ok(outcomes)
}

/// The put message records, whose layout the caller chooses.
struct Records {
    start: Pointer<u8>,
    count: usize,
    fields: Vec<Field>,
}

impl Records {
    fn of(options: &Updated<MQPMO>) -> MqResult<Self> {
        let (chosen, start) =
            (options.PutMsgRecFields, options.PutMsgRecPtr.or_offset(options.place, options.PutMsgRecOffset));
        ensure(options.RecsPresent >= 0, MQRC_RECS_PRESENT_ERROR, "RecsPresent is negative")?;
        let known = RECORD_FIELDS.iter().fold(0, |all, (flag, _)| all | flag);
        ensure(chosen & !known == 0, MQRC_PMO_RECORD_FLAGS_ERROR, "PutMsgRecFields has an unknown flag")?;
        let is_there = chosen == 0 || options.RecsPresent == 0 || !start.is_null();
        ensure(is_there, MQRC_PUT_MSG_RECORDS_ERROR, "the pointer to the put message records is null")?;
        let fields =
            RECORD_FIELDS.iter().filter(|(flag, _)| chosen & flag != 0).map(|(_, field)| *field).collect();
        Ok(Self { start, count: options.RecsPresent as usize, fields })
    }

    /// Calls `copy` with each field of a record, and the descriptor's field that it stands for.
    fn exchange(
        &self,
        index: usize,
        descriptor: &mut Descriptor,
        copy: fn(crate::pointer::Buffer, &mut [u8]),
    ) {
        let length: usize = self.fields.iter().map(|field| field(descriptor).len()).sum();
        let mut at = self.start.index(index * length);
        for field in self.fields.iter().filter(|_| index < self.count) {
            let field = field(descriptor);
            if let Ok(record) = at.buffer(field.len() as i32, (MQRC_NONE, MQRC_NONE)) {
                copy(record, field);
            }
            at = at.index(field.len());
        }
    }
}
