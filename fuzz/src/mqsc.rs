//! A script, whose commands are run.

use weir_mqsc::{Script, display_record, expected_after, parse_all, write_items};
use weir_objects::{Class, Command, FORMS, Object, Verb};

use crate::fixture::with_qmgr;

pub fn run(input: &[u8]) {
    expected_after(&String::from_utf8_lossy(input));
    let parsed = Script::new(input).commands().filter_map(|statement| statement.ok()?.parse().ok());
    let commands: Vec<_> = parsed.collect();
    if commands.is_empty() {
        return;
    }
    with_qmgr(async |qmgr| {
        for command in &commands {
            let reply = qmgr.run(command);
            reply.records.iter().for_each(|record| drop(display_record(record)));
            if command.verb == Verb::Define && reply.failure().is_none() {
                check_dump(command);
            }
        }
    });
}

fn check_dump(command: &Command) {
    let text = write_items(command).join(" ");
    let again = parse_all(&text).unwrap_or_else(|error| panic!("{text:?} does not parse: {error}"));
    assert_eq!(again.iter().map(|command| write_items(command).join(" ")).collect::<Vec<_>>(), [text]);
}

/// Every command, and a definition of each kind of object with all its attributes.
pub fn commands() -> Vec<String> {
    let bare = FORMS.iter().flat_map(|form| {
        let parameters = form.parameters.iter().map(|parameter| {
            let value = parameter.syntax().words().first().map_or("1", |(word, _)| word);
            format!("{}({value})", parameter.keyword())
        });
        let start = format!("{} {}", form.verb, form.class);
        [format!("{start}(Q) {}", parameters.collect::<Vec<_>>().join(" ")), format!("{start}(*)"), start]
    });
    let whole = Class::STORED.iter().flat_map(|class| class.kinds()).map(|kind| {
        let settings = Object::new(kind, "N").whole_record().values;
        let settings = settings.into_iter().filter(|(attr, _)| attr.is_settable(kind)).collect();
        write_items(&Command { kind: Some(kind), settings, ..Command::new(Verb::Define, kind.class(), "N") })
            .join(" ")
    });
    let written = [
        "* a comment\r\ndef ql('it''s') +\n  descr('a -\n b'); dis q(*) where(curdepth gt 0) all\nend",
        "DEFINE QLOCAL(N) LIKE(Q) REPLACE\nALTER QLOCAL(N) USAGE(XMITQ) FORCE\nCLEAR QLOCAL(N)\nDELETE QLOCAL(N) PURGE",
        "DEFINE TOPIC(U) TOPICSTR('a/b/c')\nDEFINE SUB(V) TOPICOBJ(U) TOPICSTR('+') DESTCLAS(MANAGED)\nDELETE SUB(V)",
        "DEFINE NAMELIST(L) NAMES(A,B)\nDISPLAY NAMELIST(L) WHERE(NAMES CT 'A')\nDISPLAY TPSTATUS('#') TYPE(SUB)",
        "SET AUTHREC PROFILE('Q.**') OBJTYPE(QUEUE) GROUP('g') AUTHADD(PUT,GET)\nDISPLAY AUTHREC",
        "SET CHLAUTH('C*') TYPE(SSLPEERMAP) SSLPEER('CN=a*,O=b') ADDRESS('10.1-9.*') MCAUSER('u')",
        "SET CHLAUTH('*') TYPE(BLOCKADDR) ADDRLIST('::1','1.2.3.4')\nDISPLAY CHLAUTH(D) MATCH(RUNCHECK) ADDRESS('1.2.3.4') QMNAME(B)",
    ];
    bare.chain(whole).chain(written.map(String::from)).collect()
}

pub fn samples() -> Vec<Vec<u8>> {
    let utf_16 = "\u{feff}DISPLAY QMGR\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    commands().into_iter().map(String::into_bytes).chain([utf_16]).collect()
}
