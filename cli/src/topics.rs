//! `weir publish` and `weir subscribe`.

use std::time::Duration;

use clap::Args;
use weir_client::properties::name;
use weir_client::{Connector, GetOptions, GetRequest, PutOptions, Subscribe, SubscribeOptions, Target};

use crate::messages::{Contents, Printing, seconds};

#[derive(Args)]
#[command(after_help = "Example:\n  weir publish QM1 prices/tea 3.50 --retain")]
pub struct Publish {
    qmgr: String,
    topic: String,
    #[command(flatten)]
    contents: Contents,
    /// Keep it for those who subscribe later, in place of the one that is kept now
    #[arg(long)]
    retain: bool,
}

#[derive(Args)]
#[command(after_help = "Example:\n  weir subscribe QM1 'prices/#' --show-topic")]
pub struct Subscriber {
    qmgr: String,
    /// As a level of its own, + stands for any one level and # for any number
    topic: String,
    /// Make or resume a subscription that collects publications while this is not running
    #[arg(long, value_name = "NAME")]
    durable: Option<String>,
    /// Leave out the publications that are retained
    #[arg(long)]
    new_only: bool,
    /// End when nothing has come for this long
    #[arg(long, short, value_name = "SECONDS", value_parser = seconds, default_value = "inf")]
    wait: Duration,
    /// Print the topic and a tab before each body
    #[arg(long, short = 't', conflicts_with = "raw")]
    show_topic: bool,
    #[command(flatten)]
    printing: Printing,
}

impl Publish {
    pub fn run(self, connector: &Connector) -> anyhow::Result<()> {
        let options = if self.retain { PutOptions::RETAIN } else { PutOptions::empty() };
        self.contents.send(
            connector.to(&self.qmgr).connect()?,
            Target::Topic(self.topic.as_str().into()),
            options,
        )
    }
}

impl Subscriber {
    pub fn run(self, connector: &Connector) -> anyhow::Result<()> {
        let connection = connector.to(&self.qmgr).connect()?;
        let mut request = Subscribe::managed(self.topic.as_str()).selector(&self.printing.selector);
        request.options.set(SubscribeOptions::NEW_PUBLICATIONS_ONLY, self.new_only);
        let subscription =
            connection.subscribe(self.durable.iter().fold(request, |request, name| request.durable(name)))?;
        let (topic, selector) = (subscription.topic(), &subscription.settings().selector);
        anyhow::ensure!(
            topic == self.topic && *selector == self.printing.selector.replace(['\n', '\r'], " "),
            "that subscription is to {topic:?}, with the selector {selector:?}: give the same, or DELETE SUB"
        );
        let request = GetRequest::new(GetOptions::SYNCPOINT | GetOptions::FAIL_IF_QUIESCING).wait(self.wait);
        self.printing.print(&connection, subscription.queue()?, request, |out, got| {
            let topic = got.message.properties.get(name::TOPIC_STRING).filter(|_| self.show_topic);
            topic
                .map_or(Ok(()), |topic| write!(out, "{}\t", topic.to_string().replace(char::is_control, "?")))
        })?;
        drop(subscription);
        Ok(connection.disconnect()?)
    }
}
