//! Rows of the attribute table, and their lookup by kind.

use std::sync::OnceLock;

use strum::{EnumCount, VariantArray};

use crate::{Attr, Kind, Syntax, Value};

#[derive(Debug)]
pub struct Row {
    kinds: u64,
    /// The attribute's number in PCF and MQINQ.
    pub selector: i32,
    pub syntax: Syntax,
    pub access: Access,
    default: Option<&'static str>,
}

/// Weir's own settings have selectors above all of IBM MQ's: numbers from here, and texts from 22001.
const OWN_SELECTORS_FIRST: i32 = 20001;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Access {
    Settable,
    ReadOnly,
}

pub(crate) const fn set(kinds: u64, selector: i32, syntax: Syntax, default: &'static str) -> Row {
    Row { kinds, selector, syntax, access: Access::Settable, default: Some(default) }
}

pub(crate) const fn fixed(kinds: u64, selector: i32, syntax: Syntax, value: &'static str) -> Row {
    Row { kinds, selector, syntax, access: Access::ReadOnly, default: Some(value) }
}

/// A value that the queue manager makes up unless it is given one.
pub(crate) const fn generated(kinds: u64, selector: i32, syntax: Syntax) -> Row {
    Row { kinds, selector, syntax, access: Access::Settable, default: None }
}

/// A value that the queue manager supplies, and may have none of.
pub(crate) const fn live(kinds: u64, selector: i32, syntax: Syntax) -> Row {
    Row { kinds, selector, syntax, access: Access::ReadOnly, default: None }
}

macro_rules! attributes {
    ($($keyword:ident [$($row:expr),+ $(,)?])*) => {
        /// An attribute's MQSC keyword.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[derive(strum::Display, strum::EnumString, strum::IntoStaticStr, strum::VariantArray)]
        pub enum Attr {
            $($keyword,)*
        }

        impl Attr {
            pub(crate) fn rows(self) -> &'static [Row] {
                static ROWS: &[&[Row]] = &[$(&[$($row),+],)*];
                ROWS[self as usize]
            }
        }
    };
}
pub(crate) use attributes;

impl Attr {
    pub fn row(self, kind: Kind) -> Option<&'static Row> {
        self.rows().iter().find(|row| row.kinds & kind.mask() != 0)
    }

    pub fn is_settable(self, kind: Kind) -> bool {
        self.row(kind).is_some_and(|row| row.access == Access::Settable)
    }

    /// Whether it is a setting that IBM MQ lacks.
    pub fn is_own(self, kind: Kind) -> bool {
        self.row(kind).is_some_and(|row| row.selector >= OWN_SELECTORS_FIRST)
    }

    pub fn default(self, kind: Kind) -> Option<&'static Value> {
        let defaults = &kind.columns().defaults;
        defaults.binary_search_by_key(&self, |(attr, _)| *attr).ok().map(|index| &defaults[index].1)
    }
}

struct Columns {
    rows: Vec<(Attr, &'static Row)>,
    defaults: Vec<(Attr, Value)>,
}

impl Kind {
    /// The kind's attributes, in the table's order.
    pub fn attributes(self) -> &'static [(Attr, &'static Row)] {
        &self.columns().rows
    }

    pub fn attribute_with_selector(self, selector: i32) -> Option<(Attr, &'static Row)> {
        self.attributes().iter().copied().find(|(_, row)| row.selector == selector)
    }

    fn columns(self) -> &'static Columns {
        static COLUMNS: [OnceLock<Columns>; Kind::COUNT] = [const { OnceLock::new() }; Kind::COUNT];
        COLUMNS[self as usize].get_or_init(|| {
            let rows: Vec<_> =
                Attr::VARIANTS.iter().filter_map(|&attr| Some((attr, attr.row(self)?))).collect();
            let parse = |&(attr, row): &(Attr, &Row)| {
                Some((attr, row.syntax.parse(&[row.default?]).expect("the table's defaults are valid")))
            };
            Columns { defaults: rows.iter().filter_map(parse).collect(), rows }
        })
    }
}
