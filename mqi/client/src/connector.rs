//! Where and how to connect.

use std::fmt;
use std::io::ErrorKind;
use std::os::unix::net::UnixStream;
use std::sync::Arc;
use std::time::Duration;

use weir_types::{MqResult, Name, Reason};
use weir_wire::{ClientChannel, ClientHello, Connect, Credentials, Home, Reconnect, Welcome};

use crate::link::Link;
use crate::socket::Socket;
use crate::{ClientSession, Connection, Transport, channels, dial};

const RECONNECT_TIME_MAX: Duration = Duration::from_secs(1800);

/// Where and how to connect.
///
/// ```no_run
/// use weir_client::{ClientChannel, Connector};
///
/// let channel = ClientChannel::new("APP.SVRCONN", "mq.example.org(1414)");
/// let connection = Connector::new("QM1").channel(channel).credentials("app", "its password").connect()?;
/// # Ok::<(), weir_client::MqError>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Connector {
    pub(crate) qmgr: String,
    home: Option<Home>,
    binding: Binding,
    pub(crate) channel: Option<ClientChannel>,
    pub(crate) table: Option<String>,
    pub(crate) credentials: Option<Credentials>,
    pub(crate) key_repository: Option<String>,
    pub(crate) certificate_label: Option<String>,
    application: Option<String>,
    pub(crate) reconnect: Option<Reconnect>,
    reconnect_time_max: Option<Duration>,
    on_reconnect: Option<Listener>,
}

#[derive(Clone)]
struct Listener(Arc<dyn Fn(Reason) + Send + Sync>);

impl fmt::Debug for Listener {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Listener")
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Binding {
    /// As a client if a channel or a table is given, or if the home has no such queue manager and
    /// the environment names a channel. Otherwise locally.
    #[default]
    Either,
    /// By the Unix socket.
    Local,
    /// By TCP.
    Client,
}

impl Connector {
    /// A blank name stands for the default queue manager. For a client, a name that starts with `*`
    /// stands for any in that group of the channel table.
    pub fn new(qmgr: &str) -> Self {
        Self::default().to(qmgr)
    }

    /// The same way to another queue manager.
    pub fn to(&self, qmgr: &str) -> Self {
        Self { qmgr: qmgr.trim_end().into(), ..self.clone() }
    }

    /// Where local queue managers and this client's keys are. The default is `WEIR_HOME`.
    pub fn home(self, home: &Home) -> Self {
        Self { home: Some(home.clone()), ..self }
    }

    pub fn binding(self, binding: Binding) -> Self {
        Self { binding, ..self }
    }

    /// Takes the place of MQSERVER and of any table.
    pub fn channel(self, channel: ClientChannel) -> Self {
        Self { channel: Some(channel), ..self }
    }

    /// The path or `file:` URL of a JSON channel table. It takes the place of the environment's.
    pub fn table(self, location: &str) -> Self {
        Self { table: Some(location.into()), ..self }
    }

    pub fn credentials(self, user: &str, password: &str) -> Self {
        Self { credentials: Some(Credentials { user: user.into(), password: password.into() }), ..self }
    }

    /// A folder of PEM files. It takes the place of MQSSLKEYR.
    pub fn key_repository(self, folder: &str) -> Self {
        Self { key_repository: Some(folder.into()), ..self }
    }

    /// It takes the place of MQCERTLABL, and gives way to a channel's own.
    pub fn certificate_label(self, label: &str) -> Self {
        Self { certificate_label: Some(label.into()), ..self }
    }

    /// The name that status shows. The default is MQAPPLNAME, or else the program's.
    pub fn application(self, name: &str) -> Self {
        Self { application: Some(name.into()), ..self }
    }

    /// It takes the place of the channel's DEFRECON, unless that is DISABLED.
    pub fn reconnect(self, reconnect: Reconnect) -> Self {
        Self { reconnect: Some(reconnect), ..self }
    }

    /// How long a call goes on trying to reconnect. The default is half an hour.
    pub fn reconnect_for(self, time: Duration) -> Self {
        Self { reconnect_time_max: Some(time), ..self }
    }

    /// `listener` hears RECONNECTING, and then RECONNECTED or RECONNECT_FAILED, within the call that met
    /// the break. It must make no call on the connection.
    pub fn on_reconnect(self, listener: impl Fn(Reason) + Send + Sync + 'static) -> Self {
        Self { on_reconnect: Some(Listener(Arc::new(listener))), ..self }
    }

    pub(crate) fn reconnect_time_max(&self) -> Duration {
        self.reconnect_time_max.unwrap_or(RECONNECT_TIME_MAX)
    }

    pub(crate) fn tell(&self, event: Reason) {
        self.on_reconnect.iter().for_each(|listener| listener.0(event));
    }

    pub fn connect(&self) -> MqResult<Connection> {
        self.session().map(Connection::new)
    }

    /// The bare `Session` beneath a `Connection`.
    pub fn session(&self) -> MqResult<ClientSession> {
        self.link().map(|link| ClientSession::new(self, link))
    }

    pub(crate) fn link(&self) -> MqResult<Link> {
        let home = self.home.clone().map_or_else(Home::from_env, Ok);
        let home = home.map_err(|error| Reason::ENVIRONMENT_ERROR.because(error.to_string()))?;
        let local = self.qmgr.parse().ok().and_then(|name| home.find(name));
        let is_given = self.channel.is_some() || self.table.is_some();
        match (self.binding, local) {
            (Binding::Client, _) => dial::connect(self, &home),
            (Binding::Either, _) if is_given || local.is_none() && channels::is_in_environment() => {
                dial::connect(self, &home)
            }
            (_, Some(qmgr)) => self.connect_locally(&home, qmgr),
            (_, None) => {
                let wanted = if self.qmgr.is_empty() {
                    "default queue manager".into()
                } else {
                    format!("queue manager {:?}", self.qmgr)
                };
                Err(Reason::Q_MGR_NAME_ERROR
                    .because(format!("there is no {wanted} in {}", home.path().display())))
            }
        }
    }

    fn connect_locally(&self, home: &Home, qmgr: Name) -> MqResult<Link> {
        let stream = home.socket(qmgr).and_then(UnixStream::connect).map_err(|error| {
            Reason::Q_MGR_NOT_AVAILABLE.because(match error.kind() {
                ErrorKind::NotFound | ErrorKind::ConnectionRefused => {
                    format!("queue manager {qmgr} is not running")
                }
                _ => format!("queue manager {qmgr} cannot be reached: {error}"),
            })
        })?;
        let mut transport = Transport::new(Socket::new(stream, Duration::MAX));
        let answer: MqResult<Welcome> = transport.greet(&self.greeting(None)).map_err(|error| {
            Reason::CONNECTION_BROKEN.because(format!("the connection to {qmgr} broke: {error}"))
        })?;
        Ok(Link::new(transport, answer?, self.reconnect.unwrap_or_default()))
    }

    pub(crate) fn greeting(&self, client: Option<ClientHello>) -> Connect {
        let application = self
            .application
            .clone()
            .or_else(|| channels::variable("MQAPPLNAME"))
            .unwrap_or_else(program_name);
        Connect {
            application: application.chars().take(28).collect(),
            credentials: self.credentials.clone(),
            client,
        }
    }
}

fn program_name() -> String {
    let path = std::path::PathBuf::from(std::env::args_os().next().unwrap_or_default());
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}
