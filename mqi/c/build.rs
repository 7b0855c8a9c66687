use std::path::PathBuf;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets it"));
    fs::write(out.join("declarations.rs"), weir_abi::rust_declarations())?;
    fs::write(out.join("exports.rs"), weir_abi::rust_exports())
}
