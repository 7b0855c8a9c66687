//! Puts a message, and gets it back by its id.

use weir_client::{Connection, GetRequest, Message, OpenOptions};

fn main() -> anyhow::Result<()> {
    let arguments: Vec<_> = std::env::args().collect();
    let [_, qmgr, queue, text] = &arguments[..] else { anyhow::bail!("usage: put_get QMGR QUEUE TEXT") };
    let queue = Connection::connect(qmgr)?.open(queue, OpenOptions::OUTPUT | OpenOptions::INPUT_SHARED)?;
    let mut message = Message::text(text.clone());
    queue.put(&mut message)?;
    let got = queue.get(GetRequest::default().message_id(message.descriptor.message_id))?;
    println!("got {}", str::from_utf8(&got.message.body)?);
    Ok(())
}
