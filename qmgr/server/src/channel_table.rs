//! The table of CLNTCONN channels, kept where IBM MQ keeps its own, for clients to be given.

use std::sync::Arc;

use parking_lot::Mutex;
use weir_objects::{Attr, Class, Kind, Object};
use weir_wire::{TABLE_FILE, Table};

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
        let table = Table::new(channels.iter().map(|channel| weir_admin::client_channel(channel)).collect())
            .to_string();
        match weir_tls::files::write_unsealed(&path, table.as_bytes()) {
            Ok(()) => *written = Some(channels),
            Err(error) => tracing::error!("The client channel table cannot be written: {error}."),
        }
    }
}
