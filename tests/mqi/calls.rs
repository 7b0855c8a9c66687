//! MQINQ, MQSTAT, distribution lists, and one wait on several queues.

use std::time::Duration;

use super::*;

#[test]
fn every_type_of_object_can_be_inquired() {
    let (_qmgr, connection) = connected(
        "DEF QL(Q); DEF QA(A) TARGET(Q); DEF QR(R) RNAME(FAR); DEF NL(L) NAMES(ONE, TWO); DEF PROCESS(P) APPLICID('run')
         DEF TOPIC(T) TOPICSTR('news')",
    );
    let inquire = |target, selectors: &[i32]| {
        let object = connection.open_target(target, OpenOptions::INQUIRE)?;
        connection.call(Call::Inquire(object.opened().handle, selectors.into()))
    };
    let values = |target, selectors: &[i32]| match inquire(target, selectors).unwrap() {
        Answer::Attributes(values) => values,
        other => panic!("{other:?}"),
    };
    let padded = |text: &str, width: usize| AttributeValue::Text(format!("{text:width$}"));
    let [a, r, l, p, t] = ["A", "R", "L", "P", "T"].map(Name::literal);
    assert_eq!(
        values(Target::Qmgr, &[2015, 2120, 34]),
        [padded("QM", 48), padded("09040000", 8), AttributeValue::Integer(1)]
    );
    assert_eq!(
        values(Target::Namelist(l), &[19, 2020]),
        [AttributeValue::Integer(2), padded(&format!("{:48}TWO", "ONE"), 96)]
    );
    assert_eq!(values(Target::Process(p), &[2001]), [padded("run", 256)]);
    assert_eq!(values(Target::queue(r), &[2018]), [padded("FAR", 48)]);
    assert_eq!(
        values(Target::Topic(Topic { object: t, ..Topic::default() }), &[2094]),
        [padded("news", 10240)]
    );
    let missing = [0, 48].map(|length| AttributeValue::NotApplicable { length });
    assert_eq!(values(Target::queue(a), &[2002, 3, 2008]), [&[padded("Q", 48)][..], &missing].concat());
    assert_eq!(inquire(Target::queue(a), &[3]).unwrap().warning(), warning(2068));
    assert_eq!(
        (reason(inquire(Target::Qmgr, &[3])), reason(inquire(Target::Qmgr, &[2015; 257]))),
        (2067, 2066)
    );
    assert_eq!(reason(connection.open_target(Target::Namelist(l), OpenOptions::SET)), 2045);

    let alias = connection.open("A", OUTPUT | OpenOptions::SET).unwrap();
    alias.set(vec![(10, AttributeValue::Integer(1))]).unwrap();
    assert_eq!((reason(alias.put(&mut text(""))), put1(&connection, "Q", text(""))), (2051, Ok(())));
}

#[test]
fn an_open_says_what_the_first_definition_asks_of_the_client() {
    let (_qmgr, connection) = connected(
        "DEF QL(Q) DEFREADA(DISABLED); DEF QA(A) TARGET(Q) DEFPRESP(ASYNC) DEFREADA(YES); DEF QL(USUAL); DEF QR(HOME) RQMNAME(QM)",
    );
    let asks = |name, option| {
        let queue = connection.open(name, ANY_USE | option).unwrap();
        (queue.opened().puts_asynchronously, queue.opened().reads_ahead)
    };
    assert_eq!(asks("A", OpenOptions::empty()), (true, true));
    assert_eq!(asks("A", OpenOptions::NO_READ_AHEAD), (true, false));
    assert_eq!(asks("Q", OpenOptions::READ_AHEAD), (false, false));
    assert_eq!(asks("USUAL", OpenOptions::READ_AHEAD), (false, true));
    let through_alias = Target::queue_at(Name::literal("USUAL"), Name::literal("HOME"));
    assert!(!connection.open_target(through_alias, INPUT).unwrap().opened().reads_ahead);
}

#[test]
fn mqstat_counts_asynchronous_puts_and_names_the_first_to_fail() {
    let (_qmgr, connection) = connected("DEF QL(Q) MAXDEPTH(2); DEF QA(A) TARGET(Q)");
    let queue = connection.open("A", OUTPUT).unwrap();
    for priority in [0, 12, 0, -5] {
        queue.put_with(&mut text("").priority(priority), PutOptions::ASYNC_RESPONSE).unwrap();
    }
    let status = || match connection.call(Call::AsyncStatus).unwrap() {
        Answer::AsyncStatus(status) => status,
        other => panic!("{other:?}"),
    };
    let (first, second) = (status(), status());
    assert_eq!([first.successes, first.warnings, first.failures], [1, 1, 2]);
    let fault = first.first.unwrap();
    assert_eq!((fault.error.reason.0, fault.named.0.as_str(), fault.resolved.0.as_str()), (2053, "A", "Q"));
    assert!(second.failures == 0 && second.first.is_none());
}

#[test]
fn a_distribution_list_reaches_the_destinations_that_can_take_it() {
    let (qmgr, connection) = connected("DEF QL(A); DEF QL(FULL) MAXDEPTH(0); DEF QL(FAR) USAGE(XMITQ)");
    let (queue, message) = (connection.open("A", OUTPUT).unwrap(), text("news").property("n", 1).unwrap());
    let at = |name, qmgr| PutTarget::queue_at(Name::literal(name), Name::literal(qmgr));
    let targets =
        [PutTarget::Handle(queue.opened().handle), at("FULL", ""), at("MISSING", ""), at("B", "FAR")];
    let recipients = targets
        .into_iter()
        .zip(1..)
        .map(|(target, feedback)| (target, Descriptor { feedback, ..message.descriptor }));
    let call = Call::Distribute(recipients.collect(), message.into(), PutOptions::empty().into());
    let Answer::Distributed(results) = connection.call(call).unwrap() else { panic!() };
    assert_eq!(
        results
            .iter()
            .map(|result| result.as_ref().map_or_else(|error| error.reason.0, |_| 0))
            .collect::<Vec<_>>(),
        [0, 2053, 2085, 0]
    );
    qmgr.kill();
    qmgr.start();
    let take = |name| qmgr.connect().open(name, INPUT).unwrap().get(now().with_properties()).unwrap().message;
    let (local, remote) = (take("A"), headers::Addressed::from_transmission(&take("FAR")).unwrap().message);
    assert_ne!(local.descriptor.message_id, remote.descriptor.message_id);
    assert_eq!(
        [local, remote].map(|got| (got.descriptor.feedback, got.properties.len(), got.body)),
        [(1, 1, "news".into()), (4, 1, "news".into())]
    );
}

#[test]
fn one_call_waits_on_several_queues() {
    let (qmgr, connection) = connected("DEF QL(P) DEFPSIST(NO); DEF QL(Q) DEFPSIST(NO)");
    let queues = ["P", "Q"].map(|name| connection.open(name, INPUT).unwrap());
    let any = |wait| {
        let gets = queues.iter().map(|queue| (queue.opened().handle, now())).collect();
        connection.call(Call::GetAny(gets, wait)).map(|answer| match answer {
            Answer::GotAny(index, got) => (
                index,
                got.map(|got| format!("{got:?}").contains("b\"here\"")).map_err(|error| error.reason.0),
            ),
            other => panic!("{other:?}"),
        })
    };
    assert_eq!(reason(any(Duration::from_millis(5))), 2033);
    std::thread::scope(|scope| {
        let waiter = scope.spawn(|| any(PATIENCE));
        qmgr.wait_for("QSTATUS(Q) TYPE(HANDLE)", "HSTATE", "ACTIVE");
        put_all(&qmgr.connect(), "Q", &["here"]);
        assert_eq!(waiter.join().unwrap(), Ok((1, Ok(true))));
    });
    put_all(&qmgr.connect(), "P", &["unclaimed"]);
    qmgr.mqsc("ALTER QL(P) GET(DISABLED)");
    assert_eq!((any(PATIENCE), qmgr.depth("P")), (Ok((0, Err(2016))), 1));
}
