//! Applications that keep two queue managers busy through any number of crashes, and never retry a message.
//!
//! | Stream | Way |
//! |---|---|
//! | remote | units of work on A, over a channel, to Q on B |
//! | single | puts outside syncpoint to IN on A, then moved to OUT in units that both get and put |
//! | topic | publications on B, whose data NOW and LATER share. LATER is read only at the end |
//!
//! Each consumer commits a receipt with its gets, which shows at the end what it really consumed.

use std::collections::HashSet;
use std::thread;
use std::time::{Duration, Instant};

use rand::RngExt;
use tokio_util::sync::CancellationToken;
use weir_client::*;

use super::ledger::{Fate, Label, Ledger};
use crate::*;

const POLL: Duration = Duration::from_millis(20);

#[derive(Debug, Default)]
pub struct Totals {
    pub messages: usize,
    pub commits: usize,
    pub unknown_outcomes: usize,
}

#[derive(Default)]
struct Load {
    /// Both queue managers are up for good.
    calm: CancellationToken,
    abandoned: CancellationToken,
}

/// Creates A and B, and leaves them stopped.
pub fn prepare(site: &Site) -> [Qmgr; 2] {
    let queues = |names: &[&str]| -> String {
        names
            .iter()
            .map(|name| format!("DEF QL({name}) MAXDEPTH(999999999); DEF QL({name}.RECEIPTS) LIKE({name})\n"))
            .collect()
    };
    let a = site.qmgr("A", &(queues(&["IN", "OUT", "NOISE"]) + "DEF QR(R) RNAME(Q) RQMNAME(B)"));
    let subscriptions = "DEF SUB(NOW) TOPICSTR('t') DEST(NOW) PSPROP(NONE); DEF SUB(LATER) TOPICSTR('t') DEST(LATER) PSPROP(NONE)";
    let b = site.qmgr("B", &(queues(&["Q", "NOW", "LATER"]) + subscriptions));
    a.define_channel(&b, b.listen());
    a.mqsc("ALTER CHL(A.B) CHLTYPE(SDR) BATCHSZ(7); START CHANNEL(A.B)");
    [a, b].map(|qmgr| {
        qmgr.stop();
        qmgr
    })
}

/// Runs the applications while `havoc` does, which leaves both queue managers running. Then checks everything.
pub fn survive([a, b]: &[Qmgr; 2], havoc: impl FnOnce()) -> Totals {
    let load = Load::default();
    thread::scope(|scope| {
        let (load, _abandon_on_panic) = (&load, load.abandoned.clone().drop_guard());
        let put_to = |queue| move |connection: &Connection| connection.open(queue, OUTPUT);
        let topic = |connection: &Connection| connection.open_target(Target::Topic("t".into()), OUTPUT);
        let producers = [
            scope.spawn(move || load.produce(a, put_to("R"), 12)),
            scope.spawn(move || load.produce(a, put_to("IN"), 1)),
            scope.spawn(move || load.produce(b, topic, 3)),
        ];
        scope.spawn(|| load.forward(a));
        scope.spawn(|| load.make_noise(a));
        let consume = |qmgr, queue| scope.spawn(move || load.consume(qmgr, queue));
        let [remote, single, now] = [consume(b, "Q"), consume(a, "OUT"), consume(b, "NOW")];
        havoc();
        load.calm.cancel();
        let consumers = [(remote, 0), (single, 1), (now, 2), (consume(b, "LATER"), 2)];
        let (produced, mut totals) = (producers.map(|producer| producer.join().unwrap()), Totals::default());
        let mut tally = |ledger: &Ledger, messages| {
            totals.messages += messages;
            totals.commits += ledger.count(Fate::Committed);
            totals.unknown_outcomes += ledger.count(Fate::Unknown);
        };
        let consumed = consumers.map(|(consumer, source)| {
            let (queue, ledger, labels) = consumer.join().unwrap();
            assert!(!labels.is_empty(), "{queue} had no load");
            produced[source].check(queue, &labels);
            tally(&ledger, labels.len());
            labels
        });
        produced.iter().for_each(|ledger| tally(ledger, 0));
        assert!(consumed[2] == consumed[3], "a publication reached one subscriber and not the other");
        totals
    })
}

impl Load {
    /// Connects again until `work` is done.
    fn persevere(&self, qmgr: &Qmgr, mut work: impl FnMut(&Connection) -> MqResult<()>) {
        while let Err(error) = qmgr.connector().connect().and_then(|connection| work(&connection)) {
            assert!(matches!(error.reason.0, 2009 | 2059), "{error}");
            self.pause(POLL);
        }
    }

    /// Also ends the thread quietly if the test has failed.
    fn pause(&self, time: Duration) {
        if self.abandoned.is_cancelled() {
            std::panic::resume_unwind(Box::new("abandoned"));
        }
        thread::sleep(time);
    }

    /// A `count_max` of 1 means puts outside syncpoint.
    fn produce(&self, qmgr: &Qmgr, open: impl Fn(&Connection) -> MqResult<Object>, count_max: u32) -> Ledger {
        let (mut ledger, mut random) = (Ledger::default(), rand::rng());
        self.persevere(qmgr, |connection| {
            let target = open(connection)?;
            while !self.calm.is_cancelled() {
                self.pause(Duration::from_millis(count_max.into()));
                let (unit, count) = (ledger.begin(), random.random_range(1..=count_max));
                if count_max == 1 {
                    ledger.commit_by(|| target.put(&mut Label::alone(unit).message()).map(drop))?;
                    continue;
                }
                for index in 0..count {
                    let options = PutOptions::SYNCPOINT | PutOptions::ASYNC_RESPONSE;
                    target.put_with(&mut Label { unit, index, count }.message(), options)?;
                }
                if random.random_ratio(1, 10) { connection.backout()? } else { ledger.commit(connection)? }
            }
            Ok(())
        });
        open(&qmgr.connect()).unwrap().put(&mut Label::END.message()).unwrap();
        ledger
    }

    fn forward(&self, qmgr: &Qmgr) {
        self.persevere(qmgr, |connection| {
            let output = connection.open("OUT", OUTPUT)?;
            self.in_units(connection, "IN", |messages| {
                messages.iter().try_for_each(|got| {
                    output.put_with(&mut got.message.clone(), PutOptions::SYNCPOINT).map(drop)
                })?;
                connection.commit()
            })
        });
    }

    /// Returns what it consumed, once its receipts agree with what it saw and was told.
    fn consume<'a>(&self, qmgr: &Qmgr, queue: &'a str) -> (&'a str, Ledger, Vec<Label>) {
        let (mut ledger, mut seen, receipts) =
            (Ledger::default(), HashSet::new(), format!("{queue}.RECEIPTS"));
        self.persevere(qmgr, |connection| {
            let output = connection.open(&receipts, OUTPUT)?;
            self.in_units(connection, queue, |messages| {
                let labels: Vec<_> = messages.iter().map(Label::of).collect();
                let receipt = [Label::alone(ledger.begin())]
                    .into_iter()
                    .chain(labels.clone())
                    .flat_map(Label::to_bytes);
                seen.extend(labels);
                output.put_with(&mut Message::new(receipt.collect::<Vec<_>>()), PutOptions::SYNCPOINT)?;
                ledger.commit(connection)
            })
        });
        let (mut units, mut consumed) = (Vec::new(), Vec::new());
        for receipt in take_all(&qmgr.connect().open(&receipts, INPUT).unwrap()) {
            let mut labels = Label::all_in(&receipt.message.body);
            units.extend(labels.next());
            consumed.extend(labels);
        }
        ledger.check(&receipts, &units);
        consumed.iter().for_each(|label| _ = seen.remove(label));
        assert_eq!(seen.iter().min(), None, "{queue}: a message was handed out and then lost");
        assert_eq!((consumed.pop(), qmgr.depth(queue)), (Some(Label::END), 0), "{queue}");
        (queue, ledger, consumed)
    }

    /// Gets a few messages at a time, up to the last. It backs some out, and has `commit` finish the rest.
    fn in_units(
        &self,
        connection: &Connection,
        queue: &str,
        mut commit: impl FnMut(&[Got]) -> MqResult<()>,
    ) -> MqResult<()> {
        let (input, mut random, mut hopeful_since) =
            (connection.open(queue, INPUT)?, rand::rng(), Instant::now());
        loop {
            self.pause(Duration::from_millis(1));
            match input.get_many(in_syncpoint().wait(POLL), random.random_range(1..50)) {
                Err(error) if error.reason.0 == 2033 && self.calm.is_cancelled() => {
                    assert!(hopeful_since.elapsed() < PATIENCE, "the last message never reached {queue}");
                    continue;
                }
                Err(error) if error.reason.0 == 2033 => {}
                Err(error) => return Err(error),
                Ok(_) if random.random_ratio(1, 10) => connection.backout()?,
                Ok(messages) if messages.last().map(Label::of) == Some(Label::END) => {
                    return commit(&messages);
                }
                Ok(messages) => commit(&messages)?,
            }
            hopeful_since = Instant::now();
        }
    }

    /// Non-persistent messages, more than the memory holds, so that bodies are staged and swept.
    fn make_noise(&self, qmgr: &Qmgr) {
        self.persevere(qmgr, |connection| {
            let queue = connection.open("NOISE", ANY_USE)?;
            for round in (0..).take_while(|_| !self.calm.is_cancelled()) {
                self.pause(POLL);
                queue.put(&mut Message::new(vec![7; 200_000]).persistent(false))?;
                if round >= 8 {
                    queue.get(now())?;
                }
            }
            Ok(())
        });
    }
}
