//! `runmqsc -w` and `dmpmqcfg -r`: commands that travel as messages, to another queue manager's command server.

use std::time::Duration;

use anyhow::{Context, bail};
use weir_client::pcf::{self, Data, Pcf, selector};
use weir_client::{Connection, GetRequest, Name, Object, OpenOptions, Reason, Target, message_type};
use weir_objects::{Command, MessageId, Record};

const COMMAND_QUEUE: Name = Name::literal("SYSTEM.ADMIN.COMMAND.QUEUE");
pub const REPLY_MODEL: &str = "SYSTEM.MQSC.REPLY.QUEUE";
const ESCAPE: i32 = 38;
const ESCAPE_MQSC: i32 = 1;

pub struct Indirect {
    commands: Object,
    replies: Object,
    wait: Duration,
}

/// What the other queue manager said.
pub struct Relayed {
    pub text: String,
    pub has_failed: bool,
}

impl Indirect {
    pub fn open(
        connection: &Connection,
        target: Name,
        reply_queue: &str,
        wait: Duration,
    ) -> anyhow::Result<Self> {
        let commands =
            connection.open_target(Target::queue_at(COMMAND_QUEUE, target), OpenOptions::OUTPUT)?;
        Ok(Self { commands, replies: connection.open(reply_queue, OpenOptions::INPUT_AS_Q_DEF)?, wait })
    }

    pub fn run(&self, command: &str) -> anyhow::Result<Relayed> {
        let fields = vec![
            (selector::ESCAPE_TYPE, Data::Integer(ESCAPE_MQSC)),
            (selector::ESCAPE_TEXT, Data::Text(command.into())),
        ];
        let mut relayed = Relayed { text: String::new(), has_failed: false };
        for reply in self.ask(&Pcf::new(pcf::kind::COMMAND, ESCAPE, fields))? {
            relayed.has_failed |= reply.reason != 0;
            match reply.field(selector::ESCAPE_TEXT) {
                Some(Data::Text(text)) => relayed.text += &format!("{text}\n"),
                _ => relayed.text += &format!("The command failed with reason {}.\n", reply.reason),
            }
        }
        Ok(relayed)
    }

    /// A DISPLAY. One that finds nothing gives no records.
    pub fn inquire(&self, command: &Command) -> anyhow::Result<Vec<Record>> {
        let replies = self.ask(&command.to_pcf().context("PCF has no such command")?)?;
        let finds_nothing = [MessageId::NotFound, MessageId::RuleNotFound, MessageId::NoAuthorityRecord]
            .map(MessageId::reason);
        match replies[0].reason {
            0 => Ok(replies
                .iter()
                .filter_map(|reply| Record::from_fields(command.class, &reply.fields))
                .collect()),
            reason if finds_nothing.contains(&reason) => Ok(Vec::new()),
            reason => bail!("DISPLAY {} failed there with reason {}", command.class, Reason(reason)),
        }
    }

    /// A request expires with the wait, so that it cannot run long after it was given up on.
    fn ask(&self, request: &Pcf) -> anyhow::Result<Vec<Pcf>> {
        let mut message = request.to_message().persistent(false).with(|descriptor| {
            (descriptor.message_type, descriptor.reply_to_queue) =
                (message_type::REQUEST, self.replies.name().field());
            descriptor.expiry = (self.wait.as_millis() / 100) as i32;
        });
        self.commands.put(&mut message)?;
        let wanted = GetRequest::default().correlation_id(message.descriptor.message_id).wait(self.wait);
        let mut replies: Vec<Pcf> = Vec::new();
        while replies.last().is_none_or(|reply| !reply.is_last) {
            let got = self
                .replies
                .get(wanted.clone())
                .context("no reply came: look at the channels, and at the other queue manager's log")?;
            replies.push(Pcf::decode(&got.message)?);
        }
        Ok(replies)
    }
}
