//! `weir apply`: makes the definitions match a script, all or nothing.

use serde::{Deserialize, Serialize};
use weir_engine::{Engine, Issuer};
use weir_objects::{Attr, Class, Command, Key, Kind, MessageId, Notice, Object, Parameter, Reply, Verb};

use crate::change::{self, Catalog, Change};
use crate::draft::Draft;
use crate::{Host, system};

#[derive(Debug, Serialize, Deserialize)]
pub struct Apply {
    /// Each with its line in the script.
    pub commands: Vec<(usize, Command)>,
    pub prune: bool,
    pub dry_run: bool,
}

impl Apply {
    pub(crate) fn run(&self, host: &impl Host, issuer: &Issuer) -> Result<Reply, Notice> {
        if self.prune {
            for change in host.engine(|engine| self.changes(engine))?.0 {
                if let Change::Delete(key) = change {
                    change::check_not_running(host, &key)?;
                }
            }
        }
        // Worked out afresh under the lock that makes them, since others may have made changes meanwhile.
        let mut notices = host.engine(|engine| {
            let (changes, skipped) = self.changes(engine)?;
            let notices: Vec<_> =
                changes.iter().map(|change| describe(engine, change)).chain(skipped).collect();
            if !self.dry_run {
                changes.into_iter().for_each(|change| change.make(engine, issuer));
            }
            Ok::<_, Notice>(notices)
        })?;
        for (line, command) in &self.commands {
            let mut said = crate::warnings(host, command);
            if matches!(command.verb, Verb::Start | Verb::Stop) && !self.dry_run {
                said.extend(crate::run(host, &again(command), issuer).failure().cloned());
            }
            notices.extend(said.into_iter().map(|notice| on_line(*line, notice)));
        }
        Ok(Reply { notices, records: Vec::new() })
    }

    /// The changes, and a warning for each deletion that is left out.
    fn changes(&self, engine: &Engine) -> Result<(Vec<Change>, Vec<Notice>), Notice> {
        let created = system::as_created(engine.name(), 0);
        let mut draft = Draft::default();
        // A template that the script changes starts as it was created, or a second run would give
        // the objects above that change other values than the first did.
        for (_, command) in
            self.commands.iter().filter(|(_, command)| matches!(command.verb, Verb::Define | Verb::Alter))
        {
            if let Some(kind) = command.kind.filter(|kind| kind.template() == Some(&command.name)) {
                let key = Key::of(kind, &command.name);
                draft.objects.insert(key.clone(), created.find(&key));
            }
        }
        // Likewise the lists in these, which a script can only add to.
        for rule in [Class::Chlauth, Class::Authrec]
            .into_iter()
            .filter(|_| self.prune)
            .flat_map(|class| engine.list(class, ""))
        {
            draft.objects.insert(rule.key(), created.find(&rule.key()));
        }
        for (line, command) in &self.commands {
            let added = command.check().and_then(|()| match command.verb {
                Verb::Define | Verb::Alter | Verb::Delete | Verb::Set => draft.add(engine, &again(command)),
                Verb::Start | Verb::Stop => draft.check_target(engine, command),
                Verb::Display | Verb::Refresh | Verb::Ping => Ok(()),
                verb => Err(MessageId::WrongParameter
                    .with(format!("{verb} cannot be run again and again, so it cannot be applied."))),
            });
            added.or_else(|notice| {
                if notice.id == MessageId::RuleNotFound { Ok(()) } else { Err(on_line(*line, notice)) }
            })?;
        }
        if self.prune {
            for object in Class::STORED.iter().flat_map(|&class| engine.list(class, "")) {
                // These are the work of applications.
                let is_dynamic = [Attr::DEFTYPE, Attr::SUBTYPE]
                    .iter()
                    .any(|&attr| object.kind() != Kind::QModel && !object.is_default(attr));
                if !is_dynamic && created.find(&object.key()).is_none() {
                    draft.objects.entry(object.key()).or_insert(None);
                }
            }
        }
        let changes = draft.objects.into_iter().filter_map(|(key, new)| match (engine.object(&key), new) {
            (Some(old), Some(new)) if old.kind() == new.kind() && differences(old, &new).is_empty() => None,
            (_, Some(new)) => Some(Change::Define(Object::clone(&new))),
            (old, None) => old.map(|_| Change::Delete(key)),
        });
        let (mut made, mut skipped) = (Vec::new(), Vec::new());
        for change in changes {
            match &change {
                Change::Delete(key) if !self.prune => {
                    let what = describe(engine, &change).detail;
                    // Leaving a rule in force that the script revokes is not a thing to pass over.
                    if matches!(key.class, Class::Chlauth | Class::Authrec) {
                        return Err(
                            MessageId::MissingParameter.with(format!("Removing {what} needs --prune."))
                        );
                    }
                    skipped.push(MessageId::NotDeleted.with(format!("{what} stays.")));
                }
                _ => made.push(self.check(engine, &change).map(|()| change)?),
            }
        }
        Ok((made, skipped))
    }

    fn check(&self, engine: &Engine, change: &Change) -> Result<(), Notice> {
        let Change::Define(new) = change else {
            let never_purges = |notice: Notice| Notice {
                detail: notice.detail.replace("PURGE discards the messages.", "Empty it first."),
                ..notice
            };
            return change.check(engine, false, false).map_err(never_purges);
        };
        if let Some(old) = engine.object(&new.key()).filter(|old| old.kind() != new.kind()) {
            return Err(MessageId::WrongKind.with(format!(
                "{} is a {}: delete it first.",
                old.name(),
                old.kind()
            )));
        }
        let is_forced = || {
            self.commands
                .iter()
                .any(|(_, command)| command.name == new.name() && command.has(Parameter::Force))
        };
        change.check(engine, false, false).or_else(|notice| if is_forced() { Ok(()) } else { Err(notice) })
    }
}

/// The form of a command that may be run any number of times.
fn again(command: &Command) -> Command {
    let mut command = command.clone();
    let is_new_rule = command.class == Class::Chlauth
        && command.word(Parameter::RuleAction).is_none_or(|action| action == "ADD");
    let is_list = matches!(command.kind, Some(Kind::BlockUser | Kind::BlockAddr));
    let (parameter, value) = match command.verb {
        Verb::Define => (Parameter::Replace, true.into()),
        Verb::Set if is_new_rule && !is_list => {
            (Parameter::RuleAction, Parameter::RuleAction.value_of("REPLACE"))
        }
        Verb::Delete | Verb::Start | Verb::Stop if command.class != Class::Conn => {
            (Parameter::IgnoreState, true.into())
        }
        _ => return command,
    };
    command.parameters.retain(|(own, _)| *own != parameter);
    command.with(parameter, value)
}

fn on_line(line: usize, notice: Notice) -> Notice {
    Notice { detail: format!("{} (line {line})", notice.detail).trim_start().into(), ..notice }
}

fn differences(old: &Object, new: &Object) -> Vec<Attr> {
    let attributes = new.kind().attributes().iter().map(|&(attr, _)| attr);
    attributes
        .filter(|&attr| {
            (attr.is_settable(new.kind()) || attr == Attr::AUTHLIST) && old.get(attr) != new.get(attr)
        })
        .collect()
}

fn describe(engine: &Engine, change: &Change) -> Notice {
    let title = |object: &Object| {
        let variant =
            object.key().variant.split('\n').filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ");
        format!("{}({}) {variant}", object.kind().noun(), object.name()).trim_end().to_owned()
    };
    let item = |object: &Object, attr: Attr| {
        attr.row(object.kind())
            .zip(object.get(attr))
            .map(|(row, value)| weir_mqsc::write_item(attr.into(), row.syntax, value))
            .unwrap_or_default()
    };
    match change {
        Change::Delete(key) => {
            MessageId::ToDelete.with(engine.object(key).map(|old| title(old)).unwrap_or_default())
        }
        Change::Define(new) => match engine.object(&new.key()) {
            None => MessageId::ToCreate.with(title(new)),
            Some(old) => {
                let changed: Vec<_> = differences(old, new)
                    .into_iter()
                    .map(|attr| format!("{} -> {}", item(old, attr), item(new, attr)))
                    .collect();
                MessageId::ToChange.with(format!("{}: {}", title(new), changed.join(", ")))
            }
        },
    }
}
