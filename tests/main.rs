//! End-to-end cases: the real program, RocksDB and TLS, through the interfaces that users call.

mod bench;
mod c_library;
mod channels;
mod client;
mod command_server;
mod control;
mod crashes;
mod dead_letters;
mod dumps;
mod events;
mod faults;
mod footprint;
mod generated_docs;
mod limits;
mod message_dumps;
mod messages;
mod mqi;
mod mqsc;
mod names;
mod operations;
mod project;
mod reconnection;
mod reports;
mod security;
mod syncpoint;
mod topics;
mod triggering;

use std::fmt::Debug;
use std::path::Path;
use std::sync::mpsc;
use std::thread;

use weir_client::{
    Connection, GetOptions, GetRequest, Got, Message, MqResult, Object, OpenOptions, PutOptions,
};
use weir_harness::{PATIENCE, Qmgr, Site, wait_until};

const INPUT: OpenOptions = OpenOptions::INPUT_SHARED;
const OUTPUT: OpenOptions = OpenOptions::OUTPUT;
const ANY_USE: OpenOptions = INPUT.union(OUTPUT).union(OpenOptions::BROWSE);

/// The long campaigns name a release build.
fn program() -> String {
    std::env::var("WEIR_TEST_PROGRAM").unwrap_or(env!("CARGO_BIN_EXE_weir").into())
}

fn site() -> Site {
    Site::new(Path::new(&program()), Path::new(env!("CARGO_TARGET_TMPDIR")))
}

/// A running queue manager named QM, and a connection to it.
#[track_caller]
fn connected(script: &str) -> (Qmgr, Connection) {
    let qmgr = site().qmgr("QM", script);
    let connection = qmgr.connect();
    (qmgr, connection)
}

fn text(body: &str) -> Message {
    Message::text(body.to_owned())
}

fn body(got: &Got) -> String {
    String::from_utf8_lossy(&got.message.body).into_owned()
}

fn put1(connection: &Connection, queue: &str, mut message: Message) -> MqResult<()> {
    connection.put1(queue, "", &mut message, PutOptions::empty()).map(drop)
}

#[track_caller]
fn put_all(connection: &Connection, queue: &str, bodies: &[&str]) {
    bodies.iter().for_each(|body| put1(connection, queue, text(body)).unwrap());
}

fn now() -> GetRequest {
    GetRequest::default()
}

fn waiting() -> GetRequest {
    now().wait(PATIENCE)
}

fn in_syncpoint() -> GetRequest {
    GetRequest::new(GetOptions::SYNCPOINT)
}

/// Starts a get from Q on a connection of its own, and returns once it is waiting.
fn start_waiting(qmgr: &Qmgr, options: OpenOptions, request: GetRequest) -> mpsc::Receiver<MqResult<Got>> {
    start_waiting_on(qmgr, qmgr.connect().open("Q", options).unwrap(), request)
}

fn start_waiting_on(qmgr: &Qmgr, queue: Object, request: GetRequest) -> mpsc::Receiver<MqResult<Got>> {
    let waiters = || {
        qmgr.try_mqsc("DISPLAY QSTATUS(Q) TYPE(HANDLE) WHERE(HSTATE EQ ACTIVE)")
            .out
            .matches("HSTATE(")
            .count()
    };
    let (before, (sender, receiver)) = (waiters(), mpsc::channel());
    thread::spawn(move || sender.send(queue.get(request.wait(PATIENCE))).is_ok());
    wait_until("the get waits", || waiters() > before);
    receiver
}

/// Gets everything that is available.
#[track_caller]
fn take_all(queue: &Object) -> Vec<Got> {
    let mut all = Vec::new();
    loop {
        match queue.get_many(now(), 1000) {
            Ok(messages) => all.extend(messages),
            Err(error) if error.reason.0 == 2033 => return all,
            Err(error) => panic!("{error}"),
        }
    }
}

#[track_caller]
fn drain(queue: &Object) -> Vec<String> {
    take_all(queue).iter().map(body).collect()
}

/// The reason code of a call that must fail.
#[track_caller]
fn reason<T>(result: MqResult<T>) -> i32 {
    result.err().expect("the call should have failed").reason.0
}

#[track_caller]
fn assert_contains(text: impl AsRef<str> + Debug, part: &str) {
    assert!(text.as_ref().contains(part), "{part:?} is not in:\n{}", text.as_ref());
}
