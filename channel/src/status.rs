//! What a running channel shows of itself.

use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use parking_lot::Mutex;
use tokio::time::Instant;
use weir_objects::Average;
use weir_types::Name;
use weir_types::sequence::Progress;

use crate::Retries;
use crate::compression::Compression;
use crate::parcel::Parcel;
use crate::terms::Terms;

pub type StatusCell = Arc<Mutex<Status>>;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum State {
    #[default]
    Binding,
    /// A requester is calling its partner.
    Requesting,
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
    /// Messages received, and not yet committed.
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
    /// Microseconds from a batch's first message to its commit.
    pub batch_time: Average,
    /// The percentage of the data that is saved, and microseconds for each message.
    pub compression_rate: Average,
    pub compression_time: Average,
    pub retries: Retries,
    pub last_error: String,
    /// Why the receiver says that it is paused, while it is.
    pub partner_pause: Option<String>,
}

impl Status {
    pub(crate) fn note_batch(&mut self, messages: u32, begun: Instant) {
        self.batches += 1;
        self.batch_size.add(messages.into());
        self.batch_time.add(begun.elapsed().as_micros() as i64);
    }

    pub(crate) fn note_compression<'a>(&mut self, parcels: impl Iterator<Item = &'a Parcel>, took: Duration) {
        if self.terms.is_none_or(|terms| terms.compression == Compression::None) {
            return;
        }
        let (count, whole, sent) = parcels.fold((0, 0, 0), |(count, whole, sent), parcel| {
            (count + 1, whole + parcel.length(), sent + parcel.addressed.message.body.len())
        });
        if let Some(saved) = (100 * (whole - sent)).checked_div(whole) {
            self.compression_rate.add(saved as i64);
            self.compression_time.add((took / count).as_micros() as i64);
        }
    }
}
