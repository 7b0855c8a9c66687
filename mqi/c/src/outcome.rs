//! How every call ends: a completion code, a reason code, and with `WEIR_LOG=debug` the cause in words.

use std::borrow::Cow;
use std::io::{self, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::LazyLock;

use weir_client::{MqError, MqResult, Reason};

use crate::abi::*;
use crate::pointer::Pointer;

/// What a call that did not fail may still have to say.
#[derive(Default)]
pub struct Warning(pub Option<MqError>);

impl Warning {
    pub fn new(reason: i32, cause: &'static str) -> Self {
        Self(Some(fail(reason, cause)))
    }

    pub fn unless(holds: bool, reason: i32, cause: &'static str) -> Self {
        Self(ensure(holds, reason, cause).err())
    }

    pub fn or(self, other: Self) -> Self {
        Self(self.0.or(other.0))
    }
}

impl From<()> for Warning {
    fn from((): ()) -> Self {
        Self(None)
    }
}

impl From<Option<Reason>> for Warning {
    fn from(reason: Option<Reason>) -> Self {
        let cause = |reason| match reason {
            MQRC_TRUNCATED_MSG_FAILED => "the message is longer than the buffer, and stays on its queue",
            MQRC_TRUNCATED_MSG_ACCEPTED => "the message is longer than the buffer, and was cut",
            _ => "the call was carried out",
        };
        Self(reason.map(|reason| reason.because(cause(reason.0))))
    }
}

pub fn fail(reason: i32, cause: impl Into<Cow<'static, str>>) -> MqError {
    Reason(reason).because(cause)
}

pub fn ensure(holds: bool, reason: i32, cause: &'static str) -> MqResult<()> {
    if holds { Ok(()) } else { Err(fail(reason, cause)) }
}

/// Refuses any bit that is not among `known`.
pub fn ensure_options(options: i32, known: i32) -> MqResult<()> {
    match options & !known {
        0 => Ok(()),
        unknown => Err(fail(MQRC_OPTIONS_ERROR, format!("{unknown:#x} is not an option of this call"))),
    }
}

pub fn boundary<T: Into<Warning>>(
    verb: &str,
    completion: Pointer<i32>,
    reason: Pointer<i32>,
    call: impl FnOnce() -> MqResult<T>,
) {
    let result = without_panic(call).map(Into::into);
    log(verb, &result);
    let codes = codes_of(&result);
    completion.set(codes.0);
    reason.set(codes.1);
}

pub fn without_panic<T>(call: impl FnOnce() -> MqResult<T>) -> MqResult<T> {
    catch_unwind(AssertUnwindSafe(call))
        .unwrap_or_else(|_| Err(fail(MQRC_UNEXPECTED_ERROR, "the library has a bug, and panicked")))
}

/// The completion code and the reason.
pub fn codes_of(result: &MqResult<Warning>) -> (i32, i32) {
    match result {
        Ok(Warning(None)) => (MQCC_OK, MQRC_NONE),
        Ok(Warning(Some(warning))) => (MQCC_WARNING, warning.reason.0),
        Err(error) => (MQCC_FAILED, error.reason.0),
    }
}

pub fn log(verb: &str, result: &MqResult<Warning>) {
    static IS_WANTED: LazyLock<bool> =
        LazyLock::new(|| std::env::var_os("WEIR_LOG").is_some_and(|level| level == "debug"));
    if let Ok(Warning(Some(MqError { reason: Reason(reason), cause })))
    | Err(MqError { reason: Reason(reason), cause }) = result
        && *IS_WANTED
    {
        let (word, cause) =
            (if result.is_ok() { "warns" } else { "failed" }, cause.replace(char::is_control, "?"));
        let line = format!("weir: {verb} {word}: {cause} ({reason} {})\n", reason_name(*reason));
        let _unheard = io::stderr().write_all(line.as_bytes());
    }
}
