//! MQINQ and MQSET.

use weir_client::{Answer, AttributeValue, Call, MqResult};

use crate::abi::*;
use crate::connection::{with_link, wrong_answer};
use crate::outcome::{Warning, ensure, fail};
use crate::pointer::Pointer;

const SELECTORS_MAX: i32 = 256;
const CHARACTER_REASONS: (i32, i32) = (MQRC_CHAR_ATTRS_ERROR, MQRC_CHAR_ATTR_LENGTH_ERROR);

fn read_selectors(count: i32, selectors: Pointer<i32>) -> MqResult<Vec<i32>> {
    ensure(count >= 0, MQRC_SELECTOR_COUNT_ERROR, "the count of selectors is negative")?;
    ensure(count <= SELECTORS_MAX, MQRC_SELECTOR_LIMIT_EXCEEDED, "a call takes at most 256 selectors")?;
    ensure(count == 0 || !selectors.is_null(), MQRC_SELECTOR_ERROR, "the pointer to the selectors is null")?;
    Ok(selectors.items(count as usize).collect())
}

fn check_integers(count: i32, integers: Pointer<i32>) -> MqResult<usize> {
    ensure(count >= 0, MQRC_INT_ATTR_COUNT_ERROR, "the count of integers is negative")?;
    ensure(
        count == 0 || !integers.is_null(),
        MQRC_INT_ATTRS_ARRAY_ERROR,
        "the pointer to the integers is null",
    )?;
    Ok(count as usize)
}

pub fn mqinq(
    connection: i32,
    object: i32,
    selector_count: i32,
    selectors: Pointer<i32>,
    integer_count: i32,
    integers: Pointer<i32>,
    length: i32,
    characters: Pointer<u8>,
) -> MqResult<Warning> {
    with_link(connection, |link| {
        let (handle, selectors) = (link.opened(object)?.handle, read_selectors(selector_count, selectors)?);
        let (room, characters) =
            (check_integers(integer_count, integers)?, characters.buffer(length, CHARACTER_REASONS)?);
        let answer = link.call(Call::Inquire(handle, selectors))?;
        let warning = Warning::from(answer.warning());
        let Answer::Attributes(values) = answer else { return Err(wrong_answer()) };
        let (mut numbers, mut text) = (Vec::new(), String::new());
        for value in values {
            match value {
                AttributeValue::Integer(number) => numbers.push(number),
                AttributeValue::Text(own) => text += &own,
                AttributeValue::NotApplicable { length: 0 } => numbers.push(MQIAV_NOT_APPLICABLE),
                AttributeValue::NotApplicable { length } => text += &"*".repeat(length as usize),
            }
        }
        numbers.iter().take(room).enumerate().for_each(|(index, &number)| integers.index(index).set(number));
        let text_fits = characters.write(text.as_bytes());
        Ok(warning
            .or(Warning::unless(
                numbers.len() <= room,
                MQRC_INT_ATTR_COUNT_TOO_SMALL,
                "there are more integers than that",
            ))
            .or(Warning::unless(text_fits, MQRC_CHAR_ATTRS_TOO_SHORT, "the text is longer than the buffer")))
    })
}

pub fn mqset(
    connection: i32,
    object: i32,
    selector_count: i32,
    selectors: Pointer<i32>,
    integer_count: i32,
    integers: Pointer<i32>,
    length: i32,
    characters: Pointer<u8>,
) -> MqResult<()> {
    with_link(connection, |link| {
        let (handle, selectors) = (link.opened(object)?.handle, read_selectors(selector_count, selectors)?);
        let mut integers = integers.items(check_integers(integer_count, integers)?);
        let characters = characters.buffer(length, CHARACTER_REASONS)?;
        let mut characters = characters.bytes();
        let value = |selector| match selector {
            MQIA_FIRST..=MQIA_LAST => {
                integers.next().map(|number| (selector, AttributeValue::Integer(number))).ok_or_else(|| {
                    fail(MQRC_INT_ATTR_COUNT_ERROR, "there are fewer integers than their selectors")
                })
            }
            MQCA_TRIGGER_DATA => {
                let field = characters
                    .split_off(..MQ_TRIGGER_DATA_LENGTH as usize)
                    .ok_or_else(|| fail(MQRC_CHAR_ATTR_LENGTH_ERROR, "trigger data takes 64 characters"))?;
                let text = field.split(|&byte| byte == 0).next().unwrap_or_default();
                Ok((selector, AttributeValue::Text(String::from_utf8_lossy(text).into())))
            }
            _ => Err(fail(MQRC_SELECTOR_ERROR, format!("selector {selector} cannot be set"))),
        };
        let values = selectors.into_iter().map(value).collect::<MqResult<_>>()?;
        link.call(Call::Set(handle, values)).map(drop)
    })
}
