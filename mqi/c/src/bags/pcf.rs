//! Bags to PCF and back.

use weir_client::pcf::{Data, Field, Pcf};
use weir_client::{Message, MqResult};

use super::Bags;
use super::bag::{Bag, Item, Value};
use crate::abi::*;
use crate::outcome::{ensure, fail};

impl Bags {
    pub fn to_pcf(&self, handle: i32, command: Option<i32>) -> MqResult<Pcf> {
        let bag = self.find(handle)?;
        let command = command.unwrap_or(bag[MQIASY_COMMAND]);
        let mut fields = self.fields(bag)?;
        for (selector, data) in fields.iter_mut().filter(|(selector, _)| *selector == MQIACF_INQUIRY) {
            *selector = attributes_selector(command)?;
            if let Data::Integer(only) = *data {
                *data = Data::Integers(vec![only]);
            }
        }
        Ok(Pcf {
            sequence_number: bag[MQIASY_MSG_SEQ_NUMBER],
            is_last: bag[MQIASY_CONTROL] == MQCFC_LAST,
            completion: bag[MQIASY_COMP_CODE],
            reason: bag[MQIASY_REASON],
            ..Pcf::new(bag[MQIASY_TYPE], command, fields)
        })
    }

    fn fields(&self, bag: &Bag) -> MqResult<Vec<Field>> {
        let mut items: Vec<&Item> = bag.items().iter().collect();
        if bag.has_option(MQCBO_REORDER_AS_REQUIRED) {
            items.sort_by_key(|(selector, _)| bag.positions(*selector)[0]);
        }
        let mut fields = Vec::new();
        for (selector, value) in items {
            let data = match value {
                Value::Data(data) => data.clone(),
                Value::Bag(nested) => {
                    let nested = self.find(*nested)?;
                    let is_group = nested.has_option(MQCBO_GROUP_BAG);
                    ensure(is_group, MQRC_NESTED_BAG_NOT_SUPPORTED, "a bag of replies cannot be sent")?;
                    Data::Group(self.fields(nested)?)
                }
            };
            let unlisted = match fields.last_mut() {
                Some((last, list)) if last == selector && bag.has_option(MQCBO_LIST_FORM_ALLOWED) => {
                    append(list, data)
                }
                _ => Some(data),
            };
            fields.extend(unlisted.map(|data| (*selector, data)));
        }
        Ok(fields)
    }

    pub fn fill(&mut self, bag: &mut Bag, pcf: Pcf) {
        bag[MQIASY_TYPE] = pcf.kind;
        bag[MQIASY_COMMAND] = pcf.command;
        bag[MQIASY_MSG_SEQ_NUMBER] = pcf.sequence_number;
        bag[MQIASY_CONTROL] = pcf.is_last.into();
        bag[MQIASY_COMP_CODE] = pcf.completion;
        bag[MQIASY_REASON] = pcf.reason;
        self.fill_with_fields(bag, pcf.fields);
    }

    /// Makes `nested` an item of `bag`, and its property.
    pub fn nest(&mut self, bag: &mut Bag, selector: i32, nested: Bag) {
        let handle = self.0.add(|_| nested);
        bag.owned.push(handle);
        bag.push(selector, Value::Bag(handle));
    }

    fn fill_with_fields(&mut self, bag: &mut Bag, fields: Vec<Field>) {
        for (selector, data) in fields {
            let mut push = |data| bag.push(selector, Value::Data(data));
            match data {
                Data::Integers(list) => list.into_iter().map(Data::Integer).for_each(push),
                Data::Integers64(list) => list.into_iter().map(Data::Integer64).for_each(push),
                Data::Texts(list) => list.into_iter().map(Data::Text).for_each(push),
                Data::Group(fields) => {
                    let mut group = Bag::new(MQCBO_SYSTEM_BAG | MQCBO_GROUP_BAG | MQCBO_LIST_FORM_ALLOWED);
                    self.fill_with_fields(&mut group, fields);
                    self.nest(bag, selector, group);
                }
                single => push(single),
            }
        }
    }
}

pub fn decode(message: &Message) -> MqResult<Pcf> {
    Pcf::decode(message).map_err(|error| fail(MQRC_BAG_CONVERSION_ERROR, error.cause))
}

/// Gives `item` back if its type has no list form.
fn append(list: &mut Data, item: Data) -> Option<Data> {
    match (&mut *list, item) {
        (Data::Integer(first), Data::Integer(next)) => *list = Data::Integers(vec![*first, next]),
        (Data::Integer64(first), Data::Integer64(next)) => *list = Data::Integers64(vec![*first, next]),
        (Data::Text(first), Data::Text(next)) => *list = Data::Texts(vec![std::mem::take(first), next]),
        (Data::Integers(list), Data::Integer(next)) => list.push(next),
        (Data::Integers64(list), Data::Integer64(next)) => list.push(next),
        (Data::Texts(list), Data::Text(next)) => list.push(next),
        (_, item) => return Some(item),
    }
    None
}

/// The parameter in which a command takes the attributes that mqAddInquiry asked for.
fn attributes_selector(command: i32) -> MqResult<i32> {
    Ok(match command {
        MQCMD_INQUIRE_AUTH_INFO => MQIACF_AUTH_INFO_ATTRS,
        MQCMD_INQUIRE_AUTH_RECS | MQCMD_INQUIRE_ENTITY_AUTH => MQIACF_AUTH_PROFILE_ATTRS,
        MQCMD_INQUIRE_CHANNEL => MQIACF_CHANNEL_ATTRS,
        MQCMD_INQUIRE_CHANNEL_STATUS => MQIACH_CHANNEL_INSTANCE_ATTRS,
        MQCMD_INQUIRE_CHLAUTH_RECS => MQIACF_CHLAUTH_ATTRS,
        MQCMD_INQUIRE_CLUSTER_Q_MGR => MQIACF_CLUSTER_Q_MGR_ATTRS,
        MQCMD_INQUIRE_COMM_INFO => MQIACF_COMM_INFO_ATTRS,
        MQCMD_INQUIRE_CONNECTION => MQIACF_CONNECTION_ATTRS,
        MQCMD_INQUIRE_LISTENER => MQIACF_LISTENER_ATTRS,
        MQCMD_INQUIRE_LISTENER_STATUS => MQIACF_LISTENER_STATUS_ATTRS,
        MQCMD_INQUIRE_NAMELIST => MQIACF_NAMELIST_ATTRS,
        MQCMD_INQUIRE_PROCESS => MQIACF_PROCESS_ATTRS,
        MQCMD_INQUIRE_PUBSUB_STATUS => MQIACF_PUBSUB_STATUS_ATTRS,
        MQCMD_INQUIRE_Q => MQIACF_Q_ATTRS,
        MQCMD_INQUIRE_Q_MGR => MQIACF_Q_MGR_ATTRS,
        MQCMD_INQUIRE_Q_MGR_STATUS => MQIACF_Q_MGR_STATUS_ATTRS,
        MQCMD_INQUIRE_Q_STATUS => MQIACF_Q_STATUS_ATTRS,
        MQCMD_INQUIRE_SERVICE => MQIACF_SERVICE_ATTRS,
        MQCMD_INQUIRE_SERVICE_STATUS => MQIACF_SERVICE_STATUS_ATTRS,
        MQCMD_INQUIRE_SUBSCRIPTION => MQIACF_SUB_ATTRS,
        MQCMD_INQUIRE_SUB_STATUS => MQIACF_SUB_STATUS_ATTRS,
        MQCMD_INQUIRE_TOPIC => MQIACF_TOPIC_ATTRS,
        MQCMD_INQUIRE_TOPIC_STATUS => MQIACF_TOPIC_STATUS_ATTRS,
        _ => return Err(fail(MQRC_INQUIRY_COMMAND_ERROR, format!("command {command} takes no inquiries"))),
    })
}
