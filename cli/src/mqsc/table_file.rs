//! `runmqsc -n`: commands on the file of a client channel table.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use anyhow::Context;
use weir_admin::ClientTable;
use weir_client::{Connector, Table};
use weir_objects::{Command, Reply, Verb};

pub struct TableFile {
    path: PathBuf,
    table: ClientTable,
}

impl TableFile {
    /// A file that is not there is made by the first change.
    pub fn open(connector: &Connector) -> anyhow::Result<Self> {
        let path =
            weir_client::table_path(connector).context("-n needs MQCHLLIB or MQCCDTURL to name a file")?;
        let table = if path.try_exists()? { weir_client::read_table(&path)? } else { Table::new(Vec::new()) };
        Ok(Self { path, table: ClientTable::new(table) })
    }

    pub fn run<'a>(&mut self, commands: impl Iterator<Item = &'a Command>) -> anyhow::Result<Vec<Reply>> {
        let (mut replies, mut is_changed) = (Vec::new(), false);
        for command in commands {
            let reply = self.table.run(command);
            is_changed |= command.verb != Verb::Display && reply.failure().is_none();
            replies.push(reply);
        }
        if is_changed {
            // It is replaced whole, and must stay as readable to clients as it was.
            let mode =
                fs::metadata(&self.path).map_or(Permissions::from_mode(0o644), |old| old.permissions());
            weir_tls::files::write_unsealed(&self.path, self.table.table.to_string().as_bytes())?;
            fs::set_permissions(&self.path, mode)?;
        }
        Ok(replies)
    }
}
