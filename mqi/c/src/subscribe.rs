//! MQSUB and MQSUBRQ.

use pollster::block_on;
use weir_client::{Id, MqResult, Session, Subscribe, SubscribeOptions, Subscribed, Text, Topic};

use crate::abi::*;
use crate::connection::{Object, with_link};
use crate::outcome::{ensure, ensure_options, fail};
use crate::pointer::{Pointer, Updated};
use crate::strings::name;

/// The options that say how a subscription is opened, and not what it is.
const OF_THE_CALL: i32 = MQSO_CREATE
    | MQSO_RESUME
    | MQSO_ALTER
    | MQSO_FAIL_IF_QUIESCING
    | MQSO_ALTERNATE_USER_AUTHORITY
    | MQSO_READ_AHEAD
    | MQSO_NO_READ_AHEAD;

pub fn mqsub(
    connection: i32,
    description: Pointer<MQSD>,
    queue: Pointer<i32>,
    subscription: Pointer<i32>,
) -> MqResult<()> {
    subscription.set(MQHO_UNUSABLE_HOBJ);
    with_link(connection, |link| {
        let mut description = description.update(MQRC_SD_ERROR)?;
        subscription.required(MQRC_HOBJ_ERROR, "Hsub")?;
        let destination = match queue.get() {
            _ if description.Options & MQSO_MANAGED != 0 => {
                queue.required(MQRC_HOBJ_ERROR, "Hobj").map(|_| None)?
            }
            None | Some(MQHO_NONE | MQHO_UNUSABLE_HOBJ) => None,
            Some(handle) => Some(link.opened(handle)?.handle),
        };
        let subscribed = block_on(link.session.subscribe(Subscribe { destination, ..read(&description)? }))?;
        describe(&mut description, &subscribed);
        subscription.set(link.objects.add(|_| Object::Subscription(subscribed.handle)));
        if let Some(opened) = subscribed.queue {
            queue.set(link.objects.add(|_| Object::Single(opened)));
        }
        Ok(())
    })
}

fn read(own: &Updated<MQSD>) -> MqResult<Subscribe> {
    let topic = Topic {
        object: name(&own.ObjectName, MQRC_UNKNOWN_OBJECT_NAME)?,
        string: own.ObjectString.text(own.place, MQRC_OBJECT_STRING_ERROR)?,
        alternate_user: (own.Options & MQSO_ALTERNATE_USER_AUTHORITY != 0)
            .then(|| own.AlternateUserId.to_text().into()),
    };
    Ok(Subscribe {
        name: own.SubName.text(own.place, MQRC_SUB_NAME_ERROR)?,
        selector: own.SelectionString.text(own.place, MQRC_SELECTION_STRING_ERROR)?,
        user_data: own.SubUserData.text(own.place, MQRC_SUB_USER_DATA_ERROR)?,
        expiry: own.SubExpiry,
        correlation_id: Id(own.SubCorrelId),
        priority: own.PubPriority,
        accounting_token: own.PubAccountingToken,
        identity_data: own.PubApplIdentityData.to_text().into(),
        level: own.SubLevel,
        ..Subscribe::new(topic, SubscribeOptions::from_bits_retain(own.Options as u32))
    })
}

fn describe(own: &mut Updated<MQSD>, Subscribed { topic, settings, .. }: &Subscribed) {
    let place = own.place;
    own.ResObjectString.set_text(place, topic);
    own.SubCorrelId = settings.correlation_id.0;
    if own.Options & MQSO_RESUME == 0 {
        return;
    }
    own.Options = own.Options & OF_THE_CALL | settings.options.bits() as i32 & !OF_THE_CALL;
    own.ObjectName = settings.topic.object.field();
    (own.SubExpiry, own.PubPriority, own.SubLevel) = (settings.expiry, settings.priority, settings.level);
    own.PubAccountingToken = settings.accounting_token;
    own.PubApplIdentityData = Text::new(&settings.identity_data);
    let MQSD { ObjectString: string, SubUserData: user_data, SelectionString: selector, .. } = &mut **own;
    for (field, text) in
        [(string, &settings.topic.string), (user_data, &settings.user_data), (selector, &settings.selector)]
    {
        // These are inputs too, and a length with no buffer behind it would spoil the MQSD for another call.
        if field.VSBufSize > 0 {
            field.set_text(place, text);
        }
    }
}

pub fn mqsubrq(connection: i32, subscription: i32, action: i32, options: Pointer<MQSRO>) -> MqResult<()> {
    with_link(connection, |link| {
        let &Object::Subscription(handle) = link.object(subscription)? else {
            return Err(fail(MQRC_HOBJ_ERROR, "that is not the handle of a subscription"));
        };
        ensure(
            action == MQSR_ACTION_PUBLICATION,
            MQRC_ACTION_ERROR,
            "the only action is MQSR_ACTION_PUBLICATION",
        )?;
        let mut options = (!options.is_null()).then(|| options.update(MQRC_SRO_ERROR)).transpose()?;
        options.iter().try_for_each(|options| ensure_options(options.Options, MQSRO_FAIL_IF_QUIESCING))?;
        let count = block_on(link.session.request_publications(handle))?;
        options.iter_mut().for_each(|options| options.NumPubs = count as i32);
        Ok(())
    })
}
