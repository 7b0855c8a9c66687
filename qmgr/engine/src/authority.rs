//! What an origin may do. Every way in is checked here: calls, channels, reports and commands.
//!
//! A user needs authority over the object that it names, whatever that resolves to. A partner has no
//! records, and may put anywhere but where a message makes a queue manager act.

use std::sync::Arc;

use weir_objects::{Authorities, Class, Entity, Key, Object, ObjectType};
use weir_types::{MqError, MqResult, Name, OpenOptions, Reason};

use crate::resolve::Route;
use crate::topics::Lineage;
use crate::{Engine, Origin};

/// As a user or as a group, it has every authority.
pub const ADMINISTRATORS: &str = "mqm";

/// Where users are looked up. It is asked under the engine's lock, so it must keep its answers.
pub trait Directory: Send + Sync {
    fn account(&self, user: &str) -> Arc<Account>;
}

#[derive(Debug, Default)]
pub struct Account {
    pub is_administrator: bool,
    /// The user itself, and each of its groups.
    pub entities: Vec<Entity>,
}

const NEEDED_TO_OPEN: [(OpenOptions, Authorities); 9] = [
    (OpenOptions::ANY_INPUT, Authorities::GET),
    (OpenOptions::BROWSE, Authorities::BROWSE),
    (OpenOptions::OUTPUT, Authorities::PUT),
    (OpenOptions::INQUIRE, Authorities::INQ),
    (OpenOptions::SET, Authorities::SET),
    (OpenOptions::PASS_IDENTITY_CONTEXT, Authorities::PASSID),
    (OpenOptions::PASS_ALL_CONTEXT, Authorities::PASSALL),
    (OpenOptions::SET_IDENTITY_CONTEXT, Authorities::SETID),
    (OpenOptions::SET_ALL_CONTEXT, Authorities::SETALL),
];

pub(crate) fn needed_to_open(options: OpenOptions) -> Authorities {
    NEEDED_TO_OPEN.iter().filter(|(asked, _)| options.intersects(*asked)).map(|&(_, needed)| needed).collect()
}

impl Engine {
    pub fn account(&self, user: &str) -> Arc<Account> {
        self.directory.account(user)
    }

    pub fn is_administrator(&self, origin: &Origin) -> bool {
        match origin {
            Origin::Qmgr => true,
            Origin::User(user) => self.directory.account(user).is_administrator,
            Origin::Partner(_) | Origin::Relayed(..) => false,
        }
    }

    /// A principal has its own authorities, and those of all its groups.
    pub fn authorities(&self, entity: &Entity, object_type: ObjectType, name: &str) -> Authorities {
        match entity {
            Entity::Principal(user) => self.authorities_of_user(user, object_type, name),
            Entity::Group(group) if group == ADMINISTRATORS => Authorities::all(),
            group => self.grants.held(group, object_type, object_type.profile(name)),
        }
    }

    fn authorities_of_user(&self, user: &str, object_type: ObjectType, name: &str) -> Authorities {
        let account = self.directory.account(user);
        let is_creator = || {
            let queue = name.parse().ok().and_then(|name| self.queue_named(name));
            queue.is_some_and(|(_, queue)| queue.creator.as_deref() == Some(user))
        };
        if account.is_administrator || object_type == ObjectType::Queue && is_creator() {
            return Authorities::all();
        }
        let held = |entity| self.grants.held(entity, object_type, object_type.profile(name));
        account.entities.iter().map(held).collect()
    }

    /// The error names what is missing, and the command that grants it.
    pub fn check_authority(
        &self,
        origin: &Origin,
        (object_type, name): (ObjectType, &str),
        needed: Authorities,
    ) -> MqResult<()> {
        let user = match origin {
            Origin::Qmgr => return Ok(()),
            Origin::User(user) => user,
            Origin::Relayed(partner, _) => return Err(relayed_refusal(*partner, "has no user here")),
            Origin::Partner(partner) => {
                return Err(refusal(format!(
                    "queue manager {partner} has no user here: give its receiver an MCAUSER"
                )));
            }
        };
        let missing = needed - self.authorities_of_user(user, object_type, name).with_implied();
        if missing.is_empty() {
            return Ok(());
        }
        // A new profile hides the user's wider ones, so it must repeat what they give.
        let own =
            self.grants.held(&Entity::Principal(user.to_string()), object_type, object_type.profile(name));
        let (object, profile) = match object_type {
            ObjectType::Qmgr => (self.name.as_str(), String::new()),
            _ => (name, format!(" PROFILE('{name}')")),
        };
        Err(refusal(format!(
            "user {user:?} lacks {missing} on {object_type} {object}. To allow it: \
             SET AUTHREC{profile} OBJTYPE({object_type}) PRINCIPAL('{}') AUTHADD({})",
            user.replace('\'', "''"),
            own | missing
        )))
    }

    /// What an open would say, for `weir explain`.
    pub fn check_open_authority(&self, origin: &Origin, name: Name, options: OpenOptions) -> MqResult<()> {
        let route = self.route_for(name, Name::BLANK, options)?;
        self.check_route_authority(origin, &route, needed_to_open(options))
    }

    /// The route starts at the object that was named: for a named queue manager, the way to it.
    pub(crate) fn check_route_authority(
        &self,
        origin: &Origin,
        route: &Route,
        needed: Authorities,
    ) -> MqResult<()> {
        match origin {
            Origin::Partner(_) if needed.contains(Authorities::PUT) => self.check_reach(origin, route),
            Origin::Partner(_) | Origin::Qmgr => Ok(()),
            Origin::Relayed(_, user) => {
                self.check_reach(origin, route)?;
                self.check_route_authority(&Origin::User(Arc::clone(user)), route, needed)
            }
            Origin::User(_) => {
                let named = self.queue(route.first()).settings.name;
                self.check_authority(origin, (ObjectType::Queue, named.as_str()), needed)?;
                let topic = route.topic.as_ref().filter(|_| needed.contains(Authorities::PUT));
                topic.map_or(Ok(()), |topic| self.check_topic_authority(origin, topic, Authorities::PUT))
            }
        }
    }

    /// On a topic PUT stands for PUB, and INQ for DSP.
    pub fn check_topic_authority(&self, origin: &Origin, topic: &str, needed: Authorities) -> MqResult<()> {
        let mut own = needed - Authorities::PUT - Authorities::INQ;
        own.set(Authorities::PUB, needed.intersects(Authorities::PUT | Authorities::PUB));
        own.set(Authorities::DSP, needed.intersects(Authorities::INQ | Authorities::DSP));
        self.check_lineage_authority(origin, &self.lineage(topic), own)
    }

    /// Authority over a topic object holds for all that is below it. The error is for the nearest.
    pub(crate) fn check_lineage_authority(
        &self,
        origin: &Origin,
        lineage: &Lineage,
        needed: Authorities,
    ) -> MqResult<()> {
        let check =
            |object: &Object| self.check_authority(origin, (ObjectType::Topic, object.name()), needed);
        if lineage.objects().any(|object| check(object).is_ok()) { Ok(()) } else { check(lineage.nearest()) }
    }

    /// The caller, or the alternate user if it may act as that.
    pub(crate) fn acting_as(&self, caller: &Origin, alternate_user: Option<&str>) -> MqResult<Origin> {
        let Some(alternate) = alternate_user.map(|user| Origin::User(user.into())) else {
            return Ok(caller.clone());
        };
        self.check_alternate(caller, &alternate).map(|()| alternate)
    }

    /// Keeps a partner from the queues that make this queue manager act, or the next one.
    pub(crate) fn check_reach(&self, origin: &Origin, route: &Route) -> MqResult<()> {
        let (Origin::Partner(partner) | Origin::Relayed(partner, _)) = origin else { return Ok(()) };
        let settings = &self.queue(route.target()).settings;
        let is_system = |name: &Name| name.as_str().starts_with("SYSTEM.");
        let name = route.remote.map(|(queue, _)| queue).filter(is_system).unwrap_or(settings.name);
        let what = if is_system(&name) {
            "a SYSTEM queue"
        } else if route.remote.is_some() {
            return Ok(());
        } else if settings.is_xmitq {
            "a transmission queue"
        } else if self.queues_initiated_by(name).next().is_some() {
            "an initiation queue"
        } else {
            return Ok(());
        };
        if let Origin::Relayed(..) = origin {
            return Err(relayed_refusal(*partner, &format!("may not be put to {name}, which is {what}")));
        }
        Err(refusal(format!(
            "queue manager {partner} may not put to {name}, which is {what}. \
             To allow it, give its receiver an MCAUSER with PUT and SETALL there"
        )))
    }

    /// Checks a use of `route`, and gives the origin that its messages carry.
    pub(crate) fn authorize(
        &self,
        caller: &Origin,
        alternate_user: Option<&str>,
        route: &Route,
        needed: Authorities,
    ) -> MqResult<Origin> {
        let Some(alternate) = alternate_user.map(|user| Origin::User(user.into())) else {
            return self.check_route_authority(caller, route, needed).map(|()| caller.clone());
        };
        // A channel's agent sets the context on behalf of users who could not.
        let is_partner = matches!(caller, Origin::Partner(_));
        let vouches = self.check_route_authority(caller, route, Authorities::SETALL).is_ok();
        self.check_route_authority(
            &alternate,
            route,
            if vouches { needed - Authorities::SETALL } else { needed },
        )?;
        if is_partner {
            // Its word lends it nothing.
            return self.check_reach(caller, route).map(|()| caller.clone());
        }
        self.check_alternate(caller, &alternate).map(|()| alternate)
    }

    pub(crate) fn check_alternate(&self, caller: &Origin, alternate: &Origin) -> MqResult<()> {
        self.check_authority(caller, (ObjectType::Qmgr, ""), Authorities::ALTUSR)?;
        if self.is_administrator(alternate) && !self.is_administrator(caller) {
            let (user, other) = (caller.user(), alternate.user());
            return Err(refusal(format!("user {user:?} may not act as {other:?}, who is an administrator")));
        }
        Ok(())
    }

    /// The record that gives whoever creates an object every authority over it.
    pub fn creator_record(&self, creator: &Origin, object: &Object) -> Option<Object> {
        let object_type = ObjectType::of(object);
        (!self.is_administrator(creator) && object_type != ObjectType::Qmgr).then(|| {
            Entity::Principal(creator.user().into()).record(object_type, object.name(), object_type.all())
        })
    }

    /// A close deletes a dynamic queue's records with it.
    pub(crate) fn delete_records_of_queue(&mut self, name: &str) {
        let records = self.objects(Class::Authrec, name, None);
        let own = records.filter(|record| record.name() == name && record.grant().1 == ObjectType::Queue);
        own.map(|record| record.key()).collect::<Vec<Key>>().iter().for_each(|key| self.delete(key));
    }
}

fn refusal(cause: String) -> MqError {
    Reason::NOT_AUTHORIZED.because(cause)
}

fn relayed_refusal(partner: Name, fault: &str) -> MqError {
    refusal(format!(
        "a message that {partner} forwarded for another queue manager {fault}. \
         To allow it, give the receiver at {partner} an MCAUSER"
    ))
}
