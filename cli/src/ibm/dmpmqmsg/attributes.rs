//! The `A` lines of a file: which code stands for which field of the descriptor, and in what form.

use weir_client::Descriptor;

/// The fields that `-dc` writes as text: the code of each in hexadecimal, and as text.
pub const TEXT_CODES: [(&str, &str); 2] = [("AIX", "AID"), ("AOX", "AOD")];

/// Starts a comment with the bytes of a text field that its `A` line cannot hold. IBM MQ skips it.
pub const EXACT: &str = "* Exact ";

pub enum Field<'a> {
    Number(&'a mut i32),
    Text(&'a mut [u8]),
    Hex(&'a mut [u8]),
}

/// In the order that IBM writes them.
pub fn fields(descriptor: &mut Descriptor) -> [(&'static str, Field<'_>); 28] {
    use Field::{Hex, Number, Text};
    [
        ("VER", Number(&mut descriptor.version)),
        ("RPT", Number(&mut descriptor.report)),
        ("MST", Number(&mut descriptor.message_type)),
        ("EXP", Number(&mut descriptor.expiry)),
        ("FDB", Number(&mut descriptor.feedback)),
        ("ENC", Number(&mut descriptor.encoding)),
        ("CCS", Number(&mut descriptor.ccsid)),
        ("FMT", Text(&mut descriptor.format.0)),
        ("PRI", Number(&mut descriptor.priority)),
        ("PER", Number(&mut descriptor.persistence)),
        ("MSI", Hex(&mut descriptor.message_id.0)),
        ("COI", Hex(&mut descriptor.correlation_id.0)),
        ("BOC", Number(&mut descriptor.backout_count)),
        ("RTQ", Text(&mut descriptor.reply_to_queue.0)),
        ("RTM", Text(&mut descriptor.reply_to_qmgr.0)),
        ("USR", Text(&mut descriptor.user.0)),
        ("ACC", Hex(&mut descriptor.accounting_token)),
        ("AIX", Hex(&mut descriptor.identity_data.0)),
        ("PAT", Number(&mut descriptor.put.application_type)),
        ("PAN", Text(&mut descriptor.put.application.0)),
        ("PTD", Text(&mut descriptor.put.date.0)),
        ("PTT", Text(&mut descriptor.put.time.0)),
        ("AOX", Hex(&mut descriptor.origin_data.0)),
        ("GRP", Hex(&mut descriptor.group_id.0)),
        ("MSQ", Number(&mut descriptor.sequence_number)),
        ("OFF", Number(&mut descriptor.offset)),
        ("MSF", Number(&mut descriptor.flags)),
        ("ORL", Number(&mut descriptor.original_length)),
    ]
}

/// A text field as its `A` line shows it: up to any NUL, and with dots for control characters.
pub fn shown(text: &[u8]) -> Vec<u8> {
    let before_nul = text.iter().take_while(|&&byte| byte != 0);
    before_nul.map(|&byte| if byte.is_ascii_control() { b'.' } else { byte }).collect()
}
