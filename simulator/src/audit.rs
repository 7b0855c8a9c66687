//! Holds what a queue manager shows of itself against the ledger: depths, trigger conditions and draining.

use std::ops::RangeInclusive;
use std::pin::pin;
use std::rc::Rc;
use std::sync::Arc;
use std::task::Poll;
use std::time::Duration;

use tokio::time::{Instant, sleep};
use weir_engine::Outcome;
use weir_objects::{Attr, Class, Object};
use weir_types::{Answer, Call, GetOptions, GetRequest, Name, OpenOptions, Target};

use crate::definitions::{INITQ, QUEUES, TRIGGERED};
use crate::world::{Site, World};
use crate::{Event, Qmgr, faults};

const DRAIN_TIME_MAX: Duration = Duration::from_secs(120);
/// Longer than a message takes to cross a sound link.
const QUIET_TIME: Duration = Duration::from_millis(400);

pub fn inspect(site: &Site) {
    site.world.note(Event::Audit, site.index, format_args!(""));
    check_against_browse(&site.qmgr, site.world.dice.pick(&QUEUES));
    let view = TriggerView::of(site);
    let is_due = view.needed().is_some_and(|needed| *view.counted.start() >= needed);
    let is_served = view.triggers > 0 || site.node().is_program_running.get();
    assert!(!(view.may_trigger && is_due) || is_served, "trigger: the messages on {TRIGGERED} are stranded");
}

/// With nothing uncommitted, CURDEPTH is the number of messages that can be browsed.
fn check_against_browse(qmgr: &Qmgr, queue: Name) {
    let session = qmgr.application();
    let browsed = qmgr.hub.with(|engine| {
        let opened = engine.call(session.id(), Call::Open(Target::queue(queue), OpenOptions::BROWSE));
        let Ok(Outcome::Answer(Answer::Opened(opened))) = opened else { return None };
        let all = GetRequest { count_max: u32::MAX, ..GetRequest::new(GetOptions::BROWSE_NEXT) };
        match engine.call(session.id(), Call::Get(opened.handle, all)) {
            Ok(Outcome::Served((_, fetched))) => Some(fetched.ok()?.messages.len() as i64),
            _ => Some(0),
        }
    });
    if let Some((browsed, status)) = browsed.zip(qmgr.status(queue)) {
        let (depth, uncommitted) = (status.number(Attr::CURDEPTH), status.number(Attr::UNCOM));
        assert!(
            (browsed..=browsed + uncommitted).contains(&depth),
            "depth: {queue} shows {depth}, and has {browsed}"
        );
    }
}

/// The triggered queue at one moment.
struct TriggerView {
    queue: Arc<Object>,
    depth: i64,
    /// The messages of at least TRIGMPRI.
    counted: RangeInclusive<i64>,
    /// All the conditions but the number of messages.
    may_trigger: bool,
    triggers: i64,
}

impl TriggerView {
    fn of(Site { world, index, qmgr }: &Site) -> Self {
        let [(queue, status), (initq, initq_status)] = [TRIGGERED, INITQ].map(|name| {
            qmgr.object(Class::Queue, name.as_str()).zip(qmgr.status(name)).expect("it is never deleted")
        });
        let (depth, is_read) = (status.number(Attr::CURDEPTH), status.number(Attr::IPPROCS) > 0);
        let (ledger, threshold) = (world.ledger.borrow(), queue.number(Attr::TRIGMPRI) as i32);
        let [high, low] = [true, false].map(|is_high| {
            let bounds = ledger.depth((*index, TRIGGERED), |priority| (priority >= threshold) == is_high);
            // A reader may have been served with messages that it has yet to see.
            if is_read { 0..=*bounds.end() } else { bounds }
        });
        let bounds = high.start() + low.start()..=high.end() + low.end();
        assert!(bounds.contains(&depth), "depth: {TRIGGERED} shows {depth}, and should have {bounds:?}");
        let may_trigger = queue.is(Attr::TRIGGER, "YES")
            && queue.is(Attr::GET, "ENABLED")
            && (!is_read || queue.is(Attr::TRIGTYPE, "EVERY"))
            && initq.is(Attr::PUT, "ENABLED")
            && initq.is(Attr::GET, "ENABLED")
            && initq_status.number(Attr::IPPROCS) > 0;
        let counted = (depth - low.end()).max(*high.start())..=(depth - low.start()).min(*high.end());
        Self { queue, depth, counted, may_trigger, triggers: initq_status.number(Attr::CURDEPTH) }
    }

    /// How many messages must not be left waiting with no trigger.
    fn needed(&self) -> Option<i64> {
        let is = |word| self.queue.is(Attr::TRIGTYPE, word);
        is("FIRST").then_some(1).or(is("DEPTH").then(|| self.queue.number(Attr::TRIGDPTH)))
    }
}

/// What a put to the triggered queue must do.
pub struct Expectation {
    before: TriggerView,
    priority: i32,
}

pub fn before_put(site: &Site, priority: i32) -> Expectation {
    Expectation { before: TriggerView::of(site), priority }
}

impl Expectation {
    pub fn check(&self, Site { qmgr, .. }: &Site) {
        let TriggerView { queue, depth, counted, may_trigger, triggers } = &self.before;
        let (now, triggered) =
            qmgr.hub.with(|it| (i64::from(it.depth(TRIGGERED)), i64::from(it.depth(INITQ)) - triggers));
        assert!(now <= queue.number(Attr::MAXDEPTH).max(*depth), "depth: a put passed MAXDEPTH");
        let counts = *may_trigger && i64::from(self.priority) >= queue.number(Attr::TRIGMPRI);
        let fires_after = |count: i64| match self.before.needed() {
            _ if !counts => false,
            Some(_) if queue.is(Attr::TRIGTYPE, "FIRST") => count == 0,
            Some(needed) => count + 1 >= needed,
            None => true,
        };
        // A put that leaves the depth as it was has been refused, or has gone straight to a reader.
        let mut allowed = counted.clone().map(fires_after).chain((now == *depth).then_some(false));
        assert!(
            allowed.any(|fires| i64::from(fires) == triggered),
            "trigger: a put made {triggered} trigger messages, with {counted:?} messages that count"
        );
    }
}

/// A session hands a put to the engine when it is first polled, so `look` sees that put's effect alone.
pub async fn after_first_poll<T>(call: impl Future<Output = T>, look: impl FnOnce()) -> T {
    let mut call = pin!(call);
    let polled = std::future::poll_fn(|context| Poll::Ready(call.as_mut().poll(context))).await;
    look();
    match polled {
        Poll::Ready(result) => result,
        Poll::Pending => call.await,
    }
}

/// The queues that have messages, or work that is uncommitted or in doubt.
fn busy_queues(qmgr: &Qmgr) -> Vec<String> {
    let describe = |status: Object| {
        let counts = [Attr::CURDEPTH, Attr::UNCOM].map(|attr| status.number(attr));
        (counts != [0, 0]).then(|| format!("{} at {} has {counts:?}", status.name(), qmgr.hub.machine.name))
    };
    QUEUES.into_iter().filter_map(|queue| describe(qmgr.status(queue)?)).collect()
}

pub async fn until_drained(world: &Rc<World>) {
    let (start, mut last) = (Instant::now(), None);
    loop {
        sleep(QUIET_TIME).await;
        let sites = world.indexes().map(|index| world.site(index).expect("the storm has ended"));
        let busy: Vec<_> = sites.flat_map(|site| busy_queues(&site.qmgr)).collect();
        let progress = busy.is_empty().then(|| world.ledger.borrow().receipts());
        if progress.is_some() && progress == last {
            return;
        }
        assert!(start.elapsed() < DRAIN_TIME_MAX, "draining: CURDEPTH and UNCOM: {busy:?}");
        last = progress;
    }
}

pub async fn check_nothing_is_kept(world: &World, index: usize) {
    faults::stop(world, index).await;
    assert!(!world.nodes[index].computer.disk.holds_messages(), "store: a message is kept that no queue has");
}
