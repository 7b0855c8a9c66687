//! Arrival, delivery and expiry reports.

use weir_client::*;

use crate::*;

fn asking(report: Report, reply_to: &str) -> Message {
    Message::text("x".repeat(150))
        .with(|md| (md.report, md.reply_to_queue) = (report.bits(), Text::new(reply_to)))
}

#[test]
fn m42_m43_reports_commit_with_what_they_tell_of() {
    let (qmgr, connection) = connected("DEF QL(Q); DEF QL(REPORTS)");
    let (queue, reports) =
        (connection.open("Q", ANY_USE).unwrap(), qmgr.connect().open("REPORTS", INPUT).unwrap());
    let mut message = asking(Report::COA | Report::COD_WITH_DATA, "REPORTS");
    queue.put_with(&mut message, PutOptions::SYNCPOINT).unwrap();
    assert_eq!(reason(reports.get(now())), 2033);
    connection.commit().unwrap();
    let arrival = reports.get(now()).unwrap().message;
    assert_eq!(
        (arrival.descriptor.feedback, arrival.descriptor.message_type, arrival.body.len()),
        (259, 4, 0)
    );
    assert_eq!(arrival.descriptor.correlation_id, message.descriptor.message_id);

    queue.get(in_syncpoint()).unwrap();
    connection.backout().unwrap();
    assert_eq!(reason(reports.get(now())), 2033);
    queue.get(now()).unwrap();
    let delivery = reports.get(now()).unwrap().message;
    assert_eq!((delivery.descriptor.feedback, delivery.body.len()), (260, 100));
}

#[test]
fn m18_m47_an_expiry_is_reported_or_else_the_report_is_dead_lettered() {
    let (_qmgr, connection) = connected("DEF QL(Q); DEF QL(REPORTS)");
    for reply_to in ["REPORTS", "MISSING"] {
        put1(&connection, "Q", asking(Report::EXPIRATION_WITH_FULL_DATA, reply_to).with(|md| md.expiry = 1))
            .unwrap();
    }
    let report = connection.open("REPORTS", INPUT).unwrap().get(waiting()).unwrap().message;
    assert_eq!((report.descriptor.feedback, report.descriptor.expiry, report.body.len()), (258, -1, 150));
    let dead = connection.open("SYSTEM.DEAD.LETTER.QUEUE", INPUT).unwrap().get(waiting()).unwrap().message;
    assert_eq!(
        (dead.descriptor.feedback, headers::DeadLetterHeader::split(&dead).unwrap().0.reason),
        (258, 2085)
    );
}

#[test]
fn m45_m46_a_reports_descriptor_is_made_from_the_originals() {
    let (_qmgr, connection) = connected("DEF QL(Q); DEF QL(REPORTS)");
    let reports = connection.open("REPORTS", INPUT).unwrap();
    let pair = |options| {
        let mut message = asking(Report::COA | options, "REPORTS")
            .priority(6)
            .persistent(false)
            .with(|md| md.expiry = 9000);
        connection.put1("Q", "", &mut message, PutOptions::NEW_CORREL_ID).unwrap();
        (message.descriptor, reports.get(now()).unwrap().message.descriptor)
    };
    let (original, usual) = pair(Report::DISCARD_MSG);
    assert!(usual.message_id != original.message_id && usual.correlation_id == original.message_id);
    assert_eq!((usual.priority, usual.persistence, usual.user), (6, 0, original.user));
    assert_eq!((usual.report, usual.expiry, usual.reply_to_queue), (0, -1, Text::BLANK));
    assert_eq!((usual.put.application_type, usual.put.application), (7, Text::new("QM")));

    let (original, passed) = pair(
        Report::PASS_MSG_ID | Report::PASS_CORREL_ID | Report::PASS_DISCARD_AND_EXPIRY | Report::DISCARD_MSG,
    );
    assert_eq!((passed.message_id, passed.correlation_id), (original.message_id, original.correlation_id));
    assert!(passed.reports() == Report::DISCARD_MSG && (8000..=9000).contains(&passed.expiry));
    assert_eq!(reason(put1(&connection, "Q", asking(Report::from_bits_retain(0x40000), "REPORTS"))), 2061);
}
