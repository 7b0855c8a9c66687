//! The checks that another queue manager meets on a message channel.

use weir_objects::{Attr, Kind, Object};
use weir_tls::Voucher;
use weir_types::Name;

use super::{Admission, Arrival, Checked, Ground, mapped_user, refuse};
use crate::{Claim, quoted};

impl<'a> Admission<'a> {
    /// A sender that says it is `qmgr`. Gives its MCAUSER, if it has one.
    pub fn sender(&mut self, arrival: &Arrival, qmgr: Name, is_spoken_for: bool) -> Checked<Option<String>> {
        let channel = self.channel(arrival, &[Kind::Rcvr, Kind::Rqstr])?;
        let rule = self.partner(arrival, qmgr, is_spoken_for)?;
        Ok(Some(mapped_user(rule).unwrap_or(channel.text(Attr::MCAUSER)))
            .filter(|user| !user.is_empty())
            .map(Into::into))
    }

    /// A requester that says it is `qmgr`. A server would hand it messages, so being trusted is not
    /// enough: it must be named. A sender only dials its own CONNAME.
    pub fn requester(&mut self, arrival: &Arrival, qmgr: Name, is_spoken_for: bool) -> Checked {
        let channel = self.channel(arrival, &[Kind::Svr, Kind::Sdr])?;
        let rule = self.partner(arrival, qmgr, is_spoken_for)?;
        let peer = arrival.peer().expect("a message channel's TLS is mutual");
        // The holder of an imported certificate may call itself anything.
        let is_proved = peer.qmgr() == Some(qmgr) || peer.subject.common_name() == Some(qmgr.as_str());
        let names_it = |rule: &Object| match rule.kind() {
            _ if rule.name() != channel.name() => false,
            Kind::SslPeerMap => true,
            Kind::QmgrMap => is_proved && rule.text(Attr::QMNAME) == qmgr.as_str(),
            _ => false,
        };
        if channel.kind() == Kind::Sdr
            || !channel.is_default(Attr::SSLPEER)
            || is_proved && channel.named(Attr::XMITQ) == qmgr
            || rule.is_some_and(names_it)
        {
            return Ok(());
        }
        // A serial number would no longer match once the certificate is renewed.
        let (name, whole) = (arrival.name, peer.subject.to_string());
        let after_serial = whole.strip_prefix("SERIALNUMBER=").and_then(|rest| rest.split_once(','));
        let subject = after_serial.map_or(&*whole, |(_, rest)| rest);
        let cause = format!(
            "server channel {name} gives its messages only to a peer that it names, and it does not name {subject}. \
             To name it: ALTER CHANNEL('{name}') CHLTYPE(SVR) SSLPEER({})",
            quoted(subject)
        );
        refuse(Ground::NoAccess, cause)
    }

    /// Holds its name against its certificate, and gives the rule that lets it in, if one does.
    fn partner(&mut self, arrival: &Arrival, qmgr: Name, is_spoken_for: bool) -> Checked<Option<&'a Object>> {
        let peer = arrival.peer().expect("a message channel's TLS is mutual");
        let is_believed = peer.voucher == Voucher::Pki && !is_spoken_for && !qmgr.is_blank();
        if !is_believed && peer.qmgr() != Some(qmgr) {
            return refuse(
                Ground::Tls,
                format!("the certificate of {} is not that of queue manager {qmgr}", peer.subject),
            );
        }
        self.mapping(arrival, Claim::Qmgr(qmgr.as_str()))
    }
}
