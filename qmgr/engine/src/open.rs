//! MQOPEN and MQCLOSE, and the dynamic queues that they make and delete.

use std::sync::Arc;

use weir_objects::{Attr, Authorities, Class, Key, Kind, ObjectType};
use weir_types::pcf::{Data, selector};
use weir_types::{CloseOptions, Handle, MqError, MqResult, Name, OpenOptions, Opened, Reason, Target};

use crate::authority::needed_to_open;
use crate::resolve::Route;
use crate::trigger::Cause;
use crate::{ConnectionId, Engine, Origin, Position, QueueId, Refused};

const DYNAMIC_PREFIX_LENGTH_MAX: usize = 32;

pub(crate) struct OpenObject {
    pub key: Key,
    /// `None` unless the object is a queue.
    pub route: Option<Arc<Route>>,
    /// Holds INPUT_SHARED or INPUT_EXCLUSIVE as it was granted, never INPUT_AS_Q_DEF.
    pub options: OpenOptions,
    /// Whose authority it was opened with, which its messages carry.
    pub origin: Origin,
    pub created_queue: bool,
    pub cursor: Option<Position>,
    /// What every call but a close now gives.
    pub invalid: Option<MqError>,
}

impl Engine {
    pub(crate) fn open(
        &mut self,
        id: ConnectionId,
        target: &Target,
        options: OpenOptions,
    ) -> MqResult<Opened> {
        check_options(options)?;
        self.fail_if_quiescing(options.contains(OpenOptions::FAIL_IF_QUIESCING))?;
        let handles_max = self.limits.handles_max;
        if self.connections[&id].handles.len() >= handles_max {
            return Err(Reason::HANDLE_NOT_AVAILABLE
                .because(format!("this connection has MAXHANDS({handles_max}) handles open")));
        }
        let (object, resolved) = match target {
            Target::Queue { name, qmgr, dynamic_name, alternate_user, .. } => self.open_queue(
                id,
                (*name, *qmgr),
                dynamic_name.as_deref(),
                alternate_user.as_deref(),
                options,
            )?,
            Target::Process(name) => {
                (self.open_other(id, Key::new(Class::Process, name.as_str()), options)?, (*name, self.name))
            }
            Target::Topic(_) | Target::Namelist(_) => {
                return Err(Reason::FUNCTION_NOT_SUPPORTED.because("Weir cannot open that"));
            }
            Target::Qmgr => {
                (self.open_other(id, Key::new(Class::Qmgr, ""), options)?, (Name::BLANK, self.name))
            }
        };
        let name = match target {
            Target::Queue { name, .. } if !object.created_queue => *name,
            _ => resolved.0,
        };
        let connection = self.connection_mut(id);
        // Numbers are not reused until they wrap, so a stale handle is an error and not another queue.
        while connection.last_handle.0 == 0 || connection.handles.contains_key(&connection.last_handle) {
            connection.last_handle.0 = connection.last_handle.0.wrapping_add(1);
        }
        let handle = connection.last_handle;
        connection.last_handle.0 = handle.0.wrapping_add(1);
        connection.handles.insert(handle, object);
        Ok(Opened {
            handle,
            name,
            resolved_queue: resolved.0,
            resolved_qmgr: resolved.1,
            topic: None,
            puts_asynchronously: false,
            reads_ahead: false,
        })
    }

    fn open_other(&mut self, id: ConnectionId, key: Key, options: OpenOptions) -> MqResult<OpenObject> {
        if options - OpenOptions::FAIL_IF_QUIESCING != OpenOptions::INQUIRE {
            return Err(Reason::OPTION_NOT_VALID_FOR_TYPE
                .because(format!("a {} is opened only to inquire", key.class)));
        }
        if self.object(&key).is_none() {
            return Err(Reason::UNKNOWN_OBJECT_NAME
                .because(format!("{} has no {} {:?}", self.name, key.class, key.name)));
        }
        let origin = self.connections[&id].caller.origin.clone();
        self.check_authority(&origin, (ObjectType::guarding(key.class, None), &key.name), Authorities::INQ)
            .inspect_err(|error| self.raise_refusal(Some(id), (Name::BLANK, Name::BLANK), error))?;
        Ok(OpenObject {
            key,
            route: None,
            options,
            origin,
            created_queue: false,
            cursor: None,
            invalid: None,
        })
    }

    fn open_queue(
        &mut self,
        id: ConnectionId,
        (name, qmgr): (Name, Name),
        dynamic_name: Option<&str>,
        alternate_user: Option<&str>,
        mut options: OpenOptions,
    ) -> MqResult<(OpenObject, (Name, Name))> {
        let permitted = self.route_for(name, qmgr, options).and_then(|route| {
            let caller = &self.connections[&id].caller.origin;
            Ok((self.authorize(caller, alternate_user, &route, needed_to_open(options))?, route))
        });
        let (origin, mut route) =
            permitted.inspect_err(|error| self.raise_refusal(Some(id), (name, qmgr), error))?;
        let created_queue = self.queue(route.target()).settings.kind == Kind::QModel;
        if created_queue {
            route = Route::direct(self.create_dynamic_queue(
                route.target(),
                dynamic_name.unwrap_or("AMQ.*"),
                &origin,
            )?);
        }
        let target = route.target();
        if options.intersects(OpenOptions::ANY_INPUT) {
            options = (options - OpenOptions::ANY_INPUT) | self.grant_input(target, options)?;
        }
        self.count_handle(&route, options, 1);
        if options.intersects(OpenOptions::ANY_INPUT) && self.queue(target).opens.input == 1 {
            self.trigger_initiated_by(target);
        }
        let local = (self.queue(target).settings.name, self.name);
        let resolved =
            route.remote.filter(|_| !options.contains(OpenOptions::RESOLVE_LOCAL_Q)).unwrap_or(local);
        let key = self.queue(route.first()).object.key();
        Ok((
            OpenObject {
                key,
                route: Some(Arc::new(route)),
                options,
                origin,
                created_queue,
                cursor: None,
                invalid: None,
            },
            resolved,
        ))
    }

    pub(crate) fn route_for(&self, name: Name, qmgr: Name, options: OpenOptions) -> MqResult<Route> {
        let reads = options.intersects(OpenOptions::ANY_INPUT | OpenOptions::BROWSE);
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

    fn count_handle(&mut self, route: &Route, options: OpenOptions, step: i32) {
        let add =
            |count: &mut u32, applies: bool| *count = count.strict_add_signed(if applies { step } else { 0 });
        for id in &route.path {
            let Some(queue) = self.queues.get_mut(id) else { continue };
            add(&mut queue.opens.all, true);
            if *id == route.target() {
                add(&mut queue.opens.input, options.intersects(OpenOptions::ANY_INPUT));
                add(&mut queue.opens.output, options.contains(OpenOptions::OUTPUT));
                if options.contains(OpenOptions::INPUT_EXCLUSIVE) {
                    queue.opens.exclusive = step > 0;
                }
            }
        }
    }

    fn create_dynamic_queue(&mut self, model: QueueId, pattern: &str, creator: &Origin) -> MqResult<QueueId> {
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

    pub(crate) fn close(&mut self, id: ConnectionId, handle: Handle, options: CloseOptions) -> MqResult<()> {
        let object = self.connections[&id].handles.get(&handle).ok_or_else(no_such_handle)?;
        let deletes = self.close_deletes(object, options)?;
        if deletes && !object.created_queue {
            self.check_delete_authority(id, handle)?;
        }
        let object = self.connection_mut(id).handles.remove(&handle).expect("it was just found");
        let Some(route) = object.route.filter(|_| object.invalid.is_none()) else { return Ok(()) };
        self.count_handle(&route, object.options, -1);
        if deletes {
            let is_permanent = !self.queue(route.target()).settings.is_temporary;
            self.delete(&object.key);
            if is_permanent {
                self.delete_records_of_queue(&object.key.name);
            }
        } else if object.options.intersects(OpenOptions::ANY_INPUT) {
            self.trigger_for_backlog(route.target(), Cause::ReaderLeft);
        }
        Ok(())
    }

    fn check_delete_authority(&mut self, id: ConnectionId, handle: Handle) -> MqResult<()> {
        let connection = &self.connections[&id];
        let (OpenObject { origin, key, .. }, application) =
            (&connection.handles[&handle], connection.caller.application);
        let Err(error) = self.check_authority(origin, (ObjectType::Queue, &key.name), Authorities::DLT)
        else {
            return Ok(());
        };
        let (user, queue) = (origin.user().to_owned(), (selector::Q_NAME, Data::padded(&key.name, 48)));
        self.raise_not_authorized(Refused::Close, &user, &application.to_text(), vec![queue]);
        Err(error)
    }

    fn close_deletes(&self, object: &OpenObject, options: CloseOptions) -> MqResult<bool> {
        if !CloseOptions::all().contains(options) || options.is_all() {
            return Err(Reason::OPTIONS_ERROR.because("a close takes DELETE, DELETE_PURGE or neither"));
        }
        if object.invalid.is_some() {
            return Ok(false);
        }
        let queue = object.route.as_ref().map(|route| self.queue(route.first()));
        let name = &object.key.name;
        match queue.filter(|queue| queue.settings.kind == Kind::QLocal) {
            Some(queue) if queue.settings.is_temporary && object.created_queue => Ok(true),
            _ if options.is_empty() => Ok(false),
            Some(queue) if queue.object.is(Attr::DEFTYPE, "PERMDYN") => {
                if queue.held > 0 || queue.depth() > 0 && options == CloseOptions::DELETE {
                    return Err(
                        Reason::Q_NOT_EMPTY.because(format!("{name} has messages or uncommitted work"))
                    );
                }
                Ok(true)
            }
            _ => Err(Reason::OPTION_NOT_VALID_FOR_TYPE.because(format!("a close cannot delete {name}"))),
        }
    }

    pub(crate) fn close_all(&mut self, id: ConnectionId) {
        while let Some((&handle, _)) = self.connections[&id].handles.first_key_value() {
            self.close(id, handle, CloseOptions::empty())
                .expect("a plain close of an open handle cannot fail");
        }
    }

    /// Handles that lead through `queue` stop counting as open, and give `error` until they are closed.
    pub(crate) fn invalidate_handles(&mut self, queue: QueueId, error: &MqError) {
        let mut released = Vec::new();
        for object in self.connections.values_mut().flat_map(|connection| connection.handles.values_mut()) {
            let Some(route) = object.route.as_ref().filter(|route| route.path.contains(&queue)) else {
                continue;
            };
            // A temporary queue must stay tied to its creator, or nothing would delete it.
            let keeps_its_queue = object.created_queue && error.reason != Reason::Q_DELETED;
            if object.invalid.is_none() && !keeps_its_queue {
                released.push((Arc::clone(route), object.options));
                object.invalid = Some(error.clone());
            }
        }
        released.iter().for_each(|(route, options)| self.count_handle(route, *options, -1));
    }

    /// A valid handle that was opened with one of `needed`.
    pub(crate) fn handle(
        &self,
        id: ConnectionId,
        handle: Handle,
        needed: OpenOptions,
    ) -> MqResult<&OpenObject> {
        let object = self.connections[&id].handles.get(&handle).ok_or_else(no_such_handle)?;
        if let Some(error) = &object.invalid {
            return Err(error.clone());
        }
        if object.options.intersects(needed) {
            return Ok(object);
        }
        let (reason, purpose) = match needed {
            OpenOptions::OUTPUT => (Reason::NOT_OPEN_FOR_OUTPUT, "output"),
            OpenOptions::BROWSE => (Reason::NOT_OPEN_FOR_BROWSE, "browsing"),
            OpenOptions::INQUIRE => (Reason::NOT_OPEN_FOR_INQUIRE, "inquiring"),
            OpenOptions::SET => (Reason::NOT_OPEN_FOR_SET, "setting"),
            OpenOptions::SET_ALL_CONTEXT => (Reason::NOT_OPEN_FOR_SET_ALL, "setting all context"),
            _ if needed.contains(OpenOptions::SET_IDENTITY_CONTEXT) => {
                (Reason::NOT_OPEN_FOR_SET_IDENT, "setting identity")
            }
            _ => (Reason::NOT_OPEN_FOR_INPUT, "input"),
        };
        Err(reason.because(format!("{} was not opened for {purpose}", object.key.name)))
    }
}

impl OpenObject {
    /// Only a queue can be opened for anything but inquiry.
    pub fn queue_route(&self) -> Arc<Route> {
        Arc::clone(self.route.as_ref().expect("the handle is open for a queue's verb"))
    }
}

fn check_options(options: OpenOptions) -> MqResult<()> {
    let access = OpenOptions::ANY_INPUT
        | OpenOptions::BROWSE
        | OpenOptions::OUTPUT
        | OpenOptions::INQUIRE
        | OpenOptions::SET;
    let context = OpenOptions::SET_IDENTITY_CONTEXT | OpenOptions::SET_ALL_CONTEXT;
    let fault = if !OpenOptions::all().contains(options) {
        "an open option is not one that Weir supports"
    } else if !options.intersects(access) {
        "an open must be for input, browsing, output, inquiring or setting"
    } else if (options & OpenOptions::ANY_INPUT).bits().count_ones() > 1 {
        "an open takes only one input option"
    } else if options.intersects(context) && !options.contains(OpenOptions::OUTPUT) {
        "a context option needs OUTPUT"
    } else {
        return Ok(());
    };
    Err(Reason::OPTIONS_ERROR.because(fault))
}

fn no_such_handle() -> MqError {
    Reason::HOBJ_ERROR.because("the handle is not open")
}
