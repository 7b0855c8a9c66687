//! The command server.

use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use weir_client::pcf::{Data, Field, Pcf, kind};
use weir_client::*;
use weir_objects::{Class, Command, Parameter, Verb};

use crate::dumps::{dump, other_value};
use crate::*;

const COMMAND_QUEUE: &str = "SYSTEM.ADMIN.COMMAND.QUEUE";

pub struct Agent {
    connection: Connection,
    replies: Object,
}

impl Agent {
    pub fn new(qmgr: &Qmgr) -> Self {
        let connection = qmgr.connect();
        Self { replies: connection.open("SYSTEM.DEFAULT.MODEL.QUEUE", INPUT).unwrap(), connection }
    }

    fn send(&self, request: Message) -> Vec<Pcf> {
        let mut request = request.with(|md| {
            (md.message_type, md.reply_to_queue) = (message_type::REQUEST, self.replies.name().field())
        });
        self.connection.put1(COMMAND_QUEUE, "", &mut request, PutOptions::empty()).unwrap();
        let mut replies: Vec<Pcf> = Vec::new();
        while !replies.last().is_some_and(|reply| reply.is_last) {
            let reply =
                self.replies.get(waiting().correlation_id(request.descriptor.message_id)).unwrap().message;
            assert_eq!((reply.descriptor.message_type, reply.descriptor.format), (2, pcf::ADMIN_FORMAT));
            replies.push(Pcf::decode(&reply).unwrap());
            assert_eq!(replies.last().unwrap().sequence_number as usize, replies.len());
        }
        replies
    }

    pub fn run(&self, command: i32, fields: &[Field]) -> Vec<Pcf> {
        self.send(Pcf::new(kind::COMMAND_XR, command, fields.into()).to_message())
    }

    pub fn reasons(&self, command: i32, fields: &[Field]) -> Vec<i32> {
        self.run(command, fields).iter().map(|reply| reply.reason).collect()
    }
}

pub fn string(selector: i32, text: &str) -> Field {
    (selector, Data::Text(text.into()))
}

pub fn integer(selector: i32, value: i32) -> Field {
    (selector, Data::Integer(value))
}

#[test]
fn queues_are_created_inquired_and_deleted() {
    let (qmgr, connection) = connected("");
    let agent = Agent::new(&qmgr);
    assert_eq!(
        agent.reasons(11, &[string(2016, "A"), integer(20, 1), integer(15, 7), string(2013, "first")]),
        [0]
    );
    assert_eq!(agent.reasons(10, &[string(3001, "A"), string(3002, "AB"), integer(20, 1)]), [0]);
    assert_eq!(agent.reasons(11, &[string(2016, "A"), integer(20, 1)]), [4001, 3008]);
    put_all(&connection, "AB", &["one", "two"]);

    let found = agent.run(
        13,
        &[
            string(2016, "A*"),
            integer(20, 1),
            (1002, Data::Integers(vec![15, 3, 9999])),
            (2013, Data::Filter(18, Data::Text("fi*".into()).into())),
        ],
    );
    let expected = |name, depth| {
        vec![string(2016, name), integer(20, 1), integer(3, depth), string(2013, "first"), integer(15, 7)]
    };
    assert_eq!(
        found.iter().map(|reply| reply.fields.clone()).collect::<Vec<_>>(),
        [expected("A", 0), expected("AB", 2)]
    );
    assert_eq!(
        agent.run(18, &[string(2016, "AB*")])[0].fields,
        [(3011, Data::Texts(vec!["AB".into()])), (1261, Data::Integers(vec![1]))]
    );
    assert_eq!(agent.run(41, &[string(2016, "AB"), integer(20, 1)])[0].field(3), Some(&Data::Integer(2)));

    connection.open("AB", INPUT).unwrap().get(now()).unwrap();
    let statistics = || {
        [36, 37, 38].map({
            let reply = agent.run(17, &[string(2016, "AB")]).remove(0);
            move |selector| reply.field(selector).cloned().unwrap()
        })
    };
    assert_eq!([statistics(), statistics()], [[2, 2, 1].map(Data::Integer), [1, 0, 0].map(Data::Integer)]);

    assert_eq!(agent.reasons(12, &[string(2016, "AB")]), [2055, 3008]);
    assert_eq!(agent.reasons(12, &[string(2016, "AB"), integer(1007, 1)]), [0]);
    assert_eq!(agent.reasons(13, &[string(2016, "AB*")]), [2085, 3008]);
    assert_eq!(agent.reasons(42, &[string(3501, "*")]), [3065, 3008]);
    let own = agent.run(
        85,
        &[(7007, Data::Bytes(Vec::new())), (1024, Data::Filter(2, Data::count(std::process::id()).into()))],
    );
    assert_eq!((own.len(), own[0].field(1)), (2, Some(&Data::Integer(25))));
}

#[test]
fn bytes_written_by_hand_in_big_endian_are_understood() {
    let qmgr = site().qmgr("QM", "");
    let agent = Agent::new(&qmgr);
    let words: [i32; 14] = [1, 36, 1, 2, 1, 1, 0, 0, 1, 5, 20, 1001, 1, 31];
    let mut request = Message::new(words.map(i32::to_be_bytes).concat()).with(|md| {
        (md.format, md.encoding, md.reply_to_queue) = (pcf::ADMIN_FORMAT, 273, agent.replies.name().field());
    });
    agent.connection.put1(COMMAND_QUEUE, "", &mut request, PutOptions::empty()).unwrap();
    let little = |words: &[i32]| words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>();
    let expected = [
        little(&[2, 36, 1, 2, 1, 1, 0, 0, 2, 4, 68, 2015, 1208, 48]),
        format!("{:48}", "QM").into(),
        little(&[3, 16, 31, 940]),
    ];
    assert_eq!(agent.replies.get(waiting()).unwrap().message.body, expected.concat());
}

#[test]
fn escape_runs_mqsc() {
    let qmgr = site().qmgr("QM", "");
    let agent = Agent::new(&qmgr);
    for (text, command, reason, part) in [
        ("DEF QL(E)", 11, 0, "AMQ8006I"),
        ("DIS QL(E) MAXDEPTH", 13, 0, "MAXDEPTH(5000)"),
        ("DEF QL(", 38, 3097, "AMQ8405I"),
    ] {
        let reply = agent.run(38, &[integer(1017, 1), string(3014, text)]).remove(0);
        assert_eq!(
            (reply.command, reply.reason, reply.field(1017)),
            (command, reason, Some(&Data::Integer(1)))
        );
        assert_contains(format!("{:?}", reply.field(3014)), part);
    }
}

#[test]
fn a_malformed_request_gets_its_reason() {
    let qmgr = site().qmgr("QM", "");
    let agent = Agent::new(&qmgr);
    let good =
        Pcf::new(kind::COMMAND, 13, vec![string(2016, "X"), (1002, Data::Integers(vec![3]))]).to_message();
    let patched = |word: usize, value: i32| {
        let mut bytes = good.body.to_vec();
        bytes[4 * word..4 * word + 4].copy_from_slice(&value.to_le_bytes());
        Message { body: bytes.into(), ..good.clone() }
    };
    let cases = [
        (0, 9, 3001),
        (1, 35, 3002),
        (2, 9, 3003),
        (3, 9999, 3007),
        (4, 2, 3004),
        (8, i32::MAX, 3016),
        (8, 1, 3016),
        (9, 99, 3013),
    ];
    let more = [
        (10, i32::MAX, 3010),
        (10, -4, 3010),
        (11, 2999, 3015),
        (12, 4242, 3049),
        (13, i32::MAX, 3010),
        (18, i32::MAX, 3028),
    ];
    for (word, value, reason) in cases.into_iter().chain(more) {
        let replies = agent.send(patched(word, value));
        assert_eq!(
            replies.iter().map(|reply| (reply.completion, reply.reason)).collect::<Vec<_>>(),
            [(2, reason), (2, 3008)],
            "word {word}"
        );
    }
    assert_eq!(agent.send(text("DISPLAY QMGR"))[0].reason, 3023);
    assert_eq!(
        agent.run(8, &[string(2016, "X"), integer(20, 1), integer(3, 1)])[0].fields,
        [integer(1012, 3)]
    );
    assert_eq!(agent.reasons(11, &[string(2016, "X"), integer(20, 1), integer(6, 10)]), [4005, 3008]);

    let mut random = StdRng::seed_from_u64(1);
    for _ in 0..300 {
        let request = patched(random.random_range(0..20), random.random_range(-30..220));
        let cut = request.body.slice(..random.random_range(60..=request.body.len()));
        assert!(agent.send(Message { body: cut, ..request }).last().unwrap().is_last);
    }
}

#[test]
fn a_persistent_command_runs_once_however_the_queue_manager_is_killed() {
    let (qmgr, connection) = connected("DEF QL(REPLIES); ALTER QL(SYSTEM.ADMIN.COMMAND.QUEUE) GET(DISABLED)");
    for number in 0..600 {
        let request = Pcf::new(kind::COMMAND, 11, vec![string(2016, &format!("Q{number}")), integer(20, 1)])
            .to_message();
        put1(
            &connection,
            COMMAND_QUEUE,
            request.persistent(true).with(|md| md.reply_to_queue = Text::new("REPLIES")),
        )
        .unwrap();
    }
    qmgr.mqsc("ALTER QL(SYSTEM.ADMIN.COMMAND.QUEUE) GET(ENABLED)");
    for _ in 0..8 {
        qmgr.kill();
        qmgr.start();
    }
    qmgr.wait_for("QLOCAL(Q599)", "TYPE", "QLOCAL");
    assert_eq!(qmgr.mqsc("DISPLAY QL(Q*)").matches("AMQ8409I").count(), 600);
    let replies = qmgr.connect().open("REPLIES", INPUT).unwrap().get_many(now(), 1000).unwrap();
    assert!(replies.len() >= 590 && replies.iter().all(|got| Pcf::decode(&got.message).unwrap().reason == 0));
}

fn random_command(random: &mut StdRng) -> Command {
    let class = *Class::STORED[..Class::Chlauth as usize].choose(random).unwrap();
    let kind = *class.kinds().collect::<Vec<_>>().choose(random).unwrap();
    let verbs =
        [Verb::Define, Verb::Define, Verb::Define, Verb::Alter, Verb::Alter, Verb::Delete, Verb::Display];
    let verb = if class == Class::Qmgr { Verb::Alter } else { *verbs.choose(random).unwrap() };
    let mut name =
        || if class == Class::Qmgr { String::new() } else { format!("{kind}.{}", random.random_range(0..2)) };
    let (mut command, like) = (Command { kind: Some(kind), ..Command::new(verb, class, &name()) }, name());
    if verb == Verb::Delete && class != Class::Queue {
        command.kind = class.only_kind();
    }
    if verb == Verb::Define {
        command = command.with(Parameter::Replace, random.random_bool(0.5));
        command.parameters.extend(random.random_bool(0.3).then(|| (Parameter::Like, like.into())));
    }
    for &(attr, _) in kind
        .attributes()
        .iter()
        .filter(|(attr, _)| attr.is_settable(kind) && matches!(verb, Verb::Define | Verb::Alter))
    {
        // These would keep the commands or their replies from getting through.
        let is_vital = class == Class::Qmgr && ["MAXHANDS", "MAXUMSGS"].contains(&attr.into());
        if !is_vital && random.random_bool(0.4) {
            command.settings.push((attr, other_value(attr, kind, random)));
        }
    }
    command
}

#[test]
fn the_mqsc_and_pcf_forms_of_a_command_have_the_same_effect() {
    let (by_text, by_pcf) = (site().qmgr("QM", ""), site().qmgr("QM", ""));
    let (agent, mut random) = (Agent::new(&by_pcf), StdRng::seed_from_u64(7));
    let commands: Vec<Command> = (0..800).map(|_| random_command(&mut random)).collect();
    let script: Vec<String> =
        commands.iter().map(|command| weir_mqsc::write_items(command).join(" ")).collect();
    let replies = by_text.site.run_with(&["weir", "mqsc", "QM", "--json"], script.join("\n")).out;
    let mut succeeded = 0;
    for ((command, text), line) in commands.iter().zip(&script).zip(replies.lines()) {
        let reason = agent.send(command.to_pcf().unwrap().to_message())[0].reason;
        assert_eq!(
            serde_json::from_str::<serde_json::Value>(line).unwrap()["reason"],
            reason,
            "{text}: {line}"
        );
        succeeded += usize::from(reason == 0);
    }
    assert!(replies.lines().count() == 800 && succeeded > 300, "{succeeded}");
    assert_eq!(dump(&by_text, &["-a"]), dump(&by_pcf, &["-a"]));
}

#[test]
fn requests_mean_what_monitoring_tools_take_them_to_mean() {
    let qmgr =
        site().qmgr("QM", "SET AUTHREC PROFILE(Q) OBJTYPE(QUEUE) GROUP('g') AUTHADD(GET, PUT, BROWSE)");
    let agent = Agent::new(&qmgr);
    assert_eq!(
        agent.run(18, &[string(2016, "NO*")])[0].fields,
        [(3011, Data::Texts(Vec::new())), (1261, Data::Integers(Vec::new()))]
    );
    let revoke_all = [
        string(3067, "Q"),
        integer(1016, 1),
        (3066, Data::Texts(vec!["g".into()])),
        (1117, Data::Integers(vec![-1, 2])),
    ];
    assert_eq!(agent.reasons(90, &revoke_all), [0]);
    assert_eq!(
        agent.run(87, &[integer(1228, 33), string(3067, ""), integer(1016, 1001)])[0].field(1115),
        Some(&Data::Integers(vec![0]))
    );
    let id = agent.run(176, &[string(3152, "SYSTEM.DEFAULT.SUB")])[0].field(7016).cloned().unwrap();
    assert_eq!(agent.run(176, &[(7016, id)])[0].field(3152), Some(&Data::Text("SYSTEM.DEFAULT.SUB".into())));
    assert_eq!(agent.reasons(13, &[string(2016, "*"), integer(15, 7)]), [3014, 3008]);
    assert_eq!(
        agent.reasons(13, &[string(2016, "*"), (3, Data::Filter(2, Data::Text("1".into()).into()))]),
        [3150, 3008]
    );
}

#[test]
fn p1_a_request_may_be_in_ebcdic_and_big_endian() {
    let (_qmgr, connection) = connected("DEFINE QLOCAL(REPLIES); DEFINE QLOCAL(Q) MAXDEPTH(7)");
    let mut request = Pcf::new(pcf::kind::COMMAND, 13, vec![string(2016, "Q")]).to_message();
    request.descriptor.reply_to_queue = weir_client::Text::new("REPLIES");
    weir_client::convert::message(&mut request, weir_client::convert::Form { ccsid: 500, encoding: 273 })
        .unwrap();
    assert_eq!(request.body[56], 0xd8);
    put1(&connection, "SYSTEM.ADMIN.COMMAND.QUEUE", request).unwrap();
    let reply = connection.open("REPLIES", INPUT).unwrap().get(waiting()).unwrap();
    assert_eq!(Pcf::decode(&reply.message).unwrap().field(15), Some(&Data::Integer(7)));
}
