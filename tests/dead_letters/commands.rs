//! `weir dlq`.

use super::*;

#[test]
fn c33_a_dead_letter_says_where_it_was_going_and_a_retry_restores_it() {
    let (qmgr, connection) = connected("DEF QL(Q) BOTHRESH(1)");
    let message = text("data").with(|it| (it.ccsid, it.encoding) = (819, 273)).priority(4);
    put1(&connection, "Q", message.property("colour", "red").unwrap()).unwrap();
    let queue = connection.open("Q", INPUT).unwrap();
    let fail = || queue.get(in_syncpoint().with_properties()).inspect(|_| connection.backout().unwrap());
    let [original, _] = [(); 2].map(|()| fail().unwrap().message);

    let look = GetRequest::new(GetOptions::BROWSE_FIRST).with_properties().wait(PATIENCE);
    let dead = connection.open(DLQ, OpenOptions::BROWSE).unwrap().get(look).unwrap().message;
    let (header, data) = DeadLetterHeader::split(&dead).unwrap();
    assert_eq!(
        (header.reason, header.format, header.ccsid, header.encoding),
        (2362, format::STRING, 819, 273)
    );
    assert_eq!(
        [header.queue.to_text(), header.qmgr.to_text(), header.put.application.to_text()],
        ["Q", "QM", "QM"]
    );
    assert_eq!((data, header.put.date.trimmed().len()), (&b"data"[..], 8));

    let id = original.descriptor.message_id;
    let shown = dlq(&qmgr, &format!("show {id}")).ok();
    for part in [
        "more often than BOTHRESH allows (2362 MQRC_BACKOUT_THRESHOLD_REACHED)",
        "Q at QM",
        "red",
        "\n\ndata\n",
    ] {
        assert_contains(&shown, part);
    }
    assert_contains(dlq(&qmgr, &format!("retry {id}")).ok(), "is put to Q at QM");
    assert_eq!(queue.get(now().with_properties()).unwrap().message, original);
    assert_contains(dlq(&qmgr, &format!("retry {id}")).err, "has no message");
}

#[test]
fn a_selection_is_listed_counted_retried_moved_or_discarded() {
    let (qmgr, connection) = connected("DEF QL(APP.A) MAXDEPTH(1); DEF QL(APP.B); DEF QL(ELSEWHERE)");
    let [_, second, ..] = [
        ("APP.A", 2053, "a1"),
        ("APP.A", 2053, "a2"),
        ("APP.B", 2051, "b"),
        ("GONE", 2085, "g"),
        ("OWN", 70000, "o"),
    ]
    .map(|(queue, reason, body)| bury(&connection, queue, reason, text(body)));
    put_all(&connection, DLQ, &["no header"]);
    let listed =
        dlq(&qmgr, "list").ok().split(' ').filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
    for part in [
        &format!("\n{second} 1970-01-01T00:00:00Z 2 APP.A at QM the queue was full (2053 MQRC_Q_FULL)\n"),
        "\n2 APP.A at QM the queue was full",
        "\n1 - it has no MQDLH",
        "own reason (70000)",
        "\n6 on SYSTEM",
    ] {
        assert_contains(&listed, part);
    }
    assert!(!dlq(&qmgr, "list --summary").ok().contains(&second));
    assert_contains(dlq(&qmgr, "discard").err, "say which messages");
    assert_contains(dlq(&qmgr, "discard --reason FULL").err, "starts with MQRC_");

    let retried = dlq(&qmgr, "retry --destination APP.*");
    assert_eq!(retried.code, 10);
    assert_contains(retried.out, &format!("{second} stays: APP.A holds its MAXDEPTH(1)"));
    assert_contains(dlq(&qmgr, &format!("move --all --to {DLQ}")).out, "0 of 4 taken off");
    dlq(&qmgr, "move --reason mqrc_q_full --to ELSEWHERE").ok();
    assert_eq!(
        ["APP.A", "APP.B", "ELSEWHERE"].map(|name| contents(&connection, name)),
        [["a1"], ["b"], ["a2"]]
    );

    dlq(&qmgr, "move --reason 2085 --to ELSEWHERE --keep-header").ok();
    assert_contains(dlq(&qmgr, "list --queue ELSEWHERE").ok(), "there was no such queue");
    assert_contains(dlq(&qmgr, "retry --all").out, "it has no MQDLH");
    assert_contains(dlq(&qmgr, "discard --all").ok(), "2 of 2 taken off");
    assert_eq!(qmgr.depth(DLQ), 0);
}
