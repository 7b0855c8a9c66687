//! MQSUB, MQSUBRQ, and the close of a subscription's handle.

use weir_objects::{Attr, Authorities, Class, Key, Kind, Object, Value};
use weir_types::{
    CloseOptions, Handle, Id, MqResult, Name, OpenOptions, Opened, Reason, Subscribe,
    SubscribeOptions as Options, Subscribed, Target,
};

use super::definition::{check_alterable, topic_of};
use super::subscription::{Subscription, SubscriptionId, bytes_of, parse_selector};
use crate::handle::{OpenObject, Subject};
use crate::resolve::Route;
use crate::{ConnectionId, Engine, Origin};

/// The options that a SUB object keeps, each with the words for its being on and off.
const KEPT_OPTIONS: [(Options, Attr, [&str; 2]); 6] = [
    (Options::DURABLE, Attr::DURABLE, ["YES", "NO"]),
    (Options::MANAGED, Attr::DESTCLAS, ["MANAGED", "PROVIDED"]),
    (Options::ANY_USERID, Attr::VARUSER, ["ANY", "FIXED"]),
    (Options::PUBLICATIONS_ON_REQUEST, Attr::REQONLY, ["YES", "NO"]),
    (Options::WILDCARD_CHAR, Attr::WSCHEMA, ["CHAR", "TOPIC"]),
    (Options::SCOPE_QMGR, Attr::SUBSCOPE, ["QMGR", "ALL"]),
];

impl Engine {
    pub(crate) fn subscribe(&mut self, id: ConnectionId, request: &Subscribe) -> MqResult<Subscribed> {
        let (options, has) = (request.options, |option| request.options.intersects(option));
        check_options(options)?;
        self.check_pubsub_enabled()?;
        self.fail_if_quiescing(has(Options::FAIL_IF_QUIESCING))?;
        self.check_room_for_handles(id, if request.destination.is_some() { 1 } else { 2 })?;
        let origin =
            self.acting_as(&self.connections[&id].caller.origin, request.topic.alternate_user.as_deref())?;
        if request.name.is_empty() && (has(Options::DURABLE) || !has(Options::CREATE)) {
            return Err(Reason::SUB_NAME_ERROR
                .because("a subscription needs a name to be durable, or to be found again"));
        }
        let (key, name) = (Key::new(Class::Sub, &request.name), &request.name);
        let subscription = match self.subscription_at(&key).map(|(found, _)| found) {
            Some(found) if has(Options::RESUME | Options::ALTER) => {
                self.resume(id, found, request, &origin).map(|()| found)?
            }
            _ if self.object(&key).is_some() => {
                return Err(
                    Reason::SUB_ALREADY_EXISTS.because(format!("there is already a subscription {name:?}"))
                );
            }
            _ if has(Options::CREATE) => self.create(id, request, &origin)?,
            _ => return Err(Reason::NO_SUBSCRIPTION.because(format!("there is no subscription {name:?}"))),
        };
        let queue = self.open_destination(id, subscription, request, &origin);
        let key = self.subscription(subscription).object.key();
        let handle = self.add_handle(
            id,
            OpenObject::new(key, Subject::Subscription(subscription), OpenOptions::empty(), origin),
        );
        let (now, activity) = (self.clock.now.wall, self.activity(subscription));
        (activity.holder, activity.resumed) = (Some((id, handle)), Some(now));
        let subscription = self.subscription(subscription);
        Ok(Subscribed {
            handle,
            queue,
            topic: subscription.pattern.text.clone(),
            settings: settings(subscription, request),
        })
    }

    fn create(&mut self, id: ConnectionId, request: &Subscribe, origin: &Origin) -> MqResult<SubscriptionId> {
        parse_selector(&request.selector, Reason::SELECTION_NOT_AVAILABLE)?;
        let blank = Object::new(Kind::Sub, &request.name).with_word(Attr::SUBTYPE, "API");
        let mut draft =
            self.draft_subscription(self.described(id, blank, request, origin)?, origin.clone())?;
        draft.subscriber.is_grouped = request.options.contains(Options::GROUP_SUB);
        self.check_subscriber(&draft, request, origin)?;
        let wants_retained =
            !draft.is_on_request && !request.options.contains(Options::NEW_PUBLICATIONS_ONLY);
        let made = self.create_subscription(draft)?;
        if wants_retained {
            self.send_retained(made).inspect_err(|_| self.remove_subscription(made))?;
        }
        Ok(made)
    }

    fn resume(
        &mut self,
        id: ConnectionId,
        found: SubscriptionId,
        request: &Subscribe,
        origin: &Origin,
    ) -> MqResult<()> {
        let (old, has) = (self.subscription(found), |option| request.options.intersects(option));
        let may_resume = || self.check_lineage_authority(origin, &self.lineage_of(old), Authorities::RESUME);
        self.check_subscriber(old, request, origin)
            .or_else(|error| may_resume().ok().filter(|()| !has(Options::ALTER)).ok_or(error))?;
        if old.object.is(Attr::VARUSER, "FIXED") && old.subscriber.owner != *origin {
            return Err(
                Reason::IDENTITY_MISMATCH.because("the subscription is another user's, with VARUSER(FIXED)")
            );
        }
        old.check_unheld()?;
        if old.is_managed {
            self.managed_queue(old.destination.0)?;
        }
        if !has(Options::ALTER) {
            return parse_selector(&request.selector, Reason::SELECTOR_SYNTAX_ERROR).map(drop);
        }
        // What an alteration does not give stays as it was.
        let (before, mut request) = (settings(old, request), request.clone());
        if request.topic.object.is_blank() && request.topic.string.is_empty() {
            request.topic = before.topic;
        }
        if request.selector.is_empty() {
            request.selector = before.selector;
        }
        let pairs =
            [Options::WILDCARD_CHAR | Options::WILDCARD_TOPIC, Options::ANY_USERID | Options::FIXED_USERID];
        request.options |= pairs.into_iter().filter(|&pair| !has(pair)).collect::<Options>() & before.options;
        if has(Options::GROUP_SUB) != old.subscriber.is_grouped {
            return Err(Reason::GROUPING_NOT_ALTERABLE.because("a subscription cannot join or leave a group"));
        }
        let new = self.described(id, Object::clone(&old.object), &request, origin)?;
        check_alterable(&old.object, &new)?;
        self.alter_subscription(found, new, origin.clone())
    }

    fn check_subscriber(
        &self,
        subscription: &Subscription,
        request: &Subscribe,
        origin: &Origin,
    ) -> MqResult<()> {
        let sets_identity = request.options.contains(Options::SET_IDENTITY_CONTEXT);
        let needed = if sets_identity { Authorities::SUB | Authorities::SETID } else { Authorities::SUB };
        self.check_lineage_authority(origin, &self.lineage_of(subscription), needed)
    }

    /// `object` with all that the request says.
    fn described(
        &self,
        id: ConnectionId,
        mut object: Object,
        request: &Subscribe,
        origin: &Origin,
    ) -> MqResult<Object> {
        let has = |option| request.options.contains(option);
        let mut values: Vec<(Attr, Value, Reason)> = vec![
            (Attr::SUB, request.name.as_str().into(), Reason::SUB_NAME_ERROR),
            (Attr::TOPICOBJ, request.topic.object.into(), Reason::UNKNOWN_OBJECT_NAME),
            (Attr::TOPICSTR, request.topic.string.as_str().into(), Reason::TOPIC_STRING_ERROR),
            (Attr::SELECTOR, on_one_line(&request.selector)?.into(), Reason::SELECTION_STRING_ERROR),
            (Attr::USERDATA, request.user_data.as_str().into(), Reason::SUB_USER_DATA_ERROR),
            (Attr::EXPIRY, request.expiry.into(), Reason::EXPIRY_ERROR),
            (Attr::PUBPRTY, request.priority.into(), Reason::PRIORITY_ERROR),
            (Attr::SUBLEVEL, request.level.into(), Reason::SD_ERROR),
            (Attr::SUBUSER, origin.user().into(), Reason::SD_ERROR),
        ];
        if has(Options::SET_CORREL_ID) {
            values.push((Attr::DESTCORL, Value::Bytes(request.correlation_id.0.into()), Reason::SD_ERROR));
        }
        if has(Options::SET_IDENTITY_CONTEXT) {
            values.push((Attr::PUBACCT, Value::Bytes(request.accounting_token.into()), Reason::SD_ERROR));
            values.push((Attr::PUBAPPID, request.identity_data.as_str().into(), Reason::SD_ERROR));
        }
        for (attr, value, reason) in values {
            let syntax = attr.row(Kind::Sub).expect("it is a subscription's").syntax;
            syntax
                .check(&value)
                .map_err(|expected| reason.because(format!("a subscription's {attr} {expected}")))?;
            object.set(attr, value);
        }
        if !has(Options::MANAGED) {
            let (queue, qmgr) = self.destination(id, request, origin)?;
            object = object.with(Attr::DEST, queue).with(Attr::DESTQMGR, qmgr.or(self.name));
        }
        Ok(KEPT_OPTIONS.iter().fold(object, |object, &(option, attr, [on, off])| {
            object.with_word(attr, if has(option) { on } else { off })
        }))
    }

    /// The subscriber must be allowed to put there, now and whenever a copy is due.
    fn destination(&self, id: ConnectionId, request: &Subscribe, origin: &Origin) -> MqResult<(Name, Name)> {
        let given =
            request.destination.map(|handle| self.handle(id, handle, OpenOptions::all())).transpose()?;
        let queue = given.filter(|object| object.route().is_some()).ok_or_else(|| {
            Reason::HOBJ_ERROR.because("a subscription that is not MANAGED needs the handle of a queue")
        })?;
        let route = self.subscriber_route(queue.named, Some(origin))?;
        if request.options.contains(Options::DURABLE) && self.queue(route.target()).settings.is_temporary {
            return Err(
                Reason::INVALID_DESTINATION.because("a durable subscription would outlast a temporary queue")
            );
        }
        Ok(queue.named)
    }

    /// A managed queue needs no authority of its own.
    fn open_destination(
        &mut self,
        id: ConnectionId,
        found: SubscriptionId,
        request: &Subscribe,
        origin: &Origin,
    ) -> Option<Opened> {
        let Subscription { destination: (name, qmgr), is_managed, .. } = *self.subscription(found);
        let mut options = OpenOptions::INPUT_SHARED | OpenOptions::BROWSE | OpenOptions::INQUIRE;
        options.set(OpenOptions::READ_AHEAD, request.options.contains(Options::READ_AHEAD));
        options.set(OpenOptions::NO_READ_AHEAD, request.options.contains(Options::NO_READ_AHEAD));
        if is_managed {
            let route = Route::direct(self.managed_queue(name).ok()?);
            return self.open_route(id, route, (name, Name::BLANK), options, origin.clone()).ok();
        }
        let is_queue = self.route_to_put(name, qmgr).is_ok();
        (is_queue && request.destination.is_none())
            .then(|| self.open(id, &Target::queue_at(name, qmgr), options).ok())?
    }

    pub(crate) fn request_publications(&mut self, id: ConnectionId, handle: Handle) -> MqResult<u32> {
        let Subject::Subscription(subscription) = self.any_handle(id, handle)?.subject else {
            return Err(Reason::HOBJ_ERROR.because("the handle is not a subscription's"));
        };
        if !self.topics.subscriptions.contains_key(&subscription) {
            return Err(Reason::NO_SUBSCRIPTION.because("the subscription has expired"));
        }
        match self.send_retained(subscription)? {
            0 => Err(Reason::NO_RETAINED_MSG.because("no retained publication matches the subscription")),
            count => Ok(count),
        }
    }

    pub(crate) fn close_subscription(&mut self, id: SubscriptionId, options: CloseOptions) -> MqResult<()> {
        let Some(subscription) = self.topics.subscriptions.get(&id) else { return Ok(()) };
        match (options, subscription.is_durable) {
            (CloseOptions::REMOVE_SUB, _) => self.remove_subscription(id),
            (CloseOptions::KEEP_SUB, true) => self.activity(id).holder = None,
            (_, true) if options.is_empty() => self.activity(id).holder = None,
            (_, false) if options.is_empty() => self.remove_subscription(id),
            _ => {
                return Err(Reason::OPTION_NOT_VALID_FOR_TYPE
                    .because("a subscription's close takes REMOVE_SUB or, if it is durable, KEEP_SUB"));
            }
        }
        Ok(())
    }
}

/// An object's attribute is one line. Only between tokens does a space mean what a line break does.
fn on_one_line(selector: &str) -> MqResult<String> {
    const BREAKS: [char; 2] = ['\n', '\r'];
    if selector.split('\'').skip(1).step_by(2).any(|literal| literal.contains(BREAKS)) {
        return Err(
            Reason::SELECTION_STRING_ERROR.because("a string in a subscription's selector has no line break")
        );
    }
    Ok(selector.replace(BREAKS, " "))
}

/// The subscription in the terms of MQSUB. What concerns only the call is the request's.
fn settings(subscription: &Subscription, request: &Subscribe) -> Subscribe {
    let (object, mut options) = (&subscription.object, request.options);
    KEPT_OPTIONS.iter().for_each(|&(option, attr, [on, _])| options.set(option, object.is(attr, on)));
    options.set(Options::FIXED_USERID, !options.contains(Options::ANY_USERID));
    options.set(Options::WILDCARD_TOPIC, !options.contains(Options::WILDCARD_CHAR));
    options.set(Options::GROUP_SUB, subscription.subscriber.is_grouped);
    Subscribe {
        options,
        topic: topic_of(object),
        name: object.name().into(),
        destination: request.destination,
        selector: object.text(Attr::SELECTOR).into(),
        user_data: object.text(Attr::USERDATA).into(),
        expiry: object.number(Attr::EXPIRY) as i32,
        correlation_id: Id(bytes_of(object, Attr::DESTCORL)),
        priority: object.number(Attr::PUBPRTY) as i32,
        accounting_token: bytes_of(object, Attr::PUBACCT),
        identity_data: object.text(Attr::PUBAPPID).into(),
        level: subscription.level.into(),
    }
}

fn check_options(options: Options) -> MqResult<()> {
    let opposites = [
        Options::FIXED_USERID | Options::ANY_USERID,
        Options::WILDCARD_CHAR | Options::WILDCARD_TOPIC,
        Options::READ_AHEAD | Options::NO_READ_AHEAD,
        Options::MANAGED | Options::SET_CORREL_ID,
    ];
    let fault = if !Options::all().contains(options) {
        "a subscribe option is not one that Weir supports"
    } else if !options.intersects(Options::CREATE | Options::RESUME | Options::ALTER) {
        "a subscribe must CREATE, RESUME or ALTER"
    } else if opposites.iter().any(|&pair| options.contains(pair)) {
        "two subscribe options contradict each other"
    } else if options.contains(Options::GROUP_SUB) && !options.contains(Options::SET_CORREL_ID) {
        "GROUP_SUB needs SET_CORREL_ID, which names the group"
    } else {
        return Ok(());
    };
    Err(Reason::OPTIONS_ERROR.because(fault))
}
