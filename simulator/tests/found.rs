//! Faults that the simulator has shown, each in the fewest steps, since a seed's run changes with the simulator.

use std::time::Duration;

use tokio::task::JoinHandle;
use tokio::time::timeout;
use weir_channel::{Caller, ChannelError, Sender};
use weir_engine::Room;
use weir_objects::Class;
use weir_simulator::{Computer, Qmgr, create, runtime};
use weir_store::BatchSource;
use weir_types::{GetRequest, Message, Name, OpenOptions, PutOptions, PutTarget, Session, Target};

const QUEUE: Name = Name::literal("Q");

fn computer(name: &str, script: &str) -> Computer {
    Computer::new(Name::literal(name), create(Name::literal(name), script))
}

/// Also gives the task that writes to its disk.
fn start(computer: &Computer) -> (Qmgr, JoinHandle<()>) {
    let qmgr = computer.start(1).unwrap();
    (qmgr.clone(), tokio::spawn(qmgr.write_batches(|| Duration::from_millis(1))))
}

async fn put(qmgr: &Qmgr, to: &str, mut message: Message) {
    let target = PutTarget::queue_at(QUEUE, Name::literal(to));
    qmgr.application().put(target, &mut message, PutOptions::empty()).await.unwrap();
}

/// For a second.
async fn run_channel(from: &Qmgr, to: &Qmgr) {
    let ((near, far), (sent, received, stop)) = (tokio::io::duplex(4096), Default::default());
    let [(mut sending, sender), (mut receiving, receiver)] = [from, to]
        .map(|qmgr| (qmgr.channel_agent(from.hub.machine.name), qmgr.object(Class::Channel, "C").unwrap()));
    let send = async {
        let sender = Sender::new(&mut sending, &sender, &sent).await?;
        let agreed = sender.call(near).await?;
        sender.run(agreed, &stop).await
    };
    let receive = async { Caller::hear(far).await?.serve(&mut receiving, &receiver, &received, &stop).await };
    let ended: Result<Result<_, ChannelError>, _> =
        timeout(Duration::from_secs(1), async { tokio::try_join!(send, receive) }).await;
    assert!(ended.is_err(), "{ended:?}");
}

#[test]
fn a_queue_triggers_on_a_disk_with_no_room_at_all() {
    runtime().block_on(async {
        let (qmgr, _) =
            start(&computer("A", "DEF PROCESS(P); DEF QL(INITQ); DEF QL(Q) TRIGGER INITQ(INITQ) PROCESS(P)"));
        put(&qmgr, "A", Message::text("waiting")).await;
        qmgr.hub.set_room(Room::default());
        let mut monitor = qmgr.application();
        let opened =
            monitor.open(Target::queue(Name::literal("INITQ")), OpenOptions::INPUT_SHARED).await.unwrap();
        monitor.get(opened.handle, GetRequest::default()).await.unwrap();
    });
}

#[test]
fn a_fast_message_that_outlasted_a_stop_is_not_sent_again_after_a_crash() {
    runtime().block_on(async {
        let a = computer(
            "A",
            "DEF QL(B) USAGE(XMITQ) NPMCLASS(HIGH); DEF CHL(C) CHLTYPE(SDR) CONNAME(B) XMITQ(B)",
        );
        let ((sender, _), (b, _)) = (start(&a), start(&computer("B", "DEF QL(Q); DEF CHL(C) CHLTYPE(RCVR)")));
        put(&sender, "B", Message::text("once").persistent(false)).await;
        sender.hub.with(|engine| engine.stop(&*a.disk)).unwrap();
        sender.until_all_is_synced().await;

        let (never_synced, writer) = start(&a);
        writer.abort();
        run_channel(&never_synced, &b).await;
        run_channel(&start(&a).0, &b).await;
        assert_eq!(b.hub.with(|engine| engine.depth(QUEUE)), 1);
    });
}
