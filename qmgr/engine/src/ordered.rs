//! A map by position for what mostly comes in order. A B-tree's nodes stay half empty under such use,
//! which would double the memory that a deep queue takes.

use std::collections::{BTreeMap, VecDeque};

use crate::Position;

const RUN_LENGTH_MAX: usize = 128;

pub(crate) struct Ordered<V> {
    /// None is empty. Each is filed under a position that is at most its first, and is past the run before.
    runs: BTreeMap<Position, VecDeque<(Position, V)>>,
}

impl<V> Default for Ordered<V> {
    fn default() -> Self {
        Self { runs: BTreeMap::new() }
    }
}

fn place_in<V>(run: &VecDeque<(Position, V)>, position: Position) -> Result<usize, usize> {
    run.binary_search_by_key(&position, |&(position, _)| position)
}

impl<V> Ordered<V> {
    pub fn is_empty(&self) -> bool {
        self.runs.is_empty()
    }

    pub fn get(&self, position: Position) -> Option<&V> {
        let (_, run) = self.runs.range(..=position).next_back()?;
        Some(&run[place_in(run, position).ok()?].1)
    }

    pub fn get_mut(&mut self, position: Position) -> Option<&mut V> {
        let (_, run) = self.runs.range_mut(..=position).next_back()?;
        place_in(run, position).ok().map(|index| &mut run[index].1)
    }

    pub fn iter_from(&self, from: Position) -> impl Iterator<Item = (Position, &V)> {
        let first = self.runs.range(..=from).next_back().map_or(from, |(&first, _)| first);
        let rest_of = move |(&start, run): (&Position, _)| {
            let skipped = if start < from { place_in(run, from).unwrap_or_else(|index| index) } else { 0 };
            run.range(skipped..)
        };
        self.runs.range(first..).flat_map(rest_of).map(|(position, value)| (*position, value))
    }

    /// The position must be free.
    pub fn insert(&mut self, position: Position, value: V) {
        let run = self
            .runs
            .range_mut(..=position)
            .next_back()
            .map(|(_, run)| (place_in(run, position).expect_err("it is free"), run));
        let new_run = match run {
            Some((index, run)) if run.len() < RUN_LENGTH_MAX => return run.insert(index, (position, value)),
            // It is cut here, not in half, since the next will most likely come just after this one.
            Some((index, run)) if index < run.len() => {
                let rest = run.split_off(index);
                run.push_back((position, value));
                rest
            }
            _ => [(position, value)].into(),
        };
        self.runs.insert(new_run[0].0, new_run);
    }

    pub fn remove(&mut self, position: Position) -> Option<V> {
        let (&start, run) = self.runs.range_mut(..=position).next_back()?;
        let (_, value) = run.remove(place_in(run, position).ok()?)?;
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
