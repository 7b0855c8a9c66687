//! RabbitMQ: quorum queues with publisher confirms, or classic queues for what is not persistent.
//! It confirms no consumer's acknowledgement, so those are not waited for.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use amq_protocol::frame::{
    AMQPContentHeader, AMQPFrame, ProtocolVersion, WriteContext, gen_frame, parse_frame,
};
use amq_protocol::protocol::{AMQPClass, BasicProperties, basic, channel, confirm, connection, queue};
use amq_protocol::types::{AMQPValue, FieldTable};
use anyhow::{anyhow, bail, ensure};
use weir_workloads::{Broker, Client, Numbered, Queue, Result};

use super::{Process, Wire, free_port, name_of};
use crate::race::Contender;

const CHANNEL: u16 = 1;
const FRAME_BYTES: u32 = 131_072;
const BASIC_CLASS: u16 = 60;

pub struct RabbitMq {
    process: Process,
    _port_mapper: Process,
    port: u16,
    folder: PathBuf,
    environment: Vec<(&'static str, String)>,
}

impl RabbitMq {
    pub fn start(folder: &Path, _persistent: bool) -> Result<Self> {
        let [port, mapper_port, node_port] = [free_port()?, free_port()?, free_port()?];
        let at = |name| folder.join(name).display().to_string();
        let settings = format!(
            "listeners.tcp.1 = 127.0.0.1:{port}\ndistribution.listener.interface = 127.0.0.1\nlog.file.level = warning\n"
        );
        fs::write(at("rabbitmq.conf"), settings)
            .and_then(|()| fs::write(at("plugins"), "[rabbitmq_shovel]."))?;
        let environment = vec![
            ("HOME", at("")),
            ("ERL_EPMD_ADDRESS", "127.0.0.1".into()),
            ("ERL_EPMD_PORT", mapper_port.to_string()),
            ("RABBITMQ_NODENAME", "bench@localhost".into()),
            ("RABBITMQ_DIST_PORT", node_port.to_string()),
            ("RABBITMQ_CONFIG_FILE", at("rabbitmq.conf")),
            ("RABBITMQ_ENABLED_PLUGINS_FILE", at("plugins")),
            ("RABBITMQ_MNESIA_BASE", at("data")),
            ("RABBITMQ_LOG_BASE", at("logs")),
        ];
        // Left to itself, Erlang starts a port mapper that outlives it.
        let _port_mapper =
            Process::start(Command::new("epmd").envs(environment.clone()), folder, mapper_port)?;
        let process =
            Process::start(Command::new("rabbitmq-server").envs(environment.clone()), folder, port)?;
        Ok(Self { process, _port_mapper, port, folder: folder.into(), environment })
    }
}

impl Contender for RabbitMq {
    fn process_id(&self) -> u32 {
        self.process.0.id()
    }

    fn needs_warming(&self) -> bool {
        true
    }

    /// A shovel that acknowledges on confirmation, in clear. It is timed from its first message.
    fn move_backlog(&self, messages: &Numbered) -> Result<Option<Duration>> {
        let folder = self.folder.join("far");
        let far = fs::create_dir(&folder).map_err(Into::into).and_then(|()| Self::start(&folder, true))?;
        weir_workloads::produce(&mut *self.connect(true)?, messages, 0..messages.count())?;
        let mut watcher = RabbitClient::connect(far.port, true)?;
        let name = watcher.name(Queue::Requests);
        let shovel = format!(
            r#"{{"src-uri": "amqp://", "src-queue": "{name}", "dest-uri": "amqp://127.0.0.1:{}", "dest-queue": "{name}", "ack-mode": "on-confirm"}}"#,
            far.port
        );
        let mut control = Command::new("rabbitmqctl");
        let output = control
            .envs(self.environment.clone())
            .args(["set_parameter", "shovel", "backlog", &shovel])
            .output()?;
        ensure!(output.status.success(), "{output:?}");
        let mut depth_reaches = |wanted: u64| loop {
            match watcher.declare(Queue::Requests)? {
                depth if depth >= wanted => return Result::Ok((depth, Instant::now())),
                _ => std::thread::sleep(Duration::from_millis(20)),
            }
        };
        let ((first, start), (last, end)) = (depth_reaches(1)?, depth_reaches(messages.count())?);
        weir_workloads::consume(&mut watcher, messages, messages.count())?;
        Ok(Some((end - start).mul_f64(last as f64 / (last - first) as f64)))
    }
}

impl Broker for RabbitMq {
    fn connect(&self, persistent: bool) -> Result<Box<dyn Client>> {
        Ok(Box::new(RabbitClient::connect(self.port, persistent)?))
    }
}

struct RabbitClient {
    wire: Wire,
    encoded: Vec<u8>,
    persistent: bool,
    is_consuming: bool,
    published: u64,
    confirmed: u64,
    /// With their delivery tags. The last may still be arriving, if `owed` bytes are.
    arrived: std::collections::VecDeque<(u64, Vec<u8>)>,
    owed: u64,
    taken: Option<u64>,
}

impl RabbitClient {
    fn connect(port: u16, persistent: bool) -> Result<Self> {
        use connection::AMQPMethod::{Open, StartOk, TuneOk};
        let (encoded, arrived) = Default::default();
        let mut client = Self {
            wire: Wire::connect(port)?,
            encoded,
            persistent,
            is_consuming: false,
            published: 0,
            confirmed: 0,
            arrived,
            owed: 0,
            taken: None,
        };
        client.ask(AMQPFrame::ProtocolHeader(ProtocolVersion::amqp_0_9_1()))?;
        let login = connection::StartOk {
            mechanism: "PLAIN".into(),
            response: "\0guest\0guest".into(),
            locale: "en_US".into(),
            ..Default::default()
        };
        client.ask(AMQPFrame::Method(0, AMQPClass::Connection(StartOk(login))))?;
        client.write(AMQPFrame::Method(
            0,
            AMQPClass::Connection(TuneOk(connection::TuneOk {
                channel_max: 1,
                frame_max: FRAME_BYTES,
                heartbeat: 0,
            })),
        ))?;
        client.ask(AMQPFrame::Method(
            0,
            AMQPClass::Connection(Open(connection::Open { virtual_host: "/".into() })),
        ))?;
        client.ask(AMQPFrame::Method(
            CHANNEL,
            AMQPClass::Channel(channel::AMQPMethod::Open(channel::Open {})),
        ))?;
        if persistent {
            client.ask(AMQPFrame::Method(
                CHANNEL,
                AMQPClass::Confirm(confirm::AMQPMethod::Select(confirm::Select { nowait: false })),
            ))?;
        }
        client.declare(Queue::Requests).and_then(|_| client.declare(Queue::Replies)).map(|_| client)
    }

    fn name(&self, queue: Queue) -> String {
        format!("{}-{}", name_of(queue), self.kind())
    }

    fn kind(&self) -> &'static str {
        if self.persistent { "quorum" } else { "classic" }
    }

    /// Gives its depth.
    fn declare(&mut self, queue: Queue) -> Result<u64> {
        let mut arguments = FieldTable::default();
        arguments.insert("x-queue-type".into(), AMQPValue::LongString(self.kind().into()));
        let declare =
            queue::Declare { queue: self.name(queue).into(), durable: true, arguments, ..Default::default() };
        match self.ask(AMQPFrame::Method(CHANNEL, AMQPClass::Queue(queue::AMQPMethod::Declare(declare))))? {
            AMQPClass::Queue(queue::AMQPMethod::DeclareOk(declared)) => Ok(declared.message_count.into()),
            other => bail!("RabbitMQ said {other:?}"),
        }
    }

    fn write(&mut self, frame: AMQPFrame) -> Result {
        let context = WriteContext::from(std::mem::take(&mut self.encoded));
        self.encoded = gen_frame(&frame)(context)?.into_inner().0;
        self.wire.writer.write_all(&self.encoded)?;
        self.encoded.clear();
        Ok(())
    }

    fn write_basic(&mut self, method: basic::AMQPMethod) -> Result {
        self.write(AMQPFrame::Method(CHANNEL, AMQPClass::Basic(method)))
    }

    fn ask(&mut self, frame: AMQPFrame) -> Result<AMQPClass> {
        self.write(frame)?;
        loop {
            if let Some(answer) = self.read()? {
                return Ok(answer);
            }
        }
    }

    /// Takes in deliveries and confirmations, and gives any other method.
    fn read(&mut self) -> Result<Option<AMQPClass>> {
        let mut frame = self.wire.exactly(7, 0)?.to_vec();
        frame.extend(self.wire.exactly(u32::from_be_bytes(frame[3..].try_into()?) as usize + 1, 0)?);
        match parse_frame(&frame[..]).map_err(|error| anyhow!("{error}"))?.1 {
            AMQPFrame::Method(_, AMQPClass::Basic(basic::AMQPMethod::Ack(ack))) => {
                self.confirmed =
                    if ack.multiple { self.confirmed.max(ack.delivery_tag) } else { self.confirmed + 1 };
            }
            AMQPFrame::Method(_, AMQPClass::Basic(basic::AMQPMethod::Deliver(delivery))) => {
                self.arrived.push_back((delivery.delivery_tag, Vec::new()));
                self.owed = u64::MAX;
            }
            AMQPFrame::Header(_, header) => self.owed = header.body_size,
            AMQPFrame::Body(_, part) => {
                self.owed -= part.len() as u64;
                self.arrived.back_mut().expect("a delivery comes first").1.extend(part);
            }
            AMQPFrame::Method(_, method) => return Ok(Some(method)),
            _ => {}
        }
        Ok(None)
    }

    fn read_until(&mut self, is_done: impl Fn(&Self) -> bool) -> Result {
        while !is_done(self) {
            self.read()?.map_or(Ok(()), |method| Err(anyhow!("RabbitMQ said {method:?}")))?;
        }
        Ok(self.wire.writer.flush()?)
    }
}

impl Client for RabbitClient {
    fn send(&mut self, queue: Queue, body: Vec<u8>) -> Result {
        self.write_basic(basic::AMQPMethod::Publish(basic::Publish {
            routing_key: self.name(queue).into(),
            ..Default::default()
        }))?;
        let properties = BasicProperties::default().with_delivery_mode(1 + u8::from(self.persistent));
        self.write(AMQPFrame::Header(
            CHANNEL,
            AMQPContentHeader { class_id: BASIC_CLASS, body_size: body.len() as u64, properties },
        ))?;
        self.published += u64::from(self.persistent);
        self.write(AMQPFrame::Body(CHANNEL, body))
    }

    fn confirm(&mut self) -> Result {
        self.read_until(|client| client.confirmed >= client.published)
    }

    fn take(&mut self, queue: Queue, count_max: u64, each: &mut dyn FnMut(&[u8])) -> Result {
        if !std::mem::replace(&mut self.is_consuming, true) {
            let prefetch_count = if count_max == 1 { 1 } else { 2 * count_max as u16 };
            self.ask(AMQPFrame::Method(
                CHANNEL,
                AMQPClass::Basic(basic::AMQPMethod::Qos(basic::Qos { prefetch_count, global: false })),
            ))?;
            let consume = basic::Consume {
                queue: self.name(queue).into(),
                no_ack: !self.persistent,
                ..Default::default()
            };
            self.ask(AMQPFrame::Method(CHANNEL, AMQPClass::Basic(basic::AMQPMethod::Consume(consume))))?;
        }
        self.acknowledge()?;
        self.read_until(|client| client.arrived.len() as u64 >= count_max + u64::from(client.owed > 0))?;
        for (tag, body) in self.arrived.drain(..count_max as usize) {
            each(&body);
            self.taken = Some(tag).filter(|_| self.persistent);
        }
        Ok(())
    }

    fn acknowledge(&mut self) -> Result {
        let Some(delivery_tag) = self.taken.take() else { return Ok(()) };
        self.write_basic(basic::AMQPMethod::Ack(basic::Ack { delivery_tag, multiple: true }))?;
        Ok(self.wire.writer.flush()?)
    }
}

impl Drop for RabbitClient {
    /// An acknowledgement that is still on its way when the connection drops may be lost.
    fn drop(&mut self) {
        let _closed = self.ask(AMQPFrame::Method(
            CHANNEL,
            AMQPClass::Channel(channel::AMQPMethod::Close(Default::default())),
        ));
    }
}
