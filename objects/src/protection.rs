//! Protections that a definition can ask for and Weir lacks. They are stored and displayed, and
//! whatever they would guard refuses to run.

use crate::{Attr, Class, Kind, MessageId, Notice, Object};

const CIPHERS: [&str; 5] = ["", "ANY", "ANY_TLS12_OR_HIGHER", "ANY_TLS13", "ANY_TLS13_OR_HIGHER"];

impl Object {
    /// Why a channel with this definition can never be started, if it cannot.
    pub fn unable_to_start(&self) -> Option<Notice> {
        match self.kind() {
            kind @ (Kind::Rqstr | Kind::Clntconn | Kind::Clussdr | Kind::Amqp) => {
                Some(MessageId::Unsupported.with(format!("A {kind} channel cannot be started.")))
            }
            _ => None,
        }
    }

    /// Why the attribute's value keeps message channels from running, if it does.
    pub fn lacking_protection(&self, attr: Attr) -> Option<&'static str> {
        let is_channel = matches!(self.kind(), Kind::Sdr | Kind::Svr | Kind::Rcvr | Kind::Rqstr);
        if !(is_channel || self.kind().class() == Class::Qmgr) || self.is_default(attr) {
            return None;
        }
        match attr {
            Attr::SCYEXIT | Attr::MSGEXIT | Attr::SENDEXIT | Attr::RCVEXIT | Attr::MREXIT => {
                Some("Weir runs no exits")
            }
            Attr::SSLCIPH if !CIPHERS.contains(&self.text(attr)) => {
                Some("channels use TLS 1.3: give ANY_TLS13 or a blank")
            }
            Attr::CERTLABL if !self.text(attr).starts_with("ibmwebspheremq") => {
                Some("a queue manager has only the certificate that it was created with")
            }
            Attr::SSLCRLNL => Some("Weir checks no revocation lists"),
            Attr::SSLFIPS | Attr::SUITEB => Some("Weir's cryptography is not certified"),
            Attr::PUTAUT => Some("Weir does not check a message's own user"),
            Attr::MCAUSER if matches!(self.kind(), Kind::Rcvr | Kind::Rqstr) && self.text(attr) != "mqm" => {
                Some("Weir does not apply authority records, so it cannot confine a channel to a user's")
            }
            _ => None,
        }
    }
}
