//! What the targets share: a queue manager, messages, and a way to cut an input into frames or records.

use std::sync::LazyLock;
use std::time::Duration;

use weir_simulator::{Computer, Disk, Qmgr};
use weir_types::properties::PropertyForm;
use weir_types::{Id, Message, MessageFlags, Name, PropertyValue, Report, Text};

pub const QMGR: Name = Name::literal("QM");
pub const QUEUE: Name = Name::literal("Q");
/// Unlike a length, it stays right when a mutation makes a piece longer.
const SEPARATOR: [u8; 2] = [0xf5, 0xf6];

const DEFINITIONS: &str = "
    ALTER QMGR MAXMSGL(104857600) PERFMEV(ENABLED) LOCALEV(ENABLED) CMDEV(ENABLED) CONFIGEV(ENABLED)
    DEFINE QLOCAL(Q) BOTHRESH(1) BOQNAME(R) TRIGGER INITQ(R) PROCESS(P)
    DEFINE QLOCAL(R) MAXDEPTH(5) MAXMSGL(700) QDPHIEV(ENABLED)
    DEFINE QLOCAL(X) USAGE(XMITQ)
    DEFINE QREMOTE(F) RNAME(Q) RQMNAME(FAR) XMITQ(X)
    DEFINE QREMOTE(FAR) RQMNAME(QM)
    DEFINE QALIAS(A) TARGET(T) TARGTYPE(TOPIC)
    DEFINE QMODEL(M)
    DEFINE PROCESS(P) APPLICID('true')
    DEFINE TOPIC(T) TOPICSTR('a/b')
    DEFINE SUB(S) TOPICSTR('a/#') DEST(Q) SELECTOR('n > 1 OR n IS NULL')
    DEFINE CHANNEL(C) CHLTYPE(SDR) CONNAME('far') XMITQ(X) MAXMSGL(0) BATCHSZ(3) HBINT(1)
    DEFINE CHANNEL(D) CHLTYPE(RCVR) MAXMSGL(0) COMPMSG(ANY) HBINT(1) MRRTY(1)";

pub fn computer() -> Computer {
    static CREATED: LazyLock<Disk> = LazyLock::new(|| weir_simulator::create(QMGR, DEFINITIONS));
    let mut computer = Computer::new(QMGR, CREATED.clone());
    computer.memory_budget_bytes = 4096;
    computer
}

/// Whatever `work` has done, the queue manager must start again.
pub fn with_qmgr<T>(work: impl AsyncFnOnce(&Qmgr) -> T) -> T {
    weir_simulator::runtime().block_on(async {
        let computer = computer();
        let qmgr = computer.start(1).expect("it was just created");
        let writer = tokio::spawn(qmgr.clone().write_batches(|| Duration::ZERO));
        tokio::spawn(weir_server::serve_timers(qmgr.hub.clone()));
        let result = work(&qmgr).await;
        qmgr.until_all_is_synced().await;
        assert!(!writer.is_finished());
        if qmgr.hub.with(|engine| engine.change_count()) > 0 {
            computer.start(2).expect("what was accepted can be recovered");
        }
        result
    })
}

pub fn pieces(mut input: &[u8]) -> Vec<&[u8]> {
    let mut pieces = Vec::new();
    while let Some(end) = input.windows(SEPARATOR.len()).position(|pair| pair == SEPARATOR) {
        pieces.push(&input[..end]);
        input = &input[end + SEPARATOR.len()..];
    }
    pieces.push(input);
    pieces
}

pub fn joined(pieces: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Vec<u8> {
    pieces.into_iter().map(|piece| piece.as_ref().to_vec()).collect::<Vec<_>>().join(&SEPARATOR[..])
}

/// Each piece after its length.
pub fn framed(pieces: &[&[u8]]) -> Vec<u8> {
    pieces.iter().flat_map(|piece| [&(piece.len() as u32).to_le_bytes(), *piece].concat()).collect()
}

pub fn with_properties() -> Message {
    let values: [(&str, PropertyValue); 8] = [
        ("n", 2.into()),
        ("s", "a <b> & é".into()),
        ("f", 1.5.into()),
        ("t", true.into()),
        ("b", vec![1, 2].into()),
        ("z", PropertyValue::Null),
        ("own.group.big", i64::MAX.into()),
        ("JMSType", "order".into()),
    ];
    let add = |message: Message, (name, value)| message.property(name, value).expect("the name is valid");
    values.into_iter().fold(Message::text("some text, é"), add)
}

pub fn messages() -> Vec<Message> {
    let reported = Message::text("reported").persistent(true).with(|it| {
        it.report = (Report::COA_WITH_DATA | Report::COD | Report::EXPIRATION | Report::EXCEPTION).bits();
        (it.reply_to_queue, it.expiry) = (Text::new("R"), 3);
    });
    let segment = |offset, flags: MessageFlags| {
        Message::text("1234").persistent(true).with(|it| {
            (it.group_id, it.offset, it.original_length) = (Id([1; 24]), offset, 4);
            it.flags = (flags | MessageFlags::LAST_MSG_IN_GROUP).bits();
        })
    };
    vec![
        Message::text("plain").persistent(false),
        with_properties().persistent(true),
        with_properties().in_form(PropertyForm::Header),
        reported,
        segment(0, MessageFlags::SEGMENT),
        segment(4, MessageFlags::LAST_SEGMENT),
    ]
}
