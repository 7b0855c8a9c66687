//! The command that a trigger message stands for. APPLICID and ENVRDATA are shell text, which only
//! an administrator can set. TRIGDATA, which applications can set, is passed in an argument and a
//! variable, so the shell never parses it.

use std::ffi::{OsStr, OsString};
use std::io;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::process::Stdio;
use std::time::{Duration, Instant};

use tokio::io::{AsyncBufReadExt, AsyncReadExt, BufReader};
use tokio::net::unix::pipe::Receiver;
use tokio::process::{Child, Command};
use tokio::time::timeout;
use weir_types::headers::Trigger;
use weir_types::{Name, application_type, feedback};

use crate::{Event, Failure, Report};

/// A longer line is reported in parts.
const LINE_BYTES_MAX: u64 = 4096;
/// After a program has ended, something that it started may keep its output open.
const LAST_OUTPUT_TIME_MAX: Duration = Duration::from_millis(100);

/// How programs are run.
#[derive(Clone)]
pub struct Launch {
    /// How many may run side by side.
    pub limit: usize,
    pub output: Output,
    /// Besides the monitor's own.
    pub variables: Vec<(OsString, OsString)>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Output {
    /// A program has the monitor's own input and output.
    Shared,
    /// Each line that it writes is reported.
    Reported,
}

/// Its end is then that of the shell, and says nothing of the program.
pub fn is_in_background(trigger: &Trigger) -> bool {
    trigger.environment_data.trimmed().ends_with(b"&")
}

/// Waits for the command, and says how it ended.
pub async fn run(trigger: Trigger, qmgr: Name, launch: Launch, report: Report) -> Result<String, Failure> {
    let name = format!("Process {} for {}", trigger.process, trigger.queue);
    let unstarted = |cause| (feedback::APPL_CANNOT_BE_STARTED, format!("{name} cannot be started: {cause}"));
    if trigger.application_type != application_type::UNIX {
        return Err((feedback::APPL_TYPE_ERROR, format!("{name} does not have APPLTYPE(UNIX)")));
    } else if trigger.application.is_blank() {
        return Err(unstarted("it has no APPLICID".into()));
    }
    report(Event::Starting(&describe(&trigger, qmgr)));
    let (start, mut command) = (Instant::now(), shell_command(&trigger, qmgr));
    command.envs(launch.variables);
    // A spawn holds its thread until the program is loaded.
    let spawned = tokio::task::spawn_blocking(move || spawn(command, launch.output)).await;
    let (mut child, output) =
        spawned.map_err(io::Error::other).flatten().map_err(|error| unstarted(error.to_string()))?;
    let program = format!("{name}, pid {}", child.id().unwrap_or_default());
    let reader = output.map(|output| tokio::spawn(report_lines(output, program.clone(), report)));
    let status = child.wait().await.map_err(|error| unstarted(error.to_string()))?;
    if status.success() && is_in_background(&trigger) {
        return Ok(format!("{program}, was started in the background"));
    }
    let mut outcome = format!("{program}, ended after {:.1?} with {status}", start.elapsed());
    if let Some(reader) = reader
        && let Ok(Ok(Some(line))) = timeout(LAST_OUTPUT_TIME_MAX, reader).await
    {
        outcome += &format!(". Its last line was {line:?}");
    }
    if status.success() { Ok(outcome) } else { Err((feedback::APPL_CANNOT_BE_STARTED, outcome)) }
}

fn describe(trigger: &Trigger, qmgr: Name) -> String {
    let argument = String::from_utf8_lossy(&trigger.to_characters(qmgr)).replace(char::is_control, "?");
    format!("{} '{}' {}", trigger.application, argument.replace('\'', r"'\''"), trigger.environment_data)
}

fn shell_command(trigger: &Trigger, qmgr: Name) -> Command {
    let mut command = Command::new("/bin/sh");
    command
        .arg("-c")
        .arg(format!("{} \"$1\" {}", trigger.application, trigger.environment_data))
        .arg("runmqtrm")
        .arg(OsString::from_vec(trigger.to_characters(qmgr)))
        .env("WEIR_QMGR", qmgr.as_str())
        .env("WEIR_QUEUE", OsStr::from_bytes(trigger.queue.trimmed()))
        .env("WEIR_TRIGGER_DATA", OsStr::from_bytes(trigger.trigger_data.trimmed()));
    command
}

/// Standard output and standard error share one pipe, which keeps their order.
fn spawn(mut command: Command, output: Output) -> io::Result<(Child, Option<Receiver>)> {
    if output == Output::Shared {
        return Ok((command.spawn()?, None));
    }
    let (reader, writer) = io::pipe()?;
    let reader = Receiver::from_owned_fd(reader.into())?;
    Ok((command.stdin(Stdio::null()).stdout(writer.try_clone()?).stderr(writer).spawn()?, Some(reader)))
}

/// Returns the last line.
async fn report_lines(output: Receiver, program: String, report: Report) -> Option<String> {
    let (mut output, mut bytes, mut last) = (BufReader::new(output), Vec::new(), None);
    while let Ok(1..) = (&mut output).take(LINE_BYTES_MAX).read_until(b'\n', &mut bytes).await {
        let line = last.insert(String::from_utf8_lossy(bytes.trim_ascii_end()).into_owned());
        report(Event::Output { program: &program, line });
        bytes.clear();
        // One read may bring thousands of lines, and the queue manager's connections share this thread.
        tokio::task::yield_now().await;
    }
    last
}
