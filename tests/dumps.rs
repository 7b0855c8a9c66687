//! dmpmqcfg, `weir apply` and `weir mqsc --check`.

use std::fs;

use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use weir_harness::Output;
use weir_objects::{Attr, Class, Command, Kind, Parameter, Syntax, Value, Verb};

use crate::*;

#[track_caller]
pub fn dump(qmgr: &Qmgr, flags: &[&str]) -> String {
    qmgr.site.run(&[&["dmpmqcfg", "-m", &qmgr.name], flags].concat()).ok()
}

/// A valid value that is not the default, if the attribute can have one.
pub fn other_value(attr: Attr, kind: Kind, random: &mut StdRng) -> Value {
    let syntax = attr.row(kind).unwrap().syntax;
    let mut candidate = || {
        let number = random.random_range(0..100_000);
        let word = syntax.words().choose(random).map(|&(_, number)| number);
        let text = |length| {
            format!("{number} it's, (é);+").chars().take(length).collect::<String>().trim_end().to_owned()
        };
        match syntax {
            _ if attr == Attr::DESTCLAS => attr.default(kind).unwrap().clone(),
            Syntax::Number { min, max, .. } if min <= max => random.random_range(min..=max).into(),
            Syntax::Number { .. } | Syntax::Flag => word.unwrap().into(),
            _ if attr == Attr::ADDRESS => format!("10.{}.*", number % 256).into(),
            _ if matches!(attr, Attr::SSLPEER | Attr::SSLCERTI) => format!("CN={number}").into(),
            _ if attr == Attr::SELECTOR => format!("a = 'it''s {number}'").into(),
            _ if attr == Attr::TOPICOBJ => "SYSTEM.BASE.TOPIC".into(),
            _ if attr == Attr::SSLPEER => format!("CN={number}").into(),
            _ if attr == Attr::ADDRLIST => Value::Texts(vec![format!("10.{}.*", number % 256)]),
            Syntax::Text(length) | Syntax::Secret(length) => text(length).into(),
            Syntax::Name => format!("n/{number}").into(),
            Syntax::Names => Value::Texts(vec![format!("n{number}"), "M".into()]),
            Syntax::Texts(length) => Value::Texts(vec![text(length), "two".into()]),
            Syntax::Choices(_) | Syntax::Numbers => Value::Numbers(word.into_iter().collect()),
            Syntax::Hex(length) => Value::Bytes(vec![number as u8; length]),
        }
    };
    (0..50)
        .map(|_| candidate())
        .find(|value| Some(value) != attr.default(kind))
        .unwrap_or_else(|| attr.default(kind).unwrap().clone())
}

/// Every kind with every attribute changed. Of a pair that exclude each other, `left_out` is.
fn everything(name: &str, left_out: [Attr; 2], random: &mut StdRng) -> String {
    let command = |kind: Kind| {
        let (class, name) = (kind.class(), format!("{name}.{kind}"));
        let mut command = match class {
            Class::Qmgr => Command::new(Verb::Alter, class, ""),
            Class::Chlauth => {
                Command::new(Verb::Set, class, if kind == Kind::BlockAddr { "*" } else { &name })
            }
            _ => Command::new(Verb::Define, class, &name).with(Parameter::Replace, true),
        };
        let settable = kind.attributes().iter().map(|&(attr, _)| attr).filter(|attr| attr.is_settable(kind));
        let is_left_out = |attr: &Attr| left_out.contains(attr) && kind != Kind::Topic;
        command.settings = settable
            .map(|attr| (attr, if is_left_out(&attr) { "".into() } else { other_value(attr, kind, random) }))
            .collect();
        weir_mqsc::write_items(&Command { kind: Some(kind), ..command }).join(" ") + "\n"
    };
    Class::STORED
        .iter()
        .filter(|&&class| class != Class::Authrec)
        .flat_map(|class| class.kinds())
        .map(command)
        .collect()
}

#[test]
fn a_dump_replays_to_the_same_dump() {
    let mut random = StdRng::seed_from_u64(3);
    let script = [
        "DEF QL(A.BEFORE) DEFPSIST(NO); DEF QL(Z.BEFORE); ALTER QL(SYSTEM.DEFAULT.LOCAL.QUEUE) MAXDEPTH(9); DEF QL(A.AFTER)
         SET AUTHREC PROFILE('app.**') OBJTYPE(QUEUE) PRINCIPAL('u@D') GROUP('g') AUTHADD(ALLMQI, DSP) AUTHRMV(SET)
         SET AUTHREC OBJTYPE(QMGR) GROUP('g') AUTHADD(NONE); SET AUTHREC PROFILE('@class') OBJTYPE(TOPIC) GROUP('g') AUTHADD(CRT)\n"
            .into(),
        everything("X", [Attr::CLUSNL, Attr::REPOSNL], &mut random),
        everything("Y", [Attr::CLUSTER, Attr::REPOS], &mut random),
    ];
    let original = site().qmgr("QM", &script.concat());
    let without_comments = |text: String| {
        text.lines()
            .filter(|line| {
                !line.starts_with('*')
                    && !line.contains("PASSWORD(")
                    && !line.contains("PWD(")
                    && !line.contains("INITKEY(")
                    && !line.contains("SSLCRYP(")
            })
            .collect::<Vec<_>>()
            .join("\n")
    };
    let whole = dump(&original, &["-a"]);
    assert_contains(&whole, "* LDAPPWD is set, and must be set again after a replay.");
    assert_contains(&whole, "AUTHADD(BROWSE,DSP,GET,INQ,PASSALL,PASSID,PUT,SETALL,SETID)");
    for flags in [&["-a"][..], &[], &["-o", "1line"], &["-a", "-o", "2line"]] {
        let copy = site().qmgr("OTHER", &dump(&original, flags));
        assert_eq!(without_comments(dump(&copy, &["-a"])), without_comments(whole.clone()), "{flags:?}");
    }
}

#[test]
fn a_dump_can_be_narrowed() {
    let (qmgr, connection) = connected(
        "DEF QL(A1) MAXDEPTH(1); DEF QL(B); DEF PROCESS(A2); SET AUTHREC PROFILE(A1) OBJTYPE(QUEUE) GROUP('g') AUTHADD(PUT)",
    );
    let _temporary = connection.open("SYSTEM.DEFAULT.MODEL.QUEUE", OUTPUT).unwrap();
    let lines = |flags| dump(&qmgr, flags).lines().skip(1).map(String::from).collect::<Vec<_>>();
    assert_eq!(
        lines(&["-t", "queue", "-n", "A*", "-x", "object", "-o", "1line"]),
        ["DEFINE QLOCAL('A1') DEFPSIST(YES) MAXDEPTH(1) REPLACE"]
    );
    assert_eq!(lines(&["-o", "setmqaut"]), ["setmqaut -m QM -n 'A1' -t queue -g 'g' +put"]);
    qmgr.mqsc("DELETE QL(A1)");
    assert!(lines(&["-x", "authrec"]).is_empty());
}

fn with_script(site: &Site, words: &[&str], script: &str) -> Output {
    fs::write(site.file("script.mqsc"), script).unwrap();
    site.run(&[words, &[site.file("script.mqsc").to_str().unwrap()]].concat())
}

#[test]
fn apply_is_all_or_nothing_and_can_be_run_again() {
    let (qmgr, connection) = connected("DEF QL(KEPT) DESCR('old'); DEF QL(STRAY); DEF QL(EMPTY)");
    put_all(&connection, "STRAY", &["precious"]);
    let apply = |flags: &[&str], script: &str| {
        with_script(&qmgr.site, &[&["weir", "apply"], flags, &["QM"]].concat(), script)
    };
    let script = "DEF QL(KEPT) MAXDEPTH(7)\nDEF QL(NEW)\nALTER QL(SYSTEM.DEFAULT.LOCAL.QUEUE) DEFPRTY(3)\nDELETE QL(EMPTY)\n\
                  SET CHLAUTH(C) TYPE(ADDRESSMAP) ADDRESS('*') USERSRC(NOACCESS)\nSTOP LISTENER(SYSTEM.DEFAULT.LISTENER.TCP)\n";
    let before = dump(&qmgr, &["-a"]);
    let planned = apply(&["--dry-run"], script).ok();
    assert_contains(
        &planned,
        "Change QLOCAL(KEPT): DESCR('old') -> DESCR(' '), MAXDEPTH(5000) -> MAXDEPTH(7)\nCreate QLOCAL(NEW)\n",
    );
    assert_contains(&planned, "Changes that would be made: 4.");
    for (flags, ending, complaint) in [
        (&[][..], "ALTER QL(MISSING) MAXDEPTH(1)", "There is no QLOCAL MISSING. (line 7)"),
        (&[], "DEF QL(X) BAD", "Line 7, column 11"),
        (&[], "START CHANNEL(TYPO)", "There is no CHANNEL TYPO"),
        (&[], "SET CHLAUTH('*') TYPE(BLOCKUSER) ACTION(REMOVEALL)", "needs --prune"),
        (&[], "CLEAR QL(STRAY)", "cannot be applied"),
        (&["--prune"], "DELETE QL(STRAY) PURGE", "STRAY has a depth of 1"),
    ] {
        let output = apply(flags, &format!("{script}{ending}"));
        assert_eq!(output.code, 10);
        assert_contains(output.out, complaint);
    }
    assert_eq!(dump(&qmgr, &["-a"]), before);

    assert_contains(apply(&[], script).ok(), "Changes made: 4.");
    assert_eq!(
        apply(&[], script).ok(),
        "WEIR0026W: Without --prune nothing is deleted. QLOCAL(EMPTY) stays.\nNothing was changed.\n"
    );
    assert_eq!(qmgr.shown("QL(NEW)", "DEFPRTY").unwrap(), "0");
    qmgr.mqsc("CLEAR QL(STRAY)");
    assert_eq!(
        apply(&["--prune"], script).ok(),
        "Delete QLOCAL(EMPTY)\nDelete QLOCAL(STRAY)\nChanges made: 2.\n"
    );
    let grant = |list| {
        apply(&["--prune"], &format!("{script}SET AUTHREC OBJTYPE(QMGR) GROUP(G) AUTHADD({list})")).ok()
    };
    grant("INQ, SET");
    assert_contains(grant("INQ"), "AUTHLIST(INQ,SET) -> AUTHLIST(INQ)");
}

#[test]
fn check_needs_no_queue_manager() {
    let site = site();
    let script = "DEF QL(A) DEFPSIST(NO)\nDEF QL(B) MAXDEPHT(1)\nDEF CHL(C) CHLTYPE(RCVR) SCYEXIT('x')\nDEF QL(A)\nALTER QL(ELSEWHERE) CLUSTER(K)\n";
    let output = with_script(&site, &["weir", "mqsc", "--check"], script);
    let findings: Vec<_> =
        output.out.lines().map(|line| line.split_once(".mqsc:").map_or(line, |(_, rest)| rest)).collect();
    let expected = [
        "1: warning: WEIR0003W",
        "2:11: error: MAXDEPHT",
        "3: error: WEIR0002W",
        "4: error: AMQ8150E",
        "5: warning: WEIR0001W",
        "Commands: 5. Errors: 3. Warnings: 2.",
    ];
    assert!(
        output.code == 10
            && findings.len() == 6
            && findings.iter().zip(expected).all(|(line, start)| line.starts_with(start)),
        "{findings:#?}"
    );
    assert_contains(
        with_script(&site, &["weir", "mqsc", "--check"], "ALTER QMGR CHLAUTH(DISABLED)").ok(),
        "Warnings: 1.",
    );
    let sender = "DEF CHL(S) CHLTYPE(SDR) XMITQ(X) CONNAME('host:1414')";
    assert_contains(
        with_script(&site, &["weir", "mqsc", "--check"], sender).out,
        "must be a list of host(port)",
    );
}
