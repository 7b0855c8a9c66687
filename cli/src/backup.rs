//! `weir backup`, `restore`, `check` and `salvage`.

use std::io::{self, Write};
use std::path::PathBuf;

use clap::Args;
use weir_admin::Order;
use weir_client::{Home, Name};
use weir_server::{Audit, Folder, LifecycleError};

use crate::admin::Admin;
use crate::arguments::qmgr_name;
use crate::remote::Login;

const DAMAGED: u8 = 10;

#[derive(Args)]
#[command(after_help = "The copy holds private keys, and only its owner can read it.\n\n\
    Example:\n  weir backup QM1 /backups/QM1-monday")]
pub struct Backup {
    #[arg(value_parser = qmgr_name)]
    name: Name,
    /// A new folder, or an empty one
    folder: PathBuf,
    #[command(flatten)]
    login: Login,
}

#[derive(Args)]
#[command(after_help = "The home must have no queue manager of that name.\n\n\
    Example:\n  weir restore QM1 /backups/QM1-monday && weir start QM1")]
pub struct Restore {
    #[arg(value_parser = qmgr_name)]
    name: Name,
    /// What `weir backup` made
    folder: PathBuf,
}

#[derive(Args)]
#[command(after_help = "Exit codes: 0 all is whole, 10 something is damaged.\n\nExample:\n  weir check QM1")]
pub struct Check {
    #[arg(value_parser = qmgr_name)]
    name: Name,
    #[command(flatten)]
    login: Login,
}

#[derive(Args)]
#[command(after_help = "It must be stopped. The old store is kept.\n\n\
    Exit codes: 0 nothing is lost, 10 something is or may be.\n\nExample:\n  weir salvage QM1")]
pub struct Salvage {
    #[arg(value_parser = qmgr_name)]
    name: Name,
}

impl Backup {
    pub fn run(self, home: &Home) -> anyhow::Result<()> {
        let Self { name, folder, login } = self;
        let audit = Folder::find(home, name)?.back_up(&folder, || ask_for_snapshot(name, &login))?;
        Ok(writeln!(io::stdout(), "Backed up {name} to {}, with {}.", folder.display(), holdings(&audit))?)
    }
}

impl Restore {
    pub fn run(self, home: &Home) -> anyhow::Result<()> {
        let (audit, has_moved) = Folder::restore(home, self.name, &self.folder)?;
        let mut out = io::stdout();
        writeln!(
            out,
            "Restored {}, with {}. Any that were got after the backup are back.",
            self.name,
            holdings(&audit)
        )?;
        if has_moved {
            writeln!(
                out,
                "This home has another authority, which has issued it a certificate for the same key."
            )?;
        }
        Ok(())
    }
}

impl Check {
    /// Returns the exit code.
    pub fn run(self, home: &Home) -> anyhow::Result<u8> {
        let Self { name, login } = self;
        let audit = Folder::find(home, name)?.check(|| ask_for_snapshot(name, &login))?;
        let verdict = if audit.faults.is_empty() {
            format!("whole, with {}", holdings(&audit))
        } else {
            "damaged".into()
        };
        report(&audit, &format!("{name} is {verdict}."))
    }
}

impl Salvage {
    /// Returns the exit code.
    pub fn run(self, home: &Home) -> anyhow::Result<u8> {
        let Self { name } = self;
        let Some((audit, kept)) = Folder::find(home, name)?.salvage()? else {
            return report(
                &Audit::default(),
                &format!("The store of {name} is whole, and is left as it is."),
            );
        };
        report(
            &audit,
            &format!(
                "{name} has a new store, with {}. The old one is in {}.",
                holdings(&audit),
                kept.display()
            ),
        )
    }
}

fn ask_for_snapshot(name: Name, login: &Login) -> Result<(), LifecycleError> {
    let ask = || {
        let mut admin = Admin::connect(&login.connector(false)?, name.as_str())?;
        admin.send([Order::Snapshot])?[0].failure().map_or(Ok(()), |notice| anyhow::bail!("{notice}"))
    };
    ask().map_err(|error| LifecycleError::Refused(format!("{error:#}")))
}

fn holdings(audit: &Audit) -> String {
    format!("{} definitions and {} messages", audit.definitions, audit.messages)
}

fn report(audit: &Audit, summary: &str) -> anyhow::Result<u8> {
    let mut out = io::stdout().lock();
    audit.faults.iter().try_for_each(|fault| writeln!(out, "{}.", fault.replace(char::is_control, "?")))?;
    writeln!(out, "{summary}")?;
    Ok(if audit.faults.is_empty() { 0 } else { DAMAGED })
}
