//! A fuzz target for each parser. Each takes any bytes, acts on what they parse to as the product would,
//! and panics on a fault. libFuzzer and the seeded tests run the same functions.

mod channel;
mod client;
mod fixture;
mod headers;
mod mqsc;
mod pcf;
mod records;
mod rules;
mod selector;

/// What any input may have allocated at once, and what each of its bytes adds to that.
const MEMORY_BYTES_FREE: u64 = 4 << 20;
const MEMORY_BYTES_PER_BYTE: u64 = 512;

pub struct Target {
    pub name: &'static str,
    run: fn(&[u8]),
    /// Sound inputs, to start from.
    pub samples: fn() -> Vec<Vec<u8>>,
}

macro_rules! targets {
    ($($name:ident),*) => {
        pub const TARGETS: &[Target] =
            &[$(Target { name: stringify!($name), run: $name::run, samples: $name::samples }),*];
    };
}

targets!(mqsc, selector, rules, client, channel, pcf, headers, records);

impl Target {
    pub fn named(name: &str) -> Option<&'static Self> {
        TARGETS.iter().find(|target| target.name == name)
    }

    pub fn check(&self, input: &[u8]) {
        let peak = allocation_counter::measure(|| (self.run)(input)).bytes_max;
        let allowed = MEMORY_BYTES_FREE + MEMORY_BYTES_PER_BYTE * input.len() as u64;
        assert!(peak <= allowed, "{} bytes of input took {peak} bytes of memory", input.len());
    }
}
