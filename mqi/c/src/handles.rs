//! The numbers that C holds in place of our objects.

use foldhash::HashMap;

/// A number is not used again until two billion others have been, so a stale one finds nothing.
pub struct Handles<T> {
    entries: HashMap<i32, T>,
    last: i32,
}

impl<T> Default for Handles<T> {
    fn default() -> Self {
        Self { entries: HashMap::default(), last: 0 }
    }
}

impl<T> Handles<T> {
    pub fn add(&mut self, make: impl FnOnce(i32) -> T) -> i32 {
        loop {
            self.last = self.last % i32::MAX + 1;
            if !self.entries.contains_key(&self.last) {
                self.entries.insert(self.last, make(self.last));
                return self.last;
            }
        }
    }
}

impl<T> std::ops::Deref for Handles<T> {
    type Target = HashMap<i32, T>;

    fn deref(&self) -> &Self::Target {
        &self.entries
    }
}

impl<T> std::ops::DerefMut for Handles<T> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.entries
    }
}
