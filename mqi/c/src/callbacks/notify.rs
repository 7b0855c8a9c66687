//! The calls that a callback gets.

use std::sync::Arc;

use weir_client::MqError;

use super::state::Callback;
use crate::abi::*;
use crate::connection::Connection;
use crate::pointer::Pointer;

pub fn context(call_type: i32) -> MQCBC {
    MQCBC { StrucId: MQCBC_STRUC_ID, Version: MQCBC_VERSION_2, CallType: call_type, ..MQCBC::DEFAULT }
}

pub fn failure(reason: i32, state: i32) -> MQCBC {
    MQCBC { CompCode: MQCC_FAILED, Reason: reason, State: state, ..context(MQCBCT_EVENT_CALL) }
}

/// Whether it concerns the whole connection, and ends all consumption.
pub fn is_final(reason: i32) -> bool {
    matches!(
        reason,
        MQRC_CONNECTION_BROKEN
            | MQRC_CONNECTION_QUIESCING
            | MQRC_CONNECTION_STOPPING
            | MQRC_Q_MGR_QUIESCING
            | MQRC_Q_MGR_STOPPING
            | MQRC_RECONNECT_FAILED
            | MQRC_RECONNECT_QMID_MISMATCH
    )
}

impl Connection {
    /// A callback may change the two areas, for its later calls.
    pub(super) fn invoke(
        &self,
        callback: &Callback,
        mut context: MQCBC,
        message: Option<(&mut MQMD, &mut MQGMO, &mut [u8])>,
    ) {
        context.Hobj = callback.object;
        context.CallbackArea = *callback.area.lock();
        context.ConnectionArea = self.callbacks.state.lock().connection_area.unwrap_or(Pointer::NULL);
        callback.function.call_back(self.handle, message, &mut context);
        *callback.area.lock() = context.CallbackArea;
        self.callbacks.state.lock().connection_area = Some(context.ConnectionArea);
    }

    fn invoke_if_wanted(&self, callback: &Callback, option: i32, call_type: i32) {
        if callback.options & option != 0 {
            self.invoke(callback, context(call_type), None);
        }
    }

    /// One that replaces another carries on in its place, with no calls to either.
    pub(super) fn welcome(&self, callback: &Callback, replaced: Option<Arc<Callback>>) {
        match replaced {
            Some(replaced) => *callback.is_started.lock() = *replaced.is_started.lock(),
            None => self.invoke_if_wanted(callback, MQCBDO_REGISTER_CALL, MQCBCT_REGISTER_CALL),
        }
    }

    pub(super) fn set_started(&self, callback: &Callback, is_started: bool) {
        let was_started = std::mem::replace(&mut *callback.is_started.lock(), is_started);
        match (was_started, is_started) {
            (false, true) => self.invoke_if_wanted(callback, MQCBDO_START_CALL, MQCBCT_START_CALL),
            (true, false) => self.invoke_if_wanted(callback, MQCBDO_STOP_CALL, MQCBCT_STOP_CALL),
            _ => {}
        }
    }

    /// Its last call lets it free what it uses, so that never comes while it may still be running.
    pub(super) fn dismiss(&self, callback: Arc<Callback>) {
        let mut state = self.callbacks.state.lock();
        if state.is_dispatching_thread() {
            return state.leaving.push(callback);
        }
        self.callbacks
            .changed
            .wait_while(&mut state, |state| state.is_busy && state.phase != super::Phase::Running);
        drop(state);
        self.bid_farewell(&callback);
    }

    pub(super) fn bid_farewell(&self, callback: &Callback) {
        self.set_started(callback, false);
        self.invoke_if_wanted(callback, MQCBDO_DEREGISTER_CALL, MQCBCT_DEREGISTER_CALL);
    }

    /// Tells the event handler once, whichever call found out.
    pub fn report_if_ended(&self, error: &MqError) {
        let reason = error.reason.0;
        if is_final(reason)
            && std::mem::replace(&mut self.callbacks.state.lock().reported_end, reason) != reason
        {
            self.report(failure(reason, MQCS_STOPPED));
        }
    }

    /// Called from within whichever call found the connection broken. That call reports a failure.
    pub fn report_reconnection(&self, reason: i32) {
        let status = match reason {
            MQRC_RECONNECTED => (MQCC_OK, MQRC_NONE),
            MQRC_RECONNECTING => (MQCC_WARNING, reason),
            _ => return self.callbacks.state.lock().reconnection = (MQCC_FAILED, reason),
        };
        let mut state = self.callbacks.state.lock();
        (state.reconnection, state.reconnecting_thread) = (status, Some(std::thread::current().id()));
        drop(state);
        self.report(MQCBC { CompCode: status.0, Reason: reason, ..context(MQCBCT_EVENT_CALL) });
        self.callbacks.state.lock().reconnecting_thread = None;
    }

    fn report(&self, event: MQCBC) {
        let handler = self.callbacks.state.lock().event_handler.clone();
        handler.inspect(|handler| self.invoke(handler, event, None));
    }
}
