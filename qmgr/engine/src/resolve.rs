//! Name resolution: from a queue's and a queue manager's name to the local queue that takes the message.

use std::sync::Arc;

use weir_objects::{Attr, Kind, Object};
use weir_types::headers::TRANSMISSION_HEADER_BYTES;
use weir_types::{MqResult, Name, Reason, Topic};

use crate::queue::Queue;
use crate::{Engine, QueueId};

#[derive(Clone)]
pub(crate) struct Route {
    /// Every definition on the way. The first gives the defaults, and the last is the target.
    pub path: Vec<QueueId>,
    /// Queue and queue manager, when the target is a transmission queue on the way to them.
    pub remote: Option<(Name, Name)>,
    /// The topic string, when the target is an alias of a topic.
    pub topic: Option<Arc<str>>,
}

impl Route {
    pub fn direct(queue: QueueId) -> Self {
        Self::new(vec![queue], None)
    }

    fn new(path: Vec<QueueId>, remote: Option<(Name, Name)>) -> Self {
        Self { path, remote, topic: None }
    }

    /// What is added to each message on the way.
    pub fn header_bytes(&self) -> usize {
        self.remote.map_or(0, |_| TRANSMISSION_HEADER_BYTES)
    }

    /// For a message that must be kept, which a topic with no subscribers would not do.
    pub fn refuse_topic(&self) -> MqResult<()> {
        let refusal =
            |_| Err(Reason::INVALID_DESTINATION.because("an alias of a topic cannot stand for a queue here"));
        self.topic.as_ref().map_or(Ok(()), refusal)
    }

    pub fn first(&self) -> QueueId {
        self.path[0]
    }

    pub fn target(&self) -> QueueId {
        self.path[self.path.len() - 1]
    }
}

/// The reasons for a transmission queue that is missing, not local, or not USAGE(XMITQ).
type XmitqReasons = [Reason; 3];
const NAMED: XmitqReasons = [Reason::UNKNOWN_XMIT_Q, Reason::XMIT_Q_TYPE_ERROR, Reason::XMIT_Q_USAGE_ERROR];
const DEFAULT: XmitqReasons =
    [Reason::UNKNOWN_DEF_XMIT_Q, Reason::DEF_XMIT_Q_TYPE_ERROR, Reason::DEF_XMIT_Q_USAGE_ERROR];
const CLUSTER_XMITQ: Name = Name::literal("SYSTEM.CLUSTER.TRANSMIT.QUEUE");
const PATH_LENGTH_MAX: usize = 8;

impl Engine {
    /// The target is a local or a model queue, or an alias of a topic.
    pub(crate) fn resolve(&self, name: Name, qmgr: Name) -> MqResult<Route> {
        let mut route = Route::new(Vec::with_capacity(2), None);
        self.follow(&mut route, name, qmgr).map(|()| route)
    }

    /// For `weir explain`: the definitions that a put goes through, and where it is bound or why it fails.
    pub fn trace_route(&self, name: Name, qmgr: Name) -> (Vec<Arc<Object>>, MqResult<(Name, Name)>) {
        let mut route = Route::new(Vec::new(), None);
        let checked = self.follow(&mut route, name, qmgr).and_then(|()| self.check_way(&route));
        let path = route.path.iter().map(|&id| Arc::clone(&self.queue(id).object)).collect();
        (path, checked.map(|()| self.resolved_names(&route, false)))
    }

    /// After an error the route goes as far as it could be followed.
    fn follow(
        &self,
        Route { path, remote, topic }: &mut Route,
        mut name: Name,
        mut qmgr: Name,
    ) -> MqResult<()> {
        while path.len() < PATH_LENGTH_MAX {
            let definition = if self.is_local(qmgr) {
                let queue = self.local_definition(name, path)?;
                match queue.settings.kind {
                    Kind::QAlias => {
                        *topic = Some(self.aliased_topic(queue)?);
                        return Ok(());
                    }
                    Kind::QRemote => {}
                    _ => return Ok(()),
                }
                (name, qmgr) = self.remote_names(queue)?;
                queue
            } else if let Some(alias) = self.qmgr_alias(qmgr, path)? {
                qmgr = alias.object.named(Attr::RQMNAME);
                alias
            } else {
                path.push(self.xmitq_towards(qmgr)?);
                *remote = Some((name, qmgr));
                return Ok(());
            };
            let xmitq = definition.object.named(Attr::XMITQ);
            if !xmitq.is_blank() && !self.is_local(qmgr) {
                path.push(self.xmitq(xmitq, NAMED)?);
                *remote = Some((name, qmgr));
                return Ok(());
            }
        }
        Err(Reason::UNKNOWN_REMOTE_Q_MGR
            .because(format!("the definitions that lead to {qmgr} go round in a circle")))
    }

    /// The queue and queue manager that a message is bound for or, if `locally`, is put to.
    pub(crate) fn resolved_names(&self, route: &Route, locally: bool) -> (Name, Name) {
        let target = self.queue(route.target());
        let name =
            if route.topic.is_some() { target.object.named(Attr::TARGET) } else { target.settings.name };
        route.remote.filter(|_| !locally).unwrap_or((name, self.name))
    }

    fn aliased_topic(&self, alias: &Queue) -> MqResult<Arc<str>> {
        let object = alias.object.named(Attr::TARGET);
        match self.topic_string(&Topic { object, ..Topic::default() }) {
            Ok(topic) => self.check_publishable(&topic).map(|()| topic.into()),
            Err(error) if error.reason == Reason::UNKNOWN_OBJECT_NAME => Err(Reason::UNKNOWN_ALIAS_BASE_Q
                .because(format!("alias {} has TARGET({object}), which is no topic", alias.settings.name))),
            Err(error) => Err(error),
        }
    }

    pub(crate) fn is_local(&self, qmgr: Name) -> bool {
        qmgr.is_blank() || qmgr == self.name
    }

    /// The queue with this name or, for an alias of a queue, its base.
    fn local_definition(&self, name: Name, path: &mut Vec<QueueId>) -> MqResult<&Queue> {
        let (id, queue) = self.queue_named(name).ok_or_else(|| {
            Reason::UNKNOWN_OBJECT_NAME.because(format!("{} has no queue {name:?}", self.name))
        })?;
        path.push(id);
        if queue.settings.kind != Kind::QAlias || queue.object.is(Attr::TARGTYPE, "TOPIC") {
            return Ok(queue);
        }
        let target = queue.object.named(Attr::TARGET);
        let (id, base) = self.queue_named(target).ok_or_else(|| {
            Reason::UNKNOWN_ALIAS_BASE_Q
                .because(format!("alias {name} has TARGET({target}), which is not defined"))
        })?;
        if let kind @ (Kind::QAlias | Kind::QModel) = base.settings.kind {
            return Err(Reason::ALIAS_BASE_Q_TYPE_ERROR
                .because(format!("alias {name} has TARGET({target}), which is a {kind}")));
        }
        path.push(id);
        Ok(base)
    }

    fn remote_names(&self, remote: &Queue) -> MqResult<(Name, Name)> {
        let own = remote.settings.name;
        match (remote.object.named(Attr::RNAME), remote.object.named(Attr::RQMNAME)) {
            (name, _) if name.is_blank() => {
                Err(Reason::REMOTE_Q_NAME_ERROR.because(format!("{own} has no RNAME")))
            }
            (_, qmgr) if self.is_local(qmgr) => Err(Reason::UNKNOWN_REMOTE_Q_MGR
                .because(format!("the RQMNAME of {own} must name another queue manager"))),
            names => Ok(names),
        }
    }

    fn qmgr_alias(&self, qmgr: Name, path: &mut Vec<QueueId>) -> MqResult<Option<&Queue>> {
        let Some((id, alias)) =
            self.queue_named(qmgr).filter(|(_, queue)| queue.settings.kind == Kind::QRemote)
        else {
            return Ok(None);
        };
        if !alias.object.named(Attr::RNAME).is_blank() {
            return Err(Reason::UNKNOWN_REMOTE_Q_MGR
                .because(format!("{qmgr} has an RNAME, so it is no queue manager alias")));
        }
        path.push(id);
        Ok(Some(alias))
    }

    fn xmitq_towards(&self, qmgr: Name) -> MqResult<QueueId> {
        match self.limits.default_xmitq {
            _ if self.queue_ids.contains_key(&qmgr) => self.xmitq(qmgr, NAMED),
            CLUSTER_XMITQ => {
                Err(Reason::DEF_XMIT_Q_USAGE_ERROR.because(format!("DEFXMITQ cannot be {CLUSTER_XMITQ}")))
            }
            default if default.is_blank() => Err(Reason::UNKNOWN_REMOTE_Q_MGR.because(format!(
                "there is no way to {qmgr}: define a transmission queue of that name, or set DEFXMITQ"
            ))),
            default => self.xmitq(default, DEFAULT),
        }
    }

    fn xmitq(&self, name: Name, [missing, not_local, wrong_usage]: XmitqReasons) -> MqResult<QueueId> {
        let (reason, fault) = match self.queue_named(name) {
            Some((id, queue)) if queue.settings.is_xmitq => return Ok(id),
            Some((_, queue)) if queue.settings.kind == Kind::QLocal => (wrong_usage, "lacks USAGE(XMITQ)"),
            Some(_) => (not_local, "is not a local queue"),
            None => (missing, "is not defined"),
        };
        Err(reason.because(format!("the transmission queue {name} {fault}")))
    }
}
