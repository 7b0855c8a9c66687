//! `amqsput`, `amqsget` and `amqsstop`. Their output is IBM's; the cause of a failure goes to standard error.

use std::io::{self, BufRead, Read, Write};
use std::time::Duration;

use clap::Args;
use weir_client::convert::{self, Form};
use weir_client::{
    CloseOptions, Connection, Connector, GetOptions, GetRequest, Message, MqError, MqResult, Object,
    OpenOptions, PutOptions, Reason, Target,
};

use weir_objects::{Attr, Class, Command, Filter, Kind, Operator, Verb};

use crate::admin::Admin;

const PUT_BYTES_MAX: u64 = 65534;
const GET_BYTES_MAX: u32 = 65535;
const GET_WAIT: Duration = Duration::from_secs(15);

#[derive(Args)]
pub struct Arguments {
    queue: String,
    #[arg(default_value = "")]
    qmgr: String,
    open_options: Option<u32>,
    #[arg(default_value_t = 0)]
    close_options: u32,
    #[arg(default_value = "")]
    target_qmgr: String,
    dynamic_name: Option<String>,
}

impl Arguments {
    pub fn put(&self, connector: &Connector) -> anyhow::Result<u8> {
        self.sample(connector, "AMQSPUT0", (OpenOptions::OUTPUT, "output"), |_, queue| {
            loop {
                let mut line = Vec::new();
                io::stdin().lock().take(PUT_BYTES_MAX).read_until(b'\n', &mut line)?;
                line.pop_if(|last| *last == b'\n');
                if line.is_empty() {
                    return Ok(());
                }
                if let Err(error) = queue.put_with(&mut Message::text(line), PutOptions::FAIL_IF_QUIESCING) {
                    return failed("MQPUT", &error);
                }
            }
        })
    }

    pub fn get(&self, connector: &Connector) -> anyhow::Result<u8> {
        let request = GetRequest::new(GetOptions::SYNCPOINT | GetOptions::FAIL_IF_QUIESCING)
            .wait(GET_WAIT)
            .bytes_max(GET_BYTES_MAX);
        self.sample(connector, "AMQSGET0", (OpenOptions::INPUT_AS_Q_DEF, "input"), |connection, queue| {
            let mut out = io::stdout();
            loop {
                let got =
                    queue.get(request.clone()).and_then(|got| match got.warning {
                        Some(reason) => Err(reason
                            .because(format!("a message of {} bytes is too long for amqsget", got.length))),
                        None => Ok(got),
                    });
                match got {
                    Ok(mut got) => {
                        // What cannot be converted is printed as it is.
                        let _ = convert::message(&mut got.message, Form::NATIVE);
                        out.write_all(&[b"message <", &got.message.body[..], b">\n"].concat())?;
                    }
                    Err(error) if error.reason == Reason::NO_MSG_AVAILABLE => {
                        return writeln!(out, "no more messages");
                    }
                    Err(error) => return failed("MQGET", &error),
                }
                // Only what has been written out may leave the queue.
                out.flush()?;
                if let Err(error) = connection.commit() {
                    return failed("MQCMIT", &error);
                }
            }
        })
    }

    pub(super) fn open(&self, connection: &Connection, options: OpenOptions) -> MqResult<Object> {
        let name = |text: &str| {
            text.parse().map_err(|error| Reason::UNKNOWN_OBJECT_NAME.because(format!("{error}")))
        };
        let target = Target::Queue {
            selector: String::new(),
            name: name(&self.queue)?,
            qmgr: name(&self.target_qmgr)?,
            dynamic_name: self.dynamic_name.clone(),
            alternate_user: None,
        };
        connection.open_target(
            target,
            self.open_options.map_or(options | OpenOptions::FAIL_IF_QUIESCING, OpenOptions::from_bits_retain),
        )
    }

    /// As with IBM's samples, only a failed connect gives an exit code: its reason, modulo 256.
    fn sample(
        &self,
        connector: &Connector,
        title: &str,
        (options, purpose): (OpenOptions, &str),
        work: impl FnOnce(&Connection, &Object) -> io::Result<()>,
    ) -> anyhow::Result<u8> {
        let mut out = io::stdout();
        writeln!(out, "Sample {title} start")?;
        let connection = match connector.to(&self.qmgr).connect() {
            Ok(connection) => connection,
            Err(error) => return Ok(failed("MQCONNX", &error).map(|()| error.reason.0 as u8)?),
        };
        if options == OpenOptions::OUTPUT {
            writeln!(out, "target queue is {}", self.queue)?;
        }
        match self.open(&connection, options) {
            Ok(mut queue) => {
                work(&connection, &queue)?;
                queue
                    .close(CloseOptions::from_bits_retain(self.close_options))
                    .map(drop)
                    .or_else(|error| failed("MQCLOSE", &error))?;
            }
            Err(error) => {
                failed("MQOPEN", &error)?;
                writeln!(out, "unable to open queue for {purpose}")?;
            }
        }
        connection.disconnect().or_else(|error| failed("MQDISC", &error))?;
        writeln!(out, "Sample {title} end")?;
        Ok(0)
    }
}

#[derive(Args)]
pub struct Amqsstop {
    #[arg(short = 'm', default_value = "")]
    qmgr: String,
    #[arg(short = 'p')]
    process_id: u32,
}

impl Amqsstop {
    pub fn run(self, connector: &Connector) -> anyhow::Result<()> {
        let mut admin = Admin::connect(connector, &self.qmgr)?;
        let filter = Some(Filter { attr: Attr::PID, operator: Operator::Eq, value: self.process_id.into() });
        let found = admin.run(Command {
            kind: Some(Kind::Conn),
            filter,
            ..Command::new(Verb::Display, Class::Conn, "*")
        })?;
        anyhow::ensure!(!found.records.is_empty(), "process {} has no connection", self.process_id);
        for connection in found.records.into_iter().map(weir_objects::Object::from) {
            admin.run(Command::new(Verb::Stop, Class::Conn, connection.name()))?;
        }
        Ok(())
    }
}

fn failed(verb: &str, error: &MqError) -> io::Result<()> {
    writeln!(io::stdout(), "{verb} ended with reason code {}", error.reason.0)?;
    writeln!(io::stderr(), "{error}")
}
