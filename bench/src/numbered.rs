//! Numbered messages, and the check that each arrives once.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use weir_client::{Got, Message};

pub struct Numbered {
    filler: Vec<u8>,
    persistent: bool,
    arrived: Vec<AtomicBool>,
    arrivals: AtomicU64,
}

impl Numbered {
    pub fn new(count: u64, body_bytes: usize, persistent: bool) -> Self {
        let filler = (0..body_bytes).map(|_| rand::random()).collect();
        Self {
            filler,
            persistent,
            arrived: (0..count).map(|_| AtomicBool::new(false)).collect(),
            arrivals: AtomicU64::new(0),
        }
    }

    pub fn count(&self) -> u64 {
        self.arrived.len() as u64
    }

    pub fn message(&self, number: u64) -> Message {
        let mut body = self.filler.clone();
        body[..8].copy_from_slice(&number.to_le_bytes());
        Message::new(body).persistent(self.persistent)
    }

    pub fn arrive(&self, got: &Got) {
        let (number, rest) = got.message.body.split_first_chunk().expect("a body starts with its number");
        assert!(rest == &self.filler[8..], "a body was changed");
        assert!(
            !self.arrived[u64::from_le_bytes(*number) as usize].swap(true, Relaxed),
            "a message came twice"
        );
        self.arrivals.fetch_add(1, Relaxed);
    }

    pub fn arrivals(&self) -> u64 {
        self.arrivals.load(Relaxed)
    }

    pub fn assert_all_arrived(&self) {
        assert_eq!(self.arrivals(), self.count(), "messages were lost");
    }
}
