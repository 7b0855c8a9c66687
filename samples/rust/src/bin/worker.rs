//! Started by a trigger monitor, which says in an MQTMC2 which queue has work. It empties that queue.

use std::ops::Range;

use anyhow::Context;
use weir_client::{Connection, GetRequest, OpenOptions, Reason};

/// Where an MQTMC2 has its QName and its QMgrName.
const QUEUE: Range<usize> = 8..56;
const QMGR: Range<usize> = 684..732;

fn main() -> anyhow::Result<()> {
    let trigger = std::env::args().nth(1).unwrap_or_default();
    let (queue, qmgr) = trigger.get(QUEUE).zip(trigger.get(QMGR)).context("usage: worker MQTMC2")?;
    let mut connection = Connection::connect(qmgr)?;
    let queue = connection.open(queue, OpenOptions::INPUT_SHARED)?;
    loop {
        // The message goes only once its work is done: any way out before the commit backs it out.
        let unit = connection.unit_of_work();
        match unit.get(&queue, GetRequest::default()) {
            Err(error) if error.reason == Reason::NO_MSG_AVAILABLE => return Ok(()),
            got => println!("handled {}", str::from_utf8(&got?.message.body)?),
        }
        unit.commit()?;
    }
}
