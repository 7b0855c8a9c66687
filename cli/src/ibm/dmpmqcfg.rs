//! `dmpmqcfg`: the definitions, as MQSC that replays here and on IBM MQ.

use std::collections::HashMap;
use std::io::{self, BufWriter, Write};
use std::time::Duration;

use anyhow::bail;
use clap::Args;
use weir_client::Name;

use weir_objects::{Attr, Class, Command, Kind, MessageId, Object, Parameter, Record, Syntax, Verb};

use crate::admin::Admin;
use crate::mqsc::{Indirect, REPLY_MODEL};
use crate::remote::IbmWay;

/// Always written: they are required, or Weir's templates differ in them from IBM MQ's.
const ALWAYS: [Attr; 8] = [
    Attr::DEFPSIST,
    Attr::MRRTY,
    Attr::DEADQ,
    Attr::CONNAME,
    Attr::XMITQ,
    Attr::TRPTYPE,
    Attr::TOPICSTR,
    Attr::USERSRC,
];
/// Left out at their defaults even from a full dump, since IBM MQ 9.3.0 lacks them.
const RECENT: [Attr; 4] = [Attr::CAPEXPRY, Attr::AUTHEVSC, Attr::OTELPCTL, Attr::OTELTRAC];

#[derive(Args)]
pub struct Dmpmqcfg {
    #[arg(short = 'm', default_value = "")]
    qmgr: String,
    /// Every attribute, not only those that differ from the defaults
    #[arg(short = 'a')]
    all_attributes: bool,
    /// all, authinfo, channel, clntconn, comminfo, listener, namelist, process, queue, qmgr, service or topic
    #[arg(short = 't', default_value = "all")]
    object_type: String,
    /// A name, which may end in *
    #[arg(short = 'n', default_value = "*")]
    name: String,
    #[arg(short = 'x', default_value = "all", value_parser = ["all", "object", "authrec", "chlauth", "sub"])]
    export: Vec<String>,
    #[arg(short = 'o', default_value = "mqsc", value_parser = ["mqsc", "1line", "2line", "setmqaut"])]
    format: String,
    /// Dump this queue manager instead, by messages to its command server
    #[arg(short = 'r', value_name = "QMGR")]
    remote: Option<Name>,
    /// With -r, the queue or model queue for its replies
    #[arg(short = 'q', default_value = REPLY_MODEL)]
    reply_queue: String,
    /// With -r, how long to wait for each reply
    #[arg(short = 'w', value_name = "SECONDS", default_value_t = 60, value_parser = clap::value_parser!(u64).range(1..=999_999))]
    wait: u64,
    /// Ignored: there are no warnings to suppress
    #[arg(short = 'z')]
    _quiet: bool,
    /// Add a RESET CHANNEL to this sequence number for each message channel
    #[arg(short = 's')]
    sequence_number: Option<u32>,
    #[command(flatten)]
    way: IbmWay,
}

enum Source {
    Connected(Box<Admin>),
    Remote(Name, Box<Indirect>),
}

impl Source {
    fn qmgr(&self) -> Name {
        match self {
            Self::Connected(admin) => admin.qmgr(),
            Self::Remote(name, _) => *name,
        }
    }

    fn display(&mut self, command: Command) -> anyhow::Result<Vec<Record>> {
        let reply = match self {
            Self::Connected(admin) => admin.run(command)?,
            Self::Remote(_, indirect) => return indirect.inquire(&command),
        };
        match reply.failure() {
            Some(refusal) if refusal.id == MessageId::NotAuthorized => bail!("{refusal}"),
            _ => Ok(reply.records),
        }
    }
}

impl Dmpmqcfg {
    pub fn run(self) -> anyhow::Result<()> {
        let wanted = match self.object_type.to_uppercase().as_str() {
            "ALL" => None,
            "Q" => Some("QUEUE".into()),
            "CHL" => Some("CHANNEL".into()),
            "CLCN" | "CLNTCONN" => Some("CLNTCONN".into()),
            word if word.parse().is_ok_and(|class| Class::STORED.contains(&class)) => Some(word.to_owned()),
            _ => bail!("-t {} is not a type of object", self.object_type),
        };
        let mut source = self.source()?;
        let mut out = BufWriter::new(io::stdout().lock());
        let comment = if self.format == "setmqaut" { '#' } else { '*' };
        writeln!(out, "{comment} The definitions of a queue manager, written by Weir's dmpmqcfg.")?;
        for &class in Class::STORED.iter().filter(|&&class| self.exports(class)) {
            let pattern = if matches!(class, Class::Qmgr | Class::Authrec) { "" } else { "*" };
            let mut display = Command::new(Verb::Display, class, pattern).with(Parameter::All, true);
            if class == Class::Sub {
                display = display.with(Parameter::DisplayType, Parameter::DisplayType.value_of("DEFINED"));
            }
            let objects: Vec<Object> = source.display(display)?.into_iter().map(Object::from).collect();
            let templates: HashMap<_, _> = objects
                .iter()
                .filter(|object| object.kind().template() == Some(object.name()))
                .map(|object| (object.kind(), object))
                .collect();
            for object in objects.iter().filter(|object| self.selects(object, wanted.as_deref())) {
                match self.format.as_str() {
                    "setmqaut" => write_setmqaut(&mut out, source.qmgr().as_str(), object)?,
                    _ => {
                        self.write(&mut out, &self.command(object, templates.get(&object.kind()).copied()))?
                    }
                }
                if let Some(number) = self
                    .sequence_number
                    .filter(|_| object.get(Attr::SEQWRAP).is_some() && !object.name().starts_with("SYSTEM."))
                {
                    self.write(
                        &mut out,
                        &Command::new(Verb::Reset, class, object.name())
                            .with(Parameter::SequenceNumber, number),
                    )?;
                }
            }
        }
        Ok(out.flush()?)
    }

    fn source(&self) -> anyhow::Result<Source> {
        let connector = self.way.connector()?;
        Ok(match self.remote {
            None => Source::Connected(Admin::connect(&connector, &self.qmgr)?.into()),
            Some(target) => {
                let indirect = Indirect::open(
                    &connector.to(&self.qmgr).connect()?,
                    target,
                    &self.reply_queue,
                    Duration::from_secs(self.wait),
                )?;
                Source::Remote(target, indirect.into())
            }
        })
    }

    fn exports(&self, class: Class) -> bool {
        let section = match class {
            Class::Authrec => "authrec",
            _ if self.format == "setmqaut" => return false,
            Class::Chlauth => "chlauth",
            Class::Sub => "sub",
            _ => "object",
        };
        self.export.iter().any(|asked| asked == "all" || asked == section)
    }

    fn selects(&self, object: &Object, wanted: Option<&str>) -> bool {
        let own_type = match object.kind() {
            Kind::Authrec => object.shown(Attr::OBJTYPE).concat(),
            Kind::Clntconn => "CLNTCONN".into(),
            kind if kind.class() == Class::Chlauth && wanted == Some("CHANNEL") => "CHANNEL".into(),
            kind => kind.class().to_string(),
        };
        let is_made_at_run_time = object.kind() == Kind::QLocal
            && (object.is(Attr::DEFTYPE, "TEMPDYN") || object.name().starts_with("SYSTEM.MANAGED."))
            || object.kind() == Kind::Sub && object.is(Attr::SUBTYPE, "API");
        !is_made_at_run_time
            && wanted.is_none_or(|wanted| wanted == own_type)
            && weir_objects::name_matches(&self.name, object.name())
    }

    /// An attribute is left out only if it comes out right whether or not the template is replayed first.
    fn command(&self, object: &Object, template: Option<&Object>) -> Command {
        let (kind, class) = (object.kind(), object.kind().class());
        let value = |attr| object.get(attr).cloned().unwrap_or_else(|| "".into());
        let mut command = match class {
            Class::Qmgr => Command::new(Verb::Alter, class, "").with(Parameter::Force, true),
            Class::Chlauth => Command::new(Verb::Set, class, object.name())
                .with(Parameter::RuleAction, Parameter::RuleAction.value_of("REPLACE")),
            Class::Authrec => Command::new(Verb::Set, class, "")
                .with(Parameter::Profile, object.name())
                .with(
                    if object.is(Attr::ENTTYPE, "GROUP") { Parameter::Group } else { Parameter::Principal },
                    value(Attr::ENTITY),
                )
                .with(Parameter::ObjectType, value(Attr::OBJTYPE))
                .with(Parameter::AuthAdd, value(Attr::AUTHLIST)),
            _ => Command::new(Verb::Define, class, object.name()).with(Parameter::Replace, true),
        };
        let is_written = |attr: Attr| {
            let is_default =
                object.is_default(attr) && template.is_none_or(|template| template.is_default(attr));
            !is_default
                || ALWAYS.contains(&attr)
                || self.all_attributes
                    && class != Class::Chlauth
                    && !RECENT.contains(&attr)
                    && !attr.is_own(kind)
        };
        let attributes = kind.attributes().iter().map(|&(attr, _)| attr);
        command.settings = attributes
            .filter(|&attr| attr.is_settable(kind) && !object.is_unused_on_linux(attr) && is_written(attr))
            .map(|attr| (attr, value(attr)))
            .collect();
        // IBM MQ wants a listener's TRPTYPE straight after its name.
        command.settings.sort_by_key(|(attr, _)| *attr != Attr::TRPTYPE);
        Command { kind: Some(kind), ..command }
    }

    /// A secret cannot be read back, so a comment stands in for it.
    fn write(&self, out: &mut impl Write, command: &Command) -> io::Result<()> {
        let is_set_secret = |(attr, value): &&(Attr, _)| {
            matches!(command.row(*attr).map(|row| row.syntax), Some(Syntax::Secret(_))) && *value != "".into()
        };
        let (secrets, settings): (Vec<_>, Vec<_>) = command.settings.iter().partition(is_set_secret);
        for (attr, _) in secrets {
            writeln!(out, "* {attr} is set, and must be set again after a replay.")?;
        }
        let items = weir_mqsc::write_items(&Command {
            settings: settings.into_iter().cloned().collect(),
            ..command.clone()
        });
        match self.format.as_str() {
            "1line" => writeln!(out, "{}", items.join(" ")),
            "2line" if items.len() > 1 => writeln!(out, "{} +\n   {}", items[0], items[1..].join(" ")),
            _ => writeln!(out, "{}", items.join(" +\n   ")),
        }
    }
}

fn write_setmqaut(out: &mut impl Write, qmgr: &str, record: &Object) -> io::Result<()> {
    let quoted = |text: &str| format!("'{}'", text.replace('\'', r"'\''"));
    let authorities: String =
        record.shown(Attr::AUTHLIST).iter().map(|word| format!(" +{}", word.to_lowercase())).collect();
    let (object_type, flag) = (
        record.shown(Attr::OBJTYPE).concat().to_lowercase(),
        if record.is(Attr::ENTTYPE, "GROUP") { 'g' } else { 'p' },
    );
    writeln!(
        out,
        "setmqaut -m {qmgr} -n {} -t {object_type} -{flag} {}{authorities}",
        quoted(record.name()),
        quoted(record.text(Attr::ENTITY))
    )
}
