//! One run: a storm of work and faults, a calm in which all must drain, and the reckoning.

use std::cell::{Cell, RefCell};
use std::fmt::Arguments;
use std::rc::Rc;
use std::time::Duration;

use tokio::task::{JoinSet, LocalSet};
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use crate::definitions::{self, QMGRS};
use crate::dice::Dice;
use crate::ledger::Ledger;
use crate::trace::Trace;
use crate::{Computer, Event, Qmgr, Summary, application, audit, channel, faults, operator};

/// In paces.
const STORM_LENGTH: u64 = 15;

pub struct World {
    pub dice: Dice,
    pub plan: Plan,
    pub nodes: Vec<Node>,
    pub ledger: RefCell<Ledger>,
    trace: RefCell<Trace>,
    /// No more puts or faults are begun.
    pub calm: CancellationToken,
}

/// Each seed leaves some faults out, since one kind can hide what another would show.
pub struct Plan {
    /// Milliseconds from one of a producer's units of work to the next, on average.
    pub pace: u64,
    sync_millis_max: u64,
    /// Each is "one in so many", or 0 for never.
    pub non_persistent_odds: u64,
    pub expiry_odds: u64,
    pub backout_odds: u64,
    pub kill_odds: u64,
    pub cut_odds: u64,
    pub stall_odds: u64,
    pub command_odds: u64,
    pub crash_odds: u64,
    pub stop_odds: u64,
    pub clock_odds: u64,
    pub full_disk_odds: u64,
}

/// A queue manager's place in the ring.
pub struct Node {
    pub computer: Computer,
    running: RefCell<Option<Running>>,
    pub channel: channel::Controls,
    /// The trigger monitor has seen a trigger message, and its program has not ended.
    pub is_program_running: Cell<bool>,
}

/// Dropping it is a crash.
pub struct Running {
    pub qmgr: Qmgr,
    pub tasks: JoinSet<()>,
    _writer: JoinSet<()>,
}

/// What a task knows of where it runs.
#[derive(Clone)]
pub struct Site {
    pub world: Rc<World>,
    pub index: usize,
    pub qmgr: Qmgr,
}

impl Site {
    pub fn node(&self) -> &Node {
        &self.world.nodes[self.index]
    }
}

/// Panics if a promise is broken.
pub fn simulate(seed: u64, prints_events: bool) -> Summary {
    LocalSet::new().block_on(&crate::runtime(), async {
        let world = Rc::new(World::new(seed, prints_events));
        let mut troubles = JoinSet::new();
        for index in world.indexes() {
            let site = world.start(index);
            (0..world.dice.number(0..=8)).for_each(|_| operator::tune(&site));
            troubles.spawn_local(faults::trouble(Rc::clone(&world), index));
        }
        sleep(Duration::from_millis(STORM_LENGTH * world.plan.pace)).await;
        world.calm.cancel();
        troubles.join_all().await;
        audit::until_drained(&world).await;
        world.ledger.borrow_mut().reckon();
        for index in world.indexes() {
            audit::check_nothing_is_kept(&world, index).await;
        }
        world.trace.borrow().summary.clone()
    })
}

impl World {
    fn new(seed: u64, prints_events: bool) -> Self {
        let dice = Dice::new(seed);
        let plan = Plan {
            pace: dice.pick(&[4, 15, 60, 250]),
            sync_millis_max: dice.pick(&[0, 1, 4, 20]),
            non_persistent_odds: dice.pick(&[0, 2, 5]),
            expiry_odds: dice.pick(&[0, 3, 10]),
            backout_odds: dice.pick(&[0, 4, 12]),
            kill_odds: dice.pick(&[0, 2]),
            cut_odds: dice.pick(&[0, 10, 50]),
            stall_odds: dice.pick(&[0, 10, 50]),
            command_odds: dice.pick(&[0, 1, 3]),
            crash_odds: dice.pick(&[0, 6, 20]),
            stop_odds: dice.pick(&[0, 12]),
            clock_odds: dice.pick(&[0, 8]),
            full_disk_odds: dice.pick(&[0, 0, 12]),
        };
        let count = dice.pick(&[2, 3]);
        let node = |index: usize| {
            let mut computer = Computer::new(QMGRS[index], definitions::created(index, count));
            computer.memory_budget_bytes = dice.pick(&[0, 4 << 10, usize::MAX]);
            computer.read_time = dice.millis(3);
            let (running, channel, is_program_running) = Default::default();
            Node { computer, running, channel, is_program_running }
        };
        let (nodes, trace) = ((0..count).map(node).collect(), Trace::new(prints_events).into());
        Self { dice, plan, nodes, ledger: Default::default(), trace, calm: CancellationToken::new() }
    }

    pub fn indexes(&self) -> std::ops::Range<usize> {
        0..self.nodes.len()
    }

    pub fn next(&self, index: usize) -> usize {
        (index + 1) % self.nodes.len()
    }

    pub fn note(&self, event: Event, subject: usize, detail: Arguments) {
        self.trace.borrow_mut().note(event, subject, detail);
    }

    /// Whether to do something that is done only in the storm.
    pub fn strikes(&self, odds: u64) -> bool {
        !self.calm.is_cancelled() && self.dice.one_in(odds)
    }

    /// About one pace.
    pub async fn pause(&self) {
        sleep(self.dice.millis(2 * self.plan.pace) + Duration::from_millis(1)).await;
    }

    /// `None` while the queue manager is down.
    pub fn site(self: &Rc<Self>, index: usize) -> Option<Site> {
        let qmgr = self.nodes[index].running.borrow().as_ref()?.qmgr.clone();
        Some(Site { world: Rc::clone(self), index, qmgr })
    }

    /// The task ends with that queue manager's run.
    pub fn spawn(&self, index: usize, task: impl Future<Output = ()> + 'static) {
        self.nodes[index].running.borrow_mut().as_mut().expect("it is running").tasks.spawn_local(task);
    }

    pub fn start(self: &Rc<Self>, index: usize) -> Site {
        let started = self.nodes[index].computer.start(self.dice.number(0..=u64::MAX));
        let (qmgr, world, mut writer) = (started.expect("recovery"), Rc::clone(self), JoinSet::new());
        writer.spawn_local(qmgr.clone().write_batches(move || world.dice.millis(world.plan.sync_millis_max)));
        let running = Running { qmgr: qmgr.clone(), tasks: JoinSet::new(), _writer: writer };
        self.nodes[index].running.replace(Some(running));
        let site = Site { world: Rc::clone(self), index, qmgr };
        self.spawn(index, weir_server::serve_timers(site.qmgr.hub.clone()));
        self.spawn(index, channel::keep_sending(site.clone()));
        application::start_all(&site);
        site
    }

    /// From now on nothing new reaches the queue manager.
    pub fn take_down(&self, index: usize) -> Running {
        self.nodes[index].running.take().expect("it is running")
    }
}
