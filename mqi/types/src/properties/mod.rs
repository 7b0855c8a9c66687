//! Message properties: typed values that travel beside a message's data, and that selectors see.

mod chain;
mod folder;
mod form;
pub mod name;
mod value;

use std::sync::Arc;

use bitflags::bitflags;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::{MqError, MqResult, Reason};

pub use form::{PropertyForm, Shape};
pub use value::PropertyValue;

pub const PROPERTY_COUNT_MAX: usize = 10_000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Property {
    pub value: PropertyValue,
    pub descriptor: PropertyDescriptor,
}

/// MQPD
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct PropertyDescriptor {
    /// An MQPD_SUPPORT_ value.
    pub support: i32,
    /// MQPD_USER_CONTEXT: it goes with the rest of the context when that is passed on.
    pub is_user_context: bool,
    pub copy: CopyOptions,
}

impl PropertyDescriptor {
    pub const OPTIONAL: i32 = 0x1;
    pub const REQUIRED_IF_LOCAL: i32 = 0x400;
    pub const REQUIRED: i32 = 0x100000;
}

impl Default for PropertyDescriptor {
    fn default() -> Self {
        Self { support: Self::OPTIONAL, is_user_context: false, copy: CopyOptions::DEFAULT }
    }
}

bitflags! {
    /// MQCOPY_ values: the messages made from this one that a property is copied to.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
    pub struct CopyOptions: u32 {
        const ALL = 0x1;
        const FORWARD = 0x2;
        const PUBLISH = 0x4;
        const REPLY = 0x8;
        const REPORT = 0x10;
    }
}

impl CopyOptions {
    pub const DEFAULT: Self = Self::FORWARD.union(Self::PUBLISH).union(Self::REPORT);
}

/// Tables that differ in one property, as those of a publication's copies do, share the rest.
type Table = IndexMap<Arc<str>, Arc<Property>>;

/// A message's properties, in the order they were set. A clone shares them.
///
/// Each is kept under its full name, and is found by that or by its short one: see [`name`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Option<Arc<Table>>")]
pub struct Properties(Option<Arc<Table>>);

impl Properties {
    pub const NONE: Self = Self(None);

    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    pub fn len(&self) -> usize {
        self.0.as_ref().map_or(0, |table| table.len())
    }

    pub fn get(&self, name: &str) -> Option<&PropertyValue> {
        self.property(name).map(|property| &property.value)
    }

    pub fn property(&self, name: &str) -> Option<&Property> {
        self.0.as_ref()?.get(&*name::full(name)).map(Arc::as_ref)
    }

    pub fn index_of(&self, name: &str) -> Option<usize> {
        self.0.as_ref()?.get_index_of(&*name::full(name))
    }

    /// The property at a place in the order, with its full name.
    pub fn at(&self, index: usize) -> Option<(&str, &Property)> {
        self.0.as_ref()?.get_index(index).map(|(name, property)| (&**name, &**property))
    }

    /// With their full names.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &Property)> {
        self.0.iter().flat_map(|table| table.iter()).map(|(name, property)| (&**name, &**property))
    }

    /// Refuses the names that are reserved, as MQSETMP does.
    pub fn set(&mut self, name: &str, value: impl Into<PropertyValue>) -> MqResult<()> {
        name::check_settable(name)?;
        self.insert(name, Property { value: value.into(), descriptor: PropertyDescriptor::default() })
            .map(drop)
    }

    /// Takes a reserved name too. A property that is replaced keeps its place, which is returned.
    pub fn insert(&mut self, name: &str, property: Property) -> MqResult<usize> {
        let name = name::full(name);
        name::check(&name)?;
        if self.len() >= PROPERTY_COUNT_MAX && self.property(&name).is_none() {
            return Err(too_many());
        }
        Ok(Arc::make_mut(self.0.get_or_insert_default()).insert_full(name.into(), property.into()).0)
    }

    /// Changes the order. Panics unless both places are below `len`.
    pub fn move_to(&mut self, from: usize, to: usize) {
        Arc::make_mut(self.0.as_mut().expect("there is a property to move")).move_index(from, to);
    }

    pub fn remove(&mut self, name: &str) -> Option<Property> {
        let table = Arc::make_mut(self.0.as_mut()?);
        let removed = table.shift_remove(&*name::full(name));
        self.0.take_if(|table| table.is_empty());
        removed.map(Arc::unwrap_or_clone)
    }

    /// Those that `keep` accepts, by full name.
    pub fn filtered(&self, keep: impl Fn(&str, &Property) -> bool) -> Self {
        if self.iter().all(|(name, property)| keep(name, property)) {
            return self.clone();
        }
        let kept =
            self.0.iter().flat_map(|table| table.iter()).filter(|(name, property)| keep(name, property));
        Self::of(kept.map(|(name, property)| (Arc::clone(name), Arc::clone(property))).collect())
    }

    /// Those that go into a forwarded message, a publication, a reply or a report.
    pub fn copied_for(&self, purpose: CopyOptions) -> Self {
        self.filtered(|_, property| property.descriptor.copy.intersects(purpose | CopyOptions::ALL))
    }

    /// These and `newer`, which wins where both have a name.
    pub fn merged(&self, newer: &Self) -> MqResult<Self> {
        if self.is_empty() {
            return Ok(newer.clone());
        }
        let mut merged = self.clone();
        newer.iter().try_for_each(|(name, property)| merged.insert(name, property.clone()).map(drop))?;
        Ok(merged)
    }

    fn of(table: Table) -> Self {
        Self((!table.is_empty()).then(|| Arc::new(table)))
    }
}

impl TryFrom<Option<Arc<Table>>> for Properties {
    type Error = MqError;

    fn try_from(table: Option<Arc<Table>>) -> MqResult<Self> {
        let properties = Self(table.filter(|table| !table.is_empty()));
        if properties.len() > PROPERTY_COUNT_MAX {
            return Err(too_many());
        }
        properties.iter().try_for_each(|(name, _)| name::check(name))?;
        Ok(properties)
    }
}

fn too_many() -> MqError {
    Reason::PROPERTIES_TOO_BIG.because(format!("a message has at most {PROPERTY_COUNT_MAX} properties"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_copy_that_is_changed_shares_the_names_and_values_that_are_not() {
        let mut original = Properties::NONE;
        ["large", "other"].into_iter().for_each(|name| original.set(name, "value").unwrap());
        let mut added = original.clone();
        added.set("more", 1).unwrap();
        for copy in [added, original.filtered(|name, _| name == "usr.large")] {
            let [own, shared] = [&original, &copy].map(|properties| properties.at(0).unwrap());
            assert!(std::ptr::eq(own.0, shared.0) && std::ptr::eq(own.1, shared.1));
        }
    }
}
