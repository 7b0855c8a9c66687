//! The trigger monitor: an ordinary MQI application that starts a program for each trigger message.
//! `runmqtrm` and the queue manager's own monitor are both this one.
//!
//! A `Source` reads and checks trigger messages on one connection. A `Monitor` runs their programs,
//! and has a second connection for what follows from that, since the first is waiting.

mod command;
mod dead_letter;
mod definition;
mod event;
mod monitor;
mod schedule;
mod source;

pub use command::{Launch, Output};
pub use dead_letter::open_dead_letter_queue;
pub use event::{Event, Report};
pub use monitor::{Desk, Monitor};
pub use source::{Source, queues_of_namelist};

use weir_types::Name;

pub const DEFAULT_QUEUE: Name = Name::literal("SYSTEM.DEFAULT.INITIATION.QUEUE");

/// Why a trigger message came to nothing: a feedback code, and the cause in words.
type Failure = (i32, String);
