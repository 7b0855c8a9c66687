//! MQMHBUF and MQBUFMH: a handle's properties as an MQRFH2, and back.

use bytes::Bytes;
use weir_client::properties::{PropertyForm, name};
use weir_client::{Message, MqResult};

use super::verbs::read_name;
use super::{Cursor, find};
use crate::abi::*;
use crate::outcome::{ensure, ensure_options};
use crate::pointer::{BUFFER_REASONS, Pointer};

pub fn mqmhbuf(
    connection: i32,
    handle: i64,
    options: Pointer<MQMHBO>,
    name: Pointer<MQCHARV>,
    descriptor: Pointer<MQMD>,
    length: i32,
    buffer: Pointer<u8>,
    data_length: Pointer<i32>,
) -> MqResult<()> {
    let (handle, options) = (find(connection, handle)?, options.read(MQRC_MHBO_ERROR)?.Options);
    ensure_options(options, MQMHBO_PROPERTIES_IN_MQRFH2 | MQMHBO_DELETE_PROPERTIES)?;
    ensure(
        options & MQMHBO_PROPERTIES_IN_MQRFH2 != 0,
        MQRC_OPTIONS_ERROR,
        "MQMHBO_PROPERTIES_IN_MQRFH2 is needed",
    )?;
    let (pattern, mut descriptor) = (read_name(name)?, descriptor.update(MQRC_MD_ERROR)?);
    let buffer = buffer.buffer(length, BUFFER_REASONS)?;
    data_length.required(MQRC_DATA_LENGTH_ERROR, "DataLength")?.set(0);

    let mut handle = handle.lock();
    let properties = handle.properties.filtered(|own, _| name::matches(&pattern, own));
    ensure(!properties.is_empty(), MQRC_PROPERTY_NOT_AVAILABLE, "the handle has no such property")?;
    let message = Message { descriptor: descriptor.descriptor(), body: Bytes::new(), properties }
        .in_form(PropertyForm::Header);
    data_length.set(message.body.len() as i32);
    ensure(buffer.write(&message.body), MQRC_PROPERTY_VALUE_TOO_BIG, "the MQRFH2 is longer than the buffer")?;
    descriptor.set_descriptor(&message.descriptor);
    if options & MQMHBO_DELETE_PROPERTIES != 0 {
        handle.properties = handle.properties.filtered(|own, _| !name::matches(&pattern, own));
        handle.cursor = Cursor::Unset;
    }
    Ok(())
}

pub fn mqbufmh(
    connection: i32,
    handle: i64,
    options: Pointer<MQBMHO>,
    descriptor: Pointer<MQMD>,
    length: i32,
    buffer: Pointer<u8>,
    data_length: Pointer<i32>,
) -> MqResult<()> {
    let (handle, options) = (find(connection, handle)?, options.read(MQRC_BMHO_ERROR)?.Options);
    ensure_options(options, MQBMHO_DELETE_PROPERTIES)?;
    let (mut descriptor, buffer) =
        (descriptor.update(MQRC_MD_ERROR)?, buffer.buffer(length, BUFFER_REASONS)?);
    data_length.required(MQRC_DATA_LENGTH_ERROR, "DataLength")?.set(length);

    let message = Message::new(buffer.bytes().to_vec()).with(|own| *own = descriptor.descriptor());
    message.check_headers()?;
    let (message, mut handle) = (message.in_form(PropertyForm::Apart), handle.lock());
    handle.properties = handle.properties.merged(&message.properties)?;
    if options == MQBMHO_DELETE_PROPERTIES {
        buffer.write(&message.body);
        data_length.set(message.body.len() as i32);
        descriptor.set_descriptor(&message.descriptor);
    }
    Ok(())
}
