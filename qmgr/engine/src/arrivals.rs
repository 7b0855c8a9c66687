//! The puts of a receiving channel: they tell how a message has come, and may wait for room.

use weir_objects::Kind;
use weir_types::sequence::Passage;
use weir_types::{Call, MqResult, PutTarget};

use crate::resolve::Route;
use crate::{ConnectionId, Engine, Origin};

impl Engine {
    /// If a queue or the disk refuses the put temporarily, the connection is woken when that has passed.
    pub fn put_arrived(&mut self, id: ConnectionId, put: Call, passage: Passage) -> MqResult<()> {
        let &Call::Put(PutTarget::Queue { name, qmgr, .. }, ..) = &put else {
            unreachable!("a channel puts to a queue by its name")
        };
        self.arriving = passage;
        let outcome = self.call(id, put);
        self.arriving = Passage::default();
        if outcome.is_err()
            && let Ok(route) = self.route_to_put(name, qmgr)
            && self.check_way(&route).is_err()
        {
            self.room_waits.insert(id, route);
        }
        outcome.map(drop)
    }

    /// The origin of what the connection puts.
    pub fn origin_as(&self, id: ConnectionId, alternate_user: Option<&str>, passage: Passage) -> Origin {
        let caller = &self.connections[&id].caller.origin;
        self.narrowed(id, self.acting_as(caller, alternate_user).unwrap_or_else(|_| caller.clone()), passage)
    }

    /// For a put that `origin` may make: holds a relayed message to a partner's reach, and gives its origin.
    pub(crate) fn check_relayed(&self, id: ConnectionId, origin: Origin, route: &Route) -> MqResult<Origin> {
        match self.narrowed(id, origin, self.arriving) {
            relayed @ Origin::Relayed(..) => self.check_reach(&relayed, route).map(|()| relayed),
            origin => Ok(origin),
        }
    }

    fn narrowed(&self, id: ConnectionId, origin: Origin, passage: Passage) -> Origin {
        match origin {
            Origin::User(user) if passage.is_relayed => Origin::Relayed(self.connections[&id].partner, user),
            origin => origin,
        }
    }

    /// Whether the route would take a message just now.
    pub(crate) fn check_way(&self, route: &Route) -> MqResult<()> {
        route.path.iter().try_for_each(|&id| self.queue(id).settings.check_put_enabled())?;
        if self.queue(route.target()).settings.kind == Kind::QLocal {
            self.check_depth(route.target(), 0)?;
        }
        self.check_disk()
    }

    /// The connections whose wait for room is over.
    pub(crate) fn take_room_wakeups(&mut self) -> Vec<ConnectionId> {
        let is_over = |id, route: &Route| {
            !self.connections.contains_key(id)
                || route.path.iter().any(|queue| !self.queues.contains_key(queue))
                || self.check_way(route).is_ok()
        };
        let over: Vec<_> =
            self.room_waits.iter().filter(|(id, route)| is_over(*id, route)).map(|(&id, _)| id).collect();
        for id in &over {
            self.room_waits.remove(id);
        }
        over
    }
}
