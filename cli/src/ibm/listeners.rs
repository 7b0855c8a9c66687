//! `runmqlsr` and `endmqlsr`.

use anstream::println;
use anyhow::bail;
use clap::Args;
use rustix::process::{Pid, Signal, kill_process};
use weir_client::{Home, Reason};
use weir_objects::{Class, Command, Parameter, Verb};
use weir_server::Folder;

use crate::admin::Admin;

#[derive(Args)]
pub struct Runmqlsr {
    #[arg(short = 't', value_parser = ["tcp"], ignore_case = true)]
    _transport: String,
    #[arg(short = 'p', default_value_t = 1414, value_parser = clap::value_parser!(u16).range(1..))]
    port: u16,
    /// The address to listen on [default: all]
    #[arg(short = 'i', default_value = "", hide_default_value = true)]
    address: String,
    #[arg(short = 'b', default_value_t = 0)]
    backlog: u32,
    #[arg(short = 'm', default_value = "")]
    qmgr: String,
}

impl Runmqlsr {
    /// Runs until a signal ends it. The port is open whenever the queue manager runs.
    pub fn run(self, home: &Home) -> anyhow::Result<()> {
        let folder = Folder::find(home, self.qmgr.parse()?)?;
        let claim = folder.claim_port(self.port, &self.address, self.backlog)?;
        let start = Command::new(Verb::Start, Class::Listener, claim.listener.name())
            .with(Parameter::IgnoreState, true);
        match Admin::connect(&weir_client::Connector::default().home(home), folder.name.as_str())
            .and_then(|mut admin| admin.run(start))
        {
            Err(error) if error.reason == Reason::Q_MGR_NOT_AVAILABLE => {}
            reply => reply?.failure().map_or(Ok(()), |notice| Err(notice.clone()))?,
        }
        loop {
            std::thread::park();
        }
    }
}

#[derive(Args)]
pub struct Endmqlsr {
    /// Ignored: it always waits
    #[arg(short = 'w')]
    _wait: bool,
    #[arg(short = 'm', default_value = "")]
    qmgr: String,
}

impl Endmqlsr {
    pub fn run(self, home: &Home) -> anyhow::Result<()> {
        let folder = Folder::find(home, self.qmgr.parse()?)?;
        let claims = folder.port_claims();
        for claim in &claims {
            let Some(process) = Pid::from_raw(claim.process_id) else {
                bail!("{} has no process", claim.listener.name())
            };
            kill_process(process, Signal::TERM)?;
            claim.wait_for_release()?;
        }
        println!("Listeners ended for queue manager '{}': {}.", folder.name, claims.len());
        Ok(())
    }
}
