use super::*;
use crate::headers::Addressed;
use crate::pcf::{Data, Pcf};
use crate::{Name, PutStamp};

const MAINFRAME: Form = Form { ccsid: 500, encoding: 785 };

fn samples() -> Vec<Message> {
    let addressed = |message: Message| Addressed {
        queue: Name::literal("ORDERS"),
        qmgr: Name::literal("QM"),
        message: message.with(|descriptor| descriptor.ccsid = UTF_8),
    };
    let fields = vec![
        (1, Data::Integer(7)),
        (2016, Data::Text("Grüße".into())),
        (2, Data::Integers64(vec![1, -2])),
        (2020, Data::Texts(vec!["ab".into(), "cd".into()])),
        (8001, Data::Group(vec![(7001, Data::Bytes(vec![1, 2, 3])), (3, Data::Integer64(1 << 40))])),
        (2013, Data::Filter(18, Data::Text("A*".into()).into())),
    ];
    let pcf = Pcf::new(1, 13, fields).to_message();
    let grouped = Message::text("Grüße").with(|descriptor| descriptor.sequence_number = 2);
    let transmission = Message::new(addressed(grouped).to_transmission_data())
        .with(|descriptor| descriptor.format = crate::format::TRANSMISSION);
    vec![pcf.clone(), addressed(pcf).to_dead_letter(2053, PutStamp::NONE), transmission]
}

#[test]
fn known_bytes_of_each_family_of_code_pages() {
    let cases: [(i32, i32, &str, &[u8]); 9] = [
        (37, 785, "A[é", b"\xc1\xba\x51"),
        (500, 785, "A[é", b"\xc1\x4a\x51"),
        (1047, 785, "A[é", b"\xc1\xad\x51"),
        (1140, 785, "€", b"\x9f"),
        (819, 546, "é", b"\xe9"),
        (923, 546, "€", b"\xa4"),
        (5348, 546, "€", b"\x80"),
        (1200, 273, "é😀", b"\x00\xe9\xd8\x3d\xde\x00"),
        (1200, 546, "é", b"\xe9\x00"),
    ];
    for (ccsid, encoding, string, bytes) in cases {
        assert_eq!(encode(string, Form { ccsid, encoding }).unwrap(), bytes, "{ccsid}");
        assert_eq!(decode(bytes, Form { ccsid, encoding }).unwrap(), string, "{ccsid}");
    }
    for ccsid in [273, 277, 285, 297, 437, 813, 850, 912, 913, 914, 915, 916, 920, 921, 1089, 1148, 1251] {
        assert!(encode("A", Form::NATIVE.with_ccsid(ccsid)).is_ok(), "{ccsid}");
    }
}

#[test]
fn structures_come_back_from_a_mainframe_as_they_were() {
    for original in samples() {
        let mut converted = original.clone();
        message(&mut converted, MAINFRAME).unwrap();
        assert_eq!(Form::of(&converted.descriptor), MAINFRAME);
        assert!(converted.body.windows(5).any(|bytes| bytes == b"\xc7\x99\xdc\x59\x85"));
        message(&mut converted, Form::NATIVE).unwrap();
        assert_eq!(converted.body, original.body);
    }
}

#[test]
fn damaged_structures_are_converted_or_left_alone() {
    for original in samples() {
        for (at, byte) in (0..original.body.len()).flat_map(|at| [(at, 0), (at, 0x7f), (at, 0xff)]) {
            let mut damaged = original.body.to_vec();
            damaged[at] = byte;
            for body in [damaged.into(), original.body.slice(..at)] {
                let mut converted = original.clone();
                converted.body = body;
                let before = converted.clone();
                let _ = message(&mut converted, MAINFRAME);
                assert!(converted == before || Form::of(&converted.descriptor) == MAINFRAME);
            }
        }
    }
}
