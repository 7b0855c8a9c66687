//! The flags that say how to reach a queue manager, and as whom.

use clap::{ArgGroup, Args};
use weir_client::{Binding, ClientChannel, Connector};

use crate::password::PasswordSource;

/// A command, and the way to its queue manager.
#[derive(Args)]
#[group(skip)]
pub struct Reaching<T: Args> {
    #[command(flatten)]
    command: T,
    #[command(flatten, next_help_heading = "Connection")]
    way: Way,
}

#[derive(Args)]
struct Way {
    /// Connect as a client, by MQSERVER or a channel table [default: if the home has no such queue manager]
    #[arg(long)]
    client: bool,
    /// Connect as a client, through this channel
    #[arg(long, value_name = "CHANNEL/TCP/HOST(PORT)")]
    server: Option<ClientChannel>,
    /// The CipherSpec, for a channel that sets SSLCIPH
    #[arg(long, requires = "server")]
    cipher: Option<String>,
    #[command(flatten)]
    login: Login,
}

#[derive(Args)]
#[group(skip)]
#[command(group = ArgGroup::new("password").arg("password_file").requires("login"))]
pub struct Login {
    /// Give this user's password
    #[arg(long, value_name = "USER")]
    login: Option<String>,
    #[command(flatten)]
    password: PasswordSource,
}

impl Login {
    pub fn connector(&self, is_client: bool) -> anyhow::Result<Connector> {
        connector(is_client, self.login.as_deref(), &self.password)
    }
}

impl<T: Args> Reaching<T> {
    pub fn run<R>(self, run: impl FnOnce(T, &Connector) -> anyhow::Result<R>) -> anyhow::Result<R> {
        let Way { client, server, cipher, login } = self.way;
        let mut connector = login.connector(client)?;
        if let Some(channel) = server {
            connector = connector.channel(ClientChannel { cipher: cipher.unwrap_or_default(), ..channel });
        }
        run(self.command, &connector)
    }
}

/// IBM MQ's commands spell the same thing so.
#[derive(Args)]
pub struct IbmWay {
    /// Connect as a client, by MQSERVER or a channel table
    #[arg(short = 'c')]
    client: bool,
    /// Give this user's password, from a prompt or the first line of standard input
    #[arg(short = 'u', value_name = "USER")]
    user: Option<String>,
}

impl IbmWay {
    pub fn connector(&self) -> anyhow::Result<Connector> {
        connector(self.client, self.user.as_deref(), &PasswordSource::default())
    }
}

/// The samples take their user from MQSAMP_USER_ID.
pub fn sample_connector(is_client: bool) -> anyhow::Result<Connector> {
    connector(is_client, std::env::var("MQSAMP_USER_ID").ok().as_deref(), &PasswordSource::default())
}

fn connector(is_client: bool, user: Option<&str>, password: &PasswordSource) -> anyhow::Result<Connector> {
    let connector = Connector::default().binding(if is_client { Binding::Client } else { Binding::Either });
    Ok(match user {
        Some(user) => connector.credentials(user, &password.read()?),
        None => connector,
    })
}
