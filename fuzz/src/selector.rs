//! A selector, which judges some messages.

use std::sync::LazyLock;

use weir_selector::Selector;
use weir_types::Message;

pub fn run(input: &[u8]) {
    static MESSAGES: LazyLock<Vec<Message>> = LazyLock::new(crate::fixture::messages);
    let text = String::from_utf8_lossy(input);
    let Ok(selector) = text.parse::<Selector>() else { return };
    selector.as_selection();
    let opposite = format!("NOT ({text})").parse::<Selector>();
    for message in MESSAGES.iter().filter(|message| selector.matches(message)) {
        assert!(!selector.is_always_false());
        assert!(!opposite.as_ref().is_ok_and(|opposite| opposite.matches(message)));
    }
}

pub fn samples() -> Vec<Vec<u8>> {
    let texts = [
        "n = 2 AND (f < 2.5e0 OR NOT t) AND z IS NULL",
        "-n * (3 + 0x1F) / 017L BETWEEN -100 AND +1.5f",
        "s LIKE 'a_%!%' ESCAPE '!' OR s NOT IN ('it''s', 'b') OR b <> 0x\"0102\"",
        "own.group.big + 1 >= 9223372036854775807 OR JMSType IS NOT NULL AND TRUE",
        "JMSMessageID = 'ID:0102' AND Root.MQMD.CorrelId = \"0x0A\"",
        "JMSTimestamp > 0 OR JMSDeliveryMode = 'PERSISTENT' OR Root.MQMD.Priority <= JMSXGroupSeq",
    ];
    texts.map(Vec::from).into()
}
