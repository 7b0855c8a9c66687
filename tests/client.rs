//! The Rust client's own conveniences: units of work, batches, streams, read-ahead and async.

use std::time::Duration;

use futures_util::{FutureExt, StreamExt};
use weir_client::*;

use crate::*;

fn numbered(count: u32) -> impl Iterator<Item = Message> {
    (0..count).map(|number| text(&number.to_string()))
}

fn block_on(test: impl Future<Output = MqResult<()>>) {
    tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap().block_on(test).unwrap();
}

#[test]
fn a_unit_of_work_backs_out_unless_it_is_committed() {
    let (qmgr, mut connection) = connected("DEFINE QLOCAL(Q) MAXDEPTH(5)");
    let (queue, foreign) =
        (connection.open("Q", ANY_USE).unwrap(), qmgr.connect().open("Q", OUTPUT).unwrap());
    queue.put_many(numbered(3)).unwrap();
    let unit = connection.unit_of_work();
    assert_eq!(unit.get_many(&queue, now(), 2).unwrap().len(), 2);
    unit.put(&queue, &mut text("dropped")).unwrap();
    assert_eq!(reason(unit.put(&foreign, &mut text("elsewhere"))), 2019);
    drop(unit);
    let unit = connection.unit_of_work();
    unit.put_many(&queue, numbered(3)).unwrap();
    assert_eq!(reason(unit.commit()), 2003);
    let unit = connection.unit_of_work();
    assert_eq!(body(&unit.get(&queue, now()).unwrap()), "0");
    unit.commit().unwrap();
    assert_eq!(queue.messages(now()).map(|got| body(&got.unwrap())).collect::<Vec<_>>(), ["1", "2"]);
    assert_eq!((reason(queue.put_many(numbered(6))), qmgr.depth("Q")), (2053, 5));
    assert_eq!(queue.messages(now().bytes_max(0)).count(), 1);
}

#[test]
fn read_ahead_keeps_order_and_takes_no_persistent_message_early() {
    let (qmgr, connection) = connected("DEFINE QLOCAL(Q) DEFREADA(YES) DEFPSIST(NO)");
    let mut queue = connection.open("Q", INPUT).unwrap();
    let wanted = Id::from_bytes(b"wanted").unwrap();
    let messages = [
        text("a"),
        text("b"),
        text("long"),
        text("c").correlation_id(wanted),
        text("kept").persistent(true),
        text("d"),
        text("e"),
    ];
    connection.open("Q", OUTPUT).unwrap().put_many(messages).unwrap();
    assert_eq!((body(&queue.get(now()).unwrap()), qmgr.depth("Q")), ("a".into(), 3));
    assert_eq!(body(&queue.get(now().correlation_id(wanted)).unwrap()), "c");
    assert_eq!(reason(queue.get(in_syncpoint())), 2457);
    assert_eq!(body(&queue.get(now().bytes_max(2)).unwrap()), "b");
    assert_eq!(queue.get(now().bytes_max(2)).unwrap().warning, Some(Reason(2080)));
    assert_eq!(
        queue.messages(now()).take(3).map(|got| body(&got.unwrap())).collect::<Vec<_>>(),
        ["long", "kept", "d"]
    );
    assert_eq!(queue.close(CloseOptions::QUIESCE), Ok(Some(Reason(2458))));
    assert_eq!((body(&queue.get(now()).unwrap()), reason(queue.get(now()))), ("e".into(), 2518));
    assert_eq!(queue.close(CloseOptions::QUIESCE), Ok(None));
}

/// Its unit of work has taken ten, and so expects ten in the next.
fn lending(script: &str, later: impl IntoIterator<Item = Message>) -> (Qmgr, Connection, Object) {
    let (qmgr, connection) = connected(script);
    let queue = connection.open("Q", ANY_USE | OpenOptions::READ_AHEAD).unwrap();
    queue.put_many(numbered(10)).unwrap();
    assert_eq!(queue.messages(in_syncpoint()).count(), 10);
    connection.commit().unwrap();
    queue.put_many(later).unwrap();
    (qmgr, connection, queue)
}

fn next(queue: &Object, request: GetRequest) -> (String, i32) {
    let got = queue.get(request).unwrap();
    (body(&got), got.message.descriptor.backout_count)
}

#[test]
fn what_is_read_ahead_under_syncpoint_and_not_taken_goes_back_untouched() {
    let (qmgr, connection, mut queue) = lending("DEFINE QLOCAL(Q)", numbered(30));
    assert_eq!((next(&queue, in_syncpoint()), qmgr.depth("Q")), (("0".into(), 0), 20));
    assert_eq!((next(&queue, in_syncpoint()), qmgr.depth("Q")), (("1".into(), 0), 20));
    connection.commit().unwrap();
    assert_eq!((next(&queue, in_syncpoint()), qmgr.depth("Q")), (("2".into(), 0), 26));
    connection.backout().unwrap();
    assert_eq!([(); 2].map(|()| next(&queue, now())), [("2".into(), 1), ("3".into(), 0)]);

    (4..14).for_each(|number| assert_eq!(next(&queue, in_syncpoint()), (number.to_string(), 0)));
    assert!(qmgr.depth("Q") < 16);
    assert_eq!(next(&queue, now()), ("14".into(), 0));
    assert_eq!(next(&queue, in_syncpoint()), ("15".into(), 0));
    queue.close(CloseOptions::empty()).unwrap();
    assert_eq!(qmgr.depth("Q"), 14);

    let queue = connection.open("Q", INPUT | OpenOptions::READ_AHEAD).unwrap();
    assert_eq!(queue.messages(in_syncpoint()).take(5).count(), 5);
    assert!(qmgr.depth("Q") < 9);
    connection.disconnect().unwrap();
    qmgr.kill();
    qmgr.start();
    let queue = qmgr.connect().open("Q", INPUT).unwrap();
    assert_eq!((next(&queue, now()), qmgr.depth("Q")), (("21".into(), 0), 8));
}

#[test]
fn what_is_read_ahead_under_syncpoint_is_not_kept_from_its_own_connection() {
    let (_qmgr, connection, queue) = lending("DEFINE QLOCAL(Q); ALTER QMGR MAXUMSGS(10)", numbered(20));
    let other = connection.open("Q", INPUT).unwrap();
    assert_eq!([&queue, &other, &queue].map(|it| next(it, in_syncpoint()).0), ["0", "1", "2"]);
    (0..7).for_each(|_| _ = queue.put_with(&mut text("within MAXUMSGS"), PutOptions::SYNCPOINT).unwrap());
}

#[test]
fn a_message_that_a_get_would_mark_is_not_read_ahead_under_syncpoint() {
    let reported =
        text("2").with(|md| (md.report, md.reply_to_queue) = (Report::COD.bits(), Text::new("REPORTS")));
    let grouped = text("2").with(|md| md.flags = MessageFlags::LAST_MSG_IN_GROUP.bits());
    for marked in [reported, grouped] {
        let (qmgr, connection, queue) =
            lending("DEFINE QLOCAL(Q); DEFINE QLOCAL(REPORTS)", numbered(2).chain([marked]));
        assert_eq!((next(&queue, in_syncpoint()).0, qmgr.depth("Q")), ("0".into(), 1));
        connection.commit().unwrap();
        assert_eq!((qmgr.depth("Q"), qmgr.depth("REPORTS")), (2, 0));
    }
    let (qmgr, connection, queue) = lending("DEFINE QLOCAL(Q)", numbered(1));
    queue.put_with(&mut text("its own"), PutOptions::SYNCPOINT).unwrap();
    assert_eq!(next(&queue, in_syncpoint()).0, "0");
    connection.commit().unwrap();
    assert_eq!((qmgr.depth("Q"), next(&queue, now()).0), (1, "its own".into()));
}

#[test]
fn the_async_client_puts_streams_and_commits() {
    let (qmgr, _) = connected("DEFINE QLOCAL(Q)");
    block_on(async {
        let mut connection = asynchronous::Connection::connect(qmgr.connector()).await?;
        let queue = connection.open("Q", ANY_USE).await?;
        assert!(!queue.put(text("first")).await?.descriptor.message_id.is_none());
        queue.put_many(numbered(2).collect()).await?;
        connection.unit_of_work().get(&queue, now()).await?;
        let unit = connection.unit_of_work();
        unit.put(&queue, text("last")).await?;
        unit.commit().await?;
        let bodies: Vec<_> = queue.messages(now()).map(|got| body(&got.unwrap())).collect().await;
        assert_eq!(bodies, ["first", "0", "1", "last"]);
        Ok(())
    });
    qmgr.wait_for("QLOCAL(Q)", "IPPROCS", "0");
    assert_eq!(qmgr.depth("Q"), 0);
}

#[test]
fn an_async_get_that_is_dropped_loses_nothing() {
    let (qmgr, other) = connected("DEFINE QLOCAL(Q)");
    block_on(async {
        let mut connection = asynchronous::Connection::connect(qmgr.connector()).await?;
        let queue = connection.open("Q", ANY_USE).await?;
        assert!(
            tokio::time::timeout(Duration::from_millis(20), queue.get(now().wait(Duration::MAX)))
                .await
                .is_err()
        );
        // Each of these is dropped once it has found its message.
        let abandon = |request, is_persistent| {
            let mut get = Box::pin(queue.get(request));
            assert!((&mut get).now_or_never().is_none());
            qmgr.wait_for("QSTATUS(Q) TYPE(HANDLE) OPENTYPE(INPUT)", "HSTATE", "ACTIVE");
            put1(&other, "Q", text("precious").persistent(is_persistent)).unwrap();
            qmgr.wait_for("QLOCAL(Q)", "CURDEPTH", "0");
        };
        abandon(waiting(), true);
        qmgr.wait_for("QLOCAL(Q)", "CURDEPTH", "1");
        assert_eq!(body(&queue.get(now()).await?), "precious");
        abandon(waiting(), false);
        assert_eq!(body(&queue.get(now()).await?), "precious");
        abandon(in_syncpoint().wait(PATIENCE), true);
        assert_eq!(reason(connection.unit_of_work().commit().await), 2003);
        assert_eq!(body(&queue.get(now()).await?), "precious");
        Ok(())
    });
}
