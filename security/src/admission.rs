//! The checks that a caller meets, in order. They do no I/O, so `weir explain` runs the same ones.

mod partners;

use std::net::IpAddr;
use std::sync::Arc;

use weir_objects::{Attr, Kind, Object};
use weir_tls::{CipherSpec, Link, Peer, Voucher};
use weir_types::{Name, Reason};
use wildmatch::WildMatch;

use crate::address_pattern::address_matches;
use crate::rules::stands_for;
use crate::{Claim, Claimant, Judgement, blocking_user_rule, describe, judge, quoted};

/// The channel that a built-in rule opens.
const ADMINISTRATION_CHANNEL: &str = "SYSTEM.ADMIN.SVRCONN";

/// The definitions that bear on who gets in.
pub struct Policy {
    pub qmgr: Arc<Object>,
    /// Empty under CHLAUTH(DISABLED).
    pub rules: Vec<Arc<Object>>,
    /// What CONNAUTH names.
    pub authinfo: Option<Arc<Object>>,
}

/// A caller over TCP, and the state of the channel that it asks for.
pub struct Arrival {
    pub name: Name,
    pub channel: Option<Arc<Object>>,
    /// Why the channel cannot run for anyone, if it cannot.
    pub fault: Option<String>,
    pub is_stopped: bool,
    pub address: IpAddr,
    pub host: Option<String>,
    /// `None` in clear.
    pub link: Option<Link>,
}

pub enum Password {
    /// None was given, or CONNAUTH ignores it.
    None,
    Right(String),
    /// The user, and what is wrong.
    Wrong(String, &'static str),
}

/// Which event a refusal raises.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ground {
    Definition,
    Tls,
    Password,
    Unproved,
    BlockedUser,
    NoAccess,
    /// MAXINST
    Instances,
    /// MAXINSTC
    InstancesOfClient,
}

#[derive(Debug)]
pub struct Refusal {
    pub ground: Ground,
    pub reason: Reason,
    /// With the fix.
    pub cause: String,
}

/// One caller's way through the checks.
pub struct Admission<'a> {
    policy: &'a Policy,
    /// What has passed, in words.
    pub steps: Vec<String>,
    /// Rules with WARN(YES) that would have blocked.
    pub warnings: Vec<(Ground, String)>,
}

type Checked<T = ()> = Result<T, Refusal>;

fn refuse<T>(ground: Ground, cause: String) -> Checked<T> {
    Err(Refusal { ground, reason: Reason::NOT_AUTHORIZED, cause })
}

fn unavailable<T>(reason: Reason, cause: String) -> Checked<T> {
    Err(Refusal { ground: Ground::Definition, reason, cause })
}

impl Arrival {
    pub fn peer(&self) -> Option<&Peer> {
        self.link.as_ref()?.peer.as_ref()
    }

    pub fn claimant<'a>(&'a self, claim: Claim<'a>) -> Claimant<'a> {
        Claimant {
            channel: self.name.as_str(),
            address: self.address,
            host: self.host.as_deref(),
            certificate: self.peer().map(|peer| (&peer.subject, &peer.issuer)),
            claim,
        }
    }
}

impl Policy {
    /// Checked before anything is read from the caller.
    pub fn blocking_address(&self, address: IpAddr) -> Option<&Object> {
        let lists = |rule: &Object| {
            rule.shown(Attr::ADDRLIST).iter().any(|pattern| address_matches(pattern, address) == Some(true))
        };
        self.rules.iter().map(Arc::as_ref).find(|rule| rule.kind() == Kind::BlockAddr && lists(rule))
    }

    /// `check` is CHCKCLNT or CHCKLOCL.
    pub fn checks_passwords(&self, check: Attr) -> bool {
        self.authinfo
            .as_ref()
            .is_some_and(|authinfo| authinfo.kind() == Kind::IdpwOs && !authinfo.is(check, "NONE"))
    }

    /// The setting that has clients believed to be whom they say, if there is one.
    pub fn credulity(&self) -> Option<&'static str> {
        match &self.authinfo {
            _ if self.qmgr.is(Attr::CHLAUTH, "DISABLED") => Some("CHLAUTH(DISABLED)"),
            _ if self.qmgr.text(Attr::CONNAUTH).is_empty() => Some("a blank CONNAUTH"),
            Some(authinfo) if authinfo.kind() == Kind::IdpwOs && authinfo.is(Attr::CHCKCLNT, "NONE") => {
                Some("CHCKCLNT(NONE)")
            }
            _ => None,
        }
    }

    /// Whether a rule lets in a client that has proved nothing, as one fixed user.
    fn admits_strangers(&self, rule: &Object, channel: &Object) -> bool {
        let demands_password = |object: &Object| object.is(Attr::CHCKCLNT, "REQUIRED");
        let is_built_in = rule.name() == ADMINISTRATION_CHANNEL
            && rule.kind() == Kind::AddressMap
            && rule.text(Attr::ADDRESS) == "*";
        let has_own_user = !channel.is_default(Attr::MCAUSER);
        matches!(rule.kind(), Kind::AddressMap | Kind::UserMap)
            && (rule.is(Attr::USERSRC, "MAP")
                || rule.is(Attr::USERSRC, "CHANNEL") && has_own_user && !is_built_in)
            && !demands_password(rule)
            && !self.password_authinfo().is_some_and(demands_password)
    }

    fn password_authinfo(&self) -> Option<&Object> {
        self.authinfo.as_deref().filter(|authinfo| authinfo.kind() == Kind::IdpwOs)
    }

    fn check_connauth(&self) -> Checked {
        match self.qmgr.text(Attr::CONNAUTH) {
            name if !name.is_empty() && self.password_authinfo().is_none() => refuse(
                Ground::Definition,
                format!(
                    "CONNAUTH({name}) names no AUTHINFO of type IDPWOS, and Weir has no LDAP. To use its own users: \
                     ALTER QMGR CONNAUTH(SYSTEM.DEFAULT.AUTHINFO.IDPWOS)"
                ),
            ),
            _ => Ok(()),
        }
    }

    fn adopts(&self) -> bool {
        self.password_authinfo().is_some_and(|authinfo| authinfo.is(Attr::ADOPTCTX, "YES"))
    }

    /// The user that a client runs as, unless that is left to whom it says it is.
    pub fn assigned_user<'a>(
        &self,
        rule: Option<&'a Object>,
        channel: Option<&'a Object>,
        invited: Option<&'a str>,
        with_password: Option<&'a str>,
    ) -> Option<&'a str> {
        let own = channel
            .filter(|channel| !channel.is_default(Attr::MCAUSER))
            .map(|channel| channel.text(Attr::MCAUSER));
        mapped_user(rule).or(invited).or(with_password.filter(|_| self.adopts())).or(own)
    }

    /// A warning, if the rule lets a client that proves nothing onto one of these SVRCONN channels.
    pub fn open_door(&self, rule: &Object, channels: &[Arc<Object>]) -> Option<String> {
        let profile = WildMatch::new(rule.name());
        let mut covered = channels
            .iter()
            .filter(|channel| channel.kind() == Kind::Svrconn && profile.matches(channel.name()));
        let channel = covered.find(|channel| self.admits_strangers(rule, channel))?;
        let user = self.assigned_user(Some(rule), Some(channel), None, None)?;
        Some(format!("A client that proves nothing can get in as user {user:?}, by {}.", describe(rule)))
    }
}

impl<'a> Admission<'a> {
    pub fn new(policy: &'a Policy) -> Self {
        Self { policy, steps: Vec::new(), warnings: Vec::new() }
    }

    /// An application on the Unix socket, which the kernel says is `user`. Gives the user that it runs as.
    /// `has_namesake` says that a password guards more groups under that name than the account has.
    pub fn local(
        &mut self,
        (user, has_namesake): (&str, bool),
        password: &Password,
        is_administrator: impl Fn(&str) -> bool,
    ) -> Checked<String> {
        // An administrator must be able to get in and mend CONNAUTH.
        if !is_administrator(user) {
            self.policy.check_connauth()?;
        }
        let proved = self.password_user(password)?;
        let adopted = proved.filter(|_| self.policy.adopts());
        if has_namesake && adopted.is_none() && proved != Some(user) {
            return refuse(
                Ground::Password,
                format!(
                    "the queue manager has its own user {user:?}, whose groups need its password: give that, or remove that user"
                ),
            );
        }
        let user = adopted.unwrap_or(user);
        if proved.is_none() {
            self.check_may_lack_password(
                self.policy.password_authinfo(),
                Attr::CHCKLOCL,
                user,
                is_administrator(user),
            )?;
        }
        Ok(user.into())
    }

    /// A client that says it is `asserted`. Gives the user that it runs as.
    pub fn client(
        &mut self,
        arrival: &Arrival,
        asserted: &str,
        password: &Password,
        is_administrator: impl Fn(&str) -> bool,
    ) -> Checked<String> {
        self.policy.check_connauth()?;
        let with_password = self.password_user(password)?;
        let invited = arrival.peer().and_then(Peer::user);
        if let Some((invited, other)) = invited.zip(with_password).filter(|(invited, other)| invited != other)
        {
            return refuse(
                Ground::Password,
                format!("its key was invited as user {invited:?}, and cannot act as {other:?}"),
            );
        }
        if let Some(qmgr) = arrival.peer().and_then(Peer::qmgr) {
            return refuse(
                Ground::Tls,
                format!(
                    "its key is that of queue manager {qmgr}, which is trusted only to run message channels"
                ),
            );
        }
        let channel = self.channel(arrival, &[Kind::Svrconn])?;
        let proved = with_password.or(invited);
        let rule = self.mapping(arrival, Claim::User(proved.unwrap_or(asserted)))?;
        let user = match (
            self.policy.assigned_user(rule, Some(channel), invited, with_password),
            self.policy.credulity(),
        ) {
            (Some(user), _) if proved.is_some() || arrival.peer().is_some() => user,
            (Some(user), _) if rule.is_some_and(|rule| self.policy.admits_strangers(rule, channel)) => user,
            (user, Some(setting)) => {
                self.steps.push(format!("With {setting}, it is believed to be whom it says"));
                user.unwrap_or(asserted)
            }
            // Under ADOPTCTX(NO) the asserted user would run on another's password.
            (_, None) => proved.ok_or_else(|| self.unproved(arrival, asserted))?,
        };
        self.steps.push(format!("It runs as user {user:?}"));
        let is_administrator = is_administrator(user);
        if with_password.is_none() {
            self.check_may_lack_password(
                self.policy.password_authinfo(),
                Attr::CHCKCLNT,
                user,
                is_administrator,
            )?;
            self.check_may_lack_password(rule, Attr::CHCKCLNT, user, is_administrator)?;
        }
        let blocking = blocking_user_rule(&self.policy.rules, channel.name(), user, is_administrator);
        match self.note_warning(blocking, Ground::BlockedUser) {
            Some(rule) => {
                let others = rule
                    .shown(Attr::USERLIST)
                    .into_iter()
                    .filter(|listed| !stands_for(listed, user, is_administrator));
                let list = Some(others.map(|listed| quoted(&listed)).collect::<Vec<_>>().join(","))
                    .filter(|list| !list.is_empty());
                let fix = format!(
                    "SET CHLAUTH('{}') TYPE(BLOCKUSER) USERLIST({}) ACTION(REPLACE)",
                    arrival.name,
                    list.unwrap_or(quoted("nobody"))
                );
                refuse(
                    Ground::BlockedUser,
                    format!("user {user:?} is blocked by {}. To allow it: {fix}", describe(rule)),
                )
            }
            None => Ok(user.into()),
        }
    }

    fn password_user<'p>(&mut self, password: &'p Password) -> Checked<Option<&'p str>> {
        match password {
            Password::None => Ok(None),
            Password::Right(user) => {
                self.steps.push(format!("Its password proves that it is user {user:?}"));
                Ok(Some(user))
            }
            Password::Wrong(user, fault) => refuse(
                Ground::Password,
                format!("{fault} for user {user:?}: see `weir user list {}`", self.policy.qmgr.name()),
            ),
        }
    }

    fn check_may_lack_password(
        &self,
        setter: Option<&Object>,
        check: Attr,
        user: &str,
        is_administrator: bool,
    ) -> Checked {
        match setter
            .filter(|setter| setter.is(check, "REQUIRED") || is_administrator && setter.is(check, "REQDADM"))
        {
            Some(setter) => {
                let title = if setter.kind() == Kind::IdpwOs {
                    format!("AUTHINFO({})", setter.name())
                } else {
                    describe(setter)
                };
                let level = setter.shown(check).concat();
                refuse(
                    Ground::Password,
                    format!(
                        "user {user:?} gave no password, and {title} has {check}({level}). `weir user add {} NAME` makes one, for --login, -u or an MQCSP to give",
                        self.policy.qmgr.name()
                    ),
                )
            }
            None => Ok(()),
        }
    }

    fn channel<'r>(&mut self, arrival: &'r Arrival, kinds: &[Kind]) -> Checked<&'r Object> {
        let (name, kind, here) = (arrival.name, kinds[0], self.policy.qmgr.name());
        let Some(channel) = arrival.channel.as_deref().filter(|channel| kinds.contains(&channel.kind()))
        else {
            let cause = format!(
                "{here} has no {kind} channel of that name: DEFINE CHANNEL('{name}') CHLTYPE({kind}) there"
            );
            return unavailable(Reason::UNKNOWN_CHANNEL_NAME, cause);
        };
        if let Some(fault) = &arrival.fault {
            return unavailable(Reason::CHANNEL_CONFIG_ERROR, fault.clone());
        }
        check_link(channel, arrival.link.as_ref()).map_err(|cause| Refusal {
            ground: Ground::Tls,
            reason: Reason::SSL_INITIALIZATION_ERROR,
            cause,
        })?;
        if arrival.is_stopped {
            return unavailable(
                Reason::CHANNEL_NOT_AVAILABLE,
                format!("it is stopped at {here}: START CHANNEL('{name}') there"),
            );
        }
        self.steps.push(format!("Channel {name} is defined, and can run"));
        Ok(channel)
    }

    fn mapping(&mut self, arrival: &Arrival, claim: Claim) -> Checked<Option<&'a Object>> {
        match self.note_warning(judge(&self.policy.rules, arrival.claimant(claim)), Ground::NoAccess) {
            Some(rule) if rule.is(Attr::USERSRC, "NOACCESS") => {
                let subject = match (claim, arrival.peer()) {
                    (_, Some(peer)) if rule.kind() == Kind::SslPeerMap => {
                        format!("TYPE(SSLPEERMAP) SSLPEER({})", quoted(&peer.subject.to_string()))
                    }
                    (Claim::Qmgr(name), _) => format!("TYPE(QMGRMAP) QMNAME({})", quoted(name)),
                    (Claim::User(name), Some(_)) => format!("TYPE(USERMAP) CLNTUSER({})", quoted(name)),
                    // Without the check, the rule would let in whoever claims the name.
                    (Claim::User(name), None) => {
                        format!("TYPE(USERMAP) CLNTUSER({}) CHCKCLNT(REQUIRED)", quoted(name))
                    }
                };
                let (here, name, address) = (self.policy.qmgr.name(), arrival.name, arrival.address);
                refuse(
                    Ground::NoAccess,
                    format!(
                        "it is blocked at {here} by {}. To allow it: \
                         SET CHLAUTH('{name}') {subject} ADDRESS('{address}') USERSRC(CHANNEL) ACTION(REPLACE)",
                        describe(rule)
                    ),
                )
            }
            rule => {
                self.steps.push(rule.map_or("No CHLAUTH rule maps or blocks it".into(), |rule| {
                    format!("It is let in by {}", describe(rule))
                }));
                Ok(rule)
            }
        }
    }

    fn note_warning(
        &mut self,
        Judgement { rule, warning }: Judgement<'a>,
        ground: Ground,
    ) -> Option<&'a Object> {
        self.warnings
            .extend(warning.map(|warning| (ground, format!("it would be blocked by {}", describe(warning)))));
        rule
    }

    fn unproved(&self, arrival: &Arrival, asserted: &str) -> Refusal {
        let cause = match arrival.peer() {
            Some(peer) => format!(
                "its certificate names no user. To give it one: \
                 SET CHLAUTH('{}') TYPE(SSLPEERMAP) SSLPEER('CN={}') MCAUSER('user')",
                arrival.name,
                peer.subject.common_name().unwrap_or("*").replace('\'', "''")
            ),
            None => format!(
                "it says that it is user {asserted:?}, and has not proved it. It needs a password (`weir user add {0} NAME`) \
                 or a key (`weir invite {0} --user NAME`)",
                self.policy.qmgr.name()
            ),
        };
        Refusal { ground: Ground::Unproved, reason: Reason::NOT_AUTHORIZED, cause }
    }
}

pub fn blocked_address_cause(rule: &Object) -> String {
    format!(
        "its address is blocked by {}. To allow it: SET CHLAUTH('*') TYPE(BLOCKADDR) ADDRLIST('PATTERN') ACTION(REMOVE), with the one of {} that covers it",
        describe(rule),
        rule.shown(Attr::ADDRLIST).join(", ")
    )
}

fn mapped_user(rule: Option<&Object>) -> Option<&str> {
    rule.filter(|rule| rule.is(Attr::USERSRC, "MAP")).map(|rule| rule.text(Attr::MCAUSER))
}

/// Whether a connection is protected as its channel asks. Either end checks it.
pub fn check_link(channel: &Object, link: Option<&Link>) -> Result<(), String> {
    let (name, ciphers, pattern) = (channel.name(), channel.text(Attr::SSLCIPH), channel.text(Attr::SSLPEER));
    match link {
        None if !ciphers.is_empty() => {
            return Err(format!("{name} has SSLCIPH({ciphers}), and the client gave no CipherSpec"));
        }
        Some(link) if !ciphers.parse::<CipherSpec>()?.covers(link.suite) => {
            return Err(format!(
                "{name} has SSLCIPH({ciphers}), and the connection uses {}",
                CipherSpec::name_of(link.suite)
            ));
        }
        _ => {}
    }
    match link.and_then(|link| link.peer.as_ref()) {
        None if !pattern.is_empty() => {
            Err(format!("{name} has an SSLPEER, and the client showed no certificate"))
        }
        None if !ciphers.is_empty() && channel.is(Attr::SSLCAUTH, "REQUIRED") => Err(format!(
            "the client showed no certificate. To allow that: ALTER CHANNEL('{name}') CHLTYPE({}) SSLCAUTH(OPTIONAL)",
            channel.kind()
        )),
        // An authority that was loaded for some channels must not open all the others.
        Some(peer) if peer.voucher == Voucher::Pki && ciphers.is_empty() => Err(format!(
            "the certificate of {} is from an imported authority, which counts only where SSLCIPH is set: \
             ALTER CHANNEL('{name}') CHLTYPE({}) SSLCIPH(ANY)",
            peer.subject,
            channel.kind()
        )),
        Some(peer) if !peer.subject.matches(pattern) => {
            Err(format!("the certificate of {} does not match the SSLPEER of {name}", peer.subject))
        }
        _ => Ok(()),
    }
}

/// For a client that has been admitted, given the addresses of those that are connected.
pub fn check_room(channel: &Object, address: &str, others: &[String]) -> Checked {
    let [most, most_from_one] = [Attr::MAXINST, Attr::MAXINSTC].map(|attr| channel.number(attr) as usize);
    let (ground, attr, limit) = match others.len() {
        count if count >= most => (Ground::Instances, Attr::MAXINST, most),
        count
            if count >= most_from_one
                && others.iter().filter(|other| *other == address).count() >= most_from_one =>
        {
            (Ground::InstancesOfClient, Attr::MAXINSTC, most_from_one)
        }
        _ => return Ok(()),
    };
    let cause = format!(
        "it has reached {attr}({limit}). To allow more: ALTER CHANNEL('{}') CHLTYPE(SVRCONN) {attr}({})",
        channel.name(),
        limit + 1
    );
    Err(Refusal { ground, reason: Reason::CHANNEL_NOT_AVAILABLE, cause })
}
