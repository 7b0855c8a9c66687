//! Protections that a definition can ask for and Weir lacks. They are stored and displayed, and
//! whatever they would guard refuses to run.

use crate::{Attr, Class, Kind, MessageId, Notice, Object};

impl Object {
    /// Why a channel with this definition can never be started, if it cannot.
    pub fn unable_to_start(&self) -> Option<Notice> {
        match self.kind() {
            kind @ (Kind::Clntconn | Kind::Clussdr | Kind::Amqp) => {
                Some(MessageId::Unsupported.with(format!("A {kind} channel cannot be started.")))
            }
            _ => None,
        }
    }

    /// Why the attribute's value keeps channels from running, if it does.
    pub fn lacking_protection(&self, attr: Attr) -> Option<&'static str> {
        if !matches!(self.kind().class(), Class::Channel | Class::Qmgr) || self.is_default(attr) {
            return None;
        }
        match attr {
            Attr::SCYEXIT | Attr::MSGEXIT | Attr::SENDEXIT | Attr::RCVEXIT | Attr::MREXIT => {
                Some("Weir runs no exits")
            }
            Attr::SSLCRLNL => Some(
                "Weir asks no LDAP or OCSP server: load lists with `weir cert import --revoked`, and clear SSLCRLNL",
            ),
            Attr::SSLFIPS | Attr::SUITEB => Some("Weir's cryptography is not certified"),
            _ => None,
        }
    }
}
