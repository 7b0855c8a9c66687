//! The commands that manage users, trust and certificates. They change files in the home, so they are
//! for its owner, and work whether or not the queue manager is running.

mod certificates;
mod dev;
mod invitations;
mod trust;
mod users;

use std::io::{self, Write};
use std::str::FromStr;

use weir_client::{Home, Name};
use weir_server::Folder;
use weir_tls::KeyFolders;

pub use certificates::Cert;
pub use dev::Dev;
pub use invitations::{Invite, Join};
pub use trust::Trust;
pub use users::User;

const CLIENT: &str = "@client";

/// Whose keys a command is about.
#[derive(Clone, Copy)]
pub enum Holder {
    Qmgr(Name),
    /// This home's applications, when they connect as clients.
    Client,
}

impl FromStr for Holder {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> anyhow::Result<Self> {
        Ok(if text == CLIENT { Self::Client } else { Self::Qmgr(crate::arguments::qmgr_name(text)?) })
    }
}

impl Holder {
    fn keys(self, home: &Home) -> anyhow::Result<KeyFolders> {
        Ok(match self {
            Self::Qmgr(name) => owned(home, name)?.keys(),
            Self::Client => home.client_keys(),
        })
    }

    /// A running queue manager ends the connections that the change has shut out.
    fn changed(self, home: &Home, what: &str) -> anyhow::Result<()> {
        if let Self::Qmgr(name) = self {
            Folder::find(home, name)?.request_refresh()?;
        }
        Ok(writeln!(io::stdout(), "{what}")?)
    }
}

fn owned(home: &Home, name: Name) -> anyhow::Result<Folder> {
    let folder = Folder::find(home, name)?;
    anyhow::ensure!(
        folder.path.read_dir().is_ok(),
        "only the user who runs {name} can manage its users and keys"
    );
    Ok(folder)
}

/// Each row's columns are separated by tabs.
fn print_table(heading: &str, rows: impl IntoIterator<Item = String>) -> anyhow::Result<()> {
    let mut table = tabwriter::TabWriter::new(io::stdout());
    [heading.into()].into_iter().chain(rows).try_for_each(|row| writeln!(table, "{row}"))?;
    Ok(table.flush()?)
}
