//! Clients that take more than their share, or stop half way.

use std::io::{ErrorKind, Read, Write};
use std::net::TcpStream;
use std::os::unix::net::UnixStream;

use tokio_util::bytes::BytesMut;
use tokio_util::codec::{Decoder, Encoder};
use weir_client::*;
use weir_wire::{Codec, Connect, Greeting, Request, Response};

use super::*;

const MIB: usize = 1 << 20;

/// A client that sends what it is told to, and has Q open.
struct Raw {
    socket: UnixStream,
    queue: Handle,
}

fn frame(value: &impl serde::Serialize) -> BytesMut {
    let mut bytes = BytesMut::new();
    Codec::<Response>::default().encode(value, &mut bytes).unwrap();
    bytes
}

fn next_frame(mut socket: &UnixStream) -> Option<BytesMut> {
    let mut length = [0; 4];
    socket
        .read_exact(&mut length)
        .inspect_err(|error| assert_ne!(error.kind(), ErrorKind::WouldBlock))
        .ok()?;
    let mut bytes = BytesMut::from(&length[..]);
    bytes.resize(4 + u32::from_le_bytes(length) as usize, 0);
    socket.read_exact(&mut bytes[4..]).ok().map(|()| bytes)
}

impl Raw {
    /// `None` if it is turned away.
    fn connect(qmgr: &Qmgr) -> Option<Self> {
        let mut socket =
            UnixStream::connect(qmgr.site.home().socket(qmgr.name.parse().unwrap()).unwrap()).unwrap();
        socket.set_read_timeout(Some(PATIENCE)).unwrap();
        let connect = Connect { application: "raw".into(), credentials: None, client: None };
        socket.write_all(&frame(&Greeting::new(weir_wire::VERSION, &connect))).ok()?;
        next_frame(&socket)?;
        socket
            .write_all(&frame(&Request::Call(Call::Open(Target::queue(Name::literal("Q")), ANY_USE))))
            .unwrap();
        match Codec::default().decode(&mut next_frame(&socket).unwrap()).unwrap() {
            Some(Response::Call(Ok(Answer::Opened(opened)))) => Some(Self { socket, queue: opened.handle }),
            other => panic!("{other:?}"),
        }
    }

    /// Asks for the first message again and again, until the queue manager stops listening.
    fn ask_and_never_read(&mut self) {
        let asks = frame(&Request::Call(Call::Get(self.queue, GetRequest::new(GetOptions::BROWSE_FIRST))))
            .repeat(100);
        self.socket.set_nonblocking(true).unwrap();
        let error = (0..).find_map(|_| self.socket.write_all(&asks).err()).unwrap();
        assert_eq!(error.kind(), ErrorKind::WouldBlock);
    }

    fn put(&self, message: Message) -> BytesMut {
        let options = PutOptions::SYNCPOINT | PutOptions::ASYNC_RESPONSE;
        frame(&Request::Call(Call::Put(PutTarget::Handle(self.queue), message.into(), options.into())))
    }
}

/// Moves that many MiB through the queue BUSY, in such a way that the store must flush.
fn churn(connection: &Connection, mib: usize) {
    let queue = connection.open("BUSY", ANY_USE).unwrap();
    for _ in 0..mib / 4 {
        queue.put_many((0..4).map(|_| Message::new(vec![7; MIB]))).unwrap();
        assert_eq!(take_all(&queue).len(), 4);
    }
}

#[test]
fn connections_cannot_take_the_descriptors_that_the_store_needs() {
    let qmgr = site().qmgr("QM", "DEF QL(Q); DEF QL(BUSY)");
    let address = qmgr.listen();
    put1(&qmgr.connect(), "Q", Message::new(vec![7; MIB / 2])).unwrap();
    qmgr.stop();
    let mut limited = Command::new("sh");
    limited.args(["-c", "ulimit -n 128 && exec \"$0\" start QM", &program()]);
    assert!(limited.env("WEIR_HOME", qmgr.site.home().path()).output().unwrap().status.success());

    let _strangers: Vec<_> = (0..200).map(|_| TcpStream::connect(address).unwrap()).collect();
    let mut served = None;
    wait_until("strangers make way", || {
        qmgr.connector().connect().map(|connection| served = Some(connection)).is_ok()
    });
    let mut crowd: Vec<_> = (0..200).filter_map(|_| Raw::connect(&qmgr)).collect();
    assert!((20..96).contains(&crowd.len()), "{} were let in", crowd.len());
    crowd.iter_mut().for_each(Raw::ask_and_never_read);
    churn(&served.unwrap(), 64);
    assert_contains(qmgr.log(), "of the 128 file descriptors");
    drop(crowd);
    wait_until("there is room again", || qmgr.connector().connect().is_ok());
    weir("check", &qmgr).ok();
}

#[test]
fn a_client_that_never_reads_holds_up_nobody_and_takes_bounded_memory() {
    let (qmgr, connection) = connected("DEF QL(Q); DEF QL(OTHER)");
    put1(&connection, "Q", Message::new(vec![7; MIB])).unwrap();
    let before = qmgr.memory_kib("VmHWM");
    let mut deaf: Vec<_> = (0..8).map(|_| Raw::connect(&qmgr).unwrap()).collect();
    deaf.iter_mut().for_each(Raw::ask_and_never_read);
    put_all(&connection, "OTHER", &["served"; 50]);
    assert_eq!(drain(&connection.open("OTHER", INPUT).unwrap()).len(), 50);
    // Each has asked for some GiB.
    assert!(qmgr.memory_kib("VmHWM") - before < 64 << 10);
    deaf[0].socket.set_nonblocking(false).unwrap();
    assert!((0..20).all(|_| next_frame(&deaf[0].socket).unwrap().len() > MIB));
    qmgr.stop();
}

#[test]
fn a_client_that_dies_in_mid_frame_is_backed_out_and_leaves_nothing_behind() {
    let (qmgr, connection) = connected("DEF QL(Q)");
    put_all(&connection, "Q", &["held"]);
    let (queue, before) = (connection.open("Q", ANY_USE).unwrap(), qmgr.memory_kib("VmHWM"));
    for round in 0..100 {
        let mut client = Raw::connect(&qmgr).unwrap();
        client.socket.write_all(&frame(&Request::Call(Call::Get(client.queue, in_syncpoint())))).unwrap();
        next_frame(&client.socket).unwrap();
        let (whole, cut) = (client.put(text("uncommitted")), client.put(Message::new(vec![7; 3 * MIB])));
        let length = [1, 4, 5, cut.len() - 1, cut.len() - 1][round % 5];
        client.socket.write_all(&[&whole, &cut[..length]].concat()).unwrap();
        assert_eq!(reason(queue.get(now())), 2033);
        drop(client);
        let back = queue.get(GetRequest::new(GetOptions::BROWSE_FIRST).wait(PATIENCE)).unwrap();
        assert_eq!(back.message.descriptor.backout_count, round as i32 + 1);
    }
    assert!(qmgr.memory_kib("VmHWM") - before < 48 << 10);
    assert_eq!(drain(&queue), ["held"]);
}

#[test]
fn a_unit_of_work_that_stays_open_pins_neither_memory_nor_the_log() {
    const CHURN_MIB: usize = 400;
    let qmgr = site().with_variables(&[("WEIR_MEMORY_MIB", "8")]).qmgr("QM", "DEF QL(Q); DEF QL(BUSY)");
    let idle = qmgr.connect();
    put_all(&idle, "Q", &["got", "free"]);
    let queue = idle.open("Q", ANY_USE).unwrap();
    queue.get(in_syncpoint()).unwrap();
    (0..20).for_each(|_| _ = queue.put_with(&mut Message::new(vec![1; MIB]), PutOptions::SYNCPOINT).unwrap());
    churn(&qmgr.connect(), CHURN_MIB);
    assert_eq!(drain(&qmgr.connect().open("Q", INPUT).unwrap()), ["free"]);
    assert!(qmgr.memory_kib("VmHWM") < (CHURN_MIB as u64 / 2) << 10);
    wait_until("the space is back", || qmgr.disk_bytes() < (CHURN_MIB / 2 * MIB) as u64);
    idle.commit().unwrap();
    qmgr.kill();
    qmgr.start();
    let committed = take_all(&qmgr.connect().open("Q", INPUT).unwrap());
    assert!(committed.len() == 20 && committed.iter().all(|got| got.message.body == vec![1; MIB]));
}
