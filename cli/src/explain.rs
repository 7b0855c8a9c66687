//! `weir explain`.

use std::io::{self, Write};
use std::net::IpAddr;

use clap::{Args, Subcommand};
use weir_admin::{AccessQuestion, Order, Proof};
use weir_client::{Connector, Name};
use weir_objects::MessageId;

use crate::admin::Admin;
use crate::explain_channel::{Channel, Route};
use crate::explain_trigger::Trigger;
use crate::remote::Reaching;

const SOME_REFUSED: u8 = 10;

#[derive(Subcommand)]
pub enum Explain {
    /// Walk through the checks that a client would meet
    Access(Reaching<Access>),
    /// Check each condition for a queue to trigger, and show how its last programs ended
    Trigger(Reaching<Trigger>),
    /// Say why a message channel is not moving messages
    Channel(Reaching<Channel>),
    /// Show each step from a queue's name to the queue or channel that takes its messages
    Route(Reaching<Route>),
}

#[derive(Args)]
#[command(after_help = "Exit codes: 0 all is allowed, 10 something is refused.\n\n\
    Example:\n  weir explain access QM1 --channel APP.SVRCONN --user app --queue ORDERS")]
pub struct Access {
    /// [default: the default queue manager]
    #[arg(default_value = "", hide_default_value = true)]
    qmgr: String,
    #[arg(long)]
    channel: Name,
    /// Whom the client says it is. It gives that user's password, unless a flag below says otherwise
    #[arg(long)]
    user: String,
    #[arg(long, default_value = "127.0.0.1")]
    address: IpAddr,
    /// Also say what it may do with this queue
    #[arg(long)]
    queue: Option<Name>,
    /// It proves nothing
    #[arg(long, group = "proof")]
    no_password: bool,
    /// It shows the key that was invited as that user
    #[arg(long, group = "proof")]
    invited: bool,
    /// It shows a certificate with this subject, from an imported authority
    #[arg(long, group = "proof", value_name = "SUBJECT", requires = "issuer")]
    certificate: Option<String>,
    /// The name of that authority
    #[arg(long, requires = "certificate")]
    issuer: Option<String>,
}

impl Explain {
    /// Returns the exit code.
    pub fn run(self) -> anyhow::Result<u8> {
        match self {
            Self::Access(access) => access.run(Access::run),
            Self::Trigger(trigger) => trigger.run(Trigger::run),
            Self::Channel(channel) => channel.run(Channel::run),
            Self::Route(route) => route.run(Route::run),
        }
    }
}

impl Access {
    fn run(self, connector: &Connector) -> anyhow::Result<u8> {
        let proof = match self.certificate.zip(self.issuer) {
            Some((subject, issuer)) => Proof::Certificate { subject, issuer },
            None if self.invited => Proof::InvitedKey,
            None if self.no_password => Proof::None,
            None => Proof::Password,
        };
        let question = AccessQuestion {
            channel: self.channel,
            user: self.user,
            address: self.address,
            proof,
            queue: self.queue,
        };
        ask(connector, &self.qmgr, Order::Explain(question))
    }
}

/// Prints each check and whether it passed, and returns the exit code.
pub fn ask(connector: &Connector, qmgr: &str, order: Order) -> anyhow::Result<u8> {
    let reply = Admin::connect(connector, qmgr)?.send([order])?.remove(0);
    for notice in &reply.notices {
        writeln!(
            io::stdout(),
            "{:4}{}",
            if notice.id == MessageId::CheckPassed { "ok" } else { "NO" },
            notice.detail
        )?;
    }
    Ok(if reply.failure().is_some() { SOME_REFUSED } else { 0 })
}
