//! MQINQ and MQSET.

use weir_objects::{Attr, Class, Object, Syntax, Value};
use weir_types::{AttributeValue, Handle, MqResult, OpenOptions, Reason};

use crate::{ConnectionId, Engine, Issuer, Via};

const SELECTORS_MAX: usize = 256;

/// What MQSET may change, with the reason for a bad value.
const SETTABLE: [(Attr, Reason); 8] = [
    (Attr::DISTL, Reason::SELECTOR_ERROR),
    (Attr::GET, Reason::INHIBIT_VALUE_ERROR),
    (Attr::PUT, Reason::INHIBIT_VALUE_ERROR),
    (Attr::TRIGGER, Reason::TRIGGER_CONTROL_ERROR),
    (Attr::TRIGDATA, Reason::SELECTOR_ERROR),
    (Attr::TRIGDPTH, Reason::TRIGGER_DEPTH_ERROR),
    (Attr::TRIGMPRI, Reason::TRIGGER_MSG_PRIORITY_ERR),
    (Attr::TRIGTYPE, Reason::TRIGGER_TYPE_ERROR),
];

impl Engine {
    pub(crate) fn inquire(
        &self,
        id: ConnectionId,
        handle: Handle,
        selectors: &[i32],
    ) -> MqResult<Vec<AttributeValue>> {
        let object = self.with_live_values(self.opened_object(id, handle, OpenOptions::INQUIRE)?);
        if selectors.len() > SELECTORS_MAX {
            return Err(Reason::SELECTOR_LIMIT_EXCEEDED
                .because(format!("a call inquires at most {SELECTORS_MAX} attributes")));
        }
        selectors.iter().map(|&selector| inquired(&object, selector)).collect()
    }

    pub(crate) fn set(
        &mut self,
        id: ConnectionId,
        handle: Handle,
        values: Vec<(i32, AttributeValue)>,
    ) -> MqResult<()> {
        let before = self.opened_object(id, handle, OpenOptions::SET)?.clone();
        let mut object = before.clone();
        let kind = object.kind();
        for (selector, value) in values {
            let found = SETTABLE.iter().find_map(|&(attr, reason)| {
                attr.row(kind).filter(|row| row.selector == selector).map(|row| (attr, row, reason))
            });
            let (attr, row, reason) = found.ok_or_else(|| {
                Reason::SELECTOR_ERROR.because(format!("selector {selector} cannot be set on a {kind}"))
            })?;
            let value = match value {
                AttributeValue::Integer(number) => number.into(),
                AttributeValue::Text(text) => text.trim_end_matches([' ', '\0']).into(),
                AttributeValue::NotApplicable { .. } => return Err(reason.because("there is no value")),
            };
            row.syntax.check(&value).map_err(|expected| reason.because(format!("{attr} {expected}")))?;
            object.set(attr, value);
        }
        self.define(object.clone());
        let issuer = Issuer { origin: self.connections[&id].caller.origin.clone(), via: Via::Mqset };
        self.raise_configuration(Reason::CONFIG_CHANGE_OBJECT, &[&before, &object], &issuer);
        Ok(())
    }

    fn opened_object(&self, id: ConnectionId, handle: Handle, needed: OpenOptions) -> MqResult<&Object> {
        let key = &self.handle(id, handle, needed)?.key;
        let object = self
            .object(key)
            .ok_or_else(|| Reason::OBJECT_CHANGED.because(format!("{} has been deleted", key.name)))?;
        Ok(object)
    }
}

fn inquired(object: &Object, selector: i32) -> MqResult<AttributeValue> {
    let kind = object.kind();
    let unknown =
        || Reason::SELECTOR_ERROR.because(format!("a {kind} has no attribute with selector {selector}"));
    let Some((attr, row)) = kind.attribute_with_selector(selector) else {
        let mut alike = Class::Queue.kinds().filter(|_| kind.class() == Class::Queue);
        let (_, row) = alike.find_map(|other| other.attribute_with_selector(selector)).ok_or_else(unknown)?;
        return Ok(AttributeValue::NotApplicable { length: width(row.syntax) as u32 });
    };
    let padded = |text: &str| format!("{text}{:1$}", "", width(row.syntax).saturating_sub(text.len()));
    match object.public(attr).ok_or_else(unknown)? {
        Value::Number(number) => Ok(AttributeValue::Integer(number as i32)),
        Value::Numbers(numbers) => {
            numbers.first().map(|&first| AttributeValue::Integer(first as i32)).ok_or_else(unknown)
        }
        Value::Text(text) => Ok(AttributeValue::Text(padded(&text))),
        Value::Texts(texts) => Ok(AttributeValue::Text(texts.iter().map(|text| padded(text)).collect())),
        Value::Bytes(_) => Err(unknown()),
    }
}

/// Of a text, or of each in a list.
fn width(syntax: Syntax) -> usize {
    match syntax {
        Syntax::Name | Syntax::Names => 48,
        Syntax::Text(length) | Syntax::Secret(length) | Syntax::Texts(length) => length,
        _ => 0,
    }
}
