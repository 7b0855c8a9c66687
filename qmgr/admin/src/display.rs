//! DISPLAY: which objects, and which of their attributes in what order.

use weir_engine::{ConnectionId, Engine, Origin};
use weir_objects::Attr::{self, *};
use weir_objects::{
    Class, Command, Entity, Key, Kind, MessageId, Notice, Object, Parameter, Record, Reply, Value, Verb,
    name_matches,
};

use crate::{Host, Surroundings, authority, authority_records, change, channel_rules, membership};

/// The engine's lock is let go after this many objects, so that a long list holds up no message.
const OBJECTS_PER_LOCK: usize = 200;

pub(crate) fn run(host: &impl Host, command: &Command, origin: &Origin) -> Result<Reply, Notice> {
    if let Some(reply) = work_out(host, command)? {
        return Ok(reply);
    }
    let (entities, is_administrator) =
        host.engine(|engine| (entities_to_show(engine, command), engine.is_administrator(origin)));
    let (mut records, mut refusal) = (Vec::new(), None);
    let mut keep = |mut objects: Vec<Object>| {
        if !is_administrator {
            objects.retain(|object| is_selected(object, command, &entities) || command.class == Class::Conn);
            let mut may_see = |engine: &Engine, object: &Object| {
                authority::may_see(engine, object, origin).map_err(|notice| refusal = Some(notice)).is_ok()
            };
            host.engine(|engine| objects.retain(|object| may_see(engine, object)));
        }
        // A connection comes with its handles, and passes with them.
        let passes = |object: &Object| command.filter.as_ref().is_none_or(|filter| filter.passes(object));
        let some_part_passes = command.class == Class::Conn && objects.iter().any(passes);
        let is_kept = |object: &&Object| {
            let is_judged =
                command.filter.as_ref().is_some_and(|filter| filter.attr.row(object.kind()).is_some());
            is_selected(object, command, &entities) && (passes(object) || some_part_passes && !is_judged)
        };
        records.extend(objects.iter().filter(is_kept).map(|object| record(object, command)));
    };
    let mut each_connection = |describe: fn(&Engine, ConnectionId) -> Vec<Object>| {
        host.engine(|engine| engine.connection_ids())
            .into_iter()
            .for_each(|id| keep(host.engine(|engine| describe(engine, id))));
    };
    match command.class {
        Class::Conn => each_connection(Engine::connection_status),
        Class::QStatus if command.verb == Verb::Reset => {
            each_chunk(
                host,
                Class::Queue,
                &command.name,
                |engine, queue| {
                    authority::may_reset(engine, queue, origin)
                        .then(|| engine.reset_traffic(queue.object_name()))?
                },
                keep,
            );
        }
        Class::ChStatus if command.has(Parameter::Saved) => {
            keep(host.engine(|engine| engine.saved_channel_statuses()))
        }
        Class::QStatus if command.kind == Some(Kind::QHandle) => each_connection(Engine::handle_status),
        Class::QStatus => each_chunk(
            host,
            Class::Queue,
            &command.name,
            |engine, queue| engine.queue_status(queue.object_name()),
            keep,
        ),
        Class::TpStatus => {
            let kind = command.kind.unwrap_or(Kind::TpStatus);
            for topics in host.engine(|engine| engine.topic_strings(&command.name))?.chunks(OBJECTS_PER_LOCK)
            {
                keep(host.engine(|engine| {
                    topics.iter().flat_map(|topic| engine.topic_statuses(topic, kind)).collect()
                }));
            }
        }
        Class::SbStatus => each_chunk(
            host,
            Class::Sub,
            &command.name,
            |engine, object| engine.subscription_status(object),
            keep,
        ),
        Class::ClusQmgr => keep(host.engine(|engine| membership::memberships(engine))),
        Class::Pubsub => keep(vec![host.engine(|engine| engine.pubsub_status())]),
        Class::Sub if command.word(Parameter::DisplayType).is_some_and(|word| word == "DEFINED") => {
            each_chunk(host, Class::Sub, &command.name, |_, object| Some(object.clone()), keep);
        }
        class if Class::STORED.contains(&class) => {
            each_chunk(
                host,
                class,
                &command.name,
                |engine, object| Some(engine.with_live_values(object)),
                keep,
            );
        }
        class => keep(host.surroundings().statuses(class)),
    }
    if let Some(refusal) = refusal.filter(|_| records.is_empty()) {
        return Err(refusal);
    }
    // A queue that nobody has open still has a status.
    if records.is_empty() && command.kind == Some(Kind::QHandle) && command.filter.is_none() {
        let named =
            |queues: Vec<Object>| records.extend(queues.iter().map(|queue| queue.record([QUEUE, TYPE])));
        let blank = |engine: &mut Engine, queue: &Object| {
            (queue.kind() == Kind::QLocal && authority::may_see(engine, queue, origin).is_ok())
                .then(|| Object::new(Kind::QHandle, queue.name()))
        };
        each_chunk(host, Class::Queue, &command.name, blank, named);
    }
    found(records, command)
}

/// The displays that are answers to a question, not lists.
fn work_out(host: &impl Host, command: &Command) -> Result<Option<Reply>, Notice> {
    let answer = match command.word(Parameter::Match).as_deref() {
        _ if command.class == Class::Entauth => {
            Some(host.engine(|engine| authority_records::held(engine, command))?)
        }
        Some("RUNCHECK") => channel_rules::run_check(host, command)?,
        _ => return Ok(None),
    };
    let plain = Command { settings: Vec::new(), ..command.clone() };
    let reply = |object| Reply { notices: Vec::new(), records: vec![record(&object, &plain)] };
    Ok(Some(answer.map_or(MessageId::RunsAsChannel.into(), reply)))
}

fn entities_to_show(engine: &Engine, command: &Command) -> Vec<Entity> {
    let with_groups = |entity| match entity {
        Entity::Principal(user)
            if command.word(Parameter::ProfileMatch).is_some_and(|word| word == "MEMBERSHIP") =>
        {
            engine.account(&user).entities.clone()
        }
        entity => vec![entity],
    };
    authority_records::entities(command).into_iter().flat_map(with_groups).collect()
}

pub(crate) fn each_chunk(
    host: &impl Host,
    class: Class,
    pattern: &str,
    describe: impl Fn(&mut Engine, &Object) -> Option<Object>,
    mut keep: impl FnMut(Vec<Object>),
) {
    let prefix = pattern.split('*').next().unwrap_or_default();
    let mut after: Option<Key> = None;
    loop {
        let described = host.engine(|engine| {
            let candidates = engine.objects(class, prefix, after.take());
            let chunk: Vec<_> = candidates
                .take_while(|object| pattern.is_empty() || pattern.contains('*') || object.name() == pattern)
                .take(OBJECTS_PER_LOCK)
                .cloned()
                .collect();
            after = chunk.last().map(|last| last.key());
            chunk.iter().filter_map(|object| describe(engine, object)).collect()
        });
        keep(described);
        if after.is_none() {
            return;
        }
    }
}

/// Among these, which are no queue manager's.
pub(crate) fn among(objects: impl Iterator<Item = Object>, command: &Command) -> Result<Reply, Notice> {
    let is_kept = |object: &Object| {
        is_selected(object, command, &[])
            && command.filter.as_ref().is_none_or(|filter| filter.passes(object))
    };
    found(objects.filter(is_kept).map(|object| record(&object, command)).collect(), command)
}

fn found(records: Vec<Record>, command: &Command) -> Result<Reply, Notice> {
    if records.is_empty() { Err(nothing_found(command)) } else { Ok(Reply { notices: Vec::new(), records }) }
}

fn is_selected(object: &Object, command: &Command, entities: &[Entity]) -> bool {
    let is_named = match command.class {
        Class::Authrec => authority_records::is_selected(object, command, entities),
        Class::TpStatus => true,
        Class::Chlauth if command.word(Parameter::Match).as_deref() == Some("EXACT") => {
            object.name() == command.name
        }
        _ => {
            command.name.is_empty()
                || name_matches(&command.name, object.name())
                || object.name() == command.name
        }
    };
    let is_narrowed_to = |(attr, wanted): &(Attr, Value)| match (wanted, object.get(*attr)) {
        (Value::Text(pattern), Some(Value::Text(text))) => !text.is_empty() && name_matches(pattern, text),
        (wanted, actual) => actual == Some(wanted),
    };
    is_named
        && command.kind.is_none_or(|kind| kind == object.kind())
        && command.settings.iter().all(is_narrowed_to)
        && match command.word(Parameter::OpenType).filter(|_| object.kind() == Kind::QHandle).as_deref() {
            Some("INPUT") => !object.is(INPUT, "NO"),
            Some("OUTPUT") => object.is(OUTPUT, "YES"),
            _ => true,
        }
}

fn record(object: &Object, command: &Command) -> Record {
    let (kind, class) = (object.kind(), command.class);
    let has_list = !command.shown.is_empty() || command.has(Parameter::Monitor);
    let is_summary =
        matches!(class, Class::ChStatus | Class::QmStatus | Class::Chlauth) || command.name.ends_with('*');
    let shows_all = command.has(Parameter::All) || command.verb == Verb::Reset || !has_list && !is_summary;
    let is_shown = |attr: &Attr| {
        shows_all
            || always_shown(kind).contains(attr)
            || command.shown.contains(attr)
            || command.has(Parameter::Monitor) && MONITORING.contains(attr)
            || command.setting(*attr).is_some()
            || command.filter.as_ref().is_some_and(|filter| filter.attr == *attr)
            || class == Class::Chlauth && attr.is_settable(kind) && !object.is_default(*attr)
    };
    let mut order: Vec<Attr> =
        [Some(class.name_attribute()), class.type_attribute()].into_iter().flatten().collect();
    let table_order = kind.attributes().iter().map(|&(attr, _)| attr);
    let rest = leading(kind).iter().copied().chain(table_order.filter(|attr| !leading(kind).contains(attr)));
    let identifying = order.clone();
    order.extend(rest.filter(|attr| !identifying.contains(attr) && is_shown(attr)));
    // Last, so that it moves nothing that a tool finds by its position.
    if class == Class::ChStatus && !shows_all && !has_list {
        order.extend([SECPROT, LASTERR].into_iter().filter(|attr| !is_shown(attr)));
    }
    object.record(order)
}

const MONITORING: [Attr; 12] =
    [LGETDATE, LGETTIME, LPUTDATE, LPUTTIME, MONQ, MSGAGE, QTIME, MONCHL, XQMSGSA, XQTIME, NETTIME, XBATCHSZ];

fn always_shown(kind: Kind) -> &'static [Attr] {
    match kind {
        Kind::ChStatus => &[CHLTYPE, CONNAME, CURRENT, RQMNAME, STATUS, SUBSTATE, XMITQ],
        Kind::QStatus => &[CURDEPTH],
        Kind::QHandle => &[APPLTAG],
        Kind::Conn => &[EXTCONN],
        Kind::ConnHandle => &[OBJNAME, OBJTYPE],
        Kind::LsStatus | Kind::SvStatus => &[STATUS, PID],
        Kind::QmStatus => &[STATUS],
        Kind::Topic => &[TYPE],
        Kind::Sub | Kind::SbStatus | Kind::TpSub => &[SUBID],
        Kind::TpPub => &[ACTCONN],
        Kind::ClusQmgr => &[CHANNEL, CLUSTER],
        _ if kind.class() == Class::Chlauth => &[USERSRC],
        _ => &[],
    }
}

/// Attributes that IBM MQ shows ahead of the table's order.
fn leading(kind: Kind) -> &'static [Attr] {
    match kind {
        Kind::Listener => &[CONTROL, TRPTYPE, PORT, IPADDR, BACKLOG, DESCR],
        Kind::LsStatus => &[STATUS, PID, STARTDA, STARTTI, DESCR, TRPTYPE, CONTROL, IPADDR, PORT, BACKLOG],
        Kind::Service => &[CONTROL, SERVTYPE, STARTCMD, STARTARG, STOPCMD, STOPARG, STDOUT, STDERR, DESCR],
        Kind::SvStatus => {
            &[STATUS, PID, SERVTYPE, STARTDA, STARTTI, CONTROL, STARTCMD, STARTARG, STOPCMD, STOPARG]
        }
        Kind::Process => &[APPLTYPE, APPLICID, ENVRDATA, USERDATA, DESCR],
        Kind::Namelist => &[NAMCOUNT, NAMES, DESCR],
        Kind::Topic => &[TYPE, TOPICSTR, DESCR],
        Kind::Sub => &[SUBID, TOPICSTR, TOPICOBJ, DEST, DESTQMGR],
        Kind::SbStatus | Kind::TpSub => &[SUBID, SUBUSER, RESMDATE, RESMTIME, LMSGDATE, LMSGTIME, ACTCONN],
        Kind::TpStatus => &[ADMIN],
        Kind::ChStatus => &[CHLTYPE],
        Kind::QmStatus => &[STATUS],
        Kind::Authrec | Kind::Entauth => &[ENTITY, ENTTYPE, OBJTYPE, AUTHLIST],
        _ if kind.class() == Class::Chlauth => &[
            DESCR, CUSTOM, SSLPEER, SSLCERTI, ADDRESS, CLNTUSER, QMNAME, USERLIST, ADDRLIST, MCAUSER,
            USERSRC, CHCKCLNT, WARN,
        ],
        _ => &[],
    }
}

fn nothing_found(command: &Command) -> Notice {
    let not_running = || format!("No {} is running.", command.name);
    match command.class {
        Class::ChStatus => MessageId::NoChannelStatus.with(""),
        Class::LsStatus => MessageId::NoListenerStatus.with(not_running()),
        Class::SvStatus => MessageId::NoServiceStatus.with(not_running()),
        Class::Chlauth => MessageId::RuleNotFound.with(""),
        Class::Authrec => MessageId::NoAuthorityRecord.with(""),
        Class::Conn => MessageId::ConnectionNotFound.with(""),
        _ if command.filter.is_some() => {
            change::not_found(command).id.with(format!("No {} passes the filter.", command.name))
        }
        _ => change::not_found(command),
    }
}
