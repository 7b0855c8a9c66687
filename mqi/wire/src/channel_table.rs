//! Client channel definition tables, in IBM MQ's JSON form.

use std::fmt;

use serde_json::{Value, json};

use crate::{DEFAULT_PORT, addresses};

/// The name that MQCHLTAB has by default.
pub const TABLE_FILE: &str = "AMQCLCHL.TAB";

/// The client's end of a channel: a CLNTCONN, an MQCD or an entry of a table.
#[derive(Clone, Debug, PartialEq)]
pub struct ClientChannel {
    pub name: String,
    /// A list of `host(port)`, tried in order.
    pub connection_names: String,
    /// The name, or the name of the group, that a table lists it under.
    pub qmgr: String,
    pub cipher: String,
    /// SSLPEER
    pub peer_name: String,
    pub certificate_label: String,
    pub heartbeat_seconds: u32,
    /// 0 leaves it to the server's channel.
    pub message_bytes_max: u32,
    /// Its share of the connections to its group. Those with 0 are tried first.
    pub weight: u32,
    pub reconnect: Reconnect,
    /// It names an exit, which Weir cannot run, and so is not used.
    pub has_exits: bool,
}

/// DEFRECON, and what an application asks for.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Reconnect {
    #[default]
    No,
    /// To any queue manager that the same connection could have reached.
    Yes,
    /// To the same queue manager.
    Qmgr,
    /// Not even if the application asks.
    Disabled,
}

const RECONNECT_WORDS: [(&str, Reconnect); 4] = [
    ("no", Reconnect::No),
    ("yes", Reconnect::Yes),
    ("queueManager", Reconnect::Qmgr),
    ("disabled", Reconnect::Disabled),
];

impl ClientChannel {
    pub fn new(name: &str, connection_names: &str) -> Self {
        let (qmgr, cipher, peer_name, certificate_label) = Default::default();
        Self {
            name: name.into(),
            connection_names: connection_names.into(),
            qmgr,
            cipher,
            peer_name,
            certificate_label,
            heartbeat_seconds: 300,
            message_bytes_max: 0,
            weight: 0,
            reconnect: Reconnect::No,
            has_exits: false,
        }
    }

    fn from_json(entry: &Value) -> Result<Self, String> {
        let wrong = |path: &str, kind: &str| format!("{path} is not {kind}");
        let text = |path| {
            entry.pointer(path).map_or(Ok(""), |value| value.as_str().ok_or_else(|| wrong(path, "text")))
        };
        let number = |within: &Value, path, default: u32| {
            let read = |value: &Value| value.as_u64().and_then(|number| number.try_into().ok());
            within
                .pointer(path)
                .map_or(Ok(default), |value| read(value).ok_or_else(|| wrong(path, "a number")))
        };
        let address = |one: &Value| {
            let host = one["host"].as_str().ok_or_else(|| wrong("a connection's host", "text"))?;
            Ok(format!("{host}({})", number(one, "/port", DEFAULT_PORT.into())?))
        };
        let connections =
            entry.pointer("/clientConnection/connection").and_then(Value::as_array).into_iter().flatten();
        let usual = Self::new(
            text("/name")?,
            &connections.map(address).collect::<Result<Vec<_>, String>>()?.join(","),
        );
        let reconnect = text("/connectionManagement/defaultReconnect")?;
        let names_exit = |exit: &Value| {
            exit.as_array()
                .map_or(std::slice::from_ref(exit), Vec::as_slice)
                .iter()
                .any(|one| one["name"].as_str().is_some_and(|name| !name.trim().is_empty()))
        };
        Ok(Self {
            qmgr: text("/clientConnection/queueManager")?.into(),
            cipher: text("/transmissionSecurity/cipherSpecification")?.into(),
            peer_name: text("/transmissionSecurity/certificatePeerName")?.into(),
            certificate_label: text("/transmissionSecurity/certificateLabel")?.into(),
            heartbeat_seconds: number(
                entry,
                "/connectionManagement/heartbeatInterval",
                usual.heartbeat_seconds,
            )?,
            message_bytes_max: number(entry, "/general/maximumMessageLength", 0)?,
            weight: number(entry, "/connectionManagement/clientWeight", 0)?,
            reconnect: RECONNECT_WORDS
                .iter()
                .find(|(word, _)| word.eq_ignore_ascii_case(reconnect))
                .map_or(Reconnect::No, |&(_, how)| how),
            has_exits: entry["exits"].as_object().is_some_and(|exits| exits.values().any(names_exit)),
            ..usual
        })
    }

    fn to_json(&self) -> Value {
        let connections = addresses(&self.connection_names).unwrap_or_default();
        let connections: Vec<_> =
            connections.iter().map(|one| json!({"host": one.host, "port": one.port})).collect();
        let mut entry = json!({
            "name": self.name,
            "type": "clientConnection",
            "clientConnection": {"connection": connections, "queueManager": self.qmgr},
            "general": {"maximumMessageLength": self.message_bytes_max},
            "connectionManagement": {
                "clientWeight": self.weight,
                "defaultReconnect": RECONNECT_WORDS[self.reconnect as usize].0,
                "heartbeatInterval": self.heartbeat_seconds,
            },
            "transmissionSecurity": {
                "cipherSpecification": self.cipher,
                "certificateLabel": self.certificate_label,
                "certificatePeerName": self.peer_name,
            },
        });
        if self.has_exits {
            entry["exits"] = json!({"security": {"name": "(the channel's exits)"}});
        }
        entry
    }
}

/// It keeps what it does not understand, so that a change loses nothing.
pub struct Table {
    json: Value,
    channels: Vec<ClientChannel>,
}

impl std::str::FromStr for Table {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let json: Value = serde_json::from_str(text)
            .map_err(|error| format!("it is not JSON, the one form that Weir reads: {error}"))?;
        let entries = json["channel"].as_array().ok_or("it has no list named \"channel\"")?;
        let read = |(index, entry)| {
            ClientChannel::from_json(entry).map_err(|fault| format!("in channel {}, {fault}", index + 1))
        };
        Ok(Self { channels: entries.iter().enumerate().map(read).collect::<Result<_, _>>()?, json })
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{:#}", self.json)
    }
}

impl Table {
    pub fn new(channels: Vec<ClientChannel>) -> Self {
        Self {
            json: json!({"channel": channels.iter().map(ClientChannel::to_json).collect::<Vec<_>>()}),
            channels,
        }
    }

    pub fn channels(&self) -> &[ClientChannel] {
        &self.channels
    }

    /// A table may give one name to several channels, and then no change can say which it means.
    pub fn place_of(&self, name: &str) -> Result<Option<usize>, String> {
        let mut places = (0..self.channels.len()).filter(|&place| self.channels[place].name == name);
        match (places.next(), places.next()) {
            (place, None) => Ok(place),
            _ => Err(format!("The table has several channels named {name}: edit its JSON.")),
        }
    }

    /// `None` removes it.
    pub fn set(&mut self, name: &str, channel: Option<ClientChannel>) -> Result<(), String> {
        let place = self.place_of(name)?;
        let entries = self.json["channel"].as_array_mut().expect("it was read as a list");
        match (place, channel) {
            (Some(place), Some(channel)) => {
                patch(&mut entries[place], &self.channels[place].to_json(), channel.to_json());
                self.channels[place] = channel;
            }
            (Some(place), None) => drop((entries.remove(place), self.channels.remove(place))),
            (None, channel) => {
                entries.extend(channel.iter().map(ClientChannel::to_json));
                self.channels.extend(channel);
            }
        }
        Ok(())
    }
}

/// Changes only what differs between `before` and `after`.
fn patch(entry: &mut Value, before: &Value, after: Value) {
    match (entry, after) {
        (Value::Object(entry), Value::Object(after)) => {
            entry.retain(|key, _| before.get(key).is_none() || after.contains_key(key));
            for (key, value) in after.into_iter().filter(|(key, value)| before[key] != *value) {
                patch(entry.entry(&key).or_insert(Value::Null), &before[&key], value);
            }
        }
        (entry, after) => *entry = after,
    }
}

impl std::str::FromStr for ClientChannel {
    type Err = String;

    /// MQSERVER's form.
    fn from_str(text: &str) -> Result<Self, String> {
        match text.trim().splitn(3, '/').collect::<Vec<_>>()[..] {
            [name, transport, list] if transport.eq_ignore_ascii_case("TCP") => Ok(Self::new(name, list)),
            _ => Err(format!("{text:?} is not CHANNEL/TCP/host(port)")),
        }
    }
}
