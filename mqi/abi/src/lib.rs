//! The MQI's C interface. The three files in `tables` are the one source of the C headers and of the
//! declarations that `mqi/c` is compiled with, so the two cannot drift apart.

mod c;
mod rust;
mod table;

pub use c::write_headers;
pub use rust::{rust_declarations, rust_exports};
pub use table::{Constant, constants};
