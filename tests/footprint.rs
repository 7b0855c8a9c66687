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

#[test]
fn messages_that_stay_behind_do_not_keep_the_space_of_those_that_were_beside_them() {
    const BACKLOG_MIB: u64 = 600;
    let (qmgr, connection) = connected("DEFINE QLOCAL(Q); DEFINE QLOCAL(STAYS)");
    let [queue, stays] = ["Q", "STAYS"].map(|name| connection.open(name, ANY_USE).unwrap());
    for number in 0..BACKLOG_MIB / 4 {
        queue.put_many((0..4).map(|_| Message::new(vec![7; 1 << 20]))).unwrap();
        stays.put(&mut text(&format!("{number:2000}"))).unwrap();
    }
    assert_eq!(queue.messages(now()).map(Result::unwrap).count() as u64, BACKLOG_MIB);
    wait_until("the space is back", || qmgr.disk_bytes() >> 20 < BACKLOG_MIB / 2);
    qmgr.stop();
    qmgr.start();
    let stayed = drain(&qmgr.connect().open("STAYS", INPUT).unwrap());
    assert!(stayed.iter().map(|body| body.trim().parse::<u64>().unwrap()).eq(0..BACKLOG_MIB / 4));
}
