//! Every choice of a run.

use std::cell::RefCell;
use std::ops::RangeInclusive;
use std::time::Duration;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

pub struct Dice(RefCell<Xoshiro256PlusPlus>);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(seed).into())
    }

    pub fn number(&self, range: RangeInclusive<u64>) -> u64 {
        self.0.borrow_mut().random_range(range)
    }

    /// Never, for 0.
    pub fn one_in(&self, odds: u64) -> bool {
        odds > 0 && self.number(1..=odds) == 1
    }

    pub fn pick<T: Copy>(&self, choices: &[T]) -> T {
        choices[self.number(1..=choices.len() as u64) as usize - 1]
    }

    pub fn millis(&self, most: u64) -> Duration {
        Duration::from_millis(self.number(0..=most))
    }

    /// Short times are as likely as long ones: up to 2 ms, 4 ms and so on to 8 seconds.
    pub fn any_time(&self) -> Duration {
        self.millis(1 << self.number(1..=13))
    }
}
