//! The queue manager's log, bounded on disk and in the rate at which others can fill it.

use std::fmt::Arguments;
use std::path::Path;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use file_rotate::compression::Compression;
use file_rotate::suffix::AppendCount;
use file_rotate::{ContentLimit, FileRotate};
use tracing_subscriber::fmt::writer::MakeWriterExt;

const FILE_BYTES_MAX: usize = 8 << 20;
const OLDER_FILES: usize = 2;
const REFUSALS_PER_PERIOD_MAX: u32 = 50;
const PERIOD: Duration = Duration::from_secs(5);

/// Also writes to standard error, and makes a panic end the process: a broken invariant in one task
/// leaves the engine in no state to serve the others.
pub fn install(path: &Path) {
    let file = Mutex::new(rotating(path));
    tracing_subscriber::fmt()
        .with_target(false)
        .log_internal_errors(false)
        .with_writer(file.and(std::io::stderr))
        .init();
    std::panic::set_hook(Box::new(|panic| {
        tracing::error!("The queue manager stops on an internal fault: {panic}");
        std::process::abort();
    }));
}

pub fn rotating(path: &Path) -> FileRotate<AppendCount> {
    let limit = ContentLimit::BytesSurpassed(FILE_BYTES_MAX);
    FileRotate::new(path, AppendCount::new(OLDER_FILES), limit, Compression::None, None)
}

struct Allowance {
    since: Option<Instant>,
    seen: u32,
}

/// For anything that a caller can cause at will.
pub fn refusal(text: Arguments) {
    static ALLOWANCE: parking_lot::Mutex<Allowance> =
        parking_lot::Mutex::new(Allowance { since: None, seen: 0 });
    let mut allowance = ALLOWANCE.lock();
    if allowance.since.is_none_or(|since| since.elapsed() >= PERIOD) {
        if let unlogged @ 1.. = allowance.seen.saturating_sub(REFUSALS_PER_PERIOD_MAX) {
            tracing::warn!("{unlogged} more refusals were not logged.");
        }
        *allowance = Allowance { since: Some(Instant::now()), seen: 0 };
    }
    allowance.seen = allowance.seen.saturating_add(1);
    if allowance.seen <= REFUSALS_PER_PERIOD_MAX {
        tracing::warn!("{}", text.to_string().replace(char::is_control, "?"));
    }
}
