//! The objects that every queue manager has.

use weir_engine::Engine;
use weir_objects::{Attr, Kind, Object};

use crate::change::with_settings;

/// Defines the queue manager's own object and the SYSTEM ones, or puts them back as they were.
pub fn define_system_objects(engine: &mut Engine, unique: u64) {
    let name = engine.name();
    let qmgr = Object::new(Kind::Qmgr, name.as_str())
        .with(Attr::QMID, format!("{:.31}_{unique:016X}", name.as_str()))
        .with(Attr::VERSION, "09040000")
        .with(Attr::CERTLABL, format!("ibmwebspheremq{}", name.as_str().to_lowercase()))
        .with(Attr::SSLKEYR, format!("/var/mqm/qmgrs/{name}/ssl/key"));
    let is_new = engine.object(&qmgr.key()).is_none();
    for command in weir_mqsc::parse_all(include_str!("system.mqsc")).expect("the built-in script is valid") {
        let kind = command.kind.expect("each command sets attributes");
        let blank = if kind == Kind::Qmgr { qmgr.clone() } else { Object::new(kind, &command.name) };
        let object = with_settings(blank, &command);
        // Settings and rules that an administrator may have tightened are never put back.
        let is_kept = kind.template().is_none() && !is_new;
        let clashes = engine.object(&object.key()).is_some_and(|old| old.kind() != kind);
        if !is_kept && !clashes {
            engine.define(object);
        }
    }
}
