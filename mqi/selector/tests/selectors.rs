//! U13 and U14: the language itself.

use weir_selector::{LENGTH_MAX, NESTING_MAX, Selector, SelectorError};
use weir_types::{Id, Message, PropertyValue, PutStamp};

fn order() -> Message {
    let values: [(&str, PropertyValue); 10] = [
        ("region", "north's".into()),
        ("code", "50%_x".into()),
        ("count", 7i8.into()),
        ("total", 250i64.into()),
        ("rate", 0.5f32.into()),
        ("urgent", true.into()),
        ("key", vec![0x2f, 0x1c].into()),
        ("note", PropertyValue::Null),
        ("shop.till.number", 3.into()),
        ("JMSType", "order".into()),
    ];
    let stamp = PutStamp::new(6, "till", "2020-01-01T00:00:01.25Z".parse().unwrap());
    let message = Message::text("total").priority(4).persistent(true).with(|md| md.put = stamp);
    let message = message.correlation_id(Id::from_bytes(&[0xab, 1]).unwrap());
    values.into_iter().fold(message, |message, (name, value)| message.property(name, value).unwrap())
}

fn parse(text: &str) -> Selector {
    text.parse().unwrap_or_else(|error| panic!("{text}: {error}"))
}

/// True, false or unknown.
#[track_caller]
fn truth(text: &str) -> Option<bool> {
    [true, false]
        .into_iter()
        .find(|&truth| parse(&format!("{} ({text})", if truth { "" } else { "NOT" })).matches(&order()))
}

#[test]
fn these_are_true() {
    for text in [
        "region = 'north''s' and total > 100 aNd urgent",
        "total != 1 AND total <> 2 AND usr.total = 250",
        "count + 3 * 2 - 1 = 12 AND (count + 3) * 2 = 20 AND -count = -7 AND count-1=6",
        "count / 2 = 3 AND count / 2.0 = 3.5 AND rate = .5 AND rate < 6E-1 AND total = 250.",
        "total = 0xFA AND total = 0372 AND total = 250L AND total > -9223372036854775808",
        "total BETWEEN 250 AND 251 AND count NOT BETWEEN 1 AND 6",
        "region IN ('south', 'north''s') AND count NOT IN (1, 2)",
        "region LIKE 'n_rth%' AND region NOT LIKE 'north' AND region LIKE '%t%s'",
        r"code LIKE '50\%\_x' ESCAPE '\' AND region NOT LIKE '%\%' ESCAPE '\'",
        "missing IS NULL AND note IS NULL AND region IS NOT NULL AND Region IS NULL",
        r#"key = 0x"2F1C" AND key = "0x2f1c" AND key <> 0x"2F1C00""#,
        "missing = 1 OR urgent = TRUE",
        "FALSE AND FALSE OR TRUE",
        "notes IS NULL AND order_in IS NULL AND shop.till.number = 3",
        "Root.MQMD.Priority = 4 AND Root.MQMD.Format = 'MQSTR' AND Root.MQMD.PutDate >= '20200101'",
        "JMSPriority = 4 AND JMSDeliveryMode = 'PERSISTENT' AND JMSType = 'order' AND NOT JMSRedelivered",
        "JMSCorrelationID = 'ID:AB01' AND JMSCorrelationID LIKE 'ID:ab0100%' AND JMSMessageID IS NULL",
        "JMSTimestamp = 1577836801250 AND JMSXAppID = 'till' AND JMSXDeliveryCount = 1",
    ] {
        assert_eq!(truth(text), Some(true), "{text}");
    }
}

#[test]
fn unlike_types_are_false_and_what_is_missing_is_unknown() {
    for text in ["total = '250'", "total <> '250'", "total LIKE '250'", "missing = 1 AND FALSE", "key > key"]
    {
        assert_eq!(truth(text), Some(false), "{text}");
    }
    for text in
        ["missing = 1", "missing <> 1", "missing", "note IN ('a')", "missing LIKE '%'", "total / 0 = 1"]
    {
        assert_eq!(truth(text), None, "{text}");
    }
    assert_eq!(truth("missing = 1 OR FALSE"), None);
}

#[test]
fn a_fault_is_placed_and_named() {
    for text in [
        "",
        "a =",
        "a = 'x",
        "a = \"x\"",
        "(a = 1",
        "a = 1)",
        "a == 1",
        "a b",
        "1",
        "a + 1",
        "'x' + 1 = 2",
        "NOT 3",
        "a AND 3",
        "a IN ()",
        "a LIKE b",
        "a LIKE 'x' ESCAPE 'ab'",
        "a LIKE 'x!' ESCAPE '!'",
        "a BETWEEN 1",
        "a IS 3",
        "a NOT b",
        "like = 1",
        "a..b = 1",
        "Root.MQMD.Colour = 1",
        "a = 99999999999999999999",
        "a = 1x",
    ] {
        assert!(text.parse::<Selector>().is_err(), "{text}");
    }
    let error = "total BETWEEN 1 OR 2".parse::<Selector>().unwrap_err();
    assert_eq!(error.to_string(), "at byte 17 of the selector, AND is expected");
}

#[test]
fn length_and_nesting_are_limited_and_long_runs_are_not() {
    let nested = |depth| format!("{}urgent{}", "(".repeat(depth), ")".repeat(depth));
    assert!(parse(&nested(NESTING_MAX)).matches(&order()));
    for text in [nested(NESTING_MAX + 1), "(".repeat(LENGTH_MAX), "NOT ".repeat(2000), "-".repeat(LENGTH_MAX)]
    {
        assert!(text.parse::<Selector>().unwrap_err().to_string().ends_with("too deep"));
    }
    assert_eq!(" ".repeat(LENGTH_MAX + 1).parse::<Selector>().unwrap_err(), SelectorError::TooLong(10241));
    assert!(parse(&format!("{}0 = 5000", "1+".repeat(5000))).matches(&order()));
}

#[test]
fn constants_can_rule_out_every_message() {
    for text in ["FALSE", "1 = 2", "a = 1 AND 'x' LIKE 'y'", "NOT (a = 1 OR 2 > 1)", "NULL = 1 OR FALSE"] {
        assert!(parse(text).is_always_false(), "{text}");
    }
    for text in ["TRUE", "a = 1 OR 1 = 2", "NOT (a = 1 AND TRUE)", "a IS NULL"] {
        assert!(!parse(text).is_always_false(), "{text}");
    }
}

#[test]
fn a_comparison_of_ids_needs_no_search() {
    let by_id = parse("JMSCorrelationID = 'ID:ab01'").as_selection().unwrap();
    assert_eq!((by_id.correlation_id, by_id.message_id), (order().descriptor.correlation_id, Id::NONE));
    for text in ["JMSCorrelationID = 'ab01'", "JMSMessageID = 'ID:01' AND a", "JMSMessageID = 'ID:00'"] {
        assert!(parse(text).as_selection().is_none(), "{text}");
    }
}
