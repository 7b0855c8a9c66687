//! Fixed seeds, through the program, which stops at the first broken promise.

use std::process::Command;

fn simulate(arguments: &[&str]) -> String {
    let output = Command::new(env!("CARGO_BIN_EXE_weir-simulator")).args(arguments).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn fixed_seeds_pass_and_meet_every_kind_of_event() {
    let summary = simulate(&["--seed", "0", "--count", "200"]);
    assert!(summary.starts_with("200 seeds passed"), "{summary}");
    assert!(!summary.lines().any(|line| line.trim_start().starts_with("0 ")), "{summary}");
}

#[test]
fn a_seed_gives_the_same_run_every_time_and_another_seed_does_not() {
    let [first, again, other] =
        ["1000", "1000", "1001"].map(|seed| simulate(&["--seed", seed, "--count", "10", "--events"]));
    assert_eq!(first.lines().zip(again.lines()).find(|(one, other)| one != other), None);
    assert_ne!(first.lines().last(), other.lines().last());
}
