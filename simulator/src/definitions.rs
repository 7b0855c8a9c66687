//! The queue managers stand in a ring. Each has the same queues, and a channel to the next.

use std::sync::LazyLock;

use weir_types::Name;

use crate::{Disk, create};

pub const QMGRS: [Name; 3] = [Name::literal("A"), Name::literal("B"), Name::literal("C")];

/// It has one reader at a time, who must see each stream in order.
pub const ORDERED: Name = Name::literal("ORDERED");
pub const SHARED: Name = Name::literal("SHARED");
/// The operator clears and deletes it.
pub const SCRATCH: Name = Name::literal("SCRATCH");
/// Only its own queue manager's applications put to it, and only triggered programs read it.
pub const TRIGGERED: Name = Name::literal("TRIGGERED");
pub const INITQ: Name = Name::literal("INITQ");
pub const XMITQ: Name = Name::literal("XMITQ");
/// Dead letters, poison messages and reports.
pub const ASIDE: Name = Name::literal("ASIDE");
pub const QUEUES: [Name; 7] = [ORDERED, SHARED, SCRATCH, TRIGGERED, INITQ, XMITQ, ASIDE];

/// A publication goes to ORDERED here with a CorrelId that starts with 0, and at the next with 1.
pub const TOPIC: &str = "news";

/// It also undoes whatever the operator has done.
pub fn script(own: Name, next: Name) -> String {
    format!(
        "ALTER QMGR DEADQ(ASIDE) DEFXMITQ(XMITQ) MAXUMSGS(10000)
        DEFINE QLOCAL(ORDERED) DEFSOPT(EXCL) REPLACE FORCE
        DEFINE QLOCAL(SHARED) BOTHRESH(1) BOQNAME(ASIDE) NPMCLASS(HIGH) REPLACE FORCE
        DEFINE QLOCAL(SCRATCH) REPLACE FORCE
        DEFINE QLOCAL(TRIGGERED) TRIGGER TRIGTYPE(FIRST) INITQ(INITQ) PROCESS(PROGRAM) REPLACE FORCE
        DEFINE QLOCAL(INITQ) REPLACE FORCE
        DEFINE QLOCAL(XMITQ) USAGE(XMITQ) NPMCLASS(HIGH) REPLACE FORCE
        DEFINE QLOCAL(ASIDE) REPLACE FORCE
        DEFINE PROCESS(PROGRAM) REPLACE
        DEFINE CHANNEL(TO.{next}) CHLTYPE(SDR) CONNAME({next}) XMITQ(XMITQ) HBINT(1) SEQWRAP(100) REPLACE
        DEFINE CHANNEL(TO.{own}) CHLTYPE(RCVR) HBINT(1) SEQWRAP(100) MRRTY(999999999) MRTMR(200) REPLACE"
    )
}

/// The disk of a queue manager that has just been created, in a ring of two or three.
pub fn created(index: usize, count: usize) -> Disk {
    static RINGS: LazyLock<[Vec<Disk>; 2]> = LazyLock::new(|| [2, 3].map(create_ring));
    RINGS[count - 2][index].clone()
}

fn create_ring(count: usize) -> Vec<Disk> {
    let create_one = |index: usize| {
        let (own, next) = (QMGRS[index], QMGRS[(index + 1) % count]);
        let subscriptions = format!(
            "ALTER TOPIC(SYSTEM.BASE.TOPIC) NPMSGDLV(ALL)
            DEFINE SUB(HERE) TOPICSTR('{TOPIC}') DEST(ORDERED) DESTCORL(0001)
            DEFINE SUB(NEXT) TOPICSTR('{TOPIC}') DEST(ORDERED) DESTQMGR({next}) DESTCORL(0101)"
        );
        create(own, &[script(own, next), subscriptions].join("\n"))
    };
    (0..count).map(create_one).collect()
}
