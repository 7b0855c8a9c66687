//! What a caller's admission needs of the queue manager, and `weir explain access`.

use std::net::IpAddr;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use weir_engine::{ChannelIntent, Engine, Origin};
use weir_objects::{Attr, Authorities, Class, Entity, Key, MessageId, Notice, ObjectType, Reply};
use weir_security::admission::{Admission, Arrival, Password, Policy, check_room};
use weir_tls::{CipherSpec, Guest, Link, Peer, Role, Voucher};
use weir_types::{Name, OpenOptions};

use crate::change::Catalog;
use crate::{Host, Surroundings};

pub fn policy(engine: &Engine) -> Policy {
    let qmgr = Arc::clone(engine.qmgr_object());
    Policy {
        rules: if qmgr.is(Attr::CHLAUTH, "ENABLED") { engine.list(Class::Chlauth, "") } else { Vec::new() },
        authinfo: engine.find(&Key::new(Class::Authinfo, qmgr.text(Attr::CONNAUTH))),
        qmgr,
    }
}

/// It may ask a name service, if a rule holds a host name.
pub fn arrival(
    host: &impl Host,
    policy: &Policy,
    name: Name,
    address: IpAddr,
    link: Option<Link>,
) -> Arrival {
    let (channel, intent) = host.engine(|engine| {
        (engine.find(&Key::new(Class::Channel, name.as_str())), engine.channel_intent(name))
    });
    let names_host =
        policy.rules.iter().any(|rule| weir_security::is_host_pattern(&rule.shown(Attr::ADDRESS).concat()));
    Arrival {
        name,
        fault: channel.as_ref().and_then(|channel| host.surroundings().channel_fault(channel)),
        channel,
        is_stopped: intent == ChannelIntent::Stopped,
        host: (names_host && policy.qmgr.is(Attr::REVDNS, "ENABLED"))
            .then(|| host.surroundings().name_of(address))
            .flatten(),
        address,
        link,
    }
}

/// Whether a client would get in, and what it could do with a queue.
#[derive(Debug, Serialize, Deserialize)]
pub struct AccessQuestion {
    pub channel: Name,
    pub user: String,
    pub address: IpAddr,
    pub proof: Proof,
    pub queue: Option<Name>,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Proof {
    None,
    Password,
    InvitedKey,
    /// From an imported authority.
    Certificate {
        subject: String,
        issuer: String,
    },
}

const USES: [(OpenOptions, &str); 4] = [
    (OpenOptions::OUTPUT, "put to"),
    (OpenOptions::INPUT_SHARED, "get from"),
    (OpenOptions::BROWSE, "browse"),
    (OpenOptions::INQUIRE, "inquire"),
];

impl AccessQuestion {
    pub(crate) fn answer(&self, host: &impl Host) -> Reply {
        let mut notices = Vec::new();
        match self.connect(host, &mut notices) {
            Ok(origin) => notices.extend(self.queue.iter().flat_map(|&queue| {
                USES.map(|(options, verb)| {
                    match host.engine(|engine| engine.check_open_authority(&origin, queue, options)) {
                        Ok(()) => MessageId::CheckPassed.with(format!("It may {verb} {queue}")),
                        Err(error) => MessageId::NotAuthorized
                            .with(format!("It may not {verb} {queue}: {}", error.cause)),
                    }
                })
            })),
            Err(cause) => notices.push(MessageId::NotAuthorized.with(format!("It may not connect: {cause}"))),
        }
        Reply { notices, records: Vec::new() }
    }

    fn connect(&self, host: &impl Host, passed: &mut Vec<Notice>) -> Result<Origin, String> {
        let policy = host.engine(|engine| policy(engine));
        if let Some(rule) = policy.blocking_address(self.address).filter(|rule| rule.is(Attr::WARN, "NO")) {
            return Err(weir_security::admission::blocked_address_cause(rule));
        }
        let mut arrival = arrival(host, &policy, self.channel, self.address, None);
        let ciphers = arrival
            .channel
            .as_ref()
            .and_then(|channel| channel.text(Attr::SSLCIPH).parse::<CipherSpec>().ok());
        arrival.link = Some(Link { peer: self.peer()?, suite: ciphers.unwrap_or_default().preferred() });
        let password = match self.proof {
            Proof::Password if policy.checks_passwords(Attr::CHCKCLNT) => {
                host.surroundings().password_of(&self.user)
            }
            _ => Password::None,
        };
        let mut admission = Admission::new(&policy);
        let is_administrator = |user: &str| {
            host.surroundings().knows(&Entity::Principal(user.into()))
                && host.engine(|engine| engine.account(user).is_administrator)
        };
        let admitted = admission.client(&arrival, &self.user, &password, is_administrator);
        passed.extend(admission.steps.into_iter().map(|step| MessageId::CheckPassed.with(step)));
        let origin = Origin::User(admitted.map_err(|refusal| refusal.cause)?.into());

        let running = host
            .surroundings()
            .statuses(Class::ChStatus)
            .into_iter()
            .filter(|status| status.name() == self.channel.as_str());
        let addresses: Vec<_> = running.map(|status| status.text(Attr::CONNAME).to_owned()).collect();
        let channel = arrival.channel.as_ref().expect("it was admitted");
        check_room(channel, &self.address.to_string(), &addresses).map_err(|refusal| refusal.cause)?;
        host.engine(|engine| engine.check_authority(&origin, (ObjectType::Qmgr, ""), Authorities::CONNECT))
            .map_err(|error| error.cause)?;
        passed.push(MessageId::CheckPassed.with("It may connect"));
        Ok(origin)
    }

    fn peer(&self) -> Result<Option<Peer>, String> {
        let (voucher, [subject, issuer]) = match &self.proof {
            Proof::None | Proof::Password => return Ok(None),
            Proof::InvitedKey => {
                let guest = Guest::User(self.user.clone());
                (Voucher::Invitation(guest.clone()), guest.names())
            }
            Proof::Certificate { subject, issuer } => (Voucher::Pki, [subject.parse()?, issuer.parse()?]),
        };
        Ok(Some(Peer { voucher, subject, issuer, chain: Default::default(), role: Role::Caller }))
    }
}
