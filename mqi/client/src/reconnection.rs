//! Making a broken connection again. Handles stay good, an open unit of work is reported as backed
//! out, and a call that may have taken effect is never made twice.

use std::time::{Duration, Instant};

use weir_types::{Answer, Call, GetOptions, MqError, MqResult, PutOptions, Reason};
use weir_wire::Reconnect;

use crate::handles::Handles;
use crate::link::Link;
use crate::{Connector, Interrupter};

const FIRST_PAUSE: Duration = Duration::from_millis(50);
const PAUSE_MAX: Duration = Duration::from_secs(5);

pub(crate) struct Reconnection {
    connector: Connector,
    handles: Handles,
    unit: Unit,
    /// Asynchronous puts outside syncpoint have gone since the last flush.
    has_unflushed_puts: bool,
    /// Some of them may have been lost with a connection.
    has_lost_puts: bool,
    given_up: Option<MqError>,
}

#[derive(Clone, Copy, PartialEq)]
enum Unit {
    Empty,
    Open,
    /// It went with a connection, and the application has yet to end it.
    Lost,
}

impl Reconnection {
    pub fn new(connector: Connector) -> Self {
        Self {
            connector,
            handles: Handles::default(),
            unit: Unit::Empty,
            has_unflushed_puts: false,
            has_lost_puts: false,
            given_up: None,
        }
    }

    pub fn call(
        &mut self,
        link: &mut Link,
        mut call: Call,
        interrupter: Option<&Interrupter>,
    ) -> MqResult<Answer> {
        check_survives_a_break(&call)?;
        make_gets_repeatable(&mut call);
        let interrupter = interrupter.filter(|_| call.may_wait());
        loop {
            if link.has_ended() {
                self.note_break();
                match call {
                    Call::Disconnect if self.unit == Unit::Lost => return Err(backed_out()),
                    Call::Disconnect => return self.report_lost_puts(),
                    Call::Confirm => return Err(unknown_outcome()),
                    // The break has returned them.
                    Call::Return(_) => return Ok(Answer::Done),
                    _ => self.reconnect(link, interrupter)?,
                }
            }
            if let Some(answer) = self.answer_here(&call) {
                return answer;
            }
            match link.call(&self.handles.translated(&call)?, interrupter) {
                Err(error) if error.reason == Reason::CONNECTION_BROKEN && !self.is_safe_to_repeat(&call) => {
                    self.note_break();
                    if call.ends_unit() {
                        self.unit = Unit::Empty;
                    }
                    // To a get that commits first, an interrupt would say that the commit was made.
                    return Err(if call.may_wait() { error } else { unknown_outcome() });
                }
                Err(error) if error.reason == Reason::CONNECTION_BROKEN => {}
                mut answer => {
                    self.note(call, &mut answer);
                    return answer;
                }
            }
        }
    }

    /// The calls that the new connection could only answer wrongly.
    fn answer_here(&mut self, call: &Call) -> Option<MqResult<Answer>> {
        match call {
            Call::Close(handle, _) if self.handles.forget_if_lost(*handle) => Some(Ok(Answer::Done)),
            Call::Flush | Call::AsyncStatus if self.has_lost_puts => Some(self.report_lost_puts()),
            _ if self.unit != Unit::Lost => None,
            Call::Backout => None,
            _ if call.ends_unit() => {
                self.unit = Unit::Empty;
                Some(Err(backed_out()))
            }
            _ => is_in_syncpoint(call).then(|| Err(backed_out())),
        }
    }

    fn report_lost_puts(&mut self) -> MqResult<Answer> {
        if std::mem::take(&mut self.has_lost_puts) { Err(unknown_outcome()) } else { Ok(Answer::Done) }
    }

    fn is_safe_to_repeat(&self, call: &Call) -> bool {
        match call {
            Call::Backout | Call::Return(_) => true,
            _ if call.ends_unit() => self.unit == Unit::Empty,
            // Whatever it did has been backed out.
            Call::Put(..) | Call::Distribute(..) => is_in_syncpoint(call),
            // No message leaves its queue until it is confirmed or committed.
            Call::Get(..) | Call::GetAny(..) => true,
            Call::Close(_, options) => options.is_empty(),
            Call::Open(..) | Call::Inquire(..) | Call::Flush | Call::AsyncStatus => true,
            _ => false,
        }
    }

    fn note(&mut self, call: Call, answer: &mut MqResult<Answer>) {
        if call.ends_unit() {
            self.unit = Unit::Empty;
        }
        let Ok(answer) = answer else { return };
        match &call {
            _ if is_in_syncpoint(&call) => self.unit = Unit::Open,
            Call::Put(..) => self.has_unflushed_puts |= !call.is_answered(),
            Call::Flush | Call::AsyncStatus => self.has_unflushed_puts = false,
            _ => {}
        }
        self.handles.note(call, answer);
    }

    fn note_break(&mut self) {
        self.has_lost_puts |= std::mem::take(&mut self.has_unflushed_puts);
        if self.unit == Unit::Open {
            self.unit = Unit::Lost;
        }
    }

    fn reconnect(&mut self, link: &mut Link, interrupter: Option<&Interrupter>) -> MqResult<()> {
        self.given_up.clone().map_or(Ok(()), Err)?;
        let (start, mut pause) = (Instant::now(), FIRST_PAUSE);
        self.connector.tell(Reason::RECONNECTING);
        loop {
            let error = match self.try_once(link) {
                Ok(new) => {
                    *link = new;
                    self.connector.tell(Reason::RECONNECTED);
                    return Ok(());
                }
                Err(error) => error,
            };
            if !may_pass(error.reason) || start.elapsed() >= self.connector.reconnect_time_max() {
                self.connector.tell(Reason::RECONNECT_FAILED);
                let reason = if error.reason == Reason::RECONNECT_QMID_MISMATCH {
                    error.reason
                } else {
                    Reason::RECONNECT_FAILED
                };
                return Err(self
                    .given_up
                    .insert(reason.because(format!("the connection cannot be made again: {error}")))
                    .clone());
            }
            // Clients that lost one queue manager together should not all come back together.
            std::thread::sleep(pause.mul_f64(rand::random_range(0.5..=1.0)));
            pause = (pause * 2).min(PAUSE_MAX);
            if interrupter.is_some_and(Interrupter::clear) {
                return Err(Reason::CALL_INTERRUPTED.because("the wait was interrupted"));
            }
        }
    }

    fn try_once(&mut self, old: &Link) -> MqResult<Link> {
        let mut new = self.connector.link()?;
        if old.reconnect == Reconnect::Qmgr && new.welcome.store != old.welcome.store {
            return Err(Reason::RECONNECT_QMID_MISMATCH
                .because(format!("this {} is not the queue manager that it was", new.welcome.qmgr)));
        }
        new.reconnect = old.reconnect;
        self.handles.reopen(&mut new).map(|()| new)
    }
}

fn may_pass(reason: Reason) -> bool {
    matches!(
        reason,
        Reason::HOST_NOT_AVAILABLE
            | Reason::CONNECTION_BROKEN
            | Reason::Q_MGR_NOT_AVAILABLE
            | Reason::Q_MGR_QUIESCING
            | Reason::CHANNEL_NOT_AVAILABLE
            | Reason::OBJECT_IN_USE
            | Reason::SUBSCRIPTION_IN_USE
    )
}

fn make_gets_repeatable(call: &mut Call) {
    match call {
        Call::Get(_, request) => request.is_repeatable = true,
        Call::GetAny(gets, _) => gets.iter_mut().for_each(|(_, request)| request.is_repeatable = true),
        _ => {}
    }
}

fn has_option(call: &Call, put: PutOptions, get: GetOptions) -> bool {
    match call {
        Call::Put(_, _, request) | Call::Distribute(_, _, request) => request.options.intersects(put),
        call => call.gets().any(|(_, request)| request.options.intersects(get)),
    }
}

fn is_in_syncpoint(call: &Call) -> bool {
    has_option(call, PutOptions::SYNCPOINT, GetOptions::SYNCPOINT | GetOptions::SYNCPOINT_IF_PERSISTENT)
}

/// A handle's place in a group would be lost without a word.
fn check_survives_a_break(call: &Call) -> MqResult<()> {
    if has_option(call, PutOptions::LOGICAL_ORDER, GetOptions::LOGICAL_ORDER) {
        return Err(Reason::RECONNECT_INCOMPATIBLE
            .because("LOGICAL_ORDER cannot be used on a connection that reconnects"));
    }
    Ok(())
}

fn backed_out() -> MqError {
    Reason::BACKED_OUT
        .because("the connection broke, which backed out the unit of work: back out, and begin it again")
}

fn unknown_outcome() -> MqError {
    Reason::CALL_INTERRUPTED.because("the connection broke, and whether this took effect is unknown")
}
