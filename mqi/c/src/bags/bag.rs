//! One bag: its items, and how a selector and an index find them.

use foldhash::HashMap;
use weir_client::MqResult;
use weir_client::convert::Form;
use weir_client::pcf::Data;

use crate::abi::*;
use crate::outcome::{ensure, fail};

const SYSTEM_ITEMS: usize = -MQIASY_LAST_USED as usize;

#[derive(Clone)]
pub enum Value {
    /// Never a list or a group: a list is several items with one selector.
    Data(Data),
    Bag(i32),
}

impl Value {
    /// An MQITEM_ value.
    pub fn item_type(&self) -> i32 {
        match self {
            Self::Bag(_) => MQITEM_BAG,
            Self::Data(Data::Integer64(_)) => MQITEM_INTEGER64,
            Self::Data(Data::Text(_)) => MQITEM_STRING,
            Self::Data(Data::Bytes(_)) => MQITEM_BYTE_STRING,
            Self::Data(Data::Filter(_, operand)) => match **operand {
                Data::Text(_) => MQITEM_STRING_FILTER,
                Data::Bytes(_) => MQITEM_BYTE_STRING_FILTER,
                _ => MQITEM_INTEGER_FILTER,
            },
            Self::Data(_) => MQITEM_INTEGER,
        }
    }

    fn suits(&self, selector: i32) -> bool {
        match self.item_type() {
            MQITEM_BAG => {
                (MQHA_FIRST..=MQHA_LAST).contains(&selector) || (MQGA_FIRST..=MQGA_LAST).contains(&selector)
            }
            MQITEM_STRING | MQITEM_STRING_FILTER => (MQCA_FIRST..=MQCA_LAST).contains(&selector),
            MQITEM_BYTE_STRING | MQITEM_BYTE_STRING_FILTER => (MQBA_FIRST..=MQBA_LAST).contains(&selector),
            _ => (MQIA_FIRST..=MQIA_LAST).contains(&selector),
        }
    }
}

pub type Item = (i32, Value);

pub struct Bag {
    /// The values of MQIASY_FIRST downwards.
    system: [i32; SYSTEM_ITEMS],
    items: Vec<Item>,
    /// Where each selector's items are, since a long list is read item by item.
    positions: HashMap<i32, Vec<usize>>,
    /// The system bags that it has held, which go when it is cleared.
    pub owned: Vec<i32>,
}

impl Bag {
    pub fn new(options: i32) -> Self {
        let mut bag = Self {
            system: [0; SYSTEM_ITEMS],
            items: Vec::new(),
            positions: HashMap::default(),
            owned: Vec::new(),
        };
        let is_command = options & (MQCBO_ADMIN_BAG | MQCBO_COMMAND_BAG) != 0;
        bag[MQIASY_TYPE] = if is_command { MQCFT_COMMAND } else { MQCFT_USER };
        bag[MQIASY_MSG_SEQ_NUMBER] = 1;
        bag[MQIASY_CONTROL] = MQCFC_LAST;
        bag[MQIASY_BAG_OPTIONS] = options;
        bag[MQIASY_VERSION] = MQCFH_VERSION_1;
        bag
    }

    pub fn has_option(&self, option: i32) -> bool {
        self[MQIASY_BAG_OPTIONS] & option != 0
    }

    /// Of the strings that go in and out.
    pub fn form(&self) -> Form {
        Form::NATIVE.with_ccsid(self[MQIASY_CODED_CHAR_SET_ID])
    }

    pub fn count(&self, selector: i32) -> MqResult<usize> {
        Ok(match selector {
            MQSEL_ALL_SELECTORS => SYSTEM_ITEMS + self.items.len(),
            MQSEL_ALL_USER_SELECTORS => self.items.len(),
            MQSEL_ALL_SYSTEM_SELECTORS => SYSTEM_ITEMS,
            ..0 => check_system_selector(selector).map(|()| 1)?,
            _ => self.positions(selector).len(),
        })
    }

    pub fn get(&self, selector: i32, index: i32) -> MqResult<Item> {
        Ok(match self.locate(selector, index)? {
            Place::System(selector) => (selector, Value::Data(Data::Integer(self[selector]))),
            Place::User(position) => self.items[position].clone(),
        })
    }

    pub fn add(&mut self, selector: i32, value: Value) -> MqResult<()> {
        self.check_selector(selector, &value)?;
        let is_consistent = self
            .positions(selector)
            .first()
            .is_none_or(|&first| self.items[first].1.item_type() == value.item_type());
        ensure(
            is_consistent,
            MQRC_INCONSISTENT_ITEM_TYPE,
            "the selector already has an item of another type",
        )?;
        self.push(selector, value);
        Ok(())
    }

    /// As `add`, for what a message holds, which is taken as it comes.
    pub fn push(&mut self, selector: i32, value: Value) {
        self.positions.entry(selector).or_default().push(self.items.len());
        self.items.push((selector, value));
    }

    pub fn items(&self) -> &[Item] {
        &self.items
    }

    /// Keeps the items whose position and selector pass.
    pub fn retain(&mut self, is_kept: impl Fn(usize, i32) -> bool) {
        self.positions.clear();
        for (position, (selector, value)) in std::mem::take(&mut self.items).into_iter().enumerate() {
            if is_kept(position, selector) {
                self.push(selector, value);
            }
        }
    }

    pub fn set(&mut self, selector: i32, index: i32, value: Value) -> MqResult<()> {
        if selector < 0 {
            return self.set_system(selector, index, &value);
        }
        self.check_selector(selector, &value)?;
        if index == MQIND_ALL {
            self.retain(|_, own| own != selector);
        }
        if matches!(index, MQIND_ALL | MQIND_NONE) && self.positions(selector).is_empty() {
            return self.add(selector, value);
        }
        let position = self.locate_user(selector, index)?;
        let is_same_type = self.items[position].1.item_type() == value.item_type();
        ensure(is_same_type, MQRC_SELECTOR_WRONG_TYPE, "the item is of another type")?;
        self.items[position].1 = value;
        Ok(())
    }

    pub fn delete(&mut self, selector: i32, index: i32) -> MqResult<()> {
        match self.locate(selector, if index == MQIND_ALL && selector >= 0 { 0 } else { index })? {
            Place::System(_) => {
                return Err(fail(MQRC_SYSTEM_ITEM_NOT_DELETABLE, "a system item cannot be deleted"));
            }
            Place::User(_) if index == MQIND_ALL => self.retain(|_, own| own != selector),
            Place::User(position) => self.retain(|own, _| own != position),
        }
        Ok(())
    }

    fn set_system(&mut self, selector: i32, index: i32, value: &Value) -> MqResult<()> {
        check_system_selector(selector)?;
        ensure(index >= MQIND_ALL, MQRC_INDEX_ERROR, "the index is negative")?;
        ensure(index <= 0, MQRC_MULTIPLE_INSTANCE_ERROR, "a system selector has only one item")?;
        ensure(selector != MQIASY_BAG_OPTIONS, MQRC_SYSTEM_ITEM_NOT_ALTERABLE, "a bag's options are fixed")?;
        let Value::Data(Data::Integer(number)) = value else {
            return Err(fail(MQRC_SELECTOR_WRONG_TYPE, "a system item is an integer"));
        };
        self[selector] = *number;
        Ok(())
    }

    fn check_selector(&self, selector: i32, value: &Value) -> MqResult<()> {
        let is_checked = self.has_option(MQCBO_CHECK_SELECTORS);
        let is_in_range = selector >= 0 && (!is_checked || value.suits(selector));
        ensure(is_in_range, MQRC_SELECTOR_OUT_OF_RANGE, "the selector is not in the range for its type")
    }

    pub fn positions(&self, selector: i32) -> &[usize] {
        self.positions.get(&selector).map_or(&[], Vec::as_slice)
    }

    fn locate(&self, selector: i32, index: i32) -> MqResult<Place> {
        let (users, systems) = match selector {
            MQSEL_ANY_SELECTOR => (self.items.len(), SYSTEM_ITEMS),
            MQSEL_ANY_USER_SELECTOR => (self.items.len(), 0),
            MQSEL_ANY_SYSTEM_SELECTOR => (0, SYSTEM_ITEMS),
            ..0 => {
                check_system_selector(selector)?;
                ensure(index >= MQIND_NONE, MQRC_INDEX_ERROR, "the index is negative")?;
                ensure(index <= 0, MQRC_INDEX_NOT_PRESENT, "a system selector has only one item")?;
                return Ok(Place::System(selector));
            }
            _ => return self.locate_user(selector, index).map(Place::User),
        };
        match usize::try_from(index) {
            Ok(index) if index < systems => Ok(Place::System(MQIASY_FIRST - index as i32)),
            Ok(index) if index - systems < users => Ok(Place::User(index - systems)),
            Ok(_) => Err(fail(MQRC_INDEX_NOT_PRESENT, "the bag has fewer items than that")),
            Err(_) => Err(fail(MQRC_INDEX_ERROR, "the index is negative")),
        }
    }

    fn locate_user(&self, selector: i32, index: i32) -> MqResult<usize> {
        ensure(index >= MQIND_NONE, MQRC_INDEX_ERROR, "the index is negative")?;
        match (self.positions(selector), index) {
            ([], _) => {
                Err(fail(MQRC_SELECTOR_NOT_PRESENT, format!("the bag has no item with selector {selector}")))
            }
            ([only], MQIND_NONE) => Ok(*only),
            (_, MQIND_NONE) => Err(fail(MQRC_SELECTOR_NOT_UNIQUE, "the selector has several items")),
            (positions, _) => positions
                .get(index as usize)
                .copied()
                .ok_or_else(|| fail(MQRC_INDEX_NOT_PRESENT, "the selector has fewer items than that")),
        }
    }
}

enum Place {
    System(i32),
    User(usize),
}

fn check_system_selector(selector: i32) -> MqResult<()> {
    let is_known = (MQIASY_LAST_USED..=MQIASY_FIRST).contains(&selector);
    ensure(is_known, MQRC_SELECTOR_NOT_SUPPORTED, "there is no such system selector")
}

/// A system item, by its MQIASY_ selector.
impl std::ops::Index<i32> for Bag {
    type Output = i32;

    fn index(&self, selector: i32) -> &i32 {
        &self.system[(MQIASY_FIRST - selector) as usize]
    }
}

impl std::ops::IndexMut<i32> for Bag {
    fn index_mut(&mut self, selector: i32) -> &mut i32 {
        &mut self.system[(MQIASY_FIRST - selector) as usize]
    }
}
