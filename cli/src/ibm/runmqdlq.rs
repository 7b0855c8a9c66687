//! `runmqdlq`: the dead-letter handler, with its rules on standard input.

use std::io::{self, Read, Write};

use anyhow::{Context, anyhow, ensure};
use clap::Args;
use encoding_rs_io::DecodeReaderBytes;
use weir_client::Name;
use weir_dlq_handler::{DeadLetterQueue, Table};

use crate::remote::IbmWay;
use crate::trigger_monitor::{NEVER_RAN, exit_code};

const TABLE_BYTES_MAX: u64 = 1 << 20;

#[derive(Args)]
#[command(
    after_help = "Example:\n  echo 'REASON(MQRC_Q_FULL) ACTION(RETRY) RETRY(5)' | runmqdlq SYSTEM.DEAD.LETTER.QUEUE QM1"
)]
pub struct Runmqdlq {
    /// [default: the table's INPUTQ, or else the dead-letter queue]
    queue: Option<Name>,
    /// [default: the table's INPUTQM, or else the default queue manager]
    qmgr: Option<Name>,
    #[command(flatten)]
    way: IbmWay,
}

impl Runmqdlq {
    /// Returns the exit code.
    pub fn run(self) -> u8 {
        // Messages must still be handled if nobody is reading the report.
        let say = |text: String| drop(writeln!(io::stdout(), "{}", text.replace(char::is_control, "?")));
        let (queue, table) = match self.open() {
            Ok(opened) => opened,
            Err(error) => {
                format!("The dead-letter queue handler cannot start: {error:#}")
                    .lines()
                    .map(String::from)
                    .for_each(say);
                return NEVER_RAN;
            }
        };
        say(format!("AMQ8708I: Dead-letter queue handler started to process INPUTQ({}).", queue.name()));
        let ended = weir_dlq_handler::handle(&queue, &table, say);
        let cause = ended.as_ref().err().map_or(String::new(), |error| format!(": {error}"));
        say(format!("AMQ8709I: Dead-letter queue handler ending{cause}."));
        ended.map_or_else(|error| exit_code(&error), |()| 0)
    }

    fn open(self) -> anyhow::Result<(DeadLetterQueue, Table)> {
        // A password comes before the table.
        let (connector, mut bytes) = (self.way.connector()?, Vec::new());
        DecodeReaderBytes::new(io::stdin())
            .take(TABLE_BYTES_MAX + 1)
            .read_to_end(&mut bytes)
            .context("its rules cannot be read")?;
        ensure!(bytes.len() as u64 <= TABLE_BYTES_MAX, "a rules table has at most 1 MiB");
        let table = Table::parse(&String::from_utf8_lossy(&bytes)).map_err(|errors| {
            anyhow!(
                "its rules table is not valid.{}",
                errors.iter().map(|error| format!("\n  {error}")).collect::<String>()
            )
        })?;
        let connection = connector.to(self.qmgr.unwrap_or(table.qmgr).as_str()).connect()?;
        Ok((DeadLetterQueue::open(connection, self.queue.unwrap_or(table.queue), true)?, table))
    }
}
