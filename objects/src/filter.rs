//! Generic names, and DISPLAY's WHERE.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantNames};

use crate::{Attr, Object, Syntax, Value};

/// A final `*` matches anything.
pub fn name_matches(pattern: &str, name: &str) -> bool {
    pattern.strip_suffix('*').map_or(pattern == name, |prefix| name.starts_with(prefix))
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Filter {
    pub attr: Attr,
    pub operator: Operator,
    pub value: Value,
}

/// The discriminants are PCF's MQCFOP_ values.
#[derive(
    Clone, Copy, Debug, PartialEq, Serialize, Deserialize, Display, EnumString, VariantNames, strum::FromRepr,
)]
#[strum(serialize_all = "UPPERCASE")]
#[repr(i32)]
pub enum Operator {
    Lt = 1,
    Eq = 2,
    Le = 3,
    Gt = 4,
    Ne = 5,
    Ge = 6,
    Ct = 10,
    Ex = 13,
    Lk = 18,
    Nl = 21,
    Ctg = 26,
    Exg = 29,
}

impl Operator {
    pub fn applies_to(self, syntax: Syntax) -> bool {
        match self {
            Self::Ct | Self::Ex => syntax.is_list(),
            Self::Ctg | Self::Exg => syntax.is_list() && syntax.is_text(),
            Self::Lk | Self::Nl => !syntax.is_list() && syntax.is_text(),
            _ => !syntax.is_list() || syntax == Syntax::Numbers,
        }
    }
}

impl Filter {
    /// An object that lacks the attribute never passes.
    pub fn passes(&self, object: &Object) -> bool {
        let Some(actual) = object.public(self.attr) else { return false };
        let members: Vec<Value> = match actual {
            Value::Numbers(numbers) => numbers.into_iter().map(Value::Number).collect(),
            Value::Texts(texts) => texts.into_iter().map(Value::Text).collect(),
            single => vec![single],
        };
        let like = |member: &Value| matches!((&self.value, member), (Value::Text(p), Value::Text(t)) if name_matches(p, t));
        let first = members.first();
        match self.operator {
            Operator::Eq | Operator::Ct => members.contains(&self.value),
            Operator::Ne | Operator::Ex => !members.contains(&self.value),
            Operator::Lk | Operator::Ctg => members.iter().any(like),
            Operator::Nl | Operator::Exg => !members.iter().any(like),
            Operator::Lt => first.is_some_and(|first| *first < self.value),
            Operator::Le => first.is_some_and(|first| *first <= self.value),
            Operator::Gt => first.is_some_and(|first| *first > self.value),
            Operator::Ge => first.is_some_and(|first| *first >= self.value),
        }
    }
}
