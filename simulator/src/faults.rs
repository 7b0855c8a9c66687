//! What befalls a queue manager's computer in the storm.

use std::rc::Rc;
use std::time::Duration;

use tokio::time::sleep;
use weir_engine::Room;
use weir_store::BatchSource;

use crate::ledger::Excuse;
use crate::world::{Site, World};
use crate::{Event, audit, operator};

const TWO_DAYS: i64 = 2 * 86_400;

/// Returns in the calm, with the queue manager running and all put right.
pub async fn trouble(world: Rc<World>, index: usize) {
    let plan = &world.plan;
    loop {
        world.pause().await;
        let site = world.site(index).expect("only this task ends it");
        audit::inspect(&site);
        if world.calm.is_cancelled() {
            return operator::put_right(&site);
        }
        if world.strikes(plan.command_odds) {
            operator::meddle(&site);
        }
        if world.strikes(plan.clock_odds) {
            let seconds = world.dice.pick(&[-TWO_DAYS, -1, 0, 1, TWO_DAYS]);
            world.note(Event::ClockJump, index, format_args!("to {seconds} s from the truth"));
            site.node().computer.set_clock_off_by(seconds);
        }
        if world.strikes(plan.full_disk_odds) {
            fill_disk(&site).await;
        }
        if world.strikes(plan.crash_odds) {
            crash(&world, index);
            restart(&world, index).await;
        } else if world.strikes(plan.stop_odds) {
            stop(&world, index).await;
            restart(&world, index).await;
        }
    }
}

async fn fill_disk(Site { world, index, qmgr }: &Site) {
    world.note(Event::FullDisk, *index, format_args!(""));
    qmgr.hub.set_room(Room { for_puts: 0, for_replies: world.dice.pick(&[0, 2000, u64::MAX]) });
    world.pause().await;
    qmgr.hub.set_room(Room::AMPLE);
    world.ledger.borrow_mut().excuse(Excuse::FullDisk);
}

/// In good order, which keeps the non-persistent messages of NPMCLASS(HIGH) queues.
pub async fn stop(world: &World, index: usize) {
    world.note(Event::Stop, index, format_args!(""));
    let mut running = world.take_down(index);
    running.tasks.shutdown().await;
    let qmgr = &running.qmgr;
    qmgr.until_all_is_synced().await;
    qmgr.hub.with(|engine| engine.stop(&*qmgr.hub.machine.disk)).expect("store");
    qmgr.until_all_is_synced().await;
}

fn crash(world: &World, index: usize) {
    world.note(Event::Crash, index, format_args!(""));
    drop(world.take_down(index));
}

/// It may crash again while it is settling its doubt and working off what it kept.
async fn restart(world: &Rc<World>, index: usize) {
    loop {
        world.ledger.borrow_mut().excuse(Excuse::Restart);
        sleep(world.dice.millis(world.plan.pace) + Duration::from_millis(1)).await;
        audit::inspect(&world.start(index));
        if !world.strikes(world.plan.crash_odds / 3) {
            return;
        }
        sleep(world.dice.millis(40)).await;
        crash(world, index);
    }
}
