//! A partner's frames, as a receiver hears them or, if the first byte is odd, as a sender does.

use std::time::Duration;

use tokio::io::{AsyncReadExt, AsyncWriteExt, DuplexStream, duplex};
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;
use weir_channel::{Caller, ChannelError, Sender, StatusCell, Wish};
use weir_objects::Class;
use weir_simulator::Qmgr;
use weir_types::{Name, PutOptions, PutTarget, Session};

use crate::fixture::{QMGR, framed, joined, messages, pieces, with_qmgr};

const RECEIVER: u8 = 0;
const SENDER: u8 = 1;

pub fn run(input: &[u8]) {
    if let Some((&end, frames)) = input.split_first() {
        converse(end % 2, &pieces(frames), "");
    }
}

/// Gives the bytes that this end sent.
fn converse(end: u8, frames: &[&[u8]], sender_settings: &str) -> Vec<u8> {
    with_qmgr(async |qmgr| {
        let (near, mut far) = duplex(1 << 20);
        let working = async {
            let _ = if end == RECEIVER {
                receive(qmgr, near).await
            } else {
                send(qmgr, near, sender_settings).await
            };
        };
        let speaking = async {
            for frame in frames {
                sleep(Duration::from_millis(5)).await;
                let _ = far.write_all(&framed(&[frame])).await;
            }
            let mut said = Vec::new();
            let _ = timeout(Duration::from_millis(1500), far.read_to_end(&mut said)).await;
            drop(far);
            said
        };
        let ((), said) = tokio::join!(working, speaking);
        qmgr.hub.with(|engine| engine.saved_channel_statuses());
        said
    })
}

async fn receive(qmgr: &Qmgr, stream: DuplexStream) -> Result<(), ChannelError> {
    let caller = Caller::hear(stream).await?;
    if caller.wish() == Wish::Receive {
        return caller.promise_callback().await;
    }
    let (mut session, definition) = (qmgr.channel_agent(caller.qmgr()), qmgr.object(Class::Channel, "D"));
    let (status, stop) = Default::default();
    caller.serve(&mut session, &definition.expect("it is defined"), &status, &stop).await.map(drop)
}

async fn send(qmgr: &Qmgr, stream: DuplexStream, settings: &str) -> Result<(), ChannelError> {
    let script = format!("ALTER CHANNEL(C) CHLTYPE(SDR) {settings}");
    weir_mqsc::parse_all(&script).expect("it is valid").iter().for_each(|command| drop(qmgr.run(command)));
    let mut application = qmgr.application();
    for mut message in messages().into_iter().take(4) {
        let target = PutTarget::queue_at(Name::literal("F"), Name::BLANK);
        application.put(target, &mut message, PutOptions::empty()).await.expect("there is room");
    }
    let (mut session, status) = (qmgr.channel_agent(QMGR), StatusCell::default());
    let definition = qmgr.object(Class::Channel, "C").expect("it is defined");
    let sender = Sender::new(&mut session, &definition, &status).await?;
    let agreed = sender.call(stream).await?;
    sender.run(agreed, &CancellationToken::new()).await
}

fn unframed(mut stream: &[u8]) -> Vec<&[u8]> {
    let mut frames = Vec::new();
    while let Some((length, rest)) = stream.split_first_chunk() {
        let frame;
        (frame, stream) = rest.split_at(u32::from_le_bytes(*length) as usize);
        frames.push(frame);
    }
    frames
}

/// Each end is played what the other last said, and so gets a step further.
pub fn samples() -> Vec<Vec<u8>> {
    let mut samples = Vec::new();
    for settings in ["NPMSPEED(NORMAL)", "COMPMSG(LZ4FAST)", "COMPMSG(ZLIBFAST)"] {
        let mut said = Vec::new();
        for (end, other) in [(SENDER, RECEIVER), (RECEIVER, SENDER)].repeat(2) {
            said = converse(end, &unframed(&said), settings);
            samples.push([vec![other], joined(unframed(&said))].concat());
        }
    }
    samples
}
