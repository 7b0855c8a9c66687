//! Adding, setting and inquiring each type of item.

use weir_client::pcf::Data;
use weir_client::{MqError, MqResult, convert};

use super::BAGS;
use super::bag::Value;
use crate::abi::*;
use crate::outcome::{Warning, ensure, fail};
use crate::pointer::{BUFFER_REASONS, Pointer};

type Out = Pointer<i32>;

fn add(bag: i32, selector: i32, data: Data) -> MqResult<()> {
    BAGS.lock().alterable(bag)?.add(selector, Value::Data(data))
}

fn set(bag: i32, selector: i32, index: i32, data: Data) -> MqResult<()> {
    BAGS.lock().alterable(bag)?.set(selector, index, Value::Data(data))
}

fn text(bag: i32, length: i32, buffer: Pointer<u8>) -> MqResult<Data> {
    let (buffer, form) = (buffer.buffer_or_string(length, BUFFER_REASONS)?, BAGS.lock().find(bag)?.form());
    let text = convert::decode(buffer.bytes(), form).map_err(|error| fail(MQRC_STRING_ERROR, error.cause))?;
    Ok(Data::Text(text.into()))
}

fn bytes(length: i32, buffer: Pointer<u8>) -> MqResult<Data> {
    Ok(Data::Bytes(buffer.buffer(length, BUFFER_REASONS)?.bytes().into()))
}

fn filter(operator: i32, operand: Data) -> MqResult<Data> {
    let is_valid = match operator {
        MQCFOP_LESS..=MQCFOP_NOT_LESS | MQCFOP_CONTAINS | MQCFOP_EXCLUDES => true,
        MQCFOP_LIKE | MQCFOP_NOT_LIKE | MQCFOP_CONTAINS_GEN | MQCFOP_EXCLUDES_GEN => {
            matches!(operand, Data::Text(_))
        }
        _ => false,
    };
    ensure(is_valid, MQRC_FILTER_OPERATOR_ERROR, "that is not an operator for this type of filter")?;
    Ok(Data::Filter(operator, operand.into()))
}

/// Defines the mqAdd and the mqSet of one type, which differ only by an index.
macro_rules! add_and_set {
    ($($add:ident, $set:ident: |$bag:ident, $($argument:ident: $type:ty),*| $data:expr;)*) => {$(
        pub fn $add($bag: i32, selector: i32, $($argument: $type),*) -> MqResult<()> {
            add($bag, selector, $data)
        }

        pub fn $set($bag: i32, selector: i32, index: i32, $($argument: $type),*) -> MqResult<()> {
            set($bag, selector, index, $data)
        }
    )*};
}

add_and_set! {
    mq_add_integer, mq_set_integer: |bag, value: i32| Data::Integer(value);
    mq_add_integer64, mq_set_integer64: |bag, value: i64| Data::Integer64(value);
    mq_add_string, mq_set_string: |bag, length: i32, buffer: Pointer<u8>| text(bag, length, buffer)?;
    mq_add_byte_string, mq_set_byte_string: |bag, length: i32, buffer: Pointer<u8>| bytes(length, buffer)?;
    mq_add_integer_filter, mq_set_integer_filter:
        |bag, value: i32, operator: i32| filter(operator, Data::Integer(value))?;
    mq_add_string_filter, mq_set_string_filter:
        |bag, length: i32, buffer: Pointer<u8>, operator: i32| filter(operator, text(bag, length, buffer)?)?;
    mq_add_byte_string_filter, mq_set_byte_string_filter:
        |bag, length: i32, buffer: Pointer<u8>, operator: i32| filter(operator, bytes(length, buffer)?)?;
}

pub fn mq_add_inquiry(bag: i32, selector: i32) -> MqResult<()> {
    let is_admin = BAGS.lock().find(bag)?.has_option(MQCBO_ADMIN_BAG);
    ensure(is_admin, MQRC_BAG_WRONG_TYPE, "only an administration bag takes inquiries")?;
    ensure((MQOA_FIRST..=MQOA_LAST).contains(&selector), MQRC_SELECTOR_OUT_OF_RANGE, "that is no attribute")?;
    add(bag, MQIACF_INQUIRY, Data::Integer(selector))
}

/// A group goes only into a bag that is not one, so no bag can come to hold itself.
pub fn mq_add_bag(bag: i32, selector: i32, group: i32) -> MqResult<()> {
    let mut bags = BAGS.lock();
    let fits = bags.find(group)?.has_option(MQCBO_GROUP_BAG) && !bags.find(bag)?.has_option(MQCBO_GROUP_BAG);
    ensure(fits, MQRC_BAG_WRONG_TYPE, "only a group bag can be added, and not to another group")?;
    bags.alterable(bag)?.add(selector, Value::Bag(group))
}

fn wrong_type() -> MqError {
    fail(MQRC_SELECTOR_WRONG_TYPE, "the item is of another type")
}

fn inquire(bag: i32, selector: i32, index: i32) -> MqResult<Data> {
    match BAGS.lock().find(bag)?.get(selector, index)?.1 {
        Value::Data(data) => Ok(data),
        Value::Bag(_) => Err(wrong_type()),
    }
}

/// Gives the operator, and returns the operand.
fn inquire_filter(bag: i32, selector: i32, index: i32, operator: Out) -> MqResult<Data> {
    let Data::Filter(own, operand) = inquire(bag, selector, index)? else { return Err(wrong_type()) };
    operator.required(MQRC_FILTER_OPERATOR_ERROR, "the operator")?.set(own);
    Ok(*operand)
}

fn give_integer(data: Data, value: Out) -> MqResult<()> {
    let Data::Integer(number) = data else { return Err(wrong_type()) };
    value.required(MQRC_ITEM_VALUE_ERROR, "the value").map(|value| value.set(number))
}

fn give_bytes(data: Data, length: i32, buffer: Pointer<u8>, whole_length: Out) -> MqResult<Warning> {
    let Data::Bytes(bytes) = data else { return Err(wrong_type()) };
    give_padded(&bytes, &[0], length, buffer, whole_length)
}

fn give_text(
    bag: i32,
    data: Data,
    length: i32,
    buffer: Pointer<u8>,
    whole_length: Out,
    ccsid: Out,
) -> MqResult<Warning> {
    let Data::Text(text) = data else { return Err(wrong_type()) };
    let form = BAGS.lock().find(bag)?.form();
    ccsid.set(form.ccsid);
    give_padded(&convert::encode(&text, form)?, &convert::encode(" ", form)?, length, buffer, whole_length)
}

/// Programs pass null for a length that they do not want.
fn give_padded(
    bytes: &[u8],
    padding: &[u8],
    length: i32,
    buffer: Pointer<u8>,
    whole_length: Out,
) -> MqResult<Warning> {
    let fits = buffer.buffer(length, BUFFER_REASONS)?.write_padded(bytes, padding);
    whole_length.set(bytes.len() as i32);
    Ok(Warning::unless(fits, MQRC_STRING_TRUNCATED, "the item is longer than the buffer"))
}

pub fn mq_inquire_item_info(
    bag: i32,
    selector: i32,
    index: i32,
    own_selector: Out,
    item_type: Out,
) -> MqResult<()> {
    let (selector, value) = BAGS.lock().find(bag)?.get(selector, index)?;
    own_selector.required(MQRC_OUT_SELECTOR_ERROR, "the selector")?.set(selector);
    item_type.required(MQRC_ITEM_TYPE_ERROR, "the type")?.set(value.item_type());
    Ok(())
}

pub fn mq_inquire_bag(bag: i32, selector: i32, index: i32, value: Out) -> MqResult<()> {
    let Value::Bag(nested) = BAGS.lock().find(bag)?.get(selector, index)?.1 else { return Err(wrong_type()) };
    give_integer(Data::Integer(nested), value)
}

pub fn mq_inquire_integer(bag: i32, selector: i32, index: i32, value: Out) -> MqResult<()> {
    give_integer(inquire(bag, selector, index)?, value)
}

pub fn mq_inquire_integer64(bag: i32, selector: i32, index: i32, value: Pointer<i64>) -> MqResult<()> {
    let Data::Integer64(number) = inquire(bag, selector, index)? else { return Err(wrong_type()) };
    value.required(MQRC_ITEM_VALUE_ERROR, "the value").map(|value| value.set(number))
}

pub fn mq_inquire_integer_filter(
    bag: i32,
    selector: i32,
    index: i32,
    value: Out,
    operator: Out,
) -> MqResult<()> {
    give_integer(inquire_filter(bag, selector, index, operator)?, value)
}

pub fn mq_inquire_string(
    bag: i32,
    selector: i32,
    index: i32,
    length: i32,
    buffer: Pointer<u8>,
    whole_length: Out,
    ccsid: Out,
) -> MqResult<Warning> {
    give_text(bag, inquire(bag, selector, index)?, length, buffer, whole_length, ccsid)
}

pub fn mq_inquire_string_filter(
    bag: i32,
    selector: i32,
    index: i32,
    length: i32,
    buffer: Pointer<u8>,
    whole_length: Out,
    ccsid: Out,
    operator: Out,
) -> MqResult<Warning> {
    give_text(bag, inquire_filter(bag, selector, index, operator)?, length, buffer, whole_length, ccsid)
}

pub fn mq_inquire_byte_string(
    bag: i32,
    selector: i32,
    index: i32,
    length: i32,
    buffer: Pointer<u8>,
    whole_length: Out,
) -> MqResult<Warning> {
    give_bytes(inquire(bag, selector, index)?, length, buffer, whole_length)
}

pub fn mq_inquire_byte_string_filter(
    bag: i32,
    selector: i32,
    index: i32,
    length: i32,
    buffer: Pointer<u8>,
    whole_length: Out,
    operator: Out,
) -> MqResult<Warning> {
    give_bytes(inquire_filter(bag, selector, index, operator)?, length, buffer, whole_length)
}
