//! Publishes one message.

use weir_client::{Connection, Message, PutOptions};

fn main() -> anyhow::Result<()> {
    let arguments: Vec<_> = std::env::args().collect();
    let [_, qmgr, topic, text] = &arguments[..] else { anyhow::bail!("usage: publish QMGR TOPIC TEXT") };
    Connection::connect(qmgr)?.publish(
        topic.as_str(),
        &mut Message::text(text.clone()),
        PutOptions::empty(),
    )?;
    Ok(())
}
