//! The command that a trigger message stands for. APPLICID and ENVRDATA are shell text, which only
//! an administrator can set. The MQTMC2 holds TRIGDATA, which applications can set, so it is passed
//! as an argument and the shell never parses it.

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::process::Command;

use weir_types::Name;
use weir_types::headers::Trigger;

pub fn describe(trigger: &Trigger, qmgr: Name) -> String {
    let argument = String::from_utf8_lossy(&trigger.to_characters(qmgr)).replace(char::is_control, "?");
    format!("{} '{}' {}", trigger.application, argument.replace('\'', r"'\''"), trigger.environment_data)
}

/// Waits for the command, so ENVRDATA must end in `&` to run it in the background.
pub fn run(trigger: &Trigger, qmgr: Name) -> Result<(), String> {
    let status = Command::new("/bin/sh")
        .arg("-c")
        .arg(format!("{} \"$1\" {}", trigger.application, trigger.environment_data))
        .arg("runmqtrm")
        .arg(OsString::from_vec(trigger.to_characters(qmgr)))
        .status()
        .map_err(|error| format!("the shell could not be started: {error}"))?;
    if status.success() { Ok(()) } else { Err(format!("{} ended with {status}", trigger.application)) }
}
