//! Creating, starting and stopping queue managers.

use std::fs::File;
use std::io::{self, Read};
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::time::Duration;

use anstream::println;
use anyhow::{Context, bail};
use weir_client::{Home, Name};
use weir_server::{Folder, LifecycleError, Stop};

/// What a detached queue manager says to the process that started it.
const READY: &str = "ready\n";
const ALREADY_RUNNING: u8 = 5;

pub fn create(
    home: &Home,
    name: Name,
    commands: &[weir_objects::Command],
    is_default: bool,
) -> Result<Folder, LifecycleError> {
    let folder = Folder::create(home, name, commands)?;
    if is_default {
        folder.make_default()?;
    }
    Ok(folder)
}

/// Returns when applications can connect.
pub fn start(folder: &Folder) -> anyhow::Result<()> {
    let mut child = Command::new(std::env::current_exe()?)
        .arg0("weir")
        .args(["run", "--detach", folder.name.as_str()])
        .env("WEIR_HOME", folder.home.path())
        .current_dir(&folder.path)
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .context("cannot start the queue manager's process")?;
    let mut said = String::new();
    child.stdout.take().expect("it was piped").read_to_string(&mut said)?;
    if said == READY {
        return Ok(());
    }
    match child.wait()? {
        status if status.code() == Some(ALREADY_RUNNING.into()) => {
            Err(LifecycleError::Running(folder.name).into())
        }
        status if said.is_empty() => {
            bail!("the queue manager ended with {status}: see {}", folder.log_file().display())
        }
        _ => bail!("{}", said.trim_end()),
    }
}

pub fn run(folder: Folder, detach: bool) -> anyhow::Result<u8> {
    if !detach {
        return Ok(weir_server::run(folder, || ()).map(|()| 0)?);
    }
    rustix::process::setsid()?;
    let nowhere = File::options().write(true).open("/dev/null")?;
    let ready = || {
        // Whoever started it may be gone, which is no reason to stop.
        let _ = io::Write::write_all(&mut io::stdout(), READY.as_bytes());
        let _ = rustix::stdio::dup2_stdout(nowhere);
    };
    Ok(match weir_server::run(folder, ready) {
        Ok(()) => 0,
        Err(LifecycleError::Running(_)) => ALREADY_RUNNING,
        Err(error) => {
            println!("{error}");
            1
        }
    })
}

/// Waits for the end, and presses harder each time that `patience` runs out.
pub fn stop(folder: &Folder, how: Stop, patience: Duration) -> Result<(), LifecycleError> {
    folder.request_stop(how)?;
    let harder = [Stop::Quiesce, Stop::Immediate, Stop::Preemptive]
        .into_iter()
        .skip_while(|&step| step != how)
        .skip(1);
    for step in harder {
        if folder.wait_until_ended(patience)? {
            return Ok(());
        }
        match folder.request_stop(step) {
            Ok(()) | Err(LifecycleError::NotRunning(_)) => {}
            Err(error) => return Err(error),
        }
    }
    folder.wait_until_ended(Duration::MAX).map(drop)
}

/// The one that is named, or else all.
pub fn folders(home: &Home, name: Option<Name>) -> anyhow::Result<Vec<Folder>> {
    let names = name.map_or_else(|| home.qmgrs(), |name| Ok(vec![name]))?;
    Ok(names.into_iter().map(|name| Folder::find(home, name)).collect::<Result<_, _>>()?)
}
