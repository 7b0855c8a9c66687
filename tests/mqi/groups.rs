//! Groups and segments.

use weir_client::{GetOptions as Get, MessageFlags as Flags};

use super::*;

const LOGICAL: PutOptions = PutOptions::LOGICAL_ORDER;
const MEMBER: Flags = Flags::MSG_IN_GROUP;
const LAST: Flags = Flags::LAST_MSG_IN_GROUP;

fn flagged(body: &str, flags: Flags) -> Message {
    text(body).with(|md| md.flags = flags.bits())
}

fn put(queue: &Object, body: &str, flags: Flags, options: PutOptions) -> MqResult<Descriptor> {
    let mut message = flagged(body, flags);
    queue.put_with(&mut message, options).map(|_| message.descriptor)
}

/// With the caller's own numbers. The group is named by the body's first letter.
fn place(queue: &Object, body: &str, flags: Flags, numbers: (i32, i32)) {
    let group = Id::from_bytes(&body.as_bytes()[..1]).unwrap();
    let mut message =
        flagged(body, flags).with(|md| (md.group_id, (md.sequence_number, md.offset)) = (group, numbers));
    assert_eq!(queue.put(&mut message), Ok(None));
}

#[test]
fn m32_logical_order_numbers_a_group_and_its_segments() {
    let (_qmgr, connection) = connected("DEF QL(Q)");
    let queue = connection.open("Q", ANY_USE).unwrap();
    let parts = [
        ("one", MEMBER),
        ("tw", MEMBER | Flags::SEGMENT),
        ("o", MEMBER | Flags::LAST_SEGMENT),
        ("three", LAST),
    ];
    let given = parts.map(|(body, flags)| put(&queue, body, flags, LOGICAL).unwrap());
    assert_eq!(
        given.map(|md| (md.sequence_number, md.offset, md.flags)),
        [(1, 0, 8), (2, 0, 10), (2, 2, 14), (3, 0, 24)]
    );
    assert!(!given[0].group_id.is_none() && given.iter().all(|md| md.group_id == given[0].group_id));
    assert_ne!(put(&queue, "next", LAST, LOGICAL).unwrap().group_id, given[0].group_id);
    assert!(put(&queue, "plain", Flags::empty(), LOGICAL).unwrap().group_id.is_none());
    assert!(!put(&queue, "own", LAST, PutOptions::empty()).unwrap().group_id.is_none());

    let refused = |change: fn(&mut Descriptor)| reason(queue.put(&mut text("x").with(change)));
    assert_eq!(refused(|md| md.flags = 0x40), 2249);
    assert_eq!(refused(|md| (md.flags, md.sequence_number) = (8, 0)), 2250);
    assert_eq!(refused(|md| (md.flags, md.offset) = (2, -1)), 2251);
    assert_eq!(reason(connection.put1("Q", "", &mut text(""), LOGICAL)), 2046);
}

#[test]
fn m32_a_logical_get_finishes_each_group_before_anything_else() {
    let (qmgr, connection) = connected("DEF QL(Q)");
    let queue = connection.open("Q", ANY_USE).unwrap();
    place(&queue, "a2", LAST, (2, 0));
    place(&queue, "b1", MEMBER, (1, 0));
    put_all(&connection, "Q", &["plain"]);
    place(&queue, "a1", MEMBER, (1, 0));
    place(&queue, "b2", LAST, (2, 0));
    let order = ["b1", "b2", "plain", "a1", "a2"];
    assert_eq!(all(&queue, Get::BROWSE_NEXT | Get::LOGICAL_ORDER), order);
    assert_eq!(reason(queue.get(request(Get::BROWSE_NEXT))), 2259);
    qmgr.kill();
    qmgr.start();

    let queue = qmgr.connect().open("Q", ANY_USE).unwrap();
    let first = queue.get(request(Get::LOGICAL_ORDER)).unwrap().message.descriptor;
    assert_eq!(reason(queue.get(request(Get::LOGICAL_ORDER).message_id(first.message_id))), 2247);
    assert_eq!(all(&queue, Get::LOGICAL_ORDER), order[1..]);
    place(&queue, "c1", MEMBER, (1, 0));
    put1(&qmgr.connect(), "Q", text("behind")).unwrap();
    assert_eq!(all(&queue, Get::LOGICAL_ORDER), ["c1"]);
}

#[test]
fn m31_a_handles_place_in_a_group_survives_a_commit_and_goes_back_at_a_backout() {
    let (_qmgr, connection) = connected("DEF QL(Q)");
    let queue = connection.open("Q", ANY_USE).unwrap();
    let add =
        |body, flags| put(&queue, body, flags, LOGICAL | PutOptions::SYNCPOINT).unwrap().sequence_number;
    add("1", MEMBER);
    connection.commit().unwrap();
    assert_eq!((add("lost", MEMBER), add("lost", LAST)), (2, 3));
    connection.backout().unwrap();
    assert_eq!((add("2", MEMBER), add("3", LAST)), (2, 3));
    connection.commit().unwrap();

    let taking = Get::LOGICAL_ORDER | Get::SYNCPOINT;
    queue.get(request(taking)).unwrap();
    connection.commit().unwrap();
    assert_eq!(all(&queue, taking), ["2", "3"]);
    connection.backout().unwrap();
    assert_eq!(all(&queue, taking), ["2", "3"]);
}

#[test]
fn m33_m34_breaking_off_fails_in_logical_order_and_otherwise_warns() {
    let (_qmgr, connection) = connected("DEF QL(Q)");
    let begun = |flags| {
        let queue = connection.open("Q", ANY_USE).unwrap();
        put(&queue, "first", flags, LOGICAL).unwrap();
        queue
    };
    for (flags, code) in [(MEMBER, 2241), (MEMBER | Flags::SEGMENT, 2242)] {
        assert_eq!(reason(put(&begun(flags), "plain", Flags::empty(), LOGICAL)), code);
        assert_eq!(begun(flags).put(&mut text("plain")), Ok(warning(code)));
        assert_eq!(begun(flags).close(CloseOptions::empty()), Ok(warning(code)));
    }
    assert_eq!(reason(begun(MEMBER).put_with(&mut flagged("", LAST).persistent(false), LOGICAL)), 2185);
    assert_eq!(reason(put(&begun(MEMBER), "", LAST, LOGICAL | PutOptions::SYNCPOINT)), 2245);
    let queue = connection.open("Q", ANY_USE).unwrap();
    let first = put(&queue, "first", MEMBER, LOGICAL).unwrap();
    let mut next = flagged("", LAST)
        .persistent(false)
        .with(|md| (md.group_id, md.sequence_number) = (first.group_id, 2));
    assert_eq!(queue.put(&mut next), Ok(warning(2185)));

    drain(&queue);
    place(&queue, "a1", MEMBER, (1, 0));
    put_all(&connection, "Q", &["plain"]);
    place(&queue, "a2", LAST, (2, 0));
    queue.get(request(Get::LOGICAL_ORDER)).unwrap();
    assert_eq!(reason(queue.get(request(Get::LOGICAL_ORDER | Get::SYNCPOINT))), 2245);
    assert_eq!(queue.get(now()).unwrap().warning, warning(2241));
}

#[test]
fn m4_m35_a_message_too_long_for_its_queue_is_cut_up_and_joined_again() {
    let (qmgr, connection) = connected("DEF QL(Q) MAXMSGL(40) MAXDEPTH(2); DEF QL(TINY) MAXMSGL(15)");
    let long: String = ('a'..='z').cycle().take(100).collect();
    let queue = connection.open("Q", ANY_USE).unwrap();
    assert_eq!(reason(queue.put(&mut text(&long))), 2030);
    assert_eq!(reason(put1(&connection, "TINY", flagged(&long, Flags::SEGMENTATION_ALLOWED))), 2030);
    assert_eq!(reason(put(&queue, "", Flags::SEGMENT, LOGICAL)), 2253);
    put(&queue, &long, Flags::SEGMENTATION_ALLOWED, PutOptions::empty()).unwrap();
    let segments = queue.get_many(request(Get::BROWSE_NEXT), 9).unwrap();
    let places: Vec<_> = segments.iter().map(|got| (got.message.descriptor.offset, got.length)).collect();
    assert_eq!(places, [(0, 32), (32, 32), (64, 32), (96, 4)]);
    qmgr.kill();
    qmgr.start();

    let queue = qmgr.connect().open("Q", INPUT).unwrap();
    let cut = queue.get(request(Get::COMPLETE_MSG).bytes_max(50)).unwrap();
    assert_eq!((body(&cut).as_str(), cut.length, cut.warning), (&long[..50], 100, warning(2080)));
    assert_eq!(all(&queue, Get::COMPLETE_MSG), [long]);
    assert_eq!(qmgr.depth("Q"), 0);
}

#[test]
fn m35_segments_cross_a_channel_and_keep_their_properties() {
    let site = site();
    let (a, b) = (site.qmgr("A", "DEF QR(R) RNAME(Q) RQMNAME(B)"), site.qmgr("B", "DEF QL(Q) MAXMSGL(200)"));
    let channel = a.define_channel(&b, b.listen());
    a.mqsc(&format!("ALTER QL(B) MAXMSGL(1000); START CHANNEL({channel})"));
    let long = "0123456789".repeat(300);
    put1(&a.connect(), "R", flagged(&long, Flags::SEGMENTATION_ALLOWED).property("n", 7).unwrap()).unwrap();
    let queue = b.connect().open("Q", INPUT).unwrap();
    let got = queue.get(request(Get::COMPLETE_MSG).wait(PATIENCE).with_properties()).unwrap();
    assert_eq!((body(&got), got.message.properties.get("n")), (long, Some(&7.into())));
}

#[test]
fn m36_cutting_or_joining_outside_syncpoint_needs_the_unit_of_work_to_be_free() {
    let (_qmgr, connection) = connected("DEF QL(Q) MAXMSGL(16); DEF QL(OTHER)");
    let (queue, long) = (connection.open("Q", ANY_USE).unwrap(), "x".repeat(40));
    let cut = |persistent| queue.put(&mut flagged(&long, Flags::SEGMENTATION_ALLOWED).persistent(persistent));
    cut(true).unwrap();
    connection.put1("OTHER", "", &mut text(""), PutOptions::SYNCPOINT).unwrap();
    assert_eq!((reason(cut(true)), reason(queue.get(request(Get::COMPLETE_MSG)))), (2255, 2255));
    cut(false).unwrap();
    assert_eq!(all(&queue, Get::COMPLETE_MSG | Get::SYNCPOINT), [&long[..]; 2]);
}

#[test]
fn m37_what_has_not_all_arrived_can_be_hidden() {
    let (qmgr, connection) = connected("DEF QL(Q)");
    let queue = connection.open("Q", ANY_USE).unwrap();
    place(&queue, "a1", MEMBER, (1, 0));
    place(&queue, "a3", LAST, (3, 0));
    place(&queue, "s1", Flags::SEGMENT, (1, 0));
    put_all(&connection, "Q", &["plain"]);
    let seen = |option| all(&connection.open("Q", ANY_USE).unwrap(), Get::BROWSE_NEXT | option);
    assert_eq!(seen(Get::ALL_SEGMENTS_AVAILABLE), ["a1", "a3", "plain"]);
    assert_eq!(all(&queue, Get::ALL_MSGS_AVAILABLE), ["plain"]);

    let whole_group = start_waiting(&qmgr, INPUT, request(Get::ALL_MSGS_AVAILABLE | Get::LOGICAL_ORDER));
    place(&queue, "a2", MEMBER, (2, 0));
    assert_eq!(body(&whole_group.recv().unwrap().unwrap()), "a1");
    let mut other_page = flagged("s2", Flags::LAST_SEGMENT);
    (other_page.descriptor.group_id, other_page.descriptor.offset) = (Id::from_bytes(b"s").unwrap(), 2);
    queue.put(&mut other_page.with(|md| md.ccsid = 819)).unwrap();
    let got = queue.get(request(Get::COMPLETE_MSG | Get::ALL_MSGS_AVAILABLE)).unwrap();
    assert_eq!((body(&got).as_str(), got.warning), ("s1", warning(2243)));
}

#[test]
fn m37_a_short_descriptor_has_the_rest_as_an_mqmde() {
    let (_qmgr, connection) = connected("DEF QL(Q)");
    let queue = connection.open("Q", ANY_USE).unwrap();
    let short = GetRequest { has_short_descriptor: true, ..now() };
    put_all(&connection, "Q", &["plain"]);
    assert_eq!(body(&queue.get(short.clone()).unwrap()), "plain");
    let given = put(&queue, "member", LAST, LOGICAL).unwrap();
    assert_eq!(queue.get(short.clone().bytes_max(6)).unwrap().length, 78);
    let mut extended = queue.get(short).unwrap().message;
    assert_eq!(
        (extended.descriptor.format, &extended.body[..4], &extended.body[72..]),
        (format::EXTENSION, &b"MDE "[..], &b"member"[..])
    );
    queue.put(&mut extended).unwrap();
    let again = queue.get(now()).unwrap().message;
    assert_eq!(
        (again.descriptor.group_id, again.descriptor.format, &again.body[..]),
        (given.group_id, format::STRING, &b"member"[..])
    );
}

#[test]
fn a_long_group_that_arrives_backwards_is_hidden_until_whole_and_then_got_in_order() {
    let (_qmgr, connection) = connected("DEF QL(Q) DEFPSIST(NO)");
    let (queue, count) = (connection.open("Q", ANY_USE).unwrap(), 500);
    let flags = |number| if number == count { LAST } else { MEMBER };
    (1..=count).rev().for_each(|number| place(&queue, "g", flags(number) | Flags::SEGMENT, (number, 0)));
    for option in [Get::ALL_SEGMENTS_AVAILABLE, Get::ALL_MSGS_AVAILABLE, Get::COMPLETE_MSG] {
        assert_eq!(reason(queue.get(request(option))), 2033);
    }
    let end = |number| place(&queue, &format!("g{number}"), flags(number) | Flags::LAST_SEGMENT, (number, 1));
    (2..=count).rev().for_each(end);
    let whole = Get::COMPLETE_MSG | Get::LOGICAL_ORDER | Get::ALL_MSGS_AVAILABLE;
    assert_eq!(reason(queue.get(request(whole))), 2033);
    assert_eq!(
        body(&queue.get(request(Get::BROWSE_FIRST | Get::COMPLETE_MSG)).unwrap()),
        format!("gg{count}")
    );
    end(1);
    assert_eq!(all(&queue, whole), (1..=count).map(|number| format!("gg{number}")).collect::<Vec<_>>());
}
