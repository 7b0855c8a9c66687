//! MQSETMP, MQINQMP and MQDLTMP.

use weir_client::convert::Form;
use weir_client::properties::{CopyOptions, Property, PropertyDescriptor, name};
use weir_client::{Descriptor, MqError, MqResult};

use super::descriptor_field::DescriptorField;
use super::{Cursor, MessageHandle, find, value};
use crate::abi::*;
use crate::outcome::{Warning, ensure, ensure_options, fail};
use crate::pointer::{BUFFER_REASONS, Pointer};

pub(super) fn read_name(name: Pointer<MQCHARV>) -> MqResult<String> {
    let string =
        name.get().ok_or_else(|| fail(MQRC_PROPERTY_NAME_ERROR, "the pointer to the name is null"))?;
    let is_sized = matches!(string.VSLength, MQVS_NULL_TERMINATED | 1..=MQ_MAX_PROPERTY_NAME_LENGTH);
    ensure(is_sized, MQRC_PROPERTY_NAME_LENGTH_ERR, "a property's name has from 1 to 4095 bytes")?;
    string.text(name, MQRC_PROPERTY_NAME_ERROR)
}

fn not_available() -> MqError {
    fail(MQRC_PROPERTY_NOT_AVAILABLE, "the handle has no such property")
}

impl MessageHandle {
    fn under_cursor(&self) -> MqResult<usize> {
        match self.cursor {
            Cursor::On(index) => Ok(index),
            _ => Err(fail(MQRC_PROPERTY_NOT_AVAILABLE, "there is no property under the cursor")),
        }
    }

    fn first_match(&self, pattern: &str, from: usize) -> MqResult<usize> {
        if !pattern.ends_with('%') {
            return self
                .properties
                .index_of(pattern)
                .filter(|&index| index >= from)
                .ok_or_else(not_available);
        }
        let matches =
            |&index: &usize| self.properties.at(index).is_some_and(|(own, _)| name::matches(pattern, own));
        (from..self.properties.len()).find(matches).ok_or_else(not_available)
    }

    fn delete(&mut self, index: usize) {
        let name = self.properties.at(index).map(|(name, _)| name.to_owned()).unwrap_or_default();
        self.properties.remove(&name);
        self.cursor = match self.cursor {
            Cursor::On(own) if own == index => Cursor::Before(own),
            Cursor::On(own) if own > index => Cursor::On(own - 1),
            Cursor::Before(own) if own > index => Cursor::Before(own - 1),
            unmoved => unmoved,
        };
    }

    /// `place` is an MQSMPO_ option. A name is held once, so one that is there already is replaced.
    fn set(&mut self, name: &str, property: Property, place: i32) -> MqResult<()> {
        let is_placed = !matches!(place, MQSMPO_SET_FIRST | MQSMPO_APPEND_PROPERTY);
        let cursor = is_placed.then(|| self.under_cursor()).transpose()?;
        let (count, index) = (self.properties.len(), self.properties.insert(name, property)?);
        let Some(cursor) = cursor.filter(|_| index == count) else { return Ok(()) };
        let to = cursor + usize::from(place == MQSMPO_SET_PROP_AFTER_CURSOR);
        self.properties.move_to(index, to);
        if place == MQSMPO_SET_PROP_UNDER_CURSOR {
            self.delete(to + 1);
        }
        self.cursor = Cursor::On(to);
        Ok(())
    }
}

pub fn mqsetmp(
    connection: i32,
    handle: i64,
    options: Pointer<MQSMPO>,
    name: Pointer<MQCHARV>,
    descriptor: Pointer<MQPD>,
    kind: i32,
    length: i32,
    value: Pointer<u8>,
) -> MqResult<()> {
    const PLACES: i32 = MQSMPO_SET_PROP_UNDER_CURSOR
        | MQSMPO_SET_PROP_AFTER_CURSOR
        | MQSMPO_SET_PROP_BEFORE_CURSOR
        | MQSMPO_APPEND_PROPERTY;
    let (handle, options) = (find(connection, handle)?, options.read(MQRC_SMPO_ERROR)?);
    ensure_options(options.Options, PLACES)?;
    ensure(options.Options.count_ones() <= 1, MQRC_OPTIONS_ERROR, "a property is set in only one place")?;
    let (name, descriptor) = (read_name(name)?, read_descriptor(descriptor)?);
    let bytes = match kind {
        MQTYPE_STRING => value.buffer_or_string(length, BUFFER_REASONS)?,
        _ => value.buffer(length, BUFFER_REASONS)?,
    };
    let form = Form { encoding: options.ValueEncoding, ..Form::NATIVE }.with_ccsid(options.ValueCCSID);
    let value = value::from_bytes(kind, bytes.bytes(), form)?;
    let mut handle = handle.lock();
    if let Some(field) = DescriptorField::named(&name) {
        field.set(&mut handle.descriptor, &value)?;
        handle.set_fields.retain(|own| *own != field);
        handle.set_fields.push(field);
        return Ok(());
    }
    if handle.validates {
        name::check_settable(&name)?;
    }
    handle.set(&name, Property { value, descriptor }, options.Options)
}

fn read_descriptor(descriptor: Pointer<MQPD>) -> MqResult<PropertyDescriptor> {
    let own = descriptor.read(MQRC_PD_ERROR)?;
    let is_known =
        matches!(own.Support, MQPD_SUPPORT_OPTIONAL | MQPD_SUPPORT_REQUIRED | MQPD_SUPPORT_REQUIRED_IF_LOCAL)
            && matches!(own.Context, MQPD_NO_CONTEXT | MQPD_USER_CONTEXT);
    let copy = CopyOptions::from_bits(own.CopyOptions as u32).filter(|_| is_known);
    let copy =
        copy.ok_or_else(|| fail(MQRC_PD_ERROR, "the MQPD's Support, Context or CopyOptions is unknown"))?;
    Ok(PropertyDescriptor { support: own.Support, is_user_context: own.Context == MQPD_USER_CONTEXT, copy })
}

/// Moves the cursor to the property even if its value does not fit, so that the caller can ask again.
fn select(handle: &mut MessageHandle, pattern: String, options: i32) -> MqResult<(String, Property)> {
    if let Some(field) = DescriptorField::named(&pattern) {
        let value = field.get(&handle.descriptor);
        return Ok((pattern, Property { value, descriptor: PropertyDescriptor::default() }));
    }
    let index = match (options & (MQIMPO_INQ_NEXT | MQIMPO_INQ_PROP_UNDER_CURSOR), handle.cursor) {
        (MQIMPO_INQ_FIRST, _) | (MQIMPO_INQ_NEXT, Cursor::Unset) => handle.first_match(&pattern, 0)?,
        // A name other than the last one asked for starts a new search.
        (MQIMPO_INQ_NEXT, _) if pattern != handle.pattern => handle.first_match(&pattern, 0)?,
        (MQIMPO_INQ_NEXT, Cursor::On(index)) => handle.first_match(&pattern, index + 1)?,
        (MQIMPO_INQ_NEXT, Cursor::Before(index)) => handle.first_match(&pattern, index)?,
        (MQIMPO_INQ_PROP_UNDER_CURSOR, _) => handle.under_cursor()?,
        _ => return Err(fail(MQRC_OPTIONS_ERROR, "an inquiry takes only one cursor option")),
    };
    (handle.cursor, handle.pattern) = (Cursor::On(index), pattern);
    let (own, property) = handle.properties.at(index).ok_or_else(not_available)?;
    let own = if handle.pattern.starts_with("usr.") { own } else { name::short(own) };
    Ok((own.into(), property.clone()))
}

pub fn mqinqmp(
    connection: i32,
    handle: i64,
    options: Pointer<MQIMPO>,
    name: Pointer<MQCHARV>,
    descriptor: Pointer<MQPD>,
    kind: Pointer<i32>,
    length: i32,
    value: Pointer<u8>,
    data_length: Pointer<i32>,
) -> MqResult<Warning> {
    const CHANGES: i32 = MQIMPO_CONVERT_TYPE | MQIMPO_CONVERT_VALUE | MQIMPO_QUERY_LENGTH;
    let (handle, mut options) = (find(connection, handle)?, options.update(MQRC_IMPO_ERROR)?);
    let (flags, place) = (options.Options, options.place);
    ensure_options(flags, CHANGES | MQIMPO_INQ_NEXT | MQIMPO_INQ_PROP_UNDER_CURSOR)?;
    let wanted = kind.required(MQRC_PROPERTY_TYPE_ERROR, "Type")?.get().unwrap_or_default();
    let buffer = value.buffer(length, BUFFER_REASONS)?;
    data_length.required(MQRC_DATA_LENGTH_ERROR, "DataLength")?;
    descriptor.required(MQRC_PD_ERROR, "the MQPD")?;

    let (name, mut property) = select(&mut handle.lock(), read_name(name)?, flags)?;
    if flags & MQIMPO_CONVERT_TYPE != 0 && wanted != MQTYPE_AS_SET {
        property.value = value::as_type(property.value, wanted)?;
    }
    let requested =
        Form { encoding: options.RequestedEncoding, ..Form::NATIVE }.with_ccsid(options.RequestedCCSID);
    let mut form = if flags & MQIMPO_CONVERT_VALUE != 0 { requested } else { Form::NATIVE };
    let mut warning = Warning::default();
    let bytes = value::to_bytes(&property.value, form).or_else(|error| {
        (form, warning) = (Form::NATIVE, Warning(Some(fail(MQRC_PROP_VALUE_NOT_CONVERTED, error.cause))));
        value::to_bytes(&property.value, form)
    })?;

    (options.ReturnedEncoding, options.ReturnedCCSID) = (form.encoding, form.ccsid);
    let name_fits = options.ReturnedName.set_text(place, &name);
    let PropertyDescriptor { support, is_user_context, copy } = property.descriptor;
    descriptor.set(MQPD {
        Support: support,
        Context: is_user_context.into(),
        CopyOptions: copy.bits() as i32,
        ..MQPD::DEFAULT
    });
    kind.set(property.value.type_code());
    data_length.set(bytes.len() as i32);
    if flags & MQIMPO_QUERY_LENGTH == 0 {
        ensure(buffer.write(&bytes), MQRC_PROPERTY_VALUE_TOO_BIG, "the value is longer than the buffer")?;
    }
    ensure(name_fits, MQRC_PROPERTY_NAME_TOO_BIG, "the name is longer than ReturnedName's buffer")?;
    Ok(warning)
}

pub fn mqdltmp(
    connection: i32,
    handle: i64,
    options: Pointer<MQDMPO>,
    name: Pointer<MQCHARV>,
) -> MqResult<Warning> {
    let (handle, options) = (find(connection, handle)?, options.read(MQRC_DMPO_ERROR)?.Options);
    ensure_options(options, MQDMPO_DEL_PROP_UNDER_CURSOR)?;
    let (name, mut handle) = (read_name(name)?, handle.lock());
    if let Some(field) = DescriptorField::named(&name) {
        field.copy(&Descriptor::DEFAULT, &mut handle.descriptor);
        handle.set_fields.retain(|own| *own != field);
        return Ok(Warning::default());
    }
    let index = if options == MQDMPO_DEL_FIRST {
        ensure(!name.contains('%'), MQRC_PROPERTY_NAME_ERROR, "a property is deleted by its whole name")?;
        handle.first_match(&name, 0)
    } else {
        handle.under_cursor()
    };
    Ok(Warning(index.map(|index| handle.delete(index)).err()))
}
