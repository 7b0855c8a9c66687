//! Applications that put, get, commit and back out at random, and are killed at any point.

use std::time::Duration;

use tokio::time::{sleep, timeout};
use weir_types::headers::Trigger;
use weir_types::{
    Answer, Call, GetOptions, GetRequest, Got, Handle, Message, MqError, MqResult, Name, OpenOptions,
    PutOptions, PutTarget, Reason, Report, Session as _, Target, feedback,
};

use crate::definitions::{ASIDE, INITQ, ORDERED, QMGRS, SCRATCH, SHARED, TOPIC, TRIGGERED};
use crate::ledger::{Excuse, Fate, Posting, Serial, UnitId};
use crate::world::{Site, World};
use crate::{Event, Session, audit};

/// What an operator or a full disk can bring about.
const EXPECTED: [Reason; 13] = [
    Reason::NO_MSG_AVAILABLE,
    Reason::Q_FULL,
    Reason::PUT_INHIBITED,
    Reason::GET_INHIBITED,
    Reason::MSG_TOO_BIG_FOR_Q,
    Reason::SYNCPOINT_LIMIT_REACHED,
    Reason::STORAGE_MEDIUM_FULL,
    Reason::UNKNOWN_OBJECT_NAME,
    Reason::OBJECT_CHANGED,
    Reason::OBJECT_IN_USE,
    Reason::BACKED_OUT,
    Reason::PUBLICATION_FAILURE,
    Reason::Q_DELETED,
];

#[derive(Clone, Copy)]
enum Role {
    Producer,
    /// Its queue and selector. It puts too, in the same units of work.
    Consumer(Name, &'static str),
    TriggerMonitor,
}

const ROLES: [Role; 8] = [
    Role::Producer,
    Role::Producer,
    Role::Consumer(ORDERED, ""),
    Role::Consumer(SHARED, ""),
    Role::Consumer(SHARED, "Root.MQMD.Priority < 5"),
    Role::Consumer(SCRATCH, ""),
    Role::Consumer(ASIDE, ""),
    Role::TriggerMonitor,
];

pub fn start_all(site: &Site) {
    (0..ROLES.len()).for_each(|number| site.world.spawn(site.index, keep_running(site.clone(), number)));
}

async fn keep_running(site: Site, number: usize) {
    let world = &site.world;
    loop {
        let life = if world.strikes(world.plan.kill_odds) {
            world.dice.millis(8 * world.plan.pace)
        } else {
            Duration::MAX
        };
        let work = async {
            match ROLES[number] {
                Role::Producer => Application::new(&site, number).produce().await,
                Role::Consumer(queue, selector) => {
                    Application::new(&site, number).consume(queue, selector).await
                }
                Role::TriggerMonitor => monitor(&site, number).await,
            }
        };
        match timeout(life, work).await {
            Ok(ended) => ended.unwrap_or_else(|error| note_refusal(&site, &error)),
            Err(_) => {
                world.note(Event::ClientKill, site.index, format_args!("number {number}"));
                world.ledger.borrow_mut().excuse(Excuse::LostContact);
            }
        }
        world.pause().await;
    }
}

fn note_refusal(site: &Site, error: &MqError) {
    assert!(EXPECTED.contains(&error.reason), "refusal: {error}");
    if error.reason != Reason::NO_MSG_AVAILABLE {
        site.world.note(Event::Refusal, site.index, format_args!("{error}"));
    }
}

/// It browses first, so that a trigger message is on its queue when the put that caused it returns.
async fn monitor(site: &Site, number: usize) -> MqResult<()> {
    let mut session = site.qmgr.application();
    let handle =
        session.open(Target::queue(INITQ), OpenOptions::INPUT_EXCLUSIVE | OpenOptions::BROWSE).await?.handle;
    loop {
        site.node().is_program_running.set(false);
        session.get(handle, GetRequest::new(GetOptions::BROWSE_FIRST).wait(Duration::MAX)).await?;
        site.node().is_program_running.set(true);
        let trigger = Trigger::from_message(&session.get(handle, GetRequest::default()).await?.message);
        assert_eq!(trigger.map(|trigger| trigger.queue), Some(TRIGGERED.field()), "trigger");
        site.world.note(Event::Trigger, site.index, format_args!(""));
        sleep(site.world.dice.millis(site.world.plan.pace)).await;
        let ended = Application::new(site, number).consume(TRIGGERED, "").await;
        ended.unwrap_or_else(|error| note_refusal(site, &error));
    }
}

/// Backs out in the ledger, as its session does in the engine, if it is dropped while open.
struct Unit<'a> {
    world: &'a World,
    id: UnitId,
    in_syncpoint: bool,
}

impl Drop for Unit<'_> {
    fn drop(&mut self) {
        self.world.ledger.borrow_mut().close(self.id, Fate::BackedOut);
    }
}

struct Application<'a> {
    site: &'a Site,
    world: &'a World,
    number: usize,
    session: Session,
}

impl<'a> Application<'a> {
    fn new(site: &'a Site, number: usize) -> Self {
        Self { site, world: &site.world, number, session: site.qmgr.application() }
    }

    async fn produce(mut self) -> MqResult<()> {
        while !self.world.calm.is_cancelled() {
            let unit = self.begin();
            for _ in 0..if unit.in_syncpoint { self.world.dice.number(1..=5) } else { 1 } {
                self.put(&unit).await;
                sleep(self.world.dice.millis(1)).await;
            }
            self.end(unit).await;
            self.world.pause().await;
        }
        std::future::pending().await
    }

    /// A triggered program ends when its queue is empty. Any may end sooner, and so let go of its queue.
    async fn consume(mut self, queue: Name, selector: &str) -> MqResult<()> {
        let (world, dice) = (self.world, &self.world.dice);
        let target = Target::selection(queue, selector);
        let handle = self.session.open(target, OpenOptions::INPUT_AS_Q_DEF).await?.handle;
        let lets_go = [TRIGGERED, SCRATCH].contains(&queue) || !selector.is_empty();
        let patience = if world.calm.is_cancelled() { 1000 } else { 4 * world.plan.pace };
        let wait = if lets_go { dice.millis(patience) } else { Duration::MAX };
        loop {
            let unit = self.begin();
            self.get(&unit, (handle, queue), wait.max(Duration::from_millis(1))).await?;
            while unit.in_syncpoint && dice.one_in(2) {
                if world.strikes(2) {
                    self.put(&unit).await;
                } else if let Err(error) = self.get(&unit, (handle, queue), dice.millis(2)).await {
                    note_refusal(self.site, &error);
                }
            }
            self.end(unit).await;
            if world.strikes(12) {
                return Ok(());
            }
        }
    }

    fn begin(&self) -> Unit<'a> {
        let (id, in_syncpoint) = (self.world.ledger.borrow_mut().begin(), !self.world.dice.one_in(3));
        if !in_syncpoint {
            self.world.ledger.borrow_mut().close(id, Fate::Unknown);
        }
        Unit { world: self.world, id, in_syncpoint }
    }

    async fn end(&mut self, unit: Unit<'_>) {
        let world = self.world;
        if unit.in_syncpoint && world.strikes(world.plan.backout_odds) {
            // A backout first waits for any sync that a put began. The ledger must not run ahead of it.
            self.session.call(Call::Flush).await.expect("no put outside syncpoint is asynchronous");
            world.note(Event::Backout, unit.id, format_args!(""));
            drop(unit);
            return self.session.backout().await.expect("a backout cannot fail");
        }
        world.ledger.borrow_mut().close(unit.id, Fate::Unknown);
        let committed = if unit.in_syncpoint { self.session.commit().await } else { Ok(()) };
        world.note(Event::Commit, unit.id, format_args!("{committed:?}"));
        let fate = committed
            .inspect_err(|error| note_refusal(self.site, error))
            .map_or(Fate::BackedOut, |()| Fate::Committed);
        world.ledger.borrow_mut().conclude(unit.id, fate);
    }

    async fn put(&mut self, unit: &Unit<'_>) {
        let (world, dice, here) = (self.world, &self.world.dice, self.site.index);
        let queue = dice.pick(&[ORDERED, ORDERED, ORDERED, SHARED, SHARED, SCRATCH, TRIGGERED]);
        let is_published = queue == ORDERED && dice.one_in(5);
        let is_local = is_published || queue == TRIGGERED;
        let there =
            if is_local { here } else { dice.pick(&[here, world.next(here), world.next(world.next(here))]) };
        let posting = Posting {
            unit: unit.id,
            producer: (here, self.number),
            connection: self.session.id().0,
            destination: (there, queue),
            priority: dice.pick(&[0, 0, 7]),
            is_persistent: !dice.one_in(world.plan.non_persistent_odds),
            lifetime: (!is_local && dice.one_in(world.plan.expiry_odds))
                .then(|| Duration::from_millis(dice.pick(&[100, 1000, 86_400_000]))),
        };
        let expectation = (queue == TRIGGERED).then(|| audit::before_put(self.site, posting.priority));
        let serial = world.ledger.borrow_mut().put(posting);
        let copy = Posting { destination: (world.next(here), queue), ..posting };
        let last = if is_published { world.ledger.borrow_mut().put(copy) } else { serial };
        world.note(Event::Put, serial, format_args!("to {last} {posting:?}"));

        let target = if is_published {
            PutTarget::Topic(TOPIC.into())
        } else {
            PutTarget::queue_at(queue, QMGRS[there])
        };
        let mut options = if unit.in_syncpoint { PutOptions::SYNCPOINT } else { PutOptions::NO_SYNCPOINT };
        let is_answered = !unit.in_syncpoint || !dice.one_in(4);
        options.set(PutOptions::ASYNC_RESPONSE, !is_answered);
        let call = self.session.call(Call::Put(target, message(serial, &posting).into(), options.into()));
        let result =
            audit::after_first_poll(call, || expectation.iter().for_each(|it| it.check(self.site))).await;
        if is_answered {
            (serial..=last).for_each(|serial| world.ledger.borrow_mut().answered(serial, result.is_ok()));
        }
        result.map(drop).unwrap_or_else(|error| note_refusal(self.site, &error));
    }

    async fn get(
        &mut self,
        unit: &Unit<'_>,
        (handle, queue): (Handle, Name),
        wait: Duration,
    ) -> MqResult<()> {
        let options = if unit.in_syncpoint { GetOptions::SYNCPOINT } else { GetOptions::NO_SYNCPOINT };
        let request =
            GetRequest { count_max: self.world.dice.pick(&[1, 1, 3]), ..GetRequest::new(options).wait(wait) };
        let answer = self.session.call(Call::Get(handle, request)).await?;
        let Answer::Got { messages, .. } = &answer else { unreachable!("it was a get") };
        messages.iter().for_each(|got| self.record(unit, queue, got));
        sleep(self.world.dice.millis(1)).await;
        self.session.confirmed(answer).await.map(drop)
    }

    fn record(&self, unit: &Unit, queue: Name, Got { message, .. }: &Got) {
        let (world, here) = (self.world, (self.site.index, queue));
        let first = u32::from_le_bytes(*message.body.last_chunk().expect("content")) as Serial;
        let is_report = message.descriptor.feedback == feedback::EXPIRATION;
        let serial = first + if is_report { 0 } else { usize::from(message.descriptor.correlation_id.0[0]) };
        world.note(Event::Get, serial, format_args!("from {here:?} in unit {}", unit.id));
        let mut ledger = world.ledger.borrow_mut();
        if queue == ASIDE {
            world.note(Event::Diversion, serial, format_args!(""));
            assert!(message.body.ends_with(&body(first)), "content: message {serial} has changed");
        } else {
            assert!(message.body == body(first), "content: message {serial} has changed");
            assert_eq!(ledger.destination(serial), here, "route: message {serial} went astray");
        }
        if is_report {
            ledger.check_expiry(serial);
        }
        ledger.got(serial, unit.id, queue != ASIDE);
    }
}

/// It ends in its serial number, so it can be known behind any header.
fn body(serial: Serial) -> Vec<u8> {
    let length = if serial.is_multiple_of(11) { 1500 } else { serial % 37 };
    [&vec![serial as u8; length][..], &(serial as u32).to_le_bytes()].concat()
}

fn message(serial: Serial, posting: &Posting) -> Message {
    Message::new(body(serial)).persistent(posting.is_persistent).priority(posting.priority).with(|it| {
        if let Some(lifetime) = posting.lifetime {
            (it.expiry, it.report) =
                (lifetime.as_millis() as i32 / 100, Report::EXPIRATION_WITH_FULL_DATA.bits());
            (it.reply_to_queue, it.reply_to_qmgr) = (ASIDE.field(), QMGRS[posting.producer.0].field());
        }
    })
}
