//! Triggering. Tests name the rules of IBM MQ's that they hold Weir to.

mod built_in;
mod conditions;
mod monitor;

use std::fs;

use weir_client::headers::{DeadLetterHeader, Trigger};
use weir_client::*;

use crate::*;

const HOSTILE: &str = r#"'";$(touch hacked)`touch hacked`"#;

struct Rig {
    qmgr: Qmgr,
    connection: Connection,
    monitor: Option<Object>,
}

impl Rig {
    /// Q is triggered with `attributes`, and its initiation queue is open.
    fn new(attributes: &str) -> Self {
        let (qmgr, connection) = connected(&format!(
            "DEF QL(INIT) DEFPRTY(3); DEF PROCESS(P) APPLICID('true') USERDATA('u') ENVRDATA('e')
             DEF QL(Q) TRIGGER INITQ(INIT) PROCESS(P) TRIGDATA('t') {attributes}"
        ));
        let monitor = Some(qmgr.connect().open("INIT", INPUT).unwrap());
        Self { qmgr, connection, monitor }
    }

    /// Takes the trigger messages that are available.
    fn triggers(&self) -> usize {
        drain(self.monitor.as_ref().unwrap()).len()
    }

    fn put(&self, priority: i32) -> usize {
        put1(&self.connection, "Q", text("").priority(priority)).unwrap();
        self.triggers()
    }

    fn after(&self, script: &str) -> usize {
        self.qmgr.mqsc(script);
        self.triggers()
    }
}

fn next_dead_letter(connection: &Connection) -> i32 {
    let dead = connection.open("SYSTEM.DEAD.LETTER.QUEUE", INPUT).unwrap().get(waiting()).unwrap().message;
    DeadLetterHeader::split(&dead).unwrap().0.reason
}

fn explain(qmgr: &Qmgr) -> weir_harness::Output {
    qmgr.site.run(&["weir", "explain", "trigger", "QM", "Q"])
}

/// Empty until it exists.
fn read(qmgr: &Qmgr, file: &str) -> String {
    fs::read_to_string(qmgr.site.file(file)).unwrap_or_default()
}

fn forged(process: &str, application: &str) -> Message {
    let trigger = Trigger {
        queue: Text::new("Q"),
        process: Text::new(process),
        trigger_data: Text::BLANK,
        application_type: 6,
        application: Text::new(application),
        environment_data: Text::BLANK,
        user_data: Text::BLANK,
    };
    trigger.to_message()
}
