//! A selector's tree, and what can be told of it without a message.

use weir_types::glob::Wild;
use weir_types::{Descriptor, Id, Properties, PropertyValue, Selection};

use crate::evaluate::Subject;
use crate::field::Field;
use crate::value::{Comparison, Operator, Value};

/// Runs of one operator are lists, so only nesting, which is limited, makes the tree deep.
#[derive(Clone, Debug)]
pub(crate) enum Expression {
    Literal(PropertyValue),
    Field(Field),
    Arithmetic(Box<Self>, Vec<(Operator, Self)>),
    /// One operand against each of a list, all of which must hold. BETWEEN has two.
    Compare(Box<Self>, Vec<(Comparison, Self)>),
    In(Box<Self>, Vec<PropertyValue>),
    Like(Box<Self>, Vec<Wild<char>>),
    IsNull(Box<Self>),
    Not(Box<Self>),
    And(Vec<Self>),
    Or(Vec<Self>),
}

impl Expression {
    /// JMS writes an id as `'ID:'` and hexadecimal, which stands for the descriptor's bytes.
    pub fn comparison(left: Self, comparison: Comparison, right: Self) -> Self {
        let by_id = match (&left, &right) {
            (Self::Field(field), Self::Literal(PropertyValue::String(text))) => field
                .as_id()
                .zip(text.strip_prefix("ID:").and_then(|digits| Id::from_bytes(&hex::decode(digits).ok()?))),
            _ => None,
        };
        let (left, right) =
            by_id.map_or((left, right), |(field, id)| (Self::Field(field), Self::Literal(id.0[..].into())));
        Self::Compare(left.into(), vec![(comparison, right)])
    }

    pub fn may_be_condition(&self) -> bool {
        match self {
            Self::Literal(value) => matches!(value, PropertyValue::Boolean(_) | PropertyValue::Null),
            Self::Arithmetic(..) => false,
            _ => true,
        }
    }

    pub fn may_be_number(&self) -> bool {
        match self {
            Self::Literal(value) => matches!(value.into(), Value::Integer(_) | Value::Float(_) | Value::Null),
            other => matches!(other, Self::Field(_) | Self::Arithmetic(..)),
        }
    }

    fn is_constant(&self) -> bool {
        match self {
            Self::Literal(_) => true,
            Self::Field(_) => false,
            Self::Arithmetic(first, rest) => {
                first.is_constant() && rest.iter().all(|(_, it)| it.is_constant())
            }
            Self::Compare(first, rest) => first.is_constant() && rest.iter().all(|(_, it)| it.is_constant()),
            Self::In(inner, _) | Self::Like(inner, _) | Self::IsNull(inner) | Self::Not(inner) => {
                inner.is_constant()
            }
            Self::And(parts) | Self::Or(parts) => parts.iter().all(Self::is_constant),
        }
    }

    /// False only if no message could make it so.
    pub fn can_be(&self, truth: bool) -> bool {
        match (self, truth) {
            (Self::Not(inner), _) => inner.can_be(!truth),
            (Self::And(parts), true) | (Self::Or(parts), false) => {
                parts.iter().all(|part| part.can_be(truth))
            }
            (Self::And(parts) | Self::Or(parts), _) => parts.iter().any(|part| part.can_be(truth)),
            _ if self.is_constant() => {
                Subject { descriptor: &Descriptor::DEFAULT, properties: &Properties::NONE }.truth(self)
                    == Some(truth)
            }
            _ => true,
        }
    }

    /// `None` unless all that it says can be added to `selection`.
    pub fn narrow(&self, selection: &mut Selection) -> Option<()> {
        let (left, tests) = match self {
            Self::And(parts) => return parts.iter().try_for_each(|part| part.narrow(selection)),
            Self::Compare(left, tests) => (&**left, &tests[..]),
            _ => return None,
        };
        let (Self::Field(field), [(Comparison::Equal, Self::Literal(PropertyValue::Bytes(bytes)))]) =
            (left, tests)
        else {
            return None;
        };
        let id = Id(bytes[..].try_into().ok()?);
        let wanted = field.place_in(selection).filter(|wanted| wanted.is_none() && !id.is_none())?;
        *wanted = id;
        Some(())
    }
}
