//! `weir trust`.

use anyhow::ensure;
use clap::Subcommand;
use jiff::Timestamp;
use weir_client::Home;
use weir_security::{import, invitation};
use weir_tls::{Certificate, Keys};

use super::{Holder, print_table};

const KEY_DIGITS_SHOWN: usize = 16;

#[derive(Subcommand)]
#[command(
    after_help = "Examples:\n  weir trust list QM1\n  weir trust remove QM1 QM2\n  weir trust list @client"
)]
pub enum Trust {
    /// List whom a queue manager, or @client, trusts beyond its own home
    List { holder: Holder },
    /// End a trust and its connections, or withdraw an invitation
    Remove {
        holder: Holder,
        /// A name or a key, as listed
        name: String,
    },
}

impl Trust {
    pub fn run(self, home: &Home) -> anyhow::Result<()> {
        match self {
            Self::List { holder } => list(Keys::load(&holder.keys(home)?)?),
            Self::Remove { holder, name } => {
                let folders = holder.keys(home)?;
                let is_key = |key: &str| name.len() >= KEY_DIGITS_SHOWN && key.starts_with(&name);
                let guests = invitation::remove(&folders, |key, guest| guest.name() == name || is_key(key))?;
                ensure!(
                    guests + import::remove_authority(&folders, &name)? > 0,
                    "nothing is trusted as {name:?}: see `weir trust list`"
                );
                holder.changed(home, &format!("{name} is no longer trusted."))
            }
        }
    }
}

fn list(keys: Keys) -> anyhow::Result<()> {
    let trusted = keys.trust.keys.iter().map(|(key, guest)| format!("{guest}\t{key:.KEY_DIGITS_SHOWN$}\t"));
    let open = keys.trust.invitations.values().filter(|invitation| invitation.expires > Timestamp::now());
    let invited = open.map(|invitation| format!("{}\tinvited\t{:.0}", invitation.guest, invitation.expires));
    let authorities = keys.pki.map_err(anyhow::Error::msg)?.authorities;
    let authorities = authorities.iter().flat_map(Certificate::parse).map(
        |Certificate { subject, key, expires, .. }| {
            format!(
                "authority {}\t{key:.KEY_DIGITS_SHOWN$}\t{expires}",
                subject.common_name().unwrap_or_default()
            )
        },
    );
    print_table("WHO\tKEY\tUNTIL", trusted.chain(invited).chain(authorities))
}
