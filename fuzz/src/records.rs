//! A store's records and bodies. A start must refuse them, or else serve what they hold.

use std::sync::Arc;

use weir_engine::{Batch, BodyId, Store, Ticket, Write};
use weir_objects::{Class, Command, Parameter, Verb};
use weir_simulator::Qmgr;
use weir_store::BatchSource;
use weir_types::*;
use weir_wire::from_bytes;

use crate::fixture::{QMGR, QUEUE, computer, joined, messages, pieces, with_qmgr};

/// Starts a piece that is a body's number and content. No record starts so.
const BODY: u8 = b'z';

fn decode(piece: &[u8]) -> Option<Write> {
    Some(match *piece {
        [BODY, number, ref content @ ..] => {
            Write::Body { id: BodyId(number.into()), content: from_bytes(content).ok()?, staged: false }
        }
        _ => Write::Put(from_bytes(piece).ok()?),
    })
}

/// They join, or replace, the records of a new queue manager.
pub fn run(input: &[u8]) {
    let writes: Vec<_> = pieces(input).into_iter().filter_map(decode).collect();
    if writes.is_empty() {
        return;
    }
    weir_simulator::runtime().block_on(async {
        let computer = computer();
        let written = computer.disk.write(&Batch { ticket: Ticket::default(), writes, bytes: 0 });
        let Ok(qmgr) = written.and_then(|()| computer.start(1)) else { return };
        tokio::spawn(weir_server::serve_timers(Arc::clone(&qmgr.hub)));
        tokio::spawn(forget_batches(qmgr.clone()));
        for class in [Class::Qmgr, Class::Queue, Class::Sub, Class::Channel] {
            let name = if class == Class::Qmgr { "" } else { "*" };
            qmgr.run(&Command::new(Verb::Display, class, name).with(Parameter::All, true));
        }
        qmgr.hub.with(|engine| {
            engine.saved_channel_statuses();
            engine.settle(Name::literal("C"), 0, None);
        });
        for queue in ["Q", "X"] {
            let _ = drain(&qmgr, Name::literal(queue)).await;
        }
    });
}

/// The disk would object to the removal of a body that it never had.
async fn forget_batches(qmgr: Qmgr) {
    loop {
        qmgr.hub.unwritten.notified().await;
        qmgr.hub.take().into_iter().for_each(|batch| qmgr.hub.synced(batch.ticket));
    }
}

async fn drain(qmgr: &Qmgr, queue: Name) -> MqResult<()> {
    let mut session = qmgr.application();
    let handle = session.open(Target::queue(queue), OpenOptions::INPUT_SHARED).await?.handle;
    for options in [GetOptions::COMPLETE_MSG, GetOptions::PROPERTIES_FORCE_MQRFH2].repeat(4) {
        session.get(handle, GetRequest::new(options)).await?;
    }
    Ok(())
}

async fn fill(qmgr: &Qmgr, target: PutTarget, mut message: Message) -> MqResult<()> {
    let mut session = qmgr.application();
    let options =
        if matches!(target, PutTarget::Topic(_)) { PutOptions::RETAIN } else { PutOptions::empty() };
    session.put(target, &mut message, options).await?;
    let (channel, partner) = (Name::literal("C"), qmgr.channel_agent(QMGR));
    for (mut getter, queue) in [(session, QUEUE), (partner, Name::literal("X"))] {
        let handle = getter.open(Target::queue(queue), OpenOptions::INPUT_SHARED).await?.handle;
        if getter.get(handle, GetRequest::new(GetOptions::SYNCPOINT)).await.is_ok() && queue != QUEUE {
            qmgr.hub.with(|engine| {
                engine.prepare(getter.id(), channel, &[], &[1]);
                engine.begin_epoch(sequence::SenderKey { channel, qmgr: QMGR, store: engine.store_id() });
                engine.set_channel_intent(channel, weir_engine::ChannelIntent::Started);
            });
        }
    }
    Ok(())
}

pub fn samples() -> Vec<Vec<u8>> {
    let created = computer().disk.records();
    let mut samples: Vec<_> = created.iter().map(|record| record.to_vec()).collect();
    let named = |name| PutTarget::queue_at(Name::literal(name), Name::BLANK);
    for target in [named("Q"), named("F"), PutTarget::Topic("a/b".into())] {
        for message in messages().into_iter().skip(1) {
            let disk = with_qmgr(async |qmgr| {
                // A segment cannot be published.
                let _ = fill(qmgr, target.clone(), message).await;
                Arc::clone(&qmgr.hub.machine.disk)
            });
            let records = disk.records().into_iter().filter(|record| !created.contains(record));
            let bodies =
                disk.bodies().into_iter().map(|(id, content)| [&[BODY, id.0 as u8], &content[..]].concat());
            samples.push(joined(records.map(Vec::from).chain(bodies)));
        }
    }
    samples
}
