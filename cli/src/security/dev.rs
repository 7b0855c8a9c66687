//! `weir create --dev`: the objects and users of IBM's developer image, on loopback.

use std::io::{self, Write};
use std::path::PathBuf;

use clap::Args;
use rand::distr::{Alphanumeric, SampleString};
use weir_client::{Home, Name};
use weir_server::Folder;

use crate::{lifecycle, password};

const GENERATED_PASSWORD_LENGTH: usize = 20;

#[derive(Args)]
pub struct Dev {
    /// Add DEV.QUEUE.1 to 3, DEV.APP.SVRCONN, DEV.ADMIN.SVRCONN, the users app and admin, and a listener on loopback
    #[arg(long)]
    dev: bool,
    /// The listener's port
    #[arg(long, requires = "dev", default_value_t = weir_wire::DEFAULT_PORT)]
    port: u16,
    /// [default: a password is generated, and printed]
    #[arg(long, requires = "dev", value_name = "FILE")]
    app_password_file: Option<PathBuf>,
    /// [default: a password is generated, and printed]
    #[arg(long, requires = "dev", value_name = "FILE")]
    admin_password_file: Option<PathBuf>,
}

impl Dev {
    pub fn create(&self, home: &Home, name: Name, is_default: bool) -> anyhow::Result<()> {
        let listener = format!(
            "DEFINE LISTENER(DEV.LISTENER.TCP) TRPTYPE(TCP) IPADDR(127.0.0.1) PORT({}) CONTROL(QMGR)",
            self.port
        );
        let script = if self.dev { format!("{}{listener}", include_str!("dev.mqsc")) } else { String::new() };
        let folder = lifecycle::create(home, name, &weir_mqsc::parse_all(&script)?, is_default)?;
        // A second try must not find half a queue manager in its way.
        let generated =
            self.add_users(&folder).or_else(|error| folder.delete().map_err(Into::into).and(Err(error)))?;
        Ok(write!(io::stdout(), "Created queue manager {name} in {}.\n{generated}", home.path().display())?)
    }

    /// Gives a line for each password that was generated.
    fn add_users(&self, folder: &Folder) -> anyhow::Result<String> {
        let users =
            [("app", "mqclient", &self.app_password_file), ("admin", "mqm", &self.admin_password_file)];
        let mut generated = String::new();
        for (user, group, file) in users.into_iter().filter(|_| self.dev) {
            let given = file.as_deref().map(password::from_file).transpose()?;
            let password = given
                .unwrap_or_else(|| Alphanumeric.sample_string(&mut rand::rng(), GENERATED_PASSWORD_LENGTH));
            folder.users().add(user, Some(&password), &[group.into()])?;
            generated.extend(file.is_none().then(|| format!("The password of {user} is {password}\n")));
        }
        Ok(generated)
    }
}
