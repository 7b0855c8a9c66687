//! An operator, who alters, stops and deletes things while they are in use.

use weir_objects::Reply;

use crate::definitions::{self, INITQ, ORDERED, QMGRS, SCRATCH, SHARED, TRIGGERED, XMITQ};
use crate::ledger::Excuse;
use crate::world::Site;
use crate::{Event, channel};

fn run(site: &Site, script: &str) -> Vec<Reply> {
    site.world.note(Event::Command, site.index, format_args!("{script}"));
    weir_mqsc::parse_all(script).expect("it is valid").iter().map(|command| site.qmgr.run(command)).collect()
}

fn script(site: &Site) -> String {
    definitions::script(QMGRS[site.index], QMGRS[site.world.next(site.index)])
}

pub fn put_right(site: &Site) {
    run(site, &script(site)).iter().for_each(|reply| assert_eq!(reply.failure(), None));
}

/// Changes a setting that leaves messages free to move.
pub fn tune(site: &Site) {
    let (dice, own, next) = (&site.world.dice, QMGRS[site.index], QMGRS[site.world.next(site.index)]);
    let queue = dice.pick(&[ORDERED, SHARED, SCRATCH, TRIGGERED, XMITQ]);
    let command = match dice.number(0..=6) {
        0 => format!("ALTER QLOCAL({queue}) MAXDEPTH({})", dice.pick(&[1, 3, 10, 5000])),
        1 => format!("ALTER QLOCAL({queue}) {}", dice.pick(&["NPMCLASS(HIGH)", "MAXMSGL(1000)"])),
        2 | 3 => format!(
            "ALTER CHANNEL(TO.{next}) CHLTYPE(SDR) BATCHSZ({}) {}",
            dice.pick(&[1, 2, 5, 50]),
            dice.pick(&[
                "NPMSPEED(NORMAL)",
                "BATCHINT(20)",
                "BATCHHB(5)",
                "BATCHLIM(1)",
                "MAXMSGL(1000)",
                "DISCINT(1)"
            ]),
        ),
        4 => format!("ALTER CHANNEL(TO.{own}) CHLTYPE(RCVR) MRRTY({}) MRTMR(5)", dice.pick(&[0, 2, 1000])),
        5 => format!("ALTER QMGR MAXUMSGS({})", dice.pick(&[2, 4, 10_000])),
        _ => format!(
            "ALTER QLOCAL({TRIGGERED}) {} TRIGTYPE({}) TRIGDPTH({}) TRIGMPRI({})",
            dice.pick(&["TRIGGER", "TRIGGER", "NOTRIGGER"]),
            dice.pick(&["FIRST", "EVERY", "DEPTH"]),
            dice.number(1..=3),
            dice.pick(&[0, 5]),
        ),
    };
    run(site, &command);
}

pub fn meddle(site: &Site) {
    let (world, dice) = (&site.world, &site.world.dice);
    match dice.number(0..=11) {
        0..=2 => tune(site),
        3 | 4 => {
            let queue = dice.pick(&[ORDERED, SHARED, TRIGGERED, INITQ, XMITQ]);
            let setting =
                dice.pick(&["PUT(DISABLED)", "GET(DISABLED)", "NOSHARE FORCE", "PUT(ENABLED) GET(ENABLED)"]);
            run(site, &format!("ALTER QLOCAL({queue}) {setting}"));
        }
        5 | 6 => {
            let command = dice.pick(&["CLEAR QLOCAL(SCRATCH)", "DELETE QLOCAL(SCRATCH) PURGE"]);
            if run(site, command)[0].failure().is_none() {
                world.ledger.borrow_mut().excuse(Excuse::Purge);
            }
        }
        7 => drop(run(
            site,
            &format!("DELETE CHANNEL(TO.{})", QMGRS[dice.pick(&[site.index, world.next(site.index)])]),
        )),
        8 => put_right(site),
        _ => channel::meddle(site),
    }
}
