//! `runmqsc -n`: commands on the file of a client channel table.

use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
use std::path::{Path, PathBuf};

use anyhow::Context;
use weir_admin::ClientTable;
use weir_client::{Connector, Table};
use weir_objects::{Command, Reply, Verb};

pub struct TableFile(PathBuf);

impl TableFile {
    /// A file that is not there is made by the first change.
    pub fn find(connector: &Connector) -> anyhow::Result<Self> {
        let path =
            weir_client::table_path(connector).context("-n needs MQCHLLIB or MQCCDTURL to name a file")?;
        Ok(Self(if path.exists() { path.canonicalize() } else { std::path::absolute(path) }?))
    }

    /// It is read afresh under a lock, since another may be changing it.
    pub fn run<'a>(&self, commands: impl Iterator<Item = &'a Command>) -> anyhow::Result<Vec<Reply>> {
        let (path, folder) = (&self.0, self.0.parent().context("the table's path names no file")?);
        let lock = File::open(folder).with_context(|| format!("cannot open {}", folder.display()))?;
        lock.lock()?;
        let read = if path.exists() { weir_client::read_table(path)? } else { Table::new(Vec::new()) };
        let (mut table, mut replies, mut is_changed) = (ClientTable::new(read), Vec::new(), false);
        for command in commands {
            let reply = table.run(command);
            is_changed |= command.verb != Verb::Display && reply.failure().is_none();
            replies.push(reply);
        }
        if is_changed {
            replace(path, folder, &table.table)
                .with_context(|| format!("cannot write {}", path.display()))?;
        }
        Ok(replies)
    }
}

/// Whole or not at all, and as readable to clients as it was.
fn replace(path: &Path, folder: &Path, table: &Table) -> io::Result<()> {
    let (mut draft, old) = (tempfile::NamedTempFile::new_in(folder)?, fs::metadata(path).ok());
    draft.write_all(table.to_string().as_bytes())?;
    fchown(draft.as_file(), old.as_ref().map(MetadataExt::uid), old.as_ref().map(MetadataExt::gid))?;
    draft.as_file().set_permissions(old.map_or(Permissions::from_mode(0o644), |old| old.permissions()))?;
    draft.as_file().sync_all()?;
    Ok(draft.persist(path).map(drop)?)
}
