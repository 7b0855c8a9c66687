//! MQCMIT, MQBACK, MQBEGIN and MQSTAT.

use weir_client::{Answer, AsyncStatus, Call, MqResult};

use crate::abi::*;
use crate::connection::{Connection, with_link, wrong_answer};
use crate::outcome::{Warning, ensure, ensure_options, fail};
use crate::pointer::{Pointer, Updated};

pub fn mqcmit(connection: i32) -> MqResult<()> {
    end_unit(connection, Call::Commit)
}

pub fn mqback(connection: i32) -> MqResult<()> {
    end_unit(connection, Call::Backout)
}

fn end_unit(connection: i32, call: Call) -> MqResult<()> {
    with_link(connection, |link| {
        link.has_unit_of_work = false;
        link.call(call).map(drop)
    })
}

pub fn mqbegin(connection: i32, options: Pointer<MQBO>) -> MqResult<Warning> {
    with_link(connection, |link| {
        if !options.is_null() {
            ensure_options(options.read(MQRC_BO_ERROR)?.Options, MQBO_NONE)?;
        }
        ensure(!link.has_unit_of_work, MQRC_UOW_IN_PROGRESS, "a unit of work has already begun")?;
        link.has_unit_of_work = true;
        Ok(Warning::new(MQRC_NO_EXTERNAL_PARTICIPANTS, "only messages take part in the unit of work"))
    })
}

pub fn mqstat(connection: i32, kind: i32, status: Pointer<MQSTS>) -> MqResult<()> {
    let connection = Connection::find(connection)?;
    let mut status = status.update(MQRC_STS_ERROR)?;
    (status.ObjectString.VSLength, status.SubName.VSLength) = (0, 0);
    *status = MQSTS {
        Version: status.Version,
        ObjectString: status.ObjectString,
        SubName: status.SubName,
        ..MQSTS::DEFAULT
    };
    match kind {
        MQSTAT_TYPE_ASYNC_ERROR => match connection.with(|link| link.call(Call::AsyncStatus))? {
            Answer::AsyncStatus(puts) => describe_puts(&mut status, puts),
            _ => return Err(wrong_answer()),
        },
        MQSTAT_TYPE_RECONNECTION | MQSTAT_TYPE_RECONNECTION_ERROR => {
            (status.CompCode, status.Reason) = connection.callbacks.reconnection_status();
        }
        _ => return Err(fail(MQRC_STAT_TYPE_ERROR, format!("{kind} is not a type of status"))),
    }
    Ok(())
}

fn describe_puts(status: &mut Updated<MQSTS>, puts: AsyncStatus) {
    let count = |count: u32| count.try_into().unwrap_or(i32::MAX);
    status.PutSuccessCount = count(puts.successes);
    status.PutWarningCount = count(puts.warnings);
    status.PutFailureCount = count(puts.failures);
    let Some(fault) = puts.first else { return };
    status.CompCode = if puts.failures > 0 { MQCC_FAILED } else { MQCC_WARNING };
    status.Reason = fault.error.reason.0;
    (status.ObjectName, status.ObjectQMgrName) = (fault.named.0.field(), fault.named.1.field());
    (status.ResolvedObjectName, status.ResolvedQMgrName) =
        (fault.resolved.0.field(), fault.resolved.1.field());
    status.OpenOptions = fault.open_options as i32;
    if let Some(topic) = fault.topic {
        let place = status.place;
        status.ObjectType = MQOT_TOPIC;
        status.ObjectString.set_text(place, &topic);
    }
}
