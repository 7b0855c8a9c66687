//! What a running channel shows of itself.

use std::sync::Arc;

use jiff::Timestamp;
use parking_lot::Mutex;
use weir_objects::Average;
use weir_types::Name;
use weir_types::sequence::Progress;

use crate::Retries;
use crate::terms::Terms;

pub type StatusCell = Arc<Mutex<Status>>;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum State {
    #[default]
    Binding,
    Running,
    /// A receiver is waiting for room on a queue.
    Paused,
    Retrying,
    Stopping,
    Stopped,
}

#[derive(Clone, Debug, Default)]
pub struct Status {
    pub state: State,
    /// The queue manager at the other end.
    pub partner: Name,
    pub terms: Option<Terms>,
    pub committed: Progress,
    /// Messages sent or received, and not yet committed.
    pub in_flight: u64,
    pub messages: u64,
    pub batches: u64,
    pub frames_sent: u64,
    pub frames_received: u64,
    pub bytes_sent: u64,
    pub bytes_received: u64,
    pub last_message: Option<Timestamp>,
    /// Messages in a batch, and microseconds from sending one to its confirmation.
    pub batch_size: Average,
    pub network_time: Average,
    pub retries: Retries,
    pub last_error: String,
}
