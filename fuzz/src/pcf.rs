//! A message for the command server. Its first byte chooses its byte order and code page.

use weir_objects::{Class, Record};
use weir_simulator::Qmgr;
use weir_types::Message;
use weir_types::convert::{self, Form};
use weir_types::pcf::{ADMIN_FORMAT, Data, Pcf, kind, selector};

use crate::fixture::with_qmgr;
use crate::headers::{FORMS, form};

pub fn run(input: &[u8]) {
    let Some((&choice, body)) = input.split_first() else { return };
    let Form { ccsid, encoding } = form(choice);
    let message = Message::new(body.to_vec())
        .with(|it| (it.format, it.ccsid, it.encoding) = (ADMIN_FORMAT, ccsid, encoding));
    let _ = convert::message(&mut message.clone(), form(choice >> 4));
    let Ok(pcf) = Pcf::decode(&message) else { return };
    // The first trip drops a list's texts if all are empty.
    let again = Pcf::decode(&pcf.to_message()).expect("what is written can be read");
    assert_eq!((again.fields.len(), Pcf::decode(&again.to_message())), (pcf.fields.len(), Ok(again.clone())));
    Record::from_fields(Class::Queue, &pcf.fields);
    if weir_objects::pcf::decode(&pcf).is_ok() {
        let origin = Qmgr::administrator().origin;
        let (replies, _) = with_qmgr(async |qmgr| weir_admin::answer_request(qmgr, &message, origin));
        assert!(!replies.is_empty() && replies.iter().all(|reply| Pcf::decode(reply).is_ok()));
    }
}

pub fn samples() -> Vec<Vec<u8>> {
    let scripts = crate::mqsc::commands();
    let commands = scripts.iter().flat_map(|script| weir_mqsc::parse_all(script).unwrap_or_default());
    let escape = vec![
        (selector::ESCAPE_TYPE, Data::Integer(1)),
        (selector::ESCAPE_TEXT, Data::Text("DIS Q(Q)".into())),
    ];
    let members =
        [Data::Integer64(1), Data::Integers64(vec![1]), Data::Filter(2, Data::Bytes(vec![1]).into())];
    let group = vec![(1, Data::Group((1..).zip(members).collect()))];
    let all = commands.filter_map(|command| command.to_pcf());
    let all = all.chain([Pcf::new(kind::COMMAND, 38, escape), Pcf::new(kind::EVENT, 1, group)]);
    let in_form = |(pcf, choice): (Pcf, u8)| {
        let mut message = pcf.to_message();
        let choice = if convert::message(&mut message, form(choice)).is_ok() { choice } else { 0 };
        [&[choice], &message.body[..]].concat()
    };
    all.zip((0..FORMS.len() as u8).cycle()).map(in_form).collect()
}
