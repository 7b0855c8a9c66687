//! Answers one request with its text in capitals. The get and the put commit together.

use std::time::Duration;

use weir_client::{Connection, GetOptions, GetRequest, Message, OpenOptions, PutOptions, message_type};

fn main() -> anyhow::Result<()> {
    let arguments: Vec<_> = std::env::args().collect();
    let [_, qmgr, queue] = &arguments[..] else { anyhow::bail!("usage: reply QMGR QUEUE") };
    let connection = Connection::connect(qmgr)?;
    let requests = connection.open(queue, OpenOptions::INPUT_SHARED)?;
    let request = requests.get(GetRequest::new(GetOptions::SYNCPOINT).wait(Duration::from_secs(30)))?.message;

    let asked = request.descriptor;
    let mut reply = Message::text(request.body.to_ascii_uppercase())
        .correlation_id(asked.message_id)
        .persistent(asked.is_persistent());
    reply.descriptor.message_type = message_type::REPLY;
    let (queue, qmgr) = (asked.reply_to_queue.to_text(), asked.reply_to_qmgr.to_text());
    connection.put1(&queue, &qmgr, &mut reply, PutOptions::SYNCPOINT)?;
    Ok(connection.commit()?)
}
