//! libFuzzer's program, which `scripts/fuzz.sh` builds and runs.

#![no_main]

use std::sync::LazyLock;
use std::{env, fs};

use weir_fuzz::Target;

static TARGET: LazyLock<&Target> = LazyLock::new(|| {
    let name = env::var("WEIR_FUZZ_TARGET").unwrap_or_default();
    Target::named(&name).expect("WEIR_FUZZ_TARGET names a target")
});

/// Into the folder that is the first argument.
fn write_samples() {
    let corpus = std::path::PathBuf::from(env::args_os().nth(1).unwrap_or_default());
    if corpus.is_dir() {
        for (number, sample) in (TARGET.samples)().iter().enumerate() {
            fs::write(corpus.join(format!("sample-{number}")), sample).expect("the corpus can be written");
        }
    }
}

libfuzzer_sys::fuzz_target!(init: write_samples(), |input: &[u8]| TARGET.check(input));
