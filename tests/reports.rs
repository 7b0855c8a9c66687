//! Arrival, delivery and expiry reports.

use weir_client::*;

use crate::*;

fn asking(report: Report, reply_to: &str) -> Message {
    Message::text("x".repeat(150))
        .with(|md| (md.report, md.reply_to_queue) = (report.bits(), Text::new(reply_to)))
}

#[test]
fn reports_commit_with_what_they_tell_of() {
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
fn an_expiry_is_reported_or_else_the_report_is_dead_lettered() {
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
