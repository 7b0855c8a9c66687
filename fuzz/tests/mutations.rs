//! Each target on its samples, on seeded mutations of them, and on every input that has ever failed it.

use std::fs;
use std::panic::catch_unwind;
use std::path::Path;

use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use weir_fuzz::{TARGETS, Target};

const MUTATIONS: usize = 400;
/// The ends of the ranges of lengths and counts, as MQ and postcard write them, and what nests.
const EDGES: [&[u8]; 9] = [
    b"\0\0\0\0",
    b"\xff\xff\xff\x7f",
    b"\x7f\xff\xff\xff",
    b"\xff\xff\xff\xff",
    b"\0\0\0\x80",
    b"\x80\x80\x80\x30",
    b"\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01",
    b"('",
    "é".as_bytes(),
];

fn mutate(input: &mut Vec<u8>, other: &[u8], random: &mut Xoshiro256PlusPlus) {
    let mut stretch = |length: usize| {
        let start = random.random_range(0..=length);
        start..length.min(start + (1 << random.random_range(0..6)))
    };
    let (own, others) = (stretch(input.len()), stretch(other.len()));
    let new = match random.random_range(0..5) {
        0 => Vec::new(),
        1 => input[own.clone()].repeat(random.random_range(2..100)),
        2 => other[others].into(),
        3 => EDGES.choose(random).unwrap().to_vec(),
        _ => return input[own].iter_mut().take(1).for_each(|byte| *byte = random.random()),
    };
    input.splice(own, new);
}

fn check(target: &Target, input: &[u8]) {
    assert!(
        catch_unwind(|| target.check(input)).is_ok(),
        "{} failed on {}",
        target.name,
        input.escape_ascii()
    );
}

#[test]
fn every_target_withstands_mutations_of_its_samples() {
    for target in TARGETS {
        let (samples, mut random) = ((target.samples)(), Xoshiro256PlusPlus::seed_from_u64(1));
        samples.iter().for_each(|sample| check(target, sample));
        for _ in 0..MUTATIONS {
            let mut input = samples.choose(&mut random).unwrap().clone();
            for _ in 0..random.random_range(1..=3) {
                mutate(&mut input, samples.choose(&mut random).unwrap(), &mut random);
            }
            check(target, &input);
        }
    }
}

/// Each file is named for its target and its fault.
#[test]
fn what_has_failed_before_passes() {
    for file in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("found")).unwrap().map(Result::unwrap)
    {
        let name = file.file_name().into_string().unwrap();
        check(Target::named(name.split('-').next().unwrap()).unwrap(), &fs::read(file.path()).unwrap());
    }
}

#[test]
fn the_script_runs_every_target() {
    let names: Vec<_> = TARGETS.iter().map(|target| target.name).collect();
    assert!(include_str!("../../scripts/fuzz.sh").contains(&format!("set -- {}\n", names.join(" "))));
}
