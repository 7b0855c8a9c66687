//! Sends a request, and waits for its reply on a temporary queue.

use std::time::Duration;

use weir_client::{Connection, GetRequest, Message, OpenOptions, PutOptions, message_type};

fn main() -> anyhow::Result<()> {
    let arguments: Vec<_> = std::env::args().collect();
    let [_, qmgr, queue, text] = &arguments[..] else { anyhow::bail!("usage: request QMGR QUEUE TEXT") };
    let connection = Connection::connect(qmgr)?;
    let replies = connection.open("SYSTEM.DEFAULT.MODEL.QUEUE", OpenOptions::INPUT_EXCLUSIVE)?;

    let mut request = Message::text(text.clone()).persistent(false);
    request.descriptor.message_type = message_type::REQUEST;
    request.descriptor.reply_to_queue = replies.name().field();
    connection.put1(queue, "", &mut request, PutOptions::empty())?;

    let its_reply = GetRequest::default().correlation_id(request.descriptor.message_id);
    let reply = replies.get(its_reply.wait(Duration::from_secs(30)))?.message;
    println!("reply {}", str::from_utf8(&reply.body)?);
    Ok(())
}
