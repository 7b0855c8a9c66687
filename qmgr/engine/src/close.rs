//! MQCLOSE, and the dynamic queues that it deletes.

use weir_objects::{Attr, Authorities, Kind, ObjectType};
use weir_types::pcf::{Data, selector};
use weir_types::{CloseOptions, Handle, MqResult, OpenOptions, Reason};

use crate::handle::{OpenObject, Subject};
use crate::trigger::Cause;
use crate::{ConnectionId, Engine, Refused};

impl Engine {
    /// Returns any warning.
    pub(crate) fn close(
        &mut self,
        id: ConnectionId,
        handle: Handle,
        options: CloseOptions,
    ) -> MqResult<Option<Reason>> {
        // QUIESCE concerns what the client has read ahead.
        let (object, options) = (self.any_handle(id, handle)?, options - CloseOptions::QUIESCE);
        if !CloseOptions::all().contains(options) || options.bits().count_ones() > 1 {
            return Err(Reason::OPTIONS_ERROR
                .because("a close takes one of DELETE, DELETE_PURGE, KEEP_SUB and REMOVE_SUB, or none"));
        }
        let (is_valid, created_queue) = (object.invalid.is_none(), object.created_queue);
        let deletes = match object.subject {
            Subject::Subscription(subscription) => {
                self.close_subscription(subscription, options).map(|()| false)?
            }
            _ => is_valid && self.close_deletes(object, options)?,
        };
        if deletes && !created_queue {
            self.check_delete_authority(id, handle)?;
        }
        if is_valid {
            self.release_handle(id, handle);
        }
        let object = self.connection_mut(id).handles.remove(&handle).expect("it was just found");
        match object.route().filter(|_| is_valid).map(|route| route.target()) {
            Some(queue) if deletes => {
                let is_permanent = !self.queue(queue).settings.is_temporary;
                self.delete(&object.key);
                if is_permanent {
                    self.delete_records_of_queue(&object.key.name);
                }
            }
            Some(queue) if object.options.intersects(OpenOptions::ANY_INPUT) => {
                self.trigger_for_backlog(queue, Cause::ReaderLeft)
            }
            _ => {}
        }
        self.delete_abandoned_queues();
        Ok(object.unfinished.warning_at_close())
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
        let queue = object.route().map(|route| self.queue(route.first()));
        let name = &object.key.name;
        match queue.filter(|queue| queue.settings.kind == Kind::QLocal) {
            Some(queue) if queue.settings.is_temporary && object.created_queue => Ok(true),
            _ if options.is_empty() => Ok(false),
            Some(queue)
                if queue.object.is(Attr::DEFTYPE, "PERMDYN")
                    && options.intersects(CloseOptions::DELETE | CloseOptions::DELETE_PURGE) =>
            {
                if queue.held > 0 || queue.depth() > 0 && options == CloseOptions::DELETE {
                    return Err(
                        Reason::Q_NOT_EMPTY.because(format!("{name} has messages or uncommitted work"))
                    );
                }
                Ok(true)
            }
            _ => Err(Reason::OPTION_NOT_VALID_FOR_TYPE
                .because(format!("that close option does not apply to {name}"))),
        }
    }

    pub(crate) fn close_all(&mut self, id: ConnectionId) {
        while let Some((&handle, _)) = self.connections[&id].handles.first_key_value() {
            self.close(id, handle, CloseOptions::empty())
                .expect("a plain close of an open handle cannot fail");
        }
    }
}
