//! One run of a queue manager: the server's own hub, sessions and commands, on tokio's clock and a
//! disk in memory.

use std::io;
use std::net::IpAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering::Relaxed};
use std::time::Duration;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use tokio::time::{Instant, sleep};
use weir_admin::{ChannelQuestion, Host, Surroundings};
use weir_engine::{
    ADMINISTRATORS, Account, BodyId, Caller, Content, Directory, Engine, Issuer, Now, Origin, Setup, Store,
    Via,
};
use weir_objects::{Class, Command, Entity, Key, MessageId, Notice, Object, Reply};
use weir_security::admission::Password;
use weir_server::{Hub, LocalSession, Machine};
use weir_store::BatchSource;
use weir_types::sequence::StoreId;
use weir_types::{Name, Text};

use crate::Disk;

const FIRST_MOMENT: Timestamp = Timestamp::constant(1_800_000_000, 0);

pub type Session = LocalSession<Computer>;

/// What outlasts a crash.
#[derive(Clone)]
pub struct Computer {
    pub name: Name,
    pub disk: Arc<Disk>,
    pub memory_budget_bytes: usize,
    pub read_time: Duration,
    epoch: Instant,
    wall_error_micros: Arc<AtomicI64>,
}

#[derive(Clone)]
pub struct Qmgr {
    pub hub: Arc<Hub<Computer>>,
}

struct Users;

impl Directory for Users {
    fn account(&self, user: &str) -> Arc<Account> {
        let entities = vec![Entity::Principal(user.into())];
        Arc::new(Account { is_administrator: user == ADMINISTRATORS, entities })
    }
}

impl Computer {
    pub fn new(name: Name, disk: Disk) -> Self {
        Self {
            name,
            disk: disk.into(),
            memory_budget_bytes: usize::MAX,
            read_time: Duration::ZERO,
            epoch: Instant::now(),
            wall_error_micros: Arc::default(),
        }
    }

    /// Sets the wall clock, which the monotonic one ignores.
    pub fn set_clock_off_by(&self, seconds: i64) {
        self.wall_error_micros.store(seconds * 1_000_000, Relaxed);
    }

    pub fn start(&self, seed: u64) -> io::Result<Qmgr> {
        let setup = Setup {
            name: self.name,
            store_id: StoreId(u128::from_le_bytes(Text::new(self.name.as_str()).0)),
            now: self.now(),
            zone: TimeZone::UTC,
            seed,
            memory_budget_bytes: self.memory_budget_bytes,
            directory: Arc::new(Users),
        };
        Ok(Qmgr { hub: Hub::new(self.clone(), Engine::recover(setup, &*self.disk)?).into() })
    }
}

impl Machine for Computer {
    fn now(&self) -> Now {
        let monotonic_micros = self.epoch.elapsed().as_micros() as i64;
        let wall = FIRST_MOMENT.as_microsecond() + monotonic_micros + self.wall_error_micros.load(Relaxed);
        Now { monotonic_micros, wall: Timestamp::from_microsecond(wall).expect("it is this century") }
    }

    async fn read(&self, bodies: Vec<BodyId>, _: bool) -> io::Result<Vec<Option<Content>>> {
        sleep(self.read_time).await;
        bodies.into_iter().map(|body| self.disk.read(body)).collect()
    }
}

/// The disk of a queue manager that has run `script`. A start is quick, since it keeps only the SYSTEM
/// objects that messages need.
pub fn create(name: Name, script: &str) -> Disk {
    let needed = [
        "SYSTEM.DEAD.LETTER.QUEUE",
        "SYSTEM.BASE.TOPIC",
        "SYSTEM.DURABLE.MODEL.QUEUE",
        "SYSTEM.NDURABLE.MODEL.QUEUE",
    ];
    let qmgr = Computer::new(name, Disk::default()).start(0).expect("an empty store is sound");
    qmgr.hub.with(|engine| weir_admin::define_system_objects(engine, 0));
    for command in weir_mqsc::parse_all(script).expect("the script is valid") {
        assert_eq!(qmgr.run(&command).failure(), None, "{command:?}");
    }
    qmgr.hub.with(|engine| {
        let system = Class::STORED.iter().flat_map(|&class| engine.objects(class, "SYSTEM.", None));
        let spare: Vec<_> =
            system.filter(|object| !needed.contains(&object.name())).map(|it| it.key()).collect();
        spare.iter().for_each(|key| engine.delete(key));
    });
    qmgr.hub.take().iter().for_each(|batch| qmgr.hub.machine.disk.write(batch).expect("store"));
    Disk::clone(&qmgr.hub.machine.disk)
}

/// Its clock stands still until every task waits, and then leaps to the first that will wake.
pub fn runtime() -> tokio::runtime::Runtime {
    let built = tokio::runtime::Builder::new_current_thread().enable_time().start_paused(true).build();
    built.expect("it needs nothing of the system")
}

impl Qmgr {
    pub fn administrator() -> Issuer {
        Issuer { origin: Origin::User(ADMINISTRATORS.into()), via: Via::Console }
    }

    pub fn application(&self) -> Session {
        self.connect(Self::administrator().origin, true)
    }

    pub fn channel_agent(&self, partner: Name) -> Session {
        self.connect(Origin::Partner(partner), false)
    }

    fn connect(&self, origin: Origin, is_application: bool) -> Session {
        let caller = Caller {
            origin,
            application: Text::new("simulated"),
            process_id: 0,
            channel: None,
            is_application,
        };
        LocalSession::connect(&self.hub, caller).expect("it is allowed")
    }

    pub fn run(&self, command: &Command) -> Reply {
        weir_admin::run(self, command, &Self::administrator())
    }

    pub fn object(&self, class: Class, name: &str) -> Option<Arc<Object>> {
        self.hub.with(|engine| engine.object(&Key::new(class, name)).cloned())
    }

    /// DISPLAY QSTATUS
    pub fn status(&self, queue: Name) -> Option<Object> {
        self.hub.with(|engine| engine.queue_status(queue))
    }

    pub async fn until_all_is_synced(&self) {
        self.hub.until_synced(self.hub.with(|engine| engine.latest_ticket())).await;
    }

    /// A crash in a batch's first pause forgets it. One in its second leaves it stored, and unacknowledged.
    pub async fn write_batches(self, pause: impl Fn() -> Duration) {
        loop {
            self.hub.unwritten.notified().await;
            while let Some(batch) = self.hub.take() {
                sleep(pause()).await;
                self.hub.machine.disk.write(&batch).expect("store");
                sleep(pause()).await;
                self.hub.synced(batch.ticket);
            }
        }
    }
}

impl Host for Qmgr {
    fn engine<T>(&self, work: impl FnOnce(&mut Engine) -> T) -> T {
        self.hub.with(work)
    }

    fn control(&self, _: &Command, _: &Object) -> Result<MessageId, Notice> {
        Err(MessageId::Unsupported.with("A simulated queue manager starts nothing."))
    }

    fn surroundings(&self) -> &impl Surroundings {
        self
    }
}

/// There is nothing outside the engine.
impl Surroundings for Qmgr {
    fn statuses(&self, _: Class) -> Vec<Object> {
        Vec::new()
    }

    fn is_running(&self, _: &Key) -> bool {
        false
    }

    fn undefined_listener(&self, _: &str) -> Option<Object> {
        None
    }

    fn knows(&self, _: &Entity) -> bool {
        true
    }

    fn password_of(&self, user: &str) -> Password {
        Password::Right(user.into())
    }

    fn name_of(&self, _: IpAddr) -> Option<String> {
        None
    }

    fn channel_fault(&self, _: &Object) -> Option<String> {
        None
    }

    fn explain(&self, _: ChannelQuestion) -> Vec<Notice> {
        Vec::new()
    }

    fn snapshot(&self) -> Result<(), String> {
        Err("a simulated disk has no files".into())
    }
}
