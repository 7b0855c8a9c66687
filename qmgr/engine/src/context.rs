//! A message's context: who it says put it, and where. It is the queue manager's to set, unless the
//! putter may set it, or pass it on from a message that it has got.

use weir_objects::Authorities;
use weir_types::{
    Descriptor, Handle, Message, MqResult, OpenOptions, Properties, PutOptions, PutRequest, PutStamp, Reason,
    Text, application_type, format,
};

use crate::fetch::Fetch;
use crate::handle::Subject;
use crate::{ConnectionId, Engine, Origin};

/// These have the same bits in an open and in a put.
pub(crate) const GUARDED_CONTEXT: PutOptions = PutOptions::PASS_IDENTITY_CONTEXT
    .union(PutOptions::PASS_ALL_CONTEXT)
    .union(PutOptions::SET_IDENTITY_CONTEXT)
    .union(PutOptions::SET_ALL_CONTEXT);

pub(crate) struct SavedContext {
    origin: Origin,
    descriptor: Descriptor,
    /// Those of the user context.
    properties: Properties,
}

/// Each of the stronger open options includes the weaker.
pub(crate) fn check_opened_for(opened: OpenOptions, asked: PutOptions) -> MqResult<()> {
    let (set_all, set_identity) = (OpenOptions::SET_ALL_CONTEXT, OpenOptions::SET_IDENTITY_CONTEXT);
    let (pass_all, pass_identity) = (OpenOptions::PASS_ALL_CONTEXT, OpenOptions::PASS_IDENTITY_CONTEXT);
    let (sufficient, reason, purpose) = match asked & GUARDED_CONTEXT {
        PutOptions::SET_ALL_CONTEXT => (set_all, Reason::NOT_OPEN_FOR_SET_ALL, "set all"),
        PutOptions::SET_IDENTITY_CONTEXT => {
            (set_all | set_identity, Reason::NOT_OPEN_FOR_SET_IDENT, "set identity")
        }
        PutOptions::PASS_ALL_CONTEXT => (set_all | pass_all, Reason::NOT_OPEN_FOR_PASS_ALL, "pass all"),
        PutOptions::PASS_IDENTITY_CONTEXT => (
            set_all | set_identity | pass_all | pass_identity,
            Reason::NOT_OPEN_FOR_PASS_IDENT,
            "pass identity",
        ),
        _ => return Ok(()),
    };
    if opened.intersects(sufficient) {
        return Ok(());
    }
    Err(reason.because(format!("the handle was not opened to {purpose} context")))
}

impl Engine {
    /// A browse leaves the handle with none.
    pub(crate) fn save_context(&mut self, id: ConnectionId, handle: Handle, fetch: &Fetch) {
        let saved = fetch.head().filter(|_| fetch.is_reserved()).map(|content| SavedContext {
            origin: content.origin.clone(),
            descriptor: content.message.descriptor,
            properties: content
                .message
                .all_properties()
                .filtered(|_, property| property.descriptor.is_user_context),
        });
        self.handle_mut(id, handle).expect("its get has just been made").context = saved.map(Box::new);
    }

    pub(crate) fn set_context(
        &mut self,
        id: ConnectionId,
        origin: &Origin,
        message: &mut Message,
        request: &PutRequest,
    ) -> MqResult<()> {
        let has = |option| request.options.intersects(option);
        let application = self.connections[&id].caller.application;
        let descriptor = &mut message.descriptor;
        let (user, stamp) = match origin {
            _ if has(PutOptions::SET_ALL_CONTEXT) => return Ok(()),
            _ if has(PutOptions::NO_CONTEXT) => (Text::BLANK, PutStamp::NONE),
            Origin::User(user) => {
                (Text::new(user), self.clock.put_stamp(application_type::UNIX, application))
            }
            _ => (Text::BLANK, self.qmgr_stamp()),
        };
        (descriptor.put, descriptor.origin_data) = (stamp, Text::BLANK);
        if has(PutOptions::PASS_IDENTITY_CONTEXT | PutOptions::PASS_ALL_CONTEXT) {
            let SavedContext { descriptor: from, properties, .. } =
                self.saved_context(id, request.context)?;
            (descriptor.user, descriptor.accounting_token, descriptor.identity_data) =
                (from.user, from.accounting_token, from.identity_data);
            if has(PutOptions::PASS_ALL_CONTEXT) {
                (descriptor.put, descriptor.origin_data) = (from.put, from.origin_data);
                message.properties = message.properties.merged(properties)?;
            }
        } else if !has(PutOptions::SET_IDENTITY_CONTEXT) {
            (descriptor.user, descriptor.accounting_token, descriptor.identity_data) =
                (user, [0; 32], Text::BLANK);
        }
        Ok(())
    }

    /// The origin of the message that `source` has got, if that origin may put where `message` is going.
    pub(crate) fn kept_origin(
        &self,
        (id, source): (ConnectionId, Option<Handle>),
        subject: &Subject,
        message: &Message,
    ) -> MqResult<Origin> {
        let (caller, origin) =
            (&self.connections[&id].caller.origin, &self.saved_context(id, source)?.origin);
        if caller != origin {
            self.check_alternate(caller, origin)?;
        }
        let route = subject.route().ok_or_else(|| {
            Reason::OPTIONS_ERROR.because("a message keeps its origin only on its way to a queue")
        })?;
        // Any origin's message may become a dead letter.
        let is_dead_lettered = message.descriptor.format == format::DEAD_LETTER
            && self
                .dead_letter_route()
                .is_ok_and(|dead| (&dead.path, dead.remote) == (&route.path, route.remote));
        if !is_dead_lettered {
            self.check_route_authority(origin, route, Authorities::PUT).map_err(|error| {
                error.reason.because(format!("the message's origin may not put there: {}", error.cause))
            })?;
        }
        Ok(origin.clone())
    }

    fn saved_context(&self, id: ConnectionId, handle: Option<Handle>) -> MqResult<&SavedContext> {
        let object = handle
            .and_then(|handle| self.handle(id, handle, OpenOptions::SAVE_ALL_CONTEXT).ok())
            .ok_or_else(|| {
                Reason::CONTEXT_HANDLE_ERROR
                    .because("context is passed from a handle that was opened with SAVE_ALL_CONTEXT")
            })?;
        object.context.as_deref().ok_or_else(|| {
            Reason::CONTEXT_NOT_AVAILABLE.because("the handle has got no message, or has browsed since")
        })
    }

    pub(crate) fn qmgr_stamp(&mut self) -> PutStamp {
        self.clock.put_stamp(application_type::QMGR, Text::new(self.name.as_str()))
    }
}
