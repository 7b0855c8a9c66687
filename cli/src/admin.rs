//! A connection that runs administration commands.

use weir_client::{Home, MqResult, Reason, SocketSession};
use weir_objects::{Command, Reply};

pub struct Admin(SocketSession);

impl Admin {
    pub fn connect(home: &Home, qmgr: &str) -> MqResult<Self> {
        SocketSession::connect(home, qmgr).map(Self)
    }

    /// They run in order, and share one sync.
    pub fn run_all<'a>(&mut self, commands: impl IntoIterator<Item = &'a Command>) -> MqResult<Vec<Reply>> {
        let replies = self.0.administer(commands.into_iter().map(weir_wire::to_bytes).collect())?;
        let join = |mut whole: Reply, part: &[u8]| {
            let part: Reply = weir_wire::from_bytes(part)
                .map_err(|error| Reason::UNEXPECTED_ERROR.because(error.to_string()))?;
            whole.notices.extend(part.notices);
            whole.records.extend(part.records);
            Ok(whole)
        };
        replies
            .iter()
            .map(|parts| parts.iter().map(|part| &part[..]).try_fold(Reply::default(), join))
            .collect()
    }
}
