//! The server as the `Host` of administration commands.

use std::net::IpAddr;
use std::sync::Arc;

use bytes::Bytes;
use weir_admin::{ChannelQuestion, Host, Order, Surroundings};
use weir_engine::{Engine, Issuer, Origin, Via};
use weir_objects::{Attr, Class, Command, Entity, Key, Kind, MessageId, Notice, Object, Reply};
use weir_security::admission::Password;
use weir_wire::Response;

use crate::{Server, applications, channels, command_server, initiator, listeners, log, security, services};

const RECORDS_PER_PART: usize = 500;

/// Runs `work` off the connections' thread, and returns once its changes are on disk.
pub async fn durably<T: Send + 'static>(
    server: &Arc<Server>,
    work: impl FnOnce(&ServerHost) -> T + Send + 'static,
) -> T {
    let host = ServerHost(Arc::clone(server));
    let result = crate::blocking(move || {
        let result = work(&host);
        host.0.channel_table.keep_current(&host.0);
        host.0.commanded.notify_one();
        result
    })
    .await;
    server.hub.until_synced(server.hub.with(|engine| engine.latest_ticket())).await;
    result
}

pub async fn run_encoded(server: &Arc<Server>, commands: Vec<Bytes>, origin: Origin) -> Vec<Response> {
    // Only an administrator's `weir apply` is long.
    let is_trusted = server.hub.with(|engine| engine.is_administrator(&origin));
    let decode = if is_trusted { weir_wire::from_bytes::<Order> } else { weir_wire::from_untrusted_bytes };
    let issuer = Issuer { origin, via: Via::Console };
    let run = move |host: &ServerHost, encoded: &Bytes| match decode(encoded) {
        Ok(order) => {
            let reply = order.run(host, &issuer);
            let is_refusal = |notice: &&Notice| {
                notice.id == MessageId::NotAuthorized && !matches!(order, Order::Explain(_))
            };
            reply
                .failure()
                .filter(is_refusal)
                .inspect(|notice| log::refusal(format_args!("A command was refused. {notice}")));
            reply
        }
        Err(error) => MessageId::WrongParameter.with(format!("The command cannot be read: {error}.")).into(),
    };
    durably(server, move |host| commands.iter().flat_map(|encoded| in_parts(run(host, encoded))).collect())
        .await
}

fn in_parts(Reply { notices, records }: Reply) -> Vec<Response> {
    let (mut records, mut parts) = (records.into_iter(), Vec::new());
    while records.len() > RECORDS_PER_PART {
        let part = Reply { notices: Vec::new(), records: records.by_ref().take(RECORDS_PER_PART).collect() };
        parts.push(Response::Command { part: weir_wire::to_bytes(&part), is_last: false });
    }
    parts.push(Response::Command {
        part: weir_wire::to_bytes(&Reply { notices, records: records.collect() }),
        is_last: true,
    });
    parts
}

/// Its methods may block, so it is used only on the blocking pool.
pub struct ServerHost(pub Arc<Server>);

impl Host for ServerHost {
    fn engine<T>(&self, work: impl FnOnce(&mut Engine) -> T) -> T {
        self.0.hub.with(work)
    }

    fn control(&self, command: &Command, object: &Object) -> Result<MessageId, Notice> {
        if command.class == Class::Security {
            security::refresh(&self.0);
            return Ok(MessageId::SecurityRefreshed);
        }
        let acting = async {
            match command.class {
                Class::Channel => channels::control(&self.0, command, object).await,
                Class::Listener => listeners::control(&self.0, command, object).await,
                Class::Service => services::control(&self.0, command, object).await,
                Class::Conn => applications::stop(&self.0, &command.name),
                class => {
                    crate::run::start_own_task(&self.0, class);
                    Ok(MessageId::TaskStarted)
                }
            }
        };
        self.0.runtime.block_on(async {
            tokio::select! {
                biased;
                () = self.0.ended.cancelled() => Err(MessageId::InUse.with("The queue manager has ended.")),
                acted = acting => acted,
            }
        })
    }

    fn surroundings(&self) -> &impl Surroundings {
        self
    }
}

impl Surroundings for ServerHost {
    fn knows(&self, entity: &Entity) -> bool {
        self.0.accounts.knows(entity)
    }

    fn password_of(&self, user: &str) -> Password {
        self.0
            .accounts
            .hash_of(user)
            .map_or_else(|fault| Password::Wrong(user.into(), fault), |_| Password::Right(user.into()))
    }

    fn name_of(&self, address: IpAddr) -> Option<String> {
        // Whoever owns an address can give it any name.
        let leads_back = |name: &String| {
            dns_lookup::lookup_host(name).is_ok_and(|mut found| found.any(|own| own == address))
        };
        dns_lookup::lookup_addr(&address).ok().filter(leads_back)
    }

    fn channel_fault(&self, channel: &Object) -> Option<String> {
        self.0.keyring.for_channel(&self.0.qmgr(), Some(channel)).err()
    }

    fn explain(&self, question: ChannelQuestion) -> Vec<Notice> {
        match question {
            ChannelQuestion::Route { queue, qmgr } => channels::explanation::route(&self.0, queue, qmgr),
            ChannelQuestion::Channel(name) => {
                let explaining =
                    self.0.ended.run_until_cancelled(channels::explanation::channel(&self.0, name));
                self.0.runtime.block_on(explaining).unwrap_or_default()
            }
        }
    }

    fn snapshot(&self) -> Result<(), String> {
        self.0.hub.machine.store.snapshot(&self.0.folder.snapshot_path()).map_err(|error| error.to_string())
    }

    fn statuses(&self, class: Class) -> Vec<Object> {
        match class {
            Class::ChStatus => channels::statuses(&self.0),
            Class::LsStatus => self.0.listeners.statuses(),
            Class::SvStatus => self.0.services.statuses(),
            Class::QmStatus => vec![self.qmgr_status()],
            _ => Vec::new(),
        }
    }

    fn is_running(&self, key: &Key) -> bool {
        key.name.parse().is_ok_and(|name| match key.class {
            Class::Channel => key.variant.is_empty() && self.0.channels.is_running(name),
            Class::Listener => self.0.listeners.is_running(name),
            Class::Service => self.0.services.is_running(name),
            _ => false,
        })
    }

    fn undefined_listener(&self, name: &str) -> Option<Object> {
        self.0
            .folder
            .port_claims()
            .into_iter()
            .map(|claim| claim.listener)
            .find(|listener| listener.name() == name)
    }
}

impl ServerHost {
    fn qmgr_status(&self) -> Object {
        let mut status = Object::new(Kind::QmStatus, self.0.folder.name.as_str())
            .with(Attr::INSTNAME, "Weir")
            .with_word(Attr::STANDBY, "NOPERMIT")
            .with(Attr::INSTPATH, &*crate::installation().to_string_lossy())
            .with(Attr::DATPATH, &*self.0.folder.path.to_string_lossy())
            .with(Attr::HOSTNAME, &*rustix::system::uname().nodename().to_string_lossy());
        self.engine(|engine| {
            engine.set_date(&mut status, (Attr::STARTDA, Attr::STARTTI), Some(self.0.started));
            let reader = |queue| {
                if engine.queue_status(queue).is_some_and(|status| status.number(Attr::IPPROCS) > 0) {
                    "RUNNING"
                } else {
                    "STOPPED"
                }
            };
            status
                .with_word(Attr::CHINIT, reader(initiator::INITIATION_QUEUE))
                .with_word(Attr::CMDSERV, reader(command_server::COMMAND_QUEUE))
                .with_word(Attr::STATUS, if engine.is_quiescing() { "QUIESCING" } else { "RUNNING" })
                .with(Attr::CONNS, engine.connection_count())
                .with(Attr::DISCARDS, engine.discards())
        })
    }
}
