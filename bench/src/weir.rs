//! Weir as a contender, by each way that an application can reach it.

use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::ensure;
use weir_client::{Connector, GetOptions, GetRequest, Message, OpenOptions, PutOptions};
use weir_harness::{PATIENCE, Proxy, Qmgr, Site};
use weir_workloads::{Broker, Client, Numbered, Result, Weir, Workload};

use crate::race::{Contender, RUN_TIME};

/// `make bench` builds it.
const C_WORKLOADS: &str = "target/c-workloads";

const QUEUES: &str = "DEFINE QLOCAL(Q) MAXDEPTH(999999999); DEFINE QLOCAL(REPLIES)";

#[derive(Clone, Copy, PartialEq)]
pub enum Way {
    /// In clear, on loopback, as the peers are reached.
    Tcp,
    Tls,
    Local,
    /// A C program, connected locally.
    C,
}

pub struct Running {
    pub qmgr: Qmgr,
    broker: Weir,
    way: Way,
}

impl Running {
    pub fn start(site: &Site, name: &str, way: Way) -> Self {
        let qmgr = site.qmgr(name, QUEUES);
        qmgr.listen();
        qmgr.add_user("bench", "bench", &[]);
        qmgr.mqsc(
            "DEFINE CHANNEL(APP) CHLTYPE(SVRCONN); SET CHLAUTH(APP) TYPE(ADDRESSMAP) ADDRESS('127.*') MCAUSER('bench')
             SET AUTHREC OBJTYPE(QMGR) PRINCIPAL('bench') AUTHADD(CONNECT)
             SET AUTHREC PROFILE('**') OBJTYPE(QUEUE) PRINCIPAL('bench') AUTHADD(PUT, GET)",
        );
        let connector = match way {
            Way::Tcp => qmgr.client("APP"),
            Way::Tls => qmgr.client("APP").credentials("bench", "bench"),
            Way::Local | Way::C => qmgr.connector(),
        };
        Self { qmgr, way, broker: Weir { connector, queues: ["Q", "REPLIES"].map(String::from) } }
    }

    pub fn connector(&self) -> &Connector {
        &self.broker.connector
    }
}

impl Broker for Running {
    fn connect(&self, persistent: bool) -> Result<Box<dyn Client>> {
        self.broker.connect(persistent)
    }
}

impl Contender for Running {
    fn process_id(&self) -> u32 {
        self.qmgr.process_id()
    }

    fn own_rate(&self, workload: Workload) -> Option<Result<f64>> {
        let run = |count: u64| {
            // It takes only whole batches, and equal shares.
            let (mut program, count) = (Command::new(C_WORKLOADS), count.next_multiple_of(400));
            let output = program
                .args([&workload.to_string(), &self.qmgr.name, &count.to_string()])
                .env("WEIR_HOME", self.qmgr.site.home().path())
                .output()?;
            ensure!(output.status.success(), "{output:?}");
            Ok(str::from_utf8(&output.stdout)?.trim().parse()?)
        };
        (self.way == Way::C).then(|| weir_workloads::paced(RUN_TIME, run))
    }

    fn move_backlog(&self, messages: &Numbered) -> Result<Option<Duration>> {
        self.send_backlog(messages, None).map(Some)
    }
}

impl Running {
    /// Over a TLS channel, from START CHANNEL until the last message can be got at the far end.
    pub fn send_backlog(&self, messages: &Numbered, round_trip: Option<Duration>) -> Result<Duration> {
        let (from, to) = (&self.qmgr, Self::start(&self.qmgr.site, "FAR", Way::Local));
        let listener = to.qmgr.listener();
        let proxy = round_trip.map(|time| {
            let proxy = Proxy::to(listener);
            proxy.set_round_trip(time);
            proxy
        });
        let (host, port) = proxy.as_ref().map_or(listener, |proxy| proxy.address);
        from.mqsc(&format!("DEFINE QLOCAL(FAR) USAGE(XMITQ) MAXDEPTH(999999999); DEFINE CHANNEL(TO.FAR) CHLTYPE(SDR) XMITQ(FAR) CONNAME('{host}({port})')"));
        to.qmgr.mqsc("DEFINE CHANNEL(TO.FAR) CHLTYPE(RCVR)");
        let connection = from.connect();
        let queue = connection
            .open_target(weir_client::Target::queue_at("Q".parse()?, "FAR".parse()?), OpenOptions::OUTPUT)?;
        queue.put_many(
            (0..messages.count()).map(|number| Message::new(messages.body(number)).persistent(true)),
        )?;
        connection.put1(
            "REPLIES",
            "FAR",
            &mut Message::text("the last").persistent(true),
            PutOptions::empty(),
        )?;
        let (last, start) = (to.qmgr.connect().open("REPLIES", OpenOptions::BROWSE)?, Instant::now());
        from.mqsc("START CHANNEL(TO.FAR)");
        last.get(GetRequest::new(GetOptions::BROWSE_FIRST).wait(PATIENCE))?;
        let took = start.elapsed();
        weir_workloads::consume(&mut *to.connect(true)?, messages, messages.count()).map(|()| took)
    }
}
