//! An expression's value for one message, in SQL's logic of true, false and unknown.

use weir_types::{Descriptor, Properties, glob};

use crate::expression::Expression;
use crate::value::{Comparison, Value};

#[derive(Clone, Copy)]
pub(crate) struct Subject<'a> {
    pub descriptor: &'a Descriptor,
    pub properties: &'a Properties,
}

impl<'a> Subject<'a> {
    fn value(self, expression: &'a Expression) -> Value<'a> {
        match expression {
            Expression::Literal(value) => value.into(),
            Expression::Field(field) => field.value(self),
            Expression::Arithmetic(first, rest) => {
                rest.iter().fold(self.value(first), |result, (operator, next)| {
                    result.combine(*operator, &self.value(next))
                })
            }
            condition => self.truth(condition).map_or(Value::Null, Value::Boolean),
        }
    }

    /// `None` is unknown.
    pub fn truth(self, expression: &'a Expression) -> Option<bool> {
        match expression {
            Expression::Compare(left, tests) => {
                let left = self.value(left);
                settled_by(false, tests.iter().map(|(how, right)| left.compare(*how, &self.value(right))))
            }
            Expression::In(left, members) => {
                let left = self.value(left);
                settled_by(true, members.iter().map(|member| left.compare(Comparison::Equal, &member.into())))
            }
            Expression::Like(left, pattern) => match self.value(left) {
                Value::Null => None,
                Value::Text(text) => Some(glob::matches(pattern, text.chars())),
                _ => Some(false),
            },
            Expression::IsNull(inner) => Some(self.value(inner) == Value::Null),
            Expression::Not(inner) => self.truth(inner).map(|truth| !truth),
            Expression::And(parts) => settled_by(false, parts.iter().map(|part| self.truth(part))),
            Expression::Or(parts) => settled_by(true, parts.iter().map(|part| self.truth(part))),
            Expression::Literal(_) | Expression::Field(_) | Expression::Arithmetic(..) => {
                if let Value::Boolean(truth) = self.value(expression) {
                    Some(truth)
                } else {
                    None
                }
            }
        }
    }
}

/// AND is settled by a false part, and OR by a true one. Failing that, an unknown part leaves it unknown.
fn settled_by(decisive: bool, parts: impl Iterator<Item = Option<bool>>) -> Option<bool> {
    let mut result = Some(!decisive);
    for part in parts {
        match part {
            Some(truth) if truth == decisive => return part,
            Some(_) => {}
            None => result = None,
        }
    }
    result
}
