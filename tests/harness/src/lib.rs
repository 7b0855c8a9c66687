//! Throw-away homes and real queue managers, driven as a user drives them. Every helper panics on
//! what it does not expect.

mod proxy;

use std::io::Write;
use std::net::{Ipv4Addr, TcpListener};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::time::{Duration, Instant};
use std::{fs, thread};

use tempfile::TempDir;
use weir_client::{ClientChannel, Connection, Connector, Home};

pub use proxy::Proxy;

/// Far longer than anything should take: it only keeps a failing test from hanging.
pub const PATIENCE: Duration = Duration::from_secs(30);

/// Polls until `condition` holds.
#[track_caller]
pub fn wait_until(what: &str, mut condition: impl FnMut() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < PATIENCE, "gave up waiting until {what}");
        thread::sleep(Duration::from_millis(5));
    }
}

#[derive(Debug)]
pub struct Output {
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl Output {
    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!(self.code, 0, "{}{}", self.out, self.err);
        self.out
    }
}

/// A `WEIR_HOME`. When its last user is dropped, its queue managers are killed and it is removed.
#[derive(Clone)]
pub struct Site(Arc<Place>, Arc<dyn Fn(Command) -> Command + Send + Sync>);

struct Place {
    program: PathBuf,
    folder: TempDir,
    home: Home,
}

impl Site {
    pub fn new(program: &Path, parent: &Path) -> Self {
        let folder = TempDir::new_in(parent).unwrap();
        // Longer than a socket's address may be.
        let home =
            Home::new(std::path::absolute(folder.path()).unwrap().join("home with a long name ".repeat(6)));
        Self(
            Arc::new(Place { program: std::path::absolute(program).unwrap(), folder, home }),
            Arc::new(|command| command),
        )
    }

    /// The same home, with each of its commands changed before it is run.
    pub fn adjusted(&self, adjust: impl Fn(Command) -> Command + Send + Sync + 'static) -> Self {
        Self(Arc::clone(&self.0), Arc::new(adjust))
    }

    pub fn with_variables(&self, variables: &[(&str, &str)]) -> Self {
        let variables: Vec<_> =
            variables.iter().map(|&(name, value)| (name.to_owned(), value.to_owned())).collect();
        self.adjusted(move |mut command| {
            command.envs(variables.clone());
            command
        })
    }

    pub fn home(&self) -> &Home {
        &self.0.home
    }

    /// A place for a test's own files.
    pub fn file(&self, name: &str) -> PathBuf {
        std::path::absolute(self.0.folder.path().join(name)).unwrap()
    }

    /// The first word is the name to call the program by.
    pub fn command(&self, words: &[&str]) -> Command {
        self.1(self.0.command(words))
    }

    pub fn run(&self, words: &[&str]) -> Output {
        self.run_with(words, "")
    }

    pub fn run_with(&self, words: &[&str], input: impl AsRef<[u8]>) -> Output {
        let mut child = self
            .command(words)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let (mut stdin, input) = (child.stdin.take().unwrap(), input.as_ref());
        let output = thread::scope(|scope| {
            // The program may rightly stop reading early.
            scope.spawn(move || stdin.write_all(input));
            child.wait_with_output().unwrap()
        });
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        Output {
            code: output.status.code().unwrap_or(-1),
            out: text(&output.stdout),
            err: text(&output.stderr),
        }
    }

    /// Creates and starts a queue manager, and runs `script` on it.
    #[track_caller]
    pub fn qmgr(&self, name: &str, script: &str) -> Qmgr {
        self.run(&["weir", "create", name]).ok();
        let qmgr = Qmgr { site: self.clone(), name: name.into() };
        qmgr.start();
        qmgr.mqsc(script);
        qmgr
    }
}

impl Place {
    fn command(&self, words: &[&str]) -> Command {
        let mut command = Command::new(&self.program);
        command.arg0(words[0]).args(&words[1..]).env("WEIR_HOME", self.home.path());
        command
    }
}

impl Drop for Place {
    fn drop(&mut self) {
        for name in self.home.qmgrs().unwrap_or_default() {
            let _ = self.command(&["endmqm", "-p", name.as_str()]).output();
            if thread::panicking() {
                let log = fs::read_to_string(self.home.qmgr_folder(name).join("errors/AMQERR01.LOG"))
                    .unwrap_or_default();
                let lines: Vec<_> = log.lines().collect();
                eprintln!("The log of {name} ends:\n{}", lines[lines.len().saturating_sub(15)..].join("\n"));
            }
        }
    }
}

#[derive(Clone)]
pub struct Qmgr {
    pub site: Site,
    pub name: String,
}

impl Qmgr {
    #[track_caller]
    pub fn start(&self) {
        self.site.run(&["weir", "start", &self.name]).ok();
    }

    #[track_caller]
    pub fn stop(&self) {
        self.site.run(&["weir", "stop", &self.name]).ok();
    }

    /// SIGKILL
    #[track_caller]
    pub fn kill(&self) {
        self.site.run(&["endmqm", "-p", &self.name]).ok();
    }

    #[track_caller]
    pub fn connect(&self) -> Connection {
        self.connector().connect().unwrap()
    }

    pub fn connector(&self) -> Connector {
        Connector::new(&self.name).home(self.site.home())
    }

    /// Every command must succeed.
    #[track_caller]
    pub fn mqsc(&self, script: &str) -> String {
        self.try_mqsc(script).ok()
    }

    pub fn try_mqsc(&self, script: &str) -> Output {
        self.site.run_with(&["runmqsc", "-e", &self.name], script)
    }

    /// The first value of `keyword` in what `DISPLAY subject ALL` shows.
    pub fn shown(&self, subject: &str, keyword: &str) -> Option<String> {
        let report = self.try_mqsc(&format!("DISPLAY {subject} ALL")).out;
        let rest = report.split_once(&format!(" {keyword}("))?.1.lines().next()?;
        Some(rest.split("   ").next()?.trim_end().strip_suffix(')')?.trim().to_owned())
    }

    #[track_caller]
    pub fn wait_for(&self, subject: &str, keyword: &str, value: &str) {
        wait_until(&format!("{subject} has {keyword}({value})"), || {
            self.shown(subject, keyword).as_deref() == Some(value)
        });
    }

    #[track_caller]
    pub fn depth(&self, queue: &str) -> u32 {
        self.shown(&format!("QLOCAL({queue})"), "CURDEPTH").unwrap().parse().unwrap()
    }

    pub fn process_id(&self) -> u32 {
        self.site.run(&["weir", "list", &self.name]).ok().split_whitespace().last().unwrap().parse().unwrap()
    }

    /// A figure from the process's status, such as VmRSS or VmHWM.
    pub fn memory_kib(&self, figure: &str) -> u64 {
        let status = fs::read_to_string(format!("/proc/{}/status", self.process_id())).unwrap();
        status
            .split_once(&format!("{figure}:"))
            .unwrap()
            .1
            .split_whitespace()
            .next()
            .unwrap()
            .parse()
            .unwrap()
    }

    /// Of its store. A file may go while they are counted.
    pub fn disk_bytes(&self) -> u64 {
        let files = fs::read_dir(self.folder().join("store/db")).unwrap();
        files.flatten().flat_map(|file| file.metadata()).map(|metadata| metadata.len()).sum()
    }

    pub fn folder(&self) -> PathBuf {
        self.site.home().qmgr_folder(self.name.parse().unwrap())
    }

    pub fn log(&self) -> String {
        fs::read_to_string(self.folder().join("errors/AMQERR01.LOG")).unwrap()
    }

    /// Starts a listener that also starts with the queue manager. It has a loopback address of its
    /// own, so no other test can take its port while it is down.
    #[track_caller]
    pub fn listen(&self) -> (Ipv4Addr, u16) {
        let address =
            Ipv4Addr::new(127, rand::random_range(1..=254), rand::random(), rand::random_range(1..=254));
        let port = TcpListener::bind((address, 0)).unwrap().local_addr().unwrap().port();
        self.mqsc(&format!(
            "DEFINE LISTENER(L) TRPTYPE(TCP) IPADDR({address}) PORT({port}) CONTROL(QMGR); START LISTENER(L)"
        ));
        (address, port)
    }

    /// What `listen` returned.
    pub fn listener(&self) -> (Ipv4Addr, u16) {
        let shown = |keyword| self.shown("LSSTATUS(L)", keyword).unwrap();
        (shown("IPADDR").parse().unwrap(), shown("PORT").parse().unwrap())
    }

    /// The running listener's address, as CONNAME takes it.
    pub fn address(&self) -> String {
        let [host, port] = ["IPADDR", "PORT"].map(|keyword| self.shown("LSSTATUS(*)", keyword).unwrap());
        format!("{host}({port})")
    }

    /// A client of the running listener, in the same home.
    pub fn client(&self, channel: &str) -> Connector {
        self.connector().channel(ClientChannel::new(channel, &self.address()))
    }

    #[track_caller]
    pub fn add_user(&self, name: &str, password: &str, groups: &[&str]) {
        let groups = groups.iter().flat_map(|group| ["--group", group]);
        let words: Vec<_> = ["weir", "user", "add", &self.name, name].into_iter().chain(groups).collect();
        self.site.run_with(&words, password).ok();
    }

    /// Defines, and does not start, the channel `FROM.TO`, whose transmission queue is named after `to`.
    #[track_caller]
    pub fn define_channel(&self, to: &Qmgr, (address, port): (Ipv4Addr, u16)) -> String {
        let (channel, xmitq) = (format!("{}.{}", self.name, to.name), &to.name);
        to.mqsc(&format!("DEFINE CHANNEL({channel}) CHLTYPE(RCVR) MRTMR(10) REPLACE"));
        self.mqsc(&format!(
            "DEFINE QLOCAL({xmitq}) USAGE(XMITQ) MAXDEPTH(999999999) REPLACE
             DEFINE CHANNEL({channel}) CHLTYPE(SDR) CONNAME('{address}({port})') XMITQ({xmitq}) SHORTTMR(0) SHORTRTY(99999) REPLACE"
        ));
        channel
    }
}
