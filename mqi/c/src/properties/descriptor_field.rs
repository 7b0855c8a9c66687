//! The fields of an MQMD as properties, such as `Root.MQMD.Priority`.

use weir_client::properties::PropertyValue;
use weir_client::{Descriptor, MqResult};
use zerocopy::IntoBytes;

use crate::abi::*;
use crate::outcome::{ensure, fail};

#[derive(Clone, Copy, PartialEq)]
pub struct DescriptorField {
    name: &'static str,
    start: usize,
    end: usize,
}

impl DescriptorField {
    pub fn named(property: &str) -> Option<Self> {
        let wanted =
            property.strip_prefix("Root.MQMD.").filter(|name| !matches!(*name, "StrucId" | "Version"))?;
        let fields = OFFSETS.iter().filter(|(structure, ..)| *structure == MQMD::NAME);
        let mut from_wanted = fields.skip_while(|(_, name, _)| *name != wanted);
        let &(_, name, start) = from_wanted.next()?;
        Some(Self { name, start, end: from_wanted.next().map_or(size_of::<MQMD>(), |next| next.2) })
    }

    pub fn get(self, descriptor: &Descriptor) -> PropertyValue {
        let bytes = &descriptor.as_bytes()[self.start..self.end];
        match (self.name, bytes.try_into()) {
            ("MsgId" | "CorrelId" | "GroupId" | "AccountingToken", _) => bytes.into(),
            ("ApplOriginData", _) | (_, Err(_)) => String::from_utf8_lossy(bytes).replace('\0', " ").into(),
            (_, Ok(integer)) => i32::from_ne_bytes(integer).into(),
        }
    }

    pub fn set(self, descriptor: &mut Descriptor, value: &PropertyValue) -> MqResult<()> {
        let (bytes, padding) = match (self.get(descriptor), value) {
            (PropertyValue::Int32(_), PropertyValue::Int32(number)) => (number.as_bytes(), 0),
            (PropertyValue::Bytes(_), PropertyValue::Bytes(bytes)) => (&bytes[..], 0),
            (PropertyValue::String(_), PropertyValue::String(text)) => (text.as_bytes(), b' '),
            _ => return Err(fail(MQRC_PROPERTY_TYPE_ERROR, format!("{} is of another type", self.name))),
        };
        let field = &mut descriptor.as_mut_bytes()[self.start..self.end];
        ensure(
            bytes.len() <= field.len(),
            MQRC_PROPERTY_VALUE_TOO_BIG,
            "the value is longer than the field",
        )?;
        field.fill(padding);
        field[..bytes.len()].copy_from_slice(bytes);
        Ok(())
    }

    pub fn copy(self, from: &Descriptor, to: &mut Descriptor) {
        to.as_mut_bytes()[self.start..self.end].copy_from_slice(&from.as_bytes()[self.start..self.end]);
    }
}
