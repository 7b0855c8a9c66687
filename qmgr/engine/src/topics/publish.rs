//! Publishing: a copy for each subscription that matches. The copies share the publication's data.

use bytes::Bytes;
use foldhash::{HashMap, HashSet};
use weir_objects::{Attr, Authorities};
use weir_types::headers::Addressed;
use weir_types::properties::{CopyOptions, PROPERTY_COUNT_MAX, PropertyForm, name};
use weir_types::{
    Descriptor, Id, Message, MessageFlags, MqResult, Name, PutOptions, Reason, Report, Subscribe, Text,
    application_type,
};

use super::subscription::{Subscription, bytes_of};
use super::{Lineage, SubscriptionId};
use crate::delivery::{Delivery, Outgoing, Shared, cap_expiry, split_headers};
use crate::resolve::Route;
use crate::{COMMAND_QUEUE, ConnectionId, Content, Engine, Origin, QueueId};

/// Only the queue manager publishes here.
const RESERVED: &str = "$SYS/MQ/";
/// This leaves room for MQTopicString, MQSubUserData and MQIsRetained.
const PUBLISHED_PROPERTIES_MAX: usize = PROPERTY_COUNT_MAX - 3;

/// What a put asks of a publication.
#[derive(Clone, Copy)]
pub(crate) struct Publishing {
    pub options: PutOptions,
    pub level: u8,
    pub publisher: Option<ConnectionId>,
}

impl Default for Publishing {
    fn default() -> Self {
        Self { options: PutOptions::empty(), level: 9, publisher: None }
    }
}

pub(super) struct Publication {
    pub topic: String,
    pub lineage: Lineage,
    /// With all its properties beside its data.
    pub head: Content,
    pub shared: Option<Shared>,
    pub may_stream: bool,
}

/// One subscription's copy. It is put with the subscriber's authority, but keeps the publisher as
/// its origin, since that chose where its reports go.
pub(super) struct Copy {
    addressed: Addressed,
    /// `None` for a managed queue.
    owner: Option<Origin>,
}

#[derive(Default)]
pub(super) struct Copies {
    pub delivery: Delivery,
    /// How many are bound for each queue, which its depth does not yet show.
    counts: HashMap<QueueId, u32>,
}

impl Publication {
    pub fn passes(&self, subscription: &Subscription) -> bool {
        let Message { descriptor, properties, .. } = &self.head.message;
        subscription.selector.as_ref().is_none_or(|selector| selector.matches_parts(descriptor, properties))
    }

    pub fn addressed_to(&self, subscription: &Subscription) -> MqResult<Copy> {
        let (object, mut message) = (&subscription.object, self.head.message.clone());
        let descriptor = &mut message.descriptor;
        descriptor.message_id = Id::NONE;
        if !subscription.correlation_id.is_none() {
            descriptor.correlation_id = subscription.correlation_id;
        }
        match object.number(Attr::PUBPRTY) as i32 {
            Subscribe::PRIORITY_AS_PUBLISHED => {}
            priority => descriptor.priority = priority,
        }
        descriptor.user = Text::new(object.text(Attr::SUBUSER));
        descriptor.accounting_token = bytes_of(object, Attr::PUBACCT);
        descriptor.identity_data = Text::new(object.text(Attr::PUBAPPID));
        if object.is(Attr::PSPROP, "NONE") {
            message.properties = message.properties.filtered(|name, _| !is_pubsub(name));
        } else if !object.is_default(Attr::USERDATA) {
            message.properties.set(name::SUBSCRIPTION_USER_DATA, object.text(Attr::USERDATA))?;
        }
        let (queue, qmgr) = subscription.destination;
        let owner = (!subscription.is_managed).then(|| subscription.subscriber.owner.clone());
        Ok(Copy { addressed: Addressed { queue, qmgr, message }, owner })
    }

    /// Whether the put fails if this subscriber's copy can be neither delivered nor dead-lettered.
    fn must_reach(&self, subscription: &Subscription) -> bool {
        let attr = if self.head.message.descriptor.is_persistent() { Attr::PMSGDLV } else { Attr::NPMSGDLV };
        self.lineage.is(attr, "ALL") || self.lineage.is(attr, "ALLDUR") && subscription.is_durable
    }
}

fn is_pubsub(name: &str) -> bool {
    name.starts_with("mqps.")
}

impl Engine {
    pub(crate) fn check_publishable(&self, topic: &str) -> MqResult<()> {
        if topic.starts_with(RESERVED) {
            return Err(Reason::ADMIN_TOPIC_STRING_ERROR
                .because(format!("topics under {RESERVED} are the queue manager's")));
        }
        Ok(())
    }

    /// On an error no subscriber gets the publication.
    pub(crate) fn prepare_publication(
        &mut self,
        topic: &str,
        mut outgoing: Outgoing,
        asked: Publishing,
    ) -> MqResult<Delivery> {
        let (lineage, retains) = (self.lineage(topic), asked.options.contains(PutOptions::RETAIN));
        self.check_pubsub_enabled()?;
        self.check_length(outgoing.measure().1)?;
        self.complete_publication(&lineage, &mut outgoing.message.descriptor, asked.options)?;
        let descriptor = outgoing.message.descriptor;
        let (mut publication, data) = self.split_publication(topic, lineage, outgoing)?;
        if retains {
            let length = publication.retained_length()? + data.len();
            self.check_length(length)?;
            self.claim_disk(length)?;
        }
        let subscribers = self.subscribers(&publication, asked);
        if retains || subscribers.len() > 1 || publication.shared.is_some() {
            publication.shared = publication.shared.or_else(|| self.share(data));
        } else {
            publication.head.message = publication.head.message.followed_by(data);
        }
        let mut copies = Copies::default();
        for &id in &subscribers {
            let copy = publication.addressed_to(self.subscription(id))?;
            match self.add_copy(&mut copies, &publication, copy) {
                Ok(()) => copies.delivery.subscriptions.push(id),
                Err(error) if publication.must_reach(self.subscription(id)) => {
                    let (name, _) = self.subscription(id).destination;
                    return Err(
                        Reason::PUBLICATION_FAILURE.because(format!("the copy for {name} failed: {error}"))
                    );
                }
                Err(error) => copies.delivery.dropped.push(error),
            }
        }
        let mut delivery = copies.delivery;
        delivery.parts.extend(retains.then(|| publication.to_retained()));
        let warns = subscribers.is_empty() && asked.options.contains(PutOptions::WARN_IF_NO_SUBS_MATCHED);
        Ok(Delivery {
            descriptor: Some(descriptor.into()),
            warning: warns.then_some(Reason::NO_SUBS_MATCHED),
            ..delivery
        })
    }

    fn complete_publication(
        &mut self,
        lineage: &Lineage,
        descriptor: &mut Descriptor,
        options: PutOptions,
    ) -> MqResult<()> {
        let flags = descriptor.message_flags();
        let (reason, fault) = if lineage.is(Attr::PUB, "DISABLED") {
            (Reason::PUT_INHIBITED, format!("topic {} has PUB(DISABLED)", lineage.source(Attr::PUB).name()))
        } else if flags.intersects(MessageFlags::SEGMENT | MessageFlags::SEGMENTATION_ALLOWED) {
            (Reason::SEGMENTATION_NOT_ALLOWED, "a publication has no segments".into())
        } else if options.contains(PutOptions::RETAIN) && flags.contains(MessageFlags::MSG_IN_GROUP) {
            (Reason::MSG_NOT_ALLOWED_IN_GROUP, "a retained publication is in no group".into())
        } else if options.contains(PutOptions::SUPPRESS_REPLYTO)
            && descriptor.reports().intersects(Report::ANY_REQUEST)
        {
            (Reason::MISSING_REPLY_TO_Q, "reports need the ReplyToQ that SUPPRESS_REPLYTO removes".into())
        } else {
            let (priority, persistent) =
                (lineage.number(Attr::DEFPRTY) as i32, lineage.is(Attr::DEFPSIST, "YES"));
            let caps =
                lineage.objects().map(|object| object.number(Attr::CAPEXPRY) as i32).filter(|&cap| cap > 0);
            caps.for_each(|cap| cap_expiry(descriptor, cap));
            if options.contains(PutOptions::SUPPRESS_REPLYTO) {
                (descriptor.reply_to_queue, descriptor.reply_to_qmgr) = (Text::BLANK, Text::BLANK);
            }
            self.apply_defaults(descriptor, priority, persistent);
            return Ok(());
        };
        Err(reason.because(fault))
    }

    /// Also gives the data that follows the headers.
    fn split_publication(
        &mut self,
        topic: &str,
        lineage: Lineage,
        outgoing: Outgoing,
    ) -> MqResult<(Publication, Bytes)> {
        let Outgoing { message, origin, shared, may_stream, .. } = outgoing;
        let (head, data) = split_headers(*message);
        head.check_separable()?;
        let mut message = head.in_form(PropertyForm::Apart);
        message.properties =
            message.properties.copied_for(CopyOptions::PUBLISH).filtered(|name, _| !is_pubsub(name));
        if message.properties.len() > PUBLISHED_PROPERTIES_MAX {
            return Err(Reason::PROPERTIES_TOO_BIG
                .because(format!("a publication has at most {PUBLISHED_PROPERTIES_MAX} properties")));
        }
        message.properties.set(name::TOPIC_STRING, topic)?;
        let put = self.clock.put_stamp(application_type::QMGR_PUBLISH, Text::new(self.name.as_str()));
        message.descriptor = Descriptor { put, origin_data: Text::BLANK, ..message.descriptor };
        Ok((
            Publication {
                topic: topic.into(),
                lineage,
                head: Content { origin, message },
                shared,
                may_stream,
            },
            data,
        ))
    }

    /// Those whose patterns match, whatever their selectors say.
    pub(super) fn subscriptions_to(&self, topic: &str, lineage: &Lineage) -> Vec<SubscriptionId> {
        let (mut found, stemming) = self.topics.tree.candidates(topic);
        found.extend(stemming.into_iter().filter(|&id| self.subscription(id).pattern.matches(topic)));
        found.retain(|&id| !self.subscription(id).is_hidden_by(lineage));
        found
    }

    /// Those of the highest level that the publication reaches. Of a group, only the most specific.
    fn subscribers(&self, publication: &Publication, asked: Publishing) -> Vec<SubscriptionId> {
        let mut found = self.subscriptions_to(&publication.topic, &publication.lineage);
        let shunned = asked.publisher.filter(|_| asked.options.contains(PutOptions::NOT_OWN_SUBS));
        found.retain(|&id| {
            let subscription = self.subscription(id);
            let is_own = subscription.activity.holder.is_some_and(|(holder, _)| Some(holder) == shunned);
            !is_own
                && !subscription.is_on_request
                && subscription.level <= asked.level
                && publication.passes(subscription)
        });
        let level = found.iter().map(|&id| self.subscription(id).level).max();
        found.sort_by_key(|&id| std::cmp::Reverse(self.subscription(id).pattern.stem_levels));
        let mut groups = HashSet::default();
        found.retain(|&id| {
            let own = self.subscription(id);
            Some(own.level) == level
                && (!own.subscriber.is_grouped || groups.insert((own.destination, own.correlation_id)))
        });
        found
    }

    /// What cannot go to its destination is dead-lettered, unless it asks to be discarded.
    pub(super) fn add_copy(
        &mut self,
        copies: &mut Copies,
        publication: &Publication,
        copy: Copy,
    ) -> MqResult<()> {
        let Copy { addressed, owner } = copy;
        let route = self.subscriber_route((addressed.queue, addressed.qmgr), owner.as_ref());
        let Err(error) =
            route.and_then(|route| self.add_to(copies, publication, &route, addressed.message.clone(), true))
        else {
            return Ok(());
        };
        if addressed.message.descriptor.reports().contains(Report::DISCARD_MSG) {
            copies.delivery.dropped.push(error);
            return Ok(());
        }
        if !publication.lineage.is(Attr::USEDLQ, "YES") {
            return Err(error);
        }
        let letter = Addressed { qmgr: addressed.qmgr.or(self.name), ..addressed }
            .to_dead_letter(error.reason.0, self.qmgr_stamp());
        let route = self.dead_letter_route();
        route
            .and_then(|route| self.add_to(copies, publication, &route, letter, false))
            .map_err(|second| error.reason.because(format!("{}; and {}", error.cause, second.cause)))
    }

    /// `owner` is `None` for a managed queue.
    pub(super) fn subscriber_route(
        &self,
        (queue, qmgr): (Name, Name),
        owner: Option<&Origin>,
    ) -> MqResult<Route> {
        let Some(owner) = owner else { return self.managed_queue(queue).map(Route::direct) };
        let route = self.route_to_put(queue, qmgr)?;
        self.check_route_authority(owner, &route, Authorities::PUT)?;
        // A command would run with the authority of one party, at the wish of the other.
        if self.queue(route.target()).settings.name == COMMAND_QUEUE {
            return Err(Reason::INVALID_DESTINATION.because("publications do not go to the command queue"));
        }
        route.refuse_topic().map(|()| route)
    }

    fn add_to(
        &mut self,
        copies: &mut Copies,
        publication: &Publication,
        route: &Route,
        message: Message,
        is_reported: bool,
    ) -> MqResult<()> {
        let planned = copies.counts.entry(route.target()).or_default();
        self.check_depth(route.target(), *planned).inspect_err(|_| self.note_full(route.target()))?;
        let (origin, shared) = (publication.head.origin.clone(), publication.shared.clone());
        let outgoing = Outgoing {
            message: message.into(),
            origin,
            shared,
            is_reported,
            may_stream: publication.may_stream,
        };
        copies.delivery.absorb(self.prepare_delivery(route, outgoing, Publishing::default())?);
        *planned += 1;
        Ok(())
    }

    pub(crate) fn note_copy(&mut self, id: SubscriptionId) {
        let now = self.clock.now.wall;
        let activity = self.activity(id);
        (activity.messages, activity.last_message) = (activity.messages + 1, Some(now));
    }
}
