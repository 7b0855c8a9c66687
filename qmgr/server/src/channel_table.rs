//! The table of CLNTCONN channels, kept where IBM MQ keeps its own, for clients to be given.

use std::sync::Arc;

use parking_lot::Mutex;
use weir_objects::{Attr, Class, Kind, Object};
use weir_wire::{ClientChannel, Reconnect, TABLE_FILE};

use crate::Server;

/// The definitions that the file was last written from.
#[derive(Default)]
pub struct ChannelTable(Mutex<Option<Vec<Arc<Object>>>>);

impl ChannelTable {
    pub fn keep_current(&self, server: &Server) {
        let mut written = self.0.lock();
        let is_listed =
            |channel: &&Arc<Object>| channel.kind() == Kind::Clntconn && !channel.is_default(Attr::CONNAME);
        let channels: Vec<_> = server
            .hub
            .with(|engine| engine.objects(Class::Channel, "", None).filter(is_listed).cloned().collect());
        let path = server.folder.path.join("@ipcc").join(TABLE_FILE);
        if written.as_ref().map_or(channels.is_empty() && !path.exists(), |written| *written == channels) {
            return;
        }
        let table =
            weir_wire::write_table(&channels.iter().map(|channel| entry(channel)).collect::<Vec<_>>());
        match weir_tls::files::write_unsealed(&path, table.as_bytes()) {
            Ok(()) => *written = Some(channels),
            Err(error) => tracing::error!("The client channel table cannot be written: {error}."),
        }
    }
}

fn entry(channel: &Object) -> ClientChannel {
    let number = |attr| channel.number(attr) as u32;
    ClientChannel {
        qmgr: channel.text(Attr::QMNAME).into(),
        cipher: channel.text(Attr::SSLCIPH).into(),
        peer_name: channel.text(Attr::SSLPEER).into(),
        certificate_label: channel.text(Attr::CERTLABL).into(),
        heartbeat_seconds: number(Attr::HBINT),
        message_bytes_max: number(Attr::MAXMSGL),
        weight: number(Attr::CLNTWGHT),
        reconnect: [Reconnect::No, Reconnect::Yes, Reconnect::Qmgr, Reconnect::Disabled]
            [number(Attr::DEFRECON) as usize],
        has_exits: [Attr::SCYEXIT, Attr::SENDEXIT, Attr::RCVEXIT]
            .iter()
            .any(|&attr| !channel.is_default(attr)),
        ..ClientChannel::new(channel.name(), channel.text(Attr::CONNAME))
    }
}
