//! `libmqm`: the MQI for C, and for every language that reaches MQ through C.
//!
//! The exported functions are generated. Each catches panics, and calls the safe function here that
//! has its name in snake case.

#![expect(clippy::too_many_arguments, reason = "the MQI's functions have the parameters that they have")]

pub mod abi;
mod attributes;
mod bags;
mod callbacks;
mod characters;
mod connect;
mod connection;
mod distribution;
mod get;
mod handles;
mod open;
mod outcome;
mod pointer;
mod process;
mod properties;
mod put;
mod strings;
mod subscribe;
mod syncpoint;

#[expect(unsafe_code, reason = "a symbol is exported by name")]
#[expect(non_snake_case, reason = "parameters keep their C names")]
mod exports {
    use crate::abi::*;
    use crate::bags::{items::*, messages::*, *};
    use crate::outcome::boundary;
    use crate::pointer::Pointer;
    use crate::properties::{buffer::*, verbs::*, *};
    use crate::{attributes::*, callbacks::*, characters::*, connect::*};
    use crate::{get::*, open::*, put::*, subscribe::*, syncpoint::*};

    include!(concat!(env!("OUT_DIR"), "/exports.rs"));
}
