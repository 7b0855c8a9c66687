//! A connection whose bytes are late, come in pieces, stall, and stop coming.

use std::rc::Rc;

use tokio::io::{AsyncReadExt, AsyncWriteExt, DuplexStream, Join, duplex, join};
use tokio::task::spawn_local;
use tokio::time::sleep;

use crate::Event;
use crate::world::World;

pub type End = Join<DuplexStream, DuplexStream>;

/// The two directions fail apart, so one end may go on long after the other has given up.
pub fn connect(world: &Rc<World>, caller: usize) -> (End, End) {
    let buffer_bytes = world.dice.pick(&[700, 4 << 10, 16 << 10]);
    let [(near_writer, far_reader), (far_writer, near_reader)] = [(); 2].map(|()| {
        let ((writer, from), (to, reader)) = (duplex(buffer_bytes), duplex(buffer_bytes));
        spawn_local(carry(Rc::clone(world), caller, (from, to), buffer_bytes));
        (writer, reader)
    });
    (join(near_reader, near_writer), join(far_reader, far_writer))
}

async fn carry(
    world: Rc<World>,
    caller: usize,
    (mut from, mut to): (DuplexStream, DuplexStream),
    bytes_max: usize,
) {
    let (dice, mut buffer) = (&world.dice, vec![0; bytes_max]);
    while let Ok(length @ 1..) = from.read(&mut buffer).await {
        sleep(dice.millis(2)).await;
        if world.strikes(world.plan.stall_odds) {
            world.note(Event::LinkStall, caller, format_args!(""));
            world.calm.run_until_cancelled(sleep(dice.any_time())).await;
        }
        if world.strikes(world.plan.cut_odds) {
            world.note(Event::LinkCut, caller, format_args!(""));
            let _ = to.write_all(&buffer[..dice.number(0..=length as u64) as usize]).await;
            // One end may not hear of it for a long time.
            drop(if dice.one_in(2) { from } else { to });
            return world.calm.run_until_cancelled(sleep(dice.any_time())).await.unwrap_or_default();
        }
        if to.write_all(&buffer[..length]).await.is_err() {
            return;
        }
    }
}
