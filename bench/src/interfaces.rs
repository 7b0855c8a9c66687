//! The ways in that the standard workloads leave out: async Rust, the command line and PCF.

use weir_client::pcf::{Data, Pcf, kind, selector};
use weir_client::{GetRequest, Message, OpenOptions, PutOptions, asynchronous, message_type};
use weir_harness::{PATIENCE, Site};
use weir_workloads::BODY_BYTES;

use crate::features::{paced, rate};
use crate::weir::{Running, Way};

const INQUIRE_Q: i32 = 13;

/// `batch` non-persistent messages are put in one call, and got in another.
pub fn asynchronous(site: &Site, batch: usize) -> f64 {
    let running = Running::start(site, "QM", Way::Local);
    let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
    let connection = runtime.block_on(asynchronous::Connection::connect(running.qmgr.connector())).unwrap();
    let queue =
        runtime.block_on(connection.open("Q", OpenOptions::OUTPUT | OpenOptions::INPUT_SHARED)).unwrap();
    let messages = vec![Message::new(vec![0; BODY_BYTES]).persistent(false); batch];
    let pair = || async {
        queue.put_many(messages.clone()).await?;
        queue.get_many(GetRequest::default(), batch as u32).await
    };
    paced(|| assert_eq!(runtime.block_on(pair()).unwrap().len(), batch)) * batch as f64
}

fn lines(count: u64, bytes: usize) -> String {
    (0..count).map(|number| format!("{number:0bytes$}\n")).collect()
}

/// `weir put` and then `weir get`, of persistent lines.
pub fn command_line(site: &Site, count: u64, bytes: usize) -> f64 {
    let (_running, lines) = (Running::start(site, "QM", Way::Local), lines(count, bytes));
    rate(count, || {
        site.run_with(&["weir", "put", "QM", "Q"], &lines).ok();
        assert!(site.run(&["weir", "get", "QM", "Q"]).ok() == lines);
    })
}

/// `dmpmqmsg` to a file, and back.
pub fn message_dump(site: &Site) -> f64 {
    const COUNT: u64 = 50_000;
    let (running, file) = (Running::start(site, "QM", Way::Local), site.file("dump").display().to_string());
    site.run_with(&["weir", "put", "QM", "Q"], lines(COUNT, 500)).ok();
    let rate = rate(COUNT, || {
        site.run(&["dmpmqmsg", "-m", "QM", "-I", "Q", "-f", &file]).ok();
        site.run(&["dmpmqmsg", "-m", "QM", "-o", "Q", "-f", &file]).ok();
    });
    assert_eq!(u64::from(running.qmgr.depth("Q")), COUNT);
    rate
}

/// Replies to an inquiry about every attribute of this many queues.
pub fn pcf(site: &Site, queues: u64) -> f64 {
    let qmgr = site.qmgr("QM", &crate::administration::definitions(queues));
    let connection = qmgr.connect();
    qmgr.mqsc("DEFINE QMODEL(REPLIES) MAXDEPTH(999999999)");
    let replies = connection.open("REPLIES", OpenOptions::INPUT_EXCLUSIVE).unwrap();
    let request = Pcf::new(kind::COMMAND, INQUIRE_Q, vec![(selector::Q_NAME, Data::Text("APP.*".into()))])
        .to_message()
        .persistent(false)
        .with(|md| (md.message_type, md.reply_to_queue) = (message_type::REQUEST, replies.name().field()));
    let inquire = || {
        connection.put1("SYSTEM.ADMIN.COMMAND.QUEUE", "", &mut request.clone(), PutOptions::empty()).unwrap();
        for _ in 0..queues {
            let reply = replies.get(GetRequest::default().wait(PATIENCE)).unwrap().message;
            assert_eq!(Pcf::decode(&reply).unwrap().reason, 0);
        }
    };
    paced(inquire) * queues as f64
}
