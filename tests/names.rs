//! Name resolution and dynamic queues.

use weir_client::headers::Addressed;
use weir_client::*;

use crate::*;

fn open_at(connection: &Connection, queue: &str, qmgr: &str, options: OpenOptions) -> MqResult<Object> {
    connection.open_target(Target::queue_at(queue.parse().unwrap(), qmgr.parse().unwrap()), options)
}

fn open_model(connection: &Connection, model: &str, dynamic_name: &str) -> MqResult<Object> {
    let target = Target::Queue {
        selector: String::new(),
        name: model.parse().unwrap(),
        qmgr: Name::BLANK,
        dynamic_name: Some(dynamic_name.into()),
        alternate_user: None,
    };
    connection.open_target(target, ANY_USE)
}

#[test]
fn names_lead_where_the_rules_say() {
    let (qmgr, connection) = connected(
        "DEF QL(LOCAL); DEF QL(FAR) USAGE(XMITQ); DEF QL(VIA) USAGE(XMITQ); DEF QM(MODEL)
         DEF QA(TO.LOCAL) TARGET(LOCAL); DEF QA(TO.REMOTE) TARGET(BY.NAME); DEF QA(TO.ALIAS) TARGET(TO.LOCAL)
         DEF QA(TO.MODEL) TARGET(MODEL); DEF QA(TO.NOTHING) TARGET(NOTHING)
         DEF QR(BY.NAME) RNAME(R) RQMNAME(FAR); DEF QR(BY.XMITQ) RNAME(R) RQMNAME(FAR) XMITQ(VIA)
         DEF QR(BY.DEFAULT) RNAME(R) RQMNAME(OTHER); DEF QR(HERE) RNAME(R) RQMNAME(QM) XMITQ(VIA)
         DEF QR(NOWHERE) RNAME(R) XMITQ(VIA); DEF QR(NO.XMITQ) RNAME(R) RQMNAME(FAR) XMITQ(NOTHING)
         DEF QR(BAD.USAGE) RNAME(R) RQMNAME(FAR) XMITQ(LOCAL); DEF QR(BAD.TYPE) RNAME(R) RQMNAME(FAR) XMITQ(TO.LOCAL)
         DEF QR(QM.FAR) RQMNAME(FAR); DEF QR(QM.VIA) RQMNAME(REAL) XMITQ(VIA); DEF QR(QM.SELF) RQMNAME(QM) XMITQ(NOTHING)
         DEF QR(LOOP) RQMNAME(LOOP)",
    );
    let resolve = |queue, qmgr| {
        let [far, near] = [OUTPUT, OUTPUT | OpenOptions::RESOLVE_LOCAL_Q]
            .map(|options| open_at(&connection, queue, qmgr, options));
        match far.map(|far| (far.resolved(), near.unwrap().resolved().0)) {
            Ok(((queue, qmgr), local)) => format!("{queue} at {qmgr} through {local}"),
            Err(error) => error.reason.0.to_string(),
        }
    };
    for (queue, qmgr, expected) in [
        ("LOCAL", "QM", "LOCAL at QM through LOCAL"),
        ("TO.LOCAL", "", "LOCAL at QM through LOCAL"),
        ("TO.REMOTE", "", "R at FAR through FAR"),
        ("BY.XMITQ", "", "R at FAR through VIA"),
        ("LOCAL", "FAR", "LOCAL at FAR through FAR"),
        ("X", "QM.FAR", "X at FAR through FAR"),
        ("X", "QM.VIA", "X at REAL through VIA"),
        ("TO.LOCAL", "QM.SELF", "LOCAL at QM through LOCAL"),
        ("TO.ALIAS", "", "2001"),
        ("TO.MODEL", "", "2001"),
        ("TO.NOTHING", "", "2082"),
        ("BY.DEFAULT", "", "2087"),
        ("HERE", "", "2087"),
        ("NOWHERE", "", "2087"),
        ("X", "BY.NAME", "2087"),
        ("X", "LOOP", "2087"),
        ("BAD.TYPE", "", "2091"),
        ("BAD.USAGE", "", "2092"),
        ("QM.FAR", "", "2184"),
        ("NO.XMITQ", "", "2196"),
    ] {
        assert_eq!(resolve(queue, qmgr), expected, "{queue} at {qmgr:?}");
    }
    for (default, expected) in [
        ("VIA", "R at OTHER through VIA"),
        ("NOTHING", "2197"),
        ("MODEL", "2198"),
        ("LOCAL", "2199"),
        ("SYSTEM.CLUSTER.TRANSMIT.QUEUE", "2199"),
    ] {
        qmgr.mqsc(&format!("ALTER QMGR DEFXMITQ({default})"));
        assert_eq!(resolve("BY.DEFAULT", ""), expected);
    }
    for (queue, qmgr) in [("BY.NAME", ""), ("TO.REMOTE", ""), ("X", "FAR")] {
        assert_eq!(
            [INPUT, OpenOptions::BROWSE].map(|options| reason(open_at(&connection, queue, qmgr, options))),
            [2045; 2]
        );
    }
}

#[test]
fn defaults_come_from_the_first_definition_and_inhibits_from_all() {
    let (qmgr, connection) = connected("DEF QL(Q) DEFPRTY(1); DEF QA(A) TARGET(Q) DEFPRTY(7) DEFPSIST(NO)");
    let alias = connection.open("A", ANY_USE).unwrap();
    alias.put(&mut text("")).unwrap();
    let descriptor = alias.get(now()).unwrap().message.descriptor;
    assert_eq!((descriptor.priority, descriptor.is_persistent()), (7, false));
    for queue in ["QL(Q)", "QA(A)"] {
        alias.put_with(&mut text("before"), PutOptions::SYNCPOINT).unwrap();
        qmgr.mqsc(&format!("ALTER {queue} PUT(DISABLED) GET(DISABLED)"));
        connection.commit().unwrap();
        let alias = connection.open("A", ANY_USE).unwrap();
        assert_eq!(reason(alias.put(&mut text(""))), 2051);
        assert_eq!(reason(alias.get(GetRequest::new(GetOptions::BROWSE_FIRST))), 2016);
        qmgr.mqsc(&format!("ALTER {queue} PUT(ENABLED) GET(ENABLED)"));
        assert_eq!(drain(&alias), ["before"]);
    }
}

#[test]
fn a_reply_to_alias_replaces_both_names() {
    let (_qmgr, connection) = connected("DEF QL(Q); DEF QR(ANSWERS) RNAME(REAL) RQMNAME(QM.BACK)");
    let reply_to = |qmgr| {
        let mut message = text("")
            .with(|md| (md.reply_to_queue, md.reply_to_qmgr) = (Text::new("ANSWERS"), Text::new(qmgr)));
        connection.put1("Q", "", &mut message, PutOptions::empty()).unwrap();
        format!("{} at {}", message.descriptor.reply_to_queue, message.descriptor.reply_to_qmgr)
    };
    assert_eq!([reply_to(""), reply_to("X")], ["REAL at QM.BACK", "ANSWERS at X"]);
}

#[test]
fn a_transmission_queue_holds_two_descriptors() {
    let (_qmgr, connection) =
        connected("DEF QL(FAR) USAGE(XMITQ) MAXMSGL(510); DEF QR(R) RNAME(THERE) RQMNAME(FAR)");
    let (remote, xmitq) = (connection.open("R", OUTPUT).unwrap(), connection.open("FAR", ANY_USE).unwrap());
    for (flags, headers) in [(0, 428), (MessageFlags::MSG_IN_GROUP.bits(), 500)] {
        let mut message = text("data").with(|md| {
            (md.flags, md.report, md.reply_to_queue) = (flags, Report::COD.bits(), Text::new("X"));
        });
        remote.put(&mut message).unwrap();
        let outer = xmitq.get(now()).unwrap().message;
        assert_eq!((outer.descriptor.format, outer.descriptor.report), (format::TRANSMISSION, 0));
        assert_eq!(outer.descriptor.correlation_id, message.descriptor.message_id);
        assert_eq!(
            (&outer.body[..13], &outer.body[104..112]),
            (&b"XQH \x01\0\0\0THERE"[..], &b"MD  \x01\0\0\0"[..])
        );
        assert_eq!(&outer.body[headers..], b"data");
        assert_eq!(Addressed::from_transmission(&outer).unwrap().message, message);
    }
    assert_eq!(reason(remote.put(&mut Message::new(vec![0; 83]))), 2030);
    assert_eq!(reason(xmitq.put(&mut text("no header"))), 2260);
}

#[test]
fn handles_conflict_run_out_and_go_stale() {
    let (qmgr, connection) =
        connected("ALTER QMGR MAXHANDS(3); DEF QL(Q); DEF QL(SOLE) NOSHARE; DEF QA(A) TARGET(Q)");
    let (alias, sole) = (connection.open("A", ANY_USE).unwrap(), connection.open("SOLE", INPUT).unwrap());
    assert_eq!(reason(connection.open("Q", OpenOptions::INPUT_EXCLUSIVE)), 2042);
    assert_eq!(reason(connection.open("SOLE", INPUT)), 2042);
    let third = connection.open("Q", OUTPUT).unwrap();
    assert_eq!(reason(connection.open("Q", OUTPUT)), 2017);
    drop((sole, third));

    assert_contains(qmgr.try_mqsc("ALTER QA(A) TARGET(SOLE)").out, "AMQ8148E");
    alias.put(&mut text("")).unwrap();
    qmgr.mqsc("ALTER QA(A) TARGET(SOLE) FORCE");
    assert_eq!(reason(alias.put(&mut text(""))), 2041);
    connection.open("Q", OpenOptions::INPUT_EXCLUSIVE).unwrap();
}

#[test]
fn a_model_makes_a_queue_with_its_attributes() {
    let (qmgr, connection) = connected("DEF QM(M) MAXDEPTH(7)");
    let queue = connection.open("M", OUTPUT).unwrap();
    let name = queue.name().to_string();
    assert!(
        name.len() == 20
            && name.starts_with("AMQ.")
            && name[4..].bytes().all(|digit| digit.is_ascii_hexdigit()),
        "{name}"
    );
    assert_eq!(qmgr.shown(&format!("QLOCAL({name})"), "MAXDEPTH").unwrap(), "7");
    let exact = open_model(&connection, "M", "EXACT").unwrap();
    assert_eq!(exact.name().as_str(), "EXACT");
    assert_eq!(reason(open_model(&connection, "M", "EXACT")), 2100);
    for malformed in ["", "A*B", "A B", &format!("{}*", "A".repeat(33))] {
        assert_eq!(reason(open_model(&connection, "M", malformed)), 2011);
    }
    assert_eq!(reason(put1(&connection, "M", text(""))), 2057);
}

#[test]
fn a_temporary_queue_goes_with_its_creator() {
    let (qmgr, connection) = connected("DEF QM(M) SHARE");
    let creator = open_model(&qmgr.connect(), "M", "TEMP").unwrap();
    let mut other = connection.open("TEMP", ANY_USE).unwrap();
    let mut message = text("").persistent(true);
    other.put(&mut message).unwrap();
    assert!(!message.descriptor.is_persistent());
    other.get(in_syncpoint()).unwrap();
    other.put_with(&mut text(""), PutOptions::SYNCPOINT).unwrap();
    assert_eq!(reason(other.close(CloseOptions::DELETE_PURGE)), 2045);

    drop(creator);
    assert_eq!((reason(other.put(&mut text(""))), reason(other.get(now()))), (2052, 2052));
    connection.commit().unwrap();
    other.close(CloseOptions::empty()).unwrap();
    let _again = open_model(&connection, "M", "TEMP").unwrap();
    assert_eq!(qmgr.depth("TEMP"), 0);
    qmgr.kill();
    qmgr.start();
    assert_eq!(reason(qmgr.connect().open("TEMP", OUTPUT)), 2085);
}

#[test]
fn a_permanent_dynamic_queue_lasts_until_a_close_deletes_it() {
    let (qmgr, connection) = connected("DEF QM(M) DEFTYPE(PERMDYN) DEFPSIST(YES); DEF QL(FIXED)");
    open_model(&connection, "M", "KEPT").unwrap().put(&mut text("")).unwrap();
    qmgr.kill();
    qmgr.start();
    let connection = qmgr.connect();
    let mut queue = connection.open("KEPT", ANY_USE).unwrap();
    assert_eq!(reason(queue.close(CloseOptions::DELETE)), 2055);
    queue.get(in_syncpoint()).unwrap();
    assert_eq!(reason(queue.close(CloseOptions::DELETE_PURGE)), 2055);
    connection.backout().unwrap();
    queue.close(CloseOptions::DELETE_PURGE).unwrap();
    assert_eq!(reason(connection.open("FIXED", OUTPUT).unwrap().close(CloseOptions::DELETE)), 2045);
    qmgr.kill();
    qmgr.start();
    assert_eq!(reason(qmgr.connect().open("KEPT", OUTPUT)), 2085);
}
