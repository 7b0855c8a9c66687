//! The report of `weir mqsc`: replies alone, with a failure's line.

use std::io::{self, Write};

use weir_mqsc::Statement;
use weir_objects::MessageId;

use super::{Outcome, Report};

pub struct Plain;

impl Report for Plain {
    fn statement(&mut self, out: &mut dyn Write, statement: &Statement, outcome: Outcome) -> io::Result<()> {
        match outcome {
            Outcome::Nothing | Outcome::End | Outcome::Verified => {}
            Outcome::Invalid(error) => {
                writeln!(out, "{}: {error}\n    {}", MessageId::SyntaxError.code(), error.segment)?
            }
            Outcome::Replied(reply) => {
                for notice in &reply.notices {
                    let place = if notice.id.reason() == 0 {
                        String::new()
                    } else {
                        format!(" (line {})", statement.line())
                    };
                    writeln!(out, "{notice}{place}")?;
                }
                reply
                    .records
                    .iter()
                    .try_for_each(|record| out.write_all(weir_mqsc::display_record(record).as_bytes()))?;
            }
        }
        Ok(())
    }
}
