//! `dmpmqmsg` and `amqsbcg`.

use std::fs;
use std::process::Stdio;

use weir_client::headers::Addressed;
use weir_client::*;
use weir_harness::{Output, wait_until};

use crate::*;

// Reason codes 2046, 2053, 2102 and 2208, modulo 256.
const OPTIONS_ERROR: i32 = 254;
const QUEUE_FULL: i32 = 5;
const CANNOT_WRITE: i32 = 54;
const BAD_FILE: i32 = 160;

/// Runs dmpmqmsg on QM. A word that starts with `@` names one of the test's files.
fn dump_with(qmgr: &Qmgr, flags: &str, input: &str) -> Output {
    let path = |name| qmgr.site.file(name).to_str().unwrap().to_owned();
    let flags: Vec<_> =
        flags.split(' ').map(|word| word.strip_prefix('@').map_or(word.into(), path)).collect();
    let words: Vec<_> =
        ["dmpmqmsg", "-m", "QM"].into_iter().chain(flags.iter().map(String::as_str)).collect();
    qmgr.site.run_with(&words, input)
}

fn dump(qmgr: &Qmgr, flags: &str) -> Output {
    dump_with(qmgr, flags, "")
}

#[track_caller]
fn assert_fails(output: Output, code: i32, cause: &str) {
    assert_contains(&output.err, cause);
    assert_eq!(output.code, code, "{}", output.err);
}

fn put_exactly(connection: &Connection, queue: &str, mut message: Message) {
    connection.put1(queue, "", &mut message, PutOptions::SET_ALL_CONTEXT).unwrap();
}

fn take(connection: &Connection, queue: &str) -> Vec<Message> {
    let queue = connection.open(queue, INPUT).unwrap();
    std::iter::from_fn(|| queue.get(now()).ok()).map(|got| got.message).collect()
}

fn bodies(connection: &Connection, queue: &str) -> Vec<String> {
    drain(&connection.open(queue, INPUT).unwrap())
}

fn id(text: &str) -> Id {
    Id::from_bytes(text.as_bytes()).unwrap()
}

/// Differs from the default in every field that a put keeps, but for the expiry, which counts down.
fn order(body: &[u8]) -> Message {
    let descriptor = Descriptor {
        report: Report::PASS_MSG_ID.bits(),
        message_type: message_type::REQUEST,
        feedback: 65536,
        encoding: 273,
        ccsid: 819,
        format: format::STRING,
        priority: 7,
        persistence: persistence::PERSISTENT,
        message_id: id("M1"),
        correlation_id: id("C1"),
        reply_to_queue: Text::new("REPLIES"),
        reply_to_qmgr: Text::new("FAR"),
        user: Text::new("alice"),
        accounting_token: [0xab; 32],
        identity_data: Text::new(" till 4"),
        put: PutStamp {
            application_type: 28,
            application: Text::new("shop front"),
            date: Text::new("20190314"),
            time: Text::new("15092653"),
        },
        origin_data: Text::new("EU"),
        group_id: id("G1"),
        sequence_number: 3,
        offset: 40,
        flags: 14,
        original_length: body.len() as i32,
        ..Descriptor::DEFAULT
    };
    Message::described(descriptor, body.to_vec())
}

const ORDER_LINES: &str = "A VER 2\nA RPT 128\nA MST 1\nA EXP -1\nA FDB 65536\nA ENC 273\nA CCS 819
A FMT MQSTR   \nA PRI 7\nA PER 1
A MSI 4D3100000000000000000000000000000000000000000000
A COI 433100000000000000000000000000000000000000000000
A BOC 0
A RTQ REPLIES                                         \n\
A RTM FAR                                             \n\
A USR alice       \n\
A ACC ABABABABABABABABABABABABABABABABABABABABABABABABABABABABABABABAB
A AIX 2074696C6C203420202020202020202020202020202020202020202020202020
A PAT 28
A PAN shop front                  \n\
A PTD 20190314\nA PTT 15092653\nA AOX 45552020
A GRP 473100000000000000000000000000000000000000000000
A MSQ 3\nA OFF 40\nA MSF 14\nA ORL 28
";

#[test]
fn a_dump_has_ibms_lines() {
    let (qmgr, connection) = connected("DEF QL(Q)");
    put_exactly(&connection, "Q", order(b"abcdefghijklmnopqrstuvw \"~\n!"));
    let output = dump(&qmgr, "-iQ -fstdout");
    assert_eq!(
        output.err,
        "Read    - Files:   0  Messages:     1  Bytes:        28\n\
         Written - Files:   1  Messages:     1  Bytes:        28\n"
    );
    let (first, rest) = output.out.split_once('\n').unwrap();
    assert!(first.starts_with("* DMPMQMSG Version:"), "{first}");
    let data = "X 6162636465666768696A6B6C6D6E6F70717273747576772022\nX 7E0A21\n";
    assert_eq!(rest, format!("* Qmgr  = QM\n* Queue = Q\n\n{ORDER_LINES}{data}\n"));

    for (letters, lines) in [
        ("A", "N\nS \"abcdefghijklmnopqrstuvw \"\nX 227E0A21\n"),
        ("pi", "* Index 1\nN\nS \"abcdefghijklmnopqrstuvw ~\"~~\"\nX 0A\nS \"!\"\n"),
        ("t", "N\nT abcdefghijklmnopqrstuvw \"~\nS \"!\"\n"),
        (
            "w15a",
            "N\nX 6162636465666768696A6B6C6D6E6F  <abcdefghijklmno>\n\
             X 707172737475767720227E0A21      <pqrstuvw \"~.!>\n",
        ),
    ] {
        assert_eq!(dump(&qmgr, &format!("-i Q -f stdout -dHN -d{letters}")).ok(), format!("{lines}\n"));
    }
    assert_contains(dump(&qmgr, "-i Q -f stdout -dc").ok(), "\nA AOD EU  \n");
    assert_eq!(qmgr.depth("Q"), 1);
}

#[test]
fn every_layout_carries_whole_messages_out_and_in() {
    let (qmgr, connection) = connected("DEF QL(Q)");
    let forger = order(b"one\r\n\nA PRI 0\nX 41\n* \"two\" ~ \n \n").with(|descriptor| {
        descriptor.put.application = Text::new("x\nX 41\nA PRI 0\r");
        descriptor.user = Text(*b"caf\xe9\0hidden\n");
        descriptor.identity_data = Text::new("\nN\nX 42");
    });
    let messages = [order(&(0..=255).collect::<Vec<u8>>()), order(b""), forger, order(b"no newline")];
    messages.iter().for_each(|message| put_exactly(&connection, "Q", message.clone()));
    for letters in ["i", "a", "A", "pc", "t", "Haw10"] {
        dump(&qmgr, &format!("-I Q -F @file -t 3 -d{letters}")).ok();
        assert_eq!(qmgr.depth("Q"), 0);
        let file = String::from_utf8_lossy(&fs::read(qmgr.site.file("file")).unwrap()).into_owned();
        assert_eq!(file.lines().filter(|line| line.starts_with("A PRI")).collect::<Vec<_>>(), ["A PRI 7"; 4]);
        dump(&qmgr, "-o Q -f @file").ok();
    }
    assert_eq!(take(&connection, "Q"), messages);
}

#[test]
fn a_file_from_windows_is_loaded() {
    let (qmgr, connection) = connected("DEF QL(Q) DEFPRTY(2)");
    let file = format!(
        "\u{feff}* DMPMQMSG Version:9.2.4.0 Created:Thu Mar 14 15:10:00 2019\n* Qmgr  = QM1\n\n\
         {ORDER_LINES}X 4869  <Hi>\n\n* a remark\nS \" ~\"you~\" ~~\"\nT  there \nT\nX 2e\n \n\
         A EXP 6000\nA RTQ\nA AID me\nS bare words \n\nN\nX \n"
    );
    fs::write(qmgr.site.file("file"), file.replace('\n', "\r\n")).unwrap();
    assert_contains(
        dump(&qmgr, "-o Q -f @file").err,
        "Written - Files:   0  Messages:     3  Bytes:        30",
    );
    let [whole, sparse, empty] = take(&connection, "Q").try_into().unwrap();
    assert_eq!(whole, order(b"Hi \"you\" ~ there \n\n."));
    assert_eq!((&sparse.body[..], sparse.descriptor.identity_data), (&b"bare words"[..], Text::new("me")));
    assert!((1..=6000).contains(&sparse.descriptor.expiry), "{}", sparse.descriptor.expiry);
    assert_eq!((empty.body.len(), empty.descriptor.priority), (0, 2));
}

#[test]
fn a_bad_file_is_named_by_line_and_loads_nothing() {
    let (qmgr, connection) = connected("DEF QL(Q)");
    for (lines, line, cause) in [
        ("N\nX 414\n", 5, "bad hexadecimal: Odd number of digits"),
        ("N\nX 41 42\n", 5, "only a <text> column may follow"),
        ("N\nS \"open\n", 5, "the string has no closing quote"),
        ("N\nS \"a\"b\"\n", 5, "something follows the closing quote"),
        ("N\nS \"~n\"\n", 5, "only \" or ~ may follow ~"),
        ("A ZZZ 1\nX 41\n", 4, "\"ZZZ\" is not an attribute"),
        ("A PRI high\nX 41\n", 4, "PRI needs a number, not \"high\""),
        ("A FMT NINEBYTES\nX 41\n", 4, "FMT holds 8 bytes, not 9"),
        ("A PRI 1\n\nA PRI 2\nX 41\n", 6, "PRI comes twice"),
        ("A PRI 1\n", 4, "the file ends before the message's data"),
        ("N\nX 41", 5, "the line has no end"),
        ("hello\n", 4, "a line starts with A, N, X, S or T"),
    ] {
        fs::write(qmgr.site.file("file"), format!("* DMPMQMSG Version:9\nN\nS good\n{lines}")).unwrap();
        let place = format!("line {line} of {}: {cause}", qmgr.site.file("file").display());
        assert_fails(dump(&qmgr, "-o Q -t 1 -f @file"), BAD_FILE, &place);
    }
    assert_fails(dump(&qmgr, "-o Q -f @absent"), BAD_FILE, "cannot open");
    assert_eq!(qmgr.depth("Q"), 0);

    let piped = dump_with(&qmgr, "-o Q -t 1 -f /dev/stdin", "N\nS first\nN\nX zz\n");
    assert_fails(piped, BAD_FILE, "stopped with messages 1 to 1 of the source done: line 4");
    assert_eq!(bodies(&connection, "Q"), ["first"]);
}

#[test]
fn messages_stay_until_the_target_has_them() {
    let (qmgr, connection) = connected("DEF QL(Q); DEF QL(SMALL) MAXDEPTH(3); DEF QA(SAME) TARGET(Q)");
    put_all(&connection, "Q", &["a", "b", "c", "d", "e"]);
    assert_fails(dump(&qmgr, "-I Q -f /dev/full"), CANNOT_WRITE, "cannot write to /dev/full");
    assert_fails(dump(&qmgr, "-I Q -f @absent/file"), BAD_FILE, "cannot open");
    assert_fails(dump(&qmgr, "-I Q -o SMALL -t"), QUEUE_FULL, "stopped after 0 messages were written");
    for (flags, cause) in [
        ("-I Q -f stdout -P 4242", "4242"),
        ("-I Q", "-I needs a target"),
        ("-I Q -ds", "write no messages"),
        ("-I Q -f stdout -dT", "write no messages"),
        ("-I Q -f stdout -p -s a", "-p would discard"),
        ("-i Q -f stdout -p", "-p needs -I"),
        ("-I Q -o SAME", "leads back to the source"),
        ("-I Q -o SMALL -f stdout", "only one source and one target"),
        ("-I Q -f stdout -dz", "-d has no option 'z'"),
        ("-I Q -f @%z", "%z is not an insert"),
        ("-o Q", "name a source"),
    ] {
        assert_fails(dump(&qmgr, flags), OPTIONS_ERROR, cause);
    }
    assert_fails(dump(&qmgr, "-I Q -o SMALL -t 2"), QUEUE_FULL, "stopped after 2 messages were written");
    assert_eq!(bodies(&connection, "SMALL"), ["a", "b"]);
    dump(&qmgr, "-I Q -o SMALL -p -t 0").ok();
    assert_eq!(bodies(&connection, "SMALL"), ["c", "d", "e"]);
    assert_eq!(qmgr.depth("Q"), 0);
}

#[test]
fn files_are_overwritten_only_on_request() {
    let (qmgr, connection) = connected("DEF QL(Q)");
    let file = |name| fs::read_to_string(qmgr.site.file(name)).unwrap();
    fs::write(qmgr.site.file("file"), "N\nS old").unwrap();
    dump(&qmgr, "-I Q -F @file").ok();
    put_all(&connection, "Q", &["new"]);
    assert_fails(dump(&qmgr, "-I Q -f @file"), BAD_FILE, "exists; -F overwrites it");
    assert_fails(dump(&qmgr, "-f @file -F @./file"), BAD_FILE, "both a source and the target");
    assert_eq!(file("file"), "N\nS old");

    dump(&qmgr, "-i Q -f @file -aa -dHN").ok();
    dump(&qmgr, "-F @file -f @copy -dHNA").ok();
    assert_eq!(file("copy"), "N\nS \"old\"\n\nN\nS \"new\"\n\n");
    dump_with(&qmgr, "-i Q -f @file -dHN", "y\n").ok();
    assert_eq!(file("file"), "N\nX 6E6577\n\n");
}

#[test]
fn a_number_in_the_name_makes_a_file_per_message() {
    let (qmgr, connection) = connected("DEF QL(Q)");
    put_all(&connection, "Q", &["a", "b", "c"]);
    dump(&qmgr, "-i Q -f @100%%-%I-%o -r 3 -dHN").ok();
    assert_eq!(fs::read_to_string(qmgr.site.file("100%-00003-1")).unwrap(), "N\nX 63\n\n");
    assert_contains(dump(&qmgr, "-I Q -f @m%n").err, "Written - Files:   3");
    dump(&qmgr, "-o Q -f @m2").ok();
    assert_contains(dump(&qmgr, "-o Q -f @m%n").err, "Read    - Files:   3");
    assert_eq!(bodies(&connection, "Q"), ["b", "a", "b", "c"]);
}

#[test]
fn only_selected_messages_are_moved() {
    let (qmgr, connection) = connected("DEF QL(Q); DEF QL(TO)");
    put_exactly(&connection, "Q", order(b"old red").priority(0));
    put1(&connection, "Q", text("red").correlation_id(id("K"))).unwrap();
    put1(&connection, "Q", text("blue").correlation_id(id(&format!("{:24}", "K")))).unwrap();
    put1(&connection, "Q", Message::new(&b"\xc8\x89\x40\xf1"[..])).unwrap();
    let ebcdic = "\u{209}@\u{fffd}";
    for (flags, wanted) in [
        ("-r 2", &["red"][..]),
        ("-r 2..3", &["red", "blue"]),
        ("-r 3#5", &["blue", ebcdic]),
        ("-r #1", &["old red"]),
        ("-s red -S old", &["red"]),
        ("-x 6564 -X 20", &["red"]),
        ("-e Hi", &[ebcdic]),
        ("-E 1 -S red", &["blue"]),
        ("-gcK", &["red", "blue"]),
        ("-gcK -r 2", &["blue"]),
        ("-gxc4B", &["red"]),
        ("-gxc00", &[ebcdic]),
        ("-gmM1 -ggG1", &["old red"]),
        ("-T 7:00:00", &["old red"]),
        ("-T ,1:00 -s red", &["red"]),
        ("-T 10,20", &[]),
    ] {
        dump(&qmgr, &format!("-i Q -o TO {flags}")).ok();
        assert_eq!(bodies(&connection, "TO"), wanted, "{flags}");
    }
    dump(&qmgr, "-I Q -o TO -s red -t 1").ok();
    assert_eq!(bodies(&connection, "TO"), ["old red", "red"]);
    assert_eq!(bodies(&connection, "Q"), ["blue", ebcdic]);
}

#[test]
fn context_is_kept_unless_another_is_asked_for() {
    let (qmgr, connection) = connected("DEF QL(Q); DEF QL(TO)");
    for (letter, keeps_user, application) in [
        ("A", true, "shop front"),
        ("a", true, "shop front"),
        ("I", true, "dmpmqmsg"),
        ("i", true, "dmpmqmsg"),
        ("d", false, "dmpmqmsg"),
        ("n", false, ""),
    ] {
        put_exactly(&connection, "Q", order(b""));
        dump(&qmgr, &format!("-I Q -o TO -C{letter}")).ok();
        let moved = take(&connection, "TO")[0].descriptor;
        assert_eq!(
            (moved.user == Text::new("alice"), moved.put.application),
            (keeps_user, Text::new(application))
        );
    }
}

#[test]
fn headers_are_stripped() {
    let (qmgr, connection) =
        connected("DEF QL(FAR) USAGE(XMITQ); DEF QR(R) RNAME(Q) RQMNAME(FAR); DEF QL(DEAD); DEF QL(TO)");
    let message = order(b"data");
    put_exactly(&connection, "R", message.clone());
    let addressed =
        Addressed { queue: Name::literal("Q"), qmgr: Name::literal("QM"), message: message.clone() };
    put_exactly(&connection, "DEAD", addressed.to_dead_letter(2053, message.descriptor.put));
    let broken = order(b"short").with(|descriptor| descriptor.format = format::DEAD_LETTER);
    put_exactly(&connection, "DEAD", broken.clone());
    assert_fails(dump(&qmgr, "-I FAR -o R -h"), OPTIONS_ERROR, "leads back to the source");
    dump(&qmgr, "-I FAR -o TO -h").ok();
    assert_contains(dump(&qmgr, "-I DEAD -o TO -h").err, "message 2 keeps a header");
    assert_eq!(take(&connection, "TO"), [message.clone(), message, broken]);
}

#[test]
fn what_was_moved_is_committed_before_a_wait() {
    let (qmgr, connection) = connected("DEF QL(Q); DEF QL(TO)");
    let words = ["dmpmqmsg", "-mQM", "-IQ", "-oTO", "-w60", "-r#2", "-q"];
    let child = qmgr.site.command(&words).stderr(Stdio::piped()).spawn().unwrap();
    wait_until("it has opened the queue", || qmgr.shown("QLOCAL(Q)", "IPPROCS").as_deref() == Some("1"));
    let to = connection.open("TO", INPUT).unwrap();
    for sent in ["first", "second"] {
        put_all(&connection, "Q", &[sent]);
        assert_eq!(body(&to.get(waiting()).unwrap()), sent);
    }
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}

#[test]
fn ages_and_sizes_are_summarised() {
    let (qmgr, connection) = connected("DEF QL(Q)");
    put_exactly(&connection, "Q", order(&[0; 1024]));
    put_exactly(&connection, "Q", text("x"));
    let summary = dump(&qmgr, "-i Q -dsM").err;
    assert_contains(&summary, "        0         0         0         0         0         1\n");
    assert_contains(&summary, "     1      0      1      0      0      0\n\nSmallest Message : 1 byte\n");
    assert_contains(&summary, &format!("Biggest  Message : 1024 bytes\n     Message Id:{}\n", id("M1")));
    let ages = dump(&qmgr, "-i Q -dTH -f stdout").ok();
    assert_contains(&ages, &format!("    1. MsgId:{}\n", id("M1")));
    assert_contains(&ages, " years ");
    assert_contains(&ages, "\n             Unknown\n");
}

#[test]
fn amqsbcg_has_ibms_layout() {
    let (qmgr, connection) = connected("DEF QL(Q)");
    let message =
        order(b"sixteen bytes...\0\xffz").with(|descriptor| descriptor.origin_data = Text::new("a\nb"));
    put_exactly(&connection, "Q", message);
    let shown = qmgr.site.run(&["amqsbcg", "Q", "QM"]).ok();
    let expected = "
AMQSBCG0 - starts here
**********************

 MQOPEN - 'Q'


 MQGET of message number 1, CompCode:0 Reason:0
****Message descriptor****

  StrucId  : 'MD  '  Version : 2
  Report   : 128  MsgType : 1
  Expiry   : -1  Feedback : 65536
  Encoding : 273  CodedCharSetId : 819
  Format : 'MQSTR   '
  Priority : 7  Persistence : 1
  MsgId : X'4D3100000000000000000000000000000000000000000000'
  CorrelId : X'433100000000000000000000000000000000000000000000'
  BackoutCount : 0
  ReplyToQ       : 'REPLIES                                         '
  ReplyToQMgr    : 'FAR                                             '
  ** Identity Context
  UserIdentifier : 'alice       '
  AccountingToken :
   X'ABABABABABABABABABABABABABABABABABABABABABABABABABABABABABABABAB'
  ApplIdentityData : ' till 4                         '
  ** Origin Context
  PutApplType    : '28'
  PutApplName    : 'shop front                  '
  PutDate  : '20190314'    PutTime  : '15092653'
  ApplOriginData : 'a.b '

  GroupId : X'473100000000000000000000000000000000000000000000'
  MsgSeqNumber   : '3'
  Offset         : '40'
  MsgFlags       : '14'
  OriginalLength : '19'

****   Message      ****

 length - 19 of 19 bytes

00000000:  7369 7874 6565 6E20 6279 7465 732E 2E2E           'sixteen bytes...'
00000010:  00FF 7A                                           '..z             '



 No more messages
 MQCLOSE
 MQDISC";
    assert_eq!(shown.lines().map(str::trim_end).collect::<Vec<_>>().join("\n"), expected);

    put1(&connection, "Q", Message::new(vec![0; 70000])).unwrap();
    let shown = qmgr.site.run(&["amqsbcg", "Q", "QM", "1"]).ok();
    assert_contains(&shown, "message number 2, CompCode:1 Reason:2079\n");
    assert_contains(&shown, " length - 65536 of 70000 bytes\n");
    assert_contains(&shown, "****Message properties****\n\n  None\n");
    assert_eq!(qmgr.depth("Q"), 2);

    for (words, code, line) in [
        (&["amqsbcg"][..], 4, "Required parameter missing"),
        (&["amqsbcg", "Q", "QM", "5"], 4, "PropOption \"5\" invalid"),
        (&["amqsbcg", "Q", "NONE"], 2, " MQCONNX failed with CompCode:2, Reason:2058\n"),
        (&["amqsbcg", "NONE", "QM"], 2, " MQOPEN failed with CompCode:2, Reason:2085\n MQDISC\n"),
    ] {
        let output = qmgr.site.run(words);
        assert_contains(&output.out, line);
        assert_eq!(output.code, code);
    }
}

#[test]
fn dmpmqmsg_and_amqsget_convert() {
    let (qmgr, connection) = connected("DEFINE QLOCAL(Q); DEFINE QLOCAL(EBCDIC)");
    put_all(&connection, "Q", &["Aé"]);
    dump(&qmgr, "-I Q -o EBCDIC -P 500:X'111'").ok();
    let got = connection
        .open("EBCDIC", OpenOptions::BROWSE)
        .unwrap()
        .get(GetRequest::new(GetOptions::BROWSE_FIRST))
        .unwrap();
    assert_eq!((got.message.descriptor.ccsid, &got.message.body[..]), (500, &[0xc1, 0x51][..]));
    let mut amqsget =
        qmgr.site.command(&["amqsget", "EBCDIC", "QM"]).stdout(std::process::Stdio::piped()).spawn().unwrap();
    qmgr.wait_for("QSTATUS(EBCDIC) TYPE(HANDLE)", "HSTATE", "ACTIVE");
    qmgr.stop();
    assert_contains(std::io::read_to_string(amqsget.stdout.take().unwrap()).unwrap(), "message <Aé>");
    amqsget.wait().unwrap();
}
