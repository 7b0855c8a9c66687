//! What a partner can make this end hold.

use futures_util::SinkExt;

use super::*;
use crate::frame::{Frame, Hello};
use crate::parcel::Parcel;

/// How the receiver ends when it is sent `frame` so many times, and nothing that it says is read.
async fn flooded(pair: &Pair, frame: Frame, count: usize) -> String {
    let (near, far) = tokio::io::duplex(64 << 10);
    let flooding = async {
        let hello = Hello::new(&pair.sender.qmgr.connect(), &pair.sender.definition, Wish::Send);
        let Agreed { welcome, mut writer, .. } = hello.call(near).await?;
        writer.send(&Frame::Begin(Progress { epoch: welcome.epoch, ..welcome.committed })).await?;
        for _ in 0..count {
            writer.send(&frame).await?;
        }
        Ok::<_, ChannelError>(())
    };
    let End { qmgr, definition, status, stop } = &pair.receiver;
    let serving =
        async { Caller::hear(far).await?.serve(&mut qmgr.connect(), definition, status, stop).await };
    tokio::join!(flooding, serving).1.unwrap_err().to_string()
}

#[tokio::test(start_paused = true)]
async fn a_partner_that_asks_and_never_reads_is_cut_off() {
    let ended = flooded(&pair(&[], &[]), Frame::Echo(Default::default()), 50_000).await;
    assert_eq!(ended, "the partner broke the protocol: it does not read its answers");
}

#[tokio::test(start_paused = true)]
async fn a_paused_receiver_reads_only_so_far_ahead() {
    let pair = pair(&[], &[]);
    pair.receiver.qmgr.change(|store| store.refusal = Some(Reason::Q_FULL));
    let addressed =
        Addressed { queue: Name::BLANK, qmgr: Name::BLANK, message: Message::new(vec![0; 4 << 20]) };
    let parcel = Parcel { addressed, passage: Default::default(), is_fast: false, expanded_length: None };
    let ended = flooded(&pair, Frame::Message { parcel, ends_batch: true }, 50).await;
    assert_eq!(ended, "the partner broke the protocol: it sent far more than its window");
}

#[tokio::test(start_paused = true)]
async fn a_sender_stops_at_2000_messages_or_16_mib_in_doubt() {
    for (length, expected) in [(1, 2000), (1 << 20, 16)] {
        let pair = pair(&[(Attr::BATCHSZ, "1")], &[]);
        pair.receiver.qmgr.change(|store| store.refusal = Some(Reason::Q_FULL));
        let script = async {
            pair.until_running().await;
            for _ in 0..=expected {
                pair.put([Message::new(vec![0; length]).persistent(true)]);
                sleep(Duration::from_millis(1)).await;
            }
            let held = pair.sender.qmgr.change(|store| (store.in_doubt.len(), store.queue.len()));
            assert_eq!(held, (expected, 1));
            pair.sender.stop.cancel();
        };
        pair.run_beside(script).await.0.unwrap();
    }
}

#[tokio::test]
async fn data_expands_to_no_more_than_it_claims_or_the_channel_allows() {
    for compression in [Compression::ZlibFast, Compression::Lz4Fast] {
        let terms = Terms { compression, message_bytes_max: 1000, ..Terms::default() };
        for (length, claim, passes) in
            [(1000, 1000, true), (1001, 1001, false), (99_999, 1000, false), (500, 501, false)]
        {
            let message = Message::new(compression.compress(&vec![0; length]).unwrap());
            let addressed = Addressed { queue: Name::BLANK, qmgr: Name::BLANK, message };
            let mut parcel = Parcel {
                addressed,
                passage: Default::default(),
                is_fast: false,
                expanded_length: Some(claim),
            };
            assert_eq!(parcel.expand(&terms).await.is_ok(), passes, "{compression:?} {length} {claim}");
        }
    }
}

#[test]
fn a_claimed_length_alone_takes_no_memory() {
    for compression in [Compression::ZlibHigh, Compression::Lz4Fast] {
        let [short, densest] = [1000, 4 << 20].map(|length| compression.compress(&vec![0; length]).unwrap());
        let used = allocation_counter::measure(|| assert_eq!(compression.expand(&short, 100 << 20), None));
        assert!(used.bytes_max < 1 << 20, "{compression:?}: {used:?}");
        assert!(compression.expand(&densest, 4 << 20).is_some());
    }
}
