//! The MQSC that `crtmqm -ic` has run at every start.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io;
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};

use weir_engine::{Issuer, Origin, Via};
use weir_mqsc::Script;
use weir_tls::files;

use crate::Folder;
use crate::commands::ServerHost;

/// Holds the path of a script, or of a folder of them.
pub(crate) const SETTING: &str = "start-script";

impl Folder {
    pub fn set_start_script(&self, path: &Path) -> io::Result<()> {
        files::write(&self.path.join(SETTING), std::path::absolute(path)?.as_os_str().as_encoded_bytes())
            .map_err(io::Error::other)
    }
}

/// A command that fails is logged, and the rest go on.
pub fn run(host: &ServerHost) {
    let path = match files::read(&host.0.folder.path.join(SETTING)) {
        Ok(setting) if setting.is_empty() => return,
        Ok(setting) => PathBuf::from(OsString::from_vec(setting)),
        Err(error) => return log_unread(error),
    };
    tracing::info!("AMQ8942I: Starting to process automatic MQSC configuration from {path:?}.");
    match scripts(&path).and_then(|scripts| scripts.iter().try_for_each(|script| run_script(host, script))) {
        Ok(()) => tracing::info!("AMQ8939I: Automatic MQSC configuration was applied."),
        Err(error) => log_unread(error),
    }
}

fn log_unread(error: impl std::fmt::Display) {
    tracing::error!("AMQ8940E: Automatic MQSC configuration cannot be read: {error}.");
}

fn scripts(path: &Path) -> io::Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.into()]);
    }
    let mut scripts = fs::read_dir(path)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    scripts
        .retain(|script| script.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("mqsc")));
    scripts.sort();
    Ok(scripts)
}

fn run_script(host: &ServerHost, path: &Path) -> io::Result<()> {
    let issuer = Issuer { origin: Origin::User(host.0.accounts.owner.clone()), via: Via::Start };
    for statement in Script::new(File::open(path)?).commands() {
        let statement = statement?;
        let failure = match statement.parse() {
            Ok(command) => weir_admin::run(host, &command, &issuer)
                .failure()
                .map(|notice| format!("Line {}: {notice}", statement.line())),
            Err(error) => Some(error.to_string()),
        };
        if let Some(failure) = failure {
            tracing::error!(
                "AMQ8940E: An automatic MQSC command in {path:?} failed. {}",
                failure.replace(char::is_control, "?")
            );
        }
    }
    Ok(())
}
