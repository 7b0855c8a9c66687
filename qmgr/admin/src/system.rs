//! The objects that every queue manager has.

use weir_engine::{Engine, Issuer, Origin, Via};
use weir_objects::{Attr, Command, Kind, Notice, Object};
use weir_types::Name;

use crate::draft::Draft;

/// The queue manager's own object and the SYSTEM ones.
pub(crate) fn as_created(name: Name, unique: u64) -> Draft {
    let qmgr = Object::new(Kind::Qmgr, name.as_str())
        .with(Attr::QMID, format!("{:.31}_{unique:016X}", name.as_str()))
        .with(Attr::VERSION, "09040000")
        .with(Attr::CERTLABL, weir_tls::default_label(name.as_str()))
        .with(Attr::SSLKEYR, format!("/var/mqm/qmgrs/{name}/ssl/key"));
    let commands = weir_mqsc::parse_all(include_str!("system.mqsc")).expect("the built-in script is valid");
    let mut draft = Draft::default();
    for command in commands {
        let kind = command.kind.expect("each command sets attributes");
        let blank = if kind == Kind::Qmgr { qmgr.clone() } else { Object::new(kind, &command.name) };
        draft.define(command.applied_to(blank));
    }
    draft
}

/// Defines them, or puts them back as they were created.
pub fn define_system_objects(engine: &mut Engine, unique: u64) {
    let is_new = engine.objects(Kind::Qmgr.class(), "", None).next().is_none();
    for object in as_created(engine.name(), unique).objects.into_values().flatten() {
        // Settings and rules that an administrator may have tightened are never put back.
        let is_kept = object.kind().template().is_none() && !is_new;
        if !is_kept && engine.object(&object.key()).is_none_or(|old| old.kind() == object.kind()) {
            engine.define(Object::clone(&object));
        }
    }
}

/// Those that a damaged store has lost.
pub fn define_missing_objects(engine: &mut Engine, unique: u64) {
    for object in as_created(engine.name(), unique).objects.into_values().flatten() {
        if engine.object(&object.key()).is_none() {
            engine.define(Object::clone(&object));
        }
    }
}

/// For a queue manager that is being created, and so has nothing open or running.
pub fn define_all(engine: &mut Engine, commands: &[Command]) -> Result<(), Notice> {
    for command in commands {
        for change in crate::change::plan(engine, command)? {
            change.make(engine, &Issuer { origin: Origin::Qmgr, via: Via::Start });
        }
    }
    Ok(())
}
