//! Messages that are backed out past BOTHRESH.

use super::*;

fn put_group(connection: &Connection, bodies: &[&str]) {
    let queue = connection.open("Q", OUTPUT).unwrap();
    for (index, body) in bodies.iter().enumerate() {
        let flags = if index + 1 == bodies.len() {
            MessageFlags::LAST_MSG_IN_GROUP
        } else {
            MessageFlags::MSG_IN_GROUP
        };
        queue
            .put_with(&mut text(body).with(|it| it.flags = flags.bits()), PutOptions::LOGICAL_ORDER)
            .unwrap();
    }
}

#[test]
fn a_group_moves_whole_or_not_at_all() {
    let (qmgr, connection) = connected("DEF QL(Q) BOTHRESH(1) BOQNAME(BACK); DEF QL(BACK) MAXDEPTH(4)");
    let queue = connection.open("Q", INPUT).unwrap();
    let fail_at_the_second = || {
        put_group(&connection, &["1", "2", "3"]);
        for _ in 0..2 {
            assert_eq!([(); 2].map(|()| body(&queue.get(in_syncpoint()).unwrap())), ["1", "2"]);
            connection.backout().unwrap();
        }
    };
    fail_at_the_second();
    qmgr.wait_for("QLOCAL(BACK)", "CURDEPTH", "3");
    fail_at_the_second();
    qmgr.wait_for(&format!("QLOCAL({DLQ})"), "CURDEPTH", "3");
    qmgr.mqsc(&format!("ALTER QL({DLQ}) MAXDEPTH(5)"));
    fail_at_the_second();
    wait_until("it is given up", || {
        qmgr.log().contains("of 3 messages, has passed the BOTHRESH of Q, and cannot be moved")
    });
    assert_eq!(["Q", "BACK", DLQ].map(|name| qmgr.depth(name)), [3; 3]);

    let whole = GetRequest::new(GetOptions::ALL_MSGS_AVAILABLE | GetOptions::LOGICAL_ORDER);
    assert_eq!(connection.open("BACK", INPUT).unwrap().get_many(whole, 9).unwrap().len(), 3);
}

#[test]
fn a_last_try_is_alone_so_one_bad_message_takes_no_good_ones() {
    let (qmgr, connection) = connected("DEF QL(Q) BOTHRESH(2) BOQNAME(BACK); DEF QL(BACK)");
    let (queue, mut batches) = (connection.open("Q", INPUT).unwrap(), Vec::new());
    put_all(&connection, "Q", &["a", "bad", "b", "c", "d"]);
    while let batch =
        (0..3).map_while(|_| queue.get(in_syncpoint()).ok()).map(|got| body(&got)).collect::<Vec<_>>()
        && !batch.is_empty()
    {
        if batch.contains(&"bad".into()) { connection.backout() } else { connection.commit() }.unwrap();
        batches.push(batch.join(" "));
    }
    assert_eq!(batches, ["a bad b", "a bad b", "a", "bad", "b", "c d"]);
    assert_eq!(body(&connection.open("BACK", INPUT).unwrap().get(waiting()).unwrap()), "bad");
    assert_eq!(qmgr.depth("BACK"), 0);
}

#[test]
fn a_last_try_does_not_join_a_batch_and_leaves_other_queues_free() {
    let (_qmgr, connection) = connected("DEF QL(Q) BOTHRESH(1); DEF QL(STATE) BOTHRESH(1)");
    let [queue, state] = ["Q", "STATE"].map(|name| connection.open(name, INPUT).unwrap());
    put_all(&connection, "Q", &["suspect"]);
    queue.get(in_syncpoint()).and_then(|_| connection.backout()).unwrap();
    put1(&connection, "Q", text("fresh").priority(9)).unwrap();
    put_all(&connection, "STATE", &["needed"]);
    assert_eq!(queue.get_many(in_syncpoint(), 9).unwrap().iter().map(body).collect::<Vec<_>>(), ["fresh"]);
    assert_eq!(reason(queue.get(in_syncpoint().wait(Duration::MAX))), 2033);
    assert_eq!(body(&queue.get(in_syncpoint().after_commit()).unwrap()), "suspect");
    assert_eq!(body(&state.get(in_syncpoint()).unwrap()), "needed");
}

fn backout_count(qmgr: &Qmgr, queue: &str) -> i32 {
    let look = GetRequest::new(GetOptions::BROWSE_FIRST).wait(PATIENCE);
    qmgr.connect()
        .open(queue, OpenOptions::BROWSE)
        .unwrap()
        .get(look)
        .unwrap()
        .message
        .descriptor
        .backout_count
}

#[test]
fn a_consumer_that_crashes_counts_and_a_restart_does_not() {
    let (qmgr, connection) = connected("DEF QL(Q) BOTHRESH(9)");
    put_all(&connection, "Q", &[""]);
    assert_eq!(qmgr.site.run(&["weir", "get", "QM", "Q", "--exec", "kill -9 $PPID"]).code, -1);
    assert_eq!(backout_count(&qmgr, "Q"), 1);
    for end in [Qmgr::stop, Qmgr::kill] {
        let queue = qmgr.connect().open("Q", INPUT).unwrap();
        queue.get(in_syncpoint()).unwrap();
        end(&qmgr);
        qmgr.start();
        assert_eq!(backout_count(&qmgr, "Q"), 1);
    }
}

#[test]
fn a_channel_that_backs_out_does_not_count() {
    let site = site();
    let (a, b) = (site.qmgr("A", ""), site.qmgr("B", "ALTER QMGR DEADQ(' ')"));
    let channel = a.define_channel(&b, b.listen());
    a.mqsc(&format!("ALTER QL(B) BOTHRESH(1); ALTER CHANNEL({channel}) CHLTYPE(SDR) SHORTRTY(3) LONGRTY(0)"));
    a.connect().put1("MISSING", "B", &mut text(""), PutOptions::empty()).unwrap();
    a.mqsc(&format!("START CHANNEL({channel})"));
    wait_until("the message has been refused", || b.log().contains("MISSING"));
    a.try_mqsc(&format!("STOP CHANNEL({channel})"));
    a.wait_for(&format!("CHSTATUS({channel})"), "STATUS", "STOPPED");
    a.try_mqsc(&format!("RESOLVE CHANNEL({channel}) ACTION(BACKOUT); ALTER QL(B) GET(ENABLED)"));
    assert_eq!((backout_count(&a, "B"), a.depth(DLQ)), (0, 0));
}
