//! A message's data as MQ headers, an MQRFH2's properties, and something to convert. The first four
//! bytes choose its format, its form, the form that it is converted to, and the caller's buffer.

use weir_dlq_handler::Letter;
use weir_types::convert::{self, Form};
use weir_types::headers::{Addressed, Trigger};
use weir_types::properties::PropertyForm;
use weir_types::{Got, Message, Properties, PutStamp, Text, format};

use crate::fixture::{QMGR, QUEUE, messages};

const FORMATS: [&str; 12] = [
    "MQHRF2", "MQXMIT", "MQDEAD", "MQHMDE", "MQSTR", "MQTRIG", "MQHRF", "MQHEPCF", "MQHWIH", "MQIMS",
    "MQCICS", "MQPCF",
];
pub const FORMS: [(i32, i32); 8] =
    [(1208, 546), (1208, 273), (819, 546), (500, 785), (1200, 273), (1200, 546), (943, 546), (0, 0)];

pub fn form(choice: u8) -> Form {
    let (ccsid, encoding) = FORMS[usize::from(choice) % FORMS.len()];
    Form { ccsid, encoding }
}

pub fn run(input: &[u8]) {
    let [format, from, to, buffer, ref body @ ..] = *input else { return };
    let message = Message::new(body.to_vec()).with(|it| {
        it.format = Text::new(FORMATS[usize::from(format) % FORMATS.len()]);
        Form { ccsid: it.ccsid, encoding: it.encoding } = form(from);
    });
    check_properties(&message);
    check_properties(&message.clone().property("beside", 1).expect("the name is valid"));
    let mut absorbed = message.clone();
    absorbed.absorb_extension();
    absorbed.with_extension();
    Trigger::from_message(&message).map(|trigger| trigger.to_characters(QMGR));
    Addressed::from_transmission(&message).map(|addressed| addressed.to_transmission_data());

    let bytes_max = if buffer == 0 { usize::MAX } else { usize::from(buffer) * 4 };
    let mut got = Got { message, length: body.len() as u32, token: 0, is_from_qmgr: false, warning: None };
    Letter::from(got.clone()).original();
    got.message.body.truncate(bytes_max);
    convert::got(&mut got, form(to), bytes_max);
    assert!(got.message.body.len() <= bytes_max);
}

/// A get is judged by the lengths in the shape, before the message is read.
fn check_properties(message: &Message) {
    let (shape, is_sound) = (message.shape(), message.check_headers().is_ok());
    assert!(message.headers_length() <= message.body.len());
    for form in [PropertyForm::Apart, PropertyForm::Header, PropertyForm::Dropped] {
        let changed = message.clone().in_form(form);
        assert_eq!(
            changed.body.len() as u32,
            form.length(message.body.len() as u32, shape.as_ref()),
            "{form:?}"
        );
        if is_sound && form != PropertyForm::Dropped {
            assert_eq!(sorted(&changed.all_properties()), sorted(&message.all_properties()), "{form:?}");
        }
    }
}

/// As text, since a value may be NaN.
fn sorted(properties: &Properties) -> Vec<String> {
    let mut all: Vec<_> = properties.iter().map(|property| format!("{property:?}")).collect();
    all.sort();
    all
}

/// A header of any format that starts as an MQRFH2 does, with text after it.
fn generic(length: i32) -> Vec<u8> {
    let numbers = [1, length, 546, 1208].map(i32::to_le_bytes).concat();
    let mut header = [b"ANY ", &numbers[..], b"MQSTR   "].concat();
    header.resize(length as usize, 0);
    [&header, &b"text"[..]].concat()
}

pub fn samples() -> Vec<Vec<u8>> {
    let mut all = messages();
    for message in messages() {
        let addressed = Addressed { queue: QUEUE, qmgr: QMGR, message: message.clone() };
        all.push(Message::new(addressed.to_transmission_data()).with(|it| it.format = format::TRANSMISSION));
        all.extend([addressed.to_dead_letter(2053, PutStamp::NONE), message.with_extension()]);
    }
    all.push(
        Message::new([b"TM  \x01\0\0\0", &[b' '; 676][..]].concat()).with(|it| it.format = format::TRIGGER),
    );
    let others = FORMATS[6..].iter().zip([40, 68, 120, 84, 180, 36]);
    all.extend(
        others.map(|(name, length)| Message::new(generic(length)).with(|it| it.format = Text::new(name))),
    );
    let in_form = |mut message: Message, choice: u8| {
        let format = FORMATS.iter().position(|name| Text::new(name) == message.descriptor.format)?;
        convert::message(&mut message, form(choice)).ok()?;
        Some([&[format as u8, choice, choice + 1, 0], &message.body[..]].concat())
    };
    all.iter().flat_map(|message| (0..4).filter_map(|choice| in_form(message.clone(), choice))).collect()
}
