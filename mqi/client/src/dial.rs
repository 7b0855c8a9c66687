//! Connecting as a client: each address of each channel in turn, in TLS unless nothing needs it.

use std::io;
use std::sync::Arc;

use weir_tls::rustls::sign::CertifiedKey;
use weir_tls::{CipherSpec, Guest, Keys, Purpose, Role, Voucher};
use weir_types::{MqError, MqResult, Name, Reason};
use weir_wire::{Address, ClientChannel, ClientHello, FrameError, Home, Reconnect, Welcome};

use crate::channels::{candidates, variable};
use crate::link::Link;
use crate::{Connector, Transport};

pub(crate) fn connect(connector: &Connector, home: &Home) -> MqResult<Link> {
    let wanted = if connector.qmgr.starts_with('*') { Ok(Name::BLANK) } else { connector.qmgr.parse() };
    let wanted = wanted.map_err(|error| {
        Reason::Q_MGR_NAME_ERROR.because(format!("{:?} is not a name: {error}", connector.qmgr))
    })?;
    let mut failures = Vec::new();
    for channel in candidates(connector)? {
        match Attempt::new(connector, home, wanted, &channel) {
            Ok((attempt, addresses)) => {
                for address in addresses {
                    match attempt.run(&address, attempt.certificate.clone()) {
                        Ok(link) => return Ok(link),
                        Err(error) => {
                            failures.push(error.reason.because(format!("{address}: {}", error.cause)))
                        }
                    }
                }
            }
            Err(error) => failures.push(error),
        }
    }
    // What a queue manager said matters more than the hosts that were not there.
    let reason =
        failures.iter().map(|error| error.reason).rfind(|&reason| reason != Reason::HOST_NOT_AVAILABLE);
    let causes: Vec<_> = failures.into_iter().map(|error| error.cause).collect();
    Err(reason.unwrap_or(Reason::HOST_NOT_AVAILABLE).because(causes.join("; ")))
}

struct Attempt<'a> {
    connector: &'a Connector,
    channel: &'a ClientChannel,
    name: Name,
    wanted: Name,
    user: String,
    keys: Arc<Keys>,
    ciphers: CipherSpec,
    certificate: Option<Arc<CertifiedKey>>,
}

impl<'a> Attempt<'a> {
    fn new(
        connector: &'a Connector,
        home: &Home,
        wanted: Name,
        channel: &'a ClientChannel,
    ) -> MqResult<(Self, Vec<Address>)> {
        let wrong = |fault: String| {
            Reason::CD_ERROR.because(format!("channel {:?} cannot be used: {fault}", channel.name))
        };
        if channel.has_exits {
            return Err(wrong("it names an exit, and Weir runs none".into()));
        }
        let name = channel.name.parse().map_err(|error| wrong(format!("{error}")))?;
        let addresses = weir_wire::addresses(&channel.connection_names).map_err(wrong)?;
        let ciphers = channel
            .cipher
            .parse()
            .map_err(|fault: String| Reason::UNSUPPORTED_CIPHER_SUITE.because(fault))?;
        let user = uzers::get_effective_username().unwrap_or_default().to_string_lossy().into_owned();
        let (keys, certificate) = keys(connector, home, channel, &user, wanted)
            .map_err(|fault| Reason::KEY_REPOSITORY_ERROR.because(fault))?;
        Ok((
            Self { connector, channel, name, wanted, user, keys: keys.into(), ciphers, certificate },
            addresses,
        ))
    }

    fn run(&self, address: &Address, certificate: Option<Arc<CertifiedKey>>) -> MqResult<Link> {
        let (mut transport, is_loopback) = Transport::dial(address).map_err(failure)?;
        let asks_for_tls = !self.channel.cipher.is_empty() || !self.channel.peer_name.is_empty();
        if is_loopback && !asks_for_tls && self.connector.credentials.is_none() && certificate.is_none() {
            transport.start_in_clear();
        } else {
            let is_invited_key = certificate
                .as_ref()
                .zip(self.keys.own.as_ref())
                .is_some_and(|(shown, own)| Arc::ptr_eq(shown, own));
            let voucher = self.secure(&mut transport, certificate)?;
            // The key is chosen before the queue manager is known, and only one that invited it would take it.
            if is_invited_key && matches!(voucher, Voucher::Home(_)) {
                return self.run(address, None);
            }
        }
        let hello = ClientHello {
            channel: self.name,
            qmgr: self.wanted,
            user: self.user.clone(),
            heartbeat_seconds: self.channel.heartbeat_seconds,
            message_bytes_max: self.channel.message_bytes_max,
        };
        let answer: MqResult<Welcome> =
            transport.greet(&self.connector.greeting(Some(hello))).map_err(|error| match error {
                FrameError::Io(error) => failure(error),
                error => Reason::HOST_NOT_AVAILABLE.because(format!("it is not Weir: {error}")),
            })?;
        let asked = self.connector.reconnect.filter(|_| self.channel.reconnect != Reconnect::Disabled);
        Ok(Link::new(transport, answer?, asked.unwrap_or(self.channel.reconnect)))
    }

    /// No password is sent until the queue manager is known to be the one that was meant.
    fn secure(&self, transport: &mut Transport, certificate: Option<Arc<CertifiedKey>>) -> MqResult<Voucher> {
        let config = self.keys.caller_config(Purpose::Client, &self.ciphers, certificate);
        let link = transport
            .start_tls(config, self.name)
            .and_then(|state| self.keys.link(state, Role::Responder))
            .map_err(failure)?;
        let peer = link.peer.expect("a responder always has a certificate");
        match peer.qmgr() {
            Some(actual) if !self.wanted.is_blank() && actual != self.wanted => Err(Reason::Q_MGR_NAME_ERROR
                .because(format!("that is queue manager {actual}, not {}", self.wanted))),
            _ if !peer.subject.matches(&self.channel.peer_name) => Err(Reason::SSL_PEER_NAME_MISMATCH
                .because(format!(
                    "the certificate of {} does not match the channel's SSLPEER",
                    peer.subject
                ))),
            _ if peer.voucher == Voucher::Pki && self.channel.cipher.is_empty() => Err(Reason::SSL_INITIALIZATION_ERROR.because(format!("the certificate of {} is from an imported authority, which counts only with a CipherSpec", peer.subject))),
_ => Ok(peer.voucher), }
    }
}

/// With the certificate to show: an imported one if the channel has a CipherSpec, or else the key that
/// this queue manager invited, unless a password is to say who the client is.
fn keys(
    connector: &Connector,
    home: &Home,
    channel: &ClientChannel,
    user: &str,
    wanted: Name,
) -> Result<(Keys, Option<Arc<CertifiedKey>>), String> {
    let has_cipher = !channel.cipher.is_empty();
    let repository =
        connector.key_repository.clone().or_else(|| variable("MQSSLKEYR")).filter(|_| has_cipher);
    let folders = home.client_keys().with_repository(&repository.unwrap_or_default())?;
    let keys = Keys::load(&folders).map_err(|error| error.to_string())?;
    let own_label = Some(channel.certificate_label.clone()).filter(|label| !label.is_empty());
    let label = own_label.or(connector.certificate_label.clone()).or_else(|| variable("MQCERTLABL"));
    let imported =
        if has_cipher { keys.imported(&label.unwrap_or(weir_tls::default_label(user)))? } else { None };
    let is_invited = keys.trust.keys.values().any(|host| wanted.is_blank() || *host == Guest::Qmgr(wanted));
    let certificate = imported
        .or(keys.own.clone().filter(|_| is_invited && (has_cipher || connector.credentials.is_none())));
    Ok((keys, certificate))
}

fn failure(error: io::Error) -> MqError {
    let is_tls = error.get_ref().is_some_and(|inner| inner.is::<weir_tls::rustls::Error>());
    if is_tls { Reason::SSL_INITIALIZATION_ERROR } else { Reason::HOST_NOT_AVAILABLE }
        .because(weir_tls::explain(&error))
}
