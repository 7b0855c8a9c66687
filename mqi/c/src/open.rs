//! MQOPEN and MQCLOSE.

use pollster::block_on;
use weir_client::{CloseOptions, MqResult, Name, OpenOptions, Opened, Session, Target, Topic};

use crate::abi::*;
use crate::connection::{Connection, Link, Object, with_link};
use crate::distribution;
use crate::outcome::{Warning, ensure, fail};
use crate::pointer::{Pointer, Updated};
use crate::strings::name;

pub fn mqopen(
    connection: i32,
    object: Pointer<MQOD>,
    options: i32,
    handle: Pointer<i32>,
) -> MqResult<Warning> {
    handle.set(MQHO_UNUSABLE_HOBJ);
    with_link(connection, |link| {
        let mut object = object.update(MQRC_OD_ERROR)?;
        handle.required(MQRC_HOBJ_ERROR, "Hobj")?;
        let options = OpenOptions::from_bits_retain(options as u32);
        if object.RecsPresent != 0 {
            return distribution::open(link, &mut object, options, handle);
        }
        let target = target(link, &object, options.contains(OpenOptions::ALTERNATE_USER_AUTHORITY))?;
        let opened = block_on(link.session.open(target, options))?;
        describe(link, &mut object, &opened);
        handle.set(link.objects.add(|_| Object::Single(opened)));
        Ok(Warning::default())
    })
}

pub fn target(link: &Link, object: &Updated<MQOD>, as_other_user: bool) -> MqResult<Target> {
    let own = name(&object.ObjectName, MQRC_UNKNOWN_OBJECT_NAME)?;
    let qmgr = name(&object.ObjectQMgrName, MQRC_UNKNOWN_REMOTE_Q_MGR)?;
    let selector = object.SelectionString.text(object.place, MQRC_SELECTION_STRING_ERROR)?;
    let alternate_user = alternate_user(object, as_other_user);
    let is_local = |qmgr: Name| qmgr.is_blank() || qmgr == link.session.qmgr();
    if object.ObjectType != MQOT_Q {
        ensure(is_local(qmgr), MQRC_UNKNOWN_OBJECT_Q_MGR, "only a queue can be on another queue manager")?;
        ensure(
            selector.is_empty(),
            MQRC_SELECTOR_INVALID_FOR_TYPE,
            "only a queue is opened with a selector",
        )?;
    }
    Ok(match object.ObjectType {
        MQOT_Q => Target::Queue {
            name: own,
            qmgr,
            dynamic_name: Some(object.DynamicQName.to_text().into()),
            alternate_user,
            selector,
        },
        MQOT_TOPIC => Target::Topic(Topic {
            object: own,
            string: object.ObjectString.text(object.place, MQRC_OBJECT_STRING_ERROR)?,
            alternate_user,
        }),
        MQOT_NAMELIST => Target::Namelist(own),
        MQOT_PROCESS => Target::Process(own),
        MQOT_Q_MGR if is_local(own) => Target::Qmgr,
        MQOT_Q_MGR => return Err(fail(MQRC_UNKNOWN_OBJECT_NAME, format!("the connection is not to {own}"))),
        other => {
            return Err(fail(MQRC_OBJECT_TYPE_ERROR, format!("an object of type {other} cannot be opened")));
        }
    })
}

pub fn alternate_user(object: &MQOD, is_wanted: bool) -> Option<String> {
    is_wanted.then(|| object.AlternateUserId.to_text().into())
}

fn describe(link: &Link, object: &mut Updated<MQOD>, opened: &Opened) {
    let (place, is_queue) = (object.place, object.ObjectType == MQOT_Q);
    if is_queue && object.ObjectName.trimmed() != opened.name.as_str().as_bytes() {
        (object.ObjectName, object.ObjectQMgrName) = (opened.name.field(), link.session.qmgr().field());
    }
    (object.ResolvedQName, object.ResolvedQMgrName) =
        (opened.resolved_queue.field(), opened.resolved_qmgr.field());
    object.ResolvedType = match opened.topic {
        Some(_) => MQOT_TOPIC,
        None if is_queue => MQOT_Q,
        None => MQOT_NONE,
    };
    object.ResObjectString.set_text(place, opened.topic.as_deref().unwrap_or_default());
    if is_queue {
        [object.KnownDestCount, object.UnknownDestCount, object.InvalidDestCount] =
            distribution::count(link, [Some(opened.resolved_qmgr)]);
    }
}

pub fn mqclose(connection: i32, object: Pointer<i32>, options: i32) -> MqResult<Warning> {
    let (connection, handle) = (Connection::find(connection)?, object.get().unwrap_or(MQHO_UNUSABLE_HOBJ));
    let options = CloseOptions::from_bits_retain(options as u32);
    let warning = connection.with(|link| {
        let handles = match link.object(handle)? {
            Object::Single(opened) => vec![opened.handle],
            Object::Subscription(handle) => vec![*handle],
            Object::List(list) => list.iter().flatten().map(|opened| opened.handle).collect(),
        };
        let warning =
            handles.into_iter().try_fold(None, |_, own| block_on(link.session.close(own, options)))?;
        // What was read ahead must still be got through this handle.
        if warning.is_none_or(|reason| reason.0 != MQRC_READ_AHEAD_MSGS) {
            link.objects.remove(&handle);
            object.set(MQHO_UNUSABLE_HOBJ);
        }
        Ok(warning)
    })?;
    if object.get() == Some(MQHO_UNUSABLE_HOBJ) {
        connection.forget_consumer(handle);
    }
    Ok(warning.into())
}
