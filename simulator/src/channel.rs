//! Each queue manager's channel to the next. The protocol is the real one. Unlike the server, this
//! never ends a receiver that its sender has left, so the epoch alone must shut that one out.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use tokio::time::sleep;
use tokio_util::sync::CancellationToken;
use weir_channel::{Caller, ChannelError, Sender, StatusCell};
use weir_objects::{Attr, Class};
use weir_types::{Name, Reason};

use crate::Event;
use crate::definitions::{QMGRS, XMITQ};
use crate::ledger::Excuse;
use crate::link::{self, End};
use crate::world::{Site, World};

const NAMES: [Name; 3] = [Name::literal("TO.A"), Name::literal("TO.B"), Name::literal("TO.C")];

#[derive(Default)]
pub struct Controls {
    stop_sender: RefCell<CancellationToken>,
    kill_sender: RefCell<CancellationToken>,
    stop_receivers: RefCell<CancellationToken>,
    /// Each receiver holds a clone.
    receivers: Rc<()>,
}

pub async fn keep_sending(site: Site) {
    let world = &site.world;
    loop {
        let (stop, kill) = (&site.node().channel.stop_sender, &site.node().channel.kill_sender);
        let (stop, kill) = (stop.borrow().clone(), kill.borrow().clone());
        judge(world, kill.run_until_cancelled(send(&site, &stop)).await.unwrap_or(Ok(())));
        sleep(world.dice.millis(world.plan.pace.min(50)) + Duration::from_millis(1)).await;
        if world.strikes(world.plan.command_odds * 2) {
            resolve(&site);
        }
    }
}

/// No fault in a run should leave a channel needing an operator, or either end confused.
fn judge(world: &World, ended: Result<(), ChannelError>) {
    let is_expected = match &ended {
        Err(ChannelError::NeedsOperator(_) | ChannelError::Protocol(_)) => false,
        Err(ChannelError::Queue(error)) => error.reason != Reason::RESOURCE_PROBLEM,
        _ => true,
    };
    assert!(is_expected, "channel: {ended:?}");
    world.ledger.borrow_mut().excuse(Excuse::LostContact);
}

async fn send(site: &Site, stop: &CancellationToken) -> Result<(), ChannelError> {
    let (Site { world, index, qmgr }, next) = (site, site.world.next(site.index));
    let (Some(definition), Some(partner)) =
        (qmgr.object(Class::Channel, NAMES[next].as_str()), world.site(next))
    else {
        return Err(ChannelError::Disconnected);
    };
    let (mut session, status) = (qmgr.channel_agent(QMGRS[*index]), StatusCell::default());
    let sender = Sender::new(&mut session, &definition, &status).await?;
    world.note(Event::ChannelSession, *index, format_args!(""));
    if let in_doubt @ 1.. = qmgr.hub.with(|engine| engine.in_doubt_count(NAMES[next])) {
        world.note(Event::StartInDoubt, *index, format_args!("of {in_doubt} messages"));
    }
    let ((near, far), counted) = (link::connect(world, *index), Rc::clone(&partner.node().channel.receivers));
    world.spawn(next, async move {
        judge(&partner.world, receive(&partner, far).await);
        drop(counted);
    });
    let agreed = sender.call(near).await?;
    sender.run(agreed, stop).await
}

async fn receive(site: &Site, stream: End) -> Result<(), ChannelError> {
    let caller = Caller::hear(stream).await?;
    let definition =
        site.qmgr.object(Class::Channel, caller.channel().as_str()).ok_or(ChannelError::Disconnected)?;
    let (mut session, stop) =
        (site.qmgr.channel_agent(caller.qmgr()), site.node().channel.stop_receivers.borrow().clone());
    caller.serve(&mut session, &definition, &StatusCell::default(), &stop).await.map(drop)
}

/// STOP CHANNEL at either end, with QUIESCE or FORCE, or RESET CHANNEL.
pub fn meddle(site: &Site) {
    let (Site { world, index, qmgr }, controls) = (site, &site.node().channel);
    let choice = world.dice.number(0..=3);
    world.note(Event::Command, *index, format_args!("on a channel, number {choice}"));
    match choice {
        0 => controls.stop_sender.take().cancel(),
        1 => controls.kill_sender.take().cancel(),
        2 => controls.stop_receivers.take().cancel(),
        _ => qmgr.hub.with(|engine| engine.reset_sender(NAMES[world.next(*index)], 7)),
    }
}

/// RESOLVE CHANNEL with the partner's saved count, which is safe once its receivers have ended.
fn resolve(Site { world, index, qmgr }: &Site) {
    let (next, name) = (world.next(*index), NAMES[world.next(*index)]);
    let Some(partner) = world.site(next).filter(|it| Rc::strong_count(&it.node().channel.receivers) == 1)
    else {
        return;
    };
    let (ticket, saved) =
        partner.qmgr.hub.with(|engine| (engine.latest_ticket(), engine.received(name).next()));
    let is_idle = qmgr.status(XMITQ).is_some_and(|status| status.number(Attr::IPPROCS) == 0);
    qmgr.hub.with(|engine| {
        if is_idle && partner.qmgr.hub.is_synced(ticket) && engine.in_doubt_count(name) > 0 {
            let count = saved.map_or(0, |(_, progress)| progress.count);
            let delivered = count - engine.sender_state(name).confirmed.count;
            world.note(Event::Resolve, *index, format_args!("with {delivered} delivered"));
            engine.settle(name, delivered, None);
        }
    });
}
