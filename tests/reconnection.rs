//! Clients that make a broken connection again.

use std::io::{self, Read};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use weir_client::*;

use crate::*;

fn open_to_clients(site: &Site, name: &str) -> Qmgr {
    let qmgr = site.qmgr(
        name,
        "ALTER QMGR CHLAUTH(DISABLED) CONNAUTH(' '); DEFINE CHANNEL(APP) CHLTYPE(SVRCONN); DEFINE QLOCAL(Q)",
    );
    qmgr.listen();
    qmgr
}

fn restart(qmgr: &Qmgr) {
    qmgr.kill();
    qmgr.start();
}

#[test]
fn handles_outlast_a_restart_and_a_unit_of_work_does_not() {
    let qmgr = open_to_clients(&site(), "QM");
    qmgr.mqsc("DEFINE QMODEL(KEPT) DEFTYPE(PERMDYN); DEFINE QLOCAL(DOOMED)");
    let heard = Arc::new(Mutex::new(Vec::new()));
    let listener = Arc::clone(&heard);
    let connector = qmgr
        .client("APP")
        .reconnect(Reconnect::Qmgr)
        .on_reconnect(move |event| listener.lock().unwrap().push(event.0));
    let connection = connector.connect().unwrap();
    drop(connection.open("Q", OUTPUT).unwrap());
    let [queue, temporary, kept, mut doomed] = ["Q", "SYSTEM.DEFAULT.MODEL.QUEUE", "KEPT", "DOOMED"]
        .map(|name| connection.open(name, ANY_USE).unwrap());
    kept.put(&mut text("on a dynamic queue").persistent(true)).unwrap();
    queue.put_with(&mut text("uncommitted"), PutOptions::SYNCPOINT).unwrap();
    restart(&qmgr);
    qmgr.mqsc("DELETE QLOCAL(DOOMED)");

    queue.put(&mut text("after")).unwrap();
    assert_eq!(*heard.lock().unwrap(), [2544, 2545]);
    assert_eq!(reason(queue.put_with(&mut text("half a unit"), PutOptions::SYNCPOINT)), 2003);
    assert_eq!((reason(connection.commit()), connection.commit()), (2003, Ok(())));
    assert_eq!((drain(&queue), drain(&kept)), (vec!["after".into()], vec!["on a dynamic queue".into()]));
    assert_eq!((reason(doomed.get(now())), doomed.close(CloseOptions::empty())), (2085, Ok(None)));
    assert_eq!(reason(queue.put_with(&mut text(""), PutOptions::LOGICAL_ORDER)), 2547);

    thread::scope(|scope| {
        let (name, getter) = (temporary.name(), scope.spawn(|| body(&temporary.get(waiting()).unwrap())));
        let handle = format!("QSTATUS({name}) TYPE(HANDLE)");
        qmgr.wait_for(&handle, "HSTATE", "ACTIVE");
        restart(&qmgr);
        qmgr.wait_for(&handle, "HSTATE", "ACTIVE");
        put_all(&qmgr.connect(), name.as_str(), &["a reply"]);
        assert_eq!(getter.join().unwrap(), "a reply");
    });
}

#[test]
fn defrecon_moves_to_another_queue_manager_unless_the_same_is_required() {
    let site = site();
    let (first, second) = (open_to_clients(&site, "A"), open_to_clients(&site, "B"));
    let channel = |reconnect| ClientChannel {
        reconnect,
        ..ClientChannel::new("APP", &format!("{},{}", first.address(), second.address()))
    };
    let anywhere = Connector::new("*").home(site.home());
    let connections = [
        anywhere.clone().channel(channel(Reconnect::Yes)),
        anywhere.clone().channel(channel(Reconnect::Qmgr)),
        anywhere.clone().channel(channel(Reconnect::Disabled)).reconnect(Reconnect::Yes),
        first.client("APP").reconnect(Reconnect::Yes).reconnect_for(Duration::ZERO),
    ]
    .map(|connector| connector.connect().unwrap());
    first.kill();
    assert_eq!(
        connections
            .each_ref()
            .map(|connection| put1(connection, "Q", text("")).map_err(|error| error.reason.0)),
        [Ok(()), Err(2546), Err(2009), Err(2548)]
    );
    assert_eq!((connections[0].qmgr().as_str(), second.depth("Q")), ("B", 1));
}

/// Passes bytes both ways. While the flag is set it drops the next answer, and the connection with it.
fn forgetful_proxy(qmgr: &Qmgr) -> (String, Arc<AtomicBool>) {
    let (listener, drops) = (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::new(AtomicBool::new(false)));
    let (target, flag) = (qmgr.address().replace('(', ":").replace(')', ""), Arc::clone(&drops));
    let address = format!("127.0.0.1({})", listener.local_addr().unwrap().port());
    thread::spawn(move || {
        for client in listener.incoming().flatten() {
            let Ok(server) = TcpStream::connect(&target) else { return };
            thread::scope(|scope| {
                scope.spawn(|| io::copy(&mut &client, &mut &server));
                let mut answer = [0; 4096];
                while let Ok(length @ 1..) = (&server).read(&mut answer)
                    && !flag.swap(false, SeqCst)
                    && io::Write::write_all(&mut &client, &answer[..length]).is_ok()
                {}
                let _closed = [&client, &server].map(|stream| stream.shutdown(Shutdown::Both));
            });
        }
    });
    (address, drops)
}

#[test]
fn a_call_whose_outcome_is_unknown_says_so_and_is_not_repeated() {
    let qmgr = open_to_clients(&site(), "QM");
    let (address, drops) = forgetful_proxy(&qmgr);
    let connection = qmgr
        .connector()
        .channel(ClientChannel::new("APP", &address))
        .reconnect(Reconnect::Yes)
        .connect()
        .unwrap();
    let queue = connection.open("Q", ANY_USE).unwrap();
    drops.store(true, SeqCst);
    assert_eq!(reason(queue.put(&mut text("once"))), 2549);
    queue.put_with(&mut text("committed"), PutOptions::SYNCPOINT).unwrap();
    drops.store(true, SeqCst);
    assert_eq!(reason(connection.commit()), 2549);
    connection.commit().unwrap();
    drops.store(true, SeqCst);
    assert_eq!(reason(queue.put_many([text("in a batch")])), 2549);
    connection.flush().unwrap();
    drops.store(true, SeqCst);
    assert_eq!(body(&queue.get(waiting()).unwrap()), "once");
    assert_eq!(drain(&queue), ["committed", "in a batch"]);
}

#[test]
fn a_get_whose_answer_is_lost_loses_no_message_that_is_not_persistent() {
    let qmgr = open_to_clients(&site(), "QM");
    let (address, drops) = forgetful_proxy(&qmgr);
    let connector = qmgr.connector().channel(ClientChannel::new("APP", &address)).reconnect(Reconnect::Yes);
    let connection = connector.connect().unwrap();
    for (options, get) in [
        (OpenOptions::NO_READ_AHEAD, GetOptions::NO_SYNCPOINT),
        (OpenOptions::NO_READ_AHEAD, GetOptions::SYNCPOINT_IF_PERSISTENT),
        (OpenOptions::READ_AHEAD, GetOptions::NO_SYNCPOINT),
    ] {
        let queue = connection.open("Q", ANY_USE | options).unwrap();
        queue.put(&mut text("fleeting").persistent(false)).unwrap();
        drops.store(true, SeqCst);
        let got = queue.get(GetRequest::new(get).wait(PATIENCE)).unwrap();
        assert_eq!((body(&got).as_str(), got.warning, qmgr.depth("Q")), ("fleeting", None, 0));
        connection.commit().unwrap();
    }
}

#[test]
fn a_subscription_outlasts_a_restart() {
    let qmgr = open_to_clients(&site(), "QM");
    let connection = qmgr.client("APP").reconnect(Reconnect::Qmgr).connect().unwrap();
    let [durable, fleeting] = [Subscribe::managed("news").durable("KEPT"), Subscribe::managed("news")]
        .map(|it| connection.subscribe(it).unwrap());
    let publish =
        |body| connection.publish("news", &mut text(body).persistent(true), PutOptions::empty()).unwrap();
    publish("before");
    restart(&qmgr);
    publish("after");
    assert_eq!(
        [durable, fleeting].map(|it| drain(it.queue().unwrap())),
        [vec!["before", "after"], vec!["after"]]
    );
}

#[test]
fn what_was_read_ahead_under_syncpoint_when_a_connection_broke_comes_again() {
    let qmgr = open_to_clients(&site(), "QM");
    let connection = qmgr.client("APP").reconnect(Reconnect::Qmgr).connect().unwrap();
    let queue = connection.open("Q", ANY_USE | OpenOptions::READ_AHEAD).unwrap();
    queue.put_many((0..20).map(|number| text(&number.to_string()))).unwrap();
    assert_eq!(queue.messages(in_syncpoint()).take(10).count(), 10);
    assert!(qmgr.depth("Q") < 10);
    restart(&qmgr);
    assert_eq!(reason(connection.commit()), 2003);
    assert!(
        queue.messages(in_syncpoint()).map(|got| body(&got.unwrap())).eq((0..20).map(|it| it.to_string()))
    );
    connection.commit().unwrap();
    assert_eq!(qmgr.depth("Q"), 0);

    queue.put_many([text("taken"), text("lent")]).unwrap();
    queue.get(in_syncpoint()).unwrap();
    qmgr.kill();
    assert_eq!(reason(connection.disconnect()), 2003);
    qmgr.start();
}
