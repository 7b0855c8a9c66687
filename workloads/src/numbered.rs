//! Numbered bodies, and the check that each arrives once and unchanged.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use anyhow::ensure;

pub struct Numbered {
    filler: Vec<u8>,
    arrived: Vec<AtomicBool>,
    /// Those that were changed, or came twice.
    faults: AtomicU64,
}

impl Numbered {
    /// A body has at least the 8 bytes of its number.
    pub fn new(count: u64, body_bytes: usize) -> Self {
        let mut filler = vec![0; body_bytes.max(8)];
        rand::fill(&mut filler[..]);
        Self {
            filler,
            arrived: (0..count).map(|_| AtomicBool::new(false)).collect(),
            faults: AtomicU64::new(0),
        }
    }

    pub fn count(&self) -> u64 {
        self.arrived.len() as u64
    }

    pub fn body_bytes(&self) -> usize {
        self.filler.len()
    }

    pub fn body(&self, number: u64) -> Vec<u8> {
        let mut body = self.filler.clone();
        body[..8].copy_from_slice(&number.to_le_bytes());
        body
    }

    /// Gives its number, unless it is a fault.
    pub fn arrive(&self, body: &[u8]) -> Option<u64> {
        let whole = body.split_first_chunk().filter(|(_, rest)| **rest == self.filler[8..]);
        let is_first = |&number: &u64| {
            self.arrived.get(number as usize).is_some_and(|arrived| !arrived.swap(true, Relaxed))
        };
        let number = whole.map(|(number, _)| u64::from_le_bytes(*number)).filter(is_first);
        if number.is_none() {
            self.faults.fetch_add(1, Relaxed);
        }
        number
    }

    pub fn check(&self) -> crate::Result {
        let (lost, faults) =
            (self.arrived.iter().filter(|arrived| !arrived.load(Relaxed)).count(), self.faults.load(Relaxed));
        ensure!(
            (lost, faults) == (0, 0),
            "{lost} messages were lost, and {faults} were changed or came twice"
        );
        Ok(())
    }
}
