//! MQCB and MQCTL.

mod dispatch;
mod notify;
mod state;

use std::sync::Arc;
use std::thread;

use weir_client::MqResult;

use crate::abi::*;
use crate::connection::Connection;
use crate::get::Getting;
use crate::outcome::{ensure, ensure_options, fail};
use crate::pointer::Pointer;
pub use state::Callbacks;
use state::{Callback, Consumer, Phase};

/// As much as a C program's thread has by default.
const STACK_BYTES: usize = 8 << 20;

pub fn mqcb(
    connection: i32,
    operation: i32,
    description: Pointer<MQCBD>,
    object: i32,
    descriptor: Pointer<MQMD>,
    options: Pointer<MQGMO>,
) -> MqResult<()> {
    const REGISTER_SUSPENDED: i32 = MQOP_REGISTER | MQOP_SUSPEND;
    const REGISTER_RESUMED: i32 = MQOP_REGISTER | MQOP_RESUME;
    let connection = Connection::find(connection)?;
    let is_described = operation & MQOP_REGISTER != 0 || !description.is_null();
    let description = if is_described { description.read(MQRC_CBD_ERROR)? } else { MQCBD::DEFAULT };
    let is_consumer = description.CallbackType == MQCBT_MESSAGE_CONSUMER;
    let is_known = is_consumer || description.CallbackType == MQCBT_EVENT_HANDLER;
    ensure(is_known, MQRC_CALLBACK_TYPE_ERROR, "a callback is a message consumer or an event handler")?;
    let opened = connection.with(|link| is_consumer.then(|| link.opened(object).cloned()).transpose())?;
    let not_registered = || fail(MQRC_CALLBACK_NOT_REGISTERED, "no such callback is registered");
    match (operation, opened) {
        (MQOP_REGISTER | REGISTER_SUSPENDED | REGISTER_RESUMED, Some(opened)) => {
            let callback = Callback::new(&description, object)?;
            let (getting, descriptor, options) =
                read_request(&connection, &description, descriptor, options)?;
            let (handle, queue, is_suspended) =
                (opened.handle, opened.resolved_queue, operation == REGISTER_SUSPENDED);
            connection.add_consumer(Consumer {
                callback,
                handle,
                queue,
                getting,
                descriptor,
                options,
                is_suspended,
                retry_at: None,
                idle_at: None,
            });
        }
        (MQOP_REGISTER, None) => {
            let callback = Callback::new(&description, MQHO_NONE)?;
            let replaced = connection.callbacks.state.lock().event_handler.replace(Arc::clone(&callback));
            connection.welcome(&callback, replaced);
        }
        (MQOP_DEREGISTER, Some(_)) => connection.forget_consumer(object).ok_or_else(not_registered)?,
        (MQOP_DEREGISTER, None) => {
            let handler = connection.callbacks.state.lock().event_handler.take();
            connection.dismiss(handler.ok_or_else(not_registered)?);
        }
        (MQOP_SUSPEND | MQOP_RESUME, Some(_)) => {
            let mut state = connection.callbacks.state.lock();
            let consumer = state.consumer(object).ok_or_else(not_registered)?;
            (consumer.is_suspended, consumer.retry_at) = (operation == MQOP_SUSPEND, None);
            consumer.restart_wait();
        }
        _ => {
            return Err(fail(
                MQRC_OPERATION_ERROR,
                format!("{operation:#x} is not an operation on this callback"),
            ));
        }
    }
    Ok(())
}

fn read_request(
    connection: &Connection,
    description: &MQCBD,
    descriptor: Pointer<MQMD>,
    options: Pointer<MQGMO>,
) -> MqResult<(Getting, MQMD, MQGMO)> {
    ensure(
        description.MaxMsgLength >= MQCBD_FULL_MSG_LENGTH,
        MQRC_MAX_MSG_LENGTH_ERROR,
        "MaxMsgLength is negative",
    )?;
    let any = MQMD { Version: MQMD_VERSION_2, ..MQMD::DEFAULT };
    let descriptor = if descriptor.is_null() { any } else { descriptor.read(MQRC_MD_ERROR)? };
    let options = options.read(MQRC_GMO_ERROR)?;
    // A new cursor stands before the first message, so the two together come to BROWSE_NEXT.
    let redundant = if options.Options & MQGMO_BROWSE_NEXT != 0 { MQGMO_BROWSE_FIRST } else { 0 };
    let ccsid = connection.with(|link| Ok(link.session.ccsid()))?;
    let effective = MQGMO { Options: options.Options & !redundant, ..options };
    Ok((
        Getting::new(connection.handle, ccsid, &descriptor, &effective, description.MaxMsgLength as u32)?,
        descriptor,
        options,
    ))
}

impl Callback {
    fn new(description: &MQCBD, object: i32) -> MqResult<Arc<Self>> {
        const KNOWN: i32 = MQCBDO_START_CALL
            | MQCBDO_STOP_CALL
            | MQCBDO_REGISTER_CALL
            | MQCBDO_DEREGISTER_CALL
            | MQCBDO_EVENT_CALL
            | MQCBDO_MC_EVENT_CALL
            | MQCBDO_FAIL_IF_QUIESCING;
        ensure(description.Options & !KNOWN == 0, MQRC_CBD_OPTIONS_ERROR, "the MQCBD has an unknown option")?;
        let is_named = description.CallbackFunction.is_null() && !description.CallbackName.is_blank();
        ensure(
            !is_named,
            MQRC_CALLBACK_LINK_ERROR,
            "a callback is not loaded by name: give CallbackFunction",
        )?;
        Ok(Arc::new(Self {
            object,
            function: description.CallbackFunction.required(MQRC_CALLBACK_ROUTINE_ERROR, "the callback")?,
            options: description.Options,
            area: description.CallbackArea.into(),
            is_started: false.into(),
        }))
    }
}

impl Connection {
    fn add_consumer(&self, mut consumer: Consumer) {
        consumer.restart_wait();
        let (callback, mut state) = (Arc::clone(&consumer.callback), self.callbacks.state.lock());
        let replaced = state.consumers.extract_if(.., |own| own.callback.object == callback.object).next();
        state.consumers.push(consumer);
        drop(state);
        self.welcome(&callback, replaced.map(|consumer| consumer.callback));
    }

    /// Nothing, if the object had no consumer.
    pub fn forget_consumer(&self, object: i32) -> Option<()> {
        let removed =
            self.callbacks.state.lock().consumers.extract_if(.., |own| own.callback.object == object).next();
        removed.map(|consumer| self.dismiss(consumer.callback))
    }

    /// The event handler goes last.
    pub fn forget_callbacks(&self) {
        let mut state = self.callbacks.state.lock();
        let all = state.all();
        (state.consumers, state.event_handler) = (Vec::new(), None);
        drop(state);
        all.into_iter().for_each(|callback| self.dismiss(callback));
    }
}

pub fn mqctl(connection: i32, operation: i32, options: Pointer<MQCTLO>) -> MqResult<()> {
    let (connection, options) = (Connection::find(connection)?, options.read(MQRC_CTLO_ERROR)?);
    ensure_options(options.Options, MQCTLO_THREAD_AFFINITY | MQCTLO_FAIL_IF_QUIESCING)?;
    let callbacks = &connection.callbacks;
    match operation {
        MQOP_START | MQOP_START_WAIT => {
            start(connection, options.ConnectionArea, operation == MQOP_START_WAIT)?
        }
        MQOP_STOP => callbacks.stop(),
        MQOP_SUSPEND | MQOP_RESUME => {
            let mut state = callbacks.state.lock();
            let is_started = matches!(state.phase, Phase::Running | Phase::Suspended);
            ensure(is_started, MQRC_OPERATION_NOT_ALLOWED, "the connection's callbacks are not started")?;
            callbacks
                .enter(if operation == MQOP_RESUME { Phase::Running } else { Phase::Suspended }, &mut state);
        }
        _ => {
            return Err(fail(
                MQRC_OPERATION_ERROR,
                format!("{operation:#x} is not an operation on a connection"),
            ));
        }
    }
    Ok(())
}

fn start(connection: Arc<Connection>, area: Pointer<u8>, on_this_thread: bool) -> MqResult<()> {
    let interrupter = connection.with(|link| link.session.interrupter())?;
    let mut state = connection.callbacks.settled();
    ensure(
        state.phase != Phase::Suspended,
        MQRC_OPERATION_NOT_ALLOWED,
        "a suspended connection is resumed, not started",
    )?;
    ensure(
        state.phase == Phase::Stopped,
        MQRC_HCONN_ASYNC_ACTIVE,
        "the connection's callbacks are already started",
    )?;
    let dispatcher = if on_this_thread {
        thread::current()
    } else {
        let (builder, own) = (thread::Builder::new().name("weir-callbacks".into()), Arc::clone(&connection));
        let spawned = builder.stack_size(STACK_BYTES).spawn(move || own.dispatch(false));
        spawned
            .map_err(|error| fail(MQRC_RESOURCE_PROBLEM, format!("no thread can be started: {error}")))?
            .thread()
            .clone()
    };
    (state.phase, state.dispatcher, state.connection_area) =
        (Phase::Running, Some(dispatcher.id()), Some(area));
    state.interrupter = Some(interrupter);
    state.consumers.iter_mut().for_each(Consumer::restart_wait);
    drop(state);
    if on_this_thread { connection.dispatch(true) } else { Ok(()) }
}
