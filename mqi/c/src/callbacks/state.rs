//! A connection's callbacks, and the turns that its dispatcher and other threads take at it.

use std::sync::Arc;
use std::thread::{self, ThreadId};
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex, MutexGuard};
use weir_client::{Handle, Interrupter, MqResult, Name};

use crate::abi::*;
use crate::get::Getting;
use crate::outcome::ensure;
use crate::pointer::Pointer;

/// No lock is held while a callback runs, since it may make any call.
#[derive(Default)]
pub struct Callbacks {
    pub(super) state: Mutex<State>,
    pub(super) changed: Condvar,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Phase {
    #[default]
    Stopped,
    Running,
    Suspended,
    Stopping,
}

#[derive(Default)]
pub(super) struct State {
    pub phase: Phase,
    pub dispatcher: Option<ThreadId>,
    pub interrupter: Option<Interrupter>,
    pub is_interrupted: bool,
    /// The dispatcher is in a get or in a callback.
    pub is_busy: bool,
    /// Calls that are under way, or waiting for the one that is.
    pub callers: usize,
    /// In the order that they are next to be tried.
    pub consumers: Vec<Consumer>,
    pub event_handler: Option<Arc<Callback>>,
    /// Deregistered from within a callback, and to be told so once that returns.
    pub leaving: Vec<Arc<Callback>>,
    pub connection_area: Option<Pointer<u8>>,
    /// The reason for which the event handler last heard that the connection is ending.
    pub reported_end: i32,
    pub reconnection: (i32, i32),
    /// It is in the event handler, in the middle of a call that is reconnecting.
    pub reconnecting_thread: Option<ThreadId>,
}

/// An MQCBD.
pub(super) struct Callback {
    pub object: i32,
    pub function: Pointer<u8>,
    pub options: i32,
    pub area: Mutex<Pointer<u8>>,
    pub is_started: Mutex<bool>,
}

#[derive(Clone)]
pub(super) struct Consumer {
    pub callback: Arc<Callback>,
    pub handle: Handle,
    pub queue: Name,
    pub getting: Getting,
    pub descriptor: MQMD,
    pub options: MQGMO,
    pub is_suspended: bool,
    /// After a failure that may pass.
    pub retry_at: Option<Instant>,
    /// When to tell it that no message has come.
    pub idle_at: Option<Instant>,
}

impl Consumer {
    pub fn restart_wait(&mut self) {
        let wait =
            if self.options.Options & MQGMO_WAIT != 0 { self.getting.request.wait } else { Duration::MAX };
        self.idle_at = Instant::now().checked_add(wait);
    }
}

impl State {
    pub fn is_dispatching_thread(&self) -> bool {
        self.dispatcher.is_some_and(|own| own == thread::current().id())
    }

    /// An interrupt that came too late for its get must not end the application's next.
    pub fn rest(&mut self) {
        self.is_busy = false;
        if let (true, Some(interrupter)) = (std::mem::take(&mut self.is_interrupted), &self.interrupter) {
            interrupter.clear();
        }
    }

    pub fn consumer(&mut self, object: i32) -> Option<&mut Consumer> {
        self.consumers.iter_mut().find(|consumer| consumer.callback.object == object)
    }

    pub fn all(&self) -> Vec<Arc<Callback>> {
        self.consumers.iter().map(|consumer| &consumer.callback).chain(&self.event_handler).cloned().collect()
    }
}

/// While one is held, the dispatcher starts no get.
pub struct Turn<'a>(&'a Callbacks);

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        self.0.state.lock().callers -= 1;
        self.0.changed.notify_all();
    }
}

impl Callbacks {
    pub fn has_ended(&self) -> bool {
        self.state.lock().reported_end != MQRC_NONE
    }

    /// For MQSTAT: a completion code and a reason.
    pub fn reconnection_status(&self) -> (i32, i32) {
        self.state.lock().reconnection
    }

    pub fn is_dispatching_thread(&self) -> bool {
        self.state.lock().is_dispatching_thread()
    }

    /// Waits out a stop that is under way on another thread.
    pub(super) fn settled(&self) -> MutexGuard<'_, State> {
        let mut state = self.state.lock();
        self.changed
            .wait_while(&mut state, |state| state.phase == Phase::Stopping && !state.is_dispatching_thread());
        state
    }

    pub fn admit(&self, may_wait: bool) -> MqResult<Turn<'_>> {
        let mut state = self.settled();
        let is_nested = state.reconnecting_thread.is_some_and(|own| own == thread::current().id());
        ensure(
            !is_nested,
            MQRC_CALL_IN_PROGRESS,
            "the event handler was called from a call that is reconnecting",
        )?;
        if !state.is_dispatching_thread() {
            let is_free = state.phase != Phase::Running;
            ensure(
                is_free,
                MQRC_HCONN_ASYNC_ACTIVE,
                "the connection is running its callbacks: suspend or stop it",
            )?;
            ensure(
                may_wait || state.callers == 0,
                MQRC_CALL_IN_PROGRESS,
                "another thread is using the connection",
            )?;
        }
        state.callers += 1;
        Ok(Turn(self))
    }

    /// Makes the dispatcher see a new phase. A message that it has already got is delivered first.
    pub(super) fn enter(&self, phase: Phase, state: &mut MutexGuard<State>) {
        let was_running = std::mem::replace(&mut state.phase, phase) == Phase::Running;
        self.changed.notify_all();
        if state.is_dispatching_thread() || phase == Phase::Running {
            return;
        }
        if was_running && state.is_busy {
            state.is_interrupted = true;
            state.interrupter.iter().for_each(Interrupter::interrupt);
        }
        self.changed
            .wait_while(state, |state| state.phase == phase && (state.is_busy || phase == Phase::Stopping));
    }

    pub fn stop(&self) {
        let mut state = self.state.lock();
        if state.phase != Phase::Stopped {
            self.enter(Phase::Stopping, &mut state);
        }
    }
}
