//! A map for what mostly comes in order. A B-tree's nodes stay half empty under such use,
//! which would double the memory that a deep queue takes.

use std::collections::{BTreeMap, VecDeque};

const RUN_LENGTH_MAX: usize = 128;

pub(crate) struct Ordered<K, V> {
    /// None is empty. Each is filed under a key that is at most its first, and is past the run before.
    runs: BTreeMap<K, VecDeque<(K, V)>>,
}

impl<K, V> Default for Ordered<K, V> {
    fn default() -> Self {
        Self { runs: BTreeMap::new() }
    }
}

fn place_in<K: Copy + Ord, V>(run: &VecDeque<(K, V)>, key: K) -> Result<usize, usize> {
    // Most keys are at an end, and a search would read through memory that has gone cold.
    match (run[0].0, run[run.len() - 1].0) {
        (first, _) if key == first => Ok(0),
        (first, _) if key < first => Err(0),
        (_, last) if key > last => Err(run.len()),
        _ => run.binary_search_by_key(&key, |&(key, _)| key),
    }
}

impl<K: Copy + Ord, V> Ordered<K, V> {
    pub fn is_empty(&self) -> bool {
        self.runs.is_empty()
    }

    pub fn get(&self, key: K) -> Option<&V> {
        let (_, run) = self.runs.range(..=key).next_back()?;
        Some(&run[place_in(run, key).ok()?].1)
    }

    pub fn get_mut(&mut self, key: K) -> Option<&mut V> {
        let (_, run) = self.runs.range_mut(..=key).next_back()?;
        place_in(run, key).ok().map(|index| &mut run[index].1)
    }

    pub fn iter_from(&self, from: K) -> impl Iterator<Item = (K, &V)> {
        let first = self.runs.range(..=from).next_back().map_or(from, |(&first, _)| first);
        let rest_of = move |(&start, run): (&K, _)| {
            let skipped = if start < from { place_in(run, from).unwrap_or_else(|index| index) } else { 0 };
            run.range(skipped..)
        };
        self.runs.range(first..).flat_map(rest_of).map(|(key, value)| (*key, value))
    }

    /// The key must be free.
    pub fn insert(&mut self, key: K, value: V) {
        let run = self
            .runs
            .range_mut(..=key)
            .next_back()
            .map(|(_, run)| (place_in(run, key).expect_err("it is free"), run));
        let new_run = match run {
            Some((index, run)) if run.len() < RUN_LENGTH_MAX => return run.insert(index, (key, value)),
            // It is cut here, not in half, since the next will most likely come just after this one.
            Some((index, run)) if index < run.len() => {
                let rest = run.split_off(index);
                run.push_back((key, value));
                rest
            }
            _ => [(key, value)].into(),
        };
        self.runs.insert(new_run[0].0, new_run);
    }

    pub fn pop_first(&mut self) -> Option<(K, V)> {
        let (key, _) = self.runs.first_key_value()?.1[0];
        Some((key, self.remove(key)?))
    }

    pub fn remove(&mut self, key: K) -> Option<V> {
        let (&start, run) = self.runs.range_mut(..=key).next_back()?;
        let (_, value) = run.remove(place_in(run, key).ok()?)?;
        if run.is_empty() {
            self.runs.remove(&start);
        } else if run.len() * 8 < run.capacity() {
            run.shrink_to_fit();
        }
        Some(value)
    }
}

#[cfg(test)]
mod tests {
    use rand::rngs::StdRng;
    use rand::{RngExt, SeedableRng};

    use super::*;
    use crate::Position;

    #[test]
    fn it_agrees_with_a_b_tree() {
        let (mut random, mut ordered, mut model) =
            (StdRng::seed_from_u64(1), Ordered::default(), BTreeMap::new());
        for step in 0..60_000_u64 {
            let position = Position(random.random_range(0..3_000));
            let is_growing = step / 10_000 % 2 == 0;
            if !model.contains_key(&position) && is_growing {
                ordered.insert(position, step);
                model.insert(position, step);
            } else if !is_growing || step % 4 == 0 {
                assert_eq!(ordered.remove(position), model.remove(&position));
            }
            assert_eq!(ordered.get(position), model.get(&position));
            let expected = model.range(position..).map(|(&position, value)| (position, value));
            let count = if step % 100 == 0 { usize::MAX } else { 3 };
            assert!(ordered.iter_from(position).take(count).eq(expected.take(count)));
        }
    }
}
