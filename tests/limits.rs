//! Just past each limit of `docs/limits.md`, with every process under a cap on its memory.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::os::unix::net::UnixStream;
use std::process::Command;
use std::time::Duration;

use weir_client::pcf::{Data, Pcf, kind};
use weir_client::*;
use weir_wire::{Connect, FRAME_BYTES_MAX, Greeting, Request, Response, VERSION, from_bytes, to_bytes};

use super::*;

const CAP_MIB: u64 = 512;

/// Gives what it wrote. The first word is the name to call the program by.
fn run_capped(site: &Site, words: &[&str], input: &Path) -> String {
    let script = format!(r#"ulimit -d {} && exec -a "$1" "$0" "${{@:2}}""#, CAP_MIB << 10);
    let mut command = Command::new("bash");
    command.args(["-c", &script, env!("CARGO_BIN_EXE_weir")]).args(words).stdin(File::open(input).unwrap());
    let output = command.env("WEIR_HOME", site.home().path()).output().unwrap();
    assert!(output.status.code().is_some(), "{words:?} was killed: {output:?}");
    String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned()
}

fn capped(script: &str) -> (Qmgr, Connection) {
    let qmgr = site().qmgr("QM", script);
    qmgr.stop();
    run_capped(&qmgr.site, &["weir", "start", "QM"], Path::new("/dev/null"));
    assert_contains(
        fs::read_to_string(format!("/proc/{}/limits", qmgr.process_id())).unwrap(),
        &(CAP_MIB << 20).to_string(),
    );
    let connection = qmgr.connect();
    (qmgr, connection)
}

/// `call` passes at the limit, and is refused one past it.
#[track_caller]
fn assert_limit<T>(limit: usize, refusal: i32, call: impl Fn(usize) -> MqResult<T>) {
    let outcomes = [limit, limit + 1].map(|size| call(size).map(drop).map_err(|error| error.reason.0));
    assert_eq!(outcomes, [Ok(()), Err(refusal)]);
}

fn with_properties(count: usize) -> MqResult<Message> {
    (0..count).try_fold(text(""), |message, number| message.property(&format!("p{number}"), 1))
}

#[test]
fn messages_and_properties() {
    let (_qmgr, connection) =
        capped("ALTER QMGR MAXMSGL(104857600); DEF QL(Q) MAXMSGL(104857600); DEF QL(SMALL)");
    let put = |queue, length| put1(&connection, queue, Message::new(vec![0; length]).persistent(false));
    assert_limit(4 << 20, 2030, |length| put("SMALL", length));
    assert_eq!(reason(put("Q", (100 << 20) + 1)), 2030);
    assert_limit(10_000, 2478, |count| put1(&connection, "Q", with_properties(count)?));
    assert_limit(4095, 2513, |length| {
        put1(&connection, "Q", text("").property(&format!("a.{}", "b".repeat(length - 2)), 1)?)
    });
    assert_limit(9997, 2478, |count| {
        connection.publish("t", &mut with_properties(count)?, PutOptions::empty())
    });
    let under_rfh2 = |folder: String| {
        let numbers = [2, 40 + folder.len() as i32, 546, 1208].map(i32::to_le_bytes).concat();
        let rest = [0, 1208, folder.len() as i32].map(i32::to_le_bytes).concat();
        let body = [b"RFH ", &numbers[..], b"MQSTR   ", &rest, folder.as_bytes()].concat();
        put1(&connection, "Q", Message::new(body).with(|it| it.format = format::RFH2))
    };
    assert_limit(2046, 2334, |depth| {
        under_rfh2(format!("<usr>{}{}</usr>", "<a>".repeat(depth), "</a>".repeat(depth)))
    });
    assert_limit(10_000, 2478, |count| under_rfh2(format!("<usr>{}</usr>", "<a/>".repeat(count))));
    assert_limit(49, 2478, |count| {
        under_rfh2(format!("<usr><{0}>{1}</{0}></usr>", "g".repeat(4000), "<a/>".repeat(count)))
    });
}

#[test]
fn segments_and_maxpropl() {
    let (_qmgr, connection) =
        capped("ALTER QMGR MAXUMSGS(26) MAXPROPL(100); DEF QL(Q); DEF QL(TINY) MAXMSGL(16)");
    let cut = |length| {
        Message::new(vec![0; length]).with(|it| it.flags = MessageFlags::SEGMENTATION_ALLOWED.bits())
    };
    assert_limit(26 * 16, 2024, |length| put1(&connection, "TINY", cut(length)));
    let queue = connection.open("Q", ANY_USE).unwrap();
    for (flags, length) in
        [(MessageFlags::SEGMENT, 4 << 20); 25].into_iter().chain([(MessageFlags::LAST_SEGMENT, 1)])
    {
        let mut segment = Message::new(vec![0; length]).persistent(false).with(|it| it.flags = flags.bits());
        queue.put_with(&mut segment, PutOptions::LOGICAL_ORDER).unwrap();
    }
    assert_eq!(reason(queue.get(GetRequest::new(GetOptions::COMPLETE_MSG))), 2010);
    // The header, a folder's length and `<usr><p></p></usr>` take 58 bytes.
    assert_limit(42, 2478, |length| put1(&connection, "Q", text("").property("p", "v".repeat(length))?));
}

#[test]
fn calls() {
    let aliases: String =
        (1..9).map(|number| format!("DEF QR(H{}) RQMNAME(H{number});", number + 1)).collect();
    let (_qmgr, connection) = capped(&format!(
        "ALTER QMGR MAXHANDS(4) MAXUMSGS(3); DEF QL(Q); DEF QL(H1) USAGE(XMITQ); DEF QM(M); {aliases}"
    ));
    let queue = Name::literal("Q");
    assert_limit(4, 2017, |count| {
        (0..count).map(|_| connection.open("Q", OUTPUT)).collect::<MqResult<Vec<_>>>()
    });
    assert_limit(4, 2017, |count| {
        let recipients = vec![(PutTarget::queue_at(queue, Name::BLANK), Descriptor::DEFAULT); count];
        connection.call(Call::Distribute(recipients, text("").into(), PutOptions::empty().into()))
    });
    assert_limit(4, 2017, |count| {
        let queue = connection.open("Q", OpenOptions::BROWSE)?;
        let gets = vec![(queue.opened().handle, GetRequest::new(GetOptions::BROWSE_FIRST)); count];
        connection.call(Call::GetAny(gets, Duration::ZERO))
    });
    assert_limit(3, 2024, |count| {
        connection.backout()?;
        (0..count).try_for_each(|_| connection.put1("Q", "", &mut text(""), PutOptions::SYNCPOINT).map(drop))
    });
    assert_limit(256, 2066, |count| connection.open("Q", OpenOptions::INQUIRE)?.inquire(&vec![3; count]));
    assert_limit(8, 2087, |length| {
        connection.put1("Q", &format!("H{length}"), &mut text(""), PutOptions::empty())
    });
    let select = |selector: String| connection.open_target(Target::selection(queue, &selector), INPUT);
    assert_limit(10_240, 2519, |length| select(format!("{:length$}", "a = 1")));
    assert_limit(32, 2459, |depth| select(format!("{}a = 1{}", "(".repeat(depth), ")".repeat(depth))));
    assert_limit(32, 2011, |length| {
        let (name, dynamic_name) = (Name::literal("M"), Some("D".repeat(length) + "*"));
        let target = Target::Queue {
            name,
            qmgr: Name::BLANK,
            dynamic_name,
            alternate_user: None,
            selector: String::new(),
        };
        connection.open_target(target, INPUT)
    });
}

#[test]
fn topics() {
    let (_qmgr, connection) = capped("");
    let publish = |topic: String| connection.publish(&*topic, &mut text(""), PutOptions::empty());
    assert_limit(10_240, 2425, |length| publish("t".repeat(length)));
    assert_limit(256, 2425, |levels| publish(vec!["t"; levels].join("/")));
    assert_limit(256, 2425, |length| {
        let mut request = Subscribe::managed(&*"?".repeat(length));
        request.options |= SubscribeOptions::WILDCARD_CHAR;
        connection.subscribe(request)
    });
}

#[test]
fn a_get_of_many_stops_at_4_mib_however_little_of_each_it_takes() {
    let (_qmgr, connection) = capped("DEF QL(Q); DEF QL(PROPERTIES)");
    let large = [Message::new(vec![0; 1 << 20]), text("").property("large", "p".repeat(1 << 20)).unwrap()];
    for (name, message) in ["Q", "PROPERTIES"].into_iter().zip(large) {
        let queue = connection.open(name, ANY_USE).unwrap();
        queue.put_many(vec![message.persistent(false); 6]).unwrap();
        let request = GetRequest::new(GetOptions::ACCEPT_TRUNCATED_MSG).with_properties().bytes_max(1);
        assert_eq!(queue.get_many(request, 1000).unwrap().len(), 4, "{name}");
    }
}

#[test]
fn commands() {
    let (qmgr, connection) = capped("DEF QL(REPLIES)");
    let refusal = |script: String| {
        fs::write(qmgr.site.file("script"), script).unwrap();
        Some(run_capped(&qmgr.site, &["runmqsc", "QM"], &qmgr.site.file("script")))
            .filter(|said| !said.contains("All valid") || said.contains("AMQ8405"))
    };
    let check = |limit: usize, words: &str, script: &dyn Fn(usize) -> String| {
        assert_eq!(refusal(script(limit)), None);
        assert_contains(refusal(script(limit + 1)).unwrap(), words);
    };
    check(65_536, "at most 65536 bytes", &|length| format!("PING{}QMGR", " ".repeat(length - 8)));
    check(256, "up to 256 names", &|count| {
        format!("DEF NL(N) REPLACE NAMES({})", vec!["A"; count].join(","))
    });
    check(48, "at most 48", &|length| format!("DEF QL({})", "Q".repeat(length)));
    check(20, "at most 20", &|length| format!("DEF CHL({}) CHLTYPE(RCVR)", "C".repeat(length)));

    let replies = connection.open("REPLIES", INPUT).unwrap();
    let pcf_reason = |fields| {
        let request = Pcf::new(kind::COMMAND, 2, fields)
            .to_message()
            .with(|it| it.reply_to_queue = Text::new("REPLIES"));
        put1(&connection, "SYSTEM.ADMIN.COMMAND.QUEUE", request).unwrap();
        [(); 2].map(|()| Pcf::decode(&replies.get(waiting()).unwrap().message).unwrap().reason)[0]
    };
    // At the limit each gets as far as its unknown parameter.
    assert_eq!([1000, 1001].map(|count| pcf_reason(vec![(0, Data::Integer(0)); count])), [3014, 3020]);
    let nested = |depth| (0..depth).fold(Vec::new(), |inner, _| vec![(0, Data::Group(inner))]);
    assert_eq!([8, 9].map(|depth| pcf_reason(nested(depth))), [3015, 3013]);
}

#[test]
fn files_that_never_end() {
    let (qmgr, _connection) = capped("DEF QL(Q)");
    let endless = |words: &[&str]| run_capped(&qmgr.site, words, Path::new("/dev/zero"));
    assert_contains(endless(&["runmqdlq", "Q", "QM"]), "at most 1 MiB");
    assert_contains(
        endless(&["dmpmqmsg", "-m", "QM", "-o", "Q", "-f", "/dev/zero"]),
        "longer than any message",
    );
    assert_contains(endless(&["weir", "cert", "import", "QM", "/dev/zero"]), "over 64 MiB");
    assert_contains(endless(&["weir", "user", "add", "QM", "someone"]), "1 to 256 bytes");
    assert_contains(
        qmgr.site.run_with(&["weir", "user", "add", "QM", &"u".repeat(65)], "secret").err,
        "1 to 64",
    );
    let by_table = qmgr.connector().binding(Binding::Client).table("/dev/zero").connect().err().unwrap();
    assert_eq!(by_table.reason.0, 2600);
    assert_contains(by_table.cause, "at most 16 MiB");
    assert_contains(endless(&["weir", "put", "QM", "Q"]), "100 MiB");
}

fn framed(frame: &[u8]) -> Vec<u8> {
    [&(frame.len() as u32).to_le_bytes(), frame].concat()
}

#[test]
fn frames() {
    let (qmgr, connection) = capped("DEF QL(Q)");
    let dial = || UnixStream::connect(qmgr.site.home().socket(connection.qmgr()).unwrap()).unwrap();
    let connect = Connect { application: "raw".into(), credentials: None, client: None };
    let greeting = framed(&to_bytes(&Greeting::new(VERSION, &connect)));
    let refused = |bytes: &[&[u8]], words: &str| {
        let mut stream = dial();
        stream.write_all(&bytes.concat()).unwrap();
        let _ = stream.read_to_end(&mut Vec::new());
        wait_until(words, || qmgr.log().contains(words));
    };
    refused(&[&4097u32.to_le_bytes()], "4097 bytes is over the limit of 4096");
    refused(&[&greeting, &(FRAME_BYTES_MAX as u32 + 1).to_le_bytes()], "over the limit of 113246208");
    // Decoded, these 40 million empty commands would take over a gigabyte.
    let many = [
        &to_bytes(&Request::<Call>::Commands(Vec::new()))[..1],
        &to_bytes(&40_000_000u32),
        &vec![0; 40_000_000],
    ]
    .concat();
    refused(&[&greeting, &framed(&many)], "over 1048576 bytes besides its texts and data");
    let commands = to_bytes(&Request::<Call>::Commands(vec![Default::default(); 1001]));
    refused(&[&greeting, &framed(&commands)], "over 1000 commands");
    let replies = qmgr.connector().session().unwrap().administer(vec![Default::default(); 1001]);
    assert_eq!(replies.unwrap().len(), 1001);
    let inquiry = |count| to_bytes(&Request::Call(Call::Inquire(Handle(1), vec![0; count])));
    let read = |count| weir_wire::from_untrusted_bytes::<Request>(&inquiry(count)).is_ok();
    assert_eq!([(1 << 20) - 6, (1 << 20) - 5].map(read), [true, false]);

    let claims: Vec<_> = (0..40).map(|_| dial()).collect();
    for mut stream in &claims {
        stream
            .write_all(&[&greeting[..], &(FRAME_BYTES_MAX as u32).to_le_bytes(), b"some"].concat())
            .unwrap();
        stream.read_exact(&mut [0; 4]).unwrap();
    }
    put_all(&connection, "Q", &["still served"]);
}

#[test]
fn logs() {
    let (qmgr, connection) = capped(
        "ALTER QMGR TRIGMON(ENABLED); DEF PROCESS(P) APPLICID('printf %04097d 0; :')
         DEF QL(Q) TRIGGER TRIGTYPE(DEPTH) INITQ(SYSTEM.DEFAULT.INITIATION.QUEUE) PROCESS(P)",
    );
    put_all(&connection, "Q", &["start"]);
    let programs_log = || fs::read_to_string(qmgr.folder().join("errors/TRIGGERS.LOG")).unwrap_or_default();
    wait_until("the line is logged in two parts", || {
        [4096, 1].iter().all(|&length| programs_log().contains(&format!(": {}\n", "0".repeat(length))))
    });
    wait_until("refusals are counted", || {
        (0..51).for_each(|_| assert_eq!(reason(connection.open("MISSING", INPUT)), 2085));
        qmgr.log().contains("more refusals were not logged")
    });
    assert_eq!(qmgr.log().split("more refusals").next().unwrap().matches(" WARN ").count(), 50 + 1);
}

#[test]
fn an_answer_cannot_be_nested_until_a_clients_stack_runs_out() {
    let got = Answer::Got { messages: Vec::new(), unconfirmed: false };
    let frame = to_bytes(&Response::Call(Ok(Answer::GotAny(0, Ok(got).into()))));
    assert!(from_bytes::<Response>(&frame).is_ok());
    // Ok, GotAny and its index, again and again.
    assert!(from_bytes::<Response>(&[&frame[..1], &frame[1..4].repeat(1 << 20)].concat()).is_err());
}
