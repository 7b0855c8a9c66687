//! A message: its descriptor, its data and its properties.

use bytes::Bytes;
use serde::{Deserialize, Serialize};

use crate::properties::Property;
use crate::{Descriptor, Id, MqResult, Properties, PropertyValue, format, persistence};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Message {
    pub descriptor: Descriptor,
    pub body: Bytes,
    /// Those that are beside the data. There may be more in an MQRFH2: see `all_properties`.
    pub properties: Properties,
}

impl Message {
    /// A datagram with the queue's default persistence and priority.
    pub fn new(body: impl Into<Bytes>) -> Self {
        Self::described(Descriptor::DEFAULT, body)
    }

    pub fn described(descriptor: Descriptor, body: impl Into<Bytes>) -> Self {
        Self { descriptor, body: body.into(), properties: Properties::NONE }
    }

    /// As `new`, marked as MQSTR.
    pub fn text(body: impl Into<Bytes>) -> Self {
        Self::new(body).with(|descriptor| descriptor.format = format::STRING)
    }

    pub fn persistent(self, persistent: bool) -> Self {
        let value = if persistent { persistence::PERSISTENT } else { persistence::NOT_PERSISTENT };
        self.with(|descriptor| descriptor.persistence = value)
    }

    pub fn priority(self, priority: i32) -> Self {
        self.with(|descriptor| descriptor.priority = priority)
    }

    pub fn correlation_id(self, id: Id) -> Self {
        self.with(|descriptor| descriptor.correlation_id = id)
    }

    pub fn property(mut self, name: &str, value: impl Into<PropertyValue>) -> MqResult<Self> {
        self.properties.set(name, value).map(|()| self)
    }

    /// Roughly the memory that its data and properties take.
    pub fn size(&self) -> usize {
        let size = |(name, property): (&str, &Property)| {
            let value = match &property.value {
                PropertyValue::String(text) => text.len(),
                PropertyValue::Bytes(bytes) => bytes.len(),
                _ => 0,
            };
            size_of::<(String, Property)>() + name.len() + value
        };
        self.body.len() + self.properties.iter().map(size).sum::<usize>()
    }

    pub fn with(mut self, change: impl FnOnce(&mut Descriptor)) -> Self {
        change(&mut self.descriptor);
        self
    }
}
