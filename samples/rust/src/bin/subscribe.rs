//! Subscribes to a topic, which may have wildcards, and prints the first publication.

use std::time::Duration;

use weir_client::{Connection, GetRequest, Subscribe};

fn main() -> anyhow::Result<()> {
    let arguments: Vec<_> = std::env::args().collect();
    let [_, qmgr, topic] = &arguments[..] else { anyhow::bail!("usage: subscribe QMGR TOPIC") };
    let subscription = Connection::connect(qmgr)?.subscribe(Subscribe::managed(topic.as_str()))?;
    println!("subscribed");
    let got = subscription.get(GetRequest::default().with_properties().wait(Duration::from_secs(30)))?;
    println!("published {}", str::from_utf8(&got.message.body)?);
    Ok(())
}
