//! MQOPEN, and the dynamic queues that it makes.

use std::sync::Arc;

use weir_objects::{Attr, Authorities, Class, Key, Kind, ObjectType};
use weir_types::{MqResult, Name, OpenOptions, Opened, Reason, Target, Topic};

use crate::authority::needed_to_open;
use crate::handle::{OpenObject, Subject};
use crate::resolve::Route;
use crate::topics::parse_selector;
use crate::{ConnectionId, Engine, Origin, QueueId};

const DYNAMIC_PREFIX_LENGTH_MAX: usize = 32;
const READING: OpenOptions = OpenOptions::ANY_INPUT.union(OpenOptions::BROWSE);
const ACCESS: OpenOptions =
    READING.union(OpenOptions::OUTPUT).union(OpenOptions::INQUIRE).union(OpenOptions::SET);

impl Engine {
    pub(crate) fn open(
        &mut self,
        id: ConnectionId,
        target: &Target,
        options: OpenOptions,
    ) -> MqResult<Opened> {
        check_options(options)?;
        self.fail_if_quiescing(options.contains(OpenOptions::FAIL_IF_QUIESCING))?;
        self.check_room_for_handles(id, 1)?;
        let (opened, named) = match *target {
            Target::Queue { name, qmgr, ref dynamic_name, ref alternate_user, ref selector } => {
                let details = (dynamic_name.as_deref(), alternate_user.as_deref(), selector.as_str());
                (self.open_queue(id, (name, qmgr), details, options), (name, qmgr))
            }
            Target::Topic(ref topic) => (self.open_topic(id, topic, options), (topic.object, Name::BLANK)),
            Target::Namelist(name) => {
                (self.open_other(id, Class::Namelist, name, options), (name, Name::BLANK))
            }
            Target::Process(name) => {
                (self.open_other(id, Class::Process, name, options), (name, Name::BLANK))
            }
            Target::Qmgr => (self.open_other(id, Class::Qmgr, Name::BLANK, options), Default::default()),
        };
        opened.inspect_err(|error| self.raise_refusal(Some(id), named, error))
    }

    fn open_other(
        &mut self,
        id: ConnectionId,
        class: Class,
        name: Name,
        options: OpenOptions,
    ) -> MqResult<Opened> {
        if options & ACCESS != OpenOptions::INQUIRE {
            return Err(
                Reason::OPTION_NOT_VALID_FOR_TYPE.because(format!("a {class} is opened only to inquire"))
            );
        }
        let (key, origin) = (Key::new(class, name.as_str()), self.connections[&id].caller.origin.clone());
        if self.object(&key).is_none() {
            return Err(Reason::UNKNOWN_OBJECT_NAME.because(format!("{} has no {class} {name:?}", self.name)));
        }
        self.check_authority(&origin, (ObjectType::guarding(class, None), &key.name), Authorities::INQ)?;
        Ok(self.opened(id, OpenObject::new(key, Subject::Definition, options, origin), (name, Name::BLANK)))
    }

    /// What is inquired is the nearest topic object.
    fn open_topic(&mut self, id: ConnectionId, topic: &Topic, options: OpenOptions) -> MqResult<Opened> {
        if options.intersects(READING | OpenOptions::SET) {
            return Err(Reason::OPTION_NOT_VALID_FOR_TYPE
                .because("a topic is opened to publish, and read by subscribing"));
        }
        let (subject, origin) =
            self.aim_at_topic(&self.connections[&id].caller.origin, topic, needed_to_open(options))?;
        let lineage = self.lineage(subject.topic().expect("it is a topic"));
        let key = Key::new(Class::Topic, lineage.nearest().name());
        let opened =
            self.opened(id, OpenObject::new(key, subject, options, origin), (topic.object, Name::BLANK));
        Ok(Opened { puts_asynchronously: lineage.is(Attr::DEFPRESP, "ASYNC"), ..opened })
    }

    /// `needed` is what a queue would need.
    pub(crate) fn aim_at_topic(
        &self,
        caller: &Origin,
        topic: &Topic,
        needed: Authorities,
    ) -> MqResult<(Subject, Origin)> {
        let (string, origin) =
            (self.topic_string(topic)?, self.acting_as(caller, topic.alternate_user.as_deref())?);
        self.check_topic_authority(&origin, &string, needed)?;
        if needed.contains(Authorities::PUT) {
            self.check_publishable(&string)?;
        }
        Ok((Subject::Topic(string.into()), origin))
    }

    fn open_queue(
        &mut self,
        id: ConnectionId,
        (name, qmgr): (Name, Name),
        (dynamic_name, alternate_user, selector): (Option<&str>, Option<&str>, &str),
        options: OpenOptions,
    ) -> MqResult<Opened> {
        let selector = parse_selector(selector, Reason::SELECTOR_SYNTAX_ERROR)?;
        if selector.is_some() && !options.intersects(READING) {
            return Err(
                Reason::SELECTOR_INVALID_FOR_TYPE.because("a selector needs a handle for input or browsing")
            );
        }
        let (mut route, mut named) = (self.route_for(name, qmgr, options)?, (name, qmgr));
        let origin = self.authorize(
            &self.connections[&id].caller.origin,
            alternate_user,
            &route,
            needed_to_open(options),
        )?;
        let created_queue = self.queue(route.target()).settings.kind == Kind::QModel;
        if created_queue {
            route = Route::direct(self.create_dynamic_queue(
                route.target(),
                dynamic_name.unwrap_or("AMQ.*"),
                &origin,
            )?);
            named = (self.queue(route.target()).settings.name, Name::BLANK);
        }
        let (target, opened) = (route.target(), self.open_route(id, route, named, options, origin)?);
        let selection = selector.as_ref().and_then(|selector| selector.as_selection());
        let sifting = selector.filter(|_| selection.is_none());
        self.queue_mut(target).views.open((id, opened.handle), sifting, options.contains(OpenOptions::CO_OP));
        let object = self.handle_mut(id, opened.handle).expect("it has just been added");
        (object.created_queue, object.selection) = (created_queue, selection.map(Box::new));
        Ok(opened)
    }

    /// No authority is checked here.
    pub(crate) fn open_route(
        &mut self,
        id: ConnectionId,
        route: Route,
        named: (Name, Name),
        mut options: OpenOptions,
        origin: Origin,
    ) -> MqResult<Opened> {
        let (target, first) = (route.target(), Arc::clone(&self.queue(route.first()).object));
        if options.intersects(OpenOptions::ANY_INPUT) {
            options = (options - OpenOptions::ANY_INPUT) | self.grant_input(target, options)?;
        }
        let (resolved_queue, resolved_qmgr) =
            self.resolved_names(&route, options.contains(OpenOptions::RESOLVE_LOCAL_Q));
        let opened = self.opened(
            id,
            OpenObject::new(first.key(), Subject::Queue(route.into()), options, origin),
            named,
        );
        if options.intersects(OpenOptions::ANY_INPUT) && self.queue(target).opens.input == 1 {
            self.trigger_initiated_by(target);
        }
        // A queue manager alias has no DEFREADA. The context that is saved is the last message's to be fetched.
        let reads_ahead = match first.shown(Attr::DEFREADA).concat().as_str() {
            "YES" => !options.contains(OpenOptions::NO_READ_AHEAD),
            "NO" => options.contains(OpenOptions::READ_AHEAD),
            _ => false,
        } && options.intersects(READING)
            && !options.contains(OpenOptions::SAVE_ALL_CONTEXT);
        let puts_asynchronously = first.is(Attr::DEFPRESP, "ASYNC");
        Ok(Opened { resolved_queue, resolved_qmgr, puts_asynchronously, reads_ahead, ..opened })
    }

    fn opened(&mut self, id: ConnectionId, object: OpenObject, named @ (name, _): (Name, Name)) -> Opened {
        Opened {
            topic: object.subject.topic().map(ToString::to_string),
            handle: self.add_handle(id, OpenObject { named, ..object }),
            name,
            resolved_queue: name,
            resolved_qmgr: self.name,
            puts_asynchronously: false,
            reads_ahead: false,
        }
    }

    pub(crate) fn route_for(&self, name: Name, qmgr: Name, options: OpenOptions) -> MqResult<Route> {
        let reads = options.intersects(READING);
        let not_local = || {
            Reason::OPTION_NOT_VALID_FOR_TYPE.because(format!("{name} is remote, so it can only be put to"))
        };
        let definition = self.queue_named(name).filter(|(_, queue)| queue.settings.kind == Kind::QRemote);
        match definition.filter(|_| self.is_local(qmgr)) {
            Some(_) if reads => Err(not_local()),
            // Inquire and set concern the definition, wherever it leads.
            Some((id, _)) if !options.contains(OpenOptions::OUTPUT) => Ok(Route::direct(id)),
            _ => {
                let route = self.resolve(name, qmgr)?;
                if reads && route.topic.is_some() {
                    return Err(Reason::OPTION_NOT_VALID_FOR_TYPE
                        .because(format!("{name} is an alias of a topic, which is read by subscribing")));
                }
                let sets_elsewhere = options.contains(OpenOptions::SET) && !self.is_local(qmgr);
                if route.remote.is_some() && reads || sets_elsewhere { Err(not_local()) } else { Ok(route) }
            }
        }
    }

    fn grant_input(&self, id: QueueId, options: OpenOptions) -> MqResult<OpenOptions> {
        let queue = self.queue(id);
        let exclusive = options.contains(OpenOptions::INPUT_EXCLUSIVE)
            || options.contains(OpenOptions::INPUT_AS_Q_DEF) && queue.object.is(Attr::DEFSOPT, "EXCL")
            || queue.object.is(Attr::SHARE, "NO");
        if queue.opens.exclusive || exclusive && queue.opens.input > 0 {
            let name = queue.settings.name;
            return Err(Reason::OBJECT_IN_USE
                .because(format!("{name} is already open for input, and one use is exclusive")));
        }
        Ok(if exclusive { OpenOptions::INPUT_EXCLUSIVE } else { OpenOptions::INPUT_SHARED })
    }

    pub(crate) fn create_dynamic_queue(
        &mut self,
        model: QueueId,
        pattern: &str,
        creator: &Origin,
    ) -> MqResult<QueueId> {
        let text = match pattern.trim_end_matches(' ').strip_suffix('*') {
            Some(prefix) if prefix.len() <= DYNAMIC_PREFIX_LENGTH_MAX => {
                format!("{prefix}{:016X}", self.ids.unique())
            }
            _ => pattern.into(),
        };
        let name = text.parse::<Name>().ok().filter(|name| !name.is_blank()).ok_or_else(|| {
            Reason::DYNAMIC_Q_NAME_ERROR
                .because("a dynamic queue's name is a name, or up to 32 of its characters and a *")
        })?;
        if self.queue_ids.contains_key(&name) {
            return Err(Reason::OBJECT_ALREADY_EXISTS.because(format!("there is already a queue {name}")));
        }
        let model = &self.queue(model).object;
        let queue =
            model.copy_as(Kind::QLocal, name.as_str()).with(Attr::DEFTYPE, model.number(Attr::DEFTYPE));
        let record = self.creator_record(creator, &queue);
        self.define(queue);
        let id = self.queue_ids[&name];
        match record {
            Some(_) if self.queue(id).settings.is_temporary => {
                self.queue_mut(id).creator = Some(creator.user().into())
            }
            Some(record) => self.define(record),
            None => {}
        }
        Ok(id)
    }
}

fn check_options(options: OpenOptions) -> MqResult<()> {
    let context = OpenOptions::from_bits_retain(crate::context::GUARDED_CONTEXT.bits());
    let exclusive = [
        OpenOptions::ANY_INPUT,
        OpenOptions::READ_AHEAD | OpenOptions::NO_READ_AHEAD,
        OpenOptions::BIND_ON_OPEN | OpenOptions::BIND_NOT_FIXED | OpenOptions::BIND_ON_GROUP,
    ];
    let fault = if !OpenOptions::all().contains(options) {
        "an open option is not one that Weir supports"
    } else if !options.intersects(ACCESS) {
        "an open must be for input, browsing, output, inquiring or setting"
    } else if exclusive.iter().any(|&set| (options & set).bits().count_ones() > 1) {
        "an open takes only one option each for input, read-ahead and binding"
    } else if options.intersects(context) && !options.contains(OpenOptions::OUTPUT) {
        "an option to set or pass context needs OUTPUT"
    } else if options.contains(OpenOptions::SAVE_ALL_CONTEXT) && !options.intersects(OpenOptions::ANY_INPUT) {
        "SAVE_ALL_CONTEXT needs an input option"
    } else if options.contains(OpenOptions::CO_OP) && !options.contains(OpenOptions::BROWSE) {
        "CO_OP needs BROWSE"
    } else {
        return Ok(());
    };
    Err(Reason::OPTIONS_ERROR.because(fault))
}
