//! Browse locks and marks.

use super::*;

const BROWSE: OpenOptions = OpenOptions::BROWSE;
const UNMARKED: GetOptions = GetOptions::BROWSE_FIRST.union(GetOptions::UNMARKED_BROWSE_MSG);

fn unlock(connection: &Connection, queue: &Object) -> Option<Reason> {
    connection.call(Call::Get(queue.opened().handle, request(GetOptions::UNLOCK))).unwrap().warning()
}

#[test]
fn m28_m29_a_lock_hides_one_message_until_it_is_released() {
    let (_qmgr, connection) = connected("DEF QL(Q)");
    put_all(&connection, "Q", &["a", "b", "c"]);
    let [mine, theirs] = [(); 2].map(|()| connection.open("Q", ANY_USE).unwrap());
    let lock = |option| body(&mine.get(request(option | GetOptions::LOCK)).unwrap());
    let first = || body(&theirs.get(request(GetOptions::BROWSE_FIRST)).unwrap());
    assert_eq!((first(), lock(GetOptions::BROWSE_FIRST)), ("a".into(), "a".into()));
    assert_eq!(reason(theirs.get(request(GetOptions::MSG_UNDER_CURSOR))), 2034);
    assert_eq!(first(), "b");
    assert_eq!((lock(GetOptions::BROWSE_NEXT), first()), ("b".into(), "a".into()));
    assert_eq!(body(&mine.get(request(GetOptions::MSG_UNDER_CURSOR)).unwrap()), "b");
    assert_eq!(unlock(&connection, &mine), warning(2209));

    lock(GetOptions::BROWSE_FIRST);
    assert_eq!((first(), unlock(&connection, &mine), first()), ("c".into(), None, "a".into()));
    assert_eq!(reason(mine.get(request(GetOptions::LOCK))), 2046);
    assert_eq!(
        reason(mine.get(request(GetOptions::BROWSE_NEXT | GetOptions::LOCK | GetOptions::SYNCPOINT))),
        2046
    );
}

#[test]
fn m22_m29_a_locking_browser_takes_its_turn_and_a_close_wakes_the_next() {
    let (qmgr, connection) = connected("DEF QL(Q)");
    let locker = connection.open("Q", BROWSE).unwrap();
    put_all(&connection, "Q", &["a"]);
    locker.get(request(GetOptions::BROWSE_FIRST | GetOptions::LOCK)).unwrap();
    let second = start_waiting(&qmgr, BROWSE, request(GetOptions::BROWSE_FIRST | GetOptions::LOCK));
    let taker = start_waiting(&qmgr, INPUT, now());
    drop(locker);
    // The second browser's handle closes once it has the message, which frees that for the taker.
    assert_eq!([second, taker].map(|waiter| body(&waiter.recv().unwrap().unwrap())), ["a", "a"]);
}

#[test]
fn m30_a_handles_marks_are_its_own() {
    let (_qmgr, connection) = connected("ALTER QMGR MARKINT(0); DEF QL(Q)");
    put_all(&connection, "Q", &["a", "b"]);
    let [mine, theirs] = [(); 2].map(|()| connection.open("Q", ANY_USE).unwrap());
    let marking = UNMARKED | GetOptions::MARK_BROWSE_HANDLE;
    assert_eq!(all(&mine, marking), ["a", "b"]);
    put1(&connection, "Q", text("urgent").priority(9)).unwrap();
    assert_eq!(all(&mine, marking), ["urgent"]);
    assert_eq!(all(&theirs, marking), ["urgent", "a", "b"]);

    mine.get(request(GetOptions::BROWSE_FIRST | GetOptions::UNMARK_BROWSE_HANDLE)).unwrap();
    assert_eq!(all(&mine, marking), ["urgent"]);
    theirs.get_many(in_syncpoint(), 2).unwrap();
    connection.backout().unwrap();
    assert_eq!(all(&mine, marking), ["urgent", "a"]);
    assert_eq!(reason(mine.get(request(UNMARKED | GetOptions::MARK_BROWSE_CO_OP))), 2046);
}

#[test]
fn m30_shared_marks_hold_for_cooperating_handles_until_they_lapse() {
    let (qmgr, connection) = connected("ALTER QMGR MARKINT(NOLIMIT); DEF QL(Q)");
    put_all(&connection, "Q", &["a", "b"]);
    let [one, other] = [(); 2].map(|()| connection.open("Q", BROWSE | OpenOptions::CO_OP).unwrap());
    let marking = UNMARKED | GetOptions::MARK_BROWSE_CO_OP;
    assert_eq!(body(&one.get(request(marking)).unwrap()), "a");
    assert_eq!(all(&other, marking), ["b"]);
    assert_eq!(body(&connection.open("Q", BROWSE).unwrap().get(request(UNMARKED)).unwrap()), "a");
    one.get(request(GetOptions::BROWSE_MSG_UNDER_CURSOR | GetOptions::UNMARK_BROWSE_CO_OP)).unwrap();

    qmgr.mqsc("ALTER QMGR MARKINT(20)");
    for browser in [&other, &one] {
        assert_eq!(body(&browser.get(request(marking).wait(PATIENCE)).unwrap()), "a");
    }
}
