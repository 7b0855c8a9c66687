//! The frames of an application's connection, as each end reads them. Requests are carried out.

use std::time::Duration;

use bytes::BytesMut;
use serde::de::DeserializeOwned;
use tokio::time::timeout;
use tokio_util::codec::Decoder;
use weir_admin::{Apply, Order};
use weir_objects::Reply;
use weir_simulator::Qmgr;
use weir_types::*;
use weir_wire::{Codec, Connect, Greeting, Request, Response, VERSION, Welcome, from_bytes, to_bytes};

use crate::fixture::{QUEUE, framed, joined, messages, pieces, with_qmgr};

pub fn run(input: &[u8]) {
    for greeting in decode(Codec::greeting(), input) {
        let _ = greeting.content::<Connect>(VERSION);
    }
    let pieces = pieces(input);
    for piece in &pieces {
        let _ = (
            from_bytes::<Response>(piece),
            from_bytes::<MqResult<Welcome>>(piece),
            from_bytes::<Reply>(piece),
        );
    }
    let requests: Vec<Request> = decode(Codec::default(), &framed(&pieces));
    if !requests.is_empty() {
        with_qmgr(async |qmgr| serve(qmgr, requests).await);
    }
}

/// As far as the first fault. The bytes come a few at a time.
fn decode<T: DeserializeOwned>(mut codec: Codec<T>, stream: &[u8]) -> Vec<T> {
    let (mut buffer, mut frames) = (BytesMut::new(), Vec::new());
    for chunk in stream.chunks(1 + stream.len() / 7) {
        buffer.extend_from_slice(chunk);
        while let Some(frame) = codec.decode(&mut buffer).transpose() {
            let Ok(frame) = frame else { return frames };
            frames.push(frame);
        }
    }
    frames
}

async fn serve(qmgr: &Qmgr, requests: Vec<Request>) {
    let mut session = qmgr.application();
    for request in requests {
        match request {
            Request::Call(call) => {
                let Ok(answer) = timeout(Duration::from_secs(1), session.call(call)).await else { return };
                from_bytes::<Response>(&to_bytes(&Response::Call(answer))).expect("the client can read it");
            }
            Request::Commands(orders) => {
                for order in orders.iter().filter_map(|encoded| from_bytes::<Order>(encoded).ok()) {
                    order.run(qmgr, &Qmgr::administrator());
                }
            }
            Request::Interrupt => {}
        }
    }
}

fn conversations() -> Vec<Vec<Call>> {
    let all = OpenOptions::INPUT_SHARED | OpenOptions::BROWSE | OpenOptions::OUTPUT | OpenOptions::INQUIRE;
    let open = |target| {
        Call::Open(target, all | OpenOptions::SET | OpenOptions::SAVE_ALL_CONTEXT | OpenOptions::CO_OP)
    };
    let (handle, named) = (Handle(1), |name| PutTarget::queue_at(Name::literal(name), Name::BLANK));
    let put = |message: &Message, options: PutOptions| {
        Call::Put(PutTarget::Handle(handle), message.clone().into(), options.into())
    };
    let get = |options| Call::Get(handle, GetRequest::new(options));
    let (messages, queue) = (messages(), || open(Target::queue(QUEUE)));
    let publish =
        Call::Put(PutTarget::Topic("a/b".into()), messages[1].clone().into(), PutOptions::RETAIN.into());
    let recipients = ["Q", "F", "A"].map(|name| (named(name), Descriptor::DEFAULT)).into();
    let long = Message::new(vec![7; 900]).with(|it| it.flags = MessageFlags::SEGMENTATION_ALLOWED.bits());
    let mut all = vec![
        vec![
            queue(),
            put(&messages[4], PutOptions::LOGICAL_ORDER),
            put(&messages[5], PutOptions::LOGICAL_ORDER),
            get(GetOptions::BROWSE_FIRST | GetOptions::LOCK | GetOptions::ALL_MSGS_AVAILABLE),
            get(GetOptions::COMPLETE_MSG | GetOptions::LOGICAL_ORDER),
            Call::Confirm,
        ],
        vec![
            Call::Subscribe(Subscribe::managed("a/+").durable("V").selector("n = 2").into()),
            publish,
            Call::RequestPublications(Handle(2)),
            Call::GetAny(vec![(handle, GetRequest::default())], Duration::from_millis(5)),
            Call::Close(Handle(2), CloseOptions::REMOVE_SUB),
        ],
        vec![
            open(Target::selection(QUEUE, "s LIKE 'a%'")),
            Call::Distribute(recipients, messages[1].clone().into(), PutOptions::SYNCPOINT.into()),
            Call::Commit,
            get(GetOptions::BROWSE_NEXT | GetOptions::MARK_BROWSE_CO_OP),
            get(GetOptions::MSG_UNDER_CURSOR),
        ],
        vec![
            open(Target::queue(Name::literal("M"))),
            Call::Inquire(handle, vec![3, 2016]),
            Call::Set(
                handle,
                vec![(24, AttributeValue::Integer(1)), (2023, AttributeValue::Text("data".into()))],
            ),
            Call::Put(named("R"), long.into(), PutOptions::ASYNC_RESPONSE.into()),
            Call::AsyncStatus,
            Call::Flush,
            Call::Disconnect,
        ],
    ];
    all.extend(messages[..4].iter().map(|message| {
        let taken = get(GetOptions::SYNCPOINT);
        vec![queue(), put(message, PutOptions::SYNCPOINT), Call::Commit, taken.clone(), Call::Backout, taken]
    }));
    all
}

pub fn samples() -> Vec<Vec<u8>> {
    let mut samples = Vec::new();
    for calls in conversations() {
        samples.push(joined(calls.iter().map(|call| to_bytes(&Request::Call(call)))));
        samples.push(with_qmgr(async |qmgr| {
            let (mut session, mut answers) = (qmgr.application(), Vec::new());
            for call in calls {
                answers.push(to_bytes(&Response::Call(session.call(call).await)));
            }
            joined(answers)
        }));
    }
    for script in crate::mqsc::commands().iter().rev().take(7) {
        let commands = weir_mqsc::parse_all(script).unwrap_or_default();
        let apply =
            Apply { commands: commands.iter().cloned().enumerate().collect(), prune: true, dry_run: false };
        let orders =
            commands.into_iter().map(Order::Run).chain([Order::ExplainTrigger(QUEUE), Order::Apply(apply)]);
        samples.push(
            to_bytes(&Request::<Call>::Commands(orders.map(|order| to_bytes(&order)).collect())).into(),
        );
    }
    let connect = Connect { application: "a".into(), credentials: None, client: None };
    samples.push(framed(&[&to_bytes(&Greeting::new(VERSION, &connect))]));
    samples
}
