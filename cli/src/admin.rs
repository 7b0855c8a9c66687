//! A connection that runs administration commands.

use weir_admin::Order;
use weir_client::{ClientSession, Connector, MqResult, Name, Reason};
use weir_objects::{Command, Reply};

pub struct Admin(ClientSession);

impl Admin {
    pub fn connect(connector: &Connector, qmgr: &str) -> MqResult<Self> {
        connector.to(qmgr).session().map(Self)
    }

    pub fn qmgr(&self) -> Name {
        self.0.qmgr()
    }

    pub fn run(&mut self, command: Command) -> MqResult<Reply> {
        Ok(self.send([Order::Run(command)])?.remove(0))
    }

    /// They run in order and share one sync, and each has a reply.
    pub fn send(&mut self, orders: impl IntoIterator<Item = Order>) -> MqResult<Vec<Reply>> {
        let replies =
            self.0.administer(orders.into_iter().map(|order| weir_wire::to_bytes(&order)).collect())?;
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
