//! Properties, and the MQRFH2.

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use weir_client::headers::DeadLetterHeader;
use weir_client::properties::{
    CopyOptions, PROPERTY_COUNT_MAX, Property, PropertyDescriptor, PropertyForm, name,
};

use super::*;

const BIG_ENDIAN: i32 = 273;

/// A big-endian MQRFH2 in front of `inner`.
fn under_rfh2(folders: &[&str], inner: Message) -> Message {
    under_encoded_rfh2(&folders.iter().map(|folder| folder.as_bytes()).collect::<Vec<_>>(), 1208, inner)
}

fn under_encoded_rfh2(folders: &[&[u8]], ccsid: i32, inner: Message) -> Message {
    let pair = |folder: &&[u8]| {
        let padded = [*folder, &b"   "[..folder.len().wrapping_neg() % 4]].concat();
        [&(padded.len() as i32).to_be_bytes()[..], &padded].concat()
    };
    let (pairs, md) = (folders.iter().flat_map(pair).collect::<Vec<_>>(), inner.descriptor);
    let [before, after] = [&[2, 36 + pairs.len() as i32, md.encoding, 819][..], &[0, ccsid]]
        .map(|fields| fields.iter().flat_map(|field| field.to_be_bytes()).collect::<Vec<_>>());
    let body = [b"RFH ", &before[..], &md.format.0, &after, &pairs, &inner.body].concat();
    Message::described(Descriptor { format: format::RFH2, encoding: BIG_ENDIAN, ccsid: 1208, ..md }, body)
}

fn names(properties: &Properties) -> String {
    properties.iter().map(|(full, _)| name::short(full)).collect::<Vec<_>>().join(" ")
}

/// The names of the properties beside the data, and of those in it.
fn places(got: &Got) -> [String; 2] {
    assert_eq!(got.length as usize, got.message.body.len());
    let inside = Message { properties: Properties::NONE, ..got.message.clone() }.all_properties();
    [names(&got.message.properties), names(&inside)]
}

#[test]
fn all_ten_types_and_their_descriptors_outlast_a_restart_and_an_mqrfh2() {
    let (qmgr, connection) = connected("DEF QL(Q)");
    let values: [PropertyValue; 10] = [
        PropertyValue::Null,
        true.into(),
        vec![0, 255].into(),
        i8::MIN.into(),
        i16::MAX.into(),
        (-7).into(),
        i64::MIN.into(),
        0.1f32.into(),
        1e300.into(),
        " <é> & '\n".into(),
    ];
    let mut message =
        text("data").property("JMSType", "order").unwrap().property("shop.till.number", 4).unwrap();
    for (index, value) in values.into_iter().enumerate() {
        let copy = CopyOptions::from_bits_retain(index as u32);
        let descriptor =
            PropertyDescriptor { support: PropertyDescriptor::REQUIRED, is_user_context: index == 2, copy };
        message.properties.insert(&format!("p{index}"), Property { value, descriptor }).unwrap();
    }
    put1(&connection, "Q", message.clone()).unwrap();
    qmgr.kill();
    qmgr.start();
    let queue = qmgr.connect().open("Q", ANY_USE).unwrap();
    let mut with_header = queue.get(now()).unwrap().message;
    assert_eq!((with_header.descriptor.format, with_header.properties.len()), (format::RFH2, 0));
    assert_contains(
        String::from_utf8_lossy(&with_header.body),
        "<shop content='properties'><till><number dt='i4'>4</number></till></shop>",
    );
    queue.put(&mut with_header).unwrap();
    let got = queue.get(now().with_properties()).unwrap().message;
    assert_eq!(
        (got.properties, got.descriptor.format, got.body),
        (message.properties, format::STRING, message.body)
    );
}

#[test]
fn m52_m53_propctl_and_the_handle_decide_where_properties_go() {
    let (qmgr, connection) = connected("DEF QL(Q); DEF QA(PLAIN) TARGET(Q) PROPCTL(NONE)");
    let queue = connection.open("Q", ANY_USE).unwrap();
    let through = |name: &str, get: GetRequest| {
        queue.put(&mut text("data").property(name, 1).unwrap()).unwrap();
        places(&queue.get(get).unwrap()).map(|names| !names.is_empty())
    };
    let (beside, inside, gone) = ([true, false], [false, true], [false, false]);
    for (control, with_handle, known, unknown) in [
        ("COMPAT", beside, inside, gone),
        ("ALL", beside, inside, inside),
        ("NONE", beside, gone, gone),
        ("FORCE", inside, inside, inside),
    ] {
        qmgr.mqsc(&format!("ALTER QL(Q) PROPCTL({control})"));
        let found = [through("a", now().with_properties()), through("a", now()), through("shop.a", now())];
        assert_eq!(found, [with_handle, known, unknown], "{control}");
    }
    queue.put(&mut text("data").property("a", 1).unwrap()).unwrap();
    assert_eq!(drain(&connection.open("PLAIN", INPUT).unwrap()), ["data"]);
}

#[test]
fn m54_options_override_the_queue_and_what_is_no_property_stays_in_the_data() {
    let (_qmgr, connection) = connected("DEF QL(Q) PROPCTL(FORCE)");
    let queue = connection.open("Q", ANY_USE).unwrap();
    let other = "<psc><Command>RegSub</Command></psc>";
    let mut message =
        under_rfh2(&["<usr><a>old</a><b>2</b></usr>", other], text("data")).property("a", "new").unwrap();
    queue.put(&mut message).unwrap();
    let browse = |option| queue.get(request(GetOptions::BROWSE_FIRST | option).with_properties()).unwrap();
    assert_eq!(places(&browse(GetOptions::PROPERTIES_IN_HANDLE)), ["a b", ""]);
    assert_eq!(places(&browse(GetOptions::PROPERTIES_COMPATIBILITY)), ["", "a b"]);
    assert_eq!(
        browse(GetOptions::PROPERTIES_FORCE_MQRFH2).message.all_properties().get("a"),
        Some(&"new".into())
    );
    let stripped = browse(GetOptions::NO_PROPERTIES);
    assert_eq!(
        (places(&stripped), stripped.message.body),
        (["".into(), "".into()], under_rfh2(&[other], text("data")).body)
    );
    assert_eq!(reason(queue.get(request(GetOptions::PROPERTIES_IN_HANDLE))), 2460);
    assert_eq!(
        reason(queue.get(request(GetOptions::NO_PROPERTIES | GetOptions::PROPERTIES_FORCE_MQRFH2))),
        2046
    );
}

#[test]
fn m55_an_mqrfh2_becomes_properties_and_by_default_comes_back_byte_for_byte() {
    let (qmgr, connection) = connected("DEF QL(Q)");
    let inner = under_rfh2(
        &["<usr>\n <total dt=\"int\"> 250 </total> </usr>\0"],
        text("data").with(|md| md.encoding = 785),
    );
    let chained = under_rfh2(&["<mcd><Msd>jms_text</Msd></mcd>"], inner);
    put1(&connection, "Q", chained.clone()).unwrap();
    let queue =
        connection.open_target(Target::selection(Name::literal("Q"), "total = 250"), ANY_USE).unwrap();
    let browse = request(GetOptions::BROWSE_FIRST);
    let same = queue.get(browse.clone()).unwrap().message;
    assert_eq!(
        (same.descriptor.encoding, same.descriptor.format, &same.body),
        (BIG_ENDIAN, format::RFH2, &chained.body)
    );

    let apart = queue.get(browse.clone().with_properties().bytes_max(4)).unwrap();
    let md = apart.message.descriptor;
    assert_eq!(
        (apart.warning, body(&apart), places(&apart)[0].as_str()),
        (None, "data".into(), "mcd.Msd total")
    );
    assert_eq!((md.format, md.encoding, md.ccsid), (format::STRING, 785, 819));
    qmgr.mqsc("ALTER QL(Q) PROPCTL(V6COMPAT)");
    assert_eq!(queue.get(browse.with_properties()).unwrap().message.body, chained.body);
}

#[test]
fn m55_a_malformed_mqrfh2_is_refused() {
    let (qmgr, connection) = connected("DEF QL(Q)");
    let (good, deep) =
        (under_rfh2(&["<usr><a>1</a></usr>"], text("data")), format!("<usr>{}", "<a>".repeat(100_000)));
    let folders = [
        "<usr><a>1</b></usr>",
        "<usr><a>1</a>",
        "<usr><a dt='i1'>300</a></usr>",
        "<usr><a>&x;</a></usr>",
        &deep,
    ];
    let cut = [0, 20, 40].map(|length| Message { body: good.body.slice(..length), ..good.clone() });
    let wrong_order = good.clone().with(|md| md.encoding = 546);
    for bad in
        folders.map(|folder| under_rfh2(&[folder], text(""))).into_iter().chain(cut).chain([wrong_order])
    {
        assert_eq!(reason(put1(&connection, "Q", bad)), 2334);
    }
    assert_eq!(qmgr.depth("Q"), 0);
}

fn utf_16(text: &str) -> Vec<u8> {
    text.encode_utf16().flat_map(u16::to_be_bytes).collect()
}

#[test]
fn a_folders_text_is_decoded_exactly_or_refused() {
    let (_qmgr, connection) = connected("DEF QL(Q)");
    let queue = connection.open("Q", ANY_USE).unwrap();
    let put = |folder: &[u8], ccsid| queue.put(&mut under_encoded_rfh2(&[folder], ccsid, text("")));
    for (folder, value) in [
        ("\u{feff}<usr><a>caféé</a></usr>", "caféé"),
        ("\u{feff}\u{feff} <usr><a>hello</a></usr>", "hello"),
        ("<usr><a>1<![CDATA[<b>&amp;]]><!-- no -->&lt;&#233;\r\n</a></usr>", "1<b>&amp;<é\r\n"),
    ] {
        for (bytes, ccsid) in [(folder.as_bytes(), 1208), (&utf_16(folder), 1200)] {
            put(bytes, ccsid).unwrap();
            let got = queue.get(now().with_properties()).unwrap();
            assert_eq!(got.message.properties.get("a"), Some(&value.into()));
        }
    }
    let lone_surrogate = [utf_16("<usr><a>"), vec![0xD8, 0], utf_16("</a></usr>")].concat();
    assert_eq!([put(b"<usr><a>caf\xE9</a></usr>", 1208), put(&lone_surrogate, 1200)].map(reason), [2334; 2]);
}

#[test]
fn a_publication_is_refused_if_it_would_lose_part_of_its_mqrfh2() {
    let (_qmgr, connection) = connected("DEF QL(Q)");
    let queue = connection.open("Q", ANY_USE).unwrap();
    let publish = |mut message| connection.publish("t", &mut message, PutOptions::empty());
    for folder in ["<usr><a>1</a><a>2</a></usr>", "<usr><x:a>1</x:a></usr>", "<usr>stray<a>1</a></usr>"] {
        let mut message = under_rfh2(&[folder], text("data"));
        assert_eq!(reason(publish(message.clone())), 2334);
        queue.put(&mut message).unwrap();
        assert_eq!(queue.get(now()).unwrap().message.body, message.body);
    }
    publish(under_rfh2(&["<usr>\n <a>1</a> <g> <a>2</a> </g></usr>"], text("data"))).unwrap();
}

#[test]
fn every_element_and_its_full_name_count_against_the_limits() {
    let (_qmgr, connection) = connected("DEF QL(Q)");
    let put = |group: &str, leaves: &[usize]| {
        let folder = |&count: &usize| format!("<usr><{group}>{}</{group}></usr>", "<a/>".repeat(count));
        let folders: Vec<_> = leaves.iter().map(folder).collect();
        let message = under_rfh2(&folders.iter().map(String::as_str).collect::<Vec<_>>(), text(""));
        put1(&connection, "Q", message).map_err(|error| error.reason.0)
    };
    let long = "g".repeat(4000);
    assert_eq!(
        [put("g", &[10_000]), put("g", &[10_001]), put("g", &[5000, 5001])],
        [Ok(()), Err(2478), Err(2478)]
    );
    assert_eq!([put(&long, &[40]), put(&long, &[60])], [Ok(()), Err(2478)]);
}

#[test]
fn a_mutated_folder_is_read_or_refused_and_what_is_read_can_be_written() {
    let mut random = StdRng::seed_from_u64(7);
    let pieces: Vec<_> =
        "\u{feff}|é|€|<|>|/|&|;|'|\0| |&#233;|&#xD800;|<![CDATA[|]]>|<!--|-->|<?|<!DOCTYPE |<a>|</a>|<é/>"
            .split('|')
            .collect();
    let mut outcomes = [0; 2];
    for round in 0..4000 {
        let mut parts = vec![
            "<usr>", "<a>", "caféé", "</a>", "<g>", "<b", " dt='i4'", ">", "1", "</b>", "</g>", "</usr>",
        ];
        for _ in 0..=round % 3 {
            parts.insert(random.random_range(0..parts.len()), pieces[random.random_range(0..pieces.len())]);
        }
        let folder = parts.concat();
        let (mut bytes, ccsid) =
            if round % 2 == 0 { (folder.into_bytes(), 1208) } else { (utf_16(&folder), 1200) };
        if round % 5 == 0 {
            bytes.remove(random.random_range(0..bytes.len()));
        }
        let message = under_encoded_rfh2(&[&bytes], ccsid, text("data"));
        let checked = message.check_headers().inspect_err(|error| assert_eq!(error.reason.0, 2334));
        outcomes[usize::from(checked.is_ok())] += 1;
        let rewritten = message.clone().in_form(PropertyForm::Apart).in_form(PropertyForm::Header);
        assert_eq!(rewritten.all_properties(), message.all_properties(), "round {round}");
    }
    assert!(outcomes.iter().all(|&count| count > 400), "{outcomes:?}");
}

#[test]
fn whatever_the_headers_hold_each_form_has_the_length_that_its_shape_says() {
    let mut random = StdRng::seed_from_u64(5);
    let inner = under_rfh2(&["<usr><a dt='i4'>1</a><g><b/></g></usr>", "<psc>x</psc>"], text("data"));
    let addressed = headers::Addressed {
        queue: Name::BLANK,
        qmgr: Name::BLANK,
        message: under_rfh2(&["<jms><Dst>q</Dst></jms>"], inner),
    };
    let whole = addressed.to_dead_letter(2053, PutStamp::NONE);
    for round in 0..3000 {
        let mut bytes = whole.body.to_vec();
        (0..round % 3).for_each(|_| bytes[random.random_range(100..whole.body.len())] = random.random());
        bytes.truncate(random.random_range(0..whole.body.len() * 4));
        let message = Message { body: bytes.into(), ..whole.clone() };
        let message = if round % 2 == 0 { message.property("a", "new").unwrap() } else { message };
        for form in [PropertyForm::Apart, PropertyForm::Header, PropertyForm::Dropped] {
            let expected = form.length(message.body.len() as u32, message.shape().as_ref());
            assert_eq!(message.clone().in_form(form).body.len(), expected as usize, "round {round}");
        }
    }
}

#[test]
fn names_and_sizes_are_limited() {
    for bad in [
        "",
        "a b",
        "1a",
        "a..b",
        "a.",
        "a<b",
        "JMSPriority",
        "usr.JMSx",
        "not",
        "Root.MQMD.Priority",
        "mq.a.b",
    ] {
        assert_eq!(reason(text("").property(bad, 1)), 2442, "{bad}");
    }
    assert_eq!(reason(text("").property(&"a".repeat(5000), 1)), 2513);
    let full = (0..PROPERTY_COUNT_MAX)
        .try_fold(text(""), |message, number| message.property(&format!("p{number}"), 1));
    assert_eq!(reason(full.unwrap().property("more", 1)), 2478);
    assert_eq!(
        ["%", "usr.%", "a%", "ab", "usr.ab", "a", "jms.%"].map(|pattern| name::matches(pattern, "usr.ab")),
        [true, true, true, true, true, false, false]
    );

    let (_qmgr, connection) = connected("ALTER QMGR MAXPROPL(200); DEF QL(Q); DEF QL(SMALL) MAXMSGL(100)");
    let sized = |length| text("data").property("a", "x".repeat(length)).unwrap();
    put1(&connection, "Q", sized(100)).unwrap();
    assert_eq!(
        (reason(put1(&connection, "Q", sized(200))), reason(put1(&connection, "SMALL", sized(100)))),
        (2478, 2030)
    );
}

#[test]
fn properties_cross_a_channel_and_stay_with_a_dead_letter() {
    let site = site();
    let (a, b) = (site.qmgr("A", ""), site.qmgr("B", "DEF QL(Q)"));
    let channel = a.define_channel(&b, b.listen());
    a.mqsc(&format!("ALTER QL(B) PROPCTL(NONE); START CHANNEL({channel})"));
    let (from, to) = (a.connect(), b.connect());
    let send =
        |queue, mut message: Message| from.put1(queue, "B", &mut message, PutOptions::empty()).unwrap();
    let (queue, plain) = (to.open("Q", INPUT).unwrap(), text("data").property("shop.a", 1).unwrap());
    let with_header = under_rfh2(&["<usr><a>1</a></usr>"], text("data"));
    send("Q", plain.clone());
    send("Q", with_header.clone());
    assert_eq!(places(&queue.get(waiting().with_properties()).unwrap()), ["shop.a", ""]);
    assert_eq!(queue.get(waiting()).unwrap().message.body, with_header.body);

    send("MISSING", text("data").property("a", 1).unwrap());
    let dead = to.open("SYSTEM.DEAD.LETTER.QUEUE", INPUT).unwrap().get(waiting()).unwrap();
    assert_eq!(
        (DeadLetterHeader::split(&dead.message).unwrap().0.format, places(&dead)[1].as_str()),
        (format::RFH2, "a")
    );

    a.mqsc(&format!("STOP CHANNEL({channel}); ALTER CHANNEL({channel}) CHLTYPE(SDR) PROPCTL(NONE)"));
    a.wait_for(&format!("CHSTATUS({channel})"), "STATUS", "STOPPED");
    a.mqsc(&format!("START CHANNEL({channel})"));
    for message in [plain, with_header] {
        send("Q", message);
        let got = queue.get(waiting().with_properties()).unwrap();
        assert_eq!(
            (body(&got), got.message.descriptor.format, got.message.properties.len()),
            ("data".into(), format::STRING, 0)
        );
    }
}

#[test]
fn m46_a_report_has_the_headers_100_bytes_and_the_properties_that_are_for_it() {
    let (_qmgr, connection) = connected("DEF QL(Q); DEF QL(REPORTS)");
    let message =
        under_rfh2(&["<usr><kept>1</kept><left copy='reply'>2</left></usr>"], text(&"x".repeat(150)));
    let asking = |md: &mut Descriptor| {
        (md.report, md.reply_to_queue) = (Report::COA_WITH_DATA.bits(), Text::new("REPORTS"))
    };
    put1(&connection, "Q", message.with(asking)).unwrap();
    let short = GetRequest { has_short_descriptor: true, ..now().with_properties() };
    let report = connection.open("REPORTS", INPUT).unwrap().get(short).unwrap();
    assert_eq!((body(&report), places(&report)[0].as_str()), ("x".repeat(100), "kept"));
}
