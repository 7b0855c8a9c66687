//! The two ends joined in memory. The clock is paused, so every time here is exact and costs nothing.

mod limits;
mod memory;

use std::time::Duration;

use tokio::sync::watch;
use tokio::time::{Instant, advance, sleep};
use tokio_util::sync::CancellationToken;
use weir_objects::{Attr, Kind, Object};
use weir_types::headers::Addressed;
use weir_types::sequence::{Progress, hops_field};
use weir_types::{Message, Name, Reason, format};

use crate::compression::Compression;
use crate::terms::Terms;
use crate::*;
use memory::Qmgr;

struct End {
    qmgr: Qmgr,
    definition: Object,
    status: StatusCell,
    stop: CancellationToken,
}

struct Pair {
    sender: End,
    receiver: End,
    is_stalled: watch::Sender<bool>,
}

type Outcome = (Result<(), ChannelError>, Result<Parting, ChannelError>);

fn channel(kind: Kind, settings: &[(Attr, &str)]) -> Object {
    settings.iter().fold(Object::new(kind, "C"), |channel, &(attr, words)| {
        let words: Vec<_> = words.split(',').collect();
        channel.with(attr, attr.row(kind).unwrap().syntax.parse(&words).unwrap())
    })
}

fn pair(sender: &[(Attr, &str)], receiver: &[(Attr, &str)]) -> Pair {
    let end = |definition| {
        let (qmgr, status, stop) = Default::default();
        End { qmgr, definition, status, stop }
    };
    let (sender, receiver) = (end(channel(Kind::Sdr, sender)), end(channel(Kind::Rcvr, receiver)));
    Pair { sender, receiver, is_stalled: watch::Sender::new(false) }
}

fn wrapped(message: Message) -> Message {
    let outer = Message::new("").with(|outer| {
        (outer.format, outer.persistence) = (format::TRANSMISSION, message.descriptor.persistence);
    });
    let addressed = Addressed { queue: Name::literal("Q"), qmgr: Name::literal("QM"), message };
    Message { body: addressed.to_transmission_data().into(), ..outer }
}

fn numbered(numbers: std::ops::Range<u32>) -> impl Iterator<Item = Message> {
    numbers.map(|number| Message::text(number.to_string()).persistent(true))
}

impl Pair {
    fn put(&self, messages: impl IntoIterator<Item = Message>) {
        self.sender.qmgr.change(|store| store.queue.extend(messages.into_iter().map(wrapped)));
    }

    fn arrived(&self) -> Vec<Message> {
        self.receiver.qmgr.store().queue.clone().into()
    }

    async fn until_arrived(&self, count: usize) {
        self.receiver.qmgr.until(|store| store.queue.len() >= count).await;
    }

    /// One session. With nothing else to end it, DISCINT does.
    async fn run(&self) -> Outcome {
        let ((near, far), Self { sender, receiver, .. }) = (memory::link(&self.is_stalled), self);
        let sending = async {
            let mut session = sender.qmgr.connect();
            let opened = Sender::new(&mut session, &sender.definition, &sender.status).await?;
            let agreed = opened.call(near).await?;
            opened.run(agreed, &sender.stop).await
        };
        let receiving = async {
            let (caller, mut session) = (Caller::hear(far).await?, receiver.qmgr.connect());
            caller.serve(&mut session, &receiver.definition, &receiver.status, &receiver.stop).await
        };
        tokio::join!(sending, receiving)
    }

    async fn run_beside(&self, script: impl Future<Output = ()>) -> Outcome {
        tokio::join!(self.run(), script).0
    }

    async fn until_running(&self) {
        while self.receiver.status.lock().state != State::Running {
            advance(Duration::from_millis(10)).await;
        }
    }
}

#[track_caller]
fn assert_idle_end(outcome: Outcome) {
    assert!(matches!(outcome, (Ok(()), Ok(Parting::Idle))), "{outcome:?}");
}

#[tokio::test(start_paused = true)]
async fn c6_c7_the_ends_agree_on_terms() {
    use Attr::*;
    for (heartbeat, agreed_heartbeat) in [("30", 30), ("0", 0)] {
        let pair = pair(
            &[(BATCHSZ, "20"), (HBINT, "10"), (MAXMSGL, "9000"), (COMPMSG, "RLE,ZLIBHIGH,LZ4FAST")],
            &[(BATCHSZ, "30"), (HBINT, heartbeat), (NPMSPEED, "NORMAL"), (COMPMSG, "LZ4FAST,ZLIBHIGH")],
        );
        assert_idle_end(pair.run().await);
        let agreed = Terms {
            batch_size: 20,
            heartbeat_seconds: agreed_heartbeat,
            message_bytes_max: 9000,
            sequence_wrap: 999_999_999,
            is_fast: false,
            compression: Compression::ZlibHigh,
        };
        assert_eq!([&pair.sender, &pair.receiver].map(|end| end.status.lock().terms), [Some(agreed); 2]);
    }
    let refused = pair(&[(SEQWRAP, "100")], &[]).run().await;
    assert!(matches!(refused, (Err(ChannelError::Refused(_)), Err(ChannelError::Definition(_)))));
}

#[tokio::test(start_paused = true)]
async fn c9_a_batch_ends_at_its_size_its_limit_or_its_interval() {
    let pair = pair(&[(Attr::BATCHSZ, "4"), (Attr::BATCHLIM, "2"), (Attr::BATCHINT, "5000")], &[]);
    let script = async {
        pair.put(numbered(0..8));
        pair.until_arrived(8).await;
        pair.put([1500, 1500].map(|length| Message::new(vec![0; length]).persistent(true)));
        pair.until_arrived(10).await;
        let start = Instant::now();
        pair.put(numbered(0..1));
        pair.until_arrived(11).await;
        assert_eq!(start.elapsed().as_secs(), 5);
    };
    assert_idle_end(pair.run_beside(script).await);
    for end in [&pair.sender, &pair.receiver] {
        assert_eq!(end.qmgr.store().batches, [4, 4, 2, 1]);
        let status = end.status.lock();
        assert_eq!((status.messages, status.batches), (11, 4));
    }
}

/// The link dies with the batch on its way, or with its confirmation.
#[tokio::test(start_paused = true)]
async fn c10_c11_c20_doubt_is_settled_either_way_at_the_next_start() {
    for (heartbeat, silence, arrived) in [("20", 40, 0), ("100", 160, 3)] {
        let pair = pair(&[(Attr::HBINT, heartbeat)], &[(Attr::HBINT, heartbeat)]);
        let script = async {
            pair.until_running().await;
            pair.put(numbered(0..3));
            pair.sender.qmgr.until(|store| store.in_doubt.len() == 3).await;
            pair.until_arrived(arrived).await;
            pair.is_stalled.send_replace(true);
        };
        let (sent, _) = pair.run_beside(script).await;
        assert!(matches!(sent, Err(ChannelError::Silent(seconds)) if seconds == silence), "{sent:?}");
        assert_eq!((pair.sender.qmgr.store().in_doubt.len(), pair.arrived().len()), (3, arrived));
        pair.is_stalled.send_replace(false);
        assert_idle_end(pair.run().await);
        assert!(pair.arrived().into_iter().map(|got| got.body).eq(numbered(0..3).map(|put| put.body)));
        assert!(pair.sender.qmgr.store().in_doubt.is_empty());
    }
}

#[tokio::test(start_paused = true)]
async fn c13_batchhb_backs_out_where_the_batch_would_have_gone_in_doubt() {
    let pair = pair(&[(Attr::BATCHHB, "500")], &[]);
    let script = async {
        for count in 1..3 {
            sleep(Duration::from_secs(1)).await;
            pair.is_stalled.send_replace(count == 2);
            pair.put(numbered(0..1));
            pair.until_arrived(1).await;
        }
    };
    assert!(matches!(pair.run_beside(script).await.0, Err(ChannelError::Unanswered(500))));
    let store = pair.sender.qmgr.store();
    assert_eq!((store.queue.len(), store.in_doubt.len(), pair.arrived().len()), (1, 0, 1));
}

#[tokio::test(start_paused = true)]
async fn c14_c16_sequence_numbers_wrap_and_a_reset_reaches_both_ends() {
    let pair = pair(&[(Attr::SEQWRAP, "100")], &[(Attr::SEQWRAP, "100")]);
    for (reset_to, count, last) in [(None, 100, 100), (None, 1, 1), (Some(40), 2, 41)] {
        pair.sender.qmgr.change(|store| store.sender.reset_to = reset_to);
        pair.put(numbered(0..count));
        assert_idle_end(pair.run().await);
        let ends = [pair.sender.qmgr.store().sender.confirmed, pair.receiver.qmgr.store().received];
        assert_eq!(ends.map(|end: Progress| end.sequence_number(100)), [last; 2]);
    }
}

#[tokio::test(start_paused = true)]
async fn c17_a_fast_message_overtakes_its_batch_and_is_never_in_doubt() {
    for (speed, order, counted) in [("FAST", ["fast", "0"], 1), ("NORMAL", ["0", "fast"], 2)] {
        let pair = pair(&[(Attr::NPMSPEED, speed)], &[]);
        pair.put(numbered(0..1).chain([Message::text("fast").persistent(false)]));
        let script = async {
            pair.sender.qmgr.until(|store| !store.in_doubt.is_empty()).await;
            assert_eq!(pair.sender.qmgr.store().in_doubt.len(), counted);
        };
        assert_idle_end(pair.run_beside(script).await);
        assert!(pair.arrived().into_iter().map(|got| got.body).eq(order));
        assert_eq!(
            (pair.receiver.qmgr.store().received.count, pair.sender.status.lock().messages),
            (counted as u64, 2)
        );
    }
}

#[tokio::test(start_paused = true)]
async fn a_paused_receiver_holds_back_fast_messages_too() {
    let pair = pair(&[], &[(Attr::MRRTY, "999")]);
    pair.receiver.qmgr.change(|store| store.depth_max = Some(0));
    pair.put(numbered(0..2500).map(|message| message.persistent(false)));
    let script = async {
        pair.receiver.qmgr.until(|store| store.put_retries == 5).await;
        assert_eq!(pair.sender.qmgr.store().queue.len(), 500);
        pair.receiver.qmgr.change(|store| store.depth_max = None);
    };
    assert_idle_end(pair.run_beside(script).await);
    assert_eq!(pair.arrived().len(), 2500);
}

#[tokio::test(start_paused = true)]
async fn c18_c19_an_idle_channel_beats_until_discint() {
    let pair = pair(&[(Attr::DISCINT, "1000"), (Attr::HBINT, "300")], &[]);
    let start = Instant::now();
    assert_idle_end(pair.run().await);
    // Begin, three heartbeats and the farewell.
    assert_eq!((start.elapsed().as_secs(), pair.receiver.status.lock().frames_received), (1000, 5));
}

#[tokio::test(start_paused = true)]
async fn a_100_mb_message_and_its_syncs_outlast_many_heartbeats() {
    let settings = [(Attr::HBINT, "1"), (Attr::MAXMSGL, "104857600")];
    let pair = pair(&[settings[0], settings[1], (Attr::DISCINT, "1")], &settings);
    for end in [&pair.sender, &pair.receiver] {
        end.qmgr.change(|store| store.sync_time = Duration::from_secs(10));
    }
    pair.put([Message::new(vec![7; 100_000_000]).persistent(true)]);
    let start = Instant::now();
    assert_idle_end(pair.run().await);
    assert!(start.elapsed() > Duration::from_secs(35) && pair.arrived()[0].body.len() == 100_000_000);
}

#[test]
fn c21_retries_are_short_and_then_long_and_a_requesters_never_end() {
    use Attr::*;
    let sender = channel(Kind::Sdr, &[(SHORTRTY, "2"), (SHORTTMR, "3"), (LONGRTY, "1"), (LONGTMR, "70")]);
    let seconds = |used, channel| Retries(used).pause(channel).map(|pause| pause.as_secs());
    assert_eq!([0, 1, 2, 3].map(|used| seconds(used, &sender)), [Some(3), Some(3), Some(70), None]);
    let requester = channel(Kind::Rqstr, &[]);
    assert_eq!([0, 5, u32::MAX].map(|used| seconds(used, &requester)), [Some(0), Some(1), Some(60)]);
}

#[tokio::test(start_paused = true)]
async fn c24_a_quiesce_finishes_the_batch_that_has_been_begun() {
    let pair = pair(&[(Attr::BATCHINT, "999999")], &[]);
    pair.put(numbered(0..3));
    let script = async {
        pair.until_running().await;
        assert_eq!((pair.sender.qmgr.store().queue.len(), pair.arrived().len()), (0, 0));
        pair.sender.stop.cancel();
    };
    assert!(matches!(pair.run_beside(script).await, (Ok(()), Ok(Parting::Stopped))));
    assert_eq!((pair.sender.qmgr.store().in_doubt.len(), pair.arrived().len()), (0, 3));
}

#[tokio::test(start_paused = true)]
async fn c29_c30_only_a_passing_fault_is_retried() {
    let passing = [Reason::Q_FULL, Reason::PUT_INHIBITED, Reason::STORAGE_MEDIUM_FULL];
    for (reason, retries) in
        passing.map(|reason| (reason, 3)).into_iter().chain([(Reason::NOT_AUTHORIZED, 0)])
    {
        let pair = pair(&[], &[(Attr::MRRTY, "3"), (Attr::MRTMR, "7000")]);
        pair.receiver.qmgr.change(|store| store.refusal = Some(reason));
        pair.put(numbered(0..1));
        let script = async {
            let start = Instant::now();
            pair.receiver.qmgr.until(|store| store.dead_letters == [reason]).await;
            assert_eq!(
                (start.elapsed().as_secs(), pair.receiver.qmgr.store().put_retries),
                (7 * u64::from(retries), retries)
            );
        };
        assert_idle_end(pair.run_beside(script).await);
    }
}

#[tokio::test(start_paused = true)]
async fn c31_c32_with_nowhere_to_put_it_only_a_fast_message_is_dropped() {
    for (use_dlq, has_no_dlq) in [("NO", false), ("YES", true)] {
        let pair = pair(&[], &[(Attr::USEDLQ, use_dlq)]);
        pair.receiver
            .qmgr
            .change(|store| (store.refusal, store.has_no_dlq) = (Some(Reason(2085)), has_no_dlq));
        pair.put([Message::text("fast").persistent(false)].into_iter().chain(numbered(0..2)));
        assert!(matches!(pair.run().await, (Err(ChannelError::Refused(_)), Err(ChannelError::Queue(_)))));
        pair.receiver.qmgr.change(|store| store.refusal = None);
        assert_idle_end(pair.run().await);
        assert!(pair.arrived().into_iter().map(|got| got.body).eq(["0", "1"]));
    }
}

#[tokio::test(start_paused = true)]
async fn c32_a_sender_sets_aside_what_cannot_cross() {
    let pair = pair(&[(Attr::MAXMSGL, "500"), (Attr::CONVERT, "YES")], &[]);
    let text =
        |text: &'static str| Message::text(text).persistent(true).with(|descriptor| descriptor.ccsid = 1208);
    pair.put([Message::new(vec![0; 73]), text("€"), text("é"), Message::new("é").persistent(true)]);
    let circling = wrapped(text("")).with(|outer| outer.origin_data = hops_field(32));
    pair.sender.qmgr.change(|store| store.queue.extend([Message::text("bare"), circling]));
    assert_idle_end(pair.run().await);
    let expected = [Reason::MSG_TOO_BIG_FOR_CHANNEL, Reason::NOT_CONVERTED, Reason(271), Reason(282)];
    assert_eq!(pair.sender.qmgr.store().dead_letters, expected);
    assert!(pair.arrived().into_iter().map(|got| got.body).eq([&b"\xe9"[..], "é".as_bytes()]));
}

#[tokio::test(start_paused = true)]
async fn each_compression_saves_bytes_and_changes_nothing() {
    for name in ["RLE", "ZLIBFAST", "ZLIBHIGH", "LZ4FAST", "LZ4HIGH"] {
        let pair = pair(&[(Attr::COMPMSG, name)], &[(Attr::COMPMSG, "ANY")]);
        let bodies = ["order ".repeat(50_000), "short".into(), String::new()];
        pair.put(bodies.clone().map(|body| Message::new(body).persistent(true)));
        assert_idle_end(pair.run().await);
        assert!(pair.arrived().into_iter().map(|got| got.body).eq(bodies));
        assert!(pair.sender.status.lock().bytes_sent < 10_000, "{name}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_session_begins_only_once_the_sender_has_synced_what_it_settled() {
    let pair = pair(&[], &[]);
    pair.sender.qmgr.change(|store| store.sync_time = Duration::from_secs(5));
    let script = async {
        let start = Instant::now();
        pair.until_running().await;
        assert_eq!(start.elapsed().as_secs(), 5);
    };
    assert_idle_end(pair.run_beside(script).await);
}
