//! The MQI's constants and structures under their C names, generated from the tables in `mqi/abi`.

#![expect(unsafe_code, reason = "the structures are marked as plain data")]
#![expect(non_snake_case, reason = "fields keep their C names")]

use std::mem::offset_of;

use weir_client::Text;

use crate::pointer::{Plain, Pointer};

pub trait Structure: Plain {
    const NAME: &str;
    const DEFAULT: Self;
    /// Where each version's last field ends. A caller's buffer need not hold the padding after it.
    const VERSION_BYTES: &[usize];
}

include!(concat!(env!("OUT_DIR"), "/declarations.rs"));
