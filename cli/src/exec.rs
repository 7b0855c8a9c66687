//! `weir get --exec`: a command for each message.

use std::io::{ErrorKind, Write};
use std::process::{Command, Stdio};

use anyhow::{Context, ensure};
use weir_client::Message;

/// The message is the command's standard input, and never part of its text.
pub fn pipe(command: &str, message: &Message) -> anyhow::Result<()> {
    let descriptor = &message.descriptor;
    let mut child = Command::new("/bin/sh")
        .args(["-c", command])
        .env("WEIR_MESSAGE_ID", descriptor.message_id.to_string())
        .env("WEIR_CORRELATION_ID", descriptor.correlation_id.to_string())
        .env("WEIR_BACKOUT_COUNT", descriptor.backout_count.to_string())
        .stdin(Stdio::piped())
        .spawn()
        .context("the shell cannot be started")?;
    let written = child.stdin.take().expect("it is piped").write_all(&message.body);
    let status = child.wait()?;
    ensure!(
        status.success(),
        "the command ended with {status}, so message {} is backed out",
        descriptor.message_id
    );
    // A command need not read it all.
    Ok(written.or_else(|error| if error.kind() == ErrorKind::BrokenPipe { Ok(()) } else { Err(error) })?)
}
