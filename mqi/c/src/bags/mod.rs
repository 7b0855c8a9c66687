//! The administration interface: bags of items, which stand for PCF messages.

mod bag;
pub mod items;
pub mod messages;
mod pcf;

use std::sync::LazyLock;

use parking_lot::Mutex;
use weir_client::MqResult;

use crate::abi::*;
use crate::handles::Handles;
use crate::outcome::{ensure, ensure_options, fail};
use crate::pointer::Pointer;
use bag::Bag;

static BAGS: LazyLock<Mutex<Bags>> = LazyLock::new(Mutex::default);

#[derive(Default)]
struct Bags(Handles<Bag>);

impl Bags {
    fn find(&self, handle: i32) -> MqResult<&Bag> {
        self.0
            .get(&handle)
            .ok_or_else(|| fail(MQRC_HBAG_ERROR, format!("{handle} is not the handle of a bag")))
    }

    fn alterable(&mut self, handle: i32) -> MqResult<&mut Bag> {
        let is_own = !self.find(handle)?.has_option(MQCBO_SYSTEM_BAG);
        ensure(is_own, MQRC_SYSTEM_BAG_NOT_ALTERABLE, "a bag that the library made cannot be changed")?;
        Ok(self.0.get_mut(&handle).expect("it was just found"))
    }

    /// Takes the system bags inside it along.
    fn discard(&mut self, bag: Bag) {
        for handle in bag.owned {
            if let Some(nested) = self.0.remove(&handle) {
                self.discard(nested);
            }
        }
    }

    /// Replaces a bag with a new one of the same options, which `fill` may add to.
    fn refill(&mut self, handle: i32, fill: impl FnOnce(&mut Self, &mut Bag)) -> MqResult<()> {
        let mut bag = Bag::new(self.alterable(handle)?[MQIASY_BAG_OPTIONS]);
        fill(self, &mut bag);
        let old = std::mem::replace(self.alterable(handle)?, bag);
        self.discard(old);
        Ok(())
    }
}

pub fn mq_create_bag(mut options: i32, bag: Pointer<i32>) -> MqResult<()> {
    const KINDS: i32 = MQCBO_ADMIN_BAG | MQCBO_COMMAND_BAG | MQCBO_GROUP_BAG;
    const HABITS: i32 = MQCBO_LIST_FORM_ALLOWED | MQCBO_REORDER_AS_REQUIRED | MQCBO_CHECK_SELECTORS;
    bag.required(MQRC_HBAG_ERROR, "the bag's handle")?.set(MQHB_UNUSABLE_HBAG);
    ensure_options(options, KINDS | HABITS)?;
    ensure((options & KINDS).count_ones() <= 1, MQRC_OPTIONS_ERROR, "a bag is of only one kind")?;
    if options & MQCBO_ADMIN_BAG != 0 {
        options |= HABITS;
    }
    bag.set(BAGS.lock().0.add(|_| Bag::new(options)));
    Ok(())
}

pub fn mq_delete_bag(bag: Pointer<i32>) -> MqResult<()> {
    let (handle, mut bags) = (bag.get().unwrap_or(MQHB_UNUSABLE_HBAG), BAGS.lock());
    let is_own = !bags.find(handle)?.has_option(MQCBO_SYSTEM_BAG);
    ensure(is_own, MQRC_SYSTEM_BAG_NOT_DELETABLE, "a bag that the library made goes with the one it is in")?;
    bags.refill(handle, |_, _| ())?;
    bags.0.remove(&handle);
    bag.set(MQHB_UNUSABLE_HBAG);
    Ok(())
}

pub fn mq_clear_bag(bag: i32) -> MqResult<()> {
    BAGS.lock().refill(bag, |_, _| ())
}

pub fn mq_truncate_bag(bag: i32, count: i32) -> MqResult<()> {
    let mut bags = BAGS.lock();
    let bag = bags.alterable(bag)?;
    ensure(
        count as usize <= bag.items().len(),
        MQRC_ITEM_COUNT_ERROR,
        "the bag does not have that many items",
    )?;
    bag.retain(|position, _| position < count as usize);
    Ok(())
}

pub fn mq_count_items(bag: i32, selector: i32, count: Pointer<i32>) -> MqResult<()> {
    let found = BAGS.lock().find(bag)?.count(selector)?;
    count.required(MQRC_ITEM_COUNT_ERROR, "the count")?.set(found as i32);
    Ok(())
}

pub fn mq_delete_item(bag: i32, selector: i32, index: i32) -> MqResult<()> {
    BAGS.lock().alterable(bag)?.delete(selector, index)
}
