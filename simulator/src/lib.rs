//! Queue managers, channels, applications and faults in one thread, from a seed.
//!
//! The engine, the commands, the sessions and the channel protocol are the server's own. The clock, the
//! disk, the links and the restarting of a channel are the simulator's. Applications tell the `ledger`
//! what they asked and were told, and it panics on a broken promise, as the checks in `audit` do.
//!
//! A feature joins in through `definitions`, an application that uses it, and the operator's commands.

mod application;
mod audit;
mod channel;
mod definitions;
mod dice;
mod disk;
mod faults;
mod ledger;
mod link;
mod operator;
mod qmgr;
mod trace;
mod world;

pub use disk::Disk;
pub use qmgr::{Computer, Qmgr, Session, create, runtime};
use trace::Event;
pub use trace::Summary;
pub use world::simulate;
