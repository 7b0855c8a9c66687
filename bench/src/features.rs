//! What is timed on Weir alone.

use std::time::Instant;

use weir_harness::Site;
use weir_workloads::Workload;

use crate::race::RUN_TIME;
use crate::weir::{Running, Way};
use crate::{administration, interfaces, scale, shapes};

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
    feature("plain", "100,000 of 700 bytes, put and then got", shapes::plain),
    feature("priorities", "the same at ten priorities", shapes::priorities),
    feature("properties", "the same with ten properties", shapes::properties),
    feature("selectors", "those, got through four selectors in turn", shapes::selectors),
    feature("groups", "the same in groups of ten, got whole and in order", shapes::groups),
    feature("fan-out", "2 KiB to 100 durable subscribers (copies)", |site| {
        shapes::fan_out(site, 2048, 2_000)
    }),
    feature("fan-out-1MB", "1 MB to them (copies)", |site| shapes::fan_out(site, 1_000_000, 20)),
    feature("slow", "W3 beside a backlog and 100 stalled consumers", shapes::beside_slow_consumers),
    feature("reply-queues", "a temporary queue is made, used once and closed", shapes::reply_queues),
    feature("connect", "connect and disconnect, locally", |site| shapes::connections(site, Way::Local)),
    feature("connect-TCP", "the same over TCP", |site| shapes::connections(site, Way::Tcp)),
    feature("connect-TLS", "the same with TLS and a password", |site| shapes::connections(site, Way::Tls)),
    feature("async", "async Rust: a non-persistent put and its get", |site| {
        interfaces::asynchronous(site, 1)
    }),
    feature("async-100", "the same, 100 to a call", |site| interfaces::asynchronous(site, 100)),
    feature("cli", "`weir put` and `weir get` of 100-byte lines", |site| {
        interfaces::command_line(site, 100_000, 100)
    }),
    feature("cli-60KB", "the same of 60 KB lines", |site| interfaces::command_line(site, 3_000, 60_000)),
    feature("dmpmqmsg", "500-byte messages to a file and back", interfaces::message_dump),
    feature("pcf", "a PCF inquiry about one queue", |site| interfaces::pcf(site, 1)),
    feature("pcf-10k", "one about 10,000 (queues)", |site| interfaces::pcf(site, 10_000)),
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

/// How many times a second it can be done.
pub fn paced(work: impl Fn()) -> f64 {
    weir_workloads::paced(RUN_TIME / 2, |count| Ok(rate(count, || (0..count).for_each(|_| work())))).unwrap()
}
