//! CLNTCONN channels as the entries of a client channel table, and commands on a table with no queue manager.

use weir_objects::{Attr, Class, Command, Kind, MessageId, Notice, Object, Reply, Value, Verb};
use weir_wire::{ClientChannel, Reconnect, Table};

use crate::change::{self, Catalog};
use crate::draft::Draft;
use crate::{display, system};

/// In the order of DEFRECON's values.
const RECONNECTS: [Reconnect; 4] = [Reconnect::No, Reconnect::Yes, Reconnect::Qmgr, Reconnect::Disabled];

const EXITS: [Attr; 3] = [Attr::SCYEXIT, Attr::SENDEXIT, Attr::RCVEXIT];

pub struct ClientTable {
    pub table: Table,
    draft: Draft,
}

impl ClientTable {
    pub fn new(table: Table) -> Self {
        let mut draft = system::as_created(Default::default(), 0);
        table.channels().iter().for_each(|channel| draft.define(definition(channel)));
        Self { table, draft }
    }

    pub fn run(&mut self, command: &Command) -> Reply {
        let ran = command.check().and_then(|()| match (command.verb, command.class, command.kind) {
            (Verb::Display, Class::Channel, _) => {
                display::among(self.table.channels().iter().map(definition), command)
            }
            (Verb::Define | Verb::Alter, _, Some(Kind::Clntconn)) => self.change(command),
            (Verb::Delete, Class::Channel, _) => {
                self.change(&Command { kind: Some(Kind::Clntconn), ..command.clone() })
            }
            _ => Err(MessageId::Unsupported.with("A channel table has only CLNTCONN channels.")),
        });
        ran.unwrap_or_else(Reply::from)
    }

    fn has_exits(&self, command: &Command) -> bool {
        self.table.channels().iter().any(|channel| channel.name == command.name && channel.has_exits)
    }

    fn change(&mut self, command: &Command) -> Result<Reply, Notice> {
        let refused = |fault| MessageId::BadValue.with(fault);
        if self.table.place_of(&command.name).map_err(refused)?.is_none() && command.verb == Verb::Delete {
            return Err(change::not_found(command));
        }
        if let Some(exit) = EXITS.iter().find(|&&exit| {
            command
                .setting(exit)
                .is_some_and(|name| Some(name) != exit.default(Kind::Clntconn) || self.has_exits(command))
        }) {
            return Err(refused(format!(
                "{exit}: Weir runs no exits. Edit the table's JSON to change them."
            )));
        }
        if let Some(Value::Text(list)) = command.setting(Attr::CONNAME)
            && !list.is_empty()
        {
            weir_wire::addresses(list).map_err(|fault| refused(format!("CONNAME: {fault}.")))?;
        }
        self.draft.add(&Draft::default(), command)?;
        let object = self.draft.find(&change::key(command));
        let channel = object.as_deref().map(client_channel);
        let kept = channel.as_ref().map(definition);
        let is_lost = |attr: &Attr| {
            kept.as_ref()
                .zip(object.as_ref())
                .is_some_and(|(kept, object)| kept.get(*attr) != object.get(*attr))
        };
        let lost = command.settings.iter().map(|(attr, _)| *attr).filter(is_lost);
        let mut reply = Reply::from(MessageId::success(command.verb, command.class));
        reply.notices.extend(
            lost.map(|attr| {
                MessageId::NoEffect.with(format!("{attr}: the table does not keep it as given."))
            }),
        );
        self.table.set(&command.name, channel).map_err(refused)?;
        Ok(reply)
    }
}

pub fn client_channel(channel: &Object) -> ClientChannel {
    let number = |attr| channel.number(attr) as u32;
    ClientChannel {
        qmgr: channel.text(Attr::QMNAME).into(),
        cipher: channel.text(Attr::SSLCIPH).into(),
        peer_name: channel.text(Attr::SSLPEER).into(),
        certificate_label: channel.text(Attr::CERTLABL).into(),
        heartbeat_seconds: number(Attr::HBINT),
        message_bytes_max: number(Attr::MAXMSGL),
        weight: number(Attr::CLNTWGHT),
        reconnect: RECONNECTS[number(Attr::DEFRECON) as usize],
        has_exits: EXITS.iter().any(|&attr| !channel.is_default(attr)),
        ..ClientChannel::new(channel.name(), channel.text(Attr::CONNAME))
    }
}

fn definition(channel: &ClientChannel) -> Object {
    let reconnect = RECONNECTS.iter().position(|&how| how == channel.reconnect).expect("all are listed");
    Object::new(Kind::Clntconn, &channel.name)
        .with(Attr::CONNAME, channel.connection_names.as_str())
        .with(Attr::QMNAME, channel.qmgr.as_str())
        .with(Attr::SSLCIPH, channel.cipher.as_str())
        .with(Attr::SSLPEER, channel.peer_name.as_str())
        .with(Attr::CERTLABL, channel.certificate_label.as_str())
        .with(Attr::HBINT, channel.heartbeat_seconds)
        .with(Attr::MAXMSGL, channel.message_bytes_max)
        .with(Attr::CLNTWGHT, channel.weight)
        .with(Attr::DEFRECON, reconnect)
        .with(Attr::SCYEXIT, if channel.has_exits { "(the channel's exits)" } else { "" })
}
