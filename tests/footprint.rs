//! What a queue manager gives back.

use crate::*;

#[test]
fn a_drained_queue_gives_its_disk_space_back() {
    const BACKLOG_MIB: u64 = 400;
    let (qmgr, connection) = connected("DEFINE QLOCAL(Q)");
    let queue = connection.open("Q", ANY_USE).unwrap();
    queue.put_many((0..BACKLOG_MIB).map(|_| Message::new(vec![7; 1 << 20]))).unwrap();
    assert!(qmgr.disk_bytes() >> 20 >= BACKLOG_MIB);
    assert_eq!(queue.messages(now()).map(Result::unwrap).count() as u64, BACKLOG_MIB);
    // The logs that are kept for recycling stay.
    wait_until("the space is back", || qmgr.disk_bytes() >> 20 < BACKLOG_MIB / 3);
}
