//! Poison messages and dead letters. Tests name the rules of IBM MQ's that they hold Weir to.

mod commands;
mod poison;
mod rules;

use std::time::Duration;

use weir_client::headers::{Addressed, DeadLetterHeader};
use weir_client::*;

use crate::*;

pub const DLQ: &str = "SYSTEM.DEAD.LETTER.QUEUE";

/// Dead-letters a message that was going to `queue`, and gives its id.
#[track_caller]
pub fn bury(connection: &Connection, queue: &str, reason: i32, message: Message) -> String {
    let addressed = Addressed { queue: queue.parse().unwrap(), qmgr: connection.qmgr(), message };
    let mut dead = addressed.to_dead_letter(reason, PutStamp::new(7, "burier", jiff::Timestamp::UNIX_EPOCH));
    connection.put1(DLQ, "", &mut dead, PutOptions::empty()).unwrap();
    dead.descriptor.message_id.to_string()
}

pub fn dlq(qmgr: &Qmgr, words: &str) -> weir_harness::Output {
    let (verb, rest) = words.split_once(' ').unwrap_or((words, ""));
    qmgr.site.run(&[vec!["weir", "dlq", verb, &qmgr.name], rest.split_whitespace().collect()].concat())
}

/// Runs `rules` until there is nothing more to do.
#[track_caller]
pub fn handle(qmgr: &Qmgr, rules: &str) -> String {
    qmgr.site.run_with(&["runmqdlq", DLQ, &qmgr.name], format!("WAIT(NO) RETRYINT(0)\n{rules}")).ok()
}

fn contents(connection: &Connection, queue: &str) -> Vec<String> {
    drain(&connection.open(queue, INPUT).unwrap())
}
