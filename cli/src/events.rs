//! `weir events`: event and statistics messages, in words or as JSON lines.

use std::io::{self, Write};
use std::time::Duration;

use clap::Args;
use serde_json::{Map, Value as Json, json};
use weir_client::pcf::{self, Data, Field, Pcf, selector};
use weir_client::{Connector, GetOptions, GetRequest, Message, Name, OpenOptions, Reason, Target};
use weir_objects::{Class, Kind, Value};
use weir_server::{EventQueue, STATISTICS_QUEUE};

/// One connection waits on one queue at a time, so several are looked at in turn.
const FOLLOW_PAUSE: Duration = Duration::from_millis(200);

#[derive(Args)]
#[command(after_help = "Example:\n  weir events QM1 --follow --json")]
pub struct Events {
    qmgr: String,
    /// The queues to read [default: the five event queues and the statistics queue]
    queues: Vec<Name>,
    /// One JSON object to a line
    #[arg(long)]
    json: bool,
    /// Keep waiting for more
    #[arg(long, short)]
    follow: bool,
    /// Take the events off their queues once they are printed
    #[arg(long)]
    remove: bool,
}

impl Events {
    pub fn run(mut self, connector: &Connector) -> anyhow::Result<()> {
        if self.queues.is_empty() {
            self.queues =
                EventQueue::ALL.map(EventQueue::name).into_iter().chain([STATISTICS_QUEUE]).collect();
        }
        let connection = connector.to(&self.qmgr).connect()?;
        let (open, get) = if self.remove {
            (OpenOptions::INPUT_AS_Q_DEF, GetOptions::SYNCPOINT)
        } else {
            (OpenOptions::BROWSE, GetOptions::BROWSE_NEXT)
        };
        let queues = self
            .queues
            .iter()
            .map(|&name| connection.open_target(Target::queue(name), open))
            .collect::<Result<Vec<_>, _>>()?;
        loop {
            let mut messages = Vec::new();
            for queue in &queues {
                match queue.get_many(GetRequest::new(get | GetOptions::FAIL_IF_QUIESCING), 1000) {
                    Err(error) if error.reason == Reason::NO_MSG_AVAILABLE => {}
                    got => messages.extend(got?.into_iter().map(|got| got.message)),
                }
            }
            messages.sort_by_key(|message| (message.descriptor.put.date, message.descriptor.put.time));
            let mut out = io::stdout().lock();
            for event in messages.iter().map(describe) {
                writeln!(
                    out,
                    "{}",
                    if self.json { Json::from(event).to_string() } else { in_words(&event) }
                )?;
            }
            out.flush()?;
            connection.commit()?;
            match (messages.is_empty(), self.follow) {
                (true, false) => return Ok(()),
                (true, true) => std::thread::sleep(FOLLOW_PAUSE),
                (false, _) => {}
            }
        }
    }
}

fn describe(message: &Message) -> Map<String, Json> {
    let put = message.descriptor.put;
    let time = jiff::civil::DateTime::strptime("%Y%m%d%H%M%S", format!("{}{:.6}", put.date, put.time));
    let mut event =
        Map::from_iter([("time".into(), json!(time.map(|time| format!("{time}Z")).unwrap_or_default()))]);
    let pcf = match Pcf::decode(message) {
        Ok(pcf) => pcf,
        Err(error) => {
            event.extend([("event".into(), json!("UNREADABLE")), ("cause".into(), json!(error.to_string()))]);
            return event;
        }
    };
    let name = if pcf.kind == pcf::kind::STATISTICS {
        "STATISTICS"
    } else {
        Reason(pcf.reason).name().unwrap_or("UNKNOWN")
    };
    event.extend([("event".into(), json!(name)), ("reason".into(), json!(pcf.reason))]);
    // Only a configuration event holds an object's attributes.
    let class = match pcf.field(selector::OBJECT_TYPE) {
        Some(&Data::Integer(number)) => {
            Class::STORED.iter().copied().find(|class| class.object_type() == number)
        }
        _ => None,
    };
    event.extend(fields(&pcf.fields, class));
    event
}

fn fields(list: &[Field], class: Option<Class>) -> Map<String, Json> {
    let mut map = Map::new();
    for (number, data) in list {
        let attribute = class
            .into_iter()
            .flat_map(Class::kinds)
            .find_map(|kind: Kind| kind.attribute_with_selector(*number));
        let name = attribute
            .map(|(attr, _)| attr.into())
            .or(selector::name(*number))
            .map_or(number.to_string(), str::to_lowercase);
        let value = match (data, attribute) {
            (&Data::Integer(integer), Some((_, row))) => crate::mqsc::json_value(row, &Value::from(integer)),
            (Data::Integer(_), None) if *number == selector::OBJECT_TYPE => {
                json!(class.map(|class| class.to_string()))
            }
            (Data::Group(members), _) => {
                let groups = map.entry(name).or_insert(json!([]));
                groups
                    .as_array_mut()
                    .into_iter()
                    .for_each(|groups| groups.push(fields(members, None).into()));
                continue;
            }
            (data, _) => plain(data),
        };
        map.insert(name, value);
    }
    map
}

fn plain(data: &Data) -> Json {
    match data {
        Data::Integer(number) => json!(number),
        Data::Integer64(number) => json!(number),
        Data::Integers(numbers) => json!(numbers),
        Data::Integers64(numbers) => json!(numbers),
        Data::Text(text) => json!(text),
        Data::Texts(texts) => json!(texts),
        Data::Bytes(bytes) => json!(hex::encode_upper(bytes)),
        Data::Filter(operator, operand) => json!({"operator": operator, "value": plain(operand)}),
        Data::Group(members) => fields(members, None).into(),
    }
}

/// Values stay in JSON's quotes, so that no text can pass for another field or line.
fn in_words(event: &Map<String, Json>) -> String {
    let heading = ["time", "event"].map(|key| event[key].as_str().unwrap_or_default()).join(" ");
    let rest = event
        .iter()
        .filter(|(key, value)| !["time", "event", "reason"].contains(&key.as_str()) && *value != "");
    rest.fold(heading, |line, (key, value)| format!("{line} {key}={value}"))
}
