//! `weir invite` and `weir join`.

use std::io::{self, Write};
use std::net::IpAddr;

use anstream::eprintln;
use anyhow::{Context, ensure};
use clap::{ArgGroup, Args};
use jiff::{SignedDuration, Span, SpanRelativeTo, Timestamp};
use weir_client::{Connector, Home, Name, Transport};
use weir_objects::{Attr, Class, Command, Object, Parameter, Verb};
use weir_security::invitation::{self, Token};
use weir_security::{SecurityError, users};
use weir_tls::{Guest, Invitation, KeyFolders, Keys};

use super::{Holder, owned};
use crate::admin::Admin;
use crate::arguments::qmgr_name;

#[derive(Args)]
#[command(group = ArgGroup::new("guest").required(true))]
#[command(
    after_help = "Examples:\n  weir invite QM1 --qmgr QM2\n  weir invite QM1 --user app --address 'mq.example.org(1414)'"
)]
pub struct Invite {
    #[arg(value_name = "QMGR")]
    host: Name,
    /// Invite this queue manager
    #[arg(long, group = "guest", value_parser = qmgr_name)]
    qmgr: Option<Name>,
    /// Invite a client machine, to connect as this user
    #[arg(long, group = "guest")]
    user: Option<String>,
    /// Where the guest finds this queue manager [default: the addresses of its running listeners]
    #[arg(long, value_name = "HOST(PORT)")]
    address: Option<String>,
    /// How long the token lasts, such as 10m or 7d
    #[arg(long, default_value = "1h", value_parser = length_of_time)]
    valid_for: SignedDuration,
}

impl Invite {
    pub fn run(self, home: &Home) -> anyhow::Result<()> {
        let folder = owned(home, self.host)?;
        let guest = self.qmgr.map_or_else(|| Guest::User(self.user.unwrap_or_default()), Guest::Qmgr);
        match &guest {
            Guest::Qmgr(name) => check_is_foreign(home, *name)?,
            Guest::User(name) => users::check_name(name)?,
        }
        let addresses = self.address.map_or_else(|| listening_addresses(folder.name), Ok)?;
        weir_wire::addresses(&addresses).map_err(anyhow::Error::msg)?;
        let expires = Timestamp::now().checked_add(self.valid_for)?;
        let token =
            invitation::invite(&folder.keys(), folder.name, addresses, Invitation { guest, expires })?;
        eprintln!(
            "Where {} is, run `weir join` with this token. It works once, until {expires:.0}.",
            token.guest
        );
        Ok(writeln!(io::stdout(), "{token}")?)
    }
}

fn length_of_time(text: &str) -> anyhow::Result<SignedDuration> {
    let time = text.parse::<Span>()?.to_duration(SpanRelativeTo::days_are_24_hours())?;
    ensure!(time.is_positive(), "it must be longer than no time");
    Ok(time)
}

/// A name in the home is already vouched for, and must not stand for two keys.
fn check_is_foreign(home: &Home, name: Name) -> anyhow::Result<()> {
    ensure!(
        home.find(name).is_none(),
        "this home has its own queue manager {name}, which is trusted already"
    );
    Ok(())
}

fn listening_addresses(qmgr: Name) -> anyhow::Result<String> {
    let display = Command::new(Verb::Display, Class::LsStatus, "*").with(Parameter::All, true);
    let listeners = Admin::connect(&Connector::default(), qmgr.as_str())?.run(display)?.records;
    ensure!(
        !listeners.is_empty(),
        "{qmgr} needs a listener: DEFINE LISTENER(L) TRPTYPE(TCP) PORT(1414) CONTROL(QMGR); START LISTENER(L)"
    );
    let mut own: Vec<IpAddr> = if_addrs::get_if_addrs()?
        .iter()
        .filter(|interface| !interface.is_link_local())
        .map(|interface| interface.ip())
        .collect();
    own.sort_by_key(|address| (address.is_loopback(), address.is_ipv6()));
    let of_listener = |listener: Object| {
        let hosts = match listener.text(Attr::IPADDR) {
            "" | "*" | "0.0.0.0" | "::" => own.iter().map(IpAddr::to_string).collect(),
            host => vec![host.to_owned()],
        };
        hosts.into_iter().map(move |host| format!("{host}({})", listener.number(Attr::PORT)))
    };
    Ok(listeners.into_iter().map(Object::from).flat_map(of_listener).collect::<Vec<_>>().join(","))
}

#[derive(Args)]
#[command(after_help = "Example:\n  weir join weir1-A1FNMUA4...")]
pub struct Join {
    /// What `weir invite` printed, or - to read it from standard input
    token: String,
    /// Where the host is, if not where the token says
    #[arg(long, value_name = "HOST(PORT)")]
    address: Option<String>,
}

impl Join {
    pub fn run(self, home: &Home) -> anyhow::Result<()> {
        let token: Token =
            if self.token == "-" { io::read_to_string(io::stdin())? } else { self.token }.parse()?;
        let holder = if let Guest::Qmgr(name) = token.guest { Holder::Qmgr(name) } else { Holder::Client };
        let folders = holder.keys(home).with_context(|| format!("the token is for {}", token.guest))?;
        match holder {
            Holder::Qmgr(_) => check_is_foreign(home, token.host)?,
            Holder::Client => weir_security::ensure_client_key(&folders)?,
        }
        let addresses = self.address.as_ref().unwrap_or(&token.addresses);
        invitation::accept(&folders, &token, || {
            present(&token, &folders, addresses).map_err(SecurityError::Refused)
        })?;
        holder
            .changed(home, &format!("Queue manager {} and {} now trust each other.", token.host, token.guest))
    }
}

/// Gives the secret to the first address that has the host's key.
fn present(token: &Token, folders: &KeyFolders, addresses: &str) -> Result<(), String> {
    let config = Keys::load(folders).map_err(|error| error.to_string())?.guest_config(token.host_key.clone());
    let mut failures = Vec::new();
    for address in weir_wire::addresses(addresses)? {
        let ask = || {
            let (mut transport, _) = Transport::dial(&address)?;
            transport.start_tls(config.clone(), Name::BLANK)?;
            transport.greet(&token.secret).map_err(io::Error::other)
        };
        match ask() {
            Ok(answer) => {
                return Result::map_err(answer, |cause: String| {
                    format!("{} refused the token: {}", token.host, cause.escape_debug())
                });
            }
            Err(error) => failures.push(format!("{address}: {error}")),
        }
    }
    Err(format!("{} cannot be reached ({}): --address says where it is", token.host, failures.join("; ")))
}
