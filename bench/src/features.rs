//! What is timed on Weir alone.

use std::time::Instant;

use weir_harness::Site;
use weir_workloads::Workload;

use crate::race::RUN_TIME;
use crate::weir::{Running, Way};
use crate::{administration, scale};

pub struct Feature {
    pub name: &'static str,
    pub title: &'static str,
    /// Returns messages per second, or whatever its title says.
    pub run: fn(&Site) -> f64,
}

const fn feature(name: &'static str, title: &'static str, run: fn(&Site) -> f64) -> Feature {
    Feature { name, title, run }
}

pub const ALL: &[Feature] = &[
    feature("W3-64B", "W3 with 64-byte messages", |site| sized(site, Workload::W3, 64)),
    feature("W3-64KB", "W3 with 64 KB messages", |site| sized(site, Workload::W3, 64_000)),
    feature("W3-1MB", "W3 with 1 MB messages, 4 per commit", |site| sized(site, Workload::W3, 1_000_000)),
    feature("W4-64B", "W4 with 64-byte messages", |site| sized(site, Workload::W4, 64)),
    feature("W4-1MB", "W4 with 1 MB messages", |site| sized(site, Workload::W4, 1_000_000)),
    feature("W6-50ms", "W6 over a link with a 50 ms round trip", crate::slow_link::drain),
    feature("id-1k", "a put and its get by CorrelId, behind 1,000 (pairs)", |site| {
        scale::newest_by_id(site, 1_000)
    }),
    feature("id-1M", "the same behind 1,000,000", |site| scale::newest_by_id(site, 1_000_000)),
    feature("any-id-1k", "a browse by CorrelId of any one of 1,000", |site| scale::any_by_id(site, 1_000)),
    feature("any-id-1M", "the same of any one of 1,000,000", |site| scale::any_by_id(site, 1_000_000)),
    feature("publish-few", "a publish to one of 100 topics, with 1,000 stored", |site| {
        scale::publish(site, 100, 1_000)
    }),
    feature("publish-1k", "the same to one of 100,000 topics", |site| scale::publish(site, 100_000, 1_000)),
    feature("publish-1M", "the same, with 1,000,000 stored", |site| scale::publish(site, 100_000, 1_000_000)),
    feature("selector-1k", "puts that a waiting selector rejects, behind 1,000", |site| {
        scale::beside_selector(site, 1_000)
    }),
    feature("selector-1M", "the same behind 1,000,000", |site| scale::beside_selector(site, 1_000_000)),
    feature("trigger", "a commit starts a program (starts, one at a time)", crate::triggering::starts),
    feature("define", "a script of 10,000 definitions (commands)", |site| {
        administration::define(site, 10_000)
    }),
    feature("display", "DISPLAY over 10,000 queues (queues)", |site| administration::display(site, 10_000)),
    feature("display-10x", "DISPLAY over 100,000 queues (queues)", |site| {
        administration::display(site, 100_000)
    }),
    feature("beside", "non-persistent put and get during that DISPLAY (pairs)", |site| {
        administration::messaging_beside_display(site, 100_000)
    }),
];

/// A standard workload on a size that it was not tuned for.
fn sized(site: &Site, workload: Workload, body_bytes: usize) -> f64 {
    workload.rate(&Running::start(site, "QM", Way::Tcp), body_bytes, RUN_TIME).unwrap()
}

pub fn rate(count: u64, work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    count as f64 / start.elapsed().as_secs_f64()
}
