//! `weir explain channel` and `weir explain route`.

use clap::Args;
use weir_admin::{ChannelQuestion, Order};
use weir_client::{Connector, Name};

use crate::explain::ask;

#[derive(Args)]
#[command(after_help = "A sender that is not running pings its partner.\n\
    Exit codes: 0 nothing is in the way, 10 something is.\n\n\
    Example:\n  weir explain channel SHOP SHOP.TO.DEPOT")]
#[command(allow_missing_positional = true)]
pub struct Channel {
    /// [default: the default queue manager]
    #[arg(default_value = "", hide_default_value = true)]
    qmgr: String,
    channel: Name,
}

#[derive(Args)]
#[command(after_help = "Exit codes: 0 nothing is in the way, 10 something is.\n\n\
    Example:\n  weir explain route SHOP ORDERS --at DEPOT")]
#[command(allow_missing_positional = true)]
pub struct Route {
    /// [default: the default queue manager]
    #[arg(default_value = "", hide_default_value = true)]
    qmgr: String,
    queue: Name,
    /// The queue manager that the queue is on
    #[arg(long)]
    at: Option<Name>,
}

impl Channel {
    pub fn run(self, connector: &Connector) -> anyhow::Result<u8> {
        ask(connector, &self.qmgr, Order::ExplainChannel(ChannelQuestion::Channel(self.channel)))
    }
}

impl Route {
    pub fn run(self, connector: &Connector) -> anyhow::Result<u8> {
        let question = ChannelQuestion::Route { queue: self.queue, qmgr: self.at.unwrap_or_default() };
        ask(connector, &self.qmgr, Order::ExplainChannel(question))
    }
}
