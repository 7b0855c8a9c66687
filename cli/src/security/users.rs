//! `weir user`.

use clap::Subcommand;
use weir_client::{Home, Name};

use super::{Holder, owned, print_table};
use crate::password::PasswordSource;

#[derive(Subcommand)]
#[command(after_help = "Example:\n  weir user add QM1 app --group orders")]
pub enum User {
    /// Add a user. Those in the group mqm are administrators
    Add {
        qmgr: Name,
        name: String,
        #[arg(long = "group", value_name = "GROUP")]
        groups: Vec<String>,
        /// For a user that comes in by an invited key, or by a rule
        #[arg(long, conflicts_with = "password_file")]
        no_password: bool,
        #[command(flatten)]
        password: PasswordSource,
    },
    /// Change a user's password
    Passwd {
        qmgr: Name,
        name: String,
        #[command(flatten)]
        password: PasswordSource,
    },
    /// Set the groups that a user is in
    Groups { qmgr: Name, name: String, groups: Vec<String> },
    /// Remove a user and its invited keys, and end its connections
    Remove { qmgr: Name, name: String },
    /// List the users
    List { qmgr: Name },
}

impl User {
    pub fn run(self, home: &Home) -> anyhow::Result<()> {
        let (Self::Add { qmgr, .. }
        | Self::Passwd { qmgr, .. }
        | Self::Groups { qmgr, .. }
        | Self::Remove { qmgr, .. }
        | Self::List { qmgr }) = self;
        let folder = owned(home, qmgr)?;
        let users = folder.users();
        let done = match self {
            Self::Add { name, groups, no_password, password, .. } => {
                users.add(
                    &name,
                    (!no_password).then(|| password.read_new()).transpose()?.as_deref(),
                    &groups,
                )?;
                format!("Added user {name}.")
            }
            Self::Passwd { name, password, .. } => {
                users.set_password(&name, &password.read_new()?)?;
                format!("Changed the password of {name}.")
            }
            Self::Groups { name, groups, .. } => {
                users.set_groups(&name, &groups)?;
                format!("Changed the groups of {name}.")
            }
            Self::Remove { name, .. } => {
                users.remove(&name)?;
                weir_security::invitation::remove(&folder.keys(), |_, guest| {
                    *guest == weir_tls::Guest::User(name.clone())
                })?;
                format!("Removed user {name}.")
            }
            Self::List { .. } => {
                let row = |(name, user): (String, weir_security::users::User)| {
                    let has_password = if user.password.is_some() { "yes" } else { "no" };
                    format!("{name}\t{has_password}\t{}", Vec::from_iter(user.groups).join(","))
                };
                return print_table("USER\tPASSWORD\tGROUPS", users.read()?.into_iter().map(row));
            }
        };
        Holder::Qmgr(qmgr).changed(home, &done)
    }
}
