//! What applications were told, and the check of what arrived against it.

use std::sync::LazyLock;

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use weir_client::{Connection, Got, Message, MqResult};

const LABEL_BYTES: usize = 12;
const FILLER_BYTES_MAX: usize = 200_000;

static FILLER: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let mut filler = vec![0; 2 * FILLER_BYTES_MAX];
    StdRng::seed_from_u64(0).fill(&mut filler[..]);
    filler
});

/// Names a message, whose whole body follows from it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Label {
    pub unit: u32,
    pub index: u32,
    /// Of the messages in its unit of work.
    pub count: u32,
}

impl Label {
    /// A producer's last message.
    pub const END: Self = Self::alone(u32::MAX);

    pub const fn alone(unit: u32) -> Self {
        Self { unit, index: 0, count: 1 }
    }

    pub fn to_bytes(self) -> Vec<u8> {
        [self.unit, self.index, self.count].map(u32::to_le_bytes).concat()
    }

    pub fn all_in(bytes: &[u8]) -> impl Iterator<Item = Self> {
        let words = bytes.as_chunks().0.as_chunks().0.iter();
        words.map(|words: &[_; 3]| words.map(u32::from_le_bytes)).map(|[unit, index, count]| Self {
            unit,
            index,
            count,
        })
    }

    /// Most are small enough for a table, some go to a blob file, and a few span several blocks of the log.
    pub fn message(self) -> Message {
        let mixed = (u64::from(self.unit) * 31 + u64::from(self.index)).wrapping_mul(0x9e37_79b9_7f4a_7c15)
            as usize
            >> 24;
        let most = match mixed % 32 {
            0 => FILLER_BYTES_MAX,
            1..12 => 8000,
            _ => 400,
        };
        let filler = &FILLER[mixed % FILLER_BYTES_MAX..][..mixed / 32 % most];
        Message::new([&self.to_bytes(), filler].concat())
    }

    /// Checks the body.
    pub fn of(got: &Got) -> Self {
        let label = Self::all_in(&got.message.body[..LABEL_BYTES]).next().unwrap();
        assert!(got.message.body == label.message().body, "{label:?} has a wrong body");
        label
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fate {
    NotCommitted,
    Unknown,
    Committed,
}

/// One application's units of work, by number.
#[derive(Default)]
pub struct Ledger(pub Vec<Fate>);

impl Ledger {
    pub fn begin(&mut self) -> u32 {
        self.0.push(Fate::NotCommitted);
        self.0.len() as u32 - 1
    }

    pub fn commit(&mut self, connection: &Connection) -> MqResult<()> {
        self.commit_by(|| connection.commit())
    }

    pub fn commit_by(&mut self, call: impl FnOnce() -> MqResult<()>) -> MqResult<()> {
        let fate = self.0.last_mut().unwrap();
        *fate = Fate::Unknown;
        call().map(|()| *fate = Fate::Committed)
    }

    pub fn count(&self, fate: Fate) -> usize {
        self.0.iter().filter(|&&own| own == fate).count()
    }

    /// A unit arrives whole, once and in its turn. It must if it was committed, and may if that is unknown.
    #[track_caller]
    pub fn check(&self, what: &str, arrived: &[Label]) {
        if let Some(pair) = arrived.windows(2).find(|pair| pair[0] >= pair[1]) {
            panic!("{what}: doubled or out of order: {pair:?}");
        }
        let mut units = arrived.chunk_by(|one, next| one.unit == next.unit).peekable();
        for (number, &fate) in self.0.iter().enumerate() {
            match units.next_if(|unit| unit[0].unit as usize == number) {
                Some(unit) => {
                    assert_ne!(fate, Fate::NotCommitted, "{what}: unit {number} arrived");
                    assert_eq!(unit.len(), unit[0].count as usize, "{what}: part of unit {number} is lost");
                }
                None => assert_ne!(fate, Fate::Committed, "{what}: unit {number} is lost"),
            }
        }
        assert_eq!(units.next(), None, "{what}: that was never put");
    }
}
