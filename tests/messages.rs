//! Put and get.

use weir_client::*;

use crate::*;

fn id(text: &str) -> Id {
    Id::from_bytes(text.as_bytes()).unwrap()
}

fn browse(option: GetOptions) -> GetRequest {
    GetRequest::new(option)
}

#[test]
fn m1_order_is_by_priority_or_fifo_and_is_fixed_on_arrival() {
    let (qmgr, connection) = connected("DEF QL(P); DEF QL(F) MSGDLVSQ(FIFO)");
    for queue in ["P", "F"] {
        for (body, priority) in [("a", 1), ("b", 5), ("c", 1), ("d", 9)] {
            put1(&connection, queue, text(body).priority(priority)).unwrap();
        }
    }
    qmgr.mqsc("ALTER QL(P) MSGDLVSQ(FIFO); ALTER QL(F) DEFPRTY(3)");
    put_all(&connection, "F", &["overtakes"]);
    assert_eq!(drain(&connection.open("P", INPUT).unwrap()), ["d", "b", "a", "c"]);
    assert_eq!(drain(&connection.open("F", INPUT).unwrap()), ["overtakes", "a", "b", "c", "d"]);
}

#[test]
fn m2_a_priority_above_nine_warns_and_is_kept() {
    let (_qmgr, connection) = connected("DEF QL(Q)");
    let queue = connection.open("Q", ANY_USE).unwrap();
    queue.put(&mut text("nine").priority(9)).unwrap();
    assert_eq!(queue.put(&mut text("twelve").priority(12)).unwrap(), Some(Reason(2049)));
    assert_eq!(body(&queue.get(now()).unwrap()), "nine");
    assert_eq!(queue.get(now()).unwrap().message.descriptor.priority, 12);
}

#[test]
fn m2_m4_m7_m17_bad_puts_get_their_reason_and_lose_nothing() {
    let (qmgr, connection) = connected("DEF QL(Q) MAXDEPTH(2) MAXMSGL(10); DEF QL(BIG) MAXMSGL(104857600)");
    put_all(&connection, "Q", &["", "0123456789"]);
    let refused = |queue, message| reason(put1(&connection, queue, message));
    assert_eq!(refused("Q", text("third")), 2053);
    assert_eq!(refused("Q", text("0123456789a")), 2030);
    assert_eq!(refused("BIG", Message::new(vec![0; 4194305])), 2031);
    assert_eq!(refused("BIG", Message::new(vec![0; 120 << 20])), 2010);
    assert_eq!(refused("MISSING", text("")), 2085);
    assert_eq!(refused("q", text("")), 2085);
    assert_eq!(refused("BIG", text("").priority(-2)), 2050);
    assert_eq!(refused("BIG", text("").with(|md| md.expiry = 0)), 2013);
    assert_eq!(refused("BIG", text("").with(|md| md.persistence = 3)), 2047);
    assert_eq!(refused("BIG", text("").with(|md| md.message_type = message_type::REQUEST)), 2027);
    assert_eq!(refused("BIG", text("").with(|md| md.report = Report::COA.bits())), 2027);
    assert_eq!(drain(&connection.open("Q", INPUT).unwrap()), ["", "0123456789"]);
    assert_eq!(qmgr.depth("BIG"), 0);
    assert_contains(qmgr.log(), "Q holds its MAXDEPTH(2)");
}

#[test]
fn m8_m38_the_queue_manager_completes_the_descriptor() {
    let (_qmgr, connection) = connected("DEF QL(Q) DEFPRTY(4)");
    let queue = connection.open("Q", ANY_USE).unwrap();
    let mut message = text("").with(|md| (md.user, md.backout_count) = (Text::new("forged"), 7));
    queue.put(&mut message).unwrap();
    let (first, got) = (message.descriptor, queue.get(now()).unwrap().message.descriptor);
    assert_eq!(got, first);
    assert_eq!(&got.message_id.0[..16], b"AMQ QM          ");
    assert_eq!((got.priority, got.is_persistent(), got.ccsid, got.backout_count), (4, true, 1208, 0));
    assert_eq!(got.reply_to_qmgr.to_text(), "QM");
    assert!(!got.user.is_blank() && got.user != Text::new("forged"));
    assert!(got.put.time.0.iter().chain(&got.put.date.0).all(u8::is_ascii_digit));

    queue.put(&mut message).unwrap();
    assert_eq!(message.descriptor.message_id, first.message_id);
    queue.put_with(&mut message, PutOptions::NEW_MSG_ID).unwrap();
    assert_ne!(message.descriptor.message_id, first.message_id);
    assert_eq!(reason(queue.put_with(&mut message, PutOptions::SET_ALL_CONTEXT)), 2095);
}

#[test]
fn m20_m21_every_criterion_must_match() {
    let (_qmgr, connection) = connected("DEF QL(Q)");
    let queue = connection.open("Q", ANY_USE).unwrap();
    for (body, message_id, correlation_id, number) in
        [("a", "1", "x", 1), ("b", "2", "y", 1), ("c", "2", "x", 2), ("d", "3", "z", 3)]
    {
        let ids = |md: &mut Descriptor| {
            (md.message_id, md.group_id, md.sequence_number) = (id(message_id), id("g"), number);
            md.flags = MessageFlags::MSG_IN_GROUP.bits();
        };
        queue.put(&mut text(body).correlation_id(id(correlation_id)).with(ids)).unwrap();
    }
    let find = |selection| queue.get(GetRequest { selection, ..browse(GetOptions::BROWSE_FIRST) });
    assert_eq!(
        body(&find(Selection { group_id: id("g"), sequence_number: Some(3), ..Default::default() }).unwrap()),
        "d"
    );
    assert_eq!(reason(find(Selection { offset: Some(8), ..Default::default() })), 2033);
    let token = Some(find(Selection { correlation_id: id("y"), ..Default::default() }).unwrap().token);
    assert_eq!(body(&find(Selection { token, ..Default::default() }).unwrap()), "b");

    assert_eq!(reason(queue.get(now().message_id(id("1")).correlation_id(id("y")))), 2033);
    assert_eq!(body(&queue.get(now().message_id(id("2")).correlation_id(id("x"))).unwrap()), "c");
    queue.put(&mut text("e").correlation_id(id("x"))).unwrap();
    assert_eq!(body(&queue.get(now().correlation_id(id("x"))).unwrap()), "a");
    assert_eq!(body(&queue.get(now().correlation_id(id("x"))).unwrap()), "e");
    assert_eq!(drain(&queue), ["b", "d"]);
}

#[test]
fn m22_an_arrival_goes_to_one_getter_and_a_specific_one_first() {
    let (qmgr, connection) = connected("DEF QL(Q)");
    let browsers =
        [(); 2].map(|()| start_waiting(&qmgr, OpenOptions::BROWSE, browse(GetOptions::BROWSE_NEXT)));
    let any = start_waiting(&qmgr, INPUT, now());
    let specific = start_waiting(&qmgr, INPUT, now().correlation_id(id("mine")));
    for message in [text("1").correlation_id(id("mine")), text("2"), text("3")] {
        put1(&connection, "Q", message).unwrap();
    }
    let got = |waiter: &mpsc::Receiver<MqResult<Got>>| body(&waiter.recv().unwrap().unwrap());
    assert_eq!([&specific, &any, &browsers[0], &browsers[1]].map(got), ["1", "2", "3", "3"]);
}

#[test]
fn m23_a_wait_ends_at_its_limit_or_when_gets_are_inhibited() {
    let (qmgr, connection) = connected("DEF QL(Q)");
    assert_eq!(
        reason(connection.open("Q", INPUT).unwrap().get(now().wait(std::time::Duration::from_millis(20)))),
        2033
    );
    let waiter = start_waiting(&qmgr, INPUT, now());
    qmgr.mqsc("ALTER QL(Q) GET(DISABLED)");
    assert_eq!(reason(waiter.recv().unwrap()), 2016);
}

#[test]
fn m24_m25_a_message_too_long_for_the_buffer_stays_unless_accepted() {
    let (_qmgr, connection) = connected("DEF QL(Q)");
    let queue = connection.open("Q", ANY_USE).unwrap();
    put_all(&connection, "Q", &["0123456789"]);
    for request in [now(), browse(GetOptions::BROWSE_NEXT), browse(GetOptions::BROWSE_NEXT)] {
        let got = queue.get(request.bytes_max(4)).unwrap();
        assert_eq!((body(&got).as_str(), got.length, got.warning), ("0123", 10, Some(Reason(2080))));
    }
    let got = queue.get(GetRequest::new(GetOptions::ACCEPT_TRUNCATED_MSG).bytes_max(0)).unwrap();
    assert_eq!((got.message.body.len(), got.length, got.warning), (0, 10, Some(Reason(2079))));
    assert_eq!(reason(queue.get(now())), 2033);
}

#[test]
fn m26_m27_m28_a_browse_cursor_keeps_its_place() {
    let (_qmgr, connection) = connected("DEF QL(Q)");
    let taker = connection.open("Q", OpenOptions::INPUT_EXCLUSIVE).unwrap();
    let browser = connection.open("Q", OpenOptions::BROWSE).unwrap();
    let next = || browser.get(browse(GetOptions::BROWSE_NEXT));
    put_all(&connection, "Q", &["a", "b"]);
    assert_eq!(reason(browser.get(browse(GetOptions::BROWSE_MSG_UNDER_CURSOR))), 2034);
    assert_eq!(body(&next().unwrap()), "a");
    taker.get(now()).unwrap();
    assert_eq!(reason(browser.get(browse(GetOptions::BROWSE_MSG_UNDER_CURSOR))), 2034);
    assert_eq!(body(&next().unwrap()), "b");
    assert_eq!(reason(next()), 2033);
    put1(&connection, "Q", text("urgent").priority(9)).unwrap();
    put_all(&connection, "Q", &["c"]);
    assert_eq!(body(&next().unwrap()), "c");
    assert_eq!(body(&browser.get(browse(GetOptions::BROWSE_FIRST)).unwrap()), "urgent");

    assert_eq!(reason(taker.get(browse(GetOptions::BROWSE_NEXT))), 2036);
    assert_eq!(reason(browser.get(now())), 2037);
    assert_eq!(reason(browser.put(&mut text(""))), 2039);
    assert_eq!(reason(browser.get(browse(GetOptions::BROWSE_NEXT | GetOptions::SYNCPOINT))), 2046);
}

#[test]
fn m17_m18_m19_expiry_counts_down_and_discards() {
    let (qmgr, connection) = connected("DEF QL(Q); DEF QA(CAPPED) TARGET(Q) CAPEXPRY(5000)");
    put1(&connection, "Q", text("brief").with(|md| md.expiry = 1)).unwrap();
    put1(&connection, "Q", text("long").with(|md| md.expiry = 9000)).unwrap();
    put_all(&connection, "CAPPED", &["capped"]);
    qmgr.wait_for("QLOCAL(Q)", "CURDEPTH", "2");
    assert_eq!(qmgr.shown("QMSTATUS", "DISCARDS").unwrap(), "1");
    drop(connection);
    qmgr.kill();
    qmgr.start();
    let queue = qmgr.connect().open("Q", INPUT).unwrap();
    let left = [(); 2].map(|()| queue.get(now()).unwrap().message.descriptor.expiry);
    assert!((8000..9000).contains(&left[0]) && (4000..5000).contains(&left[1]), "{left:?}");
    assert_eq!(qmgr.depth("SYSTEM.DEAD.LETTER.QUEUE"), 0);
}

#[test]
fn messages_beyond_the_memory_budget_come_back_from_disk() {
    let qmgr = site().qmgr("QM", "DEF QL(Q)");
    qmgr.stop();
    assert!(
        qmgr.site
            .command(&["weir", "start", "QM"])
            .env("WEIR_MEMORY_MIB", "1")
            .output()
            .unwrap()
            .status
            .success()
    );
    let connection = qmgr.connect();
    let queue = connection.open("Q", ANY_USE).unwrap();
    let bodies: Vec<String> = (0..200).map(|number| format!("{number:>50000}")).collect();
    let fill = || {
        for (number, body) in bodies.iter().enumerate() {
            queue.put_with(&mut text(body).persistent(number % 2 == 0), PutOptions::SYNCPOINT).unwrap();
        }
    };
    fill();
    connection.backout().unwrap();
    fill();
    connection.commit().unwrap();
    assert!(drain(&queue) == bodies);

    fill();
    connection.commit().unwrap();
    fill();
    qmgr.kill();
    qmgr.start();
    let connection = qmgr.connect();
    put_all(&connection, "Q", &["new"]);
    let expected: Vec<_> = bodies.iter().step_by(2).cloned().chain(["new".into()]).collect();
    assert!(drain(&connection.open("Q", INPUT).unwrap()) == expected);
}

#[test]
fn the_longest_message_is_kept_whole() {
    let (qmgr, connection) = connected("ALTER QMGR MAXMSGL(104857600); DEF QL(Q) MAXMSGL(104857600)");
    let body = b"0123456789abcdef".repeat(MESSAGE_BYTES_MAX / 16);
    put1(&connection, "Q", Message::new(body.clone())).unwrap();
    qmgr.kill();
    qmgr.start();
    assert!(qmgr.connect().open("Q", INPUT).unwrap().get(now()).unwrap().message.body == body);
}

#[test]
fn attributes_can_be_inquired_and_set() {
    let (qmgr, connection) = connected("DEF QL(Q) DESCR('orders')");
    let queue = connection.open("Q", OUTPUT | OpenOptions::INQUIRE | OpenOptions::SET).unwrap();
    queue.put(&mut text("")).unwrap();
    assert_eq!(
        queue.inquire(&[3, 2013]).unwrap(),
        [AttributeValue::Integer(1), AttributeValue::Text("orders".into())]
    );
    assert_eq!(reason(queue.set(vec![(15, AttributeValue::Integer(1))])), 2067);
    assert_eq!(reason(queue.set(vec![(10, AttributeValue::Integer(5))])), 2020);
    queue.set(vec![(10, AttributeValue::Integer(1))]).unwrap();
    assert_eq!(qmgr.shown("QLOCAL(Q)", "PUT").unwrap(), "DISABLED");
}
