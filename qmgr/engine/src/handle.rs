//! Handles: what a connection has open, and what each may be used for.

use std::sync::Arc;

use jiff::Timestamp;
use weir_objects::Key;
use weir_types::{Handle, MqError, MqResult, Name, OpenOptions, Reason, Selection};

use crate::context::SavedContext;
use crate::get::Cursor;
use crate::grouping::Unfinished;
use crate::resolve::Route;
use crate::topics::SubscriptionId;
use crate::{ConnectionId, Engine, Origin, QueueId};

#[derive(Clone)]
pub(crate) enum Subject {
    Queue(Arc<Route>),
    /// The whole topic string.
    Topic(Arc<str>),
    Subscription(SubscriptionId),
    /// An object that can only be inquired.
    Definition,
}

pub(crate) struct OpenObject {
    pub key: Key,
    pub subject: Subject,
    /// The object and the queue manager, as they would be named to open it again.
    pub named: (Name, Name),
    /// Holds INPUT_SHARED or INPUT_EXCLUSIVE as it was granted, never INPUT_AS_Q_DEF.
    pub options: OpenOptions,
    /// Whose authority it was opened with, which its messages carry.
    pub origin: Origin,
    pub created_queue: bool,
    pub cursor: Cursor,
    pub unfinished: Unfinished,
    /// What its selector asks, if that only compares ids.
    pub selection: Option<Box<Selection>>,
    pub context: Option<Box<SavedContext>>,
    /// How many it has made, and when it made the last.
    pub publications: (u64, Option<Timestamp>),
    /// What every call but a close now gives.
    pub invalid: Option<MqError>,
}

impl Subject {
    pub fn route(&self) -> Option<&Arc<Route>> {
        if let Self::Queue(route) = self { Some(route) } else { None }
    }

    /// A topic's, or that of an alias of one.
    pub fn topic(&self) -> Option<&Arc<str>> {
        match self {
            Self::Topic(topic) => Some(topic),
            other => other.route()?.topic.as_ref(),
        }
    }
}

impl OpenObject {
    pub fn new(key: Key, subject: Subject, options: OpenOptions, origin: Origin) -> Self {
        let (named, cursor, unfinished, selection, context, publications, invalid) = Default::default();
        Self {
            key,
            subject,
            named,
            options,
            origin,
            created_queue: false,
            cursor,
            unfinished,
            selection,
            context,
            publications,
            invalid,
        }
    }

    pub fn route(&self) -> Option<&Arc<Route>> {
        self.subject.route()
    }
}

impl Engine {
    pub(crate) fn check_room_for_handles(&self, id: ConnectionId, count: usize) -> MqResult<()> {
        match self.limits.handles_max {
            limit if self.connections[&id].handles.len() + count <= limit => Ok(()),
            limit => Err(Reason::HANDLE_NOT_AVAILABLE
                .because(format!("this connection has MAXHANDS({limit}) handles open"))),
        }
    }

    pub(crate) fn add_handle(&mut self, id: ConnectionId, object: OpenObject) -> Handle {
        self.count_handle(&object.subject, object.options, 1);
        let connection = self.connection_mut(id);
        // Numbers are not reused until they wrap, so a stale handle is an error and not another queue.
        while connection.last_handle.0 == 0 || connection.handles.contains_key(&connection.last_handle) {
            connection.last_handle.0 = connection.last_handle.0.wrapping_add(1);
        }
        let handle = connection.last_handle;
        connection.last_handle.0 = handle.0.wrapping_add(1);
        connection.handles.insert(handle, object);
        handle
    }

    /// The handle stops counting as open.
    pub(crate) fn release_handle(&mut self, id: ConnectionId, handle: Handle) {
        let OpenObject { subject, options, .. } = &self.connections[&id].handles[&handle];
        let (subject, options) = (subject.clone(), *options);
        self.count_handle(&subject, options, -1);
        subject.route().into_iter().for_each(|route| self.close_view(route.target(), (id, handle)));
    }

    fn count_handle(&mut self, subject: &Subject, options: OpenOptions, step: i32) {
        if let Some(topic) = subject.topic().filter(|_| options.contains(OpenOptions::OUTPUT)) {
            self.count_publisher(topic, step);
        }
        let Some(route) = subject.route() else { return };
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

    /// Handles that lead through `queue` stop counting as open, and give `error` until they are closed.
    pub(crate) fn invalidate_handles(&mut self, queue: QueueId, error: &MqError) {
        let mut released = Vec::new();
        for (&id, connection) in &mut self.connections {
            for (&handle, object) in &mut connection.handles {
                // A temporary queue must stay tied to its creator, or nothing would delete it.
                let keeps_its_queue = object.created_queue && error.reason != Reason::Q_DELETED;
                let is_upset = object.route().is_some_and(|route| route.path.contains(&queue));
                if is_upset && object.invalid.is_none() && !keeps_its_queue {
                    released.push((id, handle));
                    object.invalid = Some(error.clone());
                }
            }
        }
        released.into_iter().for_each(|(id, handle)| self.release_handle(id, handle));
    }

    pub(crate) fn any_handle(&self, id: ConnectionId, handle: Handle) -> MqResult<&OpenObject> {
        self.connections[&id]
            .handles
            .get(&handle)
            .ok_or_else(|| Reason::HOBJ_ERROR.because("the handle is not open"))
    }

    pub(crate) fn handle_mut(&mut self, id: ConnectionId, handle: Handle) -> Option<&mut OpenObject> {
        self.connection_mut(id).handles.get_mut(&handle)
    }

    /// A valid handle that was opened with one of `needed`.
    pub(crate) fn handle(
        &self,
        id: ConnectionId,
        handle: Handle,
        needed: OpenOptions,
    ) -> MqResult<&OpenObject> {
        let object = self.any_handle(id, handle)?;
        if let Some(error) = &object.invalid {
            return Err(error.clone());
        }
        if object.options.intersects(needed) {
            return Ok(object);
        }
        let (reason, purpose) = match needed {
            _ if let Subject::Subscription(_) = object.subject => {
                (Reason::HOBJ_ERROR, "that: it is a subscription")
            }
            OpenOptions::OUTPUT => (Reason::NOT_OPEN_FOR_OUTPUT, "output"),
            OpenOptions::BROWSE => (Reason::NOT_OPEN_FOR_BROWSE, "browsing"),
            OpenOptions::INQUIRE => (Reason::NOT_OPEN_FOR_INQUIRE, "inquiring"),
            OpenOptions::SET => (Reason::NOT_OPEN_FOR_SET, "setting"),
            _ => (Reason::NOT_OPEN_FOR_INPUT, "input"),
        };
        Err(reason.because(format!("{} was not opened for {purpose}", object.key.name)))
    }
}
