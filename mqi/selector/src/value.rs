//! Values, and Java's rules for comparing and combining them.

use std::borrow::Cow;
use std::cmp::Ordering;

use weir_types::PropertyValue;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Value<'a> {
    /// Also SQL's unknown.
    Null,
    Boolean(bool),
    Integer(i64),
    Float(f64),
    Text(Cow<'a, str>),
    Bytes(Cow<'a, [u8]>),
}

impl<'a> From<&'a PropertyValue> for Value<'a> {
    fn from(value: &'a PropertyValue) -> Self {
        match *value {
            PropertyValue::Null => Self::Null,
            PropertyValue::Boolean(value) => Self::Boolean(value),
            PropertyValue::Bytes(ref bytes) => Self::Bytes(bytes.into()),
            PropertyValue::Int8(number) => Self::Integer(number.into()),
            PropertyValue::Int16(number) => Self::Integer(number.into()),
            PropertyValue::Int32(number) => Self::Integer(number.into()),
            PropertyValue::Int64(number) => Self::Integer(number),
            PropertyValue::Float32(number) => Self::Float(number.into()),
            PropertyValue::Float64(number) => Self::Float(number),
            PropertyValue::String(ref text) => Self::Text(text.into()),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Comparison {
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
}

impl Value<'_> {
    fn as_float(&self) -> Option<f64> {
        match *self {
            Self::Integer(number) => Some(number as f64),
            Self::Float(number) => Some(number),
            _ => None,
        }
    }

    /// Unknown if either is null, and false if they are of unlike types.
    pub fn compare(&self, comparison: Comparison, other: &Value) -> Option<bool> {
        let is_equality = matches!(comparison, Comparison::Equal | Comparison::Unequal);
        let order = match (self, other) {
            (Self::Null, _) | (_, Value::Null) => return None,
            (Self::Integer(one), Value::Integer(other)) => Some(one.cmp(other)),
            (Self::Text(one), Value::Text(other)) => Some(one.cmp(other)),
            (Self::Boolean(one), Value::Boolean(other)) if is_equality => Some(one.cmp(other)),
            (Self::Bytes(one), Value::Bytes(other)) if is_equality => Some(one.cmp(other)),
            _ => self.as_float().zip(other.as_float()).and_then(|(one, other)| one.partial_cmp(&other)),
        };
        Some(order.is_some_and(match comparison {
            Comparison::Equal => Ordering::is_eq,
            Comparison::Unequal => Ordering::is_ne,
            Comparison::Less => Ordering::is_lt,
            Comparison::AtMost => Ordering::is_le,
            Comparison::Greater => Ordering::is_gt,
            Comparison::AtLeast => Ordering::is_ge,
        }))
    }

    /// Null unless both are numbers, and for an overflow or an integer's division by zero.
    pub fn combine(&self, operator: Operator, other: &Value) -> Value<'static> {
        if let (&Self::Integer(one), &Value::Integer(other)) = (self, other) {
            let result = match operator {
                Operator::Add => one.checked_add(other),
                Operator::Subtract => one.checked_sub(other),
                Operator::Multiply => one.checked_mul(other),
                Operator::Divide => one.checked_div(other),
            };
            return result.map_or(Value::Null, Value::Integer);
        }
        self.as_float().zip(other.as_float()).map_or(Value::Null, |(one, other)| {
            Value::Float(match operator {
                Operator::Add => one + other,
                Operator::Subtract => one - other,
                Operator::Multiply => one * other,
                Operator::Divide => one / other,
            })
        })
    }
}
