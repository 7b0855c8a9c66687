//! Message handles. They live in the library, and the queue manager sees only what a put takes from them.

pub mod buffer;
mod descriptor_field;
mod value;
pub mod verbs;

use std::sync::{Arc, LazyLock};

use parking_lot::Mutex;
use weir_client::properties::{CopyOptions, Properties};
use weir_client::{Descriptor, Id, MqResult, Report, message_type};

use crate::abi::*;
use crate::connection::Connection;
use crate::handles::Handles;
use crate::outcome::{ensure, ensure_options, fail};
use crate::pointer::Pointer;
use descriptor_field::DescriptorField;

/// With the connection that each belongs to.
static HANDLES: LazyLock<Mutex<Handles<(i32, SharedHandle)>>> = LazyLock::new(Mutex::default);

pub type SharedHandle = Arc<Mutex<MessageHandle>>;

#[derive(Clone, Default)]
pub struct MessageHandle {
    properties: Properties,
    /// Its fields are the properties `Root.MQMD.*`.
    descriptor: Descriptor,
    /// Those that MQSETMP has set.
    set_fields: Vec<DescriptorField>,
    cursor: Cursor,
    /// The name that the cursor was last moved by.
    pattern: String,
    validates: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Cursor {
    #[default]
    Unset,
    On(usize),
    /// The property that was here has been deleted.
    Before(usize),
}

impl MessageHandle {
    /// Takes what a get brought, in place of all that it held.
    pub fn load(&mut self, descriptor: Descriptor, properties: Properties) {
        *self = Self { descriptor, properties, validates: self.validates, ..Self::default() };
    }
}

pub fn mqcrtmh(connection: i32, options: Pointer<MQCMHO>, handle: Pointer<i64>) -> MqResult<()> {
    handle.set(MQHM_UNUSABLE_HMSG.into());
    check_connection(connection)?;
    let options = options.read(MQRC_CMHO_ERROR)?.Options;
    ensure_options(options, if options == MQCMHO_VALIDATE { options } else { MQCMHO_NO_VALIDATION })?;
    handle.required(MQRC_HMSG_ERROR, "Hmsg")?;
    let new = MessageHandle { validates: options != MQCMHO_NO_VALIDATION, ..MessageHandle::default() };
    handle.set(HANDLES.lock().add(|_| (connection, Arc::new(Mutex::new(new)))).into());
    Ok(())
}

pub fn mqdltmh(connection: i32, handle: Pointer<i64>, options: Pointer<MQDMHO>) -> MqResult<()> {
    let number = handle.get().unwrap_or_default();
    find(connection, number)?;
    ensure_options(options.read(MQRC_DMHO_ERROR)?.Options, MQDMHO_NONE)?;
    HANDLES.lock().remove(&(number as i32));
    handle.set(MQHM_UNUSABLE_HMSG.into());
    Ok(())
}

pub fn delete_all_of(connection: i32) {
    HANDLES.lock().retain(|_, (owner, _)| *owner != connection);
}

fn check_connection(connection: i32) -> MqResult<()> {
    if connection == MQHC_UNASSOCIATED_HCONN { Ok(()) } else { Connection::find(connection).map(drop) }
}

fn find(connection: i32, handle: i64) -> MqResult<SharedHandle> {
    check_connection(connection)?;
    let found = handle.try_into().ok().and_then(|handle: i32| HANDLES.lock().get(&handle).cloned());
    let (owner, found) =
        found.ok_or_else(|| fail(MQRC_HMSG_ERROR, format!("{handle} is not a message handle")))?;
    let may_use = owner == connection || owner == MQHC_UNASSOCIATED_HCONN;
    ensure(may_use, MQRC_HMSG_ERROR, "the message handle belongs to another connection")?;
    Ok(found)
}

/// A handle in an MQGMO or an MQPMO.
pub fn optional(connection: i32, handle: i64) -> MqResult<Option<SharedHandle>> {
    (handle != i64::from(MQHM_NONE)).then(|| find(connection, handle)).transpose()
}

/// The descriptor and the properties that a put's Action makes of its two handles.
pub fn compose(connection: i32, options: &MQPMO) -> MqResult<(Descriptor, Properties)> {
    let content = |handle| {
        optional(connection, handle).map(|found| found.map(|own| own.lock().clone()).unwrap_or_default())
    };
    let (original, new) = (content(options.OriginalMsgHandle)?, content(options.NewMsgHandle)?);
    let copied = |purpose| original.properties.copied_for(purpose);
    let (mut descriptor, properties) = match options.Action {
        MQACTP_NEW => (original.descriptor, original.properties.clone()),
        MQACTP_FORWARD => (original.descriptor, copied(CopyOptions::FORWARD)),
        MQACTP_REPLY => (response(&original.descriptor, message_type::REPLY), copied(CopyOptions::REPLY)),
        MQACTP_REPORT => (response(&original.descriptor, message_type::REPORT), copied(CopyOptions::REPORT)),
        other => return Err(fail(MQRC_ACTION_ERROR, format!("{other} is not an action"))),
    };
    new.set_fields.iter().for_each(|field| field.copy(&new.descriptor, &mut descriptor));
    Ok((descriptor, properties.merged(&new.properties)?))
}

/// Follows the report options of the message that it answers.
fn response(to: &Descriptor, message_type: i32) -> Descriptor {
    let passes = |option| to.reports().contains(option);
    let passes_expiry = passes(Report::PASS_DISCARD_AND_EXPIRY);
    Descriptor {
        message_type,
        report: if passes_expiry { to.report & MQRO_DISCARD_MSG } else { MQRO_NONE },
        expiry: if passes_expiry { to.expiry } else { MQEI_UNLIMITED },
        message_id: if passes(Report::PASS_MSG_ID) { to.message_id } else { Id::NONE },
        correlation_id: if passes(Report::PASS_CORREL_ID) { to.correlation_id } else { to.message_id },
        priority: to.priority,
        persistence: to.persistence,
        encoding: to.encoding,
        ccsid: to.ccsid,
        format: to.format,
        ..Descriptor::DEFAULT
    }
}
