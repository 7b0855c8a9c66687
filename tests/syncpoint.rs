//! Units of work.

use pollster::block_on;
use weir_client::*;

use crate::*;

fn put_uncommitted(queue: &Object, body: &str) -> MqResult<Option<Reason>> {
    queue.put_with(&mut text(body), PutOptions::SYNCPOINT)
}

#[test]
fn m3_m4_m5_uncommitted_work_counts_in_the_depth_and_is_hidden_from_others() {
    let (qmgr, connection) = connected("DEF QL(Q) MAXDEPTH(2)");
    let (mine, theirs) = (connection.open("Q", ANY_USE).unwrap(), qmgr.connect().open("Q", ANY_USE).unwrap());
    put_uncommitted(&mine, "first").unwrap();
    assert_eq!((qmgr.depth("Q"), reason(theirs.get(now()))), (1, 2033));
    theirs.put(&mut text("second")).unwrap();
    connection.commit().unwrap();

    assert_eq!(body(&mine.get(in_syncpoint()).unwrap()), "first");
    assert_eq!(qmgr.depth("Q"), 1);
    theirs.put(&mut text("third")).unwrap();
    put1(&connection, "Q", text("no room")).unwrap_err();
    connection.backout().unwrap();
    assert_eq!(qmgr.depth("Q"), 3);
    assert_eq!(drain(&theirs), ["first", "second", "third"]);
}

#[test]
fn m6_a_unit_can_get_its_own_puts() {
    let (qmgr, connection) = connected("DEF QL(Q)");
    let queue = connection.open("Q", ANY_USE).unwrap();
    for end in [Connection::commit, Connection::backout] {
        put_uncommitted(&queue, "own").unwrap();
        assert_eq!(reason(queue.get(now())), 2033);
        assert_eq!(body(&queue.get(in_syncpoint()).unwrap()), "own");
        end(&connection).unwrap();
        assert_eq!((qmgr.depth("Q"), reason(queue.get(now()))), (0, 2033));
    }
    assert_eq!(reason(queue.put_with(&mut text(""), PutOptions::SYNCPOINT | PutOptions::NO_SYNCPOINT)), 2046);
}

#[test]
fn m9_maxumsgs_counts_puts_gets_and_triggers() {
    let (_qmgr, connection) = connected(
        "ALTER QMGR MAXUMSGS(3); DEF QL(INIT); DEF PROCESS(P); DEF QL(Q) TRIGGER TRIGTYPE(EVERY) INITQ(INIT) PROCESS(P)",
    );
    let (queue, _monitor) = (connection.open("Q", ANY_USE).unwrap(), connection.open("INIT", INPUT).unwrap());
    put_all(&connection, "Q", &["a", "b"]);
    queue.get(in_syncpoint()).unwrap();
    put_uncommitted(&queue, "c").unwrap();
    assert_eq!((reason(put_uncommitted(&queue, "d")), reason(queue.get(in_syncpoint()))), (2024, 2024));
    connection.commit().unwrap();
    assert_eq!(drain(&queue), ["b", "c"]);
}

#[test]
fn m10_m11_disconnect_commits_and_vanishing_backs_out() {
    let (qmgr, connection) = connected("DEF QL(Q)");
    put_uncommitted(&connection.open("Q", OUTPUT).unwrap(), "kept").unwrap();
    connection.disconnect().unwrap();

    let queue = qmgr.connect().open("Q", ANY_USE).unwrap();
    queue.get(in_syncpoint()).unwrap();
    put_uncommitted(&queue, "dropped").unwrap();
    drop(queue);
    let queue = qmgr.connect().open("Q", INPUT).unwrap();
    let got = queue.get(waiting()).unwrap();
    assert_eq!((body(&got).as_str(), got.message.descriptor.backout_count, qmgr.depth("Q")), ("kept", 1, 0));
}

#[test]
fn m15_the_backout_count_outlasts_a_crash_and_ignores_browses() {
    let (qmgr, connection) = connected("DEF QL(Q)");
    let queue = connection.open("Q", ANY_USE).unwrap();
    put_all(&connection, "Q", &["poison"]);
    for count in 0..2 {
        queue.get(GetRequest::new(GetOptions::BROWSE_FIRST)).unwrap();
        assert_eq!(queue.get(in_syncpoint()).unwrap().message.descriptor.backout_count, count);
        connection.backout().unwrap();
    }
    qmgr.kill();
    qmgr.start();
    assert_eq!(
        qmgr.connect().open("Q", INPUT).unwrap().get(now()).unwrap().message.descriptor.backout_count,
        2
    );
    qmgr.kill();
    qmgr.start();
    assert_eq!(qmgr.depth("Q"), 0);
}

#[test]
fn a_failed_asynchronous_put_fails_its_unit_or_the_flush() {
    let (_qmgr, connection) = connected("DEF QL(Q) MAXDEPTH(2)");
    let queue = connection.open("Q", ANY_USE).unwrap();
    let overfill = |options| {
        for (body, persistent) in [("a", true), ("b", false), ("c", true)] {
            queue
                .put_with(&mut text(body).persistent(persistent), options | PutOptions::ASYNC_RESPONSE)
                .unwrap();
        }
    };
    overfill(PutOptions::SYNCPOINT);
    let error = connection.commit().unwrap_err();
    assert_eq!(error.reason.0, 2003);
    assert_contains(error.cause, "2053");
    assert!(drain(&queue).is_empty());

    overfill(PutOptions::NO_SYNCPOINT);
    assert_eq!(reason(connection.flush()), 2053);
    connection.flush().unwrap();
    assert_eq!(drain(&queue), ["a", "b"]);
}

#[test]
fn a_get_outside_syncpoint_is_undone_if_the_caller_never_holds_it() {
    let (qmgr, connection) = connected("DEF QL(Q)");
    put_all(&connection, "Q", &["precious"]);
    let mut session = qmgr.connector().session().unwrap();
    let handle = block_on(session.open(Target::queue("Q".parse().unwrap()), INPUT)).unwrap().handle;
    assert!(matches!(
        block_on(session.call(Call::Get(handle, now()))),
        Ok(Answer::Got { unconfirmed: true, .. })
    ));
    drop(session);
    let got = connection.open("Q", INPUT).unwrap().get(waiting()).unwrap();
    assert_eq!((body(&got).as_str(), got.message.descriptor.backout_count), ("precious", 0));
}

#[test]
fn m12_a_restart_keeps_persistent_messages_and_those_of_npmclass_high() {
    let (qmgr, connection) = connected("DEF QL(NORMAL); DEF QL(HIGH) NPMCLASS(HIGH)");
    for name in ["NORMAL", "HIGH"] {
        put1(&connection, name, text("fleeting").persistent(false)).unwrap();
        put_all(&connection, name, &["lasting"]);
    }
    let queue = connection.open("HIGH", ANY_USE).unwrap();
    queue.get(in_syncpoint()).unwrap();
    put_uncommitted(&queue, "uncommitted").unwrap();
    qmgr.stop();
    let error = connection.commit().unwrap_err();
    assert_eq!(error.reason.0, 2009);
    assert_contains(error.cause, "outcome is unknown");
    qmgr.start();
    assert_eq!(drain(&qmgr.connect().open("NORMAL", INPUT).unwrap()), ["lasting"]);
    assert_eq!(drain(&qmgr.connect().open("HIGH", INPUT).unwrap()), ["fleeting", "lasting"]);
    qmgr.kill();
    qmgr.start();
    assert_eq!(qmgr.depth("HIGH"), 0);
}

#[test]
fn a_get_can_carry_the_commit_before_it() {
    let (qmgr, connection) = connected("DEF QL(Q)");
    let queue = connection.open("Q", INPUT).unwrap();
    put_all(&connection, "Q", &["a", "b"]);
    assert_eq!([(); 2].map(|()| body(&queue.get(in_syncpoint().after_commit()).unwrap())), ["a", "b"]);
    qmgr.kill();
    qmgr.start();
    assert_eq!(drain(&qmgr.connect().open("Q", INPUT).unwrap()), ["b"]);
}

#[test]
fn m16_a_message_backed_out_past_bothresh_is_moved_or_else_stays() {
    let (qmgr, connection) = connected("DEF QL(Q) BOTHRESH(1) BOQNAME(BACK); DEF QL(BACK) MAXDEPTH(1)");
    let queue = connection.open("Q", INPUT).unwrap();
    let fail_twice = |name: &str| {
        put_all(&connection, "Q", &[name]);
        for count in 0..2 {
            assert_eq!(queue.get(in_syncpoint()).unwrap().message.descriptor.backout_count, count);
            connection.backout().unwrap();
        }
    };
    let arrival = |name| {
        connection
            .open(name, OpenOptions::BROWSE)
            .unwrap()
            .get(GetRequest::new(GetOptions::BROWSE_FIRST).wait(PATIENCE))
            .unwrap()
    };
    fail_twice("first");
    assert_eq!(body(&arrival("BACK")), "first");
    fail_twice("second");
    let dead = arrival("SYSTEM.DEAD.LETTER.QUEUE").message;
    assert_eq!(
        headers::DeadLetterHeader::split(&dead).map(|(header, data)| (header.reason, data)),
        Some((2362, &b"second"[..]))
    );
    qmgr.mqsc("ALTER QMGR DEADQ(' ')");
    fail_twice("third");
    assert_eq!(body(&arrival("Q")), "third");
    qmgr.kill();
    qmgr.start();
    assert_eq!(["Q", "BACK", "SYSTEM.DEAD.LETTER.QUEUE"].map(|name| qmgr.depth(name)), [1; 3]);
}
