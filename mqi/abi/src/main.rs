//! Writes the C headers into the folder that it is given.

use std::io;

fn main() -> io::Result<()> {
    let folder = std::env::args_os().nth(1).ok_or_else(|| io::Error::other("usage: weir-abi FOLDER"))?;
    weir_abi::write_headers(folder.as_ref())
}
