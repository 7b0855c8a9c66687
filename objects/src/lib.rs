//! What an administrator works with: kinds of object, their attributes, commands and replies.
//! Nothing here knows MQSC's syntax or a queue manager's state.

mod attribute;
pub mod authority;
mod average;
mod command;
pub mod effect;
mod filter;
mod form;
mod kind;
mod notice;
mod object;
mod parameter;
pub mod pcf;
mod protection;
mod syntax;
mod table;
pub mod words;

pub use attribute::{Access, Row};
pub use authority::{Authorities, Entity, ObjectType};
pub use average::Average;
pub use command::{Command, Record, Reply};
pub use filter::{Filter, Operator, name_matches};
pub use form::{FORMS, Form, NameRule, Verb};
pub use kind::{Class, Kind};
pub use notice::{MessageId, Notice};
pub use object::{Key, Object};
pub use parameter::Parameter;
pub use syntax::{Syntax, Value};
pub use table::Attr;

/// Stores an enum by its keyword, so that adding a variant moves no stored value.
macro_rules! serialize_as_keyword {
    ($type:ty) => {
        impl serde::Serialize for $type {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.serialize_str(self.into())
            }
        }

        impl<'de> serde::Deserialize<'de> for $type {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                <&str>::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
            }
        }
    };
}

serialize_as_keyword!(Attr);
serialize_as_keyword!(Class);
serialize_as_keyword!(Kind);
serialize_as_keyword!(MessageId);
serialize_as_keyword!(Parameter);
serialize_as_keyword!(Verb);
