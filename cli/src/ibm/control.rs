//! `crtmqm`, `strmqm`, `endmqm`, `dltmqm` and `dspmq`.

use std::io::{self, Write};
use std::time::Duration;

use anyhow::{Context, anyhow};
use clap::{ArgAction, Args};
use weir_client::{Home, Name, NameError};
use weir_objects::{Attr, Class, Command, Kind, Verb};
use weir_server::{Folder, RunState, Stop};

use crate::lifecycle;

const NAME_COLUMN_WIDTH: usize = 58;

/// For the commands where a blank must not stand for the default queue manager.
fn explicit_name(text: &str) -> Result<Name, NameError> {
    Some(text.parse::<Name>()?).filter(|name| !name.is_blank()).ok_or(NameError::Character(' '))
}

#[derive(Args)]
struct Quiet {
    /// Print no progress
    #[arg(short = 'z')]
    quiet: bool,
}

impl Quiet {
    fn say(&self, name: Name, what: &str) -> anyhow::Result<()> {
        if self.quiet { Ok(()) } else { Ok(writeln!(io::stdout(), "Weir queue manager '{name}' {what}.")?) }
    }
}

#[derive(Args)]
#[command(disable_help_flag = true)]
pub struct Crtmqm {
    /// DESCR
    #[arg(short = 'c')]
    description: Option<String>,
    /// DEFXMITQ
    #[arg(short = 'd')]
    default_xmitq: Option<String>,
    /// MAXHANDS
    #[arg(short = 'h')]
    handles: Option<String>,
    /// TRIGINT
    #[arg(short = 't')]
    trigger_interval: Option<String>,
    /// DEADQ
    #[arg(short = 'u')]
    dead_letter_queue: Option<String>,
    /// MAXUMSGS
    #[arg(short = 'x')]
    uncommitted: Option<String>,
    /// Define a listener on this port, which starts with the queue manager
    #[arg(short = 'p')]
    port: Option<u16>,
    /// An MQSC script, or a folder of them, to run at every start
    #[arg(long = "ic", value_name = "PATH")]
    start_script: Option<std::path::PathBuf>,
    /// Make it the default queue manager
    #[arg(short = 'q')]
    is_default: bool,
    /// Ignored: these choose the kind of IBM MQ's log
    #[arg(long = "lc", visible_aliases = ["ll", "lla", "lln"], action = ArgAction::Count)]
    _log_kind: u8,
    /// Ignored: these size and place IBM MQ's log and data
    #[arg(long = "lf", visible_aliases = ["lp", "ls", "ld", "md", "oa"], value_name = "VALUE")]
    _log_size: Vec<String>,
    #[command(flatten)]
    progress: Quiet,
    #[arg(long, action = ArgAction::Help)]
    help: Option<bool>,
    name: String,
}

impl Crtmqm {
    pub fn run(self, home: &Home) -> anyhow::Result<()> {
        let given = [
            (Attr::DESCR, self.description),
            (Attr::DEFXMITQ, self.default_xmitq),
            (Attr::MAXHANDS, self.handles),
            (Attr::TRIGINT, self.trigger_interval),
            (Attr::DEADQ, self.dead_letter_queue),
            (Attr::MAXUMSGS, self.uncommitted),
        ];
        let mut settings = Vec::new();
        for (attr, text) in given.into_iter().filter_map(|(attr, text)| Some((attr, text?))) {
            let syntax = attr.row(Kind::Qmgr).expect("each is the queue manager's").syntax;
            settings.push((attr, syntax.parse(&[&text]).map_err(|expected| anyhow!("{attr} {expected}"))?));
        }
        let name = explicit_name(&self.name)?;
        let mut commands = vec![Command { settings, ..Command::new(Verb::Alter, Class::Qmgr, "") }];
        if let Some(port) = self.port {
            commands.extend(weir_mqsc::parse_all(&format!(
                "DEFINE LISTENER(SYSTEM.LISTENER.TCP.1) CONTROL(QMGR) PORT({port})"
            ))?);
        }
        let script = self
            .start_script
            .map(|path| path.canonicalize().with_context(|| format!("-ic {}", path.display())))
            .transpose()?;
        let folder = lifecycle::create(home, name, &commands, self.is_default)?;
        script.iter().try_for_each(|path| folder.set_start_script(path))?;
        self.progress.say(name, "created")
    }
}

#[derive(Args)]
pub struct Strmqm {
    /// Ignored: Weir has no standby instances
    #[arg(short = 'x')]
    _permit_standby: bool,
    /// Put the SYSTEM objects back as they were created, and do not start
    #[arg(short = 'c')]
    restore_defaults: bool,
    #[command(flatten)]
    progress: Quiet,
    #[arg(default_value = "")]
    name: String,
}

impl Strmqm {
    pub fn run(self, home: &Home) -> anyhow::Result<()> {
        let folder = Folder::find(home, self.name.parse()?)?;
        if self.restore_defaults {
            folder.restore_system_objects()?;
            return self.progress.say(folder.name, "has its default objects again");
        }
        self.progress.say(folder.name, "starting")?;
        lifecycle::start(&folder)?;
        self.progress.say(folder.name, "started")
    }
}

#[derive(Args)]
pub struct Endmqm {
    /// Quiesce, and return at once (the default)
    #[arg(short = 'c', group = "how")]
    _controlled: bool,
    /// Quiesce, and wait for the end
    #[arg(short = 'w', group = "how")]
    wait: bool,
    /// End at once, backing out uncommitted work
    #[arg(short = 'i', group = "how")]
    immediate: bool,
    /// Kill the process
    #[arg(short = 'p', group = "how")]
    preemptive: bool,
    /// Press harder if it has not ended in this time
    #[arg(long = "tp", short = 't', value_name = "SECONDS")]
    time_limit: Option<u64>,
    /// Ignored: a client that may reconnect always does
    #[arg(short = 'r', visible_short_alias = 's')]
    _reconnect: bool,
    #[command(flatten)]
    progress: Quiet,
    name: String,
}

impl Endmqm {
    pub fn run(self, home: &Home) -> anyhow::Result<()> {
        let folder = Folder::find(home, self.name.parse()?)?;
        let how = match (self.preemptive, self.immediate) {
            (true, _) => Stop::Preemptive,
            (_, true) => Stop::Immediate,
            _ => Stop::Quiesce,
        };
        if how == Stop::Quiesce && !self.wait && self.time_limit.is_none() {
            folder.request_stop(how)?;
            return self.progress.say(folder.name, "will end when its applications have disconnected");
        }
        // Half for the way that was asked for, and half for the next.
        lifecycle::stop(
            &folder,
            how,
            self.time_limit.map_or(Duration::MAX, |seconds| Duration::from_secs(seconds) / 2),
        )?;
        self.progress.say(folder.name, "ended")
    }
}

#[derive(Args)]
pub struct Dltmqm {
    #[command(flatten)]
    progress: Quiet,
    #[arg(value_parser = clap::builder::NonEmptyStringValueParser::new())]
    name: String,
}

impl Dltmqm {
    pub fn run(self, home: &Home) -> anyhow::Result<()> {
        let name = explicit_name(&self.name)?;
        Folder::find(home, name)?.delete()?;
        self.progress.say(name, "deleted")
    }
}

#[derive(Args)]
pub struct Dspmq {
    /// Only this queue manager
    #[arg(short = 'm')]
    name: Option<String>,
    #[arg(short = 'o', value_parser = ["all", "default", "installation", "status", "standby"])]
    sections: Vec<String>,
    /// The same as -o status
    #[arg(short = 's')]
    status: bool,
    /// List each running instance
    #[arg(short = 'x')]
    instances: bool,
    /// Values in upper case
    #[arg(short = 'n')]
    upper_case: bool,
    /// Only those that are running; exits with 5
    #[arg(short = 'a')]
    active: bool,
}

impl Dspmq {
    pub fn run(self, home: &Home) -> anyhow::Result<u8> {
        let shows = |section: &str| self.sections.iter().any(|asked| asked == section || asked == "all");
        let case = |text: &str| if self.upper_case { text.to_uppercase() } else { text.into() };
        let mut out = io::stdout();
        for folder in lifecycle::folders(home, self.name.as_deref().map(str::parse).transpose()?)? {
            let state = folder.state()?;
            let is_active = matches!(state, RunState::Running | RunState::Quiescing);
            if self.active && !is_active {
                continue;
            }
            let is_default = if home.default_qmgr() == Some(folder.name) { "yes" } else { "no" };
            let standby = if is_active { "Not permitted" } else { "Not applicable" };
            let items = [
                (
                    shows("status") || self.status || self.sections.is_empty(),
                    format!("STATUS({})", case(&state.to_string())),
                ),
                (shows("default"), format!("DEFAULT({})", case(is_default))),
                (shows("standby"), format!("STANDBY({})", case(standby))),
                (
                    shows("installation"),
                    format!(
                        "INSTNAME(Weir) INSTPATH({}) INSTVER(9.4.0.0)",
                        weir_server::installation().display()
                    ),
                ),
            ];
            let items: Vec<_> = items.into_iter().filter_map(|(shown, item)| shown.then_some(item)).collect();
            writeln!(out, "{:NAME_COLUMN_WIDTH$}{}", format!("QMNAME({})", folder.name), items.join(" "))?;
            if self.instances && is_active {
                writeln!(
                    out,
                    "    INSTANCE({}) MODE({})",
                    rustix::system::uname().nodename().to_string_lossy(),
                    case("Active")
                )?;
            }
        }
        Ok(if self.active { 5 } else { 0 })
    }
}

#[derive(Args)]
pub struct Dspmqver {
    /// The sum of the fields to show: 1 name, 2 version, 4 level, 8 build type, 16 platform, 32 mode,
    /// 64 system, 128 installation path, 256 installation description, 512 installation name,
    /// 1024 command level, 2048 primary, 4096 data path, 8192 licence
    #[arg(short = 'f', default_value_t = u32::MAX, hide_default_value = true)]
    fields: u32,
    /// Leave out the titles
    #[arg(short = 'b')]
    bare: bool,
    /// Ignored: Weir is one component, in one installation
    #[arg(short = 'p')]
    _components: Option<u32>,
    /// Ignored, as -p is
    #[arg(short = 'a', visible_short_aliases = ['i', 'v'], action = ArgAction::Count)]
    _all: u8,
}

impl Dspmqver {
    /// Version is the level of IBM MQ that scripts may assume, and Level is Weir's own.
    pub fn run(self, home: &Home) -> anyhow::Result<()> {
        let system = rustix::system::uname();
        let fields = [
            (1, "Name", "Weir".to_owned()),
            (2, "Version", "9.4.0.0".into()),
            (4, "Level", format!("weir-{}", env!("CARGO_PKG_VERSION"))),
            (8, "BuildType", "Production".into()),
            (16, "Platform", format!("Weir for Linux ({} platform)", std::env::consts::ARCH)),
            (32, "Mode", "64-bit".into()),
            (64, "O/S", format!("Linux {}", system.release().to_string_lossy())),
            (512, "InstName", "Weir".into()),
            (256, "InstDesc", String::new()),
            (2048, "Primary", "Yes".into()),
            (128, "InstPath", weir_server::installation().display().to_string()),
            (4096, "DataPath", home.path().display().to_string()),
            (1024, "MaxCmdLevel", "940".into()),
            (8192, "LicenseType", "Apache-2.0".into()),
        ];
        for (_, title, value) in fields.iter().filter(|(bit, ..)| self.fields & bit != 0) {
            let title = if self.bare { String::new() } else { format!("{:13}", format!("{title}:")) };
            writeln!(io::stdout(), "{title}{value}")?;
        }
        Ok(())
    }
}
