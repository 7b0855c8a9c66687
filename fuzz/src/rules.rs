//! The dead-letter handler's rules table.

use weir_dlq_handler::Table;

pub fn run(input: &[u8]) {
    if let Err(errors) = Table::parse(&String::from_utf8_lossy(input)) {
        assert!(!errors.is_empty());
        assert!(errors.iter().all(|error| !error.to_string().contains(char::is_control)), "{errors:?}");
    }
}

pub fn samples() -> Vec<Vec<u8>> {
    let texts = [
        "* control\nINPUTQ('DEAD') INPUTQM(' ') RETRYINT(5), WAIT(NO)\nACTION(RETRY) RETRY(3) PUTAUT(CTX)",
        "REASON(MQRC_Q_FULL) DESTQ(A*?) DESTQM(*) +\n  ACTION(FWD) FWDQ(&DESTQ) FWDQM(&REPLYQM) HEADER(NO)",
        "APPLIDAT('it''s') APPLNAME('a -\n b') APPLTYPE(MQAT_UNIX) FEEDBACK(258) action(ignore)\r\n",
        "FORMAT(MQSTR) MSGTYPE(MQMT_REPLY) PERSIST(MQPER_PERSISTENT) REPLYQ(R) REPLYQM(M) USERID(u) ACTION(DISCARD)",
    ];
    texts.map(Vec::from).into()
}
