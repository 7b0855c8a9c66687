//! The loop that gets messages for a connection's consumers, from MQOP_START until it is stopped.

use std::time::{Duration, Instant};

use pollster::block_on;
use weir_client::{Got, MqError, MqResult, Session};

use super::notify::{context, failure, is_final};
use super::state::{Consumer, Phase};
use crate::abi::*;
use crate::connection::{Connection, wrong_answer};
use crate::outcome::{codes_of, ensure, log, without_panic};

const RETRY_INTERVAL: Duration = Duration::from_secs(1);

impl Connection {
    /// `is_awaited` for MQOP_START_WAIT, which returns when there is nothing left to do.
    pub(super) fn dispatch(&self, is_awaited: bool) -> MqResult<()> {
        let result = without_panic(|| {
            while self.wait_for_turn(is_awaited)? {
                self.round()?;
            }
            Ok(())
        });
        let all = {
            let mut state = self.callbacks.state.lock();
            (state.phase, state.is_busy) = (Phase::Stopping, true);
            state.all()
        };
        all.iter().for_each(|callback| self.set_started(callback, false));
        self.see_off_leavers();
        let mut state = self.callbacks.state.lock();
        (state.phase, state.dispatcher) = (Phase::Stopped, None);
        state.rest();
        self.callbacks.changed.notify_all();
        result
    }

    fn see_off_leavers(&self) {
        let next = || self.callbacks.state.lock().leaving.pop();
        std::iter::from_fn(next).for_each(|callback| self.bid_farewell(&callback));
    }

    /// Says whether to go on.
    fn wait_for_turn(&self, is_awaited: bool) -> MqResult<bool> {
        self.see_off_leavers();
        let (mut state, changed) = (self.callbacks.state.lock(), &self.callbacks.changed);
        state.rest();
        changed.notify_all();
        while state.phase != Phase::Stopping {
            let has_work = state.consumers.iter().any(|consumer| !consumer.is_suspended);
            if is_awaited {
                ensure(
                    state.phase == Phase::Running,
                    MQRC_CONNECTION_SUSPENDED,
                    "the connection was suspended",
                )?;
                ensure(has_work, MQRC_NO_CALLBACKS_ACTIVE, "every consumer is suspended or deregistered")?;
            }
            let now = Instant::now();
            let due = state
                .consumers
                .iter()
                .filter(|own| !own.is_suspended)
                .map(|own| own.retry_at.unwrap_or(now))
                .min();
            match due.filter(|_| state.phase == Phase::Running && state.callers == 0) {
                Some(due) if due <= now => {
                    state.is_busy = true;
                    return Ok(true);
                }
                Some(due) => _ = changed.wait_until(&mut state, due),
                None => changed.wait(&mut state),
            }
        }
        Ok(false)
    }

    /// One start call, or else one get and the calls that follow from it.
    fn round(&self) -> MqResult<()> {
        let state = self.callbacks.state.lock();
        if let Some(callback) = state.all().into_iter().find(|callback| !*callback.is_started.lock()) {
            drop(state);
            self.set_started(&callback, true);
            return Ok(());
        }
        let now = Instant::now();
        let active = state.consumers.iter().filter(|own| !own.is_suspended);
        let due = active.clone().filter_map(|own| own.retry_at.filter(|&at| at > now).or(own.idle_at)).min();
        let ready: Vec<_> = active.filter(|own| own.retry_at.is_none_or(|at| at <= now)).cloned().collect();
        drop(state);
        if ready.is_empty() {
            return Ok(());
        }

        let (index, result) =
            self.get_any(&ready, due.map_or(Duration::MAX, |due| due.saturating_duration_since(now)));
        match result {
            Ok(got) => self.deliver(&ready[index], got),
            Err(error) if error.reason.0 == MQRC_NO_MSG_AVAILABLE => {}
            Err(error) if error.reason.0 == MQRC_CALL_INTERRUPTED => return Ok(()),
            Err(error) if is_final(error.reason.0) => return Err(self.end(error)),
            Err(error) => self.pause(&ready[index % ready.len()], error),
        }
        // Those before the one that was served have been found empty.
        ready[..index].iter().for_each(|consumer| self.report_if_idle(consumer.callback.object));
        Ok(())
    }

    /// The index is past the end if the outcome is not any one consumer's.
    fn get_any(&self, consumers: &[Consumer], wait: Duration) -> (usize, MqResult<Got>) {
        let session = &mut self.link.lock().session;
        if let [only] = consumers {
            let result = block_on(session.get(only.handle, only.getting.request.clone().wait(wait)));
            return (
                result.as_ref().is_err_and(|error| error.reason.0 == MQRC_NO_MSG_AVAILABLE).into(),
                result,
            );
        }
        let requests = consumers.iter().map(|own| (own.handle, own.getting.request.clone())).collect();
        match block_on(session.get_any(requests, wait)) {
            Ok((index, result)) => {
                (index, result.and_then(|mut messages| messages.pop().ok_or_else(wrong_answer)))
            }
            Err(error) => (consumers.len(), Err(error)),
        }
    }

    fn deliver(&self, consumer: &Consumer, got: Got) {
        let Consumer { callback, getting, mut descriptor, mut options, .. } = consumer.clone();
        let call_type = if getting.removes(&got) { MQCBCT_MSG_REMOVED } else { MQCBCT_MSG_NOT_REMOVED };
        self.link.lock().has_unit_of_work |= getting.joins_unit_of_work(&got);
        let delivery = getting.deliver(got, consumer.queue, &mut descriptor, &mut options);
        let (mut data, outcome) = (Vec::from(delivery.data), Ok(delivery.warning));
        log("a consumer", &outcome);
        let (completion, reason) = codes_of(&outcome);
        // The same message would come again and again.
        let is_stuck = reason == MQRC_TRUNCATED_MSG_FAILED;
        self.update(callback.object, |own| own.is_suspended |= is_stuck);
        let context = MQCBC {
            CompCode: completion,
            Reason: reason,
            State: if is_stuck { MQCS_SUSPENDED_USER_ACTION } else { MQCS_NONE },
            DataLength: delivery.length,
            BufferLength: data.len() as i32,
            ..context(call_type)
        };
        self.invoke(&callback, context, Some((&mut descriptor, &mut options, &mut data)));
        self.update(callback.object, Consumer::restart_wait);
    }

    /// Also sends it to the back, so that a busy queue starves no other.
    fn update(&self, object: i32, change: impl FnOnce(&mut Consumer)) {
        let consumers = &mut self.callbacks.state.lock().consumers;
        if let Some(index) = consumers.iter().position(|own| own.callback.object == object) {
            change(&mut consumers[index]);
            consumers[index..].rotate_left(1);
        }
    }

    fn pause(&self, consumer: &Consumer, error: MqError) {
        let reason = error.reason.0;
        let may_pass = matches!(reason, MQRC_GET_INHIBITED | MQRC_SYNCPOINT_LIMIT_REACHED | MQRC_BACKED_OUT);
        log("a consumer", &Err(error));
        self.update(consumer.callback.object, |own| {
            (own.is_suspended, own.retry_at) = (!may_pass, Some(Instant::now() + RETRY_INTERVAL))
        });
        let state = if may_pass { MQCS_SUSPENDED_TEMPORARY } else { MQCS_SUSPENDED };
        self.invoke(&consumer.callback, failure(reason, state), None);
    }

    fn report_if_idle(&self, object: i32) {
        let mut state = self.callbacks.state.lock();
        let is_running = state.phase == Phase::Running;
        let is_due = |own: &&mut Consumer| {
            is_running && !own.is_suspended && own.idle_at.is_some_and(|at| at <= Instant::now())
        };
        let Some(consumer) = state.consumer(object).filter(is_due) else { return };
        consumer.restart_wait();
        // With no interval it is told once each time that the queue runs dry.
        consumer.idle_at.take_if(|_| consumer.getting.request.wait.is_zero());
        let callback = consumer.callback.clone();
        drop(state);
        self.invoke(&callback, failure(MQRC_NO_MSG_AVAILABLE, MQCS_NONE), None);
    }

    fn end(&self, error: MqError) -> MqError {
        log("a consumer", &Err(error.clone()));
        let consumers = self.callbacks.state.lock().consumers.clone();
        for Consumer { callback, .. } in consumers {
            self.invoke(&callback, failure(error.reason.0, MQCS_STOPPED), None);
        }
        self.report_if_ended(&error);
        error
    }
}
